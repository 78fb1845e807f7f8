/* The values of ids, and constants. */
#include <string.h>

#include "frontend/spirv/shader.h"

BlockId prologue_enter(Shader *shader)
{
    BlockId block = build_current(shader->builder);
    build_enter(shader->builder, 0);
    build_at(shader->builder, 0);
    return block;
}

void prologue_leave(Shader *shader, BlockId block)
{
    build_enter(shader->builder, block);
    build_at(shader->builder, block ? shader->loc : 0);
}

Operand shader_formula(Shader *shader, const char *text, Type result, uint32_t count, const Operand *operands)
{
    Formula formula = {.lowering = &shader->lowering, .name = "a built-in", .result = result, .argument_count = count};
    memcpy(formula.variables, operands, count * sizeof *operands);
    return formula_evaluate(&formula, text);
}

Datum datum_new(Shader *shader, const SpirvType *type)
{
    return (Datum){.parts = values_new(&shader->lowering, type->scalars ? type->scalars : 1), .type = type};
}

Datum datum_one(Shader *shader, const SpirvType *type, ValueId value)
{
    return (Datum){.parts = values_one(&shader->lowering, value), .type = type};
}

Datum datum_undefined(Shader *shader, const SpirvType *type)
{
    if (!type->scalars)
        return datum_one(shader, type, private_memory(shader, type, ""));
    Datum datum = datum_new(shader, type);
    for (uint32_t i = 0; i < datum.parts.count; i++)
        datum.parts.items[i] = build_undef(shader->builder, type_of_scalar(type, i)->scalar);
    return datum;
}

Datum shader_unsupported(Shader *shader, const Instruction *instruction, const char *what)
{
    lower_unsupported(&shader->lowering, nullptr, "%s", what);
    return instruction->type ? datum_undefined(shader, type_of(shader, instruction->type)) : (Datum){};
}

Operand operand_of(Datum datum, uint32_t lane)
{
    lane = lane < datum.parts.count ? lane : 0;
    return (Operand){.id = datum.parts.items[lane], .is_unsigned = type_of_scalar(datum.type, lane)->is_unsigned};
}

ValueId scalar_at(Shader *shader, const Instruction *instruction, uint32_t argument)
{
    return datum_of(shader, instruction->args[argument]).parts.items[0];
}

static Datum zeroes(Shader *shader, const SpirvType *type)
{
    if (!type->scalars) {
        ValueId address = private_memory(shader, type, "");
        FORMULA(shader, "fill(a, 0, b)", UNSIGNED(address), UNSIGNED(type->bytes));
        return datum_one(shader, type, address);
    }
    Datum datum = datum_new(shader, type);
    for (uint32_t i = 0; i < datum.parts.count; i++)
        datum.parts.items[i] = build_const(shader->builder, type_of_scalar(type, i)->scalar, 0);
    return datum;
}

static Datum literal(Shader *shader, const Instruction *constant)
{
    const SpirvType *type = type_of(shader, constant->type);
    uint64_t bits = constant->op == SpvOpConstantTrue || constant->op == SpvOpSpecConstantTrue;
    for (uint32_t i = 0; i < constant->count && i < 2; i++)
        bits |= (uint64_t)constant->args[i] << (32 * i);
    return datum_one(shader, type, build_const(shader->builder, type->scalar, bits));
}

static Datum global_variable(Shader *shader, const Instruction *variable)
{
    uint32_t builtin;
    if (module_decoration(shader->module, variable->result, WHOLE, SpvDecorationBuiltIn, &builtin))
        return builtin_variable(shader, variable, builtin);
    if (variable_is_resource(shader, variable))
        return resource_variable(shader, variable);
    if (variable->args[0] == SpvStorageClassPrivate || variable->args[0] == SpvStorageClassOutput)
        return private_variable(shader, variable);
    return shader_unsupported(shader, variable, "a variable of this storage class");
}

static Datum define(Shader *shader, const Instruction *definition)
{
    Instruction operation = *definition;
    switch (definition->op) {
    case SpvOpVariable: return global_variable(shader, definition);
    case SpvOpConstantNull: return zeroes(shader, type_of(shader, definition->type));
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant: /* one without an id cannot be set */
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse: return literal(shader, definition);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: operation.op = SpvOpCompositeConstruct; break;
    case SpvOpSpecConstantOp:
        operation.op = *operation.args++;
        operation.count--;
        break;
    case SpvOpUndef: break;
    default: return shader_unsupported(shader, definition, "a value that is used before it is defined");
    }
    return lower_one(shader, &operation);
}

Datum datum_of(Shader *shader, SpirvId id)
{
    enum { MOST_DEPTH = 4 * MAX_CALL_DEPTH };
    if (!shader->slots[id].datum.type) {
        const Instruction *definition = definition_of(shader, id);
        BlockId block = prologue_enter(shader);
        shader->slots[id].datum = ++shader->depth <= MOST_DEPTH
                                      ? define(shader, definition)
                                      : shader_unsupported(shader, definition, "a constant that is nested this deeply");
        shader->depth--;
        prologue_leave(shader, block);
    }
    return shader->slots[id].datum;
}

Values homes_new(Shader *shader, const SpirvType *type)
{
    Values homes = datum_new(shader, type).parts;
    for (uint32_t i = 0; i < homes.count; i++)
        homes.items[i] = build_variable(shader->builder, type->scalars ? type_of_scalar(type, i)->scalar : TYPE_PTR);
    return homes;
}

void homes_set(Shader *shader, Values homes, Datum value)
{
    if (value.origin.is_uniform || value.origin.exists)
        lower_unsupported(&shader->lowering, nullptr, "a choice between pointers to uniforms or texels");
    variables_set(&shader->lowering, homes, value.parts);
}

Datum homes_get(Shader *shader, Values homes, const SpirvType *type)
{
    Datum value = datum_new(shader, type);
    for (uint32_t i = 0; i < homes.count; i++)
        value.parts.items[i] =
            build_load(shader->builder, type->scalars ? type_of_scalar(type, i)->scalar : TYPE_PTR, homes.items[i]);
    return value;
}

BlockId enter_if(Shader *shader, ValueId condition)
{
    BlockId then = build_block(shader->builder), after = build_block(shader->builder);
    build_branch(shader->builder, condition, then, after);
    build_enter(shader->builder, then);
    return after;
}

void leave_if(Shader *shader, BlockId after)
{
    build_jump(shader->builder, after);
    build_enter(shader->builder, after);
}
