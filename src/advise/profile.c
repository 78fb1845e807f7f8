#include "advise/profile.h"

#include <math.h>

#include "base/table.h"

enum {
    SAMPLE_WORK = 30'000'000,
    MOST_WORK = 2'000'000'000,
    LEAST_SAMPLE = 4,
    MOST_SHARED_REQUESTS = 1 << 14,
};

typedef struct {
    Arena *arena;
    const Workload *workload;
    Dependence dependence;
    uint32_t lanes;
    Profile profile;
    VEC(ObservedAccess) pending; /* of the instruction that is running, in the order of their lanes */
    Table places;                /* 1 + the index of each instruction's or block's count */
    Table lines;                 /* 1 + the index of the first count of each kind with each line number */
    Table shared_requests;       /* 1 + the index of each, by hash */
} Counter;

/* Where to start looking for a line's count of one kind, among the `count` that there are. */
static uint32_t first_of_line(Counter *counter, LocId loc, uint8_t kind, uint32_t count)
{
    uint64_t key = (uint64_t)counter->workload->kernel->locs.items[loc].line << 8 | kind;
    if (!table_get(&counter->lines, key).number)
        table_put(counter->arena, &counter->lines, key, (Word){.number = count + 1});
    return (uint32_t)table_get(&counter->lines, key).number - 1;
}

/* Accesses */

static AccessCount *access_count(Counter *counter, ValueId value, Space space, bool stores)
{
    const Kernel *kernel = counter->workload->kernel;
    Profile *profile = &counter->profile;
    uint64_t key = (uint64_t)value << 8 | space << 2 | stores << 1;
    uint32_t found = (uint32_t)table_get(&counter->places, key).number;
    if (found)
        return &profile->accesses.items[found - 1];
    LocId loc = kernel->insts.items[value].loc;
    for (found = first_of_line(counter, loc, (uint8_t)key, profile->accesses.count); found < profile->accesses.count;
         found++) {
        const AccessCount *count = &profile->accesses.items[found];
        if (count->space == space && count->stores == stores && kernel_same_line(kernel, count->loc, loc))
            break;
    }
    if (found == profile->accesses.count)
        VEC_PUSH(counter->arena, profile->accesses, (AccessCount){.loc = loc, .space = space, .stores = stores});
    table_put(counter->arena, &counter->places, key, (Word){.number = found + 1});
    profile->accesses.items[found].made_up |= counter->dependence.accesses[value];
    return &profile->accesses.items[found];
}

static void keep_shared_request(Counter *counter, const Request *request, ObjectId object)
{
    uint64_t hash = mix_pair((uint64_t)request->active << 32 | request->bytes << 1 | request->stores, object);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        hash = mix_bits(hash + (uint64_t)request->offsets[lane]);
    Profile *profile = &counter->profile;
    uint64_t found = table_get(&counter->shared_requests, hash).number;
    if (found) {
        profile->shared_requests.items[found - 1].times++;
    } else if (profile->shared_requests.count < MOST_SHARED_REQUESTS) {
        VEC_PUSH(counter->arena, profile->shared_requests, (SharedRequest){*request, object, 1});
        table_put(counter->arena, &counter->shared_requests, hash, (Word){.number = profile->shared_requests.count});
    }
}

static void count_request(Counter *counter, ValueId value, Space space, ObjectId object, const Request *request)
{
    AccessCount *count = access_count(counter, value, space, request->stores);
    Cost cost = space == SPACE_SHARED ? request_wavefronts(request) : request_sectors(request);
    if (!count->requests++ || cost.actual - cost.ideal > count->worst_cost.actual - count->worst_cost.ideal) {
        count->loc = counter->workload->kernel->insts.items[value].loc;
        count->worst = *request;
        count->worst_cost = cost;
        count->worst_object = object;
    }
    count->cost += cost.actual;
    count->ideal += cost.ideal;
    if (space == SPACE_SHARED) {
        counter->profile.wavefronts[object] += cost.actual;
        keep_shared_request(counter, request, object);
    }
}

