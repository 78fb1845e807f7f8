/* An OpenCL layer, which the loader puts between a program and its driver. It appends a line of JSON for each program
 * and each distinct launch to the file that GRIDPROOF_CAPTURE names. It lives in another's process, so it links
 * nothing and keeps its state in one guarded global. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_NAME = 1024 };

typedef struct {
    cl_kernel kernel;
    cl_uint index;
    size_t size;
    bool has_value;
    unsigned char value[];
} Argument;

static struct {
    const cl_icd_dispatch *next;
    cl_icd_dispatch ours;
    pthread_mutex_t lock;
    void *arguments, *lines; /* trees of <search.h> */
} layer = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int by_place(const void *left, const void *right)
{
    const Argument *a = left, *b = right;
    if (a->kernel != b->kernel)
        return (uintptr_t)a->kernel < (uintptr_t)b->kernel ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const Argument *argument_of(cl_kernel kernel, cl_uint index)
{
    Argument **found = (Argument **)tfind(&(Argument){.kernel = kernel, .index = index}, &layer.arguments, by_place);
    return found ? *found : nullptr;
}

static void remember(const Argument *head, const void *value)
{
    Argument *argument = malloc(sizeof *head + (value ? head->size : 0));
    if (!argument)
        return;
    *argument = *head;
    argument->has_value = value != nullptr;
    if (value)
        memcpy(argument->value, value, head->size);
    Argument **slot = (Argument **)tsearch(argument, &layer.arguments, by_place);
    if (!slot || *slot != argument)
        free(slot ? *slot : argument);
    if (slot)
        *slot = argument;
}

static bool is_new(const char *text)
{
    if (tfind(text, &layer.lines, by_text))
        return false;
    char *copy = strdup(text);
    if (copy && !tsearch(copy, &layer.lines, by_text))
        free(copy);
    return true;
}

/* One write, so that the lines of several processes do not mix. */
static void append_line(const char *line)
{
    const char *path = getenv("GRIDPROOF_CAPTURE");
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    if (write(file, line, strlen(line)) != (ssize_t)strlen(line))
        perror("gridproof capture");
    close(file);
}

static void print_hex(FILE *out, const char *key, const char *text)
{
    fprintf(out, ",\"%s\":\"", key);
    for (; *text; text++)
        fprintf(out, "%02x", (unsigned char)*text);
    fputc('"', out);
}

/* These two give nullptr, or text to free. */
static char *source_of(cl_program program)
{
    size_t size = 0;
    layer.next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
    char *text = size > 1 ? calloc(size + 1, 1) : nullptr;
    if (text)
        layer.next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, nullptr);
    return text;
}

static char *options_of(cl_program program, cl_device_id device)
{
    size_t size = 0;
    layer.next->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 0, nullptr, &size);
    char *text = calloc(size + 1, 1);
    if (text)
        layer.next->clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, size, text, nullptr);
    return text;
}

/* Handles are reused, so a program is known by its text. Gives its id, or 0 if it has no source. */
static unsigned long long record_program(cl_kernel kernel, cl_command_queue queue)
{
    cl_program program = nullptr;
    cl_device_id device = nullptr;
    layer.next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), (void *)&program, nullptr);
    layer.next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, nullptr);
    char *source = source_of(program), *options = options_of(program, device), *line = nullptr, name[32];
    unsigned long long id = 0;
    for (int part = 0; part < 2 && source && options; part++)
        for (const char *at = part ? options : source; *at; at++)
            id = (id ^ (unsigned char)*at ^ (unsigned)part << 8) * 0x100000001b3ULL;
    snprintf(name, sizeof name, "%llx", id);
    size_t length;
    FILE *out = id && is_new(name) ? open_memstream(&line, &length) : nullptr;
    if (out) {
        char *folder = getcwd(nullptr, 0);
        fprintf(out, "{\"id\":\"%s\"", name);
        print_hex(out, "source", source);
        print_hex(out, "options", options);
        print_hex(out, "folder", folder ? folder : ".");
        fputs("}\n", out);
        if (fclose(out) == 0)
            append_line(line);
        free(folder);
    }
    free(line);
    free(source);
    free(options);
    return id;
}

static cl_mem memory_in(const Argument *argument)
{
    cl_mem memory = nullptr;
    if (argument && argument->has_value && argument->size == sizeof(cl_mem))
        memcpy((void *)&memory, argument->value, sizeof(cl_mem));
    return memory;
}

static cl_kernel_arg_address_qualifier space_of(cl_kernel kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier space = 0;
    layer.next->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    return space;
}

static void print_memory(FILE *out, const Argument *argument)
{
    cl_mem memory = memory_in(argument);
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    size_t size = 0;
    if (memory) {
        layer.next->clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof type, &type, nullptr);
        layer.next->clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
        layer.next->clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);
    }
    fprintf(out, "\"type\":\"%s\"", type == CL_MEM_OBJECT_BUFFER ? "array" : "image");
    if (type != CL_MEM_OBJECT_BUFFER || !size)
        return;
    const char *access = flags & CL_MEM_WRITE_ONLY ? "WRITE_ONLY" : "READ_WRITE";
    fprintf(out, ",\"size\":%zu,\"flags\":[\"CL_MEM_%s\"]", size, flags & CL_MEM_READ_ONLY ? "READ_ONLY" : access);
    for (cl_uint i = 0; i < argument->index; i++)
        if (memory_in(argument_of(argument->kernel, i)) == memory &&
            space_of(argument->kernel, i) != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
            fprintf(out, ",\"same_as\":%u", i);
            break;
        }
}

