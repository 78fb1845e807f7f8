/* The instructions that touch memory. */
#include "emulate/machine.h"
#include "emulate/packed.h"

enum { LONE_ACCESS_WORK = 4 };

/* Where one lane's pointer leads. */
typedef struct {
    Store *store;
    int64_t offset; /* in the object */
    int64_t at;     /* in the store */
    uint32_t lane, epoch;
    ValueId inst;
    bool inside;  /* the object's bounds, if it has any */
    bool unsure;  /* the lane may not really be here */
    bool watched; /* for races */
    bool sound;   /* what it reads is what a device would */
} Place;

void access_doubt(Group *group, Targets targets)
{
    Machine *machine = group->machine;
    uint32_t count = machine->kernel->objects.count;
    for (ObjectId object = 0; object < count; object++)
        if (targets & target_of(object))
            memory_store(group, object)->doubtful = true;
    machine->memory.foreign_is_doubtful |= (targets & TARGET_FOREIGN) != 0;
}

/* Whether no rule can be broken by reading through this pointer, whatever its offset. */
static bool is_harmless_to_read(Group *group, const Step *pointer)
{
    if (!pointer->targets || (pointer->targets & (TARGET_FOREIGN | TARGET_NULL)))
        return false;
    for (ObjectId object = 0; object < group->machine->kernel->objects.count; object++) {
        if (pointer->object < NO_OBJECT ? object != pointer->object : !(pointer->targets & target_of(object)))
            continue;
        const Store *store = memory_store(group, object);
        if (store->watched || store->bounded || store->write_only)
            return false;
    }
    return true;
}

/* An access whose address is made up: a proof ends unless it cannot matter, and a run stops trusting its targets. */
static void lose_access(Group *group, ValueId value, const Step *pointer, Touch touch)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    if (touch == TOUCH_READ && ((inst->flags & INST_SPECIFICATION) || is_harmless_to_read(group, pointer)))
        return;
    machine->run.unchecked = inst->loc;
    if (touch == TOUCH_READ && !machine->proving)
        return;
    bool is_private = pointer->object < NO_OBJECT && memory_store(group, pointer->object)->space == SPACE_PRIVATE;
    if (machine->proving && (!is_private || machine_checks(machine, RULE_BOUNDS)))
        machine_give_up(machine, inst->loc, "an address depends on unknown data");
    else if (touch == TOUCH_ATOMIC && machine->plan->releases)
        machine_give_up(machine, inst->loc, "the address of an atomic depends on a value that cannot be computed");
    access_doubt(group, pointer->targets);
}

static void report_access(Group *group, Rule rule, const Place *place, uint64_t bytes, Touch touch)
{
    Machine *machine = group->machine;
    if ((place->unsure && !machine->proving) || machine_has_reported(machine, rule, place->inst, 0))
        return;
    Fault fault = {.rule = rule,
                   .parties = {group_party(group, place->inst, place->lane, touch)},
                   .party_count = 1,
                   .has_object = place->store != nullptr,
                   .object = place->store ? place->store->object : 0,
                   .offset = place->offset,
                   .bytes = bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX};
    if (rule == RULE_BOUNDS && (uint64_t)place->offset < place->store->bytes) {
        fault.offset = (int64_t)place->store->bytes;
        fault.bytes -= (uint32_t)(fault.offset - place->offset);
    }
    machine_report(machine, &fault);
}

/* Whether other threads' writes to the store may go unnoticed, so that a proof cannot know what it holds. */
static bool is_unchecked(const Machine *machine, const Store *store)
{
    if (!store->use->written || store->space == SPACE_PRIVATE)
        return false;
    return !store->watched || (store->space != SPACE_SHARED && machine->options->semantics.only_intra_group);
}

bool access_is_trusted(const Machine *machine, const Store *store)
{
    if (store->doubtful || (store->object == NO_OBJECT && machine->memory.foreign_is_doubtful))
        return false;
    if (machine->proving)
        return !is_unchecked(machine, store);
    return !machine->missing_groups || !store->use->written || store->space < SPACE_GLOBAL;
}

