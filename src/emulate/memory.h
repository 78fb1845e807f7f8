/* Addresses, and the bytes behind them.
 *
 * An address is a region number above bit 48, plus a signed offset. Region 0 is null; then come the kernel's objects,
 * then the foreign ones that loaded pointers point at. Each object also has a window of its own below 2^31, at which
 * the low half of its address points, so that an address cut to 32 bits still names it. */
#pragma once

#include "base/table.h"
#include "emulate/order.h"
#include "emulate/plan.h"
#include "emulate/scalar.h"

enum { REGION_SHIFT = 48, MAX_REGIONS = 1 << 15, PAGE_SHIFT = 8, PAGE_BYTES = 1 << PAGE_SHIFT };

/* The state of one byte. The first two are its value's tag. */
enum {
    BYTE_SUSPECT = 4,     /* its tag has a suspicion */
    BYTE_UNWRITTEN = 8,   /* the kernel has not written it */
    BYTE_ABSENT = 16,     /* its value is not stored, but comes from the fill */
    BYTE_NO_POINTER = 32, /* it was copied from the fill, which holds no addresses */
};
#define EVERY_BYTE(state) (UINT64_C(0x0101010101010101) * (state))

/* Up to 8 bytes of memory, with a byte of state for each. */
typedef struct {
    uint64_t bits, states;
    Tag suspicion;
} Bytes;

typedef struct Record Record;
enum { PLANE_READS, PLANE_WRITES, PLANE_ATOMICS, PLANES };

/* Each part is made when it is first needed. */
typedef struct {
    uint8_t *data; /* and its states after it; outside the flat range only */
    Tag *suspicions;
    Record *planes[PLANES];
} Page;

typedef struct Journal Journal;

/* One instance of an object: a private one holds every lane's, side by side. */
struct Store {
    ObjectId object; /* NO_OBJECT for foreign memory */
    Space space;
    uint64_t base;  /* its address */
    uint64_t bytes; /* or SIZE_UNKNOWN */
    uint64_t lane_stride;
    bool read_only, write_only, bounded; /* under the rules in force */
    bool watched;                        /* for races */
    bool keeps_data;                     /* a proof forgets what it will not need */
    bool doubtful;                       /* something may have been written that we did not see */
    const ObjectUse *use;
    const uint8_t *initial; /* its first contents, or nullptr for the fill */

    uint64_t flat_bytes; /* its start is one array, and the rest is in pages */
    uint8_t *data;
    uint8_t *states; /* nullptr while they are all 0 */
    Page **flat_pages;
    Table far_pages;
    Page *last_page;
    int64_t last_page_index;

    Table sequences;              /* what has been released through each location */
    uint32_t last_access[PLANES]; /* epochs */
    Journal *journal;
};

typedef struct {
    VEC(Store *) regions; /* nullptr for null, and for objects that each group has for itself */
    Table foreign;        /* by where their address was loaded from */
    bool foreign_is_doubtful;
    uint32_t window_bytes;
} Memory;

static inline uint32_t address_region(uint64_t address)
{
    return (uint32_t)((address + (UINT64_C(1) << (REGION_SHIFT - 1))) >> REGION_SHIFT);
}

void memory_init(Machine *machine);
/* Makes a group's own objects unwritten again. */
void memory_start_group(Group *group);
uint64_t memory_address(const Machine *machine, ObjectId object);
Store *memory_store(Group *group, ObjectId object);
/* The store that an address names, or nullptr. */
Store *memory_store_at(Group *group, uint64_t address);
/* An integer as an address, which is made up unless it names one of the targets. */
Value memory_pointer(const Machine *machine, Value integer, const Step *step);
/* The pointer that unwritten memory holds at this place. */
Value memory_foreign_pointer(Machine *machine, const Store *store, int64_t at);

Page *memory_find_page(Machine *machine, Store *store, int64_t index, bool create);

static inline Page *memory_page(Machine *machine, Store *store, int64_t at)
{
    int64_t index = at >> PAGE_SHIFT;
    if (store->flat_pages && (uint64_t)index < store->flat_bytes >> PAGE_SHIFT && store->flat_pages[index])
        return store->flat_pages[index];
    if (store->last_page && store->last_page_index == index)
        return store->last_page;
    return memory_find_page(machine, store, index, true);
}

void memory_give_data(Machine *machine, Page *page);

/* Where a byte outside the flat range is kept. Its state is PAGE_BYTES further on. */
static inline uint8_t *memory_paged_bytes(Machine *machine, Store *store, int64_t at)
{
    Page *page = memory_page(machine, store, at);
    if (!page->data)
        memory_give_data(machine, page);
    return page->data + (at & (PAGE_BYTES - 1));
}

Bytes memory_read(Machine *machine, Store *store, int64_t at, unsigned count);
/* The bytes as they were at the launch. */
Bytes memory_read_initial(const Machine *machine, const Store *store, int64_t at, unsigned count);
void memory_write(Machine *machine, Store *store, int64_t at, unsigned count, Bytes bytes);

static inline Bytes bytes_of(Value value)
{
    Tag suspicion = value.tag & ~(Tag)TAG_FLAGS;
    return (Bytes){value.bits, EVERY_BYTE((value.tag & TAG_FLAGS) | (suspicion ? BYTE_SUSPECT : 0)), suspicion};
}

/* fill.c */
/* What the fill puts in `count` bytes of an object. */
uint64_t fill_bytes(const Input *input, uint64_t stream, const Shape *shape, Type element, int64_t offset,
                    unsigned count);
/* What it gives a value that is number `index` of its stream. */
uint64_t fill_value(const Input *input, uint64_t stream, Type type, uint64_t index);
