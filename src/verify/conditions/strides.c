/* An offset is one to one if each stride is at least the extent of what varies beneath it. */
#include "prove/layout.h"
#include "verify/conditions/guesser.h"

enum { MOST_STRIDES = 8 };

typedef struct {
    Case *subject;
    Summary *summary;
    Term guard;
} Layout;

static bool is_param(Term atom)
{
    return atom->kind == TERM_APPLY && atom->symbol->role == ROLE_PARAM;
}

/* `sum` without the uniform monomials that `other` has too. */
static Term beyond_common_start(Terms *terms, Term sum, Term other)
{
    Wide coefs[term_size(sum) + 1];
    for (uint32_t i = 0; i < term_size(sum); i++) {
        coefs[i] = term_coef(sum, i);
        for (uint32_t j = 0; j < term_size(other); j++)
            if (term_monomial(other, j) == term_monomial(sum, i) && !(term_monomial(sum, i)->traits & TRAITS_VARYING))
                coefs[i] -= wide_min(coefs[i], term_coef(other, j));
    }
    return term_with_coefs(terms, sum, coefs, wide_max(term_constant(sum) - term_constant(other), 0));
}

/* The params that multiply something varying, in the order of the kernel's parameters. */
static uint32_t find_strides(const Summary *summary, Term sum, Term strides[static MOST_STRIDES])
{
    uint32_t count = 0;
    for (uint32_t p = 0; p < summary->kernel->params.count && count < MOST_STRIDES; p++) {
        Term param = summary->inputs.params[p];
        if (is_param(param) && param->symbol->index == p &&
            (term_divide(summary->terms, sum, param).quotient->traits & TRAITS_VARYING))
            strides[count++] = param;
    }
    return count;
}

/* Where the reach is a loaded index times a row, and the stride a param times that row, the index is below the param.
 */
static bool require_of_contents(const Layout *layout, Conditions *chain, Term stride, Term reach)
{
    Terms *terms = layout->summary->terms;
    Wide row = term_coef(stride, 0);
    Term rows = term_monomial(stride, 0);
    for (uint32_t i = 0; i < term_size(reach) && is_param(rows); i++) {
        Term index = term_monomial(reach, i);
        if (index->kind != TERM_APPLY || index->symbol->role != ROLE_CONTENT || term_coef(reach, i) != row ||
            term_add_scaled(terms, reach, -row, index)->range.hi > row)
            continue;
        Condition condition = {.kind = CONDITION_CONTENTS_AT_LEAST, .index = index->symbol->index};
        VEC_PUSH(terms->arena, *chain, condition);
        condition.kind = CONDITION_CONTENTS_BELOW;
        condition.value = rows->symbol->index;
        VEC_PUSH(terms->arena, *chain, condition);
        return true;
    }
    return false;
}

/* Adds stride >= scale * (the most that `reach` can be). */
static void require(const Layout *layout, Conditions *chain, Term stride, Term scale, Term reach)
{
    Terms *terms = layout->summary->terms;
    if (scale == terms->one && require_of_contents(layout, chain, stride, reach))
        return;
    Term extent = summary_bound_in_inputs(layout->summary, layout->guard, reach);
    Term formula = extent ? term_le(terms, term_mul(terms, scale, extent), stride) : terms->truth;
    if (formula != terms->truth && formula != terms->falsity)
        VEC_PUSH(terms->arena, *chain,
                 (Condition){.kind = CONDITION_RELATION,
                             .formula = inputs_translate(layout->subject->subject, &layout->summary->inputs,
                                                         &layout->subject->declared, formula)});
}

/* Of two strides that are factors of each other's terms, as in (z * H + y) * W, that which divides more of the sum.
 * Of any others, that which comes first among the kernel's parameters, or last. */
static bool lies_further_in(const Summary *summary, Term sum, Term a, Term b, bool descending)
{
    Term of_a = term_divide(summary->terms, sum, a).quotient, of_b = term_divide(summary->terms, sum, b).quotient;
    Term unused[MOST_STRIDES];
    if (term_size(of_a) != term_size(of_b) && find_strides(summary, of_a, unused) &&
        find_strides(summary, of_b, unused))
        return term_size(of_a) > term_size(of_b);
    return (a->symbol->index < b->symbol->index) != descending;
}

