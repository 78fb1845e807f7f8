/* Rewrites what nvcc reads and Clang does not, so that it means the same. Unlike a repair, this loses nothing. */
#include <ctype.h>
#include <string.h>

#include "frontend/compile/repair.h"

static void rewrite(Spot spot, const Diagnostic *error, uint32_t start, uint32_t end, const char *text)
{
    VEC_PUSH(spot.round->arena, spot.round->edits,
             (Edit){spot.draft, start, end, text, STAGE_SPELLING, .error = error});
}

/* nvcc takes `%laneid` in an asm string for a register, where Clang wants `%%laneid`. */
static void escape_registers(Spot spot, const Diagnostic *error)
{
    const Token *token = &spot.outline->tokens.items[spot.token];
    for (uint32_t at = token->start; at < token->end; at++) {
        const char *text = spot.outline->text + at;
        if (text[0] == '%' && isalpha((unsigned char)text[1]))
            rewrite(spot, error, at, at + 1, "%%");
        at += text[0] == '%';
    }
}

/* nvcc needs no comma between the operands of an asm statement. */
static void separate_operands(Spot spot, const Diagnostic *error)
{
    const Token *token = &spot.outline->tokens.items[spot.token];
    if (token->parent > 1 && token_is(spot.outline, spot.token - 1, ")") &&
        token_is(spot.outline, spot.token + 1, "(") &&
        token_is(spot.outline, token->parent - 1, "asm __asm __asm__ volatile __volatile__"))
        rewrite(spot, error, token[-1].start, token[-1].end, "),");
}

/* CUDA 13 dropped these, and older programs still read them. Spare members are just as unknown after a query. */
static void replace_property(Spot spot, const Diagnostic *error)
{
    static const char *const dropped[] = {"clockRate",
                                          "memoryClockRate",
                                          "deviceOverlap",
                                          "kernelExecTimeoutEnabled",
                                          "computeMode",
                                          "maxTexture1DLinear",
                                          "singleToDoublePrecisionPerfRatio",
                                          "cooperativeMultiDeviceLaunch"};
    const Token *token = &spot.outline->tokens.items[spot.token];
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        if (strstr(error->message, "in 'cudaDeviceProp'") && token_is(spot.outline, spot.token, dropped[i]))
            rewrite(spot, error, token->start, token->end, arena_printf(spot.round->arena, "reserved[%zu]", i));
}

/* The declaration around a name, with its semicolon, if it is of shared variables that have no initialiser. */
static Span bare_shared_declaration(const Outline *outline, uint32_t name)
{
    Span span = {name, name};
    while (span.first > 1 && !token_is(outline, span.first - 1, "; { }"))
        span.first--;
    while (token_is_name(outline, span.last) || token_is(outline, span.last, "[ , *"))
        span.last = token_after(outline, span.last);
    bool is_bare = token_is(outline, span.last, ";") && span_find(outline, span, "__shared__") &&
                   !span_find(outline, span, "extern =");
    return is_bare ? span : (Span){};
}

/* nvcc never runs the constructor of a shared variable, where Clang insists on one that does nothing. So the
 * declaration becomes a typedef, from which prelude/unbuilt.h makes the variable. */
static void skip_constructor(Spot spot, const Diagnostic *error)
{
    Arena *arena = spot.round->arena;
    const Outline *outline = spot.outline;
    const Token *tokens = outline->tokens.items;
    Span span = bare_shared_declaration(outline, spot.token);
    const char *storage = "";
    for (uint32_t at = span.first, next; at && at < span.last; at = next) {
        next = token_is(outline, at, "<") ? token_after_angles(outline, at) : token_after(outline, at);
        next += next == at;
        const char *word = span_text(arena, outline, (Span){at, at});
        if (token_is(outline, at, "static __device__ __shared__")) {
            rewrite(spot, error, tokens[at].start, tokens[at].end, strcmp(word, "__shared__") == 0 ? "typedef" : "");
        } else if (token_is(outline, at, "alignas")) {
            next = token_after(outline, at + 1);
            rewrite(spot, error, tokens[at].start, tokens[at].end, "__align__");
        } else if (token_is_name(outline, at) && token_is(outline, at + 1, "[ , ;")) {
            rewrite(spot, error, tokens[at].start, tokens[at].end, arena_printf(arena, "__gp_type_%s", word));
            storage = arena_printf(arena, "%s __GP_UNBUILT(%s)", storage, word);
        }
    }
    if (span.first)
        rewrite(spot, error, tokens[span.last].start, tokens[span.last].end, arena_printf(arena, ";%s", storage));
}

static const struct {
    const char *message; /* how the error starts */
    bool is_in_string;
    void (*respell)(Spot spot, const Diagnostic *error);
} SPELLINGS[] = {
    {"invalid % escape", true, escape_registers},
    {"expected ')'", true, separate_operands},
    {"no member named", false, replace_property},
    {"initialization is not supported for __shared__", false, skip_constructor},
    {"no matching constructor for initialization", false, skip_constructor},
};

bool respell(Round *round, const Diagnostic *error)
{
    uint32_t count = round->edits.count;
    VEC_EACH (mention, error->mentions) {
        Spot spot = mention->kind <= MENTION_MACRO ? spot_of(round, mention) : (Spot){};
        bool is_in_string = spot.draft && spot.outline->text[spot.outline->tokens.items[spot.token].end - 1] == '"';
        for (size_t i = 0; spot.draft && i < COUNT_OF(SPELLINGS); i++)
            if (starts_with(error->message, SPELLINGS[i].message) && SPELLINGS[i].is_in_string == is_in_string)
                SPELLINGS[i].respell(spot, error);
    }
    return round->edits.count > count;
}
