/* LLVM instructions, other than calls and control flow. */
#include <string.h>

#include "frontend/lower.h"

static const uint8_t SAME_OPERATION[] = {
    [LLVMAdd] = OP_ADD,       [LLVMSub] = OP_SUB,          [LLVMMul] = OP_MUL,        [LLVMUDiv] = OP_UDIV,
    [LLVMSDiv] = OP_SDIV,     [LLVMURem] = OP_UREM,        [LLVMSRem] = OP_SREM,      [LLVMShl] = OP_SHL,
    [LLVMLShr] = OP_LSHR,     [LLVMAShr] = OP_ASHR,        [LLVMAnd] = OP_AND,        [LLVMOr] = OP_OR,
    [LLVMXor] = OP_XOR,       [LLVMFAdd] = OP_FADD,        [LLVMFSub] = OP_FSUB,      [LLVMFMul] = OP_FMUL,
    [LLVMFDiv] = OP_FDIV,     [LLVMFNeg] = OP_FNEG,        [LLVMFRem] = OP_MATH,      [LLVMTrunc] = OP_TRUNC,
    [LLVMZExt] = OP_ZEXT,     [LLVMSExt] = OP_SEXT,        [LLVMFPToUI] = OP_FTOU,    [LLVMFPToSI] = OP_FTOS,
    [LLVMUIToFP] = OP_UTOF,   [LLVMFPTrunc] = OP_FCONVERT, [LLVMFPExt] = OP_FCONVERT, [LLVMSIToFP] = OP_STOF,
    [LLVMSelect] = OP_SELECT, [LLVMFCmp] = OP_FCMP,        [LLVMICmp] = OP_EQ,
};

static const char TOOLKIT_ATOMICS[] =
    "__iAtomic* __uAtomic* __illAtomic* __llAtomic* __ullAtomic* __usAtomic* __fAtomic* __dAtomic*";

static void choose_comparison(Inst *inst, LLVMIntPredicate predicate)
{
    static const uint8_t ops[] = {OP_EQ, OP_NE, OP_ULT, OP_ULE, OP_ULT, OP_ULE, OP_SLT, OP_SLE, OP_SLT, OP_SLE};
    inst->op = ops[predicate - LLVMIntEQ];
    if (predicate == LLVMIntUGT || predicate == LLVMIntUGE || predicate == LLVMIntSGT || predicate == LLVMIntSGE) {
        ValueId greater = inst->args[0];
        inst->args[0] = inst->args[1];
        inst->args[1] = greater;
    }
}

static Values lower_lanewise(Lowering *lowering, LLVMValueRef value, LLVMOpcode opcode)
{
    const Layout *layout = layout_of(lowering->module, LLVMTypeOf(value));
    Values operands[3] = {}, result = values_new(lowering, layout->leaves.count);
    int count = LLVMGetNumOperands(value);
    for (int i = 0; i < count; i++)
        operands[i] = value_of(lowering, LLVMGetOperand(value, i));
    for (uint32_t lane = 0; lane < result.count; lane++) {
        Inst inst = {.op = SAME_OPERATION[opcode], .type = layout->leaves.items[lane].type};
        for (int i = 0; i < count; i++)
            inst.args[i] = operands[i].items[operands[i].count > 1 ? lane : 0];
        if (opcode == LLVMICmp)
            choose_comparison(&inst, LLVMGetICmpPredicate(value));
        else if (opcode == LLVMFCmp)
            inst.sub = LLVMGetFCmpPredicate(value); /* LLVM numbers its predicates by the same four bits */
        else if (opcode == LLVMFRem)
            inst.sub = MATH_fmod;
        result.items[lane] = build_inst(lowering->builder, inst);
    }
    return result;
}

static Values lower_reinterpretation(Lowering *lowering, LLVMValueRef value, LLVMOpcode opcode)
{
    const Layout *layout = layout_of(lowering->module, LLVMTypeOf(value));
    Values from = value_of(lowering, LLVMGetOperand(value, 0)), to = values_new(lowering, layout->leaves.count);
    if (opcode == LLVMBitCast &&
        (layout->leaves.items[0].type == TYPE_I1 || build_type(lowering->builder, from.items[0]) == TYPE_I1))
        return lower_unsupported(lowering, LLVMTypeOf(value), "a packed vector of bool");
    for (uint32_t i = 0; i < to.count; i++) {
        Leaf leaf = layout->leaves.items[i];
        to.items[i] = opcode == LLVMBitCast
                          ? build_reinterpret(lowering->builder, from.items, from.count, leaf.offset, leaf.type)
                          : build_extract(lowering->builder, from.items[i], 0, leaf.type);
    }
    return to;
}

