/* The mathematical functions that OpenCL and CUDA share. In overloads, F is float and double: see declare_overloads. */
#include "frontend/builtins.h"

#define UNARY(name) {#name, #name "(a)", "F:F", NULL}
#define BINARY(name) {#name, #name "(a, b)", "F:FF", NULL}

// clang-format off
const Builtin MATH_BUILTINS[] = {
    UNARY(fabs), UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(round), UNARY(rint), UNARY(sqrt), UNARY(cbrt),
    UNARY(exp), UNARY(exp2), UNARY(exp10), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(logb), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), UNARY(sinh), UNARY(cosh),
    UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh), UNARY(erf), UNARY(erfc), UNARY(tgamma), UNARY(lgamma),
    BINARY(fmin), BINARY(fmax), BINARY(fdim), BINARY(fmod), BINARY(remainder), BINARY(copysign), BINARY(atan2),
    BINARY(hypot), BINARY(nextafter),
    // clang-format on
    {"pow", "pow(a, b)", "F:FF f:fi", NULL},
    {"fma", "fma(a, b, c)", "F:FFF", NULL},
    {"nearbyint", "rint(a)", "F:F", NULL},
    {"rsqrt", "1 / sqrt(a)", "F:F", NULL},
    {"rcbrt", "1 / cbrt(a)", "F:F", NULL},
    {"rhypot", "1 / hypot(a, b)", "F:FF", NULL},
    {"norm3d", "hypot(hypot(a, b), c)", "F:FFF", NULL},
    {"rnorm3d", "1 / hypot(hypot(a, b), c)", "F:FFF", NULL},
    {"norm4d", "hypot(hypot(a, b), hypot(c, d))", "F:FFFF", NULL},
    {"rnorm4d", "1 / hypot(hypot(a, b), hypot(c, d))", "F:FFFF", NULL},
    {"sinpi", "sin(f64(a) * pi)", "F:F", NULL},
    {"cospi", "cos(f64(a) * pi)", "F:F", NULL},
    {"normcdf", "erfc(a * -0.7071067811865476) / 2", "F:F", NULL},
    {"erfcx", "exp(f64(a) * a) * erfc(f64(a))", "F:F", NULL},
    {"erfinv erfcinv normcdfinv j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1", "opaque", "F:F", NULL},
    {"jn yn", "opaque", "F:iF", NULL},
    {"ldexp scalbn", "scale(a, b)", "F:Fi", NULL},
    {"ilogb", "logb(a)", "i:F", NULL},
    {"lrint", "rint(a)", "l:F", NULL},
    {"llrint", "rint(a)", "x:F", NULL},
    {"lround", "round(a)", "l:F", NULL},
    {"llround", "round(a)", "x:F", NULL},
    {"isnan", "is_nan(a)", "b:F", NULL},
    {"isinf", "is_infinite(a)", "b:F", NULL},
    {"isfinite", "is_finite(a)", "b:F", NULL},
    {"signbit", "signed(a) < 0", "b:F", NULL},
    {"frexp", "e := s32(exponent(a)); store(b + 4 * component, e); scale(a, -e)", "F:FPi", NULL},
    {"modf", "store(b + bits(a) / 8 * component, trunc(a)); copysign(is_infinite(a) ? 0 : a - trunc(a), a)", "F:FPF",
     NULL},
    {"remquo", "r := remainder(a, b); store(c + 4 * component, s32(fmod(rint((a - r) / b), 128))); r", "F:FFPi", NULL},
    {0},
};
