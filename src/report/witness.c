#include "report/witness.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "report/element.h"
#include "report/words.h"

enum { WITNESS_VERSION = 1, LARGEST_GROUP = 1 << 20, CELLS_EACH_SIDE = 4 };

static const char *const annotation_names[] = {"all", "only-requires", "none"};
static const char *const fill_names[] = {"zero", "counting", "small", "random", "mixed"};
static const char *const touch_names[] = {"none", "read", "write", "atomic"};

static json_t *source_json(const Source *source)
{
    return json_pack("{so ss so ss si}", "path", json_text(source->path), "language", words_for(source->language)->name,
                     "flags", json_texts(&source->compiler_flags), "annotations", annotation_names[source->annotations],
                     "pointer_bits", (int)source->pointer_bits);
}

static json_t *semantics_json(const Semantics *semantics)
{
    json_t *checks = json_array();
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        if (semantics->rules & RULE_BIT(rule))
            json_array_append_new(checks, json_string(rule_name(rule)));
    return json_pack("{so si sb sb}", "checks", checks, "warp_sync", (int)semantics->lockstep, "only_intra_group",
                     semantics->only_intra_group, "no_benign_tolerance", semantics->no_benign_tolerance);
}

static json_t *launch_json(const Launch *launch)
{
    return json_pack("{so so so si si}", "local_size", json_triple(launch->local_size), "num_groups",
                     json_triple(launch->num_groups), "global_offset", json_triple(launch->global_offset), "work_dim",
                     (int)launch->work_dim, "warp_size", (int)launch->warp_size);
}

static json_t *arguments_json(Arena *arena, const Kernel *kernel, const Input *input)
{
    json_t *arguments = json_array();
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        uint64_t bits = input->params[i];
        const char *pointer = bits ? "buffer" : "null";
        const char *value =
            param->type == TYPE_PTR ? pointer : words_value(arena, param->type, param->is_unsigned, bits);
        json_array_append_new(arguments, json_pack("{so ss so}", "name", json_text(param->name), "value", value, "bits",
                                                   json_bits(bits)));
    }
    return arguments;
}

/* Names may repeat, as when a helper is inlined twice, so the number goes with the name. */
static json_t *object_reference(const Kernel *kernel, ObjectId object)
{
    return json_pack("{so sI}", "object", json_text(kernel->objects.items[object].name), "id", (json_int_t)object);
}

static json_t *sizes_json(const Kernel *kernel, const Input *input)
{
    json_t *sizes = json_array();
    for (ObjectId object = 0; object < kernel->objects.count; object++) {
        if (input->object_bytes[object] == SIZE_UNKNOWN)
            continue;
        json_t *size = object_reference(kernel, object);
        json_put(size, "bytes", json_integer((json_int_t)input->object_bytes[object]));
        json_array_append_new(sizes, size);
    }
    return sizes;
}

static json_t *patch_json(Arena *arena, const Kernel *kernel, const Patch *patch)
{
    Element element = element_at(arena, &kernel->objects.items[patch->object], patch->offset, patch->bytes);
    const Shape *shape = element.shape;
    json_t *entry = object_reference(kernel, patch->object);
    json_put(entry, "offset", json_integer(patch->offset));
    json_put(entry, "bytes", json_integer(patch->bytes));
    json_put(entry, "bits", json_bits(patch->bits));
    json_put(entry, "element", json_text(element.name));
    json_put(
        entry, "value",
        json_text(words_value(arena, shape ? shape->scalar : TYPE_VOID, shape && shape->is_unsigned, patch->bits)));
    return entry;
}

static json_t *contents_json(Arena *arena, const Kernel *kernel, const Input *input)
{
    json_t *patches = json_array(), *choices = json_array();
    VEC_EACH (patch, input->patches)
        json_array_append_new(patches, patch_json(arena, kernel, patch));
    VEC_EACH (choice, input->choices)
        json_array_append_new(
            choices, json_pack("{sI so}", "instruction", (json_int_t)choice->inst, "bits", json_bits(choice->bits)));
    return json_pack("{ss so so so so*}", "fill", fill_names[input->fill], "seed", json_bits(input->seed), "patches",
                     patches, "choices", choices, "zero_quotients", input->zero_quotients ? json_true() : nullptr);
}

