/* Proofs by cases. Products and quotients of params whose sign is open are hard, and easy once each sign is taken in
 * turn. So are masks and loops that depend on a power of two, once each power is. */
#include "verify/case.h"

enum { MOST_SPLIT = 4, MOST_CASES = 96 };

static void note_factors(Arena *arena, TermMap *seen, Term term, bool is_factor, uint64_t *symbols)
{
    if (!(term->traits & TRAIT_NONLINEAR) && !is_factor)
        return;
    if (is_factor && !(term->traits & TRAITS_VARYING))
        *symbols |= term->symbols;
    if (term_map_get(seen, term))
        return;
    term_map_put(arena, seen, term, term);
    for (uint32_t i = 0; i < term->count; i++)
        note_factors(arena, seen, term->args[i],
                     term->kind == TERM_PRODUCT || (i && (term->kind == TERM_DIV || term->kind == TERM_MOD)), symbols);
}

/* The params of open sign that multiply or divide in the doubts. */
static uint32_t find_open_signs(const Obligations *failed, uint32_t params[static MOST_SPLIT + 1])
{
    const Summary *summary = failed->summary;
    TermMap seen = {};
    uint64_t symbols = 0;
    uint32_t count = 0;
    VEC_EACH (doubt, failed->doubts) {
        if (doubt->gap)
            return 0;
        VEC_EACH (formula, doubt->formulas)
            note_factors(failed->terms->arena, &seen, *formula, false, &symbols);
    }
    for (uint32_t i = 0; i < summary->kernel->params.count && count <= MOST_SPLIT; i++) {
        Term param = summary->inputs.params[i];
        if (term_is_free_input(param) && param->symbol->index == i && param->range.lo < 0 && param->range.hi > 0 &&
            (param->symbols & symbols) && summary_mentions(summary, param))
            params[count++] = i;
    }
    return count <= MOST_SPLIT ? count : 0;
}

static Inputs with_signs(Case *subject, const uint32_t *params, uint32_t count, unsigned negatives)
{
    Terms *terms = subject->subject.terms;
    Inputs inputs = subject->inputs;
    Substitution signs = {};
    for (uint32_t i = 0; i < count; i++) {
        Term param = inputs.params[params[i]];
        Symbol size = *param->symbol;
        bool is_negative = negatives >> i & 1;
        size.name = arena_printf(terms->arena, "|%s|", size.name);
        size.is_negated = is_negative;
        size.range = is_negative ? (Range){1, -size.range.lo} : (Range){0, size.range.hi};
        substitution_add(terms, &signs, param, term_scale(terms, term_variable(terms, size), is_negative ? -1 : 1));
    }
    inputs_substitute(subject->subject, &inputs, &signs);
    return inputs;
}

bool prove_by_signs(Case *subject, const Obligations *failed, Summaries *proofs)
{
    Arena *arena = failed->terms->arena;
    uint32_t params[MOST_SPLIT + 1], count = find_open_signs(failed, params);
    for (unsigned negatives = 0; count && negatives < 1U << count; negatives++) {
        Inputs inputs = with_signs(subject, params, count, negatives);
        Obligations obligations;
        obligations_init(&obligations, summarise(subject->subject, &inputs,
                                                 failed->summary->has_data ? SLICE_VALUES : SLICE_ADDRESSES, true));
        if (!obligations_discharge(&obligations, EFFORT_ALGEBRA, 1)) {
            confirm_doubts(subject, &obligations);
            return false;
        }
        VEC_PUSH(arena, *proofs, obligations.summary);
    }
    return count;
}

typedef struct {
    Term input;
    Values values;
} Split;

/* The input with the fewest values, of those that the accesses depend on if there is one. */
static Split find_split(const Summary *summary)
{
    Split best = {};
    bool is_best_mentioned = false;
    for (uint32_t i = 0; i < inputs_count(summary->kernel); i++) {
        Term input = inputs_get(&summary->inputs, i);
        Values values =
            term_is_free_input(input) ? listed_values(summary->terms, summary->assumptions, input) : (Values){};
        bool is_mentioned = values.count && summary_mentions(summary, input);
        if (values.count &&
            (!best.input || (is_mentioned == is_best_mentioned ? values.count < best.values.count : is_mentioned))) {
            best = (Split){input, values};
            is_best_mentioned = is_mentioned;
        }
    }
    return best;
}

bool prove_by_values(Case *subject, const Summary *summary, Summaries *proofs)
{
    Terms *terms = summary->terms;
    Split split = find_split(summary);
    if (proofs->count + split.values.count > MOST_CASES)
        return false;
    VEC_EACH (value, split.values) {
        Term is_value = term_eq(terms, split.input, term_const(terms, *value));
        Inputs inputs = inputs_narrow(subject->subject, &summary->inputs, (TermList){&is_value, 1, 1});
        Obligations obligations;
        obligations_init(&obligations, summarise(subject->subject, &inputs,
                                                 summary->has_data ? SLICE_VALUES : SLICE_ADDRESSES, true));
        if (obligations_discharge(&obligations, EFFORT_ALGEBRA, 1))
            VEC_PUSH(terms->arena, *proofs, obligations.summary);
        else if (find_split(obligations.summary).input == split.input || !obligations.doubts.count ||
                 obligations.doubts.items[0].gap || !prove_by_values(subject, obligations.summary, proofs))
            return false;
    }
    return split.input;
}
