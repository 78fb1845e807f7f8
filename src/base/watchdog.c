#include "base/watchdog.h"

enum { NS_PER_MS = 1000000, NS_PER_S = 1000000000 };

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* A thread computes no faster than the wall clock runs, so sleeping for what is left never oversleeps. */
static void *watch(void *argument)
{
    Watchdog *watchdog = argument;
    struct timespec until;
    do {
        int64_t left = watchdog->limit_ns - read_ns(watchdog->watched);
        if (left <= 0)
            watchdog->interrupt(watchdog->context);
        int64_t wake = read_ns(CLOCK_MONOTONIC) + (left > NS_PER_MS ? left : NS_PER_MS);
        until = (struct timespec){wake / NS_PER_S, wake % NS_PER_S};
    } while (sem_clockwait(&watchdog->stopped, CLOCK_MONOTONIC, &until) != 0);
    return nullptr;
}

bool watchdog_start(Watchdog *watchdog, int64_t milliseconds, void (*interrupt)(void *context), void *context)
{
    *watchdog = (Watchdog){.interrupt = interrupt, .context = context};
    pthread_getcpuclockid(pthread_self(), &watchdog->watched);
    watchdog->limit_ns = read_ns(watchdog->watched) + milliseconds * NS_PER_MS;
    sem_init(&watchdog->stopped, 0, 0);
    return pthread_create(&watchdog->thread, nullptr, watch, watchdog) == 0;
}

void watchdog_stop(Watchdog *watchdog)
{
    sem_post(&watchdog->stopped);
    pthread_join(watchdog->thread, nullptr);
    sem_destroy(&watchdog->stopped);
}
