/* The values that loads give.
 *
 * A version of an object lasts until the next barrier or other synchronisation. Threads that read one address in
 * one version, and have not written it themselves, read the same value: a write in between would race with one of
 * them, and the first race of a run comes before any value that it spoils. */
#include "prove/contents.h"

enum {
    MOST_FORWARDED = 12,
    MOST_PUBLISHED = 6,
    MOST_PUBLISHED_WEIGHT = 600,
    MOST_TABLE_CASES = 16,
    MOST_TABLE_BYTES = 1 << 16
};

typedef struct Version {
    const Nest *nest;
    uint32_t traits; /* whether threads or groups may see different values */
    uint32_t birth;
    bool is_first;
    const Symbol *readers[9]; /* by width in bytes; [0] names the version itself */
    const Write *published;   /* what each thread of the group wrote before the barrier that began it */
    Term barrier;             /* the guard of that barrier */
} Version;

bool contents_change(const Walker *walker, ObjectId object)
{
    return walker->slice.loops[0].written & OBJECT_BIT(object);
}

static uint32_t version_traits(const Walker *walker, ObjectId object)
{
    const Semantics *semantics = &walker->summary->problem->semantics;
    Space space = walker->kernel->objects.items[object].space;
    if (space == SPACE_PRIVATE)
        return TRAIT_THREAD;
    if (!contents_change(walker, object))
        return space == SPACE_SHARED ? TRAIT_GROUP : 0;
    if (walker->unordered_since || !(semantics->rules & RULE_BIT(RULE_RACE)))
        return TRAIT_THREAD;
    return space == SPACE_SHARED || semantics->only_intra_group || walker->slice.loops[0].synchronises ? TRAIT_GROUP
                                                                                                       : 0;
}

void contents_renew(Walker *walker, ObjectId object)
{
    Version *version = ARENA_NEW(walker->arena, Version);
    *version = (Version){.nest = walker->nest,
                         .traits = version_traits(walker, object),
                         .birth = ++walker->births,
                         .is_first = !walker->contents[object].version};
    /* Until the first synchronisation, all groups see the same. */
    if (version->is_first && version->traits == TRAIT_GROUP &&
        walker->kernel->objects.items[object].space != SPACE_SHARED &&
        !walker->summary->problem->semantics.only_intra_group)
        version->traits = 0;
    walker->contents[object] =
        (Contents){version, version->is_first ? version : walker->contents[object].first, nullptr, nullptr};
}

void walker_forget(Walker *walker, ObjectSet objects, bool private_too)
{
    for (ObjectId id = 0; id < walker->kernel->objects.count; id++) {
        bool may_change =
            contents_change(walker, id) && (private_too || walker->kernel->objects.items[id].space != SPACE_PRIVATE);
        if (!walker->contents[id].version || (may_change && (objects & OBJECT_BIT(id))))
            contents_renew(walker, id);
    }
}

static const Write *writes_since(Arena *arena, const Write *newest, const Write *end)
{
    const Write *copies = end ? nullptr : newest, **link = &copies;
    for (; end && newest != end; newest = newest->older) {
        Write *copy = arena_copy(arena, newest, sizeof *newest);
        copy->older = nullptr;
        *link = copy;
        link = &copy->older;
    }
    return copies;
}

void walker_pass_barrier(Walker *walker, unsigned spaces)
{
    for (ObjectId id = 0; id < walker->kernel->objects.count; id++) {
        Space space = walker->kernel->objects.items[id].space;
        Contents before = walker->contents[id];
        /* If nobody has written since the version began, it goes on. */
        if (space == SPACE_PRIVATE || !contents_change(walker, id) ||
            (before.newest == before.settled && before.version->traits == version_traits(walker, id)))
            continue;
        contents_renew(walker, id);
        /* A thread's latest writes stand, since another's in the same phase would race with them. */
        const Write *latest = writes_since(walker->arena, before.newest, before.settled);
        walker->contents[id].newest = walker->contents[id].settled = latest;
        if (spaces & SPACE_BIT(space)) {
            walker->contents[id].version->published = latest;
            walker->contents[id].version->barrier = walker->guard;
        }
    }
}

