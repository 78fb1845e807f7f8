/* Runs host code on symbols, to see what it passes to each launch. Paths are merged where they meet, calls are
 * followed, short loops are unrolled, and whatever else a loop changes becomes unknown.
 *
 * It may know too little, never too much: any value may be replaced by a new unknown. Whoever does so must `forget`
 * the old one, since an unknown pointer can only point at what has escaped. */
#pragma once

#include "frontend/lower.h"
#include "ir/site.h"

/* What an OBJECT stands for. A bundle is no pointer: it is some bytes of a struct, on their way between two places. */
typedef enum { REGION_LOCAL, REGION_HEAP, REGION_GLOBAL, REGION_DEVICE, REGION_FUNCTION, REGION_BUNDLE } RegionKind;

/* A scalar that memory is known to hold. */
typedef struct {
    const Expr *base;
    int64_t offset;
    uint32_t bytes;
    const Expr *value;
} Cell;

typedef VEC(Cell) Cells;

/* An array that an asynchronous copy reads, from some time on. */
typedef struct {
    const struct Region *array;
    uint64_t time;
} Loan;

typedef struct Region {
    RegionKind kind;
    LLVMValueRef source;   /* the alloca, global or function */
    LLVMValueRef named_in; /* of a kernel: the function whose code names it */
    const Expr *bytes;     /* of device memory */
    Cells parts;           /* of a bundle */
    bool escaped;
    bool was_missed;                   /* a load has found no cell here */
    ExprList lost;                     /* what dropped cells held: it escapes if a load might have got it */
    uint64_t last_write, write_before; /* by Host.time, or 0; an upload is no write */
    Holding holding;                   /* of device memory: all that was ever copied to it */
    const Expr *end;                   /* a positive number that all of that is below, or nullptr */
    VEC(Loan) loans;                   /* where some of it comes from */
} Region;

/* The conditions of a path, newest first. Paths share their common start. */
typedef struct Guard {
    const struct Guard *before;
    const Expr *condition;
    uint32_t depth;
} Guard;

typedef enum { TREND_NONE, TREND_RISING, TREND_FALLING } Trend;

/* How each iteration of a loop changes a variable. */
struct Course {
    const Expr *start;
    Op op;            /* ADD, SHL, LSHR or ASHR */
    Wide step;        /* what it adds, multiplies by or divides by */
    Trend trend;      /* as a signed number */
    bool sheds_zeros; /* it is halved, and only while it is even */
};

/* A store of an integer into a host array, at an offset that is not constant. */
typedef struct {
    const Expr *base, *offset, *value;
    uint64_t bytes, time;
    const Guard *guard;
} IndexedStore;

/* The most entries of an array that are followed one by one. */
enum { MOST_TABLE_ENTRIES = 256 };

/* Memory that no cell covers is unknown. nullptr stands for a place that no path reaches. */
typedef struct State {
    Cells cells; /* ordered by base and offset, and disjoint */
    const Guard *guard;
    struct State *next; /* in a list of arrivals, or of spares */
} State;

typedef struct {
    bool *members;   /* by position in Routine.order */
    bool may_repeat; /* no value of it is used outside it, so it can be unrolled */
    bool matters;    /* it may launch */
    bool is_small;   /* it has no calls and no inner loop */
} Cycle;

/* A function with a body. */
typedef struct Routine Routine;
struct Routine {
    LLVMValueRef function;
    VEC(Routine *) callees; /* those that it calls or names */
    VEC(Routine *) stubs;   /* the kernels among them */
    Kernel *kernel;         /* if it is the stub of one of ours */
    bool is_stub;
    bool launches;   /* it or a callee names a kernel */
    bool may_launch; /* it or a callee launches whatever it is given */
    bool allocates;  /* device memory, likewise */
    bool leaks;      /* it or a callee may call through a pointer, launch, or put a pointer where others get it */
    bool has_statics;
    bool is_called, is_address_taken;
    uint32_t weight; /* its instructions and its callees' */
    /* Set by routine_prepare. */
    const Plan *plan;
    bool is_irreducible;
    VEC(LLVMBasicBlockRef) order; /* the reachable blocks: only back edges go against it */
    uint32_t *positions;          /* in that order, by block number */
    Cycle **cycles;               /* by position of the header */
    bool *doomed;                 /* by position: every path from here ends the program */
    /* Set as the runs go. */
    bool is_root, is_running, context_is_lost;
    const char *gap; /* of a stub: see Launches */
};

