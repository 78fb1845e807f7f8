#include "prove/inputs.h"

enum { MOST_ROUNDS = 4, CUDA_MOST_THREADS = 1024, ADDRESS_BITS = 56 };

uint32_t inputs_count(const Kernel *kernel)
{
    return INPUT_FIRST_PARAM + kernel->params.count;
}

static Term *place_of(Inputs *inputs, uint32_t i)
{
    if (i >= INPUT_FIRST_PARAM)
        return &inputs->params[i - INPUT_FIRST_PARAM];
    return i < INPUT_NUM_GROUPS ? &inputs->local_size[i] : &inputs->num_groups[i - INPUT_NUM_GROUPS];
}

Term inputs_get(const Inputs *inputs, uint32_t i)
{
    return *place_of((Inputs *)inputs, i);
}

bool term_is_free_input(Term term)
{
    Role role = term->kind == TERM_APPLY ? term->symbol->role : ROLE_OTHER;
    return role == ROLE_PARAM || role == ROLE_LOCAL_SIZE || role == ROLE_NUM_GROUPS;
}

static const char *size_name(Arena *arena, Language language, bool of_grid, uint32_t d)
{
    static const char *const SHADER[2][2] = {{"gl_WorkGroupSize", "gl_NumWorkGroups"}, {"numthreads", "groups"}};
    if (language == LANGUAGE_OPENCL)
        return arena_printf(arena, of_grid ? "get_num_groups(%u)" : "get_local_size(%u)", d);
    if (language == LANGUAGE_CUDA)
        return arena_printf(arena, "%s.%c", of_grid ? "gridDim" : "blockDim", "xyz"[d]);
    return arena_printf(arena, "%s.%c", SHADER[language == LANGUAGE_HLSL][of_grid], "xyz"[d]);
}

Wide inputs_largest_size(const Kernel *kernel, bool of_grid, uint32_t d)
{
    if (kernel->language != LANGUAGE_CUDA)
        return UINT32_MAX;
    if (of_grid)
        return d ? UINT16_MAX : INT32_MAX;
    return wide_min(d == 2 ? 64 : CUDA_MOST_THREADS, kernel->max_threads ? kernel->max_threads : CUDA_MOST_THREADS);
}

bool kernel_reads(const Kernel *kernel, Special special, uint32_t dimension)
{
    VEC_EACH (inst, kernel->insts)
        if (inst->op == OP_SPECIAL && inst->imm == dimension && inst->sub == special && !(inst->flags & INST_IMPLIED))
            return true;
    return false;
}

bool kernel_uses_warps(const Kernel *kernel)
{
    VEC_EACH (inst, kernel->insts) {
        bool meets_warp = (op_flags(inst->op) & OPF_COLLECTIVE) && inst->scope == SCOPE_WARP;
        if (meets_warp || (inst->op >= OP_WARP_SYNC && inst->op <= OP_ACTIVE_MASK) ||
            (inst->op == OP_SPECIAL && inst->sub == SPECIAL_WARP_SIZE))
            return true;
    }
    return false;
}

static bool reads_dimension(const Kernel *kernel, bool of_grid, uint32_t d)
{
    return kernel_reads(kernel, of_grid ? SPECIAL_GROUP_ID : SPECIAL_LOCAL_ID, d) ||
           kernel_reads(kernel, of_grid ? SPECIAL_NUM_GROUPS : SPECIAL_LOCAL_SIZE, d);
}

/* 0 if it is free. */
static uint64_t stated_size(Extent extent, uint32_t d)
{
    return d < extent.count ? extent.size[d] : extent.count > 0;
}

