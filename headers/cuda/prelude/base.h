/* What every CUDA program sees. Names in our headers are reserved ones, so that no user's macro can disturb them. */
#pragma once

#define __CUDACC__ 1
#ifdef __GP_TOOLKIT
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#else
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#endif
#define __CUDACC_VER_BUILD__ 0
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device))
#define __grid_constant__
#define __forceinline__ __inline__
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __maxnreg__(count)
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))
#define NULL __null

#define __GP_DEVICE __attribute__((device))
#define __GP_BOTH __attribute__((host, device))
#define __GP_INLINE __attribute__((host, device, nodebug)) inline
#define __GP_DEVICE_INLINE __attribute__((device, nodebug)) inline

typedef __PTRDIFF_TYPE__ ptrdiff_t;

struct uint3 {
    unsigned x, y, z;
    typedef unsigned __gp_element;
};

struct dim3 {
    unsigned x, y, z;
    __GP_INLINE constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1) : x(__x), y(__y), z(__z) {}
    __GP_INLINE constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
    __GP_INLINE constexpr operator uint3() const { return {x, y, z}; }
};

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
constexpr int warpSize = 32;

template <bool, class _T> struct __gp_when {};
template <class _T> struct __gp_when<true, _T> { typedef _T __type; };

#define __GP_PROMOTE(name, count)                                                                                \
    template <class... _A>                                                                                       \
    __GP_INLINE typename __gp_when<sizeof...(_A) == count && (__is_arithmetic(_A) && ...), double>::__type name( \
        _A... __a) { return name((double)__a...); }
