#include "emulate/packed.h"

Packing packing_of(Group *group, ValueId value, Type type)
{
    const Machine *machine = group->machine;
    const Inst *inst = machine_inst(machine, value);
    ObjectId object = machine->plan->steps[inst->args[0]].object;
    if (object >= NO_OBJECT || type == TYPE_PTR || (inst->flags & INST_SPECIFICATION) || machine->options->observer ||
        machine->plan->steps[value].hidden)
        return (Packing){};
    Store *store = memory_store(group, object);
    if (store->keeps_data ? !access_is_trusted(machine, store) || (!store->flat_bytes && store->space < SPACE_GLOBAL)
                          : !store->flat_bytes && store->space == SPACE_PRIVATE)
        return (Packing){};
    return (Packing){group,
                     store,
                     value,
                     type,
                     kernel_type_bytes(machine->kernel, type),
                     group_register(group, inst->args[0]),
                     group_result(group, value)};
}

/* The places in the store of a pack's pointers. False if any active one is outside its object. */
SIMD_CLONES static bool find_offsets(const Store *store, const uint64_t *restrict pointers, uint32_t pack, Mask mask,
                                     unsigned count, uint64_t *restrict offsets)
{
    uint64_t outside = 0, base = store->base, stride = store->lane_stride, first = stride * pack * PACK;
    uint64_t last = store->bytes - count;
    for (uint64_t i = 0; i < PACK; i++) {
        uint64_t active = -(((uint64_t)mask >> i) & 1), offset = (pointers[i] - base) & active;
        outside |= offset > last;
        offsets[i] = (offset + first + i * stride) & active;
    }
    return !outside && store->bytes >= count;
}

static bool has_tags(const Register *reg, uint32_t pack, Mask mask, Tag bits)
{
    return reg->tagged && (register_tagged_lanes(reg, pack, bits) & mask);
}

static bool locate_pack(const Packing *packing, uint32_t pack, Mask mask, uint64_t *offsets)
{
    return packing->store && !(packing->group->unsure.packs[pack] & mask) &&
           !has_tags(packing->pointers, pack, mask, ~(Tag)0) &&
           find_offsets(packing->store, register_pack(packing->pointers, pack), pack, mask, packing->count, offsets);
}

ALWAYS_INLINE void gather_as(const uint8_t *from, const uint64_t *offsets, Mask mask, unsigned count,
                             uint64_t *restrict to)
{
    if (mask == FULL_MASK)
        for (unsigned i = 0; i < PACK; i++)
            to[i] = load_bytes(from + offsets[i], count);
    else
        EACH_BIT (bit, mask)
            to[bit] = load_bytes(from + offsets[bit], count);
}

static void gather(const Packing *packing, const uint8_t *from, const uint64_t *offsets, Mask mask, uint64_t *to)
{
    if (packing->count == 4)
        gather_as(from, offsets, mask, 4, to);
    else
        gather_as(from, offsets, mask, packing->count, to);
}

ALWAYS_INLINE uint64_t joined_states(const uint8_t *states, const uint64_t *offsets, Mask mask, unsigned count)
{
    uint64_t joined = 0;
    if (mask == FULL_MASK)
        for (unsigned i = 0; i < PACK; i++)
            joined |= load_bytes(states + offsets[i], count);
    else
        EACH_BIT (bit, mask)
            joined |= load_bytes(states + offsets[bit], count);
    return joined;
}

static uint64_t states_of(const Packing *packing, const uint64_t *offsets, Mask mask)
{
    const uint8_t *states = packing->store->states;
    if (!states)
        return 0;
    return packing->count == 4 ? joined_states(states, offsets, mask, 4)
                               : joined_states(states, offsets, mask, packing->count);
}

/* Global memory that is in pages. The fill is as good as any other contents. */
static bool gather_paged(const Packing *packing, const uint64_t *offsets, Mask mask, uint64_t *to)
{
    uint64_t states = 0;
    EACH_BIT (bit, mask) {
        Bytes bytes = memory_read(packing->group->machine, packing->store, (int64_t)offsets[bit], packing->count);
        to[bit] = bytes.bits;
        states |= bytes.states;
    }
    packing->group->machine->run.work += (unsigned)__builtin_popcount(mask);
    return !(states & EVERY_BYTE(TAG_FLAGS | BYTE_SUSPECT));
}

static void scatter_paged(const Packing *packing, const uint64_t *offsets, Mask mask, const uint64_t *values,
                          Mask unknown)
{
    Machine *machine = packing->group->machine;
    EACH_BIT (bit, mask) {
        Bytes bytes = {values[bit], (unknown >> bit) & 1 ? EVERY_BYTE(TAG_MADE_UP) : 0, 0};
        if (offsets[bit] % PAGE_BYTES + packing->count > PAGE_BYTES) {
            memory_write(machine, packing->store, (int64_t)offsets[bit], packing->count, bytes);
            continue;
        }
        uint8_t *data = memory_paged_bytes(machine, packing->store, (int64_t)offsets[bit]);
        store_bytes(data, packing->count, bytes.bits);
        store_bytes(data + PAGE_BYTES, packing->count, bytes.states);
    }
}

static void clear_tags(Register *reg, uint32_t pack, Mask mask)
{
    if (reg->tagged)
        EACH_BIT (bit, mask)
            reg->tags[pack * PACK + bit] = 0;
}

static void watch(const Packing *packing, PackAccess access)
{
    access.inst = packing->value;
    access.epoch = packing->group->machine->order.epoch;
    access.count = (uint8_t)packing->count;
    if (packing->store->watched)
        shadow_access_pack(packing->group, packing->store, &access);
}

