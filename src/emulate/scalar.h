/* Arithmetic on one value. Every value is held as its bits, zero-extended. */
#pragma once

#include <string.h>

#include "ir/bits.h"

/* The host is little-endian, as devices are. The common widths are single moves. */
static inline uint64_t load_bytes(const uint8_t *from, unsigned count)
{
    uint64_t bits = 0;
    if (count == 4)
        memcpy(&bits, from, 4);
    else if (count == 8)
        memcpy(&bits, from, 8);
    else
        for (unsigned i = 0; i < count; i++)
            bits |= (uint64_t)from[i] << (8 * i);
    return bits;
}

static inline void store_bytes(uint8_t *to, unsigned count, uint64_t bits)
{
    if (count == 4)
        memcpy(to, &bits, 4);
    else if (count == 8)
        memcpy(to, &bits, 8);
    else
        for (unsigned i = 0; i < count; i++)
            to[i] = (uint8_t)(bits >> (8 * i));
}

typedef enum {
    RESULT_EXACT,
    RESULT_ROUNDED,     /* one that some device may give */
    RESULT_UNSPECIFIED, /* the language gives it no value */
} Exactness;

/* Any arithmetic, conversion or comparison that has no SIMD form. `from` is the type of the first operand. */
Exactness scalar_compute(const Inst *inst, Type from, const uint64_t *operands, uint64_t *result);
/* What an atomic leaves in memory that held `old`. For CAS, `b` is the value expected and `c` the one stored. */
uint64_t scalar_update(AtomicOp op, Type type, uint64_t old, uint64_t b, uint64_t c);
/* The result of an exclusive scan over no values. */
uint64_t scalar_identity(AtomicOp op, Type type);
