"""The emulator's semantics: kernels that state their result, random programs against an oracle, and a GPU's results.

A file in tests/emulation has the launch of all its kernels in `// args:`. `// finding: RULE` ends exactly the lines
that a run must name. A comment on a kernel's first line may give `flags: FLAGS` and one of these words:

    proved       an exhaustive run alone verifies it
    unproved     it runs clean, but an exhaustive run must not verify it; nor may it verify one that has findings
    incomplete   the run cannot check it all
"""

import itertools
import random
import re
import shlex
from dataclasses import dataclass
from typing import Any

from support import ROOT, FolderTest

ONLY_EXHAUSTIVE = ("--disable=algebra,z3", "--fixes=never")


def without_inputs(flags: list[str]) -> list[str]:
    """Flags for `verify`, which takes a buffer's size and not its contents. Elements are 4 bytes."""
    sizes = re.sub(r"--arg (\w+)=\w+:(\d+)\S*", lambda arg: f"--kernel-arrays=*,{arg[1]}={4 * int(arg[2])}",
                   " ".join(flags))
    return sizes.split()


def named_lines(kernel: Any) -> set[tuple[str, int]]:
    return {(finding["rule"], place["line"]) for finding in kernel["findings"] for place in finding["locations"]}


class StatedResults(FolderTest):
    def check_file(self, name: str) -> None:
        path = ROOT / "tests/emulation" / name
        lines = path.read_text().splitlines()
        starts = [(number, found) for number, line in enumerate(lines, 1)
                  if (found := re.match(r"(?:__global__|kernel) void (\w+)\(.*?\)(?: // (.*))?$", line))]
        self.assertTrue(starts)
        for (first, found), end in zip(starts, [number for number, _ in starts[1:]] + [len(lines) + 1]):
            words, _, flags = (found[2] or "").partition("flags:")
            expected = {(rule, number) for number in range(first, end)
                        for rule in re.findall(r"// finding: (\w+)", lines[number - 1])}
            arguments = [*shlex.split(lines[0].removeprefix("// args:") + flags), f"--kernel={found[1]}", str(path)]
            with self.subTest(kernel=found[1]):
                self.check_kernel(["--format=json", *arguments], words.strip("; "), expected)

    def check_kernel(self, arguments: list[str], word: str, expected: set[tuple[str, int]]) -> None:
        run = self.gridproof("run", *arguments)
        self.assertEqual(run.status, 6 if expected else 7 if word == "incomplete" else 0, run.out + run.err)
        self.assertEqual(named_lines(run.report["kernels"][0]), expected)
        if word in ("proved", "unproved") or any(rule != "uninit" for rule, _ in expected):
            proof = self.gridproof(*ONLY_EXHAUSTIVE, *without_inputs(arguments)).report["kernels"][0]
            self.assertEqual(proof["verdict"] == "verified" and (word != "unproved" or proof["work"]["by_exhaustion"]),
                             word == "proved", proof["reason"])

    def test_races(self) -> None:
        self.check_file("races.cu")

    def test_synchronisation(self) -> None:
        self.check_file("synchronisation.cu")

    def test_rules(self) -> None:
        self.check_file("rules.cl")

    def test_proofs(self) -> None:
        self.check_file("proofs.cl")


THREADS, GROUPS, WARP = 64, 2, 32


@dataclass
class Statement:
    """Done by the threads whose local id is `phase` modulo `period`, in one group or (None) in all."""

    kind: str
    period: int = 1
    phase: int = 0
    group: int | None = None
    array: str = "near"
    divisor: int = 1
    size: int = 4
    mask: int = 0

    def threads(self, group: int) -> list[int]:
        return list(range(self.phase, THREADS, self.period)) if self.group in (None, group) else []

    def source(self, number: int) -> str:
        kind = {1: "char", 4: "int", 8: "long long"}[self.size]
        cell = f"(({kind} *){self.array})[t / {self.divisor}]"
        value = f"{number} + 40ull * (t + 64 * g)"
        action = {"read": f"total += {cell}", "write": f"{cell} = {value}", "atomic": f"atomicAdd(&{cell}, 1)",
                  "return": "return", "barrier": "__syncthreads()",
                  "warp": f"if ({self.mask}u >> t % 32 & 1) __syncwarp({self.mask}u)"}[self.kind]
        group = "" if self.group is None else f" && g == {self.group}"
        return f"if (t % {self.period} == {self.phase}{group}) {{ {action}; }}"


