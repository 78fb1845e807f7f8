"""`gridproof advise`: its counts against a GPU's, and each kind of advice."""

import csv
import re
from pathlib import Path
from typing import Any

from support import GRIDPROOF, ROOT, FolderTest

TRANSPOSE = """__global__ void transpose(const float *in, float *out)
{
    __shared__ float tile[32][32];
    int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * 1024;
    tile[y][x] = in[first + y * 32 + x];
    __syncthreads();
    out[first + y * 32 + x] = tile[x][y];
}
"""
WARP = ("--blockDim=32", "--gridDim=1")


class AdviseTest(FolderTest):
    def advise(self, name: str, source: str, *words: str) -> Any:
        run = self.gridproof("advise", "--format=json", "--registers=0", *words, self.write(name, source))
        self.assertEqual(run.status, 0, run.err)
        return run.report["kernels"][0]

    def about(self, entry: Any, topic: str) -> dict[int, Any]:
        return {item["location"]["line"]: item for item in entry["advice"] if item["topic"] == topic}


class Counts(AdviseTest):
    def test_patterns_recorded_on_an_h100(self) -> None:
        """Each pattern is one line, which loads and stores in both spaces."""
        for name in ("accesses.tsv", "accesses-held-out.tsv"):
            with (ROOT / "tests/recorded" / name).open() as file:
                patterns = list(csv.DictReader(file, delimiter="\t"))
            table = ", ".join(pattern["elements"].replace(" ", ", ") for pattern in patterns)
            source = (f"__constant__ const int table[] = {{{table}}};"
                      " __global__ void k(char *far) { __shared__ float4 near[3072]; int e;\n")
            for index, pattern in enumerate(patterns):
                kind = {"4": "float", "8": "float2", "16": "float4"}[pattern["bytes"]]
                source += (f"if ((e = table[{32 * index} + threadIdx.x]) >= 0) {{ {kind} a = (({kind} *)far)[e],"
                           f" b = (({kind} *)near)[e]; (({kind} *)near)[e] = a; (({kind} *)far)[e] = b; }}\n")
            counts = {(access["line"], f"{access['kind']} {unit}"): access[unit]
                      for access in self.advise("k.cu", source + "}", *WARP)["accesses"]
                      for unit in ("sectors", "wavefronts") if unit in access}
            self.assertGreater(len(patterns), 100)
            for line, pattern in enumerate(patterns, 2):
                for column in ("load sectors", "store sectors", "load wavefronts", "store wavefronts"):
                    self.assertEqual(counts[line, column], int(pattern[column]), (column, pattern))

    def test_totals_are_for_the_launch(self) -> None:
        for flags, groups_run in [(["--gridDim=3"], 3), (["--gridDim=1000000", "--sample=5"], 5)]:
            entry = self.advise("k.cu", TRANSPOSE, "--blockDim=32,32", *flags)
            requests = 32 * entry["num_groups"][0]
            rows = [(row["line"], row["space"], row["kind"], row["requests"], row.get("sectors", row.get("wavefronts")))
                    for row in entry["accesses"]]
            self.assertEqual(rows[0], (7, "shared", "load", requests, 32 * requests))
            self.assertIn((5, "global", "load", requests, 4 * requests), rows)
            self.assertEqual((entry["groups_run"], entry["sampled"]), (groups_run, groups_run == 5))

    def test_large_launches_are_sampled(self) -> None:
        entry = self.advise("k.cu", TRANSPOSE.replace("[32][32]", "[32][33]"), "--blockDim=32,32", "--gridDim=2000000")
        self.assertTrue(entry["sampled"] and any("estimated from" in note for note in entry["notes"]))

    def test_made_up_data_is_named(self) -> None:
        source = """__global__ void k(const int *where, float *out, float *plain, int n) { int i = threadIdx.x;
            out[where[i]] = 1;
            plain[i] = where[i];
            if (i < n) plain[i + 32] = 2; }"""
        for flags, lines in [("", {2, 4}), ("--arg=where=range:32 --arg=n=5", set())]:
            entry = self.advise("k.cu", source, *WARP, *flags.split())
            self.assertEqual({row["line"] for row in entry["accesses"] if row["made_up"]}, lines)

    def test_opencl_vectors_are_one_request(self) -> None:
        entry = self.advise("k.cl", "kernel void k(global float4 *a) { a[get_global_id(0)] *= 2; }", *WARP)
        self.assertEqual([(row["requests"], row["sectors"]) for row in entry["accesses"]], [(1, 16), (1, 16)])


