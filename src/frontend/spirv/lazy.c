/* HLSL 2021 skips the operands of `?:`, `&&` and `||` that it does not need. glslang evaluates them all, as older HLSL
 * does. A load whose value is then dropped has no effect in either, so it is not made. */
#include <spirv/unified1/GLSL.std.450.h>

#include "frontend/spirv/shader.h"

static bool only_computes(const Instruction *instruction)
{
    SpvOp op = instruction->op;
    if (op == SpvOpExtInst)
        return instruction->args[1] != GLSLstd450Modf && instruction->args[1] != GLSLstd450Frexp;
    return op == SpvOpLoad || op == SpvOpAccessChain || (op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose) ||
           (op >= SpvOpConvertFToU && op <= SpvOpBitCount);
}

static bool may_fail(const Shader *shader, const Instruction *load, Datum pointer)
{
    SpvStorageClass class = pointer.type->definition->args[0];
    if (class == SpvStorageClassUniformConstant || pointer.origin.is_uniform)
        return false;
    if (class != SpvStorageClassFunction && class != SpvStorageClassPrivate)
        return true;
    const Instruction *chain = definition_of(shader, load->args[0]);
    for (uint32_t i = 1; chain->op == SpvOpAccessChain && i < chain->count; i++)
        if (definition_of(shader, chain->args[i])->op != SpvOpConstant)
            return true;
    return false;
}

/* The scalar that `user` chooses by, which glslang may have spread over a vector. nullptr if there is none. */
static const Instruction *chooser_of(const Shader *shader, const Instruction *user)
{
    if (user->op != SpvOpSelect && user->op != SpvOpLogicalAnd && user->op != SpvOpLogicalOr)
        return nullptr;
    const Instruction *chooser = definition_of(shader, user->args[0]);
    if (chooser->op == SpvOpCompositeConstruct) {
        for (uint32_t i = 1; i < chooser->count; i++)
            if (chooser->args[i] != chooser->args[0])
                return nullptr;
        chooser = definition_of(shader, chooser->args[0]);
    }
    return definition_of(shader, chooser->type)->op == SpvOpTypeBool ? chooser : nullptr;
}

/* When the value of the load is used; or 0 for always. */
static ValueId need_for(Shader *shader, const Instruction *load)
{
    ValueId need = 0;
    for (SpirvId value = load->result, next; (next = shader->module->ids[value].user) && next != MANY; value = next) {
        const Instruction *user = definition_of(shader, next), *chooser = chooser_of(shader, user);
        if (!only_computes(user))
            break;
        if (!chooser || chooser >= load || (user->op == SpvOpSelect && user->args[1] == user->args[2]))
            continue;
        Operand holds = operand_of(datum_of(shader, chooser->result), 0);
        if (user->op == SpvOpLogicalOr || user->args[1] != value)
            holds = FORMULA(shader, "~a", holds);
        need = need ? build_binary(shader->builder, OP_AND, need, holds.id) : holds.id;
    }
    return need;
}

Datum lower_lazy_load(Shader *shader, const Instruction *load)
{
    const SpirvType *type = type_of(shader, load->type);
    bool may_skip = shader->module->is_hlsl && shader->provenance->text && !shader->in_annotation && type->scalars &&
                    may_fail(shader, load, datum_of(shader, load->args[0]));
    ValueId need = may_skip ? need_for(shader, load) : 0;
    if (!need)
        return lower_transfer(shader, load);
    Values homes = homes_new(shader, type);
    for (uint32_t i = 0; i < homes.count; i++) /* 1 and not 0, as it may divide */
        build_store(shader->builder, homes.items[i], build_const(shader->builder, type_of_scalar(type, i)->scalar, 1));
    BlockId after = enter_if(shader, need);
    homes_set(shader, homes, lower_transfer(shader, load));
    leave_if(shader, after);
    return homes_get(shader, homes, type);
}
