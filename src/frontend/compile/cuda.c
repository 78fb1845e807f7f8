/* Compiling CUDA as nvcc would: against the cheapest library that serves, and without what no kernel needs. */
#include <string.h>
#include <unistd.h>

#include "frontend/compile/clang.h"

enum { MOST_NAMES_WORTH_A_TRY = 700, MAX_HEADERS_LEFT_OUT = 64, MAX_REPAIR_ROUNDS = 16 };

/* A header that the lean library lacks makes that attempt fail, unless the program asks first. Clang brings a few. */
static bool may_fit_lean_library(const Compilation *compilation)
{
    const Scan *scan = &compilation->scan;
    VEC_EACH (header, *(scan->names.count > MOST_NAMES_WORTH_A_TRY ? &scan->missing : &scan->needed))
        if (!words_match("gridproof.h stddef.h stdint.h stdbool.h limits.h float.h", *header))
            return false;
    return !scan_find(scan, "__has_include", strlen("__has_include"));
}

static bool any_error_says(const Compiled *compiled, const char *phrase)
{
    VEC_EACH (diagnostic, compiled->parsed)
        if (diagnostic->is_error && strstr(diagnostic->message, phrase))
            return true;
    return false;
}

static bool may_lack_helper(const Compilation *compilation, const Compiled *compiled)
{
    VEC_EACH (name, compilation->withheld)
        if (strcmp(*name, "operator") == 0
                ? any_error_says(compiled, "invalid operands") || any_error_says(compiled, "no viable overloaded") ||
                      any_error_says(compiled, "invalid argument type")
                : any_error_says(compiled, arena_printf(compilation->arena, "'%s'", *name)) ||
                      any_error_says(compiled, "no viable conversion"))
            return !compilation->all_helpers;
    return false;
}

/* It may be damaged, or declare more than the program includes and so clash with it. */
static bool may_blame_precompiled(const Compilation *compilation, const Compiled *compiled)
{
    static const char *const phrases[] = {"precompiled", "AST file",    "PCH",       "redefinition",
                                          "redeclar",    "conflicting", "ambiguous", "expected unqualified-id"};
    bool is_suspect = !diagnostics_error_count(&compiled->parsed);
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        is_suspect |= any_error_says(compiled, phrases[i]);
    return is_suspect && compilation->precompiled;
}

static bool blames_no_place(const Compiled *compiled)
{
    VEC_EACH (error, compiled->parsed)
        if (error->is_error)
            return !error->mentions.count || strstr(error->message, "precompiled");
    return true;
}

static uint32_t badness(const Compiled *compiled)
{
    uint32_t errors = diagnostics_error_count(&compiled->parsed);
    return compiled->status == UNIT_READY ? 0 : blames_no_place(compiled) ? UINT32_MAX : errors;
}

/* `trial` is the compilation with one setting changed, which is kept if it does better. */
static void try_instead(Compilation *compilation, Compilation trial, Compiled *compiled)
{
    Compiled again = clang_compile(&trial);
    compilation->scan = trial.scan;
    if (badness(&again) < badness(compiled)) {
        *compilation = trial;
        *compiled = again;
    }
}

static void try_without_precompiled(Compilation *compilation, Compiled *compiled)
{
    const char *path = compilation->precompiled;
    bool is_damaged = badness(compiled) == UINT32_MAX;
    Compilation trial = *compilation;
    trial.precompiled = nullptr;
    try_instead(compilation, trial, compiled);
    if (is_damaged && !compilation->precompiled)
        unlink(path);
}

static Compiled compile_at_best(Compilation *compilation)
{
    Compiled compiled = clang_compile(compilation);
    if (compilation->flags.relocatable && any_error_says(&compiled, "requires relocatable device code")) {
        compilation->kernels_launch = true;
        compilation->precompiled = compilation->precompiled ? precompiled_find(compilation) : nullptr;
        compiled = clang_compile(compilation);
    }
    if (compiled.status == UNIT_DOES_NOT_COMPILE && may_blame_precompiled(compilation, &compiled))
        try_without_precompiled(compilation, &compiled);
    Compilation trial = *compilation;
    trial.all_helpers = true;
    if (compiled.status == UNIT_DOES_NOT_COMPILE && may_lack_helper(compilation, &compiled))
        try_instead(compilation, trial, &compiled);
    return compiled;
}