class Advice(AdviseTest):
    def test_coalescing(self) -> None:
        source = "__global__ void k(float *a, float *b) {\na[threadIdx.x * 8] = 1;\nb[threadIdx.x + 1] = 1; }"
        found = self.about(self.advise("k.cu", source, *WARP), "coalescing")
        self.assertEqual({line: item["message"] for line, item in found.items()},
                         {2: "a store to `a` takes 32 sectors for each request, where 4 would do"})

    def test_padding_that_was_run(self) -> None:
        flags = ("--blockDim=32,32", "--gridDim=2")
        advice = self.about(self.advise("k.cu", TRANSPOSE, *flags), "bank-conflict")[7]["details"]["help"]
        self.assertIn("no conflict, and takes 128 wavefronts instead of 2112", advice)
        declaration = re.findall("`(.*?)`", advice)[0]
        self.assertEqual(declaration, "__shared__ float tile[32][32 + 1];")
        self.assertEqual(self.advise("k.cu", re.sub("__shared__.*", declaration, TRANSPOSE), *flags)["advice"], [])

    def test_padding_of_a_flat_array(self) -> None:
        source = TRANSPOSE.replace("[32][32]", "[1024]").replace("[y][x]", "[y * 32 + x]")
        entry = self.advise("k.cu", source.replace("[x][y]", "[x * 32 + y]"), "--blockDim=32,32", "--gridDim=1")
        self.assertIn("lies at i + i / 32: the addresses", self.about(entry, "bank-conflict")[7]["details"]["help"])

    def test_divergence(self) -> None:
        source = """__global__ void k(int *a) { int t = threadIdx.x;
            if (t % 2) a[t] = 1;
            if (t / 32 % 2) a[t] = 2; }"""
        entry = self.advise("k.cu", source, "--blockDim=128", "--gridDim=1")
        self.assertEqual([(row["line"], row["executions"], row["divergent"]) for row in entry["branches"]],
                         [(2, 4, 4), (3, 4, 0)])
        self.assertEqual(set(self.about(entry, "divergence")), {2})

    def test_two_arrays_are_padded_in_one_compile(self) -> None:
        source = """__global__ void k(float *out) { int t = threadIdx.x;
            __shared__ float a[32][32];
            __shared__ float b[32][64];
            a[t][0] = t;
            b[t][0] = t; }"""
        run = self.gridproof("advise", "--verbose", "--registers=32", *WARP, self.write("k.cu", source))
        self.assertIn("declare `__shared__ float a[32][32 + 1];`", run.out)
        self.assertIn("declare `__shared__ float b[32][64 + 1];`", run.out)
        self.assertEqual(run.err.count("-D__GRIDPROOF__"), 2)

    def test_only_spare_barriers_are_named(self) -> None:
        source = """__global__ void k(int *out) { __shared__ int s[64], count; int t = threadIdx.x; s[t] = t;
            __syncthreads();
            __syncthreads();
            out[t] = s[63 - t]; if (t == 0) count = 0;
            __syncthreads();
            atomicAdd(&count, 1);
            __syncthreads();
            out[t] += atomicAdd(&count, 0);
            out[t] += __syncthreads_count(t); }"""
        self.assertEqual(set(self.about(self.advise("k.cu", source, "--blockDim=64", "--gridDim=1"), "barrier")), {2})

    def test_a_barrier_that_one_run_does_not_need_is_still_proved(self) -> None:
        """The made-up `n` is never 77777, and only the proofs see the stage that needs its barrier."""
        stages = [f"s[t] = v; v += {i};\n__syncthreads();\n" for i in range(12)]
        stages[7] += "if (n == 77777) v += s[63 - t];\n__syncthreads();\n"
        source = ("__global__ void k(int *out, int n) { __shared__ int s[64]; int t = threadIdx.x, v = t;\n"
                  f"{''.join(stages)} out[t] = v; }}")
        spare = set(self.about(self.advise("k.cu", source, "--blockDim=64", "--gridDim=1"), "barrier"))
        self.assertEqual(spare, set(range(3, 28, 2)) - {17, 19})

    def test_double_precision(self) -> None:
        source = """kernel void k(global float *a, global double *b) { int i = get_global_id(0);
            a[i] = a[i] * 2.0f + a[i] * 0.1;
            a[i] *= 0.5f;
            b[i] = b[i] * 0.1 + a[i] * 0.3; }"""
        entry = self.advise("k.cl", source, *WARP)
        self.assertEqual({line: item["details"]["help"] for line, item in self.about(entry, "double").items()},
                         {2: "write `0.1f` for `0.1`"})
        self.assertEqual(self.about(entry, "fp64")[2]["details"], {"lines": "2, 4"})

    def test_occupancy(self) -> None:
        """tests/recorded/occupancy.tsv holds what NVIDIA's occupancy calculator gives."""
        source = "extern __shared__ char s[]; __global__ void k() { s[0] = 1; }"
        with (ROOT / "tests/recorded/occupancy.tsv").open() as file:
            rows = list(csv.DictReader(file, delimiter="\t"))
        self.assertGreater(len(rows), 50)
        for row in rows:
            entry = self.advise("k.cu", source, f"--device={row['device']}", f"--blockDim={row['threads']}",
                                "--gridDim=1", f"--registers={row['registers']}", f"--arg=s={row['shared bytes']}")
            self.assertEqual(entry["occupancy"]["groups"], int(row["blocks"]), row)

    def test_registers_from_the_toolkit(self) -> None:
        """A stand-in for nvcc prints what ptxas does."""
        log = "".join(f"ptxas info    : Compiling entry function '{name}' for 'sm_90'\n"
                      f"ptxas info    : Used {count} registers, used 1 barriers\n"
                      for name, count in [("_Z10transpose2Pf", 24), ("_Z9transposePKfPf", 40)])
        self.write("cuda/include/cuda_runtime.h", "")
        (self.folder / self.write("cuda/bin/nvcc", f"#!/bin/sh\ncat >&2 <<END\n{log}END\n")).chmod(0o755)
        run = self.gridproof(f"CUDA_PATH={self.folder}/cuda", str(GRIDPROOF), "advise", "--format=json", *WARP,
                             self.write("k.cu", TRANSPOSE), program=Path("/usr/bin/env"))
        self.assertEqual(run.report["kernels"][0]["occupancy"]["registers"], 40)

    def test_limits(self) -> None:
        source = "kernel void k(local float *s) { s[0] = 1; }"
        for flags, message in [("--local_size=2048 --arg=s=1", "2048 threads in a group, where the limit is 1024"),
                               ("--local_size=1 --arg=s=9000 --device=opencl", "36000 bytes of shared memory"),
                               ("--local_size=1024 --arg=s=1 --registers=72", "72 registers in a group")]:
            entry = self.advise("k.cl", source, "--num_groups=1", *flags.split())
            self.assertIn(message, self.about(entry, "limit")[1]["message"])

    def test_text(self) -> None:
        run = self.gridproof("advise", "--blockDim=32,32", "--gridDim=2", "--registers=40", "--device=mi250",
                             self.write("k.cu", TRANSPOSE))
        self.assertRegex(run.out, r"(?s)^warning\[bank-conflict\].*\n +7  shared load +64 +32.0 wavefronts +1.0\n"
                                  r".*100% on the AMD MI250: 2 blocks and 32 of 32 warps on each CU")
