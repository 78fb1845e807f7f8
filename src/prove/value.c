/* The terms of pure instructions. */
#include "prove/divide.h"
#include "prove/walker.h"

/* Past these sizes a product is an unknown function of its operands, as in a hash. */
enum { MOST_MONOMIALS = 96, MOST_DEGREE = 8, FUNCTION_KEY_BITS = 8 };

Range walker_range(const Walker *walker, ValueId value)
{
    unsigned bits = type_bits(walker->kernel->insts.items[value].type);
    return range_of_bits(bits ? bits : 64, bits == 1 || walker->slice.reads_unsigned[value]);
}

Term walker_value(Walker *walker, ValueId value)
{
    Term term = walker->values[value];
    if (!term) {
        term = walker_unknown(walker, walker_range(walker, value), TRAIT_THREAD);
        return walker->kernel->insts.items[value].type == TYPE_I1 ? term_eq(walker->terms, term, walker->terms->one)
                                                                  : term;
    }
    for (uint32_t i = 0; term->kind == TERM_APPLY && i < walker->pins.count; i++)
        if (walker->pins.items[i].application == term && term_includes(walker->guard, walker->pins.items[i].guard))
            return walker->pins.items[i].value;
    return term;
}

Term walker_bits(Walker *walker, ValueId value)
{
    Term term = walker_value(walker, value);
    return term_is_formula(term) ? term_ite(walker->terms, term, walker->terms->one, walker->terms->zero) : term;
}

Term walker_typed(Walker *walker, Term bits)
{
    if (walker_inst(walker)->type != TYPE_I1)
        return bits;
    return term_eq(walker->terms, term_mod_by(walker->terms, bits, 2), walker->terms->one);
}

static bool is_known(const Walker *walker, Term claim)
{
    return summary_implies(walker->summary, walker->guard, claim);
}

static bool is_below(Walker *walker, Term term, unsigned bits)
{
    Term claim = term_lt(walker->terms, term, term_const(walker->terms, WIDE_BIT(bits)));
    bool is_index =
        walker->slice.need[walker->at] == NEED_INDEX || (op_flags(walker_inst(walker)->op) & (OPF_READS | OPF_WRITES));
    /* Cases seldom tame a product of free inputs, so there a size limit comes before them. */
    if (summary_shows(walker->summary, walker->guard, claim,
                      term->traits & TRAIT_NONLINEAR ? EFFORT_LINEAR : EFFORT_GLANCE))
        return true;
    return (walker->with_size_limits && is_index && summary_limit(walker->summary, walker->guard, term, bits)) ||
           is_known(walker, claim);
}

static bool is_at_least_minus(Walker *walker, Term term, unsigned bits)
{
    return is_below(walker, term_plus(walker->terms, term_scale(walker->terms, term, -1), -1), bits);
}

bool walker_fits(Walker *walker, Term term, unsigned bits, bool is_unsigned)
{
    Limits before = summary_save_limits(walker->summary);
    bool fits = (is_unsigned ? is_known(walker, term_nonnegative(walker->terms, term))
                             : is_at_least_minus(walker, term, bits - 1)) &&
                is_below(walker, term, bits - !is_unsigned);
    if (!fits)
        walker->summary->limits = before;
    return fits;
}

static Term read_anew(Walker *walker, Term term, unsigned bits, bool is_unsigned)
{
    Terms *terms = walker->terms;
    Range range = range_of_bits(bits, is_unsigned);
    Term wrapped = term_wrap(terms, term, range), simple = term_congruent(terms, term, WIDE_BIT(bits));
    bool hopeless =
        walker->slice.need[walker->at] != NEED_INDEX && !(op_flags(walker_inst(walker)->op) & (OPF_READS | OPF_WRITES));
    if (term_is_const(wrapped) || hopeless || (term->traits & (TRAIT_ADDRESS | TRAIT_PLACEHOLDER)))
        return wrapped;
    if (range_within(simple->range, range) || walker_fits(walker, simple, bits, is_unsigned))
        return simple;
    if (simple != term && walker_fits(walker, term, bits, is_unsigned))
        return term;
    /* A product that may be negative is far easier as a choice than as a remainder. */
    if (is_unsigned && (simple->traits & TRAIT_NONLINEAR) && walker_fits(walker, simple, bits, false))
        return term_add(
            terms, simple,
            term_ite(terms, term_nonnegative(terms, simple), terms->zero, term_const(terms, WIDE_BIT(bits))));
    return wrapped;
}

typedef struct Reading {
    const struct Reading *older;
    Term guard, result;
    unsigned bits;
    bool is_unsigned;
} Reading;

