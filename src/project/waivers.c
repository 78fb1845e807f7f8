#include "project/waivers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "project/files.h"
#include "report/places.h"
#include "report/words.h"

enum { BASELINE_VERSION = 1 };

static const char MARK[] = "gridproof-ignore";

json_t *kernel_complaints(json_t *kernel)
{
    json_t *findings = json_object_get(kernel, "findings");
    if (json_array_size(findings) || json_has_text(kernel, "verdict", "verified"))
        return json_copy(findings);
    return json_pack("[O]", kernel);
}

const char *complaint_rule(const json_t *complaint)
{
    return json_object_get(complaint, "rule") ? json_get_text(complaint, "rule") : "unknown";
}

static void waive(json_t *complaint, const char *by, const char *reason)
{
    json_t *waiver = json_pack("{ss}", "by", by);
    json_put(waiver, "reason", json_text(reason));
    json_put(complaint, "waiver", waiver);
}

/* The reason, if the line has a comment `gridproof-ignore(RULE): REASON` for this rule. */
static const char *reason_on_line(Places *places, const char *file, int64_t number, bool must_stand_alone,
                                  const char *rule, json_t *messages)
{
    Arena *arena = places->arena;
    Text text = places_line(places_file(places, file), (uint32_t)number);
    char *line = arena_strndup(arena, text.bytes ? text.bytes : "", text.length), *mark = strstr(line, MARK);
    if (!mark)
        return nullptr;
    char *open = mark, *name = mark + strlen(MARK), *close = strstr(name, "*/");
    while (open > line && isblank((unsigned char)open[-1]))
        open--;
    if (open - line < 2 || open[-2] != '/' || !strchr("/*", open[-1]) ||
        (must_stand_alone && line + strspn(line, " \t") != open - 2))
        return nullptr;
    for (char *end = close ? close : name + strlen(name); *end = 0, end > name && isspace((unsigned char)end[-1]);)
        end--;
    char *after = *name == '(' ? strstr(name, "):") : nullptr;
    const char *reason = after ? after + 2 + strspn(after + 2, " \t") : "";
    name = after ? arena_strndup(arena, name + 1, after - name - 1) : "";
    if (*reason && (rule_named(name) != RULE_COUNT || strcmp(name, "unknown") == 0))
        return strcmp(name, rule) == 0 ? reason : nullptr;
    const char *message = arena_printf(arena, "%s:%lld: expected `%s(RULE): REASON`, with a rule such as `%s`", file,
                                       (long long)number, MARK, rule);
    JSON_EACH (earlier, messages)
        if (strcmp(json_string_value(earlier), message) == 0)
            return nullptr;
    json_array_append_new(messages, json_text(message));
    return nullptr;
}

static const char *reason_at(Places *places, const json_t *place, const char *rule, json_t *messages)
{
    const char *file = json_get_text(place, "file");
    int64_t line = json_get_integer(place, "line");
    const char *reason = place ? reason_on_line(places, file, line, false, rule, messages) : nullptr;
    reason = reason || !place ? reason : reason_on_line(places, file, line - 1, true, rule, messages);
    JSON_EACH (call, json_object_get(place, "calls"))
        reason = reason ? reason : reason_at(places, call, rule, messages);
    return reason;
}

void waivers_from_comments(Places *places, json_t *kernels, json_t *messages)
{
    JSON_EACH (kernel, kernels) {
        json_t *complaints = kernel_complaints(kernel);
        JSON_EACH (complaint, complaints) {
            const char *rule = complaint_rule(complaint), *reason = nullptr;
            if (complaint == kernel)
                reason = reason_at(places, json_object_get(kernel, "reason_location"), rule, messages);
            JSON_EACH (location, json_object_get(complaint, "locations"))
                reason = reason ? reason : reason_at(places, location, rule, messages);
            if (reason || (complaint == kernel && (reason = reason_at(places, kernel, rule, messages))))
                waive(complaint, "comment", reason);
        }
        json_decref(complaints);
    }
}

/* A line's code, without blanks or a closing comment. */
static const char *essence(Arena *arena, const char *line)
{
    char *code = arena_alloc(arena, strlen(line) + 1), *next = code;
    for (; *line && !starts_with(line, "//"); line++)
        if (!isspace((unsigned char)*line))
            *next++ = *line;
    return code;
}

static json_t *code_of(Arena *arena, const json_t *complaint)
{
    const json_t *locations = json_object_get(complaint, "locations");
    const json_t *first = locations ? json_array_get(locations, 0) : json_object_get(complaint, "reason_location");
    const char *a = essence(arena, json_get_text(first, "source"));
    const char *b = essence(arena, json_get_text(json_array_get(locations, 1), "source"));
    /* Which thread of a race comes first is chance, and so is the other thread's place in any other fault. */
    if (!json_has_text(complaint, "rule", "race"))
        return json_pack("[o]", json_text(a));
    return json_pack("[oo]", json_text(strcmp(a, b) < 0 ? a : b), json_text(strcmp(a, b) < 0 ? b : a));
}

