/* The widest proof comes first: for any launch, then for any arguments of the launching function, then for each
 * site without its constants, and last with them. The worst site decides. */
#include "verify/sites.h"

#include <string.h>

#include "base/clock.h"
#include "verify/experience.h"

enum { MOST_UNKNOWN_PLACES = 3, MOST_LIGHT_RELATIONS = 40, CUDA_MOST_THREADS = 1024, LARGEST_ORDINARY = 1 << 24 };
constexpr double LEAST_TIMEOUT_S = 0.001;

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Problem *problem;
    double deadline;
    Covers covers;
    Judgement worst; /* of the sites that are not verified */
    /* The sites of one place tend to fail alike, and failing is slow. So these places are not tried again. */
    Strings unknown_places, doubted_buffers;
    Strings safe_if, notes;
} Survey;

static Judgement judge(Survey *survey, Instance instance, bool only_prove)
{
    instance.problem.only_prove = only_prove;
    if (instance.problem.timeout_s) {
        double left = survey->deadline - clock_now();
        instance.problem.timeout_s = left > LEAST_TIMEOUT_S ? left : LEAST_TIMEOUT_S;
    }
    bool was_in_vain = experience_was_in_vain(instance.kernel, &instance.problem);
    if (was_in_vain && only_prove)
        return (Judgement){{.reason = "another instantiation has no proof"}, instance};
    instance.problem.is_frugal |= was_in_vain;
    Judgement judgement = {verify_kernel(survey->arena, instance.kernel, &instance.problem), instance};
    experience_note(instance.kernel, &instance.problem, &judgement.outcome);
    return judgement;
}

static Judgement judge_any_launch(Survey *survey, bool only_prove)
{
    return judge(survey, (Instance){survey->kernel, *survey->problem, true}, only_prove);
}

static Instance at_site(const Survey *survey, const Site *site, unsigned parts)
{
    return site_apply(survey->arena, survey->kernel, survey->problem, site, parts);
}

static const Outcome *kept(const Survey *survey, const Outcome *outcome)
{
    return arena_copy(survey->arena, outcome, sizeof *outcome);
}

/* nullptr unless it is verified. */
static const Outcome *proof_at(Survey *survey, const Site *site, unsigned parts)
{
    Outcome outcome = judge(survey, at_site(survey, site, parts), true).outcome;
    return outcome.verdict == VERDICT_VERIFIED ? kept(survey, &outcome) : nullptr;
}

/* What the host has put in the buffers serves only a proof that cannot do without it. A fault is shown on any contents.
 */
static Judgement judge_with_contents(Survey *survey, const Site *site, Instance instance, bool only_prove)
{
    if (!site_shows_contents(survey->kernel, site))
        return judge(survey, instance, only_prove);
    Instance filled = at_site(survey, site, instance.kernel->derivation.site_parts | SITE_CONTENTS);
    filled.problem.semantics = instance.problem.semantics;
    Judgement judgement = judge(survey, instance, true);
    if (judgement.outcome.verdict == VERDICT_UNKNOWN)
        judgement = judge(survey, filled, true);
    return judgement.outcome.verdict == VERDICT_VERIFIED || only_prove ? judgement : judge(survey, instance, false);
}

static int badness(Verdict verdict)
{
    static const int RANKS[] = {[VERDICT_VERIFIED] = 0, [VERDICT_CONDITIONAL] = 1,   [VERDICT_UNKNOWN] = 2,
                                [VERDICT_DEFECT] = 3,   [VERDICT_CONTRADICTION] = 4, [VERDICT_INTERNAL_ERROR] = 5};
    return RANKS[verdict];
}

