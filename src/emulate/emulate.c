/* Running a launch, and what the run amounts to. */
#include "emulate/image.h"
#include "emulate/task.h"

enum { DEFAULT_MEMORY_LIMIT = 256 << 20, SETUP_WORK = 8 /* for each lane */ };

static uint64_t groups_to_run(const Task *task)
{
    if (task->proving && !task->plan->groups_differ)
        return 1;
    bool listed = task->input->groups.count && !task->proving;
    return listed ? task->input->groups.count : launch_product(task->input->launch.num_groups);
}

static const char *launch_problem(const Task *task)
{
    const Launch *launch = &task->input->launch;
    uint64_t lanes = launch_product(launch->local_size);
    if (!lanes || !launch_product(launch->num_groups))
        return "the launch is empty";
    if (lanes >= MAX_LANES)
        return "the groups are too large to run";
    if (lanes * SETUP_WORK > task->options->budget)
        return "the run is too long";
    if (!launch->warp_size || launch->warp_size > MAX_WARP_SIZE)
        return "the warp size is not from 1 to 128";
    if (task->kernel->objects.count >= MAX_REGIONS / 2)
        return "the kernel has too many objects";
    if (task->input->alone.count && task->options->semantics.lockstep)
        return "threads in lock-step cannot run alone";
    VEC_EACH (thread, task->input->alone)
        if (launch_linear_id(launch, thread) >= lanes)
            return "a thread is outside its group";
    return nullptr;
}

static void number_lanes(Machine *machine)
{
    const uint64_t *sizes = machine->input->launch.local_size;
    uint64_t id[3] = {};
    machine->lane_count = (uint32_t)launch_product(sizes);
    machine->pack_count = (machine->lane_count + PACK - 1) / PACK;
    machine->members = ARENA_ARRAY(machine->arena, uint32_t, machine->lane_count);
    for (unsigned axis = 0; axis < 3; axis++)
        machine->local_ids[axis] = ARENA_ARRAY(machine->arena, uint64_t, (size_t)machine->pack_count *PACK);
    for (uint32_t lane = 0; lane < machine->lane_count; lane++) {
        for (unsigned axis = 0; axis < 3; axis++)
            machine->local_ids[axis][lane] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == sizes[axis]; axis++)
            id[axis] = 0;
    }
}

/* An assumption that the run never got to, or that only some threads did, might have excluded it. */
static bool left_assumption_unchecked(const Machine *machine)
{
    for (ValueId value = 1; value < machine->kernel->insts.count; value++)
        if (machine_inst(machine, value)->op == OP_ASSUME && !machine->plan->steps[value].precondition &&
            (!machine->reached[value] || machine->input->alone.count))
            return true;
    return false;
}

static void conclude(Machine *machine)
{
    machine_tidy_faults(machine);
    image_read_back(machine);
    machine->run.output = arena_strndup(machine->results, machine->output.items, machine->output.count);
    bool is_partial = machine->stopped || machine->input->alone.count;
    if (machine->may_be_excluded || (is_partial && left_assumption_unchecked(machine)))
        machine->run.faults.count = machine->run.coincidences.count = 0;
}

void machine_init(Machine *machine, Arena *arena, Arena *results, const Task *task)
{
    const RunOptions *options = task->options;
    *machine = (Machine){.arena = arena,
                         .results = results,
                         .kernel = task->kernel,
                         .input = task->input,
                         .options = options,
                         .plan = task->plan,
                         .known = task->known,
                         .proving = task->proving,
                         .memory_limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT,
                         .contents = task->contents,
                         .reached = ARENA_ARRAY(results, bool, task->kernel->insts.count)};
    machine->run = (Run){.end = RUN_FINISHED, .reached = machine->reached, .output = ""};
    number_lanes(machine);
    memory_init(machine);
    order_init(machine);
    shadow_init(machine, task->keep_all_records);
}

/* Gives the task its own copy of each buffer that it may write, as the user gave it. */
static void reset_contents(Arena *results, Task *task)
{
    const Buffer *buffers = task->options->buffers;
    if (buffers && !task->contents)
        task->contents = ARENA_ARRAY(results, uint8_t *, task->kernel->objects.count);
    for (ObjectId object = 0; buffers && object < task->kernel->objects.count; object++) {
        if (!buffers[object].contents || !task->plan->objects[object].written)
            continue;
        size_t bytes = buffers[object].bytes;
        if (!task->contents[object])
            task->contents[object] = arena_alloc(results, bytes);
        memcpy(task->contents[object], buffers[object].contents, bytes);
    }
}

/* Runs the groups in order. False if the task has been changed so that another run may get further. */
static bool run_in_order(Arena *results, Task *task, Run *run)
{
    Arena arena = {};
    Machine machine;
    machine_init(&machine, &arena, results, task);
    machine.run.work = run->work;
    if (task->plan->unprovable)
        machine_give_up(&machine, machine_inst(&machine, task->plan->unprovable)->loc,
                        "the kernel depends on the value of a pointer");
    if (machine.proving && groups_to_run(task) > task->options->budget / machine.lane_count / 2)
        machine_give_up(&machine, 0, "the run is too long");
    schedule_groups(&(Scheduler){.machine = &machine}, 0, groups_to_run(task));
    conclude(&machine);
    *run = machine.run;
    arena_free(&arena);
    if (machine.wants_all_records)
        task->keep_all_records = true;
    else if (machine.wants_stored_values && task->slice == SLICE_ADDRESSES)
        task->slice = SLICE_ADDRESSES_AND_STORES;
    else
        return true;
    return false;
}

static Run run_task(Arena *results, Task task)
{
    Run run = {.reason = launch_problem(&task), .output = ""};
    if (run.reason) {
        run.reached = ARENA_ARRAY(results, bool, task.kernel->insts.count);
        return run;
    }
    Arena plans = {};
    const Observer *observer = task.options->observer;
    for (bool first = true, done = false; !done; first = false) {
        task.plan =
            plan_kernel(&plans, task.kernel, task.input, task.known, task.options->semantics, task.slice, task.proving);
        reset_contents(results, &task);
        if (!first && observer && observer->restart)
            observer->restart(observer->context);
        if (first && parallel_is_worthwhile(&task, groups_to_run(&task)))
            done = parallel_run(results, &task, groups_to_run(&task), &run);
        else
            done = run_in_order(results, &task, &run);
    }
    run.contents = (const uint8_t *const *)task.contents;
    arena_free(&plans);
    return run;
}

Run emulate(Arena *arena, const Kernel *kernel, const Input *input, const RunOptions *options)
{
    return run_task(arena,
                    (Task){kernel, input, options, .slice = options->only_addresses ? SLICE_ADDRESSES : SLICE_ALL});
}

Exhaustion emulate_exhaustively(Arena *arena, const Kernel *kernel, const Input *input, const bool *known,
                                const RunOptions *options)
{
    Run run = run_task(arena, (Task){kernel, input, options, known, SLICE_ADDRESSES, .proving = true});
    return (Exhaustion){run.end == RUN_FINISHED, run.reason, run.work};
}
