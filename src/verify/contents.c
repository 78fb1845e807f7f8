/* Whether a run respects what is stated of the values that it loads. The memory that it does not load can be chosen
 * to fit. */
#include "verify/case.h"

#include <stdlib.h>

typedef struct {
    ObjectId object;
    int64_t offset;
    Wide value;
} Loaded;

typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const Problem *problem;
    VEC(Loaded) loads;
} Watch;

static void note_load(void *context, const ObservedAccess *access)
{
    Watch *watch = context;
    bool is_stated = false;
    VEC_EACH (stated, watch->problem->contents)
        is_stated |= stated->object == access->object;
    if (!is_stated || access->touch == TOUCH_WRITE || access->bytes > sizeof(uint64_t))
        return;
    Range range =
        range_of_bits(8 * access->bytes, object_holds_unsigned(&watch->kernel->objects.items[access->object]));
    VEC_PUSH(watch->arena, watch->loads, (Loaded){access->object, access->offset, wide_wrap(access->bits, range)});
}

static void forget_loads(void *context)
{
    ((Watch *)context)->loads.count = 0;
}

static int by_value(const void *left, const void *right)
{
    const Loaded *a = left, *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* The loads are in the order of their values. */
static bool holds(const Watch *watch, const StatedContents *stated, const Input *input)
{
    const Param *param = stated->kind == STATED_BELOW ? &watch->kernel->params.items[stated->bound] : nullptr;
    Wide end = param
                   ? wide_wrap(input->params[stated->bound], range_of_bits(type_bits(param->type), param->is_unsigned))
                   : WIDE_LIMIT;
    const Loaded *before = nullptr;
    VEC_EACH (load, watch->loads) {
        if (load->object != stated->object)
            continue;
        if (load->value >= end || (stated->kind == STATED_AT_LEAST && load->value < stated->bound) ||
            (stated->kind == STATED_AT_MOST && load->value > stated->bound) ||
            (stated->kind == STATED_SORTED && before && before->offset > load->offset) ||
            (stated->kind == STATED_DISTINCT && before && before->value == load->value &&
             before->offset != load->offset))
            return false;
        before = load;
    }
    return true;
}

bool run_respects_contents(const Case *subject, const Input *input, RunOptions options)
{
    Arena scratch = {};
    Watch watch = {&scratch, subject->subject.kernel, subject->subject.problem, {}};
    options.observer = &(Observer){.context = &watch, .access = note_load, .restart = forget_loads};
    emulate(&scratch, watch.kernel, input, &options);
    if (watch.loads.count)
        qsort(watch.loads.items, watch.loads.count, sizeof(Loaded), by_value);
    bool respects = true;
    VEC_EACH (stated, watch.problem->contents)
        respects = respects && holds(&watch, stated, input);
    arena_free(&scratch);
    return respects;
}
