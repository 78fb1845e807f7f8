/* Leaves out code that does not compile, so that the kernels beside it can be read. As little goes as possible, since
 * host code is what instantiates kernel templates. Something from headers/stand-ins/__gp/left_out.h takes its place,
 * and needed.c refuses a kernel that reaches that: so a wrong guess here costs a compile, and changes no kernel. */
#include <stdlib.h>
#include <string.h>

#include "frontend/compile/repair.h"

static const char UNKNOWN_TYPE[] = "__gp_unknown", UNKNOWN_VALUE[] = "__gp_unknown()", NOTHING[] = "__gp_left_out()";

/* A missing "header" is taken for the project's own, which needs -I, unless it is one of these. */
static const char HOST_LIBRARIES[] =
    "mpi.h omp.h nccl.h nvml.h Python.h numpy/* stdafx.h windows.h Windows.h cublas* cudnn* cufft* cusparse* cusolver* "
    "curand.h npp* nvrtc.h nvToolsExt* nvtx3/* cuda_profiler_api.h cuda_gl_interop.h GL/* GLFW/* SDL* opencv2/* "
    "boost/* "
    "gtest/* glog/* gflags/* benchmark/* tensorflow/* NvInfer*";

bool is_about_repair(const Diagnostic *error)
{
    return strstr(error->text, UNKNOWN_TYPE) || strstr(error->text, "__gp_left_out");
}

static bool is_in_library(const Compilation *compilation, const char *path)
{
    Strings folders = library_folders(compilation);
    VEC_EACH (folder, folders)
        if (starts_with(path, *folder))
            return true;
    return false;
}

Draft *draft_of(Compilation *compilation, const char *path)
{
    Arena *arena = compilation->arena;
    while (starts_with(path, "./"))
        path += 2;
    const char *own = compilation->path + (starts_with(compilation->path, "./") ? 2 : 0);
    VEC_EACH (draft, compilation->repairs.drafts)
        if (strcmp((*draft)->path, path) == 0)
            return *draft;
    Draft draft = {.path = path, .is_main = strcmp(path, own) == 0, .text = {compilation->text, compilation->length}};
    if (!draft.is_main && (is_in_library(compilation, path) || strchr(path, ';') ||
                           !text_read_file(arena, path, MAX_SOURCE_BYTES, &draft.text)))
        return nullptr;
    draft.outline = outline_of(arena, draft.text);
    VEC_PUSH(arena, compilation->repairs.drafts, arena_copy(arena, &draft, sizeof draft));
    return compilation->repairs.drafts.items[compilation->repairs.drafts.count - 1];
}

Spot spot_of(Round *round, const Mention *mention)
{
    Draft *draft = draft_of(round->compilation, mention->file);
    uint32_t offset = draft ? offset_of(&draft->outline, mention->line, mention->column) : 0;
    if (!draft || offset >= draft->text.length)
        return (Spot){};
    Outline *outline = &draft->outline;
    if (mention->kind == MENTION_MACRO)
        *(outline = ARENA_NEW(round->arena, Outline)) = outline_of_macro(round->arena, draft->text, offset);
    uint32_t token = token_at(outline, offset);
    return token && offset <= outline->tokens.items[token].end ? (Spot){round, draft, outline, token} : (Spot){};
}

static bool holds_kernel(Spot spot, Span span)
{
    const Token *tokens = spot.outline->tokens.items;
    VEC_EACH (mark, *spot.round->diagnostics) {
        if (!is_kernel_mark(mark) || draft_of(spot.round->compilation, mark->mentions.items[0].file) != spot.draft)
            continue;
        const Mention *place = mark->mentions.items;
        if (place->line < tokens[span.first].line || place->line > tokens[span.last].line)
            continue;
        uint32_t offset = offset_of(&spot.draft->outline, place->line, place->column);
        if (offset >= tokens[span.first].start && offset < tokens[span.last].end)
            return true;
    }
    return span_find(spot.outline, span, "__global__");
}

static Edit *last_edit(Round *round)
{
    return &round->edits.items[round->edits.count - 1];
}

/* Each token goes by itself, so that lines and directives stay. False if that would change nothing. */
static bool replace(Spot spot, Span span, const char *text)
{
    Arena *arena = spot.round->arena;
    const Token *tokens = spot.outline->tokens.items;
    if (!span.first || span.last < span.first || strcmp(span_text(arena, spot.outline, span), text) == 0)
        return false;
    uint32_t start = tokens[span.first].start, end = tokens[span.last].end;
    char *rest = arena_strndup(arena, spot.outline->text + start, end - start);
    for (uint32_t token = span.first; token <= span.last; token++)
        for (uint32_t at = tokens[token].start; at < tokens[token].end; at++)
            rest[at - start] = rest[at - start] == '\n' ? '\n' : ' ';
    size_t room = strspn(rest, " "), length = strlen(text);
    VEC_PUSH(arena, spot.round->edits,
             (Edit){spot.draft, start, end,
                    .text = arena_printf(arena, "%s%s", text, rest + (length < room ? length : room))});
    return true;
}

