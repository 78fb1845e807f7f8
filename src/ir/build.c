#include <assert.h>

#include "ir/bits.h"
#include "ir/draft.h"

Type integer_type(unsigned bits)
{
    for (Type type = TYPE_I1; type <= TYPE_I64; type++)
        if (type_bits(type) == bits)
            return type;
    return TYPE_VOID;
}

Builder *build_start(Arena *arena, Arena *scratch, Kernel *kernel, Loc declaration)
{
    Builder *builder = ARENA_NEW(scratch, Builder);
    *builder = (Builder){.arena = arena, .scratch = scratch, .kernel = kernel};
    VEC_PUSH(scratch, builder->insts, (Inst){});
    build_loc(builder, declaration);
    build_block(builder);
    return builder;
}

uint32_t build_size(const Builder *builder)
{
    return builder->insts.count + builder->nodes.count;
}

LocId build_loc(Builder *builder, Loc loc)
{
    VEC_PUSH(builder->scratch, builder->locs, loc);
    return builder->locs.count - 1;
}

void build_at(Builder *builder, LocId loc)
{
    builder->loc = loc;
}

BlockId build_block(Builder *builder)
{
    VEC_PUSH(builder->scratch, builder->nodes, (Node){.block = {.end = END_STOP, .loc = builder->loc}});
    return builder->nodes.count - 1;
}

void build_enter(Builder *builder, BlockId block)
{
    builder->current = block;
}

BlockId build_current(const Builder *builder)
{
    return builder->current;
}

void build_end(Builder *builder, BlockEnd end)
{
    Block *block = &draft_node(builder, builder->current)->block;
    block->end = end;
    block->loc = builder->loc;
    for (unsigned i = 0; i < block_successor_count(block); i++)
        VEC_PUSH(builder->scratch, draft_node(builder, block->successors[i])->block.preds, builder->current);
}

void build_jump(Builder *builder, BlockId target)
{
    draft_node(builder, builder->current)->block.successors[0] = target;
    build_end(builder, END_JUMP);
}

void build_branch(Builder *builder, ValueId condition, BlockId if_true, BlockId if_false)
{
    if (if_true == if_false) {
        build_jump(builder, if_true);
        return;
    }
    Block *block = &draft_node(builder, builder->current)->block;
    block->condition = condition;
    block->successors[0] = if_true;
    block->successors[1] = if_false;
    build_end(builder, END_BRANCH);
}

static ValueId append(Builder *builder, Inst inst)
{
    VEC_PUSH(builder->scratch, builder->insts, inst);
    return builder->insts.count - 1;
}

static ValueId *find_leaf(const Builder *builder, const Inst *leaf)
{
    uint64_t key = leaf->imm ^ (uint64_t)leaf->op << 56 ^ (uint64_t)leaf->type << 48 ^ (uint64_t)leaf->sub << 40;
    key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = (uint32_t)(key >> 32);; i++) {
        ValueId *slot = &builder->leaves[i & (builder->leaf_capacity - 1)];
        const Inst *other = draft_inst(builder, *slot);
        if (!*slot || (other->op == leaf->op && other->type == leaf->type && other->sub == leaf->sub &&
                       other->flags == leaf->flags && other->imm == leaf->imm))
            return slot;
    }
}

static ValueId intern_leaf(Builder *builder, Inst leaf)
{
    if (2 * builder->leaf_count >= builder->leaf_capacity) {
        const ValueId *old = builder->leaves;
        uint32_t old_capacity = builder->leaf_capacity;
        builder->leaf_capacity = old_capacity ? 4 * old_capacity : 256;
        builder->leaves = ARENA_ARRAY(builder->scratch, ValueId, builder->leaf_capacity);
        for (uint32_t i = 0; i < old_capacity; i++)
            if (old[i])
                *find_leaf(builder, draft_inst(builder, old[i])) = old[i];
    }
    ValueId *slot = find_leaf(builder, &leaf);
    if (!*slot) {
        *slot = append(builder, leaf);
        builder->leaf_count++;
    }
    return *slot;
}

ValueId build_const(Builder *builder, Type type, uint64_t bits)
{
    return intern_leaf(builder, (Inst){.op = OP_CONST, .type = type, .imm = bits & low_bits(type_bits(type))});
}

ValueId build_undef(Builder *builder, Type type)
{
    return append(builder, (Inst){.op = OP_UNDEF, .type = type, .loc = builder->loc});
}

ValueId build_special(Builder *builder, Type type, Special special, unsigned dimension, unsigned flags)
{
    return intern_leaf(builder,
                       (Inst){.op = OP_SPECIAL, .type = type, .sub = special, .flags = flags, .imm = dimension});
}

ObjectId build_object(Builder *builder, Object object, const Shape *layout)
{
    VEC_PUSH(builder->scratch, builder->objects, (DraftObject){object, layout});
    return builder->objects.count - 1;
}

void build_object_size(Builder *builder, ObjectId object, ValueId size)
{
    builder->objects.items[object].object.size = size;
}

ValueId build_address(Builder *builder, ObjectId object)
{
    return intern_leaf(builder, (Inst){.op = OP_OBJECT, .type = TYPE_PTR, .imm = object});
}

ValueId build_param(Builder *builder, Param param)
{
    VEC_PUSH(builder->scratch, builder->params, param);
    return append(builder, (Inst){.op = OP_PARAM, .type = param.type, .imm = builder->params.count - 1});
}

