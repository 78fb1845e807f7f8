#!/usr/bin/env python3
"""Counts sectors and wavefronts of warp access patterns with ncu, and prints tests/recorded/accesses.tsv.

Usage: record_accesses.py [SEED]. Needs an NVIDIA GPU, nvcc and ncu. A seed gives only random patterns, new ones.
"""

import csv
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

LANES = range(32)
IDLE = -1
METRICS = [
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
]
Pattern = tuple[str, list[int]]

GUARDS: dict[str, Callable[[int], bool]] = {
    "one lane": lambda t: t == 21,
    "first 4": lambda t: t < 4,
    "first 8": lambda t: t < 8,
    "first 9": lambda t: t < 9,
    "first 16": lambda t: t < 16,
    "first 17": lambda t: t < 17,
    "first 24": lambda t: t < 24,
    "last 16": lambda t: t >= 16,
    "middle 16": lambda t: 8 <= t < 24,
    "even": lambda t: t % 2 == 0,
    "low pairs": lambda t: t % 4 < 2,
    "outer pairs": lambda t: t % 4 in (0, 3),
    "every 4th": lambda t: t % 4 == 0,
    "every 8th": lambda t: t % 8 == 0,
    "every 16th": lambda t: t % 16 == 0,
}


def regular_patterns() -> Iterator[Pattern]:
    for stride in (0, 1, 2, 3, 4, 5, 6, 8, 12, 16, 17, 24, 32, 33, 64):
        yield f"stride {stride}", [t * stride for t in LANES]
    for shift in (1, 3, 7):
        yield f"shifted by {shift}", [t + shift for t in LANES]
    for share in (2, 3, 4, 8, 16):
        for stride in (1, 2, 8, 32):
            yield f"lane / {share} * {stride}", [t // share * stride for t in LANES]
            yield f"lane % {share} * {stride}", [t % share * stride for t in LANES]
    for bit in (2, 4, 8):
        yield f"without bit {bit}", [t // (2 * bit) * bit + t % bit for t in LANES]
    yield "reversed", [31 - t for t in LANES]
    yield "bit-reversed", [int(f"{t:05b}"[::-1], 2) for t in LANES]
    yield "pairs in one half, alternate in the other", [t // 2 if t < 16 else t // 4 * 2 + t % 2 for t in LANES]
    for columns in (2, 4, 8, 16):
        yield f"transposed {columns}", [t % columns * (32 // columns) + t // columns for t in LANES]
    for name, guard in GUARDS.items():
        for stride in (0, 1, 8):
            yield f"{name}, stride {stride}", [t * stride if guard(t) else IDLE for t in LANES]


def random_patterns(rng: random.Random) -> Iterator[Pattern]:
    for i in range(6):
        yield f"permutation {i}", rng.sample(LANES, 32)
    for span in (2, 4, 16, 64, 512):
        for active in (1.0, 0.6, 0.2):
            for name, leader in (("", 0), (", in pairs", 1), (", alternating", 2)):
                elements = [rng.randrange(span) for _ in LANES]
                first = rng.randrange(32)
                chosen = [elements[t & ~leader] if t == first or rng.random() < active else IDLE for t in LANES]
                yield f"random below {span}, {active:.0%} active{name}", chosen


def measure(patterns: list[tuple[int, Pattern]]) -> dict[tuple[int, str], str]:
    """The value of each metric, by launch. Each pattern is launched to load, then to store."""
    with tempfile.TemporaryDirectory() as folder:
        program, listing, log = (Path(folder, name) for name in ("patterns", "patterns.txt", "log.csv"))
        source = Path(__file__).with_name("access_patterns.cu")
        subprocess.run(["nvcc", "-arch=native", "-o", program, source], check=True)
        listing.write_text("".join(f"{width} {' '.join(map(str, lanes))}\n" for width, (_, lanes) in patterns))
        ncu = ["ncu", "--clock-control=none", "--csv", f"--log-file={log}", f"--metrics={','.join(METRICS)}"]
        subprocess.run([*ncu, str(program), str(listing)], check=True)
        rows = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
        return {(int(row["ID"]), row["Metric Name"]): row["Metric Value"] for row in rows}


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    rng = random.Random(seed)
    regular = [] if seed else list(regular_patterns())
    patterns = [(width, pattern) for width in (4, 8, 16) for pattern in [*regular, *random_patterns(rng)]]
    values = measure(patterns)
    print("pattern\tbytes\tload sectors\tstore sectors\tload wavefronts\tstore wavefronts\telements")
    for index, (width, (name, lanes)) in enumerate(patterns):
        counts = [values[2 * index + position % 2, metric] for position, metric in enumerate(METRICS)]
        print(name, width, *counts, " ".join(map(str, lanes)), sep="\t")


if __name__ == "__main__":
    main()
