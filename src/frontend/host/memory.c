/* What the host's memory is known to hold, and who else can get at it. */
#include <string.h>

#include "frontend/host/host.h"

enum { MOST_EXPR_WEIGHT = 300, MOST_CELLS = 4096, MOST_BUNDLE_BYTES = 4096, MOST_NOTES = 8, MOST_SOURCES = 16 };
constexpr int64_t FIRST_NOTE = INT64_C(2) * INT32_MIN;

const Expr *host_region(Host *host, Region region)
{
    Type type = region.kind == REGION_BUNDLE ? TYPE_VOID : TYPE_PTR;
    return expr_fresh(&host->exprs, OP_OBJECT, type, arena_copy(host->module->arena, &region, sizeof region));
}

const Expr *host_unknown(Host *host, Type type)
{
    return type ? expr_fresh(&host->exprs, OP_ANY, type, ARENA_NEW(host->module->arena, Unknown))
                : host_region(host, (Region){.kind = REGION_BUNDLE});
}

void host_derive(Host *host, const Expr *result, const Expr *source)
{
    if (result->op != OP_ANY || result->type == TYPE_PTR || source->type == TYPE_PTR)
        return;
    ExprList *sources = &((Unknown *)result->detail)->sources;
    if (source->op == OP_ANY && source != result && sources->count < MOST_SOURCES && !expr_list_has(sources, source)) {
        VEC_PUSH(host->module->arena, *sources, source);
        VEC_EACH (earlier, ((const Unknown *)source->detail)->sources)
            host_derive(host, result, *earlier);
    }
    for (unsigned i = 0; i < source->count; i++)
        host_derive(host, result, source->args[i]);
}

Region *region_of(const Expr *expr)
{
    return expr->op == OP_OBJECT ? expr->detail : nullptr;
}

static bool is_kind(const Expr *expr, RegionKind kind)
{
    return region_of(expr) && region_of(expr)->kind == kind;
}

static void note_miss(Host *host, Region *region)
{
    if (!region || region->was_missed)
        return;
    region->was_missed = true;
    VEC_EACH (value, region->lost)
        host_forget(host, *value);
}

void host_forget(Host *host, const Expr *value)
{
    if (value->type != TYPE_PTR && value->type != TYPE_VOID)
        return;
    for (unsigned i = 0; i < value->count; i++)
        host_forget(host, value->args[i]);
    Region *region = region_of(value);
    if (!region || region->escaped)
        return;
    region->escaped = true;
    if (region->kind <= REGION_GLOBAL)
        VEC_PUSH(host->arena, host->escaped, value);
    note_miss(host, region);
    VEC_EACH (part, region->parts)
        host_forget(host, part->value);
    Routine *routine = region->kind == REGION_FUNCTION ? routine_of(host, region->source) : nullptr;
    if (routine && routine->is_stub && !host->in_context)
        routine->gap = "its address goes where it cannot be followed";
    else if (routine && routine->is_stub)
        routine_of(host, region->named_in)->context_is_lost = true;
    else if (routine)
        host_add_root(host, routine);
}

void host_lose(Host *host, Cell cell)
{
    Region *region = region_of(cell.base);
    if (cell.value->type != TYPE_PTR || cell.value->op == OP_ANY)
        return;
    if (!region || region->was_missed)
        host_forget(host, cell.value);
    else if (!expr_list_has(&region->lost, cell.value))
        VEC_PUSH(host->arena, region->lost, cell.value);
}

const Expr *host_limit(Host *host, const Expr *value)
{
    if (value->weight <= MOST_EXPR_WEIGHT)
        return value;
    host_forget(host, value);
    const Expr *result = host_unknown(host, value->type);
    host_derive(host, result, value);
    return result;
}

const Expr *host_offset(Host *host, const Expr *pointer, int64_t bytes)
{
    return expr_binary(&host->exprs, OP_PTRADD, pointer, expr_const(&host->exprs, TYPE_I64, (uint64_t)bytes));
}