Term walker_read(Walker *walker, Term term, unsigned bits, bool is_unsigned)
{
    term = term_recomposed(walker->terms, term);
    if (range_within(term->range, range_of_bits(bits, is_unsigned)))
        return term;
    const Reading *known = term_map_get(&walker->readings, term);
    for (const Reading *reading = known; reading; reading = reading->older)
        if (reading->bits == bits && reading->is_unsigned == is_unsigned &&
            term_includes(walker->guard, reading->guard) &&
            (reading->guard == walker->guard || reading->result == term))
            return reading->result;
    Reading reading = {known, walker->guard, read_anew(walker, term, bits, is_unsigned), bits, is_unsigned};
    if (walker->slice.need[walker->at] == NEED_INDEX || reading.result == term)
        term_map_put(walker->arena, &walker->readings, term, arena_copy(walker->arena, &reading, sizeof reading));
    return reading.result;
}

static unsigned operand_bits(const Walker *walker, unsigned i)
{
    return type_bits(walker->kernel->insts.items[walker_inst(walker)->args[i]].type);
}

Term walker_operand(Walker *walker, unsigned i, bool is_unsigned)
{
    return walker_read(walker, walker_bits(walker, walker_inst(walker)->args[i]), operand_bits(walker, i), is_unsigned);
}

/* Some function of the operands, which is the same for every instruction of this kind. */
static Term function_of_operands(Walker *walker, Range range)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Term args[INST_MAX_ARGS];
    Wide key = inst->op == OP_OPAQUE ? walker->at : inst->imm;
    uint8_t parts[] = {inst->op,        inst->sub,    inst->type,
                       inst->arg_count, range.lo < 0, walker->kernel->insts.items[inst->args[0]].type};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = (key << FUNCTION_KEY_BITS) + parts[i];
    for (unsigned i = 0; i < inst->arg_count; i++)
        args[i] = walker_bits(walker, inst->args[i]);
    const Symbol *symbol = term_map_get(&walker->functions, term_const(terms, key));
    if (!symbol) {
        symbol = terms_symbol(terms, (Symbol){.name = op_name(inst->op), .range = range, .traits = TRAIT_UNKNOWN});
        term_map_put(walker->arena, &walker->functions, term_const(terms, key), symbol);
    }
    return term_apply(terms, symbol, args, inst->arg_count);
}

static Term opaque(Walker *walker)
{
    return function_of_operands(walker, walker_range(walker, walker->at));
}

/* `value` where `defined` holds; elsewhere the result is unspecified. */
static Term if_defined(Walker *walker, Term defined, Term value)
{
    if (is_known(walker, defined))
        return value;
    const Inst *inst = walker_inst(walker);
    Term operands[] = {walker_bits(walker, inst->args[0]), walker_bits(walker, inst->args[1])};
    return term_ite(walker->terms, defined, value,
                    walker_unknown_of(walker, walker_range(walker, walker->at), operands, COUNT_OF(operands)));
}

static uint32_t degree_of(Term term)
{
    uint32_t degree = 0;
    for (uint32_t i = 0; i < term_size(term); i++)
        degree = (uint32_t)wide_max(degree, term_degree(term_monomial(term, i)));
    return degree;
}

static Wide largest_coef(Term term)
{
    Wide largest = wide_abs(term_constant(term));
    for (uint32_t i = 0; i < term_size(term); i++)
        largest = wide_max(largest, wide_abs(term_coef(term, i)));
    return largest;
}

static Term tamed(Walker *walker, Term term)
{
    unsigned bits = type_bits(walker_inst(walker)->type);
    if (term_size(term) > MOST_MONOMIALS)
        return opaque(walker);
    return largest_coef(term) > WIDE_BIT(bits - 1) ? term_congruent(walker->terms, term, WIDE_BIT(bits)) : term;
}

/* Writes x - (x / m) * m as x % m, whose range is plain. `subtracted` has the quotient as a factor. */
static Term with_remainder(Terms *terms, Term difference, Term subtracted)
{
    Term monomial = term_size(subtracted) == 1 ? term_monomial(subtracted, 0) : terms->one;
    for (uint32_t i = 0; i < term_degree(monomial); i++) {
        Term quotient = term_factor(monomial, i);
        if (quotient->kind != TERM_DIV || term_is_const(quotient->args[1]))
            continue;
        Term rest = term_sub(terms, quotient->args[0], term_mul(terms, quotient, quotient->args[1]));
        if (rest == difference)
            return term_mod(terms, quotient->args[0], quotient->args[1]);
    }
    return difference;
}

