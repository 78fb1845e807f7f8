/* Runs tasks in forked workers, so that a crash or a runaway costs one task. No worker outlives its parent. */
#pragma once

#include <stdatomic.h>

#include "report/json.h"

/* A worker's line to its parent. */
typedef struct {
    int socket;
} Link;

typedef enum { TASK_FINISHED, TASK_CRASHED, TASK_OUT_OF_TIME, TASK_OUT_OF_MEMORY } TaskEnd;

typedef struct {
    TaskEnd end;
    const char *cause; /* of a crash, such as "Segmentation fault" */
    json_t *result;    /* or, if it did not finish, its last checkpoint or nullptr */
} TaskResult;

typedef struct {
    uint32_t count;
    /* How many more workers may start, in memory shared by all pools. Each pool has its first worker for free. */
    atomic_int *spare_workers;
    double seconds;  /* for each task, or 0 */
    uint64_t memory; /* resident bytes of a worker, or 0 */
    const bool
        *follows; /* for each task: it goes to the worker that did the one before, if that lives. May be nullptr */
    void *context;
    json_t *(*work)(void *context, uint32_t task, Link *link); /* in a worker; gives an object */
    /* In the parent, in the order of the tasks. The result is borrowed. */
    void (*done)(void *context, uint32_t task, const TaskResult *result);
    void (*tick)(void *context); /* a few times a second; may be nullptr */
} Pool;

void pool_run(const Pool *pool);
/* Leaves a result in case the task dies, and gives the task `seconds` from now, or with 0 all the time it needs. */
void pool_checkpoint(Link *link, const json_t *result, double seconds);
