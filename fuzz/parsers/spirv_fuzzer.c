/* A SPIR-V module, as far as the kernel IR. */
#include "frontend/spirv/spirv.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {}, scratch = {};
    Source source = {.path = "module.spv", .language = LANGUAGE_GLSL, .pointer_bits = 64};
    Unit unit = spirv_compile(&arena, &scratch, &source, target_text(&scratch, data, size));
    arena_free(&scratch);
    VEC_EACH (kernel, unit.kernels)
        target_check_kernel(&arena, *kernel);
    arena_free(&arena);
    return 0;
}
