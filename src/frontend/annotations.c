/* GPUVerify's annotation language. Each annotation is a macro that brackets its condition with two marker calls. */
#include <string.h>

#include "frontend/builtins.h"

#define HINT_NOTE "annotations about access sets, other threads or barriers, and candidate invariants, were not checked"

static const struct {
    const char *names;
    AnnotationKind kind;
} CONDITIONS[] = {
    {"__requires __global_requires", ANNOTATION_REQUIRES}, {"__assume", ANNOTATION_ASSUME},
    {"__assert __global_assert", ANNOTATION_ASSERT},       {"__invariant __global_invariant", ANNOTATION_INVARIANT},
    {"__ensures __global_ensures", ANNOTATION_ENSURES},
};

/* These stand for a whole annotation, which is never checked. */
static const char UNCHECKED[] =
    "__candidate_invariant __candidate_global_invariant __function_wide_invariant __function_wide_candidate_invariant "
    "__barrier_invariant_* __read_permission __array_snapshot __reads_from __writes_to";

/* An annotation that uses one of these is dropped. They swallow their arguments. */
static const char HINTS[] =
    "__read __write __no_read __no_write __read_implies __write_implies __read_offset_bytes __write_offset_bytes "
    "__ptr_offset_bytes __atomic_has_taken_value __dominator_enabled __exclusive __uniform_int __uniform_bool "
    "__uniform_ptr __distinct_int __distinct_bool __distinct_ptr";

#define RETURNED(type) "({ " type " __gp_value; __gp_returned(&__gp_value); __gp_value; })"
#define ADDEND(x) "((unsigned long)(" #x ") & __gp_ones(a))"

static const struct {
    const char *names, *definition;
} EXPRESSIONS[] = {
    {"__implies", "(a, b) (!(a) | !!(b))"},
    {"__ite", "(a, b, c) ((a) ? (b) : (c))"},
    {"__enabled", "() 1"},
    {"__is_pow2", "(a) (((a) & ((a) - 1)) == 0)"},
    {"__mod_pow2", "(a, b) ((a) & ((b) - 1))"},
    {"__same_group", " __gp_hint()"},
    {"__other_int __other_bool __other_ptr", "(a) (__gp_hint(), (a))"},
    {"__requires_fresh_array", "(a) ((void)0)"}, /* every pointer in an argument is an array of its own already */
    {"__old_int __old_bool __old_ptr", "(a) ((__typeof__((a) + 0))__gp_old((long)(a)))"},
    {"__return_val_bool", "() " RETURNED("bool")},
    {"__return_val_int", "() " RETURNED("int")},
    {"__return_val_int4", "() " RETURNED("int4")},
    {"__return_val_ptr", "() " RETURNED("void *")},
    {"__return_val_funptr", "(type) " RETURNED("type")},
    {"__add_noovfl_int", "(a, b) __gp_add_signed(a, b)"},
    {"__add_noovfl_unsigned_int", "(a, b) __gp_add_unsigned(a, b)"},
    {"__add_noovfl", "(...) __gp_sum_fits(__VA_ARGS__, 0, 0, 0, 0, 0, 0)\n"
                     "#define __gp_ones(a) (~0UL >> 8 * (sizeof(long) - sizeof(a)))\n"
                     "#define __gp_sum_fits(a, b, c, d, e, f, ...) (sizeof(a) >= sizeof(long) ? __gp_hint() : " //
     ADDEND(a) "+" ADDEND(b) "+" ADDEND(c) "+" ADDEND(d) "+" ADDEND(e) "+" ADDEND(f) "<= __gp_ones(a))"},
};

static bool is_wanted(AnnotationKind kind, Annotations annotations)
{
    return annotations == ANNOTATIONS_ALL || (annotations == ANNOTATIONS_ONLY_REQUIRES && kind < ANNOTATION_INVARIANT);
}

