#include "cli/verify/check.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/clock.h"
#include "cli/jobs/settings.h"
#include "cli/verify/accept.h"
#include "cli/verify/fix.h"
#include "report/report.h"
#include "verify/experience.h"
#include "verify/sites.h"

/* The prover stops itself at the timeout, and keeps what it has found. The worker is killed only if it does not. */
constexpr double GRACE_S = 1.0;
/* The processor time that one worker may spend on a file's fixes, so that a slow file does not cost many times its own
 * check, and a busy machine finds the same fixes as an idle one. */
constexpr double FIX_BUDGET_S = 3.0;

typedef struct {
    const Options *options;
    const Job *job;
    Tally *tally;
    Places places;
    Kernels kernels; /* those selected */
    Problem *problems;
    const bool *follows; /* for each kernel: it learns from the one before */
    Experience *experience;
    json_t *report;
    double compile_s, fixing_s; /* of processor time */
} Check;

json_t *check_empty_report(void)
{
    return json_pack("{s[] s[]}", "kernels", "errors");
}

static void add_error(json_t *report, const Job *job, Failure failure)
{
    json_array_append_new(json_object_get(report, "errors"), failure_json(&failure, job->source.path));
}

static double kill_after(const Job *job)
{
    return job->problem.timeout_s ? job->problem.timeout_s + GRACE_S : 0;
}

static json_t *add_entry(Check *check, const Judgement *judgement, json_t *report)
{
    json_t *entry =
        report_kernel(&check->places, judgement->instance.kernel, &judgement->instance.problem, &judgement->outcome);
    if (check->job->launch)
        json_put(entry, "launch_index", json_integer(check->job->launch_index));
    json_array_append_new(json_object_get(report, "kernels"), entry);
    return entry;
}

static json_t *bare_report(Check *check)
{
    json_t *report = check_empty_report();
    json_object_set(report, "names", json_object_get(check->report, "names"));
    return report;
}

/* What stands if the kernel's worker dies before it has a verdict. */
static json_t *pending_report(Check *check, uint32_t index)
{
    json_t *report = bare_report(check);
    add_entry(check,
              &(Judgement){.instance = {.kernel = check->kernels.items[index], .problem = check->problems[index]}},
              report);
    json_put(report, "pending", json_true());
    return report;
}

/* A template gets its fix from its first instantiation. */
static bool wants_fix(const Check *check, uint32_t index, double verify_s)
{
    const Options *options = check->options;
    if (index > 0 && strcmp(check->kernels.items[index - 1]->name, check->kernels.items[index]->name) == 0)
        return false;
    return (options->fixes == FIXES_ALWAYS || (options->fixes == FIXES_IN_TEXT && options->format == FORMAT_TEXT)) &&
           !options->dumps && check->fixing_s + check->compile_s + verify_s < FIX_BUDGET_S;
}

/* A trial that runs far past the budget ends its worker, by SIGPROF. The caller's checkpoint then stands. */
static json_t *find_fix(Check *check, const Judgement *judgement)
{
    double start = clock_spent();
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)FIX_BUDGET_S}, nullptr);
    json_t *fix = fix_search(check->job, &check->places, judgement, FIX_BUDGET_S - check->fixing_s);
    setitimer(ITIMER_PROF, &(struct itimerval){}, nullptr);
    check->fixing_s += clock_spent() - start;
    return fix;
}

