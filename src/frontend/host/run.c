/* The control flow of one host call: its blocks in order, and its loops. */
#include "frontend/host/host.h"

enum { MOST_UNROLLED = 33, MOST_WAYS_OUT = 12, SLOT_BYTES = 1 << 12 };

/* Phis and the result are kept in memory, so that they merge as variables do. */
static const Expr *slot_of(Host *host, LLVMValueRef phi)
{
    const HostCall *call = host->call;
    return host_offset(host, call->frame, phi ? (plan_number(call->routine->plan, phi) + INT64_C(1)) * SLOT_BYTES : 0);
}

static uint64_t bytes_of(const Host *host, LLVMTypeRef type)
{
    uint64_t bytes = LLVMStoreSizeOfType(host->module->data_layout, type);
    return bytes < SLOT_BYTES ? bytes : SLOT_BYTES;
}

static void keep(Host *host, State *state, const Expr *slot, LLVMValueRef value)
{
    uint64_t bytes = bytes_of(host, LLVMTypeOf(value));
    const Expr *expr = host_value(host, value);
    host_store(host, state, slot, expr->type ? expr : host_extract(host, expr, 0, TYPE_VOID, bytes), bytes);
}

static const Expr *recall(Host *host, State *state, const Expr *slot, LLVMTypeRef type)
{
    return host_load(host, state, slot, scalar_type(host->module, type), bytes_of(host, type));
}

static void go_to(Host *host, State *state, LLVMValueRef end, unsigned successor)
{
    if (!state)
        return;
    LLVMBasicBlockRef target = LLVMGetSuccessor(end, successor);
    for (LLVMValueRef phi = LLVMGetFirstInstruction(target); LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
        unsigned edge = 0;
        while (LLVMGetIncomingBlock(phi, edge) != LLVMGetInstructionParent(end))
            edge++;
        keep(host, state, slot_of(host, phi), LLVMGetIncomingValue(phi, edge));
    }
    State **arrivals = &host->call->arrivals[routine_position(host->call->routine, target)];
    state->next = *arrivals;
    *arrivals = state;
}

static const Expr *tested_value(Host *host, LLVMValueRef end)
{
    LLVMValueRef value = LLVMIsABranchInst(end) ? LLVMGetCondition(end) : LLVMGetOperand(end, 0);
    Type type = scalar_type(host->module, LLVMTypeOf(value));
    return host_extract(host, host_value(host, value), 0, type, bytes_of(host, LLVMTypeOf(value)));
}

static void run_switch(Host *host, State *state, LLVMValueRef end)
{
    const Expr *selector = tested_value(host, end);
    for (unsigned i = 1; i < LLVMGetNumSuccessors(end) && state; i++) {
        const Expr *matches =
            LLVMIsASwitchInst(end) && selector->type
                ? expr_binary(&host->exprs, OP_EQ, selector, host_value(host, LLVMGetSwitchCaseValue(end, i)))
                : host_unknown(host, TYPE_I1);
        go_to(host, state_split(host, &state, matches), end, i);
    }
    go_to(host, state, end, 0);
}

/* An exception may come from anywhere in the callee, so its handler knows nothing of memory. */
static void enter_handler(Host *host, State **state, LLVMValueRef invoke)
{
    LLVMBasicBlockRef pad = LLVMGetUnwindDest(invoke);
    LLVMValueRef landing = LLVMGetFirstInstruction(pad);
    if (LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(pad)) ||
        (LLVMIsALandingPadInst(landing) && !LLVMGetNumClauses(landing)))
        return;
    State *thrown = state_split(host, state, host_unknown(host, TYPE_I1));
    VEC_EACH (cell, thrown->cells)
        host_lose(host, *cell);
    thrown->cells.count = 0;
    go_to(host, thrown, invoke, 1);
}

static void set_value(Host *host, LLVMValueRef inst, const Expr *value)
{
    if (value)
        host->call->values[plan_number(host->call->routine->plan, inst)] = value;
}

static void run_terminator(Host *host, State *state, LLVMValueRef end)
{
    switch (LLVMGetInstructionOpcode(end)) {
    case LLVMBr:
        if (LLVMIsConditional(end))
            go_to(host, state_split(host, &state, tested_value(host, end)), end, 0);
        go_to(host, state, end, LLVMIsConditional(end));
        break;
    case LLVMInvoke:
        enter_handler(host, &state, end);
        set_value(host, end, host_call(host, &state, end));
        go_to(host, state, end, 0);
        break;
    case LLVMRet:
        if (LLVMGetNumOperands(end))
            keep(host, state, slot_of(host, nullptr), LLVMGetOperand(end, 0));
        state->next = host->call->returns;
        host->call->returns = state;
        break;
    default:
        if (LLVMGetNumSuccessors(end))
            run_switch(host, state, end);
        else
            state_release(host, state);
    }
}