def random_statement(rng: random.Random) -> Statement:
    kind = rng.choices(["read", "write", "atomic", "return", "barrier", "warp"], [6, 3, 1, 1, 6, 3])[0]
    if kind in ("barrier", "warp"):
        return Statement(kind, mask=rng.choice([0xFFFFFFFF, 0xFFFFFFFF, 0xFFFF, 0x00FFFF00, 0xF000000F]))
    period = rng.choice([16, 64] if kind == "return" else [1, 32, 64, 64, 64] if kind == "write" else [1, 1, 2, 64])
    array = rng.choice(["near", "near", "far"])
    return Statement(kind, period, rng.randrange(period), rng.choice([0, 1, None if array == "near" else 0]), array,
                     rng.choice([1, 32, 64, 64]), 4 if kind == "atomic" else rng.choice([4, 4, 4, 1, 8]))


def racing_pairs(program: list[Statement]) -> set[frozenset[int]]:
    """By brute force, with vector clocks. A clock holds, for each thread, how many statements of it are known."""
    touches: dict[Any, list[tuple[int, int, int, list[int]]]] = {}
    for group in range(GROUPS):
        clocks = {thread: [0] * THREADS for thread in range(THREADS)}
        for number, statement in enumerate(program):
            alive = [thread for thread in statement.threads(group) if thread in clocks]
            meetings = [alive] if statement.kind == "barrier" else []
            if statement.kind == "warp":
                meetings = [[t for t in alive if t // WARP == warp and statement.mask >> t % WARP & 1]
                            for warp in range(THREADS // WARP)]
            for members in filter(None, meetings):
                joined = [max(known) for known in zip(*(clocks[thread] for thread in members))]
                clocks.update(dict.fromkeys(members, [number if t in members else joined[t] for t in range(THREADS)]))
            for thread in alive if not meetings else []:
                if statement.kind == "return":
                    del clocks[thread]
                    continue
                for byte in range(statement.size):
                    place = (group if statement.array == "near" else None,
                             thread // statement.divisor * statement.size + byte)
                    touches.setdefault(place, []).append((number, group, thread, clocks[thread]))
    return {frozenset((first[0], second[0]))
            for accesses in touches.values() for first, second in itertools.combinations(accesses, 2)
            if {program[first[0]].kind, program[second[0]].kind} not in ({"read"}, {"atomic"})
            and (first[1] != second[1] or (first[2] != second[2] and second[3][first[2]] <= first[0]))}


class RandomPrograms(FolderTest):
    def test_against_vector_clocks(self) -> None:
        racy = 0
        for seed in range(60):
            rng = random.Random(seed)
            program = [random_statement(rng) for _ in range(rng.randrange(3, 12))]
            self.write("k.cu", "__global__ void k(long long *far, long long *out) { __shared__ long long near[64];"
                       " unsigned t = threadIdx.x, g = blockIdx.x; long long total = 0;\n"
                       + "".join(statement.source(number) + "\n" for number, statement in enumerate(program))
                       + "out[t + 64 * g] = total; }\n")
            flags = ["--format=json", f"--blockDim={THREADS}", f"--gridDim={GROUPS}", "--checks=race,divergence",
                     "--no-benign-tolerance", "k.cu"]
            expected = racing_pairs(program)
            racy += bool(expected)
            with self.subTest(seed=seed):
                findings = self.gridproof("run", *flags).report["kernels"][0]["findings"]
                found = {frozenset(place["line"] - 2 for place in finding["locations"]) for finding in findings}
                self.assertLessEqual(found, expected)
                self.assertEqual(bool(found), bool(expected))
                verdict = self.gridproof(*ONLY_EXHAUSTIVE, *flags).verdicts["k"]
                self.assertEqual(verdict == "verified", not expected)
        self.assertTrue(15 < racy < 45, racy)


class RecordedOnAGpu(FolderTest):
    def test_warp_operations_and_atomics(self) -> None:
        rows, width = 40, 64
        recorded: dict[str, list[int]] = {}
        for line in (ROOT / "tests/recorded/operations.txt").read_text().splitlines():
            name, row, *words = line.split()
            start = int(row) * width
            recorded.setdefault(name, [0] * rows * width)[start:start + width] = [int(word, 16) for word in words]
        self.assertEqual(len(recorded), 6)
        for name, expected in recorded.items():
            run = self.gridproof("run", "--format=json", f"--kernel={name}", f"--blockDim={width}", "--gridDim=1",
                                 "-arch=sm_90", f"--arg=out=zeros:{rows * width}", "--print=out",
                                 str(ROOT / "tests/recorded/operations.cu"))
            self.assertEqual(run.status, 0, run.out[-2000:] + run.err)
            values = [int(value) for value in run.report["kernels"][0]["buffers"][0]["values"]]
            for start in range(0, rows * width, width):
                with self.subTest(kernel=name, row=start // width):
                    self.assertEqual(values[start:start + width], expected[start:start + width])
