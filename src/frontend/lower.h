/* From LLVM IR, exactly as Clang's code generator wrote it, to the kernel IR. No LLVM pass runs: calls are inlined
 * as they are lowered, and the builder does the rest. */
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "base/lookup.h"
#include "frontend/frontend.h"
#include "ir/build.h"

enum {
    MAX_CALL_DEPTH = 200,
    MAX_LOWERED_SIZE = 1000000, /* instructions, blocks and calls of one kernel, before it is simplified */
    MAX_LEAVES = 32768,         /* scalars in one value or argument */
    MAX_INITIAL_BYTES = 64 << 20,
};

/* The scalars of one LLVM value. */
typedef struct {
    ValueId *items;
    uint32_t count;
} Values;

typedef struct {
    Type type;
    uint32_t offset;
    uint8_t vector_bytes, vector_offset;
    uint8_t flags; /* of its access */
} Leaf;

typedef struct {
    VEC(Leaf) leaves;
    bool unsupported; /* it has too many scalars, or one that is no Type */
} Layout;

/* What debug information says of a type. Every Shape that comes from there starts one of these. */
typedef struct {
    Shape shape;
    const char *name;
    LLVMMetadataRef pointee;
    bool is_const, is_function_pointer, is_surface;
} DebugType;

typedef struct {
    const char *name;
    const DebugType *type; /* may be nullptr */
    const char *file;      /* nullptr outside the user's source */
    uint32_t line;
} DebugName;

/* What the kernels of one file share. */
typedef struct {
    Arena *arena, scratch;
    const Source *source;
    const char *compiled_path; /* what Clang calls source->path */
    Strings library_folders;   /* code in these is not the user's */
    Strings system_folders;    /* nor are the kernels in these */
    bool library_kernels;      /* are wanted all the same */
    LLVMModuleRef llvm;
    LLVMContextRef context;
    LLVMTargetDataRef data_layout;
    Lookup plans, layouts, storage_shapes, debug_types, debug_names, files, callees, initials;
    VEC(LLVMValueRef) address_taken; /* the functions that a pointer may name */
} Module;

/* What is worked out once for each function. Arguments, instructions and blocks each have a number. */
typedef struct {
    LLVMValueRef function;
    DebugName debug;
    Lookup numbers;
    uint32_t value_count;
    VEC(LLVMBasicBlockRef) blocks; /* in source order */
    uint32_t return_count;
    bool *forwarded;            /* by value: an alloca that is set once, on entry, and then only loaded */
    LLVMMetadataRef *variables; /* by value: the source variable that lives at this address */
} Plan;

typedef enum {
    ANNOTATION_REQUIRES,
    ANNOTATION_ASSUME,
    ANNOTATION_ASSERT,
    ANNOTATION_INVARIANT,
    ANNOTATION_ENSURES,
} AnnotationKind;

/* The annotation whose condition is being evaluated. */
typedef struct Annotation {
    struct Annotation *outer;
    AnnotationKind kind;
    LLVMValueRef start;
    bool has_hint;
    bool at_return; /* a postcondition is lowered twice: where it stands, for __old, and at the return */
    Values *entry;  /* of a postcondition: its function's values, with copies of the variables as they were */
} Annotation;

typedef struct {
    BlockId block; /* 0 until an edge leads here */
    bool done;
    Annotation *annotation;
} Arrival;

/* One inlined call. */
typedef struct Frame {
    struct Frame *parent;
    const Plan *plan;
    uint32_t depth;
    LocId call;
    Values *values;    /* by value; for a forwarded alloca, what it holds */
    Values *phi_homes; /* by value: a phi's variables */
    Arrival *arrivals; /* by block */
    uint32_t cursor;   /* no block before this one waits to be lowered */
    LLVMBasicBlockRef block;
    LLVMMetadataRef place; /* the debug location that Lowering.loc stands for */
    BlockId exit;
    Values result, result_homes;
    VEC(Annotation *) postconditions;
    bool stop; /* the replay of a postcondition has reached its end */
} Frame;

typedef struct {
    Module *module;
    Arena scratch;
    Kernel *kernel;
    Builder *builder;
    Frame *frame;
    Annotation *annotation;
    LocId loc;
    Lookup globals;
    ValueId dynamic_shared, carry_flag;
    uint32_t calls;
    bool too_large;
} Lowering;

/* kernel.c */
void lower_module(Module *module, Unit *unit);
bool is_wanted_kernel(Module *module, LLVMValueRef function);

/* needed.c. `names` are those of functions that were left out. */
bool needs_what_is_left_out(Module *module, Strings names);

/* plan.c */
const Plan *plan_of(Module *module, LLVMValueRef function);
uint32_t plan_number(const Plan *plan, const void *value_or_block);