/* Indices are as wide as pointers, so with 32-bit pointers the product wraps before it is extended. */
static ValueId add_scaled(Lowering *lowering, ValueId address, ValueId index, uint64_t scale)
{
    Builder *builder = lowering->builder;
    Type type = integer_type(lowering->module->source->pointer_bits);
    ValueId offset =
        build_binary(builder, OP_MUL, build_resize(builder, index, type, true), build_const(builder, type, scale));
    return build_binary(builder, OP_PTRADD, address, build_resize(builder, offset, TYPE_I64, true));
}

static Values lower_element_address(Lowering *lowering, LLVMValueRef gep)
{
    const Module *module = lowering->module;
    if (LLVMGetTypeKind(LLVMTypeOf(gep)) != LLVMPointerTypeKind)
        return lower_unsupported(lowering, LLVMTypeOf(gep), "a vector of pointers");
    ValueId address = scalar_of(lowering, LLVMGetOperand(gep, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = LLVMConstIntGetZExtValue(index);
            address = build_offset(lowering->builder, address,
                                   (int64_t)LLVMOffsetOfElement(module->data_layout, type, field));
            type = LLVMStructGetTypeAtIndex(type, field);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            address = add_scaled(lowering, address, scalar_of(lowering, index), size_of(module, type));
        }
    }
    return values_one(lowering, address);
}

static ValueId is_index(Builder *builder, ValueId index, uint32_t number)
{
    return build_binary(builder, OP_EQ, index, build_const(builder, build_type(builder, index), number));
}

ValueId lower_pick(Lowering *lowering, Values choices, ValueId index)
{
    ValueId chosen = choices.items[choices.count - 1];
    for (uint32_t i = choices.count - 1; i-- > 0;)
        chosen = build_select(lowering->builder, is_index(lowering->builder, index, i), choices.items[i], chosen);
    return chosen;
}

static Values insert_element(Lowering *lowering, LLVMValueRef value)
{
    Builder *builder = lowering->builder;
    Values old = value_of(lowering, LLVMGetOperand(value, 0)), result = values_new(lowering, old.count);
    ValueId element = scalar_of(lowering, LLVMGetOperand(value, 1)),
            index = scalar_of(lowering, LLVMGetOperand(value, 2));
    for (uint32_t i = 0; i < old.count; i++)
        result.items[i] = build_select(builder, is_index(builder, index, i), element, old.items[i]);
    return result;
}

static Values shuffle_vectors(Lowering *lowering, LLVMValueRef inst)
{
    Values first = value_of(lowering, LLVMGetOperand(inst, 0)), second = value_of(lowering, LLVMGetOperand(inst, 1));
    Values result = values_new(lowering, LLVMGetNumMaskElements(inst));
    for (uint32_t i = 0; i < result.count; i++) {
        int index = LLVMGetMaskValue(inst, i);
        if (index < 0)
            result.items[i] = build_undef(lowering->builder, build_type(lowering->builder, first.items[0]));
        else
            result.items[i] = (uint32_t)index < first.count ? first.items[index] : second.items[index - first.count];
    }
    return result;
}

/* Where the member that extractvalue or insertvalue names starts among the aggregate's scalars. */
static uint32_t first_leaf(Module *module, LLVMValueRef inst)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(inst, 0));
    uint32_t first = 0;
    for (unsigned level = 0; level < LLVMGetNumIndices(inst); level++) {
        unsigned index = LLVMGetIndices(inst)[level];
        bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
        for (unsigned i = 0; i < index; i++)
            first += layout_of(module, is_struct ? LLVMStructGetTypeAtIndex(type, i) : LLVMGetElementType(type))
                         ->leaves.count;
        type = is_struct ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
    }
    return first;
}

static Values lower_member(Lowering *lowering, LLVMValueRef inst, LLVMOpcode opcode)
{
    Values whole = value_of(lowering, LLVMGetOperand(inst, 0));
    uint32_t first = first_leaf(lowering->module, inst);
    if (opcode == LLVMExtractValue)
        return (Values){whole.items + first, layout_of(lowering->module, LLVMTypeOf(inst))->leaves.count};
    Values part = value_of(lowering, LLVMGetOperand(inst, 1)), result = values_new(lowering, whole.count);
    memcpy(result.items, whole.items, whole.count * sizeof(ValueId));
    memcpy(result.items + first, part.items, part.count * sizeof(ValueId));
    return result;
}

