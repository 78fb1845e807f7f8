/* `gridproof verify`: hands the jobs to workers, and prints their reports in order. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/check.h"
#include "cli/commands.h"
#include "report/report.h"

enum { REPORT_VERSION = 1, MOST_NAMES_LISTED = 8 };
#define PROGRESS_AFTER_S 1.0

typedef struct {
    const Options *options;
    Jobs jobs;
    Tally *tally;
    Printer out, err;
    json_t *kernels, *errors, *names;
    bool some_file_unread;
    Status status;
    uint32_t jobs_done;
    double start;
    bool progress_shown;
} Session;

static void show_progress(void *context)
{
    Session *session = context;
    double seconds = clock_now() - session->start;
    if (seconds < PROGRESS_AFTER_S)
        return;
    fprintf(stderr, "\r\033[Kchecking: %u of %u files, %u of %u kernels, %.0f s", session->jobs_done,
            session->jobs.list.count, atomic_load(&session->tally->kernels_done),
            atomic_load(&session->tally->kernels_found), seconds);
    fflush(stderr);
    session->progress_shown = true;
}

static void hide_progress(Session *session)
{
    if (session->progress_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    session->progress_shown = false;
}

static void record_error(Session *session, json_t *error)
{
    session->status = status_worst(session->status, (Status)json_get_integer(error, "status"));
    json_array_append(session->errors, error);
    fflush(stdout);
    report_print_error(&session->err, error);
}

static void record_failure(Session *session, Failure failure)
{
    json_t *error = failure_json(&failure, NULL);
    record_error(session, error);
    json_decref(error);
}

static void record_kernels(Session *session, json_t *kernels)
{
    JSON_EACH (kernel, kernels)
        if (!json_has_text(kernel, "verdict", "verified"))
            session->status = status_worst(
                session->status, json_has_text(kernel, "verdict", "defect") ? STATUS_DEFECT : STATUS_UNDECIDED);
    json_array_extend(session->kernels, kernels);
    if (session->options->format == FORMAT_TEXT)
        report_print_kernels(&session->out, kernels);
    fflush(stdout);
}

static Failure check_named(const Session *session, const char *flag, const char *pattern)
{
    Arena *arena = session->options->arena;
    Strings known = {0};
    JSON_EACH (pair, session->names) {
        const char *name = json_string_value(json_array_get(pair, 0));
        if (kernel_is_named(pattern, name, json_string_value(json_array_get(pair, 1))))
            return (Failure){0};
        if (known.count <= MOST_NAMES_LISTED)
            strings_add_once(arena, &known, name);
    }
    const char *list = NULL;
    for (uint32_t i = 0; i < known.count; i++)
        list = text_join(arena, list, ", ", i < MOST_NAMES_LISTED ? known.items[i] : "...");
    return failure_of(arena, STATUS_USAGE, "%s names `%s`, but there is no such kernel; there %s %s", flag, pattern,
                      known.count == 1 ? "is" : "are", list);
}

/* A misspelt name would silently leave a kernel out, or its arguments free. */
static Failure check_names(const Session *session)
{
    const Options *options = session->options;
    Failure failure = {0};
    if (session->some_file_unread)
        return failure;
    for (uint32_t i = 0; i < options->kernels.count && !failure.status; i++)
        failure = check_named(session, "--kernel", options->kernels.items[i]);
    for (uint32_t i = 0; i < options->arguments.count && !failure.status; i++)
        failure = check_named(session, "--kernel-args", options->arguments.items[i].kernel);
    for (uint32_t i = 0; i < options->arrays.count && !failure.status; i++)
        failure = check_named(session, "--kernel-arrays", options->arrays.items[i].kernel);
    return failure;
}

static json_t *work_on_job(void *context, uint32_t index, Link *link)
{
    Session *session = context;
    return check_job(session->options, session->jobs.list.items[index], session->tally, link);
}

static void collect_job(void *context, uint32_t index, const TaskResult *result)
{
    Session *session = context;
    hide_progress(session);
    json_t *report = result->result ? json_incref(result->result) : check_empty_report();
    if (result->end != TASK_FINISHED)
        check_note_death(session->options, &session->jobs.list.items[index], result, report);
    session->some_file_unread |= !json_object_get(report, "names");
    json_array_extend(session->names, json_object_get(report, "names"));
    Failure misnamed = ++session->jobs_done == session->jobs.list.count ? check_names(session) : (Failure){0};
    if (!misnamed.status || index > 0)
        record_kernels(session, json_object_get(report, "kernels"));
    JSON_EACH (error, json_object_get(report, "errors"))
        record_error(session, error);
    if (misnamed.status)
        record_failure(session, misnamed);
    json_decref(report);
}

static void run_jobs(Session *session)
{
    const Options *options = session->options;
    session->tally = mmap(NULL, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (session->tally == MAP_FAILED) {
        record_failure(session, failure_of(options->arena, STATUS_INTERNAL, "cannot map memory: %s", strerror(errno)));
        return;
    }
    atomic_store(&session->tally->spare_workers, (int)options->jobs - 1);
    bool wants_progress = isatty(STDERR_FILENO) && !options->silent && !options->dumps && !options->source.verbose;
    pool_run(&(Pool){.count = session->jobs.list.count,
                     .spare_workers = &session->tally->spare_workers,
                     .seconds = options->problem.timeout_s,
                     .memory = (uint64_t)options->memory_mb << 20,
                     .context = session,
                     .work = work_on_job,
                     .done = collect_job,
                     .tick = wants_progress ? show_progress : NULL});
    hide_progress(session);
    munmap(session->tally, sizeof(Tally));
}

static void print_json(const Session *session)
{
    json_t *report =
        json_pack("{si sO sO so si}", "version", REPORT_VERSION, "kernels", session->kernels, "errors", session->errors,
                  "notes", json_texts(&session->options->notes), "status", (int)session->status);
    if (session->options->time)
        json_put(report, "seconds", json_real(clock_now() - session->start));
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    fputc('\n', stdout);
    json_decref(report);
}

static void print_ending(Session *session)
{
    if (session->options->format == FORMAT_JSON) {
        print_json(session);
        return;
    }
    report_print_summary(&session->out, session->kernels);
    if (session->options->time)
        printf("time: %.3f s in all\n", clock_now() - session->start);
}

Status command_verify(const Options *options)
{
    Session session = {.options = options,
                       .out = report_printer(stdout),
                       .err = report_printer(stderr),
                       .kernels = json_array(),
                       .errors = json_array(),
                       .names = json_array(),
                       .start = clock_now()};
    session.out.verbose = options->source.verbose;
    session.out.silent = options->silent;
    session.out.error_limit = options->error_limit;
    Failure failure = jobs_collect(options, &session.jobs);
    if (failure.status) {
        record_failure(&session, failure);
        print_ending(&session);
    } else if (options->list_launches) {
        VEC_EACH (job, session.jobs.list)
            launch_file_list(stdout, job);
    } else {
        VEC_EACH (note, options->notes)
            if (options->format == FORMAT_TEXT && !options->silent)
                report_print_message(&session.err, "note", *note);
        run_jobs(&session);
        print_ending(&session);
    }
    jobs_free(&session.jobs);
    json_decref(session.kernels);
    json_decref(session.errors);
    json_decref(session.names);
    return session.status;
}
