/* Calls: to functions with a body, to built-ins, to functions without either, and through pointers. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/builtins.h"

/* What a function's name says of it. */
typedef struct {
    const char *name;
    const Builtin *row; /* may be nullptr */
    bool is_reserved;   /* its name is the implementation's, so it is no user's function */
    Declared declared[MAX_FORMULA_ARGUMENTS];
} Callee;

LLVMTypeRef parameter_pointee(LLVMValueRef function, unsigned index, const char *attribute)
{
    if (!LLVMGetAttributeCountAtIndex(function, index + 1))
        return nullptr;
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, strlen(attribute));
    LLVMAttributeRef found = LLVMGetEnumAttributeAtIndex(function, index + 1, kind);
    return found ? LLVMGetTypeAttributeValue(found) : nullptr;
}

static const char *skip_identifier(const char *at)
{
    char *start;
    size_t length = strtoul(at, &start, 10);
    return start + strnlen(start, length);
}

/* Reads one Itanium-mangled parameter. A back-reference counts as the first parameter's type, which it is in the
 * built-ins whose meaning depends on it. */
static const char *parse_declared(const char *at, Declared *declared, Declared first)
{
    static const char codes[] = "cahstijlmxyfdb";
    static const Type types[] = {TYPE_I8,  TYPE_I8,  TYPE_I8,  TYPE_I16, TYPE_I16, TYPE_I32, TYPE_I32,
                                 TYPE_I64, TYPE_I64, TYPE_I64, TYPE_I64, TYPE_F32, TYPE_F64, TYPE_I8};
    *declared = (Declared){.lanes = 1};
    while (*at && strchr("PKVRrUI", *at))
        at = *at == 'U' ? skip_identifier(at + 1) : at + 1;
    if (starts_with(at, "Dv")) {
        char *end;
        declared->lanes = strtoul(at + 2, &end, 10);
        at = end + (*end == '_');
    }
    if (isdigit((unsigned char)*at))
        return skip_identifier(at);
    if (*at == 'S' || *at == 'T') {
        *declared = first;
        return at + strcspn(at, "_") + (strchr(at, '_') != nullptr);
    }
    if (starts_with(at, "Dh")) {
        declared->scalar = TYPE_F16;
        return at + 2;
    }
    if (*at && strchr(codes, *at)) {
        declared->scalar = types[strchr(codes, *at) - codes];
        declared->is_unsigned = strchr("htjmyb", *at) != nullptr;
    }
    return at + (*at != 0);
}

/* Every parameter of a template counts as having the type of its first template argument. */
static void parse_parameters(const char *at, Declared *declared)
{
    bool is_template = *at == 'I';
    for (uint32_t i = 0; i < MAX_FORMULA_ARGUMENTS; i++)
        if (is_template && i)
            declared[i] = declared[0];
        else
            at = parse_declared(at, &declared[i], declared[0]);
}

static const Builtin *find_row(const Builtin *table, const char *name)
{
    for (const Builtin *row = table; row->names; row++)
        if (words_match(row->names, name))
            return row;
    return nullptr;
}

/* `sinf` is the row of `sin`. */
static const Builtin *find_cuda_row(Arena *arena, const char *name)
{
    const Builtin *row = find_row(CUDA_BUILTINS, name);
    if (!row)
        row = find_row(MATH_BUILTINS, name);
    size_t length = strlen(name);
    if (!row && length > 1 && name[length - 1] == 'f')
        row = find_row(MATH_BUILTINS, arena_strndup(arena, name, length - 1));
    return row && (row->overloads || starts_with(name, "__") || row->lower) ? row : nullptr;
}

/* The toolkit's headers call libdevice, whose `__nv_mul24` is `__mul24`, `__nv_fast_expf` `__expf`, and so on. */
static const Builtin *find_libdevice_row(Arena *arena, const char *name)
{
    name += strlen(starts_with(name, "__nv_fast_") ? "__nv_fast_" : "__nv_");
    const Builtin *row = find_cuda_row(arena, arena_printf(arena, "__%s", name));
    return row ? row : find_cuda_row(arena, name);
}

