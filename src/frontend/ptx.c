/* Lowers an inline PTX statement. Its operands and registers are variables that hold bits. */
#include "frontend/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "ir/bits.h"

/* With floats, these only compute, so what has no row is some function of its operands. */
static const char FLOAT_ARITHMETIC[] =
    "add sub mul mad fma div abs neg min max rcp sqrt rsqrt ex2 lg2 sin cos tanh copysign cvt set setp testp slct";

typedef struct {
    const char *name;
    Type type;
    ValueId variable;
    ValueId constant; /* of an "n" operand, which must be known as it is lowered; else 0 */
} Register;

typedef struct {
    const char *name;
    BlockId block;
    bool placed;
} Label;

typedef struct {
    Lowering *lowering;
    Builder *builder;
    VEC(Register) registers; /* the statement's operands come first */
    VEC(uint32_t) scopes;    /* how many registers there were as each opened */
    VEC(Label) labels;
    const PtxStatement *statement;
    const char *name; /* of the instruction, for as long as the kernel lives */
    bool failed;
} Assembly;

static Register *declare(Assembly *assembly, const char *name, Type type)
{
    type = integer_type(type_bits(type));
    VEC_PUSH(&assembly->lowering->scratch, assembly->registers,
             (Register){name, type, build_variable(assembly->builder, type), 0});
    return &assembly->registers.items[assembly->registers.count - 1];
}

static const Register *find_register(const Assembly *assembly, const char *name)
{
    for (uint32_t i = assembly->registers.count; i-- > 0;)
        if (strcmp(assembly->registers.items[i].name, name) == 0)
            return &assembly->registers.items[i];
    return nullptr;
}

static Formula new_formula(const Assembly *assembly, Type result)
{
    return (Formula){.lowering = assembly->lowering, .name = assembly->name, .result = result};
}

/* `0f` and `0d` give the bits of a float. */
static ValueId read_number(Assembly *assembly, const char *word, Type type)
{
    Formula formula = new_formula(assembly, type);
    bool is_bits = words_match("0f* 0F* 0d* 0D*", word);
    char *end;
    uint64_t bits = is_bits ? strtoull(word + 2, &end, 16) : strtoull(word, &end, 0);
    if (*end == '.') {
        bits = f64_bits(strtod(word, &end));
        assembly->failed |= !type_is_float(type);
        return formula_convert(&formula, (Operand){.id = build_const(assembly->builder, TYPE_F64, bits)}, type, false)
            .id;
    }
    assembly->failed |= (*end && strcmp(end, "U") != 0) ||
                        (type_is_float(type) && bits && (!is_bits || 4 * strlen(word + 2) != type_bits(type)));
    return build_const(assembly->builder, type, bits);
}

/* A VOID `type` asks for the register's own. */
static ValueId read_part(Assembly *assembly, const char *word, Type type)
{
    const Register *found = find_register(assembly, word);
    if (found && found->constant && type > TYPE_I1 && type <= TYPE_I64)
        return build_resize(assembly->builder, found->constant, type, true);
    if (found)
        return build_extract(assembly->builder, build_load(assembly->builder, found->type, found->variable), 0,
                             type ? type : found->type);
    type = type ? type : TYPE_I64;
    if (isdigit((unsigned char)word[word[0] == '-']))
        return read_number(assembly, word, type);
    const char *special = ptx_special_register(word);
    assembly->failed |= !special;
    Formula formula = new_formula(assembly, integer_type(type_bits(type)));
    formula.name = arena_strdup(assembly->lowering->module->arena, word);
    return build_extract(assembly->builder, formula_evaluate(&formula, special ? special : "0").id, 0, type);
}

/* A 32-bit address is one in shared memory, extended. What is added to it is signed. */
static ValueId read_address(Assembly *assembly, const PtxOperand *operand)
{
    Builder *builder = assembly->builder;
    assembly->failed |= !operand->is_address;
    ValueId address = build_extract(builder, read_part(assembly, operand->parts.items[0], TYPE_VOID), 0, TYPE_PTR);
    for (uint32_t i = 1; i < operand->parts.count; i++) {
        ValueId offset = build_resize(builder, read_part(assembly, operand->parts.items[i], TYPE_VOID), TYPE_I64, true);
        address = build_binary(builder, OP_PTRADD, address, offset);
    }
    return address;
}

