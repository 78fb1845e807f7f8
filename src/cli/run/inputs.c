#include "cli/run/inputs.h"

#include <inttypes.h>
#include <stdckdint.h>
#include <string.h>

enum { USUAL_WARP_SIZE = 32 };

typedef struct {
    Arena *arena;
    const Options *options;
    const Job *job;
    const Kernel *kernel;
    Inputs *inputs;
} Binder;

/* The launch */

static const char *read_sizes(const Binder *binder, const Extent *extent, const char *name, uint64_t sizes[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        sizes[axis] = axis < extent->count ? extent->size[axis] : 1;
        if (!extent->count || !sizes[axis])
            return arena_printf(binder->arena, "to run `%s`, give every size of --%s", binder->kernel->instance, name);
    }
    return nullptr;
}

static const char *bind_launch(const Binder *binder)
{
    const Kernel *kernel = binder->kernel;
    const Problem *problem = &binder->inputs->problem;
    bool is_cuda = kernel->language == LANGUAGE_CUDA;
    Launch *launch = &binder->inputs->input.launch;
    Extent local = inputs_local_size(kernel, binder->inputs),
           groups = problem->global_size.count ? problem->global_size : problem->num_groups;
    const uint32_t *required = kernel->required_local_size;
    const char *error = read_sizes(binder, &local, is_cuda ? "blockDim" : "local_size", launch->local_size);
    if (error || (error = read_sizes(binder, &groups, is_cuda ? "gridDim" : "num_groups", launch->num_groups)))
        return error;
    uint64_t threads = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (required[axis] && required[axis] != launch->local_size[axis])
            return arena_printf(binder->arena, "`%s` requires groups of [%u,%u,%u]", kernel->instance, required[0],
                                required[1], required[2]);
        if (problem->global_size.count && launch->num_groups[axis] % launch->local_size[axis])
            return "the global size is no multiple of the local size";
        if (problem->global_size.count)
            launch->num_groups[axis] /= launch->local_size[axis];
        if (ckd_mul(&threads, threads, launch->local_size[axis]) ||
            ckd_mul(&threads, threads, launch->num_groups[axis]))
            return "the launch has more than 2^64 threads";
        launch->global_offset[axis] = problem->global_offset[axis];
    }
    launch->work_dim = local.count > groups.count ? local.count : groups.count;
    launch->warp_size = kernel->required_warp_size ? kernel->required_warp_size : problem->warp_size;
    if (!launch->warp_size)
        launch->warp_size = USUAL_WARP_SIZE;
    return nullptr;
}

/* Arguments */

ObjectId inputs_find_object(const Kernel *kernel, const char *name)
{
    VEC_EACH (param, kernel->params)
        if (param->type == TYPE_PTR && strcmp(param->name, kernel_member_name(kernel, name)) == 0)
            return param->object;
    ObjectId id = 0;
    for (; id < kernel->objects.count; id++) {
        const Object *object = &kernel->objects.items[id];
        if ((object->space >= SPACE_GLOBAL || object->dynamic) && strcmp(object->name, name) == 0)
            break;
    }
    return id;
}

static bool has_scalar(const Kernel *kernel, const char *name)
{
    VEC_EACH (param, kernel->params)
        if (param->type != TYPE_PTR && strcmp(param->name, kernel_member_name(kernel, name)) == 0)
            return true;
    return false;
}

/* A member that the kernel never uses has no param, but its struct or vector is known by the others. */
static bool names_member(const Kernel *kernel, const char *name)
{
    size_t stem = strcspn(name, ".[");
    VEC_EACH (param, kernel->params)
        if (name[stem] && strncmp(param->name, name, stem + 1) == 0 &&
            kernel->arguments.items[param->argument] == ARGUMENT_AGGREGATE)
            return true;
    return false;
}

const char *inputs_name_of(Arena *arena, const char *argument)
{
    return arena_strndup(arena, argument, strcspn(argument, "="));
}

