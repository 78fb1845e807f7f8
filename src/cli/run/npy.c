#include "cli/run/npy.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#include "emulate/scalar.h"

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof MAGIC - 1, HEADER_ALIGNMENT = 64 };

static const struct {
    const char *code;
    Scalar scalar;
} DTYPES[] = {
    {"f2", {TYPE_F16, false, 0}}, {"f4", {TYPE_F32, false, 0}}, {"f8", {TYPE_F64, false, 0}},
    {"i1", {TYPE_I8, false, 0}},  {"i2", {TYPE_I16, false, 0}}, {"i4", {TYPE_I32, false, 0}},
    {"i8", {TYPE_I64, false, 0}}, {"u1", {TYPE_I8, true, 0}},   {"u2", {TYPE_I16, true, 0}},
    {"u4", {TYPE_I32, true, 0}},  {"u8", {TYPE_I64, true, 0}},  {"b1", {TYPE_I1, true, 0}},
};

bool npy_is_array(Text file)
{
    return file.length >= MAGIC_BYTES && memcmp(file.bytes, MAGIC, MAGIC_BYTES) == 0;
}

/* The header is a Python dictionary. Gives the text of one key's value, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : nullptr;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool read_dtype(const char *text, NpyArray *array)
{
    if ((*text != '\'' && *text != '"') || !text[1] || !strchr("<>|=", text[1]))
        return false;
    array->big_endian = text[1] == '>';
    for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
        if (strncmp(text + 2, DTYPES[i].code, 2) == 0 && text[4] == *text)
            array->scalar = DTYPES[i].scalar;
    return array->scalar.type;
}

static bool read_shape(const char *text, NpyArray *array)
{
    array->count = 1;
    if (*text != '(')
        return false;
    for (text += strspn(text, "( "); *text >= '0' && *text <= '9' && array->axes.count < NPY_MOST_AXES;) {
        char *end;
        uint64_t size = array->axes.sizes[array->axes.count++] = strtoull(text, &end, 10);
        if (ckd_mul(&array->count, array->count, size))
            return false;
        text = end + strspn(end, "L, ");
    }
    return *text == ')';
}

static unsigned item_bytes(const NpyArray *array)
{
    return (type_bits(array->scalar.type) + 7) / 8;
}

const char *npy_read(Arena *arena, Text file, NpyArray *array)
{
    const uint8_t *bytes = (const uint8_t *)file.bytes;
    *array = (NpyArray){};
    if (!npy_is_array(file) || file.length < MAGIC_BYTES + 6 || bytes[MAGIC_BYTES] < 1 || bytes[MAGIC_BYTES] > 3)
        return "it is not a .npy file of version 1, 2 or 3";
    unsigned length_bytes = bytes[MAGIC_BYTES] == 1 ? 2 : 4;
    size_t start = MAGIC_BYTES + 2 + length_bytes, length = load_bytes(bytes + MAGIC_BYTES + 2, length_bytes);
    if (length > file.length - start)
        return "it ends in its header";
    const char *header = arena_strndup(arena, file.bytes + start, length);
    if (!read_dtype(value_of(header, "descr"), array))
        return "it does not hold plain integers, floats or booleans; write other data with tofile()";
    if (!read_shape(value_of(header, "shape"), array))
        return arena_printf(arena, "its shape is malformed, or has more than %d axes", NPY_MOST_AXES);
    array->fortran_order = *value_of(header, "fortran_order") == 'T';
    array->data = bytes + start + length;
    return array->count > (file.length - start - length) / item_bytes(array) ? "it ends before its data does" : nullptr;
}

Number npy_number(const NpyArray *array, uint64_t index)
{
    uint64_t place = array->fortran_order ? 0 : index;
    for (uint32_t axis = array->axes.count; array->fortran_order && axis--; index /= array->axes.sizes[axis])
        place = place * array->axes.sizes[axis] + index % array->axes.sizes[axis];
    unsigned size = item_bytes(array);
    uint64_t bits = load_bytes(array->data + place * size, size);
    return number_from_bits(&array->scalar, array->big_endian ? __builtin_bswap64(bits) >> (64 - 8 * size) : bits);
}

void npy_write_header(Arena *arena, FILE *out, const Scalar *scalar, const Axes *axes)
{
    const char *code = "u2", *shape = ""; /* NumPy has no bfloat16, so that is saved as its bits */
    for (size_t i = 0; i < COUNT_OF(DTYPES); i++)
        if (DTYPES[i].scalar.type == scalar->type &&
            (type_is_float(scalar->type) || DTYPES[i].scalar.is_unsigned == scalar->is_unsigned))
            code = DTYPES[i].code;
    for (uint32_t axis = 0; axis < axes->count; axis++)
        shape = arena_printf(arena, "%s%" PRIu64 ", ", shape, axes->sizes[axis]);
    const char *header = arena_printf(arena, "{'descr': '%c%s', 'fortran_order': False, 'shape': (%s), }",
                                      code[1] == '1' ? '|' : '<', code, shape);
    int before = MAGIC_BYTES + 4;
    int length = (before + (int)strlen(header) + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - before;
    fprintf(out, "%s%c%c%c%c%-*s\n", MAGIC, 1, 0, length & 0xff, length >> 8, length - 1, header);
}
