#include "advise/device.h"

#include <inttypes.h>

enum { KIB = 1024, REGISTER_FILES = 4 };

#define NVIDIA(name, title, architecture, warps, groups, shared, step, reserved) \
    {name,                                                                       \
     "NVIDIA " title,                                                            \
     architecture,                                                               \
     "SM",                                                                       \
     32,                                                                         \
     1024,                                                                       \
     64,                                                                         \
     65535,                                                                      \
     (shared) * KIB - (reserved),                                                \
     48 * KIB,                                                                   \
     64 * KIB,                                                                   \
     warps,                                                                      \
     groups,                                                                     \
     (shared) * KIB,                                                             \
     step,                                                                       \
     reserved,                                                                   \
     512,                                                                        \
     8,                                                                          \
     255}
#define AMD(name, title, unit, wave, waves, groups, shared, registers, step, most)                \
    {name, "AMD " title, nullptr,   unit,           wave, 1024, 1024,      0,    64 * KIB, 64 * KIB, \
     0,    waves,        groups, (shared) * KIB, 512,  0,    registers, step, most}
/* OpenCL promises no more than one work-item in a group, so that is not checked. */
#define OPENCL(profile_name, profile, shared, constant)            \
    {.name = (profile_name),                                       \
     .title = "smallest OpenCL device of the " profile " profile", \
     .group_shared = (shared) * KIB,                               \
     .plain_shared = (shared) * KIB,                               \
     .constant_bytes = (constant) * KIB}

const Device devices[] = {
    NVIDIA("h100", "H100", "sm_90", 64, 32, 228, 128, KIB),
    NVIDIA("a100", "A100", "sm_80", 64, 32, 164, 128, KIB),
    NVIDIA("v100", "V100", "sm_70", 64, 32, 96, 256, 0),
    NVIDIA("t4", "T4", "sm_75", 32, 16, 64, 256, 0),
    NVIDIA("rtx4090", "RTX 4090", "sm_89", 48, 24, 100, 128, KIB),
    NVIDIA("rtx3090", "RTX 3090", "sm_86", 48, 16, 100, 128, KIB),
    AMD("mi300x", "MI300X", "CU", 64, 32, 16, 64, 512, 8, 512),
    AMD("mi250", "MI250", "CU", 64, 32, 16, 64, 512, 8, 512),
    AMD("rx7900xtx", "RX 7900 XTX", "WGP", 32, 64, 32, 128, 1536, 24, 256),
    OPENCL("opencl", "full", 32, 64),
    OPENCL("opencl-embedded", "embedded", 1, 1),
};
static_assert(COUNT_OF(devices) == COUNT_OF(((const char *[]){DEVICE_NAMES})), "each device has a name");

static uint64_t round_up(uint64_t value, uint64_t step)
{
    return (value + step - 1) / step * step;
}

Footprint device_footprint(const Kernel *kernel, const Input *input, uint32_t registers)
{
    Footprint footprint = {.threads = launch_product(input->launch.local_size), .registers = registers};
    for (ObjectId object = 0; object < kernel->objects.count; object++) {
        uint64_t bytes = input->object_bytes[object] == SIZE_UNKNOWN ? 0 : input->object_bytes[object];
        if (kernel->objects.items[object].space == SPACE_SHARED)
            footprint.shared_bytes += bytes;
        if (kernel->objects.items[object].space == SPACE_CONSTANT && bytes > footprint.constant_bytes)
            footprint.constant_bytes = bytes;
    }
    return footprint;
}

static void limit_to(Occupancy *occupancy, uint64_t groups, const char *limit)
{
    if (groups < occupancy->groups) {
        occupancy->groups = (uint32_t)groups;
        occupancy->limit = limit;
    }
}

static uint64_t warps_by_registers(const Device *device, uint32_t registers)
{
    return REGISTER_FILES * (device->lane_registers / round_up(registers, device->register_step));
}

Occupancy device_occupancy(const Device *device, const Footprint *footprint)
{
    uint64_t warps = round_up(footprint->threads, device->warp_size) / device->warp_size;
    uint64_t shared = round_up(footprint->shared_bytes + device->shared_reserved, device->shared_step);
    Occupancy occupancy = {.groups = UINT32_MAX};
    limit_to(&occupancy, footprint->threads > device->group_threads ? 0 : device->unit_warps / warps, "threads");
    /* On AMD's devices the limit is on barriers, of which a single wave needs none. */
    if (device->architecture || warps > 1)
        limit_to(&occupancy, device->unit_groups, "groups");
    if (shared)
        limit_to(&occupancy, footprint->shared_bytes > device->group_shared ? 0 : device->unit_shared / shared,
                 "shared memory");
    if (footprint->registers)
        limit_to(&occupancy,
                 footprint->registers > device->thread_registers
                     ? 0
                     : warps_by_registers(device, footprint->registers) / warps,
                 "registers");
    occupancy.warps = (uint32_t)(occupancy.groups * warps);
    return occupancy;
}

static void object_if_over(Arena *arena, Strings *objections, uint64_t wanted, uint64_t most, const char *what)
{
    if (most && wanted > most)
        VEC_PUSH(arena, *objections,
                 arena_printf(arena, "%" PRIu64 " %s, where the limit is %" PRIu64, wanted, what, most));
}

static uint64_t static_shared_bytes(const Kernel *kernel)
{
    uint64_t bytes = 0;
    VEC_EACH (object, kernel->objects)
        if (object->space == SPACE_SHARED && object->sized && !object->dynamic)
            bytes += object->bytes;
    return bytes;
}

Strings device_objections(Arena *arena, const Device *device, const Kernel *kernel, const Launch *launch,
                          const Footprint *footprint)
{
    Strings objections = {};
    bool is_cuda = kernel->language == LANGUAGE_CUDA;
    object_if_over(arena, &objections, footprint->threads, device->group_threads, "threads in a group");
    object_if_over(arena, &objections, footprint->threads, kernel->max_threads,
                   "threads in a group of a kernel with launch bounds");
    object_if_over(arena, &objections, launch->local_size[2], device->group_depth, "threads along z");
    object_if_over(arena, &objections, launch->num_groups[0], is_cuda && device->grid_height ? INT32_MAX : 0,
                   "groups along x");
    object_if_over(arena, &objections, launch->num_groups[1], is_cuda ? device->grid_height : 0, "groups along y");
    object_if_over(arena, &objections, launch->num_groups[2], is_cuda ? device->grid_height : 0, "groups along z");
    object_if_over(arena, &objections, footprint->shared_bytes, is_cuda ? device->group_shared : device->plain_shared,
                   "bytes of shared memory");
    if (is_cuda && footprint->shared_bytes <= device->group_shared)
        object_if_over(arena, &objections, static_shared_bytes(kernel), device->plain_shared,
                       "bytes of static shared memory");
    object_if_over(arena, &objections, footprint->constant_bytes, device->constant_bytes,
                   "bytes in one constant buffer");
    object_if_over(arena, &objections, footprint->registers, device->thread_registers, "registers for each thread");
    if (device->unit && footprint->registers && footprint->registers <= device->thread_registers)
        object_if_over(arena, &objections, footprint->threads,
                       warps_by_registers(device, footprint->registers) * device->warp_size,
                       arena_printf(arena, "threads of %u registers in a group", footprint->registers));
    return objections;
}
