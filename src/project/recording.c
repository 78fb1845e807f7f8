#include "project/recording.h"

#include <stdlib.h>
#include <string.h>

#include "project/commands.h"
#include "project/digest.h"
#include "project/files.h"

typedef struct {
    Arena *arena;
    const char *folder;
    Recording *recording;
    json_t *programs; /* by id: its "kernel_file" and "compiler_flags" */
    json_t *launches, *seen;
} Converter;

/* The log spells any bytes in hexadecimal, so that the layer needs no library to write them. */
static const char *decoded(Arena *arena, const json_t *record, const char *key)
{
    const char *digits = json_get_text(record, key);
    char *text = arena_alloc(arena, strlen(digits) / 2 + 1);
    for (size_t i = 0; digits[2 * i] && digits[2 * i + 1]; i++)
        text[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, nullptr, 16);
    return text;
}

static const char *quoted(Arena *arena, const char *word)
{
    char *text = arena_alloc(arena, 2 * strlen(word) + 1), *next = text;
    for (; *word; word++) {
        if (strchr(" \"'\\", *word))
            *next++ = '\\';
        *next++ = *word;
    }
    return text;
}

static const char *add_program(Converter *converter, const json_t *record)
{
    Arena *arena = converter->arena;
    const char *source = decoded(arena, record, "source"), *folder = decoded(arena, record, "folder");
    const char *name = arena_printf(arena, "program-%.12s.cl", digest_of_text(arena, (Text){source, strlen(source)}));
    Strings words = split_words(arena, decoded(arena, record, "options"));
    if (strstr(source, "include")) /* drivers look in the working folder too */
        VEC_PUSH(arena, words, "-I.");
    Translation translation = {};
    const char *error = commands_translate(arena, words, folder, &translation);
    VEC_EACH (flag, translation.flags)
        *flag = quoted(arena, *flag);
    json_put(converter->programs, json_get_text(record, "id"),
             json_pack("{ss so}", "kernel_file", name, "compiler_flags",
                       json_text(strings_join(arena, translation.flags, " "))));
    return error ? error : files_write(arena, arena_printf(arena, "%s/%s", converter->folder, name), source);
}

static void add_launch(Converter *converter, json_t *record)
{
    Arena *arena = converter->arena;
    json_t *program = json_object_get(converter->programs, json_get_text(record, "program"));
    const char *omission = program ? json_get_text(record, "omission") : "its program was not built from source";
    if (*omission) {
        strings_add_once(
            arena, &converter->recording->omissions,
            arena_printf(arena, "a launch of `%s` was left out: %s", json_get_text(record, "entry_point"), omission));
        return;
    }
    json_object_del(record, "program");
    json_object_update(record, program);
    const char *digest = digest_of_json(arena, record);
    if (!json_object_get(converter->seen, digest))
        json_array_append(converter->launches, record);
    json_put(converter->seen, digest, json_true());
}

static const char *read_log(Converter *converter, const char *log)
{
    Text text;
    const char *error = files_read_text(converter->arena, log, &text);
    for (const char *line = text.bytes; !error && *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        json_t *record = json_loadb(line, length, 0, nullptr);
        if (!record)
            strings_add_once(converter->arena, &converter->recording->omissions,
                             "a record was cut short, and was left out");
        else if (json_object_get(record, "source"))
            error = add_program(converter, record);
        else
            add_launch(converter, record);
        json_decref(record);
        line += length;
    }
    return error;
}

const char *recording_convert(Arena *arena, const char *log, const char *folder, Recording *recording)
{
    Converter converter = {arena, folder, recording, json_object(), json_array(), json_object()};
    const char *error = read_log(&converter, log);
    recording->path = arena_printf(arena, "%s/launches.json", folder);
    recording->count = json_array_size(converter.launches);
    if (!error && !recording->count)
        error = "no launch was recorded: the program made none, or its OpenCL loader has no layers";
    char *text = error ? nullptr : json_dumps(converter.launches, JSON_INDENT(1));
    if (text)
        error = files_write(arena, recording->path, arena_printf(arena, "%s\n", text));
    free(text);
    json_decref(converter.programs);
    json_decref(converter.launches);
    json_decref(converter.seen);
    return error;
}
