/* `gridproof capture`: runs a program under our OpenCL layer, and turns what that records into a launch file. */
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "cli/commands.h"
#include "cli/failure.h"
#include "project/files.h"
#include "project/recording.h"
#include "report/report.h"

static const char *find_layer(Arena *arena)
{
    static const char *const PLACES[] = {".", GRIDPROOF_LIBRARIES_FROM_BIN};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        const char *path = arena_printf(arena, "%s/%s/libgridproof-capture.so", paths_program_folder(arena), PLACES[i]);
        if (access(path, R_OK) == 0)
            return path;
    }
    return nullptr;
}

/* Gives 0 or an errno value. An interrupt ends the program, and what it launched until then is kept. */
static int run_program(Arena *arena, Strings words, int *status)
{
    words.capacity = words.count;
    VEC_PUSH(arena, words, nullptr);
    pid_t child;
    int error = posix_spawnp(&child, words.items[0], nullptr, nullptr, (char *const *)words.items, environ);
    void (*before)(int) = signal(SIGINT, SIG_IGN);
    while (!error && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    signal(SIGINT, before);
    return error;
}

static void tell(const char *level, const char *message)
{
    Printer printer = report_printer(stderr);
    report_print_message(&printer, level, message);
}

static Failure capture(const Options *options)
{
    Arena *arena = options->arena;
    const char *layer = find_layer(arena), *others = getenv("OPENCL_LAYERS");
    const char *folder = options->output ? options->output : "gridproof-capture", *program = options->files.items[0];
    if (!layer)
        return failure_of(arena, STATUS_USAGE,
                          "this gridproof was built without OpenCL's headers, so it cannot capture");
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return failure_of(arena, STATUS_USAGE, "cannot make %s: %s", folder, strerror(errno));
    char *log = arena_printf(arena, "%s/log-XXXXXX", path_absolute(arena, nullptr, folder));
    int file = mkstemp(log), status = 0;
    if (file < 0)
        return failure_of(arena, STATUS_USAGE, "cannot write in %s: %s", folder, strerror(errno));
    close(file);
    setenv("GRIDPROOF_CAPTURE", log, true);
    setenv("OPENCL_LAYERS", others && *others ? arena_printf(arena, "%s:%s", layer, others) : layer, true);
    int error = run_program(arena, options->files, &status);
    Recording recording = {};
    const char *fault = error ? arena_printf(arena, "cannot run %s: %s", program, strerror(error))
                              : recording_convert(arena, log, folder, &recording);
    unlink(log);
    rmdir(folder); /* if it is empty */
    if (status)
        tell("warning", WIFSIGNALED(status)
                            ? arena_printf(arena, "%s stopped: %s", program, strsignal(WTERMSIG(status)))
                            : arena_printf(arena, "%s ended with status %d", program, WEXITSTATUS(status)));
    VEC_EACH (omission, recording.omissions)
        tell("warning", *omission);
    if (fault)
        return (Failure){.status = STATUS_USAGE, .message = fault};
    tell("note",
         arena_printf(arena, "recorded %s; to verify: gridproof --json %s",
                      recording.count == 1 ? "1 launch" : arena_printf(arena, "%zu distinct launches", recording.count),
                      recording.path));
    return (Failure){};
}

Status command_capture(const Options *options)
{
    Failure failure = options->files.count ? capture(options)
                                           : (Failure){.status = STATUS_USAGE,
                                                       .message = "name a program, as in: gridproof capture -- ./app"};
    return failure.status ? failure_print(&failure) : STATUS_OK;
}
