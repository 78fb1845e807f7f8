/* Eliminates the variables one by one, and splits into cases where that is inexact or would make too many rows. */
#include <assert.h>
#include <string.h>

#include "prove/system.h"

enum { MOST_ROWS = 1500, MOST_GROWTH = 100, MOST_SPLINTERS = 128, MOST_DEPTH = 200, SPARE_ROWS = 8 };
enum { INEXACT_COST = 4, MOST_CHEAP_BITS = 16 };

/* If the numbers overflow, a second try drops the bounds and rows that are looser than this, as of 64-bit types. */
constexpr Wide MODEST_BOUND = WIDE_BIT(48);

struct Reduction {
    System system; /* with no equality left */
    uint32_t row_count, variable_count;
    uint32_t clock;
    Wide loosest_bound, loosest_row;
};

static Answer solve(System *system);

/* x * a + y * b, with the relation of `a`. */
static Row combined(Solver *solver, Wide x, const Row *a, Wide y, const Row *b)
{
    Row sum = empty_like(solver, a, a->count + b->count);
    sum.reasons |= b->reasons;
    sum.constant = checked(solver, times(solver, x, a->constant) + times(solver, y, b->constant));
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool from_a = i < a->count && (j == b->count || a->cells[i].variable <= b->cells[j].variable);
        uint32_t variable = from_a ? a->cells[i].variable : b->cells[j].variable;
        Wide coef = from_a ? times(solver, x, a->cells[i++].coef) : 0;
        if (j < b->count && b->cells[j].variable == variable)
            coef += times(solver, y, b->cells[j++].coef);
        append(&sum, variable, checked(solver, coef));
    }
    return sum;
}

static Wide coef_in(const Row *row, uint32_t variable)
{
    if (!(row->variables & bit_of(variable)))
        return 0;
    for (uint32_t i = 0; i < row->count && row->cells[i].variable <= variable; i++)
        if (row->cells[i].variable == variable)
            return row->cells[i].coef;
    return 0;
}

static Row bound_row(Solver *solver, uint32_t variable, Wide coef, Wide constant, Reasons reasons)
{
    Cell cell = {coef, variable};
    return (Row){arena_copy(solver->arena, &cell, sizeof cell), 1, false, constant, reasons, bit_of(variable), 0, 0};
}

/* Moves the variable's bounds into `rows`. */
static void release_bounds(System *system, uint32_t variable, Rows *rows)
{
    Solver *solver = system->solver;
    Bounds bounds = system->bounds[variable];
    if (!wide_is_huge(bounds.range.lo))
        VEC_PUSH(solver->arena, *rows, bound_row(solver, variable, 1, -bounds.range.lo, bounds.lo_reasons));
    if (!wide_is_huge(bounds.range.hi))
        VEC_PUSH(solver->arena, *rows, bound_row(solver, variable, -1, bounds.range.hi, bounds.hi_reasons));
    system->bounds[variable] = (Bounds){.range = {-WIDE_LIMIT, WIDE_LIMIT}};
}

/* Replaces the variable by itself plus `change`. If that still mentions it, its number now names a new variable. */
static void substitute(System *system, uint32_t variable, const Row *change)
{
    Solver *solver = system->solver;
    release_bounds(system, variable, &system->rows);
    VEC_EACH (row, system->rows) {
        Wide coef = coef_in(row, variable);
        if (coef)
            *row = combined(solver, 1, row, coef, change);
    }
    VEC_PUSH(solver->arena, system->steps, (Step){.variable = variable, .defined = true, .definition = *change});
}

static Wide width_of(const System *system, uint32_t variable)
{
    return system->bounds[variable].range.hi - system->bounds[variable].range.lo;
}

