/* The linear solver against brute force, on seeded systems that grow by a few rows at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "prove/linear.h"

enum { VARIABLES = 6, SIDE = 5, POINTS = SIDE * SIDE * SIDE * SIDE * SIDE * SIDE, MOST_ROWS = 40, SEEDS = 600 };

typedef struct {
    Arena arena;
    uint64_t state;
    Range ranges[VARIABLES];
    Row rows[MOST_ROWS];
    uint32_t count;
    Reasons broken[POINTS]; /* at each point, a bit for each row that does not hold there */
} World;

static int draw(World *world, int lo, int hi)
{
    world->state = world->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return lo + (int)((world->state >> 33) % (uint64_t)(hi - lo + 1));
}

static bool holds(const Row *row, const Wide *values)
{
    Wide sum = row->constant;
    for (uint32_t i = 0; i < row->count; i++)
        sum += row->cells[i].coef * values[row->cells[i].variable];
    return row->equality ? sum == 0 : sum >= 0;
}

/* It cuts near the middle of the box, so that the system stays possible for a while and then is barely not. */
static void add_row(World *world, uint32_t variables)
{
    Row *row = &world->rows[world->count];
    *row = (Row){.cells = ARENA_ARRAY(&world->arena, Cell, VARIABLES),
                 .equality = !draw(world, 0, 14),
                 .constant = draw(world, -2, 24),
                 .reasons = (Reasons)1 << world->count++};
    for (uint32_t v = 0; v < variables; v++) {
        int coef = draw(world, 0, 3) ? draw(world, -13, 13) : 0;
        row->constant -= coef * (world->ranges[v].lo + SIDE / 2);
        if (coef)
            row->cells[row->count++] = (Cell){coef, v};
    }
    for (uint32_t point = 0; point < POINTS; point++) {
        Wide values[VARIABLES];
        for (uint32_t v = 0, rest = point; v < VARIABLES; v++, rest /= SIDE)
            values[v] = world->ranges[v].lo + rest % SIDE;
        world->broken[point] |= holds(row, values) ? 0 : row->reasons;
    }
}

static bool can_hold(const World *world, Reasons rows)
{
    for (uint32_t point = 0; point < POINTS; point++)
        if (!(world->broken[point] & rows))
            return true;
    return false;
}

static Answer grow_until_settled(World *world)
{
    const Reduction *reduction = nullptr;
    Answer answer = ANSWER_POSSIBLE;
    while (answer == ANSWER_POSSIBLE && world->count < MOST_ROWS - 4) {
        uint32_t variables = world->count < 3 ? VARIABLES - 2 : VARIABLES;
        for (int more = draw(world, 1, 4); more; more--)
            add_row(world, variables);
        Wide values[VARIABLES];
        Reasons conflict = 0;
        int64_t budget = 2000000;
        answer = linear_solve(&world->arena, (LinearSystem){world->rows, world->count, world->ranges, variables},
                              &reduction, &budget, values, &conflict);
        for (uint32_t i = 0; answer == ANSWER_POSSIBLE && i < world->count; i++)
            assert_true(holds(&world->rows[i], values));
        if (answer == ANSWER_IMPOSSIBLE) {
            assert_int_equal(conflict >> world->count, 0);
            assert_false(can_hold(world, conflict));
        }
    }
    return answer;
}

static void solutions_hold_and_conflicts_suffice(void **state)
{
    (void)state;
    static World world;
    unsigned answers[3] = {};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        world = (World){.state = seed * 977 + 1};
        for (int v = 0; v < VARIABLES; v++) {
            int lo = draw(&world, -6, 3);
            world.ranges[v] = (Range){lo, lo + SIDE - 1};
        }
        answers[grow_until_settled(&world)]++;
        arena_free(&world.arena);
    }
    assert_in_range(answers[ANSWER_IMPOSSIBLE], SEEDS * 3 / 4, SEEDS);
    assert_in_range(answers[ANSWER_UNKNOWN], 0, SEEDS / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(solutions_hold_and_conflicts_suffice)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
