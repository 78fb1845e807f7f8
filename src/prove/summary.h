/* What one arbitrary thread does, as terms over its ids, the inputs and one counter for each enclosing loop. */
#pragma once

#include "prove/decide.h"
#include "prove/slice.h"

/* Symbol.role. Symbol.index is the dimension, param, object, instruction or meeting. */
typedef enum {
    ROLE_OTHER,
    ROLE_PARAM,
    ROLE_LOCAL_SIZE,
    ROLE_NUM_GROUPS,
    ROLE_LOCAL_ID,
    ROLE_GROUP_ID,
    ROLE_COUNTER,
    ROLE_ADDRESS,
    ROLE_CONTENT,       /* Symbol.bytes of an object's first contents, at the offset that is its first argument */
    ROLE_LATER_CONTENT, /* likewise, after the object may have changed */
    ROLE_TICKET,        /* what an atomic addition returns; the index is that of its access */
    ROLE_CHOICE,        /* what an ANY or UNDEF gives */
    ROLE_PHASE,         /* one meeting, applied to the counters of its loops */
    ROLE_ONES_BELOW,    /* the set bits of the first argument below the place that is the second */
    ROLE_MAGNITUDE,     /* in a size limit, the largest absolute value of an input */
} Role;

enum { CONTENTS_DISTINCT = 1, CONTENTS_SORTED = 2 };

/* A condition on the integers that are loaded from an object's first contents, and on its strides. */
typedef struct {
    Range range;
    uint32_t below;     /* the number of a param that they are less than, plus 1; or 0 */
    unsigned relations; /* CONTENTS_ bits */
    uint64_t strides;   /* that a condition keeps apart, a bit for each param: see layout.h */
} ContentsRule;

static inline bool contents_rule_is_on_values(ContentsRule rule)
{
    return rule.relations || rule.below || rule.range.lo > -WIDE_LIMIT || rule.range.hi < WIDE_LIMIT;
}

/* Each is a constant, a variable, or a polynomial in the others. A pointer param is its object's address. */
typedef struct {
    Term local_size[3], num_groups[3];
    Term *params;
    Term *addresses;        /* of each object */
    uint64_t *object_bytes; /* or SIZE_UNKNOWN */
    ContentsRule *contents;
    bool divides_fast; /* a multiply-and-shift by params is a division: see divide.h */
    Term work_dim;
    uint32_t warp_size;
    TermList facts; /* about them, beyond their ranges */
} Inputs;

/* A phase is the last meeting that ordered some memory among some threads. It is a tree of choices whose leaves
 * are ROLE_PHASE applications, 0 for the start, and -1 for what cannot be. */
typedef enum {
    CLOCK_GROUP, /* plus the space less SPACE_SHARED */
    CLOCK_WARP = CLOCK_GROUP + 3,
    CLOCK_TILE = CLOCK_WARP + 3, /* ticked by a warp sync with any mask */
    CLOCK_GRID,
    CLOCK_COUNT,
    /* Batches of asynchronous copies: closed, known to be complete, and known so at the last barrier. */
    BATCHES_CLOSED = CLOCK_COUNT,
    BATCHES_COMPLETE,
    BATCHES_PUBLISHED,
    /* The offset of the lock that the thread holds, or -1; and 1 if it has acquired, or released, since it took it. */
    LOCK_HELD,
    LOCK_ACQUIRED,
    LOCK_RELEASED,
    /* The address of a flag that the thread has seen changed, or 0; and the same at its last acquire. */
    FLAG_SEEN,
    FLAG_ACQUIRED,
    STATE_COUNT,
} State;

typedef struct Nest {
    const struct Nest *outer;
    Term counter;
    uint32_t depth;
} Nest;

typedef struct {
    ValueId inst;
    uint32_t order; /* in the program, within one iteration of the loops that two events share */
    const Nest *nest;
    Term guard; /* true exactly when the thread gets here */
} Event;

typedef enum { DATA_UNKNOWN, DATA_SCALAR, DATA_FILL, DATA_COPY } DataKind;

/* An offset is `row` times `stride`, plus a column. */
typedef struct {
    Term row;
    Wide stride;
} ArrayRow;

typedef struct {
    Event event;
    ObjectId object;
    Touch touch;
    bool writes;
    Scope scope; /* as in its instruction */
    Term offset, bytes;
    ArrayRow rows;
    Term state[STATE_COUNT];
    DataKind data_kind;
    Term data;       /* equal for two accesses of one kind only if they agree on every byte that they share */
    Term batch;      /* of an asynchronous copy, else nullptr */
    bool collective; /* made by the group as a whole */
    Term limit;      /* at which that wraps to 0, or nullptr */
    Term result;     /* of an atomic */
    Term increment;  /* of an atomic that adds something positive, else nullptr */
} Access;

