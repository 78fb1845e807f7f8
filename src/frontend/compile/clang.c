#include "frontend/compile/clang.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "frontend/compile/child.h"

/* A command for Clang's inner compiler, which starts faster; or for its driver, which knows the system's headers. */
typedef struct {
    Arena *arena;
    Strings words;
    bool through_driver;
} Command;

/* Memory files. One for each header that was edited follows these. */
enum { FILE_SOURCE, FILE_PRELUDE, FILE_HEADERS };

static void add_words(Command *command, bool inner, va_list words)
{
    for (const char *word = va_arg(words, const char *); word; word = va_arg(words, const char *)) {
        if (inner && command->through_driver)
            VEC_PUSH(command->arena, command->words, "-Xclang");
        VEC_PUSH(command->arena, command->words, word);
    }
}

/* Flags that the driver and the inner compiler spell alike. */
[[gnu::sentinel]] static void add(Command *command, ...)
{
    va_list words;
    va_start(words, command);
    add_words(command, false, words);
    va_end(words);
}

[[gnu::sentinel]] static void add_inner(Command *command, ...)
{
    va_list words;
    va_start(words, command);
    add_words(command, true, words);
    va_end(words);
}

static void add_opencl(Command *command, const Compilation *compilation)
{
    const char *triple = compilation->source->pointer_bits == 32 ? "spir" : "spir64",
               *standard = compilation->flags.standard;
    if (!standard)
        standard = compilation->library == LIBRARY_LEAN ? "CL1.2" : "CL2.0";
    if (command->through_driver)
        add(command, "-target", triple, nullptr);
    else
        add(command, "-triple", triple, "-finclude-default-header", "-fdeclare-opencl-builtins", nullptr);
    /* -O1 makes Clang emit the bodies of C99 `inline` functions; no optimisation runs. */
    add(command, "-x", "cl", arena_printf(command->arena, "-cl-std=%s", standard), "-O1", nullptr);
    add_inner(command, "-disable-lifetime-markers", "-relaxed-aliasing",
              "-cl-ext=-cl_intel_subgroups,-cl_intel_subgroups_short,-cl_intel_subgroups_char,-cl_intel_subgroups_long,"
              "-cl_intel_subgroup_buffer_prefetch,-cl_intel_subgroup_local_block_io,-cl_intel_bfloat16_conversions,"
              "-cl_intel_device_side_avc_motion_estimation,-cl_amd_media_ops,-cl_amd_media_ops2",
              nullptr);
}

