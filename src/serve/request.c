#include "serve/request.h"

#include <string.h>

#include "report/json.h"
#include "report/words.h"

enum { LONGEST_WORD = 100, MOST_VALUES = 64 };
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static bool made_of(const char *text, const char *alphabet)
{
    return text && *text && strlen(text) <= LONGEST_WORD && !text[strspn(text, alphabet)];
}

static const char *read_sizes(Arena *arena, const char *key, const json_t *sizes, Request *request)
{
    const char *list = nullptr;
    bool valid = json_array_size(sizes) >= 1 && json_array_size(sizes) <= 3;
    for (size_t i = 0; i < json_array_size(sizes) && valid; i++) {
        const json_t *size = json_array_get(sizes, i);
        json_int_t value = json_integer_value(size);
        valid = json_is_null(size) || (value >= 1 && value <= UINT32_MAX);
        list = text_join(arena, list, ",", value ? arena_printf(arena, "%lld", (long long)value) : "*");
    }
    if (!valid)
        return arena_printf(arena, "`%s` must be an array of one to three sizes, each from 1 to %u, or null for any",
                            key, UINT32_MAX);
    VEC_PUSH(arena, request->arguments, arena_printf(arena, "--%s=%s", key, list));
    return nullptr;
}

static const char *value_text(Arena *arena, const json_t *value)
{
    if (json_is_integer(value))
        return arena_printf(arena, "%lld", (long long)json_integer_value(value));
    if (json_is_real(value))
        return arena_printf(arena, "%.17g", json_real_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_string_value(value);
}

static const char *read_values(Arena *arena, const char *key, json_t *values, const char *kernel, Request *request)
{
    if (!json_is_object(values) || json_object_size(values) > MOST_VALUES)
        return arena_printf(arena, "`%s` must be an object of at most %d names and their numbers", key, MOST_VALUES);
    const char *flag = strcmp(key, "arguments") == 0 ? "--kernel-args" : "--kernel-arrays";
    const char *name;
    json_t *member;
    json_object_foreach (values, name, member) {
        const char *value = value_text(arena, member);
        if (!made_of(name, LETTERS DIGITS ".[]") || !made_of(value, LETTERS DIGITS ".+-"))
            return arena_printf(arena, "`%s` must map names to numbers", key);
        VEC_PUSH(arena, request->arguments, arena_printf(arena, "%s=%s,%s=%s", flag, kernel, name, value));
    }
    return nullptr;
}

static const char *read_member(Arena *arena, const char *key, json_t *value, const char *kernel, Request *request)
{
    if (strcmp(key, "local_size") == 0 || strcmp(key, "num_groups") == 0 || strcmp(key, "global_size") == 0)
        return json_is_null(value) ? nullptr : read_sizes(arena, key, value, request);
    if (strcmp(key, "arguments") == 0 || strcmp(key, "buffer_bytes") == 0)
        return read_values(arena, key, value, kernel, request);
    if (strcmp(key, "kernel") == 0) {
        VEC_PUSH(arena, request->arguments, arena_printf(arena, "--kernel=%s", kernel));
        return made_of(json_string_value(value), LETTERS DIGITS ":") ? nullptr : "`kernel` must be a kernel's name";
    }
    if (strcmp(key, "fixes") == 0 && request->action == ACTION_CHECK) {
        VEC_PUSH(arena, request->arguments, json_is_true(value) ? "--fixes=always" : "--fixes=never");
        return json_is_boolean(value) ? nullptr : "`fixes` must be true or false";
    }
    if (strcmp(key, "language") == 0 || strcmp(key, "source") == 0)
        return nullptr;
    return arena_printf(arena, "unknown key `%.*s`", LONGEST_WORD, key);
}

static void add_fixed_arguments(Arena *arena, const Words *words, Request *request)
{
    static const char *const commands[][3] = {[ACTION_CHECK] = {"verify", "--fixes=always", "--timeout=8"},
                                              [ACTION_ADVISE] = {"advise", "--registers=0"}};
    for (size_t i = 0; i < COUNT_OF(commands[0]) && commands[request->action][i]; i++)
        VEC_PUSH(arena, request->arguments, commands[request->action][i]);
    const char *common[] = {"--format=json", "-j1", arena_printf(arena, "--language=%s", words->name),
                            arena_printf(arena, "--stdin-name=kernel%s", words->extensions[0]), "-"};
    for (size_t i = 0; i < COUNT_OF(common); i++)
        VEC_PUSH(arena, request->arguments, common[i]);
}

static const char *read_request(Arena *arena, json_t *body, Request *request)
{
    const Words *words = words_by_name(json_get_text(body, "language"));
    const json_t *source = json_object_get(body, "source");
    const char *error = nullptr;
    if (!json_is_object(body))
        return "the body must be a JSON object";
    for (size_t i = 0; i < language_count && !words; i++)
        error = text_join(arena, error, ", ", language_words[i].name);
    if (!words)
        return arena_printf(arena, "`language` must be one of %s", error);
    if (!json_is_string(source))
        return "`source` must be a string";
    request->source = (Text){arena_strdup(arena, json_string_value(source)), json_string_length(source)};
    add_fixed_arguments(arena, words, request);
    const char *kernel = json_object_get(body, "kernel") ? json_get_text(body, "kernel") : "*";
    const char *key;
    json_t *member;
    json_object_foreach (body, key, member)
        error = error ? error : read_member(arena, key, member, kernel, request);
    return error;
}

const char *request_parse(Arena *arena, Action action, Text body, Request *request)
{
    *request = (Request){.action = action};
    json_error_t syntax;
    json_t *parsed = json_loadb(body.bytes ? body.bytes : "", body.length, JSON_REJECT_DUPLICATES, &syntax);
    if (!parsed)
        return arena_printf(arena, "the body is not valid JSON: %s, at line %d, column %d", syntax.text, syntax.line,
                            syntax.column);
    const char *error = read_request(arena, parsed, request);
    json_decref(parsed);
    return error;
}