/* inline.c */
Values lower_inline(Lowering *lowering, LLVMValueRef function, const Values *arguments);
/* Lowers the current frame's code from `first` on, as far as it is reached. */
void lower_from(Lowering *lowering, LLVMValueRef first);
/* A variable for each scalar of `type`, for a value that several edges may bring. */
Values variables_new(Lowering *lowering, LLVMTypeRef type);
void variables_set(Lowering *lowering, Values homes, Values values);
Values variables_get(Lowering *lowering, Values homes, LLVMTypeRef type);
/* Ends the thread here. What follows is lowered into a block that nothing reaches. */
void lower_stop(Lowering *lowering, BlockEnd end);

/* instructions.c */
Values lower_instruction(Lowering *lowering, LLVMValueRef inst);
/* The operations that constant expressions share with instructions. */
Values lower_operation(Lowering *lowering, LLVMValueRef value, LLVMOpcode opcode);
/* Emits `inst`, marked as no access if it reads inside an annotation. */
ValueId lower_access(Lowering *lowering, Inst inst);
Values lower_load(Lowering *lowering, const Layout *layout, ValueId address, unsigned flags);
void lower_store(Lowering *lowering, const Layout *layout, ValueId address, Values value, unsigned flags);
void lower_copy(Lowering *lowering, ValueId to, ValueId from, uint64_t bytes, unsigned alignment);
ValueId lower_pick(Lowering *lowering, Values choices, ValueId index);

/* values.c */
Type scalar_type(const Module *module, LLVMTypeRef type);
const Layout *layout_of(Module *module, LLVMTypeRef type);
typedef enum { IMAGE_READ_ONLY, IMAGE_WRITE_ONLY } ImageAccess;
bool image_is(LLVMTypeRef image, ImageAccess access);
uint64_t size_of(const Module *module, LLVMTypeRef type);
Values values_new(Lowering *lowering, uint32_t count);
Values values_one(Lowering *lowering, ValueId value);
Values values_undefined(Lowering *lowering, LLVMTypeRef type);
Values value_of(Lowering *lowering, LLVMValueRef value);
ValueId scalar_of(Lowering *lowering, LLVMValueRef value);
ValueId lower_private(Lowering *lowering, LLVMTypeRef type, DebugName name);
/* Emits UNSUPPORTED, and gives undefined values of `type`, which may be nullptr. */
[[gnu::format(printf, 3, 4)]] Values lower_unsupported(Lowering *lowering, LLVMTypeRef type, const char *format, ...);
const char *value_name(LLVMValueRef value);
/* The bits of an integer or floating-point constant that has a Type. */
uint64_t constant_bits(const Module *module, LLVMValueRef constant);

/* globals.c */
/* The space that a kernel parameter or a global variable points into. */
Space address_space(const Module *module, LLVMValueRef pointer);
/* Sets up threadIdx and its kin, at the kernel's entry. */
void define_coordinates(Lowering *lowering);
ValueId global_address(Lowering *lowering, LLVMValueRef global);
uint64_t function_address(const Module *module, LLVMValueRef function);
/* The text of the string literal that `value` points at, in the unit's arena; or nullptr. */
const char *string_literal(Lowering *lowering, LLVMValueRef value);

/* debug.c */
const DebugType *debug_type(Module *module, LLVMMetadataRef type);
DebugName debug_function(Module *module, LLVMValueRef function);
DebugName debug_variable(Module *module, LLVMMetadataRef variable);
DebugName debug_global(Module *module, LLVMValueRef global);
/* One of the numbers in the metadata `kind` of a function, or 0. */
uint32_t attached_number(Module *module, LLVMValueRef function, const char *kind, uint32_t index);
/* Moves the builder to the place of `inst`, or of the user's call that leads to it. */
void debug_locate(Lowering *lowering, LLVMValueRef inst);
LocId debug_declaration(Lowering *lowering, DebugName name);
/* The scalar at `offset` in `type`, or nullptr. Appends the way there, such as `.extent[2]`, to *path. */
const DebugType *debug_member(Arena *arena, const DebugType *type, uint64_t offset, const char **path);
/* An array of unknown length, or nullptr for a nullptr element. */
const Shape *buffer_shape(Module *module, const Shape *element);
/* A Shape for the elements of an array that has no debug information: nullptr unless they are scalars. */
const Shape *plain_shape(Module *module, LLVMTypeRef array);
/* The last name in a symbol, which may be mangled. */
const char *readable_name(Arena *arena, const char *symbol);

/* calls.c */
Values lower_call(Lowering *lowering, LLVMValueRef call);
/* The type that a function's parameter is a `byval` or `sret` pointer to, or nullptr. */
LLVMTypeRef parameter_pointee(LLVMValueRef function, unsigned index, const char *attribute);

/* ptx.c */
Values lower_asm(Lowering *lowering, LLVMValueRef call);

/* annotations.c */
void lower_postconditions(Lowering *lowering);