/* Checks the rules on the bytes that a lane is about to touch. False if it cannot. */
static bool check_place(Group *group, Place *place, uint64_t bytes, Touch touch)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, place->inst);
    Store *store = place->store;
    bool is_access = !(inst->flags & INST_SPECIFICATION);
    bool writes = touch != TOUCH_READ && !(inst->op == OP_ATOMIC && inst->sub == ATOMIC_LOAD);
    place->inside = store->bytes == SIZE_UNKNOWN ||
                    ((uint64_t)place->offset <= store->bytes && bytes <= store->bytes - (uint64_t)place->offset);
    if (!place->inside && store->bounded && is_access)
        report_access(group, RULE_BOUNDS, place, bytes, touch);
    if (!writes && store->write_only && is_access)
        report_access(group, RULE_CONSTANT, place, bytes, touch);
    if (writes && store->read_only) {
        report_access(group, RULE_CONSTANT, place, bytes, touch);
        return false;
    }
    place->at = place->offset;
    if (store->space == SPACE_PRIVATE) {
        bool fits =
            (uint64_t)place->offset < store->lane_stride && bytes <= store->lane_stride - (uint64_t)place->offset;
        if (!fits)
            return false;
        place->at += (int64_t)(place->lane * store->lane_stride);
    }
    bool is_real = place->inside || !store->bounded;
    place->watched = store->watched && is_access && is_real && (!place->unsure || machine->proving);
    place->sound = is_real && access_is_trusted(machine, store);
    return true;
}

static bool locate(Group *group, ValueId value, unsigned operand, uint32_t lane, int64_t displacement, uint64_t bytes,
                   Touch touch, Place *place)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    const Step *step = &machine->plan->steps[inst->args[operand]];
    Value pointer = group_operand(group, inst, operand, lane);
    *place =
        (Place){.lane = lane, .epoch = machine->order.epoch, .inst = value, .unsure = group_is_unsure(group, lane)};
    group_use(group, lane, pointer.tag);
    machine->run.work += LONE_ACCESS_WORK;
    pointer.bits += (uint64_t)displacement;
    if (!(pointer.tag & TAG_MADE_UP) && !(machine->proving && (step->targets & TARGET_FOREIGN))) {
        place->store =
            step->object < NO_OBJECT ? memory_store(group, step->object) : memory_store_at(group, pointer.bits);
        place->offset = (int64_t)(pointer.bits - (place->store ? place->store->base : 0));
        if (place->store)
            return check_place(group, place, bytes, touch);
        bool is_null = !address_region(pointer.bits) && (step->targets & TARGET_NULL);
        if (is_null && !(inst->flags & INST_SPECIFICATION) && machine_checks(machine, RULE_NULL)) {
            report_access(group, RULE_NULL, place, bytes, touch);
            return false;
        }
    }
    lose_access(group, value, step, touch);
    return false;
}

static void observe(const Group *group, const Place *place, uint64_t count, Touch touch, uint64_t bits)
{
    const Observer *observer = group->machine->options->observer;
    if (observer && observer->access && !(machine_inst(group->machine, place->inst)->flags & INST_SPECIFICATION))
        observer->access(observer->context,
                         &(ObservedAccess){place->inst, place->lane == NOBODY ? 0 : place->lane, touch,
                                           place->store->object == NO_OBJECT ? UINT32_MAX : place->store->object,
                                           place->offset, (uint32_t)count, bits});
}

/* Reading and writing */

static Tag suspect_unwritten(Group *group, const Place *place, unsigned count, Touch touch)
{
    Machine *machine = group->machine;
    if (machine->proving || !machine_checks(machine, RULE_UNINIT) || !place->inside || !place->sound || place->unsure ||
        (machine_inst(machine, place->inst)->flags & (INST_SPECIFICATION | INST_INCIDENTAL)))
        return 0;
    return machine_suspect(machine, &(Fault){.rule = RULE_UNINIT,
                                             .parties = {group_party(group, place->inst, place->lane, touch)},
                                             .party_count = 1,
                                             .has_object = true,
                                             .object = place->store->object,
                                             .offset = place->offset,
                                             .bytes = count});
}

