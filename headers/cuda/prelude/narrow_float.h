/* The body of cuda_fp16.h and of cuda_bf16.h. _H is the type, _H2 a pair of them, _NATIVE what it holds, _RAW its
 * plain form, and __GP_NAME(before, after) spells a conversion's name. Arithmetic is done in float and then rounded. */

struct __attribute__((aligned(2))) _RAW { unsigned short x; };
struct __attribute__((aligned(4))) _RAW2 { unsigned short x, y; };

struct _H {
    _NATIVE __value;
    _H() = default;
    template <class _T, class = typename __gp_when<__is_arithmetic(_T), void>::__type>
    __GP_INLINE constexpr _H(_T __number) : __value((_NATIVE)__number) {}
    __GP_INLINE constexpr _H(_RAW __raw) : __value(__builtin_bit_cast(_NATIVE, __raw.x)) {}
    __GP_INLINE operator _RAW() const { return {__builtin_bit_cast(unsigned short, __value)}; }
    __GP_INLINE constexpr operator float() const { return __value; }
};

struct __attribute__((aligned(4))) _H2 {
    _H x, y;
    _H2() = default;
    __GP_INLINE constexpr _H2(_H __x, _H __y) : x(__x), y(__y) {}
    __GP_INLINE _H2(_RAW2 __raw) : x(_RAW{__raw.x}), y(_RAW{__raw.y}) {}
    __GP_INLINE operator _RAW2() const { return {_RAW(x).x, _RAW(y).x}; }
};

#define __GP_UNARY_OF(name, name2, expression)                                              \
    __GP_INLINE _H name(_H __x) { float __a = __x; return expression; }                     \
    __GP_INLINE _H2 name2(_H2 __x) { return {name(__x.x), name(__x.y)}; }
#define __GP_BINARY_OF(name, name2, expression)                                             \
    __GP_INLINE _H name(_H __x, _H __y) { float __a = __x, __b = __y; return expression; }  \
    __GP_INLINE _H2 name2(_H2 __x, _H2 __y) { return {name(__x.x, __y.x), name(__x.y, __y.y)}; }
