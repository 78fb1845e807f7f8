/* The words that the prover, the emulator and the reports share: rules, launches, inputs and faults. */
#pragma once

#include "ir/ir.h"

#define RULES(X) \
    X(RACE, "race") \
    X(DIVERGENCE, "divergence") \
    X(BOUNDS, "bounds") \
    X(ASSERTION, "assertion") \
    X(NULL, "null") \
    X(CONSTANT, "constant") \
    X(UNINIT, "uninit")

typedef enum {
#define X(id, name) RULE_##id,
    RULES(X)
#undef X
        RULE_COUNT
} Rule;

#define RULE_BIT(rule) (1U << (rule))

const char *rule_name(Rule rule);
/* RULE_COUNT if there is no such rule. */
Rule rule_named(const char *name);

/* What counts as a fault. */
typedef struct {
    unsigned rules;    /* RULE_BITs */
    uint32_t lockstep; /* threads that run in lock-step (--warp-sync), or 0 */
    bool only_intra_group;
    bool no_benign_tolerance;
} Semantics;

/* A launch with every size known. */
typedef struct {
    uint64_t local_size[3], num_groups[3], global_offset[3];
    uint32_t work_dim, warp_size;
} Launch;

typedef struct {
    uint64_t group[3], local[3];
} Thread;

/* UINT64_MAX if it does not fit. */
uint64_t launch_product(const uint64_t sizes[3]);
/* These count with x fastest: a thread in its group, and the first thread of a group. */
uint64_t launch_linear_id(const Launch *launch, const Thread *thread);
Thread launch_group(const Launch *launch, uint64_t index);
bool thread_is_in_group(const Thread *thread, const uint64_t group[3]);

constexpr uint64_t SIZE_UNKNOWN = UINT64_MAX;

/* The contents of memory that nothing has written: zeroes, each element's own index, small or any seeded values,
 * or for each object one of the first three, chosen by the seed. */
typedef enum { FILL_ZERO, FILL_COUNTING, FILL_SMALL, FILL_RANDOM, FILL_MIXED } Fill;

/* Up to 8 bytes of an object's first contents, little-endian. A shared object has them in every group. */
typedef struct {
    ObjectId object;
    int64_t offset;
    uint32_t bytes;
    uint64_t bits;
} Patch;

/* Every result of one ANY or UNDEF instruction. */
typedef struct {
    ValueId inst;
    uint64_t bits;
} Choice;

/* One concrete input: all that is needed to repeat a run. */
typedef struct {
    Launch launch;
    uint64_t *params;       /* the bits of each Param; for a pointer, 0 if it is null and else 1 */
    uint64_t *object_bytes; /* the size of each Object, or SIZE_UNKNOWN */
    Fill fill;
    uint64_t seed;
    VEC(Patch) patches;
    VEC(Choice) choices;
    bool zero_quotients; /* a division by zero, whose result is unspecified, gives 0; else it is made up */
    VEC(Thread) groups;  /* the groups to run, in this order (`local` is unused); none means all */
    /* If there are any, only these threads of those groups start, as in a schedule where the others are late. The run
     * gives up where it needs the others. */
    VEC(Thread) alone;
    bool take_turns; /* a group that loops lets the others go on, after 16 rounds, 256, 4096 and so on */
} Input;

typedef enum { TOUCH_NONE, TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC } Touch;

/* One thread at one instruction. For a thread that misses a barrier: where it is instead, or 0 if it has returned. */
typedef struct {
    ValueId inst;
    Thread thread;
    Touch touch;
    uint64_t barriers_passed;
} Party;

/* parties[0] commits the fault. In a race or a divergence, parties[1] is the other thread. */
typedef struct {
    Rule rule;
    Party parties[2];
    uint32_t party_count;
    bool has_object;
    ObjectId object;
    int64_t offset; /* the first byte at fault */
    uint32_t bytes;
    const uint8_t *arrived; /* in a divergence, whether each thread of the group came, by linear id; may be nullptr */
} Fault;

/* Whether it has two parties, in different groups. */
bool fault_spans_groups(const Fault *fault);
