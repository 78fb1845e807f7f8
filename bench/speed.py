#!/usr/bin/python3
"""Time each feature through each interface, beside its compiler on the same input, and print docs/speed.md's table."""

import argparse
import importlib
import json
import os
import re
import shlex
import statistics
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Callable

import sources
from timing import timed

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
support = importlib.import_module("support")

SIZES = (2, 300, 3000)
FEW = (2, 10, 50)
DEPTHS = (2, 300, 2000)  # Clang refuses more than 2,048 brackets
MOST_RUNS, ENOUGH_S, LIMIT_S = 7, 0.6, 20
TOOLKIT = Path(os.environ.get("CUDA_PATH") or "/usr/local/cuda")
LAUNCH = "--local_size=64 --num_groups=4"
CLANG = "clang-22 -O0 -w -c -emit-llvm -o /dev/null"
CUDA = f"{CLANG} --cuda-gpu-arch=sm_80 -nocudalib"
WITH_TOOLKIT = f"{CUDA} --cuda-path={TOOLKIT} -isystem {TOOLKIT}/include/cccl -Xclang -target-sdk-version=12.8"
COMPILERS = {
    "cl": f"{CLANG} --target=spir64 -cl-std=CL1.2",
    "cu": f"{CUDA} --cuda-device-only -nocudainc -include __clang_cuda_builtin_vars.h "
          "'-D__global__=__attribute__((global))' '-D__shared__=__attribute__((shared))'",
    "comp": "glslc -O0 --target-env=vulkan1.2 -o k.spv",
    "hlsl": "glslc -O0 -fshader-stage=compute -o k.spv",
}


class Unexpected(Exception):
    """A run that did not do what the row is meant to time."""


@dataclass
class Bench:
    """An empty folder for one cell. What `command` and `gridproof` return runs once, and gives its CPU time."""
    folder: Path
    stack: ExitStack
    peak_mb: list[float] = field(default_factory=list)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def run(self, line: str, status: int = 0, peaks: list[float] | None = None) -> float:
        timing = timed(shlex.split(line), self.folder, LIMIT_S)
        if timing.status != status:
            raise Unexpected(f"over {LIMIT_S} s" if timing.status < 0 else f"exit {timing.status}")
        (self.folder / "output").write_bytes(timing.output)
        if peaks is not None:
            peaks.append(timing.peak_mb)
        return timing.cpu_s

    def command(self, *lines: str) -> Callable[[], float]:
        return lambda: sum(map(self.run, lines))

    def gridproof(self, words: str, status: int = 0) -> Callable[[], float]:
        return partial(self.run, f"{shlex.quote(str(support.GRIDPROOF))} {words}", status, self.peak_mb)


Pair = tuple[Callable[[], float], Callable[[], float]]  # gridproof, and what it is measured against
Row = Callable[[Bench, int], Pair]


def one_file(words: str, suffix: str = "cl", faulty: bool = False, source: Callable[[int], str] | None = None) -> Row:
    def row(bench: Bench, size: int) -> Pair:
        bench.write(f"k.{suffix}", source(size) if source else sources.stages(size, suffix, faulty))
        return (bench.gridproof(f"{words} -j1 {LAUNCH} k.{suffix}", 6 if faulty else 0),
                bench.command(f"{COMPILERS[suffix]} k.{suffix}"))
    return row


def fix_search(suffix: str, source: Callable[[int, str], str], is_mended: bool) -> Row:
    def row(bench: Bench, size: int) -> Pair:
        verify, compiler = one_file("", suffix, True, lambda count: source(count, suffix))(bench, size)
        verify()
        if (b"help:" in (bench.folder / "output").read_bytes()) != is_mended:
            raise Unexpected("no fix" if is_mended else "a fix")
        return verify, compiler
    return row


def spirv(bench: Bench, size: int) -> Pair:
    _, compiler = one_file("", "comp")(bench, size)
    compiler()
    return bench.gridproof(f"-j1 {LAUNCH} k.spv"), compiler


