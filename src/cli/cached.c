#include "cli/cached.h"

#include <string.h>

#include "frontend/lookup.h"
#include "project/cache.h"

/* An option counts unless it is known not to, so a new one cannot bring back a stale report. */
static const char NO_BEARING[] = "-j=* --jobs=* --cache=* --shard=* --baseline=* --write-baseline=* --error-limit=* "
                                 "--silent= --if-any= -p=* --project=* --timeout=* --memory-limit=*";

static json_t *settings_of(const Options *options, const char *program, const Job *job)
{
    json_t *settings =
        json_pack("[s so o o i b O?]", GRIDPROOF_VERSION, program, json_text(job->source.path),
                  json_texts(&job->source.compiler_flags), json_text(job->project ? job->project->text : ""),
                  (int)job->launch_index, job->was_found, job->launch);
    json_array_append_new(settings, json_text(job->project ? job->project->path : ""));
    VEC_EACH (setting, options->given)
        if (!words_match(NO_BEARING, *setting))
            json_array_append_new(settings, json_text(*setting));
    return settings;
}

/* A limit that was reached, or an error, may not be there next time. */
static bool is_lasting(const json_t *report)
{
    JSON_EACH (kernel, json_object_get(report, "kernels"))
        if (json_object_get(kernel, "cut_short"))
            return false;
    return json_array_size(json_object_get(report, "errors")) == 0;
}

json_t *cached_check_job(const Options *options, const char *program, Job job, Tally *tally, Link *link)
{
    Arena arena = {0};
    json_t *settings = settings_of(options, program, &job);
    bool is_usable = !options->dumps && !options->time && !job_choose_language(&arena, &job).status;
    const char *key = is_usable ? cache_key(&arena, &job.source, settings) : NULL;
    json_t *report = key ? cache_get(&arena, options->cache, key) : NULL;
    if (report) {
        JSON_EACH (kernel, json_object_get(report, "kernels"))
            json_put(kernel, "cached", json_true());
    } else {
        report = check_job(options, job, tally, link);
        /* The source may have been saved again meanwhile. */
        const char *key_now = key && is_lasting(report) ? cache_key(&arena, &job.source, settings) : NULL;
        if (key_now && strcmp(key, key_now) == 0)
            cache_put(&arena, options->cache, key, report);
    }
    json_decref(settings);
    arena_free(&arena);
    return report;
}
