#!/usr/bin/python3
"""Reproduce the README's figures from a clone of github.com/mc-imperial/GPUVerifyBenchmarks (commit 18a258e).

Each kernel runs with the flags on its second line, the checks that GPUVerify makes, and its hand-written invariants
off. The hard set is the files that the repository sets aside with a leading underscore, less PolyBench's.
"""

import argparse
import csv
import json
import statistics
from collections import Counter
from pathlib import Path

from timing import Timing, clang_floor_s, timed

BENCH = Path(__file__).resolve().parent
WORST_FIRST = ["defect", "unknown", "conditional", "verified"]
LAUNCH_FLAGS = ("--local_size", "--num_groups", "--global_size", "--blockDim", "--gridDim")
SMALL_LINES = 60


def run(gridproof: Path, file: Path, with_launch: bool) -> Timing:
    flags = file.read_text(errors="replace").splitlines()[1].lstrip("/").replace("${KERNEL_DIR}", ".").split()
    flags = [flag for flag in flags if with_launch or not flag.startswith(LAUNCH_FLAGS)]
    checks = "--checks=race,divergence,assertion,null,constant"
    return timed([str(gridproof), "--format=json", "--only-requires", checks, *flags, file.name], file.parent)


def verdict(timing: Timing) -> str:
    if timing.status not in (0, 6, 7):
        return "timed out" if timing.status < 0 else f"exit {timing.status}"
    return str(min((kernel["verdict"] for kernel in json.loads(timing.output)["kernels"]), key=WORST_FIRST.index))


def compare_with_gpuverify(timings: dict[str, Timing], floor_s: float) -> None:
    with (BENCH / "gpuverify-baseline.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["path"] in timings]
    ours = [row for row in rows if verdict(timings[row["path"]]) == "verified"]
    ratios = [float(row["clang_floors"]) * floor_s / timings[row["path"]].cpu_s
              for row in ours if row["verdict"] == "verified"]
    if ratios:
        theirs = sum(row["verdict"] == "verified" for row in rows)
        print(f"  of the {len(rows)} with a recorded GPUVerify run: {len(ours)} verified, against its {theirs}")
        print(f"  {statistics.geometric_mean(ratios):.1f} times its speed on the {len(ratios)} that both verify")


def summarise(title: str, timings: dict[str, Timing], floor_s: float) -> None:
    counts = Counter(map(verdict, timings.values())).most_common()
    times = [timing.cpu_s for timing in timings.values()]
    median = statistics.median(times)
    print(f"{title}: {len(timings)} files: {', '.join(f'{count} {name}' for name, count in counts)}")
    print(f"  CPU time: median {median * 1000:.0f} ms ({median / floor_s:.2f} Clang floors),"
          f" longest {max(times):.1f} s; peak memory {max(timing.peak_mb for timing in timings.values()):.0f} MB")


def summarise_small(clone: Path, timings: dict[str, Timing], floor_s: float) -> None:
    floors = sorted(timing.cpu_s / floor_s for name, timing in timings.items()
                    if verdict(timing) in WORST_FIRST and len((clone / name).read_bytes().splitlines()) <= SMALL_LINES)
    if floors:
        print(f"small: {len(floors)} files of up to {SMALL_LINES} lines: median {statistics.median(floors):.1f} floors,"
              f" {sum(each > 3 for each in floors)} over 3, longest {floors[-1]:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--gridproof", type=Path, default=BENCH.parent / "build/gridproof")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth file")
    parser.add_argument("--list", action="store_true", help="name each file that is not verified")
    parser.add_argument("--without-launch", action="store_true", help="leave every size of the launch free")
    options = parser.parse_args()
    files = sorted(options.clone.rglob("*.c[lu]"))
    if not files:
        parser.error(f"{options.clone} holds no kernels")
    gridproof, floor_s = options.gridproof.resolve(), clang_floor_s()
    print(f"one Clang floor: {floor_s * 1000:.1f} ms")
    every: dict[str, Timing] = {}
    for title, chosen in [("benchmarks", [file for file in files if file.name[0] != "_"]),
                          ("hard", [file for file in files if file.name[0] == "_" and "polybench" not in file.parts])]:
        timings = {str(file.relative_to(options.clone)): run(gridproof, file, not options.without_launch)
                   for file in chosen[::options.every]}
        for name, timing in timings.items():
            if options.list and verdict(timing) != "verified":
                print(f"{verdict(timing):12} {timing.cpu_s:6.2f} s  {name}")
        if timings:
            summarise(title, timings, floor_s)
        if not options.without_launch:
            compare_with_gpuverify(timings, floor_s)
        every |= timings
    summarise_small(options.clone, every, floor_s)


if __name__ == "__main__":
    main()
