/* Between two barriers, a shared object is often only read, or only updated by atomics. Such accesses cannot race with
 * each other, so they are merely listed, and are recorded only if one of another kind follows before the barrier. */
#include "emulate/machine.h"

enum { LONGEST_JOURNAL = 2048 };

typedef struct {
    ValueId inst;
    uint32_t epoch, pack;
    Mask mask;
    uint32_t count;
    uint32_t offsets[PACK];
} Entry;

struct Journal {
    VEC(Entry) entries;
    uint8_t plane;
};

/* What the reads saw is still there, as nothing has been written since. */
static void record_entry(Group *group, Store *store, const Entry *entry, uint8_t plane)
{
    uint64_t offsets[PACK], values[PACK];
    EACH_BIT (bit, entry->mask) {
        offsets[bit] = entry->offsets[bit];
        values[bit] = load_bytes(store->data + offsets[bit], entry->count);
    }
    shadow_record_pack(group, store,
                       &(PackAccess){entry->inst, entry->epoch, entry->pack, entry->mask, .plane = plane,
                                     .count = (uint8_t)entry->count, .offsets = offsets, .values = values});
}

void shadow_catch_up(Group *group, Store *store)
{
    if (!store->journal)
        return;
    VEC_EACH (entry, store->journal->entries)
        if (entry->epoch >= group->order.settled)
            record_entry(group, store, entry, store->journal->plane);
    store->journal->entries.count = 0;
}

static void note_access(Group *group, Store *store, unsigned plane, uint32_t epoch)
{
    if (epoch > store->last_access[plane])
        store->last_access[plane] = epoch;
    if (store->journal && store->journal->plane != plane)
        shadow_catch_up(group, store);
}

void shadow_access(Group *group, Store *store, const Access *access)
{
    note_access(group, store, access->plane, access->epoch);
    shadow_record(group, store, access);
}

static bool can_be_listed(const Group *group, const Store *store, unsigned plane)
{
    uint32_t settled = group->order.settled;
    if (store->space != SPACE_SHARED || !store->flat_bytes || plane == PLANE_WRITES ||
        settled < group->order.barrier[SPACE_SHARED] ||
        (plane == PLANE_ATOMICS && group->machine->plan->narrow_atomics))
        return false;
    return store->last_access[PLANE_WRITES] < settled &&
           store->last_access[plane == PLANE_READS ? PLANE_ATOMICS : PLANE_READS] < settled;
}

SIMD_CLONES static void narrow_offsets(uint32_t *restrict to, const uint64_t *restrict from)
{
    for (unsigned i = 0; i < PACK; i++)
        to[i] = (uint32_t)from[i];
}

void shadow_access_pack(Group *group, Store *store, const PackAccess *access)
{
    Arena *arena = group->machine->arena;
    note_access(group, store, access->plane, access->epoch);
    if (!can_be_listed(group, store, access->plane)) {
        shadow_record_pack(group, store, access);
        return;
    }
    if (!store->journal)
        store->journal = ARENA_NEW(arena, Journal);
    Journal *journal = store->journal;
    uint32_t count = journal->entries.count;
    if (count == LONGEST_JOURNAL || (count && journal->entries.items[0].epoch < group->order.settled))
        shadow_catch_up(group, store);
    if (journal->entries.count == journal->entries.capacity)
        journal->entries.items =
            vec_grown(arena, journal->entries.items, journal->entries.count, &journal->entries.capacity, sizeof(Entry));
    Entry *entry = &journal->entries.items[journal->entries.count++];
    journal->plane = access->plane;
    entry->inst = access->inst;
    entry->epoch = access->epoch;
    entry->pack = access->pack;
    entry->mask = access->mask;
    entry->count = access->count;
    narrow_offsets(entry->offsets, access->offsets);
}

void shadow_before_partial_barrier(Group *group)
{
    Machine *machine = group->machine;
    for (ObjectId object = 0; object < machine->kernel->objects.count; object++)
        if (group->stores[object])
            shadow_catch_up(group, group->stores[object]);
    /* An access that was left out may be the very one that this barrier fails to order. */
    if (machine->shadow.last_omission >= group->order.first_epoch && !machine->stopped) {
        machine->wants_all_records = true;
        machine->stopped = true;
    }
}
