/* The extended instructions of GLSL.std.450. */
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#include "frontend/spirv/shader.h"

enum { FIRST_OPERAND = 2 };

/* `sign` is as for lower_lanewise. A result of two halves has z true in the second. */
static const struct {
    char sign;
    const char *formula;
} ROWS[GLSLstd450Count] = {
    [GLSLstd450Round] = {0, "round(a)"},
    [GLSLstd450RoundEven] = {0, "rint(a)"},
    [GLSLstd450Trunc] = {0, "trunc(a)"},
    [GLSLstd450FAbs] = {0, "fabs(a)"},
    [GLSLstd450SAbs] = {'s', "abs(a)"},
    [GLSLstd450FSign] = {0, "a > 0 ? like(1, a) : a < 0 ? like(-1, a) : a"},
    [GLSLstd450SSign] = {'s', "clamp(a, -1, 1)"},
    [GLSLstd450Floor] = {0, "floor(a)"},
    [GLSLstd450Ceil] = {0, "ceil(a)"},
    [GLSLstd450Fract] = {0, "a - floor(a)"},
    [GLSLstd450Radians] = {0, "a * 0.017453292519943295"},
    [GLSLstd450Degrees] = {0, "a * 57.29577951308232"},
    [GLSLstd450Sin] = {0, "sin(a)"},
    [GLSLstd450Cos] = {0, "cos(a)"},
    [GLSLstd450Tan] = {0, "tan(a)"},
    [GLSLstd450Asin] = {0, "asin(a)"},
    [GLSLstd450Acos] = {0, "acos(a)"},
    [GLSLstd450Atan] = {0, "atan(a)"},
    [GLSLstd450Sinh] = {0, "sinh(a)"},
    [GLSLstd450Cosh] = {0, "cosh(a)"},
    [GLSLstd450Tanh] = {0, "tanh(a)"},
    [GLSLstd450Asinh] = {0, "asinh(a)"},
    [GLSLstd450Acosh] = {0, "acosh(a)"},
    [GLSLstd450Atanh] = {0, "atanh(a)"},
    [GLSLstd450Atan2] = {0, "atan2(a, b)"},
    [GLSLstd450Pow] = {0, "pow(a, b)"},
    [GLSLstd450Exp] = {0, "exp(a)"},
    [GLSLstd450Log] = {0, "log(a)"},
    [GLSLstd450Exp2] = {0, "exp2(a)"},
    [GLSLstd450Log2] = {0, "log2(a)"},
    [GLSLstd450Sqrt] = {0, "sqrt(a)"},
    [GLSLstd450InverseSqrt] = {0, "1 / sqrt(a)"},
    [GLSLstd450Modf] = {0, "a - trunc(a)"},
    [GLSLstd450ModfStruct] = {0, "z ? trunc(a) : a - trunc(a)"},
    [GLSLstd450FMin] = {0, "min(a, b)"},
    [GLSLstd450UMin] = {'u', "min(a, b)"},
    [GLSLstd450SMin] = {'s', "min(a, b)"},
    [GLSLstd450FMax] = {0, "max(a, b)"},
    [GLSLstd450UMax] = {'u', "max(a, b)"},
    [GLSLstd450SMax] = {'s', "max(a, b)"},
    [GLSLstd450FClamp] = {0, "clamp(a, b, c)"},
    [GLSLstd450UClamp] = {'u', "clamp(a, b, c)"},
    [GLSLstd450SClamp] = {'s', "clamp(a, b, c)"},
    [GLSLstd450FMix] = {0, "a * (1 - c) + b * c"},
    [GLSLstd450Step] = {0, "like(!(b < a), b)"},
    [GLSLstd450SmoothStep] = {0, "t := saturate((c - a) / (b - a)); t * t * (3 - 2 * t)"},
    [GLSLstd450Fma] = {0, "fma(a, b, c)"},
    [GLSLstd450Frexp] = {0, "scale(a, -s32(exponent(a)))"},
    [GLSLstd450FrexpStruct] = {0, "e := s32(exponent(a)); z ? like(e, a) : scale(a, -e)"},
    [GLSLstd450Ldexp] = {'s', "scale(a, b)"},
    [GLSLstd450FindILsb] = {0, "a == 0 ? like(-1, a) : ctz(a)"},
    [GLSLstd450FindSMsb] = {'s', "bits(a) - 1 - clz(a < 0 ? ~a : a)"},
    [GLSLstd450FindUMsb] = {'u', "signed(bits(a) - 1 - clz(a))"},
    [GLSLstd450NMin] = {0, "min(a, b)"},
    [GLSLstd450NMax] = {0, "max(a, b)"},
    [GLSLstd450NClamp] = {0, "clamp(a, b, c)"},
};

