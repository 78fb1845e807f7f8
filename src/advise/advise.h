/* What would make a kernel faster, or stop it from launching. */
#pragma once

#include "advise/device.h"
#include "advise/profile.h"
#include "frontend/frontend.h"
#include "ir/problem.h"

/* Unused elements after each row of a shared array, which spread its columns over the banks. */
typedef struct {
    ObjectId object;
    uint64_t row, spare;    /* in elements */
    uint64_t before, after; /* its wavefronts in the groups that ran */
    bool removes_conflicts; /* all of them */
    const char
        *declaration; /* the changed source line, which was compiled and run; nullptr if only the addresses were */
} Padding;

typedef struct {
    LocId loc;
    bool accidental; /* floats are widened to meet a double constant */
} DoubleUse;

typedef VEC(Padding) Paddings;
typedef VEC(LocId) Locs;
typedef VEC(DoubleUse) DoubleUses;

typedef struct {
    Profile profile;
    Paddings paddings;
    Locs spare_barriers;
    DoubleUses doubles;
    const Device *device;
    Footprint footprint;
} Advice;

/* `text` is the text of the source's own file. */
Paddings advise_padding(Arena *arena, const Source *source, const char *text, const Workload *workload,
                        const Profile *profile);
/* Barriers that can all be taken out together, for any input that the problem allows. */
Locs advise_spare_barriers(Arena *arena, const Workload *workload, const Problem *problem);
/* One for each source line that computes in double precision. */
DoubleUses advise_doubles(Arena *arena, const Kernel *kernel);
/* What ptxas says of a CUDA file's kernels; "" if the toolkit is not installed, or cannot be asked. */
const char *advise_resource_log(Arena *arena, const Source *source, const Device *device);
/* The registers for each thread of a kernel, or 0 if the log does not say. */
uint32_t advise_registers(Arena *arena, const char *log, const Kernel *kernel);
