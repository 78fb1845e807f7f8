/* The values of host constants and instructions. Floating point is followed only while it is constant. */
#include <math.h>
#include <string.h>

#include "frontend/host/host.h"

enum { MOST_CONSTANT_PARTS = 256 };

static Type type_of(const Host *host, LLVMValueRef value)
{
    return scalar_type(host->module, LLVMTypeOf(value));
}

static uint64_t stored_bytes(const Host *host, LLVMValueRef value)
{
    return LLVMStoreSizeOfType(host->module->data_layout, LLVMTypeOf(value));
}

const Expr *host_unknown_like(Host *host, LLVMValueRef value)
{
    return host_unknown(host, type_of(host, value));
}

const Expr *host_real(Host *host, Type type, double value)
{
    bool is_followed = type == TYPE_F32 || type == TYPE_F64;
    return is_followed ? expr_const(&host->exprs, type, float_bits(type, value)) : host_unknown(host, type);
}

double real_of(const Expr *constant)
{
    return float_value(constant->type == TYPE_F32 ? TYPE_F32 : TYPE_F64, constant->imm);
}

/* A kernel has an address of its own in each function that names it, so that a launch can be traced to there. */
static const Expr *address_of(Host *host, LLVMValueRef global)
{
    const Routine *routine = routine_of(host, global);
    if (routine && routine == host->call->routine && routine->is_stub)
        return host->call->callee;
    if (routine && routine->is_stub)
        return host_region(host, (Region){REGION_FUNCTION, global, .named_in = host->call->routine->function});
    Entry *entry = lookup_address(host->arena, &host->globals, global);
    if (!entry->value)
        entry->value = (void *)host_region(
            host, (Region){.kind = LLVMIsAFunction(global) ? REGION_FUNCTION : REGION_GLOBAL, .source = global});
    return entry->value;
}

static const Expr *operate(Host *host, LLVMValueRef value, LLVMOpcode opcode);

static const Expr *scalar_constant(Host *host, LLVMValueRef constant)
{
    Type type = type_of(host, constant);
    if (LLVMIsAGlobalAlias(constant))
        return scalar_constant(host, LLVMAliasGetAliasee(constant));
    if (LLVMIsAGlobalVariable(constant) || LLVMIsAFunction(constant))
        return address_of(host, constant);
    if (LLVMIsAConstantExpr(constant))
        return operate(host, constant, LLVMGetConstOpcode(constant));
    if (LLVMIsAConstantPointerNull(constant))
        return expr_const(&host->exprs, TYPE_PTR, 0);
    if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))
        return expr_const(&host->exprs, type, constant_bits(host->module, constant));
    return host_unknown(host, type);
}

static void flatten(Host *host, LLVMValueRef constant, int64_t at, int64_t start, int64_t end, Cells *parts)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsUndef(constant) || at + (int64_t)size_of(host->module, type) <= start)
        return;
    if (type_of(host, constant)) {
        const Expr *value = scalar_constant(host, constant);
        VEC_PUSH(host->arena, *parts, (Cell){nullptr, at, stored_bytes(host, constant), value});
        return;
    }
    bool is_struct = kind == LLVMStructTypeKind;
    uint64_t step = kind == LLVMArrayTypeKind ? size_of(host->module, LLVMGetElementType(type)) : 0;
    uint64_t count = is_struct ? LLVMCountStructElementTypes(type) : step ? LLVMGetArrayLength2(type) : 0;
    for (uint64_t i = step && start > at ? (uint64_t)(start - at) / step : 0;
         i < count && parts->count < MOST_CONSTANT_PARTS; i++) {
        int64_t offset = at + (int64_t)(is_struct ? LLVMOffsetOfElement(host->module->data_layout, type, i) : i * step);
        if (offset >= end)
            break;
        flatten(host, LLVMGetAggregateElement(constant, i), offset, start, end, parts);
    }
}

const Expr *host_constant_at(Host *host, LLVMValueRef constant, int64_t offset, Type type, uint64_t bytes)
{
    Region bundle = {.kind = REGION_BUNDLE};
    flatten(host, constant, 0, offset, offset + (int64_t)bytes, &bundle.parts);
    return host_extract(host, host_region(host, bundle), offset, bundle.parts.count > 1 ? TYPE_VOID : type, bytes);
}

