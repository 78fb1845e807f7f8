/* Happens-before.
 *
 * Time is a count of synchronising events, the epoch. Each epoch belongs to one group. Barriers order by comparing
 * epochs. Anything finer (warps, named barriers, release and acquire) gives threads facts: a graph that only grows,
 * in which joining what two threads know is one new node, and a search never goes back past the access in question. */
#pragma once

#include "emulate/lanes.h"
#include "ir/launch.h"

typedef struct Machine Machine;
typedef struct Group Group;
typedef struct Store Store;
typedef uint32_t FactId; /* 0 is nothing */

/* An access made by an asynchronous copy has this, plus its batch, in place of an epoch. */
constexpr uint32_t EPOCH_OF_BATCH = 0x80000000;

typedef enum { FACT_JOIN, FACT_ACTORS, FACT_BARRIER } FactKind;

/* Accesses before `epoch` by some of a group's actors, or by all that met at a barrier; and what its parents say.
 * An actor is a thread, or a warp if warps run in lock-step. */
typedef struct {
    uint32_t epoch, group;
    FactId parents[2];
    uint32_t pack;
    Mask actors;
    ValueId inst; /* if not 0, only the accesses of this instruction */
    uint32_t visited;
    uint8_t kind;   /* FactKind */
    uint8_t spaces; /* it says nothing of other spaces, and nor do its parents */
} Fact;

enum { KNOWN, RELEASED_TO_GROUP, RELEASED_TO_DEVICE, SEEN_IN_GROUP, SEEN_IN_DEVICE, KNOWLEDGE_PARTS };

/* What an actor knows; what its last release fences hand to its atomics; what its atomics saw, for its next acquire. */
typedef struct {
    FactId parts[KNOWLEDGE_PARTS];
} Knowledge;

typedef struct {
    uint32_t group, barriers_passed;
} Epoch;

typedef struct {
    uint32_t opened, completed; /* epochs; 0 while it is in flight */
} Batch;

/* What must outlive a group. */
typedef struct {
    uint64_t id[3];
    uint32_t grid_barrier; /* the epoch that its last one began */
    uint32_t *left_at; /* for each actor, the last barrier before it returned; nullptr if all came to every barrier */
    bool finished;
} History;

typedef struct {
    uint32_t epoch;
    VEC(Epoch) epochs;
    VEC(History) histories;
    VEC(Fact) facts;
    VEC(FactId) search;
    VEC(Batch) batches;
    uint32_t searches;
    uint32_t lanes_per_actor;
    bool uses_facts;
} RunOrder;

typedef struct {
    uint32_t first_epoch;
    uint32_t barrier[SPACE_CONSTANT + 1]; /* the epoch that the last barrier for each space began */
    uint32_t settled;                     /* accesses to shared memory before this epoch are before everything */
    uint32_t barriers_passed, lanes_at_barrier;
    FactId known_to_all;
    Knowledge *knowledge; /* for each actor, if facts are used */
} GroupOrder;

/* A past access, as ordering sees it. */
typedef struct {
    uint32_t epoch, lane;
    ValueId inst;
} Event;

void order_init(Machine *machine);
void order_start_group(Group *group);
void order_finish_group(Group *group);
void order_next_epoch(Group *group);

/* Whether `event` happens before what `lane` (or NOBODY, for a copy by the group) now does at `inst`. */
bool order_precedes(Group *group, Event event, Space space, uint32_t lane, ValueId inst);

/* The lanes that are alive meet. */
void order_barrier(Group *group, unsigned spaces);
/* For a grid barrier: first join what every group knows, then pass each group through with the result. */
FactId order_join_group(Group *group, FactId all);
void order_grid_barrier(Group *group, FactId all);
/* What these lanes know and have done. Call order_next_epoch first. */
FactId order_gather(Group *group, const uint32_t *lanes, uint32_t count, FactId also);
void order_learn(Group *group, uint32_t lane, FactId fact);
void order_meet(Group *group, const uint32_t *lanes, uint32_t count, unsigned spaces);
bool order_knows_fact(Group *group, uint32_t lane, FactId fact);

/* The lanes, which have met, learn what each one's fences have released. */
void order_publish(Group *group, const uint32_t *lanes, uint32_t count);
void order_fence(Group *group, const Inst *inst, const Lanes *lanes);
/* The two halves of an atomic at `at`. After the second, the caller starts a new epoch. */
void order_atomic_read(Group *group, const Inst *inst, uint32_t lane, const Store *store, int64_t at);
void order_atomic_write(Group *group, ValueId value, uint32_t lane, Store *store, int64_t at);

/* A new batch of asynchronous copies, as the epoch that its accesses bear. */
uint32_t order_open_batch(Group *group);
void order_complete_batch(Group *group, uint32_t batch);
const Epoch *order_epoch(const Machine *machine, uint32_t epoch);