/* Takes out one stride at a time, the innermost first. `width` is the size of one step of the sum. */
static void chain_strides(const Layout *layout, Conditions *chain, Term sum, Term width, bool descending)
{
    Terms *terms = layout->summary->terms;
    Term strides[MOST_STRIDES], digits[MOST_STRIDES], rest = sum;
    uint32_t count = find_strides(layout->summary, rest, strides), levels = 0;
    for (uint32_t left = count; left; left--) {
        uint32_t best = levels;
        for (uint32_t i = levels + 1; i < levels + left; i++)
            if (lies_further_in(layout->summary, rest, strides[i], strides[best], descending))
                best = i;
        Term stride = strides[best];
        Division parts = term_divide(terms, rest, stride);
        strides[best] = strides[levels];
        if (term_is_const(parts.quotient)) {
            strides[levels] = strides[levels + left - 1];
            continue;
        }
        Wide unit = wide_gcd(term_content(parts.quotient), term_constant(parts.quotient));
        strides[levels] = term_scale(terms, stride, unit);
        digits[levels++] = term_shrink(terms, parts.quotient, unit);
        rest = parts.rest;
    }
    for (uint32_t i = 0; i < levels; i++) {
        if (i)
            require(layout, chain, strides[i], strides[i - 1], term_plus(terms, digits[i - 1], 1));
        else
            require(layout, chain, strides[0], terms->one, term_add(terms, rest, width));
        chain_strides(layout, chain, digits[i], terms->one, descending);
    }
}

static Term plain_offset(const Summary *summary, const Access *access)
{
    bool is_exact;
    return layout_unround(summary, UINT64_MAX, access->offset, &is_exact);
}

/* Whether the fact says only that the stride is a multiple of a constant, which leaves it free to be large. */
static bool is_alignment(Terms *terms, Term fact, Term stride)
{
    Term rest = fact->kind == TERM_GE && term_size(fact->args[0]) == 1 ? term_monomial(fact->args[0], 0) : stride;
    return rest->kind == TERM_MOD && term_is_const(rest->args[1]) &&
           fact == is_multiple_of(terms, stride, rest->args[1]);
}

/* Whether the param only multiplies in the object's offsets, so that a large enough value keeps them apart. */
static bool is_mere_stride(const Summary *summary, ObjectId object, uint32_t param)
{
    Term stride = summary->inputs.params[param];
    bool multiplies = false;
    VEC_EACH (fact, summary->assumptions)
        if (term_mentions(*fact, stride) && !is_alignment(summary->terms, *fact, stride))
            return false;
    VEC_EACH (access, summary->accesses) {
        if (access->object != object)
            continue;
        Strided split = layout_split(summary, UINT64_C(1) << param, plain_offset(summary, access));
        if (!split.rest || term_mentions(access->event.guard, stride))
            return false;
        VEC_EACH (multiple, split.multiples) {
            Term others[MOST_STRIDES];
            if (find_strides(summary, *multiple, others))
                return false;
            multiplies |= (*multiple)->traits & TRAITS_VARYING;
        }
    }
    return multiplies;
}

static uint64_t mere_strides(const Summary *summary, ObjectId object)
{
    uint64_t strides = 0;
    for (uint64_t left = layout_free_strides(summary, UINT64_MAX); left; left &= left - 1)
        if (is_mere_stride(summary, object, __builtin_ctzll(left)))
            strides |= left & -left;
    return strides;
}

/* The bytes from the access to the end of the last that lies a constant after it, as the parts of a vector do. */
static Term width_with_neighbours(const Summary *summary, const Access *access)
{
    Term width = access->bytes;
    VEC_EACH (other, summary->accesses) {
        if (other->object != access->object || other->event.guard != access->event.guard || !term_is_const(width))
            continue;
        Term end = term_sub(summary->terms, term_add(summary->terms, other->offset, other->bytes), access->offset);
        width = term_is_const(end) && end->value > width->value ? end : width;
    }
    return width;
}

static Term uniform_part(Terms *terms, Term sum)
{
    Wide coefs[term_size(sum) + 1];
    for (uint32_t i = 0; i < term_size(sum); i++)
        coefs[i] = term_monomial(sum, i)->traits & TRAITS_VARYING ? 0 : term_coef(sum, i);
    return term_with_coefs(terms, sum, coefs, 0);
}

