/* `gridproof serve`: becomes the web server, which is a program of its own. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/commands.h"
#include "cli/failure.h"

Status command_serve(const Options *options)
{
    Arena *arena = options->arena;
    Failure failure = {.status = STATUS_USAGE, .message = "`gridproof serve` takes no file"};
    if (options->files.count)
        return failure_print(&failure);
    Strings words = {};
    VEC_PUSH(arena, words, arena_printf(arena, "%s/gridproof-serve", paths_program_folder(arena)));
    VEC_PUSH(arena, words, options->listen);
    VEC_PUSH(arena, words, arena_printf(arena, "%u", options->port));
    VEC_PUSH(arena, words, arena_printf(arena, "%u", options->jobs));
    VEC_EACH (host, options->hosts)
        VEC_PUSH(arena, words, *host);
    VEC_PUSH(arena, words, nullptr);
    execv(words.items[0], (char **)words.items);
    failure =
        failure_of(arena, STATUS_USAGE,
                   "cannot run %s: %s; it is built only where libmicrohttpd, libseccomp and CodeMirror are installed",
                   words.items[0], strerror(errno));
    return failure_print(&failure);
}
