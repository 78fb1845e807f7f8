/* A precondition is one of a few fixed phrases, or a C expression over the kernel's scalar parameters and the launch
 * sizes. Each operand is first widened to 64 bits. */
#include "project/precondition.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ir/graft.h"
#include "prove/divide.h"

enum { MOST_NESTING = 40, MOST_LENGTH = 1000 };

typedef struct {
    const Expr *expr; /* an I64, or an I1 */
    bool is_unsigned;
} Operand;

typedef struct {
    Arena *arena;
    Graft graft;
    Exprs exprs;
    Problem *problem;
    const char *at;
    const char *error;
    unsigned depth;
} Parser;

/* Longer spellings come before their prefixes. A comparison that `swaps` has its operands the other way round. */
static const struct {
    const char *spelling;
    uint8_t precedence, signed_op, unsigned_op;
    bool swaps;
} OPERATORS[] = {
    {"||", 1, OP_OR, OP_OR, false},   {"&&", 2, OP_AND, OP_AND, false},   {"|", 3, OP_OR, OP_OR, false},
    {"^", 4, OP_XOR, OP_XOR, false},  {"&", 5, OP_AND, OP_AND, false},    {"==", 6, OP_EQ, OP_EQ, false},
    {"!=", 6, OP_NE, OP_NE, false},   {"<<", 8, OP_SHL, OP_SHL, false},   {">>", 8, OP_ASHR, OP_LSHR, false},
    {"<=", 7, OP_SLE, OP_ULE, false}, {">=", 7, OP_SLE, OP_ULE, true},    {"<", 7, OP_SLT, OP_ULT, false},
    {">", 7, OP_SLT, OP_ULT, true},   {"+", 9, OP_ADD, OP_ADD, false},    {"-", 9, OP_SUB, OP_SUB, false},
    {"*", 10, OP_MUL, OP_MUL, false}, {"/", 10, OP_SDIV, OP_UDIV, false}, {"%", 10, OP_SREM, OP_UREM, false},
};
enum { LOOSEST_BITWISE = 3 };

/* The length of `word` if the text goes on with it, and not with a longer name; else 0. */
static size_t sees(Parser *parser, const char *word)
{
    size_t length = strlen(word);
    parser->at += strspn(parser->at, " \t");
    bool matches = length && strncmp(parser->at, word, length) == 0;
    return matches && !(text_in_name(word[length - 1]) && text_in_name(parser->at[length])) ? length : 0;
}

static bool take(Parser *parser, const char *word)
{
    size_t length = sees(parser, word);
    parser->at += length;
    return length;
}

static Operand number(Parser *parser, uint64_t value)
{
    return (Operand){expr_const(&parser->exprs, TYPE_I64, value), value > INT64_MAX};
}

static Operand fail(Parser *parser, const char *message)
{
    parser->error = parser->error ? parser->error : message;
    parser->at = "";
    return number(parser, 0);
}

static Operand expected(Parser *parser, const char *what)
{
    return fail(parser, *parser->at ? arena_printf(parser->arena, "expected %s at `%s`", what, parser->at)
                                    : arena_printf(parser->arena, "expected %s at its end", what));
}

static const Expr *as_number(Parser *parser, Operand operand)
{
    return expr_resize(&parser->exprs, operand.expr, TYPE_I64, false);
}

static const Expr *as_truth(Parser *parser, Operand operand)
{
    return expr_binary(&parser->exprs, OP_NE, as_number(parser, operand), number(parser, 0).expr);
}

/* The length of the param's name, in either form, if that comes next. Else 0. */
static size_t sees_param(Parser *parser, const Param *param)
{
    const char *by_offset = param_offset_name(parser->arena, param);
    return by_offset && sees(parser, by_offset) ? strlen(by_offset) : sees(parser, param->name);
}

/* The parameter with the longest name that the text goes on with, or nullptr. */
static const Param *take_param(Parser *parser)
{
    const Param *best = nullptr;
    size_t longest = 0;
    VEC_EACH (param, parser->graft.kernel.params) {
        size_t length = sees_param(parser, param);
        best = length > longest ? param : best;
        longest = length > longest ? length : longest;
    }
    parser->at += longest;
    return best;
}

static const Expr *param_expr(Parser *parser, const Param *param)
{
    return expr_param(&parser->exprs, param->type, (uint32_t)(param - parser->graft.kernel.params.items));
}

