/* The contents of memory that nothing has written, and other values that may be anything. */
#include "emulate/memory.h"
#include "emulate/scalar.h"

enum { SMALL_INTEGERS = 16 };

uint64_t fill_value(const Input *input, uint64_t stream, Type type, uint64_t index)
{
    uint64_t mask = low_bits(type_bits(type));
    Fill fill = input->fill == FILL_MIXED ? (Fill)(mix_pair(input->seed, stream) % FILL_RANDOM) : input->fill;
    if (fill == FILL_ZERO)
        return 0;
    if (fill == FILL_COUNTING)
        return type_is_float(type) ? float_bits(type, (double)(int64_t)index) : index & mask;
    uint64_t random = mix_pair(input->seed ^ stream << 32, index);
    if (fill == FILL_RANDOM)
        return random & mask;
    /* Sixty-fourths from -8 to 8. */
    return type_is_float(type) ? float_bits(type, (double)((int)(random % 1025) - 512) / 64)
                               : (random % SMALL_INTEGERS) & mask;
}

static int64_t floor_remainder(int64_t offset, uint64_t size)
{
    if (!(size & (size - 1)))
        return offset & (int64_t)(size - 1);
    int64_t remainder = offset % (int64_t)size;
    return remainder < 0 ? remainder + (int64_t)size : remainder;
}

/* The scalar that holds byte `offset`, and that byte's place in it. Padding is bytes. */
static Type scalar_at(const Shape *shape, Type element, int64_t offset, unsigned *place)
{
    while (shape && (shape->element || shape->fields.count)) {
        if (shape->bytes)
            offset = floor_remainder(offset, shape->bytes);
        const Shape *part = shape->element;
        for (uint32_t i = shape->fields.count; !part && i--;) {
            const Field *field = &shape->fields.items[i];
            uint64_t inside = (uint64_t)offset - field->offset;
            if (field->shape && offset >= (int64_t)field->offset &&
                (inside < field->shape->bytes || !field->shape->bytes)) {
                part = field->shape;
                offset = (int64_t)inside;
            }
        }
        shape = part;
        element = TYPE_I8;
    }
    Type type = shape && shape->scalar ? shape->scalar : element;
    if (!type)
        type = TYPE_I32;
    *place = (unsigned)floor_remainder(offset, (type_bits(type) + 7) / 8);
    return type;
}

uint64_t fill_bytes(const Input *input, uint64_t stream, const Shape *shape, Type element, int64_t offset,
                    unsigned count)
{
    uint64_t bits = 0;
    for (unsigned done = 0, place; input->fill != FILL_ZERO && done < count;) {
        Type type = scalar_at(shape, element, offset + done, &place);
        unsigned size = (type_bits(type) + 7) / 8;
        int64_t index = (offset + done - place) >> __builtin_ctz(size);
        bits |= fill_value(input, stream, type, (uint64_t)index) >> (8 * place) << (8 * done);
        done += size - place;
    }
    return bits & low_bits(8 * count);
}
