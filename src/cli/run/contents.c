#include "cli/run/contents.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>
#include <string.h>

#include "base/table.h"
#include "emulate/scalar.h"

constexpr uint64_t LARGEST_BUFFER = UINT64_C(1) << 32;
enum { CHANNELS = 4, LARGEST_IMAGE_SIDE = IMAGE_SLICE_BYTES / IMAGE_ROW_BYTES, RANDOM_INTEGERS = 100 };

Contents contents_empty(Arena *arena, const Kernel *kernel, ObjectId object)
{
    return (Contents){.layout = numbers_layout(arena, kernel, object),
                      .is_image = kernel->objects.items[object].space == SPACE_IMAGE};
}

static const char *allocate(Arena *arena, uint64_t elements, Contents *contents)
{
    if (!elements)
        return "it is empty";
    if (elements > LARGEST_BUFFER / contents->layout.bytes)
        return "it is larger than the limit of 4 GiB";
    contents->elements = elements;
    contents->buffer.contents = arena_alloc(arena, elements * contents->layout.bytes);
    contents->buffer.bytes = elements * contents->layout.bytes;
    return nullptr;
}

const char *contents_zero(Arena *arena, uint64_t bytes, Contents *contents)
{
    const char *error = allocate(arena, (bytes + contents->layout.bytes - 1) / contents->layout.bytes, contents);
    contents->elements = bytes / contents->layout.bytes;
    contents->buffer.bytes = bytes;
    return error;
}

static const char *set(Arena *arena, const Contents *contents, uint64_t index, Number number)
{
    if (numbers_set(&contents->layout, (uint8_t *)contents->buffer.contents, index, number))
        return nullptr;
    return arena_printf(arena, "value %" PRIu64 " is %.17g, which is no %s", index, number_real(number),
                        numbers_type_name(arena, numbers_scalar(&contents->layout, index)));
}

/* An image's axes are its depth, height and width, as many as it has, and then its channels. */
static const char *allocate_image(Arena *arena, Contents *contents)
{
    const Axes *axes = &contents->axes;
    uint64_t texels = 1;
    if (axes->count < 2 || axes->count > 4 || !axes->sizes[axes->count - 1] || axes->sizes[axes->count - 1] > CHANNELS)
        return "an image has the shape (height, width) or ([[depth,] height,] width, channels), with 1 to 4 channels";
    contents->buffer.channels = (uint32_t)axes->sizes[axes->count - 1];
    for (uint32_t axis = 0; axis + 1 < axes->count; axis++) {
        uint64_t size = axes->sizes[axes->count - 2 - axis];
        if (size > LARGEST_IMAGE_SIDE)
            return arena_printf(arena, "an image's side is at most %d", LARGEST_IMAGE_SIDE);
        contents->buffer.extent[axis] = (uint32_t)size;
        texels *= size;
    }
    const char *error = allocate(arena, texels, contents);
    for (uint64_t texel = 0; !error && contents->buffer.channels < CHANNELS && texel < texels; texel++)
        set(arena, contents, texel * CHANNELS + CHANNELS - 1, (Number){.whole = 1});
    return error;
}

/* Generated contents */

/* `1024`, or `640x480`: the width comes first, as in a launch. */
static const char *allocate_count(Arena *arena, const char *text, Contents *contents)
{
    Strings sides = split_list(arena, text, "x");
    uint64_t elements = 1;
    for (uint32_t i = sides.count; i--;) {
        uint64_t *size = &contents->axes.sizes[contents->axes.count++];
        if (sides.count > 3 || !parse_decimal(sides.items[i], size) || ckd_mul(&elements, elements, *size))
            return arena_printf(arena, "`%s` is no count of elements, such as 1024 or 640x480", text);
    }
    if (contents->layout.scalars.count > 1)
        contents->axes.sizes[contents->axes.count++] = contents->layout.scalars.count;
    return contents->is_image ? allocate_image(arena, contents) : allocate(arena, elements, contents);
}

static Number stepped(Number start, Number step, uint64_t index)
{
    if (start.is_real || step.is_real)
        return (Number){.is_real = true, .real = number_real(start) + number_real(step) * (double)index};
    return (Number){.whole = start.whole + step.whole * index};
}

static Number drawn(const Scalar *scalar, const Number *range, uint64_t random)
{
    double low = range ? number_real(range[0]) : 0, unit = (double)(int64_t)(random >> 40) * 0x1p-24;
    if (type_is_float(scalar->type))
        return (Number){.is_real = true, .real = range ? low + unit * (number_real(range[1]) - low) : unit};
    if (!range)
        return (Number){.whole = random % (scalar->type == TYPE_I1 ? 2 : RANDOM_INTEGERS)};
    if (range[0].is_real || range[1].is_real)
        return (Number){.is_real = true, .real = floor(low + unit * (number_real(range[1]) - low))};
    return (Number){.whole = range[0].whole + random % (range[1].whole - range[0].whole)};
}

