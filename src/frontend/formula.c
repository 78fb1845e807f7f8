/* Parses a formula and emits its instructions in the same pass. Formulas are ours, so a malformed one is a bug. */
#include "frontend/formula.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/bits.h"

typedef struct {
    Formula *formula;
    Builder *builder;
    const char *at;
} Parser;

/* For a float, `real` is the operation, or FCMP's outcomes for a comparison. A longer spelling comes first. */
typedef struct {
    const char *spelling;
    uint8_t precedence, with_sign, without_sign, real;
    bool swaps;
} Infix;

static const Infix INFIXES[] = {
    {"<<", 6, OP_SHL, OP_SHL, 0, false},
    {">>", 6, OP_ASHR, OP_LSHR, 0, false},
    {"<=", 5, OP_SLE, OP_ULE, FCMP_LESS | FCMP_EQUAL, false},
    {">=", 5, OP_SLE, OP_ULE, FCMP_LESS | FCMP_EQUAL, true},
    {"==", 4, OP_EQ, OP_EQ, FCMP_EQUAL, false},
    {"!=", 4, OP_NE, OP_NE, FCMP_LESS | FCMP_GREATER | FCMP_UNORDERED, false},
    {"<", 5, OP_SLT, OP_ULT, FCMP_LESS, false},
    {">", 5, OP_SLT, OP_ULT, FCMP_LESS, true},
    {"*", 8, OP_MUL, OP_MUL, OP_FMUL, false},
    {"/", 8, OP_SDIV, OP_UDIV, OP_FDIV, false},
    {"%", 8, OP_SREM, OP_UREM, 0, false},
    {"+", 7, OP_ADD, OP_ADD, OP_FADD, false},
    {"-", 7, OP_SUB, OP_SUB, OP_FSUB, false},
    {"&", 3, OP_AND, OP_AND, 0, false},
    {"^", 2, OP_XOR, OP_XOR, 0, false},
    {"|", 1, OP_OR, OP_OR, 0, false},
};

static ValueId real_constant(Builder *builder, double number, Type type)
{
    if (type == TYPE_F64)
        return build_const(builder, type, f64_bits(number));
    ValueId single = build_const(builder, TYPE_F32, f32_bits((float)number));
    return type == TYPE_F32 ? single : build_unary(builder, OP_FCONVERT, type, single);
}

static ValueId convert_to_real(Builder *builder, Operand operand, Type type)
{
    Type from = build_type(builder, operand.id);
    uint64_t bits;
    if (operand.is_literal && build_is_const(builder, operand.id, &bits)) {
        double number = (double)(int64_t)bits;
        if (from == TYPE_F64)
            memcpy(&number, &bits, sizeof number);
        return real_constant(builder, number, type);
    }
    if (from == TYPE_I1)
        return build_select(builder, operand.id, real_constant(builder, 1, type), real_constant(builder, 0, type));
    return build_unary(builder,
                       type_is_float(from)   ? OP_FCONVERT
                       : operand.is_unsigned ? OP_UTOF
                                             : OP_STOF,
                       type, operand.id);
}

Operand formula_convert(Formula *formula, Operand operand, Type type, bool is_unsigned)
{
    Builder *builder = formula->lowering->builder;
    Type from = build_type(builder, operand.id);
    ValueId id = operand.id;
    if (from == type)
        return (Operand){.id = id, .is_unsigned = is_unsigned};
    if (type_is_float(type))
        id = convert_to_real(builder, operand, type);
    else if (type_is_float(from))
        id = build_unary(builder, is_unsigned ? OP_FTOU : OP_FTOS, type, id);
    else if (type == TYPE_PTR || from == TYPE_PTR)
        id = build_extract(builder, id, 0, type);
    else
        id = build_resize(builder, id, type, !operand.is_unsigned && from != TYPE_I1);
    return (Operand){.id = id, .is_unsigned = is_unsigned};
}

/* Of two operands, the one that ranks higher gives its type to both. */
static unsigned rank(const Builder *builder, Operand operand)
{
    Type type = build_type(builder, operand.id);
    if (type == TYPE_I1)
        return 0;
    return 2 * (operand.is_literal ? 1U + type_is_float(type) : 2 + type) + operand.is_unsigned;
}

void formula_unify(Formula *formula, Operand *a, Operand *b)
{
    const Builder *builder = formula->lowering->builder;
    Operand higher = rank(builder, *a) >= rank(builder, *b) ? *a : *b;
    *a = formula_convert(formula, *a, build_type(builder, higher.id), higher.is_unsigned);
    *b = formula_convert(formula, *b, build_type(builder, higher.id), higher.is_unsigned);
    a->is_literal = b->is_literal = higher.is_literal;
}

static Operand apply_infix(Formula *formula, const Infix *infix, Operand a, Operand b)
{
    Builder *builder = formula->lowering->builder;
    Type type = build_type(builder, a.id);
    if (type == TYPE_PTR && infix->with_sign == OP_ADD)
        return (Operand){.id = build_binary(builder, OP_PTRADD, a.id, formula_convert(formula, b, TYPE_I64, false).id)};
    if ((infix->with_sign == OP_SHL || infix->with_sign == OP_ASHR) && !a.is_literal && type != TYPE_I1)
        b = formula_convert(formula, b, type, true);
    else
        formula_unify(formula, &a, &b);
    bool compares = infix->with_sign >= OP_EQ;
    Inst inst = {
        .op = a.is_unsigned ? infix->without_sign : infix->with_sign,
        .type = compares ? TYPE_I1 : build_type(builder, a.id),
        .args = {infix->swaps ? b.id : a.id, infix->swaps ? a.id : b.id},
    };
    if (type_is_float(build_type(builder, a.id))) {
        assert(infix->real);
        inst.op = compares ? OP_FCMP : infix->real;
        inst.sub = compares ? infix->real : 0;
    }
    return (Operand){build_inst(builder, inst), a.is_unsigned, a.is_literal && !compares};
}