static Failure bind_scalars(const Binder *binder, bool *used)
{
    const Kernel *kernel = binder->kernel;
    const Strings *given = &binder->options->inputs;
    Inputs *inputs = binder->inputs;
    Job job = *binder->job;
    Statement named = {.kernel = "*"};
    for (uint32_t i = 0; i < given->count; i++) {
        const char *name = inputs_name_of(binder->arena, given->items[i]);
        used[i] |= has_scalar(kernel, name) || names_member(kernel, name);
        if (has_scalar(kernel, name))
            VEC_PUSH(binder->arena, named.items, given->items[i]);
    }
    job.arguments.capacity = job.arguments.count; /* so that a push copies */
    if (named.items.count)
        VEC_PUSH(binder->arena, job.arguments, named);
    Failure failure = job_bind(binder->arena, &job, kernel, &inputs->problem);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        inputs->input.params[i] = kernel->params.items[i].type == TYPE_PTR;
        inputs->missing[i] = kernel->params.items[i].type != TYPE_PTR;
    }
    VEC_EACH (stated, inputs->problem.values) {
        inputs->input.params[stated->param] = stated->bits;
        inputs->missing[stated->param] = false;
    }
    return failure;
}

static const char *set_size(const Binder *binder, ObjectId object, uint64_t bytes)
{
    uint64_t *size = &binder->inputs->input.object_bytes[object];
    if (*size != SIZE_UNKNOWN && *size != bytes)
        return arena_printf(binder->arena, "it has %" PRIu64 " bytes, but its size is %" PRIu64, bytes, *size);
    *size = bytes;
    return nullptr;
}

static const char *make_null(const Binder *binder, ObjectId object)
{
    for (uint32_t i = 0; i < binder->kernel->params.count; i++)
        if (binder->kernel->params.items[i].type == TYPE_PTR && binder->kernel->params.items[i].object == object) {
            binder->inputs->input.params[i] = 0;
            return nullptr;
        }
    return "only a pointer argument can be null";
}

static const char *bind_object(const Binder *binder, ObjectId object, const char *text)
{
    Inputs *inputs = binder->inputs;
    Contents *contents = &inputs->contents[object];
    const Object *declared = &binder->kernel->objects.items[object];
    uint64_t count;
    if (contents->buffer.contents)
        return "it is given twice";
    if (strcmp(text, "null") == 0)
        return make_null(binder, object);
    if (declared->space == SPACE_SHARED) {
        if (!parse_decimal(text, &count) || !count || count > UINT32_MAX)
            return "shared memory has no first contents, and takes only its count of elements";
        VEC_PUSH(binder->arena, inputs->problem.sizes, (StatedSize){object, count * contents->layout.bytes});
        return set_size(binder, object, count * contents->layout.bytes);
    }
    if (declared->initial)
        return "it is a constant";
    if (declared->sized && declared->bytes == contents->layout.bytes && !strpbrk(text, ":@[,"))
        text = arena_printf(binder->arena, "[%s]", text);
    const char *error = contents_parse(binder->arena, text, (uint64_t)binder->options->seed << 32 | object, contents);
    inputs->has_data |= strncmp(text, "zeros:", 6) != 0 || contents->is_image;
    return error || contents->is_image ? error : set_size(binder, object, contents->buffer.bytes);
}

static Failure bind_objects(const Binder *binder, bool *used)
{
    const Strings *given = &binder->options->inputs;
    for (uint32_t i = 0; i < given->count; i++) {
        const char *name = inputs_name_of(binder->arena, given->items[i]), *value = given->items[i] + strlen(name);
        ObjectId object = inputs_find_object(binder->kernel, name);
        if (object == binder->kernel->objects.count || has_scalar(binder->kernel, name))
            continue;
        used[i] = true;
        const char *error = bind_object(binder, object, value + 1);
        if (error)
            return failure_of(binder->arena, STATUS_USAGE, "--arg %s: %s", name, error);
    }
    return (Failure){};
}

