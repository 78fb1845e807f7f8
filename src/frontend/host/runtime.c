/* The calls of CUDA's runtime that launch a kernel, and those into which Clang turns <<<...>>>. */
#include <string.h>

#include "frontend/host/host.h"
#include "ir/usage.h"

/* A launch's configuration is kept as cudaLaunchConfig_t lays it out. The addresses of the arguments follow it. */
enum {
    DIM3_BYTES = 12,
    POINTER_BYTES = 8,
    AT_GRID = 0,
    AT_BLOCK = 12,
    AT_SHARED = 24,
    AT_STREAM = 32,
    AT_COUNT = 40,
    AT_ARGUMENTS = 48,
};

bool is_launch_function(const char *name)
{
    return words_match("cudaLaunch cudaLaunchKernel cudaLaunchKernel_ptsz cudaLaunchCooperativeKernel "
                       "cudaLaunchCooperativeKernel_ptsz cudaLaunchKernelExC cudaLaunchKernelExC_ptsz",
                       name);
}

static const Expr *read_at(Host *host, State *state, const Expr *address, int64_t offset, Type type)
{
    uint64_t bytes = (type_bits(type) + 7) / 8;
    return host_extract(host, host_load(host, state, host_offset(host, address, offset), type, bytes), 0, type, bytes);
}

static void write_at(Host *host, State *state, const Expr *address, int64_t offset, const Expr *value, uint64_t bytes)
{
    host_store(host, state, host_offset(host, address, offset), value, bytes);
}

/* Stores the grid and the block, which the ABI passes in pieces or through pointers. Gives the next argument. */
static unsigned store_sizes(Host *host, State *state, LLVMValueRef inst, const Expr *const *arguments, unsigned next,
                            const Expr *configuration)
{
    for (int64_t at = AT_GRID; at < AT_SHARED && next < LLVMGetNumArgOperands(inst); next++) {
        uint64_t bytes = size_of(host->module, LLVMTypeOf(LLVMGetOperand(inst, next))),
                 room = DIM3_BYTES - at % DIM3_BYTES;
        bool is_indirect = arguments[next]->type == TYPE_PTR;
        bytes = is_indirect || bytes > room ? room : bytes;
        const Expr *piece = is_indirect ? host_load(host, state, arguments[next], TYPE_VOID, bytes)
                                        : host_extract(host, arguments[next], 0, TYPE_VOID, bytes);
        write_at(host, state, configuration, at, piece, bytes);
        at += (int64_t)bytes;
    }
    return next;
}

/* Stores the shared bytes and the stream, from the argument `next` on. */
static void store_rest(Host *host, State *state, LLVMValueRef inst, const Expr *const *arguments, unsigned next,
                       const Expr *configuration)
{
    for (int64_t at = AT_SHARED; at <= AT_STREAM && next < LLVMGetNumArgOperands(inst); at += POINTER_BYTES)
        write_at(host, state, configuration, at, arguments[next++], POINTER_BYTES);
}

Slice host_slice(Host *host, const Expr *pointer)
{
    const Expr *base = pointer->op == OP_PTRADD ? pointer->args[0] : pointer;
    const Region *region = region_of(base);
    Slice slice = {base,
                   base == pointer ? expr_const(&host->exprs, TYPE_I64, 0) : pointer->args[1],
                   region && region->kind == REGION_DEVICE ? region->bytes : nullptr,
                   region && region->kind == REGION_GLOBAL
                       ? readable_name(host->module->arena, value_name(region->source))
                       : nullptr,
                   {}};
    return base->op == OP_CONST && !expr_is(pointer, 0) ? (Slice){} : slice;
}

/* The innermost place in the function that names the kernel. */
static void locate_launch(const Host *host, LLVMValueRef named_in, Site *site)
{
    for (const HostCall *call = host->call; call; call = call->caller) {
        if (call->routine->is_stub || !call->routine->plan->debug.file)
            continue;
        if (!site->file || call->routine->function == named_in) {
            site->file = call->routine->plan->debug.file;
            site->line = LLVMGetDebugLocLine(call->inst);
        }
        if (call->routine->function == named_in)
            return;
    }
}

