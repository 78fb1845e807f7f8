/* Which group runs next. */
#include "emulate/task.h"

enum { HOPELESS_TURNS = 4096 };

static size_t register_bytes(const Machine *machine)
{
    size_t lanes = 0;
    for (uint32_t slot = 0; slot < machine->plan->register_count; slot++)
        lanes += machine->plan->is_uniform[slot] ? PACK : machine->pack_count * PACK;
    return lanes * (sizeof(uint64_t) + sizeof(Tag));
}

static void start_next_group(Scheduler *scheduler, Group *group)
{
    const Input *input = scheduler->machine->input;
    uint64_t index = scheduler->next++;
    bool is_listed = input->groups.count && !scheduler->machine->proving;
    Thread first = is_listed ? input->groups.items[index] : launch_group(&input->launch, index);
    scheduler->machine->live_groups++;
    group_start(group, first.group);
}

static Group *fresh_group(Scheduler *scheduler)
{
    Machine *machine = scheduler->machine;
    Group *group = scheduler->spare;
    scheduler->spare = nullptr;
    if (group)
        return group;
    if (machine->arena->reserved + register_bytes(machine) > machine->memory_limit)
        return nullptr;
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
    machine->missing_groups |= scheduler->end < launch_product(machine->input->launch.num_groups);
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
    return nullptr;
}

static Group *next_group(Scheduler *scheduler)
{
    Group *group = scheduler->next < scheduler->end ? fresh_group(scheduler) : nullptr;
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

void schedule_groups(Scheduler *scheduler, uint64_t first, uint64_t end)
{
    scheduler->next = first;
    scheduler->end = end;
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
