/* A NumPy array. */
#include "cli/run/npy.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    NpyArray array;
    if (!npy_read(&arena, target_text(&arena, data, size), &array))
        for (uint64_t i = 0; i < array.count; i++)
            npy_number(&array, i);
    arena_free(&arena);
    return 0;
}
