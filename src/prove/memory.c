/* Accesses, and the values that loads give.
 *
 * A version of an object lasts until the next barrier or other synchronisation. Threads that read one address in
 * one version, and have not written it themselves, read the same value: a write in between would race with one of
 * them, and the first race of a run comes before any value that it spoils. */
#include "prove/walker.h"

enum { MOST_TARGETS = 64, MOST_FORWARDED = 12, MOST_TABLE_CASES = 16, MOST_TABLE_BYTES = 1 << 16 };

typedef struct Version {
    const Nest *nest;
    uint32_t traits; /* whether threads or groups may see different values */
    uint32_t birth;
    bool is_first;
    const Symbol *readers[9]; /* by width in bytes; [0] names the version itself */
} Version;

typedef struct Write {
    const struct Write *older;
    Term guard, offset, bytes;
    DataKind kind;
    Term data; /* for a copy, the source's offset less the destination's */
    ObjectId source;
} Write;

typedef struct {
    Term when;
    ObjectId object;
    Term offset;
} Target;

typedef struct {
    Target items[MOST_TARGETS];
    uint32_t count;
} Targets;

static bool is_written(const Walker *walker, ObjectId object)
{
    return walker->slice.loops[0].written & OBJECT_BIT(object);
}

static uint32_t version_traits(const Walker *walker, ObjectId object)
{
    const Semantics *semantics = &walker->summary->problem->semantics;
    Space space = walker->kernel->objects.items[object].space;
    if (space == SPACE_PRIVATE)
        return TRAIT_THREAD;
    if (!is_written(walker, object))
        return space == SPACE_SHARED ? TRAIT_GROUP : 0;
    if (walker->unordered_since || !(semantics->rules & RULE_BIT(RULE_RACE)))
        return TRAIT_THREAD;
    return space == SPACE_SHARED || semantics->only_intra_group || walker->slice.loops[0].synchronises ? TRAIT_GROUP
                                                                                                       : 0;
}

static void renew(Walker *walker, ObjectId object)
{
    Version *version = ARENA_NEW(walker->arena, Version);
    *version = (Version){.nest = walker->nest,
                         .traits = version_traits(walker, object),
                         .birth = ++walker->births,
                         .is_first = !walker->contents[object].version};
    walker->contents[object] = (Contents){version, NULL};
}

void walker_forget(Walker *walker, ObjectSet objects, bool private_too)
{
    for (ObjectId id = 0; id < walker->kernel->objects.count; id++) {
        bool may_change =
            is_written(walker, id) && (private_too || walker->kernel->objects.items[id].space != SPACE_PRIVATE);
        if (!walker->contents[id].version || (may_change && (objects & OBJECT_BIT(id))))
            renew(walker, id);
    }
}

/* The one monomial that mentions an address, if it is added once. Else NULL. */
static Term address_part(Term pointer)
{
    Term part = NULL;
    for (uint32_t i = 0; i < term_size(pointer); i++) {
        Term monomial = term_monomial(pointer, i);
        bool is_address =
            monomial->kind == TERM_APPLY ? monomial->symbol->role == ROLE_ADDRESS : monomial->traits & TRAIT_ADDRESS;
        if (is_address && monomial->kind == TERM_ITE)
            is_address = (monomial->args[1]->traits | monomial->args[2]->traits) & TRAIT_ADDRESS;
        if (is_address && monomial->kind == TERM_MOD)
            is_address = monomial->args[1]->value == WIDE_BIT(32);
        if (!is_address || (monomial->kind != TERM_APPLY && monomial->kind != TERM_ITE && monomial->kind != TERM_MOD))
            continue;
        if (part || term_coef(pointer, i) != 1)
            return NULL;
        part = monomial;
    }
    return part;
}

Term walker_base(Term pointer)
{
    Term part = address_part(pointer);
    return part && part->kind == TERM_APPLY ? part : NULL;
}

