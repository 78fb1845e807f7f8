/* Counts what a launch costs, by watching the emulator run it, or a sample of its groups. */
#pragma once

#include "advise/warp.h"
#include "emulate/emulate.h"

/* The loads or the stores of one source line in one space. Counts are of the groups that ran. */
typedef struct {
    LocId loc; /* of the worst */
    Space space;
    bool stores, made_up;           /* the counts depend on data that the user did not give */
    uint64_t requests, cost, ideal; /* sectors in global memory, wavefronts in shared */
    Request worst;
    Cost worst_cost;
    ObjectId worst_object; /* UINT32_MAX behind a loaded pointer */
} AccessCount;

typedef struct {
    LocId loc; /* of the first that diverged */
    bool made_up;
    uint64_t executions, divergent; /* by warps */
} BranchCount;

typedef struct {
    Request request;
    ObjectId object;
    uint64_t times;
} SharedRequest;

typedef struct {
    VEC(AccessCount) accesses;
    VEC(BranchCount) branches;
    VEC(SharedRequest) shared_requests; /* each distinct one, up to a limit */
    uint64_t *wavefronts;               /* for each object */
    uint64_t groups, groups_run;
    Run run;
} Profile;

typedef struct {
    const Kernel *kernel;
    const Input *input;
    const Buffer *buffers;
    const bool *made_up_params;
    uint64_t most_groups; /* or 0, for as many as take about a tenth of a second */
} Workload;

Profile profile_launch(Arena *arena, const Workload *workload);
/* A count for the groups that ran, as an estimate for the whole launch. */
uint64_t profile_total(const Profile *profile, uint64_t count);

/* For each instruction, whether made-up data decides where it accesses or how often; then the same for the branch of
 * each block. It errs towards yes. */
typedef struct {
    bool *accesses, *branches;
} Dependence;

Dependence dependence_on_data(Arena *arena, const Workload *workload);