static void record(Survey *survey, const Site *site, Judgement judgement)
{
    Outcome *outcome = &judgement.outcome;
    if (outcome->verdict == VERDICT_UNKNOWN)
        strings_add_once(survey->arena, &survey->unknown_places, site_place(survey->arena, site));
    for (uint32_t i = 0; outcome->verdict == VERDICT_CONDITIONAL && i < outcome->safe_if.count; i++)
        strings_add_once(survey->arena, &survey->safe_if, outcome->safe_if.items[i]);
    if (badness(outcome->verdict) <= badness(survey->worst.outcome.verdict))
        return;
    VEC_PUSH(survey->arena, outcome->notes,
             arena_printf(survey->arena, "this is for the launch at %s", site_place(survey->arena, site)));
    survey->worst = judgement;
}

static bool is_listed(const Survey *survey, const Strings *places, const Site *site)
{
    return strings_have(*places, site_place(survey->arena, site));
}

/* The runtime refuses these, and no thread runs. */
static bool is_refused(const Kernel *kernel, const Site *site)
{
    uint64_t threads = 1;
    for (int i = 0; i < 6; i++) {
        threads *= i < 3 && site->sizes[i]->op == OP_CONST ? site->sizes[i]->imm : 1;
        if (expr_is(site->sizes[i], 0) || threads > (kernel->max_threads ? kernel->max_threads : CUDA_MOST_THREADS))
            return true;
    }
    return false;
}

static bool has_fixed_block(const Site *site)
{
    return site->sizes[0]->op == OP_CONST && site->sizes[1]->op == OP_CONST && site->sizes[2]->op == OP_CONST;
}

/* False if the site cannot meet the kernel's preconditions, which is a defect unless it cannot be reached at all. */
static bool check_preconditions(Survey *survey, const Site *site)
{
    bool has_some = false;
    VEC_EACH (inst, survey->kernel->insts)
        has_some |= inst_is_stated_precondition(inst);
    if (!has_some)
        return true;
    Instance instance = at_site(survey, site, SITE_CONSTANTS);
    instance.problem.semantics.rules = 0;
    if (judge(survey, instance, true).outcome.verdict != VERDICT_CONTRADICTION)
        return true;
    instance = at_site(survey, site, SITE_CONSTANTS | SITE_MUST_COMPLY);
    instance.problem.semantics.rules = RULE_BIT(RULE_ASSERTION);
    Judgement broken = judge(survey, instance, true);
    if (broken.outcome.verdict == VERDICT_CONTRADICTION)
        return false;
    broken.outcome.verdict = broken.outcome.findings.count ? VERDICT_DEFECT : VERDICT_UNKNOWN;
    broken.outcome.reason = broken.outcome.findings.count ? nullptr : "a launch seems to break a precondition";
    record(survey, site, broken);
    return false;
}

/* Whether a witness needs no negative, zero or huge number beyond those that the host gives. */
static bool is_ordinary(const Judgement *judgement)
{
    const Kernel *kernel = judgement->instance.kernel;
    if (!judgement->outcome.findings.count)
        return false;
    const uint64_t *values = judgement->outcome.findings.items[0].input.params;
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        Type type = kernel->params.items[i].type;
        bool is_exempt = type != TYPE_I32 && type != TYPE_I64;
        VEC_EACH (stated, judgement->instance.problem.values)
            is_exempt |= stated->param == i;
        if (!is_exempt && (values[i] == 0 || values[i] > LARGEST_ORDINARY))
            return false;
    }
    return true;
}

static bool shares_objects(const Kernel *kernel)
{
    VEC_EACH (a, kernel->params)
        VEC_EACH (b, kernel->params)
            if (a < b && a->type == TYPE_PTR && b->type == TYPE_PTR && a->object == b->object)
                return true;
    return false;
}

static bool has_race(const Outcome *outcome)
{
    VEC_EACH (finding, outcome->findings)
        if (finding->fault.rule == RULE_RACE)
            return true;
    return false;
}

static void blame_host(Outcome *outcome)
{
    outcome->verdict = VERDICT_UNKNOWN;
    outcome->reason = "it fails for some of the values that the host computes in a way that was not followed";
    outcome->help = "state the launch sizes, and the arguments with __requires or --kernel-args";
}

