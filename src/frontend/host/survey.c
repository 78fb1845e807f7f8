/* What can be said of host functions without running them: who calls whom, and where their loops are. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/host/host.h"

enum { MOST_WEIGHT = 1 << 20, UNPLACED = UINT32_MAX };

static const char STUB_MARK[] = "__device_stub__";

Routine *routine_of(const Host *host, LLVMValueRef function)
{
    return function ? lookup_find_address(&host->by_function, function) : nullptr;
}

static bool is_call(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) || LLVMIsAInvokeInst(inst);
}

static LLVMValueRef function_behind(LLVMValueRef value)
{
    while (LLVMIsAGlobalAlias(value))
        value = LLVMAliasGetAliasee(value);
    return LLVMIsAFunction(value);
}

LLVMValueRef direct_callee(LLVMValueRef inst)
{
    return is_call(inst) ? function_behind(LLVMGetCalledValue(inst)) : nullptr;
}

/* A stub has its kernel's symbol, with a mark in front of the function's own name. */
static Kernel *kernel_of_stub(Arena *arena, const Unit *unit, const char *stub)
{
    const char *mark = strstr(stub, STUB_MARK), *rest = mark + strlen(STUB_MARK), *digits = mark;
    while (digits > stub && isdigit((unsigned char)digits[-1]))
        digits--;
    /* The name before the length may itself end in digits. */
    for (; digits <= mark; digits++) {
        unsigned long length = strtoul(digits, nullptr, 10) - strlen(STUB_MARK);
        const char *symbol =
            mark == stub ? rest : arena_printf(arena, "%.*s%lu%s", (int)(digits - stub), stub, length, rest);
        VEC_EACH (kernel, unit->kernels)
            if ((*kernel)->symbol && strcmp((*kernel)->symbol, symbol) == 0)
                return *kernel;
    }
    return nullptr;
}

static bool takes_pointer(LLVMValueRef call)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(call, i))) == LLVMPointerTypeKind)
            return true;
    return false;
}

static void survey_call(Host *host, Routine *routine, LLVMValueRef inst)
{
    LLVMValueRef callee = direct_callee(inst);
    if (!callee || routine_of(host, callee)) {
        routine->leaks |= !callee;
        return;
    }
    const char *symbol = value_name(callee), *name = readable_name(host->arena, symbol);
    LLVMValueRef next =
        LLVMIsAInvokeInst(inst) ? LLVMGetFirstInstruction(LLVMGetNormalDest(inst)) : LLVMGetNextInstruction(inst);
    routine->allocates |= is_allocation_function(name);
    routine->may_launch |= !routine->is_stub && (is_launch_function(name) || strstr(name, "Configur"));
    routine->leaks |=
        is_launch_function(name) || strstr(symbol, STUB_MARK) ||
        (!is_library_function(symbol, name) && !words_match("_ZNSt* _ZNKSt* _ZSt* __cxa_* pthread_*", symbol) &&
         takes_pointer(inst) && !LLVMIsAUnreachableInst(next));
}

static void survey_operand(Host *host, Routine *routine, LLVMValueRef inst, int index)
{
    LLVMValueRef operand = LLVMGetOperand(inst, index);
    if (!operand || !LLVMIsConstant(operand))
        return;
    while (LLVMIsAConstantExpr(operand))
        operand = LLVMGetOperand(operand, 0);
    if (LLVMIsAGlobalVariable(operand) && !LLVMIsGlobalConstant(operand)) {
        routine->has_statics |= starts_with(value_name(operand), "_ZZ");
        routine->leaks |= !words_match("_ZZ* _ZGVZ* __dso_handle stderr stdout", value_name(operand));
    }
    Routine *callee = routine_of(host, function_behind(operand));
    if (!callee || (callee == routine && routine->is_stub))
        return;
    bool is_direct = is_call(inst) && index == LLVMGetNumOperands(inst) - 1;
    callee->is_called |= is_direct && callee != routine;
    callee->is_address_taken |= !is_direct;
    VEC_PUSH(host->arena, routine->callees, callee);
    if (callee->is_stub)
        VEC_PUSH(host->arena, routine->stubs, callee);
}

