#include "verify/experience.h"

#include <string.h>

#include "verify/conditions/condition.h"

/* In the deciders' units of work. Below these, starting afresh gives the exact answer at little cost. */
enum { COSTLY_PROOF = 300'000, COSTLY_VERDICT = 2'000'000, COSTLY_INFERENCE = 700'000 };

/* Siblings number their sites alike, as a rule. */
typedef struct {
    uint32_t site, parts, rules;
    bool only_prove;
} Step;

typedef struct {
    Step step;
    Conditions conditions; /* over the experience's own terms */
    SliceGoal goal;
    Strings inputs, objects; /* the names of what the conditions count by number */
} Lesson;

struct Experience {
    Terms terms;
    VEC(Step) in_vain;
    VEC(Lesson) lessons;
};

Experience *experience_new(Arena *arena)
{
    Experience *experience = ARENA_NEW(arena, Experience);
    terms_init(&experience->terms, arena);
    return experience;
}

static Step step_of(const Kernel *kernel, const Problem *problem)
{
    return (Step){kernel->derivation.site, kernel->derivation.site_parts, problem->semantics.rules,
                  problem->only_prove};
}

static bool is_same_step(Step a, Step b)
{
    return a.site == b.site && a.parts == b.parts && a.rules == b.rules && a.only_prove == b.only_prove;
}

bool experience_was_in_vain(const Kernel *kernel, const Problem *problem)
{
    VEC_EACH (step, problem->experience->in_vain)
        if (is_same_step(*step, step_of(kernel, problem)))
            return true;
    return false;
}

void experience_note(const Kernel *kernel, const Problem *problem, const Outcome *outcome)
{
    if (outcome->verdict == VERDICT_UNKNOWN && !outcome->safe_if.count &&
        outcome->work.units > (problem->only_prove ? COSTLY_PROOF : COSTLY_VERDICT))
        VEC_PUSH(problem->experience->terms.arena, problem->experience->in_vain, step_of(kernel, problem));
}

static const char *input_name(const Case *subject, uint32_t input)
{
    static const char *const SIZES[INPUT_FIRST_PARAM] = {"size 0", "size 1", "size 2", "count 0", "count 1", "count 2"};
    return input < INPUT_FIRST_PARAM ? SIZES[input]
                                     : subject->subject.kernel->params.items[input - INPUT_FIRST_PARAM].name;
}

/* The copy has the input's number for its index. */
static Term keep_input(void *context, Terms *terms, Term input)
{
    const Case *subject = context;
    uint32_t number = 0;
    while (inputs_get(&subject->declared, number) != input)
        number++;
    return term_variable(terms, (Symbol){.name = "", .range = input->range, .index = number});
}

void experience_keep(const Case *subject, Conditions conditions, SliceGoal goal)
{
    Experience *experience = subject->subject.problem->experience;
    if (!experience || subject->subject.deciders->work < COSTLY_INFERENCE)
        return;
    Arena *arena = experience->terms.arena;
    Lesson lesson = {.step = step_of(subject->subject.kernel, subject->subject.problem), .goal = goal};
    for (uint32_t i = 0; i < inputs_count(subject->subject.kernel); i++)
        VEC_PUSH(arena, lesson.inputs, arena_strdup(arena, input_name(subject, i)));
    VEC_EACH (object, subject->subject.kernel->objects)
        VEC_PUSH(arena, lesson.objects, arena_strdup(arena, object->name));
    VEC_EACH (condition, conditions) {
        Condition kept = *condition;
        kept.formula =
            kept.formula ? term_copy(&experience->terms, kept.formula, keep_input, (void *)subject) : nullptr;
        kept.text = kept.text ? arena_strdup(arena, kept.text) : nullptr;
        VEC_PUSH(arena, lesson.conditions, kept);
    }
    VEC_PUSH(arena, experience->lessons, lesson);
}

typedef struct {
    const Case *subject;
    const Lesson *lesson;
    bool fits; /* this kernel has all that the lesson names */
} Recall;

static uint32_t recall_input(Recall *recall, uint32_t kept)
{
    for (uint32_t i = 0; i < inputs_count(recall->subject->subject.kernel); i++)
        if (strcmp(input_name(recall->subject, i), recall->lesson->inputs.items[kept]) == 0 &&
            term_is_free_input(inputs_get(&recall->subject->declared, i)))
            return i;
    recall->fits = false;
    return INPUT_FIRST_PARAM;
}

static uint32_t recall_param(Recall *recall, uint32_t kept)
{
    return recall_input(recall, INPUT_FIRST_PARAM + kept) - INPUT_FIRST_PARAM;
}

static ObjectId recall_object(Recall *recall, ObjectId kept)
{
    const Kernel *kernel = recall->subject->subject.kernel;
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (strcmp(kernel->objects.items[id].name, recall->lesson->objects.items[kept]) == 0)
            return id;
    recall->fits = false;
    return 0;
}

static Term recall_variable(void *context, Terms *terms, Term variable)
{
    Recall *recall = context;
    uint32_t input = recall_input(recall, variable->symbol->index);
    return recall->fits ? inputs_get(&recall->subject->declared, input) : terms->one;
}

static Condition recall_condition(Recall *recall, Condition kept)
{
    Condition condition = kept;
    if (kept.formula)
        condition.formula = term_copy(recall->subject->subject.terms, kept.formula, recall_variable, recall);
    else
        condition.index =
            condition_is_on_contents(kept) ? recall_object(recall, kept.index) : recall_input(recall, kept.index);
    if (kept.kind == CONDITION_CONTENTS_BELOW)
        condition.value = recall_param(recall, (uint32_t)kept.value);
    if (kept.kind == CONDITION_APART) {
        condition.value = 0;
        for (uint64_t left = (uint64_t)kept.value; left; left &= left - 1) {
            uint32_t param = recall_param(recall, __builtin_ctzll(left));
            recall->fits &= param < MOST_STRIDE_PARAMS;
            condition.value |= WIDE_BIT(param % MOST_STRIDE_PARAMS);
        }
    }
    return condition;
}

Conditions experience_recall(const Case *subject, SliceGoal *goal)
{
    const Experience *experience = subject->subject.problem->experience;
    const Lesson *best = nullptr;
    Step step = step_of(subject->subject.kernel, subject->subject.problem);
    for (uint32_t i = 0; experience && i < experience->lessons.count; i++) {
        const Lesson *lesson = &experience->lessons.items[i];
        if (!best || is_same_step(lesson->step, step) || !is_same_step(best->step, step))
            best = lesson;
    }
    Conditions conditions = {};
    Recall recall = {subject, best, best};
    for (uint32_t i = 0; recall.fits && i < best->conditions.count; i++)
        VEC_PUSH(subject->subject.terms->arena, conditions, recall_condition(&recall, best->conditions.items[i]));
    if (!recall.fits)
        return (Conditions){};
    *goal = best->goal;
    return conditions;
}