const char *annotation_macro(Arena *arena, const char *name, Language language, Annotations annotations)
{
    if (!starts_with(name, "__"))
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(CONDITIONS); i++)
        if (words_match(CONDITIONS[i].names, name))
            return is_wanted(CONDITIONS[i].kind, annotations)
                       ? arena_printf(arena, "(...) (__gp_open(%d), __gp_close(!!(__VA_ARGS__), #__VA_ARGS__))",
                                      CONDITIONS[i].kind)
                       : "(...) ((void)0)";
    if (words_match(UNCHECKED, name))
        return annotations == ANNOTATIONS_ALL ? "(...) __gp_unchecked()" : "(...) ((void)0)";
    /* In CUDA, __all is a warp vote. */
    if (words_match(HINTS, name) || (language == LANGUAGE_OPENCL && strcmp(name, "__all") == 0))
        return "(...) __gp_hint()";
    for (size_t i = 0; i < COUNT_OF(EXPRESSIONS); i++)
        if (words_match(EXPRESSIONS[i].names, name))
            return EXPRESSIONS[i].definition;
    return nullptr;
}

#define DECLARATIONS(qualifier, text, private)                                                                      \
    qualifier "void __gp_open(int), __gp_close(bool, " text "char *), __gp_unchecked(void), __gp_returned(" private \
              "void *);\n" qualifier "int __gp_hint(void), __gp_add_signed(int, int);\n" qualifier                  \
              "unsigned __gp_add_unsigned(unsigned, unsigned);\n" qualifier "long __gp_old(long);\n"

const char *annotation_declarations(Language language)
{
    return language == LANGUAGE_CUDA ? DECLARATIONS("__attribute__((host, device)) ", "const ", "")
                                     : DECLARATIONS("", "__constant ", "__private ");
}

static void note(Lowering *lowering, const char *text)
{
    strings_add_once(lowering->module->arena, &lowering->kernel->notes, text);
}

/* A postcondition reads the function's own variables as they were on entry, and all other memory as it is on return. */
static Values *snapshot_variables(Lowering *lowering)
{
    const Frame *frame = lowering->frame;
    const Plan *plan = frame->plan;
    Values *entry = arena_copy(&lowering->scratch, frame->values, plan->value_count * sizeof(Values));
    for (LLVMValueRef inst = LLVMGetFirstInstruction(plan->blocks.items[0]); LLVMIsAAllocaInst(inst);
         inst = LLVMGetNextInstruction(inst)) {
        uint32_t number = plan_number(plan, inst);
        if (plan->forwarded[number])
            continue;
        LLVMTypeRef type = LLVMGetAllocatedType(inst);
        entry[number] = values_one(lowering, lower_private(lowering, type, (DebugName){}));
        lower_copy(lowering, entry[number].items[0], frame->values[number].items[0], size_of(lowering->module, type),
                   1);
    }
    return entry;
}

static Values open_annotation(const Call *call)
{
    Lowering *lowering = call->lowering;
    Annotation *annotation = ARENA_NEW(&lowering->scratch, Annotation);
    *annotation = (Annotation){.outer = lowering->annotation, .start = call->inst};
    annotation->kind = LLVMConstIntGetZExtValue(LLVMGetOperand(call->inst, 0));
    lowering->annotation = annotation;
    if (annotation->kind == ANNOTATION_ENSURES)
        annotation->entry = snapshot_variables(lowering);
    return (Values){};
}

static Inst condition_inst(const Call *call, AnnotationKind kind)
{
    Lowering *lowering = call->lowering;
    const Frame *frame = lowering->frame;
    Inst inst = {.op = OP_ASSERT,
                 .name = kind == ANNOTATION_INVARIANT ? "loop invariant" : "assertion",
                 .args = {call->arguments[0].items[0]}};
    if (kind == ANNOTATION_ASSUME || (kind == ANNOTATION_REQUIRES && !frame->parent)) {
        const char *text = string_literal(lowering, LLVMGetOperand(call->inst, 1));
        inst.op = OP_ASSUME;
        inst.name = text ? text : "an assumption";
        inst.flags = kind == ANNOTATION_REQUIRES ? INST_PRECONDITION : 0;
    } else if (kind == ANNOTATION_REQUIRES || kind == ANNOTATION_ENSURES) {
        inst.name =
            arena_printf(lowering->module->arena, "%s of `%s`",
                         kind == ANNOTATION_REQUIRES ? "precondition" : "postcondition", frame->plan->debug.name);
    }
    return inst;
}

