/* The builder's working form of a kernel, and the passes that build_finish runs on it. */
#pragma once

#include "ir/build.h"

typedef VEC(uint32_t) Ids;

/* Block.preds has one entry for each edge, and each phi's `incoming` runs parallel to it. */
typedef struct {
    Block block; /* first and last are unused */
    Ids phis, insts;
    uint32_t rank; /* position in Builder.order, or UNREACHED */
    BlockId idom;
} Node;

enum { UNREACHED = UINT32_MAX };

typedef struct {
    Object object;
    const Shape *layout;
} DraftObject;

/* Leaves (constants, parameters and the like) are in no block. A replaced instruction becomes a NOP whose first
 * operand is its replacement, until draft_simplify rewrites its users. */
struct Builder {
    Arena *arena, *scratch;
    Kernel *kernel;
    VEC(Inst) insts;
    VEC(Node) nodes;
    VEC(DraftObject) objects;
    VEC(Param) params;
    VEC(Loc) locs;
    VEC(Loop) loops;
    Ids order; /* the reachable blocks; only back edges go against it */
    ValueId *leaves;
    uint32_t leaf_count, leaf_capacity;
    BlockId current;
    LocId loc;
};

static inline Inst *draft_inst(const Builder *builder, ValueId value)
{
    return &builder->insts.items[value];
}

static inline Node *draft_node(const Builder *builder, BlockId block)
{
    return &builder->nodes.items[block];
}

static inline bool op_is_leaf(Op op)
{
    return op >= OP_CONST && op <= OP_SPECIAL;
}

/* build.c */
ValueId draft_resolve(const Builder *builder, ValueId value);
void draft_replace(Builder *builder, ValueId value, ValueId replacement);
/* The operands of any instruction, a phi's too. They may be changed. */
ValueId *draft_operands(const Builder *builder, ValueId value, uint32_t *count);
/* A new phi, with room for an operand from each predecessor. */
ValueId draft_phi(Builder *builder, BlockId block, Type type);

/* fold.c: a value that equals `inst`, or 0. May rewrite `inst` into a simpler form, and emits nothing but leaves. */
ValueId draft_fold(Builder *builder, Inst *inst);
/* Whether `address` is a constant distance from the start of an object. */
bool draft_place(const Builder *builder, ValueId address, ObjectId *object, uint64_t *offset);

/* flow.c */
void draft_remove_pred(Builder *builder, BlockId block, uint32_t index);
uint32_t draft_pred_index(const Builder *builder, BlockId block, BlockId pred);
/* Sets the order and the ranks, and cuts unreachable blocks loose. */
void draft_order(Builder *builder);
void draft_dominators(Builder *builder);
BlockId draft_common_dominator(const Builder *builder, BlockId a, BlockId b);

/* simplify.c: folds, drops dead code and straightens control flow, until nothing changes. */
void draft_simplify(Builder *builder);
/* merge.c: computes once what a block computes twice. Only pure instructions are merged. */
void draft_merge_equal(Builder *builder);
/* promote.c: turns private objects that are only accessed at constant offsets into values. False if there is none. */
bool draft_promote(Builder *builder);

/* ssa.c: a slot is a variable. In a block's instructions, a LOAD or STORE with `sub` SLOT_ACCESS reads slot `imm`, or
 * sets it to its one operand. Replaces them all with phis. */
enum { SLOT_ACCESS = 1 };
void draft_build_ssa(Builder *builder, const Type *slot_types, uint32_t slot_count);

/* reducible.c: gives every cycle one entry. There must be no phis yet. */
void draft_make_reducible(Builder *builder);
/* loops.c: finds the loop tree, and establishes the block order and the loop rules of ir.h. */
void draft_shape_loops(Builder *builder);