static json_t *check_kernel(void *context, uint32_t index, Link *link)
{
    Check *check = context;
    const Kernel *kernel = check->kernels.items[index];
    Arena arena = {};
    double start = clock_now(), spent_before = clock_spent();
    if (check->options->dumps & DUMP_IR)
        ir_print(stderr, kernel);
    if (check->options->dumps & DUMP_LAUNCHES)
        sites_print(stderr, kernel);
    if (!check->experience || !check->follows[index])
        check->experience = experience_new(check->places.arena);
    Problem problem = check->problems[index];
    problem.experience = check->experience;
    Judgement judgement = verify_launches(&arena, kernel, &problem);
    Outcome outcome = judgement.outcome;
    kernel = judgement.instance.kernel;
    json_t *report = check_empty_report();
    if (check->kernels.count == 1)
        json_object_set(report, "names", json_object_get(check->report, "names"));
    if (outcome.verdict == VERDICT_CONTRADICTION)
        add_error(report, check->job,
                  failure_of(&arena, STATUS_USAGE, "%s:%u: what is stated of `%s` cannot hold: %s",
                             check->job->source.path, kernel->locs.items[outcome.reason_loc].line, kernel->instance,
                             outcome.reason));
    if (outcome.verdict == VERDICT_INTERNAL_ERROR)
        add_error(report, check->job,
                  failure_of(&arena, STATUS_INTERNAL, "internal error on `%s`: %s", kernel->instance, outcome.reason));
    json_t *entry = outcome.verdict == VERDICT_CONTRADICTION ? nullptr : add_entry(check, &judgement, report);
    double verified = clock_now();
    if (entry && check->job->problem.timeout_s && verified - start >= check->job->problem.timeout_s)
        json_put(entry, "cut_short", json_true());
    if (entry && check->options->accept)
        accept_try(&arena, check->job, check->kernels.items[index], &check->problems[index], &outcome, entry);
    if (entry && check->options->time)
        json_put(entry, "seconds", json_real(verified - start));
    if (entry && outcome.findings.count && wants_fix(check, index, clock_spent() - spent_before)) {
        pool_checkpoint(link, report, kill_after(check->job));
        json_put(entry, "fix", find_fix(check, &judgement));
    }
    atomic_fetch_add(&check->tally->kernels_done, 1);
    arena_free(&arena);
    return report;
}

static const char *death_text(Arena *arena, const Options *options, const TaskResult *result)
{
    if (result->end == TASK_OUT_OF_TIME)
        return arena_printf(arena, "it took more than the %g s of --timeout", options->problem.timeout_s);
    if (result->end == TASK_OUT_OF_MEMORY)
        return arena_printf(arena, "it took more than the %u MB of --memory-limit", options->memory_mb);
    return arena_printf(arena, "gridproof crashed (%s)", result->cause);
}

void check_note_death(const Options *options, const Job *job, const TaskResult *result, json_t *report)
{
    Arena arena = {};
    const char *text = death_text(&arena, options, result);
    json_t *entry = json_array_get(json_object_get(report, "kernels"), 0);
    bool crashed = result->end == TASK_CRASHED;
    if (!entry) {
        add_error(report, job,
                  failure_of(&arena, crashed ? STATUS_INTERNAL : STATUS_COMPILE, "gave up on compiling %s: %s",
                             job->source.path, text));
    } else if (json_object_get(report, "pending")) {
        json_put(entry, "reason", json_text(text));
        json_put(entry, "cut_short", json_true());
        if (crashed)
            add_error(report, job,
                      failure_of(&arena, STATUS_INTERNAL, "internal error on `%s`: %s",
                                 json_get_text(entry, "instance"), text));
    }
    arena_free(&arena);
}

static void collect_kernel(void *context, uint32_t index, const TaskResult *result)
{
    Check *check = context;
    json_t *part = result->result ? json_incref(result->result) : pending_report(check, index);
    if (result->end != TASK_FINISHED) {
        check_note_death(check->options, check->job, result, part);
        atomic_fetch_add(&check->tally->kernels_done, 1);
    }
    if (result->end != TASK_FINISHED && result->result) /* in a trial, so later workers make none */
        check->fixing_s = FIX_BUDGET_S;
    json_array_extend(json_object_get(check->report, "kernels"), json_object_get(part, "kernels"));
    json_array_extend(json_object_get(check->report, "errors"), json_object_get(part, "errors"));
    json_decref(part);
}

