#include "cli/run/sitting.h"

#include "cli/jobs/shelf.h"

enum { REPORT_VERSION = 1 };

void sitting_add(Sitting *sitting, const Job *job, json_t *entry, Status status)
{
    if (job->launch)
        json_put(entry, "launch_index", json_integer(job->launch_index));
    if (sitting->options->format == FORMAT_TEXT) {
        if (json_array_size(sitting->kernels))
            fputc('\n', sitting->printer.out);
        sitting->print(&sitting->printer, entry);
    }
    json_array_append_new(sitting->kernels, entry);
    sitting->status = status_worst(sitting->status, status);
}

static void record_failure(Sitting *sitting, Failure failure, const char *file)
{
    if (!failure.status)
        return;
    fflush(stdout);
    json_array_append_new(sitting->errors, failure_json(&failure, file));
    sitting->status = status_worst(sitting->status, failure_print(&failure));
}

static Failure check_statements(Arena *arena, const Statements *statements, const Kernels *kernels, const char *path)
{
    VEC_EACH (statement, *statements) {
        bool found = false;
        VEC_EACH (kernel, *kernels)
            found |= kernel_is_named(statement->kernel, (*kernel)->name, (*kernel)->instance);
        if (!found)
            return failure_of(arena, STATUS_USAGE, "%s has no kernel `%s`", path, statement->kernel);
    }
    return (Failure){};
}

static bool any_is_selected(const Job *job, const Kernels *kernels)
{
    VEC_EACH (kernel, *kernels)
        if (job_selects(job, *kernel))
            return true;
    return false;
}

static Failure handle_job(Sitting *sitting, Shelf *shelf, Arena *arena, Job *job)
{
    Kernels all, selected = {};
    const char *names = nullptr;
    Failure failure = shelf_compile(shelf, arena, job, &all);
    if (!failure.status && job->was_found && !any_is_selected(job, &all))
        return failure;
    if (!failure.status && sitting->options->files.count == 1 && !job->launch && !job->was_found &&
        !(failure = check_statements(arena, &job->arguments, &all, job->source.path)).status)
        failure = check_statements(arena, &job->arrays, &all, job->source.path);
    if (failure.status)
        return failure;
    VEC_EACH (kernel, all) {
        names = text_join(arena, names, ", ", (*kernel)->instance);
        if (!job_selects(job, *kernel))
            continue;
        VEC_PUSH(arena, selected, *kernel);
        if (sitting->options->dumps & DUMP_IR)
            ir_print(stderr, *kernel);
    }
    if (!selected.count)
        return failure_of(arena, job->launch ? STATUS_LAUNCH_FILE : STATUS_USAGE, "%s has no kernel `%s`; it has %s",
                          job->source.path, job->kernels.items[0], names);
    return sitting->handle(sitting, &(Places){.arena = arena, .source = &job->source}, job, &selected);
}

Status sitting_run(Sitting sitting)
{
    const Options *options = sitting.options;
    Jobs jobs;
    Shelf shelf = {};
    sitting.printer = report_printer(stdout);
    sitting.printer.error_limit = options->error_limit;
    sitting.kernels = json_array();
    sitting.errors = json_array();
    record_failure(&sitting, jobs_collect(options, &jobs), nullptr);
    for (uint32_t i = 0, count = sitting.status ? 0 : jobs.list.count; i < count; i++) {
        Arena arena = {};
        record_failure(&sitting, handle_job(&sitting, &shelf, &arena, &jobs.list.items[i]),
                       jobs.list.items[i].source.path);
        arena_free(&arena);
    }
    arena_free(&shelf.arena);
    if (!sitting.status && !json_array_size(sitting.kernels))
        record_failure(&sitting, (Failure){.status = STATUS_USAGE, .message = "no kernel found"}, nullptr);
    json_t *report = json_pack("{si so so si}", "version", REPORT_VERSION, "kernels", sitting.kernels, "errors",
                               sitting.errors, "status", (int)sitting.status);
    if (options->format == FORMAT_JSON)
        json_print(report);
    json_decref(report);
    jobs_free(&jobs);
    return sitting.status;
}
