#include <errno.h>
#include <malloc.h>
#include <string.h>

#include "cli/failure.h"
#include "cli/generate.h"

static Status run(Arena *arena, int count, char **words)
{
    Options options;
    const char *error = options_parse(arena, count, words, &options);
    if (error)
        return failure_print(&(Failure){.status = STATUS_USAGE, .message = error});
    if (options.help)
        options_print_help(stdout, options.command);
    else if (options.version)
        printf("gridproof %s (LLVM %d)\n", GRIDPROOF_VERSION, GRIDPROOF_LLVM_MAJOR);
    else if (options.generate)
        generate_print(arena, stdout, options.generate);
    else
        return options.command->run(&options);
    return STATUS_OK;
}

int main(int count, char **words)
{
    Arena arena = {};
    mallopt(M_MXFAST, 0); /* else each new arena has glibc merge all the small blocks that JSON values have left */
    setvbuf(stderr, nullptr, _IOLBF, 0);
    Status status = run(&arena, count, words);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        const char *message = arena_printf(&arena, "cannot write the report: %s", strerror(errno));
        status = failure_print(&(Failure){.status = STATUS_INTERNAL, .message = message});
    }
    arena_free(&arena);
    return (int)status;
}
