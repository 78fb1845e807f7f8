/* Kernel templates: instantiating them on request, and reporting those that nothing instantiates. The prelude makes
 * Clang say where each `__global__` is, so those that a conditional leaves out do not count. */
#include <string.h>

#include "frontend/compile/clang.h"
#include "ir/build.h"

bool is_kernel_mark(const Diagnostic *diagnostic)
{
    return !diagnostic->is_error && diagnostic->mentions.count && starts_with(diagnostic->message, KERNEL_MARK);
}

/* Several files are checked with the same flags, so each takes the requests for the names that it has. */
void templates_instantiate(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    const char *uses = "";
    VEC_EACH (request, compilation->flags.instantiations) {
        const char *end = *request + strcspn(*request, "< "), *name = end;
        while (name > *request && name[-1] != ':')
            name--;
        if (!scan_find(&compilation->scan, name, end - name))
            continue;
        uses = arena_printf(arena, "%s(void)&%s;\n", uses, *request);
        scan_text(&compilation->scan, "", *request, strlen(*request));
    }
    if (!*uses)
        return;
    const char *ending = arena_printf(arena, "\n\nvoid __gp_instantiate() {\n#line 1 \"--instantiate\"\n%s}\n", uses);
    char *text = arena_alloc(arena, compilation->length + strlen(ending) + 1);
    compilation->length = stpcpy(mempcpy(text, compilation->text, compilation->length), ending) - text;
    compilation->text = text;
}

static const char *shown_path(const Compilation *compilation, const Draft *draft)
{
    return draft->is_main ? compilation->source->path : draft->path;
}

static bool has_kernel_between(const Unit *unit, const char *file, uint32_t first, uint32_t last)
{
    VEC_EACH (kernel, unit->kernels) {
        const Loc *place = (*kernel)->locs.items;
        if (place->line >= first && place->line <= last && strcmp(place->file, file) == 0)
            return true;
    }
    return false;
}

/* The `>` that ends the parameters of the template that a declaration defines; or 0. */
static uint32_t end_of_template_head(const Outline *outline, Declaration declaration)
{
    uint32_t first =
        declaration.body ? span_find(outline, (Span){declaration.span.first, declaration.body}, "template") : 0;
    return first && token_is(outline, first + 1, "<") ? token_after_angles(outline, first + 1) - 1 : 0;
}

/* The names of a template's parameters, as in `T, SIZE`. */
static const char *parameter_names(Arena *arena, const Outline *outline, Declaration declaration, uint32_t end)
{
    const char *names = nullptr;
    bool is_named = false;
    for (uint32_t at = span_find(outline, declaration.span, "template") + 2; at < end;) {
        uint32_t next = token_after_angles(outline, at);
        next = next > at ? next : token_after(outline, at);
        if (!is_named && token_is_name(outline, at) && (next == end || token_is(outline, next, ", ="))) {
            names = text_join(arena, names, ", ", span_text(arena, outline, (Span){at, at}));
            is_named = true;
        }
        is_named &= !token_is(outline, at, ",");
        at = next;
    }
    return names ? names : "...";
}

static bool has_defaults(const Outline *outline, Declaration declaration, uint32_t end)
{
    uint32_t at = span_find(outline, declaration.span, "template") + 2;
    /* All that follow a parameter with a default have one too. */
    while (at < end && !token_is(outline, at, ", =")) {
        uint32_t next = token_after_angles(outline, at);
        at = next > at ? next : token_after(outline, at);
    }
    return at < end && token_is(outline, at, "=");
}

static Kernel *placeholder(Arena *arena, const Compilation *compilation, Loc place, const char *parameters)
{
    Kernel *kernel = ARENA_NEW(arena, Kernel);
    *kernel = (Kernel){.name = place.function,
                       .instance = place.function,
                       .language = LANGUAGE_CUDA,
                       .pointer_bytes = compilation->source->pointer_bits / 8};
    Builder *builder = build_start(arena, compilation->arena, kernel, place);
    const char *reason =
        arena_printf(arena, "this template is never instantiated; give its arguments, as in --instantiate='%s<%s>'",
                     place.function, parameters);
    build_inst(builder, (Inst){.op = OP_UNSUPPORTED, .name = reason});
    build_end(builder, END_RETURN);
    build_finish(builder);
    return kernel;
}

/* The template is where the mark is, or in one of the macros that are expanded there. */
static void report_if_template(Arena *arena, Compilation *compilation, const Diagnostic *mark, Loc place, Unit *unit)
{
    VEC_EACH (mention, mark->mentions) {
        Draft *draft = draft_of(compilation, mention->file);
        uint32_t offset = draft ? offset_of(&draft->outline, mention->line, mention->column) : 0;
        if (!draft || offset >= draft->text.length)
            continue;
        Outline outline =
            mention->kind == MENTION_MACRO ? outline_of_macro(compilation->arena, draft->text, offset) : draft->outline;
        Declaration declaration = outline_declaration(&outline, token_at(&outline, offset));
        uint32_t end = end_of_template_head(&outline, declaration), name = declaration.parameters - 1;
        if (!end || !token_is_name(&outline, name))
            continue;
        place.function = span_text(arena, &outline, (Span){name, name});
        if (mention->kind == MENTION_ITSELF)
            place.line = outline.tokens.items[name].line;
        if (has_defaults(&outline, declaration, end))
            VEC_PUSH(arena, unit->defaulted, place.function);
        unit_add_kernel(arena, unit,
                        placeholder(arena, compilation, place, parameter_names(arena, &outline, declaration, end)));
        return;
    }
}

/* A header's template is there for other files too. It counts only if we may have left out what instantiates it. */
void templates_report(Arena *arena, Compilation *compilation, const Diagnostics *diagnostics, Unit *unit)
{
    bool with_headers = compilation->repairs.places.count || !unit->kernels.count;
    VEC_EACH (mark, *diagnostics) {
        const Mention *mention = mark->mentions.items;
        Draft *draft = is_kernel_mark(mark) ? draft_of(compilation, mention->file) : nullptr;
        if (!draft || !(draft->is_main || with_headers))
            continue;
        const Outline *outline = &draft->outline;
        Span span =
            outline_declaration(outline, token_at(outline, offset_of(&draft->outline, mention->line, mention->column)))
                .span;
        Loc place = {.file = arena_strdup(arena, shown_path(compilation, draft)), .line = mention->line, .column = 1};
        if (span.first && !has_kernel_between(unit, place.file, outline->tokens.items[span.first].line,
                                              outline->tokens.items[span.last].line))
            report_if_template(arena, compilation, mark, place, unit);
    }
}
