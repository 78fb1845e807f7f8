/* Access chains, loads and stores. */
#include "frontend/spirv/shader.h"

static SpvStorageClass storage_class(Datum pointer)
{
    return pointer.type->definition->args[0];
}

static const SpirvType *pointee_of(Shader *shader, Datum pointer)
{
    return pointer.origin.pointee ? pointer.origin.pointee : type_pointee(shader, pointer.type);
}

static ValueId advance(Shader *shader, ValueId address, ValueId bytes)
{
    return build_binary(shader->builder, OP_PTRADD, address, bytes);
}

static ValueId advance_by(Shader *shader, ValueId address, Operand index, ValueId stride)
{
    ValueId wide = build_resize(shader->builder, index.id, TYPE_I64, !index.is_unsigned);
    return advance(shader, address, build_binary(shader->builder, OP_MUL, wide, stride));
}

/* Chains */

static bool is_opaque(const SpirvType *type)
{
    return type->scalar && type->definition->op >= SpvOpTypeImage && type->definition->op != SpvOpTypePointer;
}

static bool is_descriptor_array(const Shader *shader, Datum pointer, const SpirvType *type)
{
    SpvStorageClass class = storage_class(pointer);
    const SpirvModule *module = shader->module;
    if (!type->element || !pointer.origin.resource)
        return false;
    SpirvId element = type->element->definition->result;
    if (class == SpvStorageClassUniformConstant)
        return is_opaque(type->element);
    return (class == SpvStorageClassUniform || class == SpvStorageClassStorageBuffer) &&
           (module_decoration(module, element, WHOLE, SpvDecorationBlock, nullptr) ||
            module_decoration(module, element, WHOLE, SpvDecorationBufferBlock, nullptr));
}

static ValueId choose_descriptor(Shader *shader, Datum pointer, Operand index)
{
    ValueId first = pointer.parts.items[0];
    if (build_type(shader->builder, first) != TYPE_PTR)
        return FORMULA(shader, "a + u64(u32(b))", UNSIGNED(first), index).id;
    ValueId count = build_const(shader->builder, TYPE_I32, pointer.parts.count);
    Inst check = {.op = OP_ASSERT,
                  .name = "index into an array of descriptors",
                  .args = {FORMULA(shader, "u32(a) < b", index, UNSIGNED(count)).id}};
    build_inst(shader->builder, check);
    return lower_pick(&shader->lowering, pointer.parts, index.id);
}

static void follow_uniform(Shader *shader, Origin *origin, const SpirvType *type, Operand index)
{
    uint64_t number = 0, offset = 0;
    bool is_fixed = build_is_const(shader->builder, index.id, &number);
    if (type->members.count)
        origin->is_uniform = build_is_const(shader->builder, type->members.items[number].offset, &offset);
    else if (type->definition->op != SpvOpTypeVector)
        origin->is_uniform = false;
    else if (is_fixed && number < type->count)
        offset = number * type->alignment;
    else
        origin->lane = index.id;
    origin->offset += offset;
}

static Datum step_into(Shader *shader, Datum pointer, Operand index)
{
    const SpirvType *type = pointee_of(shader, pointer);
    Origin origin = pointer.origin;
    ValueId address = pointer.parts.items[0];
    uint64_t number = 0;
    if (origin.is_uniform)
        follow_uniform(shader, &origin, type, index);
    if (is_descriptor_array(shader, pointer, type)) {
        address = choose_descriptor(shader, pointer, index);
        origin.is_chosen = true;
        origin.pointee = type->element;
    } else if (type->element) {
        address = advance_by(shader, address, index, type->stride);
        origin.pointee = origin.lane ? type : type->element;
    } else {
        build_is_const(shader->builder, index.id, &number);
        const Member *member = &type->members.items[number];
        address = advance(shader, address, member->offset);
        origin.pointee = member->type;
        origin.qualifiers |= member->qualifiers;
    }
    return (Datum){values_one(&shader->lowering, address), pointer.type, origin};
}

Datum lower_access_chain(Shader *shader, const Instruction *instruction)
{
    Datum pointer = datum_of(shader, instruction->args[0]);
    uint32_t next = 1, stride;
    if (instruction->op == SpvOpPtrAccessChain || instruction->op == SpvOpInBoundsPtrAccessChain) {
        if (!module_decoration(shader->module, pointer.type->definition->result, WHOLE, SpvDecorationArrayStride,
                               &stride))
            return shader_unsupported(shader, instruction, "arithmetic on a pointer that has no stride");
        pointer.parts = values_one(&shader->lowering, advance_by(shader, pointer.parts.items[0],
                                                                 SIGNED(scalar_at(shader, instruction, next++)),
                                                                 build_const(shader->builder, TYPE_I64, stride)));
    }
    for (; next < instruction->count; next++) {
        if (pointee_of(shader, pointer)->scalar)
            return shader_unsupported(shader, instruction, "a cooperative matrix");
        pointer = step_into(shader, pointer, operand_of(datum_of(shader, instruction->args[next]), 0));
    }
    pointer.type = type_of(shader, instruction->type);
    return pointer;
}