/* The proof stands without this, as it assumes large, separate buffers. So only a fault that the host can really
 * bring about counts against it. */
static void check_buffers(Survey *survey, Cover *cover)
{
    const Site *site = cover->site;
    if (survey->problem->sizes.count || !site_shows_buffers(survey->kernel, site) ||
        is_listed(survey, &survey->doubted_buffers, site))
        return;
    Instance instance = at_site(survey, site, SITE_WHOLE);
    bool overlaps = shares_objects(instance.kernel);
    instance.problem.semantics.rules &= RULE_BIT(RULE_BOUNDS) | (overlaps ? RULE_BIT(RULE_RACE) : 0);
    if (!instance.problem.semantics.rules)
        return;
    Judgement judgement = judge_with_contents(survey, site, instance, !instance.is_exact && !overlaps);
    Outcome *outcome = &judgement.outcome;
    Verdict verdict = outcome->verdict;
    if (verdict != VERDICT_VERIFIED && verdict != VERDICT_CONTRADICTION)
        VEC_PUSH(survey->arena, survey->doubted_buffers, site_place(survey->arena, site));
    bool is_real =
        instance.is_exact && (verdict == VERDICT_DEFECT || (verdict == VERDICT_CONDITIONAL && is_ordinary(&judgement)));
    if (verdict == VERDICT_VERIFIED) {
        cover->bounds = kept(survey, outcome);
    } else if (verdict == VERDICT_INTERNAL_ERROR || is_real || (has_race(outcome) && is_ordinary(&judgement))) {
        if (verdict == VERDICT_DEFECT && !instance.is_exact)
            blame_host(outcome);
        record(survey, site, judgement);
    } else if (verdict != VERDICT_CONTRADICTION) {
        strings_add_once(survey->arena, &survey->notes,
                         arena_printf(survey->arena,
                                      "could not tell whether the buffers of the launch at %s are large enough%s",
                                      site_place(survey->arena, site),
                                      overlaps ? ", or whether its slices of one buffer overlap" : ""));
    }
}

/* A fault may need a block that the host never gives, if it chooses the block in a way that is not followed. */
static void doubt_if_loose(Survey *survey, const Site *site, Judgement *judgement)
{
    Outcome *outcome = &judgement->outcome;
    if (outcome->verdict != VERDICT_DEFECT || judgement->instance.is_exact ||
        (has_fixed_block(site) && !site->chooses_pointer && !outcome->safe_if.count) ||
        judge_any_launch(survey, false).outcome.verdict == VERDICT_DEFECT)
        return;
    blame_host(outcome);
}

/* Such a condition could not be stated as a precondition. */
static bool names_host_value(const Judgement *judgement)
{
    VEC_EACH (param, judgement->instance.kernel->params)
        VEC_EACH (text, judgement->outcome.safe_if)
            if (param->argument == NO_ARGUMENT && strstr(*text, param->name))
                return true;
    return false;
}

static bool is_proved(const Judgement *judgement)
{
    return judgement->outcome.verdict == VERDICT_VERIFIED || judgement->outcome.verdict == VERDICT_CONDITIONAL;
}

/* A site, with and without what the host computes and tests. */
typedef struct {
    const Site *site;
    Instance whole, plain;
} Readings;

static Judgement judge_whole(Survey *survey, const Readings *readings)
{
    Judgement judgement = judge_with_contents(survey, readings->site, readings->whole, false);
    doubt_if_loose(survey, readings->site, &judgement);
    return judgement;
}

/* Conditions read best in the kernel's own names, and the host's arithmetic may be what defeats the prover. */
static Judgement judge_whole_first(Survey *survey, const Readings *readings)
{
    Judgement whole = judge_whole(survey, readings);
    Verdict verdict = whole.outcome.verdict;
    if (verdict == VERDICT_UNKNOWN ? !whole.outcome.help : verdict != VERDICT_CONDITIONAL || !names_host_value(&whole))
        return whole;
    Judgement plain = judge(survey, readings->plain, false);
    return is_proved(&plain) ? plain : whole;
}

