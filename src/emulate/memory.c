#include "emulate/image.h"
#include "emulate/machine.h"
#include "emulate/scalar.h"

enum { FUNCTION_ADDRESSES = 1 << 14 }; /* the front end numbers functions from 16 on */
enum { NEW_PAGE_WORK = 192 };
enum { FRESH = BYTE_UNWRITTEN | BYTE_ABSENT, LARGEST_FLAT_SHARED = 256 << 10, LARGEST_FLAT_PRIVATE = 4 << 20 };

/* Addresses */

uint64_t memory_address(const Machine *machine, ObjectId object)
{
    uint64_t window = machine->memory.window_bytes;
    return ((uint64_t)(object + 1) << REGION_SHIFT) + (object + 1) * window + window / 4;
}

static bool is_target(const Machine *machine, uint32_t region, const Step *step)
{
    if (!region || region >= machine->memory.regions.count)
        return false;
    if (region > machine->kernel->objects.count)
        return step->targets & TARGET_FOREIGN;
    if (step->object < NO_OBJECT)
        return step->object == region - 1;
    return (step->targets & target_of(region - 1)) &&
           (!(step->targets & TARGET_FOREIGN) || machine->plan->objects[region - 1].escapes);
}

Value memory_pointer(const Machine *machine, Value integer, const Step *step)
{
    if (integer.bits && integer.bits < FUNCTION_ADDRESSES && step->object == MANY_OBJECTS)
        return integer;
    if (!address_region(integer.bits) && step->object < NO_OBJECT) {
        uint64_t base = memory_address(machine, step->object);
        integer.bits = base + (uint64_t)sign_extended(integer.bits - base, 32);
    } else if (integer.bits <= INT32_MAX) {
        integer.bits += integer.bits / machine->memory.window_bytes << REGION_SHIFT;
        if (machine->proving) /* it may have strayed from another object's window */
            integer.tag |= TAG_MADE_UP;
    }
    if (!is_target(machine, address_region(integer.bits), step))
        integer.tag |= TAG_MADE_UP;
    return integer;
}

/* Stores */

static void make_flat(Machine *machine, Store *store, uint64_t bytes)
{
    store->flat_bytes = bytes;
    store->data = arena_alloc(machine->arena, bytes);
}

static void make_fresh(Store *store)
{
    if (store->flat_bytes)
        memset(store->states, FRESH, store->flat_bytes);
    for (uint32_t i = 0; i < store->far_pages.capacity; i++) {
        Page *page = store->far_pages.entries[i].value.pointer;
        if (page && page->data)
            memset(page->data + PAGE_BYTES, FRESH, PAGE_BYTES);
    }
    table_clear(&store->sequences);
    store->doubtful = false;
    memset(store->last_access, 0, sizeof store->last_access);
}

static void apply_patches(Machine *machine, Store *store)
{
    VEC_EACH (patch, machine->input->patches)
        if (patch->object == store->object && store->space != SPACE_PRIVATE && !store->initial && !machine->proving)
            memory_write(machine, store, patch->offset, patch->bytes,
                         (Bytes){.bits = patch->bits, .states = EVERY_BYTE(BYTE_UNWRITTEN)});
}

static void give_contents(Machine *machine, Store *store)
{
    if (store->space == SPACE_IMAGE) {
        store->initial = nullptr;
        image_write_out(machine, store);
        return;
    }
    bool is_own = store->space == SPACE_SHARED || store->space == SPACE_PRIVATE;
    if (is_own && store->bytes != SIZE_UNKNOWN) {
        uint64_t bytes = store->space == SPACE_SHARED ? store->bytes : store->lane_stride * machine->lane_count;
        if (bytes > (store->space == SPACE_SHARED ? LARGEST_FLAT_SHARED : LARGEST_FLAT_PRIVATE))
            return;
        make_flat(machine, store, bytes);
        store->states = arena_alloc(machine->arena, bytes);
        make_fresh(store);
    } else if (store->initial && !store->use->written) {
        store->flat_bytes = store->bytes;
        store->data = (uint8_t *)store->initial;
    } else if (machine->contents && machine->contents[store->object]) {
        store->flat_bytes = store->bytes;
        store->data = machine->contents[store->object];
    }
}

