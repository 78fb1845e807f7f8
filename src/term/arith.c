/* Division, choice and bitwise operations. */
#include "term/node.h"

enum { MOST_MASK_RUNS = 9 };

static Term atom_of(Terms *terms, TermKind kind, Term a, Term b, Range range)
{
    if (range.lo == range.hi && !wide_is_huge(range.lo))
        return term_const(terms, range.lo);
    return term_intern(terms, (struct Node){.kind = kind, .args = (Term[]){a, b}, .count = b ? 2 : 1, .range = range});
}

static bool is_choice_of_constants(Term a)
{
    return a->kind == TERM_ITE && term_is_const(a->args[1]) && term_is_const(a->args[2]);
}

/* a = unit * quotient + rest, where the quotient takes the monomials whose coefficient `unit` divides. */
static Division split_multiples(Terms *terms, Term a, Wide unit)
{
    Wide coefs[term_size(a) + 1];
    for (uint32_t i = 0; i < term_size(a); i++)
        coefs[i] = term_coef(a, i) % unit ? 0 : term_coef(a, i) / unit;
    Term quotient = term_with_coefs(terms, a, coefs, a->value / unit);
    return (Division){quotient, term_add_scaled(terms, a, -unit, quotient)};
}

static Range range_div(Range range, Wide divisor)
{
    return (Range){range.lo <= -WIDE_LIMIT ? range.lo : wide_div(range.lo, divisor),
                   range.hi >= WIDE_LIMIT ? range.hi : wide_div(range.hi, divisor)};
}

/* Finds a factor of `divisor`, above 1, with a = factor * quotient + rest and 0 <= rest < factor. Else 0. */
static Wide split_low_digit(Terms *terms, Term a, Wide divisor, Division *digits)
{
    Wide best = 0;
    for (uint32_t i = 0; i < term_size(a); i++) {
        Wide factor = wide_gcd(term_coef(a, i), divisor);
        if (factor == 1 || factor <= best)
            continue;
        Division split = split_multiples(terms, a, factor);
        Range carry = range_div(split.rest->range, factor);
        if (carry.lo != carry.hi)
            continue;
        best = factor;
        *digits =
            (Division){term_plus(terms, split.quotient, carry.lo), term_plus(terms, split.rest, -carry.lo * factor)};
    }
    return best;
}

Term term_div_by(Terms *terms, Term a, Wide divisor)
{
    if (divisor <= 1)
        return divisor == 1 ? a : terms->zero;
    Division split = split_multiples(terms, a, divisor), digits;
    Term rest = split.rest, part;
    Range range = range_div(rest->range, divisor);
    /* One form for each quotient: a positive first coefficient, and a constant that is a remainder. */
    if (range.lo != range.hi && term_coef(rest, 0) < 0)
        return term_sub(terms, split.quotient,
                        term_div_by(terms, term_plus(terms, term_scale(terms, rest, -1), divisor - 1), divisor));
    if (range.lo != range.hi && rest->value < 0)
        return term_add(terms, term_plus(terms, split.quotient, -1),
                        term_div_by(terms, term_plus(terms, rest, divisor), divisor));
    Wide factor = range.lo == range.hi ? 0 : split_low_digit(terms, rest, divisor, &digits);
    if (factor)
        part = term_div_by(terms, digits.quotient, divisor / factor);
    else if (rest->kind == TERM_DIV && term_is_const(rest->args[1]) &&
             !wide_is_huge(wide_mul(rest->args[1]->value, divisor)))
        part = term_div_by(terms, rest->args[0], rest->args[1]->value * divisor);
    else if (is_choice_of_constants(rest))
        part = term_ite(terms, rest->args[0], term_div_by(terms, rest->args[1], divisor),
                        term_div_by(terms, rest->args[2], divisor));
    else
        part = atom_of(terms, TERM_DIV, rest, term_const(terms, divisor), range);
    return term_add(terms, split.quotient, part);
}

/* The monomial with one factor MOD(x, m) replaced by x, if that changes coef * monomial by a multiple of `modulus`. */
static Term without_inner_mod(Terms *terms, Term monomial, Wide coef, Wide modulus)
{
    for (uint32_t i = 0; i < term_degree(monomial); i++) {
        Term atom = term_factor(monomial, i);
        if (atom->kind != TERM_MOD || !term_is_const(atom->args[1]) ||
            atom->args[1]->value % (modulus / wide_gcd(coef, modulus)))
            continue;
        Term inner = atom->args[0];
        if (wide_bits(coef) + wide_bits(modulus) > 100 && (term_content(inner) > INT32_MAX || inner->value))
            continue;
        return term_mul(terms, term_divide(terms, monomial, atom).quotient, inner);
    }
    return nullptr;
}

