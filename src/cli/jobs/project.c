#include "cli/jobs/project.h"

#include <string.h>

#include "base/lookup.h"
#include "cli/jobs/settings.h"
#include "project/commands.h"
#include "project/files.h"

static Failure usage(const char *message)
{
    return (Failure){.status = message ? STATUS_USAGE : STATUS_OK, .message = message};
}

Failure project_add_folder(const Options *options, const char *folder, const Job *defaults, Jobs *jobs)
{
    Strings paths = {};
    const char *error = files_find(options->arena, folder, &paths);
    if (!error && !paths.count && !options->if_any)
        return failure_of(options->arena, STATUS_USAGE, "no kernel found: %s holds no CUDA, OpenCL or shader source",
                          folder);
    VEC_EACH (path, paths) {
        Job job = *defaults;
        job.source.path = *path;
        job.was_found = job.is_in_folder = true;
        VEC_PUSH(options->arena, jobs->list, job);
    }
    return usage(error);
}

/* The command line's flags come last, so that they win. */
static void put_flags_first(Arena *arena, Strings flags, Source *source)
{
    flags.capacity = flags.count;
    VEC_EACH (flag, source->compiler_flags)
        VEC_PUSH(arena, flags, *flag);
    source->compiler_flags = flags;
}

Failure project_add_build(const Options *options, const Job *defaults, Jobs *jobs)
{
    Arena *arena = options->arena;
    BuildEntries entries = {};
    const char *error = commands_read_database(arena, options->build, &entries);
    if (error)
        return usage(error);
    bool *is_matched = ARENA_ARRAY(arena, bool, options->files.count);
    VEC_EACH (entry, entries) {
        bool is_wanted = options->files.count == 0;
        for (uint32_t i = 0; i < options->files.count; i++)
            if (strncmp(path_relative(arena, entry->path, path_absolute(arena, nullptr, options->files.items[i])),
                        "../", 3) != 0)
                is_wanted = is_matched[i] = true;
        Job job = *defaults;
        job.source.path = path_shown(arena, entry->path);
        job.language = words_for(LANGUAGE_CUDA);
        job.was_found = true;
        put_flags_first(arena, entry->flags, &job.source);
        if (is_wanted)
            VEC_PUSH(arena, jobs->list, job);
    }
    for (uint32_t i = 0; i < options->files.count && !options->if_any; i++)
        if (!is_matched[i])
            return failure_of(arena, STATUS_USAGE, "%s has no CUDA command for %s", options->build,
                              options->files.items[i]);
    return entries.count ? (Failure){} : failure_of(arena, STATUS_USAGE, "%s has no CUDA command", options->build);
}

typedef struct {
    const char *path;
    const Project *project;
} Loaded;
typedef VEC(Loaded) LoadedProjects;

/* Standard input is in no folder, so it has a project only if one is named. */
static Failure find_project(const Options *options, LoadedProjects *loaded, Job *job)
{
    Arena *arena = options->arena;
    const char *path = options->project;
    if (!path && !job->source.text)
        path = project_locate(arena, path_folder(arena, path_absolute(arena, nullptr, job->source.path)));
    if (!path || strcmp(path, "none") == 0)
        return (Failure){};
    VEC_EACH (earlier, *loaded)
        if (strcmp(earlier->path, path) == 0)
            job->project = earlier->project;
    if (job->project)
        return (Failure){};
    Project *project = ARENA_NEW(arena, Project);
    VEC_PUSH(arena, *loaded, (Loaded){path, project});
    job->project = project;
    return settings_load(arena, path, project);
}

static bool is_among(Arena *arena, const Lookup *paths, const Job *job)
{
    const char *path = paths->count ? path_absolute(arena, nullptr, job->source.path) : "";
    return lookup_find_word(paths, path, strlen(path));
}

/* The files that the jobs include, leaving aside the jobs for `unheard`. */
static Lookup included_parts(Arena *arena, Jobs *jobs, const Lookup *unheard)
{
    Lookup included = {};
    VEC_EACH (job, jobs->list) {
        bool is_heard = job->is_in_folder && !is_among(arena, unheard, job);
        Strings parts = is_heard ? frontend_included_parts(arena, job->source.path) : (Strings){};
        VEC_EACH (part, parts) {
            const char *path = path_absolute(arena, nullptr, *part);
            lookup_word(arena, &included, path, strlen(path))->value = jobs;
        }
    }
    return included;
}

/* A `.cu` file that serves as a header is checked through the file that includes it, where its launches are. The
 * second look leaves files that include only each other. */
static void drop_included_parts(Arena *arena, Jobs *jobs)
{
    Lookup included = included_parts(arena, jobs, &(Lookup){});
    if (included.count)
        included = included_parts(arena, jobs, &included);
    uint32_t kept = 0;
    VEC_EACH (job, jobs->list)
        if (!job->is_in_folder || !is_among(arena, &included, job))
            jobs->list.items[kept++] = *job;
    jobs->list.count = kept;
}

static void keep_shard(const Options *options, Jobs *jobs)
{
    uint32_t kept = 0;
    for (uint64_t i = options->shard; i < jobs->list.count; i += options->shard_count ?: 1)
        jobs->list.items[kept++] = jobs->list.items[i];
    jobs->list.count = kept;
}

Failure project_settle_jobs(const Options *options, Jobs *jobs)
{
    Arena *arena = options->arena;
    LoadedProjects loaded = {};
    uint32_t kept = 0;
    VEC_EACH (job, jobs->list) {
        const Job *last = kept ? &jobs->list.items[kept - 1] : nullptr;
        bool shares_file = last && job->launch && strcmp(last->source.path, job->source.path) == 0;
        job->project = shares_file ? last->project : nullptr;
        Failure failure = shares_file ? (Failure){} : find_project(options, &loaded, job);
        if (failure.status)
            return failure;
        job->was_found |= options->if_any;
        if (job->project && job->was_found && project_excludes(arena, job->project, job->source.path))
            continue;
        Strings flags = {};
        if (job->project)
            project_add_flags(arena, job->project, job->source.path, &flags);
        put_flags_first(arena, flags, &job->source);
        jobs->list.items[kept++] = *job;
    }
    jobs->list.count = kept;
    drop_included_parts(arena, jobs);
    keep_shard(options, jobs);
    return usage(kept || options->if_any ? nullptr : "no kernel found: the project file excludes every source");
}
