/* Symbolic upper bounds, and the size limits that come from them.
 *
 * A bound is found by eliminating the newest atom that is no input, with a fact that bounds it, until only inputs
 * are left. It is a polynomial with positive coefficients in the magnitudes of inputs, so it grows with each. */
#include "prove/inputs.h"

enum { MOST_STEPS = 300, MOST_FACTS = 96 };

typedef struct {
    Summary *summary;
    Terms *terms;
    Term guard;
    Term facts[MOST_FACTS]; /* each is at least 0 */
    uint32_t fact_count, steps;
    Wide ceiling; /* a bound that even modest inputs take past this is no use */
} Bounder;

static bool is_input(Term atom)
{
    if (atom->kind != TERM_APPLY)
        return false;
    Role role = atom->symbol->role;
    return role == ROLE_PARAM || role == ROLE_LOCAL_SIZE || role == ROLE_NUM_GROUPS || role == ROLE_TICKET ||
           (role == ROLE_CONTENT && atom->symbol->bytes >= 4);
}

static Wide stated_size(const Summary *summary, const Symbol *size)
{
    uint32_t input = size->index + (size->role == ROLE_NUM_GROUPS ? INPUT_NUM_GROUPS : INPUT_LOCAL_SIZE);
    bool is_bounded = size->range.hi < inputs_largest_size(summary->kernel, size->role == ROLE_NUM_GROUPS, size->index);
    /* At a site, a bound may come only from the type of what the host computes. */
    return is_bounded && !(summary->problem->left_open && summary->problem->left_open[input]) ? size->range.hi
                                                                                              : size->range.lo;
}

/* The magnitude that the input must be able to reach: all that its stated bounds allow. */
static Wide stated_magnitude(const Summary *summary, Term input)
{
    const Symbol *symbol = input->symbol;
    if (symbol->role == ROLE_LOCAL_SIZE || symbol->role == ROLE_NUM_GROUPS)
        return stated_size(summary, symbol);
    unsigned bits = 8 * symbol->bytes;
    bool open_above = symbol->range.hi == WIDE_BIT(bits) - 1 || symbol->range.hi == WIDE_BIT(bits - 1) - 1 ||
                      (symbol->is_negated && symbol->range.hi == WIDE_BIT(bits - 1));
    if (bits < 32)
        return wide_max(symbol->range.hi, -symbol->range.lo);
    Wide below = symbol->range.lo == -WIDE_BIT(bits - 1) ? 0 : wide_abs(symbol->range.lo);
    return wide_max(open_above ? 0 : wide_abs(symbol->range.hi), below);
}

static Term magnitude_of_input(Bounder *bounder, Term input)
{
    Terms *terms = bounder->terms;
    const Symbol *symbol = input->symbol;
    Term key = term_apply(terms, symbol, nullptr, 0), magnitude = term_map_get(&bounder->summary->magnitudes, key);
    if (magnitude)
        return magnitude;
    const char *name = arena_printf(terms->arena, symbol->role == ROLE_CONTENT ? "%s[...]" : "%s", symbol->name);
    magnitude =
        term_variable(terms, (Symbol){.name = symbol->range.lo < 0 ? arena_printf(terms->arena, "|%s|", name) : name,
                                      .range = {stated_magnitude(bounder->summary, input), WIDE_BIT(65)},
                                      .role = ROLE_MAGNITUDE});
    term_map_put(terms->arena, &bounder->summary->magnitudes, key, magnitude);
    term_map_put(terms->arena, &bounder->summary->magnitudes, magnitude, input);
    return magnitude;
}

/* The bound where each input is as large as was stated, and those without a stated bound are modest. */
static Wide modest_value(Term bound)
{
    Wide total = term_constant(bound);
    for (uint32_t i = 0; i < term_size(bound); i++) {
        Term monomial = term_monomial(bound, i);
        Wide value = term_coef(bound, i);
        for (uint32_t j = 0; j < term_degree(monomial); j++)
            value = wide_mul(value, wide_max(term_factor(monomial, j)->range.lo, j ? 2 : 64));
        total = wide_clamp(total + value);
    }
    return total;
}

