#!/usr/bin/python3
"""Time `gridproof run` beside `oclgrind-kernel --data-races` on the kernels in bench/run, as whole commands."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from timing import Timing, timed

BENCH = Path(__file__).resolve().parent


def stated_arguments(kernel: Path) -> dict[str, str]:
    """From the first line: the sizes, then NAME=TYPE:COUNT for each buffer, which counts up, or NAME=INTEGER."""
    words = kernel.read_text().partition("\n")[0].removeprefix("// args:").split()
    return {name: value for name, _, value in (word.partition("=") for word in words)}


def gridproof_command(program: Path, kernel: Path) -> list[str]:
    stated = stated_arguments(kernel)
    sizes = [f"--global_size={stated.pop('global')}", f"--local_size={stated.pop('local')}"]
    values = [f"--arg={name}={'range:' + value.partition(':')[2] if ':' in value else value}"
              for name, value in stated.items()]
    return [str(program), "run", "--format=json", "--time", *sizes, *values, str(kernel)]


def oclgrind_command(kernel: Path, folder: Path) -> list[str]:
    stated = stated_arguments(kernel)
    sizes = [" ".join((stated.pop(name).split(",") + ["1", "1"])[:3]) for name in ("global", "local")]
    values = []
    for value in stated.values():
        kind, _, count = value.partition(":")
        values.append(f"<size={4 * int(count)} {kind} range=0:1:{int(count) - 1}>" if count else f"<size=4> {value}")
    simulation = folder / "kernel.sim"
    simulation.write_text("\n".join([str(kernel), kernel.stem, *sizes, *values, ""]))
    return ["oclgrind-kernel", "--data-races", str(simulation)]


def measure(command: list[str], runs: int) -> Timing:
    timings = [timed(command, BENCH, limit_s=600) for _ in range(runs)]
    if any(timing.status for timing in timings):
        sys.exit(f"failed: {' '.join(command)}")
    return Timing(0, timings[0].output, statistics.median(timing.cpu_s for timing in timings),
                  statistics.median(timing.wall_s for timing in timings), max(timing.peak_mb for timing in timings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", type=Path, default=sorted((BENCH / "run").glob("*.cl")))
    parser.add_argument("--gridproof", type=Path, default=BENCH.parent / "build/gridproof")
    options = parser.parse_args()
    print("| Kernel | gridproof: wall, CPU | Oclgrind: wall, CPU | Times faster | gridproof: MB | With Clang: MB "
          "| Oclgrind: MB |\n" + "|---" * 7 + "|")
    for kernel in options.kernels:
        ours = measure(gridproof_command(options.gridproof.resolve(), kernel.resolve()), 11)
        with tempfile.TemporaryDirectory() as folder:
            theirs = measure(oclgrind_command(kernel.resolve(), Path(folder)), 1)
        print(f"| {kernel.stem} | {ours.wall_s:.3f} s, {ours.cpu_s:.3f} s "
              f"| {theirs.wall_s:.1f} s, {theirs.cpu_s:.1f} s "
              f"| {theirs.wall_s / ours.wall_s:.0f}, {theirs.cpu_s / ours.cpu_s:.0f} "
              f"| {json.loads(ours.output)['kernels'][0]['peak_mb']} | {ours.peak_mb:.0f} | {theirs.peak_mb:.0f} |",
              flush=True)


if __name__ == "__main__":
    main()
