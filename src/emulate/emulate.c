/* Running a launch: which group goes next, and what the run amounts to. */
#include "emulate/machine.h"

enum { DEFAULT_MEMORY_LIMIT = 256 << 20, HOPELESS_TURNS = 4096 };

/* What a run is asked to do. */
typedef struct {
    const Kernel *kernel;
    const Input *input;
    const RunOptions *options;
    const bool *known;
    Slice slice;
    bool keep_all_records;
} Job;

typedef struct {
    Machine *machine;
    uint64_t next, end; /* the groups that are still to start */
    VEC(Group *) paused;
    Group *spare;
    size_t group_bytes;
    uint32_t idle_turns;
    bool some_finished;
} Scheduler;

static uint64_t product(const uint64_t sizes[3])
{
    uint64_t total = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        if (__builtin_mul_overflow(total, sizes[axis], &total))
            return UINT64_MAX;
    return total;
}

static uint64_t groups_to_run(const Job *job)
{
    bool listed = job->input->groups.count && job->slice == SLICE_ALL;
    return listed ? job->input->groups.count : product(job->input->launch.num_groups);
}

/* Groups */

static void start_next_group(Scheduler *scheduler, Group *group)
{
    const Input *input = scheduler->machine->input;
    const uint64_t *counts = input->launch.num_groups;
    uint64_t index = scheduler->next++;
    uint64_t id[3] = {index % counts[0], index / counts[0] % counts[1], index / counts[0] / counts[1]};
    scheduler->machine->live_groups++;
    group_start(group, input->groups.count && !scheduler->machine->proving ? input->groups.items[index].group : id);
}

static Group *fresh_group(Scheduler *scheduler)
{
    Machine *machine = scheduler->machine;
    Group *group = scheduler->spare;
    scheduler->spare = NULL;
    if (group)
        return group;
    if (machine->arena->reserved + scheduler->group_bytes > machine->memory_limit)
        return NULL;
    return group_new(machine);
}

static void pass_grid_barrier(Scheduler *scheduler)
{
    Machine *machine = scheduler->machine;
    Group *first = scheduler->paused.items[0];
    FactId all = 0;
    VEC_EACH (group, scheduler->paused) {
        all = order_join_group(*group, all);
        if ((*group)->grid_barrier == first->grid_barrier)
            continue;
        machine_report(
            machine,
            &(Fault){
                .rule = RULE_DIVERGENCE,
                .parties = {group_party(first, first->grid_barrier, lanes_first(&first->alive), TOUCH_NONE),
                            group_party(*group, (*group)->grid_barrier, lanes_first(&(*group)->alive), TOUCH_NONE)},
                .party_count = 2});
    }
    if (machine->proving && scheduler->some_finished)
        machine_give_up(machine, machine_inst(machine, first->grid_barrier)->loc, "a group may miss a grid barrier");
    machine->missing_groups |= scheduler->end < product(machine->input->launch.num_groups);
    VEC_EACH (group, scheduler->paused) {
        order_grid_barrier(*group, all);
        (*group)->state = GROUP_SPINNING;
    }
}

/* Takes the group that has waited longest and can go on. */
static Group *resume_group(Scheduler *scheduler)
{
    for (uint32_t i = 0; i < scheduler->paused.count; i++) {
        Group *group = scheduler->paused.items[i];
        if (group->state != GROUP_SPINNING)
            continue;
        scheduler->paused.count--;
        memmove((void *)&scheduler->paused.items[i], (void *)&scheduler->paused.items[i + 1],
                (scheduler->paused.count - i) * sizeof(Group *));
        order_next_epoch(group);
        return group;
    }
    return NULL;
}

static Group *next_group(Scheduler *scheduler)
{
    Group *group = scheduler->next < scheduler->end ? fresh_group(scheduler) : NULL;
    if (group) {
        start_next_group(scheduler, group);
        return group;
    }
    group = resume_group(scheduler);
    if (!group && scheduler->next < scheduler->end) {
        machine_give_up(scheduler->machine, 0, "the run needs too much memory");
    } else if (!group && scheduler->paused.count) {
        pass_grid_barrier(scheduler);
        group = resume_group(scheduler);
    }
    return group;
}

static void run_groups(Scheduler *scheduler)
{
    Machine *machine = scheduler->machine;
    for (Group *group; !machine->stopped && (group = next_group(scheduler));) {
        uint64_t changes = machine->changes;
        group_run(group);
        bool idle = group->state == GROUP_SPINNING && changes == machine->changes;
        scheduler->idle_turns = idle ? scheduler->idle_turns + 1 : 0;
        if (scheduler->idle_turns > HOPELESS_TURNS + 2 * scheduler->paused.count)
            machine_give_up(machine, machine->kernel->blocks.items[group->strands.items[0]->block].loc,
                            "threads wait in a loop for something that does not happen");
        if (group->state != GROUP_FINISHED) {
            VEC_PUSH(machine->arena, scheduler->paused, group);
            continue;
        }
        order_finish_group(group);
        machine->live_groups--;
        machine->missing_groups |= group->has_stopped_lanes && machine->plan->grid_barriers;
        scheduler->some_finished = true;
        scheduler->spare = group;
        /* Groups are much alike, so those that have run tell what the rest will cost. */
        double expected = (double)machine->run.work / (double)scheduler->next * (double)scheduler->end;
        if (machine->proving && !scheduler->paused.count && expected > 2 * (double)machine->options->budget)
            machine_give_up(machine, 0, "the run is too long");
    }
}

