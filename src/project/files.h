/* Paths in a project, and the sources in its folders. */
#pragma once

#include <jansson.h>

#include "base/text.h"

typedef struct {
    const char *message; /* nullptr if nothing failed */
    bool was_read;       /* so the fault is in its contents */
} JsonFailure;

/* With links and dots resolved, as far as the path exists. A relative one starts at `folder`, or here if that is
 * nullptr.
 */
const char *path_absolute(Arena *arena, const char *folder, const char *path);
const char *path_folder(Arena *arena, const char *absolute);
/* The way to `path` from `folder`. Both are absolute. */
const char *path_relative(Arena *arena, const char *path, const char *folder);
/* For a report: relative if it is below the working folder. */
const char *path_shown(Arena *arena, const char *absolute);
/* Whether a shell pattern matches a relative path or a folder on it. One with no slash may match at any depth. */
bool path_matches(Arena *arena, const char *pattern, const char *relative);

/* Appends the kernel sources below a folder, in a fixed order. nullptr, or what went wrong. */
const char *files_find(Arena *arena, const char *folder, Strings *paths);
/* A text file without its byte-order mark. nullptr, or what went wrong. */
const char *files_read_text(Arena *arena, const char *path, Text *text);
/* Such a file, or standard input for `-`, as JSON; `flags` are Jansson's. *value is nullptr if anything went wrong. */
JsonFailure files_read_json(Arena *arena, const char *path, size_t flags, json_t **value);
/* Replaces a file in one step, so that a failure leaves the old one. nullptr, or what went wrong. */
const char *files_write(Arena *arena, const char *path, const char *text);
