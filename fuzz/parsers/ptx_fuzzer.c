/* Inline PTX. */
#include "frontend/ptx.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {};
    PtxStatements statements = {};
    if (ptx_parse(&arena, target_text(&arena, data, size).bytes, &statements))
        VEC_EACH (statement, statements)
            if (statement->kind == PTX_INSTRUCTION)
                ptx_find_row(statement);
    arena_free(&arena);
    return 0;
}
