"""Options and bad input: each mistake gets one clear message and its exit status."""

import json
import re
from typing import Any

from support import LAUNCH, RACY, ROOT, SAFE, FolderTest

STRIDED = """__kernel void strided(__global int *a, int stride, float scale)
{
    a[get_global_id(0) * stride] = get_global_id(0) * scale;
}
"""


class BadInput(FolderTest):
    def test_bad_options(self) -> None:
        self.write("k.cl", STRIDED)
        for flags, message in [
            ("--frobnicate", "unknown option --frobnicate"),
            ("--locl_size=4", "did you mean --local_size?"),
            ("--blockdim=4", "did you mean --blockDim?"),
            ("--only", "--only is ambiguous"),
            ("--port=80", "does not apply"),
            ("--silent=1", "takes no value"),
            ("--local_size=", "needs a value"),
            ("--local_size=0", "at least 1"),
            ("--local_size=[4,0]", "at least 1"),
            ("--local_size=-4", "expected one to three sizes"),
            ("--local_size=4x4", "expected one to three sizes"),
            ("--local_size=[4,4", "expected one to three sizes"),
            ("--local_size=4,,4", "expected one to three sizes"),
            ("--local_size=99999999999999999999999", "expected one to three sizes"),
            ("--local_size=1,2,3,4", "at most three dimensions"),
            ("--local_size=64 --global_size=100", "not a multiple of the local size"),
            ("--local_size=8,8 --global_size=64", "has 2 dimensions"),
            ("--num_groups=2 --global_size=64", "not both"),
            ("--num_groups=2 --global_offset=1,1", "global offset has 2 dimensions"),
            ("--checks=races", "`races` is not one of race, divergence"),
            ("--checks=race --only-divergence", "nothing to check"),
            ("--format=xml", "not one of text, json"),
            ("--pointer-bitwidth=16", "not one of 32, 64"),
            ("--timeout=soon", "expected seconds"),
            ("-j0", "from 1 to"),
            ("--opencl --cuda", "already OpenCL"),
            ("--verify --findbugs", "contradicts"),
            ("--list-intercepted", "need --json"),
            ("--json --local_size=4", "the launch file gives the sizes"),
            ("--kernel=stride", "no such kernel; there is strided"),
            ("--kernel-args=stride,1,2", "no such kernel"),
            ("--kernel-args=strided,1", "it has 2 scalar arguments, but 1 is given"),
            ("--kernel-args=strided,1.5,*", "no value for `stride`"),
            ("--kernel-args=strided,2147483648,*", "no value for `stride`"),
            ("--kernel-args=strided,0x100000000,*", "no value for `stride`"),
            ("--kernel-args=strided,step=1", "no scalar argument `step`"),
            ("--kernel-args=strided,stride=1,stride=2", "two different values"),
            ("--kernel-arrays=strided,0", "no size for `a`"),
        ]:
            with self.subTest(flags):
                self.assert_refused(self.gridproof(*flags.split(), "k.cl"), 1, message)

    def test_bad_files(self) -> None:
        self.assert_refused(self.gridproof(), 1, "no file")
        self.assert_refused(self.gridproof("missing.cl"), 1, "missing.cl: No such file")
        self.assert_refused(self.gridproof(self.write("empty.cl", "")), 1, "no kernel found in empty.cl")
        self.assert_refused(self.gridproof(self.write("f.cl", "int f(void) { return 1; }")), 1, "no kernel found")
        self.assert_refused(self.gridproof(self.write("notes.txt", "hello")), 1, "give --language")
        self.assert_refused(self.gridproof(self.write("l.json", "[]")), 1, "needs --json")
        self.assert_refused(self.gridproof(self.write("big.cl", " " * (17 << 20))), 1, "limit of 16 MB")

    def test_compile_error(self) -> None:
        self.write("k.cl", "__kernel void k(void)\n{\n    nothing = 1;\n}\n")
        run = self.gridproof("k.cl")
        self.assertEqual((run.status, run.out), (2, ""))
        self.assertIn("k.cl:3:5: error: use of undeclared identifier", run.err)
        self.assertIn("k.cl:3:5", self.gridproof("--format=json", "k.cl").report["errors"][0]["diagnostics"])

    def test_a_missing_header_says_where_flags_go(self) -> None:
        self.write("include/sizes.h", "#define STEP 1\n")
        self.write("k.cl", '#include "sizes.h"\n' + SAFE.replace("= 1", "= STEP"))
        run = self.gridproof(*LAUNCH, "k.cl")
        self.assertEqual(run.status, 2)
        self.assertIn("with -I, or in the `flags` of gridproof.ini", run.err)
        self.write("gridproof.ini", "[project]\nversion = 1\nflags = -Iinclude\n")
        self.assertEqual(self.gridproof(*LAUNCH, "k.cl").status, 0)

    def test_contradictory_preconditions(self) -> None:
        self.write("k.cl", "__kernel void k(__global int *a, int n) { __requires(n > 4); __requires(n < 2); *a = n; }")
        self.assert_refused(self.gridproof(*LAUNCH, "k.cl"), 1, "cannot hold")

    def test_the_worst_status_wins(self) -> None:
        files = [self.write("safe.cl", SAFE), self.write("racy.cl", RACY), self.write("broken.cl", "}"), "missing.cl"]
        for count, status in enumerate([0, 6, 2, 1], 1):
            run = self.gridproof("--format=json", *LAUNCH, *files[:count])
            self.assertEqual((run.status, run.report["status"]), (status, status))
        self.assertEqual(run.verdicts, {"fill": "verified", "shift": "defect"})


