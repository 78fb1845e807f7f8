#include "cli/jobs/job.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/jobs/project.h"
#include "report/places.h"

static Failure cannot_read(Arena *arena, const char *path)
{
    if (errno == EFBIG)
        return failure_of(arena, STATUS_USAGE, "%s is larger than the limit of %d MB", path, SOURCE_LIMIT >> 20);
    return failure_of(arena, STATUS_USAGE, "cannot read %s: %s", path, strerror(errno));
}

/* What can be read only once is read here, before any worker starts. */
static Failure add_source(const Options *options, const char *path, Job job, Jobs *jobs)
{
    Arena *arena = options->arena;
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    bool is_stream = !is_stdin && stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    if (!is_stdin && stat(path, &status) == 0 && S_ISDIR(status.st_mode) && options->command->bit != FOR_RUN)
        return project_add_folder(options, path, &job, jobs);
    job.source.path = is_stdin ? options->stdin_name : path;
    Text text = {};
    if ((is_stdin && !text_read(arena, STDIN_FILENO, SOURCE_LIMIT, &text)) ||
        (is_stream && !text_read_file(arena, path, SOURCE_LIMIT, &text)))
        return cannot_read(arena, job.source.path);
    job.source.text = text.bytes;
    job.source.text_length = text.length;
    VEC_PUSH(arena, jobs->list, job);
    return (Failure){};
}

Failure jobs_collect(const Options *options, Jobs *jobs)
{
    *jobs = (Jobs){.launch_files = json_array()};
    if (options->files.count == 0 && !options->build)
        return failure_of(options->arena, STATUS_USAGE, "no file is named; see --help");
    const char *error = options_check_launch(options->arena, &options->problem, options->global_offset.count);
    if (error)
        return (Failure){.status = STATUS_USAGE, .message = error};
    const Job defaults = {.source = options->source,
                          .language = options->language,
                          .problem = options->problem,
                          .kernels = options->kernels,
                          .arguments = options->arguments,
                          .arrays = options->arrays};
    Failure failure = options->build ? project_add_build(options, &defaults, jobs) : (Failure){};
    for (uint32_t i = 0; i < options->files.count && !options->build && !failure.status; i++)
        failure = options->launch_file ? launch_file_read(options, options->files.items[i], &defaults, jobs)
                                       : add_source(options, options->files.items[i], defaults, jobs);
    return failure.status ? failure : project_settle_jobs(options, jobs);
}

void jobs_free(Jobs *jobs)
{
    json_decref(jobs->launch_files);
}

Failure job_choose_language(Arena *arena, Job *job)
{
    Source *source = &job->source;
    Text text = {source->text, source->text_length};
    if (!text.bytes && !text_read_file(arena, source->path, SOURCE_LIMIT, &text)) {
        Failure failure = cannot_read(arena, source->path);
        failure.status = job->launch ? STATUS_LAUNCH_FILE : STATUS_USAGE;
        return failure;
    }
    const Words *words = job->language ? job->language : words_by_extension(source->path);
    const char *extension = strrchr(source->path, '.');
    if (!words && extension && strcmp(extension, ".json") == 0)
        return failure_of(arena, STATUS_USAGE, "%s looks like a launch file, which needs --json", source->path);
    if (!words && !(words = words_by_content(text.bytes)))
        return failure_of(arena, STATUS_USAGE, "cannot tell the language of %s; give --language", source->path);
    source->language = words->language;
    const uint64_t *offset = job->problem.global_offset;
    if (source->language != LANGUAGE_OPENCL && (offset[0] || offset[1] || offset[2]))
        return failure_of(arena, STATUS_USAGE, "only OpenCL has a global offset, and %s is %s", source->path,
                          words->title);
    return (Failure){};
}

Failure job_compile(Arena *arena, Job *job, Kernels *kernels)
{
    *kernels = (Kernels){};
    Failure failure = job_choose_language(arena, job);
    if (failure.status)
        return failure;
    const char *path = job->source.path;
    Unit unit = frontend_compile(arena, &job->source);
    job->library = unit.library;
    VEC_EACH (kernel, unit.kernels)
        VEC_PUSH(arena, *kernels, *kernel);
    if (unit.status == UNIT_READY && (kernels->count || job->was_found))
        return (Failure){};
    if (unit.status == UNIT_READY)
        failure = failure_of(arena, STATUS_USAGE, "no kernel found in %s", path);
    else if (unit.status == UNIT_DOES_NOT_COMPILE && unit.diagnostics && strstr(unit.diagnostics, "' file not found"))
        failure = failure_of(
            arena, STATUS_COMPILE,
            "%s does not compile; give the missing header's folder with -I, or in the `flags` of gridproof.ini", path);
    else if (unit.status == UNIT_DOES_NOT_COMPILE)
        failure = failure_of(arena, STATUS_COMPILE, "%s does not compile", path);
    else if (unit.status == UNIT_NO_COMPILER)
        failure = failure_of(arena, STATUS_USAGE, "there is no compiler for %s", path);
    else
        failure = failure_of(arena, STATUS_INTERNAL, "internal error while reading %s", path);
    failure.diagnostics = unit.diagnostics;
    return failure;
}

bool kernel_is_named(const char *pattern, const char *name, const char *instance)
{
    const char *colon = strrchr(name, ':');
    return strcmp(pattern, instance) == 0 || fnmatch(pattern, name, 0) == 0 || fnmatch(pattern, instance, 0) == 0 ||
           (colon && fnmatch(pattern, colon + 1, 0) == 0);
}

bool job_selects(const Job *job, const Kernel *kernel)
{
    VEC_EACH (pattern, job->kernels)
        if (kernel_is_named(*pattern, kernel->name, kernel->instance))
            return true;
    return job->kernels.count == 0;
}
