#include "report/mimic.h"

#include <string.h>

#include "ir/graft.h"

typedef struct {
    Arena *arena;
    const SourceFile *file;
    Kernel kernel; /* its instructions are its own */
    Insertions barriers;
    bool is_idle;
} Mimic;

/* A function's lines are there once for each call that was inlined. A frame is 1 more than the LocId of that call.
 * This gives the frame in which each location is among the lines from `first` up to `end`, or 0. */
static const uint32_t *frames_of(const Mimic *mimic, uint32_t first, uint32_t end)
{
    const Loc *locs = mimic->kernel.locs.items;
    uint32_t *frames = ARENA_ARRAY(mimic->arena, uint32_t, mimic->kernel.locs.count);
    for (LocId id = 1; id < mimic->kernel.locs.count; id++)
        for (LocId at = id; at; at = locs[at].caller)
            if (locs[at].line >= first && locs[at].line < end && locs[at].file &&
                strcmp(locs[at].file, mimic->file->path) == 0)
                frames[id] = locs[at].caller + 1;
    return frames;
}

/* Only effects and branches are sure to be where the source has them. `value` may be the end of the block. */
static bool is_anchor(const Kernel *kernel, const Block *block, ValueId value, LocId *loc)
{
    *loc = value < block->last ? kernel->insts.items[value].loc : block->loc;
    return value < block->last ? op_flags(kernel->insts.items[value].op) != OPF_PURE : block->end == END_BRANCH;
}

static bool lies_within(const Kernel *kernel, const Loop *loop, const uint32_t *frames, uint32_t frame)
{
    LocId loc;
    for (const Block *block = &kernel->blocks.items[loop->header]; block <= &kernel->blocks.items[loop->latch]; block++)
        for (ValueId value = block->first; value <= block->last; value++)
            if (is_anchor(kernel, block, value, &loc) && frames[loc] != frame)
                return false;
    return frames[kernel->blocks.items[loop->latch].loc] == frame;
}

static Insertion at_end_of(const Kernel *kernel, BlockId block)
{
    return (Insertion){kernel->blocks.items[block].last, {.block = block}};
}

/* Where each frame starts on these lines: at its first anchor, or ahead of the loops that begin with that. */
static Insertions starts_of(const Mimic *mimic, uint32_t first, uint32_t end)
{
    const Kernel *kernel = &mimic->kernel;
    const uint32_t *frames = frames_of(mimic, first, end);
    bool *is_seen = ARENA_ARRAY(mimic->arena, bool, kernel->locs.count + 1);
    Insertions starts = {};
    VEC_EACH (block, kernel->blocks)
        for (ValueId value = block->first; value <= block->last; value++) {
            LocId loc;
            if (!is_anchor(kernel, block, value, &loc) || !frames[loc] || is_seen[frames[loc]])
                continue;
            is_seen[frames[loc]] = true;
            Insertion start = {value, {.block = (BlockId)(block - kernel->blocks.items)}};
            for (const Loop *loop = &kernel->loops.items[block->loop];
                 loop->depth && lies_within(kernel, loop, frames, frames[loc]);
                 loop = &kernel->loops.items[loop->parent])
                start = at_end_of(kernel, kernel->blocks.items[loop->header].preds.items[0]);
            VEC_PUSH(mimic->arena, starts, start);
        }
    return starts;
}

static bool add_barrier(Mimic *mimic, const Edit *edit)
{
    const Kernel *kernel = &mimic->kernel;
    const Effect *effect = &edit->effect;
    Insertions places = starts_of(mimic, edit->line, effect->block_end);
    bool ends_loop = !places.count && effect->loop_body;
    if (ends_loop)
        places = starts_of(mimic, effect->loop_body, effect->block_end);
    VEC_EACH (place, places) {
        LoopId loop = kernel->blocks.items[place->inst.block].loop;
        if (ends_loop && !loop)
            return false;
        Insertion barrier = ends_loop ? at_end_of(kernel, kernel->loops.items[loop].latch) : *place;
        barrier.inst.op = OP_BARRIER;
        barrier.inst.scope = SCOPE_GROUP;
        barrier.inst.spaces = effect->spaces;
        VEC_PUSH(mimic->arena, mimic->barriers, barrier);
    }
    return places.count;
}

