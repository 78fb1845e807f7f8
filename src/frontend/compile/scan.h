/* A quick look at which names a program uses, so that the prelude can declare just those. It ignores conditionals and
 * macros: a name too many costs time, and a name too few makes the compile fail and be repeated with everything. */
#pragma once

#include "base/lookup.h"

enum { MAX_SOURCE_BYTES = 32 << 20 };

typedef struct {
    bool seems_declared; /* by the user: it stands between a word and one of `(;=[`, or after `#define` */
} Usage;

typedef struct {
    Arena *arena;
    const char *headers; /* our folder */
    Strings folders;     /* where #include looks */
    Lookup words, files;
    Strings names;       /* the keys of `words` */
    Strings missing;     /* the <headers> that are in none of the folders */
    uint64_t conditions; /* a bit for each conditional around the text in hand */
    Strings needed;      /* those of `missing` that are included outside any conditional */
    uint32_t depth;      /* of conditionals, include guards too */
    Strings always;      /* the files that are included at depth 0 */
} Scan;

/* `path` says where quoted includes are looked for first. */
void scan_text(Scan *scan, const char *path, const char *text, size_t length);
/* As `#include <name>` would. */
void scan_header(Scan *scan, const char *name);
const Usage *scan_find(const Scan *scan, const char *name, size_t length);