static void resolve(Walker *walker, Term pointer, Term when, bool narrowed, Targets *targets)
{
    Terms *terms = walker->terms;
    Term part = address_part(pointer), rest = part ? term_sub(terms, pointer, part) : pointer;
    bool is_access = !(walker_inst(walker)->flags & INST_SPECIFICATION);
    if (term_and(terms, walker->guard, when) == terms->falsity)
        return;
    if (part && part->kind == TERM_ITE && targets->count + 1 < MOST_TARGETS) {
        Term condition = part->args[0];
        resolve(walker, term_add(terms, rest, part->args[1]), term_and(terms, when, condition), narrowed, targets);
        resolve(walker, term_add(terms, rest, part->args[2]), term_and(terms, when, term_not(terms, condition)),
                narrowed, targets);
    } else if (part && part->kind == TERM_MOD) {
        resolve(walker, term_add(terms, rest, part->args[0]), when, true, targets);
    } else if (part && part->kind == TERM_APPLY && targets->count < MOST_TARGETS &&
               (!narrowed || walker->kernel->pointer_bytes == 4 ||
                walker->kernel->objects.items[part->symbol->index].space == SPACE_SHARED)) {
        Term guard = walker->guard;
        if (is_access)
            walker_check(walker, RULE_NULL, term_implies(terms, when, term_ne(terms, part, terms->zero)));
        walker->guard = term_and(terms, guard, when);
        Term offset = walker_read(walker, rest, narrowed ? 32 : 8 * walker->kernel->pointer_bytes, false);
        targets->items[targets->count++] = (Target){when, part->symbol->index, offset};
        walker->guard = guard;
    } else if (is_access) {
        if (!(pointer->traits & (TRAIT_ADDRESS | TRAIT_UNKNOWN | TRAIT_DATA)) &&
            (walker->summary->problem->semantics.rules & RULE_BIT(RULE_NULL)))
            walker_check(walker, RULE_NULL, term_not(terms, when));
        else
            walker_gap(walker, when,
                       "this pointer could not be traced to one of the kernel's buffers, so it may alias anything");
    }
}

static Term read_version(Walker *walker, ObjectId id, Term offset, unsigned bytes, Range range)
{
    const Object *object = &walker->kernel->objects.items[id];
    Version *version = walker->contents[id].version;
    bool is_input = version->is_first && object->space >= SPACE_GLOBAL;
    Range allowed = walker->summary->inputs.contents[id].range;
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
                                                 .role = is_input ? ROLE_CONTENT : ROLE_OTHER});
    return walker_apply(walker, version->readers[bytes], offset, version->nest, version->traits);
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
    return object->initial && !is_written(walker, id) ? read_table(walker, object, offset, bytes, any) : any;
}

/* The bytes at `offset` after the write, which overlaps them. */
static Term read_written(Walker *walker, const Write *write, Term offset, unsigned bytes, Term overlap)
{
    Terms *terms = walker->terms;
    Term gap = term_sub(terms, offset, write->offset), value = NULL;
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

static Term read_through(Walker *walker, const Write *write, Target target, unsigned bytes, unsigned depth)
{
    Terms *terms = walker->terms;
    for (; write; write = write->older) {
        Term gap = term_sub(terms, target.offset, write->offset);
        Term overlap = term_and(terms, term_nonnegative(terms, term_plus(terms, gap, bytes - 1)),
                                term_lt(terms, gap, write->bytes));
        Term hit = term_and(terms, term_conjuncts_beyond(terms, write->guard, walker->guard), overlap);
        if (term_and(terms, hit, walker->guard) == terms->falsity)
            continue;
        if (depth == MOST_FORWARDED)
            return NULL;
        Term value = read_written(walker, write, target.offset, bytes, overlap);
        Term older = hit == terms->truth ? value : read_through(walker, write->older, target, bytes, depth + 1);
        return older ? term_ite(terms, hit, value, older) : NULL;
    }
    return read_unwritten(walker, target.object, target.offset, bytes);
}

static Term load(Walker *walker, Target target, unsigned bytes)
{
    const Semantics *semantics = &walker->summary->problem->semantics;
    bool is_private = walker->kernel->objects.items[target.object].space == SPACE_PRIVATE;
    /* Where races are not checked, a read may see whatever other threads write. */
    if (!is_private && is_written(walker, target.object) && !(semantics->rules & RULE_BIT(RULE_RACE)))
        return walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
    Term value = read_through(walker, walker->contents[target.object].newest, target, bytes, 0);
    if (value)
        return value;
    renew(walker, target.object);
    return read_unwritten(walker, target.object, target.offset, bytes);
}

static void remember(Walker *walker, ObjectId object, Write write)
{
    /* In lock-step, the other lanes' earlier writes are ordered before whatever comes next. */
    bool lockstep =
        walker->summary->problem->semantics.lockstep && walker->kernel->objects.items[object].space != SPACE_PRIVATE;
    if (lockstep)
        renew(walker, object);
    write.older = walker->contents[object].newest;
    walker->contents[object].newest = arena_copy(walker->arena, &write, sizeof write);
}

static void record(Walker *walker, Target target, Access access)
{
    if (walker->probing || (walker_inst(walker)->flags & INST_SPECIFICATION))
        return;
    access.event = walker_event(walker);
    access.event.guard =
        term_all(walker->terms,
                 (Term[]){walker->guard, target.when, term_lt(walker->terms, walker->terms->zero, access.bytes)}, 3);
    access.object = target.object;
    access.offset = access.offset ? term_add(walker->terms, target.offset, access.offset) : target.offset;
    access.writes |= access.touch == TOUCH_WRITE;
    for (int state = 0; state < STATE_COUNT; state++)
        access.state[state] = walker->state[state];
    if (access.event.guard != walker->terms->falsity)
        VEC_PUSH(walker->arena, walker->summary->accesses, access);
}

static void find_targets(Walker *walker, unsigned operand, Targets *targets)
{
    targets->count = 0;
    resolve(walker, walker_value(walker, walker_inst(walker)->args[operand]), walker->terms->truth, false, targets);
}

static Term walk_load(Walker *walker, const Targets *targets)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    unsigned bytes = kernel_type_bytes(walker->kernel, inst->type);
    bool wanted = walker->slice.used[walker->at] || walker->summary->has_data;
    Term result = NULL;
    for (uint32_t i = 0; i < targets->count; i++) {
        Target target = targets->items[i];
        Term value = wanted ? load(walker, target, bytes) : NULL;
        record(walker, target,
               (Access){.touch = TOUCH_READ,
                        .bytes = term_const(terms, bytes),
                        .data = value,
                        .data_kind = value ? DATA_SCALAR : DATA_UNKNOWN});
        if (!result && value && (inst->flags & INST_SPECIFICATION))
            result = walker_unknown(walker, walker_range(walker, walker->at), TRAIT_THREAD);
        if (value)
            result = result ? term_ite(terms, target.when, value, result) : value;
    }
    return result;
}

