#include "prove/divide.h"

static const Inst *operand(const Kernel *kernel, const Inst *inst, unsigned i)
{
    return &kernel->insts.items[inst->args[i]];
}

static FastDivision with_divisor(const Kernel *kernel, FastDivision fast)
{
    const Param *shift = &kernel->params.items[fast.shift];
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        if (param->argument == shift->argument && param->offset == shift->offset + 4 && param->type == TYPE_I32) {
            fast.has_divisor = true;
            fast.divisor = i;
        }
    }
    return fast;
}

static FastDivision match(const Kernel *kernel, const Inst *inst)
{
    if (inst->op != OP_LSHR || inst->type != TYPE_I32)
        return (FastDivision){};
    const Inst *sum = operand(kernel, inst, 0), *count = operand(kernel, inst, 1);
    if (count->op == OP_AND && operand(kernel, count, 1)->op == OP_CONST && operand(kernel, count, 1)->imm == 31)
        count = operand(kernel, count, 0);
    for (unsigned sides = 0; sum->op == OP_ADD && count->op == OP_PARAM && sides < 4; sides++) {
        const Inst *high = operand(kernel, sum, sides & 1);
        ValueId dividend = sum->args[!(sides & 1)];
        if (high->op == OP_UMULHI && high->args[sides >> 1] == dividend &&
            operand(kernel, high, !(sides >> 1))->op == OP_PARAM)
            return with_divisor(kernel, (FastDivision){dividend, (uint32_t)operand(kernel, high, !(sides >> 1))->imm,
                                                       (uint32_t)count->imm, false, 0});
    }
    return (FastDivision){};
}

/* Without a divisor the multiplier stands in for it, so it must have just one shift. */
FastDivision find_fast_division(const Kernel *kernel, const Inst *inst)
{
    FastDivision fast = match(kernel, inst);
    for (uint32_t i = 0; fast.dividend && !fast.has_divisor && i < kernel->insts.count; i++) {
        FastDivision other = match(kernel, &kernel->insts.items[i]);
        if (other.dividend && other.multiplier == fast.multiplier && other.shift != fast.shift)
            return (FastDivision){};
    }
    return fast;
}
