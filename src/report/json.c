#include "report/json.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

json_t *json_text(const char *bytes)
{
    json_t *string = json_string(bytes);
    if (string || !bytes)
        return string;
    Arena scratch = {};
    string = json_string(text_to_utf8(&scratch, bytes, strlen(bytes)));
    arena_free(&scratch);
    return string;
}

json_t *json_texts(const Strings *strings)
{
    json_t *array = json_array();
    VEC_EACH (string, *strings)
        json_array_append_new(array, json_text(*string));
    return array;
}

json_t *json_triple(const uint64_t values[3])
{
    return json_pack("[III]", (json_int_t)values[0], (json_int_t)values[1], (json_int_t)values[2]);
}

json_t *json_bits(uint64_t bits)
{
    return json_sprintf("0x%" PRIx64, bits);
}

void json_put(json_t *object, const char *key, json_t *value)
{
    if (value)
        json_object_set_new(object, key, value);
}

const char *json_get_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_has_text(const json_t *object, const char *key, const char *text)
{
    return strcmp(json_get_text(object, key), text) == 0;
}

void json_print(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    putchar('\n');
}