static Term useful(const Bounder *bounder, Term bound)
{
    return bound && modest_value(bound) < bounder->ceiling ? bound : nullptr;
}

static Term bound_sum(Bounder *bounder, Term a, Term b)
{
    return a && b ? useful(bounder, term_add(bounder->terms, a, b)) : nullptr;
}

static Term bound_product(Bounder *bounder, Term a, Term b)
{
    if (!a || !b)
        return nullptr;
    Term positive_a = term_plus(bounder->terms, a, wide_max(-term_constant(a), 0));
    Term positive_b = term_plus(bounder->terms, b, wide_max(-term_constant(b), 0));
    return useful(bounder, term_mul(bounder->terms, positive_a, positive_b));
}

/* The part of a - b with positive coefficients. */
static Term excess_over(Terms *terms, Term a, Term b)
{
    Term gap = term_sub(terms, a, b);
    Wide coefs[term_size(gap) + 1];
    for (uint32_t i = 0; i < term_size(gap); i++)
        coefs[i] = wide_max(term_coef(gap, i), 0);
    return term_with_coefs(terms, gap, coefs, wide_max(term_constant(gap), 0));
}

Term bound_covering(Terms *terms, Term a, Term b)
{
    return term_add(terms, b, excess_over(terms, a, b));
}

static Term bound_max(Bounder *bounder, Term a, Term b)
{
    return a && b ? useful(bounder, bound_covering(bounder->terms, a, b)) : nullptr;
}

static Term upper(Bounder *bounder, Term term);

static Term magnitude(Bounder *bounder, Term term)
{
    Term above = upper(bounder, term);
    if (!above || term->range.lo >= 0)
        return above;
    return bound_max(bounder, above, upper(bounder, term_scale(bounder->terms, term, -1)));
}

static bool is_inner(Term atom, Term other)
{
    bool varies = atom->traits & TRAITS_VARYING;
    return varies != !!(other->traits & TRAITS_VARYING) ? varies : atom->id > other->id;
}

/* The newest atom that is no input, of those that vary if there are any. nullptr if there is none. */
static Term innermost_atom(Term term)
{
    Term newest = nullptr;
    for (uint32_t i = 0; i < term_size(term); i++) {
        Term monomial = term_monomial(term, i);
        for (uint32_t j = 0; j < term_degree(monomial); j++) {
            Term atom = term_factor(monomial, j);
            if (!is_input(atom) && (!newest || is_inner(atom, newest)))
                newest = atom;
        }
    }
    return newest;
}

static Term upper_of_inputs(Bounder *bounder, Term term)
{
    Terms *terms = bounder->terms;
    Term bound = term_const(terms, term_constant(term));
    for (uint32_t i = 0; i < term_size(term); i++) {
        Term monomial = term_monomial(term, i), size = terms->one;
        Wide coef = term_coef(term, i);
        if (range_scale(monomial->range, coef).hi <= 0)
            continue;
        for (uint32_t j = 0; j < term_degree(monomial); j++)
            size = term_mul(terms, size, magnitude_of_input(bounder, term_factor(monomial, j)));
        bound = term_add_scaled(terms, bound, wide_abs(coef), size);
    }
    return useful(bounder, bound);
}

static bool is_nonnegative(const Bounder *bounder, Term term)
{
    return summary_shows(bounder->summary, bounder->guard, term_nonnegative(bounder->terms, term), EFFORT_LINEAR);
}