static void add_cuda(Command *command, const Compilation *compilation)
{
    Arena *arena = command->arena;
    const Flags *flags = &compilation->flags;
    bool narrow = compilation->source->pointer_bits == 32;
    if (command->through_driver)
        add(command, compilation->for_host ? "--cuda-host-only" : "--cuda-device-only", "-nocudalib",
            "--cuda-feature=+ptx88", "--no-cuda-version-check", arena_printf(arena, "--cuda-gpu-arch=%s", flags->gpu),
            narrow ? "-m32" : "-m64", nullptr);
    else if (compilation->for_host)
        add(command, "-triple", "x86_64-pc-linux-gnu", "-aux-triple", "nvptx64-nvidia-cuda", "-fcxx-exceptions",
            "-fexceptions", "-fno-threadsafe-statics", "-mconstructor-aliases", nullptr);
    else
        add(command, "-triple", narrow ? "nvptx-nvidia-cuda" : "nvptx64-nvidia-cuda", "-aux-triple",
            narrow ? "i386-pc-linux-gnu" : "x86_64-pc-linux-gnu", "-fcuda-is-device", "-target-cpu", flags->gpu,
            "-target-feature", "+ptx88", "-fcuda-allow-variadic-functions", "-fcxx-exceptions", "-fexceptions",
            "-fno-threadsafe-statics", "-mconstructor-aliases", nullptr);
    add(command, "-x", "cuda", arena_printf(arena, "-std=%s", flags->standard ? flags->standard : "gnu++17"),
        "-fno-strict-return", "-Wno-c++11-narrowing", "-Wno-register", nullptr);
    add(command, "-isystem", arena_printf(arena, "%s/assert", compilation->headers), nullptr);
    if (compilation->wide_host)
        add_inner(command, "-target-cpu", "sapphirerapids", nullptr);
    if (flags->relocatable)
        add(command, "-D__CUDACC_RDC__", nullptr);
    if (compilation->kernels_launch)
        add_inner(command, "-fgpu-rdc", nullptr);
    /* Our few headers of libcu++ do not mix with the rest of it. */
    if (toolkit_headers(compilation, TEMPLATE_LIBRARIES).count || compilation->library == LIBRARY_TOOLKIT)
        add(command, "-isystem", arena_printf(arena, "%s/include/cccl", compilation->toolkit), nullptr);
    if (compilation->library == LIBRARY_TOOLKIT) {
        add_inner(command, "-target-sdk-version=12.8", nullptr); /* selects the function that <<<...>>> calls */
        add(command, arena_printf(arena, "--cuda-path=%s", compilation->toolkit), "-include",
            arena_printf(arena, "%s/cuda/prelude/toolkit.h", compilation->headers), nullptr);
    } else {
        if (compilation->library == LIBRARY_LEAN)
            add(command, "-isystem", arena_printf(arena, "%s/lean", compilation->headers), nullptr);
        if (command->through_driver)
            add(command, "-nocudainc", "--cuda-path=/dev/null", nullptr);
        add(command, "-isystem", arena_printf(arena, "%s/cuda", compilation->headers), nullptr);
    }
    if (compilation->toolkit)
        add(command, arena_printf(arena, "-D__GP_TOOLKIT=\"%s/include/cuda_runtime.h\"", compilation->toolkit),
            arena_printf(arena, "-D__GP_TOOLKIT_API=\"%s/include/cuda_runtime_api.h\"", compilation->toolkit),
            "-isystem", arena_printf(arena, "%s/include/cccl", compilation->toolkit), "-isystem",
            arena_printf(arena, "%s/include", compilation->toolkit), nullptr);
}

static void add_stand_in(Command *command, const char *folder, const char *name, const char *stand_in)
{
    add_inner(command, "-remap-file", arena_printf(command->arena, "%s/%s;%s/%s", folder, name, folder, stand_in),
              nullptr);
}

/* Their folder is searched last, so a real header comes first. */
static void add_stand_ins(Command *command, const Compilation *compilation, const int *files)
{
    const char *folder = arena_printf(command->arena, "%s/stand-ins", compilation->headers);
    add(command, "-idirafter", folder, nullptr);
    VEC_EACH (name, compilation->scan.missing)
        if (words_match(TORCH_HEADERS, *name) && !strchr(*name, ';'))
            add_stand_in(command, folder, *name, "torch_header.h");
    VEC_EACH (name, compilation->repairs.headers)
        add_stand_in(command, folder, *name, "empty.h");
    const int *file = files + FILE_HEADERS;
    VEC_EACH (draft, compilation->repairs.drafts)
        if ((*draft)->is_edited && !(*draft)->is_main)
            add_inner(command, "-remap-file",
                      arena_printf(command->arena, "%s;/proc/self/fd/%d", (*draft)->path, *file++), nullptr);
}

static void add_input(Command *command, const Compilation *compilation, const int *files)
{
    Arena *arena = command->arena;
    /* The driver insists that its input exists. An include need not, if it is remapped as Clang will look for it. */
    bool included = command->through_driver && access(compilation->path, F_OK) != 0;
    const char *folder = included && compilation->path[0] != '/' ? "./" : "";
    add_inner(command, "-remap-file",
              arena_printf(arena, "%s%s;/proc/self/fd/%d", folder, compilation->path, files[FILE_SOURCE]), nullptr);
    if (included)
        add(command, "-include", compilation->path, "/dev/null", nullptr);
    else
        add(command, compilation->path, nullptr);
}

