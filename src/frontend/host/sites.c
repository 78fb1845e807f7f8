/* From a launch as it was met to sites: one for each block size that the host chooses between, each with the tests
 * that bear on it. */
#include "frontend/host/host.h"

enum { MOST_SITES = 64, MOST_SPLITS = 12, MOST_CHECKS = 24, MOST_CHECK_WEIGHT = 80 };

typedef struct {
    Host *host;
    Arena *arena;
    uint32_t param_count;
    Sites *sites;
    ExprList kept_choices; /* those that were split on, and whose unknowns keep their checks */
} Splitter;

/* Where a site keeps its expressions, the checks apart. Some are nullptr. */
typedef VEC(const Expr **) Places;

static Places places_in(const Splitter *splitter, Site *site)
{
    Arena *arena = splitter->host->arena;
    Places places = {};
    for (size_t i = 0; i < COUNT_OF(site->sizes); i++)
        VEC_PUSH(arena, places, &site->sizes[i]);
    VEC_PUSH(arena, places, &site->shared_bytes);
    for (uint32_t i = 0; i < splitter->param_count; i++) {
        VEC_PUSH(arena, places, &site->values[i]);
        VEC_PUSH(arena, places, &site->slices[i].offset);
        VEC_PUSH(arena, places, &site->slices[i].bytes);
        if (site->slices[i].buffer && site->slices[i].buffer->op == OP_SELECT)
            VEC_PUSH(arena, places, &site->slices[i].buffer);
    }
    return places;
}

/* `expr` where `fact`, an I1, is true and `opposite` is false. */
static const Expr *given(Exprs *exprs, const Expr *expr, const Expr *fact, const Expr *opposite)
{
    bool fixes_value = fact->op == OP_EQ && fact->args[1]->op == OP_CONST;
    if (expr == fact || expr == opposite)
        return expr_const(exprs, TYPE_I1, expr == fact);
    if (fixes_value && expr == fact->args[0])
        return fact->args[1];
    /* Each of the three is about as heavy as the fact, and holds its first operand, which is older than its users. */
    if (expr->weight + 2 < fact->weight || (fact->count && expr->id < fact->args[0]->id))
        return expr;
    const Expr *args[COUNT_OF(expr->args)] = {};
    bool is_changed = false;
    for (unsigned i = 0; i < expr->count; i++) {
        args[i] = given(exprs, expr->args[i], fact, opposite);
        is_changed |= args[i] != expr->args[i];
    }
    return is_changed ? expr_rebuild(exprs, expr, args) : expr;
}

static void add_conjuncts(Splitter *splitter, const Expr *check, ExprList *checks)
{
    Exprs *exprs = &splitter->host->exprs;
    if (check->op == OP_AND) {
        add_conjuncts(splitter, check->args[0], checks);
        add_conjuncts(splitter, check->args[1], checks);
    } else if (check->op == OP_XOR && expr_not(exprs, check)->op == OP_OR) {
        add_conjuncts(splitter, expr_not(exprs, check->args[0]->args[0]), checks);
        add_conjuncts(splitter, expr_not(exprs, check->args[0]->args[1]), checks);
    } else if (!expr_is(check, 1) && !expr_list_has(checks, check)) {
        VEC_PUSH(splitter->arena, *checks, check);
    }
}

/* Rewrites the site with what `fact` says. False if a check then fails. */
static bool apply_fact(Splitter *splitter, Site *site, const Expr *fact)
{
    Exprs *exprs = &splitter->host->exprs;
    const Expr *opposite = expr_not(exprs, fact);
    Places places = places_in(splitter, site);
    VEC_EACH (place, places)
        if (**place)
            **place = given(exprs, **place, fact, opposite);
    for (uint32_t i = 0; i < splitter->param_count; i++)
        VEC_EACH (place, places)
            if (*place == &site->slices[i].buffer)
                site->slices[i] = host_slice(splitter->host, site->slices[i].buffer);
    VEC_EACH (check, site->checks) {
        *check = *check == fact ? fact : given(exprs, *check, fact, opposite);
        if (expr_is(*check, 0))
            return false;
    }
    return true;
}