/* False if the offset is not constant; the base is set anyway. */
static bool locate(const Expr *address, Cell *place)
{
    bool has_offset = address->op == OP_PTRADD;
    place->base = has_offset ? address->args[0] : address;
    place->offset = has_offset ? (int64_t)address->args[1]->imm : 0;
    return !has_offset || (address->args[1]->op == OP_CONST && place->offset > INT32_MIN && place->offset < INT32_MAX);
}

/* The first cell of `base` that ends after `offset`, or the place for one. */
static uint32_t first_cell(const State *state, const Expr *base, int64_t offset)
{
    uint32_t low = 0, high = state->cells.count;
    while (low < high) {
        const Cell *cell = &state->cells.items[(low + high) / 2];
        if (cell->base == base ? cell->offset + cell->bytes <= offset : cell->base->id < base->id)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return low;
}

static Cells cells_within(const State *state, const Expr *base, int64_t start, int64_t end)
{
    uint32_t first = first_cell(state, base, start), last = first;
    while (last < state->cells.count && state->cells.items[last].base == base && state->cells.items[last].offset < end)
        last++;
    return (Cells){state->cells.items ? state->cells.items + first : nullptr, last - first, 0};
}

const Cell *state_find(const State *state, const Cell *place)
{
    Cells found = cells_within(state, place->base, place->offset, place->offset + 1);
    return found.count && found.items->offset == place->offset && found.items->bytes == place->bytes ? found.items
                                                                                                     : nullptr;
}

static void remove_cells(State *state, Cells cells)
{
    if (!cells.count)
        return;
    Cell *after = cells.items + cells.count;
    memmove(cells.items, after, (size_t)(state->cells.items + state->cells.count - after) * sizeof(Cell));
    state->cells.count -= cells.count;
}

Cells state_cells(const State *state, const Expr *base)
{
    return cells_within(state, base, INT64_MIN, INT64_MAX);
}

void state_drop(State *state, const Expr *base)
{
    remove_cells(state, state_cells(state, base));
}

static void insert_cell(Host *host, State *state, Cell cell)
{
    if (state->cells.count >= MOST_CELLS) {
        host_lose(host, cell);
        return;
    }
    uint32_t place = first_cell(state, cell.base, cell.offset);
    VEC_PUSH(host->arena, state->cells, cell);
    memmove(&state->cells.items[place + 1], &state->cells.items[place],
            (state->cells.count - 1 - place) * sizeof(Cell));
    state->cells.items[place] = cell;
}

const Expr *state_note(const State *state, const Expr *base, unsigned number)
{
    const Cell *cell = state_find(state, &(Cell){base, FIRST_NOTE + number, 1, nullptr});
    return cell ? cell->value : nullptr;
}

void state_set_note(Host *host, State *state, const Expr *base, unsigned number, const Expr *value)
{
    remove_cells(state, cells_within(state, base, FIRST_NOTE + number, FIRST_NOTE + number + 1));
    insert_cell(host, state, (Cell){base, FIRST_NOTE + number, 1, value});
}

static void note_write(Host *host, State *state, const Expr *base)
{
    Region *region = region_of(base);
    if (!region)
        return;
    region->write_before = region->last_write;
    region->last_write = ++host->time;
    remove_cells(state, cells_within(state, base, FIRST_NOTE, FIRST_NOTE + MOST_NOTES));
}

static const Expr *convert_cell(Host *host, Cell cell, int64_t offset, Type type, uint64_t bytes)
{
    const Expr *value = cell.value;
    if (cell.offset == offset && value->type == type)
        return value;
    if (cell.offset > offset || offset + (int64_t)bytes > cell.offset + cell.bytes)
        return nullptr;
    if (value->op == OP_CONST)
        return expr_const(&host->exprs, type, value->imm >> 8 * (offset - cell.offset));
    bool are_integers = value->type <= TYPE_I64 && type <= TYPE_I64;
    return are_integers && cell.offset == offset ? expr_resize(&host->exprs, value, type, false) : nullptr;
}

/* `cells` are those that overlap the bytes. A word that several of them make up stays a bundle. */
static const Expr *assemble(Host *host, Cells cells, int64_t offset, Type type, uint64_t bytes)
{
    const Expr *scalar = cells.count == 1 && type ? convert_cell(host, cells.items[0], offset, type, bytes) : nullptr;
    if (scalar)
        return scalar;
    Region bundle = {.kind = REGION_BUNDLE};
    VEC_EACH (cell, cells) {
        if (cell->offset >= offset && cell->offset + cell->bytes <= offset + (int64_t)bytes)
            VEC_PUSH(host->arena, bundle.parts, (Cell){nullptr, cell->offset - offset, cell->bytes, cell->value});
        else
            host_forget(host, cell->value);
    }
    return bundle.parts.count ? host_region(host, bundle) : host_unknown(host, type);
}

static Cells parts_of(const Expr *value, Cell *whole, uint64_t bytes)
{
    *whole = (Cell){.bytes = bytes, .value = value};
    return is_kind(value, REGION_BUNDLE) ? region_of(value)->parts : (Cells){whole, 1, 0};
}

const Expr *host_extract(Host *host, const Expr *value, int64_t offset, Type type, uint64_t bytes)
{
    Cell whole;
    Cells all = parts_of(value, &whole, value->type ? (type_bits(value->type) + 7) / 8 : 0), some = {};
    VEC_EACH (part, all)
        if (part->offset < offset + (int64_t)bytes && part->offset + part->bytes > offset)
            some = (Cells){some.count ? some.items : part, some.count + 1, 0};
    const Expr *result = assemble(host, some, offset, type, bytes);
    if (!type || result->type)
        return result;
    host_forget(host, result);
    return host_unknown(host, type);
}

static bool is_only_loaded(LLVMValueRef address)
{
    for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_part = LLVMIsAGetElementPtrInst(user) ||
                       (LLVMIsAConstantExpr(user) && LLVMGetConstOpcode(user) == LLVMGetElementPtr);
        if (is_part ? !is_only_loaded(user) : !LLVMIsALoadInst(user))
            return false;
    }
    return true;
}

