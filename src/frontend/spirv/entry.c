/* An entry point: its inputs, its workgroup size and its built-in variables. */
#include <string.h>

#include "frontend/spirv/shader.h"

void shader_given(Shader *shader, ValueId fact, const char *text)
{
    unsigned flags = INST_PRECONDITION | INST_DEFINITION | INST_AXIOM;
    build_inst(shader->builder, (Inst){.op = OP_ASSUME, .flags = flags, .name = text, .args = {fact}});
}

/* One component of a built-in: a is its dimension, and b the workgroup's size there. */
static const char *builtin_formula(SpvBuiltIn builtin)
{
    switch (builtin) {
    case SpvBuiltInNumWorkgroups: return "num_groups(a)";
    case SpvBuiltInWorkgroupSize: return "b";
    case SpvBuiltInWorkgroupId: return "group_id(a)";
    case SpvBuiltInLocalInvocationId: return "local_id(a)";
    case SpvBuiltInGlobalInvocationId: return "group_id(a) * b + local_id(a)";
    case SpvBuiltInLocalInvocationIndex: return "linear_id";
    case SpvBuiltInSubgroupSize: return "warp_size";
    case SpvBuiltInNumSubgroups: return "(group_threads + warp_size - 1) / warp_size";
    case SpvBuiltInSubgroupId: return "linear_id / warp_size";
    case SpvBuiltInSubgroupLocalInvocationId: return "linear_id % warp_size";
    default: return nullptr;
    }
}

Datum builtin_variable(Shader *shader, const Instruction *variable, SpvBuiltIn builtin)
{
    const SpirvType *pointer = type_of(shader, variable->type), *type = type_pointee(shader, pointer);
    const char *text = builtin_formula(builtin), *name = module_name(shader->module, variable->result, WHOLE);
    bool is_mask = builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask;
    Datum value = datum_new(shader, type), home = datum_one(shader, pointer, private_memory(shader, type, name));
    if ((!text && !is_mask) || !type->scalars || type_of_scalar(type, 0)->scalar != TYPE_I32)
        return shader_unsupported(shader, variable, arena_printf(shader->scratch, "the built-in `%s`", name));
    if (builtin == SpvBuiltInSubgroupId || builtin == SpvBuiltInSubgroupLocalInvocationId)
        subgroup_lane(shader);
    for (uint32_t i = 0; i < value.parts.count; i++)
        value.parts.items[i] = is_mask ? subgroup_mask(shader, builtin, i)
                                       : FORMULA(shader, text, UNSIGNED(build_const(shader->builder, TYPE_I32, i)),
                                                 UNSIGNED(shader->local_size[i % 3]))
                                             .id;
    pointer_store(shader, home, value, nullptr, 0);
    return home;
}

/* Constants that have a name come first, since one id may be declared both with one and without. */
static void declare_specialisations(Shader *shader)
{
    for (int named = 1; named >= 0; named--)
        VEC_EACH (instruction, shader->module->instructions)
            if (instruction->op >= SpvOpSpecConstantTrue && instruction->op <= SpvOpSpecConstant &&
                named == (*module_name(shader->module, instruction->result, WHOLE) != 0))
                specialisation_declare(shader, instruction);
}

/* A constant that is the WorkgroupSize built-in overrides the execution mode. */
static void find_local_size(Shader *shader, SpirvId function)
{
    VEC_EACH (instruction, shader->module->instructions) {
        uint32_t builtin = 0;
        bool is_mode = (instruction->op == SpvOpExecutionMode || instruction->op == SpvOpExecutionModeId) &&
                       instruction->args[0] == function;
        bool is_constant = instruction->op == SpvOpConstantComposite || instruction->op == SpvOpSpecConstantComposite;
        if (is_constant)
            module_decoration(shader->module, instruction->result, WHOLE, SpvDecorationBuiltIn, &builtin);
        for (uint32_t d = 0; d < 3; d++)
            if (is_mode && instruction->args[1] == SpvExecutionModeLocalSize)
                shader->local_size[d] = build_const(shader->builder, TYPE_I32, instruction->args[2 + d]);
            else if (is_mode && instruction->args[1] == SpvExecutionModeLocalSizeId)
                shader->local_size[d] = scalar_at(shader, instruction, 2 + d);
            else if (builtin == SpvBuiltInWorkgroupSize)
                shader->local_size[d] = operand_of(datum_of(shader, instruction->result), d).id;
    }
}

static void declare_local_size(Shader *shader, SpirvId function)
{
    Builder *builder = shader->builder;
    find_local_size(shader, function);
    for (uint32_t d = 0; d < 3; d++) {
        ValueId launched = build_special(builder, TYPE_I32, SPECIAL_LOCAL_SIZE, d, 0), *size = &shader->local_size[d];
        uint64_t fixed;
        if (!*size || build_type(builder, *size) != TYPE_I32)
            *size = launched;
        if (build_is_const(builder, *size, &fixed)) {
            shader->kernel->required_local_size[d] = (uint32_t)fixed;
        } else if (*size != launched) {
            shader_given(shader, FORMULA(shader, "a > 0", SIGNED(*size)).id, "a workgroup is not empty");
            shader_given(shader, build_binary(builder, OP_EQ, *size, launched),
                         "the local size is what its constant says");
        }
    }
}

static bool is_used(const Shader *shader, SpirvId variable)
{
    const Identity *identity = &shader->module->ids[variable];
    return identity->writes || identity->is_read;
}

/* Resources are declared ahead of their use, so that the kernel's arguments have the order of the module. */
static void declare_globals(Shader *shader)
{
    VEC_EACH (instruction, shader->module->instructions) {
        if (instruction->op == SpvOpFunction)
            break;
        if (instruction->op != SpvOpVariable || !is_used(shader, instruction->result))
            continue;
        if (variable_is_resource(shader, instruction))
            datum_of(shader, instruction->result);
        initialise_variable(shader, instruction);
    }
}

Kernel *shader_lower(Arena *arena, const SpirvModule *module, const Instruction *entry_point,
                     const Provenance *provenance)
{
    SpirvId function = entry_point->args[1];
    const char *name = instruction_string(entry_point, 2);
    Kernel *kernel = ARENA_NEW(arena, Kernel);
    kernel->name = kernel->instance = text_to_utf8(arena, name, strlen(name));
    kernel->language = module->is_hlsl ? LANGUAGE_HLSL : provenance->source->language;
    kernel->pointer_bytes = 8;
    Shader shader = {.lowering = {.module = &(Module){.arena = arena}, .kernel = kernel},
                     .arena = arena,
                     .scratch = &shader.lowering.scratch,
                     .kernel = kernel,
                     .module = module,
                     .provenance = provenance};
    shader.slots = ARENA_ARRAY(shader.scratch, Slot, module->bound);
    Line line = function_line(&shader, definition_of(&shader, function));
    shader.line = line;
    shader.builder = shader.lowering.builder =
        build_start(arena, shader.scratch, kernel, (Loc){line.file, kernel->name, line.line, 1, 0});
    declare_specialisations(&shader);
    declare_local_size(&shader, function);
    BlockId body = build_block(shader.builder);
    build_enter(shader.builder, body);
    declare_globals(&shader);
    lower_function(&shader, function, nullptr);
    build_end(shader.builder, END_RETURN);
    prologue_enter(&shader);
    build_jump(shader.builder, body);
    build_finish(shader.builder);
    fences_join_barriers(shader.scratch, kernel);
    arena_free(shader.scratch);
    return kernel;
}