static json_t *party_json(Arena *arena, const Kernel *kernel, const Launch *launch, const Party *party)
{
    return json_pack("{ss so so ss sI sI}", "name",
                     words_thread(arena, words_for(kernel->language), launch, &party->thread), "group",
                     json_triple(party->thread.group), "local", json_triple(party->thread.local), "access",
                     touch_names[party->touch], "barriers_passed", (json_int_t)party->barriers_passed, "instruction",
                     (json_int_t)party->inst);
}

/* The cells around the fault, for a drawing. */
static json_t *neighbours_json(Arena *arena, const Object *object, uint64_t size, const Fault *fault)
{
    json_t *cells = json_array();
    int64_t step = (int64_t)element_cell_bytes(object, fault->bytes);
    for (int distance = -CELLS_EACH_SIDE; distance <= CELLS_EACH_SIDE; distance++) {
        __int128 wide = (__int128)fault->offset - (fault->offset % step + step) % step + (__int128)distance * step;
        int64_t offset = (int64_t)wide;
        bool inside = offset >= 0 && (uint64_t)offset < size;
        if (offset != wide || (!inside && fault->rule != RULE_BOUNDS && distance != 0))
            continue;
        const char *name = element_at(arena, object, offset, (uint32_t)step).name;
        json_array_append_new(cells,
                              json_pack("{so sb sb}", "name", json_text(name), "inside", inside, "hit", distance == 0));
    }
    return cells;
}

static json_t *element_json(Arena *arena, const Kernel *kernel, const Finding *finding)
{
    const Fault *fault = &finding->fault;
    const Object *object = &kernel->objects.items[fault->object];
    uint64_t size = finding->input.object_bytes[fault->object];
    json_t *element = object_reference(kernel, fault->object);
    json_put(element, "name", json_text(element_at(arena, object, fault->offset, fault->bytes).name));
    json_put(element, "space", json_text(words_space(words_for(kernel->language), object->space)));
    json_put(element, "offset", json_integer(fault->offset));
    json_put(element, "bytes", json_integer(fault->bytes));
    json_put(element, "neighbours", neighbours_json(arena, object, size, fault));
    return element;
}

/* Only the waiting thread's own warp has a part in a warp operation. */
static json_t *arrived_json(Arena *arena, const Kernel *kernel, const Finding *finding)
{
    const Launch *launch = &finding->input.launch;
    const Inst *inst = &kernel->insts.items[finding->fault.parties[0].inst];
    bool of_group = inst->op == OP_NAMED_BARRIER || inst->op == OP_GROUP_COPY || inst->op == OP_GROUP_WAIT ||
                    ((inst->op == OP_BARRIER || inst->op == OP_COLLECT) && inst->scope != SCOPE_WARP);
    uint64_t count = launch_product(launch->local_size),
             team = of_group || !launch->warp_size ? count : launch->warp_size;
    uint64_t waiter = launch_linear_id(launch, &finding->fault.parties[0].thread);
    char *digits = arena_alloc(arena, count + 1);
    for (uint64_t i = 0; i < count; i++)
        digits[i] = i / team == waiter / team ? "01"[finding->fault.arrived[i] != 0] : '-';
    return json_string(digits);
}

static json_t *alone_json(const Input *input)
{
    json_t *alone = json_array();
    VEC_EACH (thread, input->alone)
        json_array_append_new(
            alone, json_pack("{so so}", "group", json_triple(thread->group), "local", json_triple(thread->local)));
    return alone;
}

json_t *witness_json(Arena *arena, const Source *source, const Kernel *kernel, const Semantics *semantics,
                     const Finding *finding)
{
    const Input *input = &finding->input;
    const Fault *fault = &finding->fault;
    json_t *groups = json_array(), *threads = json_array();
    VEC_EACH (group, input->groups)
        json_array_append_new(groups, json_triple(group->group));
    for (uint32_t i = 0; i < fault->party_count; i++)
        json_array_append_new(threads, party_json(arena, kernel, &input->launch, &fault->parties[i]));

    json_t *witness = json_pack("{si}", "version", WITNESS_VERSION);
    json_put(witness, "source", source_json(source));
    json_put(witness, "kernel", json_text(kernel->instance));
    if (kernel->derivation.preconditions.count)
        json_put(witness, "preconditions", json_texts(&kernel->derivation.preconditions));
    if (kernel->derivation.site)
        json_put(witness, "site",
                 json_pack("{si si ss}", "number", (int)kernel->derivation.site, "parts",
                           (int)kernel->derivation.site_parts, "read_by", GRIDPROOF_VERSION));
    json_put(witness, "semantics", semantics_json(semantics));
    json_put(witness, "launch", launch_json(&input->launch));
    json_put(witness, "groups", groups);
    if (input->alone.count)
        json_put(witness, "alone", alone_json(input));
    if (input->take_turns)
        json_put(witness, "take_turns", json_true());
    json_put(witness, "arguments", arguments_json(arena, kernel, input));
    json_put(witness, "sizes", sizes_json(kernel, input));
    json_put(witness, "contents", contents_json(arena, kernel, input));
    json_put(witness, "rule", json_string(rule_name(fault->rule)));
    json_put(witness, "threads", threads);
    if (fault->has_object)
        json_put(witness, "element", element_json(arena, kernel, finding));
    if (fault->arrived)
        json_put(witness, "arrived", arrived_json(arena, kernel, finding));
    return witness;
}