static const Expr *take_launch_size(Parser *parser)
{
    static const char *const VECTORS[][2] = {
        {"blockDim", "gridDim"}, {"gl_WorkGroupSize", "gl_NumWorkGroups"}, {"numthreads", "groups"}};
    static const char *const FUNCTIONS[] = {"get_local_size", "get_num_groups"};
    for (unsigned d = 0; d < 3; d++) {
        const Expr *sizes[2];
        for (int of_grid = 0; of_grid < 2; of_grid++) {
            const Expr *size =
                expr_special(&parser->exprs, TYPE_I32, of_grid ? SPECIAL_NUM_GROUPS : SPECIAL_LOCAL_SIZE, d);
            sizes[of_grid] = expr_resize(&parser->exprs, size, TYPE_I64, false);
            bool found = take(parser, arena_printf(parser->arena, "%s(%u)", FUNCTIONS[of_grid], d));
            for (size_t i = 0; i < COUNT_OF(VECTORS) && !found; i++)
                found = take(parser, arena_printf(parser->arena, "%s.%c", VECTORS[i][of_grid], "xyz"[d]));
            if (found)
                return sizes[of_grid];
        }
        if (take(parser, arena_printf(parser->arena, "get_global_size(%u)", d)))
            return expr_binary(&parser->exprs, OP_MUL, sizes[0], sizes[1]);
    }
    return nullptr;
}

static Operand parse_name(Parser *parser)
{
    const Expr *size = take_launch_size(parser);
    if (size)
        return (Operand){size, false};
    const Param *param = take_param(parser);
    if (param && param->type > TYPE_I64)
        return fail(parser, arena_printf(parser->arena, "`%s` is no integer", param->name));
    if (param)
        return (Operand){expr_resize(&parser->exprs, param_expr(parser, param), TYPE_I64,
                                     !param->is_unsigned && param->type != TYPE_I1),
                         param->is_unsigned && param->type == TYPE_I64};
    size_t length = 0;
    while (text_in_name(parser->at[length]) || (length && parser->at[length] == '.'))
        length++;
    return length ? fail(parser, arena_printf(parser->arena,
                                              "`%.*s` is neither a parameter that the kernel uses nor a launch size",
                                              (int)length, parser->at))
                  : expected(parser, "a name or a number");
}

static Operand parse_choice(Parser *parser);

static Operand parse_operand(Parser *parser)
{
    Exprs *exprs = &parser->exprs;
    Operand result;
    if (++parser->depth > MOST_NESTING)
        return fail(parser, "it is nested too deeply");
    if (take(parser, "!")) {
        result = (Operand){expr_not(exprs, as_truth(parser, parse_operand(parser))), false};
    } else if (take(parser, "-")) {
        result = parse_operand(parser);
        result.expr = expr_binary(exprs, OP_SUB, number(parser, 0).expr, as_number(parser, result));
    } else if (take(parser, "(")) {
        result = parse_choice(parser);
        result = take(parser, ")") ? result : expected(parser, "`)`");
    } else if (isdigit((unsigned char)*parser->at)) {
        char *end;
        errno = 0;
        result = number(parser, strtoull(parser->at, &end, 0));
        parser->at = end;
        result = errno ? fail(parser, "a number does not fit in 64 bits") : result;
    } else if (sees(parser, "true") || sees(parser, "false")) {
        result = number(parser, *parser->at == 't');
        parser->at += strlen(*parser->at == 't' ? "true" : "false");
    } else {
        result = parse_name(parser);
    }
    parser->depth--;
    return result;
}

static Operand parse_binary(Parser *parser, unsigned least)
{
    Operand left = parse_operand(parser);
    for (;;) {
        size_t i = 0;
        while (i < COUNT_OF(OPERATORS) && !sees(parser, OPERATORS[i].spelling))
            i++;
        if (i == COUNT_OF(OPERATORS) || OPERATORS[i].precedence < least)
            return left;
        take(parser, OPERATORS[i].spelling);
        Operand right = parse_binary(parser, OPERATORS[i].precedence + 1U);
        const Expr *(*convert)(Parser *, Operand) = OPERATORS[i].precedence < LOOSEST_BITWISE ? as_truth : as_number;
        const Expr *a = convert(parser, left), *b = convert(parser, right);
        bool is_unsigned = left.is_unsigned || right.is_unsigned, swaps = OPERATORS[i].swaps;
        Op op = is_unsigned ? OPERATORS[i].unsigned_op : OPERATORS[i].signed_op;
        if (op >= OP_UDIV && op <= OP_SREM && expr_is(b, 0))
            return fail(parser, "it divides by zero");
        left.expr = expr_binary(&parser->exprs, op, swaps ? b : a, swaps ? a : b);
        left.is_unsigned = is_unsigned && left.expr->type != TYPE_I1;
    }
}

