/* Random programs, with any control flow and overlapping accesses to one private object, must mean the same after
 * the builder has promoted, folded and reshaped them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "emulate/emulate.h"
#include "ir/build.h"

enum { PROGRAMS = 3000, MOST_BLOCKS = 12, STEPS = 3, STATE_BYTES = 16, FUEL = 60 };

/* state[to] = state[from] op constant, on `bytes` bytes; or, if `copies`, a memmove of `bytes` + 1. */
typedef struct {
    unsigned to, from, bytes;
    bool copies, multiplies;
    uint32_t constant;
} Step;

/* A block runs its steps, burns fuel if it `burns`, and branches on one bit. Only a block that burns goes backward. */
typedef struct {
    Step steps[STEPS];
    bool burns;
    unsigned tested_byte, targets[2];
} Piece;

typedef struct {
    Piece pieces[MOST_BLOCKS];
    unsigned count;
    uint64_t input;
} Program;

static unsigned below(uint64_t *seed, unsigned limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (unsigned)(*seed >> 33) % limit;
}

static Program random_program(uint64_t seed)
{
    Program program = {.count = 2 + below(&seed, MOST_BLOCKS - 1), .input = seed};
    for (unsigned i = 0; i < program.count; i++) {
        Piece *piece = &program.pieces[i];
        for (Step *step = piece->steps; step < piece->steps + STEPS; step++) {
            step->bytes = 1U << below(&seed, 4);
            step->to = below(&seed, STATE_BYTES - step->bytes);
            step->from = below(&seed, STATE_BYTES - step->bytes);
            step->copies = below(&seed, 5) == 0;
            step->multiplies = below(&seed, 2);
            step->constant = below(&seed, 4) ? below(&seed, 1000) : 0;
        }
        piece->burns = below(&seed, 2);
        piece->tested_byte = below(&seed, STATE_BYTES);
        for (unsigned side = 0; side < 2; side++)
            piece->targets[side] = piece->burns ? below(&seed, program.count) : i + 1 + below(&seed, program.count - i);
    }
    return program;
}

static uint64_t interpret(const Program *program)
{
    uint64_t words[2] = {program->input, 12345};
    uint8_t *state = (uint8_t *)words;
    for (unsigned at = 0, fuel = FUEL; at < program->count;) {
        const Piece *piece = &program->pieces[at];
        for (const Step *step = piece->steps; step < piece->steps + STEPS; step++) {
            uint64_t value = 0;
            memcpy(&value, state + step->from, step->bytes);
            value = step->multiplies ? value * step->constant : value + step->constant;
            memmove(state + step->to, step->copies ? state + step->from : (uint8_t *)&value,
                    step->bytes + step->copies);
        }
        at = piece->burns && --fuel == 0 ? program->count : piece->targets[!(state[piece->tested_byte] & 1)];
    }
    return words[0] * 3 + words[1];
}

static void emit_step(Builder *builder, ValueId state, const Step *step)
{
    ValueId to = build_offset(builder, state, step->to), from = build_offset(builder, state, step->from);
    Type type = integer_type(8 * step->bytes);
    if (step->copies) {
        build_inst(builder, (Inst){.op = OP_COPY, .args = {to, from, build_const(builder, TYPE_I64, step->bytes + 1)}});
        return;
    }
    ValueId value = build_load(builder, type, from);
    build_store(
        builder, to,
        build_binary(builder, step->multiplies ? OP_MUL : OP_ADD, value, build_const(builder, type, step->constant)));
}

/* The last assertion fails exactly if the result is the expected one. */
static void emit_program(Builder *builder, const Program *program, uint64_t expected)
{
    ValueId state = build_address(
        builder, build_object(builder, (Object){.name = "state", .sized = true, .bytes = STATE_BYTES}, nullptr));
    ValueId second = build_offset(builder, state, 8), fuel = build_variable(builder, TYPE_I32);
    build_store(builder, state, build_param(builder, (Param){.name = "input", .type = TYPE_I64}));
    build_store(builder, second, build_const(builder, TYPE_I64, 12345));
    build_store(builder, fuel, build_const(builder, TYPE_I32, FUEL));
    BlockId blocks[MOST_BLOCKS + 1] = {};
    for (unsigned i = 0; i <= program->count; i++)
        blocks[i] = build_block(builder);
    build_jump(builder, blocks[0]);
    for (unsigned i = 0; i < program->count; i++) {
        const Piece *piece = &program->pieces[i];
        build_enter(builder, blocks[i]);
        for (const Step *step = piece->steps; step < piece->steps + STEPS; step++)
            emit_step(builder, state, step);
        ValueId bit = build_extract(
            builder, build_load(builder, TYPE_I8, build_offset(builder, state, piece->tested_byte)), 0, TYPE_I1);
        if (piece->burns) {
            BlockId rest = build_block(builder);
            ValueId left =
                build_binary(builder, OP_SUB, build_load(builder, TYPE_I32, fuel), build_const(builder, TYPE_I32, 1));
            build_store(builder, fuel, left);
            build_branch(builder, build_binary(builder, OP_EQ, left, build_const(builder, TYPE_I32, 0)),
                         blocks[program->count], rest);
            build_enter(builder, rest);
        }
        build_branch(builder, bit, blocks[piece->targets[0]], blocks[piece->targets[1]]);
    }
    build_enter(builder, blocks[program->count]);
    ValueId tripled =
        build_binary(builder, OP_MUL, build_load(builder, TYPE_I64, state), build_const(builder, TYPE_I64, 3));
    ValueId result = build_binary(builder, OP_ADD, tripled, build_load(builder, TYPE_I64, second));
    ValueId differs = build_binary(builder, OP_NE, result, build_const(builder, TYPE_I64, expected));
    build_inst(builder, (Inst){.op = OP_ASSERT, .name = "assertion", .args = {differs}});
    build_end(builder, END_RETURN);
}

static void random_programs_keep_their_meaning(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        Arena arena = {};
        Program program = random_program(seed);
        Kernel kernel = {.name = "random", .instance = "random", .pointer_bytes = 8};
        VEC_PUSH(&arena, kernel.arguments, ARGUMENT_SCALAR);
        Builder *builder = build_start(&arena, &arena, &kernel, (Loc){.file = "random"});
        emit_program(builder, &program, interpret(&program));
        build_finish(builder);
        const char *fault = ir_check(&arena, &kernel);
        if (fault)
            fail_msg("seed %llu: %s", (unsigned long long)seed, fault);
        assert_int_equal(kernel.objects.count, 0);
        Input input = {.launch = {{1, 1, 1}, {1, 1, 1}, {}, 1, 32}, .params = &program.input};
        Run run = emulate(&arena, &kernel, &input,
                          &(RunOptions){.semantics.rules = RULE_BIT(RULE_ASSERTION), .budget = 1000000});
        if (run.end != RUN_FINISHED || run.faults.count != 1)
            fail_msg("seed %llu computes something else", (unsigned long long)seed);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_keep_their_meaning)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