static void run_block(Host *host, State *state, uint32_t position)
{
    HostCall *call = host->call;
    for (LLVMValueRef inst = LLVMGetFirstInstruction(call->routine->order.items[position]); state;
         inst = LLVMGetNextInstruction(inst)) {
        call->inst = inst;
        if (--host->budget < 0) {
            state_release(host, state);
            return;
        }
        if (!LLVMGetNextInstruction(inst)) {
            run_terminator(host, state, inst);
            return;
        }
        if (LLVMIsAPHINode(inst))
            set_value(host, inst, recall(host, state, slot_of(host, inst), LLVMTypeOf(inst)));
        else
            set_value(host, inst,
                      LLVMIsACallInst(inst) ? host_call(host, &state, inst) : host_compute(host, state, inst));
    }
}

static State *take_arrivals(Host *host, uint32_t position)
{
    State *arrivals = host->call->arrivals[position];
    host->call->arrivals[position] = nullptr;
    return state_merge(host, arrivals);
}

static void run_cycle(Host *host, State *entry, uint32_t header);

/* The blocks from `first` on that belong to `cycle`, or all of them. */
static void run_blocks(Host *host, const Cycle *cycle, uint32_t first)
{
    const Routine *routine = host->call->routine;
    for (uint32_t position = first; position < routine->order.count; position++) {
        State *state = !cycle || cycle->members[position] ? take_arrivals(host, position) : nullptr;
        if (state && routine->cycles[position])
            run_cycle(host, state, position);
        else
            run_block(host, state, position);
    }
}

/* A try at a loop, which can be taken back. The arrivals from before it are set aside. */
typedef struct {
    uint32_t header, sightings;
    State **earlier;
    int64_t margin; /* after the header */
} Trial;

/* Gives the state at the back edge. */
static State *run_iteration(Host *host, Trial *trial, State *state)
{
    run_block(host, state, trial->header);
    trial->margin = host->call->margin;
    run_blocks(host, host->call->routine->cycles[trial->header], trial->header + 1);
    return take_arrivals(host, trial->header);
}

static void take_back(Host *host, const Trial *trial)
{
    host->sightings.count = trial->sightings;
    for (uint32_t position = 0; position < host->call->routine->order.count; position++) {
        state_release(host, host->call->arrivals[position]);
        host->call->arrivals[position] = nullptr;
    }
}

static bool has_left(const Host *host)
{
    const HostCall *call = host->call;
    for (uint32_t position = 0; position < call->routine->order.count; position++)
        if (call->arrivals[position] && !call->routine->doomed[position])
            return true;
    return false;
}

/* Succeeds if the loop ends soon. Only a small one, such as that which doubles a block size up to a limit, may have
 * more than one way out. */
static bool unroll(Host *host, Trial *trial, const State *entry)
{
    State *state = state_copy(host, entry);
    int64_t margins[3] = {};
    bool is_small = host->call->routine->cycles[trial->header]->is_small;
    int most_ways_out = is_small ? MOST_WAYS_OUT : 0, most = is_small ? MOST_TABLE_ENTRIES + 1 : MOST_UNROLLED;
    for (int count = 0; state && count < most && (count < most_ways_out || !has_left(host)); count++) {
        state = run_iteration(host, trial, state);
        margins[0] = margins[1];
        margins[1] = margins[2];
        margins[2] = trial->margin % INT32_MAX;
        int64_t step = margins[2] - margins[1];
        if (count >= 2 && step && step == margins[1] - margins[0] && -margins[2] / step > most)
            break;
    }
    state_release(host, state);
    return !state;
}

/* Makes `start` cover `end` too: a number that differs becomes a new unknown, and a pointer is dropped. `widened`
 * holds the unknowns that were made so. False if it did already. */
static bool widen(Host *host, State *start, const State *end, ExprList *widened)
{
    VEC_EACH (cell, end->cells) {
        const Cell *twin = state_find(start, cell);
        if (!twin || twin->value != cell->value)
            host_lose(host, *cell);
    }
    uint32_t kept = 0, before = widened->count, count = start->cells.count;
    VEC_EACH (cell, start->cells) {
        const Cell *twin = state_find(end, cell);
        if (!expr_list_has(widened, cell->value) && (!twin || twin->value != cell->value)) {
            host_lose(host, *cell);
            if (cell->value->type == TYPE_PTR)
                continue;
            cell->value = host_unknown(host, cell->value->type);
            VEC_PUSH(host->arena, *widened, cell->value);
        }
        start->cells.items[kept++] = *cell;
    }
    start->cells.count = kept;
    return kept < count || widened->count > before;
}

