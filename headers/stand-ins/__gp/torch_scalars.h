/* A stand-in for what device code uses of PyTorch: its narrow floats, its atomic addition and a few macros. */
#pragma once

#include <assert.h>
#include <cuda_fp8.h>
#include <stdint.h>

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(holds) assert(holds)

#define __GP_TORCH_OPERATOR(T, op)                                                                                \
    __GP_INLINE T operator op(T __a, T __b) { return (float)__a op (float)__b; }                                  \
    template <class _N, class = typename __gp_when<__is_arithmetic(_N), void>::__type>                            \
    __GP_INLINE __gp_mixed<T, _N> operator op(T __a, _N __b) { return (__gp_wide<_N>)(float)__a op (__gp_wide<_N>)__b; } \
    template <class _N, class = typename __gp_when<__is_arithmetic(_N), void>::__type>                            \
    __GP_INLINE __gp_mixed<T, _N> operator op(_N __a, T __b) { return (__gp_wide<_N>)__a op (__gp_wide<_N>)(float)__b; } \
    __GP_INLINE T &operator op##=(T &__a, T __b) { return __a = __a op __b; }

/* `Native` is CUDA's type of the same format, and `Bits` an integer of its size. */
#define __GP_TORCH_FLOAT(T, Native, Bits)                                                  \
    struct T {                                                                             \
        Bits x;                                                                            \
        T() = default;                                                                     \
        __GP_INLINE T(float __v) : x(__builtin_bit_cast(Bits, Native(__v))) {}             \
        __GP_INLINE T(const Native &__v) : x(__builtin_bit_cast(Bits, __v)) {}             \
        __GP_INLINE operator float() const { return (float)__builtin_bit_cast(Native, x); } \
        template <class _N, class = typename __gp_when<__is_same(_N, Native), void>::__type> \
        __GP_INLINE operator _N() const { return __builtin_bit_cast(Native, x); }          \
    };                                                                                     \
    __GP_INLINE T operator-(T __a) { return -(float)__a; }                                 \
    __GP_TORCH_OPERATOR(T, +) __GP_TORCH_OPERATOR(T, -) __GP_TORCH_OPERATOR(T, *) __GP_TORCH_OPERATOR(T, /)

namespace c10 {

/* With an integer the result is narrow; with a float or a double it is that. */
template <class _T, class _N, bool = __is_integral(_N)> struct __gp_mix { typedef _N __type; };
template <class _T, class _N> struct __gp_mix<_T, _N, true> { typedef _T __type; };
template <class _T, class _N> using __gp_mixed = typename __gp_mix<_T, _N>::__type;
template <class _N> using __gp_wide = __gp_mixed<float, _N>;

__GP_TORCH_FLOAT(Half, __half, uint16_t)
__GP_TORCH_FLOAT(BFloat16, __nv_bfloat16, uint16_t)
__GP_TORCH_FLOAT(Float8_e4m3fn, __nv_fp8_e4m3, uint8_t)
__GP_TORCH_FLOAT(Float8_e5m2, __nv_fp8_e5m2, uint8_t)

} // namespace c10

template <class _T> __GP_DEVICE_INLINE _T gpuAtomicAdd(_T *__p, typename __gp_when<true, _T>::__type __v)
{
    return __gp_atomic(__p, __v, __ATOMIC_RELAXED, __GP_GRID, __GP_ADD);
}
__GP_DEVICE_INLINE c10::Half gpuAtomicAdd(c10::Half *__p, c10::Half __v) { return atomicAdd((__half *)__p, __half((float)__v)); }
__GP_DEVICE_INLINE c10::BFloat16 gpuAtomicAdd(c10::BFloat16 *__p, c10::BFloat16 __v)
{
    return atomicAdd((__nv_bfloat16 *)__p, __nv_bfloat16((float)__v));
}
__GP_DEVICE_INLINE c10::Half atomicAdd(c10::Half *__p, c10::Half __v) { return gpuAtomicAdd(__p, __v); }
__GP_DEVICE_INLINE c10::BFloat16 atomicAdd(c10::BFloat16 *__p, c10::BFloat16 __v) { return gpuAtomicAdd(__p, __v); }
template <class _T, class _V> __GP_DEVICE_INLINE void gpuAtomicAddNoReturn(_T *__p, _V __v) { gpuAtomicAdd(__p, (_T)__v); }
