#include "ir/bits.h"

#include <math.h>

double float_value(Type type, uint64_t bits)
{
    if (type == TYPE_F64)
        return f64_from_bits(bits);
    if (type != TYPE_F16)
        return f32_from_bits(type == TYPE_BF16 ? bits << 16 : bits);
    return PUNNED(uint16_t, _Float16, bits);
}

static uint64_t bf16_bits(double value)
{
    if (isnan(value))
        return 0x7fff;
    /* Rounding to odd first makes the second rounding the only one that counts. */
    float near = (float)value;
    uint64_t bits = f32_bits(near);
    if ((double)near != value)
        bits = (bits - (fabs((double)near) > fabs(value))) | 1;
    return (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

uint64_t float_bits(Type type, double value)
{
    if (type == TYPE_F64)
        return f64_bits(value);
    if (type == TYPE_F32)
        return f32_bits((float)value);
    if (type == TYPE_BF16)
        return bf16_bits(value);
    return PUNNED(_Float16, uint16_t, value);
}
