#!/usr/bin/python3
"""Generate kernels, verify them, and hold each verdict against the oracles. See docs/testing.md."""

import argparse
import itertools
import shlex
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Callable

from generate import KINDS, LANGUAGES_OF, PLANTED, RANDOM, SAFE, Kernel, batch
from judge import (CONFIRMED, CRASH, FAILURES, FALSE_ALARM, FALSE_PROOF, MISSED, REVERSED, UNJUDGED, UNKNOWN, Report,
                   Verifier, fault_of, is_reversal, judge, second_opinions, source_of)
from model import LANGUAGES, OPENCL
from printers import PRINTERS, Style
from shrink import shrink

ROOT = Path(__file__).resolve().parent.parent
# Other ways to ask about the same kernels. Each may lose a verdict, but never reverse one.
VARIANTS: dict[str, tuple[tuple[str, ...], Style]] = {
    "no algebra": (("--disable=algebra",), Style()),
    "no z3": (("--disable=z3",), Style()),
    "no exhaustive run": (("--disable=exhaustive",), Style()),
    "exhaustive run alone": (("--disable=algebra,z3",), Style()),
    "cross-check": (("--cross-check",), Style()),
    "renamed": ((), Style(prefix="other_")),
    "dead code": ((), Style(dead_code=True)),
    "through calls": ((), Style(calls=True)),
}
EXPECTED = {FALSE_PROOF: "defect", MISSED: "defect", FALSE_ALARM: "verified"}