static Term declare_size(Subject subject, bool of_grid, uint32_t d, uint64_t size, Strings *unread)
{
    const Problem *problem = subject.problem;
    Arena *arena = subject.terms->arena;
    const char *name = size_name(arena, subject.kernel->language, of_grid, d);
    bool is_given = (of_grid ? problem->num_groups : problem->local_size).count || d < problem->global_size.count;
    if (!size && d && !is_given && !reads_dimension(subject.kernel, of_grid, d)) {
        VEC_PUSH(arena, *unread, name);
        size = 1;
    }
    if (size)
        return term_const(subject.terms, size);
    return term_variable(subject.terms, (Symbol){.name = name,
                                                 .range = {1, inputs_largest_size(subject.kernel, of_grid, d)},
                                                 .role = of_grid ? ROLE_NUM_GROUPS : ROLE_LOCAL_SIZE,
                                                 .has_likely = !d,
                                                 .likely = of_grid ? 2 : 256,
                                                 .index = d});
}

static void add_fact(Terms *terms, Inputs *inputs, Term fact)
{
    if (fact != terms->truth)
        VEC_PUSH(terms->arena, inputs->facts, fact);
}

bool kernel_reads_any(const Kernel *kernel, Special special)
{
    return kernel_reads(kernel, special, 0) || kernel_reads(kernel, special, 1) || kernel_reads(kernel, special, 2);
}

bool kernel_reads_ids(const Kernel *kernel)
{
    return kernel_reads_any(kernel, SPECIAL_LOCAL_ID) || kernel_reads_any(kernel, SPECIAL_GROUP_ID);
}

/* Stated sizes say how many dimensions there are. Else there may be any number that has room for the sizes. */
static void declare_work_dim(Subject subject, Inputs *inputs)
{
    Terms *terms = subject.terms;
    const Problem *problem = subject.problem;
    bool is_free = !problem_states_launch(problem) && kernel_reads_any(subject.kernel, SPECIAL_WORK_DIM);
    Wide count = wide_max(wide_max(problem->local_size.count, 1),
                          wide_max(problem->num_groups.count, problem->global_size.count));
    inputs->work_dim = term_variable(terms, (Symbol){.name = "get_work_dim()", .range = {1, 3}});
    for (uint32_t d = 1; d < 3; d++) {
        Term is_flat = term_and(terms, term_eq(terms, inputs->local_size[d], terms->one),
                                term_eq(terms, inputs->num_groups[d], terms->one));
        if (is_free)
            add_fact(terms, inputs, term_or(terms, is_flat, term_lt(terms, term_const(terms, d), inputs->work_dim)));
        count = is_flat == terms->truth ? count : wide_max(count, d + 1);
    }
    if (!is_free)
        inputs->work_dim = term_const(terms, count);
}

static void declare_launch(Subject subject, Inputs *inputs, Strings *assumptions)
{
    Terms *terms = subject.terms;
    const Problem *problem = subject.problem;
    const Kernel *kernel = subject.kernel;
    Strings unread = {};
    Term threads = terms->one;
    bool has_free = false;
    for (uint32_t d = 0; d < 3; d++) {
        uint64_t local = stated_size(problem->local_size, d), global = stated_size(problem->global_size, d);
        uint64_t required = kernel->required_local_size[d];
        local = local ? local : required + (!required && global == 1);
        uint64_t groups = global && local ? (global + local - 1) / local : stated_size(problem->num_groups, d);
        inputs->local_size[d] = declare_size(subject, false, d, local, &unread);
        inputs->num_groups[d] = declare_size(subject, true, d, groups, &unread);
        if (required)
            add_fact(terms, inputs, term_eq(terms, inputs->local_size[d], term_const(terms, required)));
        if (global)
            add_fact(terms, inputs,
                     term_eq(terms, term_mul(terms, inputs->local_size[d], inputs->num_groups[d]),
                             term_const(terms, global)));
        if (global && !local)
            add_fact(terms, inputs,
                     term_and(terms, term_le(terms, inputs->local_size[d], term_const(terms, global)),
                              term_le(terms, inputs->num_groups[d], term_const(terms, global))));
        threads = term_mul(terms, threads, inputs->local_size[d]);
        has_free |= !term_is_const(inputs->local_size[d]) || !term_is_const(inputs->num_groups[d]);
    }
    declare_work_dim(subject, inputs);
    if (kernel_reads_any(kernel, SPECIAL_GLOBAL_OFFSET) && !problem->global_offset[0] && !problem->global_offset[1] &&
        !problem->global_offset[2])
        VEC_PUSH(terms->arena, *assumptions, "the global offset is 0, as none is given");
    if (kernel->language == LANGUAGE_CUDA && !term_is_const(threads))
        add_fact(terms, inputs, term_le(terms, threads, term_const(terms, inputs_largest_size(kernel, false, 0))));
    if (has_free && kernel->language != LANGUAGE_CUDA)
        VEC_PUSH(terms->arena, *assumptions, "each launch size that is not given is below 2^32");
    if (unread.count)
        VEC_PUSH(terms->arena, *assumptions,
                 arena_printf(terms->arena, "%s %s 1, as neither given nor read",
                              strings_join(terms->arena, unread, ", "), unread.count > 1 ? "are" : "is"));
}

