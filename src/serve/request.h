/* The body of a POST to the API. Only numbers and names get from it to the verifier's command line. */
#pragma once

#include "base/text.h"

typedef enum { ACTION_CHECK, ACTION_ADVISE } Action;

typedef struct {
    Action action;
    Strings arguments;
    Text source;
} Request;

/* Returns nullptr, or what is wrong with the body. */
const char *request_parse(Arena *arena, Action action, Text body, Request *request);
