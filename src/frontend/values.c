/* LLVM types and values as lists of scalars. */
#include <stdarg.h>
#include <string.h>

#include "frontend/lower.h"

const char *value_name(LLVMValueRef value)
{
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

Type scalar_type(const Module *module, LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return integer_type(LLVMGetIntTypeWidth(type));
    case LLVMHalfTypeKind: return TYPE_F16;
    case LLVMBFloatTypeKind: return TYPE_BF16;
    case LLVMFloatTypeKind: return TYPE_F32;
    case LLVMDoubleTypeKind: return TYPE_F64;
    case LLVMPointerTypeKind: return TYPE_PTR;
    case LLVMTargetExtTypeKind: /* samplers and events are numbers */
        return strcmp(LLVMGetTargetExtTypeName(type), "spirv.Image") == 0 ? TYPE_PTR
                                                                          : integer_type(module->source->pointer_bits);
    default: return TYPE_VOID;
    }
}

bool image_is(LLVMTypeRef image, ImageAccess access)
{
    enum { ACCESS_PARAMETER = 6 }; /* as in SPIR-V's OpTypeImage */
    return LLVMGetTargetExtTypeIntParam(image, ACCESS_PARAMETER) == access;
}

uint64_t size_of(const Module *module, LLVMTypeRef type)
{
    return LLVMTypeIsSized(type) ? LLVMABISizeOfType(module->data_layout, type) : 0;
}

static uint64_t element_count(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMArrayTypeKind ? LLVMGetArrayLength2(type) : LLVMGetVectorSize(type);
}

static void add_leaves(Module *module, Layout *layout, LLVMTypeRef type, uint64_t offset)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            add_leaves(module, layout, LLVMStructGetTypeAtIndex(type, i),
                       offset + LLVMOffsetOfElement(module->data_layout, type, i));
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        uint64_t step = size_of(module, LLVMGetElementType(type)), count = step ? element_count(type) : 0;
        for (uint64_t i = 0; i < count && layout->leaves.count < MAX_LEAVES; i++) {
            add_leaves(module, layout, LLVMGetElementType(type), offset + i * step);
            if (kind == LLVMVectorTypeKind && count * step <= UINT8_MAX) {
                layout->leaves.items[layout->leaves.count - 1].vector_bytes = count * step;
                layout->leaves.items[layout->leaves.count - 1].vector_offset = i * step;
            }
        }
    } else if (kind != LLVMVoidTypeKind) {
        Type scalar = scalar_type(module, type);
        VEC_PUSH(&module->scratch, layout->leaves, (Leaf){.type = scalar ? scalar : TYPE_I64, .offset = offset});
        layout->unsupported |= !scalar || layout->leaves.count >= MAX_LEAVES;
    }
}

const Layout *layout_of(Module *module, LLVMTypeRef type)
{
    Entry *entry = lookup_address(&module->scratch, &module->layouts, type);
    if (!entry->value) {
        entry->value = ARENA_NEW(&module->scratch, Layout);
        add_leaves(module, entry->value, type, 0);
    }
    return entry->value;
}

/* A nameless Shape of an LLVM type, which temporaries have too. */
static const Shape *storage_shape(Module *module, LLVMTypeRef type)
{
    Entry *entry = lookup_address(&module->scratch, &module->storage_shapes, type);
    if (entry->value)
        return entry->value;
    Shape *shape = entry->value = ARENA_NEW(&module->scratch, Shape);
    *shape = (Shape){.bytes = size_of(module, type), .scalar = scalar_type(module, type)};
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
        shape->element = storage_shape(module, LLVMGetElementType(type));
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
        VEC_PUSH(&module->scratch, shape->fields,
                 (Field){.offset = LLVMOffsetOfElement(module->data_layout, type, i),
                         .shape = storage_shape(module, LLVMStructGetTypeAtIndex(type, i))});
    return shape;
}

