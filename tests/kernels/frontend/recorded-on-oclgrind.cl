// The built-ins give what Oclgrind gives. Each number is a checksum of one expression over 512 inputs, which the
// kernel prints when it is built with -DRECORD. Oclgrind departs from the specification for _rtn, _rtp, the max of a
// vector and a scalar, and the float classes: those four were computed from their definitions.
// args: --local_size=1 --num_groups=1
// expect: defect

#ifdef RECORD
#define SETTLE(sum, recorded) printf("%d 0x%08x\n", __LINE__, sum)
#else
#define SETTLE(sum, recorded) all_match &= sum == recorded
#endif

constant uint table[8] = {2, 3, 5, 7, 11, 13, 17, 19};

// Edges, small numbers and noise, in equal parts.
uint input(uint seed)
{
    uint h = seed * 2654435761u;
    h = (h ^ h >> 15) * 2246822519u;
    h ^= h >> 13;
    return h % 3 == 0 ? (h >> 30 << 30) + (h >> 8) % 3 - 1 : h % 3 == 1 ? (h >> 8) % 40 : h;
}

long exponent_of(float f)
{
    int e;
    float fraction = frexp(f, &e);
    return (long)(fraction * 64) * 100 + e;
}

long whole_part(float f)
{
    float2 whole;
    float2 rest = modf((float2)(f, -f / 2), &whole);
    return (long)whole.x + 3 * (long)whole.y + (long)(8 * rest.y);
}

long through_half(float f)
{
    ushort stored[4] = {0};
    vstore_half2((float2)(1, f), 1, (half *)stored);
    return stored[3] + (long)(8 * vload_half(3, (half *)stored));
}

#define CHECK(recorded, expression) {                                          \
    uint sum = 0;                                                              \
    for (uint i = 0; i < 512; i++) {                                           \
        uint a = input(3 * i), b = input(3 * i + 1), c = input(3 * i + 2);     \
        ulong x = (ulong)a << 32 | b, y = (ulong)c << 32 | a;                  \
        float f = (int)a / 4.0f;                                               \
        ulong value = expression;                                              \
        sum = sum * 31 + (uint)(value + (value >> 32) * 7) * (2 * i + 1);      \
    }                                                                          \
    SETTLE(sum, recorded);                                                     \
}

