"""Runs gridproof on generated kernels, and holds its verdicts against the oracles."""

import json
import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Callable, Sequence

import oclgrind
import reference
from claims import Claim, Search, claim_of, input_values
from generate import CONDITIONS, PLANTED, SAFE, Kernel
from model import GLSL, OBJECTS, SCALARS, wrap
from printers import PRINTERS, Style
from reference import Input, Result

Report = dict[str, Any]  # a kernel's entry in gridproof's JSON
FALSE_PROOF, FALSE_ALARM, CRASH, REVERSED, BAD_ORACLE = FAILURES = (
    "false proof", "false alarm", "crash", "reversed verdict", "oracles disagree")
PROVED, CONFIRMED, MISSED, UNKNOWN, UNJUDGED = "proved", "confirmed", "missed", "unknown", "unjudged"
CONDITIONAL = "proved under conditions"
LARGEST_INPUT = 256  # of the scalars, sizes and elements that the oracles are given
MASK = 2**64 - 1


def source_of(kernels: list[Kernel], style: Style = Style()) -> str:
    setting = kernels[0].setting
    sources = [kernel.source(f"k{i}", style) for i, kernel in enumerate(kernels)]
    return PRINTERS[setting.language](style).file(sources, setting.local_size)


@dataclass(frozen=True)
class Verifier:
    program: Path
    flags: tuple[str, ...] = ()
    style: Style = Style()
    timeout_s: int = 10

    def run(self, words: Sequence[str | Path]) -> Any:
        run = subprocess.run([self.program, "--format=json", "-j1", f"--timeout={self.timeout_s}", *self.flags, *words],
                             capture_output=True, text=True)
        return json.loads(run.stdout or "null") or {"kernels": [], "errors": [{"message": run.stderr}], "status": 11}

    def reports(self, kernels: list[Kernel]) -> list[Report]:
        """A kernel that got no verdict has the verdict `error`."""
        setting = kernels[0].setting
        files = [[kernel] for kernel in kernels] if setting.language == GLSL else [kernels]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, f"k{i}{PRINTERS[setting.language].SUFFIX}") for i in range(len(files))]
            for path, part in zip(paths, files):
                path.write_text(source_of(part, self.style))
            answer = self.run([*setting.flags, *paths])
        named = {Path(entry["file"]).stem if setting.language == GLSL else entry["name"]: entry
                 for entry in answer["kernels"]}
        if answer["errors"] and len(kernels) > 1:
            return [self.reports([kernel])[0] for kernel in kernels]
        error = {"verdict": "error", "reason": json.dumps(answer["errors"]), "findings": []}
        return [error if answer["errors"] else named.get(f"k{i}", error) for i in range(len(kernels))]


def mixed(bits: int) -> int:
    bits &= MASK
    bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 & MASK
    bits = (bits ^ bits >> 29) * 0xd6e8feb86659fd93 & MASK
    return bits ^ bits >> 32


def mixed_pair(first: int, second: int) -> int:
    return mixed(mixed(first + 0x2545f4914f6cdd1d) + second)


def witness_contents(witness: Any) -> Callable[[str, int], int]:
    """Memory as the witness describes it. Any other contents that showed the fault would do as well."""
    contents = witness["contents"]
    ids = dict(zip("ghod", range(4))) | {part["object"]: part["id"] for part in witness["sizes"] + contents["patches"]}
    patched = {(patch["object"], patch["offset"] + i): int(patch["bits"], 16) >> 8 * i & 255
               for patch in contents["patches"] for i in range(patch["bytes"])}

    def element(name: str, index: int) -> int:
        seed, stream = int(contents["seed"], 16), ids.get(name, 0) + 1
        random = mixed_pair(seed ^ stream << 32, index)
        fills = {"zero": 0, "counting": index, "small": random % 16, "random": random}
        fills["mixed"] = list(fills.values())[mixed_pair(seed, stream) % 3]
        bits = fills[contents["fill"]]
        return sum(patched.get((name, 4 * index + i), bits >> 8 * i & 255) << 8 * i for i in range(4))

    return element


def witness_input(kernel: Kernel, witness: Any) -> Input:
    bits = {argument["name"].split(".")[-1]: int(argument["bits"], 16) for argument in witness["arguments"]}
    scalars = {name: wrap(bits.get(name, 1), kind) for name, kind in SCALARS.items()}
    return Input(tuple(witness["launch"]["local_size"]), tuple(witness["launch"]["num_groups"]), scalars,
                 witness_contents(witness), tuple(map(tuple, witness["groups"])), kernel.setting.lengths)


def judge_finding(kernel: Kernel, finding: Any) -> str:
    given = witness_input(kernel, finding["witness"])
    for backwards in (False, True):
        result = reference.run(kernel.program, kernel.setting.language, given, backwards)
        if not result:
            return FALSE_ALARM if kernel.kind == SAFE else UNJUDGED
        is_arguable = finding["rule"] in result.arguable and (kernel.kind != SAFE or finding["rule"] == "uninit")
        if result.certain or is_arguable:
            return BAD_ORACLE if kernel.kind == SAFE else CONFIRMED
    if kernel.fault():
        return CONFIRMED
    return UNJUDGED if kernel.kind != SAFE and re.search(r"= atomic", kernel.text) else FALSE_ALARM