static Term read_version(Walker *walker, ObjectId id, Term offset, unsigned bytes, Range range)
{
    const Object *object = &walker->kernel->objects.items[id];
    Version *version = walker->contents[id].version;
    bool is_input = version->is_first && object->space >= SPACE_GLOBAL;
    ContentsRule rule = walker->summary->inputs.contents[id];
    Range allowed = rule.range;
    /* A rule speaks of the values as the buffer declares them, however the kernel goes on to use them. */
    if (is_input && bytes && contents_rule_is_on_values(rule))
        range = range_of_bits(8 * bytes, object_holds_unsigned(object));

    if (is_input && bytes && allowed.lo <= range.hi && range.lo <= allowed.hi)
        range = (Range){wide_max(range.lo, allowed.lo), wide_min(range.hi, allowed.hi)};
    if (!version->readers[bytes])
        version->readers[bytes] =
            terms_symbol(walker->terms, (Symbol){.name = object->name,
                                                 .range = range,
                                                 .birth = version->birth,
                                                 .index = id,
                                                 .bytes = bytes,
                                                 .traits = is_input ? TRAIT_DATA : TRAIT_DATA | TRAIT_UNKNOWN,
                                                 .role = is_input ? ROLE_CONTENT : ROLE_LATER_CONTENT});
    Term value = walker_apply(walker, version->readers[bytes], offset, version->nest, version->traits);
    Terms *terms = walker->terms;
    Term end = is_input && bytes && rule.below ? walker->summary->inputs.params[rule.below - 1] : nullptr;
    /* Where no value could meet the rule, a run that loads none still does. */
    if (end)
        walker_define(walker, value, term_lt(terms, term_const(terms, value->range.lo), end),
                      term_lt(terms, value, end));
    return value;
}

Term contents_shifted(Walker *walker, ObjectId object, Term shift)
{
    return read_version(walker, object, shift, 0, range_of_bits(64, true));
}

Term contents_at_start(Walker *walker, ObjectId object, Term offset, unsigned bytes)
{
    Contents now = walker->contents[object];
    walker->contents[object].version = now.first;
    Term value = read_version(walker, object, offset, bytes, walker_range(walker, walker->at));
    walker->contents[object] = now;
    return value;
}

static Wide table_entry(const Object *object, Wide offset, unsigned bytes, Range range)
{
    Wide bits = 0;
    for (unsigned i = bytes; i-- > 0;)
        bits = bits << 8 | object->initial[offset + i];
    return wide_wrap(bits, range);
}

/* What a table whose contents are fixed holds at `offset`, given what any memory might. */
static Term read_table(Walker *walker, const Object *object, Term offset, unsigned bytes, Term any)
{
    Terms *terms = walker->terms;
    Range range = walker_range(walker, walker->at), inside = {0, (Wide)object->bytes - bytes};
    if (term_is_const(offset))
        return range_within(offset->range, inside) ? term_const(terms, table_entry(object, offset->value, bytes, range))
                                                   : any;
    Wide step = term_content(offset), last = wide_min(offset->range.hi, inside.hi);
    Wide first = wide_max(offset->range.lo, wide_mod(term_constant(offset), step));
    if (first > last || last - first > MOST_TABLE_BYTES || type_is_float(walker_inst(walker)->type))
        return any;
    Term value = any;
    Range seen = {range.hi, range.lo};
    for (Wide at = first; at <= last; at += step) {
        Wide entry = table_entry(object, at, bytes, range);
        seen = range_union(seen, (Range){entry, entry});
        if ((last - first) / step < MOST_TABLE_CASES)
            value = term_ite(terms, term_eq(terms, offset, term_const(terms, at)), term_const(terms, entry), value);
    }
    if (value == any && any->range.lo == range.lo)
        walker_define(walker, any, term_in(terms, offset, inside), term_in(terms, any, seen));
    return value;
}

static Term read_unwritten(Walker *walker, ObjectId id, Term offset, unsigned bytes)
{
    const Object *object = &walker->kernel->objects.items[id];
    Term any = read_version(walker, id, offset, bytes, walker_range(walker, walker->at));
    return object->initial && !contents_change(walker, id) ? read_table(walker, object, offset, bytes, any) : any;
}