static void count_uses(Arena *arena, const Expr *expr, Lookup *uses)
{
    Entry *entry = lookup_address(arena, uses, expr);
    bool is_new = !entry->value;
    entry->value = is_new ? (void *)expr : uses;
    for (unsigned i = 0; i < expr->count && is_new; i++)
        count_uses(arena, expr->args[i], uses);
    if (is_new && course_of(expr)) /* the facts about a counter will mention its start */
        count_uses(arena, course_of(expr)->start, uses);
}

/* A choice between anything and an unknown that has no other use is just that unknown, as with a default value that
 * the command line may override. `uses` maps what is used once to itself. */
static const Expr *absorbed(Exprs *exprs, const Expr *expr, const Lookup *uses)
{
    const Expr *args[COUNT_OF(expr->args)] = {};
    for (unsigned i = 0; i < expr->count; i++) {
        const Expr *arm = args[i] = absorbed(exprs, expr->args[i], uses);
        if (expr->op == OP_SELECT && expr->type != TYPE_PTR && i > 0 && arm->op == OP_ANY &&
            lookup_find_address(uses, arm) == arm && lookup_find_address(uses, expr->args[i]) == expr->args[i] &&
            !course_of(arm) && !((const Unknown *)arm->detail)->is_natural)
            return arm;
    }
    return expr_rebuild(exprs, expr, args);
}

static void absorb_choices(Splitter *splitter, Site *site)
{
    Arena *arena = splitter->host->arena;
    Places places = places_in(splitter, site);
    Lookup uses = {};
    VEC_EACH (check, site->checks)
        VEC_PUSH(arena, places, check);
    VEC_EACH (place, places)
        if (**place)
            count_uses(arena, **place, &uses);
    VEC_EACH (place, places)
        if (**place)
            **place = absorbed(&splitter->host->exprs, **place, &uses);
}

static ExprList unknowns_in(Splitter *splitter, Site *site)
{
    ExprList unknowns = {};
    Places places = places_in(splitter, site);
    VEC_EACH (place, places)
        if (**place)
            expr_find_unknowns(splitter->host->arena, **place, &unknowns);
    return unknowns;
}

/* One that was computed from the given unknowns counts as both. */
typedef struct {
    uint32_t inside, outside;
} Overlap;

static Overlap overlap(const Expr *expr, const ExprList *unknowns)
{
    bool is_inside = expr->op == OP_ANY && expr_list_has(unknowns, expr);
    Overlap sum = {is_inside, expr->op == OP_ANY && !is_inside};
    for (uint32_t i = 0; sum.outside && i < ((const Unknown *)expr->detail)->sources.count; i++)
        sum.inside += expr_list_has(unknowns, ((const Unknown *)expr->detail)->sources.items[i]);
    for (unsigned i = 0; i < expr->count; i++) {
        Overlap part = overlap(expr->args[i], unknowns);
        sum = (Overlap){sum.inside + part.inside, sum.outside + part.outside};
    }
    return sum;
}

/* Something that `check` implies, and that mentions only these unknowns. */
static const Expr *project(Exprs *exprs, const Expr *check, const ExprList *unknowns, bool *lost_something)
{
    Overlap mentioned = overlap(check, unknowns);
    if (!mentioned.outside)
        return check;
    if (check->op == OP_AND || check->op == OP_OR)
        return expr_binary(exprs, check->op, project(exprs, check->args[0], unknowns, lost_something),
                           project(exprs, check->args[1], unknowns, lost_something));
    *lost_something |= mentioned.inside > 0;
    return expr_const(exprs, TYPE_I1, 1);
}

