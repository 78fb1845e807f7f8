"""`gridproof run` and `gridproof replay`: their inputs, their outputs and their refusals."""

import json
import struct
import sys
from typing import Any

from support import LAUNCH, RACY, ROOT, FolderTest, Run

SCALE = """__kernel void scale(__global const float *in, __global float *out, float factor)
{
    out[get_global_id(0)] = factor * in[get_global_id(0)];
}
"""
SIX = ("--local_size=3", "--num_groups=2")


def npy(descr: str, shape: tuple[int, ...], data: bytes, fortran: bool = False, version: int = 1) -> bytes:
    header = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY" + bytes([version, 0]) + struct.pack("<H" if version == 1 else "<I", len(header)) + header + data


class RunTest(FolderTest):
    def run_json(self, *words: str, status: int = 0) -> Any:
        run = self.gridproof("run", "--format=json", *words)
        self.assertEqual(run.status, status, run.out + run.err)
        return run.report["kernels"][0]

    def values(self, *words: str) -> list[float]:
        return [float(value) for value in self.run_json("--print=out", *words)["buffers"][0]["values"]]


class Arguments(RunTest):
    def scaled(self, given: str, *more: str) -> list[float]:
        return self.values(*SIX, f"--arg=in={given}", "--arg=out=zeros:6", "--arg=factor=2", *more,
                           self.write("k.cl", SCALE))

    def test_generated_contents(self) -> None:
        for given, expected in [("zeros:6", [0] * 6), ("fill:6:1.5", [3] * 6), ("range:6", [0, 2, 4, 6, 8, 10]),
                                ("range:3x2:5:-0.5", [10, 9, 8, 7, 6, 5]), ("[1, 2,3,4,5,1e1]", [2, 4, 6, 8, 10, 20])]:
            self.assertEqual(self.scaled(given), expected, given)

    def test_random_contents_follow_the_seed(self) -> None:
        first = self.scaled("random:6:-1:1")
        self.assertTrue(all(-2 <= value < 2 for value in first) and len(set(first)) == 6)
        self.assertEqual(first, self.scaled("random:6:-1:1"))
        self.assertNotEqual(first, self.scaled("random:6:-1:1", "--seed=1"))

    def test_files_as_numpy_saves_them(self) -> None:
        counting = list(range(6))
        for name, content in [("a.bin", struct.pack("<6f", *counting)),
                              ("b.npy", npy("<f4", (6,), struct.pack("<6f", *counting))),
                              ("c.npy", npy("<f8", (2, 3), struct.pack("<6d", *counting), version=2)),
                              ("d.npy", npy(">i2", (6,), struct.pack(">6h", *counting))),
                              ("e.npy", npy("<i8", (2, 3), struct.pack("<6q", 0, 3, 1, 4, 2, 5), fortran=True))]:
            self.assertEqual(self.scaled("@" + self.write(name, content)), [0, 2, 4, 6, 8, 10], name)

    def test_saving(self) -> None:
        self.run_json(*SIX, "--arg=in=range:6", "--arg=out=zeros:3x2", "--arg=factor=2", "--save=out=o.npy",
                      "--save=out=o.bin", self.write("k.cl", SCALE))
        data = struct.pack("<6f", 0, 2, 4, 6, 8, 10)
        saved = (self.folder / "o.npy").read_bytes()
        self.assertEqual(((self.folder / "o.bin").read_bytes(), saved[-24:], len(saved) % 64), (data, data, 24))
        self.assertIn(b"'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, )", saved)
        self.assertEqual(self.scaled("@o.npy"), [0, 4, 8, 12, 16, 20])

    def test_structs_and_vectors(self) -> None:
        self.write("k.cl", """typedef struct { char tag; float3 at; } Point;
            __kernel void k(__global const Point *in, __global float2 *out, int2 shift)
            { out[0] = (float2)(in[1].tag + shift.y, in[1].at.z); }""")
        self.assertEqual(self.values("--local_size=1", "--num_groups=1", "--arg=in=range:2", "--arg=out=zeros:1",
                                     "--arg=shift.x=0", "--arg=shift.y=100", "k.cl"), [104, 7])

    def test_device_variables_and_dynamic_shared_memory(self) -> None:
        self.write("k.cu", """__device__ int base = 5; __constant__ int steps[2]; extern __shared__ int s[];
            __global__ void k(int *out, int *more)
            { s[threadIdx.x] = base + steps[threadIdx.x]; out[threadIdx.x] = s[threadIdx.x] + (more ? 100 : 0); }""")
        flags = ["--blockDim=2", "--gridDim=1", "--arg=out=zeros:2", "--arg=more=null", "k.cu"]
        self.assertEqual(self.values(*flags), [5, 5])
        self.assertEqual(self.values("--arg=base=10", "--arg=steps=1,2", "--arg=s=2", *flags), [11, 12])
        self.assertEqual(self.run_json("--arg=s=1", *flags, status=6)["findings"][0]["rule"], "bounds")

    def test_a_precondition_gives_a_value(self) -> None:
        self.write("k.cl", "__kernel void k(__global int *out, int m, int n) { __requires(m == 3 && 5 == n);"
                           " out[0] = m * n; }")
        self.assertEqual(self.values("--local_size=1", "--num_groups=1", "--arg=out=zeros:1", "k.cl"), [15])

    def test_launch_file(self) -> None:
        self.write("in/k.cl", SCALE)
        self.write("in/data.bin", struct.pack("<6f", *range(6)))
        arguments = [{"type": "array", "size": 24, "data": "data.bin"}, {"type": "array", "size": 24},
                     {"type": "scalar", "value": "0x40400000"}]
        self.write("in/l.json", json.dumps([{"language": "OpenCL", "kernel_file": "k.cl", "entry_point": "scale",
                                             "global_size": [6], "local_size": [2], "kernel_arguments": arguments}]))
        self.assertEqual(self.values("--json", "in/l.json"), [0, 3, 6, 9, 12, 15])
        self.write("in/data.bin", b"short")
        self.assert_refused(self.gridproof("run", "--json", "in/l.json"), 10, "it has 5 bytes, but its size is 24")

    def test_refusals(self) -> None:
        self.write("k.cl", SCALE)
        self.write("cut.npy", npy("<f4", (6,), bytes(20)))
        self.write("text.npy", npy("<U3", (1,), bytes(12)))
        self.write("plain.npy", "1,2,3")
        for flag, message in [("--arg=in=6", "a buffer takes zeros:COUNT"), ("--arg=in=zeros:0", "it is empty"),
                              ("--arg=in=fill:6", "expected fill:COUNT:VALUE"), ("--arg=in=1,x", "`x` is no number"),
                              ("--arg=in=zeros:9999999999", "limit of 4 GiB"), ("--arg=in=@none", "No such file"),
                              ("--arg=in=random:6:2:1", "LOW must be less"), ("--arg=in=@cut.npy", "ends before"),
                              ("--arg=in=@text.npy", "plain integers"), ("--arg=in=@plain.npy", "not a .npy file"),
                              ("--arg=inn=zeros:6", "it has in, out, factor"), ("--arg=in", "NAME=VALUE"),
                              ("--print=out", "add --arg out=zeros:COUNT"), ("--save=out", "NAME=FILE"),
                              ("--kernel=other", "it has scale"), ("--num_groups=*", "every size of --num_groups")]:
            with self.subTest(flag):
                self.assert_refused(self.gridproof("run", *SIX, "--arg=factor=1", flag, "k.cl"), 1, message)
        self.assert_refused(self.gridproof("run", *SIX, "k.cl"), 1, "add --arg factor=VALUE")
        self.write("k.cl", "__kernel void k(__global uchar *a, int n) { __requires(n > 0); a[0] = n; }")
        self.assert_refused(self.gridproof("run", *SIX, "--arg=n=0", "k.cl"), 1, "`n > 0` does not hold")
        self.assert_refused(self.gridproof("run", *SIX, "--arg=n=1", "--arg=a=range:300", "k.cl"), 1,
                            "value 256 is 256, which is no uint8")


