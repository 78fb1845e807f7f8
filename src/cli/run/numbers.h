/* The elements of a buffer as a row of numbers, and numbers as the bits of any scalar type. */
#pragma once

#include "ir/ir.h"

typedef struct {
    Type type;
    bool is_unsigned;
    uint64_t offset; /* in its element */
} Scalar;

/* One element of a buffer: its scalars in order, less any padding. */
typedef struct {
    VEC(Scalar) scalars;
    uint64_t bytes;
} ElementLayout;

typedef struct {
    bool is_real;
    double real;
    __int128 whole;
} Number;

/* An object of no known type is bytes, and a texel is four channels of the type that the kernel uses. */
ElementLayout numbers_layout(Arena *arena, const Kernel *kernel, ObjectId object);
/* Whether every scalar has one type. */
bool numbers_are_alike(const ElementLayout *layout);
/* "float32", "uint8" */
const char *numbers_type_name(Arena *arena, const Scalar *scalar);

bool number_parse(const char *text, Number *number);
double number_real(Number number);
Number number_from_bits(const Scalar *scalar, uint64_t bits);
/* A float takes the nearest value. False if an integer type cannot hold the number exactly. */
bool number_to_bits(const Scalar *scalar, Number number, uint64_t *bits);

/* Scalar `index` of a buffer, counted over all its elements. */
const Scalar *numbers_scalar(const ElementLayout *layout, uint64_t index);
uint64_t numbers_get(const ElementLayout *layout, const uint8_t *buffer, uint64_t index);
bool numbers_set(const ElementLayout *layout, uint8_t *buffer, uint64_t index, Number number);
