/* 8-bit floats are stored exactly. Their conversions are functions that we do not compute. */
#pragma once

#include <cuda_bf16.h>

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned int __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

__GP_INLINE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float __x, __nv_saturation_t __s, __nv_fp8_interpretation_t __f)
{
    return __gp_opaque<__nv_fp8_storage_t>(__x, (int)__s, (int)__f);
}

__GP_INLINE __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw __x, __nv_saturation_t __s, __nv_fp8_interpretation_t __f)
{
    return __nv_cvt_float_to_fp8(__half(__x), __s, __f);
}

__GP_INLINE __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw __x, __nv_saturation_t __s, __nv_fp8_interpretation_t __f)
{
    return __nv_cvt_float_to_fp8(__nv_bfloat16(__x), __s, __f);
}

__GP_INLINE __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(float2 __v, __nv_saturation_t __s, __nv_fp8_interpretation_t __f)
{
    return __nv_cvt_float_to_fp8(__v.x, __s, __f) | __nv_cvt_float_to_fp8(__v.y, __s, __f) << 8;
}

__GP_INLINE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __x, __nv_fp8_interpretation_t __f)
{
    return {__gp_opaque<unsigned short>(__x, (int)__f)};
}

__GP_INLINE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __x, __nv_fp8_interpretation_t __f)
{
    return {__nv_cvt_fp8_to_halfraw(__x, __f).x, __nv_cvt_fp8_to_halfraw(__x >> 8, __f).x};
}

__GP_INLINE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t __x) { return {__gp_opaque<unsigned short>(__x, 'e')}; }

#define __GP_FP8(name, format)                                                                                     \
    struct __nv_fp8_##name {                                                                                       \
        __nv_fp8_storage_t __x;                                                                                    \
        __nv_fp8_##name() = default;                                                                               \
        template <class _T> __GP_INLINE explicit __nv_fp8_##name(_T __v) : __x(__nv_cvt_float_to_fp8((float)__v, __NV_SATFINITE, format)) {} \
        template <class _T> __GP_INLINE explicit operator _T() const { return (float)__half(__nv_cvt_fp8_to_halfraw(__x, format)); } \
    };                                                                                                             \
    struct __nv_fp8x2_##name {                                                                                     \
        __nv_fp8x2_storage_t __x;                                                                                  \
        __nv_fp8x2_##name() = default;                                                                             \
        template <class _V> __GP_INLINE explicit __nv_fp8x2_##name(_V __v) : __x(__nv_cvt_float2_to_fp8x2({__v.x, __v.y}, __NV_SATFINITE, format)) {} \
        __GP_INLINE explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }          \
        __GP_INLINE explicit operator float2() const { return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format)); } \
    };                                                                                                             \
    struct __nv_fp8x4_##name {                                                                                     \
        __nv_fp8x4_storage_t __x;                                                                                  \
        __nv_fp8x4_##name() = default;                                                                             \
        __GP_INLINE explicit __nv_fp8x4_##name(float4 __v)                                                         \
            : __x(__nv_fp8x2_##name(float2{__v.x, __v.y}).__x | (unsigned)__nv_fp8x2_##name(float2{__v.z, __v.w}).__x << 16) {} \
        __GP_INLINE explicit operator float4() const                                                               \
        {                                                                                                          \
            __half2 __low = __nv_cvt_fp8x2_to_halfraw2(__x, format), __high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, format); \
            return {__low.x, __low.y, __high.x, __high.y};                                                         \
        }                                                                                                          \
    };

__GP_FP8(e4m3, __NV_E4M3)
__GP_FP8(e5m2, __NV_E5M2)