typedef struct {
    Event event;
    Order order;
    Scope scope;
    unsigned spaces;
} Fence;

/* Words of one object that threads take with an atomic, to have other memory to themselves. */
typedef struct {
    bool exists;
    ObjectId object;
    ValueId first;     /* the atomic from which on it was followed */
    TermList breaches; /* if none of these can hold, only its holder frees a lock, and after a release */
} Locks;

/* A barrier or a warp operation. */
typedef struct {
    Event event;
    Scope scope;
    unsigned clocks; /* a bit for each that it ticks */
    Term acquired;   /* FLAG_ACQUIRED */
    Term mask;       /* of a warp operation that names one, else nullptr */
    TermList agreed; /* operands that must be equal in all threads */
    Term source;     /* the lane that a shuffle reads, else nullptr */
} Meeting;

/* Breaks the rule if a thread gets here and `holds` is false. */
typedef struct {
    Event event;
    Rule rule;
    Term holds;
    const char *gap; /* if not nullptr, there is no rule: this is what has no model */
} Check;

/* magnitude < 2^bits */
typedef struct {
    Term magnitude;
    unsigned bits;
} SizeLimit;
typedef VEC(SizeLimit) Limits;

typedef struct Meaning {
    Term when, fact;
} Meaning;

typedef struct {
    Terms *terms;
    const Kernel *kernel;
    const Problem *problem;
    Deciders *deciders;
    Inputs inputs;
    Term local_id[3], group_id[3];
    TermList counters;
    TermList launch_facts; /* ids are below sizes */
    TermList assumptions;  /* hold for every thread and iteration */
    TermList constraints;  /* those of the kernel that do more than define an input */
    Term *object_bytes;    /* the size of each object, or nullptr */
    TermList stops;        /* guards under which the thread aborts */
    TermMap meanings;      /* of some applications, in a thread that has evaluated them */
    TermMap magnitudes;    /* from each input to its magnitude, and back */
    VEC(Access) accesses;
    VEC(Meeting) meetings;
    VEC(Fence) fences;
    Locks locks;
    const Symbol *ones_below, *bit_at; /* functions of a 32-bit mask and a place in it */
    VEC(Check) checks;
    Limits limits;
    bool assumes_of_threads; /* an __assume may hold for some threads only */
    bool has_data;           /* the accesses say what they read and write */
    bool too_large;
} Summary;

typedef struct {
    Terms *terms;
    const Kernel *kernel;
    const Problem *problem;
    Deciders *deciders;
} Subject;

Summary *summarise(Subject subject, const Inputs *inputs, SliceGoal goal, bool with_size_limits);
void summary_print(FILE *out, const Summary *summary);

/* Appends what is known of any thread for which `guard` holds and that has evaluated the terms (context.c). */
void summary_context(const Summary *summary, Term guard, const Term *terms, uint32_t count, TermList *facts);
/* May say no where the answer is yes. */
bool summary_shows(const Summary *summary, Term guard, Term claim, Effort effort);
bool summary_implies(const Summary *summary, Term guard, Term claim);
/* What CONTENTS_ `relations` say of two applications. */
Term contents_relation(Terms *terms, unsigned relations, Term a, Term b);
/* The threads of one group. */
Term inputs_threads(Terms *terms, const Inputs *inputs);
/* Whether an address, a guard or a check depends on it. */
bool summary_mentions(const Summary *summary, Term input);
/* The constant that a conjunct of `guard` sets the variable to, or nullptr. */
Term pinned_value(Terms *terms, Term guard, Term variable);
/* Differs for each word of each object, and from 0. */
Term flag_address(Terms *terms, ObjectId object, Term offset);
Term summary_linear_id(const Summary *summary);
Term summary_warp(const Summary *summary);
Term summary_lane(const Summary *summary);

/* A polynomial in the magnitudes of inputs that is at least `term` wherever `guard` holds, or nullptr (limits.c). */
Term summary_upper_bound(Summary *summary, Term guard, Term term);
/* Such a bound in the launch sizes and params themselves, for where they are positive. nullptr if it needs others. */
Term summary_bound_in_inputs(Summary *summary, Term guard, Term term);
/* A bound that is at least as large as two such. */
Term bound_covering(Terms *terms, Term a, Term b);
/* A copy of the limits, to put back if an attempt that adds some comes to nothing. */
Limits summary_save_limits(const Summary *summary);
/* Shows that term < 2^bits wherever `guard` holds, adding a size limit if it must and may. */
bool summary_limit(Summary *summary, Term guard, Term term, unsigned bits);
