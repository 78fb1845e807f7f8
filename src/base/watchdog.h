/* A limit on the processor time of a call that can be interrupted from another thread. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <time.h>

typedef struct {
    pthread_t thread;
    sem_t stopped;
    clockid_t watched;
    int64_t limit_ns; /* on the watched clock */
    void (*interrupt)(void *context);
    void *context;
} Watchdog;

/* Once the calling thread has computed for so long, another calls `interrupt` again and again until watchdog_stop.
 * Time spent waiting does not count. Returns false, with nothing to stop, if no thread could be started. */
bool watchdog_start(Watchdog *watchdog, int64_t milliseconds, void (*interrupt)(void *context), void *context);

/* No call of `interrupt` is under way or begins after this returns. */
void watchdog_stop(Watchdog *watchdog);
