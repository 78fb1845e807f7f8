#!/usr/bin/python3
"""Run the tests, in parallel: kernels that state their own result, C unit tests, and tests/*_test.py.

A kernel under tests/kernels says in comments what should happen to it:

    // args: FLAGS        optional; run from the kernel's folder
    // expect: VERDICT    the file's worst verdict, or `exit N`
    // output: TEXT       optional, may be repeated: the JSON report or an error message holds this text
    ... // finding: RULE  ends each line that a confirmed finding of that rule must name
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple

TESTS = Path(__file__).resolve().parent
STATUS_OF = {"defect": 6, "unknown": 7, "conditional": 7, "verified": 0}  # the worst first
KERNEL_SUFFIXES = (".cl", ".cu", ".comp", ".glsl", ".hlsl")
LIMIT_S = 300


class Result(NamedTuple):
    name: str
    problem: str = ""
    skipped_because: str = ""


Results = list[Result]


def directives(source: str, name: str) -> list[str]:
    return [text.strip() for text in re.findall(rf"^\W*// {name}:(.*)$", source, re.MULTILINE)]


def strings_in(value: Any) -> Iterator[str]:
    """All the text of a report, less the source lines that it quotes."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in([member for key, member in value.items() if key != "source"])
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def check_findings(source: str, kernels: list[Any]) -> Iterator[str]:
    named = {
        (finding["rule"], place["line"])
        for kernel in kernels
        for finding in kernel["findings"]
        if finding["confirmed"]
        for location in finding["locations"]
        for place in (location, *location["calls"])
    }
    for number, line in enumerate(source.split("\n"), 1):
        for rule in re.findall(r"// finding: (\w+)", line):
            if (rule, number) not in named:
                yield f"no confirmed {rule} names line {number}; there are {sorted(named)}"


def check_kernel(source: str, run: "subprocess.CompletedProcess[str]") -> Iterator[str]:
    expectations = directives(source, "expect")
    if len(expectations) != 1 or not re.fullmatch(rf"exit \d+|{'|'.join(STATUS_OF)}", expectations[0]):
        yield "it needs one line `// expect: VERDICT` or `// expect: exit N`"
        return
    expected = expectations[0]
    report = json.loads(run.stdout or "{}")
    kernels = report.get("kernels", [])
    verdict = min((kernel["verdict"] for kernel in kernels), key=list(STATUS_OF).index, default="no verdict")
    status = STATUS_OF[expected] if expected in STATUS_OF else int(expected.split()[1])
    if run.returncode != status or (expected in STATUS_OF and verdict != expected):
        reasons = [kernel["reason"] for kernel in kernels if kernel["reason"]]
        reasons += [finding["message"] for kernel in kernels for finding in kernel["findings"]]
        yield "\n".join([f"expected {expected}, got {verdict} and exit {run.returncode}", *reasons, run.stderr]).strip()
        return
    yield from check_findings(source, kernels)
    for text in directives(source, "output"):
        if not any(text in string for string in (run.stderr, *strings_in(report))):
            yield f"the report does not say: {text}"


def run_kernel(build: Path, file: Path) -> Results:
    source = file.read_text(errors="replace")
    flags = shlex.split(" ".join(directives(source, "args")))
    command = [str(build / "gridproof"), "--format=json", "-j1", *flags, file.name]
    run = subprocess.run(command, cwd=file.parent, capture_output=True, text=True, errors="replace", timeout=LIMIT_S)
    return [Result(str(file.relative_to(TESTS.parent)), "\n".join(check_kernel(source, run)))]


def run_unit_test(build: Path, file: Path) -> Results:
    run = subprocess.run([build / file.stem], cwd=TESTS.parent, capture_output=True, text=True, errors="replace",
                         timeout=LIMIT_S)
    results = [Result(f"{file.stem}: {name}") for name in re.findall(r"^\[ +OK \] (\S+)", run.stdout, re.MULTILINE)]
    if run.returncode != 0 or not results:
        results.append(Result(file.stem, f"exit {run.returncode}\n{run.stdout[-2000:]}{run.stderr[-4000:]}"))
    return results


def run_suite(suite: unittest.TestSuite) -> Results:
    names = [test.id() for test in suite if isinstance(test, unittest.TestCase)]
    result = suite.run(unittest.TestResult())
    results = [Result(test.id(), trace) for test, trace in result.errors + result.failures]
    results += [Result(test.id(), skipped_because=reason) for test, reason in result.skipped]
    settled = {other.name.split()[0] for other in results}
    return results + [Result(name) for name in names if name not in settled and result.testsRun]


def collect(build: Path) -> Iterator[tuple[str, Callable[[], Results]]]:
    """Each task with its name, the slow kinds first."""
    for file in sorted(TESTS.glob("*_test.py")):
        for suite in unittest.defaultTestLoader.loadTestsFromName(file.stem):
            if isinstance(suite, unittest.TestSuite) and suite.countTestCases():
                yield f"tests/{file.stem}.{type(next(iter(suite))).__name__}", partial(run_suite, suite)
    for file in sorted(TESTS.glob("unit/*_test.c")):
        yield str(file.relative_to(TESTS.parent)), partial(run_unit_test, build, file)
    for file in sorted(TESTS.glob("kernels/**/*")):
        if file.suffix in KERNEL_SUFFIXES:
            yield str(file.relative_to(TESTS.parent)), partial(run_kernel, build, file)


def attempt(task: tuple[str, Callable[[], Results]]) -> Results:
    name, run = task
    try:
        return run()
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        return [Result(name, str(error))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", metavar="REGEX", help="run only the tests whose name matches")
    parser.add_argument("--skip", metavar="REGEX", help="leave out the tests whose name matches")
    parser.add_argument("--build", type=Path, default=TESTS.parent / "build", help="the build folder")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count())
    options = parser.parse_args()
    build = options.build.resolve()
    os.environ.update(GRIDPROOF_BUILD=str(build), XDG_CACHE_HOME=str(build / "test-cache"))
    wanted = re.compile("|".join(options.patterns))
    tasks = [task for task in collect(build)
             if wanted.search(task[0]) and not (options.skip and re.search(options.skip, task[0]))]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for results in pool.map(attempt, tasks):
            for name, problem, skipped_because in results:
                counts["failed" if problem else "skipped" if skipped_because else "passed"] += 1
                if problem:
                    print(f"FAIL {name}", *problem.splitlines(), sep="\n    ", flush=True)
                elif skipped_because:
                    print(f"SKIP {name}: {skipped_because}", flush=True)
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")))
    return int(counts["failed"] > 0 or counts["passed"] == 0)


if __name__ == "__main__":
    sys.exit(main())
