"""What reports say, however the source was saved; the examples; and the fixes that are suggested for them."""

import os
import pty
import subprocess
from typing import Any

from support import EXAMPLES, GRIDPROOF, LAUNCH, RACY, ROOT, SAFE, FolderTest

ONE_RACE = """__kernel void k(__global int *out)
{
    __local int tile[8][8];
    if (get_local_id(0) == 5)
        tile[3][7] = 1;
    if (get_local_id(0) == 9)
        out[0] = tile[3][7];
}
"""


def places(finding: Any) -> list[tuple[int, int]]:
    return sorted((location["line"], location["column"]) for location in finding["locations"])


class Reports(FolderTest):
    def test_a_race_names_both_threads_and_the_element(self) -> None:
        run = self.gridproof("--local_size=64", "--num_groups=1", "--checks=race", self.write("k.cl", ONE_RACE))
        self.assertRegex(run.out, r"^error\[race\]: data race in `k`: one work-item \w+ `tile\[3\]\[7\]` while another")
        self.assertRegex(run.out, r"\n --> k.cl:(5:9|7:18)\n")
        self.assertIn("5 |         tile[3][7] = 1;\n"
                      "  |         ---------- work-item 5 of work-group 0 writes `tile[3][7]`\n"
                      "...\n"
                      "7 |         out[0] = tile[3][7];\n"
                      "  |                  ---------- work-item 9 of work-group 0 reads `tile[3][7]`\n",
                      run.out.replace("^", "-"))
        self.assertIn("= launch: local size 64, number of groups 1\n", run.out)

    def test_cuda_words_fields_calls_and_arguments(self) -> None:
        self.write("k.cu", "struct Point { int x, y; };\n"
                           "__device__ void put(Point *p) { p->y = threadIdx.x; }\n"
                           "__global__ void k(Point *points, int n) { if (n == 77) put(&points[2]); }\n")
        out = self.gridproof("--blockDim=2", "--gridDim=1", "--kernel-args=k,77", "k.cu").out
        self.assertIn("thread 1 of block 0 writes `points[2].y`", out)
        self.assertIn("line 2 is in `put`, called from `k` at k.cu:3:56", out)
        self.assertIn("= arguments: n = 77", out)

    def test_a_proof_says_what_it_covers_and_assumes(self) -> None:
        out = self.gridproof(*LAUNCH, self.write("k.cl", SAFE)).out
        self.assertTrue(out.startswith("verified: `fill` (k.cl:1)\n"), out)
        self.assertIn("= launch: local size 64, number of groups 2\n", out)
        for text in ("= covered: 1 access and 0 barriers", "= assuming: ", "searched for, but not ruled out"):
            self.assertIn(text, out)
        self.assertEqual(self.gridproof(*LAUNCH, "--silent", "k.cl").out, "")

    def test_a_condition_comes_after_its_fault(self) -> None:
        self.write("k.cl", "__kernel void k(__global int *a, int pitch)\n"
                           "{ a[get_group_id(0) * pitch + get_local_id(0)] = get_global_id(0); }\n")
        run = self.gridproof(*LAUNCH, "k.cl")
        self.assertEqual(run.status, 7)
        self.assertRegex(run.out, r"(?s)^warning\[race\].*\nconditional: `k`.*= safe if: .*pitch")

    def test_one_report_for_one_cause(self) -> None:
        self.write("k.cu", "template <int N> __global__ void k(int *out) {\n"
                           "    __shared__ int s[64];\n"
                           "    s[threadIdx.x] = 1;\n"
                           "    out[threadIdx.x] = s[(threadIdx.x + N) % 64];\n"
                           "    out[threadIdx.x] += s[(threadIdx.x + 7) % 64];\n"
                           "}\n"
                           "template __global__ void k<1>(int *);\n"
                           "template __global__ void k<2>(int *);\n")
        out = self.gridproof("--blockDim=64", "--gridDim=1", "--checks=race", "k.cu").out
        self.assertEqual(out.count("error[race]"), 1, out)
        self.assertIn("= also at: k.cu:5:", out)
        self.assertIn("= likewise: `k<2>`", out)

    def test_one_wrong_guard_is_one_report(self) -> None:
        self.write("k.cl", "__kernel void k(__global float4 *a, __global float4 *b)\n"
                           "{ int i = get_global_id(0); if (i <= 8) a[i] = b[i]; }\n")
        out = self.gridproof(*LAUNCH, "--kernel-arrays=k,128,128", "k.cl").out
        self.assertEqual(out.count("error[bounds]"), 1, out)
        self.assertRegex(out, r"(?s)`[ab]\[8\]`, but `[ab]` has 8 elements.*= also at: k.cl:2:")

    def test_an_unrolled_race_is_one_report(self) -> None:
        self.write("k.cl", "__kernel void k(__global int *a)\n{\n    int i = get_global_id(0);\n"
                           "    a[0] = i;\n    a[1] = i;\n    a[2] = i;\n}\n")
        out = self.gridproof(*LAUNCH, "k.cl").out
        self.assertEqual(out.count("error[race]"), 1, out)
        self.assertRegex(out, r"= also at: k.cl:5:\d+, k.cl:6:")
        self.assertNotIn("= memory:", out)

    def test_many_racing_lines_are_each_named_but_not_each_pair(self) -> None:
        lines = "".join(f"a[(t + {step}) % 64] = t * {step};\n" for step in range(1, 41))
        self.write("k.cl", "__kernel void k(__local int *a) { int t = get_local_id(0);\n" + lines + "}")
        findings = self.gridproof("--format=json", *LAUNCH, "k.cl").report["kernels"][0]["findings"]
        self.assertEqual({place["line"] for finding in findings for place in finding["locations"]}, set(range(2, 42)))
        self.assertLess(len(findings), 80)

    def test_a_place_that_is_listed_is_not_printed_again(self) -> None:
        self.write("k.cu", "__global__ void k(int *a)\n{\n" + "    a[threadIdx.x] = blockIdx.x + clock();\n"
                           "    __syncthreads();\n" * 3 + "}\n")
        out = self.gridproof("--blockDim=4", "--gridDim=2", "k.cu").out
        self.assertEqual(out.count("error[race]"), 1, out)
        self.assertRegex(out, r"= also at: .*k.cu:7:")

    def test_races_on_either_side_of_a_barrier_are_two_reports(self) -> None:
        self.write("k.cu", "__global__ void k(int *a)\n{\n    a[0] = threadIdx.x;\n    __syncthreads();\n"
                           "    a[1] = threadIdx.x;\n}\n")
        self.assertEqual(self.gridproof("--blockDim=64", "--gridDim=1", "k.cu").out.count("error[race]"), 2)

    def test_a_read_that_the_source_does_not_show_is_explained(self) -> None:
        self.write("k.cl", "__kernel void k(__global int2 *v)\n"
                           "{ if (get_global_id(0) == 0) v->x = 7; if (get_global_id(0) == 1) v->y = 8; }\n")
        self.assertIn("reads and writes a whole vector", self.gridproof(*LAUNCH, "k.cl").out)

    def test_a_hand_over_names_its_fences_and_its_counter(self) -> None:
        source = ("__device__ unsigned done;\n"
                  "__global__ void k(int *part, int *out)\n{\n    %s\n"
                  "    part[blockIdx.x] = -5;\n    __threadfence();\n"
                  "    if (atomicAdd(&done, 1) == gridDim.x - 1) {\n        %s\n"
                  "        *out = part[0] + part[1] + part[2];\n    }\n}\n")

        def report(precondition: str, fence: str) -> str:
            return self.gridproof("--blockDim=1", "--gridDim=3", self.write("k.cu", source % (precondition, fence))).out

        self.assertIn("a hand-over takes two fences", report("__requires(done == 0);", ""))
        self.assertIn("`done`", report("", "__threadfence();"))
        self.assertNotIn("[race]", report("__requires(done == 0);", "__threadfence();"))

    def test_a_required_group_size_is_named(self) -> None:
        self.write("k.cl", "__kernel __attribute__((reqd_work_group_size(16, 2, 1))) void k() {}")
        self.assertIn("require groups of (16, 2, 1)", self.gridproof("--local_size=8", "--num_groups=1", "k.cl").err)

    def test_a_warp_operation_counts_only_its_warp(self) -> None:
        self.write("k.cu", "__global__ void k() { if (threadIdx.x < 37) __syncwarp(); __syncthreads(); }")
        self.assertIn("5 of the warp's 32 threads arrive", self.gridproof("--blockDim=64", "--gridDim=1", "k.cu").out)

    def test_error_limit(self) -> None:
        self.write("k.cl", "".join(RACY.replace("shift", f"k{i}") for i in range(3)))
        out = self.gridproof(*LAUNCH, "--checks=race", "--error-limit=1", "k.cl").out
        self.assertEqual((out.count("error[race]"), out.count("defect: ")), (1, 3))
        self.assertIn("hid 2 findings", out)

    def test_the_output_does_not_depend_on_the_jobs(self) -> None:
        source = "".join((SAFE, RACY)[i % 2].replace("void ", f"void k{i}") for i in range(6))
        files = [self.write(f"{name}.cl", source) for name in "abc"]
        runs = [self.gridproof(*LAUNCH, "--fixes=never", jobs, *files) for jobs in ("-j1", "-j2", "-j7")]
        self.assertEqual(runs, [runs[0]] * 3)
        self.assertIn("18 kernels: 9 verified, 9 defect", runs[0].out)

    def on_terminal(self, no_color: str) -> bytes:
        screen, terminal = pty.openpty()
        subprocess.run([GRIDPROOF, *LAUNCH, self.write("k.cl", SAFE)], cwd=self.folder, stdout=terminal,
                       env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color}, check=True)
        os.close(terminal)
        with os.fdopen(screen, "rb", buffering=0) as output:
            return output.read(10000)

    def test_colour_is_for_terminals(self) -> None:
        self.assertIn(b"\033[1;32mverified", self.on_terminal(""))
        self.assertTrue(self.on_terminal("1").startswith(b"verified: "))


