/* Variables: the objects and parameters that they stand for. */
#include <string.h>

#include "frontend/spirv/shader.h"

enum { MOST_DESCRIPTORS = 32, HANDLE_SHIFT = 32 };

typedef enum {
    KIND_NONE,
    KIND_SHARED,
    KIND_BUFFER,
    KIND_COUNTER,
    KIND_UNIFORM,
    KIND_IMAGE,
    KIND_HANDLE, /* a texture or a sampler */
} Kind;

static bool is_array(const Instruction *type)
{
    return type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
}

static bool is_decorated(const Shader *shader, SpirvId id, SpvDecoration decoration)
{
    return module_decoration(shader->module, id, WHOLE, decoration, nullptr);
}

/* The type of a variable, less any arrays around it. */
static const Instruction *innermost_type(const Shader *shader, const Instruction *variable)
{
    const Instruction *type = definition_of(shader, definition_of(shader, variable->type)->args[1]);
    while (is_array(type))
        type = definition_of(shader, type->args[0]);
    return type;
}

static Kind kind_of(Shader *shader, const Instruction *variable)
{
    const Instruction *type = innermost_type(shader, variable);
    switch (variable->args[0]) {
    case SpvStorageClassWorkgroup: return KIND_SHARED;
    case SpvStorageClassStorageBuffer: return KIND_BUFFER;
    case SpvStorageClassAtomicCounter: return KIND_COUNTER;
    case SpvStorageClassPushConstant: return KIND_UNIFORM;
    case SpvStorageClassUniform:
        return is_decorated(shader, type->result, SpvDecorationBufferBlock) ? KIND_BUFFER : KIND_UNIFORM;
    case SpvStorageClassUniformConstant:
        if (type->op == SpvOpTypeImage && type_of(shader, type->result)->scalar == TYPE_PTR)
            return KIND_IMAGE;
        return type->op <= SpvOpTypeMatrix || type->op == SpvOpTypeStruct ? KIND_UNIFORM : KIND_HANDLE;
    default: return KIND_NONE;
    }
}

bool variable_is_resource(Shader *shader, const Instruction *variable)
{
    return kind_of(shader, variable) != KIND_NONE;
}

static bool is_read_only(Shader *shader, const Instruction *variable)
{
    const Instruction *type = innermost_type(shader, variable);
    bool all_members = type->op == SpvOpTypeStruct;
    for (uint32_t i = 0; all_members && i < type->count; i++)
        all_members = qualifiers_of(shader->module, type->result, i) & QUALIFIER_READ_ONLY;
    return all_members || (qualifiers_of(shader->module, variable->result, WHOLE) & QUALIFIER_READ_ONLY);
}

static bool agree_on(const Shader *shader, const Instruction *a, const Instruction *b, SpvDecoration decoration)
{
    uint32_t first = 0, second = 0;
    module_decoration(shader->module, a->result, WHOLE, decoration, &first);
    module_decoration(shader->module, b->result, WHOLE, decoration, &second);
    return first == second;
}

/* Whether two variables name the same memory. */
static bool are_aliases(Shader *shader, const Instruction *a, const Instruction *b)
{
    Kind kind = kind_of(shader, a);
    if (a == b || kind != kind_of(shader, b))
        return a == b;
    if (kind == KIND_SHARED) /* shared blocks all start at one address */
        return is_decorated(shader, innermost_type(shader, a)->result, SpvDecorationBlock) &&
               is_decorated(shader, innermost_type(shader, b)->result, SpvDecorationBlock);
    const char *name = module_name(shader->module, a->result, WHOLE);
    if (strstr(name, "@count")) /* glslang may declare the counter of an HLSL buffer several times */
        return strcmp(name, module_name(shader->module, b->result, WHOLE)) == 0;
    /* Registers t0 and u0 differ, though glslang gives both the binding 0. */
    if (shader->kernel->language == LANGUAGE_HLSL && shader->provenance->compiled_path &&
        is_read_only(shader, a) != is_read_only(shader, b))
        return false;
    return kind != KIND_UNIFORM && kind != KIND_HANDLE && is_decorated(shader, a->result, SpvDecorationBinding) &&
           is_decorated(shader, b->result, SpvDecorationBinding) && agree_on(shader, a, b, SpvDecorationBinding) &&
           agree_on(shader, a, b, SpvDecorationDescriptorSet) && agree_on(shader, a, b, SpvDecorationOffset);
}