bool packed_load(const Packing *packing, uint32_t pack, Mask mask)
{
    uint64_t offsets[PACK];
    if (!locate_pack(packing, pack, mask, offsets) || packing->store->write_only)
        return false;
    uint64_t *values = packing->result->bits + (size_t)pack * PACK;
    if (packing->group->machine->plan->steps[packing->value].needed) {
        if (packing->store->flat_bytes ? states_of(packing, offsets, mask) != 0
                                       : !gather_paged(packing, offsets, mask, values))
            return false;
        if (packing->store->flat_bytes)
            gather(packing, packing->store->data, offsets, mask, values);
        clear_tags(packing->result, pack, mask);
    }
    watch(packing,
          (PackAccess){.pack = pack, .mask = mask, .plane = PLANE_READS, .offsets = offsets, .values = values});
    return true;
}

/* Which bits each lane's store changes. Where lanes store to one place, each is compared with what was there before
 * them all, as any may come first. */
static void find_changes(const Packing *packing, const uint64_t *offsets, Mask mask, const uint64_t *values,
                         uint64_t *changed)
{
    Machine *machine = packing->group->machine;
    uint64_t any = 0, states = states_of(packing, offsets, mask);
    gather(packing, packing->store->data, offsets, mask, changed);
    bool fresh_is_zero =
        machine->input->fill == FILL_ZERO && !packing->store->initial && !(states & EVERY_BYTE(TAG_UNDEF));
    EACH_BIT (bit, mask) {
        uint64_t own = states ? load_bytes(packing->store->states + offsets[bit], packing->count) : 0;
        Bytes old = {.bits = changed[bit] & ~((own & EVERY_BYTE(BYTE_ABSENT)) / BYTE_ABSENT * 0xff)};
        if (own && !fresh_is_zero)
            old = memory_read(machine, packing->store, (int64_t)offsets[bit], packing->count);
        any |= changed[bit] = (old.bits ^ values[bit]) | (old.states & EVERY_BYTE(TAG_UNDEF));
    }
    machine->changes += any != 0;
}

ALWAYS_INLINE void scatter_as(Store *store, const uint64_t *offsets, Mask mask, unsigned count, const uint64_t *values,
                              Mask unknown)
{
    uint8_t *data = store->data, *states = store->states;
    EACH_BIT (bit, mask) {
        store_bytes(data + offsets[bit], count, values[bit]);
        if (states)
            store_bytes(states + offsets[bit], count, (unknown >> bit) & 1 ? EVERY_BYTE(TAG_MADE_UP) : 0);
    }
}

bool packed_store(const Packing *packing, uint32_t pack, Mask mask)
{
    uint64_t offsets[PACK], changed[PACK];
    if (!locate_pack(packing, pack, mask, offsets) || packing->store->read_only)
        return false;
    const Machine *machine = packing->group->machine;
    Store *store = packing->store;
    const Register *stored = group_register(packing->group, machine_inst(machine, packing->value)->args[1]);
    const uint64_t *values = register_pack(stored, pack);
    Mask unknown = stored->tagged ? register_tagged_lanes(stored, pack, ~(Tag)0) & mask : 0;
    if (unknown && store->keeps_data && (!machine->proving || (store->flat_bytes && !store->states)))
        return false;
    bool compares = !machine->proving && store->keeps_data && store->space != SPACE_PRIVATE && store->use->read;
    if (compares && store->flat_bytes) {
        find_changes(packing, offsets, mask, values, changed);
    } else if (compares) {
        if (!gather_paged(packing, offsets, mask, changed))
            return false;
        EACH_BIT (bit, mask)
            packing->group->machine->changes += (changed[bit] ^= values[bit]) != 0;
    }
    watch(packing, (PackAccess){.pack = pack,
                                .mask = mask,
                                .arbitrary = unknown,
                                .plane = PLANE_WRITES,
                                .offsets = offsets,
                                .values = values,
                                .changed = compares ? changed : nullptr});
    if (store->keeps_data && !store->flat_bytes)
        scatter_paged(packing, offsets, mask, values, unknown);
    else if (store->keeps_data && packing->count == 4)
        scatter_as(store, offsets, mask, 4, values, unknown);
    else if (store->keeps_data)
        scatter_as(store, offsets, mask, packing->count, values, unknown);
    return true;
}

bool packed_atomic(const Packing *packing, uint32_t pack, Mask mask)
{
    uint64_t offsets[PACK], changes = 0;
    if (!locate_pack(packing, pack, mask, offsets))
        return false;
    Machine *machine = packing->group->machine;
    const Inst *inst = machine_inst(machine, packing->value);
    const Register *b = group_register(packing->group, inst->args[inst->arg_count > 1]);
    const Register *c = group_register(packing->group, inst->args[inst->arg_count - 1]);
    if (machine->proving || !packing->store->flat_bytes || machine->plan->releases || packing->store->read_only ||
        inst->sub == ATOMIC_LOAD || has_tags(b, pack, mask, ~(Tag)0) || has_tags(c, pack, mask, ~(Tag)0) ||
        states_of(packing, offsets, mask))
        return false;
    watch(packing,
          (PackAccess){.pack = pack, .mask = mask, .plane = PLANE_ATOMICS, .offsets = offsets, .values = offsets});
    EACH_BIT (bit, mask) {
        uint8_t *cell = packing->store->data + offsets[bit];
        uint64_t old = load_bytes(cell, packing->count);
        uint64_t new =
            scalar_update(inst->sub, packing->type, old, register_pack(b, pack)[bit], register_pack(c, pack)[bit]);
        store_bytes(cell, packing->count, new);
        packing->result->bits[pack * PACK + bit] = old;
        changes |= old ^ new;
    }
    machine->changes += changes != 0;
    clear_tags(packing->result, pack, mask);
    return true;
}
