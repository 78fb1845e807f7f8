/* Building values and taking them apart. */
#include <string.h>

#include "frontend/spirv/shader.h"

static const uint32_t PRIVATE_CLASS[] = {SpvStorageClassFunction};
static const Instruction PRIVATE_DEFINITION = {.op = SpvOpTypePointer, .args = PRIVATE_CLASS, .count = 1};
static const SpirvType PRIVATE_POINTER = {.definition = &PRIVATE_DEFINITION, .scalar = TYPE_PTR, .scalars = 1};

/* A pointer to the part at `indices` of a value that lives in memory. */
static Datum part_in_memory(Shader *shader, Datum whole, const uint32_t *indices, uint32_t count)
{
    const SpirvType *type = whole.type;
    ValueId address = whole.parts.items[0];
    for (uint32_t i = 0, first = 0; i < count; i++) {
        ValueId index = build_const(shader->builder, TYPE_I64, indices[i]);
        ValueId offset = type->element ? build_binary(shader->builder, OP_MUL, index, type->stride)
                                       : type->members.items[indices[i]].offset;
        address = build_binary(shader->builder, OP_PTRADD, address, offset);
        type = type_part(type, indices[i], &first);
    }
    return (Datum){values_one(&shader->lowering, address), &PRIVATE_POINTER, {.pointee = type}};
}

static uint32_t first_scalar(const SpirvType *type, const uint32_t *indices, uint32_t count)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++)
        type = type_part(type, indices[i], &first);
    return first;
}

/* The only composite that is not laid out is a cooperative matrix. */
static bool has_part(const SpirvType *type, const uint32_t *indices, uint32_t count)
{
    uint32_t first = 0;
    for (; count && !type->scalar; count--)
        type = type_part(type, *indices++, &first);
    return !count;
}

static Datum extract(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum whole = datum_of(shader, instruction->args[0]);
    const uint32_t *indices = instruction->args + 1;
    uint32_t count = instruction->count - 1;
    if (!has_part(whole.type, indices, count))
        return shader_unsupported(shader, instruction, "a cooperative matrix");
    if (!whole.type->scalars)
        return pointer_load(shader, part_in_memory(shader, whole, indices, count), nullptr, 0);
    return (Datum){.parts = {whole.parts.items + first_scalar(whole.type, indices, count), type->scalars},
                   .type = type};
}

static Datum insert(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum part = datum_of(shader, instruction->args[0]), old = datum_of(shader, instruction->args[1]);
    const uint32_t *indices = instruction->args + 2;
    uint32_t count = instruction->count - 2;
    if (!has_part(type, indices, count))
        return shader_unsupported(shader, instruction, "a cooperative matrix");
    if (!type->scalars) {
        Datum copy = pointer_load(shader, part_in_memory(shader, old, nullptr, 0), nullptr, 0);
        pointer_store(shader, part_in_memory(shader, copy, indices, count), part, nullptr, 0);
        return copy;
    }
    Datum result = datum_new(shader, type);
    memcpy(result.parts.items, old.parts.items, old.parts.count * sizeof(ValueId));
    memcpy(result.parts.items + first_scalar(type, indices, count), part.parts.items,
           part.parts.count * sizeof(ValueId));
    return result;
}

static Datum construct(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    if (type->scalar)
        return shader_unsupported(shader, instruction, "a cooperative matrix");
    Datum result = type->scalars ? datum_new(shader, type) : datum_undefined(shader, type);
    for (uint32_t i = 0, filled = 0; i < instruction->count; i++) {
        Datum part = datum_of(shader, instruction->args[i]);
        if (!type->scalars)
            pointer_store(shader, part_in_memory(shader, result, &i, 1), part, nullptr, 0);
        for (uint32_t k = 0; k < part.parts.count && filled < type->scalars; k++)
            result.parts.items[filled++] = part.parts.items[k];
    }
    return result;
}

static Datum shuffle(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Values first = datum_of(shader, instruction->args[0]).parts, second = datum_of(shader, instruction->args[1]).parts;
    Datum result = datum_new(shader, type);
    for (uint32_t i = 0; i < type->scalars; i++) {
        uint32_t lane = instruction->args[2 + i];
        result.parts.items[i] = lane < first.count ? first.items[lane]
                                : lane - first.count < second.count
                                    ? second.items[lane - first.count]
                                    : build_undef(shader->builder, type->element->scalar);
    }
    return result;
}

static Datum select_parts(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum condition = datum_of(shader, instruction->args[0]), result = datum_new(shader, type);
    Datum if_true = datum_of(shader, instruction->args[1]), if_false = datum_of(shader, instruction->args[2]);
    if (if_true.origin.is_uniform || if_false.origin.is_uniform)
        return shader_unsupported(shader, instruction, "a choice between pointers to uniforms");
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] =
            build_select(shader->builder, operand_of(condition, i).id, if_true.parts.items[i], if_false.parts.items[i]);
    result.origin.qualifiers = if_true.origin.qualifiers & if_false.origin.qualifiers;
    return result;
}

static Datum reinterpret(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum from = datum_of(shader, instruction->args[0]), result = datum_new(shader, type);
    Type scalar = type_of_scalar(type, 0)->scalar;
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] = from.parts.count == result.parts.count
                                    ? build_extract(shader->builder, from.parts.items[i], 0, scalar)
                                    : build_reinterpret(shader->builder, from.parts.items, from.parts.count,
                                                        (uint64_t)i * scalar_bytes(scalar), scalar);
    return result;
}

static Datum transpose(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum from = datum_of(shader, instruction->args[0]), result = datum_new(shader, type);
    uint32_t rows = type->element->count;
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] = from.parts.items[i % rows * type->count + i / rows];
    return result;
}

static Datum copy(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum result = datum_of(shader, instruction->args[0]);
    if (!type->scalars && type->definition != result.type->definition)
        return shader_unsupported(shader, instruction, "a copy of a large array to another layout");
    result.type = type;
    return result;
}

/* A sampler that is chosen at run time makes the pair a texture of its own. */
static Datum with_sampler(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Datum image = copy(shader, instruction, type), sampler = datum_of(shader, instruction->args[1]);
    uint64_t bits;
    if (build_is_const(shader->builder, sampler.parts.items[0], &bits))
        return image;
    const Operand pair[] = {operand_of(image, 0), operand_of(sampler, 0)};
    return datum_one(shader, type, shader_formula(shader, "opaque", TYPE_I64, COUNT_OF(pair), pair).id);
}

static Datum extract_lane(Shader *shader, const Instruction *instruction, const SpirvType *type)
{
    Values lanes = datum_of(shader, instruction->args[0]).parts;
    return datum_one(shader, type, lower_pick(&shader->lowering, lanes, scalar_at(shader, instruction, 1)));
}

bool lower_composite(Shader *shader, const Instruction *instruction, Datum *result)
{
    Datum (*lower)(Shader *, const Instruction *, const SpirvType *);
    switch (instruction->op) {
    case SpvOpCompositeExtract: lower = extract; break;
    case SpvOpCompositeInsert: lower = insert; break;
    case SpvOpCompositeConstruct: lower = construct; break;
    case SpvOpVectorShuffle: lower = shuffle; break;
    case SpvOpVectorExtractDynamic: lower = extract_lane; break;
    case SpvOpSelect: lower = select_parts; break;
    case SpvOpTranspose: lower = transpose; break;
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr: lower = reinterpret; break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpImage: lower = copy; break;
    case SpvOpSampledImage: lower = with_sampler; break;
    default: return false;
    }
    *result = lower(shader, instruction, type_of(shader, instruction->type));
    return true;
}
