/* A saved witness, and the run that it describes. */
#include "emulate/emulate.h"
#include "report/witness.h"
#include "target.h"

enum { RUN_BUDGET = 20000, RUN_MEMORY = 1 << 24 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    json_t *witness = json_loadb((const char *)data, size, 0, nullptr);
    Source source = {};
    const char *instance;
    Finding finding;
    RunOptions options = {.budget = RUN_BUDGET, .memory_limit = RUN_MEMORY};
    if (witness && !witness_read_source(&arena, witness, &source, &instance, &options.semantics) &&
        !witness_read_finding(&arena, witness, target_kernel(), &finding))
        emulate(&arena, target_kernel(), &finding.input, &options);
    json_decref(witness);
    arena_free(&arena);
    return 0;
}