static const Builtin *find_builtin(Module *module, const char *name, bool is_mangled)
{
    if (starts_with(name, "llvm."))
        return find_row(LLVM_BUILTINS, name + strlen("llvm."));
    const Builtin *row = starts_with(name, "__") ? find_row(ANNOTATION_BUILTINS, name) : nullptr;
    if (row)
        return row;
    if (module->source->language == LANGUAGE_CUDA)
        return (starts_with(name, "__nv_") ? find_libdevice_row : find_cuda_row)(&module->scratch, name);
    if (!is_mangled && !words_match("__* printf", name))
        return nullptr;
    row = find_row(OPENCL_BUILTINS, name);
    return row ? row : find_row(MATH_BUILTINS, name);
}

static bool has_only_scalar_parameters(LLVMValueRef function)
{
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (parameter_pointee(function, i, "byval") || parameter_pointee(function, i, "sret"))
            return false;
    return true;
}

static bool is_of_class(LLVMTypeRef type, char code)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMPointerTypeKind)
        return code == 'P';
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind)
        return strchr("fdFT", code);
    return kind == LLVMIntegerTypeKind && !strchr("PfdF", code);
}

/* Tells a CUDA built-in from a user's function of the same name, by which parameters are pointers, floats or integers.
 */
static bool has_overload(const Builtin *row, LLVMValueRef function)
{
    for (const char *colon = strchr(row->overloads, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *code = colon + 1;
        LLVMValueRef parameter = LLVMGetFirstParam(function);
        for (; parameter && *code > ' ' && is_of_class(LLVMTypeOf(parameter), *code);
             parameter = LLVMGetNextParam(parameter))
            code += strspn(code, "PK") + 1;
        if (!parameter && *code <= ' ')
            return true;
    }
    return false;
}

/* The toolkit gives built-ins bodies that say less than their rows do: a scope or a signedness gets lost, and
 * grid.sync() is a spin loop. */
static const Builtin *find_replacement(Module *module, LLVMValueRef function, const char *name)
{
    const char *symbol = value_name(function);
    if (module->source->language != LANGUAGE_CUDA || debug_function(module, function).file)
        return nullptr;
    if (!starts_with(symbol, "_ZL"))
        return find_row(TOOLKIT_BUILTINS, symbol);
    const Builtin *row = find_row(CUDA_BUILTINS, name);
    return row && row->overloads ? row : nullptr;
}

static const Callee *callee_of(Module *module, LLVMValueRef function)
{
    Entry *entry = lookup_address(&module->scratch, &module->callees, function);
    if (entry->value)
        return entry->value;
    Callee *known = entry->value = ARENA_NEW(&module->scratch, Callee);
    const char *symbol = value_name(function);
    bool is_mangled = starts_with(symbol, "_Z"), is_static = starts_with(symbol, "_ZL");
    bool is_global = !is_mangled || isdigit((unsigned char)symbol[2 + is_static]);
    known->name = readable_name(module->arena, symbol);
    const Builtin *row = nullptr;
    if (!LLVMIsDeclaration(function))
        row = find_replacement(module, function, known->name);
    else if (is_global && !is_static)
        row = find_builtin(module, known->name, is_mangled);
    bool has_overloads = row && row->overloads && module->source->language == LANGUAGE_CUDA;
    if (row && has_only_scalar_parameters(function) && (!has_overloads || has_overload(row, function)))
        known->row = row;
    if (is_mangled && is_global)
        parse_parameters(skip_identifier(symbol + 2 + is_static), known->declared);
    known->is_reserved = (words_match("__* llvm.* _Zn* _Zd* cuda* malloc free", known->name) && !is_static) ||
                         (is_mangled && module->source->language == LANGUAGE_OPENCL);
    return known;
}

Formula call_formula(const Call *call, uint32_t lane)
{
    Formula formula = {
        .lowering = call->lowering, .name = call->name, .component = lane, .argument_count = call->count};
    if (lane < call->result->leaves.count)
        formula.result = call->result->leaves.items[lane].type;
    for (uint32_t i = 0; i < call->count; i++) {
        Values values = call->arguments[i];
        formula.variables[i] =
            (Operand){.id = values.items[lane < values.count ? lane : 0], .is_unsigned = call->declared[i].is_unsigned};
    }
    return formula;
}

ValueId call_result(Formula *formula, Operand operand, Type type)
{
    return operand.id ? formula_convert(formula, operand, type, false).id
                      : build_undef(formula->lowering->builder, type);
}

Values call_lanewise(const Call *call, const char *text)
{
    Builder *builder = call->lowering->builder;
    Values result = values_new(call->lowering, call->result->leaves.count);
    for (uint32_t lane = 0; lane == 0 || lane < result.count; lane++) {
        Formula formula = call_formula(call, lane);
        Operand operand = formula_evaluate(&formula, text);
        if (!result.count)
            break;
        if (result.count > 1 && build_type(builder, operand.id) == TYPE_I1)
            operand.id = build_resize(builder, operand.id, formula.result, true);
        result.items[lane] = call_result(&formula, operand, formula.result);
    }
    return result;
}

Values lower_memory_copy(const Call *call)
{
    uint64_t alignment = UINT64_MAX, bytes;
    for (unsigned i = 1; i <= 2; i++) {
        LLVMAttributeRef align =
            LLVMGetCallSiteEnumAttribute(call->inst, i, LLVMGetEnumAttributeKindForName("align", 5));
        uint64_t stated = align ? LLVMGetEnumAttributeValue(align) : 1;
        alignment = stated < alignment ? stated : alignment;
    }
    if (build_is_const(call->lowering->builder, call->arguments[2].items[0], &bytes))
        lower_copy(call->lowering, call->arguments[0].items[0], call->arguments[1].items[0], bytes, alignment);
    else
        call_lanewise(call, "copy(a, b, unsigned(c))");
    return call->arguments[0];
}

static bool holds_pointer(Module *module, LLVMTypeRef type)
{
    const Layout *layout = layout_of(module, type);
    VEC_EACH (leaf, layout->leaves)
        if (leaf->type == TYPE_PTR)
            return true;
    return layout->unsupported;
}

static Values any_values(Lowering *lowering, LLVMTypeRef type)
{
    const Layout *layout = layout_of(lowering->module, type);
    Values values = values_new(lowering, layout->leaves.count);
    for (uint32_t i = 0; i < values.count; i++)
        values.items[i] = build_inst(lowering->builder, (Inst){.op = OP_ANY, .type = layout->leaves.items[i].type});
    return values;
}

static Values lower_bodiless(Lowering *lowering, LLVMValueRef call, LLVMValueRef function, const Values *arguments)
{
    Module *module = lowering->module;
    const char *name = callee_of(module, function)->name;
    LLVMTypeRef returned = parameter_pointee(function, 0, "sret");
    for (unsigned i = returned != nullptr; i < LLVMGetNumArgOperands(call); i++) {
        LLVMTypeRef by_value = parameter_pointee(function, i, "byval");
        if (holds_pointer(module, by_value ? by_value : LLVMTypeOf(LLVMGetOperand(call, i))))
            return lower_unsupported(lowering, LLVMTypeOf(call),
                                     "a call to `%s`, which has no body and takes a pointer", name);
        if (by_value)
            lower_load(lowering, layout_of(module, by_value), arguments[i].items[0], 0);
    }
    strings_add_once(
        module->arena, &lowering->kernel->assumptions,
        arena_printf(module->arena,
                     "`%s` has no body: it touches no memory, does not synchronise, and may return any value", name));
    if (returned)
        lower_store(lowering, layout_of(module, returned), arguments[0].items[0], any_values(lowering, returned), 0);
    return any_values(lowering, LLVMTypeOf(call));
}

static Values lower_direct(Lowering *lowering, LLVMValueRef call, LLVMValueRef function, const Values *arguments)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    const Callee *known = callee_of(lowering->module, function);
    const Builtin *row = known->row;
    if (!row && !LLVMIsDeclaration(function)) {
        if (LLVMGlobalGetValueType(function) != LLVMGetCalledFunctionType(call))
            return lower_unsupported(lowering, type, "a call to `%s` that does not match its definition", known->name);
        return lower_inline(lowering, function, arguments);
    }
    Call builtin = {
        lowering,  call,           row, known->name, layout_of(lowering->module, type), LLVMGetNumArgOperands(call),
        arguments, known->declared};
    if (row && row->lower)
        return row->lower(&builtin);
    if (row && builtin.count <= MAX_FORMULA_ARGUMENTS)
        return call_lanewise(&builtin, row->formula);
    if (words_match("cudaGetParameterBuffer cudaLaunchDevice cudaStream* cudaEvent* __cudaCDP*", known->name))
        return lower_unsupported(lowering, type, "a launch from a kernel, whose grid may run beside this one");
    if (row || known->is_reserved)
        return lower_unsupported(lowering, type, "a call to `%s`", known->name);
    return lower_bodiless(lowering, call, function, arguments);
}

