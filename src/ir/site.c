/* Ties a kernel's inputs to what the host computes for them at one launch. */
#include "ir/site.h"

#include <inttypes.h>
#include <string.h>

#include "ir/graft.h"

enum { SIZE_COUNT = 6, FIRST_GRID_SIZE = 3 };

typedef struct {
    const Expr *input, *value;
} Definition;

typedef struct {
    Graft graft;
    Exprs exprs;
    const Kernel *kernel;
    const Site *site;
    unsigned parts;
    Instance instance;
    VEC(Definition) definitions;
    ExprList others; /* the checks, offsets and sizes in use */
} Tying;

/* The first param that points into the same buffer. */
static uint32_t owner_of(const Site *site, uint32_t param)
{
    uint32_t owner = 0;
    while (site->slices[owner].buffer != site->slices[param].buffer)
        owner++;
    return owner;
}

static bool points_into_buffer(const Site *site, uint32_t param)
{
    return site->slices[param].buffer && site->slices[param].buffer->op != OP_CONST;
}

/* The device variable that the param points into, if the kernel also uses it by name. Else the count of objects. */
static ObjectId variable_of(const Kernel *kernel, const Site *site, uint32_t param)
{
    const char *name = site->slices[param].variable;
    for (ObjectId id = 0; name && id < kernel->objects.count; id++) {
        const char *own = kernel->objects.items[id].name, *last = strrchr(name, ':');
        bool is_variable = kernel->objects.items[id].space >= SPACE_GLOBAL;
        VEC_EACH (other, kernel->params)
            is_variable &= other->type != TYPE_PTR || other->object != id;
        if (is_variable && (strcmp(own, name) == 0 || (last && strcmp(own, last + 1) == 0)))
            return id;
    }
    return kernel->objects.count;
}

static bool shares_buffer(const Kernel *kernel, const Site *site, uint32_t param, bool at_same_place)
{
    if (variable_of(kernel, site, param) < kernel->objects.count)
        return true;
    for (uint32_t i = 0; i < kernel->params.count && points_into_buffer(site, param); i++)
        if (i != param && site->slices[i].buffer == site->slices[param].buffer &&
            (!at_same_place || site->slices[i].offset == site->slices[param].offset))
            return true;
    return false;
}

bool site_repeats_pointer(const Kernel *kernel, const Site *site)
{
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (shares_buffer(kernel, site, i, true))
            return true;
    return false;
}

bool site_has_null(const Kernel *kernel, const Site *site)
{
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (site->slices[i].buffer && !points_into_buffer(site, i))
            return true;
    return false;
}

bool site_shows_buffers(const Kernel *kernel, const Site *site)
{
    VEC_EACH (object, kernel->objects)
        if (object->dynamic && site->shared_bytes->op != OP_ANY)
            return true;
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (site->slices[i].bytes || shares_buffer(kernel, site, i, false))
            return true;
    return false;
}

static bool shows_contents(const Kernel *kernel, const Site *site, uint32_t param)
{
    Holding holding = site->slices[param].holding;
    return holding.width && !shares_buffer(kernel, site, param, false) &&
           (holding.values.lo >= 0 ||
            !object_holds_unsigned(&kernel->objects.items[kernel->params.items[param].object]));
}

bool site_shows_contents(const Kernel *kernel, const Site *site)
{
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (shows_contents(kernel, site, i))
            return true;
    return false;
}

bool site_has_constants(const Kernel *kernel, const Site *site)
{
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (site->values[i] && site->values[i]->op == OP_CONST)
            return true;
    for (int i = FIRST_GRID_SIZE; i < SIZE_COUNT; i++)
        if (site->sizes[i]->op == OP_CONST && site->sizes[i]->imm > 1)
            return true;
    return false;
}

