/* The facts about an LLVM function that every inlined copy of it shares. */
#include <llvm-c/DebugInfo.h>

#include "frontend/lower.h"

static void number(Module *module, Plan *plan, const void *key, uint32_t id)
{
    lookup_address(&module->scratch, &plan->numbers, key)->value = arena_copy(&module->scratch, &id, sizeof id);
}

uint32_t plan_number(const Plan *plan, const void *value_or_block)
{
    return *(const uint32_t *)lookup_find_address(&plan->numbers, value_or_block);
}

/* Clang keeps each parameter in such an alloca. Seeing through it lets constant arguments reach the callee's code. */
static bool is_set_once_on_entry(const Plan *plan, LLVMValueRef alloca)
{
    LLVMTypeRef type = LLVMGetAllocatedType(alloca);
    LLVMValueRef store = nullptr;
    uint32_t first_load = UINT32_MAX;
    for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) && LLVMTypeOf(user) == type) {
            uint32_t position = plan_number(plan, user);
            first_load = position < first_load ? position : first_load;
        } else if (!store && LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != alloca &&
                   LLVMTypeOf(LLVMGetOperand(user, 0)) == type) {
            store = user;
        } else {
            return false;
        }
    }
    return store && LLVMGetInstructionParent(store) == plan->blocks.items[0] && plan_number(plan, store) < first_load;
}

static void note_variables(Plan *plan, LLVMValueRef inst)
{
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(inst); record; record = LLVMGetNextDbgRecord(record)) {
        if (LLVMDbgRecordGetKind(record) != LLVMDbgRecordDeclare)
            continue;
        LLVMValueRef address = LLVMDbgVariableRecordGetValue(record, 0);
        if (address && (LLVMIsAAllocaInst(address) || LLVMIsAArgument(address)))
            plan->variables[plan_number(plan, address)] = LLVMDbgVariableRecordGetVariable(record);
    }
}

const Plan *plan_of(Module *module, LLVMValueRef function)
{
    Entry *entry = lookup_address(&module->scratch, &module->plans, function);
    if (entry->value)
        return entry->value;
    Plan *plan = entry->value = ARENA_NEW(&module->scratch, Plan);
    plan->function = function;
    plan->debug = debug_function(module, function);
    for (LLVMValueRef argument = LLVMGetFirstParam(function); argument; argument = LLVMGetNextParam(argument))
        number(module, plan, argument, plan->value_count++);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block)) {
        number(module, plan, block, plan->blocks.count);
        VEC_PUSH(&module->scratch, plan->blocks, block);
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            number(module, plan, inst, plan->value_count++);
        plan->return_count += LLVMIsAReturnInst(LLVMGetLastInstruction(block)) != nullptr;
    }
    plan->forwarded = ARENA_ARRAY(&module->scratch, bool, plan->value_count);
    plan->variables = ARENA_ARRAY(&module->scratch, LLVMMetadataRef, plan->value_count);
    VEC_EACH (block, plan->blocks)
        for (LLVMValueRef inst = LLVMGetFirstInstruction(*block); inst; inst = LLVMGetNextInstruction(inst)) {
            if (LLVMIsAAllocaInst(inst))
                plan->forwarded[plan_number(plan, inst)] = is_set_once_on_entry(plan, inst);
            note_variables(plan, inst);
        }
    return plan;
}