/* Whether a table, or any other constant but an alias, holds its address. */
static bool is_in_constant(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalAlias(user) ? is_in_constant(user) : !LLVMIsAInstruction(user))
            return true;
    }
    return false;
}

static void survey_routine(Host *host, Routine *routine)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(routine->function); block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst)) {
            routine->weight++;
            if (is_call(inst))
                survey_call(host, routine, inst);
            for (int i = 0; i < LLVMGetNumOperands(inst); i++)
                survey_operand(host, routine, inst, i);
        }
    routine->launches = routine->stubs.count > 0;
    if (is_in_constant(routine->function)) {
        routine->is_address_taken = true;
        routine->gap = "its address is kept in a table";
    }
}

static void add_up_weight(Host *host, Lookup *seen, Routine *routine)
{
    if (lookup_find_address(seen, routine))
        return;
    lookup_address(host->arena, seen, routine)->value = routine;
    VEC_EACH (callee, routine->callees) {
        add_up_weight(host, seen, *callee);
        routine->weight += (*callee)->weight;
        routine->weight = routine->weight < MOST_WEIGHT ? routine->weight : MOST_WEIGHT;
    }
}

static void spread_to_callers(Host *host)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = host->routines.count; i-- > 0;) {
            Routine *routine = host->routines.items[i];
            int before = routine->launches + routine->may_launch + routine->allocates + routine->leaks;
            VEC_EACH (callee, routine->callees) {
                routine->launches |= (*callee)->launches;
                routine->may_launch |= (*callee)->may_launch;
                routine->allocates |= (*callee)->allocates;
                routine->leaks |= (*callee)->leaks || (*callee)->has_statics;
            }
            changed |= routine->launches + routine->may_launch + routine->allocates + routine->leaks != before;
        }
    }
}

void host_survey(Host *host, const Unit *unit)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(host->module->llvm); function;
         function = LLVMGetNextFunction(function)) {
        if (LLVMIsDeclaration(function))
            continue;
        Routine *routine = ARENA_NEW(host->arena, Routine);
        routine->function = function;
        routine->is_stub = strstr(value_name(function), STUB_MARK) != nullptr;
        if (routine->is_stub)
            routine->kernel = kernel_of_stub(host->arena, unit, value_name(function));
        lookup_address(host->arena, &host->by_function, function)->value = routine;
        VEC_PUSH(host->arena, host->routines, routine);
    }
    VEC_EACH (routine, host->routines)
        survey_routine(host, *routine);
    Lookup seen = {};
    VEC_EACH (routine, host->routines)
        add_up_weight(host, &seen, *routine);
    spread_to_callers(host);
}

uint32_t routine_position(const Routine *routine, LLVMBasicBlockRef block)
{
    return routine->positions[plan_number(routine->plan, block)];
}

static void order_blocks(Host *host, Routine *routine)
{
    typedef struct {
        LLVMBasicBlockRef block;
        unsigned left;
    } Step;
    const Plan *plan = routine->plan;
    uint32_t count = plan->blocks.count, depth = 0, next = count;
    Step *stack = ARENA_ARRAY(host->arena, Step, count);
    bool *seen = ARENA_ARRAY(host->arena, bool, count);
    LLVMBasicBlockRef *order = ARENA_ARRAY(host->arena, LLVMBasicBlockRef, count), block = plan->blocks.items[0];
    do {
        if (block && !seen[plan_number(plan, block)]) {
            seen[plan_number(plan, block)] = true;
            stack[depth++] = (Step){block, LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block))};
        }
        Step *top = &stack[depth - 1];
        block = top->left ? LLVMGetSuccessor(LLVMGetBasicBlockTerminator(top->block), --top->left) : nullptr;
        if (!block)
            order[--next] = stack[--depth].block;
    } while (depth);
    routine->order.items = order + next;
    routine->order.count = count - next;
    routine->positions = ARENA_ARRAY(host->arena, uint32_t, count);
    memset(routine->positions, 0xff, count * sizeof(uint32_t));
    for (uint32_t i = 0; i < routine->order.count; i++)
        routine->positions[plan_number(plan, routine->order.items[i])] = i;
}

