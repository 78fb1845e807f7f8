/* What the emulator works out about a kernel before it runs it. */
#pragma once

#include "ir/launch.h"

/* The objects that a value may point into. Objects share bits when there are many, so it errs towards too many. */
typedef uint64_t Targets;
constexpr uint64_t TARGET_NULL = UINT64_C(1) << 62;
constexpr uint64_t TARGET_FOREIGN = UINT64_C(1) << 63; /* memory that is no Object of the kernel */

static inline Targets target_of(ObjectId object)
{
    return UINT64_C(1) << (object % 62);
}

enum { NO_OBJECT = INT32_MAX - 1, MANY_OBJECTS = INT32_MAX };

typedef enum {
    STEP_SKIPPED,  /* its value is not needed, and it has no effect */
    STEP_CONSTANT, /* one value for the whole launch */
    STEP_UNIFORM,  /* one value for each group */
    STEP_PRESET,   /* a phi or a local id: its register is written elsewhere */
    STEP_PURE,
    STEP_EFFECT,
} StepKind;

/* The first registers are the same in every plan. */
enum { REGISTER_UNKNOWN, REGISTER_SINK, REGISTER_LOCAL_ID, REGISTER_FIRST_FREE = REGISTER_LOCAL_ID + 3 };

typedef struct {
    Targets targets;
    ObjectId object;  /* the only target, NO_OBJECT or MANY_OBJECTS */
    uint32_t slot;    /* its register: REGISTER_UNKNOWN if its value is not needed */
    uint32_t staging; /* a second register, for a phi that takes another phi of its block */
    uint8_t kind;     /* StepKind */
    bool needed;
    bool hidden;       /* in a proof: its value, or what it stores, depends on where objects lie */
    bool reads_start;  /* a load for a precondition, which sees memory as it was at the launch */
    bool precondition; /* part of a precondition that can be checked before the group runs */
} Step;

typedef struct {
    bool read, written; /* by a plain load or copy; by anything */
    bool needed;        /* a needed value is loaded from it */
    bool escapes;       /* its address is stored, or becomes an integer */
    Type element;       /* the type of its first access, which stands in for a missing Shape */
} ObjectUse;

typedef struct {
    uint32_t counter;  /* 1 + the index of its iteration counter, if it holds a barrier; else 0 */
    uint32_t patience; /* if it may be waiting for another thread, the idle iterations before it yields; else 0 */
    uint32_t exits;
} LoopUse;

typedef enum { SLICE_ALL, SLICE_ADDRESSES, SLICE_ADDRESSES_AND_STORES } Slice;

typedef struct {
    Step *steps;
    ObjectUse *objects; /* and one more, for foreign memory */
    LoopUse *loops;
    uint32_t register_count, counter_count;
    bool *is_uniform;    /* for each register */
    bool orders_warps;   /* lanes of a warp may be ordered without a barrier of the group */
    bool orders_threads; /* any threads may be, by named barriers or by release and acquire */
    bool incoherent;     /* it has accesses that barriers do not order */
    bool releases;       /* it has fences or ordered atomics */
    bool narrow_atomics; /* some atomic's scope leaves out threads that can reach its object */
    bool global_atomics, grid_barriers, group_barriers;
    bool groups_differ; /* it needs a group id, or groups may meet in memory or at a barrier */
    ValueId unprovable; /* an instruction that rules out an exhaustive proof, or 0 */
} Plan;

/* `known` is as for emulate_exhaustively, or nullptr. */
Plan *plan_kernel(Arena *arena, const Kernel *kernel, const Input *input, const bool *known, Semantics semantics,
                  Slice slice, bool proving);
/* Gives each needed value a register, sharing them where lifetimes allow. */
void plan_registers(Arena *arena, const Kernel *kernel, Plan *plan);

/* The blocks whose execution depends on one branch. */
typedef struct {
    BlockId join;      /* where its paths have all met again: the count of blocks if they only meet at the end */
    Targets stores;    /* what they may write */
    bool synchronises; /* they hold an operation that other threads wait for or are ordered by */
    bool inert;        /* they neither check nor change anything */
} Region;

Region plan_region(Arena *arena, const Kernel *kernel, const Plan *plan, BlockId branch);
/* Whether a block does nothing but stop. */
bool plan_is_dead_end(const Kernel *kernel, BlockId id);
/* Whether control can pass from one block to the other with no step back but round a loop that holds the first. */
bool plan_leads_to(Arena *arena, const Kernel *kernel, BlockId from, BlockId to);
