#include "project/cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "project/digest.h"
#include "project/files.h"

enum { CACHE_VERSION = 1, FILE_LIMIT = 1 << 30 };

static bool make_folders(Arena *arena, const char *folder)
{
    return access(folder, F_OK) == 0 ||
           (make_folders(arena, path_folder(arena, folder)) && (mkdir(folder, ACCESSPERMS) == 0 || errno == EEXIST));
}

const char *cache_open(Arena *arena, const char *folder, const char **program)
{
    Arena scratch = {};
    Text self;
    bool is_ready = make_folders(arena, path_absolute(arena, nullptr, folder)) &&
                    access(arena_printf(arena, "%s/.", folder), X_OK) == 0 &&
                    text_read_file(&scratch, "/proc/self/exe", FILE_LIMIT, &self);
    *program = is_ready ? digest_of_text(arena, self) : nullptr;
    const char *error =
        is_ready ? nullptr : arena_printf(arena, "cannot use %s as a cache: %s", folder, strerror(errno));
    arena_free(&scratch);
    return error;
}

/* Preprocessing drops the comments and the spacing that a report quotes, so the user's files count as they are too.
 * A line marker is `# LINE "FILE" FLAGS`, where flag 1 opens the file and flag 3 marks it as the system's. */
static void add_opened_files(Arena *arena, const char *preprocessed, json_t *digests)
{
    for (const char *at = preprocessed; (at = strstr(at, "\n# 1 \"")); at++) {
        const char *name = at + strlen("\n# 1 \""), *end = strchrnul(name, '\n');
        const char *quote = memrchr(name, '"', end - name);
        const char *path = arena_strndup(arena, name, quote ? quote - name : 0);
        Text text;
        if (quote && !memchr(quote, '3', end - quote) && !json_object_get(digests, path) &&
            strncmp(path, "/proc/", 6) != 0 && text_read_file(arena, path, FILE_LIMIT, &text))
            json_object_set_new_nocheck(digests, path, json_string(digest_of_text(arena, text)));
    }
}

const char *cache_key(Arena *arena, const Source *source, const json_t *settings, Library *library)
{
    Arena scratch = {};
    Source plain = *source;
    plain.only_preprocess = plain.read_launches = true;
    bool has_preprocessor = source->language == LANGUAGE_CUDA || source->language == LANGUAGE_OPENCL;
    plain.first_library = *library;
    Unit unit = has_preprocessor ? frontend_compile(&scratch, &plain) : (Unit){};
    const char *preprocessed = unit.preprocessed, *key = nullptr;
    *library = unit.library;
    Text own = {source->text, source->text_length};
    if (preprocessed && (own.bytes || text_read_file(&scratch, source->path, FILE_LIMIT, &own))) {
        json_t *files = json_object();
        add_opened_files(&scratch, preprocessed, files);
        json_t *all = json_pack("[iiOss]", CACHE_VERSION, (int)unit.library, settings, digest_of_text(&scratch, own),
                                digest_of_text(&scratch, (Text){preprocessed, strlen(preprocessed)}));
        for (void *item = json_object_iter(files); item; item = json_object_iter_next(files, item))
            json_array_append(all, json_object_iter_value(item));
        key = digest_of_json(arena, all);
        json_decref(all);
        json_decref(files);
    }
    arena_free(&scratch);
    return key;
}

static const char *seal_of(Arena *arena, const char *key, const json_t *report)
{
    return arena_printf(arena, "%s%s", key, digest_of_json(arena, report));
}

json_t *cache_get(Arena *arena, const char *folder, const char *key)
{
    json_t *entry = json_load_file(arena_printf(arena, "%s/%s.json", folder, key), 0, nullptr);
    json_t *report = json_incref(json_object_get(entry, "report"));
    if (report && (json_get_integer(entry, "version") != CACHE_VERSION ||
                   !json_has_text(entry, "seal", seal_of(arena, key, report)))) {
        json_decref(report);
        report = nullptr;
    }
    json_decref(entry);
    return report;
}

void cache_put(Arena *arena, const char *folder, const char *key, json_t *report)
{
    json_t *entry =
        json_pack("{si ss sO}", "version", CACHE_VERSION, "seal", seal_of(arena, key, report), "report", report);
    char *text = json_dumps(entry, JSON_COMPACT);
    if (text)
        files_write(arena, arena_printf(arena, "%s/%s.json", folder, key), text);
    free(text);
    json_decref(entry);
}