/* The whole of `a::b<c>::d`, from any of its names. */
static Span qualified_name(const Outline *outline, uint32_t token)
{
    Span name = {token, token_after_angles(outline, token + 1) - 1};
    while (token_is(outline, name.first - 1, "::") && token_is_name(outline, name.first - 2))
        name.first -= 2;
    while (token_is(outline, name.last + 1, "::") && token_is_name(outline, name.last + 2))
        name.last = token_after_angles(outline, name.last + 3) - 1;
    return name;
}

static bool seems_type(const Outline *outline, Span name, bool is_in_body)
{
    uint32_t next = name.last + 1;
    while (token_is(outline, next, "* & const"))
        next++;
    if (is_in_body)
        return token_is_name(outline, next) &&
               (next == name.last + 1 || token_is(outline, name.first - 1, "; { } const"));
    return token_is(outline, name.first - 1, "= ?")
               ? token_is(outline, name.first - 3, "using")
               : token_is_name(outline, next) || token_is(outline, next, "> , ) {");
}

/* With a type in its place, the name that is being declared lives on. */
static bool replace_type(Spot spot, const Diagnostic *error, bool is_in_body)
{
    static const char *const missing[] = {"unknown type name", "use of undeclared identifier", "no type named",
                                          "no template named"};
    const Outline *outline = spot.outline;
    bool is_missing = false;
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        is_missing |= starts_with(error->message, missing[i]);
    if (!is_missing || !token_is_name(outline, spot.token) ||
        !strstr(error->message, arena_printf(spot.round->arena, "'%s'",
                                             span_text(spot.round->arena, outline, (Span){spot.token, spot.token}))))
        return false;
    Span name = qualified_name(outline, spot.token);
    return (!starts_with(error->message, "use of") || seems_type(outline, name, is_in_body)) &&
           replace(spot, name, UNKNOWN_TYPE);
}

/* A comma in `f<a, b>(` does not end an argument. */
static uint32_t past_operand_part(const Outline *outline, uint32_t token)
{
    uint32_t next = token_after_angles(outline, token);
    return next > token && token_is(outline, next, "( ::") ? next : token_after(outline, token);
}

/* The argument of a launch, or the value of an assignment, that holds the error. */
static Span value_around(Spot spot, Span statement)
{
    const Outline *outline = spot.outline;
    uint32_t first = 0, end = 0;
    for (uint32_t at = statement.first; at < spot.token && !first; at = token_after(outline, at)) {
        if (token_is(outline, at, "=") || token_is(outline, at, "<<<"))
            first = at + 1;
        end = statement.last + !token_is(outline, statement.last, ";");
    }
    if (!first)
        return (Span){};
    if (token_is(outline, first - 1, "<<<")) {
        uint32_t close = span_find(outline, (Span){first, statement.last}, ">>>");
        if (!close || !token_is(outline, close + 1, "(") || spot.token == close || spot.token == close + 1)
            return (Span){};
        first = spot.token < close ? first : close + 2;
        end = spot.token < close ? close : token_after(outline, close + 1) - 1;
    }
    for (uint32_t at = first;; at = past_operand_part(outline, at)) {
        if (at < end && !token_is(outline, at, ","))
            continue;
        if (at >= end || spot.token < at)
            return spot.token >= first && spot.token < at ? (Span){first, (at < end ? at : end) - 1} : (Span){};
        first = at + 1;
    }
}

/* What instantiates the kernels that a statement launches with explicit template arguments. */
static const char *instantiations_in(Spot spot, Span statement)
{
    const Outline *outline = spot.outline;
    const char *text = "";
    for (uint32_t at = statement.first; at <= statement.last; at++) {
        if (!token_is_name(outline, at) || !token_is(outline, at + 1, "<"))
            continue;
        Span name = qualified_name(outline, at);
        if (token_is(outline, name.last + 1, "<<<") && (spot.token <= name.first || spot.token > name.last))
            text = arena_printf(spot.round->arena, "%s (void)&%s;", text, span_text(spot.round->arena, outline, name));
    }
    return text;
}