const Expr *host_value(Host *host, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value) || LLVMIsAArgument(value)) {
        const Expr *known = host->call->values[plan_number(host->call->routine->plan, value)];
        return known ? known : host_unknown_like(host, value);
    }
    if (!LLVMIsConstant(value))
        return host_unknown(host, TYPE_VOID);
    return type_of(host, value) ? scalar_constant(host, value)
                                : host_constant_at(host, value, 0, TYPE_VOID, stored_bytes(host, value));
}

/* An operand as a scalar of its own type, never a bundle. */
static const Expr *operand(Host *host, LLVMValueRef user, unsigned index)
{
    LLVMValueRef value = LLVMGetOperand(user, index);
    const Expr *expr = host_value(host, value);
    Type type = type_of(host, value);
    return expr->type == type ? expr : host_extract(host, expr, 0, type, stored_bytes(host, value));
}

static const Expr *element_address(Host *host, LLVMValueRef gep)
{
    Exprs *exprs = &host->exprs;
    const Expr *address = operand(host, gep, 0);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        const Expr *index = operand(host, gep, i);
        if (!index->type)
            return nullptr;
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            address =
                host_offset(host, address, (int64_t)LLVMOffsetOfElement(host->module->data_layout, type, index->imm));
            type = LLVMStructGetTypeAtIndex(type, index->imm);
            continue;
        }
        type = i > 1 ? LLVMGetElementType(type) : type;
        const Expr *step = expr_const(exprs, TYPE_I64, size_of(host->module, type));
        address = expr_binary(exprs, OP_PTRADD, address,
                              expr_binary(exprs, OP_MUL, expr_resize(exprs, index, TYPE_I64, true), step));
    }
    return address;
}

/* An I1, or nullptr if that is not known. */
static const Expr *is_null(Host *host, const Expr *pointer)
{
    if (pointer->op == OP_SELECT) {
        const Expr *a = is_null(host, pointer->args[1]), *b = is_null(host, pointer->args[2]);
        return a && b ? expr_select(&host->exprs, pointer->args[0], a, b) : nullptr;
    }
    const Region *region = region_of(pointer);
    if (pointer->op == OP_CONST)
        return expr_const(&host->exprs, TYPE_I1, !pointer->imm);
    if (!region || region->kind == REGION_HEAP || region->kind == REGION_DEVICE ||
        (region->kind != REGION_LOCAL && LLVMIsDeclaration(region->source)))
        return nullptr;
    return expr_const(&host->exprs, TYPE_I1, 0);
}

static const Expr *compare(Host *host, LLVMIntPredicate predicate, const Expr *a, const Expr *b)
{
    static const uint8_t OPS[] = {OP_EQ, OP_NE, OP_ULT, OP_ULE, OP_ULT, OP_ULE, OP_SLT, OP_SLE, OP_SLT, OP_SLE};
    Op op = OPS[predicate - LLVMIntEQ];
    bool swaps =
        predicate == LLVMIntUGT || predicate == LLVMIntUGE || predicate == LLVMIntSGT || predicate == LLVMIntSGE;
    if (a->type == TYPE_PTR) {
        const Expr *null = op <= OP_NE && expr_is(b, 0) ? is_null(host, a) : nullptr;
        if (null)
            return op == OP_EQ ? null : expr_not(&host->exprs, null);
        if ((a->op == OP_PTRADD ? a->args[0] : a) != (b->op == OP_PTRADD ? b->args[0] : b) || op > OP_NE)
            return host_unknown(host, TYPE_I1);
        a = a->op == OP_PTRADD ? a->args[1] : expr_const(&host->exprs, TYPE_I64, 0);
        b = b->op == OP_PTRADD ? b->args[1] : expr_const(&host->exprs, TYPE_I64, 0);
    }
    if (a->op == OP_CONST && b->op == OP_CONST)
        host->call->margin = (int64_t)(a->imm - b->imm);
    return expr_binary(&host->exprs, op, swaps ? b : a, swaps ? a : b);
}