/* Any variable of a loop may depend on the first value of any other. */
static void note_sources(Host *host, const State *entry, const State *start, const ExprList *widened)
{
    VEC_EACH (cell, start->cells) {
        const Expr *first = state_find(entry, cell)->value;
        for (uint32_t i = 0; i < widened->count && first != cell->value && first->op != OP_CONST; i++)
            host_derive(host, widened->items[i], first);
    }
}

/* Pointers that a loop changes become unknown, and then count as distinct. So its first iterations are also run as they
 * are, for any launch that gets one buffer twice. */
static void look_for_aliases(Host *host, Trial *trial, const State *entry)
{
    take_back(host, trial);
    State *state = state_copy(host, entry);
    for (int count = 0; count < 2 && state; count++)
        state = run_iteration(host, trial, state);
    state_release(host, state);
    for (uint32_t i = trial->sightings; i < host->sightings.count; i++) {
        const Sighting *sighting = &host->sightings.items[i];
        if (sighting_may_alias(sighting))
            host->sightings.items[trial->sightings++] = *sighting;
    }
}

/* Runs one iteration that stands for all of them. */
static void generalise(Host *host, Trial *trial, const State *entry)
{
    if (host->call->routine->cycles[trial->header]->matters)
        look_for_aliases(host, trial, entry);
    State *start = state_copy(host, entry);
    ExprList widened = {};
    host->open_loops++;
    for (bool again = true; again;) {
        take_back(host, trial);
        uint32_t escapes = host->escaped.count;
        Iteration iteration = {host->exprs.count, host->time, &widened, nullptr};
        State *end = run_iteration(host, trial, state_copy(host, start));
        iteration.end = end;
        again = end && widen(host, start, end, &widened);
        for (uint32_t i = escapes; end && i < host->escaped.count; i++)
            again |= host->escaped.items[i]->id < iteration.first_id;
        if (end && !again) {
            note_sources(host, entry, start, &widened);
            host_note_courses(host, entry, start, end);
            for (uint32_t position = 0; position < host->call->routine->order.count; position++)
                if (host->call->arrivals[position])
                    host_note_fillings(host, &iteration, host->call->arrivals[position]);
        }
        state_release(host, end);
    }
    host->open_loops--;
    state_release(host, start);
}

static void run_cycle(Host *host, State *entry, uint32_t header)
{
    HostCall *call = host->call;
    const Cycle *cycle = call->routine->cycles[header];
    uint32_t count = call->routine->order.count;
    Trial trial = {header, host->sightings.count, call->arrivals, 0};
    call->arrivals = ARENA_ARRAY(host->arena, State *, count);
    host->budget -= count / 8;
    if (!cycle->may_repeat || !(cycle->matters || cycle->is_small) || !unroll(host, &trial, entry))
        generalise(host, &trial, entry);
    state_release(host, entry);
    for (uint32_t position = 0; position < count; position++) {
        State **last = &call->arrivals[position];
        while (*last)
            last = &(*last)->next;
        *last = trial.earlier[position];
    }
}

const Expr *host_run(Host *host, State **state, Routine *routine, const Expr *callee, const Expr *const *arguments)
{
    HostCall call = {.caller = host->call,
                     .routine = routine,
                     .callee = callee,
                     .values = ARENA_ARRAY(host->arena, const Expr *, routine->plan->value_count),
                     .frame = host_region(host, (Region){.kind = REGION_LOCAL}),
                     .arrivals = ARENA_ARRAY(host->arena, State *, routine->order.count),
                     .depth = host->call ? host->call->depth + 1 : 0};
    host->budget -= routine->plan->value_count / 8;
    for (unsigned i = 0; i < LLVMCountParams(routine->function); i++) {
        LLVMTypeRef by_value = parameter_pointee(routine->function, i, "byval");
        call.values[i] = by_value ? host_region(host, (Region){.kind = REGION_LOCAL}) : arguments[i];
        if (!by_value)
            continue;
        uint64_t bytes = size_of(host->module, by_value);
        host_store(host, *state, call.values[i], host_load(host, *state, arguments[i], TYPE_VOID, bytes), bytes);
        VEC_PUSH(host->arena, call.locals, call.values[i]);
    }
    host->call = &call;
    routine->is_running = true;
    call.arrivals[0] = *state;
    run_blocks(host, nullptr, 0);
    *state = state_merge(host, call.returns);
    LLVMTypeRef type = LLVMGetReturnType(LLVMGlobalGetValueType(routine->function));
    const Expr *result = *state && LLVMTypeIsSized(type) ? recall(host, *state, slot_of(host, nullptr), type) : nullptr;
    VEC_PUSH(host->arena, call.locals, call.frame);
    for (uint32_t i = 0; i < call.locals.count && *state; i++)
        state_drop(*state, call.locals.items[i]);
    routine->is_running = false;
    host->call = call.caller;
    return result;
}