typedef enum { FORM_ZEROS, FORM_FILL, FORM_RANGE, FORM_RANDOM, FORM_COUNT } Form;

static const struct {
    const char *name, *usage;
    unsigned operand_counts; /* a bit for each number of operands that may follow the count */
} FORMS[] = {
    {"zeros", "zeros:COUNT", 1},
    {"fill", "fill:COUNT:VALUE", 2},
    {"range", "range:COUNT[:START[:STEP]]", 7},
    {"random", "random:COUNT[:LOW:HIGH]", 5},
};

/* The common case of a fill or a range, without a check for each value. False if it is not that case. */
static bool generate_quickly(Contents *contents, Number start, Number step)
{
    const ElementLayout *layout = &contents->layout;
    const Scalar *scalar = layout->scalars.items;
    uint64_t count = contents->elements * layout->scalars.count, first, last;
    uint8_t *to = (uint8_t *)contents->buffer.contents;
    bool is_whole = !start.is_real && !step.is_real;
    if (!numbers_are_alike(layout) || layout->bytes != 4 * (uint64_t)layout->scalars.count ||
        type_bits(scalar->type) != 32 || !number_to_bits(scalar, start, &first) ||
        !number_to_bits(scalar, stepped(start, step, count - 1), &last))
        return false;
    double real_start = number_real(start), real_step = number_real(step);
    for (uint64_t i = 0; scalar->type == TYPE_F32 && i < count; i++)
        store_bytes(to + 4 * i, 4, f32_bits((float)(real_start + real_step * (double)(int64_t)i)));
    for (uint64_t i = 0; scalar->type == TYPE_I32 && is_whole && i < count; i++)
        store_bytes(to + 4 * i, 4, first + (uint64_t)step.whole * i);
    return scalar->type == TYPE_F32 || is_whole;
}

static const char *generate(Arena *arena, Form form, const Strings *parts, uint64_t stream, Contents *contents)
{
    Number operands[2] = {{.whole = 0}, {.whole = form == FORM_RANGE}};
    uint32_t given = parts->count - 2;
    if (given > 2 || !((FORMS[form].operand_counts >> given) & 1))
        return arena_printf(arena, "expected %s", FORMS[form].usage);
    for (uint32_t i = 0; i < given; i++)
        if (!number_parse(parts->items[2 + i], &operands[i]))
            return arena_printf(arena, "`%s` is no number", parts->items[2 + i]);
    if (form == FORM_RANDOM && given && !(number_real(operands[0]) < number_real(operands[1])))
        return "LOW must be less than HIGH";
    const char *error = allocate_count(arena, parts->items[1], contents);
    if (error || form == FORM_ZEROS || (form != FORM_RANDOM && generate_quickly(contents, operands[0], operands[1])))
        return error;
    uint64_t count = contents->elements * contents->layout.scalars.count;
    for (uint64_t i = 0; !error && i < count; i++)
        error = set(arena, contents, i,
                    form == FORM_RANDOM
                        ? drawn(numbers_scalar(&contents->layout, i), given ? operands : nullptr, mix_bits(stream + i))
                        : stepped(operands[0], operands[1], i));
    return error;
}

static const char *allocate_scalars(Arena *arena, uint64_t count, Contents *contents)
{
    uint32_t each = contents->layout.scalars.count;
    if (count % each)
        return arena_printf(arena, "it has %s, but each element takes %u", text_plural(arena, count, "value"), each);
    return allocate(arena, count / each, contents);
}

static const char *parse_list(Arena *arena, const char *text, Contents *contents)
{
    Strings items = split_list(arena, text, ",");
    const char *error = contents->is_image ? "an image needs a shape, which a list does not have"
                                           : allocate_scalars(arena, items.count, contents);
    for (uint32_t i = 0; !error && i < items.count; i++) {
        Number number;
        error = number_parse(items.items[i], &number) ? set(arena, contents, i, number)
                                                      : arena_printf(arena, "`%s` is no number", items.items[i]);
    }
    return error;
}

/* Files */

static const char *take_image(Arena *arena, const NpyArray *array, Contents *contents)
{
    if (contents->axes.count <= 2)
        contents->axes.sizes[contents->axes.count++] = 1;
    const char *error = allocate_image(arena, contents);
    uint32_t channels = contents->buffer.channels;
    /* Small integers that are read as floats are normalised, as with CL_UNORM_INT8 and its like. */
    bool normalises = type_is_float(contents->layout.scalars.items[0].type) &&
                      (array->scalar.type == TYPE_I8 || array->scalar.type == TYPE_I16);
    double most = (double)low_bits(type_bits(array->scalar.type) - !array->scalar.is_unsigned);
    for (uint64_t i = 0; !error && i < array->count; i++) {
        Number number = npy_number(array, i);
        if (normalises)
            number = (Number){.is_real = true, .real = fmax(number_real(number) / most, -1)};
        else if (array->scalar.type == TYPE_I32 && !type_is_float(contents->layout.scalars.items[0].type))
            number.whole = (int32_t)number.whole;
        error = set(arena, contents, i / channels * CHANNELS + i % channels, number);
    }
    contents->axes = array->axes;
    return error;
}

