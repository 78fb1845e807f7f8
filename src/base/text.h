/* Users' bytes as text: read from a file, made into valid UTF-8, and made safe for a terminal. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

typedef struct {
    const char *bytes; /* followed by a NUL where it is a whole file */
    size_t length;
} Text;

/* Reads to the end. False, with errno set, on an error or (EFBIG) past `limit` bytes. */
bool text_read(Arena *arena, int descriptor, size_t limit, Text *text);
bool text_read_file(Arena *arena, const char *path, size_t limit, Text *text);
/* As text_read_file, where `-` is standard input. */
bool text_read_operand(Arena *arena, const char *path, size_t limit, Text *text);

/* The code point at *cursor, which moves past it. A byte that starts no valid UTF-8 sequence is one U+FFFD. */
uint32_t text_next(const char **cursor, const char *end);
/* The code points in the first `length` bytes, counted as text_next does. */
size_t text_count(const char *bytes, size_t length);
/* Valid UTF-8 with no NUL, and with the same number of code points. */
char *text_to_utf8(Arena *arena, const char *bytes, size_t length);

/* Whether a terminal would act on this code point, or reorder the line for it, rather than show it. */
bool text_is_control(uint32_t code);
/* Prints each control character, line ends too, as U+FFFD. */
void text_print(FILE *out, const char *text);

bool starts_with(const char *text, const char *prefix);
/* Whether an identifier may hold this byte. */
bool text_in_name(char byte);

/* `list` and `item` with `separator` between them. A nullptr list is empty. */
const char *text_join(Arena *arena, const char *list, const char *separator, const char *item);
/* "1 barrier", "2 barriers", "3 accesses". */
const char *text_plural(Arena *arena, uint64_t count, const char *noun);
/* The words of a string of compiler flags, in which quotes and backslashes protect blanks. */
Strings split_words(Arena *arena, const char *text);

/* Whether `word` is among `patterns`, which spaces separate. One that ends in `*` matches as a prefix. */
bool words_match(const char *patterns, const char *word);

/* Whether all of `text` is a decimal number that fits. */
bool parse_decimal(const char *text, uint64_t *value);
/* The pieces of `text` between any of `separators`, without the blanks around them. Empty pieces stay. */
Strings split_list(Arena *arena, const char *text, const char *separators);
