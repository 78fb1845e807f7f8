/* The control flow of one inlined call. A block is lowered once an edge leads to it, and a branch on a constant has
 * one edge, so code that the arguments rule out is never looked at. */
#include "frontend/lower.h"
#include "frontend/switch.h"

#include <string.h>

Values variables_new(Lowering *lowering, LLVMTypeRef type)
{
    const Layout *layout = layout_of(lowering->module, type);
    Values homes = values_new(lowering, layout->leaves.count);
    for (uint32_t i = 0; i < homes.count; i++)
        homes.items[i] = build_variable(lowering->builder, layout->leaves.items[i].type);
    return homes;
}

void variables_set(Lowering *lowering, Values homes, Values values)
{
    for (uint32_t i = 0; i < homes.count; i++)
        build_store(lowering->builder, homes.items[i], values.items[i]);
}

Values variables_get(Lowering *lowering, Values homes, LLVMTypeRef type)
{
    const Layout *layout = layout_of(lowering->module, type);
    Values values = values_new(lowering, homes.count);
    for (uint32_t i = 0; i < homes.count; i++)
        values.items[i] = build_load(lowering->builder, layout->leaves.items[i].type, homes.items[i]);
    return values;
}

/* Prepares the edge from the current block to `target`, whose phis are variables. */
static BlockId edge_to(Lowering *lowering, LLVMBasicBlockRef target)
{
    Frame *frame = lowering->frame;
    uint32_t number = plan_number(frame->plan, target);
    Arrival *arrival = &frame->arrivals[number];
    if (!arrival->block) {
        *arrival = (Arrival){.block = build_block(lowering->builder), .annotation = lowering->annotation};
        frame->cursor = number < frame->cursor ? number : frame->cursor;
    }
    for (LLVMValueRef phi = LLVMGetFirstInstruction(target); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
        Values *homes = &frame->phi_homes[plan_number(frame->plan, phi)];
        if (!homes->items)
            *homes = variables_new(lowering, LLVMTypeOf(phi));
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != frame->block)
            edge++;
        variables_set(lowering, *homes, value_of(lowering, LLVMGetIncomingValue(phi, edge)));
    }
    return arrival->block;
}

static void lower_branch(Lowering *lowering, LLVMValueRef inst)
{
    Builder *builder = lowering->builder;
    ValueId condition = LLVMIsConditional(inst) ? scalar_of(lowering, LLVMGetCondition(inst)) : 0;
    uint64_t taken = 1;
    if (!condition || build_is_const(builder, condition, &taken)) {
        build_jump(builder, edge_to(lowering, LLVMGetSuccessor(inst, !taken)));
        return;
    }
    BlockId if_true = edge_to(lowering, LLVMGetSuccessor(inst, 0));
    build_branch(builder, condition, if_true, edge_to(lowering, LLVMGetSuccessor(inst, 1)));
}

static BlockId edge_to_successor(void *context, uint32_t successor)
{
    Lowering *lowering = context;
    return edge_to(lowering, LLVMGetSuccessor(LLVMGetBasicBlockTerminator(lowering->frame->block), successor));
}

/* Successor 0 is the default. A value that is too wide to be a constant has made the kernel unsupported. */
static void lower_switch(Lowering *lowering, LLVMValueRef inst)
{
    ValueId selector = scalar_of(lowering, LLVMGetOperand(inst, 0));
    uint32_t count = LLVMGetNumSuccessors(inst) - 1;
    Case *cases = ARENA_ARRAY(&lowering->scratch, Case, count);
    for (uint32_t i = 0; i < count; i++) {
        cases[i].target = i + 1;
        build_is_const(lowering->builder, scalar_of(lowering, LLVMGetSwitchCaseValue(inst, i + 1)), &cases[i].bits);
    }
    switch_lower(&(Switch){lowering->builder, selector, 0, edge_to_successor, lowering}, cases, count);
}

static void lower_return(Lowering *lowering, LLVMValueRef inst)
{
    Frame *frame = lowering->frame;
    if (LLVMGetNumOperands(inst))
        frame->result = value_of(lowering, LLVMGetOperand(inst, 0));
    variables_set(lowering, frame->result_homes, frame->result);
    build_jump(lowering->builder, frame->exit);
}

/* Clang also puts this instruction after each call that never returns, and, with no place, in its own cleanups. */
static void assume_unreached(Lowering *lowering, LLVMValueRef inst)
{
    LLVMValueRef before = LLVMGetPreviousInstruction(inst);
    unsigned never_returns = LLVMGetEnumAttributeKindForName("noreturn", strlen("noreturn"));
    if (!LLVMGetDebugLocLine(inst) || (before && LLVMIsACallInst(before) &&
                                       LLVMGetCallSiteEnumAttribute(before, LLVMAttributeFunctionIndex, never_returns)))
        return;
    build_inst(lowering->builder, (Inst){.op = OP_ASSUME,
                                         .name = "no thread gets to __builtin_unreachable",
                                         .args = {build_const(lowering->builder, TYPE_I1, 0)}});
}

