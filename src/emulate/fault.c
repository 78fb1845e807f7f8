/* What a run reports: its faults, and why it stopped. */
#include <stdarg.h>

#include "emulate/machine.h"

void machine_give_up(Machine *machine, LocId loc, const char *format, ...)
{
    if (machine->stopped)
        return;
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    machine->stopped = true;
    machine->run.end = RUN_GAVE_UP;
    machine->run.reason = arena_strdup(machine->results, reason);
    machine->run.reason_loc = loc;
}

bool machine_spend(Machine *machine, uint64_t work)
{
    bool is_over = work > machine->options->budget || machine->run.work > machine->options->budget - work;
    machine->run.is_over_budget |= is_over && !machine->stopped;
    if (is_over)
        machine_give_up(machine, 0, "the run is too long");
    else if (machine->patient_until && machine->run.work > machine->patient_until)
        machine_give_up(machine, 0, machine->run.faults.count ? "a fault was found" : "the threads have met");
    else if (machine->arena->reserved > machine->memory_limit || machine->order.epoch >= EPOCH_OF_BATCH / 2)
        machine_give_up(machine, 0, "the run needs too much memory");
    else
        machine->run.work += work;
    return !machine->stopped;
}

Thread machine_thread(const Machine *machine, const uint64_t group[3], uint32_t lane)
{
    return (Thread){{group[0], group[1], group[2]},
                    {machine->local_ids[0][lane], machine->local_ids[1][lane], machine->local_ids[2][lane]}};
}

Party group_party(const Group *group, ValueId inst, uint32_t lane, Touch touch)
{
    return (Party){inst, machine_thread(group->machine, group->id, lane == NOBODY ? 0 : lane), touch,
                   group->order.barriers_passed};
}

static uint64_t cause_key(Rule rule, ValueId first, ValueId second)
{
    bool swap = rule == RULE_RACE && first < second;
    return (uint64_t)rule << 56 | (uint64_t)(swap ? second : first) << 28 | (swap ? first : second);
}

static uint64_t fault_key(const Fault *fault)
{
    return cause_key(fault->rule, fault->parties[0].inst, fault->party_count > 1 ? fault->parties[1].inst : 0);
}

enum { CAUSE_COINCIDENCE = 1, CAUSE_COINCIDENCE_OF_GROUPS = 2, CAUSE_FAULT = 4 };
enum { MOST_FAULTS = 1024, MOST_SUSPICIONS = 1 << 15, LEAST_PATIENCE = 30'000 };

bool machine_has_reported(const Machine *machine, Rule rule, ValueId first, ValueId second)
{
    return table_get(&machine->causes, cause_key(rule, first, second)).number == CAUSE_FAULT;
}

static void end_within(Machine *machine, uint64_t work)
{
    uint64_t patience = machine->options->patience;
    if (patience && !machine->run.faults.count)
        machine->patient_until = machine->run.work + (work < patience ? work : patience);
}

void machine_report(Machine *machine, const Fault *fault)
{
    if (!machine_checks(machine, fault->rule) || table_get(&machine->causes, fault_key(fault)).number == CAUSE_FAULT)
        return;
    if (machine->proving) {
        machine_give_up(machine, machine_inst(machine, fault->parties[0].inst)->loc, "the `%s` rule may be broken",
                        rule_name(fault->rule));
        return;
    }
    table_put(machine->arena, &machine->causes, fault_key(fault), (Word){.number = CAUSE_FAULT});
    end_within(machine, UINT64_MAX);
    VEC_PUSH(machine->results, machine->run.faults, *fault);
    if (machine->run.faults.count == MOST_FAULTS)
        machine_give_up(machine, 0, "there are too many faults");
}

static bool has_coincidence(const Run *run, const Encounter *encounter)
{
    VEC_EACH (seen, run->coincidences)
        if (fault_key(seen) == cause_key(RULE_RACE, encounter->insts[0], encounter->insts[1]) &&
            fault_spans_groups(seen) == encounter->spans_groups)
            return true;
    return false;
}

bool run_has_coincidences(const Run *run, Encounters encounters)
{
    VEC_EACH (encounter, encounters)
        if (!has_coincidence(run, encounter))
            return false;
    return encounters.count;
}

void machine_note_coincidence(Machine *machine, const Fault *fault)
{
    uint64_t noted = table_get(&machine->causes, fault_key(fault)).number;
    unsigned kind = fault_spans_groups(fault) ? CAUSE_COINCIDENCE_OF_GROUPS : CAUSE_COINCIDENCE;
    if (machine->proving || !machine->options->want_coincidences || (noted & (kind | CAUSE_FAULT)))
        return;
    table_put(machine->arena, &machine->causes, fault_key(fault), (Word){.number = noted | kind});
    VEC_PUSH(machine->results, machine->run.coincidences, *fault);
    if (machine->run.has_met_as_awaited || !run_has_coincidences(&machine->run, machine->options->awaited))
        return;
    machine->run.has_met_as_awaited = true;
    end_within(machine, machine->run.work + LEAST_PATIENCE);
}

Tag machine_suspect(Machine *machine, const Fault *fault)
{
    if (!machine_checks(machine, fault->rule) || table_get(&machine->causes, fault_key(fault)).number == CAUSE_FAULT)
        return 0;
    /* Once the list is full, an earlier thread that did the same at this instruction stands in for this one. */
    Word last = table_get(&machine->suspicion_of_inst, fault->parties[0].inst);
    if (last.number && machine->suspicions.count >= MOST_SUSPICIONS)
        return (Tag)last.number;
    VEC_PUSH(machine->arena, machine->suspicions, *fault);
    Tag tag = machine->suspicions.count << TAG_SUSPICION_SHIFT;
    table_put(machine->arena, &machine->suspicion_of_inst, fault->parties[0].inst, (Word){.number = tag});
    return tag;
}

void group_use(Group *group, uint32_t lane, Tag tag)
{
    uint32_t suspicion = tag >> TAG_SUSPICION_SHIFT;
    if (suspicion && (lane == NOBODY || !group_is_unsure(group, lane)))
        machine_report(group->machine, &group->machine->suspicions.items[suspicion - 1]);
}

/* A read that races with a write may come first and find nothing written: the race is the cause. */
static bool follows_from_race(const Run *run, const Fault *fault)
{
    VEC_EACH (race, run->faults)
        if (fault->rule == RULE_UNINIT && race->rule == RULE_RACE && race->object == fault->object &&
            (race->parties[0].inst == fault->parties[0].inst || race->parties[1].inst == fault->parties[0].inst))
            return true;
    return false;
}

void machine_tidy_faults(Machine *machine)
{
    Run *run = &machine->run;
    uint32_t kept = 0;
    VEC_EACH (fault, run->faults)
        if (!follows_from_race(run, fault))
            run->faults.items[kept++] = *fault;
    run->faults.count = kept;
    kept = 0;
    VEC_EACH (fault, run->coincidences)
        if (table_get(&machine->causes, fault_key(fault)).number != CAUSE_FAULT)
            run->coincidences.items[kept++] = *fault;
    run->coincidences.count = kept;
}