static const Expr *operate_on_reals(Host *host, LLVMValueRef value, LLVMOpcode opcode, const Expr *a, const Expr *b)
{
    Type type = type_of(host, value);
    if (a->op != OP_CONST || b->op != OP_CONST || a->type == TYPE_F16 || a->type == TYPE_BF16)
        return nullptr;
    double x = real_of(a), y = real_of(b);
    switch (opcode) {
    case LLVMFAdd: return host_real(host, type, x + y);
    case LLVMFSub: return host_real(host, type, x - y);
    case LLVMFMul: return host_real(host, type, x * y);
    case LLVMFDiv: return host_real(host, type, x / y);
    case LLVMFNeg: return host_real(host, type, -x);
    case LLVMFPExt:
    case LLVMFPTrunc: return host_real(host, type, x);
    case LLVMSIToFP: return host_real(host, type, (double)sign_extended(a->imm, type_bits(a->type)));
    case LLVMUIToFP: return host_real(host, type, (double)a->imm);
    case LLVMFPToSI:
    case LLVMFPToUI:
        return x >= 0 && x < ldexp(1, (int)type_bits(type) - 1) ? expr_const(&host->exprs, type, (uint64_t)x) : nullptr;
    case LLVMFCmp: {
        unsigned outcome = x == y ? FCMP_EQUAL : x > y ? FCMP_GREATER : x < y ? FCMP_LESS : FCMP_UNORDERED;
        return expr_const(&host->exprs, type, (LLVMGetFCmpPredicate(value) & outcome) != 0);
    }
    default: return nullptr;
    }
}

/* Signed and unsigned arithmetic give the same expression. Its entry is itself until something that may wrap gives it.
 */
static void note_wrapping(Host *host, LLVMValueRef value, LLVMOpcode opcode, const Expr *left, const Expr *result)
{
    if ((result->op != OP_ADD && result->op != OP_MUL) || result->args[0]->op != OP_ANY ||
        result->args[1]->op != OP_CONST)
        return;
    Entry *entry = lookup_address(host->arena, &host->sums, result);
    if ((opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul) || !LLVMIsAInstruction(value) ||
        !LLVMGetNSW(value))
        entry->value = host;
    else if (!entry->value && opcode != LLVMSub && left == result->args[0])
        entry->value = (void *)result;
}

bool host_may_wrap(const Host *host, const Expr *expr)
{
    return lookup_find_address(&host->sums, expr) != expr;
}

/* nullptr if the result is not followed. */
static const Expr *operate_on_scalars(Host *host, LLVMValueRef value, LLVMOpcode opcode)
{
    static const uint8_t SAME[] = {
        [LLVMAdd] = OP_ADD,   [LLVMSub] = OP_SUB,   [LLVMMul] = OP_MUL, [LLVMUDiv] = OP_UDIV, [LLVMSDiv] = OP_SDIV,
        [LLVMURem] = OP_UREM, [LLVMSRem] = OP_SREM, [LLVMShl] = OP_SHL, [LLVMLShr] = OP_LSHR, [LLVMAShr] = OP_ASHR,
        [LLVMAnd] = OP_AND,   [LLVMOr] = OP_OR,     [LLVMXor] = OP_XOR};
    Exprs *exprs = &host->exprs;
    const Expr *a = operand(host, value, 0), *b = LLVMGetNumOperands(value) > 1 ? operand(host, value, 1) : a;
    if (!a->type || !b->type)
        return nullptr;
    /* A distance in bytes becomes one in elements so. */
    if (opcode == LLVMSDiv && a->op == OP_MUL && a->args[1] == b && b->op == OP_CONST &&
        range_within(range_scale(host_range(nullptr, a->args[0]), signed_value(b)), range_of_type(a->type)))
        return a->args[0];
    if (opcode < COUNT_OF(SAME) && SAME[opcode]) {
        const Expr *result = expr_binary(exprs, SAME[opcode], a, b);
        note_wrapping(host, value, opcode, a, result);
        return result;
    }
    switch (opcode) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt: return expr_resize(exprs, a, type_of(host, value), opcode == LLVMSExt);
    case LLVMICmp: return compare(host, LLVMGetICmpPredicate(value), a, b);
    case LLVMSelect: return expr_select(exprs, a, b, operand(host, value, 2));
    case LLVMGetElementPtr: return element_address(host, value);
    case LLVMFreeze: return a;
    default: return operate_on_reals(host, value, opcode, a, b);
    }
}

static const Expr *member_of(Host *host, LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(inst, 0));
    if (LLVMGetNumIndices(inst) != 1)
        return nullptr;
    unsigned index = LLVMGetIndices(inst)[0];
    uint64_t offset = LLVMGetTypeKind(type) == LLVMStructTypeKind
                          ? LLVMOffsetOfElement(host->module->data_layout, type, index)
                          : index * size_of(host->module, LLVMGetElementType(type));
    return host_extract(host, host_value(host, LLVMGetOperand(inst, 0)), (int64_t)offset, TYPE_VOID,
                        stored_bytes(host, inst));
}