/* A precompiled header refers to every file that went into it, so none may be a memory file. */
static void add_precompiled_input(Command *command, const Compilation *compilation)
{
    add(command, "-include", arena_printf(command->arena, "%s.h", compilation->precompiled), nullptr);
    Strings headers = precompiled_headers(compilation);
    VEC_EACH (name, headers)
        add(command, "-include", *name, nullptr);
    add_inner(command, "-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp", nullptr);
    add(command, "/dev/null", nullptr);
}

static Strings make_command(const Compilation *compilation, const int *files, bool precompiling)
{
    Arena *arena = compilation->arena;
    const Source *source = compilation->source;
    bool cuda = source->language == LANGUAGE_CUDA;
    Command command = {arena, {}, compilation->flags.need_driver || (cuda && compilation->library != LIBRARY_LEAN)};
    add(&command, GRIDPROOF_CLANG, nullptr);
    if (command.through_driver)
        add(&command, source->only_preprocess ? "-E" : "-c", "-emit-llvm", "-g", "-fno-discard-value-names", nullptr);
    else
        add(&command, "-cc1", source->only_preprocess ? "-E" : "-emit-llvm-bc", "-disable-free",
            "-disable-llvm-verifier", "-fgnuc-version=4.2.1", "-internal-isystem", CLANG_RESOURCES "/include", nullptr);
    add(&command, "-Wno-incompatible-pointer-types", "-fdebug-compilation-dir=.", "-D__GRIDPROOF__", "-o", "-",
        nullptr);
    add_inner(&command, "-disable-llvm-passes", nullptr);
    /* Repairs need every error, and each macro and template that leads to it. */
    if (cuda && compilation->library != LIBRARY_LEAN && !compilation->for_host)
        add(&command, "-ferror-limit=1000", "-fmacro-backtrace-limit=0", "-fno-spell-checking", nullptr);
    else
        add_inner(&command, "-ferror-limit", "11", nullptr);
    if (compilation->for_host) /* its variables are named after their allocas */
        add(&command, command.through_driver ? "-gline-tables-only" : "-debug-info-kind=line-tables-only", nullptr);
    else if (!source->dump_llvm)
        add_inner(&command, "-discard-value-names", nullptr);
    if (!compilation->for_host) /* the driver's choice leaves out a class whose constructor is never called */
        add_inner(&command, "-debug-info-kind=limited", nullptr);
    if (source->colour)
        add(&command, "-fcolor-diagnostics", nullptr);
    if (compilation->precompiled && !precompiling)
        add_inner(&command, "-include-pch", compilation->precompiled, "-fno-validate-pch", nullptr);
    if (!precompiling)
        add(&command, "-include", arena_printf(arena, "/proc/self/fd/%d", files[FILE_PRELUDE]), nullptr);
    VEC_EACH (word, *(precompiling ? &compilation->flags.for_libraries : &compilation->flags.words))
        add(&command, *word, nullptr);
    if (prelude_marks_kernels(compilation) && !precompiling)
        add(&command, "-Wno-everything", "-W#pragma-messages", nullptr);
    else
        add(&command, "-w", nullptr);
    (cuda ? add_cuda : add_opencl)(&command, compilation);
    add(&command, "-isystem", compilation->headers, nullptr);
    if (cuda && compilation->library != LIBRARY_LEAN && !precompiling)
        add_stand_ins(&command, compilation, files);
    if (precompiling)
        add_precompiled_input(&command, compilation);
    else
        add_input(&command, compilation, files);
    return command.words;
}

