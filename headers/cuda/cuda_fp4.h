/* 4-bit floats are stored exactly. Their conversions are functions that we do not compute. */
#pragma once

#include <cuda_fp8.h>

#define __CUDA_FP4_H__

typedef unsigned char __nv_fp4_storage_t, __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
enum __nv_fp4_interpretation_t { __NV_E2M1 };

__GP_INLINE __nv_fp4_storage_t __nv_cvt_float_to_fp4(float __x, __nv_fp4_interpretation_t, int __rounding)
{
    return __gp_opaque<__nv_fp4_storage_t>(__x, __rounding, '4') & 15;
}

__GP_INLINE __nv_fp4x2_storage_t __nv_cvt_float2_to_fp4x2(float2 __v, __nv_fp4_interpretation_t __f, int __rounding)
{
    return __nv_cvt_float_to_fp4(__v.x, __f, __rounding) | __nv_cvt_float_to_fp4(__v.y, __f, __rounding) << 4;
}

__GP_INLINE __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t __x, __nv_fp4_interpretation_t)
{
    return {__gp_opaque<unsigned short>(__x & 15, '4')};
}

__GP_INLINE __half2_raw __nv_cvt_fp4x2_to_halfraw2(__nv_fp4x2_storage_t __x, __nv_fp4_interpretation_t __f)
{
    return {__nv_cvt_fp4_to_halfraw(__x, __f).x, __nv_cvt_fp4_to_halfraw(__x >> 4, __f).x};
}

struct __nv_fp4_e2m1 {
    __nv_fp4_storage_t __x;
    __nv_fp4_e2m1() = default;
    template <class _T> __GP_INLINE explicit __nv_fp4_e2m1(_T __v) : __x(__nv_cvt_float_to_fp4((float)__v, __NV_E2M1, 0)) {}
    template <class _T> __GP_INLINE explicit operator _T() const { return (float)__half(__nv_cvt_fp4_to_halfraw(__x, __NV_E2M1)); }
};
