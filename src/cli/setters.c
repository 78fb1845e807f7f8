#include "cli/setters.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "frontend/compile/spelling.h"

#define FIELD(T) (*(T *)((char *)options + option->field))

enum { LONGEST_TIMEOUT_S = 1000000 };

const char *set_true(Options *options, const Option *option, const char *value)
{
    (void)value;
    FIELD(bool) = true;
    return nullptr;
}

const char *set_constant(Options *options, const Option *option, const char *value)
{
    (void)value;
    FIELD(unsigned) = option->least;
    return nullptr;
}

const char *set_number(Options *options, const Option *option, const char *value)
{
    uint64_t number;
    if (!parse_decimal(value, &number) || number < option->least || number > option->most)
        return arena_printf(options->arena, "expected a whole number from %u to %u", option->least, option->most);
    FIELD(uint32_t) = (uint32_t)number;
    return nullptr;
}

const char *set_seconds(Options *options, const Option *option, const char *value)
{
    char *end;
    double seconds = strtod(value, &end);
    if (end == value || *end || !(seconds >= 0 && seconds <= LONGEST_TIMEOUT_S))
        return arena_printf(options->arena, "expected seconds, from 0 to %d", LONGEST_TIMEOUT_S);
    FIELD(double) = seconds;
    return nullptr;
}

const char *set_text(Options *options, const Option *option, const char *value)
{
    FIELD(const char *) = value;
    return nullptr;
}

const char *set_append(Options *options, const Option *option, const char *value)
{
    VEC_PUSH(options->arena, FIELD(Strings), value);
    return nullptr;
}

static const char *choose(Arena *arena, const char *const *choices, const char *value, unsigned *index)
{
    const char *all = nullptr;
    for (*index = 0; choices[*index]; ++*index) {
        if (strcmp(value, choices[*index]) == 0)
            return nullptr;
        all = text_join(arena, all, ", ", choices[*index]);
    }
    return arena_printf(arena, "`%s` is not one of %s", value, all);
}

static const char *choose_several(Arena *arena, const char *const *choices, const char *value, unsigned *bits)
{
    Strings names = split_list(arena, value, ",");
    VEC_EACH (name, names) {
        unsigned index;
        const char *error = choose(arena, choices, *name, &index);
        if (error)
            return error;
        *bits |= 1U << index;
    }
    return nullptr;
}

const char *set_choice(Options *options, const Option *option, const char *value)
{
    return choose(options->arena, option->choices, value, &FIELD(unsigned));
}

const char *set_bits(Options *options, const Option *option, const char *value)
{
    return choose_several(options->arena, option->choices, value, &FIELD(unsigned));
}

const char *set_checks(Options *options, const Option *option, const char *value)
{
    options->problem.semantics.rules = 0;
    return choose_several(options->arena, option->choices, value, &options->problem.semantics.rules);
}

static Strings dimensions_of(Arena *arena, const char *value)
{
    value += strspn(value, " ");
    size_t length = strlen(value);
    while (length && value[length - 1] == ' ')
        length--;
    bool bracketed = length >= 2 && value[0] == '[' && value[length - 1] == ']';
    return split_list(arena, bracketed ? arena_strndup(arena, value + 1, length - 2) : value, ",");
}

static const char *read_extent(Arena *arena, const char *value, bool is_size, Extent *extent)
{
    Strings dimensions = dimensions_of(arena, value);
    if (dimensions.count > 3)
        return "a launch has at most three dimensions";
    *extent = (Extent){.count = dimensions.count};
    for (uint32_t i = 0; i < dimensions.count; i++) {
        if (is_size && strcmp(dimensions.items[i], "*") == 0)
            continue;
        if (!parse_decimal(dimensions.items[i], &extent->size[i]))
            return is_size ? "expected one to three sizes, such as 64, [16,16] or [64,*]"
                           : "expected one to three offsets, such as 64 or [0,16]";
        if (is_size && extent->size[i] == 0)
            return "a size must be at least 1, or * to leave it free";
        if (extent->size[i] > INT64_MAX)
            return "it is too large for any launch";
    }
    return nullptr;
}

const char *set_sizes(Options *options, const Option *option, const char *value)
{
    return read_extent(options->arena, value, true, &FIELD(Extent));
}

const char *set_offsets(Options *options, const Option *option, const char *value)
{
    return read_extent(options->arena, value, false, &FIELD(Extent));
}

const char *set_statement(Options *options, const Option *option, const char *value)
{
    const char *comma = value;
    for (int depth = 0; *comma && (depth || *comma != ','); comma++) /* past `reduce<float, 256>` */
        depth += (*comma == '<') - (*comma == '>');
    if (comma == value)
        return "expected the kernel's name first";
    Statement statement = {.kernel = arena_strndup(options->arena, value, (size_t)(comma - value))};
    if (*comma)
        statement.items = split_list(options->arena, comma + 1, ",");
    VEC_PUSH(options->arena, FIELD(Statements), statement);
    return nullptr;
}

const char *set_compiler_flag(Options *options, const Option *option, const char *value)
{
    const char *words[] = {option->name, value};
    Flag flag = flags_read(options->arena, (Strings){words, .count = value ? 2 : 1}).items[0];
    flag_write(options->arena, &options->source.compiler_flags, flag);
    return nullptr;
}

const char *set_clang_options(Options *options, const Option *option, const char *value)
{
    (void)option;
    Strings words = split_words(options->arena, value);
    VEC_EACH (word, words)
        VEC_PUSH(options->arena, options->source.compiler_flags, *word);
    return nullptr;
}

const char *set_language(Options *options, const Option *option, const char *value)
{
    const Words *language = words_by_name(value ? value : option->name + 2);
    if (language && options->language && language != options->language)
        return arena_printf(options->arena, "the language is already %s", options->language->title);
    options->language = language;
    const char *all = nullptr;
    for (size_t i = 0; i < language_count && !language; i++)
        all = text_join(options->arena, all, ", ", language_words[i].name);
    return language ? nullptr : arena_printf(options->arena, "expected one of %s", all);
}

const char *set_pointer_bits(Options *options, const Option *option, const char *value)
{
    unsigned index;
    const char *error = choose(options->arena, option->choices, value, &index);
    options->source.pointer_bits = index ? 64 : 32;
    return error;
}

const char *set_shard(Options *options, const Option *option, const char *value)
{
    (void)option;
    Strings parts = split_list(options->arena, value, "/");
    uint64_t number, count;
    if (parts.count != 2 || !parse_decimal(parts.items[0], &number) || !parse_decimal(parts.items[1], &count) ||
        number < 1 || number > count || count > UINT32_MAX)
        return "expected I/N, with I from 1 to N";
    options->shard = (uint32_t)number - 1;
    options->shard_count = (uint32_t)count;
    return nullptr;
}
