/* Clang's diagnostics, read from its text. */
#pragma once

#include "base/text.h"

typedef enum {
    MENTION_ITSELF,
    MENTION_MACRO,    /* in the definition of a macro that was expanded; outermost first */
    MENTION_REQUEST,  /* what led to an instantiation; innermost first */
    MENTION_PREVIOUS, /* a declaration that it clashes with */
    MENTION_OTHER,
} MentionKind;

typedef struct {
    MentionKind kind;
    const char *file;
    uint32_t line, column; /* from 1; the column counts bytes */
} Mention;

typedef struct {
    bool is_error;
    const char *message;   /* without colours */
    const char *text;      /* as Clang printed it, with its notes */
    VEC(Mention) mentions; /* empty if it has no place */
} Diagnostic;

typedef VEC(Diagnostic) Diagnostics;

Diagnostics diagnostics_read(Arena *arena, const char *text);
uint32_t diagnostics_error_count(const Diagnostics *diagnostics);
/* The first few errors, for the user. */
const char *diagnostics_show(Arena *arena, const Diagnostics *diagnostics);
