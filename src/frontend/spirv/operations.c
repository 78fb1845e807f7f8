/* The arithmetic of SPIR-V's core. */
#include "frontend/spirv/shader.h"

/* `sign` says how integer operands are read: 's', 'u', or 0 for as their types say. */
typedef struct {
    char sign;
    const char *formula;
} Row;

#define FIELD_MASK(count) "(" count " >= bits(a) ? like(-1, a) : (like(1, a) << " count ") - 1)"

static const Row ROWS[] = {
    [SpvOpConvertFToU] = {0, "unsigned_result(a)"},
    [SpvOpConvertFToS] = {0, "result(a)"},
    [SpvOpConvertSToF] = {'s', "a"},
    [SpvOpConvertUToF] = {'u', "a"},
    [SpvOpUConvert] = {'u', "a"},
    [SpvOpSConvert] = {'s', "a"},
    [SpvOpFConvert] = {0, "a"},
    [SpvOpQuantizeToF16] = {0, "f16(a)"},
    [SpvOpSNegate] = {0, "-a"},
    [SpvOpFNegate] = {0, "-a"},
    [SpvOpIAdd] = {0, "a + b"},
    [SpvOpFAdd] = {0, "a + b"},
    [SpvOpISub] = {0, "a - b"},
    [SpvOpFSub] = {0, "a - b"},
    [SpvOpIMul] = {0, "a * b"},
    [SpvOpFMul] = {0, "a * b"},
    [SpvOpUDiv] = {'u', "a / b"},
    [SpvOpSDiv] = {'s', "a / b"},
    [SpvOpFDiv] = {0, "a / b"},
    [SpvOpUMod] = {'u', "a % b"},
    [SpvOpSRem] = {'s', "a % b"},
    [SpvOpSMod] = {'s', "r := a % b; (b > 0 ? r < 0 : r > 0) ? r + b : r"},
    [SpvOpFRem] = {0, "fmod(a, b)"},
    [SpvOpFMod] = {0, "a - b * floor(a / b)"},
    [SpvOpVectorTimesScalar] = {0, "a * b"},
    [SpvOpMatrixTimesScalar] = {0, "a * b"},
    [SpvOpVectorInsertDynamic] = {0, "c == component ? b : a"},
    [SpvOpIsNan] = {0, "is_nan(a)"},
    [SpvOpIsInf] = {0, "is_infinite(a)"},
    [SpvOpLogicalEqual] = {0, "a == b"},
    [SpvOpLogicalNotEqual] = {0, "a != b"},
    [SpvOpLogicalOr] = {0, "a | b"},
    [SpvOpLogicalAnd] = {0, "a & b"},
    [SpvOpLogicalNot] = {0, "~a"},
    [SpvOpIEqual] = {0, "a == b"},
    [SpvOpINotEqual] = {0, "a != b"},
    [SpvOpUGreaterThan] = {'u', "a > b"},
    [SpvOpSGreaterThan] = {'s', "a > b"},
    [SpvOpUGreaterThanEqual] = {'u', "a >= b"},
    [SpvOpSGreaterThanEqual] = {'s', "a >= b"},
    [SpvOpULessThan] = {'u', "a < b"},
    [SpvOpSLessThan] = {'s', "a < b"},
    [SpvOpULessThanEqual] = {'u', "a <= b"},
    [SpvOpSLessThanEqual] = {'s', "a <= b"},
    [SpvOpFOrdEqual] = {0, "a == b"},
    [SpvOpFUnordEqual] = {0, "!(a < b | a > b)"},
    [SpvOpFOrdNotEqual] = {0, "a < b | a > b"},
    [SpvOpFUnordNotEqual] = {0, "a != b"},
    [SpvOpFOrdLessThan] = {0, "a < b"},
    [SpvOpFUnordLessThan] = {0, "!(a >= b)"},
    [SpvOpFOrdGreaterThan] = {0, "a > b"},
    [SpvOpFUnordGreaterThan] = {0, "!(a <= b)"},
    [SpvOpFOrdLessThanEqual] = {0, "a <= b"},
    [SpvOpFUnordLessThanEqual] = {0, "!(a > b)"},
    [SpvOpFOrdGreaterThanEqual] = {0, "a >= b"},
    [SpvOpFUnordGreaterThanEqual] = {0, "!(a < b)"},
    [SpvOpShiftRightLogical] = {'u', "a >> b"},
    [SpvOpShiftRightArithmetic] = {'s', "a >> b"},
    [SpvOpShiftLeftLogical] = {0, "a << b"},
    [SpvOpBitwiseOr] = {0, "a | b"},
    [SpvOpBitwiseXor] = {0, "a ^ b"},
    [SpvOpBitwiseAnd] = {0, "a & b"},
    [SpvOpNot] = {0, "~a"},
    [SpvOpBitFieldInsert] = {'u', "m := " FIELD_MASK("d") " << c; d == 0 ? a : a & ~m | b << c & m"},
    [SpvOpBitFieldSExtract] = {'s', "c == 0 ? like(0, a) : a << bits(a) - b - c >> bits(a) - c"},
    [SpvOpBitFieldUExtract] = {'u', "c == 0 ? like(0, a) : a >> b & " FIELD_MASK("c")},
    [SpvOpBitReverse] = {0, "bitreverse(a)"},
    [SpvOpBitCount] = {'u', "popcount(a)"},
};

