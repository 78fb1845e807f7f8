#include "emulate/scalar.h"

#include <math.h>

/* Whether every device treats this number alike: some flush subnormals, and fast-math flags disown the rest. */
static bool is_portable(Type type, double value)
{
    double least = 0x1p-126;
    if (type == TYPE_F16)
        least = 0x1p-14;
    return value == 0 || (isfinite(value) && fabs(value) >= least);
}

static double apply_math(MathFunction function, Type type, const double *x)
{
    if (type == TYPE_F32 && function == MATH_fma)
        return fmaf((float)x[0], (float)x[1], (float)x[2]);
    if (type == TYPE_F32 && function == MATH_nextafter)
        return nextafterf((float)x[0], (float)x[1]);
#define OPERANDS_1 x[0]
#define OPERANDS_2 x[0], x[1]
#define OPERANDS_3 x[0], x[1], x[2]
#define lgamma(x) lgamma_r(x, &(int){}) /* the plain one writes a global */
    switch (function) {
#define CALL(name, ...) name(__VA_ARGS__)
#define X(name, count) \
    case MATH_##name: return CALL(name, OPERANDS_##count);
        IR_MATH_FUNCTIONS(X)
#undef X
    }
    return NAN;
}

static bool sum_is_exact(double a, double b)
{
    return (a + b) - a == b && (a + b) - b == a;
}

/* Exact results are the same whether or not the compiler fuses operations. Division need not be rounded correctly. */
static bool math_is_exact(MathFunction function, const double *x)
{
    if (function == MATH_fma)
        return fma(x[0], x[1], -(x[0] * x[1])) == 0 && sum_is_exact(x[0] * x[1], x[2]) &&
               (double)(float)(x[0] * x[1] + x[2]) == x[0] * x[1] + x[2];
    if (function == MATH_fmin || function == MATH_fmax)
        return x[0] != x[1] || x[0] != 0;
    return function <= MATH_rint || function == MATH_copysign;
}

static uint64_t saturated(double value, unsigned width, bool is_signed)
{
    if (isnan(value))
        return 0;
    if (value >= ldexp(1, (int)width - is_signed))
        return low_bits(width - is_signed);
    if (!is_signed)
        return value < 0 ? 0 : (uint64_t)value;
    return (uint64_t)(int64_t)fmax(value, -ldexp(1, (int)width - 1)) & low_bits(width);
}

static unsigned compare_floats(double a, double b)
{
    if (isunordered(a, b))
        return FCMP_UNORDERED;
    if (a == b)
        return FCMP_EQUAL;
    return a < b ? FCMP_LESS : FCMP_GREATER;
}

static double float_arithmetic(const Inst *inst, const double *x, bool *exact)
{
    switch (inst->op) {
    case OP_FADD: *exact &= sum_is_exact(x[0], x[1]); return x[0] + x[1];
    case OP_FSUB: *exact &= sum_is_exact(x[0], -x[1]); return x[0] - x[1];
    case OP_FMUL: *exact &= fma(x[0], x[1], -(x[0] * x[1])) == 0; return x[0] * x[1];
    case OP_FDIV: *exact = false; return x[0] / x[1];
    case OP_FNEG: return -x[0];
    case OP_MATH: *exact &= math_is_exact(inst->sub, x); return apply_math(inst->sub, inst->type, x);
    default: return x[0];
    }
}

static Exactness compute_float(const Inst *inst, Type from, const uint64_t *operands, uint64_t *result)
{
    double x[3] = {};
    bool exact = true;
    for (uint32_t i = 0; i < inst->arg_count && i < COUNT_OF(x); i++) {
        x[i] = float_value(from, operands[i]);
        exact &= is_portable(from, x[i]);
    }
    if (inst->op == OP_FCMP) {
        *result = (compare_floats(x[0], x[1]) & inst->sub) != 0;
    } else if (inst->op == OP_FTOS || inst->op == OP_FTOU) {
        *result = saturated(x[0], type_bits(inst->type), inst->op == OP_FTOS);
        double back = inst->op == OP_FTOS ? (double)sign_extended(*result, type_bits(inst->type)) : (double)*result;
        exact &= back == trunc(x[0]);
    } else {
        double value = float_arithmetic(inst, x, &exact);
        *result = float_bits(inst->type, isnan(value) && (inst->op == OP_FADD || inst->op == OP_FMUL) ? NAN : value);
        exact &= float_value(inst->type, *result) == value && is_portable(inst->type, value);
    }
    return exact ? RESULT_EXACT : RESULT_ROUNDED;
}

static Exactness convert_integer(const Inst *inst, Type from, uint64_t bits, uint64_t *result)
{
    int64_t as_signed = sign_extended(bits, type_bits(from));
    double value = inst->op == OP_STOF ? (double)as_signed : (double)bits;
    if (inst->type == TYPE_F32)
        *result = f32_bits(inst->op == OP_STOF ? (float)as_signed : (float)bits);
    else
        *result = float_bits(inst->type, value);
    return fabs(value) < 0x1p53 && float_value(inst->type, *result) == value ? RESULT_EXACT : RESULT_ROUNDED;
}