static uint64_t object_bytes(const Machine *machine, ObjectId id)
{
    const Object *object = &machine->kernel->objects.items[id];
    if (object->sized && !object->dynamic)
        return object->bytes;
    return machine->input->object_bytes ? machine->input->object_bytes[id] : SIZE_UNKNOWN;
}

static bool is_watched(const Machine *machine, Space space, const ObjectUse *use)
{
    return machine_checks(machine, RULE_RACE) && space != SPACE_PRIVATE && use->written;
}

static Store *new_store(Machine *machine, ObjectId id)
{
    const Object *object = &machine->kernel->objects.items[id];
    const Buffer *buffers = machine->options->buffers;
    Store *store = ARENA_NEW(machine->arena, Store);
    *store = (Store){.object = id,
                     .space = object->space == SPACE_CONSTANT ? SPACE_GLOBAL : object->space,
                     .base = memory_address(machine, id),
                     .bytes = object_bytes(machine, id),
                     .read_only = object->read_only && machine_checks(machine, RULE_CONSTANT),
                     .write_only = object->write_only && machine_checks(machine, RULE_CONSTANT),
                     .use = &machine->plan->objects[id],
                     .initial = buffers && buffers[id].contents ? buffers[id].contents : object->initial};
    store->bounded = store->bytes != SIZE_UNKNOWN && machine_checks(machine, RULE_BOUNDS);
    store->watched = is_watched(machine, store->space, store->use) && !store->read_only;
    store->keeps_data = store->use->needed;
    if (store->space == SPACE_PRIVATE)
        store->lane_stride = store->bytes < UINT32_MAX ? (store->bytes + 7) / 8 * 8 : UINT32_MAX;
    give_contents(machine, store);
    apply_patches(machine, store);
    return store;
}

static bool belongs_to_group(const Machine *machine, ObjectId object)
{
    Space space = machine->kernel->objects.items[object].space;
    return space == SPACE_SHARED || space == SPACE_PRIVATE;
}

void memory_init(Machine *machine)
{
    Memory *memory = &machine->memory;
    uint32_t count = machine->kernel->objects.count;
    memory->window_bytes = (UINT32_C(1) << 31) >> (32 - __builtin_clz(count | 1));
    for (uint32_t region = 0; region <= count; region++)
        VEC_PUSH(machine->arena, memory->regions, nullptr);
}

void memory_start_group(Group *group)
{
    for (ObjectId object = 0; object < group->machine->kernel->objects.count; object++) {
        Store *store = group->stores[object];
        if (!store || !belongs_to_group(group->machine, object))
            continue;
        make_fresh(store);
        apply_patches(group->machine, store);
    }
}

Store *memory_store(Group *group, ObjectId object)
{
    Machine *machine = group->machine;
    if (!group->stores[object]) {
        Store **common = &machine->memory.regions.items[object + 1];
        group->stores[object] = *common ? *common : new_store(machine, object);
        if (!belongs_to_group(machine, object))
            *common = group->stores[object];
    }
    return group->stores[object];
}

Store *memory_store_at(Group *group, uint64_t address)
{
    const Machine *machine = group->machine;
    uint32_t region = address_region(address);
    if (!region || region >= machine->memory.regions.count)
        return nullptr;
    return region <= machine->kernel->objects.count ? memory_store(group, region - 1)
                                                    : machine->memory.regions.items[region];
}

