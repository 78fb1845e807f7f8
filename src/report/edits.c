#include "report/edits.h"

#include <ctype.h>
#include <string.h>

#include "report/words.h"

enum { MOST_PLACES = 3, MOST_COMPARISONS = 3, MOST_FINDINGS = 16 };

/* A line, as far as it can be understood without parsing. */
typedef struct {
    const char *text;
    const char *code; /* the text, with blanks for comments, literals and directives */
    uint32_t opener;  /* the line of the innermost `{` that is open where this one starts, or 0 */
    int depth;        /* of braces, where it starts */
    bool between_statements;
} Line;

typedef struct {
    Arena *arena;
    const SourceFile *file;
    const Kernel *kernel;
    const Fault *fault;
    Line *lines; /* from 1 */
    uint32_t count;
    Guesses guesses;
} Guesser;

static char *blanked(Arena *arena, const char *text, bool *in_comment, bool *in_directive)
{
    char *code = arena_strdup(arena, text), quote = 0;
    bool rest = *in_directive || (!*in_comment && text[strspn(text, " \t")] == '#');
    *in_directive = rest && *text && text[strlen(text) - 1] == '\\';
    for (size_t i = 0; text[i]; i++) {
        bool hidden = true;
        if (*in_comment && starts_with(text + i, "*/")) {
            *in_comment = false;
            code[i++] = ' ';
        } else if (quote && text[i] == '\\' && text[i + 1]) {
            code[i++] = ' ';
        } else if (quote || *in_comment || rest) {
            quote = text[i] == quote ? 0 : quote;
        } else if (starts_with(text + i, "/*")) {
            *in_comment = true;
            code[i++] = ' ';
        } else {
            rest = starts_with(text + i, "//");
            quote = text[i] == '"' || text[i] == '\'' ? text[i] : 0;
            hidden = rest || quote;
        }
        code[i] = hidden ? ' ' : text[i];
    }
    return code;
}

static void scan_lines(Guesser *guesser)
{
    VEC(uint32_t) open = {};
    bool in_comment = false, in_directive = false;
    int parentheses = 0;
    char last = 0;
    for (uint32_t number = 1; number <= guesser->count; number++) {
        Line *line = &guesser->lines[number];
        Text text = places_line(guesser->file, number);
        line->text = arena_strndup(guesser->arena, text.bytes, text.length);
        line->between_statements = !in_comment && parentheses == 0 && last && strchr(";{}", last);
        line->depth = (int)open.count;
        line->opener = open.count ? open.items[open.count - 1] : 0;
        line->code = blanked(guesser->arena, line->text, &in_comment, &in_directive);
        for (const char *c = line->code; *c; c++) {
            parentheses += (*c == '(') - (*c == ')');
            if (*c == '{')
                VEC_PUSH(guesser->arena, open, number);
            open.count -= *c == '}' && open.count;
            last = isspace((unsigned char)*c) ? last : *c;
        }
    }
}

static const char *first_token(const Line *line)
{
    return line->code + strspn(line->code, " \t");
}

static bool starts_with_word(const char *code, const char *word)
{
    return starts_with(code, word) && !text_in_name(code[strlen(word)]);
}

/* The line of the statement that the brace on `opener` belongs to. */
static uint32_t head_of(const Guesser *guesser, uint32_t opener)
{
    while (opener > 1 && guesser->lines[opener].depth > 0 && !guesser->lines[opener].between_statements)
        opener--;
    while (opener < guesser->count && !*first_token(&guesser->lines[opener]))
        opener++;
    return opener;
}

static bool opens_loop(const Guesser *guesser, uint32_t opener)
{
    const char *head = first_token(&guesser->lines[head_of(guesser, opener)]);
    return starts_with_word(head, "for") || starts_with_word(head, "while") || starts_with_word(head, "do");
}

static bool starts_statement(const Line *line)
{
    const char *token = first_token(line);
    return line->between_statements && line->depth > 0 && *token && *token != '}' && !starts_with_word(token, "else") &&
           !starts_with_word(token, "case") && !starts_with_word(token, "default");
}

