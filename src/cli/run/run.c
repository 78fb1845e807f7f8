/* `gridproof run`: executes one kernel on the CPU, with every check on. */
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/run/inputs.h"
#include "cli/run/sitting.h"
#include "report/execution.h"

enum { VALUES_PREVIEWED = 8 };

static Failure check_requests(Arena *arena, const Strings *requests, bool saves, const Kernel *kernel,
                              const Inputs *inputs)
{
    const char *flag = saves ? "--save" : "--print";
    VEC_EACH (request, *requests) {
        const char *name = saves ? inputs_name_of(arena, *request) : *request;
        ObjectId object = inputs_find_object(kernel, name);
        if (saves && strlen(*request) <= strlen(name) + 1)
            return failure_of(arena, STATUS_USAGE, "--save takes NAME=FILE, not `%s`", *request);
        if (object == kernel->objects.count)
            return failure_of(arena, STATUS_USAGE, "%s names `%s`, but `%s` has no such buffer", flag, name,
                              kernel->instance);
        if (!inputs->buffers[object].contents)
            return failure_of(arena, STATUS_USAGE, "%s needs the size of `%s`: add --arg %s=zeros:COUNT", flag, name,
                              name);
    }
    return (Failure){};
}

static Failure check_scalars(Arena *arena, const Kernel *kernel, const Inputs *inputs)
{
    const char *flags = nullptr;
    VEC_EACH (inst, kernel->insts)
        if (inst->op == OP_PARAM && inputs->missing[inst->imm])
            flags = text_join(arena, flags, " ",
                              arena_printf(arena, "--arg %s=VALUE", kernel->params.items[inst->imm].name));
    return flags ? failure_of(arena, STATUS_USAGE, "to run `%s`, add %s", kernel->instance, flags) : (Failure){};
}

static Failure prepare(const Options *options, Arena *arena, const Job *job, const Kernels *selected, Inputs *inputs)
{
    const Kernel *kernel = selected->items[0];
    const char *names = nullptr;
    VEC_EACH (other, *selected)
        names = text_join(arena, names, ", ", (*other)->instance);
    if (selected->count > 1)
        return failure_of(arena, STATUS_USAGE, "choose a kernel to run with --kernel: %s has %s", job->source.path,
                          names);
    bool *used = ARENA_ARRAY(arena, bool, options->inputs.count);
    Failure failure = inputs_bind(arena, options, job, kernel, true, used, inputs);
    if (failure.status || (failure = inputs_check_used(options, used, kernel)).status ||
        (failure = check_scalars(arena, kernel, inputs)).status ||
        (failure = check_requests(arena, &options->prints, false, kernel, inputs)).status)
        return failure;
    return check_requests(arena, &options->saves, true, kernel, inputs);
}

static const uint8_t *final_bytes(const Inputs *inputs, const Run *run, ObjectId object)
{
    return run->contents && run->contents[object] ? run->contents[object] : inputs->buffers[object].contents;
}

static json_t *buffer_json(Arena *arena, const char *name, const Contents *contents, const uint8_t *bytes, bool in_full)
{
    const ElementLayout *layout = &contents->layout;
    uint64_t count = contents->elements * layout->scalars.count;
    json_t *values = json_array();
    Arena scratch = {};
    for (uint64_t i = 0; i < count && (in_full || i < VALUES_PREVIEWED); i++) {
        const Scalar *scalar = numbers_scalar(layout, i);
        json_array_append_new(values, json_string(words_value(&scratch, scalar->type, scalar->is_unsigned,
                                                              numbers_get(layout, bytes, i))));
    }
    arena_free(&scratch);
    return json_pack("{so ss sI so}", "name", json_text(name), "type",
                     numbers_are_alike(layout) ? numbers_type_name(arena, layout->scalars.items) : "mixed", "count",
                     (json_int_t)count, "values", values);
}

/* Those asked for, in full; or if nothing is asked for, the start of each that the kernel may write. */
static json_t *buffers_json(Arena *arena, const Options *options, const Kernel *kernel, const Inputs *inputs,
                            const Run *run)
{
    json_t *buffers = json_array();
    VEC_EACH (name, options->prints) {
        ObjectId object = inputs_find_object(kernel, *name);
        json_array_append_new(
            buffers, buffer_json(arena, *name, &inputs->contents[object], final_bytes(inputs, run, object), true));
    }
    for (ObjectId object = 0; !options->prints.count && !options->saves.count && object < kernel->objects.count;
         object++)
        if (run->end == RUN_FINISHED && run->contents[object])
            json_array_append_new(buffers, buffer_json(arena, kernel->objects.items[object].name,
                                                       &inputs->contents[object], run->contents[object], false));
    return buffers;
}

static Failure save_buffers(Arena *arena, const Options *options, const Kernel *kernel, const Inputs *inputs,
                            const Run *run)
{
    VEC_EACH (request, options->saves) {
        ObjectId object = inputs_find_object(kernel, inputs_name_of(arena, *request));
        const char *error = contents_save(arena, strchr(*request, '=') + 1, &inputs->contents[object],
                                          final_bytes(inputs, run, object));
        if (error)
            return failure_of(arena, STATUS_USAGE, "%s", error);
    }
    return (Failure){};
}

static Failure run_kernel(Sitting *sitting, Places *places, const Job *job, const Kernels *selected)
{
    const Options *options = sitting->options;
    const Kernel *kernel = selected->items[0];
    Arena *arena = places->arena;
    Inputs inputs;
    Failure failure = prepare(options, arena, job, selected, &inputs);
    if (failure.status)
        return failure;
    double start = clock_now();
    Run run = emulate(arena, kernel, &inputs.input,
                      &(RunOptions){.semantics = inputs.problem.semantics,
                                    .budget = UINT64_MAX,
                                    .memory_limit = options->memory_mb ? (size_t)options->memory_mb << 20 : SIZE_MAX,
                                    .buffers = inputs.buffers,
                                    .want_output = true,
                                    .threads = options->jobs});
    double seconds = clock_now() - start;
    if (run.end == RUN_EXCLUDED)
        return failure_of(arena, STATUS_USAGE, "%s:%u: this input is not one that `%s` accepts: %s", job->source.path,
                          kernel->locs.items[run.reason_loc].line, kernel->instance, run.reason);
    json_t *entry = report_execution(
        places, &(Execution){kernel, &inputs.problem.semantics, &inputs.input, inputs.buffers, inputs.has_data, &run});
    json_put(entry, "buffers", buffers_json(arena, options, kernel, &inputs, &run));
    struct rusage usage;
    if (options->time && getrusage(RUSAGE_SELF, &usage) == 0) {
        json_put(entry, "seconds", json_real(seconds));
        json_put(entry, "peak_mb", json_integer(usage.ru_maxrss / 1024));
    }
    Status status = json_has_text(entry, "result", "clean") ? STATUS_OK : STATUS_UNDECIDED;
    sitting_add(sitting, job, entry, run.faults.count ? STATUS_DEFECT : status);
    /* Half a result must not take the place of a whole one. */
    return run.end == RUN_FINISHED ? save_buffers(arena, options, kernel, &inputs, &run) : (Failure){};
}

Status command_run(const Options *options)
{
    return sitting_run((Sitting){options, run_kernel, .print = report_print_execution});
}
