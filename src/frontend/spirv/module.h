/* A SPIR-V module, parsed and indexed by id. */
#pragma once

#include <spirv/unified1/spirv.h>

#include "base/text.h"

typedef uint32_t SpirvId;

typedef struct {
    SpvOp op;
    SpirvId type, result;
    const uint32_t *args; /* the words after those */
    uint32_t count;
} Instruction;

enum { WHOLE = UINT32_MAX, MANY = UINT32_MAX };

/* A decoration or a name, of an id as a WHOLE or of one member of a struct. */
typedef struct Remark {
    const struct Remark *next;
    uint32_t member;
    const char *name; /* nullptr in a decoration */
    SpvDecoration decoration;
    uint32_t value;
} Remark;

typedef struct {
    const Instruction *definition;
    const Remark *remarks;
    SpirvId user;     /* the one result computed from it; or MANY, also for a use with no result */
    SpirvId variable; /* that a pointer is known to point into */
    uint32_t writes;  /* of a variable: the instructions that may write it, or let another function do so */
    bool is_read;
    SpirvId stored; /* of a variable: what one of those assigns to the whole of it */
} Identity;

typedef struct {
    VEC(Instruction) instructions;
    Identity *ids;
    uint32_t bound;
    bool is_hlsl, has_vulkan_model, has_atomics, queries_image_size;
} SpirvModule;

bool module_has_magic(Text bytes);
/* nullptr, or what is wrong with the bytes. */
const char *module_read(Arena *arena, Text bytes, bool validate, SpirvModule *module);

/* `value` may be nullptr. */
bool module_decoration(const SpirvModule *module, SpirvId id, uint32_t member, SpvDecoration wanted, uint32_t *value);
/* "" if it has none. */
const char *module_name(const SpirvModule *module, SpirvId id, uint32_t member);
const char *instruction_string(const Instruction *instruction, uint32_t argument);
const char *instruction_name(const Instruction *instruction);