/* The line that starts with the `}` of the block that `number` is in, or 0. */
static uint32_t closer_of(const Guesser *guesser, uint32_t number)
{
    uint32_t opener = guesser->lines[number].opener;
    for (; number <= guesser->count && guesser->lines[number].depth >= guesser->lines[opener].depth; number++) {
        const Line *line = &guesser->lines[number];
        if (line->opener == opener && *first_token(line) == '}' && line->between_statements)
            return number;
    }
    return 0;
}

/* Above the comments and pragmas that introduce the statement. A pragma does so across blank lines. */
static uint32_t above_preface(const Guesser *guesser, uint32_t number)
{
    uint32_t place = number;
    for (; number > 1 && guesser->lines[number - 1].between_statements; number--) {
        const char *above = guesser->lines[number - 1].text, *text = above + strspn(above, " \t");
        if (starts_with(text, "#pragma") || (starts_with(text, "//") && place == number))
            place = number - 1;
        else if (*text && !starts_with(text, "//"))
            break;
    }
    return place;
}

/* The last line that starts in the same block as `number`, or in one inside it. */
static uint32_t block_end(const Guesser *guesser, uint32_t number)
{
    const Line *start = &guesser->lines[number];
    while (number < guesser->count &&
           (guesser->lines[number + 1].depth > start->depth || guesser->lines[number + 1].opener == start->opener))
        number++;
    return number;
}

static Edit insertion(const Guesser *guesser, uint32_t above, uint32_t indented_like, const char *barrier,
                      unsigned spaces)
{
    const char *model = guesser->lines[indented_like].text;
    uint32_t opener = guesser->lines[above].opener;
    Effect effect = {EFFECT_ADD_BARRIER, .spaces = spaces, .block_end = block_end(guesser, above),
                     .loop_body = opener && opens_loop(guesser, opener) ? opener + 1 : 0};
    return (Edit){above, false, arena_printf(guesser->arena, "%.*s%s", (int)strspn(model, " \t"), model, barrier),
                  effect};
}

static Edit new_barrier(const Guesser *guesser, uint32_t above, uint32_t indented_like, const char *barrier)
{
    Space space = guesser->kernel->objects.items[guesser->fault->object].space;
    return insertion(guesser, above, indented_like, barrier,
                     guesser->kernel->language == LANGUAGE_OPENCL ? SPACE_BIT(space) : ALL_SPACES);
}

static Edit splice(const Guesser *guesser, uint32_t number, const char *in_code, size_t length, const char *text,
                   Effect effect)
{
    const Line *line = &guesser->lines[number];
    int at = (int)(in_code - line->code);
    return (Edit){number, true,
                  arena_printf(guesser->arena, "%.*s%s%s", at, line->text, text, line->text + at + length), effect};
}

static void add_once(Guesser *guesser, Guess guess)
{
    VEC_EACH (earlier, guesser->guesses)
        if (strcmp(earlier->message, guess.message) == 0)
            return;
    VEC_PUSH(guesser->arena, guesser->guesses, guess);
}

static void add_guess(Guesser *guesser, const char *message, Edit edit)
{
    Guess guess = {.message = message};
    VEC_PUSH(guesser->arena, guess.edits, edit);
    add_once(guesser, guess);
}

static uint32_t line_of(const Guesser *guesser, LocId id)
{
    const Loc *loc = &guesser->kernel->locs.items[id];
    return loc->file && strcmp(loc->file, guesser->file->path) == 0 && loc->line <= guesser->count ? loc->line : 0;
}

static LocId party_loc(const Guesser *guesser, uint32_t party)
{
    return guesser->kernel->insts.items[guesser->fault->parties[party].inst].loc;
}

/* The lines of the two accesses in the innermost function that has both, the earlier first. */
static bool common_lines(const Guesser *guesser, uint32_t lines[2])
{
    const Loc *locs = guesser->kernel->locs.items;
    for (LocId a = party_loc(guesser, 0); a; a = locs[a].caller)
        for (LocId b = party_loc(guesser, 1); b; b = locs[b].caller) {
            uint32_t first = line_of(guesser, a), second = line_of(guesser, b);
            if (locs[a].caller != locs[b].caller || !first || !second)
                continue;
            lines[0] = first < second ? first : second;
            lines[1] = first < second ? second : first;
            return true;
        }
    return false;
}

