/* Value numbering within each block. */
#include <string.h>

#include "ir/draft.h"

static bool are_equal(const Inst *a, const Inst *b)
{
    return a->block == b->block && a->op == b->op && a->type == b->type && a->sub == b->sub && a->imm == b->imm &&
           a->name == b->name && memcmp(a->args, b->args, sizeof a->args) == 0;
}

/* The table forgets whatever collides, which only loses a merge. */
void draft_merge_equal(Builder *builder)
{
    enum { TABLE_BITS = 10 };
    ValueId recent[1 << TABLE_BITS] = {};
    VEC_EACH (id, builder->order)
        VEC_EACH (value, draft_node(builder, *id)->insts) {
            Inst *inst = draft_inst(builder, *value);
            if (op_flags(inst->op) != OPF_PURE)
                continue;
            uint32_t hash = inst->op;
            for (unsigned i = 0; i < inst->arg_count; i++) {
                inst->args[i] = draft_resolve(builder, inst->args[i]);
                hash = (hash + inst->args[i]) * 0x9e3779b1U;
            }
            ValueId *earlier = &recent[hash >> (32 - TABLE_BITS)];
            if (*earlier && are_equal(draft_inst(builder, *earlier), inst))
                draft_replace(builder, *value, *earlier);
            else
                *earlier = *value;
        }
}
