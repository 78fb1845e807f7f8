/* 128-bit integers and intervals of them. A magnitude of WIDE_LIMIT stands for "that or more". */
#pragma once

#include <stdint.h>

typedef __int128 Wide;

#define WIDE_BIT(n) ((Wide)1 << (n))
constexpr Wide WIDE_LIMIT = WIDE_BIT(124);

typedef struct {
    Wide lo, hi;
} Range;

static inline Wide wide_abs(Wide a)
{
    return a < 0 ? -a : a;
}

static inline Wide wide_min(Wide a, Wide b)
{
    return a < b ? a : b;
}

static inline Wide wide_max(Wide a, Wide b)
{
    return a > b ? a : b;
}

static inline bool wide_is_huge(Wide a)
{
    return a >= WIDE_LIMIT || a <= -WIDE_LIMIT;
}

static inline Wide wide_clamp(Wide a)
{
    return wide_max(-WIDE_LIMIT, wide_min(a, WIDE_LIMIT));
}

/* The bits that a two's complement `a` needs, its sign aside. */
static inline unsigned wide_bits(Wide a)
{
    unsigned __int128 bits = (unsigned __int128)(a < 0 ? ~a : a);
    if (bits >> 64)
        return 128U - (unsigned)__builtin_clzll((uint64_t)(bits >> 64));
    return bits ? 64U - (unsigned)__builtin_clzll((uint64_t)bits) : 0;
}

/* Saturates. */
static inline Wide wide_mul(Wide a, Wide b)
{
    if (a == (int64_t)a && b == (int64_t)b && (a == (int32_t)a || b == (int32_t)b))
        return (Wide)(int64_t)a * (int64_t)b;
    if (wide_bits(a) + wide_bits(b) <= 126)
        return wide_clamp(a * b);
    return (a < 0) == (b < 0) ? WIDE_LIMIT : -WIDE_LIMIT;
}

/* Rounds down. `b` is positive. */
static inline Wide wide_div(Wide a, Wide b)
{
    if (b == (int64_t)b && (b & (b - 1)) == 0)
        return a >> __builtin_ctzll((uint64_t)b);
    Wide quotient = a == (int64_t)a && b == (int64_t)b ? (int64_t)a / (int64_t)b : a / b;
    return quotient - (quotient * b > a);
}

static inline Wide wide_div_up(Wide a, Wide b)
{
    return -wide_div(-a, b);
}

static inline Wide wide_mod(Wide a, Wide b)
{
    return (b & (b - 1)) == 0 ? a & (b - 1) : a - wide_div(a, b) * b;
}

static inline Wide wide_gcd(Wide a, Wide b)
{
    a = wide_abs(a);
    b = wide_abs(b);
    while (b && a != 1) {
        Wide rest = wide_mod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

static inline bool wide_is_power_of_two(Wide a)
{
    return a > 0 && (a & (a - 1)) == 0;
}

static inline Range range_add(Range a, Range b)
{
    return (Range){a.lo <= -WIDE_LIMIT || b.lo <= -WIDE_LIMIT ? -WIDE_LIMIT : wide_clamp(a.lo + b.lo),
                   a.hi >= WIDE_LIMIT || b.hi >= WIDE_LIMIT ? WIDE_LIMIT : wide_clamp(a.hi + b.hi)};
}

static inline Range range_scale(Range a, Wide factor)
{
    if (factor == 1 || factor == -1)
        return factor == 1 ? a : (Range){-a.hi, -a.lo};
    Wide lo = wide_mul(a.lo, factor), hi = wide_mul(a.hi, factor);
    return factor < 0 ? (Range){hi, lo} : (Range){lo, hi};
}

static inline Range range_union(Range a, Range b)
{
    return (Range){wide_min(a.lo, b.lo), wide_max(a.hi, b.hi)};
}

static inline Range range_mul(Range a, Range b)
{
    return range_union(range_scale(a, b.lo), range_scale(a, b.hi));
}

static inline bool range_within(Range inner, Range outer)
{
    return inner.lo >= outer.lo && inner.hi <= outer.hi;
}

static inline bool range_is_finite(Range a)
{
    return !wide_is_huge(a.lo) && !wide_is_huge(a.hi);
}

static inline Wide range_nearest_zero(Range a)
{
    return wide_max(a.lo, wide_min(0, a.hi));
}

static inline Range range_of_bits(unsigned bits, bool is_unsigned)
{
    return is_unsigned ? (Range){0, WIDE_BIT(bits) - 1} : (Range){-WIDE_BIT(bits - 1), WIDE_BIT(bits - 1) - 1};
}

/* The member of `range` that is congruent to `a` modulo the range's size. */
static inline Wide wide_wrap(Wide a, Range range)
{
    return range.lo + wide_mod(a - range.lo, range.hi - range.lo + 1);
}

enum { WIDE_TEXT_SIZE = 42 };

/* Writes `a` in decimal at the end of `text`, and returns where it starts. */
const char *wide_text(Wide a, char text[static WIDE_TEXT_SIZE]);
