#include "cli/run/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "emulate/scalar.h"

static unsigned scalar_bytes(const Scalar *scalar)
{
    return (type_bits(scalar->type) + 7) / 8;
}

static void add_scalars(Arena *arena, const Shape *shape, uint64_t offset, ElementLayout *layout)
{
    if (!shape)
        return;
    for (uint64_t at = 0; shape->element && shape->element->bytes && at < shape->bytes; at += shape->element->bytes)
        add_scalars(arena, shape->element, offset + at, layout);
    VEC_EACH (field, shape->fields)
        add_scalars(arena, field->shape, offset + field->offset, layout);
    if (shape->element || shape->fields.count || !shape->scalar)
        return;
    Scalar scalar = {shape->scalar, shape->is_unsigned || shape->scalar == TYPE_I1, offset};
    if (scalar.type == TYPE_PTR)
        scalar = (Scalar){shape->bytes == 4 ? TYPE_I32 : TYPE_I64, true, offset};
    const Scalar *last = layout->scalars.count ? &layout->scalars.items[layout->scalars.count - 1] : nullptr;
    if (!last || offset >= last->offset + scalar_bytes(last)) /* a union is its first member */
        VEC_PUSH(arena, layout->scalars, scalar);
}

static ValueId base_of(const Kernel *kernel, ValueId pointer)
{
    while (kernel->insts.items[pointer].op == OP_PTRADD)
        pointer = kernel->insts.items[pointer].args[0];
    return pointer;
}

static Type channel_type(const Kernel *kernel, ObjectId image)
{
    VEC_EACH (inst, kernel->insts) {
        if (inst->op != OP_IMAGE_READ && inst->op != OP_LOAD && inst->op != OP_STORE)
            continue;
        const Inst *base = &kernel->insts.items[base_of(kernel, inst->args[0])];
        if ((base->op == OP_OBJECT && base->imm == image) ||
            (base->op == OP_PARAM && base->type == TYPE_PTR && kernel->params.items[base->imm].object == image))
            return type_is_float(inst_access_type(kernel, inst)) ? TYPE_F32 : TYPE_I32;
    }
    return TYPE_F32;
}

ElementLayout numbers_layout(Arena *arena, const Kernel *kernel, ObjectId object)
{
    ElementLayout layout = {.bytes = IMAGE_TEXEL_BYTES};
    if (kernel->objects.items[object].space == SPACE_IMAGE) {
        for (uint64_t offset = 0; offset < IMAGE_TEXEL_BYTES; offset += 4)
            VEC_PUSH(arena, layout.scalars, (Scalar){channel_type(kernel, object), false, offset});
        return layout;
    }
    const Shape *shape = kernel->objects.items[object].shape;
    while (shape && (shape->element || (!shape->bytes && shape->fields.count == 1)))
        shape = shape->element ? shape->element : shape->fields.items[0].shape;
    add_scalars(arena, shape, 0, &layout);
    if (layout.scalars.count && shape->bytes) {
        layout.bytes = shape->bytes;
        return layout;
    }
    layout = (ElementLayout){.bytes = 1};
    VEC_PUSH(arena, layout.scalars, (Scalar){TYPE_I8, true, 0});
    return layout;
}

bool numbers_are_alike(const ElementLayout *layout)
{
    VEC_EACH (scalar, layout->scalars)
        if (scalar->type != layout->scalars.items[0].type ||
            scalar->is_unsigned != layout->scalars.items[0].is_unsigned)
            return false;
    return true;
}

const char *numbers_type_name(Arena *arena, const Scalar *scalar)
{
    if (scalar->type == TYPE_I1 || scalar->type == TYPE_BF16)
        return scalar->type == TYPE_I1 ? "bool" : "bfloat16";
    const char *integer = scalar->is_unsigned ? "uint" : "int";
    return arena_printf(arena, "%s%u", type_is_float(scalar->type) ? "float" : integer, type_bits(scalar->type));
}

bool number_parse(const char *text, Number *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;
    errno = 0;
    uint64_t size = strtoull(digits, &end, digits[0] == '0' && (digits[1] | 32) == 'x' ? 16 : 10);
    if (*digits >= '0' && *digits <= '9' && !*end && !errno) {
        *number = (Number){.whole = *text == '-' ? -(__int128)size : size};
        return true;
    }
    *number = (Number){.is_real = true, .real = strtod(text, &end)};
    return end != text && (!*end || strcmp(end, "f") == 0);
}

double number_real(Number number)
{
    if (number.is_real)
        return number.real;
    return number.whole < 0 ? -(double)(uint64_t)-number.whole : (double)(uint64_t)number.whole;
}

Number number_from_bits(const Scalar *scalar, uint64_t bits)
{
    if (type_is_float(scalar->type))
        return (Number){.is_real = true, .real = float_value(scalar->type, bits)};
    return (Number){.whole = scalar->is_unsigned ? (__int128)bits : sign_extended(bits, type_bits(scalar->type))};
}

bool number_to_bits(const Scalar *scalar, Number number, uint64_t *bits)
{
    if (type_is_float(scalar->type)) {
        *bits = float_bits(scalar->type, number_real(number));
        return true;
    }
    if (number.is_real && (number.real != trunc(number.real) || fabs(number.real) >= 0x1p64))
        return false;
    __int128 whole = number.is_real ? (__int128)number.real : number.whole;
    *bits = (uint64_t)whole & low_bits(type_bits(scalar->type));
    return number_from_bits(scalar, *bits).whole == whole;
}

const Scalar *numbers_scalar(const ElementLayout *layout, uint64_t index)
{
    return &layout->scalars.items[layout->scalars.count == 1 ? 0 : index % layout->scalars.count];
}

static uint64_t offset_of(const ElementLayout *layout, uint64_t index)
{
    uint64_t element = layout->scalars.count == 1 ? index : index / layout->scalars.count;
    return element * layout->bytes + numbers_scalar(layout, index)->offset;
}

uint64_t numbers_get(const ElementLayout *layout, const uint8_t *buffer, uint64_t index)
{
    return load_bytes(buffer + offset_of(layout, index), scalar_bytes(numbers_scalar(layout, index)));
}

bool numbers_set(const ElementLayout *layout, uint8_t *buffer, uint64_t index, Number number)
{
    uint64_t bits;
    if (!number_to_bits(numbers_scalar(layout, index), number, &bits))
        return false;
    store_bytes(buffer + offset_of(layout, index), scalar_bytes(numbers_scalar(layout, index)), bits);
    return true;
}
