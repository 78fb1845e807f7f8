/* From one entry point of a SPIR-V module to the kernel IR. Calls are inlined as they are lowered, arithmetic is
 * written as formulas, and the builder does the rest. No optimiser sees the module. */
#pragma once

#include "frontend/formula.h"
#include "frontend/spirv/module.h"

/* The part of a resource's qualifiers that an access inherits. */
enum { QUALIFIER_COHERENT = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_READ_ONLY = 4 };

typedef struct SpirvType SpirvType;

typedef struct {
    const char *name;
    const SpirvType *type;
    ValueId offset;
    unsigned qualifiers;
} Member;

/* A type with its layout. Sizes are I64 values of the entry block, as specialisation constants may decide them. */
struct SpirvType {
    const Instruction *definition;
    Type scalar; /* of a number, a bool, a pointer or a handle */
    bool is_unsigned;
    const SpirvType *element; /* of a vector, a matrix or an array */
    uint32_t count;           /* of those elements, or 0 if it is not a constant */
    VEC(Member) members;
    ValueId stride, bytes; /* a runtime array has no bytes */
    uint32_t alignment;
    uint32_t scalars; /* in a value of it; 0 if they are too many, or not known, so that the value lives in memory */
    bool is_open;     /* it is, or ends in, a runtime array */
    const Shape *shape;
};

typedef struct {
    uint64_t offset;
    ValueId value;
} Uniform;

/* What a variable names. Declarations on one binding share it. */
typedef struct {
    const char *name;
    Values addresses; /* one for each element of an array of descriptors */
    ValueId bytes;    /* I32, if the shader asks for the length of its runtime array */
    VEC(Uniform) uniforms;
    ValueId extent[3]; /* of an image, once they are needed */
    uint32_t argument;
    ObjectId object; /* of a buffer or a storage image */
    bool is_read_only;
} Resource;

/* What is known, while lowering, of where a pointer or a handle leads. */
typedef struct {
    const SpirvType *pointee; /* nullptr if the pointer's own type must tell */
    Resource *resource;       /* nullptr if it is not known */
    unsigned qualifiers;
    bool is_chosen;  /* from an array of descriptors */
    bool is_table;   /* a private array that is a constant object */
    bool is_uniform; /* it leads to the parameters at `offset` in the resource */
    uint64_t offset;
    ValueId lane;   /* not 0: it leads to this component of the uniform vector `pointee` */
    ValueId exists; /* not 0: it leads to a texel, which is in the image only if this holds */
} Origin;

/* The scalars of a value; or, for a type without `scalars`, the address of a private copy. */
typedef struct {
    Values parts;
    const SpirvType *type;
    Origin origin;
} Datum;

typedef struct {
    const char *file; /* nullptr if it is not known */
    uint32_t line;
} Line;

/* What lowering has made of an id. Nothing is recursive, so a function's ids serve each call in turn. */
typedef struct {
    Datum datum;
    const SpirvType *type;
    Values homes;     /* of a phi: its variables */
    BlockId block;    /* of a label: 0 until an edge leads to it */
    Line line;        /* of a label */
    const char *file; /* of a string */
    bool is_active;   /* of a function */
} Slot;

typedef struct {
    uint32_t id;
    ValueId value;
} Specialisation;

/* Where a module comes from. Only `source` is set for one that the user gave. */
typedef struct {
    const Source *source;
    const char *compiled_path; /* what the module calls source->path */
    const char *text;
} Provenance;

typedef struct {
    Lowering lowering; /* what formulas need */
    Arena *arena, *scratch;
    Builder *builder;
    Kernel *kernel;
    const SpirvModule *module;
    const Provenance *provenance;
    Slot *slots;
    VEC(Specialisation) specialisations;
    ValueId local_size[3];
    LocId loc;
    Line line;
    bool in_annotation, in_callee;
    uint32_t depth, image_reads;
    unsigned fenced; /* the spaces of the memory barriers that have become part of the next control barrier */
} Shader;

static inline const Instruction *definition_of(const Shader *shader, SpirvId id)
{
    return shader->module->ids[id].definition;
}

/* entry.c */
Kernel *shader_lower(Arena *arena, const SpirvModule *module, const Instruction *entry_point,
                     const Provenance *provenance);
/* States a fact of every pipeline and dispatch. It constrains no input that the user could choose otherwise. */
void shader_given(Shader *shader, ValueId fact, const char *text);
Datum builtin_variable(Shader *shader, const Instruction *variable, SpvBuiltIn builtin);

/* types.c */
const SpirvType *type_of(Shader *shader, SpirvId id);
const SpirvType *type_pointee(Shader *shader, const SpirvType *pointer);
/* The type of each scalar in a value. */
const SpirvType *type_of_scalar(const SpirvType *type, uint32_t index);
/* The part of a composite at `index`. Adds the number of scalars before it to *first. */
const SpirvType *type_part(const SpirvType *type, uint32_t index, uint32_t *first);
unsigned qualifiers_of(const SpirvModule *module, SpirvId id, uint32_t member);
uint32_t scalar_bytes(Type type);

