/* A launch file, and its arguments as they are bound to a kernel. */
#include "cli/jobs/job.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    Options options = {.arena = &arena, .chosen_launch = NO_LAUNCH};
    Jobs jobs = {.launch_files = json_array()};
    Problem problem;
    if (!launch_file_read(&options, target_file(&arena, data, size), &(Job){}, &jobs).status)
        VEC_EACH (job, jobs.list)
            job_bind(&arena, job, target_kernel(), &problem);
    jobs_free(&jobs);
    arena_free(&arena);
    return 0;
}
