/* What the bounds of the variables and single rows say of each other. */
#include <string.h>

#include "prove/system.h"

enum { PROPAGATION_ROUNDS = 4 };

static void refute(System *system, Reasons reasons)
{
    if (!system->impossible)
        system->solver->conflict = reasons;
    system->impossible = true;
}

/* Bounds on the constant plus the cells whose coefficient `unit` does not divide; all cells if `unit` is 0. */
static Bounds bounds_of(const System *system, const Row *row, Wide unit)
{
    Bounds sum = {.range = {row->constant, row->constant}};
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        if (unit && wide_mod(cell->coef, unit) == 0)
            continue;
        const Bounds *bounds = &system->bounds[cell->variable];
        sum.range = range_add(sum.range, range_scale(bounds->range, cell->coef));
        sum.lo_reasons |= cell->coef > 0 ? bounds->lo_reasons : bounds->hi_reasons;
        sum.hi_reasons |= cell->coef > 0 ? bounds->hi_reasons : bounds->lo_reasons;
    }
    return sum;
}

/* Records that coef * variable >= least. */
static void tighten(System *system, uint32_t variable, Wide coef, Wide least, Reasons reasons)
{
    Bounds *bounds = &system->bounds[variable];
    Wide bound = wide_div_up(least, wide_abs(coef));
    if (wide_is_huge(least) || bound < -LOOSEST_BOUND)
        return;
    if (coef > 0 && bound > bounds->range.lo) {
        bounds->range.lo = bound;
        bounds->lo_reasons = reasons;
    } else if (coef < 0 && -bound < bounds->range.hi) {
        bounds->range.hi = -bound;
        bounds->hi_reasons = reasons;
    } else {
        return;
    }
    system->changed = true;
    system->tightened |= bit_of(variable);
    bounds->changed_at = ++system->solver->clock;
    if (bounds->range.lo > bounds->range.hi)
        refute(system, bounds->lo_reasons | bounds->hi_reasons);
}

/* Bounds each variable of sign * row >= 0, whose left side is at most `most`, by the others. */
static void propagate(System *system, const Row *row, int sign, Wide most, Reasons reasons)
{
    if (wide_is_huge(most))
        return;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        Wide coef = sign * cell->coef;
        Range own = range_scale(system->bounds[cell->variable].range, coef);
        if (!wide_is_huge(own.hi) && own.hi - most > own.lo)
            tighten(system, cell->variable, coef, own.hi - most, reasons | row->reasons);
    }
}

/* Folds in the variables that have one value, and divides by the common factor. */
static void reduce(System *system, Row *row)
{
    Wide divisor = 0;
    bool has_fixed = false;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        Range range = system->bounds[cell->variable].range;
        has_fixed |= range.lo == range.hi;
        if (range.lo != range.hi && divisor != 1)
            divisor = wide_gcd(cell->coef, divisor);
    }
    if (!has_fixed && divisor <= 1)
        return;
    divisor = wide_max(divisor, 1);
    Row reduced = empty_like(system->solver, row, row->count);
    Wide constant = row->constant;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        const Bounds *bounds = &system->bounds[cell->variable];
        if (bounds->range.lo == bounds->range.hi) {
            constant = checked(system->solver, constant + times(system->solver, cell->coef, bounds->range.lo));
            reduced.reasons |= bounds->lo_reasons | bounds->hi_reasons;
        } else {
            append(&reduced, cell->variable, wide_div(cell->coef, divisor));
        }
    }
    if (row->equality && wide_mod(constant, divisor))
        refute(system, reduced.reasons);
    reduced.constant = wide_div(constant, divisor);
    *row = reduced;
}

/* The cells whose coefficient `unit` divides, divided; or the others. */
static Row digit_of(Solver *solver, const Row *row, Wide unit, bool high, Wide constant, Reasons reasons)
{
    Row digit = empty_like(solver, row, row->count);
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if ((wide_mod(cell->coef, unit) == 0) == high)
            append(&digit, cell->variable, high ? wide_div(cell->coef, unit) : cell->coef);
    digit.constant = constant;
    digit.reasons |= reasons;
    return digit;
}

/* With row = unit * high + low, a narrow `low` leaves one possible carry into `high`. True if that replaced the row. */
static bool split_digits_at(System *system, Row *row, Wide unit, Rows *added)
{
    Solver *solver = system->solver;
    Bounds low = bounds_of(system, row, unit);
    if (!range_is_finite(low.range))
        return false;
    Reasons reasons = low.lo_reasons | low.hi_reasons;
    Wide least = row->equality ? wide_div_up(low.range.lo, unit) : wide_div(low.range.lo, unit);
    Wide carry = wide_div(low.range.hi, unit);
    if (least > carry)
        refute(system, reasons | row->reasons);
    if (least != carry)
        return false;
    if (row->equality)
        VEC_PUSH(solver->arena, *added, digit_of(solver, row, unit, false, row->constant - carry * unit, reasons));
    *row = digit_of(solver, row, unit, true, carry, reasons);
    return true;
}