class SavedSource(FolderTest):
    def test_encodings_and_line_ends(self) -> None:
        text = RACY.replace("    tile[t]", "    /* é */ tile[t]")
        forms = {"utf-8": text.encode(), "latin-1": text.encode("latin-1"), "bom": text.encode("utf-8-sig"),
                 "crlf": text.replace("\n", "\r\n").encode(), "cr": text.replace("\n", "\r").encode(),
                 "no final newline": text.rstrip().encode()}
        for name, content in forms.items():
            with self.subTest(name):
                run = self.gridproof("--format=json", "--checks=race", *LAUNCH, self.write("k.cl", content))
                self.assertEqual((run.status, places(run.finding)), (6, [(5, 13), (6, 29)]))
                self.assertIn("with this change the kernel is verified", self.gridproof(*LAUNCH, "k.cl").out)

    def test_a_byte_order_mark_takes_no_column(self) -> None:
        text = "__kernel void k(__global int *a) { a[0] = get_local_id(0); }"
        for encoding in ("utf-8", "utf-8-sig"):
            run = self.gridproof("--format=json", *LAUNCH, self.write("k.cl", text.encode(encoding)))
            self.assertEqual(places(run.finding), [(1, 36), (1, 36)])

    def test_utf16_is_named_as_the_cause(self) -> None:
        run = self.gridproof(*LAUNCH, self.write("k.cl", SAFE.encode("utf-16")))
        self.assertEqual(run.status, 2)
        self.assertIn("UTF-16", run.err)

    def test_marks_line_up_under_tabs_and_wide_characters(self) -> None:
        self.write("k.cl", RACY.replace("    tile[t]", "\t/* 表 */\ttile[t]"))
        out = self.gridproof(*LAUNCH, "--checks=race", "k.cl").out.replace("^", "-")
        self.assertIn("5 |     /* 表 */    tile[t] = t;\n  |                 ------- ", out)

    def test_odd_paths(self) -> None:
        for name, shown in [("my kernels/café.cl", None), ("-dash.cl", None), ('q"uo\\te.cl', None), ("@at.cl", None),
                            (os.fsdecode(b"caf\xe9.cl"), "caf\ufffd.cl")]:
            with self.subTest(shown or name):
                run = self.gridproof("--format=json", *LAUNCH, "--", self.write(name, RACY))
                location = run.finding["locations"][0]
                self.assertEqual((run.status, location["file"]), (6, shown or name))
                self.assertIn("tile[", location["source"])

    def test_standard_input(self) -> None:
        run = self.gridproof("--format=json", "--checks=race", *LAUNCH, "-", stdin=RACY)
        self.assertEqual(places(run.finding), [(5, 5), (6, 29)])
        self.assertEqual(run.finding["locations"][0]["file"], "<stdin>")
        self.write("src/body.h", SAFE)
        self.assertEqual(self.gridproof(*LAUNCH, "--stdin-name=src/k.cl", "-", stdin='#include "body.h"').status, 0)
        self.assertEqual(self.gridproof(*LAUNCH, "/dev/stdin", stdin=RACY).status, 6)

    def test_standard_input_with_system_headers(self) -> None:
        source = "#include <vector>\n__global__ void k(int *a) { a[0] = threadIdx.x; }\n"
        for name in ("<stdin>", "k.cu", "gone/k.cu", "/gone/k.cu"):
            with self.subTest(name):
                flags = ["--format=json", f"--stdin-name={name}", *LAUNCH, "-"]
                location = self.gridproof(*flags, stdin=source).finding["locations"][0]
                self.assertEqual((location["file"], location["line"], location["column"]), (name, 2, 29))
                for broken in ("__global__ void misspelt() { oops; }\n", "__global__ void unclosed() {\n"):
                    self.assertRegex(self.gridproof(*flags, stdin=source + broken).err, f"^{name}:3:")

    def test_control_characters_never_reach_the_terminal(self) -> None:
        noise = "\033[2J\x9b\u202e\a"
        racy = self.write(f"{noise}.cl", RACY.replace("= t;", f"= t; // {noise}"))
        broken = self.write(f"b{noise}.cl", f'#error "{noise}"\n')
        for words in ([racy], ["--verbose", racy], [broken], ["--format=json", racy],
                      [f"--{noise}"], [f"missing{noise}.cl"]):
            run = self.gridproof(*LAUNCH, *words)
            self.assertNotEqual(run.status, 0)
            self.assertNotRegex(run.out + run.err, "[\033\x9b\u202e\a]")