/* Solves an equality for a variable, or takes one step of Euclid's algorithm toward that. There must be one. */
static void use_equality(System *system)
{
    const Row *chosen = nullptr;
    Cell pivot = {};
    VEC_EACH (row, system->rows) {
        for (const Cell *cell = row->cells; row->equality && cell < row->cells + row->count; cell++) {
            Wide gain = chosen ? wide_abs(pivot.coef) - wide_abs(cell->coef) : 1;
            if (gain > 0 || (!gain && width_of(system, cell->variable) > width_of(system, pivot.variable))) {
                chosen = row;
                pivot = *cell;
            }
        }
    }
    assert(chosen);
    Wide size = wide_abs(pivot.coef), sign = pivot.coef > 0 ? -1 : 1;
    Row change = empty_like(system->solver, chosen, chosen->count);
    for (const Cell *cell = chosen->cells; cell < chosen->cells + chosen->count; cell++)
        if (size == 1 || cell->variable != pivot.variable)
            append(&change, cell->variable, sign * wide_div(cell->coef + size / 2, size));
    change.constant = sign * wide_div(chosen->constant + size / 2, size);
    if (size > 1)
        change.reasons = 0;
    substitute(system, pivot.variable, &change);
}

typedef struct {
    uint32_t count[2];  /* of upper and of lower limits */
    uint32_t coarse[2]; /* the bits of the largest coefficient in each, or 0 if that is 1 */
} Usage;

/* The variable whose elimination adds the fewest rows. To insist on exact ones first would multiply the rows, and an
 * inexact one mostly does as well. Large coefficients come last, as their products overflow. */
static uint32_t choose_variable(System *system, bool *exact, Wide *growth)
{
    uint32_t count = system->solver->variable_count, best = 0;
    Usage usage[count];
    memset(usage, 0, sizeof usage);
    VEC_EACH (row, system->rows) {
        for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
            Usage *use = &usage[cell->variable];
            bool side = cell->coef > 0;
            use->count[side]++;
            if (cell->coef != 1 && cell->coef != -1)
                use->coarse[side] = (uint32_t)wide_max(use->coarse[side], wide_bits(wide_abs(cell->coef)));
        }
    }
    uint64_t best_cost = UINT64_MAX;
    for (uint32_t variable = 0; variable < count && best_cost; variable++) {
        const Usage *use = &usage[variable];
        uint64_t coarseness = use->coarse[use->coarse[1] < use->coarse[0]];
        uint64_t pairs = (uint64_t)use->count[0] * use->count[1];
        uint64_t cost = pairs + (coarseness > MOST_CHEAP_BITS ? coarseness << 16 : coarseness ? INEXACT_COST : 0);
        if ((use->count[0] || use->count[1]) && cost < best_cost) {
            best = variable;
            best_cost = cost;
            *exact = !coarseness;
            *growth = pairs;
        }
    }
    *system->solver->budget -= count / 4;
    return best;
}

/* Projects the variable away. The real shadow keeps every solution; in the dark one, every point has a solution. */
static void project(System *system, uint32_t variable, bool dark)
{
    Solver *solver = system->solver;
    Step step = {.variable = variable};
    uint32_t kept = 0;
    VEC_EACH (row, system->rows) {
        if (coef_in(row, variable))
            VEC_PUSH(solver->arena, step.limits, *row);
        else
            system->rows.items[kept++] = *row;
    }
    system->rows.count = kept;
    release_bounds(system, variable, &step.limits);
    VEC_EACH (lower, step.limits) {
        Wide a = coef_in(lower, variable);
        for (uint32_t i = 0; a > 0 && i < step.limits.count && system->rows.count <= MOST_ROWS; i++) {
            Wide b = -coef_in(&step.limits.items[i], variable);
            if (b < 0)
                continue;
            Row row = combined(solver, b, lower, a, &step.limits.items[i]);
            if (dark)
                row.constant = checked(solver, row.constant - times(solver, a - 1, b - 1));
            VEC_PUSH(solver->arena, system->rows, row);
        }
    }
    solver->overflowed |= system->rows.count > MOST_ROWS;
    VEC_PUSH(solver->arena, system->steps, step);
}

static Wide value_of(Solver *solver, const Row *row)
{
    Wide sum = row->constant;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
        sum = checked(solver, sum + times(solver, cell->coef, solver->values[cell->variable]));
    return sum;
}

