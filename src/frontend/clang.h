/* Running Clang. */
#pragma once

#include "frontend/frontend.h"
#include "frontend/scan.h"

/* What a program is compiled against, cheapest first. */
typedef enum {
    LIBRARY_LEAN, /* CUDA: only the names that it uses, and our stand-ins for the C library. OpenCL: version 1.2 */
    LIBRARY_FULL, /* CUDA: the whole prelude, the system's libraries and the toolkit's host API. OpenCL: version 2.0 */
    LIBRARY_TOOLKIT, /* the installed CUDA toolkit's headers, in place of ours */
} Library;

/* The user's compiler flags, in Clang's spelling. */
typedef struct {
    Strings words;
    Strings for_libraries; /* those of `words` that may change what a system header means */
    Strings folders, forced_includes, definitions;
    const char *standard; /* NULL if the user gave none */
    const char *gpu;
    bool relocatable; /* kernels may launch kernels */
    bool need_driver; /* some flag is not one that we know Clang's inner compiler to take */
} Flags;

typedef struct {
    Arena *arena;
    const Source *source;
    const char *text; /* without a byte-order mark */
    size_t length;
    const char *path; /* what Clang is to call the source */
    const char *headers;
    const char *toolkit;     /* the CUDA toolkit's folder, or NULL */
    const char *precompiled; /* a file of precompiled headers, or NULL */
    Flags flags;
    Scan scan;
    Library library;
    bool for_host;         /* compile CUDA's host side */
    bool all_helpers;      /* offer helper functions even if the program seems to declare its own */
    bool helpers_withheld; /* set by prelude_text */
} Compilation;

typedef struct {
    UnitStatus status;
    const char *diagnostics;
    const char *bitcode;
    size_t size;
} Compiled;

/* flags.c */
Flags flags_translate(Arena *arena, Strings given);

/* prelude.c: the text that is included ahead of the program. */
const char *prelude_text(Compilation *compilation);
/* The part that is the same for every program. prelude_text leaves it out if there is a precompiled header. */
const char *prelude_fixed_text(Compilation *compilation);

/* clang.c */
Compiled clang_compile(Compilation *compilation);
/* Precompiles precompiled_headers, after the file whose name is that of `precompiled` with `.h` added. */
Compiled clang_precompile(Compilation *compilation);

/* precompiled.c */
Strings precompiled_headers(const Compilation *compilation);
/* The path of the precompiled header for this library and side, which is made if need be; or NULL. */
const char *precompiled_find(Compilation *compilation);

/* toolkit.c */
const char *toolkit_find(Arena *arena);
/* Those of the program's <headers> that match `patterns` and that only the toolkit has. */
Strings toolkit_headers(const Compilation *compilation, const char *patterns);

#define TEMPLATE_LIBRARIES "cub/* thrust/* cuda/*"
/* These have a stand-in. */
#define TORCH_HEADERS "torch/* ATen/* c10/* THC/* pybind11/*"

#define CLANG_RESOURCES GRIDPROOF_LLVM_LIBDIR "/clang/" CLANG_STRING(GRIDPROOF_LLVM_MAJOR)
#define CLANG_STRING(number) CLANG_QUOTE(number)
#define CLANG_QUOTE(text) #text