static const char *take_array(Arena *arena, Text file, Contents *contents)
{
    NpyArray array;
    const char *error = npy_read(arena, file, &array);
    if (error)
        return error;
    contents->axes = array.axes;
    if (contents->is_image)
        return take_image(arena, &array, contents);
    error = allocate_scalars(arena, array.count, contents);
    const Scalar *scalar = contents->layout.scalars.items;
    if (!error && numbers_are_alike(&contents->layout) && !array.big_endian && !array.fortran_order &&
        scalar->type == array.scalar.type && scalar->is_unsigned == array.scalar.is_unsigned &&
        contents->buffer.bytes == array.count * type_bits(scalar->type) / 8) {
        memcpy((uint8_t *)contents->buffer.contents, array.data, contents->buffer.bytes);
        return nullptr;
    }
    for (uint64_t i = 0; !error && i < array.count; i++)
        error = set(arena, contents, i, npy_number(&array, i));
    return error;
}

static bool is_npy_path(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".npy") == 0;
}

const char *contents_read_file(Arena *arena, const char *path, Contents *contents)
{
    Arena scratch = {};
    Text file;
    const char *error = nullptr;
    if (!text_read_file(&scratch, path, LARGEST_BUFFER, &file))
        error = errno == EFBIG ? "it is larger than the limit of 4 GiB" : strerror(errno);
    else if (is_npy_path(path) || npy_is_array(file))
        error = take_array(arena, file, contents);
    else if (file.length >= 4 && memcmp(file.bytes, "PK\3\4", 4) == 0 && strcasestr(path, ".npz"))
        error = "it is an archive of arrays; save the one that is wanted with numpy.save";
    else if (contents->is_image)
        error = "an image needs a shape, so it must be a .npy file";
    else if (!(error = contents_zero(arena, file.length, contents)))
        memcpy((uint8_t *)contents->buffer.contents, file.bytes, file.length);
    arena_free(&scratch);
    return error ? arena_printf(arena, "cannot use %s: %s", path, error) : nullptr;
}

const char *contents_parse(Arena *arena, const char *text, uint64_t stream, Contents *contents)
{
    size_t length = strlen(text);
    if (*text == '@')
        return contents_read_file(arena, text + 1, contents);
    if (*text == '[' && text[length - 1] == ']')
        return parse_list(arena, arena_strndup(arena, text + 1, length - 2), contents);
    if (strchr(text, ',') && !strchr(text, ':'))
        return parse_list(arena, text, contents);
    Strings parts = split_list(arena, text, ":");
    for (Form form = 0; form < FORM_COUNT && parts.count; form++)
        if (strcmp(parts.items[0], FORMS[form].name) == 0)
            return generate(arena, form, &parts, mix_bits(stream), contents);
    return "a buffer takes zeros:COUNT, fill:COUNT:VALUE, range:COUNT, random:COUNT, [A,B,...] or @FILE";
}

static void write_array(Arena *arena, FILE *out, const Contents *contents, const uint8_t *bytes)
{
    const ElementLayout *layout = &contents->layout;
    Axes axes = contents->axes;
    if (!axes.count)
        axes = (Axes){{contents->elements, layout->scalars.count}, layout->scalars.count > 1 ? 2 : 1};
    npy_write_header(arena, out, &layout->scalars.items[0], &axes);
    unsigned size = (type_bits(layout->scalars.items[0].type) + 7) / 8;
    uint32_t kept = contents->is_image ? contents->buffer.channels : layout->scalars.count;
    if (kept * size == layout->bytes) {
        fwrite(bytes, layout->bytes, contents->elements, out);
        return;
    }
    for (uint64_t element = 0; element < contents->elements; element++)
        for (uint32_t i = 0; i < kept; i++)
            fwrite(bytes + element * layout->bytes + layout->scalars.items[i].offset, size, 1, out);
}

const char *contents_save(Arena *arena, const char *path, const Contents *contents, const uint8_t *bytes)
{
    if (is_npy_path(path) && !numbers_are_alike(&contents->layout))
        return arena_printf(arena, "cannot save %s: the elements mix types, so they can only be saved as bare bytes",
                            path);
    FILE *out = fopen(path, "wb");
    if (out && is_npy_path(path))
        write_array(arena, out, contents, bytes);
    else if (out)
        fwrite(bytes, 1, contents->buffer.bytes, out);
    bool failed = !out || ferror(out);
    failed |= out && fclose(out) != 0;
    return failed ? arena_printf(arena, "cannot save %s: %s", path, strerror(errno)) : nullptr;
}
