#include "project/digest.h"

#include <llvm-c/blake3.h>
#include <stdlib.h>
#include <string.h>

enum { DIGEST_BYTES = 20 };

const char *digest_of_text(Arena *arena, Text text)
{
    llvm_blake3_hasher hasher;
    uint8_t digest[DIGEST_BYTES];
    llvm_blake3_hasher_init(&hasher);
    llvm_blake3_hasher_update(&hasher, text.bytes, text.length);
    llvm_blake3_hasher_finalize(&hasher, digest, sizeof digest);
    char *digits = arena_alloc(arena, 2 * sizeof digest + 1);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(digits + 2 * i, 3, "%02x", digest[i]);
    return digits;
}

const char *digest_of_json(Arena *arena, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    const char *digest = digest_of_text(arena, (Text){text, text ? strlen(text) : 0});
    free(text);
    return digest;
}
