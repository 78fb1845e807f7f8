#include "ir/launch.h"

#include <stdckdint.h>
#include <string.h>

const char *rule_name(Rule rule)
{
    static const char *const names[] = {
#define X(id, name) name,
        RULES(X)
#undef X
    };
    return names[rule];
}

Rule rule_named(const char *name)
{
    Rule rule = 0;
    while (rule < RULE_COUNT && strcmp(name, rule_name(rule)) != 0)
        rule++;
    return rule;
}

uint64_t launch_product(const uint64_t sizes[3])
{
    uint64_t total = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        if (ckd_mul(&total, total, sizes[axis]))
            return UINT64_MAX;
    return total;
}

uint64_t launch_linear_id(const Launch *launch, const Thread *thread)
{
    const uint64_t *size = launch->local_size, *id = thread->local;
    return id[0] + size[0] * (id[1] + size[1] * id[2]);
}

Thread launch_group(const Launch *launch, uint64_t index)
{
    const uint64_t *counts = launch->num_groups;
    return (Thread){.group = {index % counts[0], index / counts[0] % counts[1], index / counts[0] / counts[1]}};
}

bool thread_is_in_group(const Thread *thread, const uint64_t group[3])
{
    return memcmp(thread->group, group, sizeof thread->group) == 0;
}

bool fault_spans_groups(const Fault *fault)
{
    return fault->party_count > 1 && !thread_is_in_group(&fault->parties[0].thread, fault->parties[1].thread.group);
}
