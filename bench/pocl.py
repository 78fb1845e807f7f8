#!/usr/bin/python3
"""Compare the results of `gridproof run` with PoCL's, on the examples and on OpenCL's built-ins.

It needs the packages pocl-opencl-icd, python3-pyopencl and python3-numpy. PoCL gets a CUDA example with its words
replaced by OpenCL's. A float may differ by TOLERANCE times the larger of 1 and its size; an integer may not differ.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

import numpy as np
import pyopencl as cl

ROOT = Path(__file__).resolve().parent.parent
TOLERANCE = 1e-5
COUNT = 256
RANDOM = np.random.default_rng(0)
CUDA_WORDS = {"__global__": "__kernel", "__shared__": "__local", r"__syncthreads\(\)": "barrier(CLK_LOCAL_MEM_FENCE)",
              "fmaxf": "fmax", "atomicAdd": "atomic_add",
              r"(?<=[(,]) ?(?=(const )?(float|unsigned)[a-z ]* \*)": "__global "}
CUDA_IDS = {"threadIdx": "get_local_id", "blockIdx": "get_group_id", "blockDim": "get_local_size",
            "gridDim": "get_num_groups"}

FLOAT_FUNCTIONS = """acos(u) acosh(p+1) acospi(u) asin(u) asinh(a) asinpi(u) atan(a) atan2(a,b) atanh(u) atanpi(a)
    atan2pi(a,b) cbrt(a) ceil(a) copysign(a,b) cos(a) cosh(a) cospi(a) erfc(a) erf(a) exp(a) exp2(a) exp10(a) expm1(a)
    fabs(a) fdim(a,b) floor(a) fma(a,b,u) fmax(a,b) fmin(a,b) fmod(a,b) fract(a,&t) frexp(a,&k) hypot(a,b) ldexp(a,n)
    lgamma(p) log(p) log2(p) log10(p) log1p(p) logb(a) mad(a,b,u) maxmag(a,b) minmag(a,b) modf(a,&t) nextafter(a,b)
    pow(p,b) pown(a,n) powr(p,b) remainder(a,b) remquo(a,b,&k) rint(a) rootn(p,n|1) round(a) rsqrt(p) sin(a)
    sincos(a,&t) sinh(a) sinpi(a) sqrt(p) tan(u) tanh(a) tanpi(u/3) tgamma(p) trunc(a) native_sin(a) native_exp(a)
    native_divide(a,b) native_recip(p) native_sqrt(p) native_log2(p) half_cos(a) clamp(a,-p,p) degrees(a) radians(a)
    mix(a,b,p/4) step(a,b) smoothstep(-p,p,a) sign(a) dot(a,b) cross(a,b) length(a) distance(a,b) normalize(a)
    fast_length(a) select(a,b,i) bitselect(a,-a,p) shuffle(a,as_uint4(i)) shuffle2(a,b,as_uint4(i)) convert_float4(i)
    a.wzyx*b.xxyy (float4)(a.lo,b.odd) convert_float4(convert_double4(a)/3)
    vload4(0,scalars+id)""".split()
INTEGER_FUNCTIONS = """abs(i) abs_diff(i,j) add_sat(i,j) sub_sat(i,j) hadd(i,j) rhadd(i,j) clamp(i,-99,j&0x7fff) clz(j)
    popcount(i) mad_hi(i,j,n) mad_sat(i,n,j) mul_hi(i,j) mul24(n,j>>12) mad24(n,j>>12,i>>4) rotate(i,j) min(i,j)
    i/(n|1) i%(n|1) i<<j i>>j upsample(convert_short4(i),convert_ushort4(j)) i<j a>=b any(i) all(i) isless(a,b)
    isnan(sqrt(a)) signbit(a) isfinite(a/0) ilogb(a) convert_int4(a) convert_int4_rte(a) convert_int4_rtp(a)
    convert_int4_rtn(a) convert_char4_sat(n*60) convert_uchar4_sat_rte(a*99) convert_int4_sat(a*1e9f)
    as_int4(convert_float4_rtz(i)) (frexp(a,&k),k) as_int4(as_char16(i).sfedcba9876543210)""".split()
SAMPLERS = [f"CLK_FILTER_{filtering} | CLK_ADDRESS_{addressing}" for filtering in ("NEAREST", "LINEAR")
            for addressing in ("CLAMP", "CLAMP_TO_EDGE", "REPEAT | CLK_NORMALIZED_COORDS_TRUE",
                               "MIRRORED_REPEAT | CLK_NORMALIZED_COORDS_TRUE")]


@dataclass
class Case:
    name: str
    source: str
    local: tuple[int, ...]
    groups: tuple[int, ...]
    arguments: dict[str, Any]  # in order; an array of three axes is an image
    result: str
    rows: list[str] = field(default_factory=list)  # what each equal part of the result holds


def floats(*shape: int) -> Any:
    return RANDOM.uniform(-4, 4, shape).astype(np.float32)


def examples() -> Iterator[Case]:
    launches: list[tuple[str, tuple[int, ...], tuple[int, ...], dict[str, Any], str]] = [
        ("tree-reduction/fixed.cl", (64,), (4,), {"in": floats(256), "out": floats(4)}, "out"),
        ("prefix-sum/fixed.cl", (64,), (4,), {"values": RANDOM.integers(-99, 99, 256, np.int32)}, "values"),
        ("image-filter/fixed.cl", (64, 1), (2, 8), {"in": floats(800), "out": floats(800), "width": 100}, "out"),
        ("transpose/fixed.cu", (16, 16), (4, 2), {"in": floats(2048), "out": floats(2048)}, "out"),
        ("vector-add/fixed.cu", (256,), (4,), {"a": floats(1000), "b": floats(1000), "sum": floats(1000), "n": 1000},
         "sum"),
        ("butterfly-reduction/fixed.cu", (128,), (4,), {"in": floats(512), "out": floats(512)}, "out"),
        ("matrix-multiply/fixed.cu", (16, 16), (4, 4),
         {"a": floats(4096), "b": floats(4096), "c": floats(4096), "depth": 64}, "c"),
        ("histogram/fixed.cu", (256,), (4,),
         {"bytes": RANDOM.integers(0, 256, 1000, np.uint8), "counts": np.zeros(256, np.uint32), "n": 1000}, "counts"),
    ]
    for name, local, groups, arguments, result in launches:
        yield Case(name, (ROOT / "examples" / name).read_text(), local, groups, arguments, result)


def built_ins() -> Iterator[Case]:
    inputs = {"f": floats(2 * COUNT, 4), "w": RANDOM.integers(-2 ** 31, 2 ** 31, (2 * COUNT, 4), np.int32)}
    for kind, dtype, calls in (("float", np.float32, FLOAT_FUNCTIONS), ("int", np.int32, INTEGER_FUNCTIONS)):
        lines = "".join(f"out[{row * COUNT} + id] = widen({call});\n" for row, call in enumerate(calls))
        widen = "".join(f"{kind}4 __attribute__((overloadable)) widen({given} x) {{ return {body}; }}\n"
                        for given, body in [(kind, "x"), *((f"{other}4", f"convert_{kind}4(x)")
                                                           for other in ("float", "int", "uint", "char", "uchar"))])
        source = (f"{widen}kernel void k(global float4 *f, global int4 *w, global {kind}4 *out) {{\n"
                  f"int id = get_global_id(0); float4 a = f[id], b = f[{COUNT} + id], p = fabs(a), u = a / 4, t;\n"
                  f"int4 i = w[id], j = w[{COUNT} + id], n = i % 5, k;\n"
                  f"global float *scalars = (global float *)f;\n{lines}}}")
        yield Case(f"{kind} built-ins.cl", source, (64,), (COUNT // 64,),
                   {**inputs, "out": np.zeros((len(calls) * COUNT, 4), dtype)}, "out", calls)
    lines = "".join(f"{{ const sampler_t s = {sampler}; out[{row * COUNT} + id] = read_imagef(image, s, at); }}\n"
                    for row, sampler in enumerate(SAMPLERS))
    source = ("kernel void k(read_only image2d_t image, global float4 *f, global float4 *out) {\n"
              f"int id = get_global_id(0); float2 at = f[id].xy + 2;\n{lines}}}")
    yield Case("image sampling.cl", source, (64,), (COUNT // 64,),
               {"image": floats(3, 5, 4), "f": inputs["f"], "out": floats(len(SAMPLERS) * COUNT, 4)}, "out", SAMPLERS)


def as_opencl(source: str) -> str:
    for word, replacement in CUDA_WORDS.items():
        source = re.sub(word, replacement, source)
    return re.sub(rf"({'|'.join(CUDA_IDS)})\.([xyz])", lambda id: f"{CUDA_IDS[id[1]]}({'xyz'.index(id[2])})", source)


def run_on_pocl(context: Any, case: Case) -> Any:
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    values = {name: np.int32(value) if isinstance(value, int)
              else cl.image_from_array(context, value, 4) if value.ndim == 3
              else cl.Buffer(context, flags, hostbuf=value) for name, value in case.arguments.items()}
    program = cl.Program(context, as_opencl(case.source) if case.name.endswith(".cu") else case.source).build("-w")
    threads = tuple(size * count for size, count in zip(case.local, case.groups))
    program.all_kernels()[0](queue, threads, case.local, *values.values())
    result = np.empty_like(case.arguments[case.result])
    cl.enqueue_copy(queue, result, values[case.result])
    return result


def run_on_gridproof(case: Case, folder: Path) -> Any:
    source = folder / f"kernel{Path(case.name).suffix}"
    source.write_text(case.source)
    command = [str(ROOT / "build/gridproof"), "run", f"--local_size={list(case.local)}",
               f"--num_groups={list(case.groups)}", f"--save={case.result}={folder}/result.npy", str(source)]
    for name, value in case.arguments.items():
        np.save(folder / f"{name}.npy", value)
        command.append(f"--arg={name}={value if isinstance(value, int) else f'@{folder}/{name}.npy'}")
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stdout + run.stderr)
    return np.load(folder / "result.npy")


def main() -> int:
    pocl = next(platform for platform in cl.get_platforms() if "pocl" in platform.version.lower())
    context = cl.Context(pocl.get_devices())
    disagreements = 0
    for case in (*examples(), *built_ins()):
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = run_on_gridproof(case, Path(folder)), run_on_pocl(context, case)
        errors = np.abs(ours.astype(float) - theirs) / np.maximum(1, np.abs(theirs.astype(float)))
        worst = errors.reshape(len(case.rows) or 1, -1).max(axis=1)
        allowed = TOLERANCE if ours.dtype.kind == "f" else 0
        rows = case.rows or [case.result]
        wrong = [f"{row} by {error:.1e}" for row, error in zip(rows, worst) if not error <= allowed]
        disagreements += len(wrong)
        print(f"{case.name:30} {len(worst):3} compared, largest error {worst.max():.1e}", *wrong, sep="\n    differs: ")
    return int(disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
