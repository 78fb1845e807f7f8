#!/usr/bin/python3
"""Time the verifier on safe sources that grow in one way, to show how its cost follows their size."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Callable

from timing import timed

BENCH = Path(__file__).resolve().parent


def kernel(lines: list[str], name: str = "k") -> str:
    return "\n".join([f"__kernel void {name}(__global int *out, __global const int *in, int n)", "{",
                      "__local int tile[64];", "int t = get_local_id(0), id = get_global_id(0);",
                      *lines, "}", ""])


BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"
SHAPES: dict[str, Callable[[int], str]] = {
    "accesses": lambda n: kernel([f"out[id * {n} + {i}] = t;" for i in range(n)]),
    "guarded accesses": lambda n: kernel([f"if (in[{i}] > t) out[id + {i} * 256] = t;" for i in range(n)]),
    "barriers": lambda n: kernel([f"tile[(t + {i}) % 64] = t; {BARRIER}" for i in range(n)]),
    "loops": lambda n: kernel([f"for (int i = t; i < 64; i += 64) tile[63 - i] = {i}; {BARRIER}" for i in range(n)]),
    "kernels": lambda n: "".join(kernel([f"out[id] = {i};"], f"k{i}") for i in range(n)),
}


def measure(program: Path, source: str, limit_s: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(source)
        command = [str(program), "--format=json", "-j1", "--local_size=64", "--num_groups=4", "k.cl"]
        timing = timed(command, Path(folder), limit_s)
    verdicts = {entry["verdict"] for entry in json.loads(timing.output)["kernels"]} if timing.output else {"stopped"}
    return f"{timing.cpu_s:.2f} s, {timing.peak_mb:.0f} MB" + "".join(f", {word}" for word in verdicts - {"verified"})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), help=f"of: {', '.join(SHAPES)}")
    parser.add_argument("--program", type=Path, default=BENCH.parent / "build/gridproof")
    parser.add_argument("--sizes", type=int, nargs="+", default=(10, 100, 1000, 10000))
    parser.add_argument("--limit", type=int, default=300, help="seconds for each run")
    options = parser.parse_args()
    print("| Of |", " | ".join(f"{size:,}" for size in options.sizes), "|")
    print("|---" * (len(options.sizes) + 1) + "|")
    for shape in options.shapes:
        cells = [measure(options.program.resolve(), SHAPES[shape](size), options.limit) for size in options.sizes]
        print(f"| {shape} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
