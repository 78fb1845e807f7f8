/* All that GET can fetch. It is read once, at start-up, so that no request ever names a file. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *url, *type;
    Text content;
} Page;

typedef VEC(Page) Site;

/* Returns nullptr, or what is missing. */
const char *site_load(Arena *arena, Site *site);
