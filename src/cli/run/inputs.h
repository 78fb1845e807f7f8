/* One concrete input for a kernel, from the flags and the launch file: what `run` and `advise` execute. */
#pragma once

#include "cli/jobs/job.h"
#include "cli/run/contents.h"

typedef struct {
    Problem problem; /* only what the user stated */
    Input input;
    Contents *contents; /* for each object; its buffer has none where the user gave neither data nor a size */
    Buffer *buffers;    /* the same, as the emulator takes them */
    bool *missing;      /* for each param, that it is a scalar that was not given */
    bool has_data;      /* some buffer is not all zeroes */
} Inputs;

/* `used` has a flag for each --arg, which is set if this kernel has that name. With `zero_sized`, a buffer of which
 * only the size is known holds zeroes; else it holds the fill. */
Failure inputs_bind(Arena *arena, const Options *options, const Job *job, const Kernel *kernel, bool zero_sized,
                    bool *used, Inputs *inputs);
/* A failure if some --arg fits no kernel. */
Failure inputs_check_used(const Options *options, const bool *used, const Kernel *kernel);
/* The NAME of NAME=VALUE. */
const char *inputs_name_of(Arena *arena, const char *argument);
/* The first object of this name that the host can see, or the count of objects. */
ObjectId inputs_find_object(const Kernel *kernel, const char *name);

/* derived.c */
/* As it is stated, or else as the kernel and the values of its constants fix it. */
Extent inputs_local_size(const Kernel *kernel, const Inputs *inputs);
/* Gives missing params the values that the launch and the buffers imply, and then sizes the arrays. */
void inputs_derive(const Kernel *kernel, Inputs *inputs);
/* Sizes the objects whose sizes depend on params. */
void inputs_size_arrays(const Kernel *kernel, Inputs *inputs);