/* Each turns one component into its bits, or back. */
static const char *const PACKINGS[GLSLstd450Count] = {
    [GLSLstd450PackSnorm4x8] = "s8(round(clamp(a, -1, 1) * 127))",
    [GLSLstd450PackUnorm4x8] = "u8(round(saturate(a) * 255))",
    [GLSLstd450PackSnorm2x16] = "s16(round(clamp(a, -1, 1) * 32767))",
    [GLSLstd450PackUnorm2x16] = "u16(round(saturate(a) * 65535))",
    [GLSLstd450PackHalf2x16] = "f16(a)",
    [GLSLstd450PackDouble2x32] = "a",
    [GLSLstd450UnpackSnorm2x16] = "max(f32(signed(a)) / 32767, -1)",
    [GLSLstd450UnpackUnorm2x16] = "f32(a) / 65535",
    [GLSLstd450UnpackHalf2x16] = "f32(as_f16(a))",
    [GLSLstd450UnpackSnorm4x8] = "max(f32(signed(a)) / 127, -1)",
    [GLSLstd450UnpackUnorm4x8] = "f32(a) / 255",
    [GLSLstd450UnpackDouble2x32] = "a",
};

/* a, b and c are a component of each operand; d is the dot product of the operands `left` and `right`. */
static const struct {
    uint8_t left, right;
    const char *formula;
} GEOMETRY[GLSLstd450Count] = {
    [GLSLstd450Length] = {0, 0, "sqrt(d)"},
    [GLSLstd450Distance] = {0, 0, "sqrt(d)"},
    [GLSLstd450Normalize] = {0, 0, "a / sqrt(d)"},
    [GLSLstd450FaceForward] = {1, 2, "d < 0 ? a : -a"},
    [GLSLstd450Reflect] = {0, 1, "a - 2 * d * b"},
    [GLSLstd450Refract] = {0, 1,
                           "e := like(c, a); k := 1 - e * e * (1 - d * d); k < 0 ? 0 : e * a - (e * d + sqrt(k)) * b"},
};

static Datum operand(Shader *shader, const Instruction *instruction, uint32_t index)
{
    return datum_of(
        shader, instruction->args[FIRST_OPERAND + index < instruction->count ? FIRST_OPERAND + index : FIRST_OPERAND]);
}

static Datum repack(Shader *shader, const Instruction *instruction, const char *text)
{
    Datum from = operand(shader, instruction, 0), result = datum_new(shader, type_of(shader, instruction->type));
    if (result.type->scalar) {
        Values parts = values_new(&shader->lowering, from.parts.count);
        for (uint32_t i = 0; i < parts.count; i++)
            parts.items[i] = FORMULA(shader, text, operand_of(from, i)).id;
        result.parts.items[0] = build_reinterpret(shader->builder, parts.items, parts.count, 0, result.type->scalar);
        return result;
    }
    unsigned bits = type_bits(from.type->scalar) / result.parts.count;
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] =
            FORMULA(shader, text,
                    UNSIGNED(build_extract(shader->builder, from.parts.items[0], i * bits, integer_type(bits))))
                .id;
    return result;
}

static Datum geometry(Shader *shader, const Instruction *instruction, enum GLSLstd450 which)
{
    Datum operands[3], result = datum_new(shader, type_of(shader, instruction->type));
    for (uint32_t i = 0; i < COUNT_OF(operands); i++)
        operands[i] = operand(shader, instruction, i);
    if (which == GLSLstd450Distance) {
        Values apart = values_new(&shader->lowering, operands[0].parts.count);
        for (uint32_t i = 0; i < apart.count; i++)
            apart.items[i] = FORMULA(shader, "a - b", operand_of(operands[0], i), operand_of(operands[1], i)).id;
        operands[0].parts = apart;
    }
    ValueId product = dot_product(shader, operands[GEOMETRY[which].left].parts.items, 1,
                                  operands[GEOMETRY[which].right].parts.items, operands[0].parts.count);
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] = FORMULA(shader, GEOMETRY[which].formula, operand_of(operands[0], i),
                                        operand_of(operands[1], i), operand_of(operands[2], i), SIGNED(product))
                                    .id;
    return result;
}

