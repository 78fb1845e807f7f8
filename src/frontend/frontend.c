#include "frontend/frontend.h"

#include <errno.h>
#include <llvm-c/BitReader.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "frontend/clang.h"
#include "frontend/host/launches.h"
#include "frontend/spirv/spirv.h"

enum { MOST_NAMES_WORTH_A_TRY = 700 };

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

/* NULL, or why the source cannot be had. */
static const char *read_source(Compilation *compilation)
{
    const Source *source = compilation->source;
    Text text = {source->text, source->text_length};
    bool is_read = source->text || text_read_file(compilation->arena, source->path, MAX_SOURCE_BYTES, &text);
    if (is_read ? text.length > MAX_SOURCE_BYTES : errno == EFBIG)
        return arena_printf(compilation->arena, "it is larger than the limit of %d MiB", MAX_SOURCE_BYTES >> 20);
    if (!is_read)
        return strerror(errno);
    compilation->text = text.bytes;
    compilation->length = text.length;
    if (compilation->length >= strlen(BYTE_ORDER_MARK) &&
        memcmp(compilation->text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        compilation->text += strlen(BYTE_ORDER_MARK);
        compilation->length -= strlen(BYTE_ORDER_MARK);
    }
    return NULL;
}

/* nvcc takes `__device__ __shared__` for a local variable, where Clang does not. It means just `__shared__`. */
static void blank_redundant_qualifiers(Compilation *compilation)
{
    static const char device[] = "__device__";
    char *text = arena_strndup(compilation->arena, compilation->text, compilation->length);
    for (char *at = strstr(text, device); at; at = strstr(at + 1, device)) {
        const char *next = at + strlen(device);
        if (starts_with(next + strspn(next, " \t"), "__shared__"))
            memset(at, ' ', strlen(device));
    }
    compilation->text = text;
}

/* Clang would take a leading dash for a flag, and its -remap-file ends a path at a semicolon. */
static void name_source(Compilation *compilation)
{
    const char *given = compilation->source->path, *slash = strrchr(given, '/');
    char *path = arena_printf(compilation->arena, "%s%s", given[0] == '-' || given[0] == '@' ? "./" : "", given);
    for (char *at = path; *at; at++)
        if (*at == ';' || *at == '"' || *at == '\n')
            *at = '_';
    if (slash && !strstr(path, arena_strndup(compilation->arena, given, slash - given))) {
        VEC_PUSH(compilation->arena, compilation->flags.words, "-iquote");
        VEC_PUSH(compilation->arena, compilation->flags.words, arena_strndup(compilation->arena, given, slash - given));
    }
    compilation->path = path;
}

static void scan_program(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    Scan *scan = &compilation->scan;
    *scan = (Scan){.arena = arena, .headers = compilation->headers};
    VEC_EACH (folder, compilation->flags.folders)
        VEC_PUSH(arena, scan->folders, *folder);
    VEC_PUSH(arena, scan->folders, arena_printf(arena, "%s/assert", compilation->headers));
    VEC_PUSH(arena, scan->folders, arena_printf(arena, "%s/lean", compilation->headers));
    VEC_PUSH(arena, scan->folders, arena_printf(arena, "%s/cuda", compilation->headers));
    VEC_EACH (definition, compilation->flags.definitions)
        scan_text(scan, "", *definition, strlen(*definition));
    VEC_EACH (file, compilation->flags.forced_includes) {
        const char *line = arena_printf(arena, "#include \"%s\"", *file);
        scan_text(scan, "", line, strlen(line));
    }
    scan_text(scan, compilation->source->path, compilation->text, compilation->length);
}

/* A header that the lean library lacks makes that attempt fail, unless the program asks first. Clang brings a few. */
static bool may_fit_lean_library(const Compilation *compilation)
{
    const Scan *scan = &compilation->scan;
    VEC_EACH (header, *(scan->names.count > MOST_NAMES_WORTH_A_TRY ? &scan->missing : &scan->needed))
        if (!words_match("gridproof.h stddef.h stdint.h stdbool.h limits.h float.h", *header))
            return false;
    return !scan_find(scan, "__has_include", strlen("__has_include"));
}

static Compiled compile_with_helpers(Compilation *compilation)
{
    compilation->all_helpers = compilation->helpers_withheld = false;
    Compiled compiled = clang_compile(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || !compilation->helpers_withheld)
        return compiled;
    compilation->all_helpers = true;
    Compiled again = clang_compile(compilation);
    return again.status == UNIT_READY ? again : compiled;
}

/* If neither version works, the errors shown are those against 1.2. */
static Compiled compile_opencl(Compilation *compilation)
{
    Compiled compiled = clang_compile(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || compilation->flags.standard)
        return compiled;
    compilation->library = LIBRARY_FULL;
    Compiled again = clang_compile(compilation);
    return again.status == UNIT_READY ? again : compiled;
}

/* A precompiled header may declare more than the program includes, and so clash with it; or be damaged. */
static Compiled compile_against(Compilation *compilation, Library library)
{
    compilation->library = library;
    compilation->precompiled = precompiled_find(compilation);
    Compiled compiled = compile_with_helpers(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || !compilation->precompiled)
        return compiled;
    compilation->precompiled = NULL;
    return compile_with_helpers(compilation);
}

/* Each library is tried in turn. */
static Compiled compile_cuda(Compilation *compilation)
{
    Compiled compiled = {.status = UNIT_DOES_NOT_COMPILE};
    if (may_fit_lean_library(compilation))
        compiled = compile_with_helpers(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE)
        return compiled;
    compilation->toolkit = toolkit_find(compilation->arena);
    compiled = compile_against(compilation, LIBRARY_FULL);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || !compilation->toolkit)
        return compiled;
    Compiled again = compile_against(compilation, LIBRARY_TOOLKIT);
    return again.status == UNIT_READY ? again : compiled;
}

