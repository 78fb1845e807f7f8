/* Names of elements, users' bytes as text, and witnesses that read back. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/text.h"
#include "emulate/emulate.h"
#include "report/element.h"
#include "report/witness.h"
#include "report/words.h"

static void elements_are_named_as_in_the_source(void **state)
{
    (void)state;
    Arena arena = {};
    Shape number = {.bytes = 4, .scalar = TYPE_I32}, point = {.bytes = 8};
    VEC_PUSH(&arena, point.fields, (Field){"x", 0, &number});
    VEC_PUSH(&arena, point.fields, (Field){"y", 4, &number});
    Shape row = {.bytes = 80, .element = &point}, rows = {.bytes = 320, .element = &row};
    Object tile = {.name = "tile", .shape = &rows}, raw = {.name = "raw"};
    assert_string_equal(element_at(&arena, &tile, 3 * 80 + 7 * 8 + 4, 4).name, "tile[3][7].y");
    assert_string_equal(element_at(&arena, &tile, 8, 8).name, "tile[0][1]");
    assert_string_equal(element_at(&arena, &tile, 320, 4).name, "tile[4][0].x");
    assert_string_equal(element_at(&arena, &tile, -4, 4).name, "tile[-1][9].y");
    assert_string_equal(element_at(&arena, &tile, 1, 1).name, "tile[0][0].x + 1 byte");
    assert_string_equal(element_at(&arena, &raw, -12, 4).name, "raw - 12 bytes");
    assert_string_equal(element_extent(&arena, &tile, 320), "4 x 10 elements");
    assert_string_equal(element_extent(&arena, &tile, 321), "321 bytes");
    arena_free(&arena);
}

static void values_are_written_as_in_the_source(void **state)
{
    (void)state;
    Arena arena = {};
    assert_string_equal(words_value(&arena, TYPE_I8, false, 0xFF), "-1");
    assert_string_equal(words_value(&arena, TYPE_I64, true, UINT64_MAX), "18446744073709551615");
    assert_string_equal(words_value(&arena, TYPE_F16, false, 0xBE00), "-1.5");
    assert_string_equal(words_value(&arena, TYPE_BF16, false, 0x3FC0), "1.5");
    assert_string_equal(words_value(&arena, TYPE_F32, false, 0x3FC00000), "1.5");
    arena_free(&arena);
}

static void any_bytes_become_valid_utf8(void **state)
{
    (void)state;
    Arena arena = {};
    assert_string_equal(text_to_utf8(&arena, "caf\xE9 \xF0\x9F\x98\x80", 9), "caf\xEF\xBF\xBD \xF0\x9F\x98\x80");
    for (unsigned first = 0x80; first < 256; first++)
        for (unsigned second = 0; second < 256; second++) {
            const char bytes[] = {(char)first, (char)second, (char)0x80, (char)0xBF};
            const char *valid = text_to_utf8(&arena, bytes, sizeof bytes);
            json_t *string = json_string(valid);
            assert_non_null(string);
            assert_int_equal(text_count(valid, strlen(valid)), text_count(bytes, sizeof bytes));
            json_decref(string);
        }
    arena_free(&arena);
}

static const char racy[] = "__kernel void k(__global int *a, __global const int *key, int n)\n"
                           "{ if (key[3] == KEY && n == -7) a[2] = get_local_id(0); }\n";

static const Kernel *compile(Arena *arena, Source *source)
{
    source->text = racy;
    source->text_length = strlen(racy);
    Unit unit = frontend_compile(arena, source);
    assert_int_equal(unit.kernels.count, 1);
    return unit.kernels.items[0];
}

static void a_witness_reads_back_and_repeats_its_fault(void **state)
{
    (void)state;
    Arena arena = {};
    Source source = {.path = "k.cl", .pointer_bits = 64}, read_source;
    VEC_PUSH(&arena, source.compiler_flags, "-DKEY=12345");
    const Kernel *kernel = compile(&arena, &source);
    Problem problem = {.semantics = {.rules = RULE_BIT(RULE_RACE)}, .local_size = {{8}, 1}, .num_groups = {{2}, 1}};
    Outcome outcome = verify_kernel(&arena, kernel, &problem);
    assert_true(outcome.findings.count && outcome.findings.items[0].confirmed);
    json_t *witness = witness_json(&arena, &source, kernel, &problem.semantics, &outcome.findings.items[0]);

    const char *instance;
    RunOptions options = {.budget = 100000};
    Finding finding;
    assert_null(witness_read_source(&arena, witness, &read_source, &instance, &options.semantics));
    assert_string_equal(instance, "k");
    kernel = compile(&arena, &read_source);
    assert_null(witness_read_finding(&arena, witness, kernel, &finding));
    json_t *again = witness_json(&arena, &read_source, kernel, &options.semantics, &finding);
    assert_true(json_equal(witness, again));
    Run run = emulate(&arena, kernel, &finding.input, &options);
    assert_true(run.faults.count && run.faults.items[0].rule == RULE_RACE && run.faults.items[0].offset == 8);

    json_put(json_array_get(json_object_get(again, "threads"), 0), "instruction", json_integer(1 << 20));
    assert_null(witness_read_finding(&arena, again, kernel, &finding));
    assert_int_equal(finding.fault.parties[0].inst, 0);
    json_put(json_array_get(json_object_get(again, "threads"), 0), "instruction", json_integer(-1));

    assert_string_equal(witness_read_finding(&arena, again, kernel, &finding),
                        "the witness has no valid `instruction`");
    json_object_del(again, "launch");
    assert_string_equal(witness_read_finding(&arena, again, kernel, &finding), "the witness has no valid `launch`");
    json_decref(again);
    json_decref(witness);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_are_named_as_in_the_source),
        cmocka_unit_test(values_are_written_as_in_the_source),
        cmocka_unit_test(any_bytes_become_valid_utf8),
        cmocka_unit_test(a_witness_reads_back_and_repeats_its_fault),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
