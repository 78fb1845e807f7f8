/* Reports kept from earlier runs, one file for each source and set of options. */
#pragma once

#include "frontend/frontend.h"
#include "report/json.h"

/* Makes the folder, and gives in *program what identifies this build of gridproof. nullptr, or what went wrong. */
const char *cache_open(Arena *arena, const char *folder, const char **program);
/* `settings` is all else that the report depends on. nullptr if the source cannot be preprocessed. *library is the
 * first to try, and becomes the one that served. */
const char *cache_key(Arena *arena, const Source *source, const json_t *settings, Library *library);
/* nullptr if there is no entry, or it is damaged. */
json_t *cache_get(Arena *arena, const char *folder, const char *key);
/* A failure only costs the next run its time. */
void cache_put(Arena *arena, const char *folder, const char *key, json_t *report);
