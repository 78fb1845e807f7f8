/* A race is benign if both threads write the same bytes, or the reader gets the same value whichever comes first. */
#include "prove/race.h"

enum { MOST_BOUNDED = 8 };

/* `formula` with one part of the equality's sum written in terms of the others. */
static Term using_equality(Terms *terms, Term equality, Term formula)
{
    Term sum = equality->kind == TERM_EQ ? equality->args[0] : terms->zero;
    for (uint32_t i = term_size(sum); i-- > 0;) {
        Term part = term_monomial(sum, i), value = term_add_scaled(terms, part, -term_coef(sum, i), sum);
        if (wide_abs(term_coef(sum, i)) == 1 && part->kind != TERM_PRODUCT && !term_mentions(value, part))
            return term_replace(terms, formula, part, value);
    }
    return formula;
}

Term data_differs(const Pass *pass, const Access *a, const Access *b, Term gap)
{
    Terms *terms = pass->terms;
    const Summary *summary = pass->obligations->summary;
    if (!summary->has_data || summary->problem->semantics.no_benign_tolerance || !a->data_kind || !b->data_kind)
        return terms->truth;
    /* What a read is taken to see after a barrier holds only if the barrier orders it. */
    if (a->writes != b->writes && summary->meetings.count && pass->pairing == PAIRING_IN_GROUP &&
        are_incoherent(pass, a, b))
        return terms->truth;
    if (a->data == terms->zero && b->data == terms->zero)
        return terms->falsity;
    if (a->data_kind != b->data_kind || (a->data_kind == DATA_SCALAR && a->bytes != b->bytes))
        return terms->truth;
    Term difference = term_sub(terms, a->data, twin_term(pass->obligations, pass->kind, b->data));
    if (a->data_kind != DATA_COPY)
        difference = term_mod_by(terms, difference, WIDE_BIT(a->data_kind == DATA_FILL ? 8 : 8 * a->bytes->value));
    Term differs = term_ne(terms, difference, terms->zero);
    if (a->data_kind != DATA_SCALAR)
        return differs;
    /* A value that is computed from its own index is one term for both, once the indices are. */
    Term is_aligned = term_is_zero(terms, gap);
    bool follows_from_index = using_equality(terms, is_aligned, differs) == terms->falsity;
    return term_or(terms, follows_from_index ? terms->falsity : differs, term_not(terms, is_aligned));
}

static bool is_plain(const Access *access)
{
    return access->touch != TOUCH_ATOMIC && !access->batch && !access->collective;
}

/* Whether all that any thread ever writes to these bytes is what this write does. */
static bool writes_only_value(const Pass *pass, const Access *write)
{
    const Summary *summary = pass->obligations->summary;
    Pass any = *pass;
    any.kind |= summary->kernel->objects.items[write->object].space == SPACE_SHARED ? 0 : TWIN_OWN_GROUP;
    VEC_EACH (other, summary->accesses) {
        if (other->object != write->object || !other->writes)
            continue;
        Term gap = gap_between(&any, write, other);
        Term overlaps =
            bytes_overlap(pass->terms, gap, write->bytes, twin_term(pass->obligations, any.kind, other->bytes));
        Term differs = is_plain(other) ? data_differs(&any, write, other, gap) : pass->terms->truth;
        if (overlaps == pass->terms->falsity)
            continue;
        Doubt doubt = doubt_about(&any, write, other, overlaps, differs);
        if (!obligations_glance(pass->obligations, &doubt))
            return false;
    }
    return true;
}

/* Threads may fill a table redundantly, each before it reads. Then another's write changes nothing for the reader. */
static bool repeats_own_write(const Pass *pass, Doubt doubt)
{
    Terms *terms = pass->terms;
    Obligations *obligations = pass->obligations;
    const Access *write = doubt.accesses[0], *read = doubt.accesses[1];
    TwinKind in_step = pass->kind & ~TWIN_OWN_COUNTERS;
    Term by_reader[] = {twin_term(obligations, in_step, write->event.guard),
                        term_eq(terms, write->offset, twin_term(obligations, in_step, write->offset)),
                        twin_comes_later(obligations, pass->kind, &write->event, &read->event)};
    Term did_so_too = term_all(terms, by_reader, COUNT_OF(by_reader));
    doubt_require(obligations, &doubt, term_not(terms, did_so_too));
    return did_so_too != terms->falsity && obligations_glance(obligations, &doubt) && writes_only_value(pass, write);
}

/* That the loop variable or the coordinate which `test` bounds is the same for both threads. */
static Term at_same_point(const Pass *pass, Term test)
{
    if (test->kind != TERM_GE)
        return pass->terms->truth;
    return term_eq(pass->terms, test->args[0], twin_term(pass->obligations, pass->kind, test->args[0]));
}

/* Where the loops of two threads overlap, or their ids wrap to one, they do one piece of work twice. The algebra seldom
 * sees that the values are then equal, but they are the same term once the bounded variables are. */
static bool repeats_work(const Pass *pass, Doubt doubt)
{
    Terms *terms = pass->terms;
    const Access *write = doubt.accesses[0];
    Term guard = write->event.guard, overlaps = doubt.formulas.items[0];
    Term differs = data_differs(pass, write, write, gap_between(pass, write, write));
    for (uint32_t i = 0, tries = 0; i < term_conjunct_count(guard) && tries < MOST_BOUNDED; i++) {
        Term same = at_same_point(pass, term_conjunct(guard, i));
        if (same->kind != TERM_EQ)
            continue;
        Doubt apart = doubt_about(pass, write, write, overlaps, term_not(terms, same));
        tries++;
        if (obligations_glance(pass->obligations, &apart))
            differs = using_equality(terms, same, differs);
    }
    for (uint32_t i = 0; i < term_conjunct_count(overlaps); i++)
        differs = using_equality(terms, term_conjunct(overlaps, i), differs);
    return differs == terms->falsity;
}

bool is_benign_otherwise(const Pass *pass, Doubt doubt)
{
    const Summary *summary = pass->obligations->summary;
    const Access *a = doubt.accesses[0], *b = doubt.accesses[1];
    if (!summary->has_data || summary->problem->semantics.no_benign_tolerance || !a->data_kind || !is_plain(a) ||
        !is_plain(b) || !term_is_const(a->bytes) || !doubt.formulas.count || (b->writes && a != b))
        return false;
    doubt.formulas.capacity = doubt.formulas.count;
    return obligations_glance(pass->obligations, &doubt) || (b->writes ? repeats_work : repeats_own_write)(pass, doubt);
}