static Space space_of(const Kernel *kernel, const ObservedAccess *access)
{
    return access->object == UINT32_MAX ? SPACE_GLOBAL : kernel->objects.items[access->object].space;
}

/* The bytes that the device moves at once. */
static uint32_t request_width(const Inst *inst, const ObservedAccess *access)
{
    uint32_t width = inst->vector_bytes ? inst->vector_bytes : access->bytes;
    if (inst->op == OP_COPY || inst->op == OP_FILL) {
        uint32_t sizes = access->bytes | (inst->imm ? (uint32_t)inst->imm : BANK_BYTES) | WIDEST_REQUEST;
        width = sizes & -sizes;
    }
    return width < WIDEST_REQUEST ? width : WIDEST_REQUEST;
}

/* Counts the requests that make up one warp's accesses of one kind in one space. */
static void count_warp(Counter *counter, const ObservedAccess *first, const ObservedAccess *end, Space space,
                       Touch touch)
{
    const Kernel *kernel = counter->workload->kernel;
    const Inst *inst = &kernel->insts.items[first->inst];
    for (uint32_t done = 0;;) {
        Request request = {.stores = touch == TOUCH_WRITE};
        ObjectId object = 0;
        for (const ObservedAccess *access = first; access < end; access++) {
            uint32_t whole = access->bytes > inst->vector_bytes ? access->bytes : inst->vector_bytes;
            if (access->touch != touch || space_of(kernel, access) != space || done >= whole)
                continue;
            if (!request.active) {
                object = access->object;
                request.bytes = request_width(inst, access);
            }
            /* Another object's bytes are in other sectors. */
            int64_t apart = access->object == object ? 0 : (int64_t)(uint16_t)(access->object - object) << 40;
            request.offsets[access->lane % WARP_LANES] = access->offset - inst->vector_offset + done + apart;
            request.active |= UINT32_C(1) << (access->lane % WARP_LANES);
        }
        if (!request.active)
            return;
        count_request(counter, first->inst, space, object, &request);
        done += request.bytes;
    }
}

/* Whether an earlier part of the same vector access has stood for this one. */
static bool continues_vector(const Kernel *kernel, ValueId value)
{
    const Inst *inst = &kernel->insts.items[value];
    for (ValueId earlier = value - 1;
         inst->vector_offset && earlier >= kernel->blocks.items[inst->block].first && earlier; earlier--) {
        const Inst *part = &kernel->insts.items[earlier];
        if (part->op == inst->op && !(part->flags & INST_SPECIFICATION))
            return part->loc == inst->loc && part->vector_bytes == inst->vector_bytes &&
                   part->vector_offset < inst->vector_offset;
    }
    return false;
}

static void count_accesses(Counter *counter)
{
    const ObservedAccess *first = counter->pending.items, *end = first + counter->pending.count;
    if (continues_vector(counter->workload->kernel, first->inst))
        return;
    for (const ObservedAccess *next = first; first < end; first = next) {
        unsigned kinds = 0;
        for (; next < end && next->lane / WARP_LANES == first->lane / WARP_LANES; next++)
            kinds |= 1U << (2 * space_of(counter->workload->kernel, next) + (next->touch == TOUCH_WRITE));
        for (Space space = SPACE_SHARED; space <= SPACE_GLOBAL; space++)
            for (Touch touch = TOUCH_READ; touch <= TOUCH_WRITE; touch++)
                if ((kinds >> (2 * space + (touch == TOUCH_WRITE))) & 1)
                    count_warp(counter, first, next, space, touch);
    }
}

/* Branches */

static BranchCount *branch_count(Counter *counter, BlockId block)
{
    const Kernel *kernel = counter->workload->kernel;
    Profile *profile = &counter->profile;
    uint64_t key = (uint64_t)block << 8 | 1;
    uint32_t found = (uint32_t)table_get(&counter->places, key).number;
    if (found)
        return &profile->branches.items[found - 1];
    LocId loc = kernel->blocks.items[block].loc;
    found = first_of_line(counter, loc, (uint8_t)key, profile->branches.count);
    while (found < profile->branches.count && !kernel_same_line(kernel, profile->branches.items[found].loc, loc))
        found++;
    if (found == profile->branches.count)
        VEC_PUSH(counter->arena, profile->branches, (BranchCount){.loc = loc});
    table_put(counter->arena, &counter->places, key, (Word){.number = found + 1});
    profile->branches.items[found].made_up |= counter->dependence.branches[block];
    return &profile->branches.items[found];
}

