/* The range of the integers in a buffer: from the loop that fills a host array, through cudaMemcpy, to a launch.
 *
 * What is known of an array is kept as notes, which any write to it drops. A kernel may still be running when later
 * host code does, so a device buffer counts only if nothing but such copies ever writes it. */
#include "frontend/host/host.h"

/* An array's first NOTE_FILLED bytes are integers of NOTE_WIDTH bytes, from NOTE_LEAST to NOTE_MOST, and below NOTE_END
 * if there is one. Of a device buffer, NOTE_FILLED says that all of it has been copied to, and NOTE_STREAM that it will
 * have been for the later work in a stream. */
enum { NOTE_FILLED, NOTE_WIDTH, NOTE_LEAST, NOTE_MOST, NOTE_END, NOTE_STREAM };

static void note_number(Host *host, State *state, const Expr *base, unsigned note, Wide number)
{
    state_set_note(host, state, base, note, expr_const(&host->exprs, TYPE_I64, (uint64_t)number));
}

static const Expr *unextended(const Expr *expr)
{
    return expr->op == OP_SEXT || expr->op == OP_ZEXT ? expr->args[0] : expr;
}

/* The counter, if `expr` is one that goes 0, 1, 2 and so on in this loop, perhaps widened. Else nullptr. */
static const Expr *counter_in(const Expr *expr, const ExprList *changing)
{
    const Expr *counter = unextended(expr);
    const Course *course = expr_list_has(changing, counter) ? course_of(counter) : nullptr;
    bool counts = course && course->op == OP_ADD && course->step == 1 && expr_is(course->start, 0);
    return counts && (expr->op != OP_SEXT || course->trend == TREND_RISING) ? counter : nullptr;
}

/* An I64 that the counter has reached on this path, or nullptr. */
static const Expr *count_reached(Host *host, const Guard *guard, const Expr *counter, const ExprList *changing)
{
    for (; guard; guard = guard->before) {
        const Expr *test = guard->condition;
        bool is_equal = test->op == OP_EQ, is_signed = test->op == OP_SLE;
        if ((!is_equal && !is_signed && test->op != OP_ULE) || counter_in(test->args[!is_equal], changing) != counter)
            continue;
        const Expr *count = test->args[is_equal];
        /* Times the width, a negative count must stay too large for any buffer. */
        if (!is_signed || count->type == TYPE_I32 || host_range(nullptr, count).lo >= 0)
            return expr_resize(&host->exprs, count, TYPE_I64, is_signed);
    }
    return nullptr;
}

/* The counter by which the store goes through its array, once in each iteration; or nullptr. */
static const Expr *filling_counter(const Host *host, const IndexedStore *store, const Iteration *iteration)
{
    const Region *region = region_of(store->base);
    const Expr *offset = store->offset;
    if (region->escaped || store->base->id >= iteration->first_id || region->last_write != store->time ||
        region->write_before > iteration->start_time || !guard_extends(iteration->end->guard, store->guard))
        return nullptr;
    if (region->kind == REGION_GLOBAL && host->globals_written > iteration->start_time)
        return nullptr;
    if (store->bytes > 1 && (offset->op != OP_MUL || !expr_is(offset->args[1], store->bytes)))
        return nullptr;
    return counter_in(store->bytes > 1 ? offset->args[0] : offset, iteration->changing);
}

/* Whether all its unknowns were made before the expression with that id, and are not among `except`. */
static bool is_older(const Expr *expr, uint32_t id, const ExprList *except)
{
    for (unsigned i = 0; i < expr->count; i++)
        if (!is_older(expr->args[i], id, except))
            return false;
    return expr->op != OP_ANY || (expr->id < id && !expr_list_has(except, expr));
}

/* A positive divisor, the same in each iteration, of which the stored value is a remainder from 0 up. Else nullptr. */
static const Expr *end_of_values(const IndexedStore *store, const Iteration *iteration)
{
    const Expr *rest = store->value->op == OP_TRUNC ? store->value->args[0] : unextended(store->value);
    if ((rest->op != OP_UREM && rest->op != OP_SREM) || host_range(store->guard, rest).lo < 0)
        return nullptr;
    const Expr *end = unextended(rest->args[1]);
    bool is_fixed = end->op != OP_CONST && is_older(end, iteration->first_id, iteration->changing);
    return is_fixed && host_range(store->guard, end).lo > 0 ? end : nullptr;
}

void host_note_fillings(Host *host, const Iteration *iteration, State *exits)
{
    Exprs *exprs = &host->exprs;
    for (uint32_t i = host->indexed_stores.count; i-- > 0;) {
        const IndexedStore *store = &host->indexed_stores.items[i];
        if (store->time <= iteration->start_time)
            return;
        const Expr *counter = filling_counter(host, store, iteration);
        for (State *state = exits; state && counter; state = state->next) {
            const Expr *count = count_reached(host, state->guard, counter, iteration->changing);
            Range values = host_range(store->guard, store->value);
            if (!count || range_within(range_of_type(store->value->type), values))
                continue;
            state_set_note(host, state, store->base, NOTE_FILLED,
                           expr_binary(exprs, OP_MUL, count, expr_const(exprs, TYPE_I64, store->bytes)));
            note_number(host, state, store->base, NOTE_WIDTH, store->bytes);
            note_number(host, state, store->base, NOTE_LEAST, values.lo);
            note_number(host, state, store->base, NOTE_MOST, values.hi);
            const Expr *end = end_of_values(store, iteration);
            if (end)
                state_set_note(host, state, store->base, NOTE_END, end);
        }
    }
}

