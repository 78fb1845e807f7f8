/* `gridproof verify`: hands the jobs to workers, and prints their reports in order. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/verify/accept.h"
#include "cli/verify/cached.h"
#include "project/cache.h"
#include "project/sarif.h"
#include "project/waivers.h"
#include "report/report.h"

enum { REPORT_VERSION = 1, MOST_NAMES_LISTED = 8 };
constexpr double PROGRESS_AFTER_S = 1.0;

typedef struct {
    const Options *options;
    Jobs jobs;
    Checker checker; /* each worker changes its own copy */
    Printer out, err;
    json_t *kernels, *errors, *names;
    bool some_file_unread;
    Status status;
    uint32_t jobs_done;
    double start;
    bool progress_shown;
    Baseline baseline;
    const char *program; /* with --cache */
} Session;

static void show_progress(void *context)
{
    Session *session = context;
    double seconds = clock_now() - session->start;
    if (seconds < PROGRESS_AFTER_S)
        return;
    fprintf(stderr, "\r\033[Kchecking: %u of %u files, %u of %u kernels, %.0f s", session->jobs_done,
            session->jobs.list.count, atomic_load(&session->checker.tally->kernels_done),
            atomic_load(&session->checker.tally->kernels_found), seconds);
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
    json_t *error = failure_json(&failure, nullptr);
    record_error(session, error);
    json_decref(error);
}

static void record_mistake(Session *session, const char *message)
{
    if (message)
        record_failure(session, (Failure){.status = STATUS_USAGE, .message = message});
}

static void apply_waivers(Session *session, const Job *job, json_t *kernels)
{
    Arena scratch = {};
    json_t *mistakes = json_array();
    waivers_from_comments(&(Places){.arena = &scratch, .source = &job->source}, kernels, mistakes);
    if (session->baseline.verdicts)
        waivers_from_baseline(&session->baseline, kernels);
    waivers_settle(kernels);
    JSON_EACH (mistake, mistakes)
        record_mistake(session, json_string_value(mistake));
    json_decref(mistakes);
    arena_free(&scratch);
}

static void record_kernels(Session *session, const Job *job, json_t *kernels)
{
    bool is_excusing = session->options->accept || session->options->new_baseline;
    apply_waivers(session, job, kernels);
    JSON_EACH (kernel, kernels)
        if (!json_has_text(kernel, "verdict", "verified") && !json_object_get(kernel, "waived") && !is_excusing)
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
    Strings known = {};
    JSON_EACH (pair, session->names) {
        const char *name = json_string_value(json_array_get(pair, 0));
        if (kernel_is_named(pattern, name, json_string_value(json_array_get(pair, 1))))
            return (Failure){};
        if (known.count <= MOST_NAMES_LISTED)
            strings_add_once(arena, &known, name);
    }
    const char *list = nullptr;
    for (uint32_t i = 0; i < known.count; i++)
        list = text_join(arena, list, ", ", i < MOST_NAMES_LISTED ? known.items[i] : "...");
    return failure_of(arena, STATUS_USAGE, "%s names `%s`, but there is no such kernel; there %s %s", flag, pattern,
                      known.count == 1 ? "is" : "are", list);
}

/* A misspelt name would silently leave a kernel out, or its arguments free. */
static Failure check_names(const Session *session)
{
    const Options *options = session->options;
    Failure failure = {};
    if (session->some_file_unread || options->shard_count || options->if_any)
        return failure;
    if (!json_array_size(session->names))
        return failure_of(options->arena, STATUS_USAGE, "no kernel found in %s",
                          text_plural(options->arena, session->jobs.list.count, "file"));
    for (uint32_t i = 0; i < options->kernels.count && !failure.status; i++)
        failure = check_named(session, options->accept ? "--accept" : "--kernel", options->kernels.items[i]);
    for (uint32_t i = 0; i < options->arguments.count && !failure.status; i++)
        failure = check_named(session, "--kernel-args", options->arguments.items[i].kernel);
    for (uint32_t i = 0; i < options->arrays.count && !failure.status; i++)
        failure = check_named(session, "--kernel-arrays", options->arrays.items[i].kernel);
    return failure;
}

static json_t *work_on_job(void *context, uint32_t index, Link *link)
{
    Session *session = context;
    Job job = session->jobs.list.items[index];
    return session->program ? cached_check_job(&session->checker, session->program, job, link)
                            : check_job(&session->checker, job, link);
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
    Failure misnamed = ++session->jobs_done == session->jobs.list.count ? check_names(session) : (Failure){};
    if (!misnamed.status || index > 0)
        record_kernels(session, &session->jobs.list.items[index], json_object_get(report, "kernels"));
    JSON_EACH (error, json_object_get(report, "errors"))
        record_error(session, error);
    if (misnamed.status)
        record_failure(session, misnamed);
    json_decref(report);
}

