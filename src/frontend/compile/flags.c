/* From the flags of nvcc and of clBuildProgram to Clang's. */
#include <string.h>

#include "frontend/compile/clang.h"
#include "frontend/compile/spelling.h"

/* These change nothing that we check. */
static const char IGNORED[] =
    "-O* -g -G -lineinfo -c --expt-* --extended-lambda -use_fast_math --use_fast_math -ftz* --ftz* -prec-* --prec-* "
    "-fmad* --fmad* -cl-mad-enable -cl-opt-disable -cl-no-signed-zeros -cl-unsafe-math-optimizations "
    "-cl-finite-math-only -cl-denorms-are-zero -cl-kernel-arg-info";

static const char LIBRARY_MACROS[] = "_* NDEBUG* CUDA_* CUB_* THRUST_* CCCL_* LIBCUDACXX_*";

static void pass_on(Arena *arena, Flags *flags, Flag flag, bool is_for_libraries)
{
    flag_write(arena, &flags->words, flag);
    if (is_for_libraries)
        flag_write(arena, &flags->for_libraries, flag);
}

static void take_other(Arena *arena, Flags *flags, Flag flag)
{
    if (strcmp(flag.word, "-dc") == 0) {
        flags->relocatable = true;
    } else if (strcmp(flag.word, "--library-kernels") == 0) {
        flags->library_kernels = true;
    } else if (!words_match(IGNORED, flag.word)) {
        flags->need_driver |= !words_match("-cl-* -W*", flag.word);
        pass_on(arena, flags, flag, !starts_with(flag.word, "-W"));
    }
}

static void take_flag(Arena *arena, Flags *flags, Flag flag)
{
    const char *value = flag.value ? flag.value : "", *number = strchr(value, '_');
    if (flag.kind == FLAG_SYSTEM_FOLDER)
        VEC_PUSH(arena, flags->system_folders, value);
    if (flag_is_folder(flag.kind) || flag.kind == FLAG_FORCED_INCLUDE) {
        VEC_PUSH(arena, *(flag_is_folder(flag.kind) ? &flags->folders : &flags->forced_includes), value);
        pass_on(arena, flags, flag, false);
    } else if (flag_is_macro(flag.kind)) {
        VEC_PUSH(arena, flags->definitions, value);
        pass_on(arena, flags, flag, words_match(LIBRARY_MACROS, value));
    } else if (flag.kind == FLAG_STANDARD || flag.kind == FLAG_CL_STANDARD) {
        flags->standard = value;
    } else if (flag.kind == FLAG_GPU) { /* `native` and `all` have no number */
        flags->gpu = number ? arena_printf(arena, "sm%.*s", (int)strcspn(number, ","), number) : flags->gpu;
    } else if (flag.kind == FLAG_RELOCATABLE && words_match("true false", value)) {
        flags->relocatable |= *value == 't';
    } else if (flag.kind == FLAG_INSTANTIATE) {
        VEC_PUSH(arena, flags->instantiations, value);
    } else if (flag.kind == FLAG_TARGET_ENV) {
        flags->environment = value;
    } else {
        take_other(arena, flags, flag);
    }
}

Flags flags_translate(Arena *arena, Strings given)
{
    Flags flags = {.gpu = "sm_80"};
    FlagList list = flags_read(arena, given);
    VEC_EACH (flag, list)
        take_flag(arena, &flags, *flag);
    return flags;
}