/* The type of one descriptor, of which a variable may be an array. */
static const SpirvType *descriptor_type(Shader *shader, const Instruction *variable, Kind kind)
{
    const SpirvType *type = type_pointee(shader, type_of(shader, variable->type));
    bool has_descriptors =
        kind == KIND_BUFFER || kind == KIND_IMAGE || kind == KIND_HANDLE || variable->args[0] == SpvStorageClassUniform;
    return has_descriptors && type->element ? type->element : type;
}

static const char *joined_name(Arena *arena, const char *whole, const char *part)
{
    return arena_printf(arena, "%s%s%s", whole, *whole && *part ? "." : "", part);
}

/* A block of one member goes by that member, and the members of a block without a name by their own. */
static Object describe(Shader *shader, const Instruction *variable, const SpirvType *type, const char *name)
{
    Object object = {.name = name, .shape = type->shape};
    uint64_t offset;
    bool is_block = is_decorated(shader, type->definition->result, SpvDecorationBlock) ||
                    is_decorated(shader, type->definition->result, SpvDecorationBufferBlock);
    if (is_block && type->members.count == 1 && build_is_const(shader->builder, type->members.items->offset, &offset) &&
        !offset) {
        object.name = joined_name(shader->arena, name, type->members.items->name);
        object.shape = type->members.items->type->shape;
    } else if (is_block && !*name) {
        Shape *shape = arena_copy(shader->arena, type->shape, sizeof *shape);
        shape->is_anonymous = true;
        object.name = arena_strdup(shader->arena, module_name(shader->module, type->definition->result, WHOLE));
        object.shape = shape;
    }
    if (!*object.name)
        object.name = arena_printf(shader->arena, "_%u", variable->result);
    return object;
}

static void set_size(Shader *shader, Object *object, ValueId bytes)
{
    object->sized = build_is_const(shader->builder, bytes, &object->bytes);
    object->size = object->sized ? 0 : bytes;
    object->bytes = object->sized ? object->bytes : 0;
}

static uint32_t new_argument(Shader *shader, ArgumentKind kind)
{
    VEC_PUSH(shader->arena, shader->kernel->arguments, kind);
    return shader->kernel->arguments.count - 1;
}

static ValueId bound_object(Shader *shader, Object object, ArgumentKind kind, ObjectId *id)
{
    *id = build_object(shader->builder, object, nullptr);
    return build_param(
        shader->builder,
        (Param){.name = object.name, .type = TYPE_PTR, .object = *id, .argument = new_argument(shader, kind)});
}

/* Uniforms */

static ValueId scalar_param(Shader *shader, const SpirvType *type, Param param)
{
    param.type = type->scalar;
    param.is_unsigned = type->is_unsigned;
    if (type->scalar == TYPE_PTR) {
        const SpirvType *pointee = type_pointee(shader, type);
        Object object = describe(shader, type->definition, pointee, param.name);
        object.name = pointee->members.count == 1 ? object.name : param.name;
        object.space = SPACE_GLOBAL;
        param.object = build_object(shader->builder, object, nullptr);
    }
    return build_param(shader->builder, param);
}

/* Arrays and matrices stay in memory. */
static void declare_uniforms(Shader *shader, Resource *resource, const SpirvType *type, const char *name,
                             uint64_t offset)
{
    uint64_t step;
    if (type->scalar) {
        Param param = {.name = *name ? name : resource->name, .argument = resource->argument, .offset = offset};
        VEC_PUSH(shader->scratch, resource->uniforms, (Uniform){offset, scalar_param(shader, type, param)});
    } else if (type->definition->op == SpvOpTypeVector) {
        for (uint32_t i = 0; i < type->count; i++)
            declare_uniforms(shader, resource, type->element, arena_printf(shader->arena, "%s.%c", name, "xyzw"[i % 4]),
                             offset + (uint64_t)i * type->alignment);
    }
    VEC_EACH (member, type->members)
        if (build_is_const(shader->builder, member->offset, &step))
            declare_uniforms(shader, resource, member->type, joined_name(shader->arena, name, member->name),
                             offset + step);
}

