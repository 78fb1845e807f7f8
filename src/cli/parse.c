/* From the words of the command line to Options. */
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "base/text.h"
#include "cli/options.h"

enum { DEFAULT_TIMEOUT_S = 300, DEFAULT_MEMORY_MB = 4096, DEFAULT_STEPS = 20, DEFAULT_PORT = 8080, LONGEST_NAME = 40 };

/* The two tables as one list of names: the options, then the ignored flags. */
static Text name_at(size_t index)
{
    const char *name = index < option_count ? option_table[index].name : ignored_options[index - option_count];
    return (Text){name, strcspn(name, "=")};
}

static bool takes_value(size_t index)
{
    return index < option_count ? option_table[index].value != nullptr : strchr(name_at(index).bytes, '=') != nullptr;
}

static bool applies(const Command *command, size_t index)
{
    return command->bit & (index < option_count ? option_table[index].commands : FOR_VERIFY);
}

/* `-` and `_` are alike, since GPUVerify's names use both. */
static bool same_letter(char a, char b)
{
    return a == b || ((a == '-' || a == '_') && (b == '-' || b == '_'));
}

static bool is_prefix(Text word, Text name)
{
    for (size_t i = 0; i < word.length; i++)
        if (i == name.length || !same_letter(word.bytes[i], name.bytes[i]))
            return false;
    return true;
}

static size_t edit_distance(Text a, Text b)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.length; j++) {
            size_t replace = diagonal + ((a.bytes[i - 1] | 32) != (b.bytes[j - 1] | 32));
            size_t skip = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replace < skip ? replace : skip;
        }
    }
    return row[b.length];
}

static const char *unknown_option(const Options *options, Text word)
{
    const char *hint = "; see --help";
    size_t best = word.length / 4 + 1;
    for (size_t i = 0; i < option_count; i++) {
        size_t distance = edit_distance(word, name_at(i));
        if (distance < best && applies(options->command, i)) {
            best = distance;
            hint = arena_printf(options->arena, "; did you mean %s?", option_table[i].name);
        }
    }
    return arena_printf(options->arena, "unknown option %.*s%s", (int)word.length, word.bytes, hint);
}

/* An exact name wins; else a long option may be cut short, as long as only one starts that way. */
static const char *find_option(const Options *options, Text word, size_t *found)
{
    Arena *arena = options->arena;
    const char *candidates = nullptr, *elsewhere = nullptr;
    size_t matches = 0;
    for (size_t i = 0; i < option_count + ignored_option_count; i++) {
        Text name = name_at(i);
        bool exact = word.length == name.length;
        if (!is_prefix(word, name) || (!exact && word.bytes[1] != '-'))
            continue;
        const char *full = arena_strndup(arena, name.bytes, name.length);
        if (!applies(options->command, i)) {
            elsewhere = exact ? full : elsewhere;
            continue;
        }
        *found = i;
        if (exact)
            return nullptr;
        matches++;
        candidates = text_join(arena, candidates, ", ", full);
    }
    if (elsewhere)
        return arena_printf(arena, "%s does not apply to `gridproof %s`", elsewhere, options->command->name);
    if (matches > 1)
        return arena_printf(arena, "%.*s is ambiguous: it could be %s", (int)word.length, word.bytes, candidates);
    return matches ? nullptr : unknown_option(options, word);
}

/* Reads the option at *cursor, and its value, which may be the next word. */
static const char *parse_option(Options *options, char ***cursor, Strings *ignored)
{
    Arena *arena = options->arena;
    const char *word = **cursor;
    Text name = {word, strcspn(word, "=")};
    const char *value = word[name.length] ? word + name.length + 1 : nullptr;
    size_t index;
    const char *error = find_option(options, name, &index);
    if (error && word[1] != '-' && !find_option(options, (Text){word, 2}, &index) && takes_value(index))
        value = word + 2; /* -DTILE=32, -j4 */
    else if (error)
        return error;
    const char *full = arena_strndup(arena, name_at(index).bytes, name_at(index).length);
    if (value && !takes_value(index))
        return arena_printf(arena, "%s takes no value", full);
    if (!value && takes_value(index) && (*cursor)[1])
        value = *++*cursor;
    if (takes_value(index) && (!value || !*value))
        return arena_printf(arena, "%s needs a value", full);
    if (index >= option_count) {
        strings_add_once(arena, ignored, full);
        return nullptr;
    }
    VEC_PUSH(arena, options->given, arena_printf(arena, "%s=%s", full, value ? value : ""));
    error = option_table[index].set(options, &option_table[index], value);
    if (!error)
        return nullptr;
    return arena_printf(arena, "%s%s%s: %s", full, value ? "=" : "", value ? value : "", error);
}

const char *options_check_launch(Arena *arena, const Problem *problem, uint32_t offset_count)
{
    const Extent *local = &problem->local_size, *global = &problem->global_size;
    if (global->count && problem->num_groups.count)
        return "give the number of groups or the global size, not both";
    if (global->count && local->count && global->count != local->count)
        return arena_printf(arena, "the local size has %s, but the global size has %u",
                            text_plural(arena, local->count, "dimension"), global->count);
    for (uint32_t i = 0; i < global->count && local->count; i++)
        if (local->size[i] && global->size[i] % local->size[i] != 0)
            return arena_printf(arena,
                                "in dimension %u the global size, %" PRIu64
                                ", is not a multiple of the local size, %" PRIu64
                                "; the global size counts threads, not groups",
                                i, global->size[i], local->size[i]);
    uint32_t dimensions = global->count ? global->count : problem->num_groups.count;
    if (offset_count && dimensions && offset_count != dimensions)
        return arena_printf(arena, "the global offset has %s, but the launch has %u",
                            text_plural(arena, offset_count, "dimension"), dimensions);
    return nullptr;
}

