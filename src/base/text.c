#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPLACEMENT = 0xFFFD, FIRST_READ = 16 << 10 };
static const char replacement_utf8[] = "\xEF\xBF\xBD";

bool text_read(Arena *arena, int descriptor, size_t limit, Text *text)
{
    size_t capacity = FIRST_READ, length = 0;
    char *bytes = arena_alloc(arena, capacity + 1);
    for (ssize_t got; (got = read(descriptor, bytes + length, capacity - length)) != 0;) {
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return false;
        length += (size_t)got;
        if (length > limit) {
            errno = EFBIG;
            return false;
        }
        if (length == capacity) {
            capacity *= 2;
            bytes = memcpy(arena_alloc(arena, capacity + 1), bytes, length);
        }
    }
    *text = (Text){bytes, length};
    return true;
}

bool text_read_file(Arena *arena, const char *path, size_t limit, Text *text)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool complete = text_read(arena, descriptor, limit, text);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return complete;
}

bool text_read_operand(Arena *arena, const char *path, size_t limit, Text *text)
{
    return strcmp(path, "-") == 0 ? text_read(arena, STDIN_FILENO, limit, text)
                                  : text_read_file(arena, path, limit, text);
}

uint32_t text_next(const char **cursor, const char *end)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    int extra = (bytes[0] >= 0xC0) + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (!extra || bytes[0] > 0xF4 || extra > end - *cursor)
        return REPLACEMENT;
    uint32_t code = bytes[0] & (0x3FU >> extra);
    for (int i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    if (code < least[extra] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return REPLACEMENT;
    *cursor += extra;
    return code;
}

size_t text_count(const char *bytes, size_t length)
{
    size_t count = 0;
    for (const char *end = bytes + length; bytes < end; count++)
        text_next(&bytes, end);
    return count;
}

char *text_to_utf8(Arena *arena, const char *bytes, size_t length)
{
    char *valid = arena_alloc(arena, 3 * length + 1), *next = valid;
    for (const char *end = bytes + length; bytes < end;) {
        const char *start = bytes;
        uint32_t code = text_next(&bytes, end);
        if (code == REPLACEMENT || code == 0)
            next = stpcpy(next, replacement_utf8);
        else
            next = mempcpy(next, start, (size_t)(bytes - start));
    }
    return valid;
}

bool text_is_control(uint32_t code)
{
    bool bidirectional = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || bidirectional;
}

void text_print(FILE *out, const char *text)
{
    const char *unwritten = text;
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        uint32_t code = text_next(&text, end);
        if (code != '\t' && code != REPLACEMENT && !text_is_control(code))
            continue;
        fwrite(unwritten, 1, (size_t)(start - unwritten), out);
        fputs(code == '\t' ? " " : replacement_utf8, out);
        unwritten = text;
    }
    fputs(unwritten, out);
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_in_name(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

const char *text_join(Arena *arena, const char *list, const char *separator, const char *item)
{
    return list ? arena_printf(arena, "%s%s%s", list, separator, item) : item;
}

const char *text_plural(Arena *arena, uint64_t count, const char *noun)
{
    const char *ending = noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return arena_printf(arena, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : ending);
}

Strings split_words(Arena *arena, const char *text)
{
    Strings words = {};
    char *next = arena_alloc(arena, strlen(text) + 1);
    while (*(text += strspn(text, " \t\r\n"))) {
        VEC_PUSH(arena, words, next);
        for (char quote = 0; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
            if (*text == '\\' && text[1] && strchr(" \"'\\", text[1]))
                *next++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                *next++ = *text;
        }
        next++;
    }
    return words;
}

bool words_match(const char *patterns, const char *word)
{
    for (const char *pattern = patterns;; pattern++) {
        const char *rest = word;
        for (; *rest && *pattern == *rest; rest++)
            pattern++;
        if (*pattern == '*' || (!*rest && (*pattern == ' ' || !*pattern)))
            return true;
        pattern = strchr(pattern, ' ');
        if (!pattern)
            return false;
    }
}

bool parse_decimal(const char *text, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

Strings split_list(Arena *arena, const char *text, const char *separators)
{
    Strings pieces = {};
    char *rest = arena_strdup(arena, text);
    for (char *piece; (piece = strsep(&rest, separators));) {
        piece += strspn(piece, " \t");
        for (char *end = piece + strlen(piece); end > piece && isspace((unsigned char)end[-1]);)
            *--end = 0;
        VEC_PUSH(arena, pieces, piece);
    }
    return pieces;
}
