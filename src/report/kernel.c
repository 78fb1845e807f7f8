/* A kernel's outcome as JSON. */
#include <inttypes.h>

#include "report/report.h"
#include "report/words.h"

static const char *verdict_name(Verdict verdict)
{
    switch (verdict) {
    case VERDICT_VERIFIED: return "verified";
    case VERDICT_DEFECT: return "defect";
    case VERDICT_CONDITIONAL: return "conditional";
    default: return "unknown";
    }
}

static json_t *merged(Arena *arena, const Strings *first, const Strings *second)
{
    Strings all = {};
    VEC_EACH (text, *first)
        strings_add_once(arena, &all, *text);
    VEC_EACH (text, *second)
        strings_add_once(arena, &all, *text);
    return json_texts(&all);
}

static const char *extent_text(Arena *arena, const char *name, const Extent *extent)
{
    const char *sizes = nullptr;
    for (uint32_t i = 0; i < extent->count; i++)
        sizes =
            text_join(arena, sizes, ", ", extent->size[i] ? arena_printf(arena, "%" PRIu64, extent->size[i]) : "any");
    if (extent->count > 1)
        return arena_printf(arena, "%s (%s)", name, sizes);
    return extent->size[0] ? arena_printf(arena, "%s %s", name, sizes) : arena_printf(arena, "%s not given", name);
}

static const char *launch_text(Arena *arena, const Kernel *kernel, const Problem *problem)
{
    const Words *words = words_for(kernel->language);
    Extent local = problem->local_size;
    if (problem->is_at_site)
        return "as in the host code";
    for (uint32_t i = 0; i < 3 && kernel->required_local_size[0] && !problem->local_size.count; i++) {
        local.size[i] = kernel->required_local_size[i];
        local.count = i == 0 || local.size[i] > 1 ? i + 1 : local.count;
    }
    return arena_printf(arena, "%s, %s", extent_text(arena, words->local_size, &local),
                        problem->global_size.count ? extent_text(arena, words->global_size, &problem->global_size)
                                                   : extent_text(arena, words->num_groups, &problem->num_groups));
}

/* What a proof of this kernel speaks for. */
static json_t *proof_json(Arena *arena, const Kernel *kernel, const Problem *problem, const Outcome *outcome)
{
    json_t *rules = json_array();
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (rule != RULE_UNINIT && problem->semantics.rules & RULE_BIT(rule))
            json_array_append_new(rules, json_string(rule_name(rule)));
    return json_pack("{so ss sI sI sb sb}", "rules", rules, "launch", launch_text(arena, kernel, problem), "accesses",
                     (json_int_t)outcome->accesses, "barriers", (json_int_t)outcome->barriers, "only_intra_group",
                     problem->semantics.only_intra_group, "uninit_searched",
                     (problem->semantics.rules & RULE_BIT(RULE_UNINIT)) != 0);
}

static json_t *work_json(const Outcome *outcome)
{
    return json_pack("{sI sI sI sI sb}", "obligations", (json_int_t)outcome->work.obligations, "by_algebra",
                     (json_int_t)outcome->work.by_algebra, "by_z3", (json_int_t)outcome->work.by_z3, "replays",
                     (json_int_t)outcome->work.replays, "by_exhaustion", outcome->work.by_exhaustion);
}

static json_t *findings_json(Places *places, const Kernel *kernel, const Problem *problem, const Outcome *outcome)
{
    json_t *findings = json_array();
    for (int confirmed = 1; confirmed >= 0; confirmed--)
        VEC_EACH (finding, outcome->findings)
            if (finding->confirmed == confirmed)
                json_array_append_new(findings, report_finding(places, kernel, &problem->semantics, finding));
    return findings;
}

json_t *report_heading(Places *places, const Kernel *kernel)
{
    const Loc *declaration = &kernel->locs.items[0];
    json_t *entry = json_object();
    json_put(entry, "name", json_text(kernel->name));
    json_put(entry, "instance", json_text(kernel->instance));
    json_put(entry, "file", json_text(declaration->file ? declaration->file : places->source->path));
    json_put(entry, "line", json_integer(declaration->line));
    json_put(entry, "language", json_string(words_for(kernel->language)->name));
    return entry;
}

json_t *report_kernel(Places *places, const Kernel *kernel, const Problem *problem, const Outcome *outcome)
{
    json_t *entry = report_heading(places, kernel);
    json_put(entry, "verdict", json_string(verdict_name(outcome->verdict)));
    json_put(entry, "reason", json_text(outcome->reason ? outcome->reason : ""));
    if (outcome->reason && outcome->reason_loc)
        json_put(entry, "reason_location", places_location(places, kernel, outcome->reason_loc));
    json_put(entry, "help", json_text(outcome->help));
    json_put(entry, "assumptions", merged(places->arena, &outcome->assumptions, &kernel->assumptions));
    json_put(entry, "safe_if", json_texts(&outcome->safe_if));
    json_put(entry, "notes", merged(places->arena, &outcome->notes, &kernel->notes));
    if (outcome->verdict == VERDICT_VERIFIED || outcome->verdict == VERDICT_CONDITIONAL)
        json_put(entry, "proof", proof_json(places->arena, kernel, problem, outcome));
    json_put(entry, "findings", findings_json(places, kernel, problem, outcome));
    json_put(entry, "work", work_json(outcome));
    return entry;
}
