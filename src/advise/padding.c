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
                                 nullptr};
        }
    return best;
}

/* The source */

/* The `[` and `]` of the last dimension in a line's declaration of `name`. */
static bool find_last_dimension(const char *line, const char *name, const char **open, const char **close)
{
    const char *end = line + strcspn(line, "\r\n"), *at = line;
    *close = nullptr;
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

static const Loc *declaration_of(const Kernel *kernel, const Padding *padding)
{
    return &kernel->locs.items[kernel->objects.items[padding->object].loc];
}

/* The whole text with the padding declared, or nullptr. */
static const char *padded_text(Arena *arena, const char *text, const Kernel *kernel, const Padding *padding)
{
    const Object *object = &kernel->objects.items[padding->object];
    const char *line = line_start(text, declaration_of(kernel, padding)->line), *open, *close;
    if (!line || !find_last_dimension(line, object->name, &open, &close))
        return nullptr;
    int length = (int)(close - open - 1);
    bool binds_loosely = strcspn(open, "<>&|^?=") < (size_t)length;
    return arena_printf(arena, "%.*s%s%.*s%s + %" PRIu64 "%s", (int)(open + 1 - text), text, binds_loosely ? "(" : "",
                        length, open + 1, binds_loosely ? ")" : "", padding->spare, close);
}

typedef struct {
    Arena *arena;
    const Source *source;
    const char *text;
    const Workload *workload;
    const Profile *profile;
} Trial;

/* The wavefronts of each object if the source is this text; nullptr if that does not compile, or run to its end. */
static const uint64_t *wavefronts_with(const Trial *trial, const char *text)
{
    Source source = *trial->source;
    source.text = text;
    source.text_length = strlen(text);
    source.dump_llvm = nullptr;
    Workload workload = *trial->workload;
    const Kernel *original = workload.kernel;
    Unit unit = frontend_compile(trial->arena, &source);
    VEC_EACH (kernel, unit.kernels) {
        if (strcmp((*kernel)->instance, original->instance) != 0 ||
            (*kernel)->objects.count != original->objects.count || (*kernel)->params.count != original->params.count)
            continue;
        workload.kernel = *kernel;
        workload.most_groups = trial->profile->groups_run;
        Profile padded = profile_launch(trial->arena, &workload);
        return padded.run.end == RUN_FINISHED ? padded.wavefronts : nullptr;
    }
    return nullptr;
}

/* Each array has its own count, so one compile does for them all, unless it fails. Those that do what the addresses
 * promised get their declaration. */
static void confirm(const Trial *trial, Padding *const *paddings, uint32_t count)
{
    const Kernel *kernel = trial->workload->kernel;
    const char *text = trial->text;
    for (uint32_t i = 0; i < count && text; i++)
        text = padded_text(trial->arena, text, kernel, paddings[i]);
    const uint64_t *wavefronts = text ? wavefronts_with(trial, text) : nullptr;
    for (uint32_t i = 0; i < count; i++) {
        Padding *padding = paddings[i];
        uint64_t before = trial->profile->wavefronts[padding->object];
        if (!wavefronts && count > 1) {
            confirm(trial, &paddings[i], 1);
        } else if (wavefronts && wavefronts[padding->object] < before) {
            const char *line = line_start(text, declaration_of(kernel, padding)->line);
            line += strspn(line, " \t");
            padding->declaration = arena_strndup(trial->arena, line, strcspn(line, "\r\n"));
            padding->before = before;
            padding->after = wavefronts[padding->object];
        }
    }
}

Paddings advise_padding(Arena *arena, const Source *source, const char *text, const Workload *workload,
                        const Profile *profile)
{
    const Kernel *kernel = workload->kernel;
    Paddings paddings = {};
    for (ObjectId id = 0; id < kernel->objects.count; id++) {
        Padding padding = profile->wavefronts[id] ? best_padding(profile, &kernel->objects.items[id], id) : (Padding){};
        if (padding.spare)
            VEC_PUSH(arena, paddings, padding);
    }
    VEC(Padding *) declared = {};
    VEC_EACH (padding, paddings) {
        const char *file = declaration_of(kernel, padding)->file;
        if (declared_layout(&kernel->objects.items[padding->object]).row && file && strcmp(file, source->path) == 0)
            VEC_PUSH(arena, declared, padding);
    }
    if (declared.count && profile->run.end == RUN_FINISHED)
        confirm(&(Trial){arena, source, text, workload, profile}, declared.items, declared.count);
    return paddings;
}
