/* The kernel IR: one fully inlined function in scalar SSA form, whose loops form a tree.
 *
 * ir_check enforces this shape:
 * - Block 0 is the entry. Every edge goes to a later block, except a loop's one back edge, from its last block
 *   (which only jumps) to its first. A loop's blocks are contiguous. Every block is reachable.
 * - A loop's header has two predecessors: preds[0], outside, which only jumps, and preds[1], the last block.
 * - A value defined in a loop is used outside it only by a phi, on an edge that leaves the loop.
 * - The two successors of a branch differ.
 * - Instructions are numbered in block order, phis first in their block. Value 0 is a NOP and means "none". */
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "ir/ops.h"

typedef uint32_t ValueId, BlockId, LoopId, ObjectId, LocId;

typedef enum { LANGUAGE_OPENCL, LANGUAGE_CUDA, LANGUAGE_GLSL, LANGUAGE_HLSL } Language;

typedef enum {
    TYPE_VOID,
    TYPE_I1,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_PTR, /* 64 bits as a value, Kernel.pointer_bytes in memory */
} Type;

typedef enum { SPACE_PRIVATE, SPACE_SHARED, SPACE_GLOBAL, SPACE_IMAGE, SPACE_CONSTANT } Space;
typedef enum { SCOPE_THREAD, SCOPE_WARP, SCOPE_GROUP, SCOPE_DEVICE } Scope;
typedef enum { ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL } Order;

#define SPACE_BIT(space) (1U << (space))
/* Those in which threads can race. */
enum { ALL_SPACES = SPACE_BIT(SPACE_SHARED) | SPACE_BIT(SPACE_GLOBAL) | SPACE_BIT(SPACE_IMAGE) };

/* A texel of an image that a kernel may write is addressed as 16 bytes at x * 16 + y * ROW + z * SLICE. */
constexpr int IMAGE_TEXEL_BYTES = 16;
constexpr int64_t IMAGE_ROW_BYTES = INT64_C(1) << 20;
constexpr int64_t IMAGE_SLICE_BYTES = INT64_C(1) << 35;

/* A place in the user's source, never in our headers. Location 0 is the kernel's own declaration. */
typedef struct {
    const char *file;
    const char *function;
    uint32_t line, column;
    LocId caller; /* the call through which this code was inlined, or 0 */
} Loc;

enum {
    INST_SPECIFICATION = 1, /* a load inside an annotation: it has a value, but is no access */
    INST_VOLATILE = 2,
    INST_PRECONDITION = 4, /* an ASSUME from the kernel's own __requires: it holds for every thread from the start */
    INST_UNMASKED = 8,     /* a warp operation of the lanes that are here; any operand for a mask is ignored */
    INST_IMPLIED = 16,     /* a SPECIAL that only forms a lane or a linear id: its dimension does not count as read */
    /* A PRECONDITION from a launch site, EQ(a parameter or a launch size, what the host computes for it). It defines
     * the first, and does not count as constraining the inputs in the second. */
    INST_DEFINITION = 32,
    INST_AXIOM = 64, /* a DEFINITION that is a rule of the language, such as that an array is not empty */
    /* A load of bytes that the source does not name, such as padding: they may be uninitialised. */
    INST_INCIDENTAL = 128,
};

enum { INST_MAX_ARGS = 5 };

typedef struct {
    uint8_t op;   /* Op */
    uint8_t type; /* Type */
    uint8_t sub, flags;
    /* A Scope. Of a LOAD or STORE that a shader does not declare coherent, the narrowest one in which nothing orders
     * it against all the other threads; else 0. */
    uint8_t scope;
    uint8_t order;  /* Order */
    uint8_t spaces; /* SPACE_BITs */
    uint8_t arg_count;
    /* A vector access is a run of scalar ones: each part has the whole width and its own place in it. Else 0. */
    uint8_t vector_bytes, vector_offset;
    ValueId args[INST_MAX_ARGS];
    BlockId block;
    LocId loc;
    uint64_t imm;
    const ValueId *incoming;
    const char *name; /* see the operation; else nullptr */
} Inst;

/* STOP ends the thread where the language says that it cannot get, or after a trap or a failed assertion. */
typedef enum { END_RETURN, END_JUMP, END_BRANCH, END_STOP } BlockEnd;

typedef struct {
    ValueId first, last; /* instructions first to last - 1 */
    BlockEnd end;
    ValueId condition; /* of a branch: true goes to successors[0] */
    BlockId successors[2];
    LocId loc; /* of the jump, branch or return */
    VEC(BlockId) preds;
    LoopId loop; /* the innermost */
} Block;

/* Loop 0 is the whole kernel, and runs once. A parent comes before its children. */
typedef struct {
    BlockId header, latch;
    LoopId parent;
    uint32_t depth;
} Loop;

/* How the source declares an object or a part of one, to name an element as `tile[3][7].x`. */
typedef struct Shape Shape;
typedef struct {
    const char *name;
    uint64_t offset;
    const Shape *shape;
} Field;
struct Shape {
    uint64_t bytes;       /* 0 for an array of unknown length */
    const Shape *element; /* of an array */
    VEC(Field) fields;    /* of a struct or a vector */
    Type scalar;          /* of anything else */
    bool is_unsigned;
    bool is_anonymous; /* a block whose fields go by their own names */
};