static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *context)
{
    (void)info;
    (void)context;
}

static void lower(Arena *arena, const Compilation *compilation, Compiled compiled, Unit *unit)
{
    const char *folders[] = {compilation->headers, "/proc/self/fd/",       (CLANG_RESOURCES),   "/usr/include/",
                             "/usr/lib/gcc/",      "/usr/bin/../lib/gcc/", compilation->toolkit};
    Module module = {.arena = arena,
                     .source = compilation->source,
                     .compiled_path = compilation->path,
                     .context = LLVMContextCreate()};
    module.library_folders = (Strings){folders, COUNT_OF(folders) - !compilation->toolkit, COUNT_OF(folders)};
    LLVMContextSetDiagnosticHandler(module.context, ignore_diagnostic, NULL);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(compiled.bitcode, compiled.size, "", false);
    if (LLVMParseBitcodeInContext2(module.context, buffer, &module.llvm)) {
        unit->status = UNIT_NO_COMPILER;
        unit->diagnostics = arena_printf(arena,
                                         "%s wrote no bitcode that LLVM %d can read: install the package clang-%d, and "
                                         "pass it no flag that changes its output\n",
                                         GRIDPROOF_CLANG, GRIDPROOF_LLVM_MAJOR, GRIDPROOF_LLVM_MAJOR);
    } else {
        if (module.source->dump_llvm) {
            char *text = LLVMPrintModuleToString(module.llvm);
            fputs(text, module.source->dump_llvm);
            LLVMDisposeMessage(text);
        }
        (compilation->for_host ? host_read_launches : lower_module)(&module, unit);
    }
    LLVMDisposeMemoryBuffer(buffer);
    LLVMContextDispose(module.context);
    arena_free(&module.scratch);
}

/* The scan calls <<< by the name of the function that it stands for. */
static bool has_launches(const Compilation *compilation)
{
    VEC_EACH (name, compilation->scan.names)
        if (words_match("cudaConfigureCall cudaLaunchKernel* cudaLaunchCooperativeKernel", *name))
            return compilation->source->language == LANGUAGE_CUDA && compilation->source->pointer_bits == 64;
    return false;
}

