/* Conjunctions of every depth of tree, against the sets that they stand for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/table.h"
#include "term/term.h"

enum { ATOMS = 1200, ROUNDS = 60 };

typedef struct {
    Arena arena;
    Terms terms;
    Term atoms[ATOMS];
} World;

typedef struct {
    bool has[ATOMS];
} Set;

static void world_init(World *world)
{
    terms_init(&world->terms, &world->arena);
    Term x = term_variable(&world->terms, (Symbol){.name = "x", .range = {-1, ATOMS}});
    for (int i = 0; i < ATOMS; i++)
        world->atoms[i] = (i % 97 == 70 ? term_le : term_ne)(&world->terms, x, term_const(&world->terms, i));
}

static Term all_at_once(World *world, const Set *set)
{
    Term parts[ATOMS];
    uint32_t count = 0;
    for (int i = ATOMS; i-- > 0;)
        if (set->has[i])
            parts[count++] = world->atoms[i];
    return term_all(&world->terms, parts, count);
}

static void assert_lists(World *world, Term formula, const Set *set)
{
    uint32_t count = 0, bound = term_next_bound(formula, 0);
    for (int i = 0; i < ATOMS; i++) {
        if (!set->has[i])
            continue;
        assert_ptr_equal(term_conjunct(formula, count), world->atoms[i]);
        assert_int_equal(bound == count, world->atoms[i]->kind == TERM_GE);
        count++;
        bound = bound < count ? term_next_bound(formula, count) : bound;
    }
    assert_int_equal(term_conjunct_count(formula), count);
    assert_int_equal(bound, count);
    assert_ptr_equal(formula, all_at_once(world, set));
}

static void a_list_is_one_term_however_it_grew(void **state)
{
    (void)state;
    World world = {};
    world_init(&world);
    for (int stride = 1; stride <= 7; stride += 6) {
        Set set = {};
        Term guard = world.terms.truth;
        for (int i = 0; i < ATOMS; i++) {
            Term atom = world.atoms[i * stride % ATOMS];
            set.has[i * stride % ATOMS] = true;
            guard = term_and(&world.terms, guard, atom);
            assert_lists(&world, guard, &set);
            assert_ptr_equal(term_and(&world.terms, guard, world.atoms[0]), guard);
            assert_ptr_equal(term_and(&world.terms, guard, term_not(&world.terms, atom)), world.terms.falsity);
        }
    }
    arena_free(&world.arena);
}

static void operations_are_those_of_sets(void **state)
{
    (void)state;
    World world = {};
    world_init(&world);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t alike = mix_pair(round, 1) % ATOMS >> round % 6,
                 end = alike + (mix_pair(round, 2) % ATOMS >> round % 10);
        Set a = {}, b = {}, both = {}, either = {}, beyond = {};
        bool includes = true;
        for (uint64_t i = 0; i < ATOMS && i < end; i++) {
            a.has[i] = i < alike || mix_pair(round, i) & 1;
            b.has[i] = round % 4 == 3 ? i >= alike : i < alike || ((mix_pair(round, i) & 2) && (a.has[i] || round % 4));
            both.has[i] = a.has[i] && b.has[i];
            either.has[i] = a.has[i] || b.has[i];
            beyond.has[i] = a.has[i] && !b.has[i];
            includes &= a.has[i] || !b.has[i];
        }
        Term first = all_at_once(&world, &a), second = all_at_once(&world, &b);
        assert_lists(&world, term_common_conjuncts(&world.terms, first, second), &both);
        assert_lists(&world, term_and(&world.terms, first, second), &either);
        assert_lists(&world, term_conjuncts_beyond(&world.terms, first, second), &beyond);
        assert_int_equal(term_includes(first, second), includes);
    }
    arena_free(&world.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_is_one_term_however_it_grew),
        cmocka_unit_test(operations_are_those_of_sets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
