#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/watchdog.h"

static void count_call(void *calls)
{
    atomic_fetch_add((atomic_int *)calls, 1);
}

static void computing_is_interrupted_until_it_stops(void **unused)
{
    (void)unused;
    atomic_int calls = 0;
    Watchdog watchdog;
    assert_true(watchdog_start(&watchdog, 5, count_call, &calls));
    while (calls < 2) {
    }
    watchdog_stop(&watchdog);
    int at_stop = calls;
    usleep(10000);
    assert_int_equal(calls, at_stop);
}

static void waiting_does_not_count(void **unused)
{
    (void)unused;
    atomic_int calls = 0;
    Watchdog watchdog;
    assert_true(watchdog_start(&watchdog, 200, count_call, &calls));
    usleep(400000);
    watchdog_stop(&watchdog);
    assert_int_equal(calls, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(computing_is_interrupted_until_it_stops),
                                       cmocka_unit_test(waiting_does_not_count)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
