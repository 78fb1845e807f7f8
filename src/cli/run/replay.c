/* `gridproof replay`: runs a saved finding again, and shows what its threads did. */
#include <string.h>

#include "cli/commands.h"
#include "cli/jobs/job.h"
#include "frontend/compile/spelling.h"
#include "ir/site.h"
#include "project/files.h"
#include "project/precondition.h"
#include "report/execution.h"
#include "report/witness.h"

enum { REPLAY_VERSION = 1 };

/* From a report, one of its kernels, a finding, or a bare witness. */
static void collect_witnesses(json_t *part, json_t *witnesses)
{
    JSON_EACH (kernel, json_object_get(part, "kernels"))
        collect_witnesses(kernel, witnesses);
    JSON_EACH (finding, json_object_get(part, "findings"))
        collect_witnesses(finding, witnesses);
    if (json_object_get(part, "witness"))
        json_array_append(witnesses, json_object_get(part, "witness"));
    else if (json_object_get(part, "semantics"))
        json_array_append(witnesses, part);
}

/* A report may come from anywhere, and other flags can make the compiler load or write files. */
static const char *foreign_flag(Arena *arena, const Strings *saved, const Strings *given)
{
    FlagList flags = flags_read(arena, *saved), trusted = flags_read(arena, *given);
    VEC_EACH (flag, flags) {
        bool is_known = flag_shapes_source(flag->kind) ? flag->value && !strchr("-@", *flag->value ?: ' ')
                                                       : words_match("-cl-* --library-kernels", flag->word);
        VEC_EACH (own, trusted)
            is_known |=
                strcmp(own->word, flag->word) == 0 && own->value && flag->value && strcmp(own->value, flag->value) == 0;
        if (!is_known)
            return flag->is_two_words && flag->value ? arena_printf(arena, "%s %s", flag->word, flag->value)
                                                     : flag->word;
    }
    return nullptr;
}

typedef struct {
    uint32_t number;
    unsigned parts;
} SiteChoice;

/* The kernel as it was when the fault was found, at that site; or nullptr. */
static const Kernel *derive(Arena *arena, const json_t *witness, const Kernel *kernel, SiteChoice choice)
{
    Problem problem = {};
    Strings preconditions = {};
    JSON_EACH (text, json_object_get(witness, "preconditions"))
        VEC_PUSH(arena, preconditions, json_is_string(text) ? json_string_value(text) : "");
    if (preconditions_apply(arena, preconditions, &kernel, &problem).message)
        return nullptr;
    const Site *site = site_numbered(kernel, choice.number);
    if (!site)
        return choice.number ? nullptr : kernel;
    return site_apply(arena, kernel, &problem, site, choice.parts).kernel;
}

static Failure replay_at_site(const Options *options, const json_t *witness, const Job *job, const Kernel *kernel,
                              const Semantics *semantics, SiteChoice site, json_t **replay)
{
    Arena *arena = options->arena;
    Finding finding;
    const Kernel *derived = derive(arena, witness, kernel, site);
    const char *error = derived ? witness_read_finding(arena, witness, derived, &finding)
                                : "its launch site or its preconditions do not fit the kernel";
    if (error)
        return failure_of(arena, STATUS_USAGE, "%s; has %s changed?", error, job->source.path);
    *replay =
        report_replay(&(Places){.arena = arena, .source = &job->source}, derived, semantics, &finding, options->steps);
    return *replay
               ? (Failure){}
               : failure_of(arena, STATUS_UNDECIDED,
                            "the saved fault does not happen in %s as it is now; verify it again", job->source.path);
}

/* A release that reads more of the host code numbers the sites otherwise, names other values of the host's, and may
 * know that the saved ones cannot occur. Its witness still shows the run that it did. */