/* Until the run is over, the slice's holding has only a width, which says that the buffer has been uploaded. */
static Slice pass_pointer(Host *host, State *state, const Kernel *kernel, uint32_t param, const Expr *pointer,
                          const Expr *stream)
{
    Slice slice = host_slice(host, pointer);
    const Region *region = slice.buffer ? region_of(slice.buffer) : nullptr;
    bool may_hold = region && region->kind == REGION_DEVICE && !region->escaped;
    unsigned width = may_hold && host_is_uploaded(state, slice.buffer, stream) ? region->holding.width : 0;
    Usage usage = may_hold ? usage_of_pointer(kernel, param, width ? width : 1) : USAGE_ANY;
    /* Host memory escapes even if it is only read, for the pointers in it: some systems let a kernel reach it all. */
    if (usage == USAGE_ANY)
        host_forget(host, pointer);
    if (width && usage == USAGE_READS_ELEMENTS && slice.offset->op == OP_CONST && slice.offset->imm % width == 0)
        slice.holding.width = width;
    return slice;
}

static void read_arguments(Host *host, State *state, const Kernel *kernel, const Expr *addresses, const Expr *stream,
                           Site *site)
{
    site->values = ARENA_ARRAY(host->module->arena, const Expr *, kernel->params.count);
    site->slices = ARENA_ARRAY(host->module->arena, Slice, kernel->params.count);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        const Expr *address = read_at(host, state, addresses, (int64_t)param->argument * POINTER_BYTES, TYPE_PTR);
        const Expr *value = read_at(host, state, address, param->offset, param->type);
        if (param->type == TYPE_PTR)
            site->slices[i] = pass_pointer(host, state, kernel, i, value, stream);
        else if (!type_is_float(param->type) || value->op == OP_CONST)
            site->values[i] = value;
    }
    /* A struct may hold pointers that are no params. */
    for (uint32_t i = 0; i < kernel->arguments.count; i++)
        if (kernel->arguments.items[i] == ARGUMENT_AGGREGATE)
            host_expose(host, state, read_at(host, state, addresses, (int64_t)i * POINTER_BYTES, TYPE_PTR));
}

/* For a kernel whose params are not known. Where the list of addresses is not known either, all in it escapes. */
static void expose_arguments(Host *host, State *state, const Expr *addresses)
{
    const Expr *list = addresses->op == OP_PTRADD ? addresses->args[0] : addresses;
    Cells cells = state_cells(state, list);
    VEC_EACH (cell, cells)
        host_expose(host, state, cell->value);
    if (!region_of(list) || region_of(list)->lost.count)
        host_expose(host, state, addresses);
}

/* `count` is that of the arguments, where the call shows it. */
static void launch(Host *host, State *state, const Expr *function, const Expr *configuration, const Expr *addresses,
                   const Expr *count)
{
    if (function->op == OP_SELECT) {
        State *rest = state_copy(host, state), *taken = state_split(host, &rest, function->args[0]);
        for (unsigned i = 1; i < 3; i++) {
            State *side = i == 1 ? taken : rest;
            if (side)
                launch(host, side, function->args[i], configuration, addresses, count);
            state_release(host, side);
        }
        return;
    }
    const Region *region = region_of(function);
    Routine *stub = region && region->named_in ? routine_of(host, region->source) : nullptr;
    if (!stub || !stub->kernel || (count && !expr_is(count, stub->kernel->arguments.count))) {
        host_forget(host, function);
        expose_arguments(host, state, addresses);
        return;
    }
    Sighting sighting = {stub, region->named_in, state->guard, {}};
    Site *site = &sighting.site;
    locate_launch(host, region->named_in, site);
    for (int i = 0; i < 6; i++)
        site->sizes[i] = read_at(host, state, configuration, (i < 3 ? AT_BLOCK : AT_GRID) + 4 * (i % 3), TYPE_I32);
    site->shared_bytes = read_at(host, state, configuration, AT_SHARED, TYPE_I64);
    read_arguments(host, state, stub->kernel, addresses, read_at(host, state, configuration, AT_STREAM, TYPE_PTR),
                   site);
    VEC_PUSH(host->arena, host->sightings, sighting);
}

