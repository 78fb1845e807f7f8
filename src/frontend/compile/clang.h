/* Running Clang. */
#pragma once

#include "frontend/compile/diagnostics.h"
#include "frontend/compile/outline.h"
#include "frontend/compile/scan.h"
#include "frontend/frontend.h"

/* The user's compiler flags, in Clang's spelling. */
typedef struct {
    Strings words;
    Strings for_libraries;  /* those of `words` that may change what a system header means */
    Strings system_folders; /* those of `folders` that -isystem gave */
    Strings folders, forced_includes, definitions;
    const char *standard;    /* nullptr if the user gave none */
    const char *environment; /* of a shader; likewise */
    const char *gpu;
    Strings instantiations; /* of kernel templates, such as `reduce<float, 256>` */
    bool library_kernels;
    bool relocatable; /* kernels may launch kernels */
    bool need_driver; /* some flag is not one that we know Clang's inner compiler to take */
} Flags;

/* One of the user's files, as it is being compiled. */
typedef struct {
    const char *path;
    Text text;
    Outline outline;
    bool is_main, is_edited;
} Draft;

/* What has been left out to make a program compile. */
typedef struct {
    VEC(Draft *) drafts;
    Strings headers;                                  /* that were not found */
    Strings places;                                   /* FILE:LINE of each edit */
    Strings names;                                    /* of the functions that are gone */
    Diagnostics header_errors, errors, device_errors; /* the last are those that seem to be in device code */
    bool may_hide_kernel; /* some edit is not in the body of a function that is plainly no kernel */
} Repairs;

typedef struct {
    Arena *arena;
    const Source *source;
    const char *text; /* without a byte-order mark */
    size_t length;
    const char *path; /* what Clang is to call the source */
    const char *headers;
    const char *toolkit;     /* the CUDA toolkit's folder, or nullptr */
    const char *precompiled; /* a file of precompiled headers, or nullptr */
    Flags flags;
    Scan scan;
    Library library;
    bool for_host;       /* compile CUDA's host side */
    bool wide_host;      /* for a processor with every extension, as its intrinsics need */
    bool kernels_launch; /* needs Clang's relocatable mode, whose tables hide the host's launches from us */
    bool all_helpers;    /* offer helper functions even if the program seems to declare its own */
    Strings withheld;    /* those helpers; set by prelude_text */
    Repairs repairs;
} Compilation;

typedef struct {
    UnitStatus status;
    const char *diagnostics;
    Diagnostics parsed;
    const char *bitcode;
    size_t size;
} Compiled;

/* source.c */
/* nullptr, or why the source cannot be had. */
const char *source_read(Compilation *compilation);
/* Sets the flags, the path and the scan of an OpenCL or CUDA source that has been read. */
void source_prepare(Compilation *compilation);
/* Code in these is not the user's. */
Strings library_folders(const Compilation *compilation);

/* frontend.c */
bool kernels_need_what_is_left_out(const Compilation *compilation, Compiled compiled);

/* cuda.c */
/* Compiles the device's side, and leaves `compilation` set for the way that worked. */
Compiled cuda_compile(Compilation *compilation);

/* repair.c */
/* nullptr if the file is a library's, or cannot be read. */
Draft *draft_of(Compilation *compilation, const char *path);
/* Leaves out what the errors are in. False if it cannot; `lasting` then gets the errors that are in the way. */
bool repair(Compilation *compilation, const Diagnostics *diagnostics, Diagnostics *lasting);
bool is_about_repair(const Diagnostic *error);
Strings repair_notes(Arena *arena, const Repairs *repairs);

/* templates.c */
#define KERNEL_MARK "__gp_kernel"
bool is_kernel_mark(const Diagnostic *diagnostic);
/* Appends to the source what makes Flags.instantiations. */
void templates_instantiate(Compilation *compilation);
/* Adds an `unknown` kernel for each template that has no instantiation. */
void templates_report(Arena *arena, Compilation *compilation, const Diagnostics *diagnostics, Unit *unit);

/* flags.c */
Flags flags_translate(Arena *arena, Strings given);

/* prelude.c: the text that is included ahead of the program. */
const char *prelude_text(Compilation *compilation);
/* Whether it makes Clang warn of each `__global__`, with KERNEL_MARK. */
bool prelude_marks_kernels(const Compilation *compilation);
/* The part that is the same for every program. prelude_text leaves it out if there is a precompiled header. */
const char *prelude_fixed_text(Compilation *compilation);

/* clang.c */
Compiled clang_compile(Compilation *compilation);
/* Precompiles precompiled_headers, after the file whose name is that of `precompiled` with `.h` added. */
Compiled clang_precompile(Compilation *compilation);

/* precompiled.c */
Strings precompiled_headers(const Compilation *compilation);
/* The path of the precompiled header for this library and side, which is made if need be; or nullptr. */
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