/* A vector that stands for one scalar is its parts, packed. */
static ValueId read_scalar(Assembly *assembly, const PtxOperand *operand, Type type)
{
    ValueId parts[8];
    uint32_t count = operand->parts.count;
    if (count == 1 && !operand->is_address) {
        ValueId value = read_part(assembly, operand->parts.items[0], type);
        assembly->failed |= operand->is_negated && build_type(assembly->builder, value) != TYPE_I1;
        return operand->is_negated && !assembly->failed
                   ? build_binary(assembly->builder, OP_XOR, value, build_const(assembly->builder, TYPE_I1, 1))
                   : value;
    }
    Type part = integer_type(type_bits(type) / count);
    if (!operand->is_vector || count > COUNT_OF(parts) || part < TYPE_I8) {
        assembly->failed = true;
        return build_undef(assembly->builder, type ? type : TYPE_I64);
    }
    for (uint32_t i = 0; i < count; i++)
        parts[i] = read_part(assembly, operand->parts.items[i], part);
    return build_reinterpret(assembly->builder, parts, count, 0, type);
}

/* A register that is wider than the value gets it extended. */
static void write_part(Assembly *assembly, const char *word, Operand value)
{
    const Register *found = find_register(assembly, word);
    assembly->failed |= (!found && strcmp(word, "_") != 0) || !value.id;
    if (!found || !value.id)
        return;
    Type type = build_type(assembly->builder, value.id);
    ValueId bits = build_extract(assembly->builder, value.id, 0, integer_type(type_bits(type)));
    bool is_signed = !value.is_unsigned && type > TYPE_I1 && type <= TYPE_I64;
    build_store(assembly->builder, found->variable, build_resize(assembly->builder, bits, found->type, is_signed));
}

static void write_scalar(Assembly *assembly, const PtxOperand *operand, Operand value, Operand second)
{
    uint32_t count = operand->parts.count;
    if (!operand->is_vector) {
        for (uint32_t i = 0; i < count; i++)
            write_part(assembly, operand->parts.items[i], i ? second : value);
        return;
    }
    unsigned width = type_bits(build_type(assembly->builder, value.id)) / count;
    assembly->failed |= !integer_type(width);
    for (uint32_t i = 0; i < count && !assembly->failed; i++)
        write_part(assembly, operand->parts.items[i],
                   (Operand){.id = build_extract(assembly->builder, value.id, i * width, integer_type(width)),
                             .is_unsigned = true});
}

typedef struct {
    const PtxType *first, *last;
    bool has_float, has_inexact;
    uint32_t lanes;
} Typing;

static Typing typing_of(const PtxStatement *statement)
{
    Typing typing = {.lanes = 1};
    VEC_EACH (word, statement->words) {
        const PtxType *type = ptx_find_type(*word);
        if (words_match("v2 v4 v8 x2 x4", *word))
            typing.lanes = (*word)[1] - '0';
        if (!type)
            continue;
        typing.first = typing.first ? typing.first : type;
        typing.last = type;
        typing.has_inexact |= type->is_inexact;
        typing.has_float |= type->is_inexact || type_is_float(type->type);
    }
    if (!typing.first)
        typing.first = typing.last = ptx_find_type("b32");
    return typing;
}

static void set_ordering(Formula *formula, const Assembly *assembly)
{
    const PtxStatement *statement = assembly->statement;
    Order order = (ptx_has_word(statement, "acquire acq_rel") ? ORDER_ACQUIRE : 0) |
                  (ptx_has_word(statement, "release acq_rel") ? ORDER_RELEASE : 0);
    Scope scope = ptx_has_word(statement, "cta") ? SCOPE_GROUP : SCOPE_DEVICE;
    Lowering *lowering = assembly->lowering;
    if (!lowering->carry_flag)
        lowering->carry_flag = build_variable(assembly->builder, TYPE_I32);
    formula->variables['r' - 'a'].id = build_const(assembly->builder, TYPE_I32, order);
    formula->variables['s' - 'a'].id = build_const(assembly->builder, TYPE_I32, scope);
    formula->variables['k' - 'a'].id = lowering->carry_flag;
}

