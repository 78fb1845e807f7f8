#include "frontend/compile/spelling.h"

#include <string.h>

#include "base/text.h"

/* How we write the value. Any of them may be read after `=` or as the next word, and the first two also joined. */
typedef enum { JOINED, APART, AFTER_EQUALS, NO_VALUE } Form;

static const struct {
    const char *spellings[6]; /* ours first */
    Form form;
} FLAGS[] = {
    [FLAG_FOLDER] = {{"-I", "--include-path"}, JOINED},
    [FLAG_QUOTE_FOLDER] = {{"-iquote"}, APART},
    [FLAG_SYSTEM_FOLDER] = {{"-isystem", "--system-include"}, APART},
    [FLAG_FORCED_INCLUDE] = {{"-include", "--pre-include"}, APART},
    [FLAG_DEFINE] = {{"-D", "--define-macro"}, JOINED},
    [FLAG_UNDEFINE] = {{"-U", "--undefine-macro"}, JOINED},
    [FLAG_STANDARD] = {{"-std", "--std"}, AFTER_EQUALS},
    [FLAG_CL_STANDARD] = {{"-cl-std"}, AFTER_EQUALS},
    [FLAG_CL_RELAXED_MATH] = {{"-cl-fast-relaxed-math"}, NO_VALUE},
    [FLAG_CL_SINGLE_CONSTANTS] = {{"-cl-single-precision-constant"}, NO_VALUE},
    [FLAG_TARGET_ENV] = {{"--target-env"}, AFTER_EQUALS},
    [FLAG_GPU] = {{"-arch", "--gpu-architecture", "-gencode", "--generate-code", "--cuda-gpu-arch", "--offload-arch"},
                  AFTER_EQUALS},
    [FLAG_RELOCATABLE] = {{"-rdc", "--relocatable-device-code"}, AFTER_EQUALS},
    [FLAG_INSTANTIATE] = {{"--instantiate"}, AFTER_EQUALS},
    [FLAG_OPTIONS_FILE] = {{"-optf", "--options-file"}, AFTER_EQUALS},
    [FLAG_HOST_OPTIONS] = {{"-Xcompiler", "--compiler-options"}, AFTER_EQUALS},
    [FLAG_LANGUAGE] = {{"-x", "--x"}, JOINED},
    [FLAG_FOR_ANOTHER_TOOL] = {{"-Xptxas", "-Xlinker", "-Xcudafe", "-Xfatbin", "-Xclang"}, AFTER_EQUALS},
};

/* What follows the spelling, or nullptr if `word` is another flag, such as -include-pch. */
static const char *rest_after(const char *word, const char *spelling, Form form)
{
    if (!spelling || !starts_with(word, spelling))
        return nullptr;
    const char *rest = word + strlen(spelling);
    bool may_join = spelling[1] != '-' && (form == JOINED || (form == APART && *rest != '-'));
    return !*rest || may_join || (*rest == '=' && form != NO_VALUE) ? rest : nullptr;
}

static Flag read_word(const char *word)
{
    for (FlagKind kind = FLAG_FOLDER; kind < COUNT_OF(FLAGS); kind++)
        for (size_t i = 0; i < COUNT_OF(FLAGS[kind].spellings); i++) {
            const char *rest = rest_after(word, FLAGS[kind].spellings[i], FLAGS[kind].form);
            if (rest)
                return (Flag){kind, word, rest + (*rest == '='), !*rest && FLAGS[kind].form != NO_VALUE};
        }
    return (Flag){FLAG_OTHER, word, "", false};
}

FlagList flags_read(Arena *arena, Strings words)
{
    FlagList flags = {};
    for (uint32_t i = 0; i < words.count; i++) {
        Flag flag = read_word(words.items[i]);
        if (flag.is_two_words)
            flag.value = ++i < words.count ? words.items[i] : nullptr;
        VEC_PUSH(arena, flags, flag);
    }
    return flags;
}

void flag_write(Arena *arena, Strings *words, Flag flag)
{
    Form form = FLAGS[flag.kind].form;
    const char *value = flag.value ? flag.value : "";
    if (flag_shapes_source(flag.kind)) {
        /* A value that is empty or starts with `=` would not read back if it were joined. */
        flag.is_two_words = form == APART || (form == JOINED && (!*value || *value == '='));
        flag.word = arena_printf(arena, "%s%s%s", FLAGS[flag.kind].spellings[0], form == AFTER_EQUALS ? "=" : "",
                                 flag.is_two_words ? "" : value);
    }
    VEC_PUSH(arena, *words, flag.word);
    if (flag.is_two_words)
        VEC_PUSH(arena, *words, value);
}