typedef struct HostCall {
    struct HostCall *caller;
    Routine *routine;
    LLVMValueRef inst;   /* the one that is running */
    const Expr *callee;  /* the pointer through which it was called */
    const Expr **values; /* by number */
    const Expr *frame;   /* a region for its phis and its result */
    State **arrivals;    /* by position */
    State *returns;
    ExprList locals;
    uint32_t depth;
    int64_t margin; /* the difference of the two constants that were compared last */
} HostCall;

/* A launch as it was met. */
typedef struct {
    Routine *stub;
    LLVMValueRef named_in;
    const Guard *guard;
    Site site;
} Sighting;

typedef struct {
    Arena *arena; /* for what dies with the host */
    Module *module;
    Exprs exprs;
    VEC(Routine *) routines, roots;
    Lookup by_function, globals, sums; /* the last: see host_may_wrap */
    const Expr *configuration;         /* a region for what <<<...>>> has set up */
    VEC(Sighting) sightings;
    State *spares;
    HostCall *call;
    bool in_context;  /* follow calls into the functions that name kernels */
    ExprList escaped; /* the regions of host memory that have, in order */
    VEC(IndexedStore) indexed_stores;
    ExprList indices;         /* the unknowns that choose an entry of a table */
    ExprList awaited;         /* the buffers that asynchronous copies fill */
    unsigned open_loops;      /* those for which one iteration is standing for all */
    uint64_t time;            /* counts writes */
    uint64_t globals_written; /* when something that is not followed last had the chance */
    int64_t budget;
} Host;

/* survey.c */
void host_survey(Host *host, const Unit *unit);
Routine *routine_of(const Host *host, LLVMValueRef function);
void routine_prepare(Host *host, Routine *routine);
uint32_t routine_position(const Routine *routine, LLVMBasicBlockRef block);
/* The function that a call or an invoke names, or nullptr. */
LLVMValueRef direct_callee(LLVMValueRef inst);

/* memory.c */
const Expr *host_unknown(Host *host, Type type);
/* Notes that `result`, if it is an unknown number, was computed from `source`. */
void host_derive(Host *host, const Expr *result, const Expr *source);
const Expr *host_region(Host *host, Region region);
/* nullptr unless `expr` is an OBJECT. */
Region *region_of(const Expr *expr);
/* Whatever `value` points at may from now on be reached through unknown pointers. */
void host_forget(Host *host, const Expr *value);
/* `value`, or an unknown if it has grown too large to be of use. */
const Expr *host_limit(Host *host, const Expr *value);
const Expr *host_offset(Host *host, const Expr *pointer, int64_t bytes);
/* With a VOID type, gives a bundle. */
const Expr *host_load(Host *host, State *state, const Expr *address, Type type, uint64_t bytes);
void host_store(Host *host, State *state, const Expr *address, const Expr *value, uint64_t bytes);
/* Some bytes of a scalar or a bundle. */
const Expr *host_extract(Host *host, const Expr *value, int64_t offset, Type type, uint64_t bytes);
/* Anything may have been written into what `pointer` points into. */
void host_scramble(Host *host, State *state, const Expr *pointer);
/* Lets the pointers that are stored there escape. */
void host_expose(Host *host, const State *state, const Expr *pointer);
/* Other code has run, and changed what it can reach. */
void host_clobber(Host *host, State *state, bool globals_too);
/* To be called for each cell that is dropped though memory may still hold its value. */
void host_lose(Host *host, Cell cell);
const Cell *state_find(const State *state, const Cell *place);
void state_drop(State *state, const Expr *base);
Cells state_cells(const State *state, const Expr *base);
/* A note is a cell that no address reaches, and that any write to its region drops. nullptr if there is none. */
const Expr *state_note(const State *state, const Expr *base, unsigned number);
void state_set_note(Host *host, State *state, const Expr *base, unsigned number, const Expr *value);

/* ranges.c */
Range range_of_type(Type type);
Wide signed_value(const Expr *constant);
/* Where `guard` holds. */
Range host_range(const Guard *guard, const Expr *expr);

