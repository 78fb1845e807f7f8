/* Names bytes of an object as the source would: `tile[3][7].x`, not an offset. */
#pragma once

#include "ir/ir.h"

typedef struct {
    const char *name;
    const Shape *shape; /* of what is named; nullptr if the bytes are not one whole declared part */
} Element;

/* The offset may lie outside the object. */
Element element_at(Arena *arena, const Object *object, int64_t offset, uint32_t bytes);
/* The size of the object's cells, seen as a flat array: what is left when every array level is taken off. */
uint64_t element_cell_bytes(const Object *object, uint32_t access_bytes);
/* "64 elements", "16 x 17 elements" or "12 bytes", for an object of this many bytes. */
const char *element_extent(Arena *arena, const Object *object, uint64_t bytes);
