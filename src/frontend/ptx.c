#include "frontend/lower.h"

Values lower_asm(Lowering *lowering, LLVMValueRef call)
{
    return lower_unsupported(lowering, LLVMTypeOf(call), "inline assembly");
}
