/* What the front end makes of source text: shapes, names and places that a verdict does not show. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "frontend/builtins.h"

static int open_arena(void **state)
{
    *state = test_calloc(1, sizeof(Arena));
    return 0;
}

static int close_arena(void **state)
{
    arena_free(*state);
    test_free(*state);
    return 0;
}

static Unit compile(Arena *arena, const char *path, const char *text)
{
    Language language = path[strlen(path) - 1] == 'u' ? LANGUAGE_CUDA : LANGUAGE_OPENCL;
    return frontend_compile(arena,
                            &(Source){.path = path, .text = text, .text_length = strlen(text), .language = language});
}

static const Kernel *kernel_of(Arena *arena, const char *path, const char *text)
{
    Unit unit = compile(arena, path, text);
    if (unit.status != UNIT_READY)
        fail_msg("%s", unit.diagnostics);
    assert_int_equal(unit.kernels.count, 1);
    return unit.kernels.items[0];
}

static unsigned count_of(const Kernel *kernel, Op op)
{
    unsigned count = 0;
    VEC_EACH (inst, kernel->insts)
        count += inst->op == op;
    return count;
}

static const Inst *only(const Kernel *kernel, Op op)
{
    assert_int_equal(count_of(kernel, op), 1);
    const Inst *inst = kernel->insts.items;
    while (inst->op != op)
        inst++;
    return inst;
}

static void places_survive_how_files_are_saved(void **state)
{
    static const char *const paths[] = {
        "k.cl", "no such folder/caf\xc3\xa9 1.cl", "-k.cl", "a;b/c;\"d.cl", "./k.cl", "/nowhere/k.cl"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const Kernel *kernel = kernel_of(*state, paths[i],
                                         "\xef\xbb\xbfvoid put(global int *a) { *a = 1; }\r\n// caf\xe9\r\n"
                                         "kernel void k(global int *a)\r\n{\r\n\tput(a);\r\n}");
        Loc store = kernel->locs.items[only(kernel, OP_STORE)->loc], call = kernel->locs.items[store.caller];
        assert_string_equal(store.file, paths[i]);
        assert_string_equal(store.function, "put");
        assert_int_equal(store.line * 100 + store.column, 130);
        assert_int_equal(call.line * 100 + call.column, 502);
        assert_int_equal(call.caller, 0);
    }
}

static void places_are_never_in_a_library(void **state)
{
    const Kernel *kernel = kernel_of(
        *state, "k.cu", "#include <algorithm>\n__global__ void k(int *a) {\n  __stcs(a, std::min(+a[1], 4)); }");
    VEC_EACH (loc, kernel->locs)
        assert_string_equal(loc->file, "k.cu");
    assert_int_equal(kernel->locs.items[only(kernel, OP_STORE)->loc].line, 3);
}

static void undefined_behaviour_is_kept(void **state)
{
    const Kernel *kernel =
        kernel_of(*state, "k.cu",
                  "__device__ int forgets(int *a) { a[3] = 1; }\n"
                  "__global__ void k(int *a) { int u, v = a[1]; a[0] = u; *(int *)0 = 1; forgets(a); for (;;); }");
    assert_int_equal(count_of(kernel, OP_LOAD), 1);
    assert_int_equal(count_of(kernel, OP_STORE), 3);
    assert_int_equal(kernel->loops.count, 2);
}

static void continues_make_one_loop_that_tests_first(void **state)
{
    const Kernel *kernel = kernel_of(*state, "k.cl",
                                     "kernel void k(global int *a, int n) { int i = 0; while (i < n && i != 9) {"
                                     " if (a[i++]) continue; if (a[i++]) continue; a[i] = 0; } }");
    assert_int_equal(kernel->loops.count, 2);
    const Block *header = &kernel->blocks.items[kernel->loops.items[1].header];
    assert_int_equal(header->end, END_BRANCH);
    assert_false(loop_contains(&kernel->loops.items[1], header->successors[1]));
}

static void aggregates_become_the_scalars_that_are_used(void **state)
{
    const Kernel *kernel =
        kernel_of(*state, "k.cu",
                  "struct Base { int unused; uint2 size; }; struct Q : Base { short *p[5]; };\n"
                  "template <class T, int N> __global__ void __launch_bounds__(N) k(T, Q q) { *q.p[4] = q.size.y; }\n"
                  "template __global__ void k<float, 256>(float, Q);");
    assert_string_equal(kernel->name, "k");
    assert_string_equal(kernel->instance, "k<float, 256>");
    assert_int_equal(kernel->max_threads, 256);
    assert_int_equal(kernel->params.count, 3);
    const Param *size = &kernel->params.items[1], *pointer = &kernel->params.items[2];
    assert_string_equal(size->name, "q.size.y");
    assert_true(size->is_unsigned);
    assert_string_equal(pointer->name, "q.p[4]");
    assert_int_equal(pointer->offset, 48);
    assert_int_equal(kernel->objects.count, 1);
    assert_int_equal(kernel->objects.items[0].shape->element->scalar, TYPE_I16);
}

static void only_const_variables_have_known_contents(void **state)
{
    const Kernel *kernel =
        kernel_of(*state, "k.cu",
                  "const __constant__ int fixed[2] = {3, 4}; static __constant__ int set[2] = {3, 4};\n"
                  "extern __shared__ int one[]; extern __shared__ float other[];\n"
                  "__global__ void k(int i) { one[i] = fixed[i]; other[i] = set[i]; }");
    assert_int_equal(kernel->objects.count, 3);
    VEC_EACH (object, kernel->objects) {
        assert_int_equal(object->initial != nullptr, strcmp(object->name, "fixed") == 0);
        assert_int_equal(object->read_only, object->space == SPACE_CONSTANT);
        assert_int_equal(object->dynamic, object->space == SPACE_SHARED);
    }
}

static void opencl_has_no_vendor(void **state)
{
    const Kernel *kernel =
        kernel_of(*state, "k.cl",
                  "#if defined cl_intel_subgroups || defined cl_amd_media_ops\n#error\n#endif\n"
                  "inline void meet(int f) { barrier(f); }\n"
                  "kernel __attribute__((reqd_work_group_size(8, 4, 1))) void k() { meet(CLK_LOCAL_MEM_FENCE); }");
    assert_int_equal(only(kernel, OP_BARRIER)->spaces, SPACE_BIT(SPACE_SHARED));
    assert_int_equal(kernel->required_local_size[1], 4);
}

static void functions_without_a_body_are_assumed_or_refused(void **state)
{
    const Kernel *kernel = kernel_of(
        *state, "k.cu", "__device__ int pure(int), log(int *);\n__global__ void k(int *a) { a[0] = pure(1); log(a); }");
    assert_int_equal(count_of(kernel, OP_ANY), 1);
    assert_int_equal(kernel->assumptions.count, 1);
    assert_non_null(strstr(only(kernel, OP_UNSUPPORTED)->name, "`log`"));
}

static void huge_inlining_is_refused(void **state)
{
    const char *text = "int f0(global int *a) { return *a; }\n";
    for (int i = 1; i <= 60; i++)
        text =
            arena_printf(*state, "%sint f%d(global int *a) { return f%d(a) + f%d(a + 1); }\n", text, i, i - 1, i - 1);
    const Kernel *kernel =
        kernel_of(*state, "k.cl", arena_printf(*state, "%skernel void k(global int *a) { *a = f60(a); }", text));
    assert_true(count_of(kernel, OP_UNSUPPORTED) > 0);
}

static void malformed_ptx_is_refused(void **state)
{
    static const char *const texts[] = {
        "add.u32 %0, %1;",
        "add.f32.sat.cc;",
        "ld.u32 %0, %1;",
        "bra nowhere;",
        "a: a: mov.b32 %0, 1;",
        "ld.v4.u32 {%0}, [%1];",
        "mov.b32 %0, unknown;",
        "rem.f32 %0, %1, %1;",
        "sqrt.u32 %0, %1;",
        "add.pred %0, %1, %1;",
        "mov.b32 {%0,%0,%0}, 1;",
        "@ ; [ {",
        "add.mystery.u32 %0, %1, 1;",
        "atom.and.f32 %0, [%1], 1;",
        "cp.async.wait_group %1;",
        ". ;",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *text = arena_printf(
            *state, "__global__ void k(int *a) { asm volatile(\"%s\" : \"=r\"(*a) : \"r\"(a[1])); }", texts[i]);
        if (!count_of(kernel_of(*state, "k.cu", text), OP_UNSUPPORTED))
            fail_msg("`%s` was accepted", texts[i]);
    }
}

static const char *argument_for(char code, char generic)
{
    static const char codes[] = "bcstijlmxyfdW";
    static const char *const types[] = {"bool", "char",          "short",     "unsigned short",     "int",   "unsigned",
                                        "long", "unsigned long", "long long", "unsigned long long", "float", "double",
                                        "int"};
    return code == 'v' ? "char" : types[strchr(codes, code == 'T' || code == 'F' ? generic : code) - codes];
}

/* A statement that calls the first name of a row, with the first of its overloads. */
static const char *call_of(Arena *arena, const Builtin *row)
{
    char generic = strchr(row->overloads, '=') ? row->overloads[0] : 'f';
    const char *call = arena_printf(arena, "%.*s(", (int)strcspn(row->names, " "), row->names), *separator = "";
    for (const char *code = strchr(row->overloads, ':') + 1; *code > ' '; code++, separator = ", ") {
        bool is_pointer = *code == 'P';
        code += strspn(code, "PK");
        call = arena_printf(arena, is_pointer ? "%s%s(%s *)p" : "%s%s(%s)3", call, separator,
                            argument_for(*code, generic));
    }
    return arena_printf(arena, "if (*(int *)p) %s);\n", call);
}