/* Tries as the unit the common factor of the largest coefficient, of the two largest, and so on. */
static bool split_digits(System *system, Row *row, Rows *added)
{
    for (Wide unit = 0; !system->impossible;) {
        Wide largest = 0;
        for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
            if (wide_abs(cell->coef) > largest && (!unit || wide_mod(cell->coef, unit)))
                largest = wide_abs(cell->coef);
        unit = wide_gcd(largest, unit);
        if (unit <= 1 || !largest)
            return false;
        if (split_digits_at(system, row, unit, added))
            return true;
    }
    return false;
}

/* Whether a bound that the row rests on has changed since it was simplified. */
static bool is_stale(const System *system, Row *row)
{
    if (!row->simplified_at || !(row->variables & system->tightened))
        return !row->simplified_at;
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (system->bounds[cell->variable].changed_at > row->simplified_at)
            return true;
    row->simplified_at = system->solver->clock;
    return false;
}

static int direction(const Row *row)
{
    return row->cells[0].coef > 0 ? 1 : -1;
}

static uint32_t slope_of(const Row *row)
{
    uint64_t hash = 0, sign = (uint64_t)direction(row);
    for (const Cell *cell = row->cells; cell < row->cells + row->count; cell++)
        hash = (hash + cell->variable + 64 * sign * (uint64_t)cell->coef) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

/* False if the bounds now say all that the row does. */
static bool simplify_row(System *system, Row *row, Rows *added)
{
    *system->solver->budget -= 2 * row->count + 1;
    do
        reduce(system, row);
    while (row->count > 1 && split_digits(system, row, added));
    if (row->count == 1) {
        tighten(system, row->cells[0].variable, row->cells[0].coef, -row->constant, row->reasons);
        if (row->equality)
            tighten(system, row->cells[0].variable, -row->cells[0].coef, row->constant, row->reasons);
        return false;
    }
    Bounds sum = bounds_of(system, row, 0);
    if (sum.range.hi < 0)
        refute(system, sum.hi_reasons | row->reasons);
    else if (row->equality && sum.range.lo > 0)
        refute(system, sum.lo_reasons | row->reasons);
    if (system->impossible || !row->count || (!row->equality && sum.range.lo >= 0))
        return false;
    row->simplified_at = system->solver->clock;
    row->slope = slope_of(row);
    system->may_have_parallels = true;
    propagate(system, row, 1, sum.range.hi, sum.hi_reasons);
    if (row->equality) {
        sum = bounds_of(system, row, 0);
        propagate(system, row, -1, -sum.range.lo, sum.lo_reasons);
    }
    return true;
}

static bool are_parallel(const Row *a, const Row *b)
{
    if (a->slope != b->slope || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->cells[i].variable != b->cells[i].variable ||
            a->cells[i].coef * direction(a) != b->cells[i].coef * direction(b))
            return false;
    return true;
}

/* Of two parallel inequalities, makes `kept` say all that both do. False if no one row can. */
static bool absorb(System *system, Row *kept, const Row *row)
{
    if (direction(kept) == direction(row)) {
        if (row->constant < kept->constant)
            *kept = *row;
        return true;
    }
    Wide width = kept->constant + row->constant;
    if (width > 0)
        return false;
    kept->equality = true;
    kept->simplified_at = 0;
    kept->reasons |= row->reasons;
    if (width < 0)
        refute(system, kept->reasons);
    return true;
}

/* Keeps the tightest inequality in each direction, and joins two that touch. */
static void merge_parallel_rows(System *system)
{
    Row *rows = system->rows.items;
    uint32_t kept = 0, size = 2U << wide_bits(system->rows.count), table[size]; /* of row numbers, plus 1 */
    memset(table, 0, sizeof table);
    system->may_have_parallels = false;
    for (uint32_t i = 0; i < system->rows.count; i++) {
        uint32_t at = rows[i].slope & (size - 1);
        bool is_absorbed = false;
        for (; table[at] && !is_absorbed; at = (at + 1) & (size - 1)) {
            Row *other = &rows[table[at] - 1];
            is_absorbed = !other->equality && are_parallel(other, &rows[i]) && absorb(system, other, &rows[i]);
            system->may_have_parallels |= is_absorbed;
        }
        if (is_absorbed)
            continue;
        rows[kept++] = rows[i];
        table[at] = kept;
    }
    system->rows.count = kept;
}

bool system_simplify(System *system)
{
    bool has_equality = false;
    system->changed = true;
    for (int round = 0; system->changed && round < PROPAGATION_ROUNDS && !system->impossible; round++) {
        system->changed = has_equality = false;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < system->rows.count && !system->impossible; i++) {
            Row row = system->rows.items[i];
            if (is_stale(system, &row) && !simplify_row(system, &row, &system->rows))
                continue;
            system->rows.items[kept++] = row;
            has_equality |= row.equality;
        }
        system->rows.count = kept;
    }
    if (!system->changed)
        system->tightened = 0;
    *system->solver->budget -= system->rows.count;
    while (!system->impossible && !has_equality && system->may_have_parallels) {
        merge_parallel_rows(system);
        VEC_EACH (row, system->rows)
            has_equality |= row->equality;
    }
    return has_equality;
}
