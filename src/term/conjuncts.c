/* Conjunctions, as lists that are sorted by id. Each guard repeats those before it, so a long list is a tree whose
 * parts are shared: its arguments are the conjunctions of equal runs of the list, the last of which may be shorter.
 * The length alone fixes the shape, so equal lists are still one term. */
#include "term/node.h"

enum { WIDTH_BITS = 5, WIDTH = 1 << WIDTH_BITS };

/* Each argument of a list of this length, which is at least 2, stands for 2 to this power of its conjuncts. */
static unsigned run_bits(uint32_t length)
{
    return (31U - (unsigned)__builtin_clz(length - 1)) / WIDTH_BITS * WIDTH_BITS;
}

uint32_t term_conjunct_count(Term formula)
{
    return formula->kind == TERM_AND ? formula->conjuncts : formula->kind != TERM_TRUE;
}

/* `length` is a power of WIDTH that divides `start`. */
static Term run_at(Term list, uint32_t start, uint32_t length)
{
    while (list->kind == TERM_AND && list->conjuncts > length) {
        unsigned bits = run_bits(list->conjuncts);
        list = list->args[start >> bits];
        start &= (1U << bits) - 1;
    }
    return list;
}

Term term_conjunct(Term formula, uint32_t i)
{
    return run_at(formula, i, 1);
}

static bool has_bounds(Term run)
{
    return run->kind == TERM_GE || run->kind == TERM_EQ || run->has_bounds;
}

uint32_t term_next_bound(Term formula, uint32_t i)
{
    uint32_t count = term_conjunct_count(formula);
    if (i >= count || !has_bounds(formula))
        return count;
    if (formula->kind != TERM_AND)
        return 0;
    unsigned bits = run_bits(count);
    for (uint32_t run = i >> bits; run < formula->count; run++) {
        uint32_t start = run << bits, found = term_next_bound(formula->args[run], i > start ? i - start : 0);
        if (found < term_conjunct_count(formula->args[run]))
            return start + found;
    }
    return count;
}

static Term build_run(Terms *terms, const Splice *splice, uint32_t start, uint32_t length)
{
    if (length == 1)
        return start < splice->kept ? term_conjunct(splice->list, start) : splice->more[start - splice->kept];
    uint32_t each = 1U << run_bits(length);
    if (start + length <= splice->kept && length == each * WIDTH)
        return run_at(splice->list, start, length);
    Term runs[WIDTH];
    struct Node shape = {.kind = TERM_AND, .args = runs, .conjuncts = length};
    for (uint32_t done = 0; done < length; done += each) {
        runs[shape.count] = build_run(terms, splice, start + done, length - done < each ? length - done : each);
        shape.has_bounds |= has_bounds(runs[shape.count++]);
    }
    return term_intern(terms, shape);
}

Term conjuncts_splice(Terms *terms, Splice splice)
{
    return splice.kept + splice.count ? build_run(terms, &splice, 0, splice.kept + splice.count) : terms->truth;
}

/* How many of its conjuncts are older than `term`. */
static uint32_t place_of(Term list, Term term)
{
    uint32_t low = 0, high = term_conjunct_count(list);
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (term_conjunct(list, middle)->id < term->id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_conjunct(Term list, Term term)
{
    uint32_t place = place_of(list, term);
    return place < term_conjunct_count(list) && term_conjunct(list, place) == term;
}

Term conjuncts_add(Terms *terms, Term list, Term part)
{
    uint32_t place = place_of(list, part), count = term_conjunct_count(list);
    if (place < count && term_conjunct(list, place) == part)
        return list;
    if (part->negation && has_conjunct(list, part->negation))
        return terms->falsity;
    Term more[count - place + 1];
    more[0] = part;
    for (uint32_t i = place; i < count; i++)
        more[i - place + 1] = term_conjunct(list, i);
    return conjuncts_splice(terms, (Splice){list, place, more, count - place + 1});
}

/* How many conjuncts the two start with alike. */
static uint32_t shared_start(Term a, Term b)
{
    uint32_t most = term_conjunct_count(a), shared = 0;
    most = term_conjunct_count(b) < most ? term_conjunct_count(b) : most;
    for (uint32_t length = most ? 1U << run_bits(most + 1) : 0; length; length /= WIDTH)
        while (shared + length <= most && run_at(a, shared, length) == run_at(b, shared, length))
            shared += length;
    return shared;
}

bool term_includes(Term whole, Term part)
{
    if (whole == part || term_conjunct_count(part) > term_conjunct_count(whole))
        return whole == part;
    for (uint32_t i = shared_start(whole, part); i < term_conjunct_count(part); i++)
        if (!has_conjunct(whole, term_conjunct(part, i)))
            return false;
    return true;
}

/* Both lists are sorted, so one pass over each will do. */
static Term filter_conjuncts(Terms *terms, Term a, Term other, bool shared)
{
    uint32_t count = term_conjunct_count(a), others = term_conjunct_count(other), start = shared_start(a, other);
    Term more[count - start + 1];
    Splice splice = {a, shared ? start : 0, more, 0};
    for (uint32_t i = start, j = start; i < count && (j < others || !shared); i++) {
        Term part = term_conjunct(a, i);
        while (j < others && term_conjunct(other, j)->id < part->id)
            j++;
        if ((j < others && term_conjunct(other, j) == part) == shared)
            more[splice.count++] = part;
    }
    return splice.kept + splice.count == count ? a : conjuncts_splice(terms, splice);
}

Term term_common_conjuncts(Terms *terms, Term a, Term b)
{
    return filter_conjuncts(terms, a, b, true);
}

Term term_conjuncts_beyond(Terms *terms, Term a, Term known)
{
    return filter_conjuncts(terms, a, known, false);
}
