/* Launch files: GPUVerify's JSON list of OpenCL launches. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "cli/jobs/job.h"
#include "frontend/compile/spelling.h"
#include "project/files.h"

typedef struct {
    const char *name;
    json_type type;
    bool required;
} Key;

static const Key launch_keys[] = {
    {"language", JSON_STRING, true},        {"kernel_file", JSON_STRING, true}, {"entry_point", JSON_STRING, true},
    {"global_size", JSON_ARRAY, true},      {"local_size", JSON_ARRAY, false},  {"global_offset", JSON_ARRAY, false},
    {"compiler_flags", JSON_STRING, false}, {"endianness", JSON_STRING, false}, {"kernel_arguments", JSON_ARRAY, false},
    {"host_api_calls", JSON_ARRAY, false},
};
static const Key argument_keys[] = {
    {"type", JSON_STRING, true},           {"value", JSON_STRING, false}, {"size", JSON_INTEGER, false},
    {"address_space", JSON_STRING, false}, {"flags", JSON_ARRAY, false},  {"data", JSON_STRING, false},
    {"same_as", JSON_INTEGER, false},
};

/* A misspelt key would silently leave something free, so it is an error. */
static const char *check_keys(Arena *arena, json_t *object, const Key *keys, size_t count)
{
    static const char *const type_names[] = {
        [JSON_ARRAY] = "an array", [JSON_STRING] = "a string", [JSON_INTEGER] = "a whole number"};
    if (!json_is_object(object))
        return "expected an object";
    for (void *item = json_object_iter(object); item; item = json_object_iter_next(object, item)) {
        const Key *key = keys;
        while (key < keys + count && strcmp(key->name, json_object_iter_key(item)) != 0)
            key++;
        if (key == keys + count)
            return arena_printf(arena, "unknown key `%s`", json_object_iter_key(item));
        const json_t *value = json_object_iter_value(item);
        if (json_typeof(value) != key->type && (key->required || !json_is_null(value)))
            return arena_printf(arena, "`%s` must be %s", key->name, type_names[key->type]);
    }
    for (const Key *key = keys; key < keys + count; key++)
        if (key->required && !json_object_get(object, key->name))
            return arena_printf(arena, "`%s` is missing", key->name);
    return nullptr;
}

static const char *read_extent(Arena *arena, const json_t *launch, const char *key, int least, Extent *extent)
{
    const json_t *array = json_object_get(launch, key);
    *extent = (Extent){.count = (uint32_t)json_array_size(array)};
    bool valid = !json_is_array(array) || (extent->count >= 1 && extent->count <= 3);
    for (uint32_t i = 0; i < extent->count && valid; i++) {
        const json_t *size = json_array_get(array, i);
        valid = json_is_integer(size) && json_integer_value(size) >= least;
        extent->size[i] = (uint64_t)json_integer_value(size);
    }
    return valid ? nullptr
                 : arena_printf(
                       arena,
                       "`%s` must be one to three whole numbers, each at least %d, with no quotes or decimal point",
                       key, least);
}

static const char *read_sizes(Arena *arena, const json_t *launch, Problem *problem)
{
    Extent offset;
    const char *error;
    if ((error = read_extent(arena, launch, "global_size", 1, &problem->global_size)) ||
        (error = read_extent(arena, launch, "local_size", 1, &problem->local_size)) ||
        (error = read_extent(arena, launch, "global_offset", 0, &offset)))
        return error;
    problem->local_size.count = problem->local_size.count ? problem->local_size.count : problem->global_size.count;
    memcpy(problem->global_offset, offset.size, sizeof offset.size);
    return options_check_launch(arena, problem, offset.count);
}