void specialisation_declare(Shader *shader, const Instruction *constant)
{
    uint32_t id;
    if (!module_decoration(shader->module, constant->result, WHOLE, SpvDecorationSpecId, &id))
        return;
    const SpirvType *type = type_of(shader, constant->type);
    ValueId value = 0;
    VEC_EACH (known, shader->specialisations)
        if (known->id == id && type_bits(build_type(shader->builder, known->value)) == type_bits(type->scalar))
            value = build_extract(shader->builder, known->value, 0, type->scalar);
    if (!value) {
        const char *name = module_name(shader->module, constant->result, WHOLE);
        name = *name ? arena_strdup(shader->arena, name) : arena_printf(shader->arena, "constant_id_%u", id);
        value = scalar_param(shader, type, (Param){.name = name, .argument = new_argument(shader, ARGUMENT_SCALAR)});
        VEC_PUSH(shader->scratch, shader->specialisations, (Specialisation){id, value});
    }
    shader->slots[constant->result].datum = datum_one(shader, type, value);
}

/* Resources */

/* What all the declarations of one piece of memory say of it. */
typedef struct {
    Resource *resource; /* if one of them is lowered already */
    ValueId bytes;      /* at the least, with one element in a runtime array */
    bool is_open, is_written, is_measured, has_other_count;
} Survey;

static bool is_measured(const Shader *shader, const Instruction *variable)
{
    VEC_EACH (instruction, shader->module->instructions) {
        if (instruction->op != SpvOpArrayLength)
            continue;
        SpirvId measured = shader->module->ids[instruction->args[0]].variable;
        if (measured ? measured == variable->result
                     : definition_of(shader, instruction->args[0])->type == variable->type)
            return true;
    }
    return false;
}

static Survey survey(Shader *shader, const Instruction *variable, Kind kind)
{
    Survey found = {.bytes = build_const(shader->builder, TYPE_I64, 0)};
    const SpirvType *declared = type_pointee(shader, type_of(shader, variable->type));
    VEC_EACH (other, shader->module->instructions) {
        if (other->op == SpvOpFunction)
            break;
        if (other->op != SpvOpVariable || !are_aliases(shader, variable, other))
            continue;
        const SpirvType *whole = type_pointee(shader, type_of(shader, other->type));
        const SpirvType *type = descriptor_type(shader, other, kind), *last = type;
        while (last->members.count)
            last = last->members.items[last->members.count - 1].type;
        ValueId bytes = last->is_open ? build_binary(shader->builder, OP_ADD, type->bytes, last->stride) : type->bytes;
        found.bytes = build_binary(shader->builder, OP_UMAX, found.bytes, bytes);
        found.is_open |= type->is_open;
        found.is_written |= !is_read_only(shader, other);
        found.is_measured |= type->is_open && is_measured(shader, other);
        found.has_other_count |= whole->count != declared->count;
        if (shader->slots[other->result].datum.origin.resource)
            found.resource = shader->slots[other->result].datum.origin.resource;
    }
    return found;
}

/* A buffer whose length the shader asks for has that size, which is an input. */
static void measure_buffer(Shader *shader, Resource *resource, ValueId least)
{
    Param param = {.name = arena_printf(shader->arena, "sizeof(%s)", resource->name),
                   .type = TYPE_I32,
                   .is_unsigned = true,
                   .measure = MEASURE_BYTES,
                   .object = resource->object,
                   .argument = shader->kernel->arguments.count - 1};
    resource->bytes = build_param(shader->builder, param);
    build_object_size(shader->builder, resource->object,
                      build_resize(shader->builder, resource->bytes, TYPE_I64, false));
    shader_given(shader, FORMULA(shader, "a >= u32(b)", UNSIGNED(resource->bytes), UNSIGNED(least)).id,
                 arena_printf(shader->arena, "%s has room for one element", resource->name));
}