static void state_sizes(Tying *tying)
{
    Problem *problem = &tying->instance.problem;
    problem->local_size = problem->num_groups = (Extent){.count = 3};
    for (unsigned i = 0; i < SIZE_COUNT; i++) {
        const Expr *size = tying->site->sizes[i];
        bool of_grid = i >= FIRST_GRID_SIZE;
        const Expr *input =
            expr_special(&tying->exprs, TYPE_I32, of_grid ? SPECIAL_NUM_GROUPS : SPECIAL_LOCAL_SIZE, i % 3);
        if (size->op != OP_CONST)
            VEC_PUSH(tying->graft.arena, tying->definitions, (Definition){input, size});
        else if (!of_grid || size->imm == 1 || tying->parts & SITE_CONSTANTS)
            (of_grid ? &problem->num_groups : &problem->local_size)->size[i % 3] = size->imm;
    }
}

/* The multiplier of a division by shifting, over which the prover would labour and learn nothing. */
static bool is_reciprocal(const Expr *expr)
{
    for (unsigned i = 0; i < expr->count; i++)
        if (is_reciprocal(expr->args[i]))
            return true;
    return expr->op == OP_UDIV && expr->args[0]->op == OP_MUL && expr_is(expr->args[0]->args[1], UINT64_C(1) << 32);
}

static void state_values(Tying *tying)
{
    Arena *arena = tying->graft.arena;
    for (uint32_t i = 0; i < tying->kernel->params.count; i++) {
        const Expr *value = tying->site->values[i];
        Type type = tying->kernel->params.items[i].type;
        if (!value || is_reciprocal(value))
            tying->instance.is_exact &= type == TYPE_PTR || type_is_float(type);
        else if (value->op != OP_CONST)
            VEC_PUSH(arena, tying->definitions, (Definition){expr_param(&tying->exprs, type, i), value});
        else if (tying->parts & SITE_CONSTANTS)
            VEC_PUSH(arena, tying->instance.problem.values, (StatedValue){i, value->imm});
    }
}

static void state_contents(Tying *tying, uint32_t index)
{
    Arena *arena = tying->graft.arena;
    const Param *param = &tying->kernel->params.items[index];
    Range values = tying->site->slices[index].holding.values;
    uint32_t below = tying->site->slices[index].holding.below;
    const char *most = below ? arena_printf(arena, "`%s` - 1", tying->kernel->params.items[below - 1].name)
                             : arena_printf(arena, "%" PRId64, (int64_t)values.hi);
    const char *text = arena_printf(arena, "`%s` " HELD_VALUES "%" PRId64 " to %s, as the host code fills it",
                                    param->name, (int64_t)values.lo, most);
    VEC_PUSH(arena, tying->instance.problem.contents,
             (StatedContents){param->object, STATED_AT_LEAST, (int64_t)values.lo, 0, text});
    VEC_PUSH(arena, tying->instance.problem.contents,
             (StatedContents){param->object, below ? STATED_BELOW : STATED_AT_MOST,
                              below ? below - 1 : (int64_t)values.hi, 0, text});
}

static bool is_name_taken(const Tying *tying, const char *name)
{
    VEC_EACH (param, tying->graft.kernel.params)
        if (strcmp(param->name, name) == 0)
            return true;
    return false;
}

/* Its own type is not known. Where the host has kept the top bit clear, either reading means the same. */
static bool is_kept_unsigned(const Tying *tying, const Expr *unknown)
{
    VEC_EACH (item, tying->others) {
        const Expr *check = *item;
        if ((check->op == OP_ULT || check->op == OP_ULE) && check->args[0] == unknown &&
            check->args[1]->op == OP_CONST && sign_extended(check->args[1]->imm, type_bits(unknown->type)) >= 0)
            return true;
    }
    return false;
}

static void declare_unknowns(Tying *tying, const Expr *expr)
{
    Graft *graft = &tying->graft;
    if (graft_knows(graft, expr))
        return;
    for (unsigned i = 0; i < expr->count; i++)
        declare_unknowns(tying, expr->args[i]);
    if (expr->op != OP_ANY)
        return;
    const Unknown *unknown = expr->detail;
    const char *stem = unknown->name ? unknown->name : "value", *name = unknown->name;
    for (unsigned number = 1; !name || is_name_taken(tying, name); number++)
        name = number == 1 ? arena_printf(graft->arena, "host.%s", stem)
                           : arena_printf(graft->arena, "host.%s%u", stem, number);
    uint32_t param = graft_param(graft, name, expr->type, is_kept_unsigned(tying, expr));
    graft_bind(graft, expr, expr_param(&tying->exprs, expr->type, param));
}

