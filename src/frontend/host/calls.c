/* Host calls: followed, modelled, or taken to do anything that they could. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "frontend/host/host.h"

enum { MOST_DEPTH = 40, MOST_SIDE_WEIGHT = 600, MOST_CLEARED_BYTES = 256 };
enum { COPY_HOST_TO_DEVICE = 1, COPY_DEFAULT = 4 }; /* of cudaMemcpyKind */

/* These change no memory that the program reads. */
static const char HARMLESS[] =
    "printf fprintf puts putchar fputs fputc fflush perror free cudaFree* cudaGetErrorString cudaGetErrorName "
    "cudaGetLastError cudaPeekAtLastError cudaEventRecord cudaEventDestroy cudaStreamDestroy cudaFuncSet* rand srand "
    "random drand48 clock strlen strcmp strncmp strcasecmp strncasecmp memcmp atoi atol atoll atof getenv abs labs "
    "sqrt sqrtf exp expf log logf log2 log2f log10 pow powf ceil ceilf floor floorf fabs fabsf sin sinf cos cosf tanh "
    "tanhf fmin fminf fmax fmaxf min max umin umax llmin llmax malloc calloc llvm.lifetime.* llvm.dbg.* llvm.assume "
    "llvm.f* llvm.ceil.* llvm.stack* llvm.expect.* llvm.is.* llvm.ct* llvm.umul.* llvm.objectsize.* _Zn* _Zd*";
/* These call nothing back, keep no pointer, and write only through those that they are given. */
static const char SELF_CONTAINED[] =
    "cudaMem* cudaMalloc* cudaHostAlloc cudaGetDev* cudaGetSymbolAddress cudaSetDevice cudaDevice* cudaEvent* "
    "cudaStreamCreate* "
    "cudaStreamSynchronize cudaStreamWaitEvent cudaFuncGet* cudaOccupancy* cudaProfiler* cublas* nvtx* sprintf "
    "snprintf "
    "time gettimeofday clock_gettime memcpy memmove memset llvm.mem*";

/* Apart from CUDA's own, the library's C++ overloads take only numbers, which are small letters in a mangled name. */
static bool is_namesake(const char *symbol, const char *name)
{
    const char *start = starts_with(symbol, "_Z") && !starts_with(name, "cu") ? strstr(symbol, name) : nullptr;
    for (const char *letter = start ? start + strlen(name) : ""; *letter; letter++)
        if (!islower((unsigned char)*letter))
            return true;
    return false;
}

bool is_library_function(const char *symbol, const char *name)
{
    return words_match("_Zn* _Zd*", symbol) ||
           ((words_match(HARMLESS, name) || words_match(SELF_CONTAINED, name)) && !is_namesake(symbol, name));
}

bool is_allocation_function(const char *name)
{
    return words_match("cudaMalloc cudaMallocAsync cudaMallocManaged", name);
}

void host_add_root(Host *host, Routine *routine)
{
    if (routine->is_root || !routine->launches || !host->in_context)
        return;
    routine->is_root = true;
    VEC_PUSH(host->arena, host->roots, routine);
}

typedef struct {
    LLVMValueRef inst;
    const Expr **arguments;
    unsigned count;
    const char *symbol, *name;
    Type type;
} Request;

static const Expr *unknown_result(Host *host, const Request *request)
{
    const Expr *result = host_unknown(host, request->type);
    for (unsigned i = 0; i < request->count; i++)
        host_derive(host, result, request->arguments[i]);
    return result;
}

static const Expr *do_anything(Host *host, State *state, const Request *request)
{
    for (unsigned i = 0; i < request->count; i++)
        host_forget(host, request->arguments[i]);
    host_clobber(host, state, true);
    return unknown_result(host, request);
}

static const Expr *fold_real_function(Host *host, const Request *request)
{
    static const struct {
        const char *names;
        double (*function)(double);
    } EXACT[] = {{"ceil ceilf llvm.ceil.*", ceil}, {"floor floorf llvm.floor.*", floor}, {"sqrt sqrtf", sqrt}};
    const Expr *argument = request->count == 1 ? request->arguments[0] : nullptr;
    for (size_t i = 0; i < COUNT_OF(EXACT) && argument && argument->op == OP_CONST; i++)
        if (argument->type == request->type && words_match(EXACT[i].names, request->name))
            return host_real(host, request->type, EXACT[i].function(real_of(argument)));
    return nullptr;
}

