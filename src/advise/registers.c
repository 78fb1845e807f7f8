/* Asks NVIDIA's compiler how many registers a kernel takes. */
#include <stdlib.h>
#include <string.h>

#include "advise/advise.h"
#include "base/paths.h"
#include "base/text.h"
#include "frontend/compile/child.h"
#include "frontend/compile/clang.h"
#include "frontend/compile/spelling.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status); // NOLINT: the C++ ABI's name

/* nvcc hands its arguments to a shell. */
static bool is_plain_word(const char *word)
{
    return !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./")];
}

static Strings make_command(Arena *arena, const char *toolkit, const Source *source, const Device *device)
{
    const char *const start[] = {arena_printf(arena, "%s/bin/nvcc", toolkit),
                                 "-cubin",
                                 "-o",
                                 "/dev/null",
                                 "--resource-usage",
                                 "-x",
                                 "cu",
                                 "-include",
                                 arena_printf(arena, "%s/gridproof.h", paths_data(arena, "headers")),
                                 arena_printf(arena, "-arch=%s", device->architecture)};
    Strings words = {};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        VEC_PUSH(arena, words, start[i]);
    FlagList flags = flags_read(arena, source->compiler_flags);
    VEC_EACH (flag, flags)
        if (flag->kind != FLAG_GPU)
            flag_write(arena, &words, *flag);
    VEC_PUSH(arena, words, arena_printf(arena, "%s%s", source->path[0] == '-' ? "./" : "", source->path));
    return words;
}

static bool names_kernel(const char *symbol, const char *instance)
{
    char *full = __cxa_demangle(symbol, nullptr, nullptr, nullptr);
    const char *name = full ? full : symbol;
    name += starts_with(name, "void ") ? strlen("void ") : 0;
    size_t length = strlen(instance);
    bool matches = strncmp(name, instance, length) == 0 && (!name[length] || name[length] == '(');
    free(full);
    return matches;
}

const char *advise_resource_log(Arena *arena, const Source *source, const Device *device)
{
    const char *toolkit = toolkit_find(arena);
    if (!toolkit || source->language != LANGUAGE_CUDA || !device->architecture || source->text)
        return "";
    Strings words = make_command(arena, toolkit, source, device);
    VEC_EACH (word, words)
        if (!is_plain_word(*word))
            return "";
    Child nvcc = child_run(arena, words, nullptr, 0, source->verbose);
    return nvcc.succeeded ? nvcc.err.bytes : "";
}

uint32_t advise_registers(Arena *arena, const char *log, const Kernel *kernel)
{
    static const char entry[] = "Compiling entry function '", used[] = ": Used ";
    for (const char *at = log; (at = strstr(at, entry));) {
        at += strlen(entry);
        const char *count = strstr(at, used);
        if (count && names_kernel(arena_strndup(arena, at, strcspn(at, "'")), kernel->instance))
            return (uint32_t)strtoul(count + strlen(used), nullptr, 10);
    }
    return 0;
}