static ValueId value_of(Tying *tying, const Expr *expr)
{
    declare_unknowns(tying, expr);
    return graft_value(&tying->graft, expr);
}

/* Whether `expr` has an unknown of `leaves` outside the parts that are `except`. */
static bool mentions(const Expr *expr, const ExprList *leaves, const Expr *except)
{
    if (expr == except)
        return false;
    for (unsigned i = 0; i < expr->count; i++)
        if (mentions(expr->args[i], leaves, except))
            return true;
    return expr->op == OP_ANY && expr_list_has(leaves, expr);
}

/* Whether the result may be nearly any number if the operands may be, as a sum, product or quotient of them may. */
static bool is_shapeless(const Expr *expr)
{
    if (expr->op == OP_MUL && expr->args[1]->op == OP_CONST)
        return false;
    for (unsigned arm = 1; expr->op == OP_SELECT && expr->args[0]->op == OP_ANY && arm < 3; arm++)
        if (expr->args[arm]->op != OP_CONST && is_shapeless(expr->args[arm]))
            return true;
    bool shapeless = expr->op == OP_ANY || expr->op == OP_CONST || (expr->op >= OP_ADD && expr->op <= OP_SDIV) ||
                     expr->op == OP_TRUNC;
    for (unsigned i = 0; i < expr->count && shapeless; i++)
        shapeless =
            expr->args[i]->op == OP_SEXT || expr->op == OP_UDIV || expr->op == OP_SDIV || is_shapeless(expr->args[i]);
    return shapeless;
}

/* A definition over unknowns that nothing else mentions says nothing, and only costs the prover. */
static bool is_idle(Tying *tying, const Definition *definition)
{
    ExprList leaves = {};
    expr_find_unknowns(tying->graft.arena, definition->value, &leaves);
    VEC_EACH (other, tying->definitions)
        if (mentions(other->value, &leaves, definition->value))
            return false;
    VEC_EACH (other, tying->others)
        if (mentions(*other, &leaves, definition->value))
            return false;
    return is_shapeless(definition->value);
}

/* Lightest first, so that each is written in terms of the kernel's own inputs where it can be. */
static void emit_definitions(Tying *tying)
{
    Definition *items = tying->definitions.items;
    for (uint32_t i = 1; i < tying->definitions.count; i++)
        for (uint32_t j = i; j > 0 && items[j].value->weight < items[j - 1].value->weight; j--) {
            Definition lighter = items[j];
            items[j] = items[j - 1];
            items[j - 1] = lighter;
        }
    VEC_EACH (definition, tying->definitions) {
        const Expr *value = definition->value;
        if (graft_knows(&tying->graft, value) || (value->op != OP_ANY && !is_idle(tying, definition)))
            graft_define(&tying->graft, definition->input, value_of(tying, value));
        graft_bind(&tying->graft, value, definition->input);
    }
}

/* A size says nothing of the accesses unless the launch depends on what it depends on. */
static bool is_tied_to_launch(Tying *tying, const Expr *bytes)
{
    ExprList needed = {}, known = {};
    expr_find_unknowns(tying->graft.arena, bytes, &needed);
    VEC_EACH (definition, tying->definitions)
        expr_find_unknowns(tying->graft.arena, definition->value, &known);
    VEC_EACH (leaf, needed)
        if (!expr_list_has(&known, *leaf))
            return false;
    return true;
}

static const Expr *usable_size(Tying *tying, const Expr *bytes)
{
    return bytes && tying->parts & SITE_BUFFERS && is_tied_to_launch(tying, bytes) ? bytes : nullptr;
}

