/* A control barrier orders the accesses that a memory barrier before it has released. Where that is every access to a
 * space, on every path, the barrier orders the space. Where it may be only some, the emulator tells them apart. */
#include "frontend/spirv/shader.h"

enum { MOST_STEPS = 64 };

/* The spaces with accesses that no fence has released to the subgroup, and to the workgroup. */
typedef struct {
    unsigned to[SCOPE_GROUP + 1];
} Unreleased;

/* nullptr if it is not clear. */
static const Object *object_at(const Kernel *kernel, ValueId address)
{
    const Inst *inst = &kernel->insts.items[address];
    for (int step = 0; inst->op == OP_PTRADD && step < MOST_STEPS; step++)
        inst = &kernel->insts.items[inst->args[0]];
    if (inst->op == OP_PARAM && inst->type == TYPE_PTR)
        return &kernel->objects.items[kernel->params.items[inst->imm].object];
    return inst->op == OP_OBJECT ? &kernel->objects.items[inst->imm] : nullptr;
}

/* nullptr if any object may be written. */
static const bool *find_written(Arena *scratch, const Kernel *kernel)
{
    bool *written = ARENA_ARRAY(scratch, bool, kernel->objects.count);
    VEC_EACH (inst, kernel->insts) {
        if (!(op_flags(inst->op) & OPF_WRITES))
            continue;
        const Object *object = object_at(kernel, inst->args[0]);
        if (!object)
            return nullptr;
        written[object - kernel->objects.items] = true;
    }
    return written;
}

/* Nothing orders an access that is not coherent, and one to memory that nobody writes needs no order. */
static unsigned spaces_accessed(const Kernel *kernel, const bool *written, const Inst *inst)
{
    if (!(op_flags(inst->op) & (OPF_READS | OPF_WRITES)) || (inst->op != OP_ATOMIC && inst->scope == SCOPE_WARP))
        return 0;
    const Object *object = inst->op == OP_COPY ? nullptr : object_at(kernel, inst->args[0]);
    if (!object)
        return ALL_SPACES;
    return !written || written[object - kernel->objects.items] ? SPACE_BIT(object->space) & ALL_SPACES : 0;
}

static Unreleased pass_through(const Kernel *kernel, const bool *written, const Block *block, Unreleased state,
                               unsigned *at_barriers)
{
    for (ValueId value = block->first; value < block->last; value++) {
        const Inst *inst = &kernel->insts.items[value];
        bool releases = inst->op == OP_BARRIER || (inst->op == OP_FENCE && inst->order == ORDER_ACQ_REL);
        if (inst->op == OP_BARRIER && inst->scope <= SCOPE_GROUP)
            at_barriers[value] = state.to[inst->scope];
        for (Scope scope = SCOPE_WARP; scope <= SCOPE_GROUP; scope++) {
            state.to[scope] |= spaces_accessed(kernel, written, inst);
            if (releases && inst->scope >= scope)
                state.to[scope] &= ~inst->spaces;
        }
    }
    return state;
}

static const unsigned *find_unreleased(Arena *scratch, const Kernel *kernel)
{
    const bool *written = find_written(scratch, kernel);
    unsigned *at_barriers = ARENA_ARRAY(scratch, unsigned, kernel->insts.count);
    Unreleased *at_ends = ARENA_ARRAY(scratch, Unreleased, kernel->blocks.count);
    for (bool changed = true; changed;) {
        changed = false;
        for (BlockId id = 0; id < kernel->blocks.count; id++) {
            Unreleased state = {};
            VEC_EACH (pred, kernel->blocks.items[id].preds)
                for (Scope scope = SCOPE_WARP; scope <= SCOPE_GROUP; scope++)
                    state.to[scope] |= at_ends[*pred].to[scope];
            state = pass_through(kernel, written, &kernel->blocks.items[id], state, at_barriers);
            changed |= state.to[SCOPE_WARP] != at_ends[id].to[SCOPE_WARP] ||
                       state.to[SCOPE_GROUP] != at_ends[id].to[SCOPE_GROUP];
            at_ends[id] = state;
        }
    }
    return at_barriers;
}

void fences_join_barriers(Arena *scratch, Kernel *kernel)
{
    unsigned fenced = 0;
    VEC_EACH (inst, kernel->insts)
        if (inst->op == OP_FENCE && (inst->order & ORDER_RELEASE))
            fenced |= inst->spaces;
    if (!fenced)
        return;
    const unsigned *unreleased = find_unreleased(scratch, kernel);
    for (ValueId value = 0; value < kernel->insts.count; value++) {
        Inst *inst = &kernel->insts.items[value];
        if (inst->op != OP_BARRIER || inst->scope == SCOPE_THREAD)
            continue;
        inst->spaces |= fenced & ~unreleased[value];
        inst->sub = (fenced & ~inst->spaces) != 0;
    }
}
