#pragma once

#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#define _H __nv_bfloat16
#define _H2 __nv_bfloat162
#define _RAW __nv_bfloat16_raw
#define _RAW2 __nv_bfloat162_raw
#define _NATIVE __bf16
#define __GP_NAME(before, after) before##bfloat16##after
#include <prelude/narrow_float.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__GP_INLINE __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 __x) { return {__x, __x}; }
