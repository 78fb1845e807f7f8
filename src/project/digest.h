/* BLAKE3 digests, in hexadecimal. */
#pragma once

#include "base/text.h"
#include "report/json.h"

const char *digest_of_text(Arena *arena, Text text);
/* The order of an object's members does not count. */
const char *digest_of_json(Arena *arena, const json_t *value);