static void walk_store(Walker *walker, const Targets *targets)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    bool is_fill = inst->op == OP_FILL;
    Access access = {.touch = TOUCH_WRITE};
    access.bytes =
        is_fill ? walker_operand(walker, 2, true)
                : term_const(terms, kernel_type_bytes(walker->kernel, walker->kernel->insts.items[inst->args[1]].type));
    if (walker->slice.need[inst->args[1]]) {
        access.data = walker_bits(walker, inst->args[1]);
        access.data_kind = is_fill ? DATA_FILL : DATA_SCALAR;
    }
    for (uint32_t i = 0; i < targets->count; i++) {
        Target target = targets->items[i];
        record(walker, target, access);
        remember(walker, target.object,
                 (Write){.guard = term_and(terms, walker->guard, target.when),
                         .offset = target.offset,
                         .bytes = access.bytes,
                         .kind = access.data_kind,
                         .data = access.data});
    }
}

static Term walk_atomic(Walker *walker, const Targets *targets)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Type type = inst->type ? inst->type : walker->kernel->insts.items[inst->args[1]].type;
    Access access = {.touch = TOUCH_ATOMIC,
                     .writes = inst->sub != ATOMIC_LOAD,
                     .scope = inst->scope,
                     .bytes = term_const(terms, kernel_type_bytes(walker->kernel, type))};
    Symbol result = {.range = walker_range(walker, walker->at), .traits = TRAIT_UNKNOWN};
    if (inst->sub == ATOMIC_ADD && !type_is_float(type) && targets->count == 1 && walker->slice.need[inst->args[1]]) {
        access.increment = term_wrap(terms, walker_bits(walker, inst->args[1]), range_of_bits(type_bits(type), false));
        if (!summary_implies(walker->summary, walker->guard, term_nonnegative(terms, access.increment)))
            access.increment = NULL;
    }
    if (access.increment && !walker->probing) {
        result.role = ROLE_TICKET;
        result.index = walker->summary->accesses.count;
        result.bytes = (uint32_t)access.bytes->value;
        result.name = arena_printf(walker->arena, "the counter in %s",
                                   walker->kernel->objects.items[targets->items[0].object].name);
    }
    if (inst_synchronises(inst))
        walker_synchronise(walker);
    for (uint32_t i = 0; i < targets->count; i++) {
        record(walker, targets->items[i], access);
        renew(walker, targets->items[i].object);
    }
    if (result.index == walker->summary->accesses.count)
        result.role = ROLE_OTHER;
    return walker_apply(walker, walker_symbol(walker, result), NULL, walker->nest, TRAIT_THREAD);
}

