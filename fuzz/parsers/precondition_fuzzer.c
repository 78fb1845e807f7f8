/* Preconditions as text, one to a line. */
#include "project/precondition.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    const Kernel *kernel = target_kernel();
    Problem problem = {};
    if (!preconditions_apply(&arena, target_lines(&arena, data, size), &kernel, &problem).message)
        target_check_kernel(&arena, kernel);
    arena_free(&arena);
    return 0;
}