def need_toolkit() -> None:
    if not (TOOLKIT / "include/cuda_runtime.h").exists():
        raise Unexpected("no toolkit")


def advise_with_nvcc(bench: Bench, size: int) -> Pair:
    need_toolkit()
    advise, _ = one_file("advise", "cu")(bench, size)
    return advise, bench.command(f"{TOOLKIT}/bin/nvcc -cubin -arch=sm_90 -o /dev/null k.cu")


def toolkit(bench: Bench, size: int, cold: bool = False) -> Pair:
    need_toolkit()
    bench.write("k.cu", sources.TOOLKIT_INCLUDES + sources.stages(size, "cu") + sources.HOST)
    verify = bench.gridproof("-j1 k.cu")

    def without_headers() -> float:
        for file in Path(os.environ["XDG_CACHE_HOME"]).glob("gridproof/*"):
            file.unlink()
        return verify()

    if not cold:
        verify()
        bench.peak_mb.clear()
    return (without_headers if cold else verify,
            bench.command(*(f"{WITH_TOOLKIT} --cuda-{side}-only k.cu" for side in ("device", "host"))))


def replay(bench: Bench, size: int) -> Pair:
    verify, compiler = one_file("--format=json", faulty=True)(bench, size)
    verify()
    (bench.folder / "output").rename(bench.folder / "report.json")
    return bench.gridproof("replay report.json", 6), compiler


def project(words: str) -> Row:
    def row(bench: Bench, size: int) -> Pair:
        names = [f"src/k{i}.cu" for i in range(size)]
        for i, name in enumerate(names):
            bench.write(name, sources.stages(2 + i % 8, "cu"))
        bench.write("build/compile_commands.json", json.dumps(
            [{"directory": str(bench.folder), "file": name, "command": f"nvcc -c {name}"} for name in names]))
        verify = bench.gridproof(f"-j1 {LAUNCH} {words}")
        if "--cache" in words:
            verify()
        return verify, bench.command(*(f"{COMPILERS['cu']} {name}" for name in names))
    return row


def capture(bench: Bench, size: int) -> Pair:
    bench.write("include/factor.h", "#define FACTOR 2\n")
    support.build_opencl_host(bench.folder / "app")
    program = "./app " + " ".join(f"scale,count={-i}" for i in range(size))
    recorded = bench.gridproof(f"capture -- {program}")
    bench.run(program)  # PoCL keeps the kernel that it compiles, for each set of build options
    recorded()
    return recorded, bench.command(program)


def captured(bench: Bench, size: int) -> Pair:
    capture(bench, size)
    bench.peak_mb.clear()
    source, = (bench.folder / "gridproof-capture").glob("*.cl")
    return (bench.gridproof("-j1 --json gridproof-capture/launches.json"),
            bench.command(f"{COMPILERS['cl']} -I include -D OFFSET=1 {source}"))


def serve(bench: Bench, size: int) -> Pair:
    _, compiler = one_file("")(bench, size)
    server = bench.stack.enter_context(support.Server())
    source = sources.stages(size).replace("barrier(CLK_LOCAL_MEM_FENCE)", "S")  # to fit the limit on a request

    def spent_s() -> float:
        return sum(map(int, support.process_fields(server.process.pid)[12:16])) / os.sysconf("SC_CLK_TCK")

    def ask() -> float:
        """The kernel counts another process's time in ticks, so several requests are timed as one."""
        start, count = spent_s(), 0
        while spent_s() < start + ENOUGH_S:
            answer = server.check("#define S barrier(CLK_LOCAL_MEM_FENCE)\n" + source)
            if answer.report.get("status") != 0:
                raise Unexpected(f"HTTP {answer.status}, exit {answer.report.get('status')}")
            count += 1
        return (spent_s() - start) / count

    return ask, compiler