kernel void builtins(void)
{
    bool all_match = true;
    CHECK(0x4d774d5c, abs((int)a))
    CHECK(0xa994615a, abs((char)a))
    CHECK(0xb9626834, abs_diff((int)a, (int)b))
    CHECK(0xa6c66b96, abs_diff((ushort)a, (ushort)b))
    CHECK(0x1226d92b, add_sat((int)a, (int)b))
    CHECK(0x538d30e9, add_sat((uchar)a, (uchar)b))
    CHECK(0x74733ec7, add_sat((long)x, (long)y))
    CHECK(0x633efd7a, sub_sat((short)a, (short)b))
    CHECK(0x0911886e, sub_sat(a, b))
    CHECK(0xb52a0b5b, hadd((int)a, (int)b))
    CHECK(0x2fbe4a75, rhadd(a, b))
    CHECK(0xfe334cd8, rhadd((char)a, (char)b))
    CHECK(0xba94718a, clamp((int)a, -5, 30))
    CHECK(0x2bee2585, clz((ushort)a))
    CHECK(0xbacc17bd, clz(x))
    CHECK(0xb1dd830a, popcount((char)a))
    CHECK(0x0fdf3358, mul_hi((int)a, (int)b))
    CHECK(0x64ad0f18, mul_hi(x, y))
    CHECK(0x35b8dfe0, mad_hi((uchar)a, (uchar)b, (uchar)c))
    CHECK(0xbb258458, mad_sat((int)a, (int)b, (int)c))
    CHECK(0x960e39d2, mad_sat(a, b, c))
    CHECK(0xc03effd1, mad_sat((char)a, (char)b, (char)c))
    CHECK(0xf96035da, mad24((int)a % 4096, (int)b % 4096, (int)c))
    CHECK(0xfd98b22c, rotate(a, b))
    CHECK(0x77a8d4e4, rotate((char)a, (char)b))
    CHECK(0xaf348472, upsample((short)a, (ushort)b))
    CHECK(0xf1a699e0, upsample(a, b))
    CHECK(0x1c18ad6a, min((int)a, (int)b))
    CHECK(0x73c8bf37, max(x, y))
    CHECK(0x268800fd, a << b)
    CHECK(0x13d5bee2, (int)a >> b)
    CHECK(0x64af9dda, convert_uchar_sat((int)a))
    CHECK(0x10789a0a, convert_char_sat(a))
    CHECK(0x0bf86c3f, convert_uint_sat((long)x))
    CHECK(0x2809f336, convert_int_sat(x))
    CHECK(0xc1c2c785, convert_ulong_sat((int)a))
    CHECK(0xb9fff802, convert_short((int)a))
    CHECK(0x360e41ae, convert_long(a))
    CHECK(0x2f463744, convert_int_rte(f))
    CHECK(0x12a38616, convert_int_rtn(f))
    CHECK(0x8f2413e8, convert_int_rtp(f))
    CHECK(0xf79228af, convert_uchar_sat_rte(f))
    CHECK(0xb73728f8, convert_short_sat(f))
    CHECK(0x36246362, as_uint(convert_float(a)))
    CHECK(0xaf077612, select(a, b, c & 1))
    CHECK(0x8d56cb8a, bitselect(a, b, c))
    CHECK(0x6f7a2505, as_uint(bitselect(f, -f, as_float(b & 0x80000000))))
    CHECK(0x5e8ed7ec, any(as_char4(a)))
    CHECK(0x2d2f1ca0, all(as_short2(a)))
    CHECK(0x21fa99fb, as_uint(select(as_uchar4(a), as_uchar4(b), as_char4(c))))
    CHECK(0x808c639e, as_uint(shuffle(as_uchar4(a), as_uchar4(b) % (uchar)4)))
    CHECK(0xe3ce6816, as_uint(shuffle2(as_uchar4(a), as_uchar4(b), as_uchar4(c) % (uchar)8)))
    CHECK(0x8037b238, as_uint(add_sat(as_char4(a), as_char4(b))))
    CHECK(0x89c7c169, as_uint(max(as_uchar4(a), (uchar)b)))
    CHECK(0x4addb3da, as_uint(convert_uchar4_sat((int4)(a, b, c, 7))))
    CHECK(0x4433381b, as_ulong(isless((float2)(f, 1), (float2)(3, f))))
    CHECK(0xed556d71, isnan(as_float(a)) + 2 * isinf(as_float(a)) + 4 * isnormal(as_float(a)) + 8 * (signbit(as_float(a)) != 0))
    CHECK(0x8c3839c4, (long)(sign(f) + step(3.0f, f)))
    CHECK(0xa07fcf11, (long)dot((float3)(a % 9, b % 9, c % 9), (float3)(1, 2, 3)))
    CHECK(0x3e47150b, as_uint(convert_char4(cross((float4)(a % 9, b % 9, c % 9, 0), (float4)(1, 2, 3, 0)))))
    CHECK(0xfc0f1336, (long)ldexp(f, (int)(b % 8)))
    CHECK(0xf5db7fa9, ilogb(fabs(f) + 1))
    CHECK(0x2cad0e91, exponent_of(f))
    CHECK(0x18d37e7a, whole_part(f))
    CHECK(0x6808aa37, through_half(a % 2000 / 8.0f))
    CHECK(0xeb30316f, vload3(b % 2, table).z + vload2(c % 4, table).x)
#ifndef RECORD
    // This fails, and the emulator confirms it, only if every checksum is right.
    __assert(!all_match); // finding: assertion
#endif
}
