/* Whether a kernel needs something that repair.c has left out. */
#include <string.h>

#include "frontend/lower.h"

typedef struct {
    Module *module;
    Strings names;
    Lookup seen;
    VEC(LLVMValueRef) waiting;
} Search;

static bool is_new(Search *search, const void *key)
{
    Entry *entry = lookup_address(&search->module->scratch, &search->seen, key);
    bool is_first = !entry->value;
    entry->value = search;
    return is_first;
}

static bool holds_unknown(Search *search, LLVMTypeRef type)
{
    if (!is_new(search, type))
        return false;
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return holds_unknown(search, LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return false;
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (holds_unknown(search, LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return strstr(LLVMGetStructName(type) ?: "", "__gp_unknown");
}

static LLVMTypeRef type_behind(LLVMValueRef value)
{
    if (LLVMIsAAllocaInst(value))
        return LLVMGetAllocatedType(value);
    if (LLVMIsAGetElementPtrInst(value))
        return LLVMGetGEPSourceElementType(value);
    return LLVMIsAGlobalVariable(value) ? LLVMGlobalGetValueType(value) : LLVMTypeOf(value);
}

/* Its operands join the search. */
static bool is_of_unknown_type(Search *search, LLVMValueRef value)
{
    for (int i = 0; i < LLVMGetNumOperands(value); i++) {
        LLVMValueRef operand = LLVMGetOperand(value, i);
        if (operand && LLVMIsAConstant(operand) && is_new(search, operand))
            VEC_PUSH(&search->module->scratch, search->waiting, operand);
    }
    return holds_unknown(search, type_behind(value));
}

static bool is_incomplete(Search *search, LLVMValueRef function)
{
    const char *symbol = value_name(function), *name = readable_name(&search->module->scratch, symbol);
    if (strstr(symbol, "__gp_left_out") || strstr(symbol, "__gp_unknown"))
        return true;
    VEC_EACH (gone, search->names)
        if (strcmp(*gone, name) == 0)
            return true;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        LLVMTypeRef by_value = parameter_pointee(function, i, "byval");
        if (by_value && holds_unknown(search, by_value))
            return true;
    }
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst; inst = LLVMGetNextInstruction(inst))
            if (is_of_unknown_type(search, inst))
                return true;
    return false;
}

bool needs_what_is_left_out(Module *module, Strings names)
{
    Search search = {.module = module, .names = names};
    for (LLVMValueRef function = LLVMGetFirstFunction(module->llvm); function; function = LLVMGetNextFunction(function))
        if (is_wanted_kernel(module, function) && is_new(&search, function))
            VEC_PUSH(&module->scratch, search.waiting, function);
    while (search.waiting.count) {
        LLVMValueRef value = search.waiting.items[--search.waiting.count];
        if (LLVMIsAFunction(value) ? is_incomplete(&search, value) : is_of_unknown_type(&search, value))
            return true;
    }
    return false;
}
