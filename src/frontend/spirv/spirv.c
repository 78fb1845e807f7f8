#include "frontend/spirv/spirv.h"

#include <string.h>
#include <strings.h>

#include "frontend/spirv/glslang.h"
#include "frontend/spirv/shader.h"

static const char *stage_name(SpvExecutionModel model)
{
    switch (model) {
    case SpvExecutionModelVertex: return "a vertex shader";
    case SpvExecutionModelTessellationControl:
    case SpvExecutionModelTessellationEvaluation: return "a tessellation shader";
    case SpvExecutionModelGeometry: return "a geometry shader";
    case SpvExecutionModelFragment: return "a fragment shader";
    case SpvExecutionModelKernel: return "an OpenCL kernel, which is verified from its source";
    default: return "a mesh, task or ray-tracing shader";
    }
}

static void refuse(Arena *arena, const Source *source, const char *fault, Unit *unit)
{
    *unit = (Unit){.status = UNIT_DOES_NOT_COMPILE,
                   .diagnostics = arena_printf(arena, "%s is not a valid SPIR-V module: %s\n", source->path, fault)};
}

static bool has_lines(const Kernel *kernel)
{
    return kernel->locs.items[0].line != 0;
}

/* A module that the user gave is validated. */
static void add_kernels(Arena *arena, Arena *scratch, const Provenance *provenance, Text bytes, Unit *unit)
{
    const Source *source = provenance->source;
    SpirvModule module;
    const char *fault = module_read(scratch, bytes, !provenance->text, &module);
    if (fault) {
        refuse(arena, source, fault, unit);
        return;
    }
    const char *other = "a module without an entry point";
    VEC_EACH (instruction, module.instructions) {
        if (instruction->op != SpvOpEntryPoint)
            continue;
        if (instruction->args[0] != SpvExecutionModelGLCompute) {
            other = stage_name(instruction->args[0]);
            continue;
        }
        Kernel *kernel = shader_lower(arena, &module, instruction, provenance);
        /* The validator leaves some types unchecked, such as those in a specialisation constant's expression. */
        if (!provenance->text && ir_check(scratch, kernel)) {
            refuse(arena, source, "an instruction's operands are not of the types that it needs", unit);
            return;
        }
        if (!has_lines(kernel))
            VEC_PUSH(arena, kernel->notes, "the module has no line numbers: compile it with -g to see the source");
        VEC_PUSH(arena, unit->kernels, kernel);
    }
    if (!unit->kernels.count)
        unit->diagnostics = arena_printf(arena, "%s is not a compute shader, but %s\n", source->path, other);
}

Unit spirv_compile(Arena *arena, Arena *scratch, const Source *source, Text text)
{
    const char *extension = strrchr(source->path, '.');
    Unit unit = {.status = UNIT_READY, .diagnostics = ""};
    if (module_has_magic(text) || (extension && strcasecmp(extension, ".spv") == 0)) {
        add_kernels(arena, scratch, &(Provenance){.source = source}, text, &unit);
        return unit;
    }
    if (memchr(text.bytes, 0, text.length))
        return (Unit){.status = UNIT_DOES_NOT_COMPILE,
                      .diagnostics =
                          arena_printf(arena, "%s holds NUL bytes: if it is UTF-16, save it as UTF-8\n", source->path)};
    Provenance provenance = {.source = source, .text = arena_strndup(scratch, text.bytes, text.length)};
    Translation translation = glslang_translate(scratch, source, provenance.text);
    provenance.compiled_path = translation.compiled_path;
    unit.status = translation.status;
    unit.diagnostics = arena_strdup(arena, translation.diagnostics);
    for (uint32_t i = 0; i < translation.modules.count && unit.status == UNIT_READY; i++)
        add_kernels(arena, scratch, &provenance, translation.modules.items[i], &unit);
    return unit;
}