/* The pool watches only the worker's own memory, so the compiler gets a limit to inherit. */
static Failure compile_within_limit(Arena *arena, Checker *checker, Job *job, Kernels *kernels)
{
    const Options *options = checker->options;
    struct rlimit before, during;
    getrlimit(RLIMIT_DATA, &before);
    during = before;
#ifndef __SANITIZE_ADDRESS__ /* whose shadow memory is far past any limit */
    if (options->memory_mb && (rlim_t)options->memory_mb << 20 < before.rlim_cur)
        during.rlim_cur = (rlim_t)options->memory_mb << 20;
#endif
    (void)options;
    setrlimit(RLIMIT_DATA, &during);
    Failure failure = shelf_compile(&checker->shelf, arena, job, kernels);
    setrlimit(RLIMIT_DATA, &before);
    return failure;
}

static Failure select_kernels(Arena *arena, Check *check, const Kernels *all)
{
    json_t *names = json_array();
    json_put(check->report, "names", names);
    check->problems = ARENA_ARRAY(arena, Problem, all->count);
    VEC_EACH (kernel, *all)
        json_array_append_new(names, json_pack("[oo]", json_text((*kernel)->name), json_text((*kernel)->instance)));
    VEC_EACH (kernel, *all) {
        if (!job_selects(check->job, *kernel))
            continue;
        const Kernel *bound = *kernel;
        Failure failure = settings_bind(arena, check->job, &bound, &check->problems[check->kernels.count]);
        if (failure.status)
            return failure;
        VEC_PUSH(arena, check->kernels, (Kernel *)bound);
    }
    if (check->job->launch && check->kernels.count == 0)
        return failure_of(arena, STATUS_LAUNCH_FILE, "launch %u names the kernel `%s`, which %s does not have",
                          check->job->launch_index, check->job->kernels.items[0], check->job->source.path);
    return (Failure){};
}

/* Instantiations are checked in runs of a fixed length, so that what each learns does not depend on --jobs. */
static const bool *find_siblings(Arena *arena, const Kernels *kernels)
{
    enum { MOST_SIBLINGS = 32 };
    bool *follows = ARENA_ARRAY(arena, bool, kernels->count);
    for (uint32_t i = 1, first = 0; i < kernels->count; i++) {
        follows[i] = i - first < MOST_SIBLINGS && strcmp(kernels->items[first]->name, kernels->items[i]->name) == 0;
        first = follows[i] ? first : i;
    }
    return follows;
}

/* A lone kernel needs no worker of its own: there is no other verdict to lose. */
static void check_kernels(Check *check, Link *link)
{
    atomic_fetch_add(&check->tally->kernels_found, check->kernels.count);
    check->follows = find_siblings(check->places.arena, &check->kernels);
    if (check->kernels.count == 1) {
        json_t *pending = pending_report(check, 0);
        pool_checkpoint(link, pending, kill_after(check->job));
        json_decref(pending);
        json_t *report = check_kernel(check, 0, link);
        json_decref(check->report);
        check->report = report;
        return;
    }
    pool_checkpoint(link, check->report, 0);
    pool_run(&(Pool){.count = check->kernels.count,
                     .spare_workers = &check->tally->spare_workers,
                     .seconds = kill_after(check->job),
                     .memory = (uint64_t)check->options->memory_mb << 20,
                     .follows = check->follows,
                     .context = check,
                     .work = check_kernel,
                     .done = collect_kernel});
}

json_t *check_job(Checker *checker, Job job, Link *link)
{
    const Options *options = checker->options;
    Arena arena = {};
    Check check = {
        options, &job, checker->tally, {.arena = &arena, .source = &job.source}, .report = check_empty_report()};
    Kernels all;
    job.source.read_launches = !options->any_launch && !problem_states_launch(&job.problem);
    double start = clock_spent();
    Failure failure = compile_within_limit(&arena, checker, &job, &all);
    check.compile_s = clock_spent() - start;
    if (!failure.status)
        failure = select_kernels(&arena, &check, &all);
    if (failure.status)
        add_error(check.report, &job, failure);
    else
        check_kernels(&check, link);
    json_put(check.report, "library", json_integer(job.library));
    arena_free(&arena);
    return check.report;
}