static Operand read_source(Assembly *assembly, char code, const PtxOperand *operand, Typing typing, uint32_t lane)
{
    if (code == 'm')
        return (Operand){.id = build_offset(assembly->builder, read_address(assembly, operand),
                                            lane * type_bits(typing.first->type) / 8)};
    if (code != 't')
        return (Operand){.id = read_scalar(assembly, operand,
                                           code == 'w'   ? TYPE_I32
                                           : code == 'p' ? TYPE_I1
                                                         : TYPE_VOID),
                         .is_unsigned = true};
    ValueId value = typing.lanes > 1 ? read_part(assembly, operand->parts.items[lane], typing.last->type)
                                     : read_scalar(assembly, operand, typing.last->type);
    if (typing.has_inexact && ptx_has_word(assembly->statement, "atom red"))
        value = build_inst(assembly->builder, (Inst){.op = OP_ANY, .type = typing.last->type});
    return (Operand){.id = value, .is_unsigned = typing.last->is_unsigned};
}

/* Real PTX has passed ptxas, but what we are given may not have: a formula must never meet types that it cannot take.
 */
static bool is_well_formed(const PtxStatement *statement, const PtxRow *row, Typing typing)
{
    for (uint32_t i = 0; row->operands[i]; i++)
        if (typing.lanes > 1 && strchr("dt", row->operands[i]) &&
            statement->operands.items[i].parts.count != typing.lanes)
            return false;
    const char *name = statement->words.items[0];
    bool is_float = type_is_float(typing.last->type), is_plain = strcmp(row->opcode, name) == 0;
    if (typing.last->type == TYPE_I1)
        return words_match("mov and or xor not vote bar barrier", name);
    if (is_float)
        return words_match("mov selp setp cvt ld ldu st shfl", name) ||
               words_match("atom.add red.add atom.exch", row->opcode) ||
               (is_plain && words_match(FLOAT_ARITHMETIC, name));
    return !words_match("mad fma rcp sqrt rsqrt ex2 lg2 sin cos tanh cvt.*", row->opcode);
}

static void lower_row(Assembly *assembly, const PtxRow *row, Typing typing)
{
    const PtxOperand *operands = assembly->statement->operands.items;
    Formula formulas[8];
    for (uint32_t lane = 0; lane < typing.lanes; lane++) {
        Formula *formula = &formulas[lane];
        *formula = new_formula(assembly, typing.first->type);
        formula->is_volatile = ptx_has_word(assembly->statement, "volatile");
        formula->vector_bytes = typing.lanes > 1 ? typing.lanes * type_bits(typing.first->type) / 8 : 0;
        formula->component = lane;
        set_ordering(formula, assembly);
        for (uint32_t i = row->operands[0] == 'd'; row->operands[i]; i++)
            formula->variables[formula->argument_count++] =
                read_source(assembly, row->operands[i], &operands[i], typing, lane);
    }
    for (uint32_t lane = 0; lane < typing.lanes && !assembly->failed; lane++) {
        Operand result = formula_evaluate(&formulas[lane], row->formula);
        if (row->operands[0] != 'd')
            continue;
        if (words_match("cvt cvt.* ld*", row->opcode))
            result = formula_convert(&formulas[lane], result, typing.first->type, typing.first->is_unsigned);
        if (typing.lanes > 1)
            write_part(assembly, operands->parts.items[lane], result);
        else
            write_scalar(assembly, operands, result, formulas[lane].variables['p' - 'a']);
    }
}

/* Sets each register of the first operand to `text`, a formula of all the other operands' bits. */
static void lower_unknown_values(Assembly *assembly, const char *text)
{
    const PtxStatement *statement = assembly->statement;
    Formula formula = new_formula(assembly, TYPE_VOID);
    for (uint32_t i = 1; i < statement->operands.count && strcmp(text, "any") != 0; i++)
        VEC_EACH (part, statement->operands.items[i].parts) {
            assembly->failed |= formula.argument_count == MAX_FORMULA_ARGUMENTS;
            if (!assembly->failed)
                formula.variables[formula.argument_count++].id = read_part(assembly, *part,
                                                                           words_match("0f* 0F*", *part) ? TYPE_F32
                                                                           : strchr(*part, '.')          ? TYPE_F64
                                                                                                         : TYPE_VOID);
        }
    VEC_EACH (part, statement->operands.items[0].parts) {
        const Register *found = find_register(assembly, *part);
        formula.result = found ? found->type : TYPE_I32;
        write_part(assembly, *part, formula_evaluate(&formula, text));
        formula.component++;
    }
}