Value memory_foreign_pointer(Machine *machine, const Store *store, int64_t at)
{
    Memory *memory = &machine->memory;
    uint64_t key = store->base + (uint64_t)at;
    Store *foreign = table_get(&memory->foreign, key).pointer;
    if (!foreign && memory->regions.count == MAX_REGIONS)
        return (Value){.tag = TAG_MADE_UP};
    if (!foreign) {
        const ObjectUse *use = &machine->plan->objects[machine->kernel->objects.count];
        foreign = ARENA_NEW(machine->arena, Store);
        *foreign = (Store){.object = NO_OBJECT,
                           .space = SPACE_GLOBAL,
                           .base = ((uint64_t)memory->regions.count << REGION_SHIFT) + PAGE_BYTES,
                           .bytes = SIZE_UNKNOWN,
                           .watched = is_watched(machine, SPACE_GLOBAL, use),
                           .keeps_data = true,
                           .use = use};
        VEC_PUSH(machine->arena, memory->regions, foreign);
        table_put(machine->arena, &memory->foreign, key, (Word){.pointer = foreign});
    }
    return (Value){.bits = foreign->base};
}

/* Pages */

Page *memory_find_page(Machine *machine, Store *store, int64_t index, bool create)
{
    uint64_t flat_count = store->flat_bytes >> PAGE_SHIFT;
    bool is_flat = (uint64_t)index < flat_count;
    if (is_flat && !store->flat_pages)
        store->flat_pages = ARENA_ARRAY(machine->arena, Page *, flat_count);
    Page *page = is_flat ? store->flat_pages[index] : table_get(&store->far_pages, (uint64_t)index).pointer;
    if (!page && !create)
        return nullptr;
    if (!page) {
        page = ARENA_NEW(machine->arena, Page);
        machine->run.work += NEW_PAGE_WORK;
        if (is_flat)
            store->flat_pages[index] = page;
        else
            table_put(machine->arena, &store->far_pages, (uint64_t)index, (Word){.pointer = page});
    }
    store->last_page_index = index;
    return store->last_page = page;
}

void memory_give_data(Machine *machine, Page *page)
{
    page->data = arena_alloc(machine->arena, 2 * (size_t)PAGE_BYTES);
    memset(page->data + PAGE_BYTES, FRESH, PAGE_BYTES);
}

/* Bytes */

static Bytes unpatched_bytes(const Machine *machine, const Store *store, int64_t at, unsigned count)
{
    Bytes bytes = {};
    int64_t offset = store->space == SPACE_PRIVATE && store->lane_stride ? at % (int64_t)store->lane_stride : at;
    if (store->initial && (uint64_t)offset < store->bytes && (uint64_t)offset + count <= store->bytes) {
        memcpy(&bytes.bits, store->initial + offset, count);
        return bytes;
    }
    bytes.states = EVERY_BYTE(BYTE_UNWRITTEN | (machine->proving ? TAG_MADE_UP : 0) |
                              (store->space == SPACE_PRIVATE ? TAG_UNDEF : 0)) &
                   low_bits(8 * count);
    if (machine->proving)
        return bytes;
    const Shape *shape = store->object == NO_OBJECT ? nullptr : machine->kernel->objects.items[store->object].shape;
    bytes.bits = fill_bytes(machine->input, store->base >> REGION_SHIFT, shape, store->use->element, at, count);
    return bytes;
}

Bytes memory_read_initial(const Machine *machine, const Store *store, int64_t at, unsigned count)
{
    Bytes bytes = unpatched_bytes(machine, store, at, count);
    VEC_EACH (patch, machine->input->patches)
        for (unsigned i = 0; patch->object == store->object && !store->initial && i < count; i++) {
            uint64_t place = (uint64_t)(at + i - patch->offset);
            if (place < patch->bytes)
                bytes.bits ^= ((bytes.bits >> (8 * i) ^ patch->bits >> (8 * place)) & 0xff) << (8 * i);
        }
    return bytes;
}