static Term multiply(Walker *walker, Term a, Term b)
{
    if (term_size(a) * term_size(b) > MOST_MONOMIALS || degree_of(a) + degree_of(b) > MOST_DEGREE ||
        wide_bits(largest_coef(a)) + wide_bits(largest_coef(b)) > 110)
        return opaque(walker);
    return tamed(walker, term_mul(walker->terms, a, b));
}

/* Whether to take the value as it is, or negated. At 0 either will do. */
static Term sign_test(const Walker *walker, Term value)
{
    Term is_plain = term_nonnegative(walker->terms, value);
    if (value->range.lo < 0 && value->range.hi <= 0)
        return walker->terms->falsity;
    return is_known(walker, is_plain) ? walker->terms->truth : is_plain;
}

/* C rounds toward zero, and its remainder has the sign of the dividend. */
static Term divide(Walker *walker, bool is_unsigned, bool remainder)
{
    Terms *terms = walker->terms;
    Term a = walker_operand(walker, 0, is_unsigned), b = walker_operand(walker, 1, is_unsigned);
    Term (*op)(Terms *, Term, Term) = remainder ? term_mod : term_div;
    Term a_plain = is_unsigned ? terms->truth : sign_test(walker, a),
         b_plain = is_unsigned ? terms->truth : sign_test(walker, b);
    Term size = term_ite(terms, b_plain, b, term_scale(terms, b, -1)), result = op(terms, a, size);
    if (a_plain != terms->truth)
        result = term_ite(terms, a_plain, result, term_scale(terms, op(terms, term_scale(terms, a, -1), size), -1));
    if (!remainder)
        result = term_ite(terms, b_plain, result, term_scale(terms, result, -1));
    return if_defined(walker, term_ne(terms, b, terms->zero), result);
}

/* The multiplier stands in for a divisor that is not passed. The sum overflows for a dividend of 2^31 or more. */
static Term fast_quotient(Walker *walker, FastDivision fast)
{
    Terms *terms = walker->terms;
    Term dividend = walker_bits(walker, fast.dividend);
    Term divisor = term_wrap(terms, walker->summary->inputs.params[fast.has_divisor ? fast.divisor : fast.multiplier],
                             range_of_bits(32, true));
    dividend = walker_read(walker, dividend, 32, true);
    Term is_small =
        is_below(walker, dividend, 31) ? terms->truth : term_lt(terms, dividend, term_const(terms, WIDE_BIT(31)));
    return if_defined(walker, term_and(terms, is_small, term_lt(terms, terms->zero, divisor)),
                      term_div(terms, dividend, divisor));
}

/* A count that is a choice, as min(n, 24) is, gives a choice of quotients, and one has a constant divisor. */
static Term shifted_right(Walker *walker, Term value, Term count)
{
    Terms *terms = walker->terms;
    Term choice = term_size(count) == 1 ? term_monomial(count, 0) : count, power = term_pow2(terms, count);
    if (choice->kind == TERM_ITE && (term_is_const(choice->args[1]) || term_is_const(choice->args[2])))
        return term_ite(terms, choice->args[0],
                        term_div(terms, value, term_pow2(terms, term_replace(terms, count, choice, choice->args[1]))),
                        term_div(terms, value, term_pow2(terms, term_replace(terms, count, choice, choice->args[2]))));
    bool may_vanish =
        value->kind == TERM_ITE && (value->traits & TRAIT_BITWISE) && value->range.lo >= 0 && term_is_const(count);
    return may_vanish && is_known(walker, term_lt(terms, value, power)) ? terms->zero : term_div(terms, value, power);
}

static Term shift(Walker *walker)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    FastDivision fast =
        walker->summary->inputs.divides_fast ? find_fast_division(walker->kernel, inst) : (FastDivision){};
    if (fast.dividend)
        return fast_quotient(walker, fast);
    Term count = walker_operand(walker, 1, true);
    Term result = inst->op == OP_SHL ? multiply(walker, walker_bits(walker, inst->args[0]), term_pow2(terms, count))
                                     : shifted_right(walker, walker_operand(walker, 0, inst->op == OP_LSHR), count);
    return if_defined(walker, term_lt(terms, count, term_const(terms, type_bits(inst->type))), result);
}

