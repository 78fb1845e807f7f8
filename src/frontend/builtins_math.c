/* The mathematical functions that OpenCL and CUDA share. In overloads, F is float and double: see declare_overloads. */
#include "frontend/builtins.h"

#define UNARY(name) {#name, #name "(a)", "F:F", nullptr}
#define BINARY(name) {#name, #name "(a, b)", "F:FF", nullptr}

// clang-format off
const Builtin MATH_BUILTINS[] = {
    UNARY(fabs), UNARY(floor), UNARY(ceil), UNARY(trunc), UNARY(round), UNARY(rint), UNARY(sqrt), UNARY(cbrt),
    UNARY(exp), UNARY(exp2), UNARY(exp10), UNARY(expm1), UNARY(log), UNARY(log2), UNARY(log10), UNARY(log1p),
    UNARY(logb), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos), UNARY(atan), UNARY(sinh), UNARY(cosh),
    UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh), UNARY(erf), UNARY(erfc), UNARY(tgamma), UNARY(lgamma),
    BINARY(fmin), BINARY(fmax), BINARY(fdim), BINARY(fmod), BINARY(remainder), BINARY(copysign), BINARY(atan2),
    BINARY(hypot), BINARY(nextafter),
    // clang-format on
    {"pow", "pow(a, b)", "F:FF f:fi", nullptr},
    {"fma", "fma(a, b, c)", "F:FFF", nullptr},
    {"nearbyint", "rint(a)", "F:F", nullptr},
    {"rsqrt", "1 / sqrt(a)", "F:F", nullptr},
    {"rcbrt", "1 / cbrt(a)", "F:F", nullptr},
    {"rhypot", "1 / hypot(a, b)", "F:FF", nullptr},
    {"norm3d", "hypot(hypot(a, b), c)", "F:FFF", nullptr},
    {"rnorm3d", "1 / hypot(hypot(a, b), c)", "F:FFF", nullptr},
    {"norm4d", "hypot(hypot(a, b), hypot(c, d))", "F:FFFF", nullptr},
    {"rnorm4d", "1 / hypot(hypot(a, b), hypot(c, d))", "F:FFFF", nullptr},
    {"sinpi", "sin(f64(a) * pi)", "F:F", nullptr},
    {"cospi", "cos(f64(a) * pi)", "F:F", nullptr},
    {"normcdf", "erfc(a * -0.7071067811865476) / 2", "F:F", nullptr},
    {"erfcx", "exp(f64(a) * a) * erfc(f64(a))", "F:F", nullptr},
    {"erfinv erfcinv normcdfinv j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1", "opaque", "F:F", nullptr},
    {"jn yn", "opaque", "F:iF", nullptr},
    {"ldexp scalbn", "scale(a, b)", "F:Fi", nullptr},
    {"ilogb", "logb(a)", "i:F", nullptr},
    {"lrint", "rint(a)", "l:F", nullptr},
    {"llrint", "rint(a)", "x:F", nullptr},
    {"lround", "round(a)", "l:F", nullptr},
    {"llround", "round(a)", "x:F", nullptr},
    {"isnan", "is_nan(a)", "b:F", nullptr},
    {"isinf", "is_infinite(a)", "b:F", nullptr},
    {"isfinite", "is_finite(a)", "b:F", nullptr},
    {"signbit", "signed(a) < 0", "b:F", nullptr},
    {"frexp", "e := s32(exponent(a)); store(b + 4 * component, e); scale(a, -e)", "F:FPi", nullptr},
    {"modf", "store(b + bits(a) / 8 * component, trunc(a)); copysign(is_infinite(a) ? 0 : a - trunc(a), a)", "F:FPF",
     nullptr},
    {"remquo", "r := remainder(a, b); store(c + 4 * component, s32(fmod(rint((a - r) / b), 128))); r", "F:FFPi",
     nullptr},
    {},
};
