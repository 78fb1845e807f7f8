#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "frontend/ptx.h"

typedef struct {
    Arena *arena;
    const char *at;
} Reader;

static char peek(Reader *reader)
{
    for (;;) {
        const char *at = reader->at + strspn(reader->at, " \t\r\n");
        const char *end = starts_with(at, "/*") ? strstr(at + 2, "*/") : nullptr;
        reader->at = end ? end + 2 : starts_with(at, "//") ? at + strcspn(at, "\n") : at;
        if (reader->at == at)
            return *at;
    }
}

static bool accept(Reader *reader, char token)
{
    bool found = peek(reader) == token;
    reader->at += found;
    return found;
}

/* A name, a number or an opcode; "" if there is none. LLVM's `${1:x}` becomes `$1`, and its `${:uid}` just `$`. */
static const char *read_word(Reader *reader)
{
    char word[128];
    size_t length = 0;
    if (accept(reader, '-'))
        word[length++] = '-';
    peek(reader);
    for (const char *at = reader->at; length + 8 < sizeof word; reader->at = at) {
        if (starts_with(at, "${") && strchr(at, '}')) {
            size_t digits = strspn(at + 2, "0123456789");
            length += snprintf(word + length, 8, "$%.*s", (int)(digits < 6 ? digits : 6), at + 2);
            at = strchr(at, '}') + 1;
        } else if (starts_with(at, "::")) {
            word[length++] = *at++;
            word[length++] = *at++;
        } else if (isalnum((unsigned char)*at) || (*at && strchr("_$%.<>", *at))) {
            word[length++] = *at++;
        } else {
            break;
        }
    }
    return arena_strndup(reader->arena, word, length);
}

static bool read_part(Reader *reader, PtxOperand *operand)
{
    const char *word = read_word(reader);
    VEC_PUSH(reader->arena, operand->parts, word);
    return *word;
}

/* Each term after the first is a number, or an operand of the statement that stands for one. */
static bool read_address(Reader *reader, PtxOperand *operand)
{
    operand->is_address = true;
    do
        if (!read_part(reader, operand))
            return false;
    while (accept(reader, '+') || peek(reader) == '-');
    return accept(reader, ']');
}

static bool read_operand(Reader *reader, PtxOperand *operand)
{
    if (accept(reader, '['))
        return read_address(reader, operand);
    operand->is_negated = accept(reader, '!');
    operand->is_vector = accept(reader, '{');
    do
        if (!read_part(reader, operand))
            return false;
    while (accept(reader, operand->is_vector ? ',' : '|'));
    return !operand->is_vector || accept(reader, '}');
}

static void split_opcode(Reader *reader, PtxStatement *statement)
{
    while (peek(reader) == '.')
        statement->text = arena_printf(reader->arena, "%s%s", statement->text, read_word(reader));
    for (const char *at = statement->text; *at;) {
        at += *at == '.';
        size_t length = strcspn(at, ".");
        VEC_PUSH(reader->arena, statement->words, arena_strndup(reader->arena, at, length));
        at += length;
    }
}

static bool read_statement(Reader *reader, PtxStatement *statement)
{
    if (peek(reader) == '{' || peek(reader) == '}') {
        statement->kind = *reader->at++ == '{' ? PTX_OPEN_SCOPE : PTX_CLOSE_SCOPE;
        return true;
    }
    if (accept(reader, '@') && !read_operand(reader, &statement->guard))
        return false;
    statement->text = read_word(reader);
    if (!*statement->text)
        return false;
    if (accept(reader, ':')) {
        statement->kind = PTX_LABEL;
        return true;
    }
    split_opcode(reader, statement);
    if (strcmp(statement->text, ".pragma") == 0)
        reader->at += strcspn(reader->at, ";");
    for (bool more = peek(reader) && peek(reader) != ';'; more; more = accept(reader, ',')) {
        PtxOperand operand = {};
        if (!read_operand(reader, &operand))
            return false;
        VEC_PUSH(reader->arena, statement->operands, operand);
    }
    return accept(reader, ';') || !peek(reader);
}

bool ptx_parse(Arena *arena, const char *text, PtxStatements *statements)
{
    Reader reader = {arena, text};
    while (peek(&reader)) {
        if (accept(&reader, ';'))
            continue;
        PtxStatement statement = {};
        bool understood = read_statement(&reader, &statement);
        VEC_PUSH(arena, *statements, statement);
        if (!understood)
            return false;
    }
    return true;
}
