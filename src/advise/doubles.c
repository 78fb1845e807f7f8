/* Where a kernel computes in double precision, and where it seems not to mean to. */
#include "advise/advise.h"
#include "base/table.h"

/* What a double is made of. */
enum { FROM_FLOAT = 1, FROM_CONSTANT = 2, FROM_DOUBLE = 4 };

static bool is_arithmetic(const Inst *inst)
{
    return (inst->op >= OP_FADD && inst->op <= OP_FCMP) || inst->op == OP_MATH || inst->op == OP_OPAQUE;
}

static unsigned sources_of_operands(const Kernel *kernel, const uint8_t *sources, const Inst *inst)
{
    unsigned all = 0;
    for (uint32_t i = 0; i < inst->arg_count; i++)
        all |= kernel->insts.items[inst->args[i]].type == TYPE_F64 ? sources[inst->args[i]] : 0;
    return all;
}

static uint8_t *find_sources(Arena *arena, const Kernel *kernel)
{
    uint8_t *sources = ARENA_ARRAY(arena, uint8_t, kernel->insts.count);
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        if (inst->op == OP_CONST)
            sources[value] = FROM_CONSTANT;
        else if (inst->op == OP_FCONVERT || inst->op == OP_STOF || inst->op == OP_UTOF)
            sources[value] = FROM_FLOAT;
        else if (is_arithmetic(inst) || inst->op == OP_SELECT)
            sources[value] = (uint8_t)sources_of_operands(kernel, sources, inst);
        else
            sources[value] = FROM_DOUBLE;
    }
    return sources;
}

/* The doubles that are kept as doubles, in memory or from one iteration to the next, and those that they come from. */
static bool *find_kept(Arena *arena, const Kernel *kernel)
{
    bool *kept = ARENA_ARRAY(arena, bool, kernel->insts.count);
    VEC_EACH (inst, kernel->insts)
        for (uint32_t i = 0; inst->op == OP_PHI && i < kernel->blocks.items[inst->block].preds.count; i++)
            kept[inst->incoming[i]] = inst->type == TYPE_F64;
    for (ValueId value = kernel->insts.count - 1; value; value--) {
        const Inst *inst = &kernel->insts.items[value];
        for (uint32_t i = 0; (kept[value] || (op_flags(inst->op) & OPF_WRITES)) && i < inst->arg_count; i++)
            kept[inst->args[i]] |= kernel->insts.items[inst->args[i]].type == TYPE_F64;
    }
    return kept;
}

/* `firsts` has 1 + the index of the first use with each line number. */
static void note_use(Arena *arena, const Kernel *kernel, DoubleUses *uses, Table *firsts, DoubleUse use)
{
    uint32_t line = kernel->locs.items[use.loc].line;
    if (!table_get(firsts, line).number)
        table_put(arena, firsts, line, (Word){.number = uses->count + 1});
    for (uint64_t i = table_get(firsts, line).number - 1; i < uses->count; i++) {
        DoubleUse *known = &uses->items[i];
        if (!kernel_same_line(kernel, known->loc, use.loc))
            continue;
        if (use.accidental && !known->accidental)
            *known = use;
        return;
    }
    VEC_PUSH(arena, *uses, use);
}

DoubleUses advise_doubles(Arena *arena, const Kernel *kernel)
{
    DoubleUses uses = {};
    Table firsts = {};
    const uint8_t *sources = find_sources(arena, kernel);
    const bool *kept = find_kept(arena, kernel);
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        unsigned from = sources_of_operands(kernel, sources, inst);
        bool has_constant = false;
        for (uint32_t i = 0; i < inst->arg_count; i++)
            has_constant |= sources[inst->args[i]] == FROM_CONSTANT;
        if (is_arithmetic(inst) ? from : inst->type == TYPE_F64 ? inst->op == OP_LOAD : from && inst->op == OP_STORE)
            note_use(arena, kernel, &uses, &firsts,
                     (DoubleUse){inst->loc, is_arithmetic(inst) && has_constant &&
                                                from == (FROM_FLOAT | FROM_CONSTANT) && !kept[value]});
    }
    return uses;
}
