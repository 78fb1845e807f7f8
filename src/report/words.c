#include "report/words.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "ir/bits.h"

const Words language_words[] = {
    {.language = LANGUAGE_OPENCL,
     .name = "opencl",
     .title = "OpenCL",
     .extensions = {".cl", ".ocl"},
     .markers = {"__kernel", "kernel void"},
     .thread = "work-item",
     .warp = "sub-group",
     .group = "work-group",
     .shared = "local",
     .local_size = "local size",
     .num_groups = "number of groups",
     .global_size = "global size",
     .shared_barrier = "barrier(CLK_LOCAL_MEM_FENCE);",
     .global_barrier = "barrier(CLK_GLOBAL_MEM_FENCE);"},
    {.language = LANGUAGE_CUDA,
     .name = "cuda",
     .title = "CUDA",
     .extensions = {".cu", ".cuh"},
     .markers = {"__global__"},
     .thread = "thread",
     .warp = "warp",
     .group = "block",
     .shared = "shared",
     .local_size = "blockDim",
     .num_groups = "gridDim",
     .global_size = "threads in all",
     .shared_barrier = "__syncthreads();",
     .global_barrier = "__syncthreads();"},
    {.language = LANGUAGE_GLSL,
     .name = "glsl",
     .title = "GLSL",
     .extensions = {".comp", ".glsl", ".spv"},
     .markers = {"local_size_x"},
     .thread = "invocation",
     .warp = "subgroup",
     .group = "workgroup",
     .shared = "shared",
     .local_size = "workgroup size",
     .num_groups = "workgroup count",
     .global_size = "invocations in all",
     .source_fixes_local_size = true,
     .shared_barrier = "barrier();",
     .global_barrier = "memoryBarrierBuffer(); barrier();"},
    {.language = LANGUAGE_HLSL,
     .name = "hlsl",
     .title = "HLSL",
     .extensions = {".hlsl"},
     .markers = {"numthreads"},
     .thread = "thread",
     .warp = "wave",
     .group = "group",
     .shared = "groupshared",
     .local_size = "numthreads",
     .num_groups = "dispatch size",
     .global_size = "threads in all",
     .source_fixes_local_size = true,
     .shared_barrier = "GroupMemoryBarrierWithGroupSync();",
     .global_barrier = "DeviceMemoryBarrierWithGroupSync();"},
};
const size_t language_count = COUNT_OF(language_words);

const Words *words_for(Language language)
{
    return &language_words[language];
}

const Words *words_by_name(const char *name)
{
    for (size_t i = 0; i < language_count; i++)
        if (strcasecmp(name, language_words[i].name) == 0)
            return &language_words[i];
    return nullptr;
}

const Words *words_by_extension(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (const Words *words = language_words; extension && words < language_words + language_count; words++)
        for (size_t i = 0; i < COUNT_OF(words->extensions) && words->extensions[i]; i++)
            if (strcasecmp(extension, words->extensions[i]) == 0)
                return words;
    return nullptr;
}

const Words *words_by_content(const char *source)
{
    const Words *found = nullptr;
    for (const Words *words = language_words; words < language_words + language_count; words++)
        for (size_t i = 0; i < COUNT_OF(words->markers) && words->markers[i]; i++) {
            if (!strstr(source, words->markers[i]))
                continue;
            if (found && found != words)
                return nullptr;
            found = words;
        }
    return found;
}

const char *words_space(const Words *words, Space space)
{
    switch (space) {
    case SPACE_PRIVATE: return "private";
    case SPACE_SHARED: return words->shared;
    case SPACE_IMAGE: return "image";
    case SPACE_CONSTANT: return "constant";
    default: return "global";
    }
}

const char *words_coordinates(Arena *arena, const uint64_t values[3], const uint64_t sizes[3])
{
    if (sizes[2] > 1)
        return arena_printf(arena, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", values[0], values[1], values[2]);
    if (sizes[1] > 1)
        return arena_printf(arena, "(%" PRIu64 ", %" PRIu64 ")", values[0], values[1]);
    return arena_printf(arena, "%" PRIu64, values[0]);
}

const char *words_thread(Arena *arena, const Words *words, const Launch *launch, const Thread *thread)
{
    return arena_printf(arena, "%s %s of %s %s", words->thread,
                        words_coordinates(arena, thread->local, launch->local_size), words->group,
                        words_coordinates(arena, thread->group, launch->num_groups));
}

const char *words_value(Arena *arena, Type type, bool is_unsigned, uint64_t bits)
{
    switch (type) {
    case TYPE_I1: return bits & 1 ? "true" : "false";
    case TYPE_F16: return arena_printf(arena, "%.5g", float_value(type, bits));
    case TYPE_BF16:
    case TYPE_F32: return arena_printf(arena, "%.9g", float_value(type, bits));
    case TYPE_F64: return arena_printf(arena, "%.17g", float_value(type, bits));
    case TYPE_VOID:
    case TYPE_PTR: return arena_printf(arena, "0x%" PRIx64, bits);
    default: break;
    }
    if (is_unsigned)
        return arena_printf(arena, "%" PRIu64, bits & low_bits(type_bits(type)));
    return arena_printf(arena, "%" PRId64, sign_extended(bits, type_bits(type)));
}
