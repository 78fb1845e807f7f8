/* The state of one run, which the parts of the emulator share.
 *
 * A group's lanes run together. Lanes at one instruction form a strand, and the strand that is furthest behind goes
 * first, so lanes that part at a branch meet again as early as they can. Groups run one after another, unless one has
 * to wait for another. */
#pragma once

#include "emulate/emulate.h"
#include "emulate/lanes.h"
#include "emulate/memory.h"
#include "emulate/order.h"
#include "emulate/plan.h"
#include "emulate/shadow.h"

typedef VEC(char) Characters;

typedef enum { STRAND_READY, STRAND_YIELDED, STRAND_WAITING } StrandState;

typedef struct {
    Lanes lanes;
    BlockId block;
    ValueId next; /* the instruction that it executes next, or waits at; the block's `last` for its end */
    StrandState state;
} Strand;

/* ASYNC_COPYs of one thread that are not complete yet. */
typedef struct {
    uint32_t open;        /* the batch that the next commit closes, or 0 */
    VEC(uint32_t) closed; /* oldest first; 0 for an empty one */
} CopyQueue;

typedef struct {
    uint64_t event;
    uint32_t batch;
} GroupCopy;

enum { NAMED_BARRIERS = 16, MAX_WARP_SIZE = 128, CACHE_LINE = 64 };

typedef struct {
    VEC(uint32_t) waiting;
    uint64_t expected;
    uint32_t arrivals, warps;
    FactId known;    /* what those know who arrived without waiting */
    FactId previous; /* its last completion */
} NamedBarrier;

typedef struct {
    uint64_t changes; /* Machine.changes at its last back edge */
    uint32_t idle, rounds;
} LoopWatch;

typedef enum { GROUP_RUNNING, GROUP_FINISHED, GROUP_SPINNING, GROUP_AT_GRID_BARRIER } GroupState;

struct Group {
    Machine *machine;
    GroupState state;
    uint32_t serial; /* its index in Machine.histories */
    uint64_t id[3];
    Register *registers;
    Store **stores;        /* its shared and private objects, made on first use */
    VEC(Strand *) strands; /* all but the one that is running */
    VEC(Strand *) spare_strands;
    Lanes alive;  /* have not returned */
    Lanes unsure; /* may not really be where they are, as they took a branch on a made-up value */
    BlockId *unsure_until;
    bool has_stopped_lanes;

    uint32_t *iterations; /* for each counted loop, a row of lanes */
    bool scattered;       /* lanes at one instruction may be in different iterations */
    LoopWatch *watches;
    uint64_t rounds, turn_end; /* of any loop, by any strand; see Input.take_turns */
    ValueId *waits_at;         /* for each lane, the warp operation or named barrier that it waits at, or 0 */
    Lanes released;
    NamedBarrier *named_barriers;
    ValueId grid_barrier;
    CopyQueue *copy_queues;
    VEC(GroupCopy) group_copies;
    uint64_t last_event;
    Characters *printed; /* for each lane, its unfinished call of printf */
    GroupOrder order;
};

struct Machine {
    Arena *arena;   /* freed with the machine */
    Arena *results; /* the caller's */
    const Kernel *kernel;
    const Input *input;
    const RunOptions *options;
    const Plan *plan;
    const bool *known;
    bool proving; /* contents are unknown, and anything in doubt ends the run */
    uint32_t lane_count, pack_count;
    uint32_t live_groups;
    size_t memory_limit;
    uint64_t *local_ids[3];
    uint32_t *members;  /* room for a list of every lane */
    Table paths;        /* remembers plan_leads_to */
    Region *regions;    /* for each branch, once it is asked for; a join of 0 until then */
    uint8_t **contents; /* for each object that has a Buffer and is written, its bytes; or nullptr */
    Memory memory;
    RunOrder order;
    Shadow shadow;
    Table causes;          /* the rules and instructions of what has been reported */
    VEC(Fault) suspicions; /* faults that count only if the value that they produced comes to matter */
    Table suspicion_of_inst;
    uint64_t changes; /* counts the writes that changed memory that other threads see */
    uint64_t any_count;
    bool missing_groups;    /* a grid barrier was passed without them */
    bool may_be_excluded;   /* by an assumption */
    uint64_t patient_until; /* in work, once the run has shown something; else 0 */
    bool stopped;
    bool wants_all_records, wants_stored_values; /* it stopped because a run that has these may get further */
    Characters output;
    bool *reached;
    Run run;
};

static inline const Inst *machine_inst(const Machine *machine, ValueId value)
{
    return &machine->kernel->insts.items[value];
}