static Wide nearest_residue(Wide a, Wide modulus)
{
    Wide residue = wide_mod(a, modulus);
    return 2 * residue > modulus ? residue - modulus : residue;
}

Term term_congruent(Terms *terms, Term a, Wide modulus)
{
    Wide coefs[term_size(a) + 1];
    Term opened = terms->zero;
    bool changed = nearest_residue(a->value, modulus) != a->value;
    for (uint32_t i = 0; i < term_size(a); i++) {
        coefs[i] = nearest_residue(term_coef(a, i), modulus);
        Term inner = coefs[i] ? without_inner_mod(terms, term_monomial(a, i), coefs[i], modulus) : nullptr;
        if (inner) {
            opened = term_add_scaled(terms, opened, coefs[i], inner);
            coefs[i] = 0;
        }
        changed |= coefs[i] != term_coef(a, i);
    }
    if (!changed)
        return a;
    Term rest = term_with_coefs(terms, a, coefs, nearest_residue(a->value, modulus));
    return opened == terms->zero ? rest : term_congruent(terms, term_add(terms, rest, opened), modulus);
}

/* MOD(a, modulus) if the range of `a` lies between two multiples. Else nullptr. */
static Term mod_by_range(Terms *terms, Term a, Wide modulus)
{
    Range carry = range_div(a->range, modulus);
    return carry.lo == carry.hi ? term_plus(terms, a, -carry.lo * modulus) : nullptr;
}

Term term_mod_by(Terms *terms, Term a, Wide modulus)
{
    if (modulus <= 1)
        return modulus == 1 ? terms->zero : a;
    Term plain = mod_by_range(terms, a, modulus);
    if (!plain)
        plain = mod_by_range(terms, split_multiples(terms, a, modulus).rest, modulus);
    if (plain)
        return plain;
    a = term_congruent(terms, a, modulus);
    plain = mod_by_range(terms, a, modulus);
    if (plain)
        return plain;
    Division digits;
    Wide factor = split_low_digit(terms, a, modulus, &digits);
    if (factor)
        return term_add_scaled(terms, digits.rest, factor, term_mod_by(terms, digits.quotient, modulus / factor));
    if (is_choice_of_constants(a))
        return term_ite(terms, a->args[0], term_mod_by(terms, a->args[1], modulus),
                        term_mod_by(terms, a->args[2], modulus));
    return atom_of(terms, TERM_MOD, a, term_const(terms, modulus), (Range){0, modulus - 1});
}

Term term_wrap(Terms *terms, Term a, Range range)
{
    if (range_within(a->range, range))
        return a;
    return term_plus(terms, term_mod_by(terms, term_plus(terms, a, -range.lo), range.hi - range.lo + 1), range.lo);
}

/* Takes whole multiples of a positive monomial out of `a`, where that leaves the rest with a known sign. */
static Division split_symbolic_multiples(Terms *terms, Term a, Term b)
{
    if (b->range.lo >= 1 && term_size(b) == 1 && !b->value) {
        Division split = term_divide(terms, a, b);
        if (split.rest->range.lo >= 0)
            return split;
    }
    return (Division){terms->zero, a};
}

Term term_div(Terms *terms, Term a, Term b)
{
    if (term_is_const(b))
        return term_div_by(terms, a, b->value);
    Division split = split_symbolic_multiples(terms, a, b);
    Range range = range_div(split.rest->range, wide_max(b->range.lo, 1));
    range = (Range){wide_min(range.lo, 0), wide_max(range.hi, 0)};
    return term_add(terms, split.quotient, atom_of(terms, TERM_DIV, split.rest, b, range));
}

static bool divides_by_variable(Term atom)
{
    return (atom->kind == TERM_DIV || atom->kind == TERM_MOD) && !term_is_const(atom->args[1]) &&
           atom->args[1]->range.lo >= 1;
}

static uint32_t count_divisions(Term sum)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < term_size(sum); i++)
        for (uint32_t j = 0; j < term_degree(term_monomial(sum, i)); j++)
            count += divides_by_variable(term_factor(term_monomial(sum, i), j));
    return count;
}

/* In terms of quotients that are not nested: x % m is x - m * (x / m), and x / a / b is x / (a * b). */
static Term by_quotients(Terms *terms, Term atom)
{
    if (!divides_by_variable(atom))
        return atom;
    Term x = atom->args[0], m = atom->args[1], inner = x->kind == TERM_DIV ? by_quotients(terms, x) : x;
    bool is_nested = inner->kind == TERM_DIV && divides_by_variable(inner);
    Term quotient =
        is_nested ? term_div(terms, inner->args[0], term_mul(terms, inner->args[1], m)) : term_div(terms, inner, m);
    return atom->kind == TERM_DIV ? quotient : term_sub(terms, inner, term_mul(terms, m, quotient));
}