static void choose_checks(Splitter *splitter, Site *site)
{
    Exprs *exprs = &splitter->host->exprs;
    ExprList unknowns = unknowns_in(splitter, site), chosen = {};
    VEC_EACH (choice, splitter->kept_choices)
        expr_find_unknowns(splitter->host->arena, *choice, &unknowns);
    VEC_EACH (unknown, unknowns)
        host_add_facts(splitter->host, splitter->arena, *unknown, &site->checks);
    VEC_EACH (check, site->checks) {
        const Expr *kept = project(exprs, *check, &unknowns, &site->is_partial);
        if (chosen.count < MOST_CHECKS && kept->weight <= MOST_CHECK_WEIGHT)
            add_conjuncts(splitter, kept, &chosen);
        else
            site->is_partial |= !expr_is(kept, 1);
    }
    site->checks = chosen;
}

/* Pairs of unknowns, or of buffers, that stand for each other in two sites. */
typedef struct {
    Arena *arena;
    ExprList left, right;
} Renaming;

static bool corresponds(Renaming *renaming, const Expr *a, const Expr *b)
{
    if (!a || !b || a->op != b->op || a->type != b->type || a->op == OP_CONST)
        return a == b;
    for (unsigned i = 0; i < a->count; i++)
        if (!corresponds(renaming, a->args[i], b->args[i]))
            return false;
    for (uint32_t i = 0; i < renaming->left.count && !a->count; i++)
        if (renaming->left.items[i] == a || renaming->right.items[i] == b)
            return renaming->left.items[i] == a && renaming->right.items[i] == b;
    if (!a->count) {
        VEC_PUSH(renaming->arena, renaming->left, a);
        VEC_PUSH(renaming->arena, renaming->right, b);
    }
    return true;
}

static bool same_holding(Holding a, Holding b)
{
    return a.width == b.width && a.below == b.below && a.values.lo == b.values.lo && a.values.hi == b.values.hi;
}

static bool same_site(Splitter *splitter, Site *a, Site *b)
{
    Renaming renaming = {.arena = splitter->host->arena};
    Places ours = places_in(splitter, a), theirs = places_in(splitter, b);
    if (ours.count != theirs.count || a->line != b->line || a->file != b->file || a->checks.count != b->checks.count)
        return false;
    for (uint32_t i = 0; i < ours.count; i++)
        if (!corresponds(&renaming, *ours.items[i], *theirs.items[i]))
            return false;
    for (uint32_t i = 0; i < splitter->param_count; i++)
        if (!corresponds(&renaming, a->slices[i].buffer, b->slices[i].buffer) ||
            !same_holding(a->slices[i].holding, b->slices[i].holding))
            return false;
    for (uint32_t i = 0; i < a->checks.count; i++)
        if (!corresponds(&renaming, a->checks.items[i], b->checks.items[i]))
            return false;
    return true;
}

static const Expr *first_choice(const Expr *expr)
{
    const Expr *choice = expr->op == OP_SELECT ? expr->args[0] : nullptr;
    for (unsigned i = 0; i < expr->count && !choice; i++)
        choice = first_choice(expr->args[i]);
    return choice;
}

static bool may_be_equal(const Expr *a, const Expr *b)
{
    if (a->op == OP_SELECT)
        return may_be_equal(b, a->args[1]) || may_be_equal(b, a->args[2]);
    if (b->op == OP_SELECT)
        return may_be_equal(b, a);
    return a->op != OP_CONST && (a->op == OP_PTRADD ? a->args[0] : a) == (b->op == OP_PTRADD ? b->args[0] : b);
}

bool sighting_may_alias(const Sighting *sighting)
{
    const Slice *slices = sighting->site.slices;
    for (uint32_t i = 0; i < sighting->stub->kernel->params.count; i++)
        for (uint32_t j = 0; j < i && slices[i].buffer; j++)
            if (slices[j].buffer && may_be_equal(slices[i].buffer, slices[j].buffer))
                return true;
    return false;
}

