/* Storage images, whose texels are memory, and textures, which are functions of their coordinates. */
#include "frontend/spirv/shader.h"

enum { TYPE_DIMENSION = 1, TYPE_ARRAYED = 3, TYPE_MULTISAMPLED = 4, TYPE_FORMAT = 6 };
enum { LARGEST_WIDTH = IMAGE_ROW_BYTES / IMAGE_TEXEL_BYTES, LARGEST_HEIGHT = IMAGE_SLICE_BYTES / IMAGE_ROW_BYTES };

typedef struct {
    uint8_t channels;
    const char *range; /* brings any value into the range of the format */
} Format;

#define UNORM "saturate(a)"
#define SNORM "clamp(a, -1, 1)"

/* Channels of the full width have no `range`. */
static const Format FORMATS[] = {
    [SpvImageFormatUnknown] = {4, "a"},
    [SpvImageFormatRgba32f] = {4, nullptr},
    [SpvImageFormatRgba16f] = {4, "f32(f16(a))"},
    [SpvImageFormatR32f] = {1, nullptr},
    [SpvImageFormatRgba8] = {4, UNORM},
    [SpvImageFormatRgba8Snorm] = {4, SNORM},
    [SpvImageFormatRg32f] = {2, nullptr},
    [SpvImageFormatRg16f] = {2, "f32(f16(a))"},
    [SpvImageFormatR11fG11fB10f] = {3, "fabs(a)"},
    [SpvImageFormatR16f] = {1, "f32(f16(a))"},
    [SpvImageFormatRgba16] = {4, UNORM},
    [SpvImageFormatRgb10A2] = {4, UNORM},
    [SpvImageFormatRg16] = {2, UNORM},
    [SpvImageFormatRg8] = {2, UNORM},
    [SpvImageFormatR16] = {1, UNORM},
    [SpvImageFormatR8] = {1, UNORM},
    [SpvImageFormatRgba16Snorm] = {4, SNORM},
    [SpvImageFormatRg16Snorm] = {2, SNORM},
    [SpvImageFormatRg8Snorm] = {2, SNORM},
    [SpvImageFormatR16Snorm] = {1, SNORM},
    [SpvImageFormatR8Snorm] = {1, SNORM},
    [SpvImageFormatRgba32i] = {4, nullptr},
    [SpvImageFormatRgba16i] = {4, "like(s16(a), a)"},
    [SpvImageFormatRgba8i] = {4, "like(s8(a), a)"},
    [SpvImageFormatR32i] = {1, nullptr},
    [SpvImageFormatRg32i] = {2, nullptr},
    [SpvImageFormatRg16i] = {2, "like(s16(a), a)"},
    [SpvImageFormatRg8i] = {2, "like(s8(a), a)"},
    [SpvImageFormatR16i] = {1, "like(s16(a), a)"},
    [SpvImageFormatR8i] = {1, "like(s8(a), a)"},
    [SpvImageFormatRgba32ui] = {4, nullptr},
    [SpvImageFormatRgba16ui] = {4, "a & 0xffff"},
    [SpvImageFormatRgba8ui] = {4, "a & 0xff"},
    [SpvImageFormatR32ui] = {1, nullptr},
    [SpvImageFormatRgb10a2ui] = {4, "a & 0x3ff"},
    [SpvImageFormatRg32ui] = {2, nullptr},
    [SpvImageFormatRg16ui] = {2, "a & 0xffff"},
    [SpvImageFormatRg8ui] = {2, "a & 0xff"},
    [SpvImageFormatR16ui] = {1, "a & 0xffff"},
    [SpvImageFormatR8ui] = {1, "a & 0xff"},
    [SpvImageFormatR64ui] = {1, nullptr},
    [SpvImageFormatR64i] = {1, nullptr},
};

static const uint32_t *image_type(const Shader *shader, Datum image)
{
    const Instruction *definition = image.type->definition;
    return definition->op == SpvOpTypeImage ? definition->args : definition_of(shader, definition->args[0])->args;
}