static void count_branch(Counter *counter, const ObservedStep *step)
{
    BranchCount *count = branch_count(counter, step->block);
    for (uint32_t first = 0; first < counter->lanes; first += WARP_LANES) {
        uint32_t here = step->lanes[first / WARP_LANES], taken = 0;
        for (uint32_t lane = 0; here && lane < WARP_LANES; lane++)
            taken |= (uint32_t)(step->values[(first + lane) & step->wrap] & 1) << lane;
        count->executions += here != 0;
        if ((here & taken) && (here & ~taken) && !count->divergent++)
            count->loc = counter->workload->kernel->blocks.items[step->block].loc;
    }
}

/* Running */

static void on_access(void *context, const ObservedAccess *access)
{
    Counter *counter = context;
    if (access->touch != TOUCH_ATOMIC && counter->workload->kernel->insts.items[access->inst].op != OP_GROUP_COPY)
        VEC_PUSH(counter->arena, counter->pending, *access);
}

static void on_step(void *context, const ObservedStep *step)
{
    Counter *counter = context;
    if (counter->pending.count)
        count_accesses(counter);
    counter->pending.count = 0;
    if (!step->inst && step->values)
        count_branch(counter, step);
}

/* One group from each of `count` equal stretches of the launch, at a place that no stride in the kernel will match. */
static void choose_groups(Arena *arena, Input *input, uint64_t groups, uint64_t count)
{
    for (uint64_t i = 0; count < groups && i < count; i++) {
        uint64_t start = (uint64_t)((unsigned __int128)groups * i / count);
        uint64_t end = (uint64_t)((unsigned __int128)groups * (i + 1) / count);
        VEC_PUSH(arena, input->groups, launch_group(&input->launch, start + mix_pair(i, groups) % (end - start)));
    }
}

static uint64_t affordable_groups(Arena *arena, const Workload *workload, uint64_t groups, const RunOptions *options)
{
    Input trial = *workload->input;
    VEC_PUSH(arena, trial.groups, (Thread){});
    uint64_t work = emulate(arena, workload->kernel, &trial, options).work + 1;
    uint64_t least = work > MOST_WORK / 4 / LEAST_SAMPLE ? 1 : LEAST_SAMPLE;
    uint64_t count = SAMPLE_WORK / work > least ? SAMPLE_WORK / work : least;
    return count < groups / 2 ? count : (least > 1 ? groups : 1);
}

Profile profile_launch(Arena *arena, const Workload *workload)
{
    Input input = *workload->input;
    const Launch *launch = &input.launch;
    Counter counter = {arena, workload, dependence_on_data(arena, workload),
                       .lanes = (uint32_t)launch_product(launch->local_size)};
    Profile *profile = &counter.profile;
    RunOptions options = {.budget = MOST_WORK, .buffers = workload->buffers, .memory_limit = (size_t)1 << 30};
    profile->wavefronts = ARENA_ARRAY(arena, uint64_t, workload->kernel->objects.count);
    profile->groups = launch_product(launch->num_groups);
    profile->groups_run =
        workload->most_groups ? workload->most_groups : affordable_groups(arena, workload, profile->groups, &options);
    if (profile->groups_run > profile->groups)
        profile->groups_run = profile->groups;
    if (workload->most_groups)
        options.budget = UINT64_MAX;
    choose_groups(arena, &input, profile->groups, profile->groups_run);
    options.observer = &(Observer){&counter, on_access, on_step, nullptr};
    profile->run = emulate(arena, workload->kernel, &input, &options);
    return *profile;
}

uint64_t profile_total(const Profile *profile, uint64_t count)
{
    if (profile->groups_run == profile->groups)
        return count;
    return (uint64_t)fmin(round((double)count * (double)profile->groups / (double)profile->groups_run), 0x1p62);
}
