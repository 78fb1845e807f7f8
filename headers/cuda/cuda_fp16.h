#pragma once

#include <prelude/primitives.h>

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define _H __half
#define _H2 __half2
#define _RAW __half_raw
#define _RAW2 __half2_raw
#define _NATIVE _Float16
#define __GP_NAME(before, after) before##half##after
#include <prelude/narrow_float.h>

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;

__GP_INLINE __half2 __half2half2(__half __x) { return {__x, __x}; }