/* The bytes at `offset` after the write, which overlaps them. */
static Term read_written(Walker *walker, const Write *write, Term offset, unsigned bytes, Term overlap)
{
    Terms *terms = walker->terms;
    Term gap = term_sub(terms, offset, write->offset), value = nullptr;
    Term inside =
        term_and(terms, term_nonnegative(terms, gap), term_le(terms, term_plus(terms, gap, bytes), write->bytes));
    if (write->kind == DATA_SCALAR && write->bytes->value == bytes)
        value = write->data;
    else if (write->kind == DATA_SCALAR && term_is_const(gap) && inside == terms->truth)
        value = term_div_by(terms, write->data, WIDE_BIT(8 * gap->value));
    else if (write->kind == DATA_FILL)
        value = term_scale(terms, term_mod_by(terms, write->data, 256), (WIDE_BIT(8 * bytes) - 1) / 255);
    else if (write->kind == DATA_COPY)
        value = read_unwritten(walker, write->source, term_add(terms, offset, write->data), bytes);
    if (value && inside == overlap)
        return value;
    Term unknown = walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
    return value ? term_ite(terms, inside, value, unknown) : unknown;
}

typedef struct {
    Walker *walker;
    Term offset;
    unsigned bytes;
    Term known;          /* holds of the writer */
    Substitution writer; /* from this thread's ids to the writer's */
} Reader;

static Write as_by_writer(Reader *reader, const Write *write)
{
    Terms *terms = reader->walker->terms;
    Write copy = *write;
    copy.guard = term_substitute(terms, &reader->writer, write->guard);
    copy.offset = term_substitute(terms, &reader->writer, write->offset);
    copy.bytes = term_substitute(terms, &reader->writer, write->bytes);
    copy.data = write->data ? term_substitute(terms, &reader->writer, write->data) : nullptr;
    return copy;
}

/* The value after the writer's writes, given that it was `before`. nullptr if too many of them may touch it. */
static Term read_through(Reader *reader, const Write *next, Term before, unsigned depth)
{
    Terms *terms = reader->walker->terms;
    for (; next; next = next->older) {
        Write write = as_by_writer(reader, next);
        Term gap = term_sub(terms, reader->offset, write.offset);
        Term overlap = term_and(terms, term_nonnegative(terms, term_plus(terms, gap, reader->bytes - 1)),
                                term_lt(terms, gap, write.bytes));
        Term hit = term_and(terms, term_conjuncts_beyond(terms, write.guard, reader->known), overlap);
        if (term_and(terms, hit, reader->known) == terms->falsity)
            continue;
        if (depth == MOST_FORWARDED)
            return nullptr;
        Term value = read_written(reader->walker, &write, reader->offset, reader->bytes, overlap);
        Term older = hit == terms->truth ? value : read_through(reader, next->older, before, depth + 1);
        return older ? term_ite(terms, hit, value, older) : nullptr;
    }
    return before;
}

/* Guesses which thread made the write at the reader's offset. Any guess is safe, since it is then tested. */
static bool guess_writer(Reader *reader, const Write *write, Term ids[3])
{
    Terms *terms = reader->walker->terms;
    const Summary *summary = reader->walker->summary;
    Term rest = write->offset;
    Wide steps[3] = {};
    for (int d = 0; d < 3; d++) {
        ids[d] = pinned_value(terms, write->guard, summary->local_id[d]);
        Division parts = term_is_const(summary->local_id[d]) ? (Division){terms->zero, rest}
                                                             : term_divide(terms, rest, summary->local_id[d]);
        if (!term_is_const(parts.quotient))
            return false;
        rest = ids[d] ? term_add(terms, parts.rest, term_mul(terms, parts.quotient, ids[d])) : parts.rest;
        steps[d] = ids[d] ? 0 : parts.quotient->value;
        ids[d] = ids[d] ? ids[d] : terms->zero;
    }
    if (rest->traits & TRAIT_THREAD)
        return false;
    rest = term_sub(terms, reader->offset, rest);
    for (int round = 0; round < 3; round++) {
        int d = 0;
        for (int other = 1; other < 3; other++)
            d = wide_abs(steps[other]) > wide_abs(steps[d]) ? other : d;
        if (!steps[d])
            break;
        ids[d] = term_div_by(terms, term_scale(terms, rest, steps[d] < 0 ? -1 : 1), wide_abs(steps[d]));
        rest = term_add_scaled(terms, rest, -steps[d], ids[d]);
        steps[d] = 0;
    }
    return true;
}