static void walk_copy(Walker *walker, const Targets *destinations, Access reading, Access writing)
{
    Terms *terms = walker->terms;
    Targets sources;
    Term guard = walker->guard;
    walker->guard = term_and(terms, guard, term_lt(terms, terms->zero, reading.bytes));
    find_targets(walker, 1, &sources);
    walker->guard = guard;
    for (uint32_t i = 0; i < sources.count; i++)
        record(walker, sources.items[i], reading);
    Target source = sources.items[0];
    bool is_fixed = walker_inst(walker)->op == OP_COPY && sources.count == 1 && !is_written(walker, source.object);
    for (uint32_t i = 0; i < destinations->count; i++) {
        Target target = destinations->items[i];
        Write write = {.guard = term_and(terms, guard, target.when), .offset = target.offset, .bytes = writing.bytes};
        if (is_fixed) {
            write.kind = writing.data_kind = DATA_COPY;
            write.source = source.object;
            write.data = term_sub(terms, source.offset, target.offset);
            writing.data = read_version(walker, source.object, write.data, 0, range_of_bits(64, true));
        }
        record(walker, target, writing);
        if (writing.batch)
            renew(walker, target.object);
        else
            remember(walker, target.object, write);
    }
}

/* The group's copy is one access for each element, with a counter of its own. Its event is its batch plus 1. */
static Term walk_group_copy(Walker *walker, const Targets *destinations)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Term count = walker_operand(walker, 2, true), stride = walker_operand(walker, 3, true);
    Term event = walker_operand(walker, 4, true), guard = walker->guard;
    Term is_new = term_is_zero(terms, event), closed = walker->state[BATCHES_CLOSED];
    Term is_joined =
        term_and(terms, term_lt(terms, walker->state[BATCHES_COMPLETE], event), term_le(terms, event, closed));
    walker_gap(walker, term_not(terms, term_or(terms, is_new, is_joined)),
               "this copy joins an event that is not known to be pending");
    walker_record_meeting(walker, (Meeting){.scope = SCOPE_GROUP});
    Access reading = {
        .touch = TOUCH_READ, .collective = true, .batch = term_ite(terms, is_new, closed, term_plus(terms, event, -1))};
    reading.bytes = term_scale(terms, count, inst->imm);
    Access writing = reading;
    writing.touch = TOUCH_WRITE;
    if (stride != terms->one) {
        Term element = term_variable(terms, (Symbol){.name = "element",
                                                     .range = {0, wide_max(count->range.hi, 1)},
                                                     .traits = TRAIT_LOOP,
                                                     .role = ROLE_COUNTER});
        VEC_PUSH(walker->arena, walker->summary->counters, element);
        walker->guard = term_and(terms, guard, term_lt(terms, element, count));
        Access *strided = inst->sub ? &writing : &reading;
        strided->bytes = term_const(terms, inst->imm);
        strided->offset = term_scale(terms, term_mul(terms, element, stride), inst->imm);
    }
    walk_copy(walker, destinations, reading, writing);
    walker->guard = guard;
    walker->state[BATCHES_CLOSED] = term_ite(terms, is_new, term_plus(terms, closed, 1), closed);
    return term_plus(terms, reading.batch, 1);
}

Term walker_access(Walker *walker)
{
    const Inst *inst = walker_inst(walker);
    Targets targets;
    find_targets(walker, 0, &targets);
    Access reading = {.touch = TOUCH_READ}, writing = {.touch = TOUCH_WRITE};
    switch (inst->op) {
    case OP_LOAD: return walk_load(walker, &targets);
    case OP_ATOMIC: return walk_atomic(walker, &targets);
    case OP_GROUP_COPY: return walk_group_copy(walker, &targets);
    case OP_COPY:
    case OP_ASYNC_COPY:
        writing.bytes = walker_operand(walker, 2, true);
        reading.bytes = inst->op == OP_COPY ? writing.bytes : walker_operand(walker, 3, true);
        reading.batch = writing.batch = inst->op == OP_COPY ? NULL : walker->state[BATCHES_CLOSED];
        walk_copy(walker, &targets, reading, writing);
        return NULL;
    default: walk_store(walker, &targets); return NULL;
    }
}