/* Keeps the first complaint, so that the readers below need not stop at each one. */
typedef struct {
    Arena *arena;
    const Kernel *kernel;
    const char *error;
} Reader;

static void complain(Reader *reader, const char *key)
{
    if (!reader->error)
        reader->error = arena_printf(reader->arena, "the witness has no valid `%s`", key);
}

static void mismatch(Reader *reader, const char *what, const char *name)
{
    if (!reader->error)
        reader->error = arena_printf(reader->arena, "the witness and the kernel disagree on the %s `%s`", what, name);
}

static json_t *read_member(Reader *reader, const json_t *object, const char *key, json_type type)
{
    json_t *member = json_object_get(object, key);
    if (member && json_typeof(member) == type)
        return member;
    complain(reader, key);
    return nullptr;
}

static const char *read_text(Reader *reader, const json_t *object, const char *key)
{
    read_member(reader, object, key, JSON_STRING);
    return arena_strdup(reader->arena, json_get_text(object, key));
}

static int64_t read_integer(Reader *reader, const json_t *object, const char *key, int64_t least, int64_t most)
{
    int64_t value = json_integer_value(read_member(reader, object, key, JSON_INTEGER));
    if (value >= least && value <= most)
        return value;
    complain(reader, key);
    return least;
}

static uint64_t read_bits(Reader *reader, const json_t *object, const char *key)
{
    const char *text = json_get_text(object, key);
    char *end;
    errno = 0;
    uint64_t bits = strtoull(text, &end, 16);
    if (!isxdigit((unsigned char)*text) || *end || errno)
        complain(reader, key);
    return bits;
}

static unsigned read_name(Reader *reader, const json_t *object, const char *key, const char *const *names, size_t count)
{
    for (unsigned i = 0; i < count; i++)
        if (json_has_text(object, key, names[i]))
            return i;
    complain(reader, key);
    return 0;
}

/* Each value is at least `least` and, if there are `limits`, below its limit. */
static void read_triple(Reader *reader, const json_t *array, const char *key, int64_t least, const uint64_t *limits,
                        uint64_t values[3])
{
    for (size_t i = 0; i < 3; i++) {
        const json_t *item = json_array_get(array, i);
        values[i] = (uint64_t)json_integer_value(item);
        if (!json_is_integer(item) || json_integer_value(item) < least || (limits && values[i] >= limits[i]))
            complain(reader, key);
    }
}

static ObjectId read_object(Reader *reader, const json_t *reference)
{
    const Kernel *kernel = reader->kernel;
    uint64_t hint = (uint64_t)json_get_integer(reference, "id");
    const char *name = kernel_member_name(kernel, json_get_text(reference, "object"));
    if (hint < kernel->objects.count && strcmp(name, kernel->objects.items[hint].name) == 0)
        return (ObjectId)hint;
    for (ObjectId object = 0; object < kernel->objects.count; object++)
        if (strcmp(name, kernel->objects.items[object].name) == 0)
            return object;
    mismatch(reader, "object", json_get_text(reference, "object"));
    return 0;
}

static void read_semantics(Reader *reader, const json_t *stored, Semantics *semantics)
{
    *semantics = (Semantics){.lockstep = (uint32_t)read_integer(reader, stored, "warp_sync", 0, LARGEST_GROUP),
                             .only_intra_group = json_is_true(json_object_get(stored, "only_intra_group")),
                             .no_benign_tolerance = json_is_true(json_object_get(stored, "no_benign_tolerance"))};
    JSON_EACH (check, read_member(reader, stored, "checks", JSON_ARRAY)) {
        Rule rule = json_is_string(check) ? rule_named(json_string_value(check)) : RULE_COUNT;
        if (rule == RULE_COUNT)
            complain(reader, "checks");
        else
            semantics->rules |= RULE_BIT(rule);
    }
}