/* A region of memory: one for each thread if private, for each group if shared, else one in all. */
typedef struct {
    const char *name;
    Space space;
    bool sized;
    uint64_t bytes;
    ValueId size;            /* if not `sized`: its bytes as a uniform I64 value of block 0, from a launch site; or 0 */
    const Shape *shape;      /* may be nullptr */
    const uint8_t *initial;  /* all its bytes, if the source fixes them and the host cannot change them; else nullptr */
    const uint8_t *declared; /* or if the host can, the bytes that its initialiser gives it; else nullptr */
    bool read_only;          /* a write breaks the `constant` rule */
    bool write_only;
    bool dynamic; /* shared memory whose size the launch gives */
    LocId loc;
} Object;

static inline bool object_holds_unsigned(const Object *object)
{
    return object->shape && object->shape->element && object->shape->element->is_unsigned;
}

/* What a scalar that a shader asks for says of Param.object. */
typedef enum { MEASURE_NONE, MEASURE_BYTES, MEASURE_WIDTH, MEASURE_HEIGHT, MEASURE_DEPTH } Measure;

/* A scalar input. A struct or vector argument is one Param for each scalar in it that the kernel may use. */
typedef struct {
    const char *name; /* `n`, `view.extent.x`, `q.p[4]` */
    Type type;
    bool is_unsigned;
    Measure measure;
    ObjectId object;   /* for a PTR, the object at whose start it points */
    uint32_t argument; /* its position among the source's parameters */
    uint32_t offset;   /* in that parameter, in bytes */
} Param;

/* The `argument` of a Param that stands for a value of the host's at a launch site. */
constexpr uint32_t NO_ARGUMENT = UINT32_MAX;

typedef struct Launches Launches; /* site.h */

/* How a copy of a kernel was made from the one in the source, so that a replay can make it again. */
typedef struct {
    Strings preconditions; /* from a project file */
    uint32_t site;         /* its number among the kernel's sites, from 1; or 0 */
    unsigned site_parts;
} Derivation;

typedef enum { ARGUMENT_SCALAR, ARGUMENT_AGGREGATE, ARGUMENT_POINTER, ARGUMENT_IMAGE, ARGUMENT_SAMPLER } ArgumentKind;

typedef struct {
    const char *name;     /* `reduce` */
    const char *instance; /* `reduce<float, 256>` */
    Language language;
    uint32_t pointer_bytes;
    uint32_t required_local_size[3]; /* 0 where the source does not fix it */
    uint32_t max_threads;            /* from __launch_bounds__, or 0 */
    uint32_t required_warp_size;     /* or 0 */
    VEC(ArgumentKind) arguments;     /* the source's parameters */
    VEC(Param) params;
    VEC(Object) objects;
    VEC(Inst) insts;
    VEC(Block) blocks;
    VEC(Loop) loops;
    VEC(Loc) locs;
    Strings assumptions; /* made by the front end, such as that a function without a body touches no memory */
    Strings notes;       /* such as that access-set hints were not checked */
    /* A __requires or __assume has no model and was left out, so a fault may be one that the user has ruled out. */
    bool dropped_assumption;
    const char *symbol;       /* of a CUDA kernel that only the host can launch; else nullptr */
    const Launches *launches; /* nullptr if the host code shows none */
    Derivation derivation;
} Kernel;

unsigned type_bits(Type type);
bool type_is_float(Type type);
/* The bytes that a value of `type` takes in this kernel's memory. */
unsigned kernel_type_bytes(const Kernel *kernel, Type type);
const char *op_name(Op op);
unsigned op_flags(Op op);
unsigned block_successor_count(const Block *block);
bool loop_contains(const Loop *loop, BlockId block);
/* The immediate dominator of each block; 0 for the entry. */
BlockId *kernel_dominators(Arena *arena, const Kernel *kernel);
/* A member of a struct argument may also go by its offset, as `view+8`. This gives that name, or nullptr. */
const char *param_offset_name(Arena *arena, const Param *param);
/* The name of the member that `name` gives by its offset, or else `name`. */
const char *kernel_member_name(const Kernel *kernel, const char *name);
bool kernel_same_line(const Kernel *kernel, LocId a, LocId b);
/* The same line and column, whatever calls they were inlined through. */
bool kernel_same_place(const Kernel *kernel, LocId a, LocId b);

static inline bool op_is_comparison(Op op)
{
    return op >= OP_EQ && op <= OP_SLE;
}

static inline bool op_divides(Op op)
{
    return op >= OP_UDIV && op <= OP_SREM;
}

/* These two take a phi's incoming values for its operands. */
static inline uint32_t inst_operand_count(const Kernel *kernel, const Inst *inst)
{
    return inst->op == OP_PHI ? kernel->blocks.items[inst->block].preds.count : inst->arg_count;
}

static inline const ValueId *inst_operands(const Inst *inst)
{
    return inst->op == OP_PHI ? inst->incoming : inst->args;
}

/* The operand that is the address read or written, or 0. */
ValueId inst_read_address(const Inst *inst);
ValueId inst_written_address(const Inst *inst);
/* The type in memory of a LOAD, STORE or ATOMIC. */
Type inst_access_type(const Kernel *kernel, const Inst *inst);

void ir_print(FILE *out, const Kernel *kernel);
/* nullptr if the kernel is well formed, else what is wrong with it. */
const char *ir_check(Arena *arena, const Kernel *kernel);