static const char *read_argument(Arena *arena, json_t *argument, Statement *values, Statement *sizes)
{
    const char *error = check_keys(arena, argument, argument_keys, COUNT_OF(argument_keys));
    if (error)
        return error;
    const json_t *value = json_object_get(argument, "value"), *size = json_object_get(argument, "size");
    bool is_scalar = json_has_text(argument, "type", "scalar"), is_array = json_has_text(argument, "type", "array");
    if (is_scalar || json_has_text(argument, "type", "sampler"))
        VEC_PUSH(arena, values->items, json_is_string(value) ? json_string_value(value) : "*");
    else if (is_array || json_has_text(argument, "type", "image"))
        VEC_PUSH(arena, sizes->items,
                 json_is_integer(size) ? arena_printf(arena, "%lld", (long long)json_integer_value(size)) : "*");
    else
        return arena_printf(arena, "`type` must be scalar, array, image or sampler, not `%s`",
                            json_get_text(argument, "type"));
    if (json_is_string(value) && (!is_scalar || strchr(json_string_value(value), '=')))
        return "only a scalar has a `value`, such as \"0x20\"";
    if (json_is_integer(size) && (!is_array || json_integer_value(size) < 1))
        return "only an array has a `size`, which is at least 1";
    return nullptr;
}

static Statements with_statement(Arena *arena, const Statements *others, Statement statement)
{
    Statements all = {};
    VEC_PUSH(arena, all, statement);
    VEC_EACH (other, *others)
        VEC_PUSH(arena, all, *other);
    return all;
}

static const char *read_arguments(Arena *arena, const json_t *launch, Job *job)
{
    const json_t *arguments = json_object_get(launch, "kernel_arguments");
    if (!json_is_array(arguments))
        return nullptr;
    Statement values = {.kernel = json_get_text(launch, "entry_point")}, sizes = values;
    JSON_EACH (argument, arguments) {
        const char *error = read_argument(arena, argument, &values, &sizes);
        if (error)
            return arena_printf(arena, "argument %zu: %s", argument_index, error);
    }
    job->arguments = with_statement(arena, &job->arguments, values);
    job->arrays = with_statement(arena, &job->arrays, sizes);
    return nullptr;
}

/* A launch file may come from anywhere, so only flags that shape the source are passed on; the rest tune a driver. */
static const char *read_flags(Arena *arena, const json_t *launch, Source *source)
{
    FlagList flags = flags_read(arena, split_words(arena, json_get_text(launch, "compiler_flags")));
    source->compiler_flags.capacity = source->compiler_flags.count;
    VEC_EACH (flag, flags) {
        if (flag->kind != FLAG_FOLDER && !flag_is_macro(flag->kind) &&
            (flag->kind < FLAG_CL_STANDARD || flag->kind > FLAG_CL_SINGLE_CONSTANTS))
            continue;
        if (!flag->value)
            return arena_printf(arena, "`compiler_flags` ends in %s, which needs a value", flag->word);
        flag_write(arena, &source->compiler_flags, *flag);
    }
    return nullptr;
}

static const char *read_launch(Arena *arena, json_t *launch, Job *job)
{
    const char *error = check_keys(arena, launch, launch_keys, COUNT_OF(launch_keys));
    if (error)
        return error;
    if (strcasecmp(json_get_text(launch, "language"), "OpenCL") != 0)
        return "`language` must be OpenCL";
    if (*json_get_text(launch, "endianness") && !json_has_text(launch, "endianness", "little"))
        return "`endianness` must be little: big-endian devices have no model";
    const char *file = json_get_text(launch, "kernel_file");
    job->launch = launch;
    job->language = words_for(LANGUAGE_OPENCL);
    job->source.path = *file == '/' ? file : arena_printf(arena, "%s%s", job->launch_folder, file);
    job->kernels = (Strings){};
    VEC_PUSH(arena, job->kernels, json_get_text(launch, "entry_point"));
    if ((error = read_sizes(arena, launch, &job->problem)) || (error = read_arguments(arena, launch, job)))
        return error;
    return read_flags(arena, launch, &job->source);
}