/* What the atom's own kind says of it: terms that are at least 0. */
static uint32_t own_facts(const Bounder *bounder, Term atom, Term facts[static 3])
{
    Terms *terms = bounder->terms;
    const Inputs *inputs = &bounder->summary->inputs;
    if (atom->kind == TERM_APPLY && (atom->symbol->role == ROLE_LOCAL_ID || atom->symbol->role == ROLE_GROUP_ID)) {
        Term size =
            (atom->symbol->role == ROLE_LOCAL_ID ? inputs->local_size : inputs->num_groups)[atom->symbol->index];
        facts[0] = term_plus(terms, term_sub(terms, size, atom), -1);
        return 1;
    }
    if ((atom->kind != TERM_DIV && atom->kind != TERM_MOD) ||
        !is_nonnegative(bounder, term_plus(terms, atom->args[1], -1)))
        return 0;
    Term a = atom->args[0], b = atom->args[1];
    if (atom->kind == TERM_MOD) {
        facts[0] = term_plus(terms, term_sub(terms, b, atom), -1);
        facts[1] = atom;
        facts[2] = term_sub(terms, a, atom);
        return is_nonnegative(bounder, a) ? 3 : 2;
    }
    facts[0] = term_sub(terms, a, term_mul(terms, b, atom));
    facts[1] = term_plus(terms, term_sub(terms, b, facts[0]), -1);
    return 2;
}

/* A bound on x, given that weight * x <= most and that the weight is at least 1. `most` if that does not divide. */
static Term bound_over(Bounder *bounder, Term most, Term weight)
{
    Terms *terms = bounder->terms;
    Term monomial = term_monomial(weight, 0);
    bool is_exact = term_size(weight) == 1 && !term_constant(weight) && !innermost_atom(weight) &&
                    !(weight->traits & (TRAIT_DATA | TRAIT_UNKNOWN));
    Term size =
        is_exact && term_coef(weight, 0) > 0 && monomial->range.lo >= 0 ? upper_of_inputs(bounder, weight) : nullptr;
    if (!size || term_is_const(size))
        return most;
    Division parts = term_divide(terms, most, size);
    return term_is_const(parts.rest) && parts.rest->value <= 0 && !term_is_const(parts.quotient)
               ? term_plus(terms, parts.quotient, -(parts.rest->value < 0))
               : most;
}

/* term = slope * atom + rest, and a fact is at least 0: adding a multiple of it cancels the atom. */
static Term upper_by_fact(Bounder *bounder, Term term, Term atom, Term slope, Term fact)
{
    Terms *terms = bounder->terms;
    Division parts = term_divide(terms, fact, atom);
    Term weight = term_scale(terms, parts.quotient, -1), times = nullptr;
    if (weight == terms->zero || innermost_atom(fact) != atom)
        return nullptr;
    if (term_is_const(weight) && wide_gcd(term_content(slope), term_constant(slope)) % weight->value == 0)
        times = term_shrink(terms, term_scale(terms, slope, weight->value < 0 ? -1 : 1), wide_abs(weight->value));
    else if (!term_is_const(weight) && term_divide(terms, slope, weight).rest == terms->zero)
        times = term_divide(terms, slope, weight).quotient;
    if (times)
        return is_nonnegative(bounder, times) ? upper(bounder, term_add(terms, term, term_mul(terms, times, fact)))
                                              : nullptr;
    /* With weight * atom <= rest and a weight of at least 1, the atom is at most the larger of `rest` and 0. */
    if (!term_is_const(slope))
        return nullptr;
    Wide sign = slope->value > 0 ? 1 : -1;
    if (!is_nonnegative(bounder, term_plus(terms, term_scale(terms, weight, sign), -1)))
        return nullptr;
    Term most = upper(bounder, parts.rest);
    if (most && term_is_const(weight)) {
        Wide coefs[term_size(most) + 1];
        most = term_scale(terms, most, wide_abs(slope->value));
        for (uint32_t i = 0; i < term_size(most); i++)
            coefs[i] = wide_div_up(term_coef(most, i), wide_abs(weight->value));
        most = term_with_coefs(terms, most, coefs, wide_div_up(term_constant(most), wide_abs(weight->value)));
    } else {
        Term over = most ? bound_over(bounder, most, term_scale(terms, weight, sign)) : nullptr;
        most = over != most ? term_scale(terms, over, wide_abs(slope->value))
                            : bound_product(bounder, most, term_const(terms, wide_abs(slope->value)));
    }
    return most ? bound_sum(bounder, most, upper(bounder, term_sub(terms, term, term_mul(terms, slope, atom))))
                : nullptr;
}