/* HLSL declares no format: the one that a compiler derives from the element type says nothing of rounding. */
static Format format_of(const Shader *shader, Datum image)
{
    uint32_t number = image_type(shader, image)[TYPE_FORMAT];
    Format format = FORMATS[number < COUNT_OF(FORMATS) ? number : SpvImageFormatUnknown];
    if (shader->kernel->language == LANGUAGE_HLSL && !format.range && number != SpvImageFormatR32ui &&
        number != SpvImageFormatR32i)
        format.range = "a";
    return format;
}

/* Sizes */

static ValueId extent_of(Shader *shader, Datum image, uint32_t axis)
{
    static const char *const NAMES[] = {"width", "height", "depth"};
    Resource *resource = image.origin.resource;
    if (!resource || image.origin.is_chosen)
        return FORMULA(shader, "(opaque(a, b) & 0x3fff) + 1", operand_of(image, 0),
                       UNSIGNED(build_const(shader->builder, TYPE_I32, axis)))
            .id;
    if (resource->extent[axis])
        return resource->extent[axis];
    BlockId block = prologue_enter(shader);
    VEC_PUSH(shader->arena, shader->kernel->arguments, ARGUMENT_AGGREGATE);
    bool is_stored = image.type->scalar == TYPE_PTR;
    ValueId extent =
        build_param(shader->builder, (Param){.name = arena_printf(shader->arena, "%s.%s", resource->name, NAMES[axis]),
                                             .type = TYPE_I32,
                                             .measure = is_stored ? MEASURE_WIDTH + axis : MEASURE_NONE,
                                             .object = resource->object,
                                             .argument = shader->kernel->arguments.count - 1});
    uint32_t most = image_type(shader, image)[TYPE_DIMENSION] == SpvDimBuffer ? INT32_MAX
                    : axis                                                    ? LARGEST_HEIGHT
                                                                              : LARGEST_WIDTH;
    Operand limit = SIGNED(build_const(shader->builder, TYPE_I32, most));
    shader_given(shader, FORMULA(shader, "a >= 1 & a <= b", SIGNED(extent), limit).id,
                 "an image's size is within the limits");
    prologue_leave(shader, block);
    return resource->extent[axis] = extent;
}

static Datum query_size(Shader *shader, const Instruction *instruction)
{
    Datum image = datum_of(shader, instruction->args[0]),
          result = datum_new(shader, type_of(shader, instruction->type));
    const uint32_t *type = image_type(shader, image);
    for (uint32_t axis = 0; axis < result.parts.count; axis++) {
        Operand extent = SIGNED(extent_of(shader, image, axis % 3));
        if (instruction->op == SpvOpImageQuerySizeLod && !(type[TYPE_ARRAYED] && axis + 1 == result.parts.count))
            extent = FORMULA(shader, "max(a >> b, 1)", extent, SIGNED(scalar_at(shader, instruction, 1)));
        result.parts.items[axis] =
            build_resize(shader->builder, extent.id, type_of_scalar(result.type, axis)->scalar, true);
    }
    return result;
}

/* Texels */

typedef struct {
    ValueId address, exists;
} Texel;

/* Unless the shader asks for its size, an image is taken to be as large as any can be. */
static Texel locate(Shader *shader, Datum image, Datum coordinates)
{
    const uint32_t *type = image_type(shader, image);
    bool is_buffer = type[TYPE_DIMENSION] == SpvDimBuffer, is_cube = type[TYPE_DIMENSION] == SpvDimCube;
    uint32_t axes = is_buffer ? 1 : is_cube ? 3 : type[TYPE_DIMENSION] == SpvDimRect ? 2 : type[TYPE_DIMENSION] + 1;
    axes += type[TYPE_ARRAYED] && !is_cube;
    Operand at[3];
    Texel texel = {.exists = build_const(shader->builder, TYPE_I1, true)};
    for (uint32_t axis = 0; axis < COUNT_OF(at); axis++) {
        at[axis] = UNSIGNED(build_const(shader->builder, TYPE_I32, 0));
        if (axis >= axes)
            continue;
        at[axis] = FORMULA(shader, "u32(a)", operand_of(coordinates, axis));
        ValueId limit = build_const(shader->builder, TYPE_I32,
                                    is_buffer ? INT32_MAX
                                    : axis    ? LARGEST_HEIGHT
                                              : LARGEST_WIDTH);
        if (shader->module->queries_image_size && image.origin.resource && !image.origin.is_chosen &&
            !(is_cube && axis == 2))
            limit = extent_of(shader, image, axis);
        texel.exists = FORMULA(shader, "a & b < c", UNSIGNED(texel.exists), at[axis], UNSIGNED(limit)).id;
    }
    texel.address = FORMULA(shader, "texel(a, s64(b) * TEXEL, c, d)", operand_of(image, 0), at[0], at[1], at[2]).id;
    if (!is_buffer)
        strings_add_once(shader->arena, &shader->kernel->assumptions,
                         "an image is at most 65536 texels wide, and 32768 high and deep");
    return texel;
}