Datum lower_array_length(Shader *shader, const Instruction *instruction)
{
    Datum pointer = datum_of(shader, instruction->args[0]);
    if (!pointer.origin.resource || !pointer.origin.resource->bytes)
        return shader_unsupported(shader, instruction, "the length of a buffer that is chosen at run time");
    const Member *array = &pointee_of(shader, pointer)->members.items[instruction->args[1]];
    Operand length = FORMULA(shader, "(a - u32(b)) / u32(c)", UNSIGNED(pointer.origin.resource->bytes),
                             UNSIGNED(array->offset), UNSIGNED(array->type->stride));
    return datum_one(shader, type_of(shader, instruction->type), length.id);
}

/* The memory model */

/* GLSL's barriers make only coherent variables visible. HLSL's serve any within a group. */
Inst memory_model_access(Shader *shader, Op op, Origin origin, bool non_private, SpirvId scope)
{
    Inst access = {.op = op, .flags = origin.qualifiers & QUALIFIER_VOLATILE ? INST_VOLATILE : 0};
    if (shader->in_annotation && op == OP_LOAD)
        access.flags |= INST_SPECIFICATION;
    if (origin.resource && origin.resource->is_read_only)
        return access;
    if (!shader->module->has_vulkan_model) {
        if (!(origin.qualifiers & QUALIFIER_COHERENT))
            access.scope = shader->kernel->language == LANGUAGE_HLSL ? SCOPE_DEVICE : SCOPE_WARP;
        return access;
    }
    if (non_private && !scope)
        lower_unsupported(&shader->lowering, nullptr, "an access that is `nonprivate` but not coherent");
    Scope coherent = scope ? scope_of(shader, scope) : SCOPE_THREAD;
    access.scope = coherent == SCOPE_DEVICE ? 0 : coherent + 1;
    return access;
}

static Inst access_through(Shader *shader, Op op, Datum pointer, const uint32_t *operands, uint32_t count)
{
    SpvStorageClass class = storage_class(pointer);
    uint32_t mask = count ? operands[0] : 0, scope_at = mask & SpvMemoryAccessAlignedMask ? 2 : 1;
    bool has_scope = mask & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask);
    bool is_buffer = class == SpvStorageClassUniform || class == SpvStorageClassStorageBuffer ||
                     class == SpvStorageClassPhysicalStorageBuffer;
    Inst access = {.op = op};
    if (is_buffer || (class == SpvStorageClassWorkgroup && shader->module->has_vulkan_model))
        access = memory_model_access(shader, op, pointer.origin, mask & SpvMemoryAccessNonPrivatePointerMask,
                                     has_scope ? operands[scope_at] : 0);
    if (class == SpvStorageClassWorkgroup && access.scope && access.scope != SCOPE_DEVICE)
        lower_unsupported(&shader->lowering, nullptr,
                          "an access to shared memory that is not coherent in the workgroup");
    if (class == SpvStorageClassWorkgroup)
        access.scope = 0;
    if (class == SpvStorageClassWorkgroup && shader->in_annotation && op == OP_LOAD)
        access.flags |= INST_SPECIFICATION;
    if (mask & SpvMemoryAccessVolatileMask)
        access.flags |= INST_VOLATILE;
    return access;
}

/* Loads and stores */

typedef struct {
    Shader *shader;
    Inst access;
    const Resource *uniforms; /* or nullptr */
    ValueId *next;            /* the scalar to load or store */
} Transfer;

/* A bool in memory is a 32-bit number. */
static void transfer_scalar(Transfer *transfer, Inst access, Type type, ValueId address)
{
    Builder *builder = transfer->shader->builder;
    Type stored = type == TYPE_I1 ? TYPE_I32 : type;
    ValueId *value = transfer->next++;
    access.args[0] = address;
    if (access.op == OP_STORE)
        access.args[1] = type == stored ? *value : build_resize(builder, *value, stored, false);
    else
        access.type = stored;
    ValueId loaded = build_inst(builder, access);
    if (access.op == OP_LOAD)
        *value = type == stored ? loaded : build_binary(builder, OP_NE, loaded, build_const(builder, stored, 0));
}

static bool take_uniforms(Transfer *transfer, const SpirvType *type, uint64_t offset)
{
    if (!transfer->uniforms || (!type->scalar && type->definition->op != SpvOpTypeVector))
        return false;
    VEC_EACH (uniform, transfer->uniforms->uniforms)
        if (uniform->offset == offset) {
            for (uint32_t i = 0; i < type->scalars; i++)
                *transfer->next++ = uniform[i].value;
            return true;
        }
    return false;
}