static bool all_have(uint64_t states, unsigned state, unsigned count)
{
    uint64_t wanted = EVERY_BYTE(state) & low_bits(8 * count);
    return (states & wanted) == wanted;
}

static Bytes fetch(Group *group, const Place *place, unsigned count, Touch touch)
{
    Machine *machine = group->machine;
    Store *store = place->store;
    if (!store->keeps_data)
        return (Bytes){.states = EVERY_BYTE(TAG_MADE_UP)};
    Bytes bytes = machine->plan->steps[place->inst].reads_start && store->space != SPACE_PRIVATE
                      ? memory_read_initial(machine, store, place->at, count)
                      : memory_read(machine, store, place->at, count);
    if (!place->sound)
        bytes.states |= EVERY_BYTE(TAG_MADE_UP);
    /* Bytes that are only partly written are most likely padding. */
    if (store->space == SPACE_SHARED && all_have(bytes.states, BYTE_UNWRITTEN, count)) {
        bytes.suspicion = suspect_unwritten(group, place, count, touch);
        bytes.states |= bytes.suspicion ? EVERY_BYTE(BYTE_SUSPECT) : 0;
    }
    return bytes;
}

static Bytes read_place(Group *group, const Place *place, unsigned count)
{
    Bytes bytes = fetch(group, place, count, TOUCH_READ);
    if (place->watched)
        shadow_access(group, place->store,
                      &(Access){place->inst, place->lane, place->epoch, PLANE_READS, (uint8_t)count, place->at,
                                .bits = bytes.bits});
    return bytes;
}

static void write_place(Group *group, const Place *place, unsigned count, Bytes bytes, unsigned plane)
{
    Machine *machine = group->machine;
    Store *store = place->store;
    uint64_t arbitrary = EVERY_BYTE(TAG_UNDEF | (machine->proving ? TAG_MADE_UP : 0));
    Access access = {place->inst,    place->lane, place->epoch, (uint8_t)plane,
                     (uint8_t)count, place->at,   bytes.bits,   .arbitrary = bytes.states & arbitrary};
    if (!place->watched)
        shadow_catch_up(group, store);
    if (store->keeps_data && (place->unsure || (!machine->proving && store->space != SPACE_PRIVATE))) {
        Bytes old = store->use->read || plane == PLANE_ATOMICS || place->unsure
                        ? memory_read(machine, store, place->at, count)
                        : bytes;
        access.changed = ((old.bits ^ bytes.bits) | (old.states & arbitrary)) & low_bits(8 * count);
        machine->changes += access.changed != 0;
        if (place->unsure && (access.changed || !machine->proving))
            bytes.states |= EVERY_BYTE(TAG_MADE_UP);
    }
    if (store->space >= SPACE_GLOBAL && (bytes.states & EVERY_BYTE(TAG_MADE_UP) & low_bits(8 * count)))
        machine->run.made_up_result = machine_inst(machine, place->inst)->loc;
    if (place->watched)
        shadow_access(group, store, &access);
    if (store->keeps_data)
        memory_write(machine, store, place->at, count, bytes);
}

static Value value_of(Bytes bytes, unsigned count)
{
    uint64_t states = bytes.states & low_bits(8 * count);
    Tag tag = states & EVERY_BYTE(BYTE_SUSPECT) ? bytes.suspicion : 0;
    tag |= states & EVERY_BYTE(TAG_MADE_UP) ? TAG_MADE_UP : 0;
    tag |= states & EVERY_BYTE(TAG_UNDEF) ? TAG_UNDEF : 0;
    return (Value){bytes.bits, tag};
}