static bool replace_in_statement(Spot spot, const Diagnostic *error, bool may_go_whole)
{
    Arena *arena = spot.round->arena;
    const Outline *outline = spot.outline;
    Span statement = outline_statement(outline, spot.token);
    if (!statement.first || holds_kernel(spot, statement))
        return false;
    if (token_is(outline, statement.first, "if while for switch")) {
        const char *keyword = token_is(outline, statement.first, "for")
                                  ? "while"
                                  : span_text(arena, outline, (Span){statement.first, statement.first});
        return replace(spot, statement, arena_printf(arena, "%s (%s)", keyword, NOTHING));
    }
    if (token_is(outline, statement.first, "catch"))
        return replace(spot, statement, arena_printf(arena, "catch (%s)", UNKNOWN_TYPE));
    if (token_is(outline, statement.first, "case"))
        return replace(spot, statement, arena_printf(arena, "%s;", NOTHING));
    if (replace_type(spot, error, true) || replace(spot, value_around(spot, statement), UNKNOWN_VALUE))
        return true;
    return may_go_whole &&
           replace(spot, statement, arena_printf(arena, "{ %s;%s }", NOTHING, instantiations_in(spot, statement)));
}

/* Another overload, or the primary template, could take the place of what goes; needed.c looks for the former. */
static bool replace_declaration(Spot spot, Declaration declaration)
{
    Arena *arena = spot.round->arena;
    const Outline *outline = spot.outline;
    Span span = declaration.span, head = {span.first, declaration.body ? declaration.body : span.last};
    bool is_for_device = span_find(outline, head, "__device__ __constant__ __shared__ __managed__ constexpr");
    if ((is_for_device && span_find(outline, head, "operator")) || token_is(outline, span.first, "namespace") ||
        (token_is(outline, span.first, "template") && !declaration.parameters))
        return false;
    bool is_data = declaration.within == WITHIN_CLASS && !declaration.parameters;
    if (!replace(spot, span, is_data ? arena_printf(arena, "%s __gp_member%u;", UNKNOWN_TYPE, span.first) : ""))
        return false;
    if (declaration.parameters)
        last_edit(spot.round)->function =
            span_text(arena, outline, (Span){declaration.parameters - 1, declaration.parameters - 1});
    return true;
}

/* A macro that launches is used for many instantiations, so the fault is mended in its definition if it can be. */
static bool replace_in_macro(Round *round, const Diagnostic *error)
{
    for (uint32_t i = error->mentions.count; i-- > 0;) {
        const Mention *mention = &error->mentions.items[i];
        Spot spot = mention->kind == MENTION_MACRO ? spot_of(round, mention) : (Spot){};
        if (spot.draft && span_find(spot.outline, (Span){1, spot.outline->tokens.count - 1}, "<<<") &&
            replace_in_statement(spot, error, false))
            return true;
    }
    return false;
}

static bool clashes(const Diagnostic *error)
{
    VEC_EACH (mention, error->mentions)
        if (mention->kind == MENTION_PREVIOUS)
            return true;
    return false;
}

static bool replace_at(Spot spot, const Diagnostic *error)
{
    Declaration declaration = outline_declaration(spot.outline, spot.token);
    if (!declaration.span.first || holds_kernel(spot, declaration.span))
        return false;
    bool is_in_body = declaration.body && spot.token > declaration.body && spot.token < declaration.span.last;
    Span head = {declaration.span.first, declaration.body ? declaration.body : declaration.span.last};
    bool is_for_device = span_find(spot.outline, head, "__device__ __constant__");
    /* It may be a kernel whose qualifier is misspelt, or is a macro from a missing header. */
    bool seems_kernel = !is_for_device && span_find(spot.outline, declaration.span, "threadIdx blockIdx");
    if (!is_in_body && seems_kernel)
        return false;
    if (is_in_body ? !replace_in_macro(spot.round, error) && !replace_in_statement(spot, error, true)
                   : clashes(error) || (!replace_type(spot, error, false) && !replace_declaration(spot, declaration)))
        return false;
    Edit *edit = last_edit(spot.round);
    edit->stage = is_in_body ? STAGE_BODIES
                  : declaration.parameters == head.first + 1 && declaration.within == WITHIN_NAMESPACE
                      ? STAGE_MACROS
                      : STAGE_DECLARATIONS;
    edit->error = error;
    edit->place =
        arena_printf(spot.round->arena, "%s:%u", spot.draft->path, spot.outline->tokens.items[spot.token].line);
    edit->is_for_device = is_for_device;
    edit->may_hide_kernel = !is_in_body || seems_kernel;
    return true;
}

/* An error that one of our replacements has caused inside a template is the fault of whoever instantiated that. */
static bool mend(Round *round, const Diagnostic *error)
{
    if (starts_with(error->message, "static assertion") && !strstr(error->text, UNKNOWN_TYPE))
        return false;
    if (respell(round, error))
        return true;
    VEC_EACH (mention, error->mentions) {
        Spot spot =
            mention->kind == MENTION_ITSELF || mention->kind == MENTION_REQUEST ? spot_of(round, mention) : (Spot){};
        if (!spot.draft)
            continue;
        if (replace_at(spot, error))
            return true;
        if (!strstr(error->text, UNKNOWN_TYPE))
            break;
    }
    return false;
}