static uint64_t reversed(uint64_t bits, unsigned width)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < width; i++)
        result = result << 1 | ((bits >> i) & 1);
    return result;
}

static Exactness compute_integer(Op op, unsigned width, uint64_t a, uint64_t b, uint64_t *result)
{
    int64_t signed_a = sign_extended(a, width), signed_b = sign_extended(b, width);
    bool overflows = (op == OP_SDIV || op == OP_SREM) && signed_b == -1 && a == UINT64_C(1) << (width - 1);
    if (op_divides(op) && (!b || overflows))
        return RESULT_UNSPECIFIED;
    switch (op) {
    case OP_UDIV: *result = a / b; break;
    case OP_UREM: *result = a % b; break;
    case OP_SDIV: *result = (uint64_t)(signed_a / signed_b); break;
    case OP_SREM: *result = (uint64_t)(signed_a % signed_b); break;
    case OP_UMULHI: *result = (uint64_t)(((unsigned __int128)a * b) >> width); break;
    case OP_SMULHI: *result = (uint64_t)(((__int128)signed_a * signed_b) >> width); break;
    case OP_POPCOUNT: *result = (uint64_t)__builtin_popcountll(a); break;
    case OP_CLZ: *result = a ? (unsigned)__builtin_clzll(a) - (64 - width) : width; break;
    case OP_CTZ: *result = a ? (unsigned)__builtin_ctzll(a) : width; break;
    case OP_BITREVERSE: *result = reversed(a, width); break;
    default: return RESULT_UNSPECIFIED;
    }
    return RESULT_EXACT;
}

Exactness scalar_compute(const Inst *inst, Type from, const uint64_t *operands, uint64_t *result)
{
    *result = 0;
    if (type_is_float(from))
        return compute_float(inst, from, operands, result);
    if (inst->op == OP_STOF || inst->op == OP_UTOF)
        return convert_integer(inst, from, operands[0], result);
    Exactness exactness = compute_integer(inst->op, type_bits(from), operands[0], operands[1], result);
    *result &= low_bits(type_bits(inst->type));
    return exactness;
}

static uint64_t update_float(AtomicOp op, Type type, double old, double b)
{
    switch (op) {
    case ATOMIC_ADD: return float_bits(type, old + b);
    case ATOMIC_SUB: return float_bits(type, old - b);
    case ATOMIC_MUL: return float_bits(type, old * b);
    case ATOMIC_SMIN: return float_bits(type, fmin(old, b));
    default: return float_bits(type, fmax(old, b));
    }
}

static uint64_t update_bits(AtomicOp op, unsigned width, uint64_t old, uint64_t b, uint64_t c)
{
    bool is_less = sign_extended(b, width) < sign_extended(old, width);
    switch (op) {
    case ATOMIC_LOAD: return old;
    case ATOMIC_STORE:
    case ATOMIC_EXCHANGE: return b;
    case ATOMIC_CAS: return old == b ? c : old;
    case ATOMIC_ADD: return old + b;
    case ATOMIC_SUB: return old - b;
    case ATOMIC_MUL: return old * b;
    case ATOMIC_AND: return old & b;
    case ATOMIC_OR: return old | b;
    case ATOMIC_XOR: return old ^ b;
    case ATOMIC_NAND: return ~(old & b);
    case ATOMIC_SMIN: return is_less ? b : old;
    case ATOMIC_SMAX: return is_less ? old : b;
    case ATOMIC_UMIN: return b < old ? b : old;
    case ATOMIC_UMAX: return b < old ? old : b;
    case ATOMIC_INC: return old >= b ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > b ? b : old - 1;
    }
    return old;
}

uint64_t scalar_update(AtomicOp op, Type type, uint64_t old, uint64_t b, uint64_t c)
{
    if (type_is_float(type) && op > ATOMIC_CAS)
        return update_float(op, type, float_value(type, old), float_value(type, b));
    return update_bits(op, type_bits(type), old, b, c) & low_bits(type_bits(type));
}

uint64_t scalar_identity(AtomicOp op, Type type)
{
    unsigned width = type_bits(type);
    bool is_float = type_is_float(type);
    switch (op) {
    case ATOMIC_MUL: return is_float ? float_bits(type, 1) : 1;
    case ATOMIC_SMIN: return is_float ? float_bits(type, INFINITY) : low_bits(width - 1);
    case ATOMIC_SMAX: return is_float ? float_bits(type, -INFINITY) : UINT64_C(1) << (width - 1);
    case ATOMIC_AND:
    case ATOMIC_UMIN: return low_bits(width);
    default: return 0;
    }
}