/* Between the two lines, as far out as possible, since a barrier inside a branch would diverge. */
static void guess_between(Guesser *guesser, const uint32_t lines[2], const char *barrier)
{
    int outermost = guesser->lines[lines[1]].depth, found = 0;
    for (uint32_t number = lines[0] + 1; number <= lines[1]; number++)
        if (starts_statement(&guesser->lines[number]) && guesser->lines[number].depth < outermost)
            outermost = guesser->lines[number].depth;
    for (int at_break = 1; at_break >= 0; at_break--) /* a blank line is where the author saw a new step begin */
        for (uint32_t number = lines[0] + 1; number <= lines[1] && found < MOST_PLACES; number++) {
            uint32_t place = above_preface(guesser, number);
            if (!starts_statement(&guesser->lines[number]) || guesser->lines[number].depth != outermost ||
                at_break != !*first_token(&guesser->lines[place - 1]))
                continue;
            add_guess(guesser, arena_printf(guesser->arena, "add `%s` before line %u", barrier, number),
                      new_barrier(guesser, place, number, barrier));
            found++;
        }
}

static bool has_barrier_between(const Guesser *guesser, const uint32_t lines[2])
{
    VEC_EACH (inst, guesser->kernel->insts)
        if (inst->op == OP_BARRIER && line_of(guesser, inst->loc) > lines[0] && line_of(guesser, inst->loc) < lines[1])
            return true;
    return false;
}

/* One iteration's access may meet the next one's. */
static void guess_loop_ends(Guesser *guesser, uint32_t number, const char *barrier)
{
    for (uint32_t opener; (opener = guesser->lines[number].opener); number = opener) {
        uint32_t closer = closer_of(guesser, number), model = number;
        while (model > opener + 1 && !starts_statement(&guesser->lines[model]))
            model--;
        if (closer && opens_loop(guesser, opener))
            add_guess(guesser,
                      arena_printf(guesser->arena, "add `%s` at the end of the loop on line %u", barrier,
                                   head_of(guesser, opener)),
                      new_barrier(guesser, closer, model, barrier));
    }
}

static void guess_fence_flags(Guesser *guesser, Space space)
{
    const char *flag = space == SPACE_SHARED ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
    uint32_t previous = 0;
    Guess all = {.message = arena_printf(guesser->arena, "give the barriers the flag `%s`", flag)};
    VEC_EACH (inst, guesser->kernel->insts) {
        uint32_t number =
            inst->op == OP_BARRIER && !(inst->spaces & SPACE_BIT(space)) ? line_of(guesser, inst->loc) : 0;
        const char *call = number && number != previous ? strstr(guesser->lines[number].code, "barrier(") : nullptr;
        if (!call)
            continue;
        const char *flags = call + strlen("barrier(");
        bool is_zero = flags[0] == '0' && flags[1] == ')';
        Edit edit =
            splice(guesser, number, flags, is_zero, is_zero ? flag : arena_printf(guesser->arena, "%s | ", flag),
                   (Effect){EFFECT_ORDER_MORE, .spaces = SPACE_BIT(space)});
        if (all.edits.count < MOST_PLACES)
            add_guess(guesser, arena_printf(guesser->arena, "give the barrier on line %u the flag `%s`", number, flag),
                      edit);
        VEC_PUSH(guesser->arena, all.edits, edit);
        previous = number;
    }
    if (all.edits.count > 1)
        add_once(guesser, all);
}

