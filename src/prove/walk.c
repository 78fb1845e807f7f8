/* Walks the blocks in order, with the guard under which each runs. */
#include "prove/walker.h"

#include <string.h>

enum { MOST_STEPS = 4'000'000, MOST_TERMS = 600'000 };
/* A deeper term becomes an unknown value, since terms are traversed on the stack. */
enum { MOST_DEPTH = 4000 };

const Symbol *walker_symbol(Walker *walker, Symbol symbol)
{
    symbol.birth = ++walker->births;
    if (!symbol.name)
        symbol.name = arena_printf(walker->arena, "u%u", symbol.birth);
    return terms_symbol(walker->terms, symbol);
}

Term walker_apply(Walker *walker, const Symbol *symbol, Term first, const Nest *nest, uint32_t traits)
{
    Term args[7 + (nest ? nest->depth : 0)];
    uint32_t count = 0;
    if (first)
        args[count++] = first;
    for (; nest; nest = nest->outer)
        args[count++] = nest->counter;
    for (int d = 0; d < 3; d++) {
        if ((traits & (TRAIT_THREAD | TRAIT_GROUP)) && !term_is_const(walker->summary->group_id[d]))
            args[count++] = walker->summary->group_id[d];
        if ((traits & TRAIT_THREAD) && !term_is_const(walker->summary->local_id[d]))
            args[count++] = walker->summary->local_id[d];
    }
    return term_apply(walker->terms, symbol, args, count);
}

Term walker_unknown(Walker *walker, Range range, uint32_t traits)
{
    const Symbol *symbol = walker_symbol(walker, (Symbol){.range = range, .traits = TRAIT_UNKNOWN});
    return walker_apply(walker, symbol, nullptr, walker->nest, traits);
}

Term walker_placeholders(Walker *walker, const Term *sources, uint32_t count, uint32_t birth)
{
    Applications all = {};
    Term sum = nullptr;
    for (uint32_t i = 0; i < count; i++)
        if (sources[i]->traits & TRAIT_PLACEHOLDER)
            term_find_applications(walker->arena, &all, sources[i]);
    VEC_EACH (part, all.found)
        if (((*part)->symbol->traits & TRAIT_PLACEHOLDER) && (*part)->symbol->birth <= birth)
            sum = sum ? term_add(walker->terms, sum, *part) : *part;
    return sum;
}

Term walker_unknown_of(Walker *walker, Range range, const Term *sources, uint32_t count)
{
    uint32_t traits = 0;
    for (uint32_t i = 0; i < count; i++)
        traits |= sources[i]->traits;
    const Symbol *symbol = walker_symbol(walker, (Symbol){.range = range, .traits = TRAIT_UNKNOWN});
    return walker_apply(walker, symbol, walker_placeholders(walker, sources, count, UINT32_MAX), walker->nest, traits);
}

void walker_define(Walker *walker, Term application, Term when, Term fact)
{
    if (application->kind == TERM_APPLY && fact != walker->terms->truth)
        term_map_put(walker->arena, &walker->summary->meanings, application,
                     arena_copy(walker->arena, &(Meaning){when, fact}, sizeof(Meaning)));
}

Event walker_event(Walker *walker)
{
    return (Event){walker->at, walker->order, walker->nest, walker->guard};
}

void walker_check(Walker *walker, Rule rule, Term holds)
{
    if (!walker->probing && holds != walker->terms->truth &&
        (walker->summary->problem->semantics.rules & RULE_BIT(rule)))
        VEC_PUSH(walker->arena, walker->summary->checks, (Check){walker_event(walker), rule, holds, nullptr});
}

void walker_gap(Walker *walker, Term when, const char *what)
{
    if (!walker->probing)
        VEC_PUSH(walker->arena, walker->summary->checks,
                 (Check){.event = walker_event(walker), .holds = term_not(walker->terms, when), .gap = what});
}

static void assume(Walker *walker, Term condition)
{
    Terms *terms = walker->terms;
    for (uint32_t i = 0; i < term_conjunct_count(condition); i++) {
        Term part = term_conjunct(condition, i);
        Term sum = part->kind == TERM_EQ ? part->args[0] : terms->zero;
        if (term_size(sum) == 1 && term_coef(sum, 0) == 1 && term_monomial(sum, 0)->kind == TERM_APPLY)
            VEC_PUSH(walker->arena, walker->pins,
                     (Pin){walker->guard, term_monomial(sum, 0), term_const(terms, -term_constant(sum))});
    }
    Term fact = term_implies(terms, walker->guard, condition);
    if (walker->probing || fact == terms->truth)
        return;
    VEC_PUSH(walker->arena, walker->summary->assumptions, fact);
    if (!(walker_inst(walker)->flags & INST_DEFINITION))
        VEC_PUSH(walker->arena, walker->summary->constraints, fact);
    if (walker_inst(walker)->flags & (INST_DEFINITION | INST_PRECONDITION))
        return;
    walker->summary->assumes_of_threads |= (fact->traits & (TRAIT_THREAD | TRAIT_GROUP)) != 0;
}

static Term execute(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    walker->order += !inst->vector_offset;
    switch (inst->op) {
    case OP_ASSUME: assume(walker, walker_value(walker, inst->args[0])); return nullptr;
    case OP_ASSERT: walker_check(walker, RULE_ASSERTION, walker_value(walker, inst->args[0])); return nullptr;
    case OP_UNSUPPORTED: walker_gap(walker, walker->terms->truth, inst->name); return nullptr;
    case OP_FENCE:
    case OP_ASYNC_COMMIT:
    case OP_ASYNC_WAIT: return walker_meet(walker);
    default: break;
    }
    if (op_flags(inst->op) & (OPF_READS | OPF_WRITES))
        return walker_access(walker);
    return op_flags(inst->op) & OPF_COLLECTIVE ? walker_meet(walker) : walker_compute(walker);
}

uint32_t walker_slot_count(const Walker *walker, BlockId id)
{
    const Block *block = &walker->kernel->blocks.items[id];
    ValueId v = block->first;
    while (v < block->last && walker->kernel->insts.items[v].op == OP_PHI)
        v++;
    return STATE_COUNT + v - block->first;
}

void walker_push_edge(Walker *walker, BlockId target, Term guard, Term *slots)
{
    if (guard == walker->terms->falsity)
        return;
    VEC_PUSH(walker->arena, walker->edges, (Edge){target, walker->last_edge[target], guard, slots});
    walker->last_edge[target] = walker->edges.count;
}

static void leave(Walker *walker, BlockId from, BlockId to, Term guard)
{
    if (guard == walker->terms->falsity)
        return;
    const Block *target = &walker->kernel->blocks.items[to];
    uint32_t count = walker_slot_count(walker, to), pred = 0;
    Term *slots = ARENA_ARRAY(walker->arena, Term, count);
    memcpy((void *)slots, (const void *)walker->state, sizeof walker->state);
    while (count > STATE_COUNT && pred + 1 < target->preds.count && target->preds.items[pred] != from)
        pred++;
    for (uint32_t slot = STATE_COUNT; slot < count; slot++) {
        ValueId phi = target->first + slot - STATE_COUNT;
        if (walker->slice.need[phi])
            slots[slot] = walker_value(walker, walker->kernel->insts.items[phi].incoming[pred]);
    }
    walker_push_edge(walker, to, guard, slots);
}

/* Merges the edges into the block, and takes them away. The guard is false if there are none. */
static Edge take_edges(Walker *walker, BlockId id)
{
    Terms *terms = walker->terms;
    uint32_t last = walker->last_edge[id];
    walker->last_edge[id] = 0;
    if (!last)
        return (Edge){.target = id, .guard = terms->falsity};
    Edge merged = walker->edges.items[last - 1];
    uint32_t count = walker_slot_count(walker, id);
    Term common = merged.guard,
         known = walker->slice.follows[id] ? walker->block_guards[walker->slice.follows[id] - 1] : nullptr;
    bool are_alike = true;
    for (uint32_t i = merged.previous; i && are_alike; i = walker->edges.items[i - 1].previous)
        are_alike = memcmp((const void *)walker->edges.items[i - 1].slots, (const void *)merged.slots,
                           count * sizeof(Term)) == 0;
    for (uint32_t i = merged.previous; i && !are_alike; i = walker->edges.items[i - 1].previous)
        common = term_common_conjuncts(terms, common, walker->edges.items[i - 1].guard);
    for (uint32_t i = merged.previous; i; i = walker->edges.items[i - 1].previous) {
        const Edge *edge = &walker->edges.items[i - 1];
        Term taken = are_alike ? nullptr : term_conjuncts_beyond(terms, edge->guard, common);
        for (uint32_t slot = 0; slot < count && taken; slot++)
            if (merged.slots[slot])
                merged.slots[slot] = term_ite(terms, taken, edge->slots[slot], merged.slots[slot]);
        if (!known)
            merged.guard = term_or(terms, merged.guard, edge->guard);
    }
    if (known)
        merged.guard = known;
    return merged;
}

static void finish_block(Walker *walker, BlockId id)
{
    Terms *terms = walker->terms;
    const Block *block = &walker->kernel->blocks.items[id];
    BlockId skip_to = walker->slice.skip_to[id];
    if (skip_to) {
        if (skip_to != SKIP_ALL)
            leave(walker, id, skip_to, walker->guard);
    } else if (block->end == END_JUMP) {
        leave(walker, id, block->successors[0], walker->guard);
    } else if (block->end == END_BRANCH) {
        Term condition = walker_value(walker, block->condition), otherwise = term_not(terms, condition);
        if (!term_includes(walker->guard, otherwise))
            leave(walker, id, block->successors[0], term_and(terms, walker->guard, condition));
        if (!term_includes(walker->guard, condition))
            leave(walker, id, block->successors[1], term_and(terms, walker->guard, otherwise));
    } else if (block->end == END_STOP && !walker->probing) {
        VEC_PUSH(walker->arena, walker->summary->stops, walker->guard);
    }
}

static void walk_block(Walker *walker, Edge entry)
{
    const Block *block = &walker->kernel->blocks.items[entry.target];
    ValueId body = block->first + walker_slot_count(walker, entry.target) - STATE_COUNT;
    walker->guard = walker->block_guards[entry.target] = entry.guard;
    memcpy((void *)walker->state, (const void *)entry.slots, sizeof walker->state);
    for (ValueId v = block->first; v < block->last; v++) {
        if (!walker->slice.need[v])
            continue;
        walker->at = v;
        walker->values[v] = v < body ? entry.slots[STATE_COUNT + v - block->first] : execute(walker);
        if (walker->values[v] && walker->values[v]->depth > MOST_DEPTH) {
            walker->values[v] = nullptr;
            walker->values[v] = walker_value(walker, v);
        }
    }
    walker->steps += 1 + block->last - block->first;
    walker->summary->too_large |= walker->steps > MOST_STEPS || walker->terms->count > MOST_TERMS;
    finish_block(walker, entry.target);
}

Edge walker_iterate(Walker *walker, LoopId id, Term guard, Term *slots)
{
    const Kernel *kernel = walker->kernel;
    const Loop *loop = &kernel->loops.items[id];
    memset((void *)&walker->block_guards[loop->header], 0, (loop->latch - loop->header + 1) * sizeof(Term));
    walk_block(walker, (Edge){.target = loop->header, .guard = guard, .slots = slots});
    for (BlockId block = loop->header + 1; block <= loop->latch; block++) {
        Edge entry = take_edges(walker, block);
        LoopId inner = kernel->blocks.items[block].loop;
        bool runs = entry.guard != walker->terms->falsity && !walker->summary->too_large;
        if (runs && inner == id)
            walk_block(walker, entry);
        else if (runs)
            walker_loop(walker, inner, entry);
        if (inner != id)
            block = kernel->loops.items[inner].latch;
    }
    return take_edges(walker, loop->header);
}

static void declare_ids(Summary *summary)
{
    static const char *const NAMES[2][3] = {{"local_id.x", "local_id.y", "local_id.z"},
                                            {"group_id.x", "group_id.y", "group_id.z"}};
    Terms *terms = summary->terms;
    for (int of_group = 0; of_group < 2; of_group++) {
        for (uint32_t d = 0; d < 3; d++) {
            Term size = (of_group ? summary->inputs.num_groups : summary->inputs.local_size)[d];
            Term id = term_variable(terms, (Symbol){.name = NAMES[of_group][d],
                                                    .range = {0, wide_max(wide_min(size->range.hi, INT64_MAX), 1) - 1},
                                                    .traits = of_group ? TRAIT_GROUP : TRAIT_THREAD,
                                                    .role = of_group ? ROLE_GROUP_ID : ROLE_LOCAL_ID,
                                                    .has_likely = of_group,
                                                    .index = d});
            (of_group ? summary->group_id : summary->local_id)[d] = id;
            if (term_lt(terms, id, size) != terms->truth)
                VEC_PUSH(terms->arena, summary->launch_facts, term_lt(terms, id, size));
        }
    }
}

static void find_object_sizes(Walker *walker)
{
    Summary *summary = walker->summary;
    summary->object_bytes = ARENA_ARRAY(walker->arena, Term, walker->kernel->objects.count);
    walker->guard = walker->terms->truth;
    for (ObjectId id = 0; id < walker->kernel->objects.count; id++) {
        walker->at = walker->kernel->objects.items[id].size;
        if (summary->inputs.object_bytes[id] != SIZE_UNKNOWN)
            summary->object_bytes[id] = term_const(walker->terms, summary->inputs.object_bytes[id]);
        else if (walker->values[walker->at])
            summary->object_bytes[id] = walker_read(walker, walker_bits(walker, walker->at), 64, true);
    }
}

Summary *summarise(Subject subject, const Inputs *inputs, SliceGoal goal, bool with_size_limits)
{
    Terms *terms = subject.terms;
    Arena *arena = terms->arena;
    const Kernel *kernel = subject.kernel;
    Summary *summary = ARENA_NEW(arena, Summary);
    *summary = (Summary){.terms = terms,
                         .kernel = kernel,
                         .problem = subject.problem,
                         .deciders = subject.deciders,
                         .inputs = *inputs,
                         .has_data = goal == SLICE_VALUES};
    VEC_EACH (fact, inputs->facts)
        VEC_PUSH(arena, summary->assumptions, *fact);
    declare_ids(summary);
    summary->ones_below = terms_symbol(
        terms, (Symbol){.name = "ones_below", .range = {0, 32}, .traits = TRAIT_UNKNOWN, .role = ROLE_ONES_BELOW});
    summary->bit_at = terms_symbol(terms, (Symbol){.name = "bit_at", .range = {0, 1}, .traits = TRAIT_UNKNOWN});
    Walker walker = {.summary = summary,
                     .terms = terms,
                     .arena = arena,
                     .kernel = kernel,
                     .slice = slice_kernel(arena, kernel, subject.problem->semantics.rules, goal),
                     .with_size_limits = with_size_limits,
                     .values = ARENA_ARRAY(arena, Term, kernel->insts.count),
                     .block_guards = ARENA_ARRAY(arena, Term, kernel->blocks.count),
                     .last_edge = ARENA_ARRAY(arena, uint32_t, kernel->blocks.count),
                     .contents = ARENA_ARRAY(arena, Contents, kernel->objects.count),
                     .copies = 1};
    walker_forget(&walker, OBJECTS_ANY, true);
    Term start[STATE_COUNT];
    for (int state = 0; state < STATE_COUNT; state++)
        start[state] = terms->zero;
    start[LOCK_HELD] = term_const(terms, -1);
    walker_iterate(&walker, 0, terms->truth, start);
    find_object_sizes(&walker);
    summary->too_large |= terms->overflowed;
    return summary;
}
