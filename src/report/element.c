#include "report/element.h"

#include <inttypes.h>

#include "base/text.h"

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static bool is_array(const Shape *shape)
{
    return shape && shape->element && shape->element->bytes;
}

/* A last field of unknown length takes everything after it. */
static const Field *field_at(const Shape *shape, int64_t offset)
{
    VEC_EACH (field, shape->fields)
        if (offset >= (int64_t)field->offset && field->shape &&
            (!field->shape->bytes || (uint64_t)offset - field->offset < field->shape->bytes))
            return field;
    return nullptr;
}

static const char *texel_name(Arena *arena, const Object *object, int64_t offset)
{
    int64_t x = offset % IMAGE_ROW_BYTES / IMAGE_TEXEL_BYTES, y = offset % IMAGE_SLICE_BYTES / IMAGE_ROW_BYTES;
    int64_t z = offset / IMAGE_SLICE_BYTES;
    const char *depth = z ? arena_printf(arena, ", %" PRId64, z) : "";
    return arena_printf(arena, "%s(%" PRId64 ", %" PRId64 "%s)", object->name, x, y, depth);
}

Element element_at(Arena *arena, const Object *object, int64_t offset, uint32_t bytes)
{
    if (object->space == SPACE_IMAGE)
        return (Element){texel_name(arena, object, offset), nullptr};
    const char *name = object->name;
    const Shape *shape = object->shape;
    while (shape) {
        if (is_array(shape)) {
            int64_t step = (int64_t)shape->element->bytes, index = floor_divide(offset, step);
            name = arena_printf(arena, "%s[%" PRId64 "]", name, index);
            offset = (offset % step + step) % step;
            shape = shape->element;
            continue;
        }
        bool whole = offset == 0 && shape->bytes && bytes >= shape->bytes;
        const Field *field = whole ? nullptr : field_at(shape, offset);
        if (!field)
            break;
        if (shape->is_anonymous)
            name = field->name;
        else
            name = field->name && *field->name ? arena_printf(arena, "%s.%s", name, field->name) : name;
        offset -= (int64_t)field->offset;
        shape = field->shape;
    }
    if (offset == 0)
        return (Element){name, shape && shape->bytes == bytes ? shape : nullptr};
    uint64_t distance = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
    return (Element){
        arena_printf(arena, "%s %c %s", name, offset < 0 ? '-' : '+', text_plural(arena, distance, "byte")), nullptr};
}

uint64_t element_cell_bytes(const Object *object, uint32_t access_bytes)
{
    if (object->space == SPACE_IMAGE)
        return IMAGE_TEXEL_BYTES;
    const Shape *shape = object->shape;
    while (is_array(shape))
        shape = shape->element;
    if (shape && shape->bytes)
        return shape->bytes;
    return access_bytes ? access_bytes : 1;
}

const char *element_extent(Arena *arena, const Object *object, uint64_t bytes)
{
    const Shape *shape = object->shape;
    if (!is_array(shape) || bytes % shape->element->bytes != 0)
        return text_plural(arena, bytes, "byte");
    const char *outer = "";
    for (; is_array(shape->element); bytes = shape->element->bytes, shape = shape->element)
        outer = arena_printf(arena, "%s%" PRIu64 " x ", outer, bytes / shape->element->bytes);
    return arena_printf(arena, "%s%s", outer, text_plural(arena, bytes / shape->element->bytes, "element"));
}
