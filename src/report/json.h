/* Conveniences over Jansson. A report is built as JSON, and every other format is drawn from that. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* A string of any bytes, with U+FFFD for what is not UTF-8. nullptr gives nullptr, which json_put leaves out. */
json_t *json_text(const char *bytes);
json_t *json_texts(const Strings *strings);
json_t *json_triple(const uint64_t values[3]);
/* 64 bits as "0x...", since JSON's numbers do not carry them to every reader. */
json_t *json_bits(uint64_t bits);
/* Takes over `value`, and does nothing if it is nullptr. */
void json_put(json_t *object, const char *key, json_t *value);
/* To standard output, indented and in ASCII, with a line end. */
void json_print(const json_t *value);

/* A member that is missing, or of another type, reads as "" or 0. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
bool json_has_text(const json_t *object, const char *key, const char *text);

/* `item` is each element of `array` in turn, and `item_index` its place. A nullptr array is empty. */
#define JSON_EACH(item, array)                                                                                 \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                               \
        for (json_t *item##_all = (json_t *)(array), *item; (item = json_array_get(item##_all, item##_index)); \
             item##_index++)