/* By object. */
static const Expr **choose_sizes(Tying *tying)
{
    const Kernel *kernel = tying->kernel;
    const Site *site = tying->site;
    const Expr **sizes = ARENA_ARRAY(tying->graft.arena, const Expr *, kernel->objects.count);
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (kernel->objects.items[id].dynamic)
            sizes[id] = usable_size(tying, site->shared_bytes);
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (points_into_buffer(site, i) && owner_of(site, i) == i && is_tied_to_launch(tying, site->slices[i].offset))
            sizes[kernel->params.items[i].object] = usable_size(tying, site->slices[i].bytes);
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (sizes[id])
            VEC_PUSH(tying->graft.arena, tying->others, sizes[id]);
    return sizes;
}

/* Whether the pointer's place in its buffer counts; if not, it is the start of an object of its own. */
static bool is_placed(const Tying *tying, uint32_t param, const Expr *const *sizes)
{
    const Kernel *kernel = tying->kernel;
    return points_into_buffer(tying->site, param) && tying->parts & SITE_BUFFERS &&
           (sizes[kernel->params.items[owner_of(tying->site, param)].object] ||
            shares_buffer(kernel, tying->site, param, false));
}

static void tie_pointer(Tying *tying, uint32_t index, const Expr *const *sizes)
{
    Graft *graft = &tying->graft;
    Exprs *exprs = &tying->exprs;
    const Slice *slices = tying->site->slices, *slice = &slices[index];
    Param *params = graft->kernel.params.items;
    const Expr *pointer = expr_param(exprs, TYPE_PTR, index), *null = expr_const(exprs, TYPE_PTR, 0);
    if (!points_into_buffer(tying->site, index)) {
        graft_replace_param(graft, index, graft_value(graft, null));
        return;
    }
    if (slice->bytes)
        graft_assume(graft, graft_value(graft, expr_binary(exprs, OP_NE, pointer, null)), 0, nullptr);
    ObjectId variable = variable_of(tying->kernel, tying->site, index);
    bool is_variable = variable < tying->kernel->objects.count;
    if (is_variable || is_placed(tying, index, sizes)) {
        params[index].object = is_variable ? variable : params[owner_of(tying->site, index)].object;
        if (!expr_is(slice->offset, 0))
            graft_replace_param(graft, index, value_of(tying, expr_binary(exprs, OP_PTRADD, pointer, slice->offset)));
        return;
    }
    for (uint32_t i = index; i-- > 0;)
        if (slices[i].buffer == slice->buffer && slices[i].offset == slice->offset)
            params[index].object = params[i].object;
}

static void note_looseness(Tying *tying)
{
    ExprList leaves = {};
    VEC_EACH (definition, tying->definitions)
        expr_find_unknowns(tying->graft.arena, definition->value, &leaves);
    VEC_EACH (other, tying->others)
        expr_find_unknowns(tying->graft.arena, *other, &leaves);
    VEC_EACH (leaf, leaves)
        tying->instance.is_exact &= ((const Unknown *)(*leaf)->detail)->is_input;
}

static bool is_clamped(const Expr *expr)
{
    for (unsigned i = 0; i < expr->count; i++)
        if (is_clamped(expr->args[i]))
            return true;
    return expr->op == OP_SELECT || (expr->op >= OP_UMIN && expr->op <= OP_SMAX);
}

static void close_inputs_of(const Kernel *kernel, ValueId value, bool *seen, bool *open)
{
    const Inst *inst = &kernel->insts.items[value];
    if (seen[value])
        return;
    seen[value] = true;
    if (inst->op == OP_PARAM)
        open[SIZE_COUNT + inst->imm] = false;
    if (inst->op == OP_SPECIAL && (inst->sub == SPECIAL_LOCAL_SIZE || inst->sub == SPECIAL_NUM_GROUPS))
        open[(inst->sub == SPECIAL_NUM_GROUPS ? FIRST_GRID_SIZE : 0) + inst->imm] = false;
    for (unsigned i = 0; i < inst->arg_count; i++)
        close_inputs_of(kernel, inst->args[i], seen, open);
}