class Results(RunTest):
    def test_printf(self) -> None:
        self.write("k.cl", r"""__kernel void k()
            { int t = get_global_id(0); printf("%d%% %5.2f|%-3x|%c %s %v2hld\n", -t, t / 4.0f, 10 + t, 'a' + t, "s",
                                               (int2)(t, 7)); }""")
        self.assertEqual(self.run_json("--local_size=2", "--num_groups=1", "k.cl")["output"],
                         "0%  0.00|a  |a s 0,7\n-1%  0.25|b  |b s 1,7\n")
        self.write("k.cu", r'__global__ void k() { printf("\033[2J%llu %n\n", 1ull << 40); }')
        run = self.gridproof("run", "--blockDim=1", "--gridDim=1", "k.cu")
        self.assertIn("\ufffd[2J1099511627776", run.out)

    def test_images(self) -> None:
        self.write("k.cl", """
            constant sampler_t smooth = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP_TO_EDGE, bordered = CLK_ADDRESS_CLAMP,
                               tiled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT;
            __kernel void k(read_only image2d_t in, write_only image2d_t out)
            {
                write_imagef(out, (int2)(1, 0), (float4)(read_imagef(in, smooth, (float2)(1, 1)).x,
                    read_imagef(in, bordered, (int2)(2, 0)).x, read_imagef(in, tiled, (float2)(1.75f, -0.25f)).x,
                    get_image_width(in) + read_imagef(in, (int2)(0, 0)).w));
            }""")
        self.write("in.npy", npy("<f4", (2, 2), struct.pack("<4f", 1, 2, 3, 6)))
        self.assertEqual(self.values("--local_size=1", "--num_groups=1", "--arg=in=@in.npy", "--arg=out=zeros:2x1",
                                     "k.cl"), [0, 0, 0, 0, 3, 0, 6, 3])

    def test_directed_rounding(self) -> None:
        self.write("k.cu", """__global__ void k(double *out, float one, int odd)
            { out[0] = __fadd_ru(one, 1e-30f); out[1] = __fdiv_rd(-one, 3); out[2] = __dmul_rz(1e308 * one, 10);
              out[3] = __int2float_rz(-odd); out[4] = __uint2float_rd(-odd);
              out[5] = __double2float_ru(1e-60 * one); }""")
        self.assertEqual(self.values("--blockDim=1", "--gridDim=1", "--arg=out=zeros:6", "--arg=one=1",
                                     "--arg=odd=16777219", "k.cu"),
                         [1 + 2 ** -23, -11184811 / 2 ** 25, sys.float_info.max, -16777218, 4278189824, 2 ** -149])

    def test_special_functions(self) -> None:
        self.write("k.cu", """__global__ void k(double *out, double half)
            { out[0] = erf(erfinv(half / 8)); out[1] = erfc(erfcinv(half * 1e-20)) * 1e20; out[2] = normcdfinv(0.975);
              out[3] = j0f(2 * half); out[4] = yn(1, 2 * half); out[5] = cyl_bessel_i1(2 * half); }""")
        values = self.values("--blockDim=1", "--gridDim=1", "--arg=out=zeros:6", "--arg=half=0.5", "k.cu")
        for value, expected in zip(values, [0.0625, 0.5, 1.959964, 0.765198, -0.781213, 0.565159], strict=True):
            self.assertAlmostEqual(value, expected, 5)

    def test_a_made_up_result_is_not_clean(self) -> None:
        self.write("k.cl", "__kernel void k(__global int *out) { out[0] = 5 / out[1]; }")
        entry = self.run_json("--local_size=1", "--num_groups=1", "--arg=out=zeros:2", "k.cl", status=7)
        self.assertIn("a result is not a real one", entry["reason"])

    def test_a_shader_that_asks_for_a_length(self) -> None:
        self.write("k.comp", "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer B { int v[]; };"
                             "void main() { v[1] = v.length(); }")
        entry = self.run_json("--num_groups=1", "--arg=v=zeros:3", "k.comp")
        self.assertEqual(entry["buffers"][0]["values"], ["0", "3", "0"])

    def test_threads_change_nothing(self) -> None:
        """The second kernel's only race is between its first group and its last."""
        for index, status in [("i", 0), ("i == 65535 ? 0 : i", 6)]:
            self.write("k.cl", f"__kernel void k(__global int *out) {{ int i = get_global_id(0); out[{index}] += i; }}")
            flags = ["--local_size=64", "--num_groups=1024", "--arg=out=range:65536", "--print=out", "k.cl"]
            alone = self.run_json("-j1", *flags, status=status)
            self.assertEqual(alone["buffers"][0]["values"][65534], "131068")
            self.assertEqual(self.run_json("-j4", *flags, status=status), alone)

    def test_waiting_for_ever(self) -> None:
        self.write("k.cu", "__global__ void k(int *flag) { while (!atomicAdd(flag, 0)); }")
        self.write("kept.bin", "kept")
        entry = self.run_json("--blockDim=1", "--gridDim=2", "--arg=flag=zeros:1", "--save=flag=kept.bin", "k.cu",
                              status=7)
        self.assertIn("wait in a loop", entry["reason"])
        self.assertEqual((self.folder / "kept.bin").read_text(), "kept")


