#include "prove/layout.h"
#include "prove/inputs.h"

static bool is_own_input(const Summary *summary, uint32_t param)
{
    Term input = summary->inputs.params[param];
    if (!term_is_free_input(input))
        return false;
    for (uint32_t i = 0; i < inputs_count(summary->kernel); i++)
        if (i != INPUT_FIRST_PARAM + param && term_mentions(inputs_get(&summary->inputs, i), input))
            return false;
    return true;
}

uint64_t layout_free_strides(const Summary *summary, uint64_t strides)
{
    for (uint64_t left = strides; left; left &= left - 1) {
        uint32_t param = __builtin_ctzll(left);
        if (param >= summary->kernel->params.count || !is_own_input(summary, param))
            strides &= ~(UINT64_C(1) << param);
    }
    return strides;
}

Term layout_stride_in(Term sum, Term stride)
{
    for (uint32_t i = 0; i < term_size(sum); i++) {
        Term monomial = term_monomial(sum, i);
        for (uint32_t j = 0; j < term_degree(monomial); j++) {
            Term factor = term_factor(monomial, j);
            if (factor->kind == TERM_DIV && factor->args[0] == stride && term_is_const(factor->args[1]))
                return factor;
        }
    }
    return stride;
}

/* A stride that is a whole number of elements may be used both in bytes and in elements. */
static Division divide_by_stride(const Summary *summary, Term sum, Term stride)
{
    Terms *terms = summary->terms;
    Term elements = layout_stride_in(sum, stride);
    Division parts = term_divide(terms, sum, elements), in_bytes = term_divide(terms, parts.rest, stride);
    if (elements == stride || in_bytes.quotient == terms->zero ||
        !summary_implies(summary, terms->truth, term_is_zero(terms, term_mod(terms, stride, elements->args[1]))))
        return parts;
    return (Division){.quotient = term_add_scaled(terms, parts.quotient, elements->args[1]->value, in_bytes.quotient),
                      .rest = in_bytes.rest};
}

/* Whether the sum has nothing but multiples of the strides. */
static bool is_all_strides(const Summary *summary, uint64_t strides, Term sum)
{
    for (; strides; strides &= strides - 1)
        sum = term_divide(summary->terms, sum, summary->inputs.params[__builtin_ctzll(strides)]).rest;
    return sum == summary->terms->zero;
}

Term layout_in_bytes(const Summary *summary, Term sum)
{
    Terms *terms = summary->terms;
    for (uint64_t left = layout_free_strides(summary, UINT64_MAX); left; left &= left - 1) {
        Term stride = summary->inputs.params[__builtin_ctzll(left)], elements = layout_stride_in(sum, stride);
        if (elements == stride)
            continue;
        Division parts = term_divide(terms, sum, elements);
        Wide size = elements->args[1]->value;
        if (wide_gcd(term_content(parts.quotient), term_constant(parts.quotient)) % size == 0)
            sum = term_add(terms, parts.rest, term_mul(terms, stride, term_shrink(terms, parts.quotient, size)));
    }
    return sum;
}

Term layout_unround(const Summary *summary, uint64_t strides, Term sum, bool *is_exact)
{
    Term result = sum;
    strides = layout_free_strides(summary, strides);
    Wide balance = 0;
    unsigned count = 0;
    for (uint32_t i = 0; strides && i < term_size(sum); i++) {
        Term part = term_monomial(sum, i);
        Wide coef = term_coef(sum, i);
        if (part->kind != TERM_DIV || !(part->traits & TRAITS_VARYING) ||
            part->args[1] != term_const(summary->terms, wide_abs(coef)) ||
            !is_all_strides(summary, strides, part->args[0]))
            continue;
        result = term_add_scaled(summary->terms, term_add_scaled(summary->terms, result, -coef, part),
                                 coef < 0 ? -1 : 1, part->args[0]);
        balance += coef;
        count++;
    }
    *is_exact = !balance && count <= 2;
    return result;
}

Strided layout_split(const Summary *summary, uint64_t strides, Term sum)
{
    strides = layout_free_strides(summary, strides);
    Strided split = {.rest = sum};
    for (uint64_t left = strides; left; left &= left - 1) {
        Term stride = summary->inputs.params[__builtin_ctzll(left)];
        Division parts = divide_by_stride(summary, split.rest, stride);
        VEC_PUSH(summary->terms->arena, split.multiples, parts.quotient);
        split.rest = parts.rest;
    }
    for (uint64_t left = strides; left; left &= left - 1) {
        Term stride = summary->inputs.params[__builtin_ctzll(left)];
        bool remains = term_mentions(split.rest, stride);
        VEC_EACH (multiple, split.multiples)
            remains |= term_mentions(*multiple, stride);
        if (remains)
            return (Strided){};
    }
    return split;
}