/* If the host's side does not compile, the kernels have no sites, and are checked for any launch. */
static void read_launches(Arena *arena, Compilation *compilation, Unit *unit)
{
    compilation->for_host = true;
    if (compilation->precompiled)
        compilation->precompiled = precompiled_find(compilation);
    Compiled compiled = clang_compile(compilation);
    if (compiled.status == UNIT_READY) {
        lower(arena, compilation, compiled, unit);
        return;
    }
    if (compilation->source->verbose)
        text_print(stderr, compiled.diagnostics);
    VEC_EACH (kernel, unit->kernels)
        VEC_PUSH(arena, (*kernel)->notes, "its launches were not read, as Clang does not compile the host code");
}

/* A source may be compiled a second time: for CUDA's host, or as OpenCL 2.0. */
static Unit preprocess_again(Arena *arena, Compilation *compilation, Compiled first, bool reads_host)
{
    Compiled second = {.status = UNIT_READY, .bitcode = ""};
    compilation->for_host = reads_host;
    if (compilation->source->language == LANGUAGE_OPENCL)
        compilation->library = LIBRARY_FULL;
    if (reads_host || compilation->source->language == LANGUAGE_OPENCL)
        second = clang_compile(compilation);
    bool is_ready = first.status == UNIT_READY && second.status == UNIT_READY;
    return (Unit){.preprocessed = is_ready ? arena_printf(arena, "%s%s", first.bitcode, second.bitcode) : NULL};
}

static void check_kernels(Arena *arena, Arena *scratch, Unit *unit)
{
    VEC_EACH (kernel, unit->kernels) {
        const char *fault = ir_check(scratch, *kernel);
        if (fault) {
            unit->status = UNIT_INTERNAL_ERROR;
            unit->diagnostics = arena_printf(arena, "the IR of `%s` is malformed: %s\n", (*kernel)->instance, fault);
        }
    }
}

static Unit compile_and_lower(Arena *arena, Compilation *compilation)
{
    const Source *source = compilation->source;
    if (!compilation->headers)
        return (Unit){.status = UNIT_NO_COMPILER, .diagnostics = "gridproof's headers are missing: install it again\n"};
    const char *problem = read_source(compilation);
    if (problem)
        return (Unit){.status = UNIT_DOES_NOT_COMPILE,
                      .diagnostics = arena_printf(arena, "cannot read %s: %s\n", source->path, problem)};
    if (source->language == LANGUAGE_GLSL || source->language == LANGUAGE_HLSL)
        return spirv_compile(arena, compilation->arena, source, (Text){compilation->text, compilation->length});
    compilation->flags = flags_translate(compilation->arena, source->compiler_flags);
    blank_redundant_qualifiers(compilation);
    name_source(compilation);
    scan_program(compilation);
    bool reads_host = source->read_launches && has_launches(compilation);
    Compiled compiled = source->language == LANGUAGE_CUDA ? compile_cuda(compilation) : compile_opencl(compilation);
    if (source->only_preprocess)
        return preprocess_again(arena, compilation, compiled, reads_host);
    Unit unit = {.status = compiled.status, .diagnostics = arena_strdup(arena, compiled.diagnostics)};
    if (unit.status == UNIT_READY)
        lower(arena, compilation, compiled, &unit);
    if (reads_host && unit.status == UNIT_READY && unit.kernels.count)
        read_launches(arena, compilation, &unit);
    return unit;
}

Unit frontend_compile(Arena *arena, const Source *source)
{
    Arena scratch = {0};
    Source settled = *source;
    settled.pointer_bits = source->pointer_bits == 32 ? 32 : 64;
    Compilation compilation = {.arena = &scratch, .source = &settled, .headers = paths_data(&scratch, "headers")};
    Unit unit = compile_and_lower(arena, &compilation);
    check_kernels(arena, &scratch, &unit);
    arena_free(&scratch);
    return unit;
}
