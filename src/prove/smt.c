/* Terms become integers, or, where they have bitwise operations, bit-vectors too wide for anything to wrap. */
#include "prove/smt.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <z3.h>

#include "base/watchdog.h"

/* Z3 does not count all of its work, so processor time stands behind the budget. */
enum { WORK_PER_MS = 1300 };

#define Z3_FUNCTIONS(X) \
    X(mk_config) X(del_config) X(mk_context) X(del_context) X(set_error_handler) X(get_error_code) X(mk_int_sort) \
    X(mk_bv_sort) X(mk_numeral) X(mk_fresh_func_decl) X(mk_app) X(mk_add) X(mk_mul) X(mk_div) X(mk_mod) X(mk_ge) \
    X(mk_bvadd) X(mk_bvmul) X(mk_bvsub) X(mk_bvsdiv) X(mk_bvsmod) X(mk_bvudiv) X(mk_bvurem) X(mk_bvsge) X(mk_bvand) \
    X(mk_bvxor) X(mk_bvshl) X(mk_extract) X(mk_sign_ext) X(mk_zero_ext) X(get_sort) X(get_bv_sort_size) X(mk_ite) \
    X(mk_eq) X(mk_not) X(mk_and) X(mk_or) X(mk_true) X(mk_false) X(mk_simple_solver) X(mk_solver) X(solver_inc_ref) \
    X(solver_dec_ref) X(solver_assert) X(solver_check) X(solver_interrupt) X(solver_get_model) X(solver_to_string) \
    X(solver_set_params) X(solver_get_statistics) X(stats_inc_ref) X(stats_dec_ref) X(stats_size) X(stats_get_key) \
    X(stats_is_uint) X(stats_get_uint_value) X(mk_params) X(params_inc_ref) X(params_dec_ref) X(params_set_uint) \
    X(mk_string_symbol) X(model_inc_ref) X(model_dec_ref) X(model_eval) X(get_numeral_string)

typedef struct Z3Library {
    Z3_context context;
    int64_t spent;
#define X(name) typeof(Z3_##name) *(name);
    Z3_FUNCTIONS(X)
#undef X
} Library;

#define Z3(name, ...) (encoder->z3->name(encoder->z3->context __VA_OPT__(, ) __VA_ARGS__))

typedef struct {
    Library *z3;
    Terms *terms;
    Arena arena;
    Z3_solver solver;
    bool as_bits, too_wide;
    TermMap encoded;
    Z3_func_decl *functions; /* by symbol id */
    TermList applications;
} Encoder;

enum { ARGUMENT_BITS = 126 };