static Value loaded_value(Group *group, const Place *place, Bytes bytes, Type type)
{
    Machine *machine = group->machine;
    unsigned count = kernel_type_bytes(machine->kernel, type);
    Value value = value_of(bytes, count);
    if (type != TYPE_PTR)
        return value;
    if (!value.tag && place->store->space == SPACE_GLOBAL && all_have(bytes.states, BYTE_UNWRITTEN, count))
        return memory_foreign_pointer(machine, place->store, place->at);
    if (machine->proving || (bytes.states & EVERY_BYTE(BYTE_UNWRITTEN | BYTE_NO_POINTER)))
        return (Value){0, value.tag | TAG_MADE_UP};
    return value.bits ? memory_pointer(machine, value, &machine->plan->steps[place->inst]) : value;
}

static Value stored_value(Group *group, ValueId value, unsigned operand, uint32_t lane)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    Value stored = group_operand(group, inst, operand, lane);
    if (machine->plan->steps[value].hidden)
        return (Value){.tag = TAG_MADE_UP};
    if (machine_inst(machine, inst->args[operand])->type == TYPE_PTR && machine->kernel->pointer_bytes < 8) {
        uint64_t near = stored.bits & UINT32_MAX;
        if (near + (near / machine->memory.window_bytes << REGION_SHIFT) != stored.bits)
            stored.tag |= TAG_MADE_UP;
        stored.bits = near;
    }
    return stored;
}

/* In lock-step, only the lanes of one execution of an instruction can race within a warp. */
static void separate_executions(Group *group)
{
    if (group->machine->options->semantics.lockstep)
        order_next_epoch(group);
}

/* Loads and stores */

static void load_lane(Group *group, ValueId value, uint32_t lane)
{
    const Inst *inst = machine_inst(group->machine, value);
    unsigned count = kernel_type_bytes(group->machine->kernel, inst->type);
    Value result = {.tag = TAG_MADE_UP};
    Place place;
    if (locate(group, value, 0, lane, 0, count, TOUCH_READ, &place)) {
        result = loaded_value(group, &place, read_place(group, &place, count), inst->type);
        observe(group, &place, count, TOUCH_READ, result.bits);
    }
    register_set(group_result(group, value), lane, result);
}

void access_load(Group *group, ValueId value, const Lanes *lanes)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    const Step *steps = machine->plan->steps;
    if (!steps[value].needed && is_harmless_to_read(group, &steps[inst->args[0]]))
        return;
    Packing packing = packing_of(group, value, inst->type);
    EACH_PACK (pack, lanes)
        if (!packed_load(&packing, pack, lanes->packs[pack]))
            EACH_BIT (bit, lanes->packs[pack])
                load_lane(group, value, pack * PACK + bit);
}

static void store_lane(Group *group, ValueId value, uint32_t lane, unsigned count)
{
    Value stored = stored_value(group, value, 1, lane);
    Place place;
    if (!locate(group, value, 0, lane, 0, count, TOUCH_WRITE, &place))
        return;
    if (place.store->space >= SPACE_GLOBAL) {
        group_use(group, lane, stored.tag);
        stored.tag &= TAG_FLAGS;
    }
    write_place(group, &place, count, bytes_of(stored), PLANE_WRITES);
    observe(group, &place, count, TOUCH_WRITE, stored.bits);
}

void access_store(Group *group, ValueId value, const Lanes *lanes)
{
    const Machine *machine = group->machine;
    Type type = inst_access_type(machine->kernel, machine_inst(machine, value));
    unsigned count = kernel_type_bytes(machine->kernel, type);
    separate_executions(group);
    Packing packing = packing_of(group, value, type);
    EACH_PACK (pack, lanes)
        if (!packed_store(&packing, pack, lanes->packs[pack]))
            EACH_BIT (bit, lanes->packs[pack])
                store_lane(group, value, pack * PACK + bit, count);
}

/* Atomics */

