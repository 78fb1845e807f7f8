#include "cli/verify/fix.h"

#include <string.h>

#include "base/clock.h"
#include "cli/jobs/settings.h"
#include "report/edits.h"
#include "verify/sites.h"

enum { MOST_TRIALS = 10, MOST_FINDINGS = 16 };
#define NO_BETTER UINT32_MAX

typedef struct {
    const Job *job;
    const Kernel *kernel;
    const SourceFile *file;
    uint32_t trials;
    double deadline; /* for clock_spent */
    Strings tried;
} Search;

/* The findings that remain with these edits: 0 only if the kernel is then verified. */
static uint32_t try_edits(Search *search, const Edits *edits)
{
    Arena arena = {0};
    Text text = edits_apply(&arena, search->file, edits);
    Source source = search->job->source;
    source.text = text.bytes;
    source.text_length = text.length;
    source.verbose = false;
    source.first_library = search->job->library;
    search->trials++;
    uint32_t remaining = NO_BETTER;
    Unit unit = frontend_compile(&arena, &source);
    VEC_EACH (kernel, unit.kernels) {
        Problem problem;
        const Kernel *bound = *kernel;
        if (unit.status != UNIT_READY || strcmp((*kernel)->instance, search->kernel->instance) != 0 ||
            (*kernel)->locs.items[0].line + edits->count < search->kernel->locs.items[0].line ||
            settings_bind(&arena, search->job, &bound, &problem).status)
            continue;
        Outcome outcome = verify_launches(&arena, bound, &problem).outcome;
        if (outcome.verdict == VERDICT_VERIFIED || outcome.findings.count)
            remaining = outcome.verdict == VERDICT_VERIFIED ? 0 : outcome.findings.count;
        break;
    }
    arena_free(&arena);
    return remaining;
}

/* False if the two would both replace a line. */
static bool combine(Arena *arena, const Edits *first, const Edits *second, Edits *both)
{
    VEC_EACH (edit, *first)
        VEC_PUSH(arena, *both, *edit);
    VEC_EACH (edit, *second) {
        VEC_EACH (earlier, *both)
            if (earlier->line == edit->line && earlier->replaces == edit->replaces)
                return false;
        VEC_PUSH(arena, *both, *edit);
    }
    return true;
}

static bool is_new(Arena *arena, Search *search, const Guess *guess)
{
    uint32_t before = search->tried.count;
    strings_add_once(arena, &search->tried, guess->message);
    return search->tried.count > before;
}

/* Greedy: a guess stays if it leaves fewer findings, and the result counts only if it leaves none. */
static json_t *search_for_fix(Arena *arena, Search search, const Outcome *outcome)
{
    Guess kept = {0};
    uint32_t remaining = outcome->findings.count;
    for (uint32_t i = 0; i < outcome->findings.count && i < MOST_FINDINGS && !search.job->problem.only_find_bugs; i++) {
        if (!outcome->findings.items[i].confirmed)
            continue;
        Guesses guesses = edits_guess(arena, search.file, search.kernel, &outcome->findings.items[i]);
        VEC_EACH (guess, guesses) {
            if (search.trials == MOST_TRIALS || clock_spent() > search.deadline)
                return NULL;
            Edits edits = {0};
            if (!is_new(arena, &search, guess) || !combine(arena, &kept.edits, &guess->edits, &edits))
                continue;
            uint32_t left = try_edits(&search, &edits);
            if (left >= remaining)
                continue;
            kept = (Guess){text_join(arena, kept.message, ", and ", guess->message), edits};
            remaining = left;
            break;
        }
        if (remaining == 0)
            return json_pack("{so so}", "message", json_text(kept.message), "edits",
                             edits_json(arena, search.file, &kept.edits));
    }
    return NULL;
}

json_t *fix_search(const Job *job, Places *places, const Kernel *kernel, const Outcome *outcome, double seconds)
{
    Arena scratch = {0};
    Search search = {job, kernel, places_file(places, job->source.path), 0, clock_spent() + seconds, {0}};
    json_t *fix = search_for_fix(&scratch, search, outcome);
    arena_free(&scratch);
    return fix;
}