/* Undoes the steps on the values. False if a variable has no integer between its limits. */
static bool undo_steps(const System *system)
{
    Solver *solver = system->solver;
    for (uint32_t i = system->steps.count; i-- > 0;) {
        const Step *step = &system->steps.items[i];
        Wide *value = &solver->values[step->variable];
        if (step->defined) {
            *value = checked(solver, *value + value_of(solver, &step->definition));
            continue;
        }
        Range range = {-WIDE_LIMIT, WIDE_LIMIT};
        *value = 0;
        VEC_EACH (row, step->limits) {
            Wide coef = coef_in(row, step->variable), rest = value_of(solver, row);
            if (coef > 0)
                range.lo = wide_max(range.lo, wide_div_up(-rest, coef));
            else
                range.hi = wide_min(range.hi, wide_div(rest, -coef));
        }
        if (range.lo > range.hi)
            return false;
        *value = range_nearest_zero(range);
    }
    return true;
}

static System copy_of(const System *system)
{
    Solver *solver = system->solver;
    System copy = {.solver = solver, .tightened = system->tightened};
    copy.rows.items = arena_copy(solver->arena, system->rows.items, system->rows.count * sizeof(Row));
    copy.rows.count = copy.rows.capacity = system->rows.count;
    copy.bounds = arena_copy(solver->arena, system->bounds, solver->variable_count * sizeof(Bounds));
    *solver->budget -= system->rows.count + solver->variable_count;
    return copy;
}

/* Solves the system with one more row, and adds to `conflict` if that is impossible. */
static Answer solve_with(const System *system, Row row, Reasons *conflict)
{
    System branch = copy_of(system);
    VEC_PUSH(system->solver->arena, branch.rows, row);
    Answer answer = solve(&branch);
    *conflict |= answer == ANSWER_IMPOSSIBLE ? system->solver->conflict : 0;
    return answer;
}

/* A solution outside the dark shadow lies this close to `lower`, or to another lower limit of the variable. */
static Wide splinter_count(const System *system, const Row *lower, uint32_t variable)
{
    Wide a = coef_in(lower, variable), b = 1;
    if (a <= 1)
        return 0;
    VEC_EACH (row, system->rows)
        b = wide_max(b, -coef_in(row, variable));
    Wide product = wide_mul(a, b);
    return wide_is_huge(product) ? MOST_SPLINTERS + 1 : wide_div(product - a - b, b) + 1;
}

static Answer solve_splinters(const System *system, uint32_t variable, Reasons conflict)
{
    conflict |= system->bounds[variable].lo_reasons | system->bounds[variable].hi_reasons;
    VEC_EACH (row, system->rows) {
        conflict |= coef_in(row, variable) ? row->reasons : 0;
        for (Wide i = 0, count = splinter_count(system, row, variable); i < count; i++) {
            Answer answer = solve_with(
                system, (Row){row->cells, row->count, true, row->constant - i, 0, row->variables, 0, 0}, &conflict);
            if (answer != ANSWER_IMPOSSIBLE)
                return answer;
        }
    }
    system->solver->conflict = conflict;
    return ANSWER_IMPOSSIBLE;
}

/* A conflict that does not rest on the first half closes both. */
static Answer solve_halves(const System *system, uint32_t variable)
{
    Solver *solver = system->solver;
    Range range = system->bounds[variable].range;
    Wide middle = wide_div(range.lo + range.hi, 2);
    Reasons conflict = 0, half = solver->spare & -solver->spare;
    solver->spare &= ~half;
    Answer answer = solve_with(system, bound_row(solver, variable, -1, middle, half), &conflict);
    if (answer == ANSWER_IMPOSSIBLE && (conflict & half) == half)
        answer = solve_with(system, bound_row(solver, variable, 1, -middle - 1, 0), &conflict);
    solver->spare |= half;
    solver->conflict = conflict & ~half;
    return answer;
}