/* Conditions are slow to find under much arithmetic. It is still needed to call a fault a defect. */
static Judgement judge_plain_first(Survey *survey, const Readings *readings)
{
    const Instance *whole = &readings->whole;
    Judgement judgement = judge_with_contents(survey, readings->site, *whole, true);
    if (judgement.outcome.verdict == VERDICT_UNKNOWN)
        judgement = judge(survey, readings->plain, false);
    Verdict verdict = judgement.outcome.verdict;
    bool is_hopeless = (judgement.outcome.findings.count && !whole->is_exact) ||
                       experience_was_in_vain(whole->kernel, &whole->problem);
    return verdict == VERDICT_DEFECT || (verdict == VERDICT_UNKNOWN && !is_hopeless) ? judge_whole(survey, readings)
                                                                                     : judgement;
}

static Judgement judge_site(Survey *survey, const Site *site)
{
    Readings readings = {site, at_site(survey, site, SITE_CONSTANTS),
                         at_site(survey, site, SITE_CONSTANTS | SITE_NO_RELATIONS)};
    uint32_t relations = readings.whole.kernel->insts.count - readings.plain.kernel->insts.count;
    if (!relations)
        return judge_whole(survey, &readings);
    return (relations > MOST_LIGHT_RELATIONS ? judge_plain_first : judge_whole_first)(survey, &readings);
}

/* `cover` has a proof if a wider one speaks for this site. */
static void examine_site(Survey *survey, Cover cover)
{
    const Site *site = cover.site;
    if (is_refused(survey->kernel, site) || !check_preconditions(survey, site))
        return;
    bool has_constants = site_has_constants(survey->kernel, site);
    if (!cover.proof || site_repeats_pointer(survey->kernel, site) || site_has_null(survey->kernel, site))
        cover = (Cover){site, true, false, has_constants ? proof_at(survey, site, 0) : nullptr, nullptr};
    if (!cover.proof) {
        Judgement judgement = judge_site(survey, site);
        if (judgement.outcome.verdict == VERDICT_CONTRADICTION)
            return;
        record(survey, site, judgement);
        cover.needs_constants = has_constants;
        cover.proof = kept(survey, &judgement.outcome);
    }
    if (cover.proof->verdict == VERDICT_VERIFIED)
        check_buffers(survey, &cover);
    VEC_PUSH(survey->arena, survey->covers, cover);
}

static bool is_settled(const Survey *survey)
{
    return badness(survey->worst.outcome.verdict) >= badness(VERDICT_DEFECT) ||
           survey->unknown_places.count >= MOST_UNKNOWN_PLACES;
}

/* Proves it for any arguments of the launching function. Gives one of the proofs, or nullptr. */
static const Outcome *prove_alone(Survey *survey, const Launcher *launcher)
{
    Covers covers = {};
    VEC_EACH (site, launcher->alone) {
        if (is_refused(survey->kernel, site))
            continue;
        Cover cover = {.site = site, .needs_site = true, .proof = proof_at(survey, site, 0)};
        if (!cover.proof)
            return nullptr;
        VEC_PUSH(survey->arena, covers, cover);
    }
    Outcome merged = covers.count ? *covers.items[0].proof : (Outcome){};
    merged.assumptions = covers_assumptions(survey->arena, survey->kernel, covers);
    return covers.count ? kept(survey, &merged) : nullptr;
}

static void examine_launcher(Survey *survey, const Launcher *launcher, const Outcome *proof)
{
    const Sites *sites = launcher->in_context.count ? &launcher->in_context : &launcher->alone;
    if (!proof && launcher->in_context.count)
        proof = prove_alone(survey, launcher);
    VEC_EACH (site, *sites)
        if (!is_settled(survey) && !is_listed(survey, &survey->unknown_places, site))
            examine_site(survey, (Cover){.site = site, .proof = proof});
}