const char *witness_read_source(Arena *arena, const json_t *witness, Source *source, const char **instance,
                                Semantics *semantics)
{
    if (json_get_integer(witness, "version") != WITNESS_VERSION)
        return arena_printf(arena, "this is not a witness of version %d", WITNESS_VERSION);
    Reader reader = {.arena = arena};
    const json_t *stored = read_member(&reader, witness, "source", JSON_OBJECT);
    const Words *words = words_by_name(json_get_text(stored, "language"));
    if (!words)
        complain(&reader, "language");
    *source = (Source){
        .path = read_text(&reader, stored, "path"),
        .language = words ? words->language : LANGUAGE_OPENCL,
        .annotations = read_name(&reader, stored, "annotations", annotation_names, COUNT_OF(annotation_names)),
        .pointer_bits = (uint32_t)read_integer(&reader, stored, "pointer_bits", 32, 64),
    };
    if (source->pointer_bits % 32 != 0)
        complain(&reader, "pointer_bits");
    JSON_EACH (flag, read_member(&reader, stored, "flags", JSON_ARRAY)) {
        if (json_is_string(flag))
            VEC_PUSH(arena, source->compiler_flags, arena_strdup(arena, json_string_value(flag)));
        else
            complain(&reader, "flags");
    }
    *instance = read_text(&reader, witness, "kernel");
    read_semantics(&reader, read_member(&reader, witness, "semantics", JSON_OBJECT), semantics);
    return reader.error;
}

static void read_launch(Reader *reader, const json_t *stored, Launch *launch)
{
    static const uint64_t largest[3] = {LARGEST_GROUP + 1, LARGEST_GROUP + 1, LARGEST_GROUP + 1};
    read_triple(reader, json_object_get(stored, "local_size"), "local_size", 1, largest, launch->local_size);
    read_triple(reader, json_object_get(stored, "num_groups"), "num_groups", 1, nullptr, launch->num_groups);
    read_triple(reader, json_object_get(stored, "global_offset"), "global_offset", 0, nullptr, launch->global_offset);
    launch->work_dim = (uint32_t)read_integer(reader, stored, "work_dim", 0, 3);
    launch->warp_size = (uint32_t)read_integer(reader, stored, "warp_size", 0, LARGEST_GROUP);
    if (launch_product(launch->local_size) > LARGEST_GROUP)
        complain(reader, "local_size");
}

static bool is_argument(const Kernel *kernel, const json_t *argument, const char *name)
{
    return strcmp(kernel_member_name(kernel, json_get_text(argument, "name")), name) == 0;
}

static void read_arguments(Reader *reader, const json_t *arguments, Input *input)
{
    const Kernel *kernel = reader->kernel;
    input->params = ARENA_ARRAY(reader->arena, uint64_t, kernel->params.count);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const char *name = kernel->params.items[i].name;
        const json_t *found = json_array_get(arguments, i);
        for (size_t k = 0; k < json_array_size(arguments) && !is_argument(kernel, found, name); k++)
            found = json_array_get(arguments, k);
        if (is_argument(kernel, found, name))
            input->params[i] = read_bits(reader, found, "bits");
        else
            mismatch(reader, "argument", name);
    }
}

static void read_sizes(Reader *reader, const json_t *sizes, Input *input)
{
    const Kernel *kernel = reader->kernel;
    input->object_bytes = ARENA_ARRAY(reader->arena, uint64_t, kernel->objects.count + 1);
    for (ObjectId object = 0; object < kernel->objects.count; object++)
        input->object_bytes[object] = SIZE_UNKNOWN;
    JSON_EACH (size, sizes)
        input->object_bytes[read_object(reader, size)] = (uint64_t)read_integer(reader, size, "bytes", 0, INT64_MAX);
    for (ObjectId object = 0; object < kernel->objects.count; object++)
        if (kernel->objects.items[object].sized)
            input->object_bytes[object] = kernel->objects.items[object].bytes;
}

/* Another release may number them otherwise, so one that is past the end is just none. */
static ValueId read_instruction(Reader *reader, const json_t *object)
{
    int64_t number = read_integer(reader, object, "instruction", 0, UINT32_MAX);
    return number < reader->kernel->insts.count ? (ValueId)number : 0;
}

