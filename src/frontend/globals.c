/* Global variables as objects, and functions as numbers. */
#include <string.h>

#include "frontend/lower.h"

enum { SHARED_ADDRESS_SPACE = 3, SPIR_CONSTANT_ADDRESS_SPACE = 2, NVPTX_CONSTANT_ADDRESS_SPACE = 4 };
enum { FUNCTION_SPACING = 16 };

static const char UNBUILT_PREFIX[] = "__gp_unbuilt_"; /* see prelude/unbuilt.h */

/* CUDA's coordinates are variables of three `unsigned`. */
static const struct {
    const char *name;
    Special special;
} COORDINATES[] = {
    {"threadIdx", SPECIAL_LOCAL_ID},
    {"blockIdx", SPECIAL_GROUP_ID},
    {"blockDim", SPECIAL_LOCAL_SIZE},
    {"gridDim", SPECIAL_NUM_GROUPS},
};

Space address_space(const Module *module, LLVMValueRef pointer)
{
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    if (space == SHARED_ADDRESS_SPACE)
        return SPACE_SHARED;
    bool cuda = module->source->language == LANGUAGE_CUDA;
    return space == (cuda ? NVPTX_CONSTANT_ADDRESS_SPACE : SPIR_CONSTANT_ADDRESS_SPACE) ? SPACE_CONSTANT : SPACE_GLOBAL;
}

uint64_t function_address(const Module *module, LLVMValueRef function)
{
    uint32_t index = 0;
    while (index < module->address_taken.count && module->address_taken.items[index] != function)
        index++;
    return (index + UINT64_C(1)) * FUNCTION_SPACING;
}

static LLVMValueRef strip_casts(LLVMValueRef value)
{
    while (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMAddrSpaceCast)
        value = LLVMGetOperand(value, 0);
    return value;
}

/* False if the bytes are not known before the program is loaded. */
static bool write_constant(const Module *module, LLVMValueRef constant, uint8_t *bytes)
{
    constant = strip_casts(constant);
    LLVMTypeRef type = LLVMTypeOf(constant);
    size_t size = size_of(module, type);
    if (LLVMIsUndef(constant) || LLVMIsNull(constant))
        return true;
    if (LLVMIsAConstantDataSequential(constant)) {
        const char *data = LLVMGetRawDataValues(constant, &size);
        memcpy(bytes, data, size);
        return true;
    }
    if (LLVMIsAFunction(constant) ||
        ((LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) && scalar_type(module, type))) {
        uint64_t bits =
            LLVMIsAFunction(constant) ? function_address(module, constant) : constant_bits(module, constant);
        memcpy(bytes, &bits, size);
        return true;
    }
    if (!LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant) && !LLVMIsAConstantVector(constant))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
        uint64_t offset = LLVMIsAConstantStruct(constant) ? LLVMOffsetOfElement(module->data_layout, type, i)
                                                          : i * size_of(module, LLVMGetElementType(type));
        if (!write_constant(module, LLVMGetOperand(constant, i), bytes + offset))
            return false;
    }
    return true;
}

static const uint8_t *initial_bytes(Module *module, LLVMValueRef global, uint64_t size)
{
    if (!LLVMGetInitializer(global) || !size || size > MAX_INITIAL_BYTES)
        return nullptr;
    Entry *entry = lookup_address(&module->scratch, &module->initials, global);
    if (!entry->value) {
        uint8_t *bytes = arena_alloc(module->arena, size);
        entry->value = write_constant(module, LLVMGetInitializer(global), bytes) ? bytes : nullptr;
    }
    return entry->value;
}

/* CUDA's host may write to any variable that is not `const`, `__constant__` ones too. */
static bool is_fixed(const Module *module, LLVMValueRef global, const DebugType *type)
{
    bool is_vtable = starts_with(value_name(global), "_ZTV");
    if (module->source->language != LANGUAGE_CUDA || is_vtable)
        return true;
    return type ? type->is_const : !LLVMIsExternallyInitialized(global);
}