/* These give a struct of two vectors: z is 0 in the first. */
static const Row PAIRS[] = {
    {'u', "z ? like(a + b < a, a) : a + b"},
    {'u', "z ? like(a < b, a) : a - b"},
    {'u', "z ? mulhi(a, b) : a * b"},
    {'s', "z ? mulhi(a, b) : a * b"},
};

Datum lower_lanewise(Shader *shader, const Instruction *instruction, uint32_t first, char sign, const char *text)
{
    Datum result = datum_new(shader, type_of(shader, instruction->type));
    uint32_t lanes = result.type->members.count == 2 ? result.parts.count / 2 : result.parts.count;
    for (uint32_t i = 0; i < result.parts.count; i++) {
        Formula formula = {.lowering = &shader->lowering,
                           .name = instruction_name(instruction),
                           .result = type_of_scalar(result.type, i)->scalar,
                           .component = i % lanes};
        for (; first + formula.argument_count < instruction->count && formula.argument_count < MAX_FORMULA_ARGUMENTS;
             formula.argument_count++) {
            Operand operand =
                operand_of(datum_of(shader, instruction->args[first + formula.argument_count]), i % lanes);
            operand.is_unsigned = sign ? sign == 'u' : operand.is_unsigned;
            formula.variables[formula.argument_count] = operand;
        }
        formula.variables['z' - 'a'].id = build_const(shader->builder, TYPE_I1, i >= lanes);
        Operand value = formula_evaluate(&formula, text);
        result.parts.items[i] = formula_convert(&formula, value, formula.result, value.is_unsigned).id;
    }
    return result;
}

ValueId dot_product(Shader *shader, const ValueId *a, uint32_t a_step, const ValueId *b, uint32_t count)
{
    ValueId sum = build_binary(shader->builder, OP_FMUL, a[0], b[0]);
    for (size_t i = 1; i < count; i++)
        sum = build_binary(shader->builder, OP_FADD, sum, build_binary(shader->builder, OP_FMUL, a[i * a_step], b[i]));
    return sum;
}

/* Every product of vectors and matrices, as one of a `rows` by `inner` matrix with an `inner` by any one. */
static Datum multiply(Shader *shader, const Instruction *instruction)
{
    Datum a = datum_of(shader, instruction->args[0]), b = datum_of(shader, instruction->args[1]);
    Datum result = datum_new(shader, type_of(shader, instruction->type));
    uint32_t inner = instruction->op == SpvOpOuterProduct ? 1 : a.type->count, rows = a.parts.count / inner;
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] =
            dot_product(shader, a.parts.items + i % rows, rows, b.parts.items + (size_t)(i / rows) * inner, inner);
    return result;
}

static Datum fold_bools(Shader *shader, const Instruction *instruction, Op op)
{
    Values lanes = datum_of(shader, instruction->args[0]).parts;
    ValueId total = lanes.items[0];
    for (uint32_t i = 1; i < lanes.count; i++)
        total = build_binary(shader->builder, op, total, lanes.items[i]);
    return datum_one(shader, type_of(shader, instruction->type), total);
}

/* A scalar operand packs four bytes. */
static Datum integer_dot(Shader *shader, const Instruction *instruction)
{
    enum { SIGNED_DOT, UNSIGNED_DOT, MIXED_DOT, KINDS };
    unsigned kind = (instruction->op - SpvOpSDot) % KINDS;
    const SpirvType *type = type_of(shader, instruction->type);
    Values a = datum_of(shader, instruction->args[0]).parts, b = datum_of(shader, instruction->args[1]).parts;
    Operand sum = {.id = build_const(shader->builder, type->scalar, 0), .is_unsigned = kind == UNSIGNED_DOT};
    for (uint32_t i = 0; i < (a.count == 1 ? 4 : a.count); i++) {
        Operand x = {a.count == 1 ? build_extract(shader->builder, a.items[0], 8 * i, TYPE_I8) : a.items[i],
                     kind == UNSIGNED_DOT, false};
        Operand y = {b.count == 1 ? build_extract(shader->builder, b.items[0], 8 * i, TYPE_I8) : b.items[i],
                     kind != SIGNED_DOT, false};
        sum = FORMULA(shader, "a + like(b, a) * like(c, a)", sum, x, y);
    }
    if (instruction->op >= SpvOpSDotAccSat)
        sum = FORMULA(shader, "add_sat(a, like(b, a))", sum, SIGNED(scalar_at(shader, instruction, 2)));
    return datum_one(shader, type, sum.id);
}

bool lower_arithmetic(Shader *shader, const Instruction *instruction, Datum *result)
{
    SpvOp op = instruction->op;
    const Row *row = op < COUNT_OF(ROWS) && ROWS[op].formula           ? &ROWS[op]
                     : op >= SpvOpIAddCarry && op <= SpvOpSMulExtended ? &PAIRS[op - SpvOpIAddCarry]
                                                                       : nullptr;
    if (row && type_of(shader, instruction->type)->definition->op > SpvOpTypeStruct)
        *result = shader_unsupported(shader, instruction, "a cooperative matrix");
    else if (row)
        *result = lower_lanewise(shader, instruction, 0, row->sign, row->formula);
    else if (op >= SpvOpVectorTimesMatrix && op <= SpvOpDot)
        *result = multiply(shader, instruction);
    else if (op == SpvOpAny || op == SpvOpAll)
        *result = fold_bools(shader, instruction, op == SpvOpAny ? OP_OR : OP_AND);
    else if (op >= SpvOpSDot && op <= SpvOpSUDotAccSat)
        *result = integer_dot(shader, instruction);
    else
        return false;
    return true;
}