/* The access that the image operands from `first` on describe. */
static Inst texel_access(Shader *shader, const Instruction *instruction, Op op, Datum image, uint32_t first)
{
    const uint32_t understood = SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
                                SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
                                SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                                SpvImageOperandsNontemporalMask;
    uint32_t mask = first < instruction->count ? instruction->args[first] : 0;
    if (mask & ~understood)
        lower_unsupported(&shader->lowering, nullptr, "an access to one sample or level of a storage image");
    SpirvId scope = !(mask & ~understood) && first + 1 < instruction->count ? instruction->args[first + 1] : 0;
    return memory_model_access(shader, op, image.origin, mask & SpvImageOperandsNonPrivateTexelMask, scope);
}

static ValueId channel_address(Shader *shader, Texel texel, uint32_t channel)
{
    return build_offset(shader->builder, texel.address, (int64_t)channel * (IMAGE_TEXEL_BYTES / 4));
}

/* A write outside the image has no effect. */
static void write_texel(Shader *shader, const Instruction *instruction)
{
    Datum image = datum_of(shader, instruction->args[0]), value = datum_of(shader, instruction->args[2]);
    if (image.type->scalar != TYPE_PTR) {
        shader_unsupported(shader, instruction, "a write to an image that is not declared as a storage image");
        return;
    }
    Texel texel = locate(shader, image, datum_of(shader, instruction->args[1]));
    Inst store = texel_access(shader, instruction, OP_STORE, image, 3);
    BlockId after = enter_if(shader, texel.exists);
    for (uint32_t i = 0; i < value.parts.count && i < format_of(shader, image).channels; i++) {
        store.args[0] = channel_address(shader, texel, i);
        store.args[1] = value.parts.items[i];
        build_inst(shader->builder, store);
    }
    leave_if(shader, after);
}

static ValueId in_format(Shader *shader, Format format, uint32_t channel, ValueId value)
{
    const char *text = channel < format.channels ? format.range : channel == 3 ? "like(1, a)" : "like(0, a)";
    return text ? FORMULA(shader, text, SIGNED(value)).id : value;
}

/* A read outside the image gives any value. What was written to a narrow format comes back rounded. */
static Datum read_texel(Shader *shader, const Instruction *instruction, Datum image)
{
    Datum result = datum_new(shader, type_of(shader, instruction->type));
    Format format = format_of(shader, image);
    Texel texel = locate(shader, image, datum_of(shader, instruction->args[1]));
    Inst load = texel_access(shader, instruction, OP_LOAD, image, 2);
    load.type = type_of_scalar(result.type, 0)->scalar;
    for (uint32_t i = 0; i < result.parts.count; i++) {
        result.parts.items[i] = build_variable(shader->builder, load.type);
        build_store(shader->builder, result.parts.items[i],
                    build_inst(shader->builder, (Inst){.op = OP_ANY, .type = load.type}));
    }
    BlockId after = enter_if(shader, texel.exists);
    for (uint32_t i = 0; i < result.parts.count && i < format.channels; i++) {
        load.args[0] = channel_address(shader, texel, i);
        Operand loaded = SIGNED(build_inst(shader->builder, load));
        if (format.range)
            loaded = shader_formula(shader, "opaque", load.type, 1, &loaded);
        build_store(shader->builder, result.parts.items[i], loaded.id);
    }
    leave_if(shader, after);
    for (uint32_t i = 0; i < result.parts.count; i++)
        result.parts.items[i] =
            in_format(shader, format, i, build_load(shader->builder, load.type, result.parts.items[i]));
    return result;
}