class Flags(FolderTest):
    def test_spellings_of_a_size(self) -> None:
        self.write("k.cl", RACY)
        for flags in (["--local_size=[64,1]"], ["--local_size", "64"], ["--local-size= [ 64 ] "], ["--blockDim=64,1,1"],
                      ["--local=64"]):
            with self.subTest(flags):
                launch = self.gridproof("--format=json", *flags, "--num_groups=3", "k.cl").finding["witness"]["launch"]
                self.assertEqual((launch["local_size"], launch["num_groups"]), ([64, 1, 1], [3, 1, 1]))

    def test_stated_values_and_sizes(self) -> None:
        self.write("k.cl", STRIDED)
        for flags, status in [
            ("--kernel-args=strided,0x1,*", 0),
            ("--kernel-args=strided,-2,1.5", 0),
            ("--kernel-args=strided,stride=0,scale=1", 6),
            ("--kernel-args=strided,1,* --kernel-arrays=strided,512", 0),
            ("--kernel-args=strided,1,* --kernel-arrays=strided,a=511", 6),
            ("--kernel-args=strided,1,* --kernel-arrays=strided,511 --checks=race", 0),
            ("--kernel-args=strided,1,* --kernel-arrays=strided,511 --check-array-bounds --checks=race", 6),
        ]:
            with self.subTest(flags):
                self.assertEqual(self.gridproof(*LAUNCH, *flags.split(), "k.cl").status, status)

    def test_a_vector_argument_is_one_little_endian_number(self) -> None:
        self.write("k.cl", "__kernel void k(int2 v) { __assert(v.x == 2 && v.y == 1); }")
        self.assertEqual(self.gridproof(*LAUNCH, "--kernel-args=k,0x0000000100000002", "k.cl").status, 0)
        self.assertEqual(self.gridproof(*LAUNCH, "--kernel-args=k,0x0000000200000001", "k.cl").status, 6)

    def test_modes(self) -> None:
        self.write("racy.cl", RACY)
        self.write("safe.cl", SAFE)
        for flags, status in [("--only-divergence racy.cl", 0), ("--findbugs racy.cl", 6), ("--findbugs safe.cl", 7),
                              ("--loop-unwind=2 safe.cl", 7), ("--disable=algebra safe.cl", 0)]:
            with self.subTest(flags):
                self.assertEqual(self.gridproof(*LAUNCH, *flags.split()).status, status)

    def test_preprocessor_flags(self) -> None:
        self.write("my headers/step.h", "#define INDEX (get_global_id(0) * STEP)\n")
        self.write("k.cl", '#include "step.h"\n__kernel void k(__global int *a) { a[INDEX] = get_global_id(0); }\n')
        self.assertEqual(self.gridproof(*LAUNCH, "-I", "my headers", "-DSTEP=1", "k.cl").status, 0)
        self.assertEqual(self.gridproof(*LAUNCH, "--clang-opt=-I'my headers' -DSTEP=0", "k.cl").status, 6)
        for spelling in ("--include-path 'my headers' --define-macro=STEP=1", "'-isystemmy headers' -D STEP=1"):
            self.assertEqual(self.gridproof(*LAUNCH, f"--clang-opt={spelling}", "k.cl").status, 0)

    def test_flags_that_tuned_gpuverify_get_one_note(self) -> None:
        run = self.gridproof(*LAUNCH, "--no-inline", "--vcgen-op=/x", "--solver", "cvc4", self.write("k.cl", SAFE))
        self.assertEqual((run.status, run.err.count("\n")), (0, 1))
        self.assertIn("note: ignoring --no-inline, --vcgen-opt, --solver", run.err)

    def test_kernel_selects(self) -> None:
        self.write("k.cl", SAFE + RACY)
        self.assertEqual(self.gridproof("--format=json", *LAUNCH, "--kernel=f*", "k.cl").verdicts, {"fill": "verified"})

    def test_dump_leaves_the_report_alone(self) -> None:
        self.write("k.cl", RACY)
        plain = self.gridproof("--format=json", *LAUNCH, "k.cl")
        for stage in ("llvm", "ir", "summary", "obligations"):
            run = self.gridproof("--format=json", f"--dump={stage}", *LAUNCH, "k.cl")
            self.assertEqual(run.out, plain.out)
            self.assertTrue(run.err, stage)

    def test_help_is_a_command_too(self) -> None:
        self.assertEqual(self.gridproof("help"), self.gridproof("--help"))
        self.assertEqual(self.gridproof("help", "run"), self.gridproof("run", "--help"))

    def test_the_manual_has_the_help(self) -> None:
        manual = (ROOT / "docs/options.md").read_text()
        for command in ["verify", *re.findall(r"^  gridproof (\w+)", self.gridproof("--help").out, re.MULTILINE)]:
            self.assertIn(self.gridproof(command, "--help").out, manual, "run scripts/update-options")