/* `a[i] += v;` and `a[i]++;` become atomic, and an atomic for one block becomes one for the device. */
static void guess_atomic(Guesser *guesser, uint32_t number)
{
    static const char *const add_names[] = {[LANGUAGE_OPENCL] = "atomic_add(&",
                                            [LANGUAGE_CUDA] = "atomicAdd(&",
                                            [LANGUAGE_GLSL] = "atomicAdd(",
                                            [LANGUAGE_HLSL] = "InterlockedAdd("};
    const Line *line = &guesser->lines[number];
    const char *start = first_token(line), *narrow = strstr(start, "_block("), *end = strchr(start, ';');
    const char *update = strstr(start, "+=") ? strstr(start, "+=") : strstr(start, "++;");
    if (narrow)
        add_guess(guesser, arena_printf(guesser->arena, "use an atomic of device scope on line %u", number),
                  splice(guesser, number, narrow, strlen("_block"), "", (Effect){.kind = EFFECT_DEVICE_SCOPE}));
    if (!update || update == start || !end || end < update || starts_with_word(start, "for") ||
        starts_with_word(start, "if") || starts_with_word(start, "else") || starts_with_word(start, "while"))
        return;
    int target = (int)(update - start);
    while (isblank((unsigned char)start[target - 1]))
        target--;
    const char *amount = update[1] == '+' ? "1" : update + 2 + strspn(update + 2, " \t");
    const char *call = arena_printf(guesser->arena, "%s%.*s, %.*s)", add_names[guesser->kernel->language], target,
                                    start, (int)strcspn(amount, ";"), amount);
    add_guess(guesser, arena_printf(guesser->arena, "make the update on line %u atomic", number),
              splice(guesser, number, start, (size_t)(end - start), call, (Effect){.kind = EFFECT_ATOMIC}));
}

/* How many of `<`, `>`, `<=` and `>=` come before `end`. */
static uint32_t comparisons_before(const char *code, const char *end)
{
    uint32_t count = 0;
    for (const char *c = code + 1; c < end; c++)
        count += (*c == '<' || *c == '>') && c[-1] != *c && c[1] != *c && c[-1] != '-';
    return count;
}

/* A guard that is off by one, at or above the access, in its function. */
static void guess_comparisons(Guesser *guesser, uint32_t number)
{
    for (int found = 0; number && guesser->lines[number].depth > 0 && found < MOST_COMPARISONS; number--) {
        const Line *line = &guesser->lines[number];
        bool leaves = strstr(line->code, "return") ||
                      (number < guesser->count && starts_with_word(first_token(line + 1), "return"));
        for (const char *c = line->code + 1; c[-1] && *c; c++) {
            bool inclusive = c[0] == '<' && c[1] == '=' && c[-1] != '<';
            if (!inclusive && !(leaves && starts_with(c - 1, " > ")))
                continue;
            Effect effect = {EFFECT_OFF_BY_ONE, .column = (uint32_t)(c - line->code) + 1,
                             .ordinal = comparisons_before(line->code, c)};
            add_guess(
                guesser,
                arena_printf(guesser->arena, "change %s on line %u", inclusive ? "`<=` to `<`" : "`>` to `>=`", number),
                splice(guesser, number, c, inclusive ? 2 : 1, inclusive ? "<" : ">=", effect));
            found++;
        }
    }
}

/* A barrier that ends a branch goes after the branch. */
static void guess_moved_barrier(Guesser *guesser, uint32_t number)
{
    const Line *line = &guesser->lines[number];
    const char *statement = first_token(line), *end = strchr(statement, ';');
    uint32_t closer = closer_of(guesser, number), head = line->opener ? head_of(guesser, line->opener) : 0;
    if (!starts_statement(line) || !end || end[1 + strspn(end + 1, " \t")] || !closer || closer == guesser->count ||
        !starts_with_word(first_token(&guesser->lines[head]), "if") || !guesser->lines[closer + 1].between_statements ||
        strstr(guesser->lines[closer].code, "else") ||
        starts_with_word(first_token(&guesser->lines[closer + 1]), "else"))
        return;
    Guess guess = {.message = arena_printf(guesser->arena, "move the barrier on line %u out of the `if`", number)};
    const Inst *barrier = &guesser->kernel->insts.items[guesser->fault->parties[0].inst];
    bool is_plain = barrier->op == OP_BARRIER && barrier->scope == SCOPE_GROUP;
    VEC_PUSH(guesser->arena, guess.edits,
             (Edit){number, true, nullptr, {.kind = is_plain ? EFFECT_DROP_BARRIER : EFFECT_UNKNOWN}});
    VEC_PUSH(guesser->arena, guess.edits,
             insertion(guesser, closer + 1, head, line->text + (statement - line->code), barrier->spaces));
    add_once(guesser, guess);
}