/* If the numbers do not fit, the choices go to the instructions that take one, in their order. */
static void renumber_choices(const Kernel *kernel, const json_t *stored, Input *input)
{
    bool fit = true;
    VEC_EACH (choice, input->choices)
        fit &= kernel->insts.items[choice->inst].op == OP_ANY;
    for (uint32_t i = 0; !fit && i < input->choices.count; i++) {
        int64_t own = json_get_integer(json_array_get(stored, i), "instruction"), earlier = 0;
        JSON_EACH (other, stored)
            earlier += json_get_integer(other, "instruction") < own;
        for (ValueId inst = 0; inst < kernel->insts.count; inst++)
            if (kernel->insts.items[inst].op == OP_ANY && earlier-- == 0)
                input->choices.items[i].inst = inst;
    }
}

static void read_contents(Reader *reader, const json_t *contents, Input *input)
{
    input->fill = read_name(reader, contents, "fill", fill_names, COUNT_OF(fill_names));
    input->seed = read_bits(reader, contents, "seed");
    input->zero_quotients = json_is_true(json_object_get(contents, "zero_quotients"));
    JSON_EACH (patch, read_member(reader, contents, "patches", JSON_ARRAY))
        VEC_PUSH(reader->arena, input->patches,
                 (Patch){read_object(reader, patch), read_integer(reader, patch, "offset", INT64_MIN, INT64_MAX - 8),
                         (uint32_t)read_integer(reader, patch, "bytes", 1, 8), read_bits(reader, patch, "bits")});
    JSON_EACH (choice, read_member(reader, contents, "choices", JSON_ARRAY))
        VEC_PUSH(reader->arena, input->choices,
                 (Choice){read_instruction(reader, choice), read_bits(reader, choice, "bits")});
    renumber_choices(reader->kernel, json_object_get(contents, "choices"), input);
}

static Thread read_thread(Reader *reader, const json_t *stored, const Launch *launch)
{
    Thread thread = {};
    read_triple(reader, json_object_get(stored, "group"), "group", 0, launch->num_groups, thread.group);
    read_triple(reader, json_object_get(stored, "local"), "local", 0, launch->local_size, thread.local);
    return thread;
}

static void read_fault(Reader *reader, const json_t *witness, const Launch *launch, Fault *fault)
{
    const json_t *threads = json_object_get(witness, "threads"), *element = json_object_get(witness, "element");
    fault->rule = rule_named(json_get_text(witness, "rule"));
    if (fault->rule == RULE_COUNT)
        complain(reader, "rule");
    if (json_array_size(threads) < 1 || json_array_size(threads) > COUNT_OF(fault->parties)) {
        complain(reader, "threads");
        return;
    }
    JSON_EACH (thread, threads) {
        Party *party = &fault->parties[fault->party_count++];
        party->thread = read_thread(reader, thread, launch);
        party->touch = read_name(reader, thread, "access", touch_names, COUNT_OF(touch_names));
        party->barriers_passed = (uint64_t)read_integer(reader, thread, "barriers_passed", 0, INT64_MAX);
        party->inst = read_instruction(reader, thread);
    }
    fault->has_object = element != nullptr;
    if (element) {
        fault->object = read_object(reader, element);
        fault->offset = read_integer(reader, element, "offset", INT64_MIN, INT64_MAX);
        fault->bytes = (uint32_t)read_integer(reader, element, "bytes", 0, UINT32_MAX);
    }
}

const char *witness_read_finding(Arena *arena, const json_t *witness, const Kernel *kernel, Finding *finding)
{
    Reader reader = {.arena = arena, .kernel = kernel};
    *finding = (Finding){.confirmed = true};
    Input *input = &finding->input;
    read_launch(&reader, read_member(&reader, witness, "launch", JSON_OBJECT), &input->launch);
    JSON_EACH (stored, read_member(&reader, witness, "groups", JSON_ARRAY)) {
        Thread group = {};
        read_triple(&reader, stored, "groups", 0, input->launch.num_groups, group.group);
        VEC_PUSH(arena, input->groups, group);
    }
    JSON_EACH (stored, json_object_get(witness, "alone"))
        VEC_PUSH(arena, input->alone, read_thread(&reader, stored, &input->launch));
    input->take_turns = json_is_true(json_object_get(witness, "take_turns"));
    read_arguments(&reader, read_member(&reader, witness, "arguments", JSON_ARRAY), input);
    read_sizes(&reader, read_member(&reader, witness, "sizes", JSON_ARRAY), input);
    read_contents(&reader, read_member(&reader, witness, "contents", JSON_OBJECT), input);
    read_fault(&reader, witness, &input->launch, &finding->fault);
    return reader.error;
}