/* A mask that keeps all but a value's top bits is an index's if it changes nothing, as in a 24-bit multiply. */
static Term bitwise(Walker *walker)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Term a = walker_value(walker, inst->args[0]), b = walker_value(walker, inst->args[1]);
    if (inst->type == TYPE_I1 && inst->op == OP_XOR)
        return term_ne(terms, a, b);
    if (inst->type == TYPE_I1)
        return (inst->op == OP_AND ? term_and : term_or)(terms, a, b);
    if (term_size(a) + term_size(b) > MOST_MONOMIALS / 4 || !range_is_finite(range_union(a->range, b->range)))
        return opaque(walker);
    Term gap = term_sub(terms, a, b);
    if (inst->op == OP_AND && gap == terms->one) {
        a = walker_operand(walker, 0, true);
        b = term_plus(terms, a, -1);
    } else if (inst->op == OP_AND && term_is_const(b) && wide_is_power_of_two(b->value + 1) && b->value >= UINT16_MAX &&
               walker->slice.need[walker->at] == NEED_INDEX &&
               is_known(walker, term_in(terms, a, (Range){0, b->value}))) {
        return a;
    }
    if (inst->op == OP_AND)
        return term_bitand(terms, a, b);
    return tamed(walker, (inst->op == OP_OR ? term_bitor : term_bitxor)(terms, a, b));
}

static Term compare_integers(Walker *walker, Term a, Term b, unsigned bits, Op op)
{
    Terms *terms = walker->terms;
    bool is_equality = op == OP_EQ || op == OP_NE, is_unsigned = op == OP_ULT || op == OP_ULE;
    if (is_equality) {
        Term gap = term_sub(terms, a, b);
        if (!range_within(gap->range, (Range){1 - WIDE_BIT(bits), WIDE_BIT(bits) - 1})) {
            is_unsigned = a->range.lo >= 0 && b->range.lo >= 0;
            gap = term_sub(terms, walker_read(walker, a, bits, is_unsigned), walker_read(walker, b, bits, is_unsigned));
        }
        return op == OP_EQ ? term_is_zero(terms, gap) : term_ne(terms, gap, terms->zero);
    }
    a = walker_read(walker, a, bits, is_unsigned);
    b = walker_read(walker, b, bits, is_unsigned);
    return op == OP_ULT || op == OP_SLT ? term_lt(terms, a, b) : term_le(terms, a, b);
}

/* Pointers into one object compare as their offsets do, and one into an object is null only if the object is. */
static Term compare(Walker *walker)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Term a = walker_bits(walker, inst->args[0]), b = walker_bits(walker, inst->args[1]);
    Term a_base = walker_base(a), b_base = walker_base(b);
    unsigned bits = operand_bits(walker, 0);
    bool is_equality = inst->op == OP_EQ || inst->op == OP_NE;
    if (bits == 64 && is_equality && ((a_base && b == terms->zero) || (b_base && a == terms->zero)))
        return compare_integers(walker, a_base ? a_base : b_base, terms->zero, bits, inst->op);
    if (bits < 64 || !a_base || a_base != b_base)
        return compare_integers(walker, a, b, bits, inst->op);
    Op op = inst->op == OP_ULT || inst->op == OP_ULE ? (Op)(inst->op + OP_SLT - OP_ULT) : inst->op;
    return compare_integers(walker, term_sub(terms, a, a_base), term_sub(terms, b, a_base), bits, op);
}

static Term special(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    const Summary *summary = walker->summary;
    switch ((Special)inst->sub) {
    case SPECIAL_LOCAL_ID: return summary->local_id[inst->imm];
    case SPECIAL_GROUP_ID: return summary->group_id[inst->imm];
    case SPECIAL_LOCAL_SIZE: return summary->inputs.local_size[inst->imm];
    case SPECIAL_NUM_GROUPS: return summary->inputs.num_groups[inst->imm];
    case SPECIAL_GLOBAL_OFFSET: return term_const(walker->terms, summary->problem->global_offset[inst->imm]);
    case SPECIAL_WORK_DIM: return summary->inputs.work_dim;
    default: return term_const(walker->terms, summary->inputs.warp_size);
    }
}

static Term any_value(Walker *walker)
{
    Symbol symbol = {.range = walker_range(walker, walker->at), .role = ROLE_CHOICE, .index = walker->at};
    return walker_apply(walker, walker_symbol(walker, symbol), nullptr, walker->nest, TRAIT_THREAD);
}

static Term high_half(Walker *walker, bool is_unsigned)
{
    unsigned bits = type_bits(walker_inst(walker)->type);
    Term a = walker_operand(walker, 0, is_unsigned), b = walker_operand(walker, 1, is_unsigned);
    if (bits > 32 || term_size(a) * term_size(b) > MOST_MONOMIALS || degree_of(a) + degree_of(b) > MOST_DEGREE)
        return opaque(walker);
    return term_div_by(walker->terms, term_mul(walker->terms, a, b), WIDE_BIT(bits));
}

