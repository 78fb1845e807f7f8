/* Checks the shape that ir.h promises and the types that ops.h does. It shares nothing with the builder. */
#include "ir/ir.h"

#define OPERANDS(name, operands, ...) operands,
static const int OPERAND_COUNTS[] = {IR_OPS(OPERANDS)};
static const int MATH_OPERAND_COUNTS[] = {IR_MATH_FUNCTIONS(OPERANDS)};
#undef OPERANDS

/* The result's type, a colon, then the operands'. `v` is void, `b` I1, `c` I8, `w` I32, `l` I64, `p` a pointer,
 * `i` any integer, `f` any float, `*` any value, `=` the result's type, and `<` the previous operand's. */
static const char *signature(Op op)
{
    switch (op) {
    case OP_OBJECT: return "p:";
    case OP_SPECIAL: return "i:";
    case OP_ADD ... OP_BITREVERSE: return "i:==";
    case OP_EQ ... OP_SLE: return "b:*<";
    case OP_SELECT: return "*:b==";
    case OP_ZEXT ... OP_TRUNC: return "i:i";
    case OP_PTRADD: return "p:pl";
    case OP_FADD ... OP_FNEG:
    case OP_MATH: return "f:===";
    case OP_FCMP: return "b:f<";
    case OP_FCONVERT: return "f:f";
    case OP_FTOS ... OP_FTOU: return "i:f";
    case OP_STOF ... OP_UTOF: return "f:i";
    case OP_LOAD: return "*:p";
    case OP_STORE: return "v:p*";
    case OP_ATOMIC: return "*:p==";
    case OP_COPY: return "v:ppl";
    case OP_FILL: return "v:pcl";
    case OP_NAMED_BARRIER:
    case OP_WARP_SYNC: return "v:ww";
    case OP_SHUFFLE: return "*:w=w";
    case OP_BALLOT: return "i:wb";
    case OP_MATCH: return "i:w*";
    case OP_WARP_REDUCE: return "*:w=";
    case OP_COLLECT: return "*:=w";
    case OP_ASYNC_COPY: return "v:ppll";
    case OP_GROUP_COPY: return "l:pplll";
    case OP_GROUP_WAIT: return "v:l";
    case OP_ASSERT ... OP_ASSUME: return "v:b";
    case OP_BARRIER:
    case OP_FENCE:
    case OP_ASYNC_COMMIT ... OP_ASYNC_WAIT:
    case OP_PRINT:
    case OP_UNSUPPORTED: return "v:*";
    default: return "*:*****";
    }
}

static bool matches(char code, Type type, Type result, Type previous)
{
    switch (code) {
    case 'v': return type == TYPE_VOID;
    case 'b': return type == TYPE_I1;
    case 'c': return type == TYPE_I8;
    case 'w': return type == TYPE_I32;
    case 'l': return type == TYPE_I64;
    case 'p': return type == TYPE_PTR;
    case 'i': return type >= TYPE_I1 && type <= TYPE_I64;
    case 'f': return type_is_float(type);
    case '=': return type == result;
    case '<': return type == previous;
    default: return type != TYPE_VOID && type <= TYPE_PTR;
    }
}

static bool is_well_typed(const Kernel *kernel, const Inst *inst)
{
    const char *codes = signature(inst->op);
    if (!matches(codes[0], inst->type, TYPE_VOID, TYPE_VOID))
        return false;
    Type last = TYPE_VOID;
    for (unsigned i = 0; i < inst->arg_count; i++) {
        Type type = kernel->insts.items[inst->args[i]].type;
        if (!codes[2 + i] || !matches(codes[2 + i], type, inst->type, last))
            return false;
        last = type;
    }
    switch ((Op)inst->op) {
    case OP_CONST: return inst->imm >> 1 >> (type_bits(inst->type) - 1) == 0;
    case OP_PARAM: return inst->imm < kernel->params.count && kernel->params.items[inst->imm].type == inst->type;
    case OP_OBJECT: return inst->imm < kernel->objects.count;
    case OP_SPECIAL: return inst->imm < 3;
    case OP_EQ ... OP_SLE: return !type_is_float(last);
    case OP_ZEXT ... OP_SEXT: return type_bits(last) < type_bits(inst->type);
    case OP_TRUNC: return type_bits(last) > type_bits(inst->type);
    case OP_BITCAST:
        return type_bits(last) == type_bits(inst->type) &&
               ((last != TYPE_PTR && inst->type != TYPE_PTR) || last == TYPE_I64 || inst->type == TYPE_I64);
    case OP_MATH: return inst->sub < COUNT_OF(MATH_OPERAND_COUNTS) && inst->arg_count == MATH_OPERAND_COUNTS[inst->sub];
    case OP_LOAD: return inst->type != TYPE_I1;
    case OP_STORE: return last != TYPE_I1;
    case OP_ATOMIC: return inst->arg_count == (inst->sub == ATOMIC_LOAD ? 1 : inst->sub == ATOMIC_CAS ? 3 : 2);
    case OP_OPAQUE:
    case OP_ASSERT ... OP_UNSUPPORTED: return inst->name != nullptr;
    default: return true;
    }
}