static Operand parse_choice(Parser *parser)
{
    Operand condition = parse_binary(parser, 1);
    if (!take(parser, "?"))
        return condition;
    Operand if_true = parse_choice(parser),
            if_false = take(parser, ":") ? parse_choice(parser) : expected(parser, "`:`");
    return (Operand){expr_select(&parser->exprs, as_truth(parser, condition), as_number(parser, if_true),
                                 as_number(parser, if_false)),
                     if_true.is_unsigned || if_false.is_unsigned};
}

static const Expr *parse_condition(Parser *parser)
{
    Operand operand = parse_choice(parser);
    if (take(parser, "is false"))
        return expr_not(&parser->exprs, as_truth(parser, operand));
    if (take(parser, "is true") || !take(parser, "is a power of two"))
        return as_truth(parser, operand);
    const Expr *value = as_number(parser, operand), *any = expr_const(&parser->exprs, TYPE_I1, 0);
    unsigned bits = type_bits(value->count == 1 ? value->args[0]->type : value->type);
    for (unsigned bit = 0; bit < bits && bit < 63; bit++)
        any = expr_binary(&parser->exprs, OP_OR, any,
                          expr_binary(&parser->exprs, OP_EQ, value, number(parser, UINT64_C(1) << bit).expr));
    return any;
}

/* False, with an error, unless the name of a buffer comes next. */
static bool take_buffer(Parser *parser, ObjectId *buffer)
{
    const Kernel *kernel = &parser->graft.kernel;
    size_t longest = 0;
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (kernel->objects.items[id].space >= SPACE_GLOBAL && sees(parser, kernel->objects.items[id].name) > longest) {
            longest = strlen(kernel->objects.items[id].name);
            *buffer = id;
        }
    VEC_EACH (param, kernel->params)
        if (param->type == TYPE_PTR && sees_param(parser, param) > longest) {
            longest = sees_param(parser, param);
            *buffer = param->object;
        }
    parser->at += longest;
    if (!longest)
        expected(parser, "the name of a buffer");
    return longest;
}

/* The number of the integer param that comes next, or 0 with an error. */
static uint32_t take_integer_param(Parser *parser)
{
    const Param *param = take_param(parser);
    if (param && param->type != TYPE_PTR && !type_is_float(param->type))
        return (uint32_t)(param - parser->graft.kernel.params.items);
    expected(parser, "the name of an integer parameter");
    return 0;
}

static void parse_strides(Parser *parser, const char *text)
{
    StatedContents stated = {.kind = STATED_APART, .text = text};
    if (take_buffer(parser, &stated.object) && !take(parser, "do not overlap:"))
        expected(parser, "`do not overlap:`");
    do {
        uint32_t param = take_integer_param(parser);
        if (param >= MOST_STRIDE_PARAMS)
            fail(parser, "a stride must be among the kernel's first 64 scalars");
        stated.strides |= UINT64_C(1) << param % MOST_STRIDE_PARAMS;
    } while (take(parser, ","));
    VEC_PUSH(parser->arena, parser->problem->contents, stated);
}

static void parse_contents(Parser *parser, const char *text)
{
    StatedContents stated = {.text = text};
    if (!take_buffer(parser, &stated.object))
        return;
    if (take(parser, "are below")) {
        stated.kind = STATED_BELOW;
        stated.bound = take_integer_param(parser);
    } else if (take(parser, "are distinct")) {
        stated.kind = STATED_DISTINCT;
    } else if (take(parser, "never decrease")) {
        stated.kind = STATED_SORTED;
    } else {
        stated.kind = sees(parser, "are at least") ? STATED_AT_LEAST : STATED_AT_MOST;
        const Expr *bound =
            take(parser, "are at least") || take(parser, "are at most")
                ? as_number(parser, parse_choice(parser))
                : expected(parser, "`are distinct`, `never decrease`, `are below`, `are at least` or `are at most`")
                      .expr;
        if (bound->op != OP_CONST)
            fail(parser, "the bound must be a number");
        stated.bound = (int64_t)bound->imm;
    }
    VEC_PUSH(parser->arena, parser->problem->contents, stated);
}