static ValueId declare_object(Shader *shader, Resource *resource, Object object, Kind kind, const Survey *found)
{
    static const Space SPACES[] = {[KIND_SHARED] = SPACE_SHARED,
                                   [KIND_BUFFER] = SPACE_GLOBAL,
                                   [KIND_COUNTER] = SPACE_GLOBAL,
                                   [KIND_UNIFORM] = SPACE_CONSTANT,
                                   [KIND_IMAGE] = SPACE_IMAGE};
    object.space = SPACES[kind];
    object.read_only = resource->is_read_only;
    if (kind == KIND_IMAGE)
        object.shape = nullptr;
    else if (!found->is_open)
        set_size(shader, &object, found->bytes);
    if (kind == KIND_SHARED || kind == KIND_UNIFORM)
        return build_address(shader->builder, build_object(shader->builder, object, nullptr));
    ValueId address =
        bound_object(shader, object, kind == KIND_IMAGE ? ARGUMENT_IMAGE : ARGUMENT_POINTER, &resource->object);
    if (found->is_measured && resource->addresses.count == 1)
        measure_buffer(shader, resource, found->bytes);
    return address;
}

static Resource *declare_resource(Shader *shader, const Instruction *variable, Kind kind, const Survey *found)
{
    const SpirvType *whole = type_pointee(shader, type_of(shader, variable->type));
    const SpirvType *type = descriptor_type(shader, variable, kind);
    const char *name = arena_strdup(shader->arena, module_name(shader->module, variable->result, WHOLE));
    Resource *resource = ARENA_NEW(shader->scratch, Resource);
    resource->name = describe(shader, variable, type, name).name;
    resource->is_read_only = !found->is_written || kind == KIND_UNIFORM;
    if (kind == KIND_HANDLE) {
        ValueId handle = build_const(shader->builder, TYPE_I64, (uint64_t)variable->result << HANDLE_SHIFT);
        resource->addresses = values_one(&shader->lowering, handle);
        return resource;
    }
    resource->addresses = values_new(&shader->lowering, type == whole ? 1 : whole->count);
    for (uint32_t i = 0; i < resource->addresses.count; i++) {
        const char *own = type == whole ? name : arena_printf(shader->arena, "%s[%u]", name, i);
        resource->addresses.items[i] =
            declare_object(shader, resource, describe(shader, variable, type, own), kind, found);
    }
    if (kind == KIND_UNIFORM && type == whole) {
        resource->argument = new_argument(shader, ARGUMENT_AGGREGATE);
        declare_uniforms(shader, resource, type, name, 0);
    }
    return resource;
}

/* The value of an array of descriptors has the address of each. */
Datum resource_variable(Shader *shader, const Instruction *variable)
{
    Kind kind = kind_of(shader, variable);
    const SpirvType *pointer = type_of(shader, variable->type), *whole = type_pointee(shader, pointer);
    const SpirvType *type = descriptor_type(shader, variable, kind);
    Survey found = survey(shader, variable, kind);
    bool is_listed = kind == KIND_HANDLE || (whole->count && whole->count <= MOST_DESCRIPTORS);
    if ((type != whole && (!is_listed || type->element)) || (found.has_other_count && kind != KIND_COUNTER))
        return shader_unsupported(shader, variable,
                                  "an array of descriptors that is nested, unsized or longer than 32");
    Resource *resource = found.resource ? found.resource : declare_resource(shader, variable, kind, &found);
    Origin origin = {.pointee = whole,
                     .resource = resource,
                     .qualifiers = qualifiers_of(shader->module, variable->result, WHOLE),
                     .is_uniform = kind == KIND_UNIFORM && type == whole};
    return (Datum){resource->addresses, pointer, origin};
}

/* Private variables */