static const Expr *harmless_result(Host *host, const Request *request)
{
    const Expr *const *arguments = request->arguments;
    bool is_integer = request->type && request->type <= TYPE_I64;
    if (request->type == TYPE_PTR &&
        (words_match("malloc calloc", request->name) || starts_with(request->symbol, "_Zn")))
        return host_region(host, (Region){.kind = REGION_HEAP});
    if (starts_with(request->name, "llvm.expect."))
        return arguments[0];
    if (is_integer && words_match(request->count ? "atoi atol atoll" : "rand random", request->name)) {
        const Expr *number = host_unknown(host, request->type);
        ((Unknown *)number->detail)->is_input = starts_with(request->name, "ato");
        ((Unknown *)number->detail)->is_natural = starts_with(request->name, "rand");
        return number;
    }
    if (is_integer && request->count == 2 && words_match("min max umin umax llmin llmax", request->name) &&
        starts_with(request->symbol, "_Z") && arguments[0]->type == request->type &&
        arguments[1]->type == request->type) {
        bool is_unsigned = strpbrk(request->symbol + strlen(request->symbol) - 2, "jmy") != nullptr;
        Op least = is_unsigned ? OP_UMIN : OP_SMIN, most = is_unsigned ? OP_UMAX : OP_SMAX;
        return host_limit(
            host, expr_binary(&host->exprs, strstr(request->name, "min") ? least : most, arguments[0], arguments[1]));
    }
    const Expr *folded = fold_real_function(host, request);
    return folded ? folded : unknown_result(host, request);
}

/* False unless it is a copy, or a short clearing, of a constant length. */
static bool copy_or_clear(Host *host, State *state, const Request *request)
{
    const Expr *const *arguments = request->arguments;
    if (!starts_with(request->name, "llvm.mem") || arguments[2]->op != OP_CONST)
        return false;
    uint64_t bytes = arguments[2]->imm;
    if (!starts_with(request->name, "llvm.memset")) {
        host_store(host, state, arguments[0], host_load(host, state, arguments[1], TYPE_VOID, bytes), bytes);
        return true;
    }
    Region zeroes = {.kind = REGION_BUNDLE};
    for (uint64_t at = 0; expr_is(arguments[1], 0) && at + 4 <= bytes && at < MOST_CLEARED_BYTES; at += 4)
        VEC_PUSH(host->arena, zeroes.parts, (Cell){nullptr, (int64_t)at, 4, expr_const(&host->exprs, TYPE_I32, 0)});
    host_store(host, state, arguments[0], host_region(host, zeroes), bytes);
    return true;
}

static bool upload(Host *host, State *state, const Request *request)
{
    const Expr *const *arguments = request->arguments;
    bool is_async = strcmp(request->name, "cudaMemcpyAsync") == 0;
    if ((!is_async && strcmp(request->name, "cudaMemcpy") != 0) || request->count != 4U + is_async ||
        (!expr_is(arguments[3], COPY_HOST_TO_DEVICE) && !expr_is(arguments[3], COPY_DEFAULT)))
        return false;
    host_clobber(host, state, false);
    return host_upload(host, state,
                       (Upload){arguments[0], arguments[1], arguments[2], is_async ? arguments[4] : nullptr});
}

static void write_through_arguments(Host *host, State *state, const Request *request)
{
    bool only_first = words_match("cudaMemcpy cudaMemcpyAsync cudaMemcpy2D mem* llvm.mem*", request->name);
    for (unsigned i = 0; i < request->count; i++) {
        const Expr *argument = request->arguments[i];
        if (argument->type != TYPE_PTR)
            continue;
        host_expose(host, state, argument);
        bool is_written = i == 0 || !only_first;
        if (is_written)
            host_scramble(host, state, argument);
        if (request->type == TYPE_PTR || (is_written && strstr(request->name, "Async")))
            host_forget(host, argument);
    }
    if (starts_with(request->name, "cu"))
        host_clobber(host, state, false);
}

static const Expr *call_external(Host *host, State *state, const Request *request)
{
    const Expr *const *arguments = request->arguments;
    if (host_launch_call(host, state, request->inst, request->name, arguments))
        return strstr(request->name, "Launch") ? host_unknown(host, request->type)
                                               : expr_const(&host->exprs, TYPE_I32, 0);
    if (!is_library_function(request->symbol, request->name))
        return do_anything(host, state, request);
    const Expr *result = nullptr;
    if (words_match(request->count ? "cudaStreamSynchronize" : "cudaDeviceSynchronize", request->name))
        host_await_uploads(host, state, request->count ? arguments[0] : nullptr);
    if (is_allocation_function(request->name) && request->count >= 2 && arguments[1]->type == TYPE_I64)
        host_store(host, state, arguments[0], host_region(host, (Region){.kind = REGION_DEVICE, .bytes = arguments[1]}),
                   sizeof(uint64_t));
    else if (words_match("cudaMallocHost cudaHostAlloc", request->name) && request->count >= 2)
        host_store(host, state, arguments[0], host_region(host, (Region){.kind = REGION_HEAP}), sizeof(uint64_t));
    else if (strcmp(request->name, "cudaGetSymbolAddress") == 0 && request->count == 2)
        host_store(host, state, arguments[0], arguments[1], sizeof(uint64_t));
    else if (!words_match(SELF_CONTAINED, request->name))
        result = harmless_result(host, request);
    else if (!copy_or_clear(host, state, request) && !upload(host, state, request))
        write_through_arguments(host, state, request);
    return result ? result : host_unknown(host, request->type);
}

