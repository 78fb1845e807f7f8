/* cuRAND's device API. A draw reads and writes its state, and gives any value. */
#pragma once

#include <prelude/primitives.h>

template <int _Bytes> struct __attribute__((aligned(8))) __gp_random_state { unsigned __words[_Bytes / 4]; };
typedef struct curandStateXORWOW : __gp_random_state<48> {} curandStateXORWOW_t, curandState_t, curandState;
typedef struct curandStateMRG32k3a : __gp_random_state<48> {} curandStateMRG32k3a_t;
typedef struct curandStatePhilox4_32_10 : __gp_random_state<64> {} curandStatePhilox4_32_10_t;
/* The threads of a block share one of these, and draw together. */
typedef struct curandStateMtgp32 : __gp_random_state<4120> {} curandStateMtgp32_t;

template <class _T, class _S> __GP_DEVICE_INLINE _T __gp_draw(_S *__state)
{
    if constexpr (__is_same(_S, curandStateMtgp32)) {
        __state->__words[__gp_thread_rank()] ^= __gp_any<unsigned>();
        __syncthreads();
    } else {
        __state->__words[0] ^= __gp_any<unsigned>();
    }
    return __gp_any<_T>();
}

template <class _S> __GP_DEVICE_INLINE void curand_init(unsigned long long, unsigned long long, unsigned long long, _S *__state)
{
    __state->__words[0] = __gp_any<unsigned>();
}

template <class _S> __GP_DEVICE_INLINE void skipahead(unsigned long long, _S *__state) { __gp_draw<int>(__state); }
template <class _S> __GP_DEVICE_INLINE unsigned curand(_S *__state) { return __gp_draw<unsigned>(__state); }
template <class _S> __GP_DEVICE_INLINE float curand_uniform(_S *__state) { return ((curand(__state) >> 8) + 1) * 0x1p-24f; }
template <class _S> __GP_DEVICE_INLINE double curand_uniform_double(_S *__state) { return (curand(__state) + 1.0) * 0x1p-32; }
template <class _S> __GP_DEVICE_INLINE float curand_normal(_S *__state) { return __gp_draw<float>(__state); }
template <class _S> __GP_DEVICE_INLINE double curand_normal_double(_S *__state) { return __gp_draw<double>(__state); }
template <class _S> __GP_DEVICE_INLINE float curand_log_normal(_S *__state, float, float) { return __gp_draw<float>(__state); }
template <class _S> __GP_DEVICE_INLINE unsigned curand_poisson(_S *__state, double) { return curand(__state); }
template <class _S> __GP_DEVICE_INLINE float2 curand_normal2(_S *__state) { return {curand_normal(__state), curand_normal(__state)}; }

template <class _S> __GP_DEVICE_INLINE uint4 curand4(_S *__state)
{
    return {curand(__state), curand(__state), curand(__state), curand(__state)};
}

template <class _S> __GP_DEVICE_INLINE float4 curand_uniform4(_S *__state)
{
    return {curand_uniform(__state), curand_uniform(__state), curand_uniform(__state), curand_uniform(__state)};
}

template <class _S> __GP_DEVICE_INLINE float4 curand_normal4(_S *__state)
{
    return {curand_normal(__state), curand_normal(__state), curand_normal(__state), curand_normal(__state)};
}
