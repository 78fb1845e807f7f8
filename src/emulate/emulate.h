/* Runs a kernel on the CPU, with every check on. It shares no arithmetic with the prover. */
#pragma once

#include "ir/launch.h"

typedef enum {
    RUN_GAVE_UP,  /* a limit was reached, or something has no model: see `reason` */
    RUN_EXCLUDED, /* the input breaks a precondition or an assumption, so there are no faults */
    RUN_FINISHED,
} RunEnd;

typedef struct {
    Semantics semantics;
    uint64_t budget; /* instructions, counted for each thread */
    /* Under a tolerance for benign races, two writes of equal bytes are no fault, nor is a read beside a write that
     * changes nothing. This reports them all the same, in Run.coincidences. */
    bool want_coincidences;
} RunOptions;

typedef struct {
    RunEnd end;
    const char *reason;
    LocId reason_loc;
    /* Faults that happen on this input, one for each rule and pair of instructions, even if the run then gave up.
     * None depends on a value that the emulator made up. */
    VEC(Fault) faults;
    VEC(Fault) coincidences;
    const bool *reached; /* for each instruction, whether some thread executed it */
    uint64_t work;       /* of the budget */
} Run;

/* A precondition is checked for the threads of the groups that run. */
Run emulate(Arena *arena, const Kernel *kernel, const Input *input, const RunOptions *options);

typedef struct {
    bool proved;
    const char *reason; /* if not */
    uint64_t work;
} Exhaustion;

/* Runs every thread of the launch on unknown memory, and with unknown values for the params that `known` leaves out.
 * `proved` means that no rule in the semantics (`uninit` aside) is broken for any of them, under any schedule. */
Exhaustion emulate_exhaustively(Arena *arena, const Kernel *kernel, const Input *input, const bool *known,
                                const RunOptions *options);
