#include "emulate/image.h"

#include <math.h>

#include "base/text.h"
#include "emulate/machine.h"
#include "emulate/scalar.h"

/* The bits of an OpenCL sampler, as Clang defines them. */
enum {
    NORMALISED = 1,
    ADDRESS_MODE = 14,
    CLAMP_TO_BORDER = 4,
    REPEAT = 6,
    MIRRORED_REPEAT = 8,
    LINEAR = 32,
};
enum { CHANNEL_BYTES = 4, ALPHA = 3, BORDER = -1, MADE_UP_SIDE = 1024 };

static size_t side(const Buffer *image, unsigned axis)
{
    return image->extent[axis] ? image->extent[axis] : 1;
}

static double coordinate_of(Type type, uint64_t bits)
{
    if (!type_is_float(type))
        return type ? (double)sign_extended(bits, type_bits(type)) : 0;
    double coordinate = float_value(type, bits);
    return isnan(coordinate) ? 0 : fmax(fmin(coordinate, INT32_MAX), INT32_MIN);
}

/* The two texels along one axis between which a coordinate lies, and the weight of the second. */
typedef struct {
    int64_t index[2];
    double weight;
} Neighbours;

static Neighbours neighbours_of(double coordinate, int64_t size, uint64_t sampler)
{
    uint64_t mode = sampler & ADDRESS_MODE;
    if (mode == REPEAT)
        coordinate -= floor(coordinate);
    else if (mode == MIRRORED_REPEAT)
        coordinate = fabs(coordinate - 2 * rint(coordinate / 2));
    if (sampler & NORMALISED)
        coordinate = (float)(coordinate * (double)size);
    if (sampler & LINEAR)
        coordinate -= 0.5;
    Neighbours found = {.weight = sampler & LINEAR ? coordinate - floor(coordinate) : 0};
    for (int i = 0; i < 2; i++) {
        int64_t index = (int64_t)floor(coordinate) + i, nearest = index < 0 ? 0 : size - 1;
        if (mode == REPEAT)
            index = (index + size) % size;
        else if (index < 0 || index >= size)
            index = mode == CLAMP_TO_BORDER ? BORDER : nearest;
        found.index[i] = index;
    }
    return found;
}

/* The border is transparent black, or opaque in an image that has no alpha. */
static uint64_t channel_at(const Buffer *image, const Neighbours axes[3], unsigned corner, uint64_t channel)
{
    size_t texel = 0;
    for (unsigned axis = 3; axis--;) {
        int64_t index = axes[axis].index[(corner >> axis) & 1];
        if (index == BORDER)
            return channel == ALPHA && image->channels <= ALPHA
                       ? load_bytes(image->contents + (size_t)ALPHA * CHANNEL_BYTES, CHANNEL_BYTES)
                       : 0;
        texel = texel * side(image, axis) + (size_t)index;
    }
    return load_bytes(image->contents + texel * IMAGE_TEXEL_BYTES + channel * CHANNEL_BYTES, CHANNEL_BYTES);
}

static uint64_t sample(const Buffer *image, const Inst *inst, uint64_t sampler, const double coordinates[3])
{
    Neighbours axes[3] = {};
    for (unsigned axis = 0; axis < 3 && image->extent[axis]; axis++)
        axes[axis] = neighbours_of(coordinates[axis], image->extent[axis], sampler);
    if (!type_is_float(inst->type))
        return channel_at(image, axes, 0, inst->imm % 4);
    double sum = 0;
    for (unsigned corner = 0; corner < 8; corner++) {
        double weight = 1;
        for (unsigned axis = 0; axis < 3; axis++)
            weight *= (corner >> axis) & 1 ? axes[axis].weight : 1 - axes[axis].weight;
        if (weight != 0)
            sum += weight * f32_from_bits(channel_at(image, axes, corner, inst->imm % 4));
    }
    return float_bits(inst->type, sum);
}

static const Buffer *given_image(const Machine *machine, uint64_t address)
{
    uint32_t object = address_region(address) - 1;
    const Buffer *buffers = machine->options->buffers;
    return buffers && object < machine->kernel->objects.count && buffers[object].extent[0] ? &buffers[object] : nullptr;
}

Value image_read(const Machine *machine, const Inst *inst, const uint64_t *operands, Tag tag)
{
    if (machine->proving)
        return (Value){.tag = TAG_MADE_UP};
    double coordinates[3];
    uint64_t index = 0;
    for (unsigned axis = 3; axis--;) {
        coordinates[axis] = coordinate_of(machine_inst(machine, inst->args[2 + axis])->type, operands[2 + axis]);
        index = index * 1024 + (uint64_t)(int64_t)floor(coordinates[axis]);
    }
    const Buffer *image = given_image(machine, operands[0]);
    return (Value){image ? sample(image, inst, operands[1], coordinates)
                         : fill_value(machine->input, mix_pair(operands[0], inst->imm), inst->type, index),
                   tag};
}

bool image_answers(const Machine *machine, const Inst *inst, const uint64_t *operands, uint64_t *result)
{
    static const char *const sides[] = {"get_image_width", "get_image_height", "get_image_depth"};
    const Buffer *image = given_image(machine, operands[0]);
    if (machine->proving || !inst->name || !inst->arg_count || machine_inst(machine, inst->args[0])->type != TYPE_PTR)
        return false;
    /* The front end adds 1 to a side, to show the prover that it is not 0. */
    for (unsigned axis = 0; axis < 3; axis++)
        if (strcmp(inst->name, sides[axis]) == 0) {
            *result = (image ? side(image, axis) : MADE_UP_SIDE) - 1;
            return true;
        }
    /* It hides what is read back from a writable image, in case the format rounds it. Ours do not. */
    *result = operands[1];
    return image && inst->arg_count == 2 && starts_with(inst->name, "read_image");
}

static void transfer_texels(Machine *machine, Store *store, bool back)
{
    const Buffer *image = given_image(machine, store->base);
    uint8_t *texels = image ? machine->contents[store->object] : nullptr;
    for (size_t row = 0; image && (texels || !back) && row < side(image, 1) * side(image, 2); row++) {
        size_t row_bytes = side(image, 0) * IMAGE_TEXEL_BYTES;
        int64_t start =
            (int64_t)(row % side(image, 1)) * IMAGE_ROW_BYTES + (int64_t)(row / side(image, 1)) * IMAGE_SLICE_BYTES;
        for (size_t done = 0; done < row_bytes; done += 8) {
            if (back)
                store_bytes(texels + row * row_bytes + done, 8,
                            memory_read(machine, store, start + (int64_t)done, 8).bits);
            else
                memory_write(machine, store, start + (int64_t)done, 8,
                             (Bytes){.bits = load_bytes(image->contents + row * row_bytes + done, 8)});
        }
    }
}

void image_write_out(Machine *machine, Store *store)
{
    transfer_texels(machine, store, false);
}

void image_read_back(Machine *machine)
{
    VEC_EACH (store, machine->memory.regions)
        if (*store && (*store)->space == SPACE_IMAGE)
            transfer_texels(machine, *store, true);
}
