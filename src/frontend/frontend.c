#include "frontend/frontend.h"

#include <llvm-c/BitReader.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "frontend/compile/clang.h"
#include "frontend/host/launches.h"
#include "frontend/spirv/spirv.h"

/* If neither version works, the errors shown are those against 1.2. */
static Compiled compile_opencl(Compilation *compilation)
{
    compilation->library = compilation->source->first_library;
    Compiled compiled = clang_compile(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || compilation->flags.standard ||
        compilation->library != LIBRARY_LEAN || compilation->source->keeps_library)
        return compiled;
    compilation->library = LIBRARY_FULL;
    Compiled again = clang_compile(compilation);
    return again.status == UNIT_READY ? again : compiled;
}

static void ignore_diagnostic(LLVMDiagnosticInfoRef info, void *context)
{
    (void)info;
    (void)context;
}

/* Its `llvm` is nullptr if the bitcode cannot be read. Either way it needs close_module. */
static Module open_module(Arena *arena, const Compilation *compilation, Compiled compiled)
{
    Module module = {.arena = arena,
                     .source = compilation->source,
                     .compiled_path = compilation->path,
                     .library_folders = library_folders(compilation),
                     .library_kernels = compilation->flags.library_kernels,
                     .system_folders = compilation->flags.system_folders,
                     .context = LLVMContextCreate()};
    if (compilation->toolkit && module.library_kernels)
        module.library_folders.count--; /* so that its kernels have places */
    LLVMContextSetDiagnosticHandler(module.context, ignore_diagnostic, nullptr);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(compiled.bitcode, compiled.size, "", false);
    if (LLVMParseBitcodeInContext2(module.context, buffer, &module.llvm))
        module.llvm = nullptr;
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static void close_module(Module *module)
{
    LLVMContextDispose(module->context);
    arena_free(&module->scratch);
}

bool kernels_need_what_is_left_out(const Compilation *compilation, Compiled compiled)
{
    Module module = open_module(compilation->arena, compilation, compiled);
    bool is_needed = module.llvm && needs_what_is_left_out(&module, compilation->repairs.names);
    close_module(&module);
    return is_needed;
}

static void lower(Arena *arena, const Compilation *compilation, Compiled compiled, Unit *unit)
{
    Module module = open_module(arena, compilation, compiled);
    if (!module.llvm) {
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
    close_module(&module);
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
    if (compiled.status == UNIT_DOES_NOT_COMPILE && strstr(compiled.diagnostics, "target feature")) {
        compilation->wide_host = true;
        compiled = clang_compile(compilation);
    }
    if (compiled.status == UNIT_READY) {
        lower(arena, compilation, compiled, unit);
        return;
    }
    VEC_EACH (kernel, unit->kernels)
        VEC_PUSH(arena, (*kernel)->notes,
                 "its launches were not read, as Clang does not compile the host code; --verbose shows the errors");
}

static Unit preprocessed_unit(Arena *arena, Compilation *compilation, Compiled device, bool reads_host)
{
    compilation->for_host = true;
    Compiled host = reads_host ? clang_compile(compilation) : (Compiled){.status = UNIT_READY, .bitcode = ""};
    bool is_ready = device.status == UNIT_READY && host.status == UNIT_READY;
    return (Unit){.preprocessed = is_ready ? arena_printf(arena, "%s%s", device.bitcode, host.bitcode) : nullptr};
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
    const char *problem = source_read(compilation);
    if (problem)
        return (Unit){.status = UNIT_DOES_NOT_COMPILE,
                      .diagnostics = arena_printf(arena, "cannot read %s: %s\n", source->path, problem)};
    if (source->language == LANGUAGE_GLSL || source->language == LANGUAGE_HLSL)
        return spirv_compile(arena, compilation->arena, source, (Text){compilation->text, compilation->length});
    source_prepare(compilation);
    bool reads_host = source->read_launches && has_launches(compilation);
    Compiled compiled = source->language == LANGUAGE_CUDA ? cuda_compile(compilation) : compile_opencl(compilation);
    if (source->only_preprocess)
        return preprocessed_unit(arena, compilation, compiled, reads_host);
    Unit unit = {.status = compiled.status, .diagnostics = arena_strdup(arena, compiled.diagnostics)};
    if (unit.status == UNIT_READY)
        lower(arena, compilation, compiled, &unit);
    if (unit.status != UNIT_READY)
        return unit;
    /* What was left out of the host code may have launched a kernel, or changed what a launch is given. */
    if (reads_host && unit.kernels.count && !compilation->repairs.places.count)
        read_launches(arena, compilation, &unit);
    templates_report(arena, compilation, &compiled.parsed, &unit);
    Strings notes = repair_notes(arena, &compilation->repairs);
    VEC_EACH (kernel, unit.kernels)
        VEC_EACH (note, notes)
            VEC_PUSH(arena, (*kernel)->notes, *note);
    if (!unit.kernels.count && notes.count) /* whatever failed to compile may have been the kernels */
        unit = (Unit){.status = compilation->repairs.may_hide_kernel ? UNIT_DOES_NOT_COMPILE : UNIT_READY,
                      .diagnostics =
                          arena_printf(arena, "%s%s", diagnostics_show(arena, &compilation->repairs.header_errors),
                                       diagnostics_show(arena, &compilation->repairs.errors))};
    return unit;
}

static Unit compile_once(Arena *arena, const Source *source)
{
    Arena scratch = {};
    Source settled = *source;
    settled.pointer_bits = source->pointer_bits == 32 ? 32 : 64;
    Compilation compilation = {.arena = &scratch, .source = &settled, .headers = paths_data(&scratch, "headers")};
    Unit unit = compile_and_lower(arena, &compilation);
    unit.library = compilation.library;
    check_kernels(arena, &scratch, &unit);
    arena_free(&scratch);
    return unit;
}

Unit frontend_compile(Arena *arena, const Source *source)
{
    Unit unit = compile_once(arena, source);
    if (!unit.defaulted.count)
        return unit;
    Source fuller = *source;
    fuller.first_library = unit.library;
    fuller.compiler_flags.capacity = fuller.compiler_flags.count;
    VEC_EACH (name, unit.defaulted)
        VEC_PUSH(arena, fuller.compiler_flags, arena_printf(arena, "--instantiate=%s<>", *name));
    Unit second = compile_once(arena, &fuller);
    if (second.status != UNIT_READY || second.kernels.count != unit.kernels.count)
        return unit;
    VEC_EACH (kernel, second.kernels)
        VEC_EACH (name, unit.defaulted)
            if (strcmp((*kernel)->name, *name) == 0)
                VEC_PUSH(arena, (*kernel)->notes,
                         "this template is never instantiated, so only its default arguments were checked");
    return second;
}