/* The whole warp takes part, and each of eight lanes for a matrix names a row of 16 bytes. The access counts as that
 * lane's. Values that come from other lanes are not followed. */
static void lower_matrix(Assembly *assembly, Typing typing)
{
    const PtxStatement *statement = assembly->statement;
    const char *name = statement->words.items[0];
    bool loads = strcmp(name, "ldmatrix") == 0, stores = strcmp(name, "stmatrix") == 0;
    Formula formula = new_formula(assembly, TYPE_I32);
    formula_evaluate(&formula, "ballot(0xffffffff, 1)");
    if (loads || stores) {
        assembly->failed |= !ptx_has_word(statement, "m8n8");
        ValueId row = read_address(assembly, &statement->operands.items[loads]);
        const char *text =
            arena_printf(&assembly->lowering->scratch, "if(lane < %u, %s)", 8 * typing.lanes,
                         loads ? "load(a); load(a + 4); load(a + 8); load(a + 12)"
                               : "store(a, any); store(a + 4, any); store(a + 8, any); store(a + 12, any)");
        formula.variables[0].id = row;
        formula_evaluate(&formula, text);
    }
    if (!stores)
        lower_unknown_values(assembly, "any");
}

/* `.reg .b32 t, r<4>;` */
static void declare_registers(Assembly *assembly, Typing typing)
{
    enum { MAX_NUMBERED = 1024 };
    assembly->failed |= typing.lanes > 1 || assembly->statement->words.count != 2 ||
                        !ptx_find_type(assembly->statement->words.items[1]);
    VEC_EACH (operand, assembly->statement->operands) {
        const char *name = operand->parts.items[0], *range = strchr(name, '<');
        if (!range)
            declare(assembly, name, typing.first->type);
        for (unsigned long i = 0; range && i < strtoul(range + 1, nullptr, 10) && i < MAX_NUMBERED; i++)
            declare(assembly, arena_printf(&assembly->lowering->scratch, "%.*s%lu", (int)(range - name), name, i),
                    typing.first->type);
    }
}

static Label *find_label(Assembly *assembly, const char *name)
{
    VEC_EACH (label, assembly->labels)
        if (strcmp(label->name, name) == 0)
            return label;
    VEC_PUSH(&assembly->lowering->scratch, assembly->labels, (Label){name, build_block(assembly->builder), false});
    return &assembly->labels.items[assembly->labels.count - 1];
}

static void lower_operation_of(Assembly *assembly, const PtxStatement *statement)
{
    const char *name = statement->words.items[0];
    Typing typing = typing_of(statement);
    const PtxRow *row = ptx_find_row(statement);
    bool only_computes = typing.has_float && words_match(FLOAT_ARITHMETIC, name) && statement->operands.count;
    if (strcmp(name, "reg") == 0) {
        declare_registers(assembly, typing);
    } else if (strcmp(name, "bra") == 0 && statement->operands.count == 1) {
        build_jump(assembly->builder, find_label(assembly, statement->operands.items[0].parts.items[0])->block);
        build_enter(assembly->builder, build_block(assembly->builder));
    } else if (words_match("mma ldmatrix stmatrix movmatrix", name) && statement->operands.count >= 2) {
        lower_matrix(assembly, typing);
    } else if (row && !(only_computes && typing.has_inexact) && is_well_formed(statement, row, typing)) {
        lower_row(assembly, row, typing);
    } else if (only_computes) {
        lower_unknown_values(assembly, "opaque");
    } else {
        assembly->failed = true;
    }
}

static void lower_statement(Assembly *assembly, const PtxStatement *statement)
{
    Builder *builder = assembly->builder;
    if (statement->kind == PTX_OPEN_SCOPE) {
        VEC_PUSH(&assembly->lowering->scratch, assembly->scopes, assembly->registers.count);
    } else if (statement->kind == PTX_CLOSE_SCOPE) {
        if (assembly->scopes.count)
            assembly->registers.count = assembly->scopes.items[--assembly->scopes.count];
    } else if (statement->kind == PTX_LABEL) {
        Label *label = find_label(assembly, statement->text);
        assembly->failed |= label->placed;
        if (label->placed)
            return;
        label->placed = true;
        build_jump(builder, label->block);
        build_enter(builder, label->block);
    } else if (statement->guard.parts.count) {
        BlockId then = build_block(builder), after = build_block(builder);
        build_branch(builder, read_scalar(assembly, &statement->guard, TYPE_I1), then, after);
        build_enter(builder, then);
        lower_operation_of(assembly, statement);
        build_jump(builder, after);
        build_enter(builder, after);
    } else {
        lower_operation_of(assembly, statement);
    }
}

