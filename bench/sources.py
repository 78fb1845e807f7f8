"""Sources of any size for bench/speed.py. Each has 4 groups of 64 threads, and is safe unless it says otherwise."""

from typing import Callable

OPENCL = """__kernel void NAME(__global float *dst, __global const float *src, int n)
{
    __local float tile[64];
    int t = get_local_id(0), id = get_global_id(0);
BODY
}
"""
CUDA = """__global__ void NAME(float *dst, const float *src, int n)
{
    __shared__ float tile[64];
    int t = threadIdx.x, id = blockIdx.x * blockDim.x + threadIdx.x;
BODY
}
"""
GLSL = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Output { float dst[]; };
layout(binding = 1) readonly buffer Input { float src[]; };
shared float tile[64];
void main()
{
    uint t = gl_LocalInvocationID.x, id = gl_GlobalInvocationID.x;
BODY
}
"""
HLSL = """RWStructuredBuffer<float> dst : register(u0);
StructuredBuffer<float> src : register(t1);
groupshared float tile[64];
[numthreads(64, 1, 1)]
void main(uint t : SV_GroupIndex, uint3 thread : SV_DispatchThreadID)
{
    uint id = thread.x;
BODY
}
"""
FRAMES = {"cl": (OPENCL, "barrier(CLK_LOCAL_MEM_FENCE);"), "cu": (CUDA, "__syncthreads();"),
          "comp": (GLSL, "barrier();"), "hlsl": (HLSL, "GroupMemoryBarrierWithGroupSync();")}

TOOLKIT_INCLUDES = "#include <cuda_runtime.h>\n#include <cub/warp/warp_reduce.cuh>\n#include <vector>\n"
HOST = """void filter(const std::vector<float> &input)
{
    float *dst, *src;
    cudaMalloc(&dst, 256 * sizeof(float));
    cudaMalloc(&src, 256 * sizeof(float));
    cudaMemcpy(src, input.data(), 256 * sizeof(float), cudaMemcpyHostToDevice);
    k<<<4, 64>>>(dst, src, 256);
}
"""


def kernel(lines: list[str], suffix: str = "cl", name: str = "k") -> str:
    frame, barrier = FRAMES[suffix]
    return frame.replace("NAME", name).replace("BODY", "\n".join(lines)).replace("SYNC", barrier)


def stages(count: int, suffix: str = "cl", faulty: bool = False) -> str:
    """A filter that passes values through shared memory. The faulty one lacks a barrier half way."""
    lines = ["float v = src[id];"]
    for i in range(count):
        reach = i * 7 % 31 + 1
        lines += ["tile[t] = v;", "" if faulty and i == count // 2 else "SYNC",
                  f"if (t < {64 - reach}) v += tile[t + {reach}];", "SYNC"]
    return kernel([*lines, "dst[id] = v;"], suffix)


def mended_first(count: int, suffix: str = "cl") -> str:
    return stages(count, suffix, faulty=True)


def unmended(count: int, suffix: str = "cl") -> str:
    """Every edit that is tried leaves some race, as each thread writes its neighbour's element too."""
    lines = ["float v = src[id];", "for (int i = 0; i < 4; i++) {"]
    for i in range(count):
        lines += ["if (t <= 62) tile[t] = v; if (t > 0) tile[t - 1] += v;", "v += tile[63 - t];", f"dst[id] = v + {i};"]
    return kernel([*lines, "}"], suffix)


def mended_late(count: int, suffix: str = "cl") -> str:
    """Barriers in several places are tried before the guard that is off by one."""
    lines = ["float v = src[id];", "for (int i = 0; i < 4; i++) {", "if (t <= 32) {", "tile[t] = v;", "v += 1;",
             "v *= 2;", "tile[63 - t] = v + t;", "}"]
    for i in range(count):
        lines += ["SYNC", f"v += tile[{i % 31}];", "SYNC"]
    return kernel([*lines, "}", "dst[id] = v;"], suffix)


def repeated(line: Callable[[int], str], before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda count: kernel([before, *map(line, range(count)), after])


def templates(count: int) -> str:
    return "".join(f"template <int N> {kernel(['dst[id] = N;'], 'cu', f'k{i}')}"
                   f"template __global__ void k{i}<1>(float *, const float *, int);\n" for i in range(count))


spare_barriers = repeated(lambda i: f"tile[t] = {i}; SYNC")

SHAPES: dict[str, Callable[[int], str]] = {
    "accesses": lambda count: kernel([f"dst[id * {count} + {i}] = t;" for i in range(count)]),
    "guarded accesses": repeated(lambda i: f"if (src[{i}] > t) dst[id + {i} * 256] = t;"),
    "loops": repeated(lambda i: f"for (int i = t; i < 64; i += 64) tile[63 - i] = {i}; SYNC"),
    "early returns": repeated(lambda i: f"if (n == {i}) return; dst[id + {i} * 256] = t;"),
    "nested `if`s": lambda count: kernel([*(f"if (n != {i}) {{ dst[id + {i} * 256] = t;" for i in range(count)),
                                          "}" * count]),
    "cases of a `switch`": repeated(lambda i: f"case {i}: dst[id + {i} * 256] = t; break;", "switch (n) {", "}"),
    "kernels": lambda count: "".join(kernel([f"dst[id] = {i};"], name=f"k{i}") for i in range(count)),
}