Term term_recomposed(Terms *terms, Term a)
{
    if (!(a->traits & TRAIT_NONLINEAR) || count_divisions(a) < 2)
        return a;
    Term sum = term_const(terms, term_constant(a));
    for (uint32_t i = 0; i < term_size(a); i++) {
        Term product = terms->one;
        for (uint32_t j = 0; j < term_degree(term_monomial(a, i)); j++)
            product = term_mul(terms, product, by_quotients(terms, term_factor(term_monomial(a, i), j)));
        sum = term_add_scaled(terms, sum, term_coef(a, i), product);
    }
    return count_divisions(sum) ? a : sum;
}

Term term_mod(Terms *terms, Term a, Term b)
{
    if (term_is_const(b))
        return term_mod_by(terms, a, b->value);
    a = split_symbolic_multiples(terms, a, b).rest;
    if (a->range.lo >= 0 && a->range.hi < b->range.lo)
        return a;
    Range range = {0, b->range.hi >= WIDE_LIMIT ? WIDE_LIMIT : wide_max(b->range.hi - 1, 0)};
    if (a->range.lo >= 0)
        range.hi = wide_min(range.hi, a->range.hi);
    return atom_of(terms, TERM_MOD, a, b, b->range.lo >= 1 ? range : range_union(range, a->range));
}

/* The range of `a` where `condition` holds. */
static Range range_given(Terms *terms, Term a, Term condition)
{
    Range range = a->range;
    if (condition->kind != TERM_GE || term_is_const(a))
        return range;
    /* The comparison may have lost a common factor. */
    Term sum = condition->args[0];
    for (Wide factor = term_content(a) < INT32_MAX ? term_content(a) : 1; factor; factor = factor > 1) {
        range.lo = wide_max(range.lo, term_add_scaled(terms, a, -factor, sum)->range.lo);
        range.hi = wide_min(range.hi, term_add_scaled(terms, a, factor, sum)->range.hi);
    }
    return range.lo <= range.hi ? range : a->range;
}

/* If `a` exceeds the other side by a multiple of some unit, their common remainder plus that many units. Else nullptr.
 */
static Term choice_of_multiples(Terms *terms, Term condition, Term a, Term gap)
{
    Wide unit = wide_gcd(term_content(gap), term_constant(gap));
    if (term_is_const(gap) || unit == 1)
        return nullptr;
    Division first = split_multiples(terms, a, unit);
    Term second = term_sub(terms, first.quotient, term_shrink(terms, gap, unit));
    return term_add_scaled(terms, first.rest, unit, term_ite(terms, condition, first.quotient, second));
}

Term term_ite(Terms *terms, Term condition, Term a, Term b)
{
    if (condition == terms->truth || a == b)
        return a;
    if (condition == terms->falsity)
        return b;
    Term otherwise = term_not(terms, condition);
    if (term_is_formula(a))
        return term_or(terms, term_and(terms, condition, a), term_and(terms, otherwise, b));
    if (otherwise->id < condition->id)
        return term_ite(terms, otherwise, b, a);
    if (a->kind == TERM_ITE && a->args[0] == condition)
        return term_ite(terms, condition, a->args[1], b);
    if (b->kind == TERM_ITE && b->args[0] == condition)
        return term_ite(terms, condition, a, b->args[2]);
    Term gap = term_sub(terms, a, b);
    if (term_is_const(gap) && !term_is_const(b) && condition->kind != TERM_GE)
        return term_add(terms, b, term_ite(terms, condition, gap, terms->zero));
    Range range = range_union(range_given(terms, a, condition), range_given(terms, b, otherwise));
    Term stepped = choice_of_multiples(terms, condition, a, gap);
    if (stepped && range_within(stepped->range, range))
        return stepped;
    return term_intern(terms,
                       (struct Node){.kind = TERM_ITE, .args = (Term[]){condition, a, b}, .count = 3, .range = range});
}

Term term_min(Terms *terms, Term a, Term b)
{
    return term_le(terms, b, a) == terms->truth ? b : term_ite(terms, term_le(terms, a, b), a, b);
}

Term term_max(Terms *terms, Term a, Term b)
{
    return term_le(terms, b, a) == terms->truth ? a : term_ite(terms, term_le(terms, a, b), b, a);
}

Term term_pow2(Terms *terms, Term a)
{
    Range exponent = {0, 63};
    if (term_is_const(a))
        exponent.lo = exponent.hi = wide_mod(a->value, 64);
    else if (range_within(a->range, exponent))
        exponent = a->range;
    return atom_of(terms, TERM_POW2, a, nullptr, (Range){WIDE_BIT(exponent.lo), WIDE_BIT(exponent.hi)});
}

typedef enum { BITWISE_AND, BITWISE_OR, BITWISE_XOR } Bitwise;

static Term bitwise(Terms *terms, Bitwise op, Term a, Term b);