/* Declares $0, $1 and so on. Outputs come first; an input whose constraint is a number shares that output's register.
 */
static void bind_operands(Assembly *assembly, LLVMValueRef call, const char *constraints)
{
    Lowering *lowering = assembly->lowering;
    const Layout *outputs = layout_of(lowering->module, LLVMTypeOf(call));
    uint32_t count = 0, inputs = 0;
    for (const char *at = constraints; *at && *at != '~' && !assembly->failed;
         at += strcspn(at, ","), at += *at == ',', count++) {
        const char *name = arena_printf(&lowering->scratch, "$%u", count);
        if (*at == '=' && at[1] != '*' && count < outputs->leaves.count) {
            declare(assembly, name, outputs->leaves.items[count].type);
            continue;
        }
        Values input = value_of(lowering, LLVMGetOperand(call, inputs++));
        assembly->failed |= input.count != 1 || *at == '=' || *at == '*';
        if (assembly->failed)
            return;
        Register *home = declare(assembly, name, build_type(assembly->builder, input.items[0]));
        if (isdigit((unsigned char)*at)) {
            *home = assembly->registers.items[strtoul(at, nullptr, 10)];
            home->name = name;
        }
        if (*at == 'n' && build_type(assembly->builder, input.items[0]) == home->type)
            home->constant = input.items[0];
        build_store(assembly->builder, home->variable, build_extract(assembly->builder, input.items[0], 0, home->type));
    }
}

static const char *copy_string(Arena *arena, const char *(*get)(LLVMValueRef, size_t *), LLVMValueRef code)
{
    size_t length;
    const char *text = get(code, &length);
    return arena_strndup(arena, text, length);
}

Values lower_asm(Lowering *lowering, LLVMValueRef call)
{
    Builder *builder = lowering->builder;
    LLVMValueRef code = LLVMGetCalledValue(call);
    Assembly assembly = {.lowering = lowering, .builder = builder};
    PtxStatements statements = {};
    if (!ptx_parse(&lowering->scratch, copy_string(&lowering->scratch, LLVMGetInlineAsmAsmString, code), &statements)) {
        const char *opcode = statements.items[statements.count - 1].text;
        return lower_unsupported(lowering, LLVMTypeOf(call), "the PTX instruction `%s`", opcode ? opcode : "");
    }
    bind_operands(&assembly, call, copy_string(&lowering->scratch, LLVMGetInlineAsmConstraintString, code));
    const Layout *outputs = layout_of(lowering->module, LLVMTypeOf(call));
    if (assembly.failed || assembly.registers.count < outputs->leaves.count)
        return lower_unsupported(lowering, LLVMTypeOf(call),
                                 "inline assembly with an operand that is not one register");
    /* No thread may enter a statement of which any part has no model, so the verdict on it comes first. */
    BlockId verdict = build_block(builder), body = build_block(builder), after = build_block(builder);
    build_jump(builder, verdict);
    build_enter(builder, body);
    for (uint32_t i = 0; i < statements.count && !assembly.failed; i++) {
        assembly.statement = &statements.items[i];
        if (assembly.statement->text)
            assembly.name = arena_strdup(lowering->module->arena, assembly.statement->text);
        lower_statement(&assembly, assembly.statement);
    }
    build_jump(builder, after);
    build_enter(builder, verdict);
    VEC_EACH (label, assembly.labels)
        assembly.failed |= !label->placed;
    if (assembly.failed)
        lower_unsupported(lowering, nullptr, "the PTX instruction `%s`", assembly.name);
    build_jump(builder, assembly.failed ? after : body);
    build_enter(builder, after);
    Values result = values_new(lowering, outputs->leaves.count);
    for (uint32_t i = 0; i < result.count; i++)
        result.items[i] = read_part(&assembly, assembly.registers.items[i].name, outputs->leaves.items[i].type);
    return result;
}