/* What another thread left there before the barrier. Had a third written it too, that would be a race. */
static Term read_published(Walker *walker, const Version *version, Term offset, unsigned bytes, Term value)
{
    Terms *terms = walker->terms;
    const Summary *summary = walker->summary;
    bool is_wanted = walker->slice.used[walker->at] && !type_is_float(walker_inst(walker)->type);
    if (!version->published || !is_wanted || !term_includes(walker->guard, version->barrier))
        return value;
    Term previous[3] = {nullptr};
    uint64_t count = 0, weight = offset->weight;
    for (const Write *write = version->published; write; write = write->older) {
        weight += (uint64_t)write->guard->weight + write->offset->weight + (write->data ? write->data->weight : 0);
        /* A placeholder does not show how it depends on the thread, so it cannot be read as the writer's. */
        uint32_t traits = write->guard->traits | write->offset->traits | write->bytes->traits |
                          (write->data ? write->data->traits : 0);
        if (++count > MOST_PUBLISHED || weight > MOST_PUBLISHED_WEIGHT || (traits & TRAIT_PLACEHOLDER))
            return value;
    }
    for (const Write *write = version->published; write; write = write->older) {
        Reader reader = {.walker = walker, .offset = offset, .bytes = bytes};
        Term ids[3], exists = terms->truth;
        if (!write->kind || !guess_writer(&reader, write, ids) ||
            (ids[0] == previous[0] && ids[1] == previous[1] && ids[2] == previous[2]))
            continue;
        for (int d = 0; d < 3; d++) {
            substitution_add(terms, &reader.writer, summary->local_id[d], ids[d]);
            exists = term_all(terms,
                              (Term[]){exists, term_nonnegative(terms, ids[d]),
                                       term_lt(terms, ids[d], summary->inputs.local_size[d])},
                              3);
            previous[d] = ids[d];
        }
        reader.known = term_substitute(terms, &reader.writer, version->barrier);
        exists = term_and(terms, exists, version->barrier->traits & TRAIT_THREAD ? reader.known : terms->truth);
        Term written = exists == terms->falsity ? nullptr : read_through(&reader, version->published, value, 0);
        value = written ? term_ite(terms, exists, written, value) : value;
    }
    return value;
}

Term contents_read(Walker *walker, ObjectId object, Term offset, unsigned bytes)
{
    bool is_private = walker->kernel->objects.items[object].space == SPACE_PRIVATE;
    /* Where races are not checked, a read may see whatever other threads write. */
    if (!is_private && contents_change(walker, object) &&
        !(walker->summary->problem->semantics.rules & RULE_BIT(RULE_RACE)))
        return walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
    Contents contents = walker->contents[object];
    Reader reader = {.walker = walker, .offset = offset, .bytes = bytes, .known = walker->guard};
    Term unwritten = read_unwritten(walker, object, offset, bytes),
         before = read_published(walker, contents.version, offset, bytes, unwritten);
    /* Own writes from before a barrier are of use only where they are sure to be what is read. */
    Term own = contents.settled ? read_through(&reader, contents.settled, unwritten, 0) : nullptr;
    if (own && !term_mentions(own, unwritten))
        before = own;
    Term value = read_through(&reader, writes_since(walker->arena, contents.newest, contents.settled), before, 0);
    if (value)
        return value;
    contents_renew(walker, object);
    return read_unwritten(walker, object, offset, bytes);
}

void contents_write(Walker *walker, ObjectId object, Write write)
{
    /* In lock-step, the other lanes' earlier writes are ordered before whatever comes next. */
    bool lockstep =
        walker->summary->problem->semantics.lockstep && walker->kernel->objects.items[object].space != SPACE_PRIVATE;
    if (lockstep)
        contents_renew(walker, object);
    write.older = walker->contents[object].newest;
    walker->contents[object].newest = arena_copy(walker->arena, &write, sizeof write);
}
