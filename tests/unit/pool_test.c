/* A task that crashes or runs away costs only itself. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/verify/pool.h"

typedef enum { FINISH, CRASH, HANG, HANG_AFTER_CHECKPOINT, HOARD } Behaviour;

enum { HOARD_BYTES = 300 << 20, MEMORY_LIMIT = 200 << 20, MOST_TASKS = 8 };

typedef struct {
    const Behaviour *behaviours;
    uint32_t delivered;
    TaskEnd ends[MOST_TASKS];
    int64_t answers[MOST_TASKS];
} Record;

static json_t *behave(void *context, uint32_t task, Link *link)
{
    Behaviour behaviour = ((Record *)context)->behaviours[task];
    json_t *answer = json_pack("{si}", "answer", (int)task + 100);
    if (behaviour == CRASH)
        raise(SIGKILL);
    if (behaviour == HANG_AFTER_CHECKPOINT)
        pool_checkpoint(link, answer, 0.05);
    if (behaviour == HANG)
        pool_checkpoint(link, json_object(), 0.05);
    if (behaviour == HOARD) {
        volatile char *hoard = malloc(HOARD_BYTES);
        for (size_t i = 0; i < HOARD_BYTES; i += 4096)
            hoard[i] = 1;
    }
    if (behaviour != FINISH)
        pause();
    return answer;
}

static void record(void *context, uint32_t task, const TaskResult *result)
{
    Record *seen = context;
    assert_int_equal(task, seen->delivered++);
    seen->ends[task] = result->end;
    seen->answers[task] = json_get_integer(result->result, "answer");
}

static void each_death_costs_one_task(void **state)
{
    (void)state;
    static const Behaviour behaviours[] = {HANG, FINISH, CRASH, FINISH, HANG_AFTER_CHECKPOINT, HOARD, FINISH};
    static const TaskEnd ends[] = {TASK_OUT_OF_TIME, TASK_FINISHED,      TASK_CRASHED, TASK_FINISHED,
                                   TASK_OUT_OF_TIME, TASK_OUT_OF_MEMORY, TASK_FINISHED};
    static const int64_t answers[] = {0, 101, 0, 103, 104, 0, 106};
    for (int spare = 0; spare <= 3; spare += 3) {
        Record seen = {.behaviours = behaviours};
        atomic_int spare_workers = spare;
        bool follows[COUNT_OF(behaviours)];
        for (size_t i = 0; i < COUNT_OF(follows); i++)
            follows[i] = i % 3;
        pool_run(
            &(Pool){COUNT_OF(behaviours), &spare_workers, 60, MEMORY_LIMIT, follows, &seen, behave, record, nullptr});
        assert_memory_equal(seen.ends, ends, sizeof ends);
        assert_memory_equal(seen.answers, answers, sizeof answers);
        assert_int_equal(spare_workers, spare);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_death_costs_one_task)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
