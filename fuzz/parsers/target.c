#include "target.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

Text target_text(Arena *arena, const uint8_t *data, size_t size)
{
    char *bytes = arena_alloc(arena, size + 1);
    if (size)
        memcpy(bytes, data, size);
    return (Text){bytes, size};
}

const char *target_file(Arena *arena, const uint8_t *data, size_t size)
{
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", MFD_CLOEXEC);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    return arena_printf(arena, "/proc/self/fd/%d", file);
}

Strings target_lines(Arena *arena, const uint8_t *data, size_t size)
{
    Strings lines = {};
    for (char *rest = (char *)target_text(arena, data, size).bytes; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        VEC_PUSH(arena, lines, line);
    }
    return lines;
}

const Kernel *target_kernel(void)
{
    static Arena arena;
    static Unit unit;
    if (!unit.kernels.count)
        unit =
            frontend_compile(&arena, &(Source){.path = SAMPLE_KERNEL, .language = LANGUAGE_OPENCL, .pointer_bits = 64});
    if (!unit.kernels.count)
        abort();
    return unit.kernels.items[0];
}

void target_check_kernel(Arena *arena, const Kernel *kernel)
{
    const char *flaw = ir_check(arena, kernel);
    if (flaw) {
        fprintf(stderr, "%s\n", flaw);
        abort();
    }
}
