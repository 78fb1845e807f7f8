/* The macros with which the prelude declares the vector types that a program names. */
#pragma once

#define __GP_LANES1 x
#define __GP_LANES2 x, y
#define __GP_LANES3 x, y, z
#define __GP_LANES4 x, y, z, w
#define __GP_VECTOR(V, T, n)                                                                        \
    struct __attribute__((aligned(n == 3 ? sizeof(T) : n * sizeof(T) < 16 ? n * sizeof(T) : 16))) V { \
        T __GP_LANES##n;                                                                            \
        typedef T __gp_element;                                                                     \
    };
#define __GP_MAKE1(V, T) __GP_INLINE constexpr V make_##V(T __x) { return {__x}; }
#define __GP_MAKE2(V, T) __GP_INLINE constexpr V make_##V(T __x, T __y) { return {__x, __y}; }
#define __GP_MAKE3(V, T) __GP_INLINE constexpr V make_##V(T __x, T __y, T __z) { return {__x, __y, __z}; }
#define __GP_MAKE4(V, T) __GP_INLINE constexpr V make_##V(T __x, T __y, T __z, T __w) { return {__x, __y, __z, __w}; }

/* Lane _I of a vector, or __rest past its end. A scalar is the same in every lane. */
template <int _I, class _V, class _T = typename _V::__gp_element, class _R = int>
__GP_INLINE _T __gp_lane_of(const _V &__v, _R __rest = 0)
{
    if constexpr (_I * sizeof(_T) < sizeof(_V))
        return (&__v.x)[_I];
    else
        return __rest;
}

template <int, class _T, class = typename __gp_when<__is_arithmetic(_T), void>::__type>
__GP_INLINE _T __gp_lane_of(_T __scalar) { return __scalar; }

/* The vector of `expression`, in which _I is the lane. */
#define __GP_EACH_LANE(V, expression)                                                \
    V __r;                                                                           \
    { constexpr int _I = 0; __r.x = expression; }                                    \
    if constexpr (sizeof(V) > sizeof(__r.x)) { constexpr int _I = 1; __r.y = expression; }     \
    if constexpr (sizeof(V) > 2 * sizeof(__r.x)) { constexpr int _I = 2; __r.z = expression; } \
    if constexpr (sizeof(V) > 3 * sizeof(__r.x)) { constexpr int _I = 3; __r.w = expression; } \
    return __r;

template <class _V, class... _A> __GP_INLINE _V __gp_make(_A... __a) { __GP_EACH_LANE(_V, __gp_lane_of<_I>(__a...)) }

/* make_float3(1), make_int2(aFloat2), make_float4(aFloat3, w) and so on. */
#define __GP_MAKE_FROM_OTHERS(V)                                            \
    template <class... _A, class = decltype(__gp_lane_of<0>(_A()...))>      \
    __GP_INLINE V make_##V(_A... __a) { return __gp_make<V>(__a...); }