/* Whether it subtracts one pointer from another, as numbers that have no other use. */
static bool is_distance(LLVMValueRef value)
{
    bool fits = LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == LLVMSub &&
                LLVMTypeOf(value) == LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(value)));
    for (unsigned i = 0; i < 2 && fits; i++)
        fits =
            LLVMIsAPtrToIntInst(LLVMGetOperand(value, i)) && !LLVMGetNextUse(LLVMGetFirstUse(LLVMGetOperand(value, i)));
    return fits;
}

/* nullptr, and both pointers escape, unless they are into one array. */
static const Expr *distance(Host *host, LLVMValueRef difference)
{
    const Expr *end = operand(host, LLVMGetOperand(difference, 0), 0),
               *start = operand(host, LLVMGetOperand(difference, 1), 0);
    Slice to = host_slice(host, end), from = host_slice(host, start);
    if (to.buffer && to.buffer == from.buffer && region_of(to.buffer))
        return expr_binary(&host->exprs, OP_SUB, to.offset, from.offset);
    host_forget(host, end);
    host_forget(host, start);
    return nullptr;
}

static const Expr *operate(Host *host, LLVMValueRef value, LLVMOpcode opcode)
{
    const Expr *result = nullptr;
    LLVMUseRef use = opcode == LLVMPtrToInt ? LLVMGetFirstUse(value) : nullptr;
    if (use && is_distance(LLVMGetUser(use)))
        return host_unknown_like(host, value);
    if (is_distance(value))
        result = distance(host, value);
    else if (opcode == LLVMExtractValue)
        result = member_of(host, value);
    else if (type_of(host, value) && LLVMGetNumOperands(value))
        result = operate_on_scalars(host, value, opcode);
    if (result)
        return host_limit(host, result);
    result = host_unknown_like(host, value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        const Expr *source = host_value(host, LLVMGetOperand(value, i));
        host_forget(host, source);
        host_derive(host, result, source);
    }
    return result;
}

/* Clang calls a parameter's home `n.addr`, and numbers names that repeat only by appending digits. */
static void name_after(Host *host, const Expr *value, LLVMValueRef home)
{
    while (value->count == 1)
        value = value->args[0];
    Unknown *unknown = value->op == OP_ANY && value->type != TYPE_PTR ? value->detail : nullptr;
    const char *name = value_name(home);
    if (unknown && !unknown->name && LLVMIsAAllocaInst(home) && host->call->routine->plan->debug.file && *name &&
        !words_match("retval ref.tmp* agg.tmp* tmp* coerce*", name))
        unknown->name = arena_strndup(host->module->arena, name, strcspn(name, "."));
}

static const Expr **forwarded(Host *host, LLVMValueRef address)
{
    const Plan *plan = host->call->routine->plan;
    return LLVMIsAAllocaInst(address) && plan->forwarded[plan_number(plan, address)]
               ? &host->call->values[plan_number(plan, address)]
               : nullptr;
}

static const Expr *load(Host *host, State *state, LLVMValueRef inst)
{
    const Expr **held = forwarded(host, LLVMGetOperand(inst, 0));
    if (held)
        return *held;
    const Expr *address = operand(host, inst, 0);
    if (LLVMGetVolatile(inst) || LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic) {
        host_expose(host, state, address);
        return host_unknown_like(host, inst);
    }
    const Expr *entry = host_look_up(host, state, address, type_of(host, inst), stored_bytes(host, inst));
    return entry ? entry : host_load(host, state, address, type_of(host, inst), stored_bytes(host, inst));
}

static void store(Host *host, State *state, LLVMValueRef inst)
{
    LLVMValueRef data = LLVMGetOperand(inst, 0), home = LLVMGetOperand(inst, 1);
    const Expr *value = host_value(host, data), **held = forwarded(host, home);
    name_after(host, value, home);
    if (held)
        *held = value;
    else
        host_store(host, state, operand(host, inst, 1), value, stored_bytes(host, data));
}

const Expr *host_compute(Host *host, State *state, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (opcode == LLVMLoad)
        return load(host, state, inst);
    if (opcode == LLVMStore) {
        store(host, state, inst);
        return nullptr;
    }
    if (opcode == LLVMAlloca) {
        if (forwarded(host, inst))
            return nullptr;
        const Expr *local = host_region(host, (Region){.kind = REGION_LOCAL, .source = inst});
        VEC_PUSH(host->arena, host->call->locals, local);
        return local;
    }
    const Expr *result = operate(host, inst, opcode);
    if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg || opcode == LLVMVAArg || opcode == LLVMFence)
        host_clobber(host, state, true);
    return result;
}
