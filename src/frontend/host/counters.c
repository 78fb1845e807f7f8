/* What holds in every iteration of a variable that a loop moves by a constant step or factor. Its first value meets
 * all that is said here, so the facts do no harm on a path that never gets to the loop. */
#include "frontend/host/host.h"

/* Which numbers but 0 a value may be: any; a power of two or its negative; a single bit. */
typedef enum { POWER_NONE, POWER_SIGNED, POWER_UNSIGNED } Power;

/* The operation as an ADD, SHL, LSHR or ASHR of its first operand; else as a NOP. Signed division rounds otherwise than
 * ASHR, but the two agree in all that is used here. */
static Course read_step(const Expr *expr)
{
    Wide by = expr->count == 2 && expr->args[1]->op == OP_CONST ? signed_value(expr->args[1]) : 0;
    Wide factor = by > 0 && by < type_bits(expr->type) ? WIDE_BIT(by) : 0;
    switch (expr->op) {
    case OP_ADD: return (Course){.op = by ? OP_ADD : OP_NOP, .step = by};
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return (Course){.op = factor ? expr->op : OP_NOP, .step = factor};
    case OP_MUL: return (Course){.op = wide_is_power_of_two(by) ? OP_SHL : OP_NOP, .step = by};
    case OP_UDIV: return (Course){.op = wide_is_power_of_two(by) ? OP_LSHR : OP_NOP, .step = by};
    case OP_SDIV: return (Course){.op = wide_is_power_of_two(by) ? OP_ASHR : OP_NOP, .step = by};
    default: return (Course){};
    }
}

static Trend trend_of(const Host *host, const Guard *guard, const Expr *next, const Course *course)
{
    Range before = host_range(guard, next->args[0]), start = host_range(guard, course->start);
    Range after = course->op == OP_ADD ? range_add(before, (Range){course->step, course->step})
                                       : (Range){0, wide_mul(before.hi, course->step)};
    bool never_wraps = range_within(after, range_of_type(next->type)) || !host_may_wrap(host, next);
    if (course->op == OP_ADD && never_wraps)
        return course->step > 0 ? TREND_RISING : TREND_FALLING;
    if (course->op == OP_SHL)
        return never_wraps && start.lo > 0 ? TREND_RISING : TREND_NONE;
    return course->op != OP_ADD && start.lo >= 0 ? TREND_FALLING : TREND_NONE;
}

static bool tests_evenness(Host *host, const Guard *guard, const Expr *value)
{
    Exprs *exprs = &host->exprs;
    const Expr *one = expr_const(exprs, value->type, 1), *two = expr_const(exprs, value->type, 2);
    const Expr *rests[] = {expr_binary(exprs, OP_AND, value, one), expr_binary(exprs, OP_UREM, value, two),
                           expr_binary(exprs, OP_SREM, value, two)};
    for (; guard; guard = guard->before)
        for (size_t i = 0; i < COUNT_OF(rests); i++)
            if (guard->condition == expr_binary(exprs, OP_EQ, rests[i], expr_const(exprs, value->type, 0)))
                return true;
    return false;
}

void host_note_courses(Host *host, const State *entry, const State *start, const State *end)
{
    VEC_EACH (cell, start->cells) {
        const Cell *first = state_find(entry, cell), *last = state_find(end, cell);
        Course course = last && first->value != cell->value ? read_step(last->value) : (Course){};
        if (!course.op || last->value->args[0] != cell->value)
            continue;
        course.start = first->value;
        course.trend = trend_of(host, end->guard, last->value, &course);
        course.sheds_zeros = course.op >= OP_LSHR && course.step == 2 && tests_evenness(host, end->guard, cell->value);
        ((Unknown *)cell->value->detail)->course = arena_copy(host->arena, &course, sizeof course);
    }
}

const Course *course_of(const Expr *expr)
{
    return expr->op == OP_ANY ? ((const Unknown *)expr->detail)->course : nullptr;
}

static const Expr *has_one_bit_at_most(Exprs *exprs, const Expr *value)
{
    const Expr *less = expr_binary(exprs, OP_ADD, value, expr_const(exprs, value->type, UINT64_MAX));
    return expr_binary(exprs, OP_EQ, expr_binary(exprs, OP_AND, value, less), expr_const(exprs, value->type, 0));
}

static Power power_of(Exprs *exprs, const Expr *expr, const ExprList *checks)
{
    const Expr *test = has_one_bit_at_most(exprs, expr);
    if (expr_is(test, 1) || expr_list_has(checks, test))
        return POWER_UNSIGNED;
    const Course *course = course_of(expr);
    Op op = course ? course->op : read_step(expr).op;
    if (op == OP_NOP || op == OP_ADD)
        return POWER_NONE;
    const Expr *source = course ? course->start : expr->args[0];
    Power power = power_of(exprs, source, checks);
    if (op == OP_LSHR && power == POWER_SIGNED)
        return POWER_NONE;
    return op == OP_ASHR && power && host_range(nullptr, source).lo < 0 ? POWER_SIGNED : power;
}

void host_add_facts(Host *host, Arena *arena, const Expr *unknown, ExprList *checks)
{
    Exprs *exprs = &host->exprs;
    const Course *course = course_of(unknown);
    const Expr *zero = expr_const(exprs, unknown->type, 0);
    if (((const Unknown *)unknown->detail)->is_natural)
        VEC_PUSH(arena, *checks, expr_binary(exprs, OP_SLE, zero, unknown));
    if (!course)
        return;
    const Expr *start = course->start;
    bool rises = course->trend == TREND_RISING;
    if (course->op == OP_LSHR)
        VEC_PUSH(arena, *checks, expr_binary(exprs, OP_ULE, unknown, start));
    else if (course->trend)
        VEC_PUSH(arena, *checks, expr_binary(exprs, OP_SLE, rises ? start : unknown, rises ? unknown : start));
    if (course->op == OP_ADD && course->trend && wide_abs(course->step) > 1) {
        const Expr *way = expr_binary(exprs, OP_SUB, rises ? unknown : start, rises ? start : unknown);
        const Expr *step = expr_const(exprs, unknown->type, (uint64_t)wide_abs(course->step));
        VEC_PUSH(arena, *checks, expr_binary(exprs, OP_EQ, expr_binary(exprs, OP_UREM, way, step), zero));
    }
    Power power = power_of(exprs, unknown, checks);
    if (power)
        VEC_PUSH(arena, *checks,
                 expr_binary(exprs, OP_OR, has_one_bit_at_most(exprs, unknown),
                             power == POWER_SIGNED ? expr_binary(exprs, OP_SLT, unknown, zero)
                                                   : expr_const(exprs, TYPE_I1, 0)));
}

const Expr *host_consequence(Host *host, const Expr *check)
{
    Exprs *exprs = &host->exprs;
    const Course *course = check->op == OP_EQ && expr_is(check->args[1], 1) ? course_of(check->args[0]) : nullptr;
    if (!course || !course->sheds_zeros)
        return check;
    return expr_binary(exprs, OP_AND, has_one_bit_at_most(exprs, course->start),
                       expr_binary(exprs, OP_NE, course->start, expr_const(exprs, course->start->type, 0)));
}
