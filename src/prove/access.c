/* Accesses: the objects that a pointer may point into, and what each instruction does to them. */
#include "prove/contents.h"
#include "prove/rows.h"

enum { MOST_TARGETS = 64, MOST_ADDRESS_DEPTH = 12 };

typedef struct {
    Term when;
    ObjectId object;
    Term offset;
} Target;

typedef struct {
    Target items[MOST_TARGETS];
    uint32_t count;
} Targets;

/* Whether the term holds much of an address other than `base`. A test of an address, or a function of it, does not. */
static bool holds_address(Term term, Term base, unsigned depth)
{
    if (!(term->traits & TRAIT_ADDRESS) || term_is_formula(term) || term->range.hi - term->range.lo < WIDE_BIT(24))
        return false;
    if (term->kind == TERM_APPLY || depth > MOST_ADDRESS_DEPTH)
        return term != base && (!term->symbol || term->symbol->role == ROLE_ADDRESS);
    for (uint32_t i = 0; i < term->count; i++)
        if (holds_address(term->args[i], base, depth + 1))
            return true;
    return false;
}

/* The one monomial that mentions an address, if it is added once. Else nullptr. */
static Term address_part(Term pointer)
{
    Term part = nullptr;
    for (uint32_t i = 0; i < term_size(pointer); i++) {
        Term monomial = term_monomial(pointer, i);
        bool is_address = holds_address(monomial, nullptr, 0);

        if (is_address && monomial->kind == TERM_MOD)
            is_address = monomial->args[1]->value == WIDE_BIT(32);
        if (!is_address || (monomial->kind != TERM_APPLY && monomial->kind != TERM_ITE && monomial->kind != TERM_MOD))
            continue;
        if (part || term_coef(pointer, i) != 1)
            return nullptr;
        part = monomial;
    }
    return part;
}

Term walker_base(Term pointer)
{
    Term part = address_part(pointer);
    return part && part->kind == TERM_APPLY ? part : nullptr;
}

/* A pointer that was rounded down, as the pointer less its low bits. */
static Term unrounded(Terms *terms, Term pointer)
{
    for (uint32_t i = 0; i < term_size(pointer); i++) {
        Term part = term_monomial(pointer, i);
        Wide unit = term_coef(pointer, i);
        if (part->kind == TERM_DIV && part->args[1] == term_const(terms, unit) && walker_base(part->args[0]))
            return term_add(terms, term_add_scaled(terms, pointer, -unit, part),
                            term_sub(terms, part->args[0], term_mod_by(terms, part->args[0], unit)));
    }
    return pointer;
}

static void resolve(Walker *walker, Term pointer, Term when, bool narrowed, Targets *targets)
{
    Terms *terms = walker->terms;
    pointer = address_part(pointer) ? pointer : unrounded(terms, pointer);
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
    } else if (part && part->kind == TERM_APPLY && targets->count < MOST_TARGETS && !holds_address(rest, part, 0) &&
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

static void record(Walker *walker, Target target, Access access)
{
    if (walker->probing || (walker_inst(walker)->flags & INST_SPECIFICATION))
        return;
    if (walker->kernel->objects.items[target.object].space != SPACE_PRIVATE && !walker_is_lock(walker, target.object))
        walker->state[LOCK_RELEASED] = walker->terms->zero;
    access.scope = walker_inst(walker)->scope;
    access.event = walker_event(walker);
    access.event.guard =
        term_and(walker->terms, walker->guard,
                 term_and(walker->terms, target.when, term_lt(walker->terms, walker->terms->zero, access.bytes)));
    access.object = target.object;
    access.rows = rows_of_address(walker, walker_inst(walker)->args[0]);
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
    Term result = nullptr;
    for (uint32_t i = 0; i < targets->count; i++) {
        Target target = targets->items[i];
        Term value = wanted ? contents_read(walker, target.object, target.offset, bytes) : nullptr;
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
        contents_write(walker, target.object,
                       (Write){.guard = term_and(terms, walker->guard, target.when),
                               .offset = target.offset,
                               .bytes = access.bytes,
                               .kind = access.data_kind,
                               .data = access.data});
    }
}

static void find_increment(Walker *walker, Access *access)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    if ((inst->sub != ATOMIC_ADD && inst->sub != ATOMIC_INC) || type_is_float(inst->type))
        return;
    const Inst *operand = &walker->kernel->insts.items[inst->args[1]];
    if (operand->op != OP_CONST && !walker->slice.need[inst->args[1]])
        return;
    Term amount = operand->op == OP_CONST ? term_const(terms, operand->imm) : walker_bits(walker, inst->args[1]);
    amount = term_wrap(terms, amount, range_of_bits(type_bits(inst->type), inst->sub == ATOMIC_INC));
    if (inst->sub == ATOMIC_INC && amount->range.lo < INT32_MAX)
        access->limit = amount;
    if (inst->sub == ATOMIC_INC || summary_implies(walker->summary, walker->guard, term_nonnegative(terms, amount)))
        access->increment = inst->sub == ATOMIC_INC ? terms->one : amount;
}

