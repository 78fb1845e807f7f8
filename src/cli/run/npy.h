/* NumPy's .npy files, versions 1 to 3, of plain numbers. */
#pragma once

#include "base/text.h"
#include "cli/run/numbers.h"

enum { NPY_MOST_AXES = 8 };

typedef struct {
    uint64_t sizes[NPY_MOST_AXES]; /* the slowest first */
    uint32_t count;
} Axes;

typedef struct {
    Scalar scalar;
    Axes axes;
    uint64_t count;
    bool big_endian, fortran_order;
    const uint8_t *data;
} NpyArray;

bool npy_is_array(Text file);
/* Returns nullptr, or what is wrong with the file. */
const char *npy_read(Arena *arena, Text file, NpyArray *array);
/* Counted in C's order, whatever the file's. */
Number npy_number(const NpyArray *array, uint64_t index);
/* Little-endian data in C's order must follow. */
void npy_write_header(Arena *arena, FILE *out, const Scalar *scalar, const Axes *axes);
