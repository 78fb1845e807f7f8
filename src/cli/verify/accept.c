#include "cli/verify/accept.h"

#include <string.h>
#include <unistd.h>

#include "project/files.h"
#include "project/precondition.h"

/* A new project file goes where it will be found: at the top of the repository, else here, else beside the source. */
static const char *project_path(Arena *arena, const Job *job)
{
    if (job->project)
        return job->project->path;
    const char *source = path_absolute(arena, nullptr, job->source.path), *home = path_folder(arena, source);
    for (const char *folder = home; strcmp(folder, "/") != 0; folder = path_folder(arena, folder))
        if (access(arena_printf(arena, "%s/.git", folder), F_OK) == 0)
            return path_shown(arena, arena_printf(arena, "%s/" PROJECT_FILE, folder));
    return *path_shown(arena, source) == '/' ? arena_printf(arena, "%s/" PROJECT_FILE, home) : PROJECT_FILE;
}

void accept_try(Arena *arena, const Job *job, const Kernel *kernel, const Problem *problem, const Outcome *outcome,
                json_t *entry)
{
    if (outcome->verdict != VERDICT_CONDITIONAL)
        return;
    Problem narrower = *problem;
    Misreading misreading = preconditions_apply(arena, outcome->safe_if, &kernel, &narrower);
    if (misreading.message)
        json_put(entry, "cannot_accept",
                 json_text(arena_printf(arena, "`%s` is no precondition: %s", outcome->safe_if.items[misreading.index],
                                        misreading.message)));
    else if (verify_launches(arena, kernel, &narrower).outcome.verdict != VERDICT_VERIFIED)
        json_put(entry, "cannot_accept", json_text("as preconditions, its conditions do not make it verified"));
    else
        json_put(entry, "project_file", json_text(project_path(arena, job)));
}

static const char *why_not(Arena *arena, const json_t *kernels, const json_t **chosen, bool *are_alike)
{
    const json_t *first = json_array_get(kernels, 0);
    *are_alike = true;
    JSON_EACH (kernel, kernels) {
        if (!json_equal(json_object_get(kernel, "line"), json_object_get(first, "line")) ||
            !json_has_text(kernel, "file", json_get_text(first, "file")))
            return arena_printf(arena, "it names kernels at both %s:%d and %s:%d; name one kernel, and one file",
                                json_get_text(first, "file"), (int)json_get_integer(first, "line"),
                                json_get_text(kernel, "file"), (int)json_get_integer(kernel, "line"));
        if (json_object_get(kernel, "cannot_accept"))
            return json_get_text(kernel, "cannot_accept");
        if (json_has_text(kernel, "verdict", "defect"))
            return "it has a defect, which no condition excuses";
        *chosen = json_object_get(kernel, "project_file") ? kernel : *chosen;
        *are_alike &= json_object_get(kernel, "project_file") &&
                      json_equal(json_object_get(kernel, "safe_if"), json_object_get(first, "safe_if"));
    }
    return *chosen ? nullptr
                   : arena_printf(arena, "it is %s, so it has no conditions", json_get_text(first, "verdict"));
}

Failure accept_write(Arena *arena, const char *name, const json_t *kernels, const char **message)
{
    const json_t *chosen = nullptr;
    bool are_alike;
    const char *error =
        json_array_size(kernels) ? why_not(arena, kernels, &chosen, &are_alike) : "there is no such kernel";
    if (error)
        return failure_of(arena, STATUS_USAGE, "cannot accept `%s`: %s", name, error);
    const char *path = json_get_text(chosen, "project_file");
    const char *folder = path_folder(arena, path_absolute(arena, nullptr, path));
    const char *file = path_relative(arena, path_absolute(arena, nullptr, json_get_text(chosen, "file")), folder);
    Text old = {};
    if (access(path, F_OK) == 0)
        error = files_read_text(arena, path, &old);
    const char *text = old.bytes;
    Strings written = {}, all = {};
    JSON_EACH (kernel, kernels) {
        const char *section = json_get_text(kernel, are_alike && !strchr(name, '<') ? "name" : "instance");
        Strings conditions = {};
        JSON_EACH (condition, json_object_get(kernel, "safe_if"))
            VEC_PUSH(arena, conditions, json_string_value(condition));
        uint32_t before = written.count;
        if (error || !json_object_get(kernel, "project_file"))
            continue;
        strings_add_once(arena, &written, arena_printf(arena, "%s %s", section, strings_join(arena, conditions, " ")));
        if (written.count > before)
            error = project_append_kernel(arena, &text, section, file, conditions);
        VEC_EACH (condition, conditions)
            strings_add_once(arena, &all, *condition);
    }
    if (error || (error = files_write(arena, path, text)))
        return failure_of(arena, STATUS_USAGE, "cannot accept `%s`: %s", name, error);
    *message = arena_printf(arena, "%s now says that `%s` requires: %s. Check that every caller sees to that", path,
                            name, strings_join(arena, all, "; "));
    return (Failure){};
}