/* Adds all that leads to `latch` without passing the header. */
static void grow_cycle(Host *host, Routine *routine, uint32_t header, uint32_t latch)
{
    if (!routine->cycles[header]) {
        routine->cycles[header] = ARENA_NEW(host->arena, Cycle);
        routine->cycles[header]->members = ARENA_ARRAY(host->arena, bool, routine->order.count);
        routine->cycles[header]->members[header] = true;
    }
    bool *members = routine->cycles[header]->members;
    VEC(uint32_t) waiting = {};
    VEC_PUSH(host->arena, waiting, latch);
    while (waiting.count) {
        uint32_t position = waiting.items[--waiting.count];
        if (position == UNPLACED || members[position])
            continue;
        members[position] = true;
        routine->is_irreducible |= position < header;
        for (LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(routine->order.items[position])); use;
             use = LLVMGetNextUse(use))
            if (LLVMIsAInstruction(LLVMGetUser(use)))
                VEC_PUSH(host->arena, waiting, routine_position(routine, LLVMGetInstructionParent(LLVMGetUser(use))));
    }
}

static bool is_used_outside(const Routine *routine, const Cycle *cycle, LLVMValueRef inst)
{
    for (LLVMUseRef use = LLVMGetFirstUse(inst); use; use = LLVMGetNextUse(use)) {
        uint32_t position = routine_position(routine, LLVMGetInstructionParent(LLVMGetUser(use)));
        if (position != UNPLACED && !cycle->members[position])
            return true;
    }
    return false;
}

static void describe_cycle(Host *host, const Routine *routine, uint32_t header)
{
    Cycle *cycle = routine->cycles[header];
    cycle->may_repeat = cycle->is_small = true;
    for (uint32_t position = header; position < routine->order.count; position++) {
        if (!cycle->members[position])
            continue;
        cycle->is_small &= position == header || !routine->cycles[position];
        for (LLVMValueRef inst = LLVMGetFirstInstruction(routine->order.items[position]); inst;
             inst = LLVMGetNextInstruction(inst)) {
            cycle->may_repeat &= !is_used_outside(routine, cycle, inst);
            if (!is_call(inst))
                continue;
            cycle->is_small = false;
            cycle->matters |= !direct_callee(inst) || is_launch_function(value_name(direct_callee(inst)));
            for (int i = 0; i < LLVMGetNumOperands(inst); i++) {
                const Routine *named = routine_of(host, function_behind(LLVMGetOperand(inst, i)));
                cycle->matters |= named && (named->is_stub || named->launches || named->may_launch);
            }
        }
    }
}

void routine_prepare(Host *host, Routine *routine)
{
    if (routine->plan)
        return;
    routine->plan = plan_of(host->module, routine->function);
    order_blocks(host, routine);
    routine->cycles = ARENA_ARRAY(host->arena, Cycle *, routine->order.count);
    routine->doomed = ARENA_ARRAY(host->arena, bool, routine->order.count);
    for (uint32_t position = routine->order.count; position-- > 0;) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(routine->order.items[position]);
        routine->doomed[position] = !LLVMIsAReturnInst(end);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++) {
            uint32_t target = routine_position(routine, LLVMGetSuccessor(end, i));
            routine->doomed[position] &= target > position && routine->doomed[target];
            if (target <= position)
                grow_cycle(host, routine, target, position);
        }
    }
    for (uint32_t position = 0; position < routine->order.count; position++)
        if (routine->cycles[position])
            describe_cycle(host, routine, position);
}
