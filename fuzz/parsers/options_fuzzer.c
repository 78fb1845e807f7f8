/* A command line, one word to a line: its sizes, flags and stated arguments. */
#include "cli/jobs/job.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    Strings lines = target_lines(&arena, data, size);
    char **words = ARENA_ARRAY(&arena, char *, lines.count + 2);
    words[0] = "gridproof";
    for (uint32_t i = 0; i < lines.count; i++)
        words[i + 1] = (char *)lines.items[i];
    Options options;
    if (!options_parse(&arena, (int)lines.count + 1, words, &options) &&
        !options_check_launch(&arena, &options.problem, options.global_offset.count)) {
        Job job = {.problem = options.problem, .arguments = options.arguments, .arrays = options.arrays};
        Problem problem;
        job_bind(&arena, &job, target_kernel(), &problem);
    }
    arena_free(&arena);
    return 0;
}
