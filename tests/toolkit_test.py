"""Our CUDA headers and the installed toolkit's must give the same verdicts."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import GRIDPROOF, LIMIT_S, ROOT

TOOLKIT = Path(os.environ.get("CUDA_PATH") or "/usr/local/cuda")
KERNELS = ROOT / "tests/kernels"
BOTH_WAYS = ("frontend/groups*.cu", "frontend/ptx-async-copy*.cu", "frontend/launched-template*.cu", "cases/**/*.cu")
NEEDS_TOOLKIT = "\n#ifndef __CLANG_CUDA_RUNTIME_WRAPPER_H__\n#error our headers are in use\n#endif\n"

BLOCK_SUMS = """#include <cub/block/block_reduce.cuh>
__global__ void sums(const int *in, int *out)
{
    using Reduce = cub::BlockReduce<int, 64>;
    __shared__ Reduce::TempStorage storage;
    int first = Reduce(storage).Sum(in[threadIdx.x]);
    BETWEEN;
    int second = Reduce(storage).Sum(in[64 + threadIdx.x]);
    if (threadIdx.x == 0)
        *out = first + second;
}
"""


@unittest.skipUnless((TOOLKIT / "include/cuda_runtime.h").exists(), "no CUDA toolkit is installed")
class Toolkit(unittest.TestCase):
    def setUp(self) -> None:
        self.cache = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def verdicts(self, source: str, flags: list[str], toolkit: Path) -> list[tuple[str, set[str]]]:
        run = subprocess.run(
            [GRIDPROOF, "--format=json", "--language=cuda", *flags, "-"],
            input=source,
            env={**os.environ, "CUDA_PATH": str(toolkit), "XDG_CACHE_HOME": str(self.cache)},
            capture_output=True,
            text=True,
            timeout=LIMIT_S,
            check=False,
        )
        kernels = json.loads(run.stdout)["kernels"]
        self.assertTrue(kernels, run.stdout + run.stderr)
        return [(kernel["verdict"], {finding["rule"] for finding in kernel["findings"]}) for kernel in kernels]

    def test_both_ways_agree(self) -> None:
        for file in sorted(file for pattern in BOTH_WAYS for file in KERNELS.glob(pattern)):
            with self.subTest(file.name):
                source = file.read_text()
                flags = shlex.split(source.partition("// args:")[2].partition("\n")[0])
                ours = self.verdicts(source, flags, self.cache)
                self.assertEqual(self.verdicts(source + NEEDS_TOOLKIT, flags, TOOLKIT), ours)

    def test_cub_is_analysed_from_its_source(self) -> None:
        launch = ["--blockDim=64", "--gridDim=1"]
        for between, expected in (("__syncthreads()", ("verified", set())), ("", ("defect", {"race"}))):
            self.assertEqual(self.verdicts(BLOCK_SUMS.replace("BETWEEN", between), launch, TOOLKIT), [expected])
        self.assertEqual(len(list(self.cache.glob("gridproof/*.pch"))), 1)

    def test_a_damaged_cache_is_replaced(self) -> None:
        source, launch = BLOCK_SUMS.replace("BETWEEN", "__syncthreads()"), ["--blockDim=64", "--gridDim=1"]
        before = self.verdicts(source, launch, TOOLKIT)
        (precompiled,) = self.cache.glob("gridproof/*.pch")
        precompiled.write_text("damaged")
        self.assertEqual(self.verdicts(source, launch, TOOLKIT), before)
        self.assertFalse(precompiled.exists())