/* For each block, a bit for each of its successors that lists it as a predecessor. */
static const uint8_t *find_listed_edges(Arena *arena, const Kernel *kernel)
{
    uint8_t *listed = ARENA_ARRAY(arena, uint8_t, kernel->blocks.count);
    for (BlockId id = 0; id < kernel->blocks.count; id++)
        VEC_EACH (pred, kernel->blocks.items[id].preds)
            for (unsigned i = 0; i < 2 && *pred < kernel->blocks.count; i++)
                listed[*pred] |= (kernel->blocks.items[*pred].successors[i] == id) << i;
    return listed;
}

static const char *check_edges(const Kernel *kernel, BlockId id, unsigned listed)
{
    const Block *block = &kernel->blocks.items[id];
    if (block->end == END_BRANCH && block->successors[0] == block->successors[1])
        return "both successors are the same";
    for (unsigned i = 0; i < block_successor_count(block); i++)
        if (!(listed >> i & 1))
            return "a successor does not list it as a predecessor";
    if ((id == 0) != (block->preds.count == 0))
        return "only the entry has no predecessor";
    const Loop *loop = &kernel->loops.items[block->loop];
    bool is_header = block->loop && loop->header == id;
    if (is_header && (block->preds.count != 2 || block->preds.items[0] >= id || block->preds.items[1] != loop->latch))
        return "a header needs an edge from before and one from its loop's last block";
    VEC_EACH (pred, block->preds) {
        const Block *from = *pred < kernel->blocks.count ? &kernel->blocks.items[*pred] : nullptr;
        unsigned count = from ? block_successor_count(from) : 0;
        if (!count || (from->successors[0] != id && from->successors[count - 1] != id))
            return "a predecessor does not lead here";
        if (is_header && (count != 1 || (*pred < id && !loop_contains(&kernel->loops.items[loop->parent], *pred))))
            return "a predecessor of a header must only jump, and enter one loop";
        if (!is_header && (*pred >= id || !loop_contains(loop, *pred)))
            return "an edge goes backward, or enters a loop past its header";
    }
    return nullptr;
}

static const char *check_loops(Arena *arena, const Kernel *kernel)
{
    const Loop *loops = kernel->loops.items;
    if (!kernel->loops.count || loops[0].header || loops[0].latch != kernel->blocks.count - 1 || loops[0].depth)
        return "loop 0 is not the whole kernel";
    LoopId *innermost = ARENA_ARRAY(arena, LoopId, kernel->blocks.count);
    for (LoopId id = 1; id < kernel->loops.count; id++) {
        const Loop *loop = &loops[id];
        if (loop->parent >= id || loop->depth != loops[loop->parent].depth + 1 || loop->header > loop->latch ||
            loop->header <= loops[loop->parent].header || loop->latch > loops[loop->parent].latch)
            return "a loop does not nest in its parent";
        for (BlockId block = loop->header; block <= loop->latch; block++) {
            if (innermost[block] != loop->parent)
                return "two loops overlap";
            innermost[block] = id;
        }
    }
    for (BlockId block = 0; block < kernel->blocks.count; block++)
        if (kernel->blocks.items[block].loop != innermost[block])
            return "a block does not name its innermost loop";
    return nullptr;
}

/* Block a dominates b if b's number lies in [number[a], number[a] + size[a]). */
typedef struct {
    uint32_t *number, *size;
} Dominance;