/* Whether the toolkit's headers, or what we have in their place, fail against our prelude. */
static bool blames_library(const Compilation *compilation, const Compiled *compiled)
{
    VEC_EACH (error, compiled->parsed) {
        const char *file = error->is_error && error->mentions.count ? error->mentions.items[0].file : "";
        if (compilation->toolkit && compilation->library == LIBRARY_FULL && !is_about_repair(error) &&
            (starts_with(file, compilation->toolkit) ||
             starts_with(file, arena_printf(compilation->arena, "%s/cuda/", compilation->headers))))
            return true;
    }
    return false;
}

/* What was left out may well be the cause of the other errors, so it is shown with them. Errors that our own edits
 * have caused would mean nothing to the user. */
static Compiled failure(const Compilation *compilation, Compiled compiled, Diagnostics errors, Diagnostics earlier)
{
    Diagnostics shown = {};
    const Diagnostics parts[] = {compilation->repairs.header_errors, errors, earlier};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        VEC_EACH (error, parts[i])
            if (!compilation->repairs.places.count || !is_about_repair(error))
                VEC_PUSH(compilation->arena, shown, *error);
    compiled.status = UNIT_DOES_NOT_COMPILE;
    if (shown.count)
        compiled.diagnostics = diagnostics_show(compilation->arena, &shown);
    return compiled;
}

static Compiled compile_against(Compilation *compilation, Library library)
{
    Repairs *repairs = &compilation->repairs;
    *repairs = (Repairs){.headers = repairs->headers, .header_errors = repairs->header_errors};
    compilation->library = library;
    compilation->all_helpers = false;
    compilation->precompiled = precompiled_find(compilation);
    Compiled compiled = compile_at_best(compilation);
    for (uint32_t round = 0; compiled.status == UNIT_DOES_NOT_COMPILE; round++) {
        Diagnostics lasting = {}, earlier = repairs->errors;
        if (blames_library(compilation, &compiled))
            return compiled;
        if (round >= repairs->headers.count + MAX_REPAIR_ROUNDS || repairs->headers.count >= MAX_HEADERS_LEFT_OUT ||
            !repair(compilation, &compiled.parsed, &lasting))
            return failure(compilation, compiled, lasting, earlier);
        compiled = repairs->places.count ? clang_compile(compilation) : compile_at_best(compilation);
    }
    if (compiled.status == UNIT_READY && repairs->places.count && kernels_need_what_is_left_out(compilation, compiled))
        return failure(compilation, compiled, repairs->device_errors.count ? repairs->device_errors : repairs->errors,
                       (Diagnostics){});
    return compiled;
}

Compiled cuda_compile(Compilation *compilation)
{
    Compiled compiled = {.status = UNIT_DOES_NOT_COMPILE};
    Library first = compilation->source->first_library;
    bool is_last = compilation->source->keeps_library;
    if (first == LIBRARY_LEAN && may_fit_lean_library(compilation))
        compiled = compile_at_best(compilation);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || (is_last && compiled.diagnostics))
        return compiled;
    compilation->toolkit = toolkit_find(compilation->arena);
    if (first == LIBRARY_TOOLKIT)
        return compilation->toolkit ? compile_against(compilation, LIBRARY_TOOLKIT) : compiled;
    compiled = compile_against(compilation, LIBRARY_FULL);
    if (compiled.status != UNIT_DOES_NOT_COMPILE || !compilation->toolkit || is_last ||
        any_error_says(&compiled, "file not found"))
        return compiled;
    bool is_ours = blames_library(compilation, &compiled);
    Compiled again = compile_against(compilation, LIBRARY_TOOLKIT);
    return again.status == UNIT_READY || is_ours ? again : compiled;
}