/* Each run of equal bits in the mask keeps, sets, clears or flips one digit of `a`. nullptr if there are too many. */
static Term bitwise_with_mask(Terms *terms, Bitwise op, Term a, Wide mask)
{
    unsigned top = wide_bits(mask);
    Term result = terms->zero;
    for (unsigned start = 0, end = 0, runs = 0; start <= top; start = end) {
        if (++runs > MOST_MASK_RUNS && !term_is_const(a))
            return nullptr;
        bool set = (mask >> start) & 1;
        while (end <= top && ((mask >> end) & 1) == set)
            end++;
        if (!set && op == BITWISE_AND)
            continue;
        Term ones = term_const(terms, end > top ? -1 : WIDE_BIT(end - start) - 1);
        Term digit = term_div_by(terms, a, WIDE_BIT(start));
        if (end <= top)
            digit = term_mod_by(terms, digit, WIDE_BIT(end - start));
        if (set && op != BITWISE_AND)
            digit = op == BITWISE_OR ? ones : term_sub(terms, ones, digit);
        result = term_add_scaled(terms, result, WIDE_BIT(start), digit);
    }
    return result;
}

/* The largest power of two that divides `a`. */
static Wide alignment_of(Term a)
{
    Wide divisor = wide_gcd(term_content(a), a->value);
    return divisor & -divisor;
}

static Term bitwise_atom(Terms *terms, Bitwise op, Term a, Term b)
{
    if (op == BITWISE_OR)
        return term_sub(terms, term_add(terms, a, b), bitwise_atom(terms, BITWISE_AND, a, b));
    Range both = range_union(a->range, b->range), range = {-WIDE_LIMIT, WIDE_LIMIT};
    if (range_is_finite(both)) {
        Wide size = WIDE_BIT(wide_max(wide_bits(both.lo), wide_bits(both.hi)));
        range = (Range){both.lo < 0 ? -size : 0, size >= WIDE_LIMIT ? size : size - 1};
    }
    if (op == BITWISE_AND && a->range.lo >= 0)
        range = (Range){0, wide_min(range.hi, a->range.hi)};
    if (op == BITWISE_AND && b->range.lo >= 0)
        range = (Range){0, wide_min(range.hi, b->range.hi)};
    return atom_of(terms, op == BITWISE_AND ? TERM_BITAND : TERM_BITXOR, a->id < b->id ? a : b, a->id < b->id ? b : a,
                   range);
}

/* The rules that look at the shape of `b` alone. nullptr if none applies. */
static Term bitwise_by_shape(Terms *terms, Bitwise op, Term a, Term b)
{
    if (term_is_const(b))
        return bitwise_with_mask(terms, op, a, b->value);
    if (term_is_const(a))
        return nullptr;
    if (is_choice_of_constants(b))
        return term_ite(terms, b->args[0], bitwise(terms, op, a, b->args[1]), bitwise(terms, op, a, b->args[2]));
    Term size = term_plus(terms, b, 1);
    if (op == BITWISE_AND && term_size(size) == 1 && !size->value && term_monomial(size, 0)->kind == TERM_POW2 &&
        wide_is_power_of_two(term_coef(size, 0)))
        return term_mod(terms, a, size);
    Wide unit = alignment_of(b);
    if (unit == 1)
        return nullptr;
    Term high = bitwise(terms, op, term_div_by(terms, a, unit), term_shrink(terms, b, unit));
    return term_add_scaled(terms, op == BITWISE_AND ? terms->zero : term_mod_by(terms, a, unit), unit, high);
}

static Term bitwise(Terms *terms, Bitwise op, Term a, Term b)
{
    if (a == b)
        return op == BITWISE_XOR ? terms->zero : a;
    Range bit = {0, 1};
    if (range_within(a->range, bit) && range_within(b->range, bit)) {
        Term x = term_eq(terms, a, terms->one), y = term_eq(terms, b, terms->one);
        Term if_x = op == BITWISE_AND ? y : term_not(terms, y);
        Term set =
            op == BITWISE_OR ? term_or(terms, x, y) : term_ite(terms, x, if_x, op == BITWISE_AND ? terms->falsity : y);
        return term_ite(terms, set, terms->one, terms->zero);
    }
    Term result = bitwise_by_shape(terms, op, a, b);
    if (!result)
        result = bitwise_by_shape(terms, op, b, a);
    return result ? result : bitwise_atom(terms, op, a, b);
}

Term term_bitand(Terms *terms, Term a, Term b)
{
    return bitwise(terms, BITWISE_AND, a, b);
}

Term term_bitor(Terms *terms, Term a, Term b)
{
    return bitwise(terms, BITWISE_OR, a, b);
}

Term term_bitxor(Terms *terms, Term a, Term b)
{
    return bitwise(terms, BITWISE_XOR, a, b);
}
