/* The tokens, brackets and declarations of C++ source that has not been preprocessed. Macros can mislead it, so nothing
 * that a verdict rests on may trust it. */
#pragma once

#include "base/text.h"

typedef struct {
    uint32_t start, end; /* in bytes */
    uint32_t line;
    uint32_t parent;      /* the bracket that is open around it, or 0 */
    uint32_t partner;     /* of a bracket; or 0 */
    uint32_t declaration; /* the innermost around it, by its place in the outline */
} Token;

/* Tokens, both included. `first` is 0 if there are none. */
typedef struct {
    uint32_t first, last;
} Span;

typedef enum { WITHIN_NAMESPACE, WITHIN_CLASS } Within;

typedef struct {
    Span span;
    Within within;
    uint32_t parameters; /* the `(` of a function, or of a macro's arguments; or 0 */
    uint32_t body;       /* the `{` of a function; or 0 */
} Declaration;

/* The first and the last token are empty, and are no part of the source. */
typedef struct {
    const char *text;
    VEC(Token) tokens;
    VEC(uint32_t) line_starts;
    VEC(Declaration) declarations; /* the first is empty */
} Outline;

/* Directives are left out. */
Outline outline_of(Arena *arena, Text text);
/* The body of the macro whose definition goes through `offset`. */
Outline outline_of_macro(Arena *arena, Text text, uint32_t offset);

/* In the outline of a whole text. Past the end if that has no such place. */
uint32_t offset_of(const Outline *outline, uint32_t line, uint32_t column);
/* The token that holds `offset`, or else the one before it. */
uint32_t token_at(const Outline *outline, uint32_t offset);
/* Spaces separate the `words`. */
bool token_is(const Outline *outline, uint32_t token, const char *words);
bool token_is_name(const Outline *outline, uint32_t token);
/* The token after this one, or after its partner if it opens a bracket. */
uint32_t token_after(const Outline *outline, uint32_t token);
/* The token after the `<...>` that starts at this one; else this one. */
uint32_t token_after_angles(const Outline *outline, uint32_t token);
const char *span_text(Arena *arena, const Outline *outline, Span span);
/* The first token of `span` that is one of `words`, or 0. */
uint32_t span_find(const Outline *outline, Span span, const char *words);

/* The innermost declaration around a token that is not itself in a function. */
Declaration outline_declaration(const Outline *outline, uint32_t token);
/* The innermost statement around a token of a function's body, without the labels and conditions that lead to it. Of
 * a token in a condition, its keyword and parentheses. */
Span outline_statement(const Outline *outline, uint32_t token);