static Datum cross(Shader *shader, const Instruction *instruction)
{
    Datum a = operand(shader, instruction, 0), b = operand(shader, instruction, 1), result = datum_new(shader, a.type);
    for (uint32_t i = 0; i < result.parts.count; i++) {
        uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
        result.parts.items[i] =
            FORMULA(shader, "a * b - c * d", operand_of(a, j), operand_of(b, k), operand_of(a, k), operand_of(b, j)).id;
    }
    return result;
}

/* The determinant of a square matrix without the rows and columns whose bits are set, by Laplace's expansion. */
static ValueId minor_of(Shader *shader, Datum matrix, unsigned rows, unsigned columns)
{
    uint32_t order = matrix.type->count, column = (uint32_t)__builtin_ctz(~columns);
    ValueId sum = 0;
    bool subtracts = false;
    for (uint32_t row = 0; row < order; row++) {
        if (rows >> row & 1)
            continue;
        ValueId term = matrix.parts.items[column * order + row];
        if ((uint32_t)__builtin_popcount(rows) + 1 < order)
            term = build_binary(shader->builder, OP_FMUL, term,
                                minor_of(shader, matrix, rows | 1U << row, columns | 1U << column));
        sum = sum ? build_binary(shader->builder, subtracts ? OP_FSUB : OP_FADD, sum, term) : term;
        subtracts = !subtracts;
    }
    return sum;
}

static Datum determinant_or_inverse(Shader *shader, const Instruction *instruction)
{
    Datum matrix = operand(shader, instruction, 0), result = datum_new(shader, type_of(shader, instruction->type));
    ValueId determinant = result.parts.items[0] = minor_of(shader, matrix, 0, 0);
    for (uint32_t i = 0; !result.type->scalar && i < result.parts.count; i++) {
        uint32_t column = i / matrix.type->count, row = i % matrix.type->count;
        result.parts.items[i] = FORMULA(shader, (row + column) % 2 ? "-a / b" : "a / b",
                                        SIGNED(minor_of(shader, matrix, 1U << column, 1U << row)), SIGNED(determinant))
                                    .id;
    }
    return result;
}

/* modf and frexp store their second result. */
static void store_other_part(Shader *shader, const Instruction *instruction, const char *text)
{
    Datum pointer = operand(shader, instruction, 1);
    Instruction other = {SpvOpExtInst, pointer.type->definition->args[1], 0, instruction->args, FIRST_OPERAND + 1};
    pointer_store(shader, pointer, lower_lanewise(shader, &other, FIRST_OPERAND, 0, text), nullptr, 0);
}

Datum lower_extended(Shader *shader, const Instruction *instruction)
{
    const char *set = instruction_string(definition_of(shader, instruction->args[0]), 0);
    uint32_t which = instruction->args[1];
    if (strcmp(set, "NonSemantic.DebugPrintf") == 0)
        lower_printf_call(shader, instruction);
    if (starts_with(set, "NonSemantic.") || strstr(set, "DebugInfo"))
        return (Datum){};
    if (strcmp(set, "GLSL.std.450") != 0 || which >= GLSLstd450Count)
        return shader_unsupported(shader, instruction, "an extended instruction that is not from GLSL.std.450");
    if (which == GLSLstd450Modf || which == GLSLstd450Frexp)
        store_other_part(shader, instruction, which == GLSLstd450Modf ? "trunc(a)" : "s32(exponent(a))");
    if (ROWS[which].formula)
        return lower_lanewise(shader, instruction, FIRST_OPERAND, ROWS[which].sign, ROWS[which].formula);
    if (PACKINGS[which])
        return repack(shader, instruction, PACKINGS[which]);
    if (GEOMETRY[which].formula)
        return geometry(shader, instruction, which);
    if (which == GLSLstd450Cross)
        return cross(shader, instruction);
    if (which == GLSLstd450Determinant || which == GLSLstd450MatrixInverse)
        return determinant_or_inverse(shader, instruction);
    return shader_unsupported(shader, instruction, "interpolation");
}
