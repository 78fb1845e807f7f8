/* Finding races. Each four bytes of memory that the kernel may write remember the accesses that a later one could
 * race with: reads, writes and atomics, each in a plane of its own. */
#pragma once

#include "emulate/memory.h"

enum { CELL_BYTES = 4, CELLS_PER_PAGE = PAGE_BYTES / CELL_BYTES, SET_SIZE_CLASSES = 16 };

typedef struct RecordSet RecordSet;

/* One access to one cell, or a set of them. The masks have a bit for each byte of the cell. */
struct Record {
    uint32_t epoch; /* 0 if there is none; of a set, the greatest in it */
    uint32_t lane : 23, is_set : 1;
    uint32_t bytes : 4;
    uint32_t varied : 4; /* written with some other value than `value` too, or with an arbitrary one */
    union {
        struct {
            uint32_t inst : 28;
            uint32_t changed : 4;
            uint32_t value;
        };
        RecordSet *set;
    };
};

struct RecordSet {
    uint32_t count, capacity;
    RecordSet *next_free;
    Record records[];
};

typedef struct {
    RecordSet *free_sets[SET_SIZE_CLASSES];
    /* If not 0, two alike accesses from different runs of this many lanes stand for all others of their phase. */
    uint32_t witness_lanes;
    uint32_t last_omission; /* the epoch in which one was last left out for that reason */
    /* For a thread whose write was left out: 1 + its group, and the value. By cell and lane. */
    Table omitted_writes;
} Shadow;

/* An access of up to 8 bytes. */
typedef struct {
    ValueId inst;
    uint32_t lane, epoch;
    uint8_t plane, count;
    int64_t at;
    uint64_t bits;
    uint64_t changed, arbitrary; /* non-zero in each such byte */
} Access;

/* The same by a pack of lanes. */
typedef struct {
    ValueId inst;
    uint32_t epoch, pack;
    Mask mask, arbitrary;
    uint8_t plane, count;
    const uint64_t *offsets, *values;
    const uint64_t *changed; /* may be nullptr */
} PackAccess;

/* `keep_all` leaves out no access on the strength of others. */
void shadow_init(Machine *machine, bool keep_all);
/* Reports the races between an access and those that have been recorded, and remembers it. */
void shadow_record(Group *group, Store *store, const Access *access);
void shadow_record_pack(Group *group, Store *store, const PackAccess *access);
/* Whether one of two machines has written a byte of this object that the other has touched. */
bool shadow_overlaps(const Store *one, const Store *other);

/* journal.c */
/* As shadow_record, but with the accesses that were only listed. Call before memory changes. */
void shadow_access(Group *group, Store *store, const Access *access);
void shadow_access_pack(Group *group, Store *store, const PackAccess *access);
/* Call before an access that is not checked changes memory. */
void shadow_catch_up(Group *group, Store *store);
/* Call before a barrier that some lanes have returned without. */
void shadow_before_partial_barrier(Group *group);
