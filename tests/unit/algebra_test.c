/* The term constructors, the index algebra and the Z3 encoding, each against brute force on seeded formulas. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "prove/smt.h"

enum { VARIABLES = 4, MOST_POINTS = 8 * 8 * 8 * 8, ALLOWANCE = 2000000 };

/* A term, and its value at every point, computed without the constructors. */
typedef struct {
    Term term;
    Wide *values;
} Sample;

typedef struct {
    Arena arena;
    Terms terms;
    uint64_t state;
    unsigned kinds; /* how many of the operations may be drawn */
    uint32_t points;
    Sample variables[VARIABLES];
} World;

enum { LINEAR_KINDS = 8, ARITHMETIC_KINDS = 11, ALL_KINDS = 19 };

static int draw(World *world, int lo, int hi)
{
    world->state = world->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return lo + (int)((world->state >> 33) % (uint64_t)(hi - lo + 1));
}

static Sample blank(World *world, Term term)
{
    return (Sample){term, ARENA_ARRAY(&world->arena, Wide, MOST_POINTS)};
}

static void world_init(World *world, uint64_t seed, unsigned kinds)
{
    *world = (World){.state = seed * 977 + 1, .kinds = kinds, .points = 1};
    terms_init(&world->terms, &world->arena);
    for (int v = 0; v < VARIABLES; v++) {
        int lo = draw(world, 0, 1) ? 0 : draw(world, -5, 3), size = draw(world, 2, 8);
        Symbol symbol = {.name = (const char *[]){"a", "b", "c", "d"}[v],
                         .range = {lo, lo + size - 1},
                         .traits = v > 1 ? TRAIT_THREAD : 0};
        world->variables[v] = blank(world, term_variable(&world->terms, symbol));
        for (uint32_t p = 0; p < MOST_POINTS; p++)
            world->variables[v].values[p] = lo + (int)(p / world->points % (uint32_t)size);
        world->points *= (uint32_t)size;
    }
}

static Wide floor_div(Wide a, Wide b)
{
    return b > 0 ? (a - ((a % b) + b) % b) / b : 0;
}

static Sample formula(World *world, int depth);

static Sample integer(World *world, int depth)
{
    if (!depth)
        return world->variables[draw(world, 0, VARIABLES - 1)];
    Terms *terms = &world->terms;
    Sample a = integer(world, draw(world, 0, depth - 1)), b = integer(world, draw(world, 0, depth - 1));
    int kind = draw(world, 0, (int)world->kinds - 1), k = draw(world, -9, 17),
        m = draw(world, 0, 1) ? 1 << draw(world, 1, 4) : draw(world, 2, 12);
    Sample test = kind == 5 || kind == 18 ? formula(world, 0) : a, result = blank(world, nullptr);
#define CASE(number, built, computed)                  \
    case number:                                       \
        result.term = built;                           \
        for (uint32_t p = 0; p < world->points; p++) { \
            Wide x = a.values[p], y = b.values[p];     \
            (void)y;                                   \
            result.values[p] = computed;               \
        }                                              \
        break;
    switch (kind) {
        CASE(0, term_add_scaled(terms, a.term, k, b.term), x + k * y)
        CASE(1, term_plus(terms, term_scale(terms, a.term, m), k), m * x + k)
        CASE(2, term_sub(terms, a.term, b.term), x - y)
        CASE(3, term_div_by(terms, a.term, m), floor_div(x, m))
        CASE(4, term_mod_by(terms, a.term, m), x - m * floor_div(x, m))
        CASE(5, term_ite(terms, test.term, a.term, term_const(terms, k)), test.values[p] ? x : k)
        CASE(6, term_min(terms, a.term, b.term), x < y ? x : y)
        CASE(7, term_wrap(terms, a.term, range_of_bits(4, false)), ((x + 8) & 15) - 8)
        CASE(8, term_mul(terms, a.term, b.term), x * y)
        CASE(9, term_div(terms, a.term, b.term), floor_div(x, y))
        CASE(10, term_mod(terms, a.term, b.term), x - y * floor_div(x, y))
        CASE(11, term_bitand(terms, a.term, term_const(terms, k)), x & k)
        CASE(12, term_bitxor(terms, a.term, term_const(terms, k)), x ^ k)
        CASE(13, term_bitor(terms, a.term, term_const(terms, k)), x | k)
        CASE(14, term_bitand(terms, a.term, b.term), x & y)
        CASE(15, term_bitxor(terms, a.term, b.term), x ^ y)
        CASE(16, term_bitor(terms, a.term, b.term), x | y)
        CASE(17, term_pow2(terms, term_mod_by(terms, a.term, 4)), (Wide)1 << (x & 3))
        CASE(18,
             term_ite(terms, test.term, term_add_scaled(terms, a.term, m, b.term),
                      term_plus(terms, a.term, (Wide)m * k)),
             x + m * (test.values[p] ? y : k))
    default: fail();
    }
#undef CASE
    return result;
}

static Sample formula(World *world, int depth)
{
    Terms *terms = &world->terms;
    int kind = draw(world, depth ? 3 : 0, depth ? 6 : 2);
    Sample a = depth ? formula(world, depth - 1) : integer(world, draw(world, 0, 3));
    Sample b = depth ? formula(world, depth - 1) : integer(world, draw(world, 0, 2));
    Term (*const BUILDERS[])(Terms *, Term, Term) = {term_le,  term_eq, term_ne,     term_and,
                                                     term_and, term_or, term_implies};
    Sample result = blank(world, BUILDERS[kind](terms, a.term, b.term));
    for (uint32_t p = 0; p < world->points; p++) {
        Wide x = a.values[p], y = b.values[p];
        result.values[p] = (bool[]){x <= y, x == y, x != y, x && y, x && y, x || y, !x || y}[kind];
    }
    return result;
}