static Failure bind_launch_data(const Binder *binder)
{
    const Job *job = binder->job;
    VEC_EACH (param, binder->kernel->params) {
        const json_t *argument = json_array_get(json_object_get(job->launch, "kernel_arguments"), param->argument);
        const char *file = json_get_text(argument, "data");
        Contents *contents = param->type == TYPE_PTR ? &binder->inputs->contents[param->object] : nullptr;
        if (!*file || !contents || contents->buffer.contents)
            continue;
        const char *path = *file == '/' ? file : arena_printf(binder->arena, "%s%s", job->launch_folder, file);
        const char *error = contents_read_file(binder->arena, path, contents);
        if (error || (!contents->is_image && (error = set_size(binder, param->object, contents->buffer.bytes))))
            return failure_of(binder->arena, STATUS_LAUNCH_FILE, "launch %u, the data of `%s`: %s", job->launch_index,
                              param->name, error);
        binder->inputs->has_data = true;
    }
    return (Failure){};
}

/* A device variable starts as it is declared, and a buffer of which only the size is known as zeroes. */
static Failure complete_buffers(const Binder *binder, bool zero_sized)
{
    Inputs *inputs = binder->inputs;
    for (ObjectId id = 0; id < binder->kernel->objects.count; id++) {
        const Object *object = &binder->kernel->objects.items[id];
        Contents *contents = &inputs->contents[id];
        uint64_t bytes = inputs->input.object_bytes[id];
        bool is_memory = object->space == SPACE_GLOBAL || object->space == SPACE_CONSTANT;
        if (zero_sized && is_memory && !contents->buffer.contents && !object->initial && bytes &&
            bytes != SIZE_UNKNOWN) {
            const char *error = contents_zero(binder->arena, bytes, contents);
            if (error)
                return failure_of(binder->arena, STATUS_USAGE, "cannot make `%s`: %s", object->name, error);
            if (object->declared) {
                contents->buffer.contents = object->declared;
                inputs->has_data = true;
            }
        }
        inputs->buffers[id] = contents->buffer;
    }
    return (Failure){};
}

Failure inputs_bind(Arena *arena, const Options *options, const Job *job, const Kernel *kernel, bool zero_sized,
                    bool *used, Inputs *inputs)
{
    uint32_t objects = kernel->objects.count;
    *inputs = (Inputs){.input = {.params = ARENA_ARRAY(arena, uint64_t, kernel->params.count),
                                 .object_bytes = ARENA_ARRAY(arena, uint64_t, objects),
                                 .seed = options->seed},
                       .contents = ARENA_ARRAY(arena, Contents, objects),
                       .buffers = ARENA_ARRAY(arena, Buffer, objects),
                       .missing = ARENA_ARRAY(arena, bool, kernel->params.count)};
    Binder binder = {arena, options, job, kernel, inputs};
    VEC_EACH (argument, options->inputs)
        if (!strchr(*argument, '='))
            return failure_of(arena, STATUS_USAGE, "--arg takes NAME=VALUE, not `%s`", *argument);
    Failure failure = bind_scalars(&binder, used);
    const char *error = failure.status ? nullptr : bind_launch(&binder);
    if (failure.status || error)
        return error ? failure_of(arena, STATUS_USAGE, "%s", error) : failure;
    for (ObjectId id = 0; id < objects; id++) {
        const Object *object = &kernel->objects.items[id];
        inputs->contents[id] = contents_empty(arena, kernel, id);
        inputs->input.object_bytes[id] = object->sized ? object->bytes : SIZE_UNKNOWN;
    }
    VEC_EACH (stated, inputs->problem.sizes)
        inputs->input.object_bytes[stated->object] = stated->bytes;
    if ((failure = bind_objects(&binder, used)).status || (failure = bind_launch_data(&binder)).status)
        return failure;
    inputs_derive(kernel, inputs);
    return complete_buffers(&binder, zero_sized);
}

Failure inputs_check_used(const Options *options, const bool *used, const Kernel *kernel)
{
    Arena *arena = options->arena;
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const char *names = nullptr;
        if (used[i])
            continue;
        VEC_EACH (param, kernel->params)
            names = text_join(arena, names, ", ", param->name);
        return failure_of(arena, STATUS_USAGE, "--arg names `%s`, but `%s` has no such argument; it has %s",
                          inputs_name_of(arena, options->inputs.items[i]), kernel->instance, names ? names : "none");
    }
    return (Failure){};
}