static Failure replay_at_any_site(const Options *options, const json_t *witness, const Job *job, const Kernel *kernel,
                                  const Semantics *semantics, json_t **replay)
{
    const json_t *saved = json_object_get(witness, "site");
    SiteChoice choice = {(uint32_t)json_get_integer(saved, "number"), (unsigned)json_get_integer(saved, "parts")};
    Failure failure = replay_at_site(options, witness, job, kernel, semantics, choice, replay);
    bool is_older = strcmp(json_get_text(saved, "read_by"), GRIDPROOF_VERSION) != 0;
    for (int pass = 0; saved && pass <= is_older; pass++, choice.parts |= SITE_NO_RELATIONS)
        for (choice.number = 1; !*replay && site_numbered(kernel, choice.number); choice.number++)
            replay_at_site(options, witness, job, kernel, semantics, choice, replay);
    return *replay ? (Failure){} : failure;
}

static Failure replay_witness(const Options *options, const json_t *witness, json_t **replay)
{
    Arena *arena = options->arena;
    Job job = {};
    Kernels kernels;
    Semantics semantics;
    const char *instance, *error = witness_read_source(arena, witness, &job.source, &instance, &semantics);
    if (error)
        return failure_of(arena, STATUS_USAGE, "%s", error);
    const char *flag = foreign_flag(arena, &job.source.compiler_flags, &options->source.compiler_flags);
    if (flag)
        return failure_of(arena, STATUS_USAGE,
                          "the finding was compiled with `%s`; if you trust that flag, repeat it with --clang-opt",
                          flag);
    if (options->files.count > 1)
        job.source.path = options->files.items[1];
    job.source.verbose = options->source.verbose;
    job.source.read_launches = json_object_get(witness, "site") != nullptr;
    job.language = words_for(job.source.language);
    Failure failure = job_compile(arena, &job, &kernels);
    VEC_EACH (kernel, kernels) {
        if (failure.status || strcmp((*kernel)->instance, instance) != 0)
            continue;
        return replay_at_any_site(options, witness, &job, *kernel, &semantics, replay);
    }
    return failure.status ? failure
                          : failure_of(arena, STATUS_USAGE, "%s has no kernel `%s`", job.source.path, instance);
}

static Failure replay_report(const Options *options, json_t *witnesses, json_t **replay)
{
    Arena *arena = options->arena;
    json_t *report = nullptr;
    if (options->files.count < 1 || options->files.count > 2)
        return failure_of(arena, STATUS_USAGE,
                          "replay takes a report saved with --format=json, then its source if that has moved");
    const char *path = options->files.items[0];
    JsonFailure failure = files_read_json(arena, path, 0, &report);
    collect_witnesses(report, witnesses);
    json_decref(report);
    size_t count = json_array_size(witnesses), chosen = options->finding ? options->finding : 1;
    if (failure.message)
        return failure_of(arena, STATUS_USAGE, "%s%s", failure.message,
                          failure.was_read ? ", so it is not a report saved with --format=json" : "");
    if (!count)
        return failure_of(arena, STATUS_USAGE, "%s holds no finding with a witness", path);
    if (chosen > count)
        return failure_of(arena, STATUS_USAGE, "%s holds only %s", path, text_plural(arena, count, "finding"));
    return replay_witness(options, json_array_get(witnesses, chosen - 1), replay);
}

Status command_replay(const Options *options)
{
    json_t *witnesses = json_array(), *replay = nullptr;
    Failure failure = replay_report(options, witnesses, &replay);
    size_t count = json_array_size(witnesses);
    Printer printer = report_printer(stdout);
    json_decref(witnesses);
    if (failure.status)
        return failure_print(&failure);
    if (options->format == FORMAT_JSON) {
        json_put(replay, "version", json_integer(REPLAY_VERSION));
        json_print(replay);
    } else {
        report_print_replay(&printer, replay);
        if (count > 1 && !options->finding)
            report_print_message(
                &printer, "note",
                arena_printf(options->arena, "this is the first of %zu findings; --finding=N shows another", count));
    }
    json_decref(replay);
    return STATUS_DEFECT;
}
