/* Spin locks. A thread takes a word by changing it from 0 with an atomic, and frees it by writing 0 atomically.
 * What it does between an acquire after the one and a release before the other is ordered with every other holder. */
#include "prove/phase.h"
#include "prove/walker.h"

bool walker_is_lock(const Walker *walker, ObjectId object)
{
    return walker->summary->locks.exists && walker->summary->locks.object == object;
}

static void note_breach(Walker *walker, Term guard, Term holds)
{
    Term breach = term_and(walker->terms, guard, term_not(walker->terms, holds));
    if (breach != walker->terms->falsity && !walker->probing)
        VEC_PUSH(walker->arena, walker->summary->locks.breaches, breach);
}

/* 0 or 1 if the operand is a constant that is or is not zero, else -1. */
static int constant_operand(const Kernel *kernel, const Inst *inst, unsigned i)
{
    const Inst *operand = &kernel->insts.items[inst->args[i]];
    return operand->op == OP_CONST ? operand->imm != 0 : -1;
}

static bool takes(const Kernel *kernel, const Inst *inst)
{
    if (inst->sub == ATOMIC_CAS)
        return constant_operand(kernel, inst, 1) == 0 && constant_operand(kernel, inst, 2) == 1;
    return inst->sub == ATOMIC_EXCHANGE && constant_operand(kernel, inst, 1) == 1;
}

static bool frees(const Kernel *kernel, const Inst *inst)
{
    return (inst->sub == ATOMIC_EXCHANGE || inst->sub == ATOMIC_STORE) && constant_operand(kernel, inst, 1) == 0;
}

void walker_use_lock(Walker *walker, ObjectId object, Term offset, Term result)
{
    Terms *terms = walker->terms;
    const Inst *inst = walker_inst(walker);
    Locks *locks = &walker->summary->locks;
    Term *state = walker->state, none = term_const(terms, -1);
    if (!locks->exists && takes(walker->kernel, inst) && walker->slice.used[walker->at]) {
        locks->exists = true;
        locks->object = object;
        locks->first = walker->at;
    }
    if (!walker_is_lock(walker, object) || inst->sub == ATOMIC_LOAD)
        return;
    if (offset && takes(walker->kernel, inst)) {
        note_breach(walker, walker->guard,
                    term_and(terms, term_eq(terms, state[LOCK_HELD], none), term_nonnegative(terms, offset)));
        state[LOCK_HELD] = term_ite(terms, term_is_zero(terms, result), offset, none);
    } else {
        Term is_due = offset && frees(walker->kernel, inst) ? term_eq(terms, state[LOCK_HELD], offset) : terms->falsity;
        note_breach(walker, walker->guard, term_and(terms, is_due, term_eq(terms, state[LOCK_RELEASED], terms->one)));
        state[LOCK_HELD] = none;
    }
    state[LOCK_ACQUIRED] = state[LOCK_RELEASED] = terms->zero;
}

static Scope scope_of_locks(const Summary *summary)
{
    return summary->kernel->objects.items[summary->locks.object].space == SPACE_SHARED ? SCOPE_GROUP : SCOPE_DEVICE;
}

void walker_fence_lock(Walker *walker, Order order)
{
    Terms *terms = walker->terms;
    if (!walker->summary->locks.exists || walker_inst(walker)->scope < scope_of_locks(walker->summary))
        return;
    if (order & ORDER_ACQUIRE)
        walker->state[LOCK_ACQUIRED] =
            term_ite(terms, term_nonnegative(terms, walker->state[LOCK_HELD]), terms->one, terms->zero);
    if (order & ORDER_RELEASE)
        walker->state[LOCK_RELEASED] = terms->one;
}

void walker_keep_lock(Walker *walker, const Term *entry, Edge back)
{
    for (State state = LOCK_HELD; back.slots && state <= LOCK_ACQUIRED; state++)
        note_breach(walker, back.guard, term_eq(walker->terms, entry[state], back.slots[state]));
}

/* Beside the atomics that were followed, the words may only be set up, by plain stores that come before them all. */
static bool locks_are_sound(const Summary *summary)
{
    const Access *first_atomic = nullptr;
    VEC_EACH (access, summary->accesses) {
        if (access->object != summary->locks.object || !access->writes)
            continue;
        if (access->touch != TOUCH_ATOMIC) {
            if (first_atomic || access->event.nest)
                return false;
            continue;
        }
        if (access->scope < scope_of_locks(summary) || (!first_atomic && access->event.inst != summary->locks.first) ||
            (first_atomic && first_atomic->bytes != access->bytes))
            return false;
        first_atomic = access;
    }
    VEC_EACH (breach, summary->locks.breaches)
        if (!summary_implies(summary, summary->terms->truth, term_not(summary->terms, *breach)))
            return false;
    return true;
}

Term locks_order(Obligations *obligations, TwinKind kind, const Access *a, const Access *b)
{
    Terms *terms = obligations->terms;
    const Summary *summary = obligations->summary;
    Space space = summary->kernel->objects.items[a->object].space;
    if (!summary->locks.exists || a->object == summary->locks.object || a->batch || b->batch ||
        ((kind & TWIN_OWN_GROUP) && scope_of_locks(summary) != SCOPE_DEVICE))
        return terms->falsity;
    VEC_EACH (fence, summary->fences)
        if (!(fence->spaces & SPACE_BIT(space)))
            return terms->falsity;
    if (!locks_are_sound(summary))
        return terms->falsity;
    return term_all(terms,
                    (Term[]){term_eq(terms, a->state[LOCK_ACQUIRED], terms->one),
                             term_eq(terms, twin_term(obligations, kind, b->state[LOCK_ACQUIRED]), terms->one),
                             term_eq(terms, a->state[LOCK_HELD], twin_term(obligations, kind, b->state[LOCK_HELD]))},
                    3);
}
