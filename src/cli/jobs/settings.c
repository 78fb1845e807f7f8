#include "cli/jobs/settings.h"

#include <string.h>

#include "project/precondition.h"

/* A kernel's settings mean what the options of the same names do. */
static const char *apply_setting(const Setting *setting, const char *kernel, Options *options)
{
    bool is_statement = strcmp(setting->key, "args") == 0 || strcmp(setting->key, "arrays") == 0;
    const char *name = arena_printf(options->arena, "--%s%s", is_statement ? "kernel-" : "", setting->key);
    const char *value = is_statement ? arena_printf(options->arena, "%s,%s", kernel, setting->value) : setting->value;
    for (const Option *option = option_table; option < option_table + option_count; option++)
        if (strcmp(option->name, name) == 0 && strcmp(setting->key, "file") != 0)
            return option->set(options, option, value);
    return nullptr;
}

static Failure misfit(Arena *arena, const Project *project, const Setting *setting, const char *error)
{
    return failure_of(arena, STATUS_USAGE, "%s:%u: %s = %s: %s", project->path, setting->line, setting->key,
                      setting->value, error);
}

Failure settings_load(Arena *arena, const char *path, Project *project)
{
    const char *error = project_read(arena, path, project);
    if (error)
        return failure_of(arena, STATUS_USAGE, "%s", error);
    VEC_EACH (section, project->sections) {
        Options trial = {.arena = arena};
        VEC_EACH (setting, section->settings)
            if (section->kind == SECTION_KERNEL && ((error = apply_setting(setting, "*", &trial)) ||
                                                    (error = options_check_launch(arena, &trial.problem, 0))))
                return misfit(arena, project, setting, error);
    }
    return (Failure){};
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
    Settings settings = {};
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

Failure settings_bind(Arena *arena, const Job *job, const Kernel **kernel, Problem *problem)
{
    Failure failure = job_bind(arena, job, *kernel, problem);
    Settings settings = job->project ? settings_for(arena, job->project, *kernel) : (Settings){}, requirements = {};
    Options stated = {.arena = arena};
    Strings preconditions = {};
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
