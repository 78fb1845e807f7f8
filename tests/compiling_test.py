"""Programs of several files that were not written for Clang."""

import os
import time
import unittest
from pathlib import Path
from unittest import mock

from support import GRIDPROOF, FolderTest

LAUNCH = ("--format=json", "--blockDim=32", "--gridDim=1")
COUNT = "__global__ void count(int *out) { out[threadIdx.x] = threadIdx.x; }\n"
TEMPLATE = "template <int N> __global__ void stride(int *out) { out[threadIdx.x * N] = threadIdx.x; }\n"
BLAS = """#include <cublas_v2.h>
__global__ void widen(float *out, const half *in) { out[threadIdx.x] = in[threadIdx.x]; }
void run(float *out, half *in)
{
    cublasHandle_t handle;
    if (cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS)
        widen<<<1, 32>>>(out, in);
}
"""


class Compiling(FolderTest):
    def test_errors_in_a_header_are_left_out_and_the_file_is_untouched(self) -> None:
        header = "#pragma once\r\n#if 1\r\ninline void log(logger_t &to) {\r\n#else\r\nvoid log() {\r\n#endif\r\n"
        header += '    to.write(R"(})", \'{\');\r\n}\r\n' + COUNT
        self.write("include/log.h", header)
        run = self.gridproof(*LAUNCH, "-Iinclude", self.write("main.cu", '#include "log.h"\n'))
        self.assertEqual(run.verdicts, {"count": "verified"})
        self.assertIn("include/log.h:3", " ".join(run.report["kernels"][0]["notes"]))
        self.assertEqual((self.folder / "include/log.h").read_bytes(), header.encode())

    def test_launches_are_read_from_host_code_with_intrinsics_and_old_properties(self) -> None:
        host = """#include <cuda_runtime.h>
#include <vector>
#ifdef __x86_64__
#include <immintrin.h>
void clear(float *to) { _mm256_storeu_ps(to, _mm256_setzero_ps()); }
#endif
int run(int *out, cudaDeviceProp &device)
{
    count<<<1, 32>>>(out);
    return device.memoryClockRate + device.deviceOverlap;
}
"""
        run = self.gridproof("--format=json", "--no-benign-tolerance", self.write("main.cu", COUNT + host))
        self.assertEqual(run.verdicts, {"count": "verified"})

    def test_host_code_that_does_not_compile_does_not_fail_a_folder(self) -> None:
        self.write("kernels.cu", COUNT)
        self.write("host.cu", "void start() { connect_to_display(); }\n")
        self.assertEqual(self.gridproof(*LAUNCH, ".").status, 0)
        self.write("host.cu", "DEFINE_KERNEL(fill, int)\n")
        self.assertEqual(self.gridproof(*LAUNCH, ".").status, 2)

    def test_textures_are_set_up_without_a_toolkit(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, CUDA_PATH=str(self.folder)))
        host = """void run(int *out, cudaArray_t array)
{
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    cudaTextureDesc how = {{cudaAddressModeClamp}, cudaFilterModeLinear};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &how, NULL);
    count<<<1, 32>>>(out);
}
"""
        run = self.gridproof("--format=json", "--no-benign-tolerance", self.write("main.cu", COUNT + host))
        self.assertEqual(run.verdicts, {"count": "verified"})

    def test_the_precompiled_headers_that_were_used_longest_ago_go(self) -> None:
        self.enterContext(mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.folder)))
        for name, megabytes, days in (("new", 200, 1), ("old", 100, 2), ("forgotten", 0, 40)):
            path = self.folder / self.write(f"gridproof/{name}.pch", "")
            os.truncate(path, megabytes << 20)
            os.utime(path, (time.time() - days * 86400,) * 2)
        self.assertEqual(self.gridproof(*LAUNCH, self.write("main.cu", "#include <ctime>\n" + COUNT)).status, 0)
        made, kept = sorted(path.stem for path in self.folder.glob("gridproof/*.pch"))
        self.assertEqual((len(made), kept), (16, "new"))

    def test_a_folder_checks_an_included_source_once(self) -> None:
        self.write("kernels.cu", COUNT)
        self.write("optional.cu", COUNT.replace("count", "optional"))
        self.write("main.cu", '#include "kernels.cu"\n#ifndef __CUDACC__\n#include "optional.cu"\n#endif\n'
                              "void run(int *out) { count<<<1, 32>>>(out); }\n")
        kernels = self.gridproof("--format=json", "--no-benign-tolerance", ".").report["kernels"]
        self.assertEqual([(kernel["name"], kernel["verdict"]) for kernel in kernels],
                         [("count", "verified"), ("optional", "conditional")])
        self.write("gridproof.ini", "[project]\nexclude = main.cu\n")
        self.assertEqual(len(self.gridproof("--format=json", ".").report["kernels"]), 2)

    def test_standard_input_is_repaired_too(self) -> None:
        run = self.gridproof(*LAUNCH, "--language=cuda", "-", stdin=COUNT + "int main() { start(); }\n")
        self.assertEqual(run.verdicts, {"count": "verified"})

    def test_a_misspelt_qualifier_does_not_hide_a_kernel(self) -> None:
        misspelt = COUNT.replace("__global__ void ", "__globl__ void re")
        run = self.gridproof(*LAUNCH, self.write("main.cu", COUNT + misspelt))
        self.assertEqual(run.status, 2)

    def test_a_template_in_a_header_counts_only_if_it_may_have_been_lost(self) -> None:
        self.write("stride.cuh", TEMPLATE)
        source = '#include "stride.cuh"\n' + COUNT
        self.assertEqual(self.gridproof(*LAUNCH, self.write("a.cu", source)).verdicts, {"count": "verified"})
        run = self.gridproof(*LAUNCH, self.write("b.cu", source + "void run() { DISPATCH(stride); }\n"))
        self.assertEqual(run.verdicts, {"count": "verified", "stride": "unknown"})

    def test_a_wrong_request_is_an_error(self) -> None:
        run = self.gridproof("--instantiate=stride<float>", self.write("main.cu", TEMPLATE + COUNT))
        self.assertEqual(run.status, 2)
        self.assertIn("--instantiate:1:", run.err)

    def test_a_finding_in_a_requested_instantiation_replays(self) -> None:
        run = self.gridproof(*LAUNCH, "--instantiate=stride<0>", self.write("main.cu", TEMPLATE))
        self.assertEqual(run.verdicts, {"stride<0>": "defect"})
        self.assertEqual(self.gridproof("replay", "-", stdin=run.out).status, 6)

    def test_the_project_file_can_instantiate(self) -> None:
        self.write("gridproof.ini", "[project]\nflags = --instantiate=stride<2>\n")
        self.assertEqual(self.gridproof(*LAUNCH, self.write("main.cu", TEMPLATE)).verdicts, {"stride<2>": "verified"})

    def test_library_kernels_need_asking_for(self) -> None:
        self.write("vendor/library.h", COUNT.replace("count", "theirs"))
        words = (*LAUNCH, "-isystem", "vendor", self.write("main.cu", "#include <library.h>\n" + COUNT))
        self.assertEqual(set(self.gridproof(*words).verdicts), {"count"})
        self.assertEqual(set(self.gridproof(*words, "--library-kernels").verdicts), {"count", "theirs"})

    def test_cublas_needs_no_toolkit(self) -> None:
        words = ("CUDA_PATH=/none", str(GRIDPROOF), "--format=json", self.write("main.cu", BLAS))
        run = self.gridproof(*words, program=Path("/usr/bin/env"))
        self.assertEqual(run.verdicts, {"widen": "verified"})
        self.assertNotIn("left out", run.out)


if __name__ == "__main__":
    unittest.main()
