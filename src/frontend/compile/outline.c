#include "frontend/compile/outline.h"

#include <ctype.h>
#include <string.h>

enum { MAX_WORD = 64 };

static const char CONTROLS[] = "if while for switch catch";
static const char ATTRIBUTES[] = "__attribute__ __align__ alignas __declspec __launch_bounds__ __cluster_dims__ "
                                 "__maxnreg__ decltype noexcept throw requires";

typedef struct {
    Arena *arena;
    Outline outline;
    uint32_t open;
    VEC(uint32_t) conditionals; /* what was open at each #if */
} Lexer;

static bool is_word_character(char c)
{
    return text_in_name(c) || c == '$';
}

static const char *past(const char *at, const char *end, const char *closer, size_t length)
{
    const char *found = memmem(at, end - at, closer, length);
    return found ? found + length : end;
}

static const char *past_raw_string(const char *quote, const char *end)
{
    char closer[MAX_WORD];
    const char *contents = past(quote, end, "(", 1);
    int length = contents - quote - 2 < 16 && contents < end ? (int)(contents - quote - 2) : 0;
    return past(contents, end, closer, snprintf(closer, sizeof closer, ")%.*s\"", length, quote + 1));
}

static const char *past_token(const char *start, const char *end)
{
    const char *at = start + 1;
    if (is_word_character(*start)) {
        while (at < end && (is_word_character(*at) || (*at == '\'' && isdigit((unsigned char)*start))))
            at++;
        return at < end && *at == '"' && at[-1] == 'R' && at - start <= 3 ? past_raw_string(at, end) : at;
    }
    if (*start == '"' || *start == '\'') {
        for (; at < end && *at != *start && *at != '\n'; at++)
            at += *at == '\\' && at + 1 < end;
        return at + (at < end && *at != '\n');
    }
    if (end - start >= 3 && (memcmp(start, "<<<", 3) == 0 || memcmp(start, ">>>", 3) == 0))
        return start + 3;
    bool is_pair = at < end && ((*at == '=' && strchr("=!<>+-*/%&|^", *start)) || (*start == ':' && *at == ':') ||
                                (*start == '-' && *at == '>'));
    return at + is_pair;
}

/* Past a space, a comment or a line's continuation; `at` itself if there is none. */
static const char *past_blank(const char *at, const char *end)
{
    if (end - at >= 2 && at[0] == '/' && at[1] == '*')
        return past(at + 2, end, "*/", 2);
    if (end - at >= 2 && at[0] == '/' && at[1] == '/')
        return (const char *)memchr(at, '\n', end - at) ?: end;
    if (*at == '\\')
        return past(at, end, "\n", 1);
    return at + ((unsigned char)*at <= ' ');
}

static const char *past_directive(const char *at, const char *end)
{
    while (at < end && *at != '\n') {
        const char *next = past_blank(at, end);
        at = next > at ? next : past_token(at, end);
    }
    return at;
}

/* Each branch of a conditional starts with the same brackets open. */
static void follow_conditional(Lexer *lexer, const char *directive)
{
    directive += 1 + strspn(directive + 1, " \t");
    if (starts_with(directive, "if"))
        VEC_PUSH(lexer->arena, lexer->conditionals, lexer->open);
    else if (lexer->conditionals.count && starts_with(directive, "el"))
        lexer->open = lexer->conditionals.items[lexer->conditionals.count - 1];
    else if (lexer->conditionals.count && starts_with(directive, "endif"))
        lexer->conditionals.count--;
}

static void add_token(Lexer *lexer, const char *start, const char *end)
{
    static const char closers[] = ")]}", openers[] = "([{";
    Outline *outline = &lexer->outline;
    uint32_t index = outline->tokens.count;
    Token token = {start - outline->text, end - outline->text, outline->line_starts.count, .parent = lexer->open};
    const char *closer = end > start ? strchr(closers, *start) : nullptr;
    if (closer && lexer->open && outline->text[outline->tokens.items[lexer->open].start] == openers[closer - closers]) {
        token.partner = lexer->open;
        outline->tokens.items[lexer->open].partner = index;
        token.parent = lexer->open = outline->tokens.items[lexer->open].parent;
    } else if (end > start && strchr(openers, *start)) {
        lexer->open = index;
    }
    VEC_PUSH(lexer->arena, outline->tokens, token);
}

static void find_declarations(Arena *arena, Outline *outline);

