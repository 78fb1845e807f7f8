/* A compile_commands.json. */
#include "project/commands.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    BuildEntries entries = {};
    commands_read_database(&arena, target_file(&arena, data, size), &entries);
    arena_free(&arena);
    return 0;
}