static Dominance find_dominance(Arena *arena, const Kernel *kernel)
{
    uint32_t count = kernel->blocks.count;
    const BlockId *idom = kernel_dominators(arena, kernel);
    uint32_t *taken = ARENA_ARRAY(arena, uint32_t, count);
    Dominance dominance = {ARENA_ARRAY(arena, uint32_t, count), ARENA_ARRAY(arena, uint32_t, count)};
    for (BlockId id = count; id-- > 0;) {
        dominance.size[id]++;
        if (id)
            dominance.size[idom[id]] += dominance.size[id];
    }
    for (BlockId id = 1; id < count; id++) {
        dominance.number[id] = dominance.number[idom[id]] + 1 + taken[idom[id]];
        taken[idom[id]] += dominance.size[id];
    }
    return dominance;
}

/* Whether `value` may be read in `block`, just ahead of instruction `position`. */
static bool is_available(const Kernel *kernel, Dominance dominance, ValueId value, BlockId block, ValueId position)
{
    if (!value || value >= position)
        return false;
    BlockId home = kernel->insts.items[value].block;
    return dominance.number[block] - dominance.number[home] < dominance.size[home] &&
           loop_contains(&kernel->loops.items[kernel->blocks.items[home].loop], block);
}

static const char *check_inst(const Kernel *kernel, Dominance dominance, ValueId value)
{
    const Inst *inst = &kernel->insts.items[value];
    const Block *block = &kernel->blocks.items[inst->block];
    if (inst->op == OP_NOP || inst->op >= OP_COUNT || inst->loc >= kernel->locs.count)
        return "it has no valid operation or location";
    if (inst->arg_count > INST_MAX_ARGS ||
        (OPERAND_COUNTS[inst->op] >= 0 && inst->arg_count != OPERAND_COUNTS[inst->op]))
        return "it has the wrong number of operands";
    for (unsigned i = 0; i < inst->arg_count; i++)
        if (!is_available(kernel, dominance, inst->args[i], inst->block, value))
            return "an operand does not dominate it, or comes from inside a loop";
    if (inst->op == OP_PHI && (!inst->block || (value > block->first && inst[-1].op != OP_PHI)))
        return "a phi must come first in a block that has predecessors";
    for (uint32_t i = 0; inst->op == OP_PHI && i < block->preds.count; i++) {
        BlockId pred = block->preds.items[i];
        if (!is_available(kernel, dominance, inst->incoming[i], pred, kernel->blocks.items[pred].last) ||
            kernel->insts.items[inst->incoming[i]].type != inst->type)
            return "an incoming value is not available on its edge, or has another type";
    }
    return is_well_typed(kernel, inst) ? nullptr : "its types are wrong";
}

static const char *check_numbering(const Kernel *kernel)
{
    if (!kernel->blocks.count || !kernel->insts.count || !kernel->locs.count || kernel->insts.items[0].op != OP_NOP)
        return "block 0, value 0 or location 0 is missing";
    ValueId next = 1;
    for (BlockId id = 0; id < kernel->blocks.count; id++) {
        const Block *block = &kernel->blocks.items[id];
        if (block->first != next || block->last < next || block->last > kernel->insts.count)
            return "instructions are not numbered in block order";
        for (; next < block->last; next++)
            if (kernel->insts.items[next].block != id)
                return "an instruction does not name its block";
    }
    VEC_EACH (param, kernel->params)
        if ((param->argument >= kernel->arguments.count && param->argument != NO_ARGUMENT) ||
            (param->type == TYPE_PTR && param->object >= kernel->objects.count))
            return "a parameter has no argument or no object";
    return next == kernel->insts.count ? nullptr : "an instruction is in no block";
}

const char *ir_check(Arena *arena, const Kernel *kernel)
{
    const char *fault = check_numbering(kernel);
    if (!fault)
        fault = check_loops(arena, kernel);
    if (fault)
        return fault;
    const uint8_t *listed = find_listed_edges(arena, kernel);
    for (BlockId id = 0; id < kernel->blocks.count; id++) {
        fault = check_edges(kernel, id, listed[id]);
        if (fault)
            return arena_printf(arena, "b%u: %s", id, fault);
    }
    Dominance dominance = find_dominance(arena, kernel);
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        fault = check_inst(kernel, dominance, value);
        if (fault)
            return arena_printf(arena, "%%%u: %s", value, fault);
    }
    for (BlockId id = 0; id < kernel->blocks.count; id++) {
        const Block *block = &kernel->blocks.items[id];
        if (block->end == END_BRANCH && (!is_available(kernel, dominance, block->condition, id, block->last) ||
                                         kernel->insts.items[block->condition].type != TYPE_I1))
            return arena_printf(arena, "b%u: its condition is not an I1 that is available there", id);
    }
    return nullptr;
}