static void guess_for_race(Guesser *guesser)
{
    const Fault *fault = guesser->fault;
    const Words *words = words_for(guesser->kernel->language);
    Space space = guesser->kernel->objects.items[fault->object].space;
    uint32_t lines[2], own = line_of(guesser, party_loc(guesser, 0));
    bool one_group = !fault_spans_groups(fault);
    if (one_group && words->language == LANGUAGE_OPENCL &&
        fault->parties[0].barriers_passed != fault->parties[1].barriers_passed)
        guess_fence_flags(guesser, space);
    if (one_group && common_lines(guesser, lines)) {
        const char *barrier = space == SPACE_SHARED ? words->shared_barrier : words->global_barrier;
        if (has_barrier_between(guesser, lines)) /* then they meet the other way round */
            guess_loop_ends(guesser, lines[1], barrier);
        guess_between(guesser, lines, barrier);
        guess_loop_ends(guesser, lines[1], barrier);
        if (words->language == LANGUAGE_OPENCL &&
            fault->parties[0].barriers_passed == fault->parties[1].barriers_passed)
            guess_fence_flags(guesser, space);
    }
    if (own && own == line_of(guesser, party_loc(guesser, 1)))
        guess_atomic(guesser, own);
    guess_comparisons(guesser, own);
}

static void guess_for_fault(Guesser *guesser, const Fault *fault)
{
    guesser->fault = fault;
    uint32_t own = line_of(guesser, party_loc(guesser, 0));
    if (fault->rule == RULE_RACE && fault->party_count == 2 && fault->has_object)
        guess_for_race(guesser);
    else if (fault->rule == RULE_BOUNDS)
        guess_comparisons(guesser, own);
    else if (fault->rule == RULE_DIVERGENCE && own)
        guess_moved_barrier(guesser, own);
}

Guesses edits_guess(Arena *arena, const SourceFile *file, const Kernel *kernel, const Outcome *outcome)
{
    Guesser guesser = {arena, file, kernel, nullptr, ARENA_ARRAY(arena, Line, file->lines.count + 1), file->lines.count,
                       {}};
    guesser.lines[0] = (Line){.text = "", .code = ""};
    scan_lines(&guesser);
    for (uint32_t i = 0; i < outcome->findings.count && i < MOST_FINDINGS; i++)
        if (outcome->findings.items[i].confirmed)
            guess_for_fault(&guesser, &outcome->findings.items[i].fault);
    return guesser.guesses;
}

Text edits_apply(Arena *arena, const SourceFile *file, const Edits *edits)
{
    size_t size = file->text.length + 2;
    VEC_EACH (edit, *edits)
        size += edit->text ? strlen(edit->text) + 1 : 0;
    char *bytes = arena_alloc(arena, size), *next = bytes;
    for (uint32_t number = 1; number <= file->lines.count; number++) {
        Text line = places_line(file, number);
        VEC_EACH (edit, *edits) {
            if (edit->line == number && edit->replaces)
                line = (Text){edit->text, edit->text ? strlen(edit->text) : 0};
            else if (edit->line == number)
                next = stpcpy(stpcpy(next, edit->text), "\n");
        }
        if (line.bytes)
            next = stpcpy(mempcpy(next, line.bytes, line.length), "\n");
    }
    return (Text){bytes, (size_t)(next - bytes)};
}

json_t *edits_json(Arena *arena, const SourceFile *file, const Edits *edits)
{
    json_t *list = json_array();
    VEC_EACH (edit, *edits) {
        Text line = places_line(file, edit->line);
        json_t *entry = json_pack("{sI}", "line", (json_int_t)edit->line);
        json_put(entry, edit->replaces ? "remove" : "above", json_text(arena_strndup(arena, line.bytes, line.length)));
        Text before = places_line(file, edit->line - 1);
        if (!edit->replaces && before.length)
            json_put(entry, "below", json_text(arena_strndup(arena, before.bytes, before.length)));
        json_put(entry, "insert", json_text(edit->text));
        size_t place = json_array_size(list);
        while (place && json_get_integer(json_array_get(list, place - 1), "line") >= edit->line + edit->replaces)
            place--;
        json_array_insert_new(list, place, entry);
    }
    return list;
}
