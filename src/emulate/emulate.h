/* Runs a kernel on the CPU, with every check on. It shares no arithmetic with the prover. */
#pragma once

#include "ir/launch.h"

typedef enum {
    RUN_GAVE_UP,  /* a limit was reached, or something has no model: see `reason` */
    RUN_EXCLUDED, /* the input breaks a precondition or an assumption, so there are no faults */
    RUN_FINISHED,
} RunEnd;

/* What the user put in an object, in place of the fill. */
typedef struct {
    const uint8_t *contents; /* or nullptr */
    uint64_t bytes;
    /* An image's width, height and depth, with 0 for those that it lacks. Its texels lie side by side. */
    uint32_t extent[3];
    uint32_t channels; /* that it was given; the others hold 0, and alpha 1 */
} Buffer;

typedef struct {
    ValueId inst;
    uint32_t lane; /* the thread's linear local id */
    Touch touch;
    ObjectId object; /* UINT32_MAX for memory that a loaded pointer leads to */
    int64_t offset;
    uint32_t bytes;
    uint64_t bits; /* what was read or written; 0 for a copy */
} ObservedAccess;

/* Some threads of one group have come to an instruction with an effect, or with `inst` 0 are about to leave a block. */
typedef struct {
    const uint64_t *group;
    ValueId inst;
    BlockId block;
    const uint32_t *lanes; /* a bit for each thread, by linear local id */
    /* The condition of an ASSERT or a branch: a thread's is values[lane & wrap]. nullptr if there is none. */
    const uint64_t *values;
    uint32_t wrap;
} ObservedStep;

/* Follows a run. The accesses of a step come before the step itself. Either function may be nullptr. */
typedef struct {
    void *context;
    void (*access)(void *context, const ObservedAccess *access);
    void (*step)(void *context, const ObservedStep *step);
    void (*restart)(void *context); /* the run begins again: forget it so far */
} Observer;

/* Two threads at these instructions, with their accesses in one place. */
typedef struct {
    ValueId insts[2];
    bool spans_groups;
} Encounter;

typedef VEC(Encounter) Encounters;

typedef struct {
    Semantics semantics;
    uint64_t budget;   /* instructions, counted for each thread; those that are slow to emulate count extra */
    uint64_t patience; /* if not 0, the run ends this much work after its first fault */
    /* Under a tolerance for benign races, two writes of equal bytes are no fault, nor is a read beside a write that
     * changes nothing. This reports them all the same, in Run.coincidences. */
    bool want_coincidences;
    /* Once each of these has been a coincidence, the run lasts about as long again, within `patience`. */
    Encounters awaited;
    /* Computes only what decides addresses, branches and assertions, which is far quicker. Not for races or `uninit`.
     */
    bool only_addresses;
    size_t memory_limit;   /* in bytes, or 0 for 256 MiB */
    const Buffer *buffers; /* for each object, or nullptr */
    const Observer *observer;
    bool want_output; /* of PRINT */
    unsigned threads; /* that may run groups at once, which never changes the result; 0 is 1 */
} RunOptions;

typedef struct {
    RunEnd end;
    const char *reason;
    LocId reason_loc;
    bool is_over_budget;     /* that is why it gave up */
    bool has_met_as_awaited; /* see RunOptions */
    bool took_turns;         /* if not, Input.take_turns made no difference */
    /* Faults that happen on this input, one for each rule and pair of instructions, even if the run then gave up.
     * None depends on a value that the emulator made up. */
    VEC(Fault) faults;
    VEC(Fault) coincidences;
    const bool *reached;            /* for each instruction, whether some thread executed it */
    uint64_t work;                  /* of the budget */
    const char *output;             /* if it was wanted */
    const uint8_t *const *contents; /* for each Buffer that the kernel may write, its final bytes; else nullptr */
    /* A place where a made-up value decided an address or a branch, so that a fault may have been missed; and one where
     * such a value was stored as a result. 0 for none. */
    LocId unchecked, made_up_result;
} Run;

/* Whether there are some, and each is among the run's coincidences. */
bool run_has_coincidences(const Run *run, Encounters encounters);

/* A precondition is checked for the threads of the groups that run. */
Run emulate(Arena *arena, const Kernel *kernel, const Input *input, const RunOptions *options);

typedef struct {
    bool proved;
    const char *reason; /* if not */
    uint64_t work;
} Exhaustion;

/* Runs every thread of the launch on unknown memory, and with unknown values for the params that `known` leaves out.
 * `proved` means that no rule in the semantics (`uninit` aside) is broken for any of them, under any schedule. */
Exhaustion emulate_exhaustively(Arena *arena, const Kernel *kernel, const Input *input, const bool *known,
                                const RunOptions *options);