/* Counting the votes of the lanes below is how a warp hands out slots. */
static Term count_ones(Walker *walker, Term a)
{
    Terms *terms = walker->terms;
    bool is_prefix = a->kind == TERM_MOD && a->args[1]->kind == TERM_POW2 &&
                     range_within(a->args[1]->args[0]->range, (Range){0, 32});
    Term args[] = {term_wrap(terms, is_prefix ? a->args[0] : a, range_of_bits(32, true)),
                   is_prefix ? a->args[1]->args[0] : term_const(terms, 32)};
    Term ones = term_apply(terms, walker->summary->ones_below, args, 2);
    walker_define(walker, ones, terms->truth, term_le(terms, ones, args[1]));
    return ones;
}

static Term count_bits(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    unsigned bits = type_bits(inst->type);
    Term a = walker_bits(walker, inst->args[0]);
    if (!term_is_const(a))
        return inst->op == OP_POPCOUNT && bits == 32 ? count_ones(walker, a)
                                                     : function_of_operands(walker, (Range){0, bits});
    uint64_t value = (uint64_t)wide_mod(a->value, WIDE_BIT(bits));
    if (inst->op == OP_POPCOUNT)
        return term_const(walker->terms, __builtin_popcountll(value));
    if (inst->op == OP_CLZ)
        return term_const(walker->terms, bits - wide_bits(value));
    return term_const(walker->terms, value ? __builtin_ctzll(value) : (int)bits);
}

static Term extremum(Walker *walker, Op op)
{
    bool is_unsigned = op == OP_UMIN || op == OP_UMAX;
    Term a = walker_operand(walker, 0, is_unsigned), b = walker_operand(walker, 1, is_unsigned);
    return (op == OP_UMIN || op == OP_SMIN ? term_min : term_max)(walker->terms, a, b);
}

static Term compute_bits(Walker *walker)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Term a = inst->arg_count > 0 ? walker_bits(walker, inst->args[0]) : nullptr;
    Term b = inst->arg_count > 1 ? walker_bits(walker, inst->args[1]) : nullptr;
    switch (inst->op) {
    case OP_CONST: return term_const(terms, wide_wrap(inst->imm, range_of_bits(type_bits(inst->type), false)));
    case OP_PARAM: return walker->summary->inputs.params[inst->imm];
    case OP_OBJECT: return walker->summary->inputs.addresses[inst->imm];
    case OP_SPECIAL: return special(walker);
    case OP_UNDEF:
    case OP_ANY: return any_value(walker);
    case OP_ACTIVE_MASK: return walker_unknown(walker, range_of_bits(32, true), TRAIT_THREAD);
    case OP_ADD:
    case OP_PTRADD: return tamed(walker, term_add(terms, a, b));
    case OP_SUB: return tamed(walker, with_remainder(terms, term_sub(terms, a, b), b));
    case OP_MUL: return multiply(walker, a, b);
    case OP_UDIV:
    case OP_UREM: return divide(walker, true, inst->op == OP_UREM);
    case OP_SDIV:
    case OP_SREM: return divide(walker, false, inst->op == OP_SREM);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift(walker);
    case OP_UMIN:
    case OP_SMIN:
    case OP_UMAX:
    case OP_SMAX: return extremum(walker, inst->op);
    case OP_UMULHI:
    case OP_SMULHI: return high_half(walker, inst->op == OP_UMULHI);
    case OP_POPCOUNT:
    case OP_CLZ:
    case OP_CTZ: return count_bits(walker);
    case OP_ZEXT:
    case OP_SEXT: return walker_operand(walker, 0, inst->op == OP_ZEXT);
    case OP_TRUNC:
        return range_within(a->range,
                            (Range){-WIDE_BIT(type_bits(inst->type) - 1), WIDE_BIT(type_bits(inst->type)) - 1})
                   ? a
                   : term_congruent(terms, a, WIDE_BIT(type_bits(inst->type)));
    case OP_BITCAST: return a;
    default: return opaque(walker);
    }
}

Term walker_compute(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    Term symmetric = walker_butterfly(walker);
    if (symmetric)
        return symmetric;
    if (op_is_comparison(inst->op))
        return compare(walker);
    if (inst->op == OP_AND || inst->op == OP_OR || inst->op == OP_XOR)
        return bitwise(walker);
    if (inst->op == OP_SELECT)
        return term_ite(walker->terms, walker_value(walker, inst->args[0]), walker_value(walker, inst->args[1]),
                        walker_value(walker, inst->args[2]));
    return walker_typed(walker, compute_bits(walker));
}