/* `*p = *p + v` becomes an atomic addition of `v`. */
static bool make_atomic(Mimic *mimic, Inst *store)
{
    Inst *insts = mimic->kernel.insts.items;
    const Inst *sum = &insts[store->args[1]];
    mimic->is_idle |= store->op == OP_STORE && (sum->type == TYPE_I8 || sum->type == TYPE_I16);
    if (store->op != OP_STORE || (sum->op != OP_ADD && sum->op != OP_FADD))
        return false;
    unsigned side = insts[sum->args[1]].op == OP_LOAD && insts[sum->args[1]].args[0] == store->args[0];
    Inst *load = &insts[sum->args[side]];
    if (load->op != OP_LOAD || !kernel_same_line(&mimic->kernel, load->loc, store->loc))
        return false;
    *load = (Inst){.op = OP_UNDEF, .type = load->type, .block = load->block, .loc = load->loc};
    *store = (Inst){.op = OP_ATOMIC,
                    .type = sum->type,
                    .sub = ATOMIC_ADD,
                    .scope = SCOPE_DEVICE,
                    .spaces = ALL_SPACES,
                    .arg_count = 2,
                    .args = {store->args[0], sum->args[!side]},
                    .block = store->block,
                    .loc = store->loc};
    return true;
}

static bool is_inequality(const Inst *inst)
{
    if (inst->op == OP_FCMP)
        return !(inst->sub & FCMP_LESS) != !(inst->sub & FCMP_GREATER);
    return inst->op >= OP_ULT && inst->op <= OP_SLE;
}

static void toggle_strictness(Inst *inst)
{
    static const uint8_t OTHER[] = {[OP_ULT] = OP_ULE, [OP_ULE] = OP_ULT, [OP_SLT] = OP_SLE, [OP_SLE] = OP_SLT};
    if (inst->op == OP_FCMP)
        inst->sub ^= FCMP_EQUAL;
    else
        inst->op = OTHER[inst->op];
}

/* A shader has no columns, and a macro's arguments all have that of the macro. */
static bool change_comparison(Mimic *mimic, const Edit *edit, const uint32_t *frames)
{
    const Loc *locs = mimic->kernel.locs.items;
    uint32_t *counts = ARENA_ARRAY(mimic->arena, uint32_t, mimic->kernel.locs.count + 1);
    VEC(Inst *) by_column = {}, by_ordinal = {};
    bool has_some = false;
    VEC_EACH (inst, mimic->kernel.insts) {
        if (!is_inequality(inst) || frames[inst->loc] != locs[inst->loc].caller + 1)
            continue;
        has_some = true;
        if (locs[inst->loc].column == edit->effect.column)
            VEC_PUSH(mimic->arena, by_column, inst);
        if (counts[frames[inst->loc]]++ == edit->effect.ordinal)
            VEC_PUSH(mimic->arena, by_ordinal, inst);
    }
    VEC_EACH (inst, *(by_column.count ? &by_column : &by_ordinal))
        toggle_strictness(*inst);
    mimic->is_idle |= !has_some;
    return by_column.count || by_ordinal.count;
}

static bool change_instruction(Mimic *mimic, Inst *inst, const Effect *effect)
{
    if (effect->kind == EFFECT_ATOMIC)
        return make_atomic(mimic, inst);
    if (effect->kind == EFFECT_DEVICE_SCOPE && inst->op == OP_ATOMIC)
        inst->scope = SCOPE_DEVICE;
    else if (effect->kind == EFFECT_ORDER_MORE && inst->op == OP_BARRIER)
        inst->spaces |= effect->spaces;
    else if (effect->kind == EFFECT_DROP_BARRIER && inst->op == OP_BARRIER)
        *inst = (Inst){.op = OP_NOP, .block = inst->block, .loc = inst->loc};
    else
        return false;
    return true;
}

static bool mimic_edit(Mimic *mimic, const Edit *edit)
{
    if (edit->effect.kind == EFFECT_ADD_BARRIER)
        return add_barrier(mimic, edit);
    const uint32_t *frames = frames_of(mimic, edit->line, edit->line + 1);
    if (edit->effect.kind == EFFECT_OFF_BY_ONE)
        return change_comparison(mimic, edit, frames);
    bool is_changed = false;
    VEC_EACH (inst, mimic->kernel.insts)
        is_changed |= frames[inst->loc] && change_instruction(mimic, inst, &edit->effect);
    return is_changed;
}

Mimicry edits_mimic(Arena *arena, const SourceFile *file, const Kernel *kernel, const Edits *edits)
{
    Mimic mimic = {arena, file, .kernel = *kernel};
    mimic.kernel.insts.items = arena_copy(arena, kernel->insts.items, kernel->insts.count * sizeof(Inst));
    VEC_EACH (edit, *edits)
        if (!mimic_edit(&mimic, edit) || mimic.is_idle)
            return (Mimicry){.is_idle = mimic.is_idle};
    ValueId *places = ARENA_ARRAY(arena, ValueId, kernel->insts.count);
    return (Mimicry){graft_insert(arena, &mimic.kernel, mimic.barriers, places), places, false};
}