/* Machines */

static const char *launch_problem(const Job *job)
{
    const Launch *launch = &job->input->launch;
    uint64_t lanes = product(launch->local_size), groups = groups_to_run(job);
    if (!lanes || !product(launch->num_groups))
        return "the launch is empty";
    if (lanes >= MAX_LANES)
        return "the groups are too large to run";
    if (!launch->warp_size || launch->warp_size > MAX_WARP_SIZE)
        return "the warp size is not from 1 to 128";
    if (job->kernel->objects.count >= MAX_REGIONS / 2)
        return "the kernel has too many objects";
    if (job->slice != SLICE_ALL && groups > job->options->budget / lanes / 2)
        return "the run is too long";
    return NULL;
}

static void number_lanes(Machine *machine)
{
    const uint64_t *sizes = machine->input->launch.local_size;
    uint64_t id[3] = {0};
    machine->lane_count = (uint32_t)product(sizes);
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

static size_t register_bytes(const Machine *machine)
{
    size_t lanes = 0;
    for (uint32_t slot = 0; slot < machine->plan->register_count; slot++)
        lanes += machine->plan->is_uniform[slot] ? PACK : machine->pack_count * PACK;
    return lanes * (sizeof(uint64_t) + sizeof(Tag));
}

/* An assumption that the run never got to might have excluded it. */
static bool left_assumption_unchecked(const Machine *machine)
{
    for (ValueId value = 1; value < machine->kernel->insts.count; value++)
        if (machine_inst(machine, value)->op == OP_ASSUME && !machine->reached[value] &&
            !machine->plan->steps[value].precondition)
            return true;
    return false;
}

static void conclude(Machine *machine)
{
    machine_tidy_faults(machine);
    if (machine->may_be_excluded || (machine->stopped && left_assumption_unchecked(machine)))
        machine->run.faults.count = machine->run.coincidences.count = 0;
}

/* Runs the job once. The machine's memory is gone on return: only its flags and its Run are of use. */
static Machine run_job(Arena *results, const Job *job)
{
    Arena arena = {0};
    const RunOptions *options = job->options;
    Machine machine = {.arena = &arena,
                       .results = results,
                       .kernel = job->kernel,
                       .input = job->input,
                       .options = options,
                       .known = job->known,
                       .proving = job->slice != SLICE_ALL,
                       .memory_limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT,
                       .reached = ARENA_ARRAY(results, bool, job->kernel->insts.count)};
    machine.run = (Run){.end = RUN_FINISHED, .reached = machine.reached};
    const char *problem = launch_problem(job);
    if (problem) {
        machine_give_up(&machine, 0, "%s", problem);
        return machine;
    }
    machine.plan = plan_kernel(&arena, job->kernel, job->input, job->known, options->semantics, job->slice);
    if (machine.plan->unprovable)
        machine_give_up(&machine, machine_inst(&machine, machine.plan->unprovable)->loc,
                        "the kernel depends on the value of a pointer");
    number_lanes(&machine);
    memory_init(&machine);
    order_init(&machine);
    shadow_init(&machine, job->keep_all_records);
    run_groups(&(Scheduler){&machine, .end = groups_to_run(job), .group_bytes = register_bytes(&machine)});
    conclude(&machine);
    arena_free(&arena);
    machine.arena = NULL;
    return machine;
}

/* Runs the job, and again with more care if it turns out to need that. */
static Run run_until_settled(Arena *results, Job job)
{
    for (uint64_t work = 0;;) {
        Machine machine = run_job(results, &job);
        machine.run.work = work += machine.run.work;
        if (machine.wants_all_records)
            job.keep_all_records = true;
        else if (machine.wants_stored_values && job.slice == SLICE_ADDRESSES)
            job.slice = SLICE_ADDRESSES_AND_STORES;
        else
            return machine.run;
        const Observer *observer = job.options->observer;
        if (observer && observer->restart)
            observer->restart(observer->context);
    }
}

Run emulate(Arena *arena, const Kernel *kernel, const Input *input, const RunOptions *options)
{
    return run_until_settled(arena, (Job){kernel, input, options, .slice = SLICE_ALL});
}

Exhaustion emulate_exhaustively(Arena *arena, const Kernel *kernel, const Input *input, const bool *known,
                                const RunOptions *options)
{
    Run run = run_until_settled(arena, (Job){kernel, input, options, known, .slice = SLICE_ADDRESSES});
    return (Exhaustion){run.end == RUN_FINISHED, run.reason, run.work};
}