/* A condition that decides whether two pointers share a buffer, or nullptr. */
static const Expr *pointer_choice(const Splitter *splitter, const Site *site)
{
    for (uint32_t i = 0; i < splitter->param_count; i++) {
        const Expr *pointer = site->slices[i].buffer;
        for (uint32_t j = 0; j < splitter->param_count && pointer && pointer->op == OP_SELECT; j++)
            if (site->slices[j].buffer && site->slices[j].buffer != pointer &&
                may_be_equal(pointer, site->slices[j].buffer))
                return pointer->args[0];
    }
    return nullptr;
}

static Site copy_of(const Splitter *splitter, Site site)
{
    Arena *arena = splitter->arena;
    site.values = (const Expr **)arena_copy(arena, (const void *)site.values, splitter->param_count * sizeof(Expr *));
    site.slices = arena_copy(arena, site.slices, splitter->param_count * sizeof(Slice));
    site.checks.items =
        (const Expr **)arena_copy(arena, (const void *)site.checks.items, site.checks.count * sizeof(Expr *));
    site.checks.capacity = site.checks.count;
    return site;
}

static bool add_cases(Splitter *splitter, Site site, unsigned splits)
{
    const Expr *choice = splits < MOST_SPLITS ? pointer_choice(splitter, &site) : nullptr;
    bool is_of_pointer = choice != nullptr;
    site.chooses_pointer |= is_of_pointer;
    for (int d = 0; d < 3 && !choice && splits < MOST_SPLITS; d++)
        choice = first_choice(site.sizes[d]);
    /* Either side of a test is taken to be possible, but a table often has entries that its index never gets to. */
    if (is_of_pointer || (choice && overlap(choice, &splitter->host->indices).inside))
        VEC_PUSH(splitter->host->arena, splitter->kept_choices, choice);
    for (int side = 0; choice && side < 2; side++) {
        Site part = copy_of(splitter, site);
        const Expr *fact = side ? expr_not(&splitter->host->exprs, choice) : choice;
        VEC_PUSH(splitter->arena, part.checks, fact);
        if (apply_fact(splitter, &part, fact) && !add_cases(splitter, part, splits + 1))
            return false;
    }
    if (choice)
        return true;
    choose_checks(splitter, &site);
    VEC_EACH (other, *splitter->sites)
        if (same_site(splitter, other, &site)) {
            other->is_partial &= site.is_partial;
            return true;
        }
    VEC_PUSH(splitter->arena, *splitter->sites, site);
    return splitter->sites->count <= MOST_SITES;
}

static const Expr *with_consequences(Host *host, const Expr *check)
{
    if (check->op != OP_AND)
        return expr_binary(&host->exprs, OP_AND, check, host_consequence(host, check));
    return expr_binary(&host->exprs, OP_AND, with_consequences(host, check->args[0]),
                       with_consequences(host, check->args[1]));
}

bool sites_add(Host *host, const Sighting *sighting, Sites *sites)
{
    Splitter splitter = {host, host->module->arena, sighting->stub->kernel->params.count, sites, {}};
    Site site = sighting->site;
    site.file = site.file ? site.file : sighting->stub->kernel->locs.items[0].file;
    ExprList unknowns = unknowns_in(&splitter, &site);
    for (uint32_t i = 0; i < splitter.param_count; i++)
        if (site.slices[i].holding.width)
            site.slices[i].holding = host_holding(site.slices[i].buffer, site.values, splitter.param_count);
    for (const Guard *guard = sighting->guard; guard; guard = guard->before) {
        const Expr *check = with_consequences(host, guard->condition);
        if (overlap(check, &unknowns).inside)
            add_conjuncts(&splitter, check, &site.checks);
    }
    for (uint32_t i = 0; i < site.checks.count; i++)
        if (site.checks.items[i]->op != OP_CONST && !apply_fact(&splitter, &site, site.checks.items[i]))
            return true;
    absorb_choices(&splitter, &site);
    return add_cases(&splitter, site, 0);
}
