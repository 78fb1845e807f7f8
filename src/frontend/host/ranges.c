/* Intervals for the host's integers, which are read as signed. They may be too wide, never too narrow. */
#include "frontend/host/host.h"

enum { MOST_LOOKUPS = 2, MOST_TESTED_WEIGHT = 3 };

typedef struct {
    const Guard *guard;
    unsigned lookups; /* how many tests deep this is */
} Scene;

static Range range_in(Scene scene, const Expr *expr);

Range range_of_type(Type type)
{
    return range_of_bits(type_bits(type), type == TYPE_I1);
}

Wide signed_value(const Expr *constant)
{
    return wide_wrap(constant->imm, range_of_type(constant->type));
}

static Range range_of_unknown(Scene scene, const Expr *expr)
{
    const Unknown *unknown = expr->detail;
    const Course *course = unknown->course;
    Range range = range_of_type(expr->type);
    if (unknown->is_natural)
        range.lo = 0;
    if (course && course->trend == TREND_RISING)
        range.lo = range_in(scene, course->start).lo;
    if (course && course->trend == TREND_FALLING)
        range.hi = range_in(scene, course->start).hi;
    return range;
}

/* The result as if nothing wrapped. */
static Range range_of_operation(const Expr *expr, const Range *args)
{
    Range a = args[0], b = args[1], any = {-WIDE_LIMIT, WIDE_LIMIT};
    bool is_shift = b.lo == b.hi && b.lo >= 0 && b.lo < type_bits(expr->type), are_natural = a.lo >= 0 && b.lo >= 0;
    switch (expr->op) {
    case OP_ADD: return range_add(a, b);
    case OP_SUB: return range_add(a, range_scale(b, -1));
    case OP_MUL: return range_mul(a, b);
    case OP_SHL: return is_shift ? range_scale(a, WIDE_BIT(b.lo)) : any;
    case OP_LSHR:
    case OP_ASHR: return is_shift && a.lo >= 0 ? (Range){a.lo >> b.lo, a.hi >> b.lo} : any;
    case OP_UDIV:
    case OP_SDIV: return a.lo >= 0 && b.lo > 0 ? (Range){a.lo / b.hi, a.hi / b.lo} : any;
    case OP_UREM: return b.lo > 0 ? (Range){0, b.hi - 1} : any;
    case OP_SREM: return b.lo > 0 ? (Range){a.lo >= 0 ? 0 : 1 - b.hi, b.hi - 1} : any;
    case OP_AND: return b.lo >= 0 ? (Range){0, b.hi} : any;
    case OP_UMIN: return are_natural ? (Range){0, wide_min(a.hi, b.hi)} : any;
    case OP_SMIN: return (Range){wide_min(a.lo, b.lo), wide_min(a.hi, b.hi)};
    case OP_SMAX: return (Range){wide_max(a.lo, b.lo), wide_max(a.hi, b.hi)};
    case OP_SELECT: return range_union(b, args[2]);
    case OP_ZEXT: return a.lo >= 0 ? a : range_of_bits(type_bits(expr->args[0]->type), true);
    case OP_SEXT: return expr->args[0]->type == TYPE_I1 ? any : a;
    case OP_TRUNC: return a;
    default: return any;
    }
}

/* Narrows the range of `expr` by a test that holds. */
static void apply_test(Scene scene, const Expr *test, const Expr *expr, Range *range)
{
    for (unsigned i = 0; test->op == OP_AND && i < 2; i++)
        apply_test(scene, test->args[i], expr, range);
    if (!op_is_comparison(test->op) || test->op == OP_NE || (test->args[0] != expr && test->args[1] != expr))
        return;
    bool is_left = test->args[0] == expr, is_unsigned = test->op == OP_ULT || test->op == OP_ULE;
    Wide gap = test->op == OP_ULT || test->op == OP_SLT;
    Range other = range_in(scene, test->args[is_left]);
    if (is_unsigned && (other.lo < 0 || (!is_left && range->lo < 0)))
        return;
    if (is_left || test->op == OP_EQ)
        range->hi = wide_min(range->hi, other.hi - gap);
    if (!is_left || test->op == OP_EQ)
        range->lo = wide_max(range->lo, other.lo + gap);
    else if (is_unsigned)
        range->lo = wide_max(range->lo, 0);
}

static Range range_in(Scene scene, const Expr *expr)
{
    Range whole = range_of_type(expr->type), args[COUNT_OF(expr->args)] = {};
    if (expr->type > TYPE_I64 || expr->type <= TYPE_I1)
        return whole;
    if (expr->op == OP_CONST)
        return (Range){signed_value(expr), signed_value(expr)};
    for (unsigned i = 0; i < expr->count; i++)
        args[i] = range_in(scene, expr->args[i]);
    Range range = expr->op == OP_ANY ? range_of_unknown(scene, expr) : range_of_operation(expr, args);
    Range tested = range = range_within(range, whole) ? range : whole;
    if (expr->weight <= MOST_TESTED_WEIGHT && scene.lookups++ < MOST_LOOKUPS)
        for (const Guard *guard = scene.guard; guard; guard = guard->before)
            apply_test(scene, guard->condition, expr, &tested);
    return tested.lo <= tested.hi ? tested : range;
}

Range host_range(const Guard *guard, const Expr *expr)
{
    return range_in((Scene){guard, 0}, expr);
}
