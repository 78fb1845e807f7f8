#include "cli/verify/cached.h"

#include <string.h>

#include "base/text.h"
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

typedef struct {
    Arena arena;
    const char *folder;
    const Source *source;
    json_t *settings;
    const char *key; /* with the first library that preprocesses the source; or nullptr */
} Slot;

/* A source may preprocess with one library, and yet need a later one to compile. It may then read other headers, so
 * its report lies under the later library's key, and the entry under the first key only names that library. */
static json_t *look_up(Slot *slot)
{
    json_t *entry = slot->key ? cache_get(&slot->arena, slot->folder, slot->key) : nullptr;
    if (!entry || json_object_get(entry, "kernels"))
        return entry;
    Library library = (Library)json_get_integer(entry, "library");
    json_decref(entry);
    const char *key = cache_key(&slot->arena, slot->source, slot->settings, &library);
    return key ? cache_get(&slot->arena, slot->folder, key) : nullptr;
}

static void keep(Slot *slot, json_t *report)
{
    Library first = LIBRARY_LEAN, needed = (Library)json_get_integer(report, "library");
    const char *key = cache_key(&slot->arena, slot->source, slot->settings, &first);
    if (!key || strcmp(key, slot->key) != 0) /* the source was saved again meanwhile */
        return;
    if (needed != first) {
        json_t *pointer = json_pack("{si}", "library", (int)needed);
        cache_put(&slot->arena, slot->folder, key, pointer);
        json_decref(pointer);
        key = cache_key(&slot->arena, slot->source, slot->settings, &needed);
    }
    if (key)
        cache_put(&slot->arena, slot->folder, key, report);
}

json_t *cached_check_job(Checker *checker, const char *program, Job job, Link *link)
{
    const Options *options = checker->options;
    Slot slot = {.folder = options->cache, .source = &job.source, .settings = settings_of(options, program, &job)};
    Library first = LIBRARY_LEAN;
    if (!options->dumps && !options->time && !job_choose_language(&slot.arena, &job).status)
        slot.key = cache_key(&slot.arena, &job.source, slot.settings, &first);
    json_t *report = look_up(&slot);
    if (report) {
        JSON_EACH (kernel, json_object_get(report, "kernels"))
            json_put(kernel, "cached", json_true());
    } else {
        report = check_job(checker, job, link);
        if (slot.key && is_lasting(report))
            keep(&slot, report);
    }
    json_decref(slot.settings);
    arena_free(&slot.arena);
    return report;
}
