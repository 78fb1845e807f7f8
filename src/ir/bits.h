/* Numbers and their bits. The IR holds every value as its bits, zero-extended. */
#pragma once

#include "ir/ir.h"

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline int64_t sign_extended(uint64_t bits, unsigned width)
{
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

#define PUNNED(From, To, value) (((union { From from; To to; }){.from = (value)}).to)

static inline float f32_from_bits(uint64_t bits)
{
    return PUNNED(uint32_t, float, bits);
}

static inline uint64_t f32_bits(float value)
{
    return PUNNED(float, uint32_t, value);
}

static inline double f64_from_bits(uint64_t bits)
{
    return PUNNED(uint64_t, double, bits);
}

static inline uint64_t f64_bits(double value)
{
    return PUNNED(double, uint64_t, value);
}

double float_value(Type type, uint64_t bits);
/* Rounds to nearest even. */
uint64_t float_bits(Type type, double value);
