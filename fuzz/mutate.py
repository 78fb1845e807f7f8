#!/usr/bin/python3
"""Break real OpenCL kernels in small ways. Whatever Oclgrind then sees fail must not be verified.

A kernel file starts as GPUVerify's benchmarks do, with its launch and flags on the second line.
"""

import argparse
import math
import re
import struct
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Iterator

import oclgrind
from judge import CONFIRMED, CRASH, FALSE_PROOF, MISSED, Verifier

ROOT = Path(__file__).resolve().parent.parent
MUTATIONS = {
    "barrier deleted": (r"\bbarrier\s*\([^;]*\)", ""),
    "fence flag swapped": (r"CLK_LOCAL_MEM_FENCE(?:\s*\|\s*CLK_GLOBAL_MEM_FENCE)?", "CLK_GLOBAL_MEM_FENCE"),
    "barrier guarded": (r"\bbarrier\s*\([^;]*\)", r"if (get_local_id(0) > 0) \g<0>"),
    "guard loosened": (r"(\b(?:if|for|while)\s*\([^<\n]*[^<])<(?![<=])", r"\1<="),
    "guard removed": (r"\bif\s*\(\s*(\w+\s*==\s*0)\s*\)", r"if (1 || \1)"),
    "stride halved": (r"(\+=\s*)([\w().]+)(\s*\)\s*\{?\s*$)", r"\1((\2) + 1) / 2\3"),
    "pitch halved": (r"(\[[^\]\n]*\w\s*\*\s*)([A-Za-z_]\w*|\d+)(?=\s*[+\]])", r"\1((\2) / 2)"),
    "index shifted": (r"\[(\w+)\](?=\s*[-+]?=[^=])", r"[\1 + 1]"),
    "group forgotten": (r"get_global_id", "get_local_id"),
}
SCALARS = {"char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "long": "q", "ulong": "Q",
           "float": "f", "double": "d"}
BUFFER_BYTES, LOCAL_BYTES, MOST_THREADS, FREE_SCALARS = 1 << 17, 1 << 15, 512, (16, 4, 1)


@cache
def contents(code: str) -> bytes:
    length = BUFFER_BYTES // struct.calcsize(code)
    return struct.pack(f"<{length}{code}", *((i * i * 7 + i * 3) % 61 % 16 for i in range(length)))


@dataclass(frozen=True)
class Subject:
    path: Path
    source: str
    name: str
    local_size: tuple[int, ...]
    num_groups: tuple[int, ...]
    defines: tuple[str, ...]
    scalar: int = 0  # the value of those that no precondition fixes

    def argument(self, parameter: oclgrind.Parameter) -> bytes:
        base, lanes = re.findall(r"(.*?)(\d*)\**$", parameter.type.replace("unsigned ", "u"))[0]
        code = SCALARS.get(base, "i")
        if parameter.space != "private":
            return contents(code) if parameter.space == "global" else bytes(LOCAL_BYTES)
        stated = re.search(rf"__requires\s*\(\s*{parameter.name}\s*==\s*(\d+)\s*\)", self.source)
        return struct.pack("<" + code, int(stated[1]) if stated else self.scalar) * int(lanes or 1)

    def watch(self) -> oclgrind.Sighting:
        launch = oclgrind.Launch(self.name, self.local_size, self.num_groups, self.argument)
        options = " ".join([*self.defines, f"-I{self.path.parent}"])
        return (oclgrind.watch(self.source, [launch], options) or [oclgrind.Sighting()])[0]

    def verify(self, verifier: Verifier) -> str:
        """Oclgrind calls any read beside a write a race, so no race is tolerated here either."""
        sizes = [f"--{name}={','.join(map(str, getattr(self, name)))}" for name in ("local_size", "num_groups")]
        with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
            file.write(self.source)
            file.flush()
            answer = verifier.run([*sizes, *self.defines, f"-I{self.path.parent}", f"--kernel={self.name}",
                                   "--only-requires", "--no-benign-tolerance", file.name])
        if answer["errors"]:
            return CRASH if answer["status"] == 11 else "refused"
        report = answer["kernels"][0]
        if any(finding["confirmed"] for finding in report["findings"]):
            return CONFIRMED
        return FALSE_PROOF if report["verdict"] == "verified" else MISSED


def read_subject(path: Path) -> Subject | None:
    """With at most two groups each way, which is enough for a race between them."""
    source = path.read_text(errors="replace")
    flags = "".join(source.split("\n")[1:2])
    stated = {name: tuple(map(int, re.findall(r"\d+", size))) for name, size in re.findall(r"--(\w+)=(\S+)", flags)}
    source = re.sub(r"/\*.*?\*/|//[^\n]*", lambda comment: "\n" * comment[0].count("\n"), source, flags=re.DOTALL)
    name = re.search(r"kernel\s+(?:__attribute__\s*\(\(.*?\)\)\s*)?void\s+(\w+)", source)
    local = stated.get("local_size")
    if not name or not local or "--warp-sync" in flags:
        return None
    threads = stated.get("global_size", local)
    groups = stated.get("num_groups") or tuple(total // size for total, size in zip(threads, local))
    groups = tuple(min(count, 2) for count in (*groups, 1, 1)[:len(local)])
    return Subject(path, source, name[1], local, groups, tuple(re.findall(r"-D\S+", flags)))


def runnable(subject: Subject) -> Subject | None:
    """With scalars for which Oclgrind finishes and sees no fault."""
    for scalar in FREE_SCALARS:
        if replace(subject, scalar=scalar).watch() == oclgrind.Sighting(is_void=False):
            return replace(subject, scalar=scalar)
    return None


def mutants(subject: Subject) -> Iterator[tuple[str, Subject]]:
    source = subject.source
    for name, (pattern, replacement) in MUTATIONS.items():
        for match in re.finditer(pattern, source, re.MULTILINE):
            line = source.count("\n", 0, match.start())
            if not re.search(r"__\w*(invariant|implies|requires|assume|read|write)", source.split("\n")[line]):
                mutated = source[:match.start()] + match.expand(replacement) + source[match.end():]
                yield f"{name} at line {line + 1}", replace(subject, source=mutated)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="searched for .cl files")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mutants", type=int, default=300, help="stop once Oclgrind has seen this many fail")
    parser.add_argument("--each", type=int, default=8, help="mutants to try of each kernel")
    options = parser.parse_args()
    verifier = Verifier(options.build.resolve() / "gridproof", timeout_s=30)
    random = Random(options.seed)
    paths = sorted(path.resolve() for folder in options.folders for path in folder.rglob("*.cl"))
    outcomes: Counter[str] = Counter()
    files = set()
    for path in random.sample(paths, len(paths)):
        subject = read_subject(path)
        if outcomes.total() >= options.mutants:
            break
        if not subject or math.prod(subject.local_size) > MOST_THREADS or not (subject := runnable(subject)):
            continue
        candidates = list(mutants(subject))
        for name, mutant in random.sample(candidates, min(options.each, len(candidates))):
            sighting = mutant.watch()
            if sighting.rules and not sighting.is_void:
                outcome = mutant.verify(verifier)
                outcomes[outcome] += 1
                files.add(path)
                print(f"{outcome}: {path}: {name} ({', '.join(sorted(sighting.rules))})", flush=True)
    print(f"{outcomes.total()} faulty mutants of {len(files)} kernels:",
          ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return int(outcomes[FALSE_PROOF] + outcomes[CRASH] > 0)


if __name__ == "__main__":
    sys.exit(main())
