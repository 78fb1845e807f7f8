/* Groups on threads. Each thread has a machine of its own, and they share only the bytes of the user's buffers. If no
 * machine finds a fault, and none has written what another has touched, then the order of the groups made no
 * difference. Otherwise the caller runs them again in order, so that the report is always the same. */
#include <pthread.h>
#include <stdatomic.h>

#include "emulate/task.h"

enum { LEAST_THREADS_TO_SHARE = 1 << 13, BATCHES_PER_WORKER = 16, MOST_WORKERS = 64 };

typedef struct {
    const Task *task;
    uint64_t groups, batch;
    atomic_uint_fast64_t next;
    atomic_bool abandoned;
} Pool;

typedef struct {
    Pool *pool;
    Arena arena;
    Machine machine;
    pthread_t thread;
    bool has_thread;
} Worker;

bool parallel_is_worthwhile(const Task *task, uint64_t groups)
{
    const RunOptions *options = task->options;
    if (options->threads < 2 || groups < 2 || task->slice != SLICE_ALL || options->observer ||
        groups < LEAST_THREADS_TO_SHARE / launch_product(task->input->launch.local_size) ||
        !(options->semantics.rules & RULE_BIT(RULE_RACE)) || options->semantics.only_intra_group ||
        task->plan->global_atomics || task->plan->grid_barriers)
        return false;
    for (ValueId value = 1; value < task->kernel->insts.count; value++) {
        Op op = task->kernel->insts.items[value].op;
        if (op == OP_ANY || op == OP_PRINT || (task->plan->steps[value].targets & TARGET_FOREIGN))
            return false;
    }
    for (ObjectId object = 0; object < task->kernel->objects.count; object++)
        if (task->kernel->objects.items[object].space == SPACE_IMAGE && task->plan->objects[object].written)
            return false;
    return true;
}

static void *work(void *argument)
{
    Worker *worker = argument;
    Pool *pool = worker->pool;
    Machine *machine = &worker->machine;
    Scheduler scheduler = {.machine = machine};
    machine_init(machine, &worker->arena, &worker->arena, pool->task);
    for (uint64_t first; (first = atomic_fetch_add(&pool->next, pool->batch)) < pool->groups;)
        for (uint64_t group = first; group < first + pool->batch && group < pool->groups; group++) {
            schedule_groups(&scheduler, group, group + 1);
            if (machine->stopped || machine->run.faults.count || machine->run.coincidences.count ||
                machine->run.unchecked || machine->run.made_up_result)
                atomic_store(&pool->abandoned, true);
            if (atomic_load(&pool->abandoned))
                return nullptr;
        }
    return nullptr;
}

static bool machines_overlap(const Machine *one, const Machine *other)
{
    for (uint32_t region = 1; region <= one->kernel->objects.count; region++) {
        const Store *ours = one->memory.regions.items[region], *theirs = other->memory.regions.items[region];
        if (ours && theirs && shadow_overlaps(ours, theirs))
            return true;
    }
    return false;
}

static bool merge(Arena *results, const Worker *workers, unsigned count, Run *run)
{
    const Kernel *kernel = workers[0].machine.kernel;
    bool *reached = ARENA_ARRAY(results, bool, kernel->insts.count);
    uint64_t work = 0;
    for (unsigned i = 0; i < count; i++) {
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (machines_overlap(&workers[earlier].machine, &workers[i].machine))
                return false;
        for (ValueId value = 0; value < kernel->insts.count; value++)
            reached[value] |= workers[i].machine.reached[value];
        work += workers[i].machine.run.work;
    }
    if (work > workers[0].machine.options->budget)
        return false;
    *run = (Run){.end = RUN_FINISHED, .reached = reached, .work = work, .output = ""};
    return true;
}

bool parallel_run(Arena *results, const Task *task, uint64_t groups, Run *run)
{
    unsigned count = task->options->threads < MOST_WORKERS ? task->options->threads : MOST_WORKERS;
    if (count > groups)
        count = (unsigned)groups;
    RunOptions options = *task->options;
    options.memory_limit /= count;
    Task shared = *task;
    shared.options = &options;
    Pool pool = {&shared, groups, .batch = groups / count / BATCHES_PER_WORKER + 1};
    Worker *workers = ARENA_ARRAY(results, Worker, count);
    for (unsigned i = 0; i < count; i++) {
        workers[i].pool = &pool;
        workers[i].has_thread = i > 0 && pthread_create(&workers[i].thread, nullptr, work, &workers[i]) == 0;
    }
    for (unsigned i = 0; i < count; i++)
        if (workers[i].has_thread)
            pthread_join(workers[i].thread, nullptr);
        else
            work(&workers[i]);
    bool clean = !atomic_load(&pool.abandoned) && merge(results, workers, count, run);
    for (unsigned i = 0; i < count; i++)
        arena_free(&workers[i].arena);
    return clean;
}
