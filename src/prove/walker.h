/* The state of the walk that builds a summary: control flow (walk.c), loops (loop.c, carried.c), arithmetic
 * (value.c), memory (access.c, contents.c) and synchronisation (meet.c).
 *
 * The term of an integer or a float is only congruent to its bits, modulo 2^width; walker_read fixes that. A value
 * of type I1 is a formula. A term is right only where the guard under which it was made holds. */
#pragma once

#include "prove/summary.h"

/* A path into a block. `slots` has the states, and then the values of the block's phis. */
typedef struct {
    BlockId target;
    uint32_t previous; /* the edge before it into the same block, plus 1 */
    Term guard;
    Term *slots;
} Edge;

/* An object's contents: unknown at the start of the version, and then changed only by this thread's own writes. */
typedef struct {
    struct Version *version, *first;
    const struct Write *newest;
    const struct Write *settled; /* this and older ones came before the last barrier */
} Contents;

/* The application equals the constant wherever the guard holds. */
typedef struct {
    Term guard, application, value;
} Pin;

typedef struct {
    Summary *summary;
    Terms *terms;
    Arena *arena;
    const Kernel *kernel;
    Slice slice;
    bool with_size_limits;
    Term *values, *block_guards;
    VEC(Edge) edges;
    uint32_t *last_edge;  /* into each block, plus 1 */
    Contents *contents;   /* of each object */
    Term unordered_since; /* the guard of a synchronisation that no barrier has followed, or nullptr */
    VEC(Pin) pins;
    TermMap functions, readings;
    TermMap symmetries; /* the bits of the lane on which a value does not depend */
    /* Where the walk is. */
    ValueId at;
    Term guard, state[STATE_COUNT];
    const Nest *nest;
    uint32_t order, births, steps;
    uint32_t probing; /* above 0, the walk only explores, and records nothing */
    uint32_t copies;  /* of this code that unrolling makes */
} Walker;

/* walk.c */
uint32_t walker_slot_count(const Walker *walker, BlockId id);
void walker_push_edge(Walker *walker, BlockId target, Term guard, Term *slots);
/* Walks one iteration, and gives its back edge. That has a false guard if there is none. */
Edge walker_iterate(Walker *walker, LoopId id, Term guard, Term *slots);
Event walker_event(Walker *walker);
void walker_check(Walker *walker, Rule rule, Term holds);
void walker_gap(Walker *walker, Term when, const char *what);
/* Applies the symbol to `first` if not nullptr, the counters of `nest`, and the ids that the `traits` name. */
Term walker_apply(Walker *walker, const Symbol *symbol, Term first, const Nest *nest, uint32_t traits);
/* A new symbol, younger than all before it. */
const Symbol *walker_symbol(Walker *walker, Symbol symbol);
/* A new unknown value for each iteration, and for each thread or group as `traits` say. */
Term walker_unknown(Walker *walker, Range range, uint32_t traits);
/* A term that mentions just the placeholders of `sources` that are no younger than `birth`, or nullptr. */
Term walker_placeholders(Walker *walker, const Term *sources, uint32_t count, uint32_t birth);
/* A new unknown value that differs between threads only if one of the sources does, or turns out to. */
Term walker_unknown_of(Walker *walker, Range range, const Term *sources, uint32_t count);
void walker_define(Walker *walker, Term application, Term when, Term fact);

/* loop.c */
void walker_loop(Walker *walker, LoopId loop, Edge entry);

/* value.c */
Term walker_value(Walker *walker, ValueId value);
/* The value as an integer, even if it is of type I1. */
Term walker_bits(Walker *walker, ValueId value);
/* The integer that `bits` bits congruent to `term` stand for. */
Term walker_read(Walker *walker, Term term, unsigned bits, bool is_unsigned);
Term walker_operand(Walker *walker, unsigned i, bool is_unsigned);
/* Whether `term` is shown to lie in the range, under a size limit if one is allowed. */
bool walker_fits(Walker *walker, Term term, unsigned bits, bool is_unsigned);
Range walker_range(const Walker *walker, ValueId value);
/* Turns an integer into a value of the current instruction's type. */
Term walker_typed(Walker *walker, Term bits);
Term walker_compute(Walker *walker);

/* access.c */
/* The address of the one object that the pointer is an offset from, or nullptr. */
Term walker_base(Term pointer);
Term walker_access(Walker *walker);

/* contents.c */
/* Takes the objects that other threads may have written past a barrier, or past one that may not be there. */
void walker_pass_barrier(Walker *walker, unsigned spaces);
void walker_forget(Walker *walker, ObjectSet objects, bool private_too);

/* meet.c */
Term walker_meet(Walker *walker);
/* Other threads' writes may be ordered before what follows, by something other than a barrier of the group. */
void walker_synchronise(Walker *walker);
void walker_fence(Walker *walker, Order order);
void walker_acquire_flag(Walker *walker, Order order);
/* A step of a butterfly reduction gives both of its lanes one value. nullptr for any other instruction. */
Term walker_butterfly(Walker *walker);
void walker_record_meeting(Walker *walker, Meeting meeting);

/* locks.c */
bool walker_is_lock(const Walker *walker, ObjectId object);
/* Follows an atomic, which gave `result`. The offset is nullptr if it may be elsewhere. */
void walker_use_lock(Walker *walker, ObjectId object, Term offset, Term result);
void walker_fence_lock(Walker *walker, Order order);
/* A summarised loop must end each iteration with the lock as it found it. */
void walker_keep_lock(Walker *walker, const Term *entry, Edge back);

static inline const Inst *walker_inst(const Walker *walker)
{
    return &walker->kernel->insts.items[walker->at];
}