static Answer solve_inexactly(const System *system, uint32_t variable)
{
    System shadow = copy_of(system);
    project(&shadow, variable, false);
    System last_step = shadow;
    shadow.steps = (typeof(shadow.steps)){};
    Answer answer = solve(&shadow);
    if (answer != ANSWER_POSSIBLE || undo_steps(&last_step))
        return answer;
    shadow = copy_of(system);
    project(&shadow, variable, true);
    answer = solve(&shadow);
    if (answer != ANSWER_IMPOSSIBLE)
        return answer;
    Wide splinters = 0;
    uint32_t narrowest = variable;
    VEC_EACH (row, system->rows) {
        splinters += wide_min(splinter_count(system, row, variable), MOST_SPLINTERS + 1);
        for (const Cell *cell = row->cells; coef_in(row, variable) && cell < row->cells + row->count; cell++)
            if (width_of(system, cell->variable) < width_of(system, narrowest) && width_of(system, cell->variable))
                narrowest = cell->variable;
    }
    if (splinters <= MOST_SPLINTERS && splinters <= width_of(system, narrowest))
        return solve_splinters(system, variable, system->solver->conflict);
    return range_is_finite(system->bounds[narrowest].range) ? solve_halves(system, narrowest) : ANSWER_UNKNOWN;
}

/* Among those that the rows mention. */
static uint32_t narrowest_variable(const System *system)
{
    uint32_t narrowest = system->rows.items[0].cells[0].variable;
    VEC_EACH (row, system->rows)
        for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
            if (width_of(system, cell->variable) < width_of(system, narrowest))
                narrowest = cell->variable;
    return narrowest;
}

/* Simplifies until no equality is left. POSSIBLE means only that this found no contradiction. */
static Answer solve_equalities(System *system)
{
    Solver *solver = system->solver;
    for (;;) {
        bool has_equality = system_simplify(system);
        if (solver->overflowed || *solver->budget < 0 || solver->depth > MOST_DEPTH)
            return ANSWER_UNKNOWN;
        if (system->impossible)
            return ANSWER_IMPOSSIBLE;
        if (!has_equality)
            return ANSWER_POSSIBLE;
        use_equality(system);
    }
}

static Answer eliminate_all(System *system)
{
    Solver *solver = system->solver;
    for (;;) {
        Answer answer = solve_equalities(system);
        if (answer != ANSWER_POSSIBLE)
            return answer;
        if (!system->rows.count) {
            for (uint32_t i = 0; i < solver->variable_count; i++)
                solver->values[i] = range_nearest_zero(system->bounds[i].range);
            return ANSWER_POSSIBLE;
        }
        bool exact = false;
        Wide growth = 0;
        uint32_t variable = choose_variable(system, &exact, &growth);
        if (!exact || growth > MOST_GROWTH) {
            uint32_t narrowest = narrowest_variable(system);
            if (!width_of(system, narrowest))
                continue;
            if (width_of(system, narrowest) <= (growth > MOST_GROWTH ? INT32_MAX : growth / 4))
                return solve_halves(system, narrowest);
        }
        if (!exact)
            return solve_inexactly(system, variable);
        project(system, variable, false);
    }
}

static Answer solve(System *system)
{
    system->solver->depth++;
    Answer answer = eliminate_all(system);
    system->solver->depth--;
    return answer == ANSWER_POSSIBLE && !undo_steps(system) ? ANSWER_UNKNOWN : answer;
}

static bool is_solution(Solver *solver, LinearSystem given)
{
    for (uint32_t i = 0; i < given.variable_count; i++)
        if (solver->values[i] < given.ranges[i].lo || solver->values[i] > given.ranges[i].hi)
            return false;
    for (const Row *row = given.rows; row < given.rows + given.row_count; row++)
        if (row->equality ? value_of(solver, row) != 0 : value_of(solver, row) < 0)
            return false;
    return true;
}

static bool is_within(const Row *row, Wide loosest)
{
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (wide_abs(cell->coef) > loosest)
            return false;
    return wide_abs(row->constant) <= loosest;
}