Operand formula_literal(Builder *builder, uint64_t number)
{
    return (Operand){.id = build_const(builder, TYPE_I64, number), .is_literal = true};
}

Operand formula_truth(Formula *formula, Operand operand)
{
    Builder *builder = formula->lowering->builder;
    Type type = build_type(builder, operand.id);
    return (Operand){.id = build_binary(builder, OP_NE, operand.id, build_const(builder, type, 0))};
}

static bool accept(Parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " ");
    if (!starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static void expect(Parser *parser, const char *token)
{
    if (!accept(parser, token))
        assert(!"a formula is malformed");
}

static Operand parse_choice(Parser *parser);
static Operand parse_sequence(Parser *parser);

static Operand parse_number(Parser *parser)
{
    char *end;
    uint64_t number = strtoull(parser->at, &end, 0);
    if (*end == '.') {
        double real = strtod(parser->at, &end);
        parser->at = end;
        return (Operand){.id = real_constant(parser->builder, real, TYPE_F64), .is_literal = true};
    }
    parser->at = end;
    return formula_literal(parser->builder, number);
}

/* `if(condition, effect)`: the one construct that branches. */
static Operand parse_if(Parser *parser)
{
    ValueId condition = formula_truth(parser->formula, parse_sequence(parser)).id;
    BlockId then = build_block(parser->builder), after = build_block(parser->builder);
    build_branch(parser->builder, condition, then, after);
    build_enter(parser->builder, then);
    expect(parser, ",");
    parse_sequence(parser);
    expect(parser, ")");
    build_jump(parser->builder, after);
    build_enter(parser->builder, after);
    return (Operand){};
}

static Operand parse_name(Parser *parser)
{
    char name[32] = {};
    size_t length = 0;
    while (isalnum((unsigned char)*parser->at) || *parser->at == '_')
        name[length++] = *parser->at++;
    assert(length);
    if (length == 1) {
        Operand *variable = &parser->formula->variables[name[0] - 'a'];
        if (accept(parser, ":="))
            *variable = parse_choice(parser);
        return *variable;
    }
    Operand arguments[MAX_FORMULA_ARGUMENTS] = {};
    uint32_t count = 0;
    if (accept(parser, "(")) {
        if (strcmp(name, "if") == 0)
            return parse_if(parser);
        do
            arguments[count++] = parse_sequence(parser);
        while (accept(parser, ","));
        expect(parser, ")");
    }
    return formula_apply(parser->formula, name, arguments, count);
}

static Operand parse_unary(Parser *parser)
{
    Builder *builder = parser->builder;
    if (accept(parser, "(")) {
        Operand inner = parse_sequence(parser);
        expect(parser, ")");
        return inner;
    }
    char sign = *parser->at;
    if (sign != '-' && sign != '~' && sign != '!')
        return isdigit((unsigned char)sign) ? parse_number(parser) : parse_name(parser);
    parser->at++;
    Operand operand = parse_unary(parser);
    if (sign == '!')
        operand = formula_truth(parser->formula, operand);
    Type type = build_type(builder, operand.id);
    if (sign != '-')
        operand.id = build_binary(builder, OP_XOR, operand.id, build_const(builder, type, UINT64_MAX));
    else if (type_is_float(type))
        operand.id = build_unary(builder, OP_FNEG, type, operand.id);
    else
        operand.id = build_binary(builder, OP_SUB, build_const(builder, type, 0), operand.id);
    return operand;
}

static Operand parse_binary(Parser *parser, unsigned above)
{
    Operand left = parse_unary(parser);
    for (;;) {
        parser->at += strspn(parser->at, " ");
        const Infix *infix = INFIXES;
        while (infix < INFIXES + COUNT_OF(INFIXES) && !starts_with(parser->at, infix->spelling))
            infix++;
        if (infix == INFIXES + COUNT_OF(INFIXES) || infix->precedence <= above)
            return left;
        parser->at += strlen(infix->spelling);
        left = apply_infix(parser->formula, infix, left, parse_binary(parser, infix->precedence));
    }
}

/* Both sides of `?:` are evaluated. */
static Operand parse_choice(Parser *parser)
{
    Operand condition = parse_binary(parser, 0);
    if (!accept(parser, "?"))
        return condition;
    Operand if_true = parse_choice(parser);
    expect(parser, ":");
    Operand if_false = parse_choice(parser);
    formula_unify(parser->formula, &if_true, &if_false);
    if_true.id = build_select(parser->builder, formula_truth(parser->formula, condition).id, if_true.id, if_false.id);
    return if_true;
}

static Operand parse_sequence(Parser *parser)
{
    Operand last;
    do
        last = parse_choice(parser);
    while (accept(parser, ";"));
    return last;
}

Operand formula_evaluate(Formula *formula, const char *text)
{
    Parser parser = {formula, formula->lowering->builder, text};
    Operand result = parse_sequence(&parser);
    assert(!*parser.at);
    return result;
}