ValueId lower_private(Lowering *lowering, LLVMTypeRef type, DebugName name)
{
    const Shape *layout = storage_shape(lowering->module, type);
    Object object = {
        .name = name.name ? name.name : "(temporary)",
        .sized = true,
        .bytes = layout->bytes,
        .shape = name.type ? &name.type->shape : nullptr,
        .loc = debug_declaration(lowering, name),
    };
    return build_address(lowering->builder, build_object(lowering->builder, object, layout));
}

Values values_new(Lowering *lowering, uint32_t count)
{
    return (Values){ARENA_ARRAY(&lowering->scratch, ValueId, count ? count : 1), count};
}

Values values_one(Lowering *lowering, ValueId value)
{
    Values values = values_new(lowering, 1);
    values.items[0] = value;
    return values;
}

static Values filled(Lowering *lowering, LLVMTypeRef type, bool with_zeroes)
{
    const Layout *layout = layout_of(lowering->module, type);
    Values values = values_new(lowering, layout->leaves.count);
    for (uint32_t i = 0; i < values.count; i++) {
        Type scalar = layout->leaves.items[i].type;
        values.items[i] =
            with_zeroes ? build_const(lowering->builder, scalar, 0) : build_undef(lowering->builder, scalar);
    }
    return values;
}

Values values_undefined(Lowering *lowering, LLVMTypeRef type)
{
    return filled(lowering, type, false);
}

Values lower_unsupported(Lowering *lowering, LLVMTypeRef type, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *what = arena_vprintf(lowering->module->arena, format, arguments);
    va_end(arguments);
    build_inst(lowering->builder, (Inst){.op = OP_UNSUPPORTED, .name = what});
    return type ? values_undefined(lowering, type) : (Values){};
}

uint64_t constant_bits(const Module *module, LLVMValueRef constant)
{
    if (LLVMIsAConstantFP(constant)) {
        unsigned bits = type_bits(scalar_type(module, LLVMTypeOf(constant)));
        constant = LLVMConstBitCast(constant, LLVMIntTypeInContext(module->context, bits));
    }
    return LLVMConstIntGetZExtValue(constant);
}

static Values constant_aggregate(Lowering *lowering, LLVMValueRef constant, uint32_t leaf_count)
{
    Values values = values_new(lowering, leaf_count);
    for (uint32_t i = 0, filled_count = 0; filled_count < leaf_count; i++) {
        Values element = value_of(lowering, LLVMGetAggregateElement(constant, i));
        memcpy(values.items + filled_count, element.items, element.count * sizeof(ValueId));
        filled_count += element.count;
    }
    return values;
}

static Values constant_value(Lowering *lowering, LLVMValueRef constant)
{
    Module *module = lowering->module;
    LLVMTypeRef type = LLVMTypeOf(constant);
    const Layout *layout = layout_of(module, type);
    if (layout->unsupported)
        return lower_unsupported(lowering, type, "a constant of a type that is too wide");
    if (LLVMIsUndef(constant) || LLVMIsNull(constant))
        return filled(lowering, type, !LLVMIsUndef(constant));
    if (LLVMIsAGlobalVariable(constant))
        return values_one(lowering, global_address(lowering, constant));
    if (LLVMIsAFunction(constant))
        return values_one(lowering, build_const(lowering->builder, TYPE_PTR, function_address(module, constant)));
    if (LLVMIsAGlobalAlias(constant))
        return value_of(lowering, LLVMAliasGetAliasee(constant));
    if (LLVMIsAConstantExpr(constant))
        return lower_operation(lowering, constant, LLVMGetConstOpcode(constant));
    if (!scalar_type(module, type))
        return constant_aggregate(lowering, constant, layout->leaves.count);
    if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant))
        return values_one(lowering,
                          build_const(lowering->builder, scalar_type(module, type), constant_bits(module, constant)));
    return lower_unsupported(lowering, type, "the address of a label");
}

Values value_of(Lowering *lowering, LLVMValueRef value)
{
    if (LLVMIsConstant(value))
        return constant_value(lowering, value);
    return lowering->frame->values[plan_number(lowering->frame->plan, value)];
}

ValueId scalar_of(Lowering *lowering, LLVMValueRef value)
{
    return value_of(lowering, value).items[0];
}
