#include "ir/ir.h"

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
