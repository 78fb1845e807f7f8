/* Guesses at a small change to the source that would mend a finding. None is shown until it has been verified. */
#pragma once

#include "report/places.h"
#include "verify/verify.h"

typedef enum {
    EFFECT_UNKNOWN,
    EFFECT_ADD_BARRIER,
    EFFECT_DROP_BARRIER,
    EFFECT_ORDER_MORE,
    EFFECT_DEVICE_SCOPE,
    EFFECT_ATOMIC,
    EFFECT_OFF_BY_ONE,
} EffectKind;

/* What an edit is meant to do to the code of its line. */
typedef struct {
    EffectKind kind;
    unsigned spaces;          /* that the barrier is to order */
    uint32_t block_end;       /* the line that closes the block around a new barrier */
    uint32_t loop_body;       /* the first line of that block, if it is a loop's; else 0 */
    uint32_t column, ordinal; /* of a comparison; the second counts those on its line, from 0 */
} Effect;

/* Puts `text` above a line, in its place, or (if `text` is nullptr) takes the line out. */
typedef struct {
    uint32_t line;
    bool replaces;
    const char *text;
    Effect effect;
} Edit;

typedef VEC(Edit) Edits;

typedef struct {
    const char *message;
    Edits edits;
} Guess;

typedef VEC(Guess) Guesses;

/* For each confirmed finding in turn, the likeliest first. All are in `file`, and refer to its lines as they are now.
 */
Guesses edits_guess(Arena *arena, const SourceFile *file, const Kernel *kernel, const Outcome *outcome);
Text edits_apply(Arena *arena, const SourceFile *file, const Edits *edits);
/* The "edits" of a fix, in the order of their lines. */
json_t *edits_json(Arena *arena, const SourceFile *file, const Edits *edits);
