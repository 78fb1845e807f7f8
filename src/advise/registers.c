/* Asks NVIDIA's compiler how many registers a kernel takes. */
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "advise/advise.h"
#include "base/paths.h"
#include "base/text.h"

enum { LONGEST_LOG = 16 << 20 };

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status); // NOLINT: the C++ ABI's name

/* nvcc hands its arguments to a shell. */
static bool is_plain_word(const char *word)
{
    return !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./")];
}

static Strings make_command(Arena *arena, const Source *source, const Device *device)
{
    const char *const start[] = {"nvcc",
                                 "-cubin",
                                 "-o",
                                 "/dev/null",
                                 "--resource-usage",
                                 "-x",
                                 "cu",
                                 "-include",
                                 arena_printf(arena, "%s/gridproof.h", paths_data(arena, "headers")),
                                 arena_printf(arena, "-arch=%s", device->architecture)};
    Strings words = {0};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        VEC_PUSH(arena, words, start[i]);
    VEC_EACH (flag, source->compiler_flags)
        if (strncmp(*flag, "-arch", strlen("-arch")) != 0)
            VEC_PUSH(arena, words, *flag);
    VEC_PUSH(arena, words, arena_printf(arena, "%s%s", source->path[0] == '-' ? "./" : "", source->path));
    return words;
}

/* What the command prints, or "". */
static const char *output_of(Arena *arena, Strings words)
{
    Text log = {"", 0};
    int ends[2];
    VEC_EACH (word, words)
        if (!is_plain_word(*word))
            return "";
    if (pipe2(ends, O_CLOEXEC) != 0)
        return "";
    VEC_PUSH(arena, words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child;
    bool started = posix_spawnp(&child, words.items[0], &actions, NULL, (char *const *)words.items, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    bool is_read = started && text_read(arena, ends[0], LONGEST_LOG, &log);
    close(ends[0]);
    if (started)
        waitpid(child, NULL, 0);
    return is_read ? log.bytes : "";
}

static bool names_kernel(const char *symbol, const char *instance)
{
    char *full = __cxa_demangle(symbol, NULL, NULL, NULL);
    const char *name = full ? full : symbol;
    name += strncmp(name, "void ", strlen("void ")) == 0 ? strlen("void ") : 0;
    size_t length = strlen(instance);
    bool matches = strncmp(name, instance, length) == 0 && (!name[length] || name[length] == '(');
    free(full);
    return matches;
}

const char *advise_resource_log(Arena *arena, const Source *source, const Device *device)
{
    if (source->language != LANGUAGE_CUDA || !device->architecture || source->text)
        return "";
    return output_of(arena, make_command(arena, source, device));
}

uint32_t advise_registers(Arena *arena, const char *log, const Kernel *kernel)
{
    static const char entry[] = "Compiling entry function '", used[] = ": Used ";
    for (const char *at = log; (at = strstr(at, entry));) {
        at += strlen(entry);
        const char *count = strstr(at, used);
        if (count && names_kernel(arena_strndup(arena, at, strcspn(at, "'")), kernel->instance))
            return (uint32_t)strtoul(count + strlen(used), NULL, 10);
    }
    return 0;
}