/* Its first contents, if it keeps them. */
static LLVMValueRef fixed_contents(const Expr *base)
{
    LLVMValueRef global = is_kind(base, REGION_GLOBAL) ? region_of(base)->source : nullptr;
    if (!global || LLVMIsDeclaration(global) || LLVMIsExternallyInitialized(global))
        return nullptr;
    return LLVMIsGlobalConstant(global) || (LLVMGetLinkage(global) == LLVMInternalLinkage && is_only_loaded(global))
               ? LLVMGetInitializer(global)
               : nullptr;
}

/* Kernels may change device memory, and the device variables for which the host has an undefined stand-in. */
static bool is_tracked(const Expr *base)
{
    const Region *region = region_of(base);
    if (region && region->kind == REGION_GLOBAL)
        return !LLVMIsDeclaration(region->source) && !LLVMIsUndef(LLVMGetInitializer(region->source));
    return region ? region->kind <= REGION_HEAP : base->op == OP_ANY;
}

const Expr *host_load(Host *host, State *state, const Expr *address, Type type, uint64_t bytes)
{
    if (address->op == OP_SELECT) {
        const Expr *a = host_load(host, state, address->args[1], type, bytes),
                   *b = host_load(host, state, address->args[2], type, bytes);
        if (type && a->type == type && b->type == type)
            return host_limit(host, expr_select(&host->exprs, address->args[0], a, b));
        host_forget(host, a);
        host_forget(host, b);
        return host_unknown(host, type);
    }
    Cell place = {.bytes = bytes};
    if (!locate(address, &place) || !is_tracked(place.base) || bytes > MOST_BUNDLE_BYTES) {
        host_expose(host, state, address);
        return host_unknown(host, type);
    }
    Cells cells = cells_within(state, place.base, place.offset, place.offset + (int64_t)bytes);
    LLVMValueRef contents = cells.count ? nullptr : fixed_contents(place.base);
    if (contents)
        return host_constant_at(host, contents, place.offset, type, bytes);
    uint64_t covered = 0;
    VEC_EACH (cell, cells)
        covered += cell->bytes;
    if (covered < bytes)
        note_miss(host, region_of(place.base));
    place.value = assemble(host, cells, place.offset, type, bytes);
    if (!cells.count && type)
        insert_cell(host, state, place);
    return place.value;
}

