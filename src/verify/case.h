/* One kernel under examination, for the files of this folder. */
#pragma once

#include "emulate/emulate.h"
#include "prove/inputs.h"
#include "prove/obligations.h"
#include "verify/verify.h"

/* How long a replay may be. Each doubt gets the short ones before any gets a long one. */
typedef enum { PACE_PATIENT, PACE_BRISK, PACE_HASTY } Pace;

typedef struct {
    Arena *arena; /* outlives the case, unlike that of the terms */
    Subject subject;
    Inputs declared, inputs;
    Outcome *outcome;
    uint64_t run_budget;                /* left for the emulator */
    const char *run_failure;            /* why a replay of a model was cut short */
    TermMap refuted;                    /* the queries of solve_with */
    Table past_runs, harmless_meetings; /* see runs.c */
    const uint8_t *steering;            /* by value; nullptr until is_steered_by needs it */

    const bool *may_be_null;               /* by param, in a witness; nullptr until one is needed */
    uint32_t wide_grids;                   /* the doubts that were tried on one, as their runs were too long */
    bool zero_quotients;                   /* as in Input, for the runs that come next */
    bool passed_over_apart, prefers_apart; /* that strides do not overlap, to a chain of relations among them */
    Pace pace;
    bool has_recalled;   /* known conditions have been tried in vain */
    Waiver waiver;       /* while conditions are sought */
    Strings assumptions; /* about the launch */
} Case;

static inline uint32_t line_of(const Kernel *kernel, ValueId inst)
{
    return kernel->locs.items[kernel->insts.items[inst].loc].line;
}

/* Those that a doubt can be about. Reads of uninitialised memory have a search of their own. */
static inline unsigned suspected_rules(const Case *subject)
{
    return subject->subject.problem->semantics.rules & ~RULE_BIT(RULE_UNINIT);
}

constexpr uint64_t RUN_BUDGET = 100'000'000;

/* The summaries whose size limits a proof needs. */
typedef VEC(Summary *) Summaries;

/* verify.c */

Outcome verify_for_warp_size(Arena *arena, const Kernel *given, const Problem *problem, uint32_t warp_size);

/* verdict.c */

const char *describe_doubt(Case *subject, const Doubt *doubt);
void accept_proof(Case *subject, Summary *summary, Summaries cases);
/* Takes the short way to `conditional` that a sibling has shown. Leaves the outcome as it was if that fails. */
bool judge_as_before(Case *subject, const Obligations *obligations);
void judge_fault(Case *subject, const Obligations *obligations);
void explain_unknown(Case *subject, const Obligations *obligations);

/* model.c */

/* The input that a model of the summary's terms stands for. */
Input input_from_model(Case *subject, const Summary *summary, Model *model);
/* Makes each free multiplier and shift divide by the param beside them, of which a model knows nothing. */
void set_reciprocals(const Summary *summary, uint64_t *params);
/* A model of what is assumed and of `wanted`, near the wishes: a value for each input, by number, or nullptr. */
Answer find_model(Case *subject, const Summary *summary, Term wanted, const Term *wishes, Model *model);
/* Whether the formulas and one more can hold. `model` may be nullptr. */
Answer solve_with(Case *subject, TermList formulas, Term extra, Effort effort, Model *model);
/* Gives the params that a doubt leaves open different values, so that two threads compute different ones. */
void vary_open_params(const Summary *summary, const Doubt *doubt, bool descending, Input *input);
/* Starts each counter at 0, whatever the fill, unless the model says otherwise. If `advanced`, it starts just below the
 * model's ticket, so that two groups of many can be the last to come. */
void start_counters(Case *subject, const Summary *summary, Model *model, bool advanced, Input *input);
/* That the launch and the integer params are those of `input`: the ones that are `chosen`, by number, or else all. */
Term inputs_are(const Summary *summary, const Input *input, const bool *chosen);
/* Whether it is known to meet what the summary assumes. */
bool input_is_allowed(Case *subject, const Summary *summary, const Input *input);

/* runs.c */

