/* Splitting and merging the paths through host code. No two live paths have conditions that can both hold. */
#include "frontend/host/host.h"

State *state_copy(Host *host, const State *state)
{
    State *copy = host->spares ? host->spares : ARENA_NEW(host->arena, State);
    host->spares = copy->next;
    *copy = (State){.cells = {copy->cells.items, 0, copy->cells.capacity}, .guard = state->guard};
    VEC_EACH (cell, state->cells)
        VEC_PUSH(host->arena, copy->cells, *cell);
    host->budget -= state->cells.count / 16;
    return copy;
}

void state_release(Host *host, State *states)
{
    while (states) {
        State *next = states->next;
        states->next = host->spares;
        host->spares = states;
        states = next;
    }
}

static uint32_t depth_of(const Guard *guard)
{
    return guard ? guard->depth : 0;
}

static const Guard *extended(Host *host, const Guard *guard, const Expr *condition)
{
    if (expr_is(condition, 1))
        return guard;
    return arena_copy(host->arena, &(Guard){guard, condition, depth_of(guard) + 1}, sizeof(Guard));
}

State *state_split(Host *host, State **state, const Expr *condition)
{
    State *given = *state;
    const Expr *opposite = expr_not(&host->exprs, condition);
    bool holds = expr_is(condition, 1), fails = expr_is(condition, 0);
    for (const Guard *guard = given->guard; guard && !holds && !fails; guard = guard->before) {
        holds = guard->condition == condition;
        fails = guard->condition == opposite;
    }
    if (holds || fails) {
        *state = fails ? given : nullptr;
        return holds ? given : nullptr;
    }
    State *taken = state_copy(host, given);
    taken->guard = extended(host, given->guard, condition);
    given->guard = extended(host, given->guard, opposite);
    return taken;
}

static const Guard *common_start(const Guard *a, const Guard *b)
{
    while (a != b) {
        if (depth_of(a) >= depth_of(b))
            a = a->before;
        else
            b = b->before;
    }
    return a;
}

void state_assume(Host *host, State *state, const Expr *condition)
{
    state->guard = extended(host, state->guard, condition);
}

bool guard_extends(const Guard *guard, const Guard *earlier)
{
    return common_start(guard, earlier) == earlier;
}

/* All that a path has tested since `start`; and in *first, the earliest of it. */
static const Expr *tested_since(Host *host, const Guard *guard, const Guard *start, const Expr **first)
{
    const Expr *all = *first = expr_const(&host->exprs, TYPE_I1, 1);
    for (; guard != start; guard = guard->before) {
        *first = guard->condition;
        all = expr_binary(&host->exprs, OP_AND, guard->condition, host_limit(host, all));
    }
    return all;
}

static void merge_cells(Host *host, State *into, const State *other, const Expr *is_first)
{
    VEC_EACH (cell, other->cells) {
        const Cell *twin = state_find(into, cell);
        if (!twin || twin->value->type != cell->value->type)
            host_lose(host, *cell);
    }
    uint32_t kept = 0;
    VEC_EACH (cell, into->cells) {
        const Cell *twin = state_find(other, cell);
        if (!twin || twin->value->type != cell->value->type) {
            host_lose(host, *cell);
            continue;
        }
        if (twin->value != cell->value)
            cell->value = host_limit(host, expr_select(&host->exprs, is_first, cell->value, twin->value));
        into->cells.items[kept++] = *cell;
    }
    into->cells.count = kept;
    host->budget -= kept / 4;
}

static void merge_pair(Host *host, State *into, State *other)
{
    const Guard *start = common_start(into->guard, other->guard);
    const Expr *first, *second;
    const Expr *ours = tested_since(host, into->guard, start, &first),
               *theirs = tested_since(host, other->guard, start, &second);
    const Expr *is_first = expr_not(&host->exprs, first) == second ? first : host_limit(host, ours);
    if (into->guard == start || other->guard == start)
        is_first = host_unknown(host, TYPE_I1);
    merge_cells(host, into, other, is_first);
    into->guard = extended(host, start, host_limit(host, expr_binary(&host->exprs, OP_OR, ours, theirs)));
    other->next = nullptr;
    state_release(host, other);
}

/* The paths that parted last meet first, so that their conditions cancel. */
State *state_merge(Host *host, State *arrivals)
{
    while (arrivals && arrivals->next) {
        State *best = arrivals, **partner = &arrivals->next;
        uint32_t deepest = 0;
        for (State *a = arrivals; a; a = a->next)
            for (State **b = &a->next; *b; b = &(*b)->next) {
                uint32_t depth = depth_of(common_start(a->guard, (*b)->guard));
                host->budget--;
                if (depth > deepest) {
                    deepest = depth;
                    best = a;
                    partner = b;
                }
                if (host->budget < 0)
                    break;
            }
        State *other = *partner;
        *partner = other->next;
        merge_pair(host, best, other);
    }
    return arrivals;
}