ValueId private_memory(Shader *shader, const SpirvType *type, const char *name)
{
    Object object = {.name = arena_strdup(shader->arena, name), .shape = type->shape, .loc = shader->loc};
    set_size(shader, &object, type->bytes);
    return build_address(shader->builder, build_object(shader->builder, object, type->shape));
}

/* False if some part is not a plain constant. */
static bool write_constant(Shader *shader, uint8_t *bytes, const SpirvType *type, const Instruction *constant)
{
    uint64_t step = 0;
    if (constant->op == SpvOpConstant)
        memcpy(bytes, constant->args, type->alignment);
    else if (constant->op == SpvOpConstantTrue)
        *bytes = 1;
    else if (constant->op != SpvOpConstantComposite)
        return constant->op == SpvOpConstantFalse || constant->op == SpvOpConstantNull;
    for (uint32_t i = 0, first = 0; constant->op == SpvOpConstantComposite && i < constant->count; i++)
        if (!build_is_const(shader->builder, type->element ? type->stride : type->members.items[i].offset, &step) ||
            !write_constant(shader, bytes + (type->element ? i * step : step), type_part(type, i, &first),
                            definition_of(shader, constant->args[i])))
            return false;
    return true;
}

/* The contents of an array that is given one constant and then only read, which is how a table is indexed. */
static const uint8_t *table_contents(Shader *shader, const Instruction *variable, const SpirvType *type)
{
    const Identity *identity = &shader->module->ids[variable->result];
    bool is_initialised = variable->count > 1;
    SpirvId contents = is_initialised ? variable->args[1] : identity->stored;
    uint64_t bytes;
    if (type->definition->op != SpvOpTypeArray || !contents || identity->writes + is_initialised != 1 ||
        definition_of(shader, contents)->op != SpvOpConstantComposite ||
        !build_is_const(shader->builder, type->bytes, &bytes) || bytes > MAX_INITIAL_BYTES ||
        is_decorated(shader, type->definition->result, SpvDecorationArrayStride))
        return nullptr;
    uint8_t *initial = arena_alloc(shader->arena, bytes);
    return write_constant(shader, initial, type, definition_of(shader, contents)) ? initial : nullptr;
}

Datum private_variable(Shader *shader, const Instruction *variable)
{
    Datum known = shader->slots[variable->result].datum;
    if (known.origin.is_table)
        return known;
    const SpirvType *pointer = type_of(shader, variable->type), *type = type_pointee(shader, pointer);
    const char *name = module_name(shader->module, variable->result, WHOLE);
    const uint8_t *initial = table_contents(shader, variable, type);
    if (!initial)
        return datum_one(shader, pointer, private_memory(shader, type, name));
    Object table = {.name = strcmp(name, "indexable") == 0 ? "(constant array)" : arena_strdup(shader->arena, name),
                    .space = SPACE_CONSTANT,
                    .shape = type->shape,
                    .initial = initial,
                    .read_only = true};
    set_size(shader, &table, type->bytes);
    Datum datum =
        datum_one(shader, pointer, build_address(shader->builder, build_object(shader->builder, table, nullptr)));
    datum.origin.is_table = true;
    return datum;
}

/* Shared memory can only be initialised to zero, before any invocation uses it. A uniform's initialiser is a default
 * that the host may replace. */
void initialise_variable(Shader *shader, const Instruction *variable)
{
    if (variable->count < 2 || (variable_is_resource(shader, variable) && kind_of(shader, variable) != KIND_SHARED))
        return;
    Datum pointer = datum_of(shader, variable->result);
    if (kind_of(shader, variable) != KIND_SHARED) {
        pointer_store(shader, pointer, datum_of(shader, variable->args[1]), nullptr, 0);
        return;
    }
    FORMULA(shader, "if(linear_id == 0, fill(a, 0, b)); barrier(GROUP, c)", operand_of(pointer, 0),
            UNSIGNED(pointer.origin.pointee->bytes),
            UNSIGNED(build_const(shader->builder, TYPE_I32, SPACE_BIT(SPACE_SHARED))));
}
