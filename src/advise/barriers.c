/* Barriers that order nothing: the kernel is proved again without those that a run does not show to be needed. */
#include "advise/advise.h"
#include "advise/separations.h"
#include "emulate/plan.h"
#include "verify/verify.h"

enum { MOST_BARRIERS_TRIED = 32, MOST_TRIED_IN_TURN = 4 };
constexpr double PROOF_BACKSTOP_S = 5.0;

typedef struct {
    const Kernel *kernel;
    Problem problem;
    BarrierSet *sets; /* for each instruction. A barrier in a function that is inlined twice goes from both places. */
    Separations separations;
    uint32_t assumptions; /* that the proof needs with every barrier */
    BarrierSet spare;
} Search;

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

static BarrierSet those_between_atomics(Arena *arena, const Search *search, const Input *input)
{
    const Kernel *kernel = search->kernel;
    const Plan *plan = plan_kernel(arena, kernel, input, nullptr, search->problem.semantics, SLICE_ALL, false);
    BarrierSet between = 0;
    for (ValueId value = 1; value < kernel->insts.count; value++)
        if (search->sets[value] && may_order_atomics(kernel, plan, value))
            between |= search->sets[value];
    return between;
}

/* How many assumptions its proof needs, or UINT32_MAX if there is none. */
static uint32_t prove_without(const Search *search, BarrierSet removed)
{
    Arena scratch = {};
    Kernel kernel = *search->kernel;
    kernel.insts.items = arena_copy(&scratch, kernel.insts.items, kernel.insts.count * sizeof(Inst));
    VEC_EACH (inst, kernel.insts)
        if (search->sets[inst - kernel.insts.items] & removed)
            *inst = (Inst){.op = OP_NOP, .block = inst->block, .loc = inst->loc};
    Outcome outcome = verify_kernel(&scratch, &kernel, &search->problem);
    arena_free(&scratch);
    return outcome.verdict == VERDICT_VERIFIED ? outcome.assumptions.count : UINT32_MAX;
}

/* As many of them as the run allows, the earlier first. */
static BarrierSet not_refuted(const Search *search, BarrierSet candidates)
{
    BarrierSet chosen = 0;
    for (; candidates; candidates &= candidates - 1)
        if (separations_allow(&search->separations, search->spare | chosen | (candidates & -candidates)))
            chosen |= candidates & -candidates;
    return chosen;
}

/* All at once if that is proved, and else in halves. */
static void remove_some(Search *search, BarrierSet candidates)
{
    BarrierSet chosen = not_refuted(search, candidates);
    if (!chosen || prove_without(search, search->spare | chosen) <= search->assumptions) {
        search->spare |= chosen;
        return;
    }
    int count = __builtin_popcount(candidates), each = count > MOST_TRIED_IN_TURN ? (count + 1) / 2 : 1;
    while (count > 1 && candidates) {
        BarrierSet rest = candidates;
        for (int i = 0; i < each; i++)
            rest &= rest - 1;
        remove_some(search, candidates & ~rest);
        candidates = rest;
    }
}

/* One that is part of a built-in, such as __syncthreads_count, is not the user's to remove. */
static Locs find_candidates(Arena *arena, const Kernel *kernel, BarrierSet *sets)
{
    bool *has_more = ARENA_ARRAY(arena, bool, kernel->locs.count);
    VEC_EACH (inst, kernel->insts)
        has_more[inst->loc] |= op_flags(inst->op) != OPF_PURE && !is_candidate(inst);
    Locs places = {};
    VEC_EACH (inst, kernel->insts) {
        uint32_t place = 0;
        while (is_candidate(inst) && place < places.count && !kernel_same_place(kernel, places.items[place], inst->loc))
            place++;
        if (is_candidate(inst) && place == places.count && place < MOST_BARRIERS_TRIED && !has_more[inst->loc])
            VEC_PUSH(arena, places, inst->loc);
        if (is_candidate(inst) && place < places.count)
            sets[inst - kernel->insts.items] = 1U << place;
    }
    return places;
}

Locs advise_spare_barriers(Arena *arena, const Workload *workload, const Problem *problem)
{
    const Kernel *kernel = workload->kernel;
    Search search = {kernel, *problem, .sets = ARENA_ARRAY(arena, BarrierSet, kernel->insts.count)};
    search.problem.semantics =
        (Semantics){.rules = (RULE_BIT(RULE_COUNT) - 1) & ~RULE_BIT(RULE_UNINIT), .no_benign_tolerance = true};
    search.problem.timeout_s = PROOF_BACKSTOP_S;
    search.problem.dumps = 0;
    search.problem.only_prove = true;
    Locs places = find_candidates(arena, kernel, search.sets), spare = {};
    if (places.count)
        search.separations = separations_find(arena, workload, search.sets);
    BarrierSet candidates = 0;
    for (uint32_t i = 0; i < places.count; i++)
        candidates |= not_refuted(&search, 1U << i);
    if (candidates)
        candidates &= ~those_between_atomics(arena, &search, workload->input);
    if (candidates && (search.assumptions = prove_without(&search, 0)) != UINT32_MAX)
        remove_some(&search, candidates);
    for (BarrierSet rest = search.spare; rest; rest &= rest - 1)
        VEC_PUSH(arena, spare, places.items[__builtin_ctz(rest)]);
    return spare;
}
