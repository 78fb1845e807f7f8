/* Inputs of a run that follow from others: values that a precondition fixes, a shader's workgroup size and the
 * constants that set it, the sizes that it asks for, and the arrays whose lengths are constants. */
#include "cli/run/inputs.h"

#include "ir/expr.h"

/* The param that the kernel defines as its local size in this dimension, or the count of params. */
static uint32_t local_size_param(const Kernel *kernel, uint32_t axis)
{
    const Inst *insts = kernel->insts.items;
    VEC_EACH (inst, kernel->insts) {
        const Inst *test = &insts[inst->args[0]], *param = &insts[test->args[0]], *size = &insts[test->args[1]];
        if (inst->op == OP_ASSUME && (inst->flags & INST_DEFINITION) && test->op == OP_EQ && param->op == OP_PARAM &&
            size->op == OP_SPECIAL && size->sub == SPECIAL_LOCAL_SIZE && size->imm == axis)
            return (uint32_t)param->imm;
    }
    return kernel->params.count;
}

Extent inputs_local_size(const Kernel *kernel, const Inputs *inputs)
{
    Extent stated = inputs->problem.local_size, own = {.count = 1};
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t param = local_size_param(kernel, axis);
        own.size[axis] = kernel->required_local_size[axis];
        if (param < kernel->params.count && !inputs->missing[param])
            own.size[axis] = inputs->input.params[param];
        if (own.size[axis] != 1)
            own.count = axis + 1;
    }
    return own.size[0] && (!stated.count || !stated.size[0]) ? own : stated;
}

static void supply(Inputs *inputs, uint32_t param, uint64_t bits)
{
    if (!inputs->missing[param])
        return;
    inputs->input.params[param] = bits;
    inputs->missing[param] = false;
}

/* The value with the params filled in, which folds to a constant; nullptr unless it is plain arithmetic on params. */
static const Expr *folded(Exprs *exprs, const Kernel *kernel, const Input *input, ValueId value)
{
    const Inst *inst = &kernel->insts.items[value];
    if (inst->op == OP_CONST || inst->op == OP_PARAM)
        return expr_const(exprs, inst->type, inst->op == OP_CONST ? inst->imm : input->params[inst->imm]);
    if (inst->op < (inst->arg_count == 1 ? OP_ZEXT : OP_ADD) || inst->op > OP_TRUNC)
        return nullptr;
    const Expr *operands[INST_MAX_ARGS];
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if (!(operands[i] = folded(exprs, kernel, input, inst->args[i])))
            return nullptr;
    return expr_rebuild(exprs, &(Expr){.op = inst->op, .type = inst->type, .count = inst->arg_count}, operands);
}

void inputs_size_arrays(const Kernel *kernel, Inputs *inputs)
{
    Arena scratch = {};
    Exprs exprs = {.arena = &scratch};
    for (ObjectId id = 0; id < kernel->objects.count; id++) {
        ValueId size = inputs->contents[id].buffer.contents ? 0 : kernel->objects.items[id].size;
        const Expr *bytes = size ? folded(&exprs, kernel, &inputs->input, size) : nullptr;
        if (bytes && bytes->op == OP_CONST && bytes->imm)
            inputs->input.object_bytes[id] = bytes->imm;
    }
    arena_free(&scratch);
}

/* A precondition such as `n == 512` leaves one value to give. */
static void supply_required(const Kernel *kernel, Inputs *inputs, ValueId condition)
{
    const Inst *insts = kernel->insts.items, *test = &insts[condition];
    for (unsigned side = 0; side < 2 && (test->op == OP_AND || test->op == OP_EQ); side++) {
        const Inst *one = &insts[test->args[side]], *other = &insts[test->args[1 - side]];
        if (test->op == OP_AND)
            supply_required(kernel, inputs, test->args[side]);
        else if (one->op == OP_PARAM && other->op == OP_CONST)
            supply(inputs, (uint32_t)one->imm, other->imm);
    }
}

void inputs_derive(const Kernel *kernel, Inputs *inputs)
{
    VEC_EACH (inst, kernel->insts)
        if (inst->op == OP_ASSUME && (inst->flags & INST_PRECONDITION))
            supply_required(kernel, inputs, inst->args[0]);
    for (uint32_t axis = 0; axis < 3; axis++)
        if (local_size_param(kernel, axis) < kernel->params.count)
            supply(inputs, local_size_param(kernel, axis), inputs->input.launch.local_size[axis]);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        const Buffer *buffer = param->measure ? &inputs->contents[param->object].buffer : nullptr;
        if (!buffer || !buffer->contents)
            continue;
        uint64_t size =
            param->measure == MEASURE_BYTES ? buffer->bytes : buffer->extent[param->measure - MEASURE_WIDTH];
        supply(inputs, i, size ? size : 1);
    }
    inputs_size_arrays(kernel, inputs);
}
