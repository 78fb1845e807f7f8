/* A run as a whole: what it is asked to do, and the machines that do it. */
#pragma once

#include "emulate/machine.h"

typedef struct {
    const Kernel *kernel;
    const Input *input;
    const RunOptions *options;
    const bool *known;
    Slice slice;
    bool proving; /* see Machine */
    bool keep_all_records;
    const Plan *plan;
    uint8_t **contents; /* see Machine */
} Task;

/* Zeroed but for its machine, it is ready. */
typedef struct {
    Machine *machine;
    uint64_t next, end; /* the groups that are still to start */
    VEC(Group *) paused;
    Group *spare;
    uint32_t idle_turns;
    bool some_finished;
} Scheduler;

/* `arena` holds the machine's state, and `results` its Run. */
void machine_init(Machine *machine, Arena *arena, Arena *results, const Task *task);
/* Runs these groups, counted in the order of the launch or of Input.groups, until all finish or the machine stops. */
void schedule_groups(Scheduler *scheduler, uint64_t first, uint64_t end);

bool parallel_is_worthwhile(const Task *task, uint64_t groups);
/* Runs the groups on several threads. False, with the contents spoilt, unless that was as good as running them in
 * order and found nothing to report. */
bool parallel_run(Arena *results, const Task *task, uint64_t groups, Run *run);