/* Opens the side of a branch on which `target` is `address`, and gives the other side. */
static BlockId when_target_is(Builder *builder, ValueId target, uint64_t address)
{
    BlockId then = build_block(builder), rest = build_block(builder);
    build_branch(builder, build_binary(builder, OP_EQ, target, build_const(builder, TYPE_PTR, address)), then, rest);
    build_enter(builder, then);
    return rest;
}

static Values lower_indirect(Lowering *lowering, LLVMValueRef call, const Values *arguments)
{
    Builder *builder = lowering->builder;
    ValueId target = scalar_of(lowering, LLVMGetCalledValue(call));
    Values homes = variables_new(lowering, LLVMTypeOf(call));
    BlockId after = build_block(builder);
    VEC_EACH (function, lowering->module->address_taken) {
        if (LLVMGlobalGetValueType(*function) != LLVMGetCalledFunctionType(call))
            continue;
        BlockId rest = when_target_is(builder, target, function_address(lowering->module, *function));
        variables_set(lowering, homes, lower_direct(lowering, call, *function, arguments));
        build_jump(builder, after);
        build_enter(builder, rest);
    }
    BlockId unknown = when_target_is(builder, target, 0);
    build_load(builder, TYPE_I8, build_const(builder, TYPE_PTR, 0));
    build_end(builder, END_STOP);
    build_enter(builder, unknown);
    lower_unsupported(lowering, nullptr, "a call through a pointer to an unknown function");
    build_end(builder, END_STOP);
    build_enter(builder, after);
    return variables_get(lowering, homes, LLVMTypeOf(call));
}

Values lower_call(Lowering *lowering, LLVMValueRef call)
{
    LLVMValueRef callee = LLVMGetCalledValue(call);
    while (LLVMIsAGlobalAlias(callee))
        callee = LLVMAliasGetAliasee(callee);
    if (LLVMIsAInlineAsm(callee))
        return lower_asm(lowering, call);
    Values *arguments = ARENA_ARRAY(&lowering->scratch, Values, LLVMGetNumArgOperands(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        bool is_metadata = LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMMetadataTypeKind;
        arguments[i] = is_metadata ? values_new(lowering, 0) : value_of(lowering, argument);
    }
    return LLVMIsAFunction(callee) ? lower_direct(lowering, call, callee, arguments)
                                   : lower_indirect(lowering, call, arguments);
}