static Outline lex(Arena *arena, const char *text, const char *at, const char *end, bool has_directives)
{
    Lexer lexer = {.arena = arena, .outline.text = text};
    VEC_PUSH(arena, lexer.outline.line_starts, at - text);
    add_token(&lexer, at, at);
    for (const char *next; at < end; at = next) {
        next = past_blank(at, end);
        if (next == at && *at == '#' && has_directives) {
            follow_conditional(&lexer, at);
            next = past_directive(at, end);
        } else if (next == at) {
            next = past_token(at, end);
            add_token(&lexer, at, next);
        }
        for (; at < next; at++)
            if (*at == '\n')
                VEC_PUSH(arena, lexer.outline.line_starts, at + 1 - text);
    }
    add_token(&lexer, end, end);
    find_declarations(arena, &lexer.outline);
    return lexer.outline;
}

Outline outline_of(Arena *arena, Text text)
{
    return lex(arena, text.bytes, text.bytes, text.bytes + text.length, true);
}

Outline outline_of_macro(Arena *arena, Text text, uint32_t offset)
{
    const char *start = text.bytes + offset, *end = text.bytes + text.length;
    while (start > text.bytes && (start[-1] != '\n' || (start - text.bytes > 2 && memchr(start - 3, '\\', 2))))
        start--;
    end = past_directive(start, end);
    start = past(start, end, "define", strlen("define"));
    while (start < end && past_blank(start, end) > start)
        start = past_blank(start, end);
    start = start < end ? past_token(start, end) : end;
    return lex(arena, text.bytes, start < end && *start == '(' ? past(start, end, ")", 1) : start, end, false);
}

uint32_t offset_of(const Outline *outline, uint32_t line, uint32_t column)
{
    return line && line <= outline->line_starts.count ? outline->line_starts.items[line - 1] + column - 1 : UINT32_MAX;
}

uint32_t token_at(const Outline *outline, uint32_t offset)
{
    uint32_t low = 0, high = outline->tokens.count - 1;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(outline->tokens.items[middle].start <= offset ? &low : &high) = middle;
    }
    return low;
}

bool token_is(const Outline *outline, uint32_t token, const char *words)
{
    if (token >= outline->tokens.count)
        return false;
    const Token *it = &outline->tokens.items[token];
    uint32_t length = it->end - it->start;
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == length && memcmp(words, outline->text + it->start, length) == 0)
            return true;
    }
    return false;
}

bool token_is_name(const Outline *outline, uint32_t token)
{
    if (!token || token + 1 >= outline->tokens.count)
        return false;
    char first = outline->text[outline->tokens.items[token].start];
    return is_word_character(first) && !isdigit((unsigned char)first);
}

uint32_t token_after(const Outline *outline, uint32_t token)
{
    uint32_t partner = outline->tokens.items[token].partner;
    return (partner > token ? partner : token) + 1;
}

const char *span_text(Arena *arena, const Outline *outline, Span span)
{
    Strings words = {};
    for (const Token *token = &outline->tokens.items[span.first]; token <= &outline->tokens.items[span.last]; token++)
        VEC_PUSH(arena, words,
                 arena_printf(arena, "%s%.*s", words.count && token[-1].end < token->start ? " " : "",
                              (int)(token->end - token->start), outline->text + token->start));
    return strings_join(arena, words, "");
}

uint32_t span_find(const Outline *outline, Span span, const char *words)
{
    for (uint32_t token = span.first; token && token <= span.last; token++)
        if (token_is(outline, token, words))
            return token;
    return 0;
}

/* `NAME(...)` at the end of its line, which is taken for a macro that brings its own semicolon. */
static bool is_whole_macro(const Outline *outline, uint32_t token)
{
    const Token *tokens = outline->tokens.items;
    if (!token_is_name(outline, token) || !token_is(outline, token + 1, "(") || token_is(outline, token, ATTRIBUTES))
        return false;
    for (uint32_t at = tokens[token].start; at < tokens[token].end; at++)
        if (islower((unsigned char)outline->text[at]))
            return false;
    uint32_t next = token_after(outline, token + 1);
    return tokens[next].line > tokens[next - 1].line && token_is_name(outline, next);
}

uint32_t token_after_angles(const Outline *outline, uint32_t token)
{
    int depth = 0;
    for (uint32_t at = token;
         token_is(outline, token, "<") && at + 1 < outline->tokens.count && !token_is(outline, at, "; <<<");
         at = token_after(outline, at)) {
        depth += token_is(outline, at, "<") - token_is(outline, at, ">") - 3 * token_is(outline, at, ">>>");
        if (depth <= 0)
            return at + 1;
    }
    return token;
}