Values lower_operation(Lowering *lowering, LLVMValueRef value, LLVMOpcode opcode)
{
    if (opcode < COUNT_OF(SAME_OPERATION) && SAME_OPERATION[opcode])
        return lower_lanewise(lowering, value, opcode);
    switch (opcode) {
    case LLVMAddrSpaceCast:
    case LLVMFreeze: return value_of(lowering, LLVMGetOperand(value, 0));
    case LLVMBitCast:
    case LLVMPtrToInt:
    case LLVMPtrToAddr:
    case LLVMIntToPtr: return lower_reinterpretation(lowering, value, opcode);
    case LLVMGetElementPtr: return lower_element_address(lowering, value);
    case LLVMInsertElement: return insert_element(lowering, value);
    case LLVMExtractElement: {
        Values vector = value_of(lowering, LLVMGetOperand(value, 0));
        return values_one(lowering, lower_pick(lowering, vector, scalar_of(lowering, LLVMGetOperand(value, 1))));
    }
    default: return lower_unsupported(lowering, LLVMTypeOf(value), "LLVM's operation number %d", opcode);
    }
}

ValueId lower_access(Lowering *lowering, Inst inst)
{
    if (lowering->annotation && (inst.op == OP_LOAD || inst.op == OP_COPY))
        inst.flags |= INST_SPECIFICATION;
    return build_inst(lowering->builder, inst);
}

static Inst access_to(Lowering *lowering, Op op, ValueId address, Leaf leaf, unsigned flags)
{
    return (Inst){.op = op,
                  .flags = flags | leaf.flags,
                  .vector_bytes = leaf.vector_bytes,
                  .vector_offset = leaf.vector_offset,
                  .args = {build_offset(lowering->builder, address, leaf.offset)}};
}

Values lower_load(Lowering *lowering, const Layout *layout, ValueId address, unsigned flags)
{
    Values result = values_new(lowering, layout->leaves.count);
    for (uint32_t i = 0; i < result.count; i++) {
        Leaf leaf = layout->leaves.items[i];
        Inst load = access_to(lowering, OP_LOAD, address, leaf, flags);
        load.type = leaf.type == TYPE_I1 ? TYPE_I8 : leaf.type;
        result.items[i] = build_extract(lowering->builder, lower_access(lowering, load), 0, leaf.type);
    }
    return result;
}

void lower_store(Lowering *lowering, const Layout *layout, ValueId address, Values value, unsigned flags)
{
    for (uint32_t i = 0; i < value.count; i++) {
        Leaf leaf = layout->leaves.items[i];
        Inst store = access_to(lowering, OP_STORE, address, leaf, flags);
        store.args[1] = build_extract(lowering->builder, value.items[i], 0, leaf.type == TYPE_I1 ? TYPE_I8 : leaf.type);
        build_inst(lowering->builder, store);
    }
}

void lower_copy(Lowering *lowering, ValueId to, ValueId from, uint64_t bytes, unsigned alignment)
{
    ValueId size = build_const(lowering->builder, TYPE_I64, bytes);
    if (bytes)
        lower_access(lowering, (Inst){.op = OP_COPY, .imm = alignment, .args = {to, from, size}});
}

static Order order_of(LLVMAtomicOrdering ordering)
{
    if (ordering == LLVMAtomicOrderingAcquire)
        return ORDER_ACQUIRE;
    if (ordering == LLVMAtomicOrderingRelease)
        return ORDER_RELEASE;
    return ordering > LLVMAtomicOrderingRelease ? ORDER_ACQ_REL : ORDER_RELAXED;
}

static Inst synchronising(Lowering *lowering, LLVMValueRef inst, Op op, LLVMAtomicOrdering ordering)
{
    static const struct {
        const char *name;
        Scope scope;
    } narrow[] = {{"singlethread", SCOPE_THREAD},
                  {"subgroup", SCOPE_WARP},
                  {"workgroup", SCOPE_GROUP},
                  {"block", SCOPE_GROUP},
                  {"cluster", SCOPE_GROUP}};
    Inst result = {.op = op, .scope = SCOPE_DEVICE, .order = order_of(ordering), .spaces = ALL_SPACES};
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        if (LLVMGetAtomicSyncScopeID(inst) ==
            LLVMGetSyncScopeID(lowering->module->context, narrow[i].name, strlen(narrow[i].name)))
            result.scope = narrow[i].scope;
    return result;
}