ValueId build_variable(Builder *builder, Type type)
{
    Object variable = {.name = "", .sized = true, .bytes = kernel_type_bytes(builder->kernel, type)};
    return build_address(builder, build_object(builder, variable, nullptr));
}

ValueId build_inst(Builder *builder, Inst inst)
{
    assert(!op_is_leaf(inst.op));
    while (inst.arg_count < INST_MAX_ARGS && inst.args[inst.arg_count])
        inst.arg_count++;
    ValueId value = draft_fold(builder, &inst);
    if (value)
        return value;
    inst.block = builder->current;
    inst.loc = builder->loc;
    value = append(builder, inst);
    VEC_PUSH(builder->scratch, draft_node(builder, builder->current)->insts, value);
    return value;
}

ValueId build_unary(Builder *builder, Op op, Type type, ValueId a)
{
    return build_inst(builder, (Inst){.op = op, .type = type, .args = {a}});
}

ValueId build_binary(Builder *builder, Op op, ValueId a, ValueId b)
{
    Type type = op_is_comparison(op) ? TYPE_I1 : build_type(builder, a);
    return build_inst(builder, (Inst){.op = op, .type = type, .args = {a, b}});
}

ValueId build_select(Builder *builder, ValueId condition, ValueId if_true, ValueId if_false)
{
    Type type = build_type(builder, if_true);
    return build_inst(builder, (Inst){.op = OP_SELECT, .type = type, .args = {condition, if_true, if_false}});
}

ValueId build_offset(Builder *builder, ValueId address, int64_t bytes)
{
    return bytes ? build_binary(builder, OP_PTRADD, address, build_const(builder, TYPE_I64, (uint64_t)bytes)) : address;
}

ValueId build_load(Builder *builder, Type type, ValueId address)
{
    return build_unary(builder, OP_LOAD, type, address);
}

void build_store(Builder *builder, ValueId address, ValueId value)
{
    build_inst(builder, (Inst){.op = OP_STORE, .args = {address, value}});
}

ValueId build_resize(Builder *builder, ValueId value, Type type, bool is_signed)
{
    Op widen = is_signed ? OP_SEXT : OP_ZEXT;
    return build_unary(builder, type_bits(type) < type_bits(build_type(builder, value)) ? OP_TRUNC : widen, type,
                       value);
}

ValueId build_extract(Builder *builder, ValueId value, unsigned shift, Type type)
{
    Type from = build_type(builder, value), bits = integer_type(type_bits(from));
    if (from == type && !shift)
        return value;
    value = build_unary(builder, OP_BITCAST, bits, value);
    value = build_binary(builder, OP_LSHR, value, build_const(builder, bits, shift));
    value = build_resize(builder, value, integer_type(type_bits(type)), false);
    return build_unary(builder, OP_BITCAST, type, value);
}

ValueId build_reinterpret(Builder *builder, const ValueId *parts, uint32_t count, uint64_t offset, Type type)
{
    unsigned bytes = kernel_type_bytes(builder->kernel, type);
    Type bits = integer_type(8 * bytes);
    ValueId joined = build_const(builder, bits, 0);
    uint64_t start = 0;
    for (uint32_t i = 0; i < count && start < offset + bytes; i++) {
        uint64_t end = start + kernel_type_bytes(builder->kernel, build_type(builder, parts[i]));
        if (start == offset && build_type(builder, parts[i]) == type)
            return parts[i];
        if (end > offset) {
            ValueId part = build_extract(builder, parts[i], start < offset ? 8 * (offset - start) : 0, bits);
            ValueId shift = build_const(builder, bits, start > offset ? 8 * (start - offset) : 0);
            joined = build_binary(builder, OP_OR, joined, build_binary(builder, OP_SHL, part, shift));
        }
        start = end;
    }
    return build_extract(builder, joined, 0, type);
}

Type build_type(const Builder *builder, ValueId value)
{
    return draft_inst(builder, value)->type;
}

bool build_is_const(const Builder *builder, ValueId value, uint64_t *bits)
{
    *bits = draft_inst(builder, value)->imm;
    return draft_inst(builder, value)->op == OP_CONST;
}

ValueId draft_resolve(const Builder *builder, ValueId value)
{
    ValueId end = value;
    while (end && draft_inst(builder, end)->op == OP_NOP)
        end = draft_inst(builder, end)->args[0];
    while (value != end) {
        ValueId *link = &draft_inst(builder, value)->args[0];
        value = *link;
        *link = end;
    }
    return end;
}

void draft_replace(Builder *builder, ValueId value, ValueId replacement)
{
    Inst *inst = draft_inst(builder, value);
    *inst = (Inst){.op = OP_NOP, .type = inst->type, .args = {replacement}};
}

ValueId *draft_operands(const Builder *builder, ValueId value, uint32_t *count)
{
    Inst *inst = draft_inst(builder, value);
    if (inst->op == OP_PHI) {
        *count = draft_node(builder, inst->block)->block.preds.count;
        return (ValueId *)inst->incoming;
    }
    *count = inst->arg_count;
    return inst->args;
}

ValueId draft_phi(Builder *builder, BlockId block, Type type)
{
    Node *node = draft_node(builder, block);
    const ValueId *incoming = ARENA_ARRAY(builder->scratch, ValueId, node->block.preds.count);
    Inst phi = {.op = OP_PHI, .type = type, .block = block, .loc = node->block.loc, .incoming = incoming};
    VEC_PUSH(builder->scratch, node->phis, append(builder, phi));
    return builder->insts.count - 1;
}
