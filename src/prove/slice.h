/* Which instructions a proof needs, and which objects each may touch. Both may be too many, never too few. */
#pragma once

#include "ir/launch.h"

typedef enum {
    SLICE_ASSUMPTIONS, /* only what the user stated */
    SLICE_ADDRESSES,
    SLICE_VALUES, /* stored values too, to tell benign races */
} SliceGoal;

/* Size limits may serve an index or a branch, but never an assertion or a stored value alone. */
typedef enum { NEED_NONE, NEED_EXACT, NEED_INDEX } Need;

/* Objects by their number modulo 62, and the two other things that a pointer may be. */
typedef uint64_t ObjectSet;
constexpr uint64_t OBJECTS_NULL = UINT64_C(1) << 62;
constexpr uint64_t OBJECTS_ANY = UINT64_MAX;
#define OBJECT_BIT(object) (UINT64_C(1) << ((object) % 62))

typedef struct {
    ObjectSet written;
    bool meets;        /* has a barrier or a warp sync */
    bool synchronises; /* may order memory in some other way than by a barrier of the group */
    bool copies_async;
    bool asserts;
    bool favours_unrolling; /* fills a private array of indices, or shifts by a variable */
    uint32_t size;          /* needed instructions */
    BlockId only_exit;      /* where it goes on, if no needed value or choice comes out of it; else 0 */
} LoopEffects;

enum { SKIP_NOTHING = 0, SKIP_ALL = UINT32_MAX };

typedef struct {
    uint8_t *need;        /* a Need for each instruction */
    uint8_t *used;        /* and for its value */
    ObjectSet *targets;   /* for each value */
    bool *reads_unsigned; /* whether a value's uses take it as unsigned: only a hint */
    bool *nullable;       /* for each param: the kernel tests it */
    LoopEffects *loops;   /* loop 0 has the whole kernel's */
    BlockId *skip_to;     /* for each block: where to go on, if nothing needed lies between */
    BlockId *follows;     /* for each block: an earlier one, plus 1, that runs exactly when it does; or 0 */
} Slice;

Slice slice_kernel(Arena *arena, const Kernel *kernel, unsigned rules, SliceGoal goal);

bool inst_synchronises(const Inst *inst);

/* A proof must cover each test that may be of a param, and a witness may rely only on those that are. */
typedef enum { TESTS_POSSIBLE, TESTS_CERTAIN } NullTests;

/* These give Slice.nullable and Slice.follows alone. */
bool *find_nullable_params(Arena *arena, const Kernel *kernel, NullTests tests);
BlockId *find_equivalent_blocks(Arena *arena, const Kernel *kernel);