static void learn(Bounder *bounder, Term formula)
{
    for (uint32_t i = term_next_bound(formula, 0);
         i < term_conjunct_count(formula) && bounder->fact_count + 2 <= MOST_FACTS;
         i = term_next_bound(formula, i + 1)) {
        Term part = term_conjunct(formula, i);
        bounder->facts[bounder->fact_count++] = part->args[0];
        if (part->kind == TERM_EQ)
            bounder->facts[bounder->fact_count++] = term_scale(bounder->terms, part->args[0], -1);
    }
}

/* The larger of the bounds on two terms, each where its condition holds. */
static Term upper_in_either(Bounder *bounder, const Term conditions[static 2], const Term cases[static 2])
{
    Term guard = bounder->guard, sides[2] = {nullptr, nullptr};
    uint32_t fact_count = bounder->fact_count;
    for (int side = 0; side < 2 && (!side || sides[0]); side++) {
        bounder->guard = term_and(bounder->terms, guard, conditions[side]);
        learn(bounder, conditions[side]);
        sides[side] = upper(bounder, cases[side]);
        bounder->fact_count = fact_count;
    }
    bounder->guard = guard;
    return bound_max(bounder, sides[0], sides[1]);
}

static Term upper_by_cases(Bounder *bounder, Term choice, Division parts)
{
    Terms *terms = bounder->terms;
    Term cases[2];
    for (int side = 0; side < 2; side++)
        cases[side] = term_add(terms, parts.rest, term_mul(terms, parts.quotient, choice->args[side + 1]));
    return upper_in_either(bounder, (Term[]){choice->args[0], term_not(terms, choice->args[0])}, cases);
}

/* An iteration is the first, or else the one before it passed the loop's test. */
static Term upper_by_last_test(Bounder *bounder, Term term)
{
    Term guard = bounder->guard, bound = nullptr;
    for (uint32_t i = 0; !bound && (term->traits & TRAIT_LOOP) && i < term_conjunct_count(guard); i++) {
        Term either = term_conjunct(guard, i);
        for (uint32_t side = 0; either->kind == TERM_OR && either->count == 2 && side < 2 && !bound; side++) {
            Term first = either->args[side],
                 counter = first->kind == TERM_GE ? innermost_atom(first->args[0]) : nullptr;
            if (counter && counter->kind == TERM_APPLY && counter->symbol->role == ROLE_COUNTER &&
                first == term_is_zero(bounder->terms, counter) && term_mentions(term, counter))
                bound = upper_in_either(bounder, either->args, (Term[]){term, term});
        }
    }
    return bound;
}

/* Takes an input, or else the atom, out as a factor. */
static Term upper_by_factor(Bounder *bounder, Term term, Term atom, Term slope)
{
    Term monomial = term_monomial(slope, term_size(slope) - 1), factor = atom;
    for (uint32_t i = 0; i < term_degree(monomial); i++)
        if (is_input(term_factor(monomial, i)))
            factor = term_factor(monomial, i);
    Division parts = term_divide(bounder->terms, term, factor);
    Term other = factor->range.lo >= 0 ? upper(bounder, parts.quotient) : magnitude(bounder, parts.quotient);
    Term product = other ? bound_product(bounder, magnitude(bounder, factor), other) : nullptr;
    return product ? bound_sum(bounder, product, upper(bounder, parts.rest)) : nullptr;
}