static bool load(Smt *smt)
{
    if (smt->library || smt->failure)
        return smt->library;
    void *handle = dlopen(GRIDPROOF_Z3_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    Library library = {};
    bool complete = handle;
#define X(name) complete = complete && (*(void **)&library.name = dlsym(handle, "Z3_" #name));
    Z3_FUNCTIONS(X)
#undef X
    if (!complete) {
        smt->failure = "Z3 could not be loaded: install " GRIDPROOF_Z3_LIBRARY " (Debian's libz3-4)";
        return false;
    }
    Z3_config config = library.mk_config();
    library.context = library.mk_context(config);
    library.del_config(config);
    library.set_error_handler(library.context, nullptr);
    smt->library = malloc(sizeof library);
    if (smt->library)
        *smt->library = library;
    return smt->library;
}

void smt_close(Smt *smt)
{
    if (smt->library)
        smt->library->del_context(smt->library->context);
    free(smt->library);
    smt->library = nullptr;
}

static unsigned bits_for(Encoder *encoder, Range range)
{
    encoder->too_wide |= !range_is_finite(range);
    return 1 + (unsigned)wide_max(wide_bits(range.lo), wide_bits(range.hi));
}

static Z3_sort sort_of(Encoder *encoder, unsigned bits)
{
    return encoder->as_bits ? Z3(mk_bv_sort, bits) : Z3(mk_int_sort);
}

static Z3_ast numeral(Encoder *encoder, Wide value, unsigned bits)
{
    char text[WIDE_TEXT_SIZE];
    return Z3(mk_numeral, wide_text(value, text), sort_of(encoder, bits));
}

static Z3_ast resized(Encoder *encoder, Z3_ast value, unsigned bits)
{
    unsigned own = encoder->as_bits ? Z3(get_bv_sort_size, Z3(get_sort, value)) : bits;
    if (own == bits)
        return value;
    return own < bits ? Z3(mk_sign_ext, bits - own, value) : Z3(mk_extract, bits - 1, 0, value);
}

static Z3_ast encode(Encoder *encoder, Term term);

static Z3_ast operand(Encoder *encoder, Term term, uint32_t i, unsigned bits)
{
    return resized(encoder, encode(encoder, term->args[i]), bits);
}

static Z3_ast sum(Encoder *encoder, Z3_ast a, Z3_ast b)
{
    return encoder->as_bits ? Z3(mk_bvadd, a, b) : Z3(mk_add, 2, (Z3_ast[]){a, b});
}

static Z3_ast product(Encoder *encoder, Z3_ast a, Z3_ast b)
{
    return encoder->as_bits ? Z3(mk_bvmul, a, b) : Z3(mk_mul, 2, (Z3_ast[]){a, b});
}

static Z3_ast at_least(Encoder *encoder, Z3_ast a, Z3_ast b)
{
    return encoder->as_bits ? Z3(mk_bvsge, a, b) : Z3(mk_ge, a, b);
}

static Z3_ast encode_application(Encoder *encoder, Term term, unsigned bits)
{
    Z3_sort domain[term->count + 1];
    Z3_ast args[term->count + 1];
    for (uint32_t i = 0; i < term->count; i++) {
        domain[i] = sort_of(encoder, ARGUMENT_BITS);
        args[i] = operand(encoder, term, i, ARGUMENT_BITS);
    }
    Z3_func_decl *function = &encoder->functions[term->symbol->id];
    if (!*function)
        *function = Z3(mk_fresh_func_decl, "v", term->count, domain, sort_of(encoder, bits));
    Z3_ast value = Z3(mk_app, *function, term->count, args);
    Z3(solver_assert, encoder->solver, at_least(encoder, value, numeral(encoder, term->range.lo, bits)));
    Z3(solver_assert, encoder->solver, at_least(encoder, numeral(encoder, term->range.hi, bits), value));
    VEC_PUSH(&encoder->arena, encoder->applications, term);
    return value;
}

static Z3_ast encode_division(Encoder *encoder, Term term)
{
    unsigned bits = 1 + bits_for(encoder, range_union(term->args[0]->range, term->args[1]->range));
    Z3_ast a = operand(encoder, term, 0, bits), b = operand(encoder, term, 1, bits), result;
    bool is_mod = term->kind == TERM_MOD;
    Wide divisor = term_is_const(term->args[1]) ? term->args[1]->value : 0;
    if (!encoder->as_bits)
        result = is_mod ? Z3(mk_mod, a, b) : Z3(mk_div, a, b);
    else if (wide_is_power_of_two(divisor))
        result = is_mod ? Z3(mk_bvand, a, numeral(encoder, divisor - 1, bits))
                        : resized(encoder, Z3(mk_extract, bits - 1, wide_bits(divisor) - 1, a), bits);
    else if (term->args[0]->range.lo >= 0)
        result = is_mod ? Z3(mk_bvurem, a, b) : Z3(mk_bvudiv, a, b);
    else
        result = is_mod ? Z3(mk_bvsmod, a, b) : Z3(mk_bvsdiv, Z3(mk_bvsub, a, Z3(mk_bvsmod, a, b)), b);
    if (term->args[1]->range.lo >= 1)
        return result;
    return Z3(mk_ite, at_least(encoder, b, numeral(encoder, 1, bits)), result, is_mod ? a : numeral(encoder, 0, bits));
}

/* The result has some width in which it does not wrap. */
static Z3_ast encode_integer(Encoder *encoder, Term term, unsigned bits)
{
    Z3_ast value = numeral(encoder, term->kind == TERM_PRODUCT || term->kind == TERM_POW2 ? 1 : term->value, bits);
    switch (term->kind) {
    case TERM_SUM:
        for (uint32_t i = 0; i < term->count; i++)
            value = sum(encoder, value,
                        product(encoder, numeral(encoder, term->coefs[i], bits), operand(encoder, term, i, bits)));
        return value;
    case TERM_PRODUCT:
        for (uint32_t i = 0; i < term->count; i++)
            value = product(encoder, value, operand(encoder, term, i, bits));
        return value;
    case TERM_APPLY: return encode_application(encoder, term, bits);
    case TERM_DIV:
    case TERM_MOD: return encode_division(encoder, term);
    case TERM_ITE:
        return Z3(mk_ite, encode(encoder, term->args[0]), operand(encoder, term, 1, bits),
                  operand(encoder, term, 2, bits));
    case TERM_POW2:
        bits = bits < 7 ? 7 : bits;
        return Z3(mk_bvshl, numeral(encoder, 1, bits), Z3(mk_zero_ext, bits - 6, operand(encoder, term, 0, 6)));
    case TERM_BITAND: return Z3(mk_bvand, operand(encoder, term, 0, bits), operand(encoder, term, 1, bits));
    case TERM_BITXOR: return Z3(mk_bvxor, operand(encoder, term, 0, bits), operand(encoder, term, 1, bits));
    default: return value;
    }
}

static Z3_ast encode_formula(Encoder *encoder, Term term)
{
    if (!term->count)
        return term->kind == TERM_TRUE ? Z3(mk_true) : Z3(mk_false);
    Z3_ast args[term->count];
    for (uint32_t i = 0; i < term->count; i++)
        args[i] = encode(encoder, term->args[i]);
    if (term->kind == TERM_AND || term->kind == TERM_OR)
        return term->kind == TERM_AND ? Z3(mk_and, term->count, args) : Z3(mk_or, term->count, args);
    Z3_ast zero = numeral(encoder, 0, bits_for(encoder, term->args[0]->range));
    if (term->kind == TERM_GE)
        return at_least(encoder, args[0], zero);
    return term->kind == TERM_EQ ? Z3(mk_eq, args[0], zero) : Z3(mk_not, Z3(mk_eq, args[0], zero));
}

static Z3_ast encode(Encoder *encoder, Term term)
{
    Z3_ast value = (Z3_ast)term_map_get(&encoder->encoded, term);
    if (value)
        return value;
    if (term_is_formula(term)) {
        value = encode_formula(encoder, term);
    } else {
        unsigned bits = bits_for(encoder, term->range);
        value = resized(encoder, encode_integer(encoder, term, bits), bits);
    }
    term_map_put(&encoder->arena, &encoder->encoded, term, value);
    return value;
}

static void read_model(Encoder *encoder, Model *model)
{
    Z3_model found = Z3(solver_get_model, encoder->solver);
    Z3(model_inc_ref, found);
    VEC_EACH (application, encoder->applications) {
        Z3_ast numeral_found = nullptr;
        if (!Z3(model_eval, found, encode(encoder, *application), true, &numeral_found))
            continue;
        const char *text = Z3(get_numeral_string, numeral_found);
        Wide value = 0;
        for (const char *digit = text + (*text == '-'); *digit; digit++)
            value = 10 * value + (*digit - '0');
        if (encoder->as_bits)
            value = wide_wrap(value, range_of_bits(bits_for(encoder, (*application)->range), false));
        model_bind(model, model_point(model, *application), *text == '-' ? -value : value);
    }
    Z3(model_dec_ref, found);
}

/* All that the context has spent so far. */
static int64_t work_done(Encoder *encoder)
{
    int64_t work = encoder->z3->spent;
    Z3_stats stats = Z3(solver_get_statistics, encoder->solver);
    Z3(stats_inc_ref, stats);
    for (unsigned i = 0; i < Z3(stats_size, stats); i++)
        if (strcmp(Z3(stats_get_key, stats, i), "rlimit count") == 0 && Z3(stats_is_uint, stats, i))
            work = Z3(stats_get_uint_value, stats, i);
    Z3(stats_dec_ref, stats);
    return work;
}

static void interrupt(void *context)
{
    Encoder *encoder = context;
    Z3(solver_interrupt, encoder->solver);
}

/* Z3's own timeout goes by the wall clock, with which a busy machine would prove less than an idle one. */
static Z3_lbool check(Encoder *encoder, int64_t allowance)
{
    Z3_params params = Z3(mk_params);
    Z3(params_inc_ref, params);
    Z3(params_set_uint, params, Z3(mk_string_symbol, "rlimit"), (unsigned)allowance);
    Z3(solver_set_params, encoder->solver, params);
    Z3(params_dec_ref, params);
    Watchdog watchdog;
    if (!watchdog_start(&watchdog, allowance / WORK_PER_MS + 20, interrupt, encoder))
        return Z3_L_UNDEF;
    Z3_lbool result = Z3(solver_check, encoder->solver);
    watchdog_stop(&watchdog);
    return result;
}

Answer smt_solve(Smt *smt, const Query *query, int64_t allowance, int64_t *budget)
{
    if (*budget <= 0 || query->terms->overflowed || !load(smt))
        return ANSWER_UNKNOWN;
    Encoder state = {.z3 = smt->library, .terms = query->terms}, *encoder = &state;
    encoder->functions = ARENA_ARRAY(&encoder->arena, Z3_func_decl, query->terms->symbols + 1);
    VEC_EACH (formula, query->formulas)
        encoder->as_bits |= ((*formula)->traits & TRAIT_BITWISE) != 0;
    encoder->solver = encoder->as_bits ? Z3(mk_solver) : Z3(mk_simple_solver);
    Z3(solver_inc_ref, encoder->solver);
    VEC_EACH (formula, query->formulas)
        Z3(solver_assert, encoder->solver, encode(encoder, *formula));
    if (smt->dump)
        fprintf(smt->dump, "%s(check-sat)\n(reset)\n", Z3(solver_to_string, encoder->solver));
    Z3_lbool result = Z3_L_UNDEF;
    if (Z3(get_error_code) == Z3_OK && !(encoder->as_bits && encoder->too_wide))
        result = check(encoder, allowance < *budget ? allowance : *budget);
    if (result == Z3_L_TRUE && query->model)
        read_model(encoder, query->model);
    int64_t work = work_done(encoder);
    *budget -= result == Z3_L_UNDEF ? allowance : work - encoder->z3->spent;
    encoder->z3->spent = work;
    Z3(solver_dec_ref, encoder->solver);
    arena_free(&encoder->arena);
    if (result == Z3_L_UNDEF)
        return ANSWER_UNKNOWN;
    return result == Z3_L_FALSE ? ANSWER_IMPOSSIBLE : ANSWER_POSSIBLE;
}