static const char *check_together(const Options *options)
{
    const Problem *problem = &options->problem;
    int selections = options->list_launches + options->all_launches + (options->chosen_launch != NO_LAUNCH);
    bool sized = problem->local_size.count || problem->num_groups.count || problem->global_size.count ||
                 options->global_offset.count;
    if (selections && !options->launch_file)
        return "the --*-intercepted options are for launch files, and need --json";
    if (selections > 1)
        return "give only one of --list-intercepted, --verify-intercepted and --verify-all-intercepted";
    if (options->launch_file && sized)
        return "with --json the launch file gives the sizes, so the command line may not";
    if (options->format == FORMAT_SARIF && options->command->bit != FOR_VERIFY)
        return "--format=sarif is only for `gridproof verify`";
    if (options->build && options->launch_file)
        return "give -p or --json, not both";
    if (options->baseline && options->new_baseline)
        return "give --baseline or --write-baseline, not both";
    if (options->shard_count && (options->new_baseline || options->accept))
        return "--write-baseline and --accept need the whole project, not a --shard";
    if (options->accept &&
        (options->kernels.count > 1 || strcspn(options->accept, "*?[") < strcspn(options->accept, "<")))
        return "--accept takes one kernel by its name, and no --kernel: each condition needs reading";
    if (options->accept && options->project && strcmp(options->project, "none") == 0)
        return "--accept needs a project file";
    if (options->only_verify && problem->only_find_bugs)
        return "--verify contradicts --findbugs and --loop-unwind";
    if (options->silent && options->source.verbose)
        return "--silent contradicts --verbose";
    if (!problem->semantics.rules)
        return "these options leave nothing to check";
    return nullptr;
}

/* Works out what follows from several options, so that their order does not matter. */
static void settle(Options *options, const Strings *ignored)
{
    Problem *problem = &options->problem;
    if (options->check_array_bounds)
        problem->semantics.rules |= RULE_BIT(RULE_BOUNDS);
    if (options->only_divergence)
        problem->semantics.rules &= ~(RULE_BIT(RULE_RACE) | RULE_BIT(RULE_UNINIT));
    if (options->accept)
        VEC_PUSH(options->arena, options->kernels, options->accept);
    problem->only_find_bugs |= problem->loop_unwind != 0;
    problem->dumps = options->dumps & ~(unsigned)(DUMP_LLVM | DUMP_IR | DUMP_LAUNCHES);
    memcpy(problem->global_offset, options->global_offset.size, sizeof problem->global_offset);
    options->source.dump_llvm = options->dumps & DUMP_LLVM ? stderr : nullptr;
    if (options->dumps || (options->source.verbose && !options->jobs))
        options->jobs = 1; /* what goes to standard error stays in order */
    cpu_set_t processors;
    if (!options->jobs)
        options->jobs =
            sched_getaffinity(0, sizeof processors, &processors) == 0 ? (uint32_t)CPU_COUNT(&processors) : 1;
    const char *names = nullptr;
    VEC_EACH (name, *ignored)
        names = text_join(options->arena, names, ", ", *name);
    if (names)
        VEC_PUSH(options->arena, options->notes,
                 arena_printf(options->arena, "ignoring %s, which only GPUVerify has a use for", names));
}

const char *options_parse(Arena *arena, int count, char **words, Options *options)
{
    *options = (Options){
        .arena = arena,
        .command = &command_table[0],
        .source = {.pointer_bits = 64},
        .stdin_name = "<stdin>",
        .problem = {.semantics = {.rules = RULE_BIT(RULE_COUNT) - 1}, .timeout_s = DEFAULT_TIMEOUT_S},
        .chosen_launch = NO_LAUNCH,
        .memory_mb = DEFAULT_MEMORY_MB,
        .steps = DEFAULT_STEPS,
        .registers = REGISTERS_FROM_PTXAS,
        .port = DEFAULT_PORT,
        .listen = "127.0.0.1",
    };
    char **cursor = words + (count > 0);
    options->help = *cursor && strcmp(*cursor, "help") == 0;
    cursor += options->help;
    const char *first = *cursor;
    for (size_t i = 0; i < command_count && first; i++)
        if (strcmp(first, command_table[i].name) == 0) {
            options->command = &command_table[i];
            cursor++;
        }
    Strings ignored = {};
    for (bool only_files = false; *cursor; cursor++) {
        const char *error = nullptr;
        if (only_files || (*cursor)[0] != '-' || !(*cursor)[1])
            VEC_PUSH(arena, options->files, *cursor);
        else if (strcmp(*cursor, "--") == 0)
            only_files = true;
        else
            error = parse_option(options, &cursor, &ignored);
        if (error)
            return error;
    }
    settle(options, &ignored);
    return check_together(options);
}
