/* The assumptions of a verdict that rests on launch sites. */
#include <inttypes.h>
#include <string.h>

#include "verify/sites.h"

static const char UNCHECKED[] = "` is large enough, so its bounds were not checked";

const char *site_place(Arena *arena, const Site *site)
{
    return arena_printf(arena, "%s:%u", site->file, site->line);
}

static bool same_place(const Site *a, const Site *b)
{
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

/* `256`, `16x16`, or nullptr if the host computes a size. */
static const char *shape_text(Arena *arena, const Expr *const *sizes)
{
    int count = !expr_is(sizes[2], 1) ? 3 : !expr_is(sizes[1], 1) ? 2 : 1;
    const char *text = "";
    for (int d = 0; d < count; d++) {
        if (sizes[d]->op != OP_CONST)
            return nullptr;
        text = arena_printf(arena, "%s%s%" PRIu64, text, d ? "x" : "", sizes[d]->imm);
    }
    return text;
}

static const char *constants_text(Arena *arena, const Kernel *kernel, const Site *site)
{
    Strings parts = {};
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Expr *value = site->values[i];
        const Param *param = &kernel->params.items[i];
        if (!value || value->op != OP_CONST || type_is_float(param->type))
            continue;
        VEC_PUSH(arena, parts,
                 param->is_unsigned || param->type == TYPE_I1
                     ? arena_printf(arena, "%s == %" PRIu64, param->name, value->imm)
                     : arena_printf(arena, "%s == %" PRId64, param->name,
                                    sign_extended(value->imm, type_bits(param->type))));
    }
    for (int d = 0; d < 3; d++)
        if (site->sizes[3 + d]->op == OP_CONST && site->sizes[3 + d]->imm > 1)
            VEC_PUSH(arena, parts, arena_printf(arena, "gridDim.%c == %" PRIu64, "xyz"[d], site->sizes[3 + d]->imm));
    return parts.count ? strings_join(arena, parts, ", ") : "its floating-point arguments";
}

static const char *alternatives(Arena *arena, Strings texts)
{
    const char *last = texts.items[--texts.count];
    return texts.count ? arena_printf(arena, "%s or %s", strings_join(arena, texts, ", "), last) : last;
}

static const char *launch_text(Arena *arena, const Kernel *kernel, Covers covers, const Site *site)
{
    Strings blocks = {}, constants = {};
    bool is_computed = false;
    VEC_EACH (cover, covers) {
        if (!cover->needs_site || !same_place(cover->site, site))
            continue;
        const char *block = shape_text(arena, cover->site->sizes);
        is_computed |= !block;
        if (block)
            strings_add_once(arena, &blocks, block);
        if (cover->needs_constants)
            strings_add_once(arena, &constants, constants_text(arena, kernel, cover->site));
    }
    const char *text = arena_printf(arena, "it is launched as at %s", site_place(arena, site));
    if (!is_computed)
        text = arena_printf(arena, "%s, with blocks of %s", text, alternatives(arena, blocks));
    if (constants.count)
        text = arena_printf(arena, "%s, and only with the constants there: %s", text,
                            strings_join(arena, constants, "; or "));
    return text;
}

/* The length of "`name` is large enough...", without the extent; or 0 for any other assumption. */
static size_t buffer_prefix(const char *text)
{
    const char *found = strstr(text, UNCHECKED);
    return found ? (size_t)(found - text) + strlen(UNCHECKED) : 0;
}

static const char **find_prefix(Strings texts, const char *text, size_t length)
{
    VEC_EACH (other, texts)
        if (strncmp(*other, text, length) == 0)
            return other;
    return nullptr;
}

static void add_proof(Arena *arena, const Cover *cover, Strings *all)
{
    VEC_EACH (text, cover->proof->assumptions) {
        size_t prefix = buffer_prefix(*text);
        const char **listed = prefix ? find_prefix(*all, *text, prefix) : nullptr;
        if (prefix && cover->bounds && !find_prefix(cover->bounds->assumptions, *text, prefix))
            continue;
        if (!listed)
            strings_add_once(arena, all, *text);
        else if (strcmp(*listed, *text) != 0)
            *listed = arena_printf(arena, "%.*s: the extent that it needs depends on the launch", (int)prefix, *text);
    }
    for (uint32_t i = 0; cover->bounds && i < cover->bounds->assumptions.count; i++)
        if (strstr(cover->bounds->assumptions.items[i], "size limit: ") ||
            strstr(cover->bounds->assumptions.items[i], HELD_VALUES))
            strings_add_once(arena, all, cover->bounds->assumptions.items[i]);
}

Strings covers_assumptions(Arena *arena, const Kernel *kernel, Covers covers)
{
    Strings all = {}, checked = {};
    VEC_EACH (cover, covers) {
        if (cover->needs_site)
            strings_add_once(arena, &all, launch_text(arena, kernel, covers, cover->site));
        if (cover->bounds)
            strings_add_once(arena, &checked, site_place(arena, cover->site));
    }
    VEC_EACH (cover, covers)
        add_proof(arena, cover, &all);
    if (checked.count)
        VEC_PUSH(arena, all,
                 arena_printf(arena, "for bounds, the sizes and arguments are those at %s",
                              strings_join(arena, checked, ", ")));
    return all;
}
