/* Running a compiler. Everything passes through memory files, so nothing is left behind if either process is killed. */
#pragma once

#include "base/text.h"

typedef struct {
    int error;  /* an errno value, if it could not be run */
    int signal; /* that ended it, or 0 */
    bool succeeded;
    Text out, err;
} Child;

/* A descriptor, or -1 with errno set. */
int memory_file(Text contents);
Text memory_file_read(Arena *arena, int file);

/* Runs a command to its end. It can open each of `files` as /proc/self/fd/N. */
Child child_run(Arena *arena, Strings words, const int *files, size_t file_count, bool print_command);