/* False if the driver does not say what the argument is. */
static bool print_argument(FILE *out, cl_kernel kernel, cl_uint index)
{
    const Argument *argument = argument_of(kernel, index);
    cl_kernel_arg_address_qualifier space = space_of(kernel, index);
    char type[LONGEST_NAME] = "";
    layer.next->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, nullptr);
    if (!argument || !space)
        return false;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        fprintf(out, "\"type\":\"array\",\"address_space\":\"local\",\"size\":%zu", argument->size);
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        print_memory(out, argument);
    } else if (strcmp(type, "sampler_t") == 0 || !argument->has_value) {
        fputs("\"type\":\"sampler\"", out);
    } else {
        fputs("\"type\":\"scalar\",\"value\":\"0x", out);
        for (size_t i = argument->size; i-- > 0;)
            fprintf(out, "%02x", argument->value[i]);
        fputc('"', out);
    }
    return true;
}

static void print_sizes(FILE *out, const char *key, cl_uint dimensions, const size_t *sizes)
{
    for (cl_uint d = 0; sizes && d < dimensions; d++) {
        if (d == 0)
            fprintf(out, ",\"%s\":[", key);
        fprintf(out, "%zu%c", sizes[d], d + 1 < dimensions ? ',' : ']');
    }
}

/* nullptr, or why it cannot be recorded. */
static const char *print_launch(FILE *out, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                const size_t *global, const size_t *local)
{
    const char *omission = nullptr;
    cl_uint count = 0;
    layer.next->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
    print_sizes(out, "global_size", dimensions, global);
    print_sizes(out, "local_size", dimensions, local);
    print_sizes(out, "global_offset", dimensions, offset);
    for (cl_uint d = 0; local && d < dimensions; d++)
        if (!local[d] || global[d] % local[d])
            omission = "its work-groups differ in size, which has no model";
    fputs(",\"kernel_arguments\":[", out);
    for (cl_uint i = 0; i < count; i++) {
        fputs(i ? ",{" : "{", out);
        if (!print_argument(out, kernel, i))
            omission = "the driver does not describe its arguments";
        fputc('}', out);
    }
    fputc(']', out);
    return omission;
}

static void record_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                          const size_t *global, const size_t *local)
{
    char name[LONGEST_NAME] = "", *line = nullptr;
    size_t length;
    for (cl_uint d = 0; d < dimensions; d++)
        if (!global || !global[d])
            return;
    FILE *out = open_memstream(&line, &length);
    if (!out)
        return;
    pthread_mutex_lock(&layer.lock);
    layer.next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, nullptr);
    fprintf(out, "{\"language\":\"OpenCL\",\"program\":\"%llx\",\"entry_point\":\"%s\"", record_program(kernel, queue),
            name);
    const char *omission = print_launch(out, kernel, dimensions, offset, global, local);
    if (omission)
        fprintf(out, ",\"omission\":\"%s\"", omission);
    fputs("}\n", out);
    if (fclose(out) == 0 && is_new(line))
        append_line(line);
    pthread_mutex_unlock(&layer.lock);
    free(line);
}

static cl_int CL_API_CALL enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                        const size_t *offset, const size_t *global, const size_t *local,
                                        cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_int status =
        layer.next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
    if (status == CL_SUCCESS)
        record_launch(queue, kernel, dimensions, offset, global, local);
    return status;
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                                       const cl_event *waits, cl_event *event)
{
    const size_t one = 1;
    return enqueue_range(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

static cl_int note_argument(cl_int status, const Argument *head, const void *value)
{
    pthread_mutex_lock(&layer.lock);
    if (status == CL_SUCCESS)
        remember(head, value);
    pthread_mutex_unlock(&layer.lock);
    return status;
}

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return note_argument(layer.next->clSetKernelArg(kernel, index, size, value),
                         &(Argument){.kernel = kernel, .index = index, .size = size}, value);
}

static cl_int CL_API_CALL set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return note_argument(layer.next->clSetKernelArgSVMPointer(kernel, index, pointer),
                         &(Argument){.kernel = kernel, .index = index}, nullptr);
}

static cl_kernel CL_API_CALL clone_kernel(cl_kernel original, cl_int *status)
{
    cl_kernel clone = layer.next->clCloneKernel(original, status);
    cl_uint count = 0;
    layer.next->clGetKernelInfo(original, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
    pthread_mutex_lock(&layer.lock);
    for (cl_uint i = 0; clone && i < count; i++) {
        const Argument *argument = argument_of(original, i);
        if (argument)
            remember(&(Argument){.kernel = clone, .index = i, .size = argument->size},
                     argument->has_value ? argument->value : nullptr);
    }
    pthread_mutex_unlock(&layer.lock);
    return clone;
}

/* Only with this option must a driver say which arguments are buffers. */
static cl_int CL_API_CALL build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                                        const char *options, void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
    char *extended = nullptr;
    if (asprintf(&extended, "%s -cl-kernel-arg-info", options ? options : "") < 0)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status = layer.next->clBuildProgram(program, count, devices, extended, notify, data);
    free(extended);
    return status;
}

/* NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): the loader's names */
cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && room < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *our_count,
                               const cl_icd_dispatch **ours)
{
    if (!next || !our_count || !ours || count * sizeof(void *) <= offsetof(cl_icd_dispatch, clCloneKernel))
        return CL_INVALID_VALUE;
    layer.next = next;
    layer.ours = (cl_icd_dispatch){.clBuildProgram = build_program,
                                   .clSetKernelArg = set_argument,
                                   .clSetKernelArgSVMPointer = set_pointer,
                                   .clCloneKernel = clone_kernel,
                                   .clEnqueueNDRangeKernel = enqueue_range,
                                   .clEnqueueTask = enqueue_task};
    *our_count = sizeof layer.ours / sizeof(void *);
    *ours = &layer.ours;
    return CL_SUCCESS;
}
/* NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name) */
