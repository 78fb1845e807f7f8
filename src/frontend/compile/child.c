#include "frontend/compile/child.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int memory_file(Text contents)
{
    int file = memfd_create("gridproof", MFD_CLOEXEC);
    if (file < 0 || !contents.length || write(file, contents.bytes, contents.length) == (ssize_t)contents.length)
        return file;
    close(file);
    return -1;
}

Text memory_file_read(Arena *arena, int file)
{
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? status.st_size : 0;
    char *bytes = arena_alloc(arena, size + 1);
    return pread(file, bytes, size, 0) == (ssize_t)size ? (Text){bytes, size} : (Text){"", 0};
}

/* Gives 0 or an errno value. */
static int spawn_and_wait(Strings words, const int *files, size_t file_count, const int outputs[2], int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (size_t i = 0; i < file_count; i++)
        posix_spawn_file_actions_adddup2(&actions, files[i], files[i]);
    posix_spawn_file_actions_adddup2(&actions, outputs[0], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, outputs[1], STDERR_FILENO);
    pid_t child;
    int error = posix_spawn(&child, words.items[0], &actions, nullptr, (char *const *)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!error && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}

Child child_run(Arena *arena, Strings words, const int *files, size_t file_count, bool print_command)
{
    for (uint32_t i = 0; print_command && i < words.count; i++) {
        text_print(stderr, words.items[i]);
        fputc(i + 1 < words.count ? ' ' : '\n', stderr);
    }
    VEC_PUSH(arena, words, nullptr);
    int outputs[2] = {memory_file((Text){}), memory_file((Text){})}, status = 0;
    Child child = {
        .error = outputs[0] < 0 || outputs[1] < 0 ? errno : spawn_and_wait(words, files, file_count, outputs, &status)};
    child.succeeded = !child.error && !status;
    child.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child.out = memory_file_read(arena, outputs[0]);
    child.err = memory_file_read(arena, outputs[1]);
    for (int i = 0; i < 2; i++)
        if (outputs[i] >= 0)
            close(outputs[i]);
    return child;
}