/* Whether this value may decide which accesses are made, or where; and whether any from outside the arguments may. */
bool is_steered_by(Case *subject, ValueId value);
bool is_steered_by_data(Case *subject);
/* A run goes on for a while after its first fault, to find others. */
enum { RUN_PATIENCE = 250'000 };
/* The semantics are the problem's, but for the rules. */
Run run_with(Case *subject, const Input *input, unsigned rules, RunOptions options);
Run run_input(Case *subject, const Input *input, unsigned rules, uint64_t allowance);
Run run_to_first_fault(Case *subject, const Input *input, unsigned rules, uint64_t allowance);
Encounter doubt_encounter(const Doubt *doubt);
void note_harmless(Case *subject, const Doubt *doubt, Fill fill, const Run *run);
/* Whether the doubt's threads have written equal values for so long, and on such different contents, that no more runs
 * are worth making. */
bool has_seemed_harmless(Case *subject, const Doubt *doubt);
/* Whether the run fails, or would on `object` (if given) but for values that happen to be equal. */
bool run_collides(const Run *run, const ObjectId *object);

/* findings.c */

/* Adds the run's faults to the findings. True if it has any. */
bool record_faults(Case *subject, const Input *input, const Run *run);
bool has_finding_for(const Case *subject, const Doubt *doubt);
/* Whether one has the doubt's rule and object. */
bool has_finding_like(const Case *subject, const Doubt *doubt);

/* witness.c */

/* Tries to make the emulator see what the doubts suspect. True if there are findings. */
bool confirm_doubts(Case *subject, const Obligations *obligations);

/* Makes one short run for a doubt that has a model, on ordinary inputs. True if that gives findings. */
bool shows_at_once(Case *subject, const Obligations *obligations, const Doubt *doubt);

/* As confirm_doubts for the first alone, with no change to the findings. */
bool first_doubt_shows(Case *subject, const Obligations *obligations);

/* Whether a doubt about this rule, with nothing in it that the prover does not follow, holds at the launch and scalars
 * of `input`. */
bool is_known_to_fail(Case *subject, const Obligations *obligations, Rule rule, const Input *input);

/* Whether the launch and scalars of `input` are seen to fail on some contents of memory that the doubts point to. */
bool fails_on_other_contents(Case *subject, const Obligations *obligations, const Input *input);

/* contents.c */

bool run_respects_contents(const Case *subject, const Input *input, RunOptions options);

/* sample.c */

/* A few short runs, which cost less than the deciders that they may spare. */
bool glance_for_faults(Case *subject, const Summary *summary);
bool search_for_faults(Case *subject, const Summary *summary);
void search_for_uninitialised_reads(Case *subject, const Summary *summary);
/* Whether other, ordinary values of the inputs that are free in `original` get to the faulty instructions, and past
 * them. */
bool some_input_runs_clean(Case *subject, const Summary *original, const Obligations *obligations);
/* Whether a run has an integer argument to choose. */
bool has_free_integer(const Summary *summary);
/* Whether nobody has said anything of this input. */
bool is_unconstrained(const Case *subject, const Summary *summary, uint32_t input);

/* cases.c */

/* Gives a proof for each combination of signs, or else perhaps findings. */
bool prove_by_signs(Case *subject, const Obligations *failed, Summaries *proofs);

/* Gives a proof for each value of an input that the assumptions leave a short list of. */
bool prove_by_values(Case *subject, const Summary *summary, Summaries *proofs);

/* exhaust.c */

/* Runs every thread of a fixed launch, once for each value of the scalars that have few. */
bool prove_exhaustively(Case *subject, const Summary *summary);

/* assumptions.c */

/* Whether what is stated can hold. If not, or if that is not known, the outcome says so. */
bool assumptions_can_hold(Case *subject, const Summary *summary);
/* Lists what a proof from this summary assumes, and what it covers. */
void describe_proof(Case *subject, Summary *summary, Summaries cases);

/* conditions/infer.c */

/* A launch that is proved safe, but is too small for a condition. */
typedef enum { HINT_NONE, HINT_ONE_THREAD, HINT_NARROW_GROUPS } Hint;

typedef struct {
    Summary *proof;           /* under the conditions, or nullptr if none were found */
    bool is_condition;        /* each involves an input that nobody constrained; else they are only a hint */
    Hint hint;                /* if there is no such proof */
    const Obligations *stuck; /* its first doubt remains, whatever is assumed; or nullptr */
} Inference;

/* Both fill `safe_if`, and look for a fault if none is known. The first tries only what did for a sibling or a site. */
Inference recall_conditions(Case *subject, const Summary *original);
Inference infer_conditions(Case *subject, const Obligations *failed);
