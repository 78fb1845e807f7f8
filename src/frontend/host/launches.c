/* Each function that names a kernel is run twice: alone, for any arguments; and from the functions at which the
 * file can be entered, for the arguments that it really gets. */
#include "frontend/host/launches.h"

#include "frontend/host/host.h"

/* In instructions, for one run and for one file. */
enum { RUN_BUDGET = 1'500'000, FILE_BUDGET = 6'000'000 };

typedef struct {
    Routine *stub, *routine;
    Launcher launcher;
    bool too_many;
} Pairing;

typedef struct {
    Host host;
    VEC(Pairing) pairings;
    int64_t budget;
} Reading;

/* False if it could not be run to its end. */
static bool run_from(Reading *reading, Routine *routine)
{
    Host *host = &reading->host;
    routine_prepare(host, routine);
    if (routine->is_irreducible)
        return false;
    const Expr **arguments = ARENA_ARRAY(host->arena, const Expr *, LLVMCountParams(routine->function));
    for (unsigned i = 0; i < LLVMCountParams(routine->function); i++) {
        arguments[i] = host_unknown_like(host, LLVMGetParam(routine->function, i));
        if (arguments[i]->op == OP_ANY)
            ((Unknown *)arguments[i]->detail)->is_input = !routine->is_called;
    }
    int64_t allowance = host->budget = reading->budget < RUN_BUDGET ? reading->budget : RUN_BUDGET;
    host->sightings.count = 0;
    State *state = state_copy(host, &(State){});
    const Expr *result = host_run(host, &state, routine, nullptr, arguments);
    if (result)
        host_forget(host, result);
    if (state)
        host_clobber(host, state, true);
    state_release(host, state);
    reading->budget -= allowance - host->budget;
    return host->budget >= 0;
}

static Pairing *pairing_of(Reading *reading, Routine *stub, Routine *routine)
{
    VEC_EACH (pairing, reading->pairings)
        if (pairing->stub == stub && pairing->routine == routine)
            return pairing;
    VEC_PUSH(reading->host.arena, reading->pairings, (Pairing){.stub = stub, .routine = routine});
    return &reading->pairings.items[reading->pairings.count - 1];
}

static void read_alone(Reading *reading, Routine *routine)
{
    Host *host = &reading->host;
    bool is_read = run_from(reading, routine);
    VEC_EACH (sighting, host->sightings)
        if (is_read && sighting->named_in == routine->function)
            is_read = sites_add(host, sighting, &pairing_of(reading, sighting->stub, routine)->launcher.alone);
    VEC_EACH (stub, routine->stubs)
        if (!is_read)
            (*stub)->gap =
                arena_printf(host->module->arena, "`%s` is too intricate to follow", routine->plan->debug.name);
}

static void lose_context(Routine *routine)
{
    if (routine->context_is_lost && routine->is_running)
        return;
    routine->context_is_lost = routine->is_running = true;
    VEC_EACH (callee, routine->callees)
        if ((*callee)->launches)
            lose_context(*callee);
}

static void read_in_context(Reading *reading, Routine *root)
{
    Host *host = &reading->host;
    if (!run_from(reading, root)) {
        lose_context(root);
        VEC_EACH (routine, host->routines)
            (*routine)->is_running = false;
        return;
    }
    VEC_EACH (sighting, host->sightings) {
        Pairing *pairing = pairing_of(reading, sighting->stub, routine_of(host, sighting->named_in));
        pairing->too_many = pairing->too_many || !sites_add(host, sighting, &pairing->launcher.in_context);
    }
}

/* A file with a `main` is taken to call its own functions; in any other, so may other files. */
static void find_roots(Host *host)
{
    bool has_main = routine_of(host, LLVMGetNamedFunction(host->module->llvm, "main"));
    VEC_EACH (item, host->routines) {
        Routine *routine = *item;
        bool is_exported = LLVMGetLinkage(routine->function) == LLVMExternalLinkage;
        if (!routine->is_called && !routine->is_address_taken)
            host_add_root(host, routine);
        if ((is_exported && !has_main) || routine->gap)
            host_add_root(host, routine);
    }
}

static void hand_over(Reading *reading)
{
    Arena *arena = reading->host.module->arena;
    VEC_EACH (item, reading->host.routines) {
        Routine *stub = *item;
        if (!stub->kernel)
            continue;
        Launches *launches = ARENA_NEW(arena, Launches);
        launches->gap = stub->gap;
        VEC_EACH (pairing, reading->pairings) {
            if (pairing->too_many || pairing->routine->context_is_lost)
                pairing->launcher.in_context = (Sites){};
            if (pairing->stub == stub && pairing->launcher.alone.count)
                VEC_PUSH(arena, launches->launchers, pairing->launcher);
        }
        uint32_t number = 0;
        VEC_EACH (launcher, launches->launchers) {
            VEC_EACH (site, launcher->alone)
                site->number = ++number;
            VEC_EACH (site, launcher->in_context)
                site->number = ++number;
        }
        stub->kernel->launches = launches->launchers.count ? launches : nullptr;
    }
}

void host_read_launches(Module *module, Unit *unit)
{
    module->data_layout = LLVMGetModuleDataLayout(module->llvm);
    Reading reading = {.host = {.arena = &module->scratch, .module = module, .exprs = {.arena = module->arena}},
                       .budget = FILE_BUDGET};
    Host *host = &reading.host;
    host->configuration = host_region(host, (Region){.kind = REGION_LOCAL});
    host_survey(host, unit);
    VEC_EACH (routine, host->routines)
        if ((*routine)->stubs.count)
            read_alone(&reading, *routine);
    host->in_context = true;
    host->globals = (Lookup){};
    find_roots(host);
    for (uint32_t i = 0; i < host->roots.count; i++)
        read_in_context(&reading, host->roots.items[i]);
    hand_over(&reading);
}
