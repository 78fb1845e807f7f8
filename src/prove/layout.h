/* Strides that are assumed not to overlap: two accesses to their buffer meet only if each stride is multiplied by the
 * same number in both. */
#pragma once

#include "prove/summary.h"

/* A sum as `rest` plus a multiple of each stride. */
typedef struct {
    TermList multiples;
    Term rest; /* nullptr if a stride occurs in any other way */
} Strided;

/* `strides` has a bit for each param. Those that are fixed, or tied to other inputs, are left in the rest. */
Strided layout_split(const Summary *summary, uint64_t strides, Term sum);
/* The sum with the rounding taken out of each `size * (multiples / size)`. `is_exact` says that this changes nothing
 * where the multiples are 0, as in the difference of two offsets that are rounded alike. */
Term layout_unround(const Summary *summary, uint64_t strides, Term sum, bool *is_exact);
/* The sum with each `size * (stride / size)` as that stride. It equals the sum only if those divisions are exact. */
Term layout_in_bytes(const Summary *summary, Term sum);
/* The factor that stands for the stride in the sum: itself, or its quotient by an element's size. */
Term layout_stride_in(Term sum, Term stride);
/* The params of `strides` that are inputs of their own. */
uint64_t layout_free_strides(const Summary *summary, uint64_t strides);