ROWS: list[tuple[str, str, tuple[int, ...], Row]] = [
    ("OpenCL", "stages", SIZES, one_file("")),
    ("CUDA", "stages", SIZES, one_file("", "cu")),
    ("CUDA with CUB and host code", "stages", SIZES, toolkit),
    ("The same, the first time", "stages", SIZES[:1], partial(toolkit, cold=True)),
    ("GLSL", "stages", SIZES, one_file("", "comp")),
    ("HLSL", "stages", SIZES, one_file("", "hlsl")),
    ("SPIR-V", "stages", SIZES, spirv),
    *((f"A race in {language} that {what}", "stages", sizes, fix_search(suffix, source, is_mended))
      for what, sizes, source, is_mended in (
          ("the first edit mends", SIZES, sources.mended_first, True),
          ("a late edit mends", SIZES[:2], sources.mended_late, True),
          ("no edit mends", SIZES[:1], sources.unmended, False))
      for language, suffix in (("OpenCL", "cl"), ("CUDA", "cu"), ("GLSL", "comp"))),
    ("A race, as JSON", "stages", SIZES, one_file("--format=json", faulty=True)),
    ("A race, as SARIF", "stages", SIZES, one_file("--format=sarif", faulty=True)),
    ("`run`", "stages", SIZES, one_file("run")),
    ("`replay`", "stages", SIZES, replay),
    ("`advise`", "stages", SIZES, one_file("advise")),
    ("`advise`", "spare barriers", SIZES, one_file("advise", source=sources.spare_barriers)),
    ("`advise` on CUDA, with `--registers`", "stages", SIZES[:2], one_file("advise --registers=32", "cu")),
    ("`advise` on CUDA, with `nvcc`", "stages", SIZES[:2], advise_with_nvcc),
    ("`serve`", "stages", SIZES, serve),
    ("`capture`", "launches", SIZES, capture),
    ("`--json`, on that capture", "launches", SIZES, captured),
    ("A folder", "files", FEW, project("src")),
    ("`-p`", "files", FEW, project("-p build")),
    ("A folder with a warm `--cache`", "files", FEW, project("--cache=cache src")),
    *(("OpenCL", shape, DEPTHS if "nested" in shape else SIZES, one_file("", source=source))
      for shape, source in sources.SHAPES.items()),
    ("OpenCL", "early returns", (3000, 10000, 30000), one_file("", source=sources.SHAPES["early returns"])),
    ("CUDA", "templates", SIZES, one_file("", "cu", source=sources.templates)),
]


def measure(row: Row, size: int) -> tuple[str, str]:
    """The time and its ratio, and the peak memory. The two take turns, so that a busy machine slows both alike."""
    with ExitStack() as stack:
        bench = Bench(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        our_times: list[float] = []
        their_times: list[float] = []
        try:
            ours, theirs = row(bench, size)
            while len(our_times) < MOST_RUNS and sum(our_times + their_times) < ENOUGH_S:
                our_times.append(ours())
                their_times.append(theirs())
        except Unexpected as error:
            return str(error), ""
    ours_s, theirs_s = statistics.median(our_times), statistics.median(their_times)
    return f"{ours_s * 1000:,.0f} ms ({ours_s / theirs_s:.1f})", f"{max(bench.peak_mb):.0f}" if bench.peak_mb else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="GRIDPROOF_BUILD names another build folder.")
    parser.add_argument("pattern", nargs="?", default="", metavar="REGEX", help="time only the rows that match")
    options = parser.parse_args()
    print("| What | Sizes | Small | Medium | Large | Peak MB |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as caches:
        os.environ.update(XDG_CACHE_HOME=caches, POCL_CACHE_DIR=f"{caches}/pocl", OCL_ICD_VENDORS="pocl.icd")
        for title, unit, sizes, row in ROWS:
            if re.search(options.pattern, f"{title} {unit}"):
                cells, peaks = zip(*(measure(row, size) for size in sizes))
                print(f"| {title} | {' / '.join(f'{size:,}' for size in sizes)} {unit} |",
                      " | ".join([*cells, "", ""][:3]), f"| {peaks[-1]} |", flush=True)


if __name__ == "__main__":
    main()
