#include "cli/project.h"

#include <string.h>

#include "cli/setters.h"
#include "frontend/lookup.h"
#include "project/commands.h"
#include "project/files.h"
#include "project/precondition.h"

const char *set_shard(Options *options, const Option *option, const char *value)
{
    (void)option;
    Strings parts = split_list(options->arena, value, "/");
    uint64_t number, count;
    if (parts.count != 2 || !parse_decimal(parts.items[0], &number) || !parse_decimal(parts.items[1], &count) ||
        number < 1 || number > count || count > UINT32_MAX)
        return "expected I/N, with I from 1 to N";
    options->shard = (uint32_t)number - 1;
    options->shard_count = (uint32_t)count;
    return NULL;
}

static Failure usage(const char *message)
{
    return (Failure){.status = message ? STATUS_USAGE : STATUS_OK, .message = message};
}

Failure project_add_folder(const Options *options, const char *folder, const Job *defaults, Jobs *jobs)
{
    Strings paths = {0};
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
    BuildEntries entries = {0};
    const char *error = commands_read_database(arena, options->build, &entries);
    if (error)
        return usage(error);
    bool *is_matched = ARENA_ARRAY(arena, bool, options->files.count);
    VEC_EACH (entry, entries) {
        bool is_wanted = options->files.count == 0;
        for (uint32_t i = 0; i < options->files.count; i++)
            if (strncmp(path_relative(arena, entry->path, path_absolute(arena, NULL, options->files.items[i])), "../",
                        3) != 0)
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
    return entries.count ? (Failure){0} : failure_of(arena, STATUS_USAGE, "%s has no CUDA command", options->build);
}

/* A kernel's settings mean what the options of the same names do. */
static const char *apply_setting(const Setting *setting, const char *kernel, Options *options)
{
    bool is_statement = strcmp(setting->key, "args") == 0 || strcmp(setting->key, "arrays") == 0;
    const char *name = arena_printf(options->arena, "--%s%s", is_statement ? "kernel-" : "", setting->key);
    const char *value = is_statement ? arena_printf(options->arena, "%s,%s", kernel, setting->value) : setting->value;
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (strcmp(option->name, name) == 0 && strcmp(setting->key, "file") != 0)
            return option->set(options, option, value);
    return NULL;
}

static Failure misfit(Arena *arena, const Project *project, const Setting *setting, const char *error)
{
    return failure_of(arena, STATUS_USAGE, "%s:%u: %s = %s: %s", project->path, setting->line, setting->key,
                      setting->value, error);
}

static Failure load_project(Arena *arena, const char *path, Project *project)
{
    const char *error = project_read(arena, path, project);
    if (error)
        return usage(error);
    VEC_EACH (section, project->sections) {
        Options trial = {.arena = arena};
        VEC_EACH (setting, section->settings)
            if (section->kind == SECTION_KERNEL && ((error = apply_setting(setting, "*", &trial)) ||
                                                    (error = options_check_launch(arena, &trial.problem, 0))))
                return misfit(arena, project, setting, error);
    }
    return (Failure){0};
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
        path = project_locate(arena, path_folder(arena, path_absolute(arena, NULL, job->source.path)));
    if (!path || strcmp(path, "none") == 0)
        return (Failure){0};
    VEC_EACH (earlier, *loaded)
        if (strcmp(earlier->path, path) == 0)
            job->project = earlier->project;
    if (job->project)
        return (Failure){0};
    Project *project = ARENA_NEW(arena, Project);
    VEC_PUSH(arena, *loaded, (Loaded){path, project});
    job->project = project;
    return load_project(arena, path, project);
}

static bool is_among(Arena *arena, const Lookup *paths, const Job *job)
{
    const char *path = paths->count ? path_absolute(arena, NULL, job->source.path) : "";
    return lookup_find_word(paths, path, strlen(path));
}

/* The files that the jobs include, leaving aside the jobs for `unheard`. */
static Lookup included_parts(Arena *arena, Jobs *jobs, const Lookup *unheard)
{
    Lookup included = {0};
    VEC_EACH (job, jobs->list) {
        bool is_heard = job->is_in_folder && !is_among(arena, unheard, job);
        Strings parts = is_heard ? frontend_included_parts(arena, job->source.path) : (Strings){0};
        VEC_EACH (part, parts) {
            const char *path = path_absolute(arena, NULL, *part);
            lookup_word(arena, &included, path, strlen(path))->value = jobs;
        }
    }
    return included;
}

/* A `.cu` file that serves as a header is checked through the file that includes it, where its launches are. The
 * second look leaves files that include only each other. */
static void drop_included_parts(Arena *arena, Jobs *jobs)
{
    Lookup included = included_parts(arena, jobs, &(Lookup){0});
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
    LoadedProjects loaded = {0};
    uint32_t kept = 0;
    VEC_EACH (job, jobs->list) {
        Failure failure = find_project(options, &loaded, job);
        if (failure.status)
            return failure;
        job->was_found |= options->if_any;
        if (job->project && job->was_found && project_excludes(arena, job->project, job->source.path))
            continue;
        Strings flags = {0};
        if (job->project)
            project_add_flags(arena, job->project, job->source.path, &flags);
        put_flags_first(arena, flags, &job->source);
        jobs->list.items[kept++] = *job;
    }
    jobs->list.count = kept;
    drop_included_parts(arena, jobs);
    keep_shard(options, jobs);
    return usage(kept || options->if_any ? NULL : "no kernel found: the project file excludes every source");
}

/* What `gridproof capture` records of the buffers. */
static void add_recorded_facts(Arena *arena, const Job *job, const Kernel *kernel, Strings *preconditions)
{
    const json_t *arguments = json_object_get(job->launch, "kernel_arguments");
    VEC_EACH (param, kernel->params) {
        const json_t *argument = json_array_get(arguments, param->argument),
                     *twin = json_object_get(argument, "same_as");
        if (kernel->arguments.items[param->argument] != ARGUMENT_POINTER)
            continue;
        JSON_EACH (flag, json_object_get(argument, "flags")) {
            const char *name = json_is_string(flag) ? json_string_value(flag) : "";
            if (strcmp(name, "CL_MEM_READ_ONLY") == 0 || strcmp(name, "CL_MEM_WRITE_ONLY") == 0)
                VEC_PUSH(arena, *preconditions,
                         arena_printf(arena, "%s is %s-only", param->name, strstr(name, "READ") ? "read" : "write"));
        }
        if (json_get_integer(argument, "size") && kernel->objects.items[param->object].space != SPACE_SHARED &&
            json_object_get(argument, "flags"))
            VEC_PUSH(arena, *preconditions, arena_printf(arena, "%s != 0", param->name));
        VEC_EACH (other, kernel->params)
            if (json_is_integer(twin) && other->argument == json_integer_value(twin) && other != param)
                VEC_PUSH(arena, *preconditions, arena_printf(arena, "%s == %s", param->name, other->name));
    }
}

typedef VEC(const Setting *) Settings;

static Settings settings_for(Arena *arena, const Project *project, const Kernel *kernel)
{
    Settings settings = {0};
    VEC_EACH (section, project->sections)
        if (section->kind == SECTION_KERNEL && kernel_is_named(section->pattern, kernel->name, kernel->instance) &&
            section_covers_file(arena, project, section, kernel->locs.items[0].file))
            VEC_EACH (setting, section->settings)
                VEC_PUSH(arena, settings, setting);
    return settings;
}

static bool has_statement_on(const Statements *statements, const Kernel *kernel)
{
    VEC_EACH (statement, *statements)
        if (kernel_is_named(statement->kernel, kernel->name, kernel->instance))
            return true;
    return false;
}

/* The command line and a launch file win: each of block, grid, arguments and sizes is taken only if they omit it. */
static Job with_settings(const Job *job, const Kernel *kernel, const Options *stated)
{
    Job amended = *job;
    Problem *problem = &amended.problem;
    if (!problem->local_size.count)
        problem->local_size = stated->problem.local_size;
    if (!problem->num_groups.count && !problem->global_size.count) {
        problem->num_groups = stated->problem.num_groups;
        problem->global_size = stated->problem.global_size;
    }
    problem->warp_size = problem->warp_size ? problem->warp_size : stated->problem.warp_size;
    amended.arguments = has_statement_on(&job->arguments, kernel) ? job->arguments : stated->arguments;
    amended.arrays = has_statement_on(&job->arrays, kernel) ? job->arrays : stated->arrays;
    return amended;
}

Failure project_bind(Arena *arena, const Job *job, const Kernel **kernel, Problem *problem)
{
    Failure failure = job_bind(arena, job, *kernel, problem);
    Settings settings = job->project ? settings_for(arena, job->project, *kernel) : (Settings){0}, requirements = {0};
    Options stated = {.arena = arena};
    Strings preconditions = {0};
    for (uint32_t i = 0; i < settings.count && !failure.status; i++) {
        const Setting *setting = settings.items[i];
        if (strcmp(setting->key, "requires") == 0) {
            VEC_PUSH(arena, requirements, setting);
            VEC_PUSH(arena, preconditions, setting->value);
            continue;
        }
        apply_setting(setting, "*", &stated);
        Job amended = with_settings(job, *kernel, &stated);
        const char *error = options_check_launch(arena, &amended.problem, 0);
        if (error || (error = job_bind(arena, &amended, *kernel, problem).message))
            failure = misfit(arena, job->project, setting, error);
    }
    if (failure.status)
        return failure;
    add_recorded_facts(arena, job, *kernel, &preconditions);
    Misreading misreading = preconditions_apply(arena, preconditions, kernel, problem);
    if (!misreading.message)
        return failure;
    const char *error = arena_printf(arena, "for `%s`, %s", (*kernel)->instance, misreading.message);
    if (misreading.index < requirements.count)
        return misfit(arena, job->project, requirements.items[misreading.index], error);
    return failure_of(arena, STATUS_LAUNCH_FILE, "launch %u does not fit: %s", job->launch_index, error);
}
