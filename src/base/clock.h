#pragma once

#include <sys/resource.h>
#include <time.h>

/* Seconds on a steady clock. */
static inline double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Seconds of processor time, of this process and the children that it has waited for. */
static inline double clock_spent(void)
{
    struct rusage own, children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    const struct timeval parts[] = {own.ru_utime, own.ru_stime, children.ru_utime, children.ru_stime};
    double seconds = 0;
    for (unsigned i = 0; i < sizeof parts / sizeof *parts; i++)
        seconds += (double)parts[i].tv_sec + (double)parts[i].tv_usec / 1e6;
    return seconds;
}