class LaunchFiles(FolderTest):
    def launch(self, stride: int = 1, size: int = 512, **changes: Any) -> dict[str, Any]:
        self.write("captured/k.cl", STRIDED.replace("* stride", "* stride * STEP") + RACY)
        arguments = [{"type": "array", "size": size}, {"type": "scalar", "value": hex(stride)}, {"type": "scalar"}]
        return {"language": "OpenCL", "kernel_file": "k.cl", "entry_point": "strided", "local_size": [64],
                "global_size": [128], "compiler_flags": "-D STEP=1 -cl-mad-enable", "kernel_arguments": arguments,
                **changes}

    def save(self, *launches: Any) -> str:
        return self.write("captured/launches.json", json.dumps(launches))

    def test_each_distinct_launch_gets_a_verdict(self) -> None:
        file = self.save(self.launch(), self.launch(), self.launch(size=508), self.launch(global_offset=[0]))
        kernels = self.gridproof("--json", "--format=json", file).report["kernels"]
        self.assertEqual([(kernel["launch_index"], kernel["verdict"]) for kernel in kernels],
                         [(0, "verified"), (2, "defect"), (3, "verified")])
        self.assertEqual(self.gridproof("--json", "--verify-intercepted=1", file).status, 0)
        self.assertEqual(self.gridproof("--json", "--verify-intercepted=2", file).status, 6)
        self.assert_refused(self.gridproof("--json", "--verify-intercepted=4", file), 10, "the last is 3")
        self.assertIn("[2] strided in captured/k.cl", self.gridproof("--json", "--list-intercepted", file).out)

    def test_as_windows_saves_it(self) -> None:
        text = json.dumps([self.launch()], indent=2).replace("\n", "\r\n")
        self.assertEqual(self.gridproof("--json", self.write("captured/l.json", text.encode("utf-8-sig"))).status, 0)
        self.assert_refused(self.gridproof("--json", self.write("l.json", text.encode("utf-16"))), 10, "not UTF-8")

    def test_bad_launch_files(self) -> None:
        self.assert_refused(self.gridproof("--json", self.write("l.json", "[\n{,]")), 10, "l.json:2:2: not valid JSON")
        self.assert_refused(self.gridproof("--json", self.write("l.json", "{}")), 10, "expected an array")
        self.assert_refused(self.gridproof("--json", self.write("l.json", "[{}]")), 10, "`language` is missing")
        cases: list[tuple[dict[str, Any], str]] = [
            ({"language": "CUDA"}, "must be OpenCL"),
            ({"localsize": [64]}, "unknown key `localsize`"),
            ({"local_size": 64}, "must be an array"),
            ({"local_size": [0]}, "at least 1"),
            ({"local_size": [48]}, "not a multiple"),
            ({"endianness": "big"}, "must be little"),
            ({"entry_point": "other"}, "does not have"),
            ({"kernel_file": "gone.cl"}, "No such file"),
            ({"compiler_flags": "-D"}, "needs a value"),
            ({"kernel_arguments": [{"type": "pipe"}]}, "argument 0: `type` must be"),
            ({"kernel_arguments": [{"type": "array"}]}, "it has 2 scalar arguments"),
        ]
        for changes, message in cases:
            with self.subTest(message):
                self.assert_refused(self.gridproof("--json", self.save(self.launch(**changes))), 10, message)