static void configure(Host *host, State *state, LLVMValueRef inst, const Expr *const *arguments)
{
    state_drop(state, host->configuration);
    unsigned next = store_sizes(host, state, inst, arguments, 0, host->configuration);
    store_rest(host, state, inst, arguments, next, host->configuration);
    write_at(host, state, host->configuration, AT_COUNT, expr_const(&host->exprs, TYPE_I64, 0), POINTER_BYTES);
}

static void add_argument(Host *host, State *state, const Expr *address)
{
    const Expr *count = read_at(host, state, host->configuration, AT_COUNT, TYPE_I64);
    if (count->op != OP_CONST)
        return;
    write_at(host, state, host->configuration, AT_ARGUMENTS + (int64_t)count->imm * POINTER_BYTES, address,
             POINTER_BYTES);
    write_at(host, state, host->configuration, AT_COUNT, expr_const(&host->exprs, TYPE_I64, count->imm + 1),
             POINTER_BYTES);
}

static void pop_configuration(Host *host, State *state, const Expr *const *arguments)
{
    static const struct {
        int64_t offset;
        uint64_t bytes;
    } PARTS[] = {{AT_GRID, DIM3_BYTES}, {AT_BLOCK, DIM3_BYTES}, {AT_SHARED, POINTER_BYTES}, {AT_STREAM, POINTER_BYTES}};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        const Expr *from = host_offset(host, host->configuration, PARTS[i].offset);
        host_store(host, state, arguments[i], host_load(host, state, from, TYPE_VOID, PARTS[i].bytes), PARTS[i].bytes);
    }
    state_drop(state, host->configuration);
}

/* False if the call does not have the arguments that it should. */
static bool launch_by_name(Host *host, State *state, LLVMValueRef inst, const char *name, const Expr *const *arguments)
{
    unsigned count = LLVMGetNumArgOperands(inst);
    const Expr *pending = host->configuration;
    if (strcmp(name, "cudaLaunch") == 0 && count == 1) {
        launch(host, state, arguments[0], pending, host_offset(host, pending, AT_ARGUMENTS),
               read_at(host, state, pending, AT_COUNT, TYPE_I64));
        state_drop(state, pending);
        return true;
    }
    if (strstr(name, "ExC") && count == 3) {
        launch(host, state, arguments[1], arguments[0], arguments[2], nullptr);
        return true;
    }
    const Expr *configuration = host_region(host, (Region){.kind = REGION_LOCAL});
    unsigned next = store_sizes(host, state, inst, arguments, 1, configuration);
    bool fits = next + 2 <= count && arguments[next]->type == TYPE_PTR;
    if (fits) {
        store_rest(host, state, inst, arguments, next + 1, configuration);
        launch(host, state, arguments[0], configuration, arguments[next], nullptr);
    }
    state_drop(state, configuration);
    return fits;
}

bool host_launch_call(Host *host, State *state, LLVMValueRef inst, const char *name, const Expr *const *arguments)
{
    unsigned count = LLVMGetNumArgOperands(inst);
    if (words_match("cudaConfigureCall __cudaPushCallConfiguration", name))
        configure(host, state, inst, arguments);
    else if (strcmp(name, "cudaSetupArgument") == 0 && count == 3)
        add_argument(host, state, arguments[0]);
    else if (strcmp(name, "__cudaPopCallConfiguration") == 0 && count == 4)
        pop_configuration(host, state, arguments);
    else if (is_launch_function(name) && launch_by_name(host, state, inst, name, arguments))
        host_clobber(host, state, false);
    else
        return false;
    return true;
}