static bool covers(const Expr *filled, const Expr *bytes)
{
    return filled == bytes || (filled->op == OP_CONST && bytes->op == OP_CONST && filled->imm >= bytes->imm);
}

static Holding holding_by_notes(const State *state, const Expr *array, const Expr *bytes)
{
    const Expr *notes[NOTE_MOST + 1];
    for (unsigned i = 0; i < COUNT_OF(notes); i++)
        if (!(notes[i] = state_note(state, array, i)))
            return (Holding){};
    if (!covers(notes[NOTE_FILLED], bytes) || notes[NOTE_WIDTH]->op != OP_CONST)
        return (Holding){};
    return (Holding){.width = notes[NOTE_WIDTH]->imm,
                     .values = {host_range(nullptr, notes[NOTE_LEAST]).lo, host_range(nullptr, notes[NOTE_MOST]).hi}};
}

static Holding holding_by_cells(Host *host, State *state, const Expr *array, const Expr *bytes)
{
    const Region *bundle =
        bytes->op == OP_CONST ? region_of(host_load(host, state, array, TYPE_VOID, bytes->imm)) : nullptr;
    if (!bundle || !bundle->parts.count)
        return (Holding){};
    Holding holding = {.width = bundle->parts.items[0].bytes, .values = {WIDE_LIMIT, -WIDE_LIMIT}};
    VEC_EACH (part, bundle->parts) {
        if (part->bytes != holding.width || part->value->type <= TYPE_I1 || part->value->type > TYPE_I64)
            return (Holding){};
        holding.values = range_union(holding.values, host_range(state->guard, part->value));
    }
    return (uint64_t)bundle->parts.count * holding.width == bytes->imm ? holding : (Holding){};
}

/* An asynchronous copy may read its source at any later time. In a loop that is not unrolled, later is not in sight. */
static bool can_be_lent(const Host *host, const Region *source)
{
    return source && source->kind <= REGION_HEAP && !host->open_loops;
}

bool host_upload(Host *host, State *state, Upload upload)
{
    Region *region = region_of(upload.buffer);
    const Region *source = region_of(upload.array);
    if (!region || region->kind != REGION_DEVICE || upload.bytes != region->bytes ||
        (upload.stream && !can_be_lent(host, source)))
        return false;
    Holding holding =
        source && source->kind != REGION_DEVICE ? holding_by_notes(state, upload.array, upload.bytes) : (Holding){};
    const Expr *end = holding.width ? state_note(state, upload.array, NOTE_END) : nullptr;
    if (!holding.width)
        holding = holding_by_cells(host, state, upload.array, upload.bytes);
    if (!holding.width || (region->holding.width && region->holding.width != holding.width))
        return false;
    /* An unknown that is newer than the buffer may stand for several values in the buffer's life. */
    bool keeps_end =
        end && is_older(end, upload.buffer->id, &(ExprList){}) && (!region->holding.width || region->end == end);
    region->end = keeps_end ? end : nullptr;
    if (region->holding.width)
        holding.values = range_union(holding.values, region->holding.values);
    region->holding = holding;
    if (upload.stream) {
        VEC_PUSH(host->arena, region->loans, (Loan){source, host->time});
        state_set_note(host, state, upload.buffer, NOTE_STREAM, upload.stream);
    } else {
        note_number(host, state, upload.buffer, NOTE_FILLED, 1);
    }
    if (upload.stream && !expr_list_has(&host->awaited, upload.buffer))
        VEC_PUSH(host->arena, host->awaited, upload.buffer);
    return true;
}

void host_await_uploads(Host *host, State *state, const Expr *stream)
{
    VEC_EACH (buffer, host->awaited) {
        const Expr *own = state_note(state, *buffer, NOTE_STREAM);
        if (own && (!stream || own == stream))
            note_number(host, state, *buffer, NOTE_FILLED, 1);
    }
}

bool host_is_uploaded(const State *state, const Expr *buffer, const Expr *stream)
{
    return state_note(state, buffer, NOTE_FILLED) || state_note(state, buffer, NOTE_STREAM) == stream;
}

Holding host_holding(const Expr *buffer, const Expr *const *values, uint32_t count)
{
    const Region *region = region_of(buffer);
    bool is_changed = region->escaped || region->last_write;
    VEC_EACH (loan, region->loans)
        is_changed |= loan->array->escaped || loan->array->last_write > loan->time;
    if (is_changed)
        return (Holding){};
    Holding holding = region->holding;
    for (uint32_t i = 0; i < count && !holding.below; i++)
        if (values[i] && unextended(values[i]) == region->end)
            holding.below = i + 1;
    return holding;
}