#define __GP_ARITHMETIC(op, name)                                                           \
    __GP_BINARY_OF(operator op, operator op, __a op __b)                                    \
    __GP_BINARY_OF(__h##name, __h##name##2, __a op __b)                                     \
    __GP_INLINE _H &operator op##=(_H & __x, _H __y) { return __x = __x op __y; }           \
    __GP_INLINE _H2 &operator op##=(_H2 & __x, _H2 __y) { return __x = __x op __y; }
#define __GP_COMPARISON(op, name)                                                           \
    __GP_INLINE bool operator op(_H __x, _H __y) { return (float)__x op (float)__y; }       \
    __GP_INLINE bool operator op(_H2 __x, _H2 __y) { return __x.x op __y.x && __x.y op __y.y; } \
    __GP_INLINE bool __h##name(_H __x, _H __y) { return __x op __y && __x == __x && __y == __y; } \
    __GP_INLINE bool __hb##name##2(_H2 __x, _H2 __y) { return __h##name(__x.x, __y.x) && __h##name(__x.y, __y.y); } \
    __GP_INLINE _H2 __h##name##2(_H2 __x, _H2 __y) { return {__h##name(__x.x, __y.x), __h##name(__x.y, __y.y)}; }
#define __GP_FUNCTION(name, expression) __GP_UNARY_OF(h##name, h2##name, expression)
#define __GP_INTEGER(T, name)                                                               \
    __GP_INLINE _H __GP_NAME(__##name##2, _rn)(T __x) { return __x; }                       \
    __GP_INLINE T __GP_NAME(__, 2##name##_rz)(_H __x) { return (float)__x; }                \
    __GP_INLINE T __GP_NAME(__, 2##name##_rn)(_H __x) { return __builtin_rintf(__x); }      \
    __GP_INLINE T __GP_NAME(__, 2##name##_rd)(_H __x) { return __builtin_floorf(__x); }     \
    __GP_INLINE T __GP_NAME(__, 2##name##_ru)(_H __x) { return __builtin_ceilf(__x); }
#define __GP_SHUFFLE(name, L)                                                               \
    __GP_DEVICE_INLINE _H2 name(unsigned __mask, _H2 __x, L __lane, int __width = 32)     \
    { return __builtin_bit_cast(_H2, name(__mask, __builtin_bit_cast(unsigned, __x), __lane, __width)); } \
    __GP_DEVICE_INLINE _H name(unsigned __mask, _H __x, L __lane, int __width = 32)       \
    { return _RAW{(unsigned short)name(__mask, (unsigned)_RAW(__x).x, __lane, __width)}; }

__GP_ARITHMETIC(+, add)
__GP_ARITHMETIC(-, sub)
__GP_ARITHMETIC(*, mul)
__GP_ARITHMETIC(/, div)
__GP_COMPARISON(==, eq)
__GP_COMPARISON(!=, ne)
__GP_COMPARISON(<, lt)
__GP_COMPARISON(<=, le)
__GP_COMPARISON(>, gt)
__GP_COMPARISON(>=, ge)
__GP_UNARY_OF(operator-, operator-, -__a)
__GP_UNARY_OF(__hneg, __hneg2, -__a)
__GP_UNARY_OF(__habs, __habs2, __builtin_fabsf(__a))
__GP_BINARY_OF(__hmin, __hmin2, __builtin_fminf(__a, __b))
__GP_BINARY_OF(__hmax, __hmax2, __builtin_fmaxf(__a, __b))
__GP_BINARY_OF(__hadd_rn, __hadd2_rn, __a + __b)
__GP_BINARY_OF(__hsub_rn, __hsub2_rn, __a - __b)
__GP_BINARY_OF(__hmul_rn, __hmul2_rn, __a * __b)
__GP_INLINE _H2 __h2div(_H2 __x, _H2 __y) { return __x / __y; }
__GP_INLINE _H __hfma(_H __x, _H __y, _H __z) { return (double)(float)__x * (float)__y + (float)__z; }
__GP_INLINE _H2 __hfma2(_H2 __x, _H2 __y, _H2 __z) { return {__hfma(__x.x, __y.x, __z.x), __hfma(__x.y, __y.y, __z.y)}; }
__GP_INLINE bool __hisnan(_H __x) { return __x != __x; }
__GP_INLINE int __hisinf(_H __x) { return __builtin_isinf_sign((float)__x); }
__GP_FUNCTION(sqrt, __builtin_sqrtf(__a))
__GP_FUNCTION(rsqrt, 1 / __builtin_sqrtf(__a))
__GP_FUNCTION(rcp, 1 / __a)
__GP_FUNCTION(exp, __builtin_expf(__a))
__GP_FUNCTION(exp2, __builtin_exp2f(__a))
__GP_FUNCTION(log, __builtin_logf(__a))
__GP_FUNCTION(log2, __builtin_log2f(__a))
__GP_FUNCTION(sin, __builtin_sinf(__a))
__GP_FUNCTION(cos, __builtin_cosf(__a))
__GP_FUNCTION(tanh, __builtin_tanhf(__a))
__GP_FUNCTION(floor, __builtin_floorf(__a))
__GP_FUNCTION(ceil, __builtin_ceilf(__a))
__GP_FUNCTION(trunc, __builtin_truncf(__a))
__GP_FUNCTION(rint, __builtin_rintf(__a))

__GP_INLINE float __GP_NAME(__, 2float)(_H __x) { return __x; }
__GP_INLINE _H __GP_NAME(__float2, )(float __x) { return __x; }
__GP_INLINE _H __GP_NAME(__float2, _rn)(float __x) { return __x; }
__GP_INLINE _H __GP_NAME(__float2, _rz)(float __x) { return __gp_opaque<_NATIVE>(__x, 'z'); }
__GP_INLINE _H __GP_NAME(__float2, _rd)(float __x) { return __gp_opaque<_NATIVE>(__x, 'd'); }
__GP_INLINE _H __GP_NAME(__float2, _ru)(float __x) { return __gp_opaque<_NATIVE>(__x, 'u'); }
__GP_INLINE _H __GP_NAME(__double2, )(double __x) { return __x; }
__GP_INLINE _H2 __GP_NAME(__float2, 2_rn)(float __x) { return {__x, __x}; }
__GP_INLINE _H2 __GP_NAME(__floats2, 2_rn)(float __x, float __y) { return {__x, __y}; }
__GP_INLINE _H2 __GP_NAME(__float22, 2_rn)(float2 __v) { return {__v.x, __v.y}; }
__GP_INLINE float2 __GP_NAME(__, 22float2)(_H2 __v) { return {__v.x, __v.y}; }
__GP_INLINE _H2 __GP_NAME(make_, 2)(_H __x, _H __y) { return {__x, __y}; }
__GP_INLINE _H2 __GP_NAME(__halves2, 2)(_H __x, _H __y) { return {__x, __y}; }
__GP_INLINE _H2 __GP_NAME(__low2, 2)(_H2 __v) { return {__v.x, __v.x}; }
__GP_INLINE _H2 __GP_NAME(__high2, 2)(_H2 __v) { return {__v.y, __v.y}; }
__GP_INLINE _H2 __GP_NAME(__lows2, 2)(_H2 __u, _H2 __v) { return {__u.x, __v.x}; }
__GP_INLINE _H2 __GP_NAME(__highs2, 2)(_H2 __u, _H2 __v) { return {__u.y, __v.y}; }
__GP_INLINE _H2 __lowhigh2highlow(_H2 __v) { return {__v.y, __v.x}; }
__GP_INLINE _H __GP_NAME(__low2, )(_H2 __v) { return __v.x; }
__GP_INLINE _H __GP_NAME(__high2, )(_H2 __v) { return __v.y; }
__GP_INLINE float __low2float(_H2 __v) { return __v.x; }
__GP_INLINE float __high2float(_H2 __v) { return __v.y; }
__GP_INLINE short __GP_NAME(__, _as_short)(_H __x) { return _RAW(__x).x; }
__GP_INLINE unsigned short __GP_NAME(__, _as_ushort)(_H __x) { return _RAW(__x).x; }
__GP_INLINE _H __GP_NAME(__short_as_, )(short __x) { return _RAW{(unsigned short)__x}; }
__GP_INLINE _H __GP_NAME(__ushort_as_, )(unsigned short __x) { return _RAW{__x}; }
__GP_INTEGER(int, int)
__GP_INTEGER(unsigned, uint)
__GP_INTEGER(short, short)
__GP_INTEGER(unsigned short, ushort)
__GP_INTEGER(long long, ll)

__GP_SHUFFLE(__shfl_sync, int)
__GP_SHUFFLE(__shfl_up_sync, unsigned)
__GP_SHUFFLE(__shfl_down_sync, unsigned)
__GP_SHUFFLE(__shfl_xor_sync, int)

__GP_DEVICE_INLINE _H atomicAdd(_H *__p, _H __x) { return __gp_atomic(&__p->__value, __x.__value, __ATOMIC_RELAXED, __GP_GRID, __GP_ADD); }
/* Each half is atomic by itself. */
__GP_DEVICE_INLINE _H2 atomicAdd(_H2 *__p, _H2 __v) { return {atomicAdd(&__p->x, __v.x), atomicAdd(&__p->y, __v.y)}; }

#undef _H
#undef _H2
#undef _RAW
#undef _RAW2
#undef _NATIVE
#undef __GP_NAME