static int atomic_op(LLVMAtomicRMWBinOp op)
{
    switch (op) {
    case LLVMAtomicRMWBinOpXchg: return ATOMIC_EXCHANGE;
    case LLVMAtomicRMWBinOpFAdd:
    case LLVMAtomicRMWBinOpAdd: return ATOMIC_ADD;
    case LLVMAtomicRMWBinOpFSub:
    case LLVMAtomicRMWBinOpSub: return ATOMIC_SUB;
    case LLVMAtomicRMWBinOpAnd: return ATOMIC_AND;
    case LLVMAtomicRMWBinOpNand: return ATOMIC_NAND;
    case LLVMAtomicRMWBinOpOr: return ATOMIC_OR;
    case LLVMAtomicRMWBinOpXor: return ATOMIC_XOR;
    case LLVMAtomicRMWBinOpFMax:
    case LLVMAtomicRMWBinOpMax: return ATOMIC_SMAX;
    case LLVMAtomicRMWBinOpFMin:
    case LLVMAtomicRMWBinOpMin: return ATOMIC_SMIN;
    case LLVMAtomicRMWBinOpUMax: return ATOMIC_UMAX;
    case LLVMAtomicRMWBinOpUMin: return ATOMIC_UMIN;
    case LLVMAtomicRMWBinOpUIncWrap: return ATOMIC_INC;
    case LLVMAtomicRMWBinOpUDecWrap: return ATOMIC_DEC;
    default: return -1;
    }
}

/* `op` is an AtomicOp, or -1 for one that has no model. */
static Values lower_atomic(Lowering *lowering, LLVMValueRef inst, int op)
{
    LLVMValueRef data = op == ATOMIC_LOAD ? inst : LLVMGetOperand(inst, op != ATOMIC_STORE);
    Inst atomic = synchronising(lowering, inst, OP_ATOMIC,
                                op == ATOMIC_CAS ? LLVMGetCmpXchgSuccessOrdering(inst) : LLVMGetOrdering(inst));
    atomic.type = scalar_type(lowering->module, LLVMTypeOf(data));
    atomic.sub = op;
    if (op < 0 || !atomic.type)
        return lower_unsupported(lowering, LLVMTypeOf(inst), "this kind of atomic operation");
    /* Clang's own CUDA header makes atomicAdd and its kin sequentially consistent, but CUDA says relaxed. */
    if (!lowering->frame->plan->debug.file && words_match(TOOLKIT_ATOMICS, lowering->frame->plan->debug.name))
        atomic.order = ORDER_RELAXED;
    for (int i = 0; i < LLVMGetNumOperands(inst); i++)
        atomic.args[op == ATOMIC_STORE ? 1 - i : i] = scalar_of(lowering, LLVMGetOperand(inst, i));
    Values result = values_new(lowering, op == ATOMIC_CAS ? 2 : 1);
    result.items[0] = build_inst(lowering->builder, atomic);
    if (op == ATOMIC_CAS)
        result.items[1] = build_binary(lowering->builder, OP_EQ, result.items[0], atomic.args[1]);
    return result;
}

static Values *forwarded(Lowering *lowering, LLVMValueRef address)
{
    const Frame *frame = lowering->frame;
    if (!LLVMIsAAllocaInst(address))
        return nullptr;
    uint32_t number = plan_number(frame->plan, address);
    return frame->plan->forwarded[number] ? &frame->values[number] : nullptr;
}

static LLVMValueRef only_user(LLVMValueRef value)
{
    LLVMUseRef use = LLVMGetFirstUse(value);
    return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : nullptr;
}

/* Whether a load only fetches what surrounds the vector components or the bit-field that are being assigned. */
static bool is_for_partial_store(LLVMValueRef load)
{
    LLVMValueRef user = only_user(load);
    if (user && LLVMGetInstructionOpcode(user) == LLVMAnd) {
        user = only_user(user);
        user = user && LLVMGetInstructionOpcode(user) == LLVMOr ? user : nullptr;
    } else if (!LLVMIsAInsertElementInst(user) && !LLVMIsAShuffleVectorInst(user)) {
        return false;
    }
    user = user ? only_user(user) : nullptr;
    return LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == LLVMGetOperand(load, 0);
}

