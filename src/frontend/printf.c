/* printf, as one PRINT for each conversion. */
#include <string.h>

#include "frontend/builtins.h"

static void print(Lowering *lowering, const char *format, ValueId operand)
{
    build_inst(lowering->builder, (Inst){.op = OP_PRINT, .name = format, .args = {operand}});
}

/* CUDA passes the arguments in a struct, which Clang fills just ahead of the call. */
static uint32_t unpack_arguments(const Call *call, LLVMValueRef *arguments, uint32_t room)
{
    LLVMValueRef buffer = LLVMGetOperand(call->inst, 1), inst = call->inst;
    if (!LLVMIsAAllocaInst(buffer) || LLVMGetTypeKind(LLVMGetAllocatedType(buffer)) != LLVMStructTypeKind)
        return 0;
    uint32_t count = LLVMCountStructElementTypes(LLVMGetAllocatedType(buffer));
    for (uint32_t left = count; left > 0;) {
        inst = LLVMGetPreviousInstruction(inst);
        if (!inst || count > room)
            return 0;
        if (LLVMIsAStoreInst(inst))
            arguments[--left] = LLVMGetOperand(inst, 0);
    }
    return count;
}

/* `text` ends with the conversion, which starts at `percent`. OpenCL's `%v4hlf` prints a vector, with commas. */
static void print_conversion(Lowering *lowering, const char *text, const char *percent, LLVMValueRef argument)
{
    Arena *arena = lowering->module->arena;
    char conversion = text[strlen(text) - 1];
    if (conversion == 's') {
        const char *literal = string_literal(lowering, argument);
        if (!literal)
            lower_access(lowering, (Inst){.op = OP_LOAD, .type = TYPE_I8, .args = {scalar_of(lowering, argument)}});
        if (!literal)
            strings_add_once(arena, &lowering->kernel->notes,
                             "only the first character of a string that printf prints was checked");
        print(lowering,
              arena_printf(arena, "%.*s%s", (int)(percent - text), text,
                           literal && !strchr(literal, '%') ? literal : "(string)"),
              0);
        return;
    }
    Values values = value_of(lowering, argument);
    const char *vector = strchr(percent, 'v');
    for (uint32_t i = 0; i < values.count; i++) {
        const char *start = i ? percent : text;
        print(lowering,
              vector ? arena_printf(arena, "%s%.*s%c", i ? "," : "", (int)(vector - start), start, conversion) : text,
              values.items[i]);
    }
}

Values lower_printf(const Call *call)
{
    Lowering *lowering = call->lowering;
    Arena *arena = lowering->module->arena;
    LLVMValueRef arguments[64];
    uint32_t count = 0, used = 0;
    if (strcmp(call->name, "vprintf") == 0)
        count = unpack_arguments(call, arguments, COUNT_OF(arguments));
    else
        for (; count + 1 < call->count && count < COUNT_OF(arguments); count++)
            arguments[count] = LLVMGetOperand(call->inst, count + 1);
    const char *text = string_literal(lowering, LLVMGetOperand(call->inst, 0));
    if (!text)
        text = "(a format that is not a literal)\n";
    for (const char *percent = strchr(text, '%'), *end; percent; percent = strchr(end, '%')) {
        end = percent + 1 + strspn(percent + 1, "-+ #.0123456789vhlzjt");
        bool converts = *end && strchr("diouxXcspaAeEfFgG", *end) && used < count;
        if (!converts && (end != percent + 1 || *end != '%')) {
            text = arena_strndup(arena, text, percent - text);
            break;
        }
        end++;
        if (converts) {
            const char *piece = arena_strndup(arena, text, end - text);
            print_conversion(lowering, piece, piece + (percent - text), arguments[used++]);
            text = end;
        }
    }
    if (*text)
        print(lowering, text, 0);
    return values_one(
        lowering, build_const(lowering->builder, TYPE_I32, lowering->kernel->language == LANGUAGE_CUDA ? count : 0));
}