static Value update_place(Group *group, const Place *place, Type type)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, place->inst);
    unsigned count = kernel_type_bytes(machine->kernel, type);
    bool synchronises = machine->plan->releases && place->store->space != SPACE_PRIVATE;
    Bytes found = fetch(group, place, count, TOUCH_ATOMIC);
    Value old = value_of(found, count), b = {}, c = {};
    if (inst->arg_count > 1)
        b = stored_value(group, place->inst, 1, place->lane);
    if (inst->arg_count > 2)
        c = stored_value(group, place->inst, 2, place->lane);
    Value new = {scalar_update(inst->sub, type, old.bits, b.bits, c.bits), tag_join(b.tag, c.tag)};
    if (inst->sub != ATOMIC_STORE && inst->sub != ATOMIC_EXCHANGE)
        new.tag = tag_join(new.tag, old.tag);
    if (place->store->space >= SPACE_GLOBAL)
        group_use(group, place->lane, new.tag);
    if (machine->proving) /* the order of atomics is not ours to choose */
        new.tag = TAG_MADE_UP;
    if (synchronises && inst->sub != ATOMIC_STORE)
        order_atomic_read(group, inst, place->lane, place->store, place->at);
    if (inst->sub != ATOMIC_LOAD)
        write_place(group, place, count, bytes_of(new), PLANE_ATOMICS);
    else if (place->watched)
        shadow_access(
            group, place->store,
            &(Access){place->inst, place->lane, place->epoch, PLANE_ATOMICS, (uint8_t)count, .at = place->at});
    if (synchronises && inst->sub != ATOMIC_LOAD && (inst->sub != ATOMIC_CAS || old.bits == b.bits))
        order_atomic_write(group, place->inst, place->lane, place->store, place->at);
    observe(group, place, count, TOUCH_ATOMIC, old.bits);
    return machine->proving ? new : loaded_value(group, place, found, type);
}

static void update_lane(Group *group, ValueId value, uint32_t lane, Type type)
{
    Value result = {.tag = TAG_MADE_UP};
    Place place;
    if (locate(group, value, 0, lane, 0, kernel_type_bytes(group->machine->kernel, type), TOUCH_ATOMIC, &place))
        result = update_place(group, &place, type);
    register_set(group_result(group, value), lane, result);
}

void access_atomic(Group *group, ValueId value, const Lanes *lanes)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    Type type = inst_access_type(machine->kernel, inst);
    separate_executions(group);
    Packing packing = packing_of(group, value, type);
    EACH_PACK (pack, lanes)
        if (!packed_atomic(&packing, pack, lanes->packs[pack]))
            EACH_BIT (bit, lanes->packs[pack])
                update_lane(group, value, pack * PACK + bit, type);
    if (machine->plan->releases)
        order_next_epoch(group);
}

/* Ranges */

static Place advanced(Place place, uint64_t bytes)
{
    place.at += (int64_t)bytes;
    place.offset += (int64_t)bytes;
    return place;
}

static void fill_range(Group *group, const Place *to, uint64_t start, uint64_t end, Value byte)
{
    Bytes bytes = bytes_of((Value){EVERY_BYTE(byte.bits), byte.tag});
    for (uint64_t done = start; done < end && machine_spend(group->machine, 1); done += 8) {
        Place place = advanced(*to, done);
        write_place(group, &place, end - done < 8 ? (unsigned)(end - done) : 8, bytes, PLANE_WRITES);
    }
}

static void copy_range(Group *group, const Place *to, const Place *from, uint64_t length)
{
    bool backwards = to->store == from->store && to->at > from->at, all_suspect = true;
    Tag suspicion = 0;
    for (uint64_t done = 0; done < length && machine_spend(group->machine, 2); done += CELL_BYTES) {
        unsigned count = length - done < CELL_BYTES ? (unsigned)(length - done) : CELL_BYTES;
        uint64_t start = backwards ? length - done - count : done;
        Place source = advanced(*from, start), target = advanced(*to, start);
        Bytes bytes = read_place(group, &source, count);
        uint64_t unwritten = bytes.states & EVERY_BYTE(BYTE_UNWRITTEN);
        bytes.states = (bytes.states & ~unwritten) | unwritten / BYTE_UNWRITTEN * BYTE_NO_POINTER;
        all_suspect &= all_have(bytes.states, BYTE_SUSPECT, count);
        suspicion = suspicion ? suspicion : bytes.suspicion;
        if (to->store->space >= SPACE_GLOBAL)
            bytes.states &= ~EVERY_BYTE(BYTE_SUSPECT);
        write_place(group, &target, count, bytes, PLANE_WRITES);
    }
    /* A struct's padding is copied too, so a copy counts as a use only if nothing in it was written. */
    if (all_suspect && to->store->space >= SPACE_GLOBAL)
        group_use(group, to->lane, suspicion);
}

