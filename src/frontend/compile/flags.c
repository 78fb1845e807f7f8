/* From the flags of nvcc and of clBuildProgram to Clang's. */
#include <string.h>

#include "frontend/compile/clang.h"

/* These change nothing that we check. */
static const char IGNORED[] =
    "-O* -g -G -lineinfo -rdc=false --relocatable-device-code=false -c --expt-* --extended-lambda -use_fast_math "
    "--use_fast_math -ftz* --ftz* -prec-* --prec-* -fmad* --fmad* -cl-mad-enable -cl-opt-disable -cl-no-signed-zeros "
    "-cl-unsafe-math-optimizations -cl-finite-math-only -cl-denorms-are-zero -cl-kernel-arg-info --target-env*";

static const char LIBRARY_MACROS[] = "_* NDEBUG* CUDA_* CUB_* THRUST_* CCCL_* LIBCUDACXX_*";

/* The value of a flag that is written `-Xvalue` or `-X value`; NULL if `*word` is another flag. */
static const char *value_of(const char *flag, const char *const **word, const char *const *end)
{
    if (!starts_with(**word, flag))
        return NULL;
    const char *rest = **word + strlen(flag);
    return *rest || *word + 1 == end ? rest : *++*word;
}

static bool take_preprocessor_flag(Arena *arena, Flags *flags, const char *const **word, const char *const *end)
{
    const struct {
        const char *flag;
        Strings *list;
    } known[] = {{"-I", &flags->folders},     {"-isystem", &flags->folders}, {"-iquote", &flags->folders},
                 {"-D", &flags->definitions}, {"-U", &flags->definitions},   {"-include", &flags->forced_includes}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const char *value = value_of(known[i].flag, word, end);
        if (value) {
            VEC_PUSH(arena, *known[i].list, value);
            VEC_PUSH(arena, flags->words, known[i].flag);
            VEC_PUSH(arena, flags->words, value);
            if (strcmp(known[i].flag, "-isystem") == 0)
                VEC_PUSH(arena, flags->system_folders, value);
            if (known[i].list == &flags->definitions && words_match(LIBRARY_MACROS, value))
                VEC_PUSH(arena, flags->for_libraries, arena_printf(arena, "%s%s", known[i].flag, value));
            return true;
        }
    }
    return false;
}

Flags flags_translate(Arena *arena, Strings given)
{
    Flags flags = {.gpu = "sm_80"};
    for (const char *const *word = given.items, *const *end = word ? word + given.count : NULL; word != end; word++) {
        if (words_match(IGNORED, *word) || take_preprocessor_flag(arena, &flags, &word, end))
            continue;
        if (words_match("-rdc=true --relocatable-device-code=true -dc", *word)) {
            flags.relocatable = true;
        } else if (starts_with(*word, "--instantiate=")) {
            VEC_PUSH(arena, flags.instantiations, strchr(*word, '=') + 1);
        } else if (strcmp(*word, "--library-kernels") == 0) {
            flags.library_kernels = true;
        } else if (words_match("-std=* --std=* -cl-std=*", *word)) {
            flags.standard = strchr(*word, '=') + 1;
        } else if (words_match("-arch=* --gpu-architecture=* -gencode=* --cuda-gpu-arch=* --offload-arch=*", *word)) {
            const char *number = strchr(*word, '_'); /* `native` and `all` have none */
            if (number)
                flags.gpu = arena_printf(arena, "sm%.*s", (int)strcspn(number, ","), number);
        } else {
            flags.need_driver |= !words_match("-cl-* -W*", *word);
            VEC_PUSH(arena, flags.words, *word);
            if (!starts_with(*word, "-W"))
                VEC_PUSH(arena, flags.for_libraries, *word);
        }
    }
    return flags;
}