def keeps_size_limits(report: Report) -> bool:
    """Whether every input that the oracles are given is within the limits that the proof states."""
    for polynomial, bits in re.findall(r"size limit: (.*) < 2\^(\d+)", "\n".join(report["assumptions"])):
        total = 0
        for monomial in re.split(" [+-] ", polynomial):
            product = 1
            for factor in monomial.split(" * "):
                product *= int(factor) if factor.isdigit() else LARGEST_INPUT
            total += product
        if total >= 2**int(bits):
            return False
    return True


def search_for(kernel: Kernel, report: Report) -> Search:
    """For a fault under what the report assumes, if it has a proof; else for any, and first on its witness."""
    if report["verdict"] in ("verified", "conditional"):
        return Search(kernel, claim_of(report))
    witnesses = [finding["witness"] for finding in report["findings"] if finding["confirmed"]]
    return Search(kernel, Claim([]), tuple(witness_input(kernel, witness).scalars for witness in witnesses))


def fault_of(kernel: Kernel, report: Report) -> tuple[Input, Result] | None:
    return kernel.fault() if kernel.inputs else search_for(kernel, report).counterexample()


def judge_claim(kernel: Kernel, report: Report) -> str:
    """For a kernel that has no inputs of its own. A site's witness does not say which pointers are one."""
    confirmed = [finding for finding in report["findings"] if finding["confirmed"]]
    seen = judge_finding(kernel, confirmed[0]) if confirmed and kernel.kind == CONDITIONS else UNJUDGED
    if seen == FALSE_ALARM or (seen == CONFIRMED and report["verdict"] != "conditional"):
        return seen
    try:
        search = search_for(kernel, report)
        fault = search.counterexample()
    except (SyntaxError, NameError):
        return UNJUDGED
    if proved := {"verified": PROVED, "conditional": CONDITIONAL}.get(report["verdict"]):
        return FALSE_PROOF if fault else proved if search.runs else UNJUDGED
    return (CONFIRMED if fault else UNJUDGED) if confirmed else MISSED if fault else UNKNOWN


def judge(kernel: Kernel, report: Report) -> str:
    if report["verdict"] == "error":
        return CRASH
    if not kernel.inputs:
        return judge_claim(kernel, report)
    if kernel.kind == SAFE and next(kernel.runs())[1].certain:
        return BAD_ORACLE
    confirmed = [finding for finding in report["findings"] if finding["confirmed"]]
    if confirmed:
        outcome = judge_finding(kernel, confirmed[0])
        return CONFIRMED if outcome == UNJUDGED and kernel.fault() else outcome
    if report["verdict"] == "verified":
        if kernel.kind == SAFE or not kernel.fault():
            return PROVED
        return FALSE_PROOF if kernel.kind == PLANTED or keeps_size_limits(report) else UNJUDGED
    return MISSED if kernel.kind != SAFE and kernel.fault() else UNKNOWN


def breaks_size_limit(kernel: Kernel, witness: Any, proof: Report) -> bool:
    """Whether the witness's sizes and scalars are past a limit. Z3 may find far larger ones than the oracles try."""
    try:
        limits = Claim([text for text in proof["assumptions"] if text.startswith("size limit")])
        return bool(limits.broken(input_values(witness_input(kernel, witness))))
    except (SyntaxError, NameError):
        return False


def is_reversal(kernel: Kernel, first: Report, second: Report) -> bool:
    proof, other = (first, second) if first["verdict"] == "verified" else (second, first)
    witnesses = [found["witness"] for found in other["findings"] if found["confirmed"] and found["rule"] != "uninit"]
    return (proof["verdict"] == "verified" and keeps_size_limits(proof)
            and not all(breaks_size_limit(kernel, witness, proof) for witness in witnesses))


@cache
def buffer_of(contents: Callable[[str, int], int], name: str) -> bytes:
    length = OBJECTS[name][1]
    return struct.pack(f"<{length}i", *(contents(name, i) for i in range(length)))


def compare_oracles(kernel: Kernel, given: Input, sighting: oclgrind.Sighting) -> str:
    """Oclgrind's local memory starts as zeroes."""
    zeroed = replace(given, contents=lambda name, i: given.contents(name, i) if OBJECTS[name][0] == "global" else 0)
    result = kernel.run(zeroed)
    if sighting.is_void or not result or result.strays:
        return "void"
    if result.certain:
        return "both see a fault" if sighting.rules else "only the reference sees a fault"
    if sighting.rules:
        return "arguable" if sighting.rules <= result.arguable or "= atomic" in kernel.text else BAD_ORACLE
    return "both clean"


def second_opinions(kernels: list[Kernel]) -> list[str]:
    """How Oclgrind's view of each OpenCL kernel compares with the reference's, on one input."""
    def launch(number: int, given: Input) -> oclgrind.Launch:
        def argument(parameter: oclgrind.Parameter) -> bytes:
            if parameter.space == "private":
                return struct.pack("<i", given.scalars[parameter.name])
            return buffer_of(given.contents, parameter.name)
        return oclgrind.Launch(f"k{number}", given.local_size, given.num_groups, argument)

    inputs = [((None if kernel.kind == SAFE else kernel.fault()) or next(kernel.runs()))[0] for kernel in kernels]
    sightings = oclgrind.watch(source_of(kernels), [launch(*numbered) for numbered in enumerate(inputs)])
    return list(map(compare_oracles, kernels, inputs, sightings or [oclgrind.Sighting()] * len(kernels)))
