/* What a proof assumes: that it can hold, and the words for it. */
#include "verify/case.h"

static void list(Case *subject, const char *text)
{
    strings_add_once(subject->arena, &subject->outcome->assumptions, arena_strdup(subject->arena, text));
}

static Strings stated_texts(Case *subject)
{
    Strings texts = {};
    VEC_EACH (inst, subject->subject.kernel->insts)
        if (inst->op == OP_ASSUME && *inst->name && !(inst->flags & INST_AXIOM))
            strings_add_once(subject->arena, &texts, inst->name);
    return texts;
}

/* The assumptions of the launch's last thread, beside those of its first. */
static Term assumed_at_both_ends(const Summary *summary)
{
    Terms *terms = summary->terms;
    Term assumed = term_all(terms, summary->assumptions.items, summary->assumptions.count);
    Substitution first = {}, last = {};
    for (int d = 0; d < 3; d++) {
        substitution_add(terms, &first, summary->local_id[d], terms->zero);
        substitution_add(terms, &first, summary->group_id[d], terms->zero);
        substitution_add(terms, &last, summary->local_id[d], term_plus(terms, summary->inputs.local_size[d], -1));
        substitution_add(terms, &last, summary->group_id[d], term_plus(terms, summary->inputs.num_groups[d], -1));
    }
    return term_and(terms, term_substitute(terms, &first, assumed), term_substitute(terms, &last, assumed));
}

/* An assumption about ids alone must hold for every thread, not only for some. */
static bool excludes_some_thread(const Summary *summary)
{
    Terms *terms = summary->terms;
    VEC_EACH (assumption, summary->assumptions) {
        Applications mentioned = {};
        term_find_applications(terms->arena, &mentioned, *assumption);
        bool only_ids = true;
        VEC_EACH (application, mentioned.found) {
            Role role = (*application)->symbol->role;
            only_ids &= (role == ROLE_LOCAL_ID || role == ROLE_GROUP_ID) && !summary->launch_facts.count;
        }
        Term broken = term_not(terms, *assumption);
        Model model = {.terms = terms, .arena = terms->arena};
        if (only_ids &&
            decide(summary->deciders, &(Query){terms, {&broken, 1, 1}, &model, false}, EFFORT_ALL) == ANSWER_POSSIBLE)
            return true;
    }
    return false;
}

static bool relates_two_pointers(const Summary *summary)
{
    VEC_EACH (assumption, summary->assumptions) {
        for (uint32_t i = 0; ((*assumption)->traits & TRAIT_ADDRESS) && i < term_conjunct_count(*assumption); i++) {
            Term part = term_conjunct(*assumption, i);
            Applications mentioned = {};
            uint32_t addresses = 0;
            term_find_applications(summary->terms->arena, &mentioned, part);
            VEC_EACH (application, mentioned.found)
                addresses += (*application)->symbol->role == ROLE_ADDRESS;
            /* Two pointers may each be tied to one number. */
            if (part->kind != TERM_NE &&
                (addresses > 1 || (addresses && part->kind == TERM_EQ && mentioned.found.count > 1)))
                return true;
        }
    }
    return false;
}

static const char *sizes_disagreement(const Case *subject)
{
    const char *text = "the launch sizes disagree with each other, or with the kernel's attributes";
    const Kernel *kernel = subject->subject.kernel;
    if (!kernel->required_local_size[0])
        return text;
    return arena_printf(subject->arena, "%s, which require groups of (%u, %u, %u)", text,
                        (unsigned)kernel->required_local_size[0], (unsigned)kernel->required_local_size[1],
                        (unsigned)kernel->required_local_size[2]);
}

bool assumptions_can_hold(Case *subject, const Summary *summary)
{
    Outcome *outcome = subject->outcome;
    if (!summary->assumptions.count || summary->too_large)
        return true;
    Model model;
    Answer answer = find_model(subject, summary, assumed_at_both_ends(summary), nullptr, &model);
    if (answer != ANSWER_IMPOSSIBLE && excludes_some_thread(summary))
        answer = ANSWER_IMPOSSIBLE;
    if (answer == ANSWER_IMPOSSIBLE && summary->assumes_of_threads) {
        answer = find_model(subject, summary, summary->terms->truth, nullptr, &model);
        VEC_PUSH(subject->arena, outcome->notes,
                 "an __assume is false for some threads of this launch: those threads were not checked");
    }
    if (answer == ANSWER_IMPOSSIBLE) {
        Strings texts = stated_texts(subject);
        outcome->verdict = VERDICT_CONTRADICTION;
        outcome->reason = texts.count
                              ? arena_printf(subject->arena, "no launch and arguments that the flags allow meet `%s`",
                                             strings_join(subject->arena, texts, "` and `"))
                              : sizes_disagreement(subject);
    } else if (answer == ANSWER_UNKNOWN) {
        outcome->reason = "no input is known to meet the kernel's preconditions, so a proof might be empty";
        outcome->help = "simplify the preconditions, or give values with --kernel-args";
    } else if (relates_two_pointers(summary)) {
        outcome->reason = "a precondition relates two pointers, which may then overlap";
        outcome->help = "only `p == q`, at the top of the kernel, is understood";
    }
    return !outcome->reason;
}