static void every_declared_cuda_builtin_lowers(void **state)
{
    const char *text = "__global__ void k(void *p) {\n";
    for (const Builtin *const *table = (const Builtin *const[]){CUDA_BUILTINS, MATH_BUILTINS, nullptr}; *table; table++)
        for (const Builtin *row = *table; row->names; row++)
            if (row->overloads)
                text = arena_printf(*state, "%s%s", text, call_of(*state, row));
    const Kernel *kernel = kernel_of(*state, "k.cu", arena_printf(*state, "%s}", text));
    assert_int_equal(count_of(kernel, OP_UNSUPPORTED), 0);
    assert_int_equal(kernel->assumptions.count, 0);
}

static void errors_name_the_users_file(void **state)
{
    Unit unit = compile(*state, "broken.cu", "\n__global__ void k() { nonsense(); }");
    assert_int_equal(unit.status, UNIT_DOES_NOT_COMPILE);
    assert_non_null(strstr(unit.diagnostics, "broken.cu:2:23: error"));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_arena, close_arena)
    const struct CMUnitTest tests[] = {
        TEST(places_survive_how_files_are_saved),
        TEST(places_are_never_in_a_library),
        TEST(undefined_behaviour_is_kept),
        TEST(continues_make_one_loop_that_tests_first),
        TEST(aggregates_become_the_scalars_that_are_used),
        TEST(only_const_variables_have_known_contents),
        TEST(opencl_has_no_vendor),
        TEST(functions_without_a_body_are_assumed_or_refused),
        TEST(huge_inlining_is_refused),
        TEST(malformed_ptx_is_refused),
        TEST(every_declared_cuda_builtin_lowers),
        TEST(errors_name_the_users_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
