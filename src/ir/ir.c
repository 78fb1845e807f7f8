#include "ir/ir.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned flags;
} OPS[] = {
#define X(name, operands, flags) {#name, flags},
    IR_OPS(X)
#undef X
};

unsigned type_bits(Type type)
{
    static const unsigned char bits[] = {
        [TYPE_I1] = 1,   [TYPE_I8] = 8,    [TYPE_I16] = 16, [TYPE_I32] = 32, [TYPE_I64] = 64,
        [TYPE_F16] = 16, [TYPE_BF16] = 16, [TYPE_F32] = 32, [TYPE_F64] = 64, [TYPE_PTR] = 64,
    };
    return bits[type];
}

bool type_is_float(Type type)
{
    return type >= TYPE_F16 && type <= TYPE_F64;
}

unsigned kernel_type_bytes(const Kernel *kernel, Type type)
{
    return type == TYPE_PTR ? kernel->pointer_bytes : (type_bits(type) + 7) / 8;
}

const char *op_name(Op op)
{
    return OPS[op].name;
}

unsigned op_flags(Op op)
{
    return OPS[op].flags;
}

unsigned block_successor_count(const Block *block)
{
    if (block->end == END_BRANCH)
        return 2;
    return block->end == END_JUMP;
}

bool loop_contains(const Loop *loop, BlockId block)
{
    return loop->header <= block && block <= loop->latch;
}

bool kernel_same_line(const Kernel *kernel, LocId a, LocId b)
{
    const Loc *one = &kernel->locs.items[a], *other = &kernel->locs.items[b];
    return one->line == other->line && strcmp(one->file ? one->file : "", other->file ? other->file : "") == 0;
}

bool kernel_same_place(const Kernel *kernel, LocId a, LocId b)
{
    return kernel_same_line(kernel, a, b) && kernel->locs.items[a].column == kernel->locs.items[b].column;
}

ValueId inst_read_address(const Inst *inst)
{
    if (!(op_flags(inst->op) & OPF_READS))
        return 0;
    return inst->args[inst->op != OP_LOAD && inst->op != OP_ATOMIC];
}

ValueId inst_written_address(const Inst *inst)
{
    bool writes = (op_flags(inst->op) & OPF_WRITES) && !(inst->op == OP_ATOMIC && inst->sub == ATOMIC_LOAD);
    return writes ? inst->args[0] : 0;
}

Type inst_access_type(const Kernel *kernel, const Inst *inst)
{
    return inst->type ? inst->type : kernel->insts.items[inst->args[1]].type;
}

const char *param_offset_name(Arena *arena, const Param *param)
{
    int stem = (int)strcspn(param->name, ".");
    return param->name[stem] && param->argument != NO_ARGUMENT
               ? arena_printf(arena, "%.*s+%u", stem, param->name, param->offset)
               : nullptr;
}

const char *kernel_member_name(const Kernel *kernel, const char *name)
{
    Arena scratch = {};
    VEC_EACH (param, kernel->params) {
        const char *by_offset = strchr(name, '+') ? param_offset_name(&scratch, param) : nullptr;
        name = by_offset && strcmp(by_offset, name) == 0 ? param->name : name;
    }
    arena_free(&scratch);
    return name;
}

/* A climb from a predecessor ends where an earlier one has been, so many edges into one block share their work. */
BlockId *kernel_dominators(Arena *arena, const Kernel *kernel)
{
    BlockId *dominator = ARENA_ARRAY(arena, BlockId, kernel->blocks.count);
    BlockId *climbed_for = ARENA_ARRAY(arena, BlockId, kernel->blocks.count);
    for (BlockId id = 1; id < kernel->blocks.count; id++) {
        dominator[id] = kernel->blocks.items[id].preds.items[0];
        VEC_EACH (pred, kernel->blocks.items[id].preds)
            for (BlockId other = *pred; *pred < id && other != dominator[id] && climbed_for[other] != id;) {
                BlockId *later = other > dominator[id] ? &other : &dominator[id];
                climbed_for[*later] = id;
                *later = dominator[*later];
            }
    }
    return dominator;
}