static Object describe(Lowering *lowering, LLVMValueRef global)
{
    Module *module = lowering->module;
    DebugName debug = debug_global(module, global);
    Object object = {
        .name = debug.name ? debug.name : readable_name(module->arena, value_name(global)),
        .space = address_space(module, global),
        .bytes = size_of(module, LLVMGlobalGetValueType(global)),
        .shape = debug.type ? &debug.type->shape : nullptr,
        .loc = debug_declaration(lowering, debug),
    };
    if (starts_with(object.name, UNBUILT_PREFIX) && object.shape && object.shape->fields.count) {
        object.name += strlen(UNBUILT_PREFIX);
        object.shape = object.shape->fields.items[0].shape;
    }
    if (debug.type && debug.type->name && words_match("texture<* surface<*", debug.type->name))
        return (Object){
            .name = object.name, .space = SPACE_IMAGE, .read_only = debug.type->name[0] == 't', .loc = object.loc};
    object.dynamic = object.space == SPACE_SHARED && LLVMIsDeclaration(global);
    object.sized = object.bytes && !object.dynamic;
    object.read_only = object.space == SPACE_CONSTANT || (object.space == SPACE_GLOBAL && LLVMIsGlobalConstant(global));
    if (object.read_only && is_fixed(module, global, debug.type))
        object.initial = initial_bytes(module, global, object.bytes);
    else if (object.space >= SPACE_GLOBAL && LLVMGetInitializer(global) && !LLVMIsNull(LLVMGetInitializer(global)))
        object.declared = initial_bytes(module, global, object.bytes);
    if (object.dynamic) {
        object.bytes = 0;
        object.shape = buffer_shape(module, plain_shape(module, LLVMGlobalGetValueType(global)));
    }
    return object;
}

static void remember(Lowering *lowering, LLVMValueRef global, ValueId address)
{
    lookup_address(&lowering->scratch, &lowering->globals, global)->value = values_one(lowering, address).items;
}

void define_coordinates(Lowering *lowering)
{
    Builder *builder = lowering->builder;
    for (size_t i = 0; i < COUNT_OF(COORDINATES) && lowering->kernel->language == LANGUAGE_CUDA; i++) {
        LLVMValueRef global = LLVMGetNamedGlobal(lowering->module->llvm, COORDINATES[i].name);
        if (!global || !LLVMIsDeclaration(global) || size_of(lowering->module, LLVMGlobalGetValueType(global)) != 12)
            continue;
        ValueId address =
            lower_private(lowering, LLVMGlobalGetValueType(global), (DebugName){.name = COORDINATES[i].name});
        for (unsigned dimension = 0; dimension < 3; dimension++)
            build_store(builder, build_offset(builder, address, INT64_C(4) * dimension),
                        build_special(builder, TYPE_I32, COORDINATES[i].special, dimension, 0));
        remember(lowering, global, address);
    }
}

ValueId global_address(Lowering *lowering, LLVMValueRef global)
{
    const ValueId *known = lookup_find_address(&lowering->globals, global);
    if (known)
        return *known;
    Object object = describe(lowering, global);
    ValueId address = object.dynamic ? lowering->dynamic_shared : 0;
    if (!address)
        address = build_address(lowering->builder, build_object(lowering->builder, object, nullptr));
    if (object.dynamic)
        lowering->dynamic_shared = address;
    remember(lowering, global, address);
    return address;
}

const char *string_literal(Lowering *lowering, LLVMValueRef value)
{
    value = strip_casts(value);
    LLVMValueRef text =
        LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value) ? LLVMGetInitializer(value) : nullptr;
    if (text && LLVMIsNull(text))
        return "";
    if (!text || !LLVMIsAConstantDataSequential(text) || !LLVMIsConstantString(text))
        return nullptr;
    size_t length;
    const char *characters = LLVMGetAsString(text, &length);
    return arena_strndup(lowering->module->arena, characters, length);
}