class Replay(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.report = self.gridproof("run", "--format=json", *LAUNCH, self.write("k.cl", RACY)).report

    def replay(self, saved: Any, *words: str) -> Run:
        return self.gridproof("replay", self.write("saved.json", json.dumps(saved)), *words)

    def test_steps(self) -> None:
        run = self.replay(self.report, "--format=json")
        steps = [[(step["location"]["line"], step["action"], step["fault"]) for step in thread["steps"]]
                 for thread in run.report["threads"]]
        self.assertEqual((run.status, steps), (6, [[(5, "writes tile[0] = 0", False), (6, "reads tile[63] = 63", True)],
                                                   [(5, "writes tile[63] = 63", True)]]))
        self.assertRegex(self.replay(self.report, "--steps=1").out, r"(?s)1 earlier step.*reads tile\[63\] = 63  <-")

    def test_any_part_of_a_report_will_do(self) -> None:
        finding = self.report["kernels"][0]["findings"][0]
        verified = self.gridproof("--format=json", *LAUNCH, "k.cl").report
        self.assertEqual([self.replay(saved).status for saved in (finding, finding["witness"], verified)], [6, 6, 6])

    def test_divergence(self) -> None:
        self.write("k.cl", "__kernel void k() {\nif (get_local_id(0) > 0)\nbarrier(CLK_LOCAL_MEM_FENCE);\n}")
        threads = self.replay(self.gridproof("run", "--format=json", *LAUNCH, "k.cl").report,
                              "--format=json").report["threads"]
        self.assertEqual([(thread["steps"][-1]["action"], thread["returned"]) for thread in threads],
                         [("comes to the barrier", False), ("goes to the end", True)])

    def test_threads_that_ran_alone(self) -> None:
        source = ("__kernel void k(__global int *out, __global const int *in) {\n"
                  "int id = get_global_id(0), sum = 0;\n"
                  "for (int i = 0; i < 20000; i++) sum += in[i];\n"
                  "%s\n"
                  "out[id %% 1023] = sum + id;\n}")
        report = self.gridproof("--format=json", "--local_size=1024", "--num_groups=1",
                                self.write("k.cl", source % "")).report
        witness = report["kernels"][0]["findings"][0]["witness"]
        self.assertEqual(sorted(thread["local"][0] for thread in witness["alone"]), [0, 1023])
        self.assertEqual(self.replay(witness).status, 6)
        # Two threads show nothing past a barrier, nor that the others meet an assumption.
        for line in ("barrier(CLK_GLOBAL_MEM_FENCE);", "__assume(sum + id != sum + 5);"):
            self.assertEqual(self.replay(witness, self.write("changed.cl", source % line)).status, 7)
        witness["alone"][0]["local"][0] = 1024
        self.assertEqual(self.replay(witness).status, 1)

    def test_only_groups_that_did_take_turns_are_said_to(self) -> None:
        for steps, took_turns in [(4, False), (2000000, True)]:
            self.write("k.cl", "__kernel void k(__global int *out) {\n"
                               f"for (int step = 1; step < {steps}; step++) {{\n"
                               "out[get_local_id(0)] += step; barrier(CLK_GLOBAL_MEM_FENCE); } }")
            report = self.gridproof("--format=json", "--local_size=256", "--num_groups=2", "k.cl").report
            witness = report["kernels"][0]["findings"][0]["witness"]
            self.assertEqual("take_turns" in witness, took_turns)
            self.assertEqual(self.replay(witness).status, 6)

    def test_a_fault_that_was_found_without_the_values(self) -> None:
        report = self.gridproof("--format=json", "--local_size=1024", "--num_groups=1",
                                str(ROOT / "tests/kernels/prover/late-divergence.cl")).report
        self.assertEqual(self.replay(report).status, 6)

    def test_changed_source(self) -> None:
        self.write("mended.cl", RACY.replace("63 - t", "t ^ 64"))
        self.assertEqual(self.replay(self.report, "mended.cl").status, 7)
        self.assertEqual(self.replay(self.report, self.write("moved.cl", RACY)).status, 6)

    def test_refusals(self) -> None:
        self.assert_refused(self.gridproof("replay", "k.cl"), 1, "not a report saved with --format=json")
        self.assert_refused(self.replay({"kernels": []}), 1, "holds no finding")
        self.assert_refused(self.replay(self.report, "--finding=2"), 1, "holds only 1 finding")
        for flags in (["-fplugin=./absent.so"], ["-Xclang", "-DA"], ["-include", "@absent"], ["-isystem"],
                      ["-include-pch", "absent.pch"]):
            self.report["kernels"][0]["findings"][0]["witness"]["source"]["flags"] = flags
            self.assert_refused(self.replay(self.report), 1, "repeat it with --clang-opt")
