#include "ir/usage.h"

static bool is_multiple(const Kernel *kernel, ValueId value, uint64_t of)
{
    const Inst *inst = &kernel->insts.items[value], *right = &kernel->insts.items[inst->args[1]];
    switch (inst->op) {
    case OP_CONST: return inst->imm % of == 0;
    case OP_SHL: return right->op == OP_CONST && right->imm < 64 && (UINT64_C(1) << right->imm) % of == 0;
    case OP_MUL: return (right->op == OP_CONST && right->imm % of == 0) || is_multiple(kernel, inst->args[0], of);
    case OP_ADD: return is_multiple(kernel, inst->args[1], of) && is_multiple(kernel, inst->args[0], of);
    default: return of == 1;
    }
}

static bool passes_pointer_on(const Inst *inst)
{
    return inst->type == TYPE_PTR && (inst->op == OP_PTRADD || inst->op == OP_SELECT || inst->op == OP_PHI);
}

static bool uses_any(const Kernel *kernel, const Inst *inst, const bool *values)
{
    for (uint32_t i = 0; i < inst_operand_count(kernel, inst); i++)
        if (values[inst_operands(inst)[i]])
            return true;
    return false;
}

/* The values that may point where the param does. */
static const bool *derived_pointers(Arena *arena, const Kernel *kernel, uint32_t param)
{
    bool *derived = ARENA_ARRAY(arena, bool, kernel->insts.count);
    for (bool grew = true; grew;) {
        grew = false;
        for (ValueId value = 1; value < kernel->insts.count; value++) {
            const Inst *inst = &kernel->insts.items[value];
            bool is_source = (inst->op == OP_PARAM && inst->imm == param) ||
                             (inst->op == OP_OBJECT && inst->imm == kernel->params.items[param].object);
            if (!derived[value] && (is_source || (passes_pointer_on(inst) && uses_any(kernel, inst, derived))))
                grew = derived[value] = true;
        }
    }
    return derived;
}

Usage usage_of_pointer(const Kernel *kernel, uint32_t param, unsigned width)
{
    Arena scratch = {};
    const bool *derived = derived_pointers(&scratch, kernel, param);
    Usage usage = USAGE_READS_ELEMENTS;
    for (ValueId value = 1; value < kernel->insts.count && usage; value++) {
        const Inst *inst = &kernel->insts.items[value];
        bool only_reads =
            inst->op == OP_LOAD || (inst_read_address(inst) && !derived[inst->args[0]] && inst->op != OP_ATOMIC);
        if (inst->op == OP_UNSUPPORTED)
            usage = USAGE_ANY;
        else if (!uses_any(kernel, inst, derived) || op_is_comparison(inst->op))
            continue;
        else if (!only_reads && !passes_pointer_on(inst))
            usage = USAGE_ANY;
        else if (only_reads ? inst->op != OP_LOAD || kernel_type_bytes(kernel, inst->type) != width
                            : inst->op == OP_PTRADD && !is_multiple(kernel, inst->args[1], width))
            usage = USAGE_READS;
    }
    arena_free(&scratch);
    return usage;
}