static const char *extent_of(Summary *summary, ObjectId object)
{
    Terms *terms = summary->terms;
    Term extent = terms->zero;
    bool may_be_negative = false;
    TermMap asked = {};
    VEC_EACH (access, summary->accesses) {
        Term end = term_add(terms, access->offset, access->bytes);
        if (access->object != object || term_map_get(&asked, end) == access->event.guard)
            continue;
        term_map_put(terms->arena, &asked, end, access->event.guard);
        may_be_negative =
            may_be_negative || !summary_implies(summary, access->event.guard, term_nonnegative(terms, access->offset));
        Term bound = summary_upper_bound(summary, access->event.guard, end);
        if (!bound)
            return "the extent that it needs is not known";
        extent = bound_covering(terms, extent, bound);
    }
    return arena_printf(terms->arena, "it needs up to %s bytes%s", term_text(terms->arena, extent),
                        may_be_negative ? ", and an index may be negative" : "");
}

static void describe_buffers(Case *subject, Summary *summary)
{
    const Kernel *kernel = summary->kernel;
    Arena *scratch = summary->terms->arena;
    bool *accessed = ARENA_ARRAY(scratch, bool, kernel->objects.count);
    uint32_t pointers = 0;
    VEC_EACH (access, summary->accesses)
        accessed[access->object] = true;
    VEC_EACH (param, kernel->params)
        pointers += param->type == TYPE_PTR;
    bool is_shader = kernel->language == LANGUAGE_GLSL || kernel->language == LANGUAGE_HLSL;
    if (is_shader && pointers > 1)
        list(subject, "what is bound at different bindings does not overlap");
    if (!is_shader && pointers)
        list(subject,
             pointers > 1
                 ? "pointer arguments are aligned, do not overlap, and are not null unless the kernel tests them"
                 : "the pointer argument is aligned, and is not null unless the kernel tests it");
    for (ObjectId id = 0; id < kernel->objects.count && (summary->problem->semantics.rules & RULE_BIT(RULE_BOUNDS));
         id++)
        if (accessed[id] && !summary->object_bytes[id] && kernel->objects.items[id].space != SPACE_IMAGE)
            list(subject, arena_printf(scratch, "`%s` is large enough, so its bounds were not checked: %s",
                                       kernel->objects.items[id].name, extent_of(summary, id)));
}

enum { DESCRIPTION_BUDGET = 10'000'000 };

static const char *limit_text(Terms *terms, SizeLimit limit)
{
    bool is_short = term_constant(limit.magnitude) == -1;
    return arena_printf(terms->arena, "%s %s 2^%u",
                        term_text(terms->arena, term_plus(terms, limit.magnitude, is_short)), is_short ? "<=" : "<",
                        limit.bits);
}

void describe_proof(Case *subject, Summary *summary, Summaries cases)
{
    const Kernel *kernel = summary->kernel;
    Arena *scratch = summary->terms->arena;
    Outcome *outcome = subject->outcome;
    Strings stated = stated_texts(subject);
    deciders_allow(summary->deciders, DESCRIPTION_BUDGET);
    VEC_EACH (text, stated)
        list(subject, *text);
    VEC_EACH (value, summary->problem->values)
        if (!summary->problem->is_at_site && !type_is_float(kernel->params.items[value->param].type) &&
            kernel->params.items[value->param].type != TYPE_PTR)
            list(subject, arena_printf(scratch, "%s == %s", kernel->params.items[value->param].name,
                                       term_text(scratch, subject->declared.params[value->param])));
    VEC_EACH (contents, summary->problem->contents)
        list(subject, contents->text);
    VEC_EACH (text, subject->assumptions)
        list(subject, *text);
    if (summary->problem->semantics.lockstep)
        list(subject, arena_printf(scratch, "each %u threads run in lock-step", summary->problem->semantics.lockstep));
    if (summary->problem->semantics.only_intra_group)
        list(subject, "there is no race between groups: that was not checked");
    VEC_EACH (part, cases)
        VEC_EACH (limit, (*part)->limits)
            list(subject, arena_printf(scratch, "size limit: %s", limit_text(summary->terms, *limit)));
    describe_buffers(subject, summary);
    outcome->accesses = outcome->barriers = 0;
    VEC_EACH (inst, kernel->insts) {
        outcome->accesses += (op_flags(inst->op) & (OPF_READS | OPF_WRITES)) && !inst->vector_offset &&
                             !(inst->flags & INST_SPECIFICATION);
        outcome->barriers += inst->op == OP_BARRIER || inst->op == OP_NAMED_BARRIER || inst->op == OP_WARP_SYNC;
    }
}