def example_flags(request: dict[str, Any]) -> list[str]:
    flags = [f"--{key}={request[key]}" for key in ("local_size", "num_groups") if key in request]
    for key, flag in (("arguments", "--kernel-args"), ("buffer_bytes", "--kernel-arrays")):
        flags += [f"{flag}=*,{name}={value}" for name, value in request.get(key, {}).items()]
    return flags


def edited(source: str, edits: list[dict[str, Any]]) -> str:
    lines = source.split("\n")
    for edit in reversed(edits):
        at = edit["line"] - 1
        lines[at:at + ("remove" in edit)] = [edit["insert"]] if "insert" in edit else []
    return "\n".join(lines)


FRAMES = {  # each has four lines before the code
    "k.cl": "kernel void k()\n{\nlocal int s[64];\nint t = get_local_id(0), v = t;\n%s}\n",
    "k.cu": "__global__ void k()\n{\n__shared__ int s[64];\nint t = threadIdx.x, v = t;\n%s}\n",
    "k.comp": "#version 450\nlayout(local_size_x = 64) in;\nshared int s[64];\n"
              "void main() { int t = int(gl_LocalInvocationID.x), v = t;\n%s}\n",
}
OFF_BY_ONE = """for (int i = 0; i < 4; i++) {
    if (t >= 0 && t <= 32) {
        s[t] = v;
        v += 1;
        s[63 - t] = v + t;
    }
}
"""
TWO_WAYS_TO_MEET = """s[t] = v;
v += 1;
s[t] = v;
v += s[63 - t];
"""
ACROSS_A_MACRO = """s[t] = v;
#define ADD(x) \\
    v += x;
ADD(s[63 - t])
"""
TWO_CALLS = """__device__ int sum(int *s, int v)
{
    s[threadIdx.x] = v;
#pragma unroll

    for (int i = 0; i < 4; i++)
        v += s[i];
    return v;
}
__global__ void k(int *out)
{
    __shared__ int a[64], b[64];
    out[blockIdx.x * 64 + threadIdx.x] = sum(a, sum(b, threadIdx.x));
}
"""


