/* Types, with their declared layouts, or as C would lay them out where they have none. */
#include "frontend/spirv/shader.h"

enum { MOST_SCALARS = 1024, MOST_NESTING = 255 };

uint32_t scalar_bytes(Type type)
{
    return type == TYPE_I1 ? 4 : type_bits(type) / 8;
}

static ValueId size(Shader *shader, uint64_t bytes)
{
    return build_const(shader->builder, TYPE_I64, bytes);
}

/* 0 if it is not a constant. */
static uint64_t fixed(const Shader *shader, ValueId value)
{
    uint64_t bits;
    return build_is_const(shader->builder, value, &bits) ? bits : 0;
}

static ValueId aligned(Shader *shader, ValueId offset, uint32_t alignment)
{
    return FORMULA(shader, "(a + b - 1) / b * b", UNSIGNED(offset), UNSIGNED(size(shader, alignment))).id;
}

unsigned qualifiers_of(const SpirvModule *module, SpirvId id, uint32_t member)
{
    bool is_volatile = module_decoration(module, id, member, SpvDecorationVolatile, nullptr);
    return (is_volatile ? QUALIFIER_VOLATILE | QUALIFIER_COHERENT : 0) |
           (module_decoration(module, id, member, SpvDecorationCoherent, nullptr) ? QUALIFIER_COHERENT : 0) |
           (module_decoration(module, id, member, SpvDecorationNonWritable, nullptr) ? QUALIFIER_READ_ONLY : 0);
}

/* Shapes */

static const Shape *keep_shape(Shader *shader, Shape shape)
{
    return arena_copy(shader->arena, &shape, sizeof shape);
}

static const Shape *padded_shape(Shader *shader, const Shape *shape, uint64_t bytes)
{
    if (shape->bytes == bytes)
        return shape;
    Shape padded = {.bytes = bytes};
    VEC_PUSH(shader->arena, padded.fields, (Field){"", 0, shape});
    return keep_shape(shader, padded);
}

/* Where the stride is not known, an array of arrays is named as one array of the innermost elements. */
static const Shape *sequence_shape(Shader *shader, const SpirvType *type)
{
    static const char *const COMPONENTS[] = {"x", "y", "z", "w"};
    Shape shape = {.bytes = fixed(shader, type->bytes)};
    const Shape *element = type->element->shape;
    uint64_t stride = fixed(shader, type->stride);
    if (type->definition->op == SpvOpTypeVector && type->count <= COUNT_OF(COMPONENTS))
        for (uint32_t i = 0; i < type->count; i++)
            VEC_PUSH(shader->arena, shape.fields, (Field){COMPONENTS[i], i * stride, element});
    else if (!stride)
        shape.element = element->element;
    else if (stride >= element->bytes)
        shape.element = padded_shape(shader, element, stride);
    return keep_shape(shader, shape);
}

static const Shape *struct_shape(Shader *shader, const SpirvType *type)
{
    Shape shape = {.bytes = type->is_open ? 0 : fixed(shader, type->bytes)};
    VEC_EACH (member, type->members) {
        uint64_t offset;
        if (build_is_const(shader->builder, member->offset, &offset))
            VEC_PUSH(shader->arena, shape.fields, (Field){member->name, offset, member->type->shape});
    }
    return keep_shape(shader, shape);
}

/* Layouts */

static void lay_out_scalar(Shader *shader, SpirvType *type, Type scalar, bool is_unsigned)
{
    type->scalar = scalar;
    type->is_unsigned = is_unsigned;
    type->alignment = scalar_bytes(scalar);
    type->bytes = size(shader, type->alignment);
    type->scalars = 1;
    type->shape = keep_shape(
        shader,
        (Shape){.bytes = type->alignment, .scalar = scalar == TYPE_I1 ? TYPE_I32 : scalar, .is_unsigned = is_unsigned});
}

/* `length` is 0 for a runtime array, and `stride` for packed elements. */
static void lay_out_sequence(Shader *shader, SpirvType *type, const SpirvType *element, ValueId length, uint32_t stride)
{
    uint64_t count = fixed(shader, length);
    type->element = element;
    type->count = count <= UINT32_MAX ? (uint32_t)count : 0;
    type->stride = stride ? size(shader, stride) : element->bytes;
    type->bytes = length ? build_binary(shader->builder, OP_MUL, length, type->stride) : size(shader, 0);
    type->alignment = element->alignment;
    type->is_open = !length;
    type->scalars = (uint64_t)type->count * element->scalars <= MOST_SCALARS ? type->count * element->scalars : 0;
    type->shape = sequence_shape(shader, type);
}

static ValueId array_length(Shader *shader, const Instruction *array)
{
    if (array->op == SpvOpTypeRuntimeArray)
        return 0;
    Operand length = operand_of(datum_of(shader, array->args[1]), 0);
    shader_given(shader, FORMULA(shader, "a > 0", length).id, "an array has at least one element");
    return build_resize(shader->builder, length.id, TYPE_I64, !length.is_unsigned);
}

/* A member's decorations lay out the matrices in it. */
static const SpirvType *with_matrix_stride(Shader *shader, const SpirvType *type, uint32_t stride, bool row_major)
{
    if (!type->element || type->definition->op == SpvOpTypeVector)
        return type;
    SpirvType *copy = arena_copy(shader->scratch, type, sizeof *type);
    if (type->definition->op != SpvOpTypeMatrix) {
        copy->element = with_matrix_stride(shader, type->element, stride, row_major);
        copy->shape = sequence_shape(shader, copy);
        return copy;
    }
    SpirvType *column = arena_copy(shader->scratch, type->element, sizeof *column);
    if (row_major)
        lay_out_sequence(shader, column, column->element, size(shader, column->count), stride);
    lay_out_sequence(shader, copy, column, size(shader, type->count), row_major ? column->alignment : stride);
    if (row_major) {
        copy->bytes = column->bytes;
        copy->shape = keep_shape(shader, (Shape){.bytes = fixed(shader, copy->bytes)});
    }
    return copy;
}

