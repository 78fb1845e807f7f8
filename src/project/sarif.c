#include "project/sarif.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "project/digest.h"
#include "project/files.h"
#include "project/waivers.h"
#include "report/rules.h"

typedef struct {
    Arena arena;
    const char *root;
    json_t *results, *places; /* the second maps a fingerprint to its result */
} Writer;

static const char *uri_of(Arena *arena, const char *path)
{
    char *uri = arena_alloc(arena, 3 * strlen(path) + 1), *next = uri;
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        next += sprintf(next, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return uri;
}

/* In SARIF's messages, brackets make a link and braces a placeholder. */
static json_t *message_of(Arena *arena, const char *text)
{
    char *escaped = arena_alloc(arena, 2 * strlen(text) + 1), *next = escaped;
    for (const char *at = text; *at; at++) {
        if (*at == '{' || *at == '}')
            *next++ = *at;
        else if (strstr(text, "](") && strchr("[]\\", *at))
            *next++ = '\\';
        *next++ = *at;
    }
    return json_pack("{so}", "text", json_text(escaped));
}

static json_t *artifact_of(Writer *writer, const char *file)
{
    Arena *arena = &writer->arena;
    const char *path = path_shown(arena, path_absolute(arena, nullptr, file));
    if (*path == '/')
        return json_pack("{ss}", "uri", arena_printf(arena, "file://%s", uri_of(arena, path)));
    return json_pack("{ss ss}", "uri", uri_of(arena, path), "uriBaseId", "%SRCROOT%");
}

static json_t *location_of(Writer *writer, const json_t *place)
{
    int64_t line = json_get_integer(place, "line"), column = json_get_integer(place, "column");
    json_t *region = json_pack("{sI}", "startLine", (json_int_t)(line > 0 ? line : 1));
    if (column > 0)
        json_put(region, "startColumn", json_integer(column));
    if (column > 0 && json_get_integer(place, "end_column") > column)
        json_put(region, "endColumn", json_integer(json_get_integer(place, "end_column")));
    json_t *location = json_pack("{s{so so}}", "physicalLocation", "artifactLocation",
                                 artifact_of(writer, json_get_text(place, "file")), "region", region);
    if (*json_get_text(place, "label"))
        json_put(location, "message", message_of(&writer->arena, json_get_text(place, "label")));
    return location;
}

static const char *text_of(Arena *arena, const json_t *kernel, const json_t *complaint)
{
    const char *text = complaint == kernel
                           ? arena_printf(arena, "`%s` is not proved: %s", json_get_text(kernel, "instance"),
                                          json_get_text(kernel, "reason"))
                           : json_get_text(complaint, "message");
    json_t *details = json_object_get(complaint, "details");
    for (void *item = json_object_iter(details); item; item = json_object_iter_next(details, item))
        text = arena_printf(arena, "%s\n%s: %s", text, json_object_iter_key(item),
                            json_string_value(json_object_iter_value(item)));
    JSON_EACH (condition, json_object_get(kernel, "safe_if"))
        text = arena_printf(arena, "%s\nsafe if: %s", text, json_string_value(condition));
    return json_object_get(kernel, "help") ? arena_printf(arena, "%s\nhelp: %s", text, json_get_text(kernel, "help"))
                                           : text;
}

static void add_locations(Writer *writer, json_t *result, const json_t *kernel, const json_t *complaint)
{
    const json_t *places = json_object_get(complaint, "locations"), *first = json_array_get(places, 0);
    first = first ? first : json_object_get(kernel, "reason_location");
    json_t *related = json_array(), *others = json_array();
    json_put(result, "locations", json_pack("[o]", location_of(writer, first ? first : kernel)));
    JSON_EACH (place, places) {
        if (place != first)
            json_array_append(others, place);
        json_array_extend(others, json_object_get(place, "calls"));
    }
    JSON_EACH (place, others) {
        json_t *location = location_of(writer, place);
        json_put(location, "id", json_integer((json_int_t)place_index + 1));
        json_array_append_new(related, location);
    }
    json_put(result, "relatedLocations", related);
    json_decref(others);
}

/* The instantiations of a template share one result, which is the worst of theirs. */
static void add_result(Writer *writer, json_t *kernel, const json_t *complaint)
{
    Arena *arena = &writer->arena;
    json_t *identity = complaint_identity(arena, kernel, complaint, writer->root);
    const char *fingerprint = digest_of_json(arena, identity), *rule = complaint_rule(complaint);
    json_decref(identity);
    bool is_error = json_has_text(kernel, "verdict", "defect") && json_is_true(json_object_get(complaint, "confirmed"));
    json_t *result = json_object_get(writer->places, fingerprint);
    if (result && (!is_error || json_has_text(result, "level", "error")))
        return;
    if (!result) {
        json_put(writer->places, fingerprint, result = json_object());
        json_array_append(writer->results, result);
    }
    json_object_clear(result);
    json_put(result, "ruleId", json_string(rule));
    json_put(result, "ruleIndex", json_integer(rule_named(rule)));
    json_put(result, "level", json_string(is_error ? "error" : complaint == kernel ? "note" : "warning"));
    json_put(result, "message", message_of(arena, text_of(arena, kernel, complaint)));
    add_locations(writer, result, kernel, complaint);
    json_put(result, "partialFingerprints", json_pack("{ss}", "gridproof/v1", fingerprint));
    json_put(result, "properties",
             json_pack("{sO sO}", "kernel", json_object_get(kernel, "instance"), "verdict",
                       json_object_get(kernel, "verdict")));
    const json_t *waiver = json_object_get(complaint, "waiver");
    if (waiver)
        json_put(result, "suppressions",
                 json_pack("[{ss sO*}]", "kind", json_has_text(waiver, "by", "comment") ? "inSource" : "external",
                           "justification", json_object_get(waiver, "reason")));
}

static json_t *tool_json(void)
{
    json_t *rules = json_array();
    for (size_t i = 0; i < COUNT_OF(rule_guides); i++)
        json_array_append_new(
            rules,
            json_pack("{ss ss s{ss} s{ss} s{ss} s{ss} s{s[s]}}", "id", rule_guide_id(i), "name", rule_guides[i].name,
                      "shortDescription", "text", rule_guides[i].summary, "fullDescription", "text",
                      rule_guides[i].summary, "help", "text", rule_guides[i].help, "defaultConfiguration", "level",
                      i + 1 < COUNT_OF(rule_guides) ? "error" : "note", "properties", "tags", "correctness"));
    return json_pack("{s{ss ss so}}", "driver", "name", "gridproof", "semanticVersion", GRIDPROOF_VERSION, "rules",
                     rules);
}

static json_t *invocation_json(Writer *writer, const json_t *errors, int status)
{
    json_t *notifications = json_array();
    JSON_EACH (error, errors) {
        json_t *notification = json_pack("{ss so}", "level", "error", "message",
                                         message_of(&writer->arena, json_get_text(error, "message")));
        if (*json_get_text(error, "file"))
            json_put(notification, "locations", json_pack("[o]", location_of(writer, error)));
        json_array_append_new(notifications, notification);
    }
    return json_pack("{sb si so}", "executionSuccessful", json_array_size(errors) == 0, "exitCode", status,
                     "toolExecutionNotifications", notifications);
}

json_t *sarif_log(json_t *kernels, const json_t *errors, int status)
{
    Writer writer = {.results = json_array(), .places = json_object()};
    Arena *arena = &writer.arena;
    writer.root = path_absolute(arena, nullptr, ".");
    JSON_EACH (kernel, kernels) {
        json_t *complaints = kernel_complaints(kernel);
        JSON_EACH (complaint, complaints)
            add_result(&writer, kernel, complaint);
        json_decref(complaints);
    }
    const char *root = arena_printf(arena, "file://%s%s", uri_of(arena, writer.root), writer.root[1] ? "/" : "");
    json_t *log = json_pack(
        "{ss ss s[{so s[o] s{s{ss}} ss so}]}", "$schema",
        "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", "version",
        "2.1.0", "runs", "tool", tool_json(), "invocations", invocation_json(&writer, errors, status),
        "originalUriBaseIds", "%SRCROOT%", "uri", root, "columnKind", "unicodeCodePoints", "results", writer.results);
    json_decref(writer.places);
    arena_free(arena);
    return log;
}