void contents_rule_add(ContentsRule *rule, ContentsKind kind, Wide bound)
{
    switch (kind) {
    case STATED_DISTINCT: rule->relations |= CONTENTS_DISTINCT; break;
    case STATED_SORTED: rule->relations |= CONTENTS_SORTED; break;
    case STATED_AT_LEAST: rule->range.lo = wide_max(rule->range.lo, bound); break;
    case STATED_AT_MOST: rule->range.hi = wide_min(rule->range.hi, bound); break;
    case STATED_BELOW: rule->below = (uint32_t)bound + 1; break;
    case STATED_APART: rule->strides = (uint64_t)bound; break;
    }
}

static void declare_objects(Subject subject, Inputs *inputs)
{
    const Kernel *kernel = subject.kernel;
    Arena *arena = subject.terms->arena;
    const bool *tested = find_nullable_params(arena, kernel, TESTS_POSSIBLE);
    inputs->addresses = ARENA_ARRAY(arena, Term, kernel->objects.count);
    inputs->object_bytes = ARENA_ARRAY(arena, uint64_t, kernel->objects.count);
    inputs->contents = ARENA_ARRAY(arena, ContentsRule, kernel->objects.count);
    for (ObjectId id = 0; id < kernel->objects.count; id++) {
        inputs->contents[id].range = (Range){-WIDE_LIMIT, WIDE_LIMIT};
        const Object *object = &kernel->objects.items[id];
        bool nullable = false;
        for (uint32_t i = 0; i < kernel->params.count; i++)
            nullable |= tested[i] && kernel->params.items[i].object == id;
        inputs->addresses[id] = term_variable(subject.terms, (Symbol){.name = object->name,
                                                                      .range = {!nullable, WIDE_BIT(ADDRESS_BITS)},
                                                                      .traits = TRAIT_ADDRESS,
                                                                      .role = ROLE_ADDRESS,
                                                                      .index = id});
        inputs->object_bytes[id] = object->sized ? object->bytes : SIZE_UNKNOWN;
    }
    VEC_EACH (size, subject.problem->sizes)
        inputs->object_bytes[size->object] = size->bytes;
    /* There may be several sets of stated strides, so race.c reads those from the problem. */
    VEC_EACH (stated, subject.problem->contents)
        if (stated->kind != STATED_APART)
            contents_rule_add(&inputs->contents[stated->object], stated->kind, stated->bound);
}

Inputs inputs_declare(Subject subject, uint32_t warp_size, Strings *assumptions)
{
    Terms *terms = subject.terms;
    const Kernel *kernel = subject.kernel;
    Inputs inputs = {.warp_size = warp_size, .params = ARENA_ARRAY(terms->arena, Term, kernel->params.count)};
    inputs.divides_fast = subject.problem->divides_fast;
    declare_launch(subject, &inputs, assumptions);
    declare_objects(subject, &inputs);
    for (uint32_t i = 0; i < kernel->params.count; i++) {
        const Param *param = &kernel->params.items[i];
        unsigned bits = type_bits(param->type);
        Symbol symbol = {.name = param->name,
                         .range = range_of_bits(bits, param->is_unsigned || bits == 1),
                         .traits = type_is_float(param->type) ? TRAIT_DATA : 0,
                         .role = ROLE_PARAM,
                         .index = i,
                         .bytes = (bits + 7) / 8};
        inputs.params[i] = param->type == TYPE_PTR ? inputs.addresses[param->object] : term_variable(terms, symbol);
        VEC_EACH (stated, subject.problem->values)
            if (stated->param == i && param->type != TYPE_PTR)
                inputs.params[i] = term_const(terms, wide_wrap(stated->bits, symbol.range));
    }
    return inputs;
}

