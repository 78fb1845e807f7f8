/* Guesses at a small change to the source that would mend a finding. None is shown until it has been verified. */
#pragma once

#include "report/places.h"
#include "verify/verify.h"

/* Puts `text` above a line, in its place, or (if `text` is NULL) takes the line out. */
typedef struct {
    uint32_t line;
    bool replaces;
    const char *text;
} Edit;

typedef VEC(Edit) Edits;

typedef struct {
    const char *message;
    Edits edits;
} Guess;

typedef VEC(Guess) Guesses;

/* The likeliest come first. All are in `file`, and refer to its lines as they are now. */
Guesses edits_guess(Arena *arena, const SourceFile *file, const Kernel *kernel, const Finding *finding);
Text edits_apply(Arena *arena, const SourceFile *file, const Edits *edits);
/* The "edits" of a fix, in the order of their lines. */
json_t *edits_json(Arena *arena, const SourceFile *file, const Edits *edits);