static void lower_terminator(Lowering *lowering, LLVMValueRef inst)
{
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMBr: lower_branch(lowering, inst); return;
    case LLVMSwitch: lower_switch(lowering, inst); return;
    case LLVMRet: lower_return(lowering, inst); return;
    case LLVMUnreachable: assume_unreached(lowering, inst); break;
    default: lower_unsupported(lowering, nullptr, "a computed goto or an exception"); break;
    }
    build_end(lowering->builder, END_STOP);
}

void lower_stop(Lowering *lowering, BlockEnd end)
{
    build_end(lowering->builder, end);
    build_enter(lowering->builder, build_block(lowering->builder));
}

static void lower_rest_of_block(Lowering *lowering, LLVMValueRef inst)
{
    Frame *frame = lowering->frame;
    frame->block = LLVMGetInstructionParent(inst);
    for (LLVMValueRef next; !frame->stop; inst = next) {
        next = LLVMGetNextInstruction(inst);
        debug_locate(lowering, inst);
        if (!next) {
            lower_terminator(lowering, inst);
            return;
        }
        uint32_t number = plan_number(frame->plan, inst);
        frame->values[number] = LLVMIsAPHINode(inst)
                                    ? variables_get(lowering, frame->phi_homes[number], LLVMTypeOf(inst))
                                    : lower_instruction(lowering, inst);
    }
}

void lower_from(Lowering *lowering, LLVMValueRef first)
{
    Frame *frame = lowering->frame;
    const Plan *plan = frame->plan;
    frame->arrivals = ARENA_ARRAY(&lowering->scratch, Arrival, plan->blocks.count);
    if (plan->blocks.count > 1)
        frame->phi_homes = ARENA_ARRAY(&lowering->scratch, Values, plan->value_count);
    lower_rest_of_block(lowering, first);
    while (frame->cursor < plan->blocks.count && !frame->stop) {
        Arrival *arrival = &frame->arrivals[frame->cursor++];
        if (!arrival->block || arrival->done)
            continue;
        arrival->done = true;
        lowering->annotation = arrival->annotation;
        build_enter(lowering->builder, arrival->block);
        lower_rest_of_block(lowering, LLVMGetFirstInstruction(plan->blocks.items[frame->cursor - 1]));
    }
}

/* Why `plan` cannot be inlined here, or nullptr. */
static const char *obstacle(Lowering *lowering, const Plan *plan)
{
    lowering->too_large |= build_size(lowering->builder) + lowering->calls > MAX_LOWERED_SIZE;
    lowering->calls += plan->value_count / 4;
    if (lowering->too_large)
        return "a kernel this large";
    if (lowering->frame && lowering->frame->depth >= MAX_CALL_DEPTH)
        return "calls nested this deeply";
    for (const Frame *frame = lowering->frame; frame; frame = frame->parent)
        if (frame->plan == plan)
            return "recursion";
    return LLVMIsFunctionVarArg(LLVMGlobalGetValueType(plan->function)) ? "a variable argument list" : nullptr;
}

static void pass_arguments(Lowering *lowering, Frame *frame, const Values *arguments)
{
    const Plan *plan = frame->plan;
    for (unsigned i = 0; i < LLVMCountParams(plan->function); i++) {
        LLVMTypeRef by_value = parameter_pointee(plan->function, i, "byval");
        frame->values[i] = arguments[i];
        if (!by_value || !frame->parent)
            continue;
        ValueId copy = lower_private(lowering, by_value, debug_variable(lowering->module, plan->variables[i]));
        lower_copy(lowering, copy, arguments[i].items[0], size_of(lowering->module, by_value),
                   LLVMABIAlignmentOfType(lowering->module->data_layout, by_value));
        frame->values[i] = values_one(lowering, copy);
    }
}

Values lower_inline(Lowering *lowering, LLVMValueRef function, const Values *arguments)
{
    const Plan *plan = plan_of(lowering->module, function);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    const char *why_not = obstacle(lowering, plan);
    if (why_not)
        return lower_unsupported(lowering, type, "%s (the call to `%s`)", why_not, plan->debug.name);
    Annotation *annotation = lowering->annotation;
    Frame frame = {
        .parent = lowering->frame,
        .plan = plan,
        .depth = lowering->frame ? lowering->frame->depth + 1 : 0,
        .call = lowering->loc,
        .values = ARENA_ARRAY(&lowering->scratch, Values, plan->value_count),
        .exit = build_block(lowering->builder),
    };
    if (plan->return_count > 1)
        frame.result_homes = variables_new(lowering, type);
    pass_arguments(lowering, &frame, arguments);
    lowering->frame = &frame;
    lower_from(lowering, LLVMGetFirstInstruction(plan->blocks.items[0]));
    build_enter(lowering->builder, frame.exit);
    if (plan->return_count > 1)
        frame.result = variables_get(lowering, frame.result_homes, type);
    else if (!frame.result.items)
        frame.result = values_undefined(lowering, type);
    lowering->annotation = annotation;
    lower_postconditions(lowering);
    lowering->frame = frame.parent;
    if (frame.parent)
        build_at(lowering->builder, lowering->loc = frame.call);
    return frame.result;
}
