/* The installed toolkit's own host API. The guards keep out its headers for device code, whose part our prelude plays. */
#pragma once

#define __HOST_DEFINES_H__
#define __HOST_CONFIG_H__
#define __COMMON_FUNCTIONS_H__
#define __DEVICE_FUNCTIONS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__
#define __VECTOR_TYPES_H__
#define __VECTOR_FUNCTIONS_H__
#define __device_builtin__
#define __cudart_builtin__
#define __no_return__ __attribute__((noreturn))
#define __specialization_static
#define __export__
#define __import__
#define CCCL_DISABLE_FP16_SUPPORT /* it needs the insides of the toolkit's cuda_fp16.h */
#define CUDARTAPI
#define CUDARTAPI_CDECL

#undef __CUDACC__ /* this leaves out the API for device code */
#include __GP_TOOLKIT_API
#define __CUDACC__ 1
#include __GP_TOOLKIT
#include <cuda.h>

extern "C" {
/* Clang calls one of these two for <<<...>>>. */
cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = 0);
}

#define __GP_ALIGNED_VECTOR(V, T, bytes)                                   \
    struct __attribute__((aligned(bytes))) V##_##bytes##a { T x, y, z, w; }; \
    __GP_MAKE4(V##_##bytes##a, T)
#define __GP_ALIGNED_VECTORS(V, T) __GP_ALIGNED_VECTOR(V, T, 16) __GP_ALIGNED_VECTOR(V, T, 32)
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
__GP_ALIGNED_VECTORS(long4, long)
__GP_ALIGNED_VECTORS(ulong4, unsigned long)
__GP_ALIGNED_VECTORS(longlong4, long long)
__GP_ALIGNED_VECTORS(ulonglong4, unsigned long long)
__GP_ALIGNED_VECTORS(double4, double)