/* False unless the text starts with a pointer's name. */
static bool parse_pointer(Parser *parser, const char *text)
{
    const char *start = parser->at;
    const Param *pointer = take_param(parser), *other = nullptr;
    if (!pointer || pointer->type != TYPE_PTR) {
        parser->at = start;
        return false;
    }
    Graft *graft = &parser->graft;
    Object *object = &graft->kernel.objects.items[pointer->object];
    const Expr *null = expr_const(&parser->exprs, TYPE_PTR, 0), *holds = nullptr;
    if (take(parser, "is read-only"))
        object->read_only = true;
    else if (take(parser, "is write-only"))
        object->write_only = true;
    else if (take(parser, "!=") && take(parser, "0"))
        holds = expr_binary(&parser->exprs, OP_NE, param_expr(parser, pointer), null);
    else if (take(parser, "==") && (other = take_param(parser)) && other->type == TYPE_PTR)
        holds = expr_binary(&parser->exprs, OP_EQ, param_expr(parser, pointer), param_expr(parser, other));
    else
        fail(parser, "a pointer may be followed by `!= 0`, `== OTHER`, `is read-only` or `is write-only`");
    if (holds)
        graft_assume(graft, graft_value(graft, holds), 0, text);
    return true;
}

/* The prover takes all such divisions on trust or none, so the list must name each that the kernel has. */
static void parse_fast_divisions(Parser *parser, const char *text)
{
    Exprs *exprs = &parser->exprs;
    const Kernel *kernel = &parser->graft.kernel;
    const Param *params = kernel->params.items;
    const Expr *positive = expr_const(exprs, TYPE_I1, 1);
    VEC_EACH (inst, kernel->insts) {
        FastDivision fast = find_fast_division(kernel, inst);
        if (!fast.dividend)
            continue;
        const char *pair =
            arena_printf(parser->arena, "(%s, %s)", params[fast.multiplier].name, params[fast.shift].name);
        const char *entry = arena_printf(parser->arena, "%s by %s", pair, params[fast.divisor].name);
        const char *found = strstr(parser->at, entry);
        if (!fast.has_divisor)
            fail(parser, arena_printf(parser->arena, "the kernel is not given the divisor of %s", pair));
        else if (!found || text_in_name(found[strlen(entry)]))
            fail(parser, arena_printf(parser->arena, "the list lacks `%s`", entry));
        else
            positive =
                expr_binary(exprs, OP_AND, positive,
                            expr_binary(exprs, params[fast.divisor].is_unsigned ? OP_ULT : OP_SLT,
                                        expr_const(exprs, TYPE_I32, 0), param_expr(parser, &params[fast.divisor])));
    }
    parser->at = "";
    parser->problem->divides_fast = true;
    graft_assume(&parser->graft, graft_value(&parser->graft, positive), 0, text);
}

static void parse_precondition(Parser *parser, const char *text)
{
    parser->at = text;
    if (strlen(text) > MOST_LENGTH)
        fail(parser, "it is too long");
    else if (take(parser, "the values loaded from") || take(parser, "the values in"))
        parse_contents(parser, text);
    else if (take(parser, "the strides of"))
        parse_strides(parser, text);
    else if (take(parser, "each multiplier and shift divides:"))
        parse_fast_divisions(parser, text);
    else if (!parse_pointer(parser, text))
        graft_assume(&parser->graft, graft_value(&parser->graft, parse_condition(parser)), 0, text);
    if (parser->at[strspn(parser->at, " \t")])
        expected(parser, "an operator");
}

Misreading preconditions_apply(Arena *arena, Strings texts, const Kernel **kernel, Problem *problem)
{
    if (!texts.count)
        return (Misreading){};
    Parser parser = {
        .arena = arena, .graft = graft_start(arena, *kernel), .exprs = {.arena = arena}, .problem = problem};
    problem->contents.capacity = problem->contents.count;
    for (uint32_t i = 0; i < texts.count; i++) {
        parse_precondition(&parser, texts.items[i]);
        if (parser.error)
            return (Misreading){parser.error, i};
    }
    parser.graft.kernel.derivation.preconditions = texts;
    *kernel = graft_finish(&parser.graft);
    return (Misreading){};
}