Term inputs_translate(Subject subject, const Inputs *from, const Inputs *to, Term term)
{
    Substitution substitution = {};
    for (uint32_t i = 0; i < inputs_count(subject.kernel); i++)
        if (inputs_get(from, i)->kind == TERM_APPLY)
            substitution_add(subject.terms, &substitution, inputs_get(from, i), inputs_get(to, i));
    return term_substitute(subject.terms, &substitution, term);
}

/* Whether it mentions an input that only its type bounds from above. */
static bool mentions_open_input(Term term)
{
    if (term_is_free_input(term))
        return term->range.hi >= INT32_MAX;
    for (uint32_t i = 0; i < term->count && term->kind != TERM_MOD && !term_is_formula(term); i++)
        if (mentions_open_input(term->args[i]))
            return true;
    return false;
}

/* The values of `variable` that the formula allows; may be too many. An upper bound that comes only from the type of
 * another input is left out, since it would pass for a stated one and keep size limits away. */
static Range allowed_by(Terms *terms, Term formula, Term variable)
{
    Range range = variable->range;
    if (formula->kind == TERM_AND || formula->kind == TERM_OR) {
        range = formula->kind == TERM_OR ? (Range){range.hi, range.lo} : range;
        for (uint32_t i = 0; i < formula->count; i++) {
            Range part = allowed_by(terms, formula->args[i], variable);
            if (formula->kind == TERM_AND)
                range = (Range){wide_max(range.lo, part.lo), wide_min(range.hi, part.hi)};
            else if (part.lo <= part.hi)
                range = range_union(range, part);
        }
        return range;
    }
    Term sum = formula->count ? formula->args[0] : terms->zero;
    for (uint32_t i = 0; i < term_size(sum); i++) {
        if (term_monomial(sum, i) != variable)
            continue;
        for (int sign = 1; formula->kind != TERM_NE && sign >= (formula->kind == TERM_EQ ? -1 : 1); sign -= 2) {
            Wide coef = sign * term_coef(sum, i);
            Term rest = term_add_scaled(terms, sum, -term_coef(sum, i), variable);
            Wide most = range_scale(rest->range, sign).hi;
            if (coef > 0 && !wide_is_huge(most))
                range.lo = wide_max(range.lo, wide_div_up(-most, coef));
            else if (!wide_is_huge(most) && (term_size(sum) == 1 || most < WIDE_BIT(16) ||
                                             (most < WIDE_BIT(30) && !mentions_open_input(rest))))
                range.hi = wide_min(range.hi, wide_div(most, -coef));
        }
    }
    return range;
}

Values listed_values(Terms *terms, TermList facts, Term input)
{
    Term all = term_all(terms, facts.items, facts.count);
    for (uint32_t i = 0; i < term_conjunct_count(all); i++) {
        Term fact = term_conjunct(all, i);
        Values values = {};
        bool is_list = fact->kind == TERM_OR && (fact->symbols & input->symbols);
        for (uint32_t j = 0; is_list && j < fact->count; j++) {
            Range range = allowed_by(terms, fact->args[j], input);
            is_list = range.lo >= range.hi;
            if (range.lo == range.hi)
                VEC_PUSH(terms->arena, values, range.lo);
        }
        if (is_list && values.count)
            return values;
    }
    return (Values){};
}