static void transfer_parts(Transfer transfer, ValueId *first, const SpirvType *type, ValueId address, uint64_t offset)
{
    Shader *shader = transfer.shader;
    uint64_t step = 0;
    transfer.next = first;
    if (take_uniforms(&transfer, type, offset))
        return;
    if (type->scalar)
        transfer_scalar(&transfer, transfer.access, type->scalar, address);
    VEC_EACH (member, type->members) {
        Transfer inner = transfer;
        if (member->qualifiers & QUALIFIER_COHERENT)
            inner.access.scope = 0;
        if (!build_is_const(shader->builder, member->offset, &step))
            inner.uniforms = nullptr;
        transfer_parts(inner, first, member->type, advance(shader, address, member->offset), offset + step);
        first += member->type->scalars;
    }
    if (!type->element)
        return;
    build_is_const(shader->builder, type->stride, &step);
    bool is_packed_vector = type->definition->op == SpvOpTypeVector && step == type->alignment;
    transfer.uniforms = nullptr;
    for (uint32_t i = 0; i < type->count; i++) {
        transfer.access.vector_bytes = is_packed_vector ? type->count * step : 0;
        transfer.access.vector_offset = is_packed_vector ? i * step : 0;
        transfer_parts(transfer, first + (size_t)i * type->element->scalars, type->element,
                       build_offset(shader->builder, address, (int64_t)(i * step)), 0);
    }
}

static void transfer_all(Shader *shader, Inst access, Datum pointer, Values values)
{
    const Origin *origin = &pointer.origin;
    Transfer transfer = {shader, access, origin->is_uniform ? origin->resource : nullptr, nullptr};
    transfer_parts(transfer, values.items, pointee_of(shader, pointer), pointer.parts.items[0], origin->offset);
}

/* Moves a value that has no scalars of its own. */
static void copy_whole(Shader *shader, Inst access, ValueId to, ValueId from, const SpirvType *type)
{
    if (access.scope) {
        lower_unsupported(&shader->lowering, nullptr, "a copy of this much of a buffer at once");
        return;
    }
    build_inst(shader->builder, (Inst){.op = OP_COPY, .imm = type->alignment, .args = {to, from, type->bytes}});
}

Datum pointer_load(Shader *shader, Datum pointer, const uint32_t *operands, uint32_t count)
{
    const SpirvType *type = pointee_of(shader, pointer);
    if (storage_class(pointer) == SpvStorageClassUniformConstant && is_opaque(type))
        return (Datum){pointer.parts, type, pointer.origin};
    Datum value = datum_new(shader, type);
    Inst access = access_through(shader, OP_LOAD, pointer, operands, count);
    if (is_descriptor_array(shader, pointer, type) ||
        (pointer.origin.is_uniform && !type->scalars && type->members.count)) {
        lower_unsupported(&shader->lowering, nullptr, "a copy of a whole array of descriptors or block of uniforms");
        return datum_undefined(shader, type);
    }
    if (!type->scalars) {
        value.parts.items[0] = private_memory(shader, type, "");
        copy_whole(shader, access, value.parts.items[0], pointer.parts.items[0], type);
        return value;
    }
    transfer_all(shader, access, pointer, value.parts);
    if (!pointer.origin.lane)
        return value;
    return datum_one(shader, type->element, lower_pick(&shader->lowering, value.parts, pointer.origin.lane));
}

void pointer_store(Shader *shader, Datum pointer, Datum value, const uint32_t *operands, uint32_t count)
{
    if (pointer.origin.is_table) /* it has these contents from the start */
        return;
    const SpirvType *type = pointee_of(shader, pointer);
    Inst access = access_through(shader, OP_STORE, pointer, operands, count);
    if (type->scalars)
        transfer_all(shader, access, pointer, value.parts);
    else if (type == value.type)
        copy_whole(shader, access, pointer.parts.items[0], value.parts.items[0], type);
    else
        lower_unsupported(&shader->lowering, nullptr, "a copy of a large array to another layout");
}

Datum lower_transfer(Shader *shader, const Instruction *instruction)
{
    const uint32_t *args = instruction->args;
    Datum pointer = datum_of(shader, args[0]);
    if (instruction->op == SpvOpLoad)
        return pointer_load(shader, pointer, args + 1, instruction->count - 1);
    if (instruction->op == SpvOpCopyMemory && instruction->count > 2 && shader->module->has_vulkan_model)
        return shader_unsupported(shader, instruction, "OpCopyMemory with memory operands");
    Datum value = datum_of(shader, args[1]);
    if (instruction->op == SpvOpCopyMemory)
        value = pointer_load(shader, value, nullptr, 0);
    pointer_store(shader, pointer, value, args + 2, instruction->count - 2);
    return (Datum){};
}