void host_expose(Host *host, const State *state, const Expr *pointer)
{
    Cell place;
    locate(pointer, &place);
    for (unsigned i = 1; pointer->op == OP_SELECT && i < 3; i++)
        host_expose(host, state, pointer->args[i]);
    note_miss(host, region_of(place.base));
    Cells cells = state_cells(state, place.base);
    VEC_EACH (cell, cells)
        host_forget(host, cell->value);
}

typedef enum { REACH_UNKNOWN, REACH_ESCAPED, REACH_GLOBALS } Reach;

static bool is_within(const Expr *base, Reach reach)
{
    const Region *region = region_of(base);
    if (region && region->kind == REGION_GLOBAL && !region->escaped)
        return reach == REACH_GLOBALS;
    return !region || (region->escaped && reach >= REACH_ESCAPED);
}

static void drop_reachable(Host *host, State *state, Reach reach, const Expr *spared)
{
    if (reach == REACH_GLOBALS)
        host->globals_written = ++host->time;
    for (uint32_t escapes = UINT32_MAX; escapes != host->escaped.count;) {
        uint32_t kept = 0;
        escapes = host->escaped.count;
        VEC_EACH (cell, state->cells)
            if (cell->base != spared && is_within(cell->base, reach))
                host_forget(host, cell->value);
            else
                state->cells.items[kept++] = *cell;
        state->cells.count = kept;
    }
}

void host_clobber(Host *host, State *state, bool globals_too)
{
    drop_reachable(host, state, globals_too ? REACH_GLOBALS : REACH_ESCAPED, nullptr);
}

/* Drops what a write into `base` may change under another name. True if other code can read what is written. */
static bool drop_aliases(Host *host, State *state, const Expr *base)
{
    if (!is_within(base, REACH_GLOBALS) && is_tracked(base))
        return false;
    drop_reachable(host, state, region_of(base) ? REACH_UNKNOWN : REACH_GLOBALS, base);
    return true;
}

void host_scramble(Host *host, State *state, const Expr *pointer)
{
    for (unsigned i = 1; pointer->op == OP_SELECT && i < 3; i++)
        host_scramble(host, state, pointer->args[i]);
    Cell place;
    locate(pointer, &place);
    if (pointer->op == OP_SELECT || place.base->op == OP_CONST || is_kind(place.base, REGION_FUNCTION) ||
        fixed_contents(place.base))
        return;
    drop_aliases(host, state, place.base);
    note_write(host, state, place.base);
    Cells cells = state_cells(state, place.base);
    VEC_EACH (cell, cells)
        host_lose(host, *cell);
    remove_cells(state, cells);
}

void host_store(Host *host, State *state, const Expr *address, const Expr *value, uint64_t bytes)
{
    Cell place, whole;
    if (!locate(address, &place) || !is_tracked(place.base) || bytes > INT32_MAX) {
        host_forget(host, value);
        host_scramble(host, state, address);
        if (address->op == OP_PTRADD && region_of(place.base) && is_tracked(place.base) && value->type > TYPE_I1 &&
            value->type <= TYPE_I64)
            VEC_PUSH(host->arena, host->indexed_stores,
                     (IndexedStore){place.base, address->args[1], value, bytes, host->time, state->guard});
        return;
    }
    note_write(host, state, place.base);
    if (drop_aliases(host, state, place.base))
        host_forget(host, value);
    int64_t end = place.offset + (int64_t)bytes;
    Cells old = cells_within(state, place.base, place.offset, end), parts = parts_of(value, &whole, bytes);
    VEC_EACH (cell, old)
        if (cell->offset < place.offset || cell->offset + cell->bytes > end)
            host_lose(host, *cell);
    remove_cells(state, old);
    VEC_EACH (part, parts)
        insert_cell(host, state, (Cell){place.base, place.offset + part->offset, part->bytes, part->value});
}