@dataclass
class Campaign:
    verifier: Verifier
    folder: Path
    kept: tuple[str, ...] = FAILURES  # the outcomes whose kernels are written to the folder
    shrinks: bool = True
    variant_share: float = 0.1
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    @property
    def failures(self) -> int:
        return sum(count for (_, outcome), count in self.counts.items() if outcome in FAILURES)

    def keep(self, name: str, kernel: Kernel, outcome: str, verifier: Verifier, again: Callable[[Kernel], str]) -> None:
        """Writes the kernel as a test for tests/kernels."""
        if self.shrinks and outcome in (FALSE_PROOF, FALSE_ALARM, CRASH, REVERSED, MISSED):
            kernel = shrink(kernel, lambda edited: again(edited) == outcome)
        report = verifier.reports([kernel])[0]
        fault = None if outcome in (UNJUDGED, CRASH) else fault_of(kernel, report)
        lines = [f"args: {shlex.join([*verifier.flags, *kernel.setting.flags])}",
                 f"expect: {EXPECTED.get(outcome, 'defect' if fault else 'verified')}",
                 f"Was: {outcome}, {report['verdict']} ({kernel.origin}). {report['reason']}",
                 *(f"Safe if {condition}" for condition in report.get("safe_if", ()))]
        if fault:
            given, result = fault
            scalars = ", ".join(f"{name} = {value}" for name, value in given.scalars.items())
            lines.append(f"The reference sees {result.certain} with {scalars}, "
                         f"{given.local_size} threads and {given.num_groups} groups.")
        path = self.folder / f"{outcome.replace(' ', '-')}-{name}{PRINTERS[kernel.setting.language].SUFFIX}"
        self.folder.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"// {line}\n" for line in lines) + source_of([kernel], verifier.style))
        print(f"{outcome}: {path}", flush=True)

    def note(self, row: str, name: str, kernel: Kernel, outcome: str, verifier: Verifier) -> None:
        def again(edited: Kernel) -> str:
            report = verifier.reports([edited])[0]
            if outcome == REVERSED and is_reversal(edited, report, self.verifier.reports([edited])[0]):
                return REVERSED
            return judge(edited, report)

        self.counts[row, outcome] += 1
        if outcome in self.kept:
            self.keep(name, kernel, outcome, verifier, again)

    def vary(self, name: str, kernels: list[Kernel], reports: list[Report], variant: str) -> None:
        flags, style = VARIANTS[variant]
        verifier = replace(self.verifier, flags=flags, style=style)
        for i, (kernel, first, second) in enumerate(zip(kernels, reports, verifier.reports(kernels))):
            outcome = "same verdict" if first["verdict"] == second["verdict"] else "lost or gained"
            if outcome != "same verdict":
                judged = judge(kernel, second)
                outcome = REVERSED if is_reversal(kernel, first, second) else outcome
                outcome = judged if judged in FAILURES else outcome
            self.note(variant, f"{name}-{i}-variant", kernel, outcome, verifier)

    def round(self, seed: int, language: str, kind: str, count: int) -> None:
        kernels, name = batch(seed, language, kind, count), f"{kind}-{seed}"
        reports = self.verifier.reports(kernels)
        for i, (kernel, report) in enumerate(zip(kernels, reports)):
            self.note(f"{language} {kind}", f"{name}-{i}", kernel, judge(kernel, report), self.verifier)
        for i, opinion in enumerate(second_opinions(kernels) if language == OPENCL and kernels[0].inputs else ()):
            self.note("oclgrind", f"{name}-{i}", kernels[i], opinion, self.verifier)
        random = Random(f"{name} {language}")
        if random.random() < self.variant_share:
            self.vary(name, kernels, reports, random.choice(list(VARIANTS)))

    def play(self, options: argparse.Namespace, job: int) -> Counter[tuple[str, str]]:
        """One job's share of the rounds. Ctrl-C ends it with the counts so far."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        deadline = time.monotonic() + options.seconds
        sorts = [(kind, language) for kind in options.kinds for language in options.languages
                 if language in LANGUAGES_OF[kind]]
        rounds = enumerate(zip(itertools.cycle(sorts), range(options.kernels, 0, -options.batch)))
        with suppress(KeyboardInterrupt):
            for number, ((kind, language), left) in rounds:
                if time.monotonic() > deadline:
                    break
                if number // len(sorts) % options.jobs == job:
                    self.round(options.seed + number, language, kind, min(options.batch, left))
        return self.counts

    def summary(self) -> str:
        rows: dict[str, list[str]] = {}
        for (row, outcome), count in sorted(self.counts.items()):
            rows.setdefault(row, []).append(f"{count} {outcome}")
        confirmed, missed = (sum(count for (_, outcome), count in self.counts.items() if outcome == wanted)
                             for wanted in (CONFIRMED, MISSED))
        return "\n".join([*(f"{row:22}{', '.join(parts)}" for row, parts in rows.items()),
                          f"{confirmed} of {confirmed + missed} faults confirmed; {self.failures} failures"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--seed", type=int, default=int(time.time()), help="of the first round (default: the time)")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--kernels", type=int, default=sys.maxsize, help="stop after this many")
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=(SAFE, PLANTED, RANDOM, RANDOM))
    parser.add_argument("--jobs", type=int, default=1, help="processes to share the rounds among")
    parser.add_argument("--batch", type=int, default=25, help="kernels in a file")
    parser.add_argument("--variants", type=float, default=0.1, help="the share of files to ask about in another way")
    parser.add_argument("--keep", nargs="+", choices=(MISSED, UNKNOWN, UNJUDGED, "lost or gained"), default=(),
                        help="write these kernels out too")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--timeout", type=int, default=10, help="seconds for each kernel")
    parser.add_argument("--out", type=Path, help="where failures go (default: fuzz-failures in the build folder)")
    options = parser.parse_args()
    campaign = Campaign(Verifier(options.build.resolve() / "gridproof", timeout_s=options.timeout),
                        options.out or options.build / "fuzz-failures", (*FAILURES, *options.keep),
                        not options.no_shrink, options.variants)
    print(f"seed {options.seed}", flush=True)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(options.jobs) as pool:
        shares = list(pool.map(campaign.play, [options] * options.jobs, range(options.jobs)))
    campaign.counts = sum(shares, campaign.counts)
    print(campaign.summary())
    return int(campaign.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