static Term upper(Bounder *bounder, Term term)
{
    Terms *terms = bounder->terms;
    Term atom = innermost_atom(term), bound = nullptr, facts[3];
    if (!atom)
        return upper_of_inputs(bounder, term);
    if (++bounder->steps > MOST_STEPS)
        return nullptr;
    Division parts = term_divide(terms, term, atom);
    for (uint32_t i = bounder->fact_count; !bound && i-- > 0;)
        bound = upper_by_fact(bounder, term, atom, parts.quotient, bounder->facts[i]);
    for (uint32_t i = 0, count = bound ? 0 : own_facts(bounder, atom, facts); !bound && i < count; i++)
        bound = upper_by_fact(bounder, term, atom, parts.quotient, facts[i]);
    if (!bound && atom->kind == TERM_ITE)
        bound = upper_by_cases(bounder, atom, parts);
    if (bound)
        return bound;
    if (!term_is_const(parts.quotient))
        return upper_by_factor(bounder, term, atom, parts.quotient);
    Wide most = range_scale(atom->range, parts.quotient->value).hi;
    return most < bounder->ceiling ? upper(bounder, term_plus(terms, parts.rest, most)) : nullptr;
}

static Term bound_below(Summary *summary, Term guard, Term term, Wide ceiling)
{
    if (term->traits & (TRAIT_PLACEHOLDER | TRAIT_ADDRESS) || summary->deciders->algebra_budget <= 0)
        return nullptr;
    Bounder bounder = {.summary = summary, .terms = summary->terms, .guard = guard, .ceiling = ceiling};
    TermList facts = {};
    summary_context(summary, guard, &term, 1, &facts);
    for (uint32_t i = facts.count; i-- > 1 + summary->launch_facts.count;)
        learn(&bounder, facts.items[i]);
    learn(&bounder, guard);
    Term bound = upper(&bounder, term);
    return bound ? bound : upper_by_last_test(&bounder, term);
}

Term summary_upper_bound(Summary *summary, Term guard, Term term)
{
    Term bound = bound_below(summary, guard, term, WIDE_BIT(31));
    return bound ? bound : bound_below(summary, guard, term, WIDE_BIT(62));
}

Term summary_bound_in_inputs(Summary *summary, Term guard, Term term)
{
    Term bound = summary_upper_bound(summary, guard, term);
    Substitution as_inputs = {};
    for (uint32_t i = 0; bound && i < term_size(bound); i++) {
        for (uint32_t j = 0; j < term_degree(term_monomial(bound, i)); j++) {
            Term magnitude = term_factor(term_monomial(bound, i), j),
                 input = term_map_get(&summary->magnitudes, magnitude);
            if (input->count)
                return nullptr;
            substitution_add(summary->terms, &as_inputs, magnitude, input);
        }
    }
    return bound ? term_substitute(summary->terms, &as_inputs, bound) : nullptr;
}

/* Whether limit `a` gives limit `b`. */
static bool subsumes(Terms *terms, SizeLimit a, SizeLimit b)
{
    Term allowed = term_scale(terms, a.magnitude, WIDE_BIT(b.bits >= a.bits ? b.bits - a.bits : 0));
    return b.bits >= a.bits && excess_over(terms, b.magnitude, allowed) == terms->zero;
}

Limits summary_save_limits(const Summary *summary)
{
    uint32_t count = summary->limits.count;
    return (Limits){arena_copy(summary->terms->arena, summary->limits.items, count * sizeof(SizeLimit)), count, count};
}

bool summary_limit(Summary *summary, Term guard, Term term, unsigned bits)
{
    Terms *terms = summary->terms;
    Term bound = bits >= 30 ? bound_below(summary, guard, term, WIDE_BIT(bits)) : nullptr;
    if (!bound || term_is_const(bound))
        return bound;
    SizeLimit limit = {bound, bits};
    uint32_t kept = 0;
    VEC_EACH (known, summary->limits)
        if (subsumes(terms, *known, limit))
            return true;
    VEC_EACH (known, summary->limits)
        if (!subsumes(terms, limit, *known))
            summary->limits.items[kept++] = *known;
    summary->limits.count = kept;
    VEC_PUSH(terms->arena, summary->limits, limit);
    return true;
}