typedef struct {
    ValueId inst;
    uint32_t lane, by; /* whose operands; who makes the accesses */
    uint32_t epoch;
    int64_t to, from;        /* added to the pointers */
    uint64_t length, copied; /* the rest is filled */
    Value filler;
} Transfer;

static void transfer(Group *group, const Transfer *what)
{
    Place to, from;
    bool has_source =
        what->copied && locate(group, what->inst, 1, what->lane, what->from, what->copied, TOUCH_READ, &from);
    bool has_target =
        what->length && locate(group, what->inst, 0, what->lane, what->to, what->length, TOUCH_WRITE, &to);
    to.lane = from.lane = what->by;
    to.epoch = from.epoch = what->epoch;
    if (!has_target) {
        for (uint64_t done = 0; has_source && from.watched && done < what->copied && machine_spend(group->machine, 1);
             done++) {
            Place source = advanced(from, done);
            read_place(group, &source, 1);
        }
        return;
    }
    if ((!to.inside && to.store->bounded) || (has_source && !from.inside && from.store->bounded)) {
        to.store->doubtful = true;
        return;
    }
    if (has_source) {
        copy_range(group, &to, &from, what->copied);
        observe(group, &from, what->copied, TOUCH_READ, 0);
    } else {
        fill_range(group, &to, 0, what->copied, (Value){.tag = TAG_MADE_UP});
    }
    fill_range(group, &to, what->copied, what->length, what->filler);
    observe(group, &to, what->length, TOUCH_WRITE, 0);
}

/* Reads a length or a stride. False, with the access given up as lost, if it is made up. */
static bool read_extent(Group *group, ValueId value, unsigned operand, uint32_t lane, uint64_t *extent)
{
    Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    Value given = group_operand(group, inst, operand, lane);
    group_use(group, lane, given.tag);
    *extent = given.bits;
    if (!(given.tag & TAG_MADE_UP))
        return true;
    if (machine->proving)
        machine_give_up(machine, inst->loc, "the length of a copy depends on unknown data");
    lose_access(group, value, &machine->plan->steps[inst->args[0]], TOUCH_WRITE);
    return false;
}

void access_range(Group *group, ValueId value, const Lanes *lanes)
{
    const Inst *inst = machine_inst(group->machine, value);
    separate_executions(group);
    EACH_LANE (lane, lanes) {
        Transfer what = {value, lane, lane, .epoch = group->machine->order.epoch};
        if (!read_extent(group, value, 2, lane, &what.length))
            continue;
        if (inst->op == OP_FILL)
            what.filler = stored_value(group, value, 1, lane);
        else
            what.copied = what.length;
        if (inst->op == OP_ASYNC_COPY) {
            if (!read_extent(group, value, 3, lane, &what.copied))
                continue;
            what.copied = what.copied < what.length ? what.copied : what.length;
            what.epoch = group_open_batch(group, lane);
        }
        transfer(group, &what);
    }
}

void access_group_copy(Group *group, ValueId value, uint32_t lane, uint32_t batch)
{
    const Inst *inst = machine_inst(group->machine, value);
    uint64_t count, stride;
    if (!read_extent(group, value, 2, lane, &count) || !read_extent(group, value, 3, lane, &stride))
        return;
    for (uint64_t i = 0; i < count && machine_spend(group->machine, 1); i++) {
        int64_t dense = (int64_t)(i * inst->imm), strided = (int64_t)(i * stride * inst->imm);
        transfer(group, &(Transfer){value, lane, NOBODY, batch, inst->sub ? strided : dense,
                                    inst->sub ? dense : strided, inst->imm, .copied = inst->imm});
    }
}
