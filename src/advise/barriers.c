/* Barriers that order nothing: the kernel is proved again without each. */
#include "advise/advise.h"
#include "emulate/plan.h"
#include "verify/verify.h"

enum { MOST_BARRIERS_TRIED = 32 };
#define PROOF_BACKSTOP_S 5.0

static bool is_candidate(const Inst *inst)
{
    return inst->op == OP_BARRIER && inst->scope == SCOPE_GROUP;
}

static bool may_precede(const Kernel *kernel, ValueId first, ValueId second)
{
    for (LoopId loop = kernel->blocks.items[kernel->insts.items[first].block].loop; loop;
         loop = kernel->loops.items[loop].parent)
        if (loop_contains(&kernel->loops.items[loop], kernel->insts.items[second].block))
            return true;
    return first < second;
}

/* Atomics never race with each other, but a barrier between them still decides what they compute. */
static bool may_order_atomics(const Kernel *kernel, const Plan *plan, ValueId barrier)
{
    Targets before = 0, after = 0;
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        const Inst *inst = &kernel->insts.items[value];
        Targets targets = inst->op == OP_ATOMIC ? plan->steps[inst->args[0]].targets : 0;
        before |= targets && may_precede(kernel, value, barrier) ? targets : 0;
        after |= targets && may_precede(kernel, barrier, value) ? targets : 0;
    }
    return before & after;
}

/* A barrier in a function that is inlined twice can only go from both places. False if it would be unsafe to try. */
static bool remove_barrier(Kernel *kernel, const Plan *plan, LocId loc)
{
    bool safe = true;
    for (ValueId value = 1; value < kernel->insts.count; value++) {
        Inst *inst = &kernel->insts.items[value];
        if (!is_candidate(inst) || !kernel_same_place(kernel, inst->loc, loc))
            continue;
        safe &= !may_order_atomics(kernel, plan, value);
        *inst = (Inst){.op = OP_NOP, .block = inst->block, .loc = inst->loc};
    }
    return safe;
}

/* Whether the kernel is verified, under no more than this many assumptions; and under how many. */
static bool is_proved(const Kernel *kernel, const Problem *problem, uint32_t *assumptions)
{
    Arena scratch = {0};
    Outcome outcome = verify_kernel(&scratch, kernel, problem);
    bool proved = outcome.verdict == VERDICT_VERIFIED && outcome.assumptions.count <= *assumptions;
    *assumptions = outcome.assumptions.count;
    arena_free(&scratch);
    return proved;
}

static Locs find_candidates(Arena *arena, const Kernel *kernel)
{
    Locs candidates = {0};
    VEC_EACH (inst, kernel->insts) {
        /* One that is part of a built-in, such as __syncthreads_count, is not the user's to remove. */
        bool wanted = is_candidate(inst) && candidates.count < MOST_BARRIERS_TRIED;
        for (const Inst *other = kernel->insts.items; wanted && other < kernel->insts.items + kernel->insts.count;
             other++)
            wanted = other->loc != inst->loc || op_flags(other->op) == OPF_PURE || is_candidate(other);
        VEC_EACH (loc, candidates)
            wanted = wanted && !kernel_same_place(kernel, *loc, inst->loc);
        if (wanted)
            VEC_PUSH(arena, candidates, inst->loc);
    }
    return candidates;
}

Locs advise_spare_barriers(Arena *arena, const Kernel *kernel, const Problem *problem, const Input *input)
{
    Locs spare = {0}, candidates = find_candidates(arena, kernel);
    Problem strict = *problem;
    strict.semantics =
        (Semantics){.rules = (RULE_BIT(RULE_COUNT) - 1) & ~RULE_BIT(RULE_UNINIT), .no_benign_tolerance = true};
    strict.timeout_s = PROOF_BACKSTOP_S;
    strict.dumps = 0;
    uint32_t assumptions = UINT32_MAX;
    if (!candidates.count || !is_proved(kernel, &strict, &assumptions))
        return spare;
    const Plan *plan = plan_kernel(arena, kernel, input, NULL, strict.semantics, SLICE_ALL);
    Kernel current = *kernel;
    VEC_EACH (loc, candidates) {
        Kernel trial = current;
        trial.insts.items = arena_copy(arena, current.insts.items, current.insts.count * sizeof(Inst));
        if (remove_barrier(&trial, plan, *loc) && is_proved(&trial, &strict, &(uint32_t){assumptions})) {
            VEC_PUSH(arena, spare, *loc);
            current = trial;
        }
    }
    return spare;
}
