#!/usr/bin/python3
"""Generate whole CUDA programs, run their host code natively, and hold each verdict against the launches that it made.
See docs/testing.md."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Iterator

from judge import CONFIRMED, CRASH, FAILURES, FALSE_ALARM, FALSE_PROOF, PROVED, UNJUDGED, UNKNOWN, Report, Verifier

HERE = Path(__file__).resolve().parent
COMPILE = ("clang++-22", "-std=c++17", "-w", "-ftrivial-auto-var-init=pattern", "-fsanitize-trap=all",
           "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift,array-bounds", f"-I{HERE}")
# A program that begins with BOUNDED has no inputs but the small ones.
BOUNDED = "if (n < 1 || n > 6 || m < -1 || m > 4) return 0;"
CHECKS = (BOUNDED, BOUNDED, "", "if (n < 1) return 0;", "if (n < 1 || m < 1) return 0;")
SMALL_INPUTS = [(n, m) for n in range(1, 7) for m in range(-1, 5)]
OTHER_INPUTS = [(0, 1), (-3, 2), (8, 8), (12, -7), (64, 100), (300, 1024), (7, 2**31 - 1), (16, -2**31), (32, 2**30)]
LARGEST_ORDINARY = 1024
OTHER_CONTENTS = "fails on other contents"


@dataclass(frozen=True)
class Launch:
    grid: int
    block: int
    a: int
    b: int
    contents: tuple[int, ...]
    inputs: tuple[int, int]
    is_extreme: bool  # a size limit may exclude it

    def scalars(self) -> dict[str, int]:
        """By the expression that gives each in a kernel."""
        return {"(long)a": self.a, "(long)b": self.b, "(long)blockDim.x": self.block, "(long)gridDim.x": self.grid,
                "((long)a & b)": self.a & self.b, "((long)a ^ blockDim.x)": self.a ^ self.block}


@dataclass(frozen=True)
class Probe:
    """A kernel that fails just where its condition holds."""

    condition: str
    launch: Launch | None = None  # one on which it does
    reads_contents: bool = False


@dataclass
class Program:
    name: str
    declarations: str
    main: str
    elsewhere: str  # what other files define
    launches: list[Launch] = field(default_factory=list)
    is_exhausted: bool = False  # it can make no other launches, apart from their contents

    def native(self) -> str:
        text = re.sub(r"<<<.*?>>>|(?<=cudaLaunchKernel\()\(void \*\)", "", self.declarations + self.main)
        return f"namespace {self.name} {{\n{text}{self.elsewhere}}}\n"

    def cuda(self, probes: list[Probe]) -> str:
        headers = ["assert.h", "stdlib.h", "string.h", *(["vector"] if "std::vector" in self.main else [])]
        kernels = [f"__global__ void probe{i}(const K *p, int length, A a, A b) {{ assert(!({probe.condition})); }}\n"
                   for i, probe in enumerate(probes)]
        launches = "".join(f"probe{i}<<<grid, block, 0, stream>>>(__VA_ARGS__); " for i in range(len(probes)))
        return "".join([*(f"#include <{header}>\n" for header in headers), self.declarations, *kernels,
                        "#define VOID_UNLESS(condition)\n",
                        f"#define PROBE(grid, block, stream, ...) do {{ {launches}}} while (0)\n", self.main])


class Grammar:
    def __init__(self, text: str) -> None:
        self.rules = {name: [line.strip() for line in lines.splitlines()]
                      for name, lines in re.findall(r"^(@?\w+):\n((?:    .*\n)+)", text, re.MULTILINE)}

    def expand(self, text: str, random: Random, drawn: dict[str, str]) -> str:
        def draw(match: re.Match[str]) -> str:
            name = match[1]
            if name not in drawn or name.islower():
                parts = [re.split(r"(?<=^\d)\* |(?<=^\d\d)\* ", line) for line in self.rules[name]]
                chosen, = random.choices(parts, [int(part[0]) if part[1:] else 1 for part in parts])
                drawn[name] = self.expand(chosen[-1], random, drawn)
            return drawn[name]
        return re.sub(r"\$(\w+)", draw, text)

    def program(self, seed: int) -> Program:
        random = Random(seed)
        text = self.expand("typedef $T T;\ntypedef $K K; typedef $A A;\n$program", random, {})
        element, types, body = text.split("\n")
        declarations, elsewhere = f"{types}\n", ""
        for name, lines in reversed(self.rules.items()):
            if name.startswith("@") and re.search(rf"\b{name[1:]}\b", declarations + body):
                declarations = f"{lines[0]}\n{declarations}"
                elsewhere += "".join(f"{line}\n" for line in lines[1:])
        main = (f"int main(int argc, char **argv)\n{{\nint n = atoi(argv[1]), m = atoi(argv[2]), turns = 0;\n"
                f"{random.choice(CHECKS)}\n{body.replace('/**/', '')}\nreturn 0;\n}}\n")
        return Program(f"program{seed}", f"{element}\n{declarations}", main, elsewhere)


def run_natively(programs: list[Program], folder: Path) -> None:
    """Fills in their launches."""
    runs = [(program, inputs) for program in programs
            for inputs in SMALL_INPUTS + ([] if BOUNDED in program.main else OTHER_INPUTS)]
    calls = "".join(f'mock::run({program.name}::main, "{n}", "{m}");\n' for program, (n, m) in runs)
    (folder / "native.cpp").write_text("".join(['#include "mock_runtime.hpp"\n', *map(Program.native, programs),
                                                f"int main()\n{{\n{calls}}}\n"]))
    subprocess.run([*COMPILE, "native.cpp", "-o", "native"], cwd=folder, check=True)
    output = subprocess.run([folder / "native"], cwd=folder, check=True, capture_output=True, text=True).stdout
    for program in programs:
        program.is_exhausted = BOUNDED in program.main
    for (program, inputs), (lines, end) in zip(runs, re.findall(r"(.*?)\nend (\w+)\n", output, re.DOTALL), strict=True):
        program.is_exhausted &= end == "whole"
        for line in lines.splitlines() if end != "void" else ():
            grid, block, a, b, host_a, host_b, *contents = map(int, line.split()[1:])
            is_extreme = any(abs(number) > LARGEST_ORDINARY for number in (*inputs, grid, a, b, host_a, host_b))
            program.launches.append(Launch(grid, block, a, b, tuple(contents), inputs, is_extreme))


def equalities(values: dict[str, int]) -> str:
    return " && ".join(f"{name} == (long){value}ul" if abs(value) >= 2**63 else f"{name} == {value}"
                       for name, value in values.items())


def element_probe(launch: Launch, value: int, others: dict[str, int]) -> Probe:
    index = launch.contents.index(value)
    return Probe(f"length > {index} && {equalities({f'(long)p[{index}]': value, **others})}", launch, True)


def content_probes(program: Program) -> Iterator[Probe]:
    """For the least and the greatest element, the one that exceeds `a` most, and any beyond those that were seen."""
    launches = [launch for launch in program.launches if launch.contents]
    if not launches:
        return
    least = min(launches, key=lambda launch: min(launch.contents))
    most = max(launches, key=lambda launch: max(launch.contents))
    above = max(launches, key=lambda launch: max(launch.contents) - launch.a)
    yield element_probe(least, min(least.contents), {})
    yield element_probe(most, max(most.contents), {})
    yield element_probe(above, max(above.contents), {"(long)a": above.a})
    yield Probe(f"length > 0 && (long)p[0] > {max(most.contents)}", None, True)


def scalar_probes(program: Program, random: Random) -> Iterator[Probe]:
    """For values that launches had, and for some beside them that none can have."""
    launches = program.launches
    for launch in (min(launches, key=lambda launch: launch.a), max(launches, key=lambda launch: launch.a - launch.b),
                   *random.choices(launches, k=2)):
        scalars = launch.scalars()
        names = ["(long)a", *random.sample(list(scalars), random.randrange(3))]
        yield Probe(equalities({name: scalars[name] for name in names}), launch)
    for launch in random.choices(launches, k=2) if program.is_exhausted else ():
        values = {"(long)a": launch.a + random.choice((-1, 1, 2, launch.a)), "(long)b": launch.b}
        if abs(values["(long)a"]) < 2**63 and all([other.a, other.b] != list(values.values()) for other in launches):
            yield Probe(equalities(values))


def judge(probe: Probe, report: Report | None) -> str:
    if not report:
        return CRASH
    if report["verdict"] == "verified" and probe.launch:
        is_limited = any("size limit" in text for text in report["assumptions"])
        return UNJUDGED if is_limited and probe.launch.is_extreme else FALSE_PROOF
    if report["verdict"] == "defect" and not probe.launch:
        return OTHER_CONTENTS if probe.reads_contents else FALSE_ALARM
    if report["verdict"] == "verified":
        return PROVED
    return CONFIRMED if probe.launch and any(finding["confirmed"] for finding in report["findings"]) else UNKNOWN


def examine(program: Program, verifier: Verifier, folder: Path, out: Path) -> Iterator[tuple[str, str]]:
    """The kind of each probe, and its outcome. Half the programs are verified without their other kernels."""
    random = Random(program.name)
    probes = list(content_probes(program)) or list(scalar_probes(program, random))
    flags = ["--kernel=probe*"] if random.random() < 0.5 else []
    path = folder / f"{program.name}.cu"
    path.write_text(program.cuda(probes))
    answer = verifier.run([*flags, path])
    reports = {} if answer["errors"] else {entry["name"]: entry for entry in answer["kernels"]}
    for i, probe in enumerate(probes):
        outcome = judge(probe, reports.get(f"probe{i}"))
        yield f"{'contents' if probe.reads_contents else 'scalars'}, {'seen' if probe.launch else 'not seen'}", outcome
        if outcome in FAILURES:
            kept = out / f"{outcome.replace(' ', '-')}-{program.name}-{i}.cu"
            why = f"the inputs {probe.launch.inputs} make probe{i} fail" if probe.launch else f"probe{i} never fails"
            why = why if reports else json.dumps(answer["errors"])
            out.mkdir(parents=True, exist_ok=True)
            kept.write_text(f"// args: {' '.join(flags)}\n// Was: {outcome}; {why}.\n{path.read_text()}")
            print(f"{outcome}: {kept}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="the build folder")
    parser.add_argument("--seed", type=int, default=int(time.time()), help="of the first program (default: the time)")
    parser.add_argument("--programs", type=int, default=200)
    parser.add_argument("--batch", type=int, default=50, help="programs to compile natively at once")
    parser.add_argument("--timeout", type=int, default=2, help="seconds for each kernel")
    parser.add_argument("--out", type=Path, help="where failures go (default: fuzz-failures in the build folder)")
    options = parser.parse_args()
    verifier = Verifier(options.build.resolve() / "gridproof", timeout_s=options.timeout)
    grammar = Grammar((HERE / "programs.txt").read_text())
    seeds = range(options.seed, options.seed + options.programs)
    counts: Counter[tuple[str, str]] = Counter()
    launching = 0
    print(f"seed {options.seed}", flush=True)
    for first in range(0, len(seeds), options.batch):
        programs = [grammar.program(seed) for seed in seeds[first:first + options.batch]]
        with tempfile.TemporaryDirectory() as folder:
            run_natively(programs, Path(folder))
            for program in filter(lambda program: program.launches, programs):
                launching += 1
                counts.update(examine(program, verifier, Path(folder), options.out or options.build / "fuzz-failures"))
    for row in sorted({row for row, _ in counts}):
        print(f"{row:22}" + ", ".join(f"{count} {outcome}" for (own, outcome), count in sorted(counts.items())
                                      if own == row))
    failures = sum(count for (_, outcome), count in counts.items() if outcome in FAILURES)
    print(f"{launching} of {len(seeds)} programs made a launch; {failures} failures")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