/* One site may need `n > 0`, and another only `n >= 0`. */
static Strings without_weaker_signs(Arena *arena, Strings conditions)
{
    Strings kept = {};
    VEC_EACH (text, conditions) {
        const char *sign = strstr(*text, " >= 0");
        if (!sign || !strings_have(conditions, arena_printf(arena, "%.*s > 0%s", (int)(sign - *text), *text,
                                                            sign + strlen(" >= 0"))))
            VEC_PUSH(arena, kept, *text);
    }
    return kept;
}

static Judgement conclude(Survey *survey, Judgement general)
{
    Judgement result = survey->worst;
    Verdict verdict = result.outcome.verdict;
    const char *gap = survey->kernel->launches->gap;
    bool is_general = general.outcome.verdict == VERDICT_VERIFIED;
    if (badness(verdict) >= badness(VERDICT_DEFECT))
        return result;
    if (!survey->covers.count && verdict == VERDICT_VERIFIED)
        return is_general ? general : judge_any_launch(survey, false);
    if (gap && !is_general && verdict != VERDICT_UNKNOWN) {
        general = judge_any_launch(survey, false);
        VEC_PUSH(survey->arena, general.outcome.notes,
                 arena_printf(survey->arena, "this is for any launch, since not all could be read: %s", gap));
        for (uint32_t i = 0; general.outcome.verdict == VERDICT_CONDITIONAL && i < survey->safe_if.count; i++)
            strings_add_once(survey->arena, &general.outcome.safe_if, survey->safe_if.items[i]);
        if (general.outcome.verdict != VERDICT_VERIFIED)
            return general;
    }
    if (verdict == VERDICT_UNKNOWN)
        return result;
    if (verdict == VERDICT_VERIFIED)
        result = (Judgement){*survey->covers.items[0].proof, {survey->kernel, *survey->problem, true}};
    result.instance.problem.is_at_site = !is_general;
    result.instance.problem.semantics = survey->problem->semantics;
    result.outcome.safe_if = without_weaker_signs(survey->arena, survey->safe_if);
    result.outcome.assumptions = covers_assumptions(survey->arena, survey->kernel, survey->covers);
    VEC_EACH (cover, survey->covers)
        for (uint32_t i = 0; cover->proof->verdict == VERDICT_VERIFIED && i < cover->proof->notes.count; i++)
            strings_add_once(survey->arena, &survey->notes, cover->proof->notes.items[i]);
    result.outcome.notes.capacity = result.outcome.notes.count;
    VEC_EACH (note, survey->notes)
        strings_add_once(survey->arena, &result.outcome.notes, *note);
    return result;
}

Judgement verify_launches(Arena *arena, const Kernel *kernel, const Problem *problem)
{
    Problem own = *problem;
    own.experience = own.experience ? own.experience : experience_new(arena);
    problem = arena_copy(arena, &own, sizeof own);
    Survey survey = {.arena = arena,
                     .kernel = kernel,
                     .problem = problem,
                     .deadline = clock_now() + problem->timeout_s,
                     .worst.outcome.verdict = VERDICT_VERIFIED};
    if (!kernel->launches || problem_states_launch(problem) || problem->values.count)
        return judge_any_launch(&survey, false);
    Judgement general = judge_any_launch(&survey, true);
    if (badness(general.outcome.verdict) > badness(VERDICT_DEFECT))
        return general;
    VEC_EACH (launcher, kernel->launches->launchers)
        if (!is_settled(&survey))
            examine_launcher(&survey, launcher,
                             general.outcome.verdict == VERDICT_VERIFIED ? &general.outcome : nullptr);
    return conclude(&survey, general);
}