static Member lay_out_member(Shader *shader, const SpirvType *whole, uint32_t index)
{
    const SpirvModule *module = shader->module;
    SpirvId id = whole->definition->result;
    const char *name = module_name(module, id, index);
    Member member = {.name = *name == '@' ? ""
                             : *name      ? arena_strdup(shader->arena, name)
                                          : arena_printf(shader->arena, "_%u", index),
                     .type = type_of(shader, whole->definition->args[index]),
                     .qualifiers = qualifiers_of(module, id, index)};
    uint32_t declared;
    if (module_decoration(module, id, index, SpvDecorationMatrixStride, &declared))
        member.type = with_matrix_stride(shader, member.type, declared,
                                         module_decoration(module, id, index, SpvDecorationRowMajor, nullptr));
    member.offset = module_decoration(module, id, index, SpvDecorationOffset, &declared)
                        ? size(shader, declared)
                        : aligned(shader, whole->bytes, member.type->alignment);
    return member;
}

static void lay_out_struct(Shader *shader, SpirvType *type)
{
    bool is_flat = true;
    for (uint32_t i = 0; i < type->definition->count; i++) {
        Member member = lay_out_member(shader, type, i);
        VEC_PUSH(shader->scratch, type->members, member);
        type->bytes = FORMULA(shader, "max(a, b + c)", UNSIGNED(type->bytes), UNSIGNED(member.offset),
                              UNSIGNED(member.type->bytes))
                          .id;
        if (member.type->alignment > type->alignment)
            type->alignment = member.type->alignment;
        type->is_open |= member.type->is_open;
        type->scalars += member.type->scalars;
        is_flat &= member.type->scalars && type->scalars <= MOST_SCALARS;
    }
    if (!module_decoration(shader->module, type->definition->result, 0, SpvDecorationOffset, nullptr))
        type->bytes = aligned(shader, type->bytes, type->alignment);
    type->scalars = is_flat ? type->scalars : 0;
    type->shape = struct_shape(shader, type);
}

static Type float_type(uint32_t bits)
{
    return bits == 16 ? TYPE_F16 : bits == 32 ? TYPE_F32 : TYPE_F64;
}

/* An image that may be written is the address of its texels. Any other, and a sampler, is a number. */
static void lay_out(Shader *shader, SpirvType *type)
{
    enum { IMAGE_SAMPLED = 5, WITHOUT_SAMPLER = 2 };
    const Instruction *definition = type->definition;
    const uint32_t *args = definition->args;
    uint32_t stride = 0;
    switch (definition->op) {
    case SpvOpTypeBool: lay_out_scalar(shader, type, TYPE_I1, true); break;
    case SpvOpTypeInt: lay_out_scalar(shader, type, integer_type(args[0]), !args[1]); break;
    case SpvOpTypeFloat: lay_out_scalar(shader, type, float_type(args[0]), false); break;
    case SpvOpTypePointer: lay_out_scalar(shader, type, TYPE_PTR, true); break;
    case SpvOpTypeImage:
        lay_out_scalar(shader, type, args[IMAGE_SAMPLED] == WITHOUT_SAMPLER ? TYPE_PTR : TYPE_I64, true);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: lay_out_sequence(shader, type, type_of(shader, args[0]), size(shader, args[1]), 0); break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        module_decoration(shader->module, definition->result, WHOLE, SpvDecorationArrayStride, &stride);
        lay_out_sequence(shader, type, type_of(shader, args[0]), array_length(shader, definition), stride);
        break;
    case SpvOpTypeStruct: lay_out_struct(shader, type); break;
    case SpvOpTypeVoid: break;
    default: lay_out_scalar(shader, type, TYPE_I64, true); break;
    }
}

const SpirvType *type_of(Shader *shader, SpirvId id)
{
    if (shader->slots[id].type)
        return shader->slots[id].type;
    SpirvType *type = ARENA_NEW(shader->scratch, SpirvType);
    *type = (SpirvType){.definition = definition_of(shader, id), .bytes = size(shader, 0), .alignment = 1};
    type->shape = keep_shape(shader, (Shape){});
    BlockId block = prologue_enter(shader);
    if (++shader->depth <= MAX_CALL_DEPTH + MOST_NESTING)
        lay_out(shader, type);
    else
        lower_unsupported(&shader->lowering, nullptr, "a type that is nested this deeply");
    shader->depth--;
    prologue_leave(shader, block);
    return shader->slots[id].type = type;
}

const SpirvType *type_pointee(Shader *shader, const SpirvType *pointer)
{
    return type_of(shader, pointer->definition->args[1]);
}

const SpirvType *type_part(const SpirvType *type, uint32_t index, uint32_t *first)
{
    if (type->element) {
        *first += index * type->element->scalars;
        return type->element;
    }
    for (uint32_t i = 0; i < index; i++)
        *first += type->members.items[i].type->scalars;
    return type->members.items[index].type;
}

const SpirvType *type_of_scalar(const SpirvType *type, uint32_t index)
{
    while (type->scalars && !type->scalar) {
        if (type->element) {
            type = type->element;
            index %= type->scalars;
            continue;
        }
        const Member *member = type->members.items;
        for (; index >= member->type->scalars; member++)
            index -= member->type->scalars;
        type = member->type;
    }
    return type;
}
