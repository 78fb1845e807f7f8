/* Conditions on the inputs, and the guesses at them. */
#pragma once

#include "verify/case.h"

/* In the order in which a guess gives them up. */
typedef enum {
    CONDITION_APART,    /* the strides of object `index`, which are the bits of `value`, do not overlap */
    CONDITION_DISTINCT, /* of the contents of object `index` */
    CONDITION_SORTED,
    CONDITION_CONTENTS_AT_MOST,
    CONDITION_CONTENTS_BELOW, /* param number `value` */
    CONDITION_CONTENTS_AT_LEAST,
    CONDITION_FAST_DIVISION, /* the params of each multiply-and-shift do divide */
    CONDITION_RELATION,      /* `formula`, over the declared inputs */
    CONDITION_AT_LEAST,      /* of input number `index` */
    CONDITION_AT_MOST,
    CONDITION_POWER_OF_TWO,
    CONDITION_MULTIPLE,
    CONDITION_POSITIVE, /* at least `value`, which is 1 or 0 */
} ConditionKind;

typedef struct {
    ConditionKind kind;
    uint32_t index;
    Wide value;
    Term formula;
    bool limits_trips; /* of a relation: it lets a loop that strides by the grid run only once or twice */
    const char *text;  /* of a relation, if its formula would not read well */
} Condition;

typedef VEC(Condition) Conditions;

/* For all the attempts on one kernel, in the units of the algebra. */
enum { INFERENCE_BUDGET = 24'000'000 };

static inline bool condition_is_on_contents(Condition condition)
{
    return condition.kind < CONDITION_FAST_DIVISION;
}

/* Over the declared inputs. Not for a condition on contents. */
Term condition_formula(const Case *subject, Condition condition);
bool condition_mentions(const Case *subject, Condition condition, uint32_t input);
/* nullptr if the text of another in `all` covers this one. */
const char *condition_text(Case *subject, Conditions all, Condition condition);
/* Whether there is one of this kind, and otherwise `like` that. */
bool has_condition(Conditions conditions, ConditionKind kind, Condition like);

/* A copy that lacks those in [first, end). */
Conditions conditions_without(Arena *arena, Conditions all, uint32_t first, uint32_t end);
Conditions conditions_joined(Arena *arena, Conditions a, Conditions b);

/* presume.c */

/* The likeliest help with the first doubt, or nothing. */
Conditions next_conditions(Case *subject, const Obligations *failed, bool is_first);
/* One condition for all multiply-and-shift divisions, or none. Its formula says that their divisors are positive. */
Conditions fast_divisions(Case *subject);

/* degenerate.c */

/* Whether a launch is worth having: more than one warp, and several groups where the kernel asks for its group. */
Term launch_is_ample(const Case *subject, const Summary *summary, bool in_each_dimension);
/* Whether no thread can make some access that one could in `original`. */
bool loses_accesses(const Summary *original, const Summary *summary);
bool is_degenerate(Case *subject, const Summary *original, const Summary *summary);

/* The proof under the conditions that are left (drop.c). */
Obligations *drop_conditions(Case *subject, Obligations *proof, Conditions *conditions, SliceGoal goal);
/* The kernel's obligations under the conditions, as far as the first doubt (infer.c). */
Obligations *attempt_under(Case *subject, Conditions conditions, SliceGoal goal);
/* Adds to the findings, if it can, a fault that the conditions of a proof rule out (excuse.c). */
void find_excused_fault(Case *subject, const Summary *original, Inference inference, Conditions conditions);
/* Conditions that rule the doubt out, as few and as weak as it can make them. None if it finds none (guess.c). */
Conditions guess_conditions(Case *subject, const Summary *summary, const Doubt *doubt);

/* Keeps conditions that were costly to find, for siblings and other sites to try first (experience.c). */
void experience_keep(const Case *subject, Conditions conditions, SliceGoal goal);
/* The likeliest of those, in this kernel's terms. `goal` is set only if there are some. */
Conditions experience_recall(const Case *subject, SliceGoal *goal);

/* Relations that keep the strides of an offset from overlapping, for each likely order of them (strides.c). */
typedef VEC(Conditions) Alternatives;
/* That the strides of the race's buffer do not overlap, in any order. None unless the caller is free to choose them so.
 * `if_tangled` asks for it only where a chain of relations would be slow to prove, or could not be written. */
Conditions strides_apart(const Summary *summary, const Doubt *race, bool if_tangled);
/* That each stride which the race's offset uses both in bytes and in elements is a whole number of elements. */
Conditions whole_strides(const Summary *summary, const Doubt *race);
/* Whether the caller is free to choose all the strides that the summary assumes apart. */
bool strides_are_mere(const Summary *summary);
Alternatives stride_conditions(Case *subject, const Summary *summary, const Access *const accesses[2]);
