/* Finds the padding that removes an array's bank conflicts: first on the addresses seen, then in the source. */
#include <inttypes.h>
#include <string.h>

#include "advise/advise.h"
#include "base/text.h"

enum { BANK_ROW_BYTES = BANKS * BANK_BYTES, LONGEST_FLAT_ROW = 4096 };

typedef struct {
    uint64_t element, row, spare; /* in bytes */
} Layout;

static void cost_with(const Profile *profile, ObjectId object, Layout layout, uint64_t *total, uint64_t *ideal)
{
    *total = *ideal = 0;
    VEC_EACH (seen, profile->shared_requests) {
        if (seen->object != object)
            continue;
        Request request = seen->request;
        for (unsigned lane = 0; layout.spare && lane < WARP_LANES; lane++)
            request.offsets[lane] += request.offsets[lane] / (int64_t)layout.row * (int64_t)layout.spare;
        Cost cost = request_wavefronts(&request);
        *total += cost.actual * seen->times;
        *ideal += cost.ideal * seen->times;
    }
}

/* Padding must keep every access aligned. */
static uint64_t padding_step(const Profile *profile, ObjectId object, uint64_t element)
{
    uint64_t step = element;
    VEC_EACH (seen, profile->shared_requests)
        while (seen->object == object && step % seen->request.bytes)
            step += element;
    return step;
}

static Layout declared_layout(const Object *object)
{
    Layout layout = {.element = BANK_BYTES};
    unsigned depth = 0;
    for (const Shape *shape = object->shape; shape && shape->element && shape->element->bytes; shape = shape->element)
        layout = (Layout){shape->element->bytes, depth++ ? shape->bytes : 0, 0};
    return layout;
}

/* The least padding that gives the fewest wavefronts. A flat array may be cut into rows of any power of two. */
static Padding best_padding(const Profile *profile, const Object *declared, ObjectId object)
{
    Layout layout = declared_layout(declared);
    uint64_t step = padding_step(profile, object, layout.element), total, ideal;
    cost_with(profile, object, layout, &total, &ideal);
    Padding best = {object, .before = total, .after = total, .removes_conflicts = total == ideal};
    uint64_t shortest = layout.row ? layout.row : BANK_ROW_BYTES / 2,
             longest = layout.row ? layout.row : LONGEST_FLAT_ROW;
    for (layout.spare = step; layout.spare < BANK_ROW_BYTES && !best.removes_conflicts; layout.spare += step)
        for (layout.row = longest; layout.row >= shortest && !best.removes_conflicts; layout.row /= 2) {
            if (layout.row % step)
                continue;
            cost_with(profile, object, layout, &total, &ideal);
            if (total < best.after)
                best = (Padding){object,
                                 layout.row / layout.element,
                                 layout.spare / layout.element,
                                 best.before,
                                 total,
                                 total == ideal,
                                 NULL};
        }
    return best;
}

/* The source */

/* The `[` and `]` of the last dimension in a line's declaration of `name`. */
static bool find_last_dimension(const char *line, const char *name, const char **open, const char **close)
{
    const char *end = line + strcspn(line, "\r\n"), *at = line;
    *close = NULL;
    for (; !*close && (at = strstr(at, name)) && at < end; at += strlen(name)) {
        const char *next = at + strlen(name);
        while ((at == line || !text_in_name(at[-1])) && *(next += strspn(next, " \t")) == '[') {
            *open = next;
            for (int depth = 0; next < end && (depth += (*next == '[') - (*next == ']'));)
                next++;
            if (next == end)
                return false;
            *close = next++;
        }
    }
    return *close;
}

static const char *line_start(const char *text, uint32_t line)
{
    for (; text && line > 1; line--)
        if ((text = strchr(text, '\n')))
            text++;
    return text;
}

/* The whole text with the padding declared, or NULL. */
static const char *padded_text(Arena *arena, const char *text, const Kernel *kernel, Padding *padding)
{
    const Object *object = &kernel->objects.items[padding->object];
    const char *line = line_start(text, kernel->locs.items[object->loc].line), *open, *close;
    if (!line || !find_last_dimension(line, object->name, &open, &close))
        return NULL;
    int length = (int)(close - open - 1);
    bool binds_loosely = strcspn(open, "<>&|^?=") < (size_t)length;
    const char *padded =
        arena_printf(arena, "%.*s%s%.*s%s + %" PRIu64 "%s", (int)(open + 1 - text), text, binds_loosely ? "(" : "",
                     length, open + 1, binds_loosely ? ")" : "", padding->spare, close);
    const char *changed = padded + (line - text);
    changed += strspn(changed, " \t");
    padding->declaration = arena_strndup(arena, changed, strcspn(changed, "\r\n"));
    return padded;
}

/* Compiles and runs the kernel with the padding. False if that fails, or does not do what the addresses promised. */
static bool confirm(Arena *arena, Source source, const char *text, Workload workload, const Profile *profile,
                    Padding *padding)
{
    const Kernel *original = workload.kernel;
    const char *file = original->locs.items[original->objects.items[padding->object].loc].file;
    if (!file || strcmp(file, source.path) != 0 || !(source.text = padded_text(arena, text, original, padding)))
        return false;
    source.text_length = strlen(source.text);
    source.dump_llvm = NULL;
    Unit unit = frontend_compile(arena, &source);
    VEC_EACH (kernel, unit.kernels) {
        if (strcmp((*kernel)->instance, original->instance) != 0 ||
            (*kernel)->objects.count != original->objects.count || (*kernel)->params.count != original->params.count)
            continue;
        workload.kernel = *kernel;
        workload.most_groups = profile->groups_run;
        Profile padded = profile_launch(arena, &workload);
        padding->before = profile->wavefronts[padding->object];
        padding->after = padded.wavefronts[padding->object];
        return padded.run.end == profile->run.end && padding->after < padding->before;
    }
    return false;
}

Paddings advise_padding(Arena *arena, const Source *source, const char *text, const Workload *workload,
                        const Profile *profile)
{
    Paddings paddings = {0};
    for (ObjectId id = 0; id < workload->kernel->objects.count; id++) {
        const Object *object = &workload->kernel->objects.items[id];
        if (!profile->wavefronts[id])
            continue;
        Padding padding = best_padding(profile, object, id), tried = padding;
        if (!padding.spare)
            continue;
        bool confirmed = declared_layout(object).row && profile->run.end == RUN_FINISHED &&
                         confirm(arena, *source, text, *workload, profile, &tried);
        VEC_PUSH(arena, paddings, confirmed ? tried : padding);
    }
    return paddings;
}
