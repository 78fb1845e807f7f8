/* The limits of some devices, and how many groups of a kernel fit on one of their multiprocessors. */
#pragma once

#include "ir/launch.h"

typedef struct {
    const char *name, *title;
    const char *architecture; /* for ptxas; nullptr if it is not NVIDIA's */
    const char *unit; /* what its maker calls a multiprocessor; nullptr if only the limits of a group are known */
    uint32_t warp_size;
    uint32_t group_threads, group_depth; /* the most threads in a group, and along z */
    uint32_t grid_height;                /* the most groups along y or z, or 0 */
    uint32_t group_shared, plain_shared; /* bytes for a group: at most, and without asking */
    uint32_t constant_bytes;             /* or 0 */
    uint32_t unit_warps, unit_groups, unit_shared;
    uint32_t shared_step, shared_reserved; /* a group's share is rounded up to the one, after adding the other */
    uint32_t lane_registers;               /* in each of a unit's four register files, for each lane */
    uint32_t register_step, thread_registers;
} Device;

#define DEVICE_NAMES \
    "h100", "a100", "v100", "t4", "rtx4090", "rtx3090", "mi300x", "mi250", "rx7900xtx", "opencl", "opencl-embedded"
/* In the order of DEVICE_NAMES. */
extern const Device devices[];

typedef struct {
    uint64_t threads, shared_bytes, constant_bytes;
    uint32_t registers; /* for each thread, or 0 if that is not known */
} Footprint;

typedef struct {
    uint32_t groups, warps; /* on one unit at once */
    const char *limit;      /* "threads", "groups", "shared memory" or "registers" */
} Occupancy;

/* Dynamic shared memory of unknown size counts as none. */
Footprint device_footprint(const Kernel *kernel, const Input *input, uint32_t registers);
Occupancy device_occupancy(const Device *device, const Footprint *footprint);
/* The reasons why the launch would be refused. */
Strings device_objections(Arena *arena, const Device *device, const Kernel *kernel, const Launch *launch,
                          const Footprint *footprint);