/* values.c */
/* Constants and global variables are made on first use, in the entry block. */
Datum datum_of(Shader *shader, SpirvId id);
Datum datum_new(Shader *shader, const SpirvType *type);
Datum datum_one(Shader *shader, const SpirvType *type, ValueId value);
Datum datum_undefined(Shader *shader, const SpirvType *type);
Operand operand_of(Datum datum, uint32_t lane);
ValueId scalar_at(Shader *shader, const Instruction *instruction, uint32_t argument);
/* Emits UNSUPPORTED, and gives an undefined result. */
Datum shader_unsupported(Shader *shader, const Instruction *instruction, const char *what);
/* Evaluates a formula whose variables a, b, ... are the operands. */
Operand shader_formula(Shader *shader, const char *text, Type result, uint32_t count, const Operand *operands);
#define FORMULA(shader, text, ...)                                                                   \
    shader_formula(shader, text, TYPE_I32, sizeof((const Operand[]){__VA_ARGS__}) / sizeof(Operand), \
                   (const Operand[]){__VA_ARGS__})
#define SIGNED(value) ((Operand){.id = (value)})
#define UNSIGNED(value) ((Operand){.id = (value), .is_unsigned = true})
/* The variables of a value that several edges may bring. */
Values homes_new(Shader *shader, const SpirvType *type);
void homes_set(Shader *shader, Values homes, Datum value);
Datum homes_get(Shader *shader, Values homes, const SpirvType *type);
/* What is emitted between these two runs only if the condition holds. */
BlockId enter_if(Shader *shader, ValueId condition);
void leave_if(Shader *shader, BlockId after);
/* What is emitted between these two goes to the entry block. */
BlockId prologue_enter(Shader *shader);
void prologue_leave(Shader *shader, BlockId block);

/* resources.c */
Datum resource_variable(Shader *shader, const Instruction *variable);
Datum private_variable(Shader *shader, const Instruction *variable);
ValueId private_memory(Shader *shader, const SpirvType *type, const char *name);
/* Runs the initialiser of a variable, if it has one and needs it. */
void initialise_variable(Shader *shader, const Instruction *variable);
bool variable_is_resource(Shader *shader, const Instruction *variable);
void specialisation_declare(Shader *shader, const Instruction *constant);

/* memory.c */
Datum lower_access_chain(Shader *shader, const Instruction *instruction);
Datum lower_array_length(Shader *shader, const Instruction *instruction);
Datum lower_transfer(Shader *shader, const Instruction *instruction);
Datum pointer_load(Shader *shader, Datum pointer, const uint32_t *operands, uint32_t count);
void pointer_store(Shader *shader, Datum pointer, Datum value, const uint32_t *operands, uint32_t count);
/* A LOAD or STORE, but for its operands, as coherent as `origin` makes it. Under the Vulkan memory model, the
 * access itself says whether it is `non_private`, and the `scope` of its availability or visibility (or 0). */
Inst memory_model_access(Shader *shader, Op op, Origin origin, bool non_private, SpirvId scope);

/* lazy.c */
Datum lower_lazy_load(Shader *shader, const Instruction *load);

/* operations.c: each of these gives false if the instruction is not of its kind. */
bool lower_arithmetic(Shader *shader, const Instruction *instruction, Datum *result);
/* Evaluates `text` for each scalar of the result, on the arguments from `first` on. */
Datum lower_lanewise(Shader *shader, const Instruction *instruction, uint32_t first, char sign, const char *text);
ValueId dot_product(Shader *shader, const ValueId *a, uint32_t a_step, const ValueId *b, uint32_t count);

/* composites.c */
bool lower_composite(Shader *shader, const Instruction *instruction, Datum *result);

/* extended.c */
Datum lower_extended(Shader *shader, const Instruction *instruction);

/* annotations.c */
void lower_printf_call(Shader *shader, const Instruction *instruction);

/* images.c */
bool lower_image(Shader *shader, const Instruction *instruction, Datum *result);

/* sync.c */
bool lower_synchronisation(Shader *shader, const Instruction *instruction, Datum *result);
Scope scope_of(Shader *shader, SpirvId id);

/* subgroups.c */
bool lower_subgroup(Shader *shader, const Instruction *instruction, Datum *result);
Operand subgroup_lane(Shader *shader);
/* A word of gl_SubgroupEqMask or one of its kin. */
ValueId subgroup_mask(Shader *shader, SpvBuiltIn builtin, uint32_t word);

/* fences.c: lets each barrier order what the memory barriers before it have released. */
void fences_join_barriers(Arena *scratch, Kernel *kernel);

/* functions.c */
/* `arguments` is nullptr for the entry point. */
Datum lower_function(Shader *shader, SpirvId function, const Datum *arguments);
Datum lower_one(Shader *shader, const Instruction *instruction);
/* Where a function is declared. */
Line function_line(Shader *shader, const Instruction *function);