/* How many of `count` bytes lie with the first, in the flat range or in one page. */
static unsigned piece_length(const Store *store, int64_t at, unsigned count)
{
    uint64_t room = PAGE_BYTES - ((uint64_t)at & (PAGE_BYTES - 1));
    if ((uint64_t)at < store->flat_bytes && store->flat_bytes - (uint64_t)at < room)
        room = store->flat_bytes - (uint64_t)at;
    return room < count ? (unsigned)room : count;
}

static uint64_t bytes_where(uint64_t states, unsigned state)
{
    return (states & EVERY_BYTE(state)) / state * 0xff;
}

static Bytes read_piece(Machine *machine, Store *store, int64_t at, unsigned count)
{
    Bytes bytes = {};
    unsigned place = (unsigned)(at & (PAGE_BYTES - 1));
    if ((uint64_t)at < store->flat_bytes) {
        bytes.bits = load_bytes(store->data + at, count);
        bytes.states = store->states ? load_bytes(store->states + at, count) : 0;
    } else {
        const Page *page = store->last_page && store->last_page_index == at >> PAGE_SHIFT
                               ? store->last_page
                               : memory_find_page(machine, store, at >> PAGE_SHIFT, false);
        if (!page || !page->data)
            return unpatched_bytes(machine, store, at, count);
        bytes.bits = load_bytes(page->data + place, count);
        bytes.states = load_bytes(page->data + PAGE_BYTES + place, count);
    }
    uint64_t absent = bytes_where(bytes.states, BYTE_ABSENT), suspect = bytes_where(bytes.states, BYTE_SUSPECT);
    if (absent) {
        Bytes initial = unpatched_bytes(machine, store, at, count);
        bytes.bits = (bytes.bits & ~absent) | (initial.bits & absent);
        bytes.states = (bytes.states & ~absent) | (initial.states & absent);
    }
    if (suspect)
        bytes.suspicion = memory_page(machine, store, at)->suspicions[place + (unsigned)__builtin_ctzll(suspect) / 8];
    return bytes;
}

Bytes memory_read(Machine *machine, Store *store, int64_t at, unsigned count)
{
    unsigned first = piece_length(store, at, count);
    Bytes bytes = read_piece(machine, store, at, first);
    if (first < count) {
        Bytes rest = memory_read(machine, store, at + first, count - first);
        bytes.bits |= rest.bits << (8 * first);
        bytes.states |= rest.states << (8 * first);
        bytes.suspicion = tag_join(bytes.suspicion, rest.suspicion);
    }
    return bytes;
}

static void write_piece(Machine *machine, Store *store, int64_t at, unsigned count, Bytes bytes)
{
    unsigned place = (unsigned)(at & (PAGE_BYTES - 1));
    if ((uint64_t)at < store->flat_bytes) {
        if (bytes.states && !store->states)
            store->states = arena_alloc(machine->arena, store->flat_bytes);
        store_bytes(store->data + at, count, bytes.bits);
        if (store->states)
            store_bytes(store->states + at, count, bytes.states);
    } else {
        uint8_t *data = memory_paged_bytes(machine, store, at);
        store_bytes(data, count, bytes.bits);
        store_bytes(data + PAGE_BYTES, count, bytes.states);
    }
    if (!(bytes.states & EVERY_BYTE(BYTE_SUSPECT)))
        return;
    Page *page = memory_page(machine, store, at);
    if (!page->suspicions)
        page->suspicions = ARENA_ARRAY(machine->arena, Tag, PAGE_BYTES);
    for (unsigned i = 0; i < count; i++)
        page->suspicions[place + i] = bytes.suspicion;
}

void memory_write(Machine *machine, Store *store, int64_t at, unsigned count, Bytes bytes)
{
    unsigned first = piece_length(store, at, count);
    write_piece(machine, store, at, first, bytes);
    if (first < count)
        memory_write(machine, store, at + first, count - first,
                     (Bytes){bytes.bits >> (8 * first), bytes.states >> (8 * first), bytes.suspicion});
}