static bool is_lane_named(LLVMValueRef load, uint32_t lane)
{
    LLVMValueRef user = only_user(load);
    if (LLVMIsAExtractElementInst(user) && LLVMGetOperand(user, 0) == load)
        return LLVMIsAConstantInt(LLVMGetOperand(user, 1)) && LLVMConstIntGetZExtValue(LLVMGetOperand(user, 1)) == lane;
    if (LLVMIsAInsertElementInst(user) && LLVMGetOperand(user, 0) == load && is_for_partial_store(load))
        return !LLVMIsAConstantInt(LLVMGetOperand(user, 2)) ||
               LLVMConstIntGetZExtValue(LLVMGetOperand(user, 2)) != lane;
    if (!LLVMIsAShuffleVectorInst(user) || LLVMGetOperand(user, 0) != load)
        return true;
    for (unsigned i = 0; i < LLVMGetNumMaskElements(user); i++)
        if (LLVMGetMaskValue(user, i) == (int)lane)
            return true;
    return false;
}

/* Clang loads a whole vector to read or to write one component. The load of a component that is then replaced is no
 * access. */
static Values lower_plain_load(Lowering *lowering, LLVMValueRef load, Layout layout, unsigned flags)
{
    bool is_for_store = is_for_partial_store(load);
    if (is_for_store)
        flags |= INST_INCIDENTAL;
    if (LLVMGetTypeKind(LLVMTypeOf(load)) == LLVMVectorTypeKind) {
        layout.leaves.items = arena_copy(&lowering->scratch, layout.leaves.items, layout.leaves.count * sizeof(Leaf));
        for (uint32_t lane = 0; lane < layout.leaves.count; lane++)
            if (!is_lane_named(load, lane))
                layout.leaves.items[lane].flags = is_for_store ? INST_SPECIFICATION : INST_INCIDENTAL;
    }
    return lower_load(lowering, &layout, scalar_of(lowering, LLVMGetOperand(load, 0)), flags);
}

static Values lower_load_or_store(Lowering *lowering, LLVMValueRef inst, bool stores)
{
    if (LLVMGetOrdering(inst) != LLVMAtomicOrderingNotAtomic)
        return lower_atomic(lowering, inst, stores ? ATOMIC_STORE : ATOMIC_LOAD);
    LLVMValueRef pointer = LLVMGetOperand(inst, stores), data = stores ? LLVMGetOperand(inst, 0) : inst;
    Values *held = forwarded(lowering, pointer);
    if (held)
        return stores ? (*held = value_of(lowering, data)) : *held;
    const Layout *layout = layout_of(lowering->module, LLVMTypeOf(data));
    unsigned flags = LLVMGetVolatile(inst) ? INST_VOLATILE : 0;
    if (!stores)
        return lower_plain_load(lowering, inst, *layout, flags);
    lower_store(lowering, layout, scalar_of(lowering, pointer), value_of(lowering, data), flags);
    return (Values){};
}

static Values lower_alloca(Lowering *lowering, LLVMValueRef inst)
{
    const Plan *plan = lowering->frame->plan;
    LLVMTypeRef type = LLVMGetAllocatedType(inst);
    if (!LLVMIsAConstantInt(LLVMGetOperand(inst, 0)))
        return lower_unsupported(lowering, LLVMTypeOf(inst), "an array of variable length");
    uint32_t number = plan_number(plan, inst);
    if (plan->forwarded[number])
        return (Values){};
    uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(inst, 0));
    DebugName name = debug_variable(lowering->module, plan->variables[number]);
    return values_one(lowering, lower_private(lowering, count == 1 ? type : LLVMArrayType2(type, count), name));
}

Values lower_instruction(Lowering *lowering, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (layout_of(lowering->module, LLVMTypeOf(inst))->unsupported)
        return lower_unsupported(lowering, LLVMTypeOf(inst), "a value of a very wide or unusual type");
    switch (opcode) {
    case LLVMAlloca: return lower_alloca(lowering, inst);
    case LLVMLoad:
    case LLVMStore: return lower_load_or_store(lowering, inst, opcode == LLVMStore);
    case LLVMCall: return lower_call(lowering, inst);
    case LLVMShuffleVector: return shuffle_vectors(lowering, inst);
    case LLVMExtractValue:
    case LLVMInsertValue: return lower_member(lowering, inst, opcode);
    case LLVMAtomicCmpXchg: return lower_atomic(lowering, inst, ATOMIC_CAS);
    case LLVMAtomicRMW: return lower_atomic(lowering, inst, atomic_op(LLVMGetAtomicRMWBinOp(inst)));
    case LLVMFence:
        build_inst(lowering->builder, synchronising(lowering, inst, OP_FENCE, LLVMGetOrdering(inst)));
        return (Values){};
    default: return lower_operation(lowering, inst, opcode);
    }
}
