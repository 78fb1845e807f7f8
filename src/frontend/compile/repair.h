/* One round of edits to the user's text, in answer to one compile's errors. */
#pragma once

#include "frontend/compile/clang.h"

/* An error of one stage can cause false ones of the later stages, so a round makes only the edits of its earliest. */
typedef enum { STAGE_SPELLING, STAGE_MACROS, STAGE_DECLARATIONS, STAGE_BODIES } Stage;

typedef struct {
    Draft *draft;
    uint32_t start, end; /* in bytes */
    const char *text;
    Stage stage;
    const Diagnostic *error;
    const char *place;
    const char *function; /* that it removes, or nullptr */
    bool is_for_device;   /* as far as the declaration's head shows */
    bool may_hide_kernel;
} Edit;

typedef struct {
    Compilation *compilation;
    Arena *arena;
    const Diagnostics *diagnostics;
    VEC(Edit) edits;
} Round;

/* Where an error is. */
typedef struct {
    Round *round;
    Draft *draft;
    const Outline *outline;
    uint32_t token;
} Spot;

/* repair.c */
/* Its draft is nullptr if the place is not in the user's code, or is in a directive where none is expected. */
Spot spot_of(Round *round, const Mention *mention);

/* respell.c */
/* False if it has no edit for this error. */
bool respell(Round *round, const Diagnostic *error);