static void constructors_keep_values_and_ranges(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        World world;
        world_init(&world, seed, ALL_KINDS);
        Sample sample = seed % 3 ? integer(&world, 4) : formula(&world, 1);
        for (uint32_t p = 0; p < world.points; p += 7) {
            Model model = {.terms = &world.terms, .arena = &world.arena};
            for (int v = 0; v < VARIABLES; v++)
                model_bind(&model, world.variables[v].term, world.variables[v].values[p]);
            Wide value = sample.values[p];
            if (model_value(&model, sample.term) != value ||
                (!term_is_formula(sample.term) && !range_within((Range){value, value}, sample.term->range)))
                fail_msg("seed %d: %s", (int)seed, term_text(&world.arena, sample.term));
        }
        arena_free(&world.arena);
    }
}

/* Returns whether the decider answered. */
static bool agrees_with_brute_force(uint64_t seed, unsigned kinds, Smt *smt)
{
    World world;
    world_init(&world, seed, kinds);
    Sample parts[] = {formula(&world, 0), formula(&world, 1), formula(&world, 0), formula(&world, (int)(seed % 3))};
    Model model = {.terms = &world.terms, .arena = &world.arena};
    Query query = {.terms = &world.terms, .model = &model};
    bool possible = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        VEC_PUSH(&world.arena, query.formulas, parts[i].term);
    for (uint32_t p = 0; p < world.points; p++)
        possible |= parts[0].values[p] && parts[1].values[p] && parts[2].values[p] && parts[3].values[p];
    int64_t budget = ALLOWANCE;
    Answer answer = smt ? smt_solve(smt, &query, ALLOWANCE / 20, &budget) : algebra_solve(&query, &budget);
    Term all = term_all(&world.terms, query.formulas.items, query.formulas.count);
    if (answer == (possible ? ANSWER_IMPOSSIBLE : ANSWER_POSSIBLE) ||
        (answer == ANSWER_POSSIBLE && !model_value(&model, all)))
        fail_msg("seed %d: %s", (int)seed, term_text(&world.arena, all));
    arena_free(&world.arena);
    return answer != ANSWER_UNKNOWN;
}

static void check_seeds(unsigned kinds, Smt *smt, unsigned seeds, unsigned least_percent)
{
    unsigned answered = 0;
    for (uint64_t seed = 0; seed < seeds; seed++)
        answered += agrees_with_brute_force(seed, kinds, smt);
    assert_in_range(answered, seeds * least_percent / 100, seeds);
}

static void algebra_decides_linear_formulas(void **state)
{
    (void)state;
    check_seeds(LINEAR_KINDS, nullptr, 3000, 99);
}

static void algebra_decides_products_and_bits(void **state)
{
    (void)state;
    check_seeds(ARITHMETIC_KINDS, nullptr, 2000, 97);
    check_seeds(ALL_KINDS, nullptr, 2000, 97);
}

static void z3_gets_the_same_meaning(void **state)
{
    (void)state;
    Smt smt = {};
    check_seeds(ALL_KINDS, &smt, 150, 80);
    smt_close(&smt);
}

/* Two different points of a box with free sides have different row-major offsets, but only if each is in its box. */
static Answer offsets_can_meet(int dimensions, int slack)
{
    Arena arena = {};
    Terms all, *terms = &all;
    terms_init(terms, &arena);
    Query query = {.terms = terms, .model = &(Model){.terms = terms, .arena = &arena}};
    Term gap = terms->zero, differ = terms->falsity;
    VEC_PUSH(&arena, query.formulas, nullptr);
    for (int d = 0; d < dimensions; d++) {
        Term side = term_variable(terms, (Symbol){.name = "side", .range = {INT32_MIN, INT32_MAX}}), at[2];
        for (int i = 0; i < 2; i++) {
            at[i] = term_variable(terms, (Symbol){.name = "at", .range = {0, INT32_MAX}, .traits = TRAIT_THREAD});
            VEC_PUSH(&arena, query.formulas, term_lt(terms, at[i], term_plus(terms, side, slack)));
        }
        gap = term_add(terms, term_mul(terms, gap, side), term_sub(terms, at[0], at[1]));
        differ = term_or(terms, differ, term_ne(terms, at[0], at[1]));
    }
    query.formulas.items[0] = term_is_zero(terms, gap);
    VEC_PUSH(&arena, query.formulas, differ);
    int64_t budget = ALLOWANCE;
    Answer answer = algebra_solve(&query, &budget);
    arena_free(&arena);
    return answer;
}

static void algebra_splits_offsets_into_digits(void **state)
{
    (void)state;
    for (int dimensions = 2; dimensions <= 5; dimensions++) {
        assert_int_equal(offsets_can_meet(dimensions, 0), ANSWER_IMPOSSIBLE);
        assert_int_equal(offsets_can_meet(dimensions, 1), ANSWER_POSSIBLE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constructors_keep_values_and_ranges), cmocka_unit_test(algebra_decides_linear_formulas),
        cmocka_unit_test(algebra_decides_products_and_bits),   cmocka_unit_test(z3_gets_the_same_meaning),
        cmocka_unit_test(algebra_splits_offsets_into_digits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