/* Gives a param as a polynomial in other inputs, if `fact` says that it is one. */
static bool solve_for_input(Terms *terms, Term fact, Term *variable, Term *value)
{
    uint32_t excluded = TRAITS_VARYING | TRAIT_ADDRESS | TRAIT_DATA | TRAIT_UNKNOWN;
    Term sum = fact->kind == TERM_EQ && !(fact->traits & excluded) ? fact->args[0] : terms->zero;
    for (uint32_t i = 0; i < term_size(sum); i++)
        for (uint32_t j = 0; j < term_degree(term_monomial(sum, i)); j++)
            if (!term_is_free_input(term_factor(term_monomial(sum, i), j)))
                return false;
    for (uint32_t i = term_size(sum); i-- > 0;) {
        *variable = term_monomial(sum, i);
        if (wide_abs(term_coef(sum, i)) != 1 || (*variable)->kind != TERM_APPLY ||
            (*variable)->symbol->role != ROLE_PARAM)
            continue;
        *value = term_add_scaled(terms, *variable, -term_coef(sum, i), sum);
        if (!term_mentions(*value, *variable))
            return true;
    }
    return false;
}

void inputs_substitute(Subject subject, Inputs *inputs, Substitution *substitution)
{
    Terms *terms = subject.terms;
    TermList facts = inputs->facts;
    inputs->params =
        (Term *)arena_copy(terms->arena, (const void *)inputs->params, subject.kernel->params.count * sizeof(Term));
    inputs->addresses =
        (Term *)arena_copy(terms->arena, (const void *)inputs->addresses, subject.kernel->objects.count * sizeof(Term));
    for (uint32_t i = 0; i < inputs_count(subject.kernel); i++)
        *place_of(inputs, i) = term_substitute(terms, substitution, inputs_get(inputs, i));
    for (ObjectId id = 0; id < subject.kernel->objects.count; id++)
        inputs->addresses[id] = term_substitute(terms, substitution, inputs->addresses[id]);
    inputs->facts = (TermList){};
    VEC_EACH (fact, facts)
        add_fact(terms, inputs, term_substitute(terms, substitution, *fact));
}

/* False if `stated` narrows nothing. */
static bool narrow_once(Subject subject, Inputs *inputs, Term stated)
{
    Terms *terms = subject.terms;
    Substitution narrower = {};
    for (uint32_t i = 0; i < inputs_count(subject.kernel); i++) {
        Term input = inputs_get(inputs, i);
        if (input->kind != TERM_APPLY)
            continue;
        Symbol symbol = *input->symbol;
        symbol.range = allowed_by(terms, stated, input);
        bool is_usable = symbol.role == ROLE_ADDRESS ? symbol.range.lo == 1 && symbol.range.hi == input->range.hi
                                                     : symbol.range.lo <= symbol.range.hi;
        if (is_usable && !range_within(input->range, symbol.range))
            substitution_add(terms, &narrower, input, term_variable(terms, symbol));
    }
    for (uint32_t i = 0; !narrower.started && i < term_conjunct_count(stated); i++) {
        Term variable, value;
        if (solve_for_input(terms, term_conjunct(stated, i), &variable, &value)) {
            add_fact(terms, inputs, term_in(terms, value, variable->range));
            substitution_add(terms, &narrower, variable, value);
        }
    }
    if (narrower.started)
        inputs_substitute(subject, inputs, &narrower);
    return narrower.started;
}

Inputs inputs_narrow(Subject subject, const Inputs *declared, TermList conditions)
{
    Terms *terms = subject.terms;
    Inputs inputs = *declared;
    bool assumes = false;
    inputs.facts.capacity = inputs.facts.count;
    VEC_EACH (condition, conditions)
        add_fact(terms, &inputs, *condition);
    VEC_EACH (inst, subject.kernel->insts)
        assumes |= inst->op == OP_ASSUME;
    for (uint32_t round = 0; round < MOST_ROUNDS + conditions.count; round++) {
        TermList stated = assumes ? summarise(subject, &inputs, SLICE_ASSUMPTIONS, false)->assumptions : inputs.facts;
        if (terms->overflowed || !narrow_once(subject, &inputs, term_all(terms, stated.items, stated.count)))
            break;
    }
    return inputs;
}