json_t *complaint_identity(Arena *arena, json_t *kernel, const json_t *complaint, const char *folder)
{
    json_t *code = code_of(arena, complaint);
    int twins = 0;
    JSON_EACH (other, json_object_get(kernel, "findings")) {
        if (other == complaint)
            break;
        json_t *other_code = code_of(arena, other);
        twins += json_has_text(other, "rule", complaint_rule(complaint)) &&
                 json_has_text(other, "object", json_get_text(complaint, "object")) && json_equal(code, other_code);
        json_decref(other_code);
    }
    const char *file = path_relative(arena, path_absolute(arena, nullptr, json_get_text(kernel, "file")), folder);
    return json_pack("{so sO ss ss so si}", "file", json_text(file), "kernel", json_object_get(kernel, "name"), "rule",
                     complaint_rule(complaint), "object", json_get_text(complaint, "object"), "code", code, "repeat",
                     twins);
}

/* Keeps the worst verdict for each identity, which it takes over. */
static void remember(json_t *verdicts, json_t *identity, const char *verdict)
{
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    if (key && !json_has_text(verdicts, key, "defect"))
        json_object_set_new(verdicts, key, json_string(verdict));
    free(key);
    json_decref(identity);
}

/* A member whose name is not known is called by its offset, as `view+8`. Such an entry stands for any member of its
 * argument, so that it still holds once the name is known. */
static json_t *for_any_member(Arena *arena, json_t *identity)
{
    const char *object = json_get_text(identity, "object");
    json_t *copy = json_copy(identity);
    json_put(copy, "object", json_text(arena_printf(arena, "%.*s+", (int)strcspn(object, ".[+"), object)));
    return copy;
}

/* The verdict that the baseline has for an identity, which it takes over; or "". */
static const char *recall(const Baseline *baseline, json_t *identity)
{
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    const char *verdict = json_get_text(baseline->verdicts, key);
    free(key);
    json_decref(identity);
    return verdict;
}

const char *baseline_read(Arena *arena, const char *path, Baseline *baseline)
{
    json_t *saved;
    JsonFailure failure = files_read_json(arena, path, 0, &saved);
    if (failure.message)
        return failure.was_read ? failure.message
                                : arena_printf(arena, "%s; --write-baseline makes one", failure.message);
    const char *error = nullptr;
    *baseline = (Baseline){path_folder(arena, path_absolute(arena, nullptr, path)), json_object()};
    if (json_get_integer(saved, "version") != BASELINE_VERSION || !json_is_array(json_object_get(saved, "baseline")))
        error = arena_printf(arena, "%s is not a baseline of version %d; --write-baseline makes one", path,
                             BASELINE_VERSION);
    JSON_EACH (entry, json_object_get(saved, "baseline")) {
        json_t *identity = json_copy(entry);
        json_object_del(identity, "verdict");
        if (strchr(json_get_text(entry, "object"), '+'))
            remember(baseline->verdicts, for_any_member(arena, identity), json_get_text(entry, "verdict"));
        remember(baseline->verdicts, identity, json_get_text(entry, "verdict"));
    }
    json_decref(saved);
    return error;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *baseline_write(Arena *arena, const char *path, json_t *kernels, size_t *count)
{
    const char *folder = path_folder(arena, path_absolute(arena, nullptr, path));
    Strings lines = {};
    json_t *seen = json_object();
    JSON_EACH (kernel, kernels) {
        json_t *complaints = kernel_complaints(kernel);
        JSON_EACH (complaint, complaints) {
            json_t *entry = complaint_identity(arena, kernel, complaint, folder);
            json_object_set(entry, "verdict", json_object_get(kernel, "verdict"));
            char *line = json_dumps(entry, 0);
            if (!json_has_text(json_object_get(complaint, "waiver"), "by", "comment") && !json_object_get(seen, line)) {
                json_object_set_new(seen, line, json_true());
                VEC_PUSH(arena, lines, arena_printf(arena, "\n  %s", line));
            }
            free(line);
            json_decref(entry);
        }
        json_decref(complaints);
    }
    json_decref(seen);
    if (lines.count)
        qsort((void *)lines.items, lines.count, sizeof *lines.items, by_text);
    *count = lines.count;
    return files_write(arena, path,
                       arena_printf(arena, "{\"version\": %d, \"baseline\": [%s\n]}\n", BASELINE_VERSION,
                                    strings_join(arena, lines, ",")));
}

void waivers_from_baseline(const Baseline *baseline, json_t *kernels)
{
    Arena scratch = {};
    JSON_EACH (kernel, kernels) {
        json_t *complaints = kernel_complaints(kernel);
        JSON_EACH (complaint, complaints) {
            json_t *identity = complaint_identity(&scratch, kernel, complaint, baseline->folder);
            const char *loosely = recall(baseline, for_any_member(&scratch, identity));
            const char *verdict = recall(baseline, identity);
            verdict = *verdict ? verdict : loosely;
            /* What was only possible and is now a defect is news. */
            if (*verdict && !json_object_get(complaint, "waiver") &&
                (strcmp(verdict, "defect") == 0 || !json_has_text(kernel, "verdict", "defect")))
                waive(complaint, "baseline", nullptr);
        }
        json_decref(complaints);
    }
    arena_free(&scratch);
}

void waivers_settle(json_t *kernels)
{
    JSON_EACH (kernel, kernels) {
        json_t *complaints = kernel_complaints(kernel);
        bool all = json_array_size(complaints) > 0;
        JSON_EACH (complaint, complaints)
            all &= json_object_get(complaint, "waiver") != nullptr;
        if (all)
            json_put(kernel, "waived", json_true());
        json_decref(complaints);
    }
}
