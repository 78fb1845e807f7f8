#include "emulate/library.h"

#include <fenv.h>
#include <math.h>

#include "base/text.h"
#include "emulate/scalar.h"

typedef struct {
    const char *name; /* less any prefix */
    Type from;        /* of the first operand */
    uint32_t count;
    const uint64_t *bits;
    double x[3];
} Call;

/* Directed rounding */

/* CUDA's `_rz`, `_ru` and `_rd`, or OpenCL's `_rtz`, `_rtp` and `_rtn`. */
static int rounding_of(const char *name)
{
    const char *suffix = strrchr(name, '_');
    if (suffix && (strcmp(suffix, "_rz") == 0 || strcmp(suffix, "_rtz") == 0))
        return FE_TOWARDZERO;
    if (suffix && (strcmp(suffix, "_ru") == 0 || strcmp(suffix, "_rtp") == 0))
        return FE_UPWARD;
    if (suffix && (strcmp(suffix, "_rd") == 0 || strcmp(suffix, "_rtn") == 0))
        return FE_DOWNWARD;
    return FE_TONEAREST;
}

/* Under the rounding mode in force, which the volatile operands keep the compiler from moving this out of. */
static bool compute_directed(const Call *call, volatile double *result)
{
    volatile double a = call->x[0], b = call->x[1], c = call->x[2];
    volatile uint64_t bits = call->bits[0];
    const char *operation = call->name + 1; /* past the `f` or `d` */
    bool is_opencl = starts_with(call->name, "convert_") || starts_with(call->name, "vstore");
    if (!type_is_float(call->from)) /* OpenCL's has a second operand, which says if the first is negative */
        *result = (is_opencl ? call->bits[1] : call->name[0] != 'u')
                      ? (double)sign_extended(bits, type_bits(call->from))
                      : (double)bits;
    else if (is_opencl || strchr(call->name, '2'))
        *result = a;
    else if (starts_with(operation, "add") || starts_with(operation, "sub"))
        *result = *operation == 'a' ? a + b : a - b;
    else if (starts_with(operation, "mul") || starts_with(operation, "div"))
        *result = *operation == 'm' ? a * b : a / b;
    else if (starts_with(operation, "rcp") || starts_with(operation, "sqrt"))
        *result = *operation == 'r' ? 1 / a : sqrt(a);
    else if (starts_with(operation, "ma"))
        *result = fma(a, b, c);
    else
        return false;
    return true;
}

/* Rounding twice in one direction is the same as rounding once. */
static uint64_t narrowed(Type type, double value, int rounding)
{
    uint64_t bits = float_bits(type, value);
    double nearest = float_value(type, bits);
    bool grows = rounding == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
    if (grows ? fabs(nearest) < fabs(value) : fabs(nearest) > fabs(value))
        bits += grows ? 1 : UINT64_MAX;
    return bits;
}

/* Special functions */

static double inverse_erfc(double y)
{
    if (!(y > 0 && y < 2))
        return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    if (y > 1)
        return -inverse_erfc(2 - y);
    /* Newton's method on the logarithm, which is concave, so it converges from any start. */
    double x = sqrt(-log(y));
    for (int step = 0; step < 16; step++)
        x += log(erfc(x) / y) * erfc(x) * exp(x * x) / M_2_SQRTPI;
    return x;
}

static double inverse_erf(double y)
{
    if (!(fabs(y) < 0.5))
        return copysign(inverse_erfc(1 - fabs(y)), y);
    double x = y / M_2_SQRTPI;
    for (int step = 0; step < 6; step++)
        x -= (erf(x) - y) * exp(x * x) / M_2_SQRTPI;
    return x;
}

static double bessel_i(int order, double x)
{
    double term = order ? x / 2 : 1, sum = 0;
    for (int k = 1; sum + term != sum && !isnan(sum); k++) {
        sum += term;
        term *= x * x / 4 / k / (k + order);
    }
    return sum;
}

static bool is_named(const Call *call, const char *name)
{
    const char *rest = call->name + (starts_with(call->name, name) ? strlen(name) : 0);
    return rest != call->name && (!*rest || strcmp(rest, "f") == 0);
}

static bool compute_special(const Call *call, double *result)
{
    enum { HIGHEST_ORDER = 1 << 16 };
    double x = call->x[call->count - 1];
    int order = call->count == 2 ? (int)call->bits[0] : strchr(call->name, '1') != nullptr;
    if (is_named(call, "erfinv"))
        *result = inverse_erf(x);
    else if (is_named(call, "erfcinv"))
        *result = inverse_erfc(x);
    else if (is_named(call, "normcdfinv"))
        *result = -M_SQRT2 * inverse_erfc(2 * x);
    else if (is_named(call, "cyl_bessel_i0") || is_named(call, "cyl_bessel_i1"))
        *result = bessel_i(order, x);
    else if (order < HIGHEST_ORDER && (is_named(call, "j0") || is_named(call, "j1") || is_named(call, "jn")))
        *result = order < 0 ? NAN : jn(order, x);
    else if (order < HIGHEST_ORDER && (is_named(call, "y0") || is_named(call, "y1") || is_named(call, "yn")))
        *result = order < 0 ? NAN : yn(order, x);
    else
        return false;
    return true;
}

bool library_compute(const Kernel *kernel, const Inst *inst, const uint64_t *operands, uint64_t *result)
{
    if (!inst->name || !type_is_float(inst->type) || !inst->arg_count || inst->arg_count > 3)
        return false;
    Call call = {inst->name + strspn(inst->name, "_"), kernel->insts.items[inst->args[0]].type, inst->arg_count,
                 .bits = operands};
    call.name += starts_with(call.name, "nv_") ? strlen("nv_") : 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        Type type = kernel->insts.items[inst->args[i]].type;
        call.x[i] = type_is_float(type) ? float_value(type, operands[i]) : 0;
    }
    int rounding = rounding_of(call.name);
    double value = 0;
    if (rounding == FE_TONEAREST) {
        bool is_known = compute_special(&call, &value);
        *result = float_bits(inst->type, value);
        return is_known;
    }
    fesetround(rounding);
    bool is_known = compute_directed(&call, &value);
    fesetround(FE_TONEAREST);
    *result = narrowed(inst->type, value, rounding);
    return is_known;
}