class Examples(FolderTest):
    def test_each_bug_is_found_and_its_fix_is_verified(self) -> None:
        for example in EXAMPLES:
            with self.subTest(example["title"]):
                flags = ["--format=json", *example_flags(example["request"])]
                run = self.gridproof(*flags, str(ROOT / "examples" / example["bug"]))
                self.assertEqual(run.status, 6)
                named = {(finding["rule"], line) for finding in run.report["kernels"][0]["findings"]
                         if finding["confirmed"] for line, _ in places(finding)}
                self.assertIn((example["rule"], example["line"]), named)
                self.assertNotIn("fix", run.report["kernels"][0])
                self.assertEqual(self.gridproof(*flags, str(ROOT / "examples" / example["fixed"])).status, 0)

    def test_each_suggested_fix_is_the_intended_one(self) -> None:
        for example in EXAMPLES:
            with self.subTest(example["title"]):
                bug, fixed = (ROOT / "examples" / example[key] for key in ("bug", "fixed"))
                run = self.gridproof("--format=json", "--fixes=always", *example_flags(example["request"]), str(bug))
                mended = edited(bug.read_text(), run.report["kernels"][0]["fix"]["edits"])
                mended = mended.replace(" | CLK_GLOBAL_MEM_FENCE", "")  # a fix only ever adds a flag
                self.assertEqual(mended.split(), fixed.read_text().split())

    def search(self, name: str, source: str) -> tuple[str | None, int]:
        """The message of the fix, and how often the compiler ran."""
        self.write(name, source)
        run = self.gridproof("--format=json", "--fixes=always", "--verbose", "--local_size=64", "--num_groups=4", name)
        self.assertEqual(run.status, 6)
        commands = [line for line in run.err.splitlines() if "-D__GRIDPROOF__" in line]
        return run.report["kernels"][0].get("fix", {}).get("message"), len(commands)

    def test_only_the_edit_that_mends_is_compiled(self) -> None:
        for name, frame in FRAMES.items():
            with self.subTest(name):
                self.assertEqual(self.search(name, frame % OFF_BY_ONE), ("change `<=` to `<` on line 6", 2))
                self.assertEqual(self.search(name, frame % OFF_BY_ONE.replace("32", "40")), (None, 1))

    def test_a_barrier_goes_into_each_call_of_a_function_and_above_a_pragma(self) -> None:
        self.assertEqual(self.search("k.cu", TWO_CALLS), ("add `__syncthreads();` before line 6", 2))

    def test_a_barrier_goes_into_no_macro(self) -> None:
        self.assertEqual(self.search("k.cu", FRAMES["k.cu"] % ACROSS_A_MACRO),
                         ("add `__syncthreads();` before line 8", 2))

    def test_a_fix_has_no_edit_that_it_can_do_without(self) -> None:
        message, _ = self.search("k.cu", FRAMES["k.cu"] % TWO_WAYS_TO_MEET)
        self.assertEqual(message, "add `__syncthreads();` before line 8")

    def test_no_fix_is_suggested_that_does_not_verify(self) -> None:
        self.write("k.cl", RACY.replace("out[get_global_id(0)]", "out[0]"))
        run = self.gridproof("--format=json", "--fixes=always", *LAUNCH, "k.cl")
        self.assertEqual(run.status, 6)
        self.assertNotIn("fix", run.report["kernels"][0])