/* A program often repeats a launch thousands of times. */
static bool seen_before(json_t *seen, const json_t *launch)
{
    json_t *essence = json_copy((json_t *)launch);
    json_object_del(essence, "host_api_calls");
    char *key = json_dumps(essence, JSON_COMPACT | JSON_SORT_KEYS);
    bool known = json_object_get(seen, key) != nullptr;
    json_object_set_new(seen, key, json_true());
    free(key);
    json_decref(essence);
    return known;
}

static bool is_wanted(const Options *options, const Job *job, json_t *seen)
{
    const char *name = job->kernels.items[0];
    bool named = options->kernels.count == 0;
    VEC_EACH (pattern, options->kernels)
        named |= kernel_is_named(*pattern, name, name);
    if (options->chosen_launch != NO_LAUNCH)
        return named && job->launch_index == options->chosen_launch;
    return named && (options->list_launches || !seen_before(seen, job->launch));
}

Failure launch_file_read(const Options *options, const char *path, const Job *defaults, Jobs *jobs)
{
    Arena *arena = options->arena;
    json_t *launches;
    JsonFailure failure = files_read_json(arena, path, JSON_REJECT_DUPLICATES, &launches);
    if (failure.message)
        return (Failure){.status = failure.was_read ? STATUS_LAUNCH_FILE : STATUS_USAGE, .message = failure.message};
    json_t *seen = json_object();
    json_array_append_new(jobs->launch_files, launches);
    json_array_append_new(jobs->launch_files, seen);
    if (json_array_size(launches) == 0)
        return failure_of(arena, STATUS_LAUNCH_FILE, "%s: expected an array of at least one launch", path);
    if (options->chosen_launch != NO_LAUNCH && options->chosen_launch >= json_array_size(launches))
        return failure_of(arena, STATUS_LAUNCH_FILE, "%s has no launch %u: the last is %zu", path,
                          options->chosen_launch, json_array_size(launches) - 1);
    const char *slash = strrchr(path, '/');
    const char *folder = arena_strndup(arena, path, slash ? (size_t)(slash - path) + 1 : 0);
    JSON_EACH (launch, launches) {
        Job job = *defaults;
        job.launch_folder = folder;
        job.launch_index = (uint32_t)launch_index;
        const char *error = read_launch(arena, launch, &job);
        if (error)
            return failure_of(arena, STATUS_LAUNCH_FILE, "%s: launch %zu: %s", path, launch_index, error);
        if (is_wanted(options, &job, seen))
            VEC_PUSH(arena, jobs->list, job);
    }
    if (jobs->list.count == 0)
        return failure_of(arena, STATUS_USAGE, "--kernel selects no launch in %s", path);
    return (Failure){};
}

static void list_member(FILE *out, const json_t *object, const char *key)
{
    char *text = json_dumps(json_object_get(object, key), JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    if (text) {
        fprintf(out, " %s ", key);
        text_print(out, text);
    }
    free(text);
}

void launch_file_list(FILE *out, const Job *job)
{
    fprintf(out, "[%u] ", job->launch_index);
    text_print(out, job->kernels.items[0]);
    fputs(" in ", out);
    text_print(out, job->source.path);
    fputs("\n   ", out);
    static const char *const keys[] = {"local_size", "global_size", "global_offset", "compiler_flags"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        list_member(out, job->launch, keys[i]);
    JSON_EACH (argument, json_object_get(job->launch, "kernel_arguments")) {
        fprintf(out, "\n    argument %zu: %s", argument_index, json_get_text(argument, "type"));
        list_member(out, argument, "value");
        list_member(out, argument, "size");
    }
    JSON_EACH (call, json_object_get(job->launch, "host_api_calls")) {
        fputs("\n    ", out);
        text_print(out, json_get_text(call, "function_name"));
        fputs(" at ", out);
        text_print(out, json_get_text(call, "compilation_unit"));
        fprintf(out, ":%" PRId64, json_get_integer(call, "line_number"));
    }
    fputc('\n', out);
}