/* Unless the site is exact, the host may rule out more than its checks say, so they close nothing. */
static const bool *open_inputs(Tying *tying)
{
    const Kernel *kernel = tying->instance.kernel;
    Arena *arena = tying->graft.arena;
    bool *open = ARENA_ARRAY(arena, bool, SIZE_COUNT + kernel->params.count);
    bool *seen = ARENA_ARRAY(arena, bool, kernel->insts.count);
    memset(open, true, SIZE_COUNT + kernel->params.count);
    VEC_EACH (inst, kernel->insts)
        if (inst->op == OP_ASSUME && !(inst->flags & INST_DEFINITION) && (*inst->name || tying->instance.is_exact))
            close_inputs_of(kernel, inst->args[0], seen, open);
    VEC_EACH (definition, tying->definitions) {
        const Expr *input = definition->input;
        if (tying->instance.is_exact && input->op == OP_SPECIAL && input->sub == SPECIAL_LOCAL_SIZE &&
            is_clamped(definition->value))
            open[input->imm] = false;
    }
    return open;
}

bool inst_is_stated_precondition(const Inst *inst)
{
    return inst->op == OP_ASSUME && inst->flags & INST_PRECONDITION && *inst->name;
}

static void assert_preconditions(Arena *arena, Kernel *kernel)
{
    VEC_EACH (inst, kernel->insts)
        if (inst_is_stated_precondition(inst)) {
            inst->op = OP_ASSERT;
            inst->flags = 0;
            inst->name = arena_printf(arena, "precondition `%s`", inst->name);
        }
}

const Site *site_numbered(const Kernel *kernel, uint32_t number)
{
    for (uint32_t i = 0; kernel->launches && i < 2 * kernel->launches->launchers.count; i++) {
        const Launcher *launcher = &kernel->launches->launchers.items[i / 2];
        VEC_EACH (site, *(i % 2 ? &launcher->in_context : &launcher->alone))
            if (site->number == number)
                return site;
    }
    return nullptr;
}

Instance site_apply(Arena *arena, const Kernel *kernel, const Problem *problem, const Site *site, unsigned parts)
{
    Tying tying = {.graft = graft_start(arena, kernel),
                   .exprs = {.arena = arena},
                   .kernel = kernel,
                   .site = site,
                   .parts = parts,
                   .instance = {.problem = *problem, .is_exact = !site->is_partial && parts & SITE_CONSTANTS}};
    Problem *stated = &tying.instance.problem;
    stated->is_at_site = true;
    stated->values.capacity = stated->values.count;
    stated->sizes.capacity = stated->sizes.count;
    stated->contents.capacity = stated->contents.count;
    for (uint32_t i = 0; i < kernel->params.count && parts & SITE_CONTENTS; i++)
        if (shows_contents(kernel, site, i))
            state_contents(&tying, i);
    state_values(&tying);
    state_sizes(&tying);
    ExprList checks = site->checks;
    if (parts & SITE_NO_RELATIONS) {
        checks.count = tying.definitions.count = 0;
        tying.instance.is_exact = false;
    }
    const Expr **sizes = choose_sizes(&tying);
    VEC_EACH (check, checks)
        VEC_PUSH(arena, tying.others, *check);
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (is_placed(&tying, i, sizes))
            VEC_PUSH(arena, tying.others, site->slices[i].offset);
    note_looseness(&tying);
    emit_definitions(&tying);
    VEC_EACH (check, checks)
        graft_assume(&tying.graft, value_of(&tying, *check), 0, nullptr);
    for (uint32_t i = 0; i < kernel->params.count; i++)
        if (site->slices[i].buffer)
            tie_pointer(&tying, i, sizes);
    for (ObjectId id = 0; id < kernel->objects.count; id++)
        if (sizes[id] && sizes[id]->op == OP_CONST)
            VEC_PUSH(arena, stated->sizes, (StatedSize){id, sizes[id]->imm});
        else if (sizes[id])
            tying.graft.kernel.objects.items[id].size = value_of(&tying, sizes[id]);
    if (parts & SITE_MUST_COMPLY)
        assert_preconditions(arena, &tying.graft.kernel);
    tying.graft.kernel.derivation.site = site->number;
    tying.graft.kernel.derivation.site_parts = parts;
    tying.instance.kernel = graft_finish(&tying.graft);
    stated->left_open = open_inputs(&tying);
    return tying.instance;
}
