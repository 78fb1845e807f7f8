/* The conveniences that code in the style of NVIDIA's samples takes for granted. Each is a template, so that a
 * program's own function of the same signature is preferred, and appears only if the prelude offers it. */
#pragma once

#ifdef __GP_OFFER_uint
typedef unsigned int uint;
#endif
#ifdef __GP_OFFER_uchar
typedef unsigned char uchar;
#endif
#ifdef __GP_OFFER_ushort
typedef unsigned short ushort;
#endif
#ifdef __GP_OFFER_ulong
typedef unsigned long ulong;
#endif

#define __GP_FOR_VECTORS template <class _V, class _T = typename _V::__gp_element> __GP_INLINE
#define __GP_A __gp_lane_of<_I>(__a)
#define __GP_B __gp_lane_of<_I>(__b)
#define __GP_UNARY(name, expression) __GP_FOR_VECTORS _V name(_V __a) { __GP_EACH_LANE(_V, expression) }
#define __GP_BINARY(name, expression) __GP_FOR_VECTORS _V name(_V __a, _V __b) { __GP_EACH_LANE(_V, expression) }

#ifdef __GP_OFFER_operator
template <char _O, class _T> __GP_INLINE _T __gp_combine(_T __a, _T __b)
{
    return _O == '+' ? __a + __b : _O == '-' ? __a - __b : _O == '*' ? __a * __b : __a / __b;
}

template <char _O, class _V, class _A, class _B> __GP_INLINE _V __gp_zip(_A __a, _B __b)
{
    __GP_EACH_LANE(_V, (__gp_combine<_O, typename _V::__gp_element>(__GP_A, __GP_B)))
}

#define __GP_OPERATOR(op, code)                                                                                     \
    __GP_FOR_VECTORS _V operator op(_V __a, _V __b) { return __gp_zip<code, _V>(__a, __b); }                        \
    __GP_FOR_VECTORS _V operator op(_V __a, typename _V::__gp_element __b) { return __gp_zip<code, _V>(__a, __b); } \
    __GP_FOR_VECTORS _V operator op(typename _V::__gp_element __a, _V __b) { return __gp_zip<code, _V>(__a, __b); } \
    template <class _V, class _B, class = typename _V::__gp_element>                                                \
    __GP_INLINE _V &operator op##=(_V & __a, _B __b) { return __a = __gp_zip<code, _V>(__a, __b); }
__GP_OPERATOR(+, '+')
__GP_OPERATOR(-, '-')
__GP_OPERATOR(*, '*')
__GP_OPERATOR(/, '/')
__GP_FOR_VECTORS _V operator-(_V __a) { return __gp_zip<'*', _V>(__a, -1); }
#endif

#if defined __GP_OFFER_dot || defined __GP_OFFER_length || defined __GP_OFFER_normalize || defined __GP_OFFER_reflect
__GP_FOR_VECTORS _T __gp_dot(_V __a, _V __b)
{
    _T __sum = __a.x * __b.x + __a.y * __b.y;
    if constexpr (sizeof(_V) > 2 * sizeof(_T))
        __sum += __a.z * __b.z;
    if constexpr (sizeof(_V) > 3 * sizeof(_T))
        __sum += __a.w * __b.w;
    return __sum;
}
#endif
#ifdef __GP_OFFER_dot
__GP_FOR_VECTORS _T dot(_V __a, _V __b) { return __gp_dot(__a, __b); }
#endif
#ifdef __GP_OFFER_length
__GP_FOR_VECTORS float length(_V __a) { return __builtin_sqrtf(__gp_dot(__a, __a)); }
#endif
#ifdef __GP_OFFER_normalize
__GP_UNARY(normalize, __GP_A / __builtin_sqrtf(__gp_dot(__a, __a)))
#endif
#ifdef __GP_OFFER_reflect
__GP_BINARY(reflect, __GP_A - 2 * __GP_B * __gp_dot(__a, __b))
#endif
#ifdef __GP_OFFER_cross
__GP_FOR_VECTORS _V cross(_V __a, _V __b)
{
    return {__a.y * __b.z - __a.z * __b.y, __a.z * __b.x - __a.x * __b.z, __a.x * __b.y - __a.y * __b.x};
}
#endif
#ifdef __GP_OFFER_fminf
__GP_BINARY(fminf, fminf(__GP_A, __GP_B))
#endif
#ifdef __GP_OFFER_fmaxf
__GP_BINARY(fmaxf, fmaxf(__GP_A, __GP_B))
#endif
#ifdef __GP_OFFER_fmodf
__GP_BINARY(fmodf, fmodf(__GP_A, __GP_B))
#endif
#ifdef __GP_OFFER_min
__GP_BINARY(min, min(__GP_A, __GP_B))
#endif
#ifdef __GP_OFFER_max
__GP_BINARY(max, max(__GP_A, __GP_B))
#endif
#ifdef __GP_OFFER_abs
__GP_UNARY(abs, abs(__GP_A))
#endif
#ifdef __GP_OFFER_fabs
__GP_UNARY(fabs, fabs(__GP_A))
#endif
#ifdef __GP_OFFER_floorf
__GP_UNARY(floorf, floorf(__GP_A))
#endif
#ifdef __GP_OFFER_floor
__GP_UNARY(floor, floor(__GP_A))
#endif
#ifdef __GP_OFFER_fracf
__GP_UNARY(fracf, __GP_A - __builtin_floorf(__GP_A))
#endif

#ifdef __GP_OFFER_saturate
template <class = void> __GP_INLINE float saturate(float __a) { return __builtin_fminf(__builtin_fmaxf(__a, 0), 1); }
#endif
#ifdef __GP_OFFER_lerp
template <class _T> __GP_INLINE _T lerp(_T __a, _T __b, float __t) { return __a + (__b - __a) * __t; }
#endif
#ifdef __GP_OFFER_smoothstep
template <class = void> __GP_INLINE float smoothstep(float __a, float __b, float __x)
{
    float __t = __builtin_fminf(__builtin_fmaxf((__x - __a) / (__b - __a), 0), 1);
    return __t * __t * (3 - 2 * __t);
}
#endif
#ifdef __GP_OFFER_clamp
template <class _T, class _B> __GP_INLINE _T clamp(_T __x, _B __a, _B __b)
{
    if constexpr (__is_arithmetic(_T)) {
        _T __below = __x < (_T)__b ? __x : (_T)__b;
        return __below > (_T)__a ? __below : (_T)__a;
    }
#ifdef __GP_EACH_LANE
    else {
        __GP_EACH_LANE(_T, clamp(__gp_lane_of<_I>(__x), __GP_A, __GP_B))
    }
#endif
}
#endif