/* An atomic's order serves only its own location, so that of another is no fence for a lock. */
static void order_atomic(Walker *walker, const Targets *targets, Order order)
{
    walker_fence(walker, order);
    if (targets->count == 1 && walker_is_lock(walker, targets->items[0].object))
        walker_fence_lock(walker, order);
}

static void watch_flag(Walker *walker, Target flag, const Access *access)
{
    Terms *terms = walker->terms;
    unsigned bytes = (unsigned)access->bytes->value;
    Term change = term_sub(terms, access->result, contents_at_start(walker, flag.object, flag.offset, bytes));
    walker->state[FLAG_SEEN] = term_ite(terms, term_is_zero(terms, term_mod_by(terms, change, WIDE_BIT(8 * bytes))),
                                        terms->zero, flag_address(terms, flag.object, flag.offset));
    walker_acquire_flag(walker, walker_inst(walker)->order);
}

static Term walk_atomic(Walker *walker, const Targets *targets)
{
    const Inst *inst = walker_inst(walker);
    Type type = inst_access_type(walker->kernel, inst);
    Access access = {.touch = TOUCH_ATOMIC,
                     .writes = inst->sub != ATOMIC_LOAD,
                     .bytes = term_const(walker->terms, kernel_type_bytes(walker->kernel, type))};
    Symbol result = {.range = walker_range(walker, walker->at), .traits = TRAIT_UNKNOWN};
    Target target = targets->items[0];
    if (targets->count == 1 && target.when == walker->terms->truth)
        find_increment(walker, &access);
    if (access.increment && !walker->probing) {
        result.role = ROLE_TICKET;
        result.index = walker->summary->accesses.count;
        result.bytes = (uint32_t)access.bytes->value;
        result.name =
            arena_printf(walker->arena, "the counter in %s", walker->kernel->objects.items[target.object].name);

        access.data = contents_at_start(walker, target.object, target.offset, result.bytes);
    }
    access.result = walker_apply(walker, walker_symbol(walker, result), nullptr, walker->nest, TRAIT_THREAD);
    if (inst->order & ORDER_RELEASE)
        order_atomic(walker, targets, ORDER_RELEASE);
    for (uint32_t i = 0; i < targets->count; i++) {
        record(walker, targets->items[i], access);
        contents_renew(walker, targets->items[i].object);
        walker_use_lock(walker, targets->items[i].object, targets->count == 1 ? target.offset : nullptr, access.result);
    }
    if (targets->count == 1 && inst->scope == SCOPE_DEVICE && walker->slice.used[walker->at] &&
        walker->slice.loops[0].synchronises)
        watch_flag(walker, target, &access);
    if (inst->order & ORDER_ACQUIRE)
        order_atomic(walker, targets, ORDER_ACQUIRE);
    return access.result;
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
    bool is_fixed = walker_inst(walker)->op == OP_COPY && sources.count == 1 && !contents_change(walker, source.object);
    for (uint32_t i = 0; i < destinations->count; i++) {
        Target target = destinations->items[i];
        Write write = {.guard = term_and(terms, guard, target.when), .offset = target.offset, .bytes = writing.bytes};
        if (is_fixed) {
            write.kind = writing.data_kind = DATA_COPY;
            write.source = source.object;
            write.data = term_sub(terms, source.offset, target.offset);
            writing.data = contents_shifted(walker, source.object, write.data);
        }
        record(walker, target, writing);
        if (writing.batch)
            contents_renew(walker, target.object);
        else
            contents_write(walker, target.object, write);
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
    if (inst->sub)
        walker_gap(walker, term_and(terms, term_is_zero(terms, stride), term_lt(terms, terms->one, count)),
                   "this copy may have a stride of 0, and so write one element several times");
    Meeting meeting = {.scope = SCOPE_GROUP};
    Term operands[] = {walker_value(walker, inst->args[0]), walker_value(walker, inst->args[1]), count, stride, event};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        VEC_PUSH(walker->arena, meeting.agreed, operands[i]);
    walker_record_meeting(walker, meeting);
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
        reading.batch = writing.batch = inst->op == OP_COPY ? nullptr : walker->state[BATCHES_CLOSED];
        walk_copy(walker, &targets, reading, writing);
        return nullptr;
    default: walk_store(walker, &targets); return nullptr;
    }
}
