/* The body of POST /api/check. Only numbers and names get from it to the verifier's command line. */
#pragma once

#include "base/text.h"

typedef struct {
    Strings arguments;
    Text source;
} Request;

/* Returns NULL, or what is wrong with the body. */
const char *request_parse(Arena *arena, Text body, Request *request);