static void run_jobs(Session *session)
{
    const Options *options = session->options;
    session->checker.tally = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (session->checker.tally == MAP_FAILED) {
        record_failure(session, failure_of(options->arena, STATUS_INTERNAL, "cannot map memory: %s", strerror(errno)));
        return;
    }
    atomic_store(&session->checker.tally->spare_workers, (int)options->jobs - 1);
    bool wants_progress = isatty(STDERR_FILENO) && !options->silent && !options->dumps && !options->source.verbose;
    pool_run(&(Pool){.count = session->jobs.list.count,
                     .spare_workers = &session->checker.tally->spare_workers,
                     .seconds = options->problem.timeout_s,
                     .memory = (uint64_t)options->memory_mb << 20,
                     .context = session,
                     .work = work_on_job,
                     .done = collect_job,
                     .tick = wants_progress ? show_progress : nullptr});
    hide_progress(session);
    munmap(session->checker.tally, sizeof(Tally));
}

static void print_json(const Session *session)
{
    json_t *report =
        json_pack("{si sO sO so si}", "version", REPORT_VERSION, "kernels", session->kernels, "errors", session->errors,
                  "notes", json_texts(&session->options->notes), "status", (int)session->status);
    if (session->options->time)
        json_put(report, "seconds", json_real(clock_now() - session->start));
    json_print(report);
    json_decref(report);
}

/* A run with an error has not seen everything, so it writes nothing. */
static void write_project_files(Session *session)
{
    const Options *options = session->options;
    Arena *arena = options->arena;
    const char *done = nullptr;
    size_t count = 0;
    if (options->accept && !session->status)
        record_mistake(session, accept_write(arena, options->accept, session->kernels, &done).message);
    if (options->new_baseline && !session->status) {
        record_mistake(session, baseline_write(arena, options->new_baseline, session->kernels, &count));
        done = arena_printf(arena, "%s now holds %s", options->new_baseline, text_plural(arena, count, "finding"));
    }
    if (options->new_baseline && session->status)
        done = arena_printf(arena, "%s was not written, because of the errors", options->new_baseline);
    fflush(stdout);
    if (done)
        report_print_message(&session->err, "note", done);
}

/* The first run on a project seldom passes, and the way on is not evident from its findings. */
static void print_ways_on(Session *session)
{
    const Options *options = session->options;
    bool is_project = session->jobs.list.count && (options->build || session->jobs.list.items[0].is_in_folder);
    if (!is_project || options->silent || options->baseline ||
        (session->status != STATUS_DEFECT && session->status != STATUS_UNDECIDED))
        return;
    fflush(stdout);
    report_print_message(&session->err, "note",
                         "--accept=KERNEL records the `safe if` lines that your callers meet, and "
                         "--write-baseline=FILE waives the rest, so that only new findings fail");
}

static void print_ending(Session *session)
{
    if (session->options->format == FORMAT_SARIF) {
        json_t *log = sarif_log(session->kernels, session->errors, (int)session->status);
        json_print(log);
        json_decref(log);
        return;
    }
    if (session->options->format == FORMAT_JSON) {
        print_json(session);
        return;
    }
    report_print_summary(&session->out, session->kernels);
    print_ways_on(session);
    if (session->options->time)
        printf("time: %.3f s in all\n", clock_now() - session->start);
}

Status command_verify(const Options *options)
{
    Session session = {.options = options,
                       .checker = {.options = options},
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
    if (!failure.status && options->baseline)
        record_mistake(&session, baseline_read(options->arena, options->baseline, &session.baseline));
    if (!failure.status && options->cache)
        record_mistake(&session, cache_open(options->arena, options->cache, &session.program));
    if (failure.status)
        record_failure(&session, failure);
    if (session.status) {
        print_ending(&session);
    } else if (options->list_launches) {
        VEC_EACH (job, session.jobs.list)
            launch_file_list(stdout, job);
    } else {
        VEC_EACH (note, options->notes)
            if (options->format == FORMAT_TEXT && !options->silent)
                report_print_message(&session.err, "note", *note);
        run_jobs(&session);
        write_project_files(&session);
        print_ending(&session);
    }
    jobs_free(&session.jobs);
    json_decref(session.kernels);
    json_decref(session.errors);
    json_decref(session.names);
    json_decref(session.baseline.verdicts);
    return session.status;
}