/* Where Clang puts the end of a main file: on its last line end, if it has one. */
static const char *place_of_end(const Compilation *compilation)
{
    uint32_t line = 1, column = 1;
    for (const char *at = compilation->text; *at && strcmp(at, "\n") != 0; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    return arena_printf(compilation->arena, "%s:%u:%u", compilation->path, line, column);
}

/* Source that add_input had to include should read as the main file, and its end as the end of that. */
static const char *without_inclusion(const Compilation *compilation, const char *diagnostics)
{
    static const char notice[] = "In file included from <built-in>:", empty_end[] = "/dev/null:1:1";
    Arena *arena = compilation->arena;
    const char *path = compilation->path;
    Strings pieces = {};
    for (const char *found; (found = strstr(diagnostics, empty_end)); diagnostics = found + strlen(empty_end))
        VEC_PUSH(arena, pieces, arena_strndup(arena, diagnostics, found - diagnostics));
    if (pieces.count) {
        VEC_PUSH(arena, pieces, diagnostics);
        diagnostics = strings_join(arena, pieces, place_of_end(compilation));
    }
    char *tidy = arena_alloc(arena, strlen(diagnostics) + 1), *next = tidy;
    for (const char *line = diagnostics, *end; *line; line = end) {
        end = strchrnul(line, '\n');
        end += *end == '\n';
        if (strncmp(line, "./", 2) == 0 && strncmp(line + 2, path, strlen(path)) == 0)
            line += 2;
        if (strncmp(line, notice, strlen(notice)) != 0)
            next = mempcpy(next, line, (size_t)(end - line));
    }
    return tidy;
}

static void print_errors(const Diagnostics *diagnostics)
{
    VEC_EACH (error, *diagnostics) {
        if (!error->is_error)
            continue;
        if (error->mentions.count) {
            text_print(stderr, error->mentions.items[0].file);
            fprintf(stderr, ":%u: ", error->mentions.items[0].line);
        }
        fputs("error: ", stderr);
        text_print(stderr, error->message);
        fputc('\n', stderr);
    }
}

static Compiled compile_files(const Compilation *compilation, const int *files, size_t count, bool precompiling)
{
    Arena *arena = compilation->arena;
    Child child =
        child_run(arena, make_command(compilation, files, precompiling), files, count, compilation->source->verbose);
    if (child.error)
        return (Compiled){.status = UNIT_NO_COMPILER,
                          .diagnostics = arena_printf(arena, "cannot run %s (%s): install the package clang-%d\n",
                                                      GRIDPROOF_CLANG, strerror(child.error), GRIDPROOF_LLVM_MAJOR)};
    Compiled compiled = {.status = child.succeeded ? UNIT_READY : UNIT_DOES_NOT_COMPILE,
                         .diagnostics = without_inclusion(compilation, child.err.bytes),
                         .bitcode = child.out.bytes,
                         .size = child.out.length};
    compiled.parsed = diagnostics_read(arena, compiled.diagnostics);
    if (child.succeeded || diagnostics_error_count(&compiled.parsed))
        compiled.diagnostics = diagnostics_show(arena, &compiled.parsed);
    if (compilation->source->verbose)
        print_errors(&compiled.parsed);
    if (child.signal)
        compiled.diagnostics =
            arena_printf(arena, "%s: Clang stopped (%s). Is the file nested very deeply, or memory short?\n",
                         compilation->source->path, strsignal(child.signal));
    return compiled;
}

static Compiled invoke(Compilation *compilation, bool precompiling)
{
    const char *prelude = precompiling ? "" : prelude_text(compilation);
    Arena *arena = compilation->arena;
    VEC(Text) texts = {};
    VEC_PUSH(arena, texts, (Text){compilation->text, compilation->length});
    VEC_PUSH(arena, texts, (Text){prelude, strlen(prelude)});
    VEC_EACH (draft, compilation->repairs.drafts)
        if ((*draft)->is_main)
            texts.items[FILE_SOURCE] = (*draft)->text;
        else if ((*draft)->is_edited)
            VEC_PUSH(arena, texts, (*draft)->text);
    int *files = ARENA_ARRAY(arena, int, texts.count);
    uint32_t count = 0;
    while (count < texts.count && (files[count] = memory_file(texts.items[count])) >= 0)
        count++;
    Compiled compiled =
        count == texts.count
            ? compile_files(compilation, files, count, precompiling)
            : (Compiled){.diagnostics = arena_printf(arena, "cannot make a memory file: %s\n", strerror(errno))};
    while (count)
        close(files[--count]);
    return compiled;
}

Compiled clang_compile(Compilation *compilation)
{
    return invoke(compilation, false);
}

Compiled clang_precompile(Compilation *compilation)
{
    return invoke(compilation, true);
}
