/* Every thread that a barrier or a warp operation counts on gets there, in the same iteration.
 * In CUDA a thread may miss it instead, if it never meets another again. */
#include "prove/obligations.h"

Term mask_names_lane(Terms *terms, Term mask, Term lane)
{
    if (term_is_const(mask) && wide_is_power_of_two(mask->value + 1))
        return term_lt(terms, lane, term_const(terms, wide_bits(mask->value)));
    return term_eq(terms, term_mod_by(terms, term_div(terms, mask, term_pow2(terms, lane)), 2), terms->one);
}

static TwinKind twin_for(const Meeting *meeting)
{
    return meeting->scope == SCOPE_DEVICE ? TWIN_OWN_GROUP : TWIN_LOCKED;
}

/* The first thread is at the meeting, and the twin, of which it is required, is in its scope. */
static Doubt doubt_about(Obligations *obligations, const Meeting *meeting, Term twin_does)
{
    Terms *terms = obligations->terms;
    Summary *summary = obligations->summary;
    TwinKind kind = twin_for(meeting);
    Doubt doubt = {.rule = RULE_DIVERGENCE, .insts = {meeting->event.inst}};
    doubt_require(obligations, &doubt, twin_term(obligations, kind, twin_does));
    if (meeting->scope == SCOPE_WARP)
        doubt_require(obligations, &doubt, twin_is_in_same_warp(obligations, kind));
    summary_context(summary, meeting->event.guard, &twin_does, 1, &doubt.formulas);
    doubt_require_of_twin(obligations, &doubt, kind, terms->truth, &twin_does, 1);
    VEC_EACH (stop, summary->stops)
        doubt_require(obligations, &doubt, twin_term(obligations, kind, term_not(terms, *stop)));
    return doubt;
}

static Doubt named_lane_does(Obligations *obligations, const Meeting *meeting, Term twin_does)
{
    Doubt doubt = doubt_about(obligations, meeting, twin_does);
    if (meeting->mask)
        doubt_require(obligations, &doubt,
                      mask_names_lane(obligations->terms, meeting->mask,
                                      twin_term(obligations, TWIN_LOCKED, summary_lane(obligations->summary))));
    return doubt;
}

static void check_nothing_follows(Obligations *obligations, const Meeting *missed, Doubt absent)
{
    TwinKind kind = twin_for(missed) | TWIN_OWN_COUNTERS;
    Term asked = nullptr;
    VEC_EACH (other, obligations->summary->meetings) {
        Term later = twin_comes_later(obligations, kind, &missed->event, &other->event);
        if (later == obligations->terms->falsity ||
            (later == obligations->terms->truth && asked && term_includes(other->event.guard, asked)))
            continue;
        Doubt doubt = absent;
        doubt.formulas.capacity = doubt.formulas.count;
        doubt.insts[1] = other->event.inst;
        doubt_require(obligations, &doubt, later);
        if (other->scope == SCOPE_WARP)
            doubt_require(obligations, &doubt, twin_is_in_same_warp(obligations, kind));
        doubt_require_of_twin(obligations, &doubt, kind, other->event.guard, nullptr, 0);
        if (!obligations_ask(obligations, doubt, true))
            return;
        if (later == obligations->terms->truth && other->scope != SCOPE_WARP)
            asked = other->event.guard;
    }
}

static void ask_of_one_thread(Obligations *obligations, const Meeting *meeting, Term holds)
{
    obligations_check(obligations, (Doubt){.rule = RULE_DIVERGENCE, .insts = {meeting->event.inst}},
                      meeting->event.guard, holds);
}

static void check_agreement(Obligations *obligations, const Meeting *meeting, Term operand)
{
    if (!(operand->traits & TRAIT_THREAD))
        return;
    Doubt doubt = named_lane_does(obligations, meeting, meeting->event.guard);
    doubt_require(obligations, &doubt,
                  term_ne(obligations->terms, operand, twin_term(obligations, TWIN_LOCKED, operand)));
    obligations_ask(obligations, doubt, true);
}

/* The mask names the thread itself, and those that it names agree on it. A shuffle's source exists and is named. */
static void check_mask(Obligations *obligations, const Meeting *meeting, bool is_partial)
{
    Terms *terms = obligations->terms;
    const Summary *summary = obligations->summary;

    Term mask = meeting->mask, source = meeting->source;
    ask_of_one_thread(obligations, meeting, mask_names_lane(terms, mask, summary_lane(summary)));
    check_agreement(obligations, meeting, mask);
    if (!source)
        return;
    Term thread = term_add_scaled(terms, source, summary->inputs.warp_size, summary_warp(summary));
    Term threads = inputs_threads(terms, &summary->inputs);
    ask_of_one_thread(obligations, meeting, term_lt(terms, source, term_const(terms, summary->inputs.warp_size)));
    ask_of_one_thread(obligations, meeting, mask_names_lane(terms, mask, source));
    if (term_mod_by(terms, threads, summary->inputs.warp_size) != terms->zero)
        ask_of_one_thread(obligations, meeting, term_lt(terms, thread, threads));
    if (is_partial) {
        Doubt doubt = doubt_about(obligations, meeting, term_not(terms, meeting->event.guard));
        doubt_require(obligations, &doubt,
                      term_eq(terms, source, twin_term(obligations, TWIN_LOCKED, summary_lane(summary))));
        obligations_ask(obligations, doubt, true);
    }
}

void check_convergence(Obligations *obligations)
{
    const Summary *summary = obligations->summary;
    unsigned rules = summary->problem->semantics.rules;
    for (uint32_t i = 0; i < summary->meetings.count && !obligations->stopped; i++) {
        const Meeting *meeting = &summary->meetings.items[i];
        Term guard = meeting->event.guard;
        /* Phases mean nothing unless threads agree on their barriers. */
        if (!(rules & RULE_BIT(RULE_DIVERGENCE)) && !(meeting->clocks && (rules & RULE_BIT(RULE_RACE))))
            continue;
        bool may_leave = summary->kernel->language == LANGUAGE_CUDA, is_partial = false;
        if (guard->traits & (meeting->scope == SCOPE_DEVICE ? TRAIT_THREAD | TRAIT_GROUP : TRAIT_THREAD)) {
            Doubt absent = named_lane_does(obligations, meeting, term_not(obligations->terms, guard));
            is_partial = !obligations_ask(obligations, absent, !may_leave) && may_leave;
            if (is_partial)
                check_nothing_follows(obligations, meeting, absent);
        }
        obligations->is_partial[i] = is_partial;
        VEC_EACH (operand, meeting->agreed)
            check_agreement(obligations, meeting, *operand);
        if (meeting->mask)
            check_mask(obligations, meeting, is_partial);
    }
}