static bool is_kernel(const Expr *value)
{
    if (value->op == OP_SELECT)
        return is_kernel(value->args[1]) || is_kernel(value->args[2]);
    const Region *region = region_of(value);
    return region && region->named_in;
}

/* Such a function can at most keep the kernel's address in a static of its own, as a cache of its attributes does. */
static bool only_looks_at_kernel(const Routine *routine, const Request *request)
{
    unsigned kernels = 0, pointers = 0;
    for (unsigned i = 0; i < request->count; i++) {
        kernels += is_kernel(request->arguments[i]);
        pointers += request->arguments[i]->type == TYPE_PTR;
    }
    return kernels == 1 && pointers == 1 && !routine->leaks && request->type && request->type <= TYPE_I32;
}

/* Whether it is worth following, and can be followed. */
static bool is_followed(Host *host, Routine *routine, const Request *request)
{
    bool gets_kernel = false;
    for (unsigned i = 0; i < request->count; i++) {
        const Region *region = region_of(request->arguments[i]);
        const Routine *given = region && host->in_context ? routine_of(host, region->source) : nullptr;
        gets_kernel |= is_kernel(request->arguments[i]) || (given && given->launches);
    }
    bool matters = routine->is_stub || gets_kernel || (routine->may_launch && !routine->launches) ||
                   (host->in_context && (routine->launches || routine->allocates));
    if ((!matters && routine->weight > MOST_SIDE_WEIGHT) || routine->is_running || host->call->depth >= MOST_DEPTH ||
        LLVMGlobalGetValueType(routine->function) != LLVMGetCalledFunctionType(request->inst) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(routine->function)))
        return false;
    routine_prepare(host, routine);
    return !routine->is_irreducible;
}

static const Expr *call_pointer(Host *host, State **state, const Expr *callee, Request request)
{
    if (callee->op == OP_SELECT) {
        State *taken = state_split(host, state, callee->args[0]);
        for (unsigned i = 1; i < 3; i++) {
            State **side = i == 1 ? &taken : state;
            const Expr *result = *side ? call_pointer(host, side, callee->args[i], request) : nullptr;
            if (result)
                host_forget(host, result);
        }
        if (taken)
            taken->next = *state;
        *state = state_merge(host, taken ? taken : *state);
        return host_unknown(host, request.type);
    }
    const Region *region = region_of(callee);
    if (!region || region->kind != REGION_FUNCTION) {
        host_forget(host, callee);
        return do_anything(host, *state, &request);
    }
    Routine *routine = routine_of(host, region->source);
    const Expr *modelled =
        routine ? host_vector_call(host, *state, value_name(region->source), request.arguments) : nullptr;
    if (modelled)
        return modelled;
    if (routine && only_looks_at_kernel(routine, &request))
        request.count = 0;
    else if (routine && is_followed(host, routine, &request))
        return host_run(host, state, routine, callee, request.arguments);
    if (routine) {
        host_forget(host, callee);
        return do_anything(host, *state, &request);
    }
    request.symbol = value_name(region->source);
    request.name = readable_name(host->arena, request.symbol);
    if (starts_with(request.symbol, "_ZN")) /* a member that merely has a library function's name */
        return do_anything(host, *state, &request);
    if (strcmp(request.name, "__gp_assert") != 0 || request.arguments[0]->type != TYPE_I1)
        return call_external(host, *state, &request);
    State *holds = state_split(host, state, request.arguments[0]);
    state_release(host, *state);
    *state = holds;
    return nullptr;
}

const Expr *host_call(Host *host, State **state, LLVMValueRef inst)
{
    Request request = {
        .inst = inst, .count = LLVMGetNumArgOperands(inst), .type = scalar_type(host->module, LLVMTypeOf(inst))};
    request.arguments = ARENA_ARRAY(host->arena, const Expr *, request.count);
    for (unsigned i = 0; i < request.count; i++) {
        LLVMValueRef argument = LLVMGetOperand(inst, i);
        request.arguments[i] = host_value(host, argument);
        if (!request.arguments[i]->type && LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind)
            request.arguments[i] = host_extract(host, request.arguments[i], 0, TYPE_PTR, sizeof(uint64_t));
    }
    return call_pointer(host, state, host_value(host, LLVMGetCalledValue(inst)), request);
}
