#include "serve/site.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "report/json.h"
#include "report/words.h"

enum { LARGEST_PAGE = 4 << 20 };

static const char *const codemirror_files[] = {"lib/codemirror.js", "lib/codemirror.css", "mode/clike/clike.js",
                                               "addon/edit/matchbrackets.js"};

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return nullptr;
}

static const char *read_file(Arena *arena, const char *folder, const char *name, Text *text)
{
    const char *path = arena_printf(arena, "%s/%s", folder, name);
    if (text_read_file(arena, path, LARGEST_PAGE, text))
        return nullptr;
    return arena_printf(arena, "cannot read %s: %s", path, strerror(errno));
}

static const char *add_file(Arena *arena, Site *site, const char *url, const char *folder, const char *name)
{
    Page page = {url, type_of(name), {}};
    const char *error = read_file(arena, folder, name, &page.content);
    VEC_PUSH(arena, *site, page);
    return error;
}

static const char *add_folder(Arena *arena, Site *site, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, nullptr, alphasort);
    const char *error = add_file(arena, site, "/", folder, "index.html");
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!error && type_of(name))
            error = add_file(arena, site, arena_printf(arena, "/%s", name), folder, name);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return error;
}

static json_t *languages_json(void)
{
    json_t *languages = json_array();
    for (const Words *words = language_words; words < language_words + language_count; words++)
        json_array_append_new(languages,
                              json_pack("{ss ss ss ss ss ss ss ss ss sb}", "name", words->name, "warp", words->warp,
                                        "title", words->title, "extension", words->extensions[0], "thread",
                                        words->thread, "group", words->group, "local_size", words->local_size,
                                        "num_groups", words->num_groups, "global_size", words->global_size,
                                        "source_fixes_local_size", words->source_fixes_local_size));
    return languages;
}

/* The languages, and the examples with their source. */
static const char *add_setup(Arena *arena, Site *site, const char *folder)
{
    json_error_t syntax;
    json_t *examples = json_load_file(arena_printf(arena, "%s/index.json", folder), 0, &syntax);
    if (!examples)
        return arena_printf(arena, "cannot read the list of examples: %s", syntax.text);
    const char *error = nullptr;
    JSON_EACH (example, examples) {
        Text source;
        if (!error && !(error = read_file(arena, folder, json_get_text(example, "bug"), &source)))
            json_put(json_object_get(example, "request"), "source", json_text(source.bytes));
    }
    json_t *setup =
        json_pack("{ss so so}", "version", GRIDPROOF_VERSION, "languages", languages_json(), "examples", examples);
    size_t length = json_dumpb(setup, nullptr, 0, JSON_COMPACT);
    char *text = arena_alloc(arena, length);
    json_dumpb(setup, text, length, JSON_COMPACT);
    json_decref(setup);
    VEC_PUSH(arena, *site, (Page){"/api/setup", "application/json", {text, length}});
    return error;
}

const char *site_load(Arena *arena, Site *site)
{
    const char *web = paths_data(arena, "web"), *examples = paths_data(arena, "examples"), *error;
    if (!web || !examples)
        return "the folders `web` and `examples` are missing from this installation";
    for (size_t i = 0; i < COUNT_OF(codemirror_files); i++) {
        const char *url = arena_printf(arena, "/codemirror%s", strrchr(codemirror_files[i], '/'));
        if ((error = add_file(arena, site, url, GRIDPROOF_CODEMIRROR, codemirror_files[i])))
            return arena_printf(arena, "%s; install libjs-codemirror", error);
    }
    return (error = add_folder(arena, site, web)) ? error : add_setup(arena, site, examples);
}