static Values close_annotation(const Call *call)
{
    Lowering *lowering = call->lowering;
    Annotation *annotation = lowering->annotation;
    if (!annotation)
        return lower_unsupported(lowering, nullptr, "a jump into an annotation");
    lowering->annotation = annotation->outer;
    lowering->frame->stop = annotation->at_return;
    Inst inst = condition_inst(call, annotation->kind);
    if (annotation->has_hint && inst.op == OP_ASSUME) {
        note(lowering, arena_printf(lowering->module->arena,
                                    "`%s` is about access sets or other threads, and was not used", inst.name));
        lowering->kernel->dropped_assumption = true;
    } else if (annotation->has_hint) {
        note(lowering, HINT_NOTE);
    } else if (annotation->kind == ANNOTATION_ENSURES && !annotation->at_return) {
        VEC_PUSH(&lowering->scratch, lowering->frame->postconditions, annotation);
    } else {
        build_inst(lowering->builder, inst);
    }
    return (Values){};
}

void lower_postconditions(Lowering *lowering)
{
    Frame *frame = lowering->frame;
    VEC_EACH (postcondition, frame->postconditions) {
        Annotation *annotation = *postcondition;
        Frame replay = {.parent = frame->parent,
                        .plan = frame->plan,
                        .depth = frame->depth,
                        .call = frame->call,
                        .values = annotation->entry,
                        .result = frame->result};
        annotation->at_return = true;
        lowering->frame = &replay;
        lowering->annotation = annotation;
        lower_from(lowering, LLVMGetNextInstruction(annotation->start));
        lowering->frame = frame;
    }
}

static Values hint(const Call *call)
{
    Lowering *lowering = call->lowering;
    if (!lowering->annotation)
        return lower_unsupported(lowering, LLVMTypeOf(call->inst),
                                 "an access-set hint or a two-thread primitive outside an annotation");
    lowering->annotation->has_hint = true;
    return values_undefined(lowering, LLVMTypeOf(call->inst));
}

static Values unchecked(const Call *call)
{
    note(call->lowering, HINT_NOTE);
    return (Values){};
}

static Annotation *open_postcondition(Lowering *lowering)
{
    Annotation *annotation = lowering->annotation;
    if (annotation && annotation->kind == ANNOTATION_ENSURES)
        return annotation;
    lower_unsupported(lowering, nullptr, "`__old` or `__return_val` outside `__ensures`");
    return nullptr;
}

/* The first lowering leaves the value for the second. One that is not always evaluated then cannot be checked. */
static Values old_value(const Call *call)
{
    Annotation *annotation = open_postcondition(call->lowering);
    if (!annotation || LLVMGetInstructionParent(call->inst) != LLVMGetInstructionParent(annotation->start))
        return hint(call);
    Values *kept = &annotation->entry[plan_number(call->lowering->frame->plan, call->inst)];
    if (!annotation->at_return)
        *kept = call->arguments[0];
    return *kept;
}

static Values returned_value(const Call *call)
{
    Lowering *lowering = call->lowering;
    const Annotation *annotation = open_postcondition(lowering);
    if (!annotation || !annotation->at_return)
        return (Values){};
    LLVMValueRef home = LLVMGetOperand(call->inst, 0);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(lowering->frame->plan->function));
    if (!LLVMIsAAllocaInst(home) ||
        size_of(lowering->module, LLVMGetAllocatedType(home)) != size_of(lowering->module, type))
        return lower_unsupported(lowering, nullptr, "a `__return_val` of another type than the function's");
    lower_store(lowering, layout_of(lowering->module, type), call->arguments[0].items[0], lowering->frame->result, 0);
    return (Values){};
}

static Values add_without_overflow(const Call *call)
{
    Call named = *call;
    named.name = "the sum in __add_noovfl does not overflow";
    return call_lanewise(&named, call->row->formula);
}

const Builtin ANNOTATION_BUILTINS[] = {
    {"__gp_open", .lower = open_annotation},
    {"__gp_close", .lower = close_annotation},
    {"__gp_hint", .lower = hint},
    {"__gp_unchecked", .lower = unchecked},
    ROW("__uninterpreted_function_*", "opaque"),
    {"__gp_old", .lower = old_value},
    {"__gp_returned", .lower = returned_value},
    {"__gp_add_signed", "assume(s64(a) + s64(b) == s64(a + b)); a + b", .lower = add_without_overflow},
    {"__gp_add_unsigned", "assume(u64(unsigned(a)) + u64(unsigned(b)) <= 0xffffffff); a + b",
     .lower = add_without_overflow},
    {},
};