static inline bool machine_checks(const Machine *machine, Rule rule)
{
    return machine->options->semantics.rules & RULE_BIT(rule);
}

static inline Register *group_register(const Group *group, ValueId value)
{
    return &group->registers[group->machine->plan->steps[value].slot];
}

/* Where the result of an instruction goes, even if nobody needs it. */
static inline Register *group_result(const Group *group, ValueId value)
{
    uint32_t slot = group->machine->plan->steps[value].slot;
    return &group->registers[slot ? slot : REGISTER_SINK];
}

static inline Value group_operand(const Group *group, const Inst *inst, unsigned index, uint32_t lane)
{
    return register_get(group_register(group, inst->args[index]), lane);
}

/* How often each lane has gone round a loop that holds a barrier. */
static inline uint32_t *group_iterations(const Group *group, LoopId loop)
{
    return group->iterations + (size_t)(group->machine->plan->loops[loop].counter - 1) * group->machine->lane_count;
}

static inline bool group_is_unsure(const Group *group, uint32_t lane)
{
    return group->unsure.count && lanes_has(&group->unsure, lane);
}

/* fault.c */
[[gnu::format(printf, 3, 4)]] void machine_give_up(Machine *machine, LocId loc, const char *format, ...);
/* Counts work against the budget. False once the run has stopped. */
bool machine_spend(Machine *machine, uint64_t work);
Thread machine_thread(const Machine *machine, const uint64_t group[3], uint32_t lane);
Party group_party(const Group *group, ValueId inst, uint32_t lane, Touch touch);
/* Whether a fault of this rule between these instructions (0 for none) would be a repeat. */
bool machine_has_reported(const Machine *machine, Rule rule, ValueId first, ValueId second);
/* Keeps the fault if its rule is on and it is new. In a proof, it ends the run. */
void machine_report(Machine *machine, const Fault *fault);
void machine_note_coincidence(Machine *machine, const Fault *fault);
/* A tag that reports the fault when a value that bears it is used. */
Tag machine_suspect(Machine *machine, const Fault *fault);
/* A lane uses a value in a way that shows: as an address, a condition or a result. */
void group_use(Group *group, uint32_t lane, Tag tag);
/* Drops the faults that only repeat what another says. */
void machine_tidy_faults(Machine *machine);

/* compute.c */
void compute_uniform(Group *group, ValueId value);
void compute_pure(Group *group, ValueId value, const Lanes *lanes);
void compute_any(Group *group, ValueId value, const Lanes *lanes);
void register_copy(Register *to, const Register *from, const Lanes *lanes);
Mask register_true_lanes(const Register *reg, uint32_t pack);
/* The lanes whose tag has any of these bits. */
Mask register_tagged_lanes(const Register *reg, uint32_t pack, Tag bits);

/* access.c */
void access_load(Group *group, ValueId value, const Lanes *lanes);
void access_store(Group *group, ValueId value, const Lanes *lanes);
void access_atomic(Group *group, ValueId value, const Lanes *lanes);
/* COPY, FILL and ASYNC_COPY. */
void access_range(Group *group, ValueId value, const Lanes *lanes);
/* A GROUP_COPY with the operands of `lane`. */
void access_group_copy(Group *group, ValueId value, uint32_t lane, uint32_t batch);
/* Whether what is read from a store is what a device would read. */
bool access_is_trusted(const Machine *machine, const Store *store);
/* From now on, nothing that is loaded from these objects can be relied on. */
void access_doubt(Group *group, Targets targets);

/* collective.c */
/* The strand is at a collective operation. True if it goes straight on; else it is no longer the caller's. */
bool collective_arrive(Group *group, Strand *strand);
/* Lets go the lanes whose wait has ended because others have returned. False if there are none. */
bool collective_release(Group *group);
/* Every lane that is left waits in vain: reports that, and lets some of them go. */
void collective_break_deadlock(Group *group);

/* group.c */
Group *group_new(Machine *machine);
void group_start(Group *group, const uint64_t id[3]);
/* Runs until the group has finished, needs another group to run, or the machine stops. */
void group_run(Group *group);
Strand *group_new_strand(Group *group, BlockId block, ValueId next, StrandState state);
/* Takes the strand, and merges it with another that is at the same place. */
void group_add_strand(Group *group, Strand *strand);
void group_drop_empty_strands(Group *group);
/* The batch that the lane's next ASYNC_COPY joins. */
uint32_t group_open_batch(Group *group, uint32_t lane);

/* print.c */
/* The PRINTs of one call are held back until its last, so that lanes do not interleave. */
void print_values(Group *group, ValueId value, const Lanes *lanes);