/* Where a param says at which place in the buffer `upper` starts, all of `lower` is meant to lie before that. */
static Conditions section_start(Case *subject, const Summary *summary, const Access *upper, const Access *lower)
{
    Terms *terms = summary->terms;
    Conditions found = {};
    Term start = uniform_part(terms, beyond_common_start(terms, upper->offset, lower->offset));
    for (uint32_t i = 0; i < term_size(start) && !found.count; i++) {
        Term param = term_monomial(start, i);
        if (is_param(param) && term_coef(start, i) > 0 && !term_mentions(lower->offset, param) &&
            !term_mentions(lower->event.guard, param))
            require(&(Layout){subject, (Summary *)summary, lower->event.guard}, &found,
                    term_scale(terms, param, term_coef(start, i)), terms->one,
                    term_add(terms, beyond_common_start(terms, lower->offset, upper->offset), lower->bytes));
    }
    return found;
}

Alternatives stride_conditions(Case *subject, const Summary *summary, const Access *const accesses[2])
{
    Terms *terms = summary->terms;
    Alternatives chains = {};
    Term previous = nullptr;
    for (int side = 0; side < 2; side++) {
        Conditions start = section_start(subject, summary, accesses[side], accesses[!side]);
        if (start.count)
            VEC_PUSH(terms->arena, chains, start);
    }
    /* To say that strides do not overlap is more use than a guess at an unusual order. */
    int orders = __builtin_popcountll(mere_strides(summary, accesses[0]->object)) > 1 ? 1 : 2;
    for (int descending = 0; descending < orders; descending++) {
        Conditions chain = {};
        Term all = terms->truth;
        for (int side = 0; side < (accesses[0]->offset == accesses[1]->offset ? 1 : 2); side++) {
            const Access *access = accesses[side];
            Layout layout = {subject, (Summary *)summary, access->event.guard};
            chain_strides(&layout, &chain,
                          layout_in_bytes(summary, beyond_common_start(terms, access->offset, accesses[!side]->offset)),
                          width_with_neighbours(summary, access), descending);
        }
        VEC_EACH (condition, chain)
            all = term_and(terms, all, condition->formula ? condition->formula : terms->truth);
        if (all != previous && chain.count)
            VEC_PUSH(terms->arena, chains, chain);
        previous = all;
    }
    return chains;
}

Conditions whole_strides(const Summary *summary, const Doubt *race)
{
    Terms *terms = summary->terms;
    Conditions whole = {};
    if (race->rule != RULE_RACE || race->gap || !race->accesses[0])
        return whole;
    Term offset = race->accesses[0]->offset;
    for (uint64_t left = layout_free_strides(summary, UINT64_MAX); left; left &= left - 1) {
        uint32_t param = __builtin_ctzll(left);
        Term stride = summary->inputs.params[param], elements = layout_stride_in(offset, stride);
        if (elements != stride && (term_divide(terms, offset, stride).quotient->traits & TRAITS_VARYING) &&
            !summary_implies(summary, terms->truth, is_multiple_of(terms, stride, elements->args[1])))
            VEC_PUSH(terms->arena, whole,
                     (Condition){.kind = CONDITION_MULTIPLE,
                                 .index = INPUT_FIRST_PARAM + param,
                                 .value = elements->args[1]->value});
    }
    return whole;
}

bool strides_are_mere(const Summary *summary)
{
    for (ObjectId id = 0; id < summary->kernel->objects.count; id++) {
        uint64_t assumed = layout_free_strides(summary, summary->inputs.contents[id].strides);
        if (assumed && (assumed & ~mere_strides(summary, id)))
            return false;
    }
    return true;
}

static bool is_tangled(Term multiple)
{
    for (uint32_t i = 0; i < term_size(multiple); i++) {
        Term part = term_monomial(multiple, i);
        if ((part->kind == TERM_DIV || part->kind == TERM_MOD) && !term_is_const(part->args[1]))
            return true;
    }
    return multiple->traits & TRAIT_DATA;
}

Conditions strides_apart(const Summary *summary, const Doubt *race, bool if_tangled)
{
    Conditions found = {};
    if (race->rule != RULE_RACE || race->gap || !race->accesses[0] ||
        summary->inputs.contents[race->accesses[0]->object].strides)
        return found;
    ObjectId object = race->accesses[0]->object;
    uint64_t strides = mere_strides(summary, object);
    Strided split = layout_split(summary, strides, plain_offset(summary, race->accesses[0]));
    bool is_wanted = !if_tangled;
    VEC_EACH (multiple, split.multiples)
        is_wanted |= is_tangled(*multiple);
    if (strides && split.rest && is_wanted)
        VEC_PUSH(summary->terms->arena, found, (Condition){.kind = CONDITION_APART, .index = object, .value = strides});
    return found;
}