/* *scope is the `{` of the namespace or class that it defines, or 0. */
static Declaration read_declaration(const Outline *outline, uint32_t first, uint32_t end, uint32_t *scope)
{
    Declaration declaration = {.span = {first, end - 1}};
    bool has_scope = false, has_value = false, has_initialisers = false;
    *scope = 0;
    if (is_whole_macro(outline, first))
        return (Declaration){.span = {first, token_after(outline, first + 1) - 1}, .parameters = first + 1};
    if (token_is(outline, first, "public private protected"))
        return (Declaration){.span = {first, first + 1}};
    for (uint32_t at = first, next; at < end; at = next) {
        next = token_is(outline, at, "template") ? token_after_angles(outline, at + 1) : token_after(outline, at);
        bool is_block = token_is(outline, at, "{") && next > at + 1 && !has_value, is_last = token_is(outline, at, ";");
        has_scope |= token_is(outline, at, "namespace struct class union") ||
                     (token_is(outline, at, "extern") && token_is(outline, at + 2, "{"));
        has_value |= token_is(outline, at, "=") && !token_is(outline, at - 1, "operator");
        has_initialisers |= declaration.parameters && token_is(outline, at, ":");
        if (token_is(outline, at, "(") && !has_value && !has_initialisers && !token_is(outline, at - 1, ATTRIBUTES))
            declaration.parameters = at;
        if (is_block && declaration.parameters && !(has_initialisers && !token_is(outline, at - 1, ") }"))) {
            declaration.body = at;
            is_last = true;
        } else if (is_block && has_scope && !declaration.parameters && !token_is(outline, first, "enum")) {
            *scope = at;
            is_last = !span_find(outline, (Span){first, at}, "struct class union");
        }
        if (is_last) {
            declaration.span.last = next - 1;
            break;
        }
    }
    return declaration;
}

/* The file, or the inside of a namespace or a class. */
typedef struct {
    uint32_t first, end;
    Within within;
} Region;

static void find_declarations(Arena *arena, Outline *outline)
{
    Token *tokens = outline->tokens.items;
    VEC(Region) waiting = {};
    VEC_PUSH(arena, outline->declarations, (Declaration){});
    VEC_PUSH(arena, waiting, (Region){1, outline->tokens.count - 1, WITHIN_NAMESPACE});
    while (waiting.count) {
        Region region = waiting.items[--waiting.count];
        for (uint32_t at = region.first, scope; at < region.end;) {
            Declaration declaration = read_declaration(outline, at, region.end, &scope);
            declaration.within = region.within;
            bool is_class = span_find(outline, (Span){at, scope}, "struct class union");
            if (scope)
                VEC_PUSH(arena, waiting,
                         (Region){scope + 1, tokens[scope].partner, is_class ? WITHIN_CLASS : WITHIN_NAMESPACE});
            for (; at <= declaration.span.last && at < region.end; at = at == scope ? tokens[at].partner : at + 1)
                tokens[at].declaration = outline->declarations.count;
            VEC_PUSH(arena, outline->declarations, declaration);
        }
    }
}

Declaration outline_declaration(const Outline *outline, uint32_t token)
{
    return outline->declarations.items[outline->tokens.items[token].declaration];
}

/* Whether a `{` holds statements, and not values. */
static bool opens_block(const Outline *outline, uint32_t token)
{
    return token_is(outline, token, "{") && outline->tokens.items[token].partner &&
           (token_is(outline, token - 1, ") ] } ; : else do try const mutable noexcept override final") ||
            (token_is(outline, token - 1, "{") && opens_block(outline, token - 1)));
}

/* The last token of what starts at `at`: a statement, a block, or something that leads to one. */
static uint32_t end_of_part(const Outline *outline, uint32_t at, uint32_t end)
{
    if (token_is(outline, at, "else do try {"))
        return token_after(outline, at) - 1;
    if (token_is(outline, at, CONTROLS) || is_whole_macro(outline, at))
        return token_after(outline, at + 1 + token_is(outline, at + 1, "constexpr")) - 1;
    const char *closer = token_is(outline, at, "case") || token_is(outline, at + 1, ":") ? ":" : ";";
    while (at < end && !token_is(outline, at, closer))
        at = token_after(outline, at);
    return at < end ? at : end - 1;
}

Span outline_statement(const Outline *outline, uint32_t token)
{
    uint32_t block = outline->tokens.items[token].parent;
    while (block && !opens_block(outline, block))
        block = outline->tokens.items[block].parent;
    uint32_t end = block ? outline->tokens.items[block].partner : outline->tokens.count - 1;
    for (uint32_t at = block + 1, last; at < end; at = last + 1) {
        last = end_of_part(outline, at, end);
        if (token <= last)
            return (Span){at, last};
    }
    return (Span){};
}