static Datum texel_pointer(Shader *shader, const Instruction *instruction)
{
    Datum image = pointer_load(shader, datum_of(shader, instruction->args[0]), nullptr, 0);
    if (image_type(shader, image)[TYPE_MULTISAMPLED] || image.type->scalar != TYPE_PTR)
        return shader_unsupported(shader, instruction, "an atomic on a multisampled image or a texture");
    Texel texel = locate(shader, image, datum_of(shader, instruction->args[1]));
    Datum pointer = datum_one(shader, type_of(shader, instruction->type), texel.address);
    pointer.origin.exists = texel.exists;
    return pointer;
}

/* Textures */

/* Each read is a function of its own, so what it takes beyond three coordinates matters only where that varies. */
static ValueId other_inputs(Shader *shader, const Instruction *instruction, Datum coordinates)
{
    SpvOp op = instruction->op;
    bool has_third = op == SpvOpImageSampleDrefImplicitLod || op == SpvOpImageSampleDrefExplicitLod ||
                     op == SpvOpImageSampleProjDrefImplicitLod || op == SpvOpImageSampleProjDrefExplicitLod ||
                     op == SpvOpImageGather || op == SpvOpImageDrefGather;
    Operand key = UNSIGNED(build_const(shader->builder, TYPE_I32, ++shader->image_reads));
    for (uint32_t i = 1; i < instruction->count; i++) {
        Values parts = i == 1                ? coordinates.parts
                       : i == 2U + has_third ? (Values){}
                                             : datum_of(shader, instruction->args[i]).parts;
        uint64_t bits;
        for (uint32_t k = i == 1 ? 3 : 0; k < parts.count; k++)
            if (!build_is_const(shader->builder, parts.items[k], &bits))
                key = FORMULA(shader, "opaque", key, SIGNED(parts.items[k]));
    }
    return key.id;
}

static Datum read_constant_image(Shader *shader, const Instruction *instruction, Datum image)
{
    Datum coordinates = datum_of(shader, instruction->args[1]);
    Datum result = datum_new(shader, type_of(shader, instruction->type));
    Inst read = {.op = OP_IMAGE_READ,
                 .type = type_of_scalar(result.type, 0)->scalar,
                 .args = {image.parts.items[0], other_inputs(shader, instruction, coordinates)}};
    for (uint32_t axis = 0; axis < 3; axis++)
        read.args[2 + axis] = axis < coordinates.parts.count
                                  ? coordinates.parts.items[axis]
                                  : build_const(shader->builder, type_of_scalar(coordinates.type, 0)->scalar, 0);
    for (; read.imm < result.parts.count; read.imm++) {
        ValueId value = build_inst(shader->builder, read);
        result.parts.items[read.imm] =
            instruction->op == SpvOpImageRead ? in_format(shader, format_of(shader, image), read.imm, value) : value;
    }
    return result;
}

bool lower_image(Shader *shader, const Instruction *instruction, Datum *result)
{
    SpvOp op = instruction->op;
    if (op == SpvOpImageWrite) {
        write_texel(shader, instruction);
    } else if (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead) {
        Datum image = datum_of(shader, instruction->args[0]);
        bool is_constant =
            image.type->scalar != TYPE_PTR || (image.origin.resource && image.origin.resource->is_read_only);
        *result =
            is_constant ? read_constant_image(shader, instruction, image) : read_texel(shader, instruction, image);
    } else if (op == SpvOpImageTexelPointer) {
        *result = texel_pointer(shader, instruction);
    } else if (op == SpvOpImageQuerySize || op == SpvOpImageQuerySizeLod) {
        *result = query_size(shader, instruction);
    } else if (op == SpvOpImageQueryLevels || op == SpvOpImageQuerySamples) {
        *result = lower_lanewise(shader, instruction, 0, 0, "(opaque & 63) + 1");
    } else {
        return false;
    }
    return true;
}