/* counters.c */
/* `start` and `end` are the states around the iteration that stands for all those of a loop entered at `entry`. */
void host_note_courses(Host *host, const State *entry, const State *start, const State *end);
/* nullptr unless it is an ANY that has one. */
const Course *course_of(const Expr *expr);
/* Appends what is known of an ANY, given the checks that are there. */
void host_add_facts(Host *host, Arena *arena, const Expr *unknown, ExprList *checks);
/* What a check on a loop's result says of the loop's input; or else the check. */
const Expr *host_consequence(Host *host, const Expr *check);

/* tables.c: nullptr unless the address is in an array of constants. */
const Expr *host_look_up(Host *host, State *state, const Expr *address, Type type, uint64_t bytes);

/* vectors.c: the result of a call that is modelled there. Else nullptr, with nothing changed. */
const Expr *host_vector_call(Host *host, State *state, const char *symbol, const Expr *const *arguments);

/* filling.c */
/* The iteration that stands for all those of a loop. */
typedef struct {
    uint32_t first_id; /* of the expressions that it made */
    uint64_t start_time;
    const ExprList *changing; /* the unknowns that stand for the loop's variables */
    const State *end;
} Iteration;
/* Notes the arrays that the loop fills, in a list of states that leave it. */
void host_note_fillings(Host *host, const Iteration *iteration, State *exits);
/* A copy to the device. */
typedef struct {
    const Expr *buffer, *array, *bytes;
    const Expr *stream; /* nullptr unless it is asynchronous */
} Upload;
/* False, with nothing changed, unless it fills a whole buffer with integers of known range. */
bool host_upload(Host *host, State *state, Upload upload);
/* The host waits for a stream, or for all if that is nullptr. */
void host_await_uploads(Host *host, State *state, const Expr *stream);
/* Whether a kernel that is now launched in `stream` finds the device buffer filled. */
bool host_is_uploaded(const State *state, const Expr *buffer, const Expr *stream);
/* Of a buffer that was uploaded, for a launch with these scalars. To be asked once the run is over. */
Holding host_holding(const Expr *buffer, const Expr *const *values, uint32_t count);

/* paths.c */
State *state_copy(Host *host, const State *state);
/* Takes a whole list. */
void state_release(Host *host, State *states);
/* A copy of the state in which `condition` holds, or nullptr. `*state` becomes the one in which it does not, or
 * nullptr. */
State *state_split(Host *host, State **state, const Expr *condition);
/* The path goes on only where `condition` holds. */
void state_assume(Host *host, State *state, const Expr *condition);
/* Whether a path with `guard` has come by way of one with `earlier`. */
bool guard_extends(const Guard *guard, const Guard *earlier);
/* One state for a list of them. */
State *state_merge(Host *host, State *arrivals);

/* compute.c */
const Expr *host_value(Host *host, LLVMValueRef value);
const Expr *host_constant_at(Host *host, LLVMValueRef constant, int64_t offset, Type type, uint64_t bytes);
/* Any instruction but a phi, a call or a terminator. nullptr if it has no value. */
const Expr *host_compute(Host *host, State *state, LLVMValueRef inst);
/* False only if each instruction that gave this sum or product of an ANY and a constant forbids signed overflow. */
bool host_may_wrap(const Host *host, const Expr *expr);
/* An unknown of an LLVM type. */
const Expr *host_unknown_like(Host *host, LLVMValueRef value);
const Expr *host_real(Host *host, Type type, double value);
double real_of(const Expr *constant);

/* run.c: `*state` becomes the one after the call. */
const Expr *host_run(Host *host, State **state, Routine *routine, const Expr *callee, const Expr *const *arguments);

/* calls.c */
const Expr *host_call(Host *host, State **state, LLVMValueRef inst);
bool is_library_function(const char *symbol, const char *name);
bool is_launch_function(const char *name);
bool is_allocation_function(const char *name);
void host_add_root(Host *host, Routine *routine);

/* runtime.c */
Slice host_slice(Host *host, const Expr *pointer);
/* False if `name` is no part of launching. */
bool host_launch_call(Host *host, State *state, LLVMValueRef inst, const char *name, const Expr *const *arguments);

/* sites.c */
/* Whether two of its pointers may point into one buffer. */
bool sighting_may_alias(const Sighting *sighting);
/* Adds the sites that a sighting stands for, unless they are there. False if there are too many. */
bool sites_add(Host *host, const Sighting *sighting, Sites *sites);
