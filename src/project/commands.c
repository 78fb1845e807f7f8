#include "project/commands.h"

#include <string.h>
#include <sys/stat.h>

#include "project/files.h"
#include "report/json.h"

enum { MOST_OPTION_FILES = 100 };

typedef enum { KEEP_PATH, KEEP_FILE, KEEP_MACRO, KEEP_VALUE, READ_FILE, READ_NESTED, READ_LANGUAGE, DROP } Treatment;

/* Each takes a value: after `=`, as the next word, or for a one-letter flag joined to it. */
static const struct {
    const char *spelling, *ours;
    Treatment treatment;
} FLAGS[] = {
    {"--include-path", "-I", KEEP_PATH},
    {"-I", "-I", KEEP_PATH},
    {"--system-include", "-isystem", KEEP_PATH},
    {"-isystem", "-isystem", KEEP_PATH},
    {"-iquote", "-I", KEEP_PATH},
    {"--pre-include", "-include", KEEP_FILE},
    {"-include", "-include", KEEP_FILE},
    {"--define-macro", "-D", KEEP_MACRO},
    {"-D", "-D", KEEP_MACRO},
    {"--undefine-macro", "-U", KEEP_MACRO},
    {"-U", "-U", KEEP_MACRO},
    {"--std", "-std=", KEEP_VALUE},
    {"-std", "-std=", KEEP_VALUE},
    {"-cl-std", "-cl-std=", KEEP_VALUE},
    {"--target-env", "--target-env=", KEEP_VALUE},
    {"--gpu-architecture", "-arch=", KEEP_VALUE},
    {"-arch", "-arch=", KEEP_VALUE},
    {"--generate-code", "-arch=", KEEP_VALUE},
    {"-gencode", "-arch=", KEEP_VALUE},
    {"--cuda-gpu-arch", "-arch=", KEEP_VALUE},
    {"--offload-arch", "-arch=", KEEP_VALUE},
    {"--relocatable-device-code", "-rdc=", KEEP_VALUE},
    {"-rdc", "-rdc=", KEEP_VALUE},
    {"--instantiate", "--instantiate=", KEEP_VALUE},
    {"--options-file", NULL, READ_FILE},
    {"-optf", NULL, READ_FILE},
    {"--compiler-options", NULL, READ_NESTED},
    {"-Xcompiler", NULL, READ_NESTED},
    {"--x", NULL, READ_LANGUAGE},
    {"-x", NULL, READ_LANGUAGE},
    {"-Xptxas", NULL, DROP},
    {"-Xlinker", NULL, DROP},
    {"-Xcudafe", NULL, DROP},
    {"-Xfatbin", NULL, DROP},
    {"-Xclang", NULL, DROP},
};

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
    Strings items = {0};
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

static void keep(Translator *translator, const char *flag, const char *value)
{
    Strings *flags = &translator->translation->flags;
    bool is_separate = strlen(flag) > 2 && !strchr(flag, '=');
    VEC_PUSH(translator->arena, *flags, is_separate ? flag : arena_printf(translator->arena, "%s%s", flag, value));
    if (is_separate)
        VEC_PUSH(translator->arena, *flags, value);
}

static const char *treat(Translator *translator, size_t index, const char *value)
{
    Arena *arena = translator->arena;
    Treatment treatment = FLAGS[index].treatment;
    Strings items = split_commas(translator, value);
    struct stat status;
    translator->translation->is_cuda |= treatment == READ_LANGUAGE && strncmp(value, "cu", 2) == 0;
    if (treatment == KEEP_VALUE)
        keep(translator, FLAGS[index].ours, strncmp(value, "arch=", 5) == 0 ? items.items[0] + 5 : value);
    if (treatment == READ_NESTED)
        return translate_words(translator, split_words(arena, strings_join(arena, items, " ")));
    VEC_EACH (item, items) {
        const char *error = treatment == READ_FILE ? read_option_file(translator, *item) : NULL;
        const char *path = treatment <= KEEP_FILE ? path_absolute(arena, translator->folder, *item) : NULL;
        if (error)
            return error;
        /* A forced include that is not in the folder is looked for on the include path. */
        if (treatment == KEEP_FILE && stat(path, &status) != 0 && !strchr("-@", **item))
            path = *item;
        if (treatment <= KEEP_MACRO && **item)
            keep(translator, FLAGS[index].ours, path ? path : *item);
    }
    return NULL;
}

/* NULL if `word` is another flag; "" if the value is the next word. */
static const char *value_in(const char *word, const char *spelling)
{
    size_t length = strlen(spelling);
    if (strncmp(word, spelling, length) != 0)
        return NULL;
    bool may_join = length == 2 || (strcmp(spelling, "-isystem") == 0 && strchr("/.", word[length]));
    return word[length] == '=' ? word + length + 1 : may_join || !word[length] ? word + length : NULL;
}

static const char *translate_words(Translator *translator, Strings words)
{
    Translation *translation = translator->translation;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *value = NULL, *error = NULL;
        size_t index = 0;
        while (index < COUNT_OF(FLAGS) && !(value = value_in(word, FLAGS[index].spelling)))
            index++;
        if (value && !*value && ++i == words.count)
            return arena_printf(translator->arena, "%s needs a value", word);
        if (value)
            error = treat(translator, index, *value ? value : words.items[i]);
        else if (*word == '@')
            error = read_option_file(translator, word + 1);
        else if (strcmp(word, "-cl-fast-relaxed-math") == 0 || strcmp(word, "-cl-single-precision-constant") == 0)
            VEC_PUSH(translator->arena, translation->flags, word);
        else
            VEC_PUSH(translator->arena, translation->others, word);
        if (error)
            return error;
    }
    return NULL;
}

const char *commands_translate(Arena *arena, Strings words, const char *folder, Translation *translation)
{
    Translator translator = {.arena = arena, .folder = folder, .translation = translation};
    for (uint32_t i = 0; i < words.count && words.items[i][0] != '-'; i++)
        translator.is_nvcc |= strstr(words.items[i], "nvcc") != NULL;
    return translate_words(&translator, words);
}

static const char *read_entry(Arena *arena, const json_t *entry, const char *home, json_t *seen, BuildEntries *entries)
{
    const char *file = json_get_text(entry, "file"), *extension = strrchr(file, '.');
    Strings words = split_words(arena, json_get_text(entry, "command"));
    if (json_array_size(json_object_get(entry, "arguments")))
        words = (Strings){0};
    JSON_EACH (word, json_object_get(entry, "arguments"))
        VEC_PUSH(arena, words, arena_strdup(arena, json_is_string(word) ? json_string_value(word) : ""));
    if (!*file || !words.count)
        return "expected a `file`, and a `command` or `arguments`";
    const char *folder = path_absolute(arena, home, json_get_text(entry, "directory"));
    Translation translation = {0};
    const char *error = commands_translate(arena, words, folder, &translation);
    if (!translation.is_cuda && (!extension || strcmp(extension, ".cu") != 0))
        return NULL;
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
    const char *home = path_folder(arena, path_absolute(arena, NULL, path));
    JSON_EACH (entry, database) {
        const char *fault = error ? NULL : read_entry(arena, entry, home, seen, entries);
        if (fault)
            error = arena_printf(arena, "%s: entry %zu: %s", path, entry_index + 1, fault);
    }
    json_decref(database);
    json_decref(seen);
    return error;
}