static bool leave_out_header(Compilation *compilation, const Diagnostic *error)
{
    static const char ending[] = "' file not found";
    const char *end = strstr(error->message, ending);
    if (!end || end == error->message || end[strlen(ending)])
        return false;
    const char *name = arena_strndup(compilation->arena, error->message + 1, end - error->message - 1);
    const Mention *place = error->mentions.items;
    Draft *draft = place ? draft_of(compilation, place->file) : nullptr;
    uint32_t offset = draft ? offset_of(&draft->outline, place->line, place->column) : 0;
    bool is_angled = draft && offset < draft->text.length && draft->text.bytes[offset] == '<';
    uint32_t count = compilation->repairs.headers.count;
    if (!strchr(name, ';') && (is_angled || words_match(HOST_LIBRARIES, name)))
        strings_add_once(compilation->arena, &compilation->repairs.headers, name);
    return compilation->repairs.headers.count > count;
}

static int by_end(const void *first, const void *second)
{
    const Edit *a = first, *b = second;
    if (a->end != b->end)
        return a->end > b->end ? 1 : -1;
    return a->start != b->start ? (a->start < b->start ? 1 : -1) : (a->error > b->error) - (a->error < b->error);
}

static void record(Arena *arena, Repairs *repairs, const Edit *edit)
{
    if (edit->stage == STAGE_SPELLING)
        return;
    strings_add_once(arena, &repairs->places, edit->place);
    repairs->may_hide_kernel |= edit->may_hide_kernel;
    if (edit->function)
        strings_add_once(arena, &repairs->names, edit->function);
    VEC_PUSH(arena, repairs->errors, *edit->error);
    if (edit->is_for_device)
        VEC_PUSH(arena, repairs->device_errors, *edit->error);
}

/* Of edits that overlap, the innermost is made: it may be enough. */
static void apply(Round *round, Draft *draft, Stage stage)
{
    size_t room = draft->text.length + 1;
    VEC_EACH (edit, round->edits)
        room += edit->draft == draft ? strlen(edit->text) : 0;
    char *text = arena_alloc(round->arena, room), *next = text;
    uint32_t done = 0;
    VEC_EACH (edit, round->edits)
        if (edit->draft == draft && edit->stage == stage && edit->start >= done) {
            next = stpcpy(mempcpy(next, draft->text.bytes + done, edit->start - done), edit->text);
            done = edit->end;
            record(round->arena, &round->compilation->repairs, edit);
        }
    if (!done)
        return;
    next = mempcpy(next, draft->text.bytes + done, draft->text.length - done);
    draft->text = (Text){text, next - text};
    draft->outline = outline_of(round->arena, draft->text);
    draft->is_edited = true;
}

bool repair(Compilation *compilation, const Diagnostics *diagnostics, Diagnostics *lasting)
{
    Round round = {compilation, compilation->arena, diagnostics, {}};
    Repairs *repairs = &compilation->repairs;
    /* Clang says no more after a missing header. */
    VEC_EACH (error, *diagnostics)
        if (error->is_error && leave_out_header(compilation, error)) {
            VEC_PUSH(round.arena, repairs->header_errors, *error);
            return true;
        }
    VEC_EACH (error, *diagnostics)
        if (error->is_error && (compilation->source->only_preprocess || !mend(&round, error)))
            VEC_PUSH(round.arena, *lasting, *error);
    Stage stage = STAGE_BODIES;
    VEC_EACH (edit, round.edits)
        stage = edit->stage < stage ? edit->stage : stage;
    if (!round.edits.count || (lasting->count && stage == STAGE_BODIES))
        return false;
    qsort(round.edits.items, round.edits.count, sizeof(Edit), by_end);
    VEC_EACH (draft, repairs->drafts)
        apply(&round, *draft, stage);
    return true;
}

static const char *first_few(Arena *arena, Strings items)
{
    enum { MOST_NAMED = 3 };
    uint32_t count = items.count;
    items.count = count > MOST_NAMED + 1 ? MOST_NAMED : count;
    const char *list = strings_join(arena, items, ", ");
    return items.count < count ? arena_printf(arena, "%s and %u more", list, count - items.count) : list;
}

Strings repair_notes(Arena *arena, const Repairs *repairs)
{
    Strings notes = {};
    if (repairs->headers.count)
        VEC_PUSH(
            arena, notes,
            arena_printf(
                arena,
                "not found, and taken to be for host code only: %s. Give -I if device code tests a macro from there",
                first_few(arena, repairs->headers)));
    if (repairs->places.count)
        VEC_PUSH(
            arena, notes,
            arena_printf(
                arena,
                "code that does not compile, and that no kernel reaches, was left out: %s. So no launches "
                "were read, and an instantiation that only that code makes may be missing; --verbose shows the errors",
                first_few(arena, repairs->places)));
    return notes;
}
