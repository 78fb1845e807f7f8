#include "frontend/switch.h"

#include <stdlib.h>

enum { MOST_CASES_IN_TURN = 64 };

static ValueId compare(const Switch *choice, Op op, const Case *with)
{
    Builder *builder = choice->builder;
    return build_binary(builder, op, choice->selector,
                        build_const(builder, build_type(builder, choice->selector), with->bits));
}

/* A constant selector has one edge, so the other cases are never lowered. */
static void test_in_turn(const Switch *choice, const Case *cases, uint32_t count)
{
    Builder *builder = choice->builder;
    for (const Case *next = cases; next < cases + count; next++) {
        ValueId equal = compare(choice, OP_EQ, next);
        uint64_t taken;
        if (!build_is_const(builder, equal, &taken)) {
            BlockId rest = build_block(builder);
            build_branch(builder, equal, choice->edge_to(choice->context, next->target), rest);
            build_enter(builder, rest);
        } else if (taken) {
            build_jump(builder, choice->edge_to(choice->context, next->target));
            return;
        }
    }
    build_jump(builder, choice->edge_to(choice->context, choice->otherwise));
}

/* In one chain of tests, the guard of each case would name all those before it. The cases are sorted. */
static void test_by_halves(const Switch *choice, const Case *cases, uint32_t count)
{
    if (count <= MOST_CASES_IN_TURN) {
        test_in_turn(choice, cases, count);
        return;
    }
    Builder *builder = choice->builder;
    uint32_t half = count / 2;
    BlockId lower = build_block(builder), upper = build_block(builder);
    build_branch(builder, compare(choice, OP_ULT, &cases[half]), lower, upper);
    build_enter(builder, lower);
    test_by_halves(choice, cases, half);
    build_enter(builder, upper);
    test_by_halves(choice, cases + half, count - half);
}

static int by_bits(const void *first, const void *second)
{
    const Case *a = first, *b = second;
    return (a->bits > b->bits) - (a->bits < b->bits);
}

void switch_lower(const Switch *choice, Case *cases, uint32_t count)
{
    uint64_t selected;
    bool is_split = count > MOST_CASES_IN_TURN && !build_is_const(choice->builder, choice->selector, &selected);
    if (is_split)
        qsort(cases, count, sizeof(Case), by_bits);
    (is_split ? test_by_halves : test_in_turn)(choice, cases, count);
}
