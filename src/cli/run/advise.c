/* `gridproof advise`: what each kernel's launch costs, and what would help. */
#include "advise/advise.h"
#include "cli/commands.h"
#include "cli/run/inputs.h"
#include "cli/run/sitting.h"
#include "emulate/scalar.h"
#include "report/advice.h"

enum { TRIAL_WORK = 1 << 22, LONGEST_MADE_UP_SIDE = 1024 };

static void make_up_scalars(const Kernel *kernel, Inputs *inputs, uint64_t size)
{
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        Type type = kernel->params.items[i].type;
        if (!inputs->missing[i])
            continue;
        uint64_t most = type == TYPE_I1 ? 1 : low_bits(type_bits(type) - 1);
        inputs->input.params[i] = type_is_float(type) ? float_bits(type, 1) : (size < most ? size : most);
    }
    inputs_size_arrays(kernel, inputs);
}

/* An integer that is not given is most often a size, so it gets the width of the launch; or less, if the kernel's
 * preconditions refuse that or one group would take long. */
static void choose_scalars(const Kernel *kernel, Inputs *inputs)
{
    const Launch *launch = &inputs->input.launch;
    bool any = false;
    for (uint32_t i = 0; i < kernel->params.count; i++)
        any |= inputs->missing[i];
    uint64_t widest = launch->local_size[0] * launch->num_groups[0];
    for (uint64_t size = widest; any && size; size = size > LONGEST_MADE_UP_SIDE ? LONGEST_MADE_UP_SIDE : size / 2) {
        Arena scratch = {};
        make_up_scalars(kernel, inputs, size);
        Input trial = inputs->input;
        VEC_PUSH(&scratch, trial.groups, (Thread){});
        Run run = emulate(&scratch, kernel, &trial, &(RunOptions){.budget = TRIAL_WORK, .buffers = inputs->buffers});
        arena_free(&scratch);
        if (run.end == RUN_FINISHED || (run.end == RUN_GAVE_UP && run.reason_loc))
            return;
    }
    make_up_scalars(kernel, inputs, widest);
}

static Failure advise_kernel(Sitting *sitting, Places *places, const Job *job, const Kernel *kernel, Inputs *inputs,
                             const char *log)
{
    const Options *options = sitting->options;
    Arena *arena = places->arena;
    inputs->input.fill = FILL_SMALL;
    choose_scalars(kernel, inputs);
    Workload workload = {kernel, &inputs->input, inputs->buffers, inputs->missing, options->sample};
    Advice advice = {.profile = profile_launch(arena, &workload), .device = &devices[options->device]};
    if (advice.profile.run.end == RUN_EXCLUDED)
        return failure_of(arena, STATUS_USAGE,
                          "%s:%u: `%s` does not accept this input: %s; give other values with --arg", job->source.path,
                          kernel->locs.items[advice.profile.run.reason_loc].line, kernel->instance,
                          advice.profile.run.reason);
    const char *text = places_file(places, job->source.path)->text.bytes;
    advice.paddings = advise_padding(arena, &job->source, text, &workload, &advice.profile);
    advice.spare_barriers = advise_spare_barriers(arena, &workload, &inputs->problem);
    advice.doubles = advise_doubles(arena, kernel);
    uint32_t registers = log ? advise_registers(arena, log, kernel) : options->registers;
    advice.footprint = device_footprint(kernel, &inputs->input, registers);
    sitting_add(sitting, job, report_advice(places, &workload, &advice),
                advice.profile.run.end == RUN_FINISHED ? STATUS_OK : STATUS_UNDECIDED);
    return (Failure){};
}

static Failure advise_kernels(Sitting *sitting, Places *places, const Job *job, const Kernels *selected)
{
    const Options *options = sitting->options;
    Inputs *inputs = ARENA_ARRAY(places->arena, Inputs, selected->count);
    bool *used = ARENA_ARRAY(places->arena, bool, options->inputs.count);
    Failure failure = {};
    for (uint32_t i = 0; i < selected->count && !failure.status; i++)
        failure = inputs_bind(places->arena, options, job, selected->items[i], false, used, &inputs[i]);
    if (!failure.status)
        failure = inputs_check_used(options, used, selected->items[0]);
    bool asks = !failure.status && options->registers == REGISTERS_FROM_PTXAS;
    const char *log = asks ? advise_resource_log(places->arena, &job->source, &devices[options->device]) : nullptr;
    for (uint32_t i = 0; i < selected->count && !failure.status; i++)
        failure = advise_kernel(sitting, places, job, selected->items[i], &inputs[i], log);
    return failure;
}

Status command_advise(const Options *options)
{
    return sitting_run((Sitting){options, advise_kernels, .print = report_print_advice});
}
