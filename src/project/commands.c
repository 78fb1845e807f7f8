#include "project/commands.h"

#include <string.h>
#include <sys/stat.h>

#include "frontend/compile/spelling.h"
#include "project/files.h"
#include "report/json.h"

enum { MOST_OPTION_FILES = 100 };

typedef struct {
    Arena *arena;
    const char *folder;
    Translation *translation;
    bool is_nvcc; /* whose lists have commas */
    uint32_t option_files;
} Translator;

/* As nvcc splits a value: at each comma that no backslash, quote or bracket protects. */
static Strings split_commas(const Translator *translator, const char *value)
{
    Strings items = {};
    char *next = arena_alloc(translator->arena, strlen(value) + 1);
    VEC_PUSH(translator->arena, items, next);
    bool quoted = false;
    for (int depth = 0; *value; value++) {
        quoted ^= *value == '"';
        depth += (*value == '(') - (*value == ')');
        if (translator->is_nvcc && *value == '\\' && value[1] == ',')
            *next++ = *++value;
        else if (translator->is_nvcc && *value == ',' && !quoted && !depth)
            VEC_PUSH(translator->arena, items, ++next);
        else
            *next++ = *value;
    }
    return items;
}

static const char *translate_words(Translator *translator, Strings words);

static const char *read_option_file(Translator *translator, const char *name)
{
    Arena *arena = translator->arena;
    Text text;
    if (++translator->option_files > MOST_OPTION_FILES)
        return arena_printf(arena, "the options file %s includes itself, or there are too many", name);
    const char *error = files_read_text(arena, path_absolute(arena, translator->folder, name), &text);
    return error ? error : translate_words(translator, split_words(arena, text.bytes));
}

static void keep_item(Translator *translator, FlagKind kind, const char *item)
{
    const char *path = flag_is_macro(kind) ? item : path_absolute(translator->arena, translator->folder, item);
    struct stat status;
    /* A forced include that is not in the folder is looked for on the include path. */
    if (kind == FLAG_FORCED_INCLUDE && stat(path, &status) != 0 && !strchr("-@", *item))
        path = item;
    flag_write(translator->arena, &translator->translation->flags,
               (Flag){kind == FLAG_QUOTE_FOLDER ? FLAG_FOLDER : kind, .value = path});
}

static const char *translate_flag(Translator *translator, Flag flag)
{
    Arena *arena = translator->arena;
    Translation *translation = translator->translation;
    Strings items = split_commas(translator, flag.value);
    const char *error = nullptr;
    if (flag_is_folder(flag.kind) || flag_is_macro(flag.kind) || flag.kind == FLAG_FORCED_INCLUDE) {
        VEC_EACH (item, items)
            if (**item)
                keep_item(translator, flag.kind, *item);
    } else if (flag_shapes_source(flag.kind)) {
        flag.value = starts_with(flag.value, "arch=") ? items.items[0] + strlen("arch=") : flag.value;
        flag_write(arena, &translation->flags, flag);
    } else if (flag.kind == FLAG_OPTIONS_FILE) {
        for (uint32_t i = 0; i < items.count && !error; i++)
            error = read_option_file(translator, items.items[i]);
    } else if (flag.kind == FLAG_HOST_OPTIONS) {
        error = translate_words(translator, split_words(arena, strings_join(arena, items, " ")));
    } else if (flag.kind == FLAG_LANGUAGE) {
        translation->is_cuda |= starts_with(flag.value, "cu");
    } else if (flag.word[0] == '@') {
        error = read_option_file(translator, flag.word + 1);
    } else if (flag.kind == FLAG_OTHER) {
        VEC_PUSH(arena, translation->others, flag.word);
    }
    return error;
}

static const char *translate_words(Translator *translator, Strings words)
{
    FlagList flags = flags_read(translator->arena, words);
    VEC_EACH (flag, flags) {
        const char *error = flag->value ? translate_flag(translator, *flag)
                                        : arena_printf(translator->arena, "%s needs a value", flag->word);
        if (error)
            return error;
    }
    return nullptr;
}

const char *commands_translate(Arena *arena, Strings words, const char *folder, Translation *translation)
{
    Translator translator = {.arena = arena, .folder = folder, .translation = translation};
    for (uint32_t i = 0; i < words.count && words.items[i][0] != '-'; i++)
        translator.is_nvcc |= strstr(words.items[i], "nvcc") != nullptr;
    return translate_words(&translator, words);
}

static const char *read_entry(Arena *arena, const json_t *entry, const char *home, json_t *seen, BuildEntries *entries)
{
    const char *file = json_get_text(entry, "file"), *extension = strrchr(file, '.');
    Strings words = split_words(arena, json_get_text(entry, "command"));
    if (json_array_size(json_object_get(entry, "arguments")))
        words = (Strings){};
    JSON_EACH (word, json_object_get(entry, "arguments"))
        VEC_PUSH(arena, words, arena_strdup(arena, json_is_string(word) ? json_string_value(word) : ""));
    if (!*file || !words.count)
        return "expected a `file`, and a `command` or `arguments`";
    const char *folder = path_absolute(arena, home, json_get_text(entry, "directory"));
    Translation translation = {};
    const char *error = commands_translate(arena, words, folder, &translation);
    if (!translation.is_cuda && (!extension || strcmp(extension, ".cu") != 0))
        return nullptr;
    BuildEntry found = {path_absolute(arena, folder, arena_strdup(arena, file)), translation.flags};
    const char *key = arena_printf(arena, "%s\n%s", found.path, strings_join(arena, found.flags, "\n"));
    if (!error && !json_object_get(seen, key))
        VEC_PUSH(arena, *entries, found);
    json_object_set_new_nocheck(seen, key, json_true());
    return error;
}

const char *commands_read_database(Arena *arena, const char *path, BuildEntries *entries)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        path = arena_printf(arena, "%s/compile_commands.json", path);
    json_t *database;
    JsonFailure failure = files_read_json(arena, path, 0, &database);
    if (!failure.was_read)
        return arena_printf(arena, "%s; CMake writes that file with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                            failure.message);
    json_t *seen = json_object();
    const char *error = failure.message;
    if (!error && !json_is_array(database))
        error = arena_printf(arena, "%s: expected an array of commands", path);
    const char *home = path_folder(arena, path_absolute(arena, nullptr, path));
    JSON_EACH (entry, database) {
        const char *fault = error ? nullptr : read_entry(arena, entry, home, seen, entries);
        if (fault)
            error = arena_printf(arena, "%s: entry %zu: %s", path, entry_index + 1, fault);
    }
    json_decref(database);
    json_decref(seen);
    return error;
}