/* The earlier reduction, with the variables and rows that it lacks. */
static System extended(Solver *solver, const Reduction *earlier, LinearSystem given)
{
    const System *start = &earlier->system;
    System system = {.solver = solver, .bounds = ARENA_ARRAY(solver->arena, Bounds, given.variable_count)};
    Wide loosest = earlier->loosest_bound;
    for (uint32_t i = 0; i < given.variable_count; i++)
        system.bounds[i] = i < earlier->variable_count
                               ? start->bounds[i]
                               : (Bounds){.range = {given.ranges[i].lo < -loosest ? -WIDE_LIMIT : given.ranges[i].lo,
                                                    given.ranges[i].hi > loosest ? WIDE_LIMIT : given.ranges[i].hi}};
    system.tightened = start->tightened;
    system.steps = start->steps;
    system.steps.capacity = system.steps.count;
    system.rows.capacity = start->rows.count + given.row_count - earlier->row_count + SPARE_ROWS;
    system.rows.items = ARENA_ARRAY(solver->arena, Row, system.rows.capacity);
    VEC_EACH (row, start->rows)
        system.rows.items[system.rows.count++] = *row;
    for (uint32_t i = earlier->row_count; i < given.row_count; i++) {
        Row row = given.rows[i];
        if (earlier->loosest_row != WIDE_LIMIT && !is_within(&row, earlier->loosest_row))
            continue;
        for (const Cell *cell = row.cells; cell < row.cells + row.count; cell++)
            row.variables |= bit_of(cell->variable);
        VEC_EACH (step, start->steps) {
            Wide coef = coef_in(&row, step->variable);
            if (coef)
                row = combined(solver, 1, &row, coef, &step->definition);
        }
        system.rows.items[system.rows.count++] = row;
    }
    return system;
}

static Answer solve_after(Solver *solver, const Reduction *earlier, LinearSystem given, const Reduction **own)
{
    solver->overflowed = false;
    solver->clock = earlier->clock;
    System system = extended(solver, earlier, given);
    Answer answer = solve_equalities(&system);
    *own = nullptr;
    if (answer != ANSWER_POSSIBLE)
        return answer;
    Reduction reduction = {system,        given.row_count,        given.variable_count,
                           solver->clock, earlier->loosest_bound, earlier->loosest_row};
    *own = arena_copy(solver->arena, &reduction, sizeof reduction);
    Arena scratch = {}, *lasting = solver->arena;
    solver->arena = &scratch;
    System rest = copy_of(&system);
    answer = solve(&rest);
    bool is_wrong = answer == ANSWER_POSSIBLE && !(undo_steps(&system) && is_solution(solver, given));
    solver->arena = lasting;
    arena_free(&scratch);
    return is_wrong || solver->overflowed ? ANSWER_UNKNOWN : answer;
}

Answer linear_solve(Arena *arena, LinearSystem given, const Reduction **reduction, int64_t *budget, Wide *values,
                    Reasons *conflict)
{
    static const Reduction LOOSE = {.clock = 1, .loosest_bound = LOOSEST_BOUND, .loosest_row = WIDE_LIMIT};
    static const Reduction MODEST = {.clock = 1, .loosest_bound = MODEST_BOUND, .loosest_row = MODEST_BOUND};
    Solver solver = {.arena = arena, .variable_count = given.variable_count};
    solver.budget = budget;
    solver.values = values;
    solver.spare = ~(Reasons)0;
    for (uint32_t i = 0; i < given.row_count; i++)
        solver.spare &= ~given.rows[i].reasons;
    Answer answer = *reduction ? solve_after(&solver, *reduction, given, reduction) : ANSWER_UNKNOWN;
    if (answer == ANSWER_UNKNOWN && *budget > 0)
        answer = solve_after(&solver, &LOOSE, given, reduction);
    if (solver.overflowed && *budget > 0)
        answer = solve_after(&solver, &MODEST, given, reduction);
    *conflict = solver.conflict;
    return answer;
}
