"""Reads what a proof assumes, from its report alone, and looks for an input that meets it all and still fails."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from types import CodeType
from typing import Any, Callable, Iterator, Mapping

from generate import FREE, Kernel
from hosts import MOST_GROUPS, MOST_THREADS, Program
from model import SCALARS, scalars_in, wrap
from reference import Input, Result, Size

Values = dict[str, int]
LOCAL, GROUPS = ("local_0", "local_1"), ("groups_0", "groups_1")
NOT_FORMULAS = ("pointer argument", "it is launched as", "for bounds,", "as neither given nor read", "each launch size",
                "is large enough", "the values ", "the strides of", "the global offset is 0")
TO_PYTHON = (
    (r"^size limit: (.*) 2\^", r"\1 2**"), (r"^(.*) is a power of two", r"(\1) > 0 and (\1) & (\1) - 1 == 0"),
    (r"\|(\w)\[\.\.\.\]\|", r"magnitude_\1"), (r"(\w)\[\.\.\.\]", r"bits_\1"), (r"\|([\w.]+)\|", r"abs(\1)"),
    (r"\b(blockDim\.|get_local_size\()", "local_"), (r"\b(gridDim\.|get_num_groups\()", "groups_"),
    (r"_(x|0\))", "_0"), (r"_(y|1\))", "_1"), (r"\b(local|groups)_(z|2\))", "1"),
    (r"host\.", "host_"), ("&&", " and "), (r"\|\|", " or "), ("/", "//"))
SMALL = (1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 16)
ODD = (0, 0, -1, -1, -2, -4, 32, 33, 64, 255, 256, 257, 2**16, 2**30, 2**31 - 1, -2**31, 2**31, 2**32, 2**62, 2**63)
SIDES, COUNTS = (1, 2, 3, 4, 4, 5, 6, 8, 8, 16), (1, 2, 2, 3, 3, 4)
GROUPS_RUN = 6
WIDE_STRIDES, STRIDE_DRAWS = range(2**12, 2**20, 8), 3
TRIES, REPAIRS, THREAD_BUDGET, WORK = 120, 12, 2500, 4000  # WORK is the iterations of a run, in all of its threads


class Formula:
    """A relation or a sum, in exact integers."""

    def __init__(self, text: str) -> None:
        for pattern, replacement in TO_PYTHON:
            text = re.sub(pattern, replacement, text)
        self.text = text
        self.code: CodeType = compile(text, "claim", "eval")
        self.names = [name for name in self.code.co_names if name != "abs"]

    @cached_property
    def sides(self) -> list["Formula"]:
        parts = re.split(" [<>=]=? ", self.text)
        return list(map(Formula, parts)) if len(parts) == 2 and "(" not in self.text.replace("abs(", "") else []

    def value(self, values: Mapping[str, int]) -> int:
        try:
            return int(eval(self.code, {"__builtins__": {"abs": abs}}, values))
        except ZeroDivisionError:
            return 0


def input_values(given: Input) -> Values:
    return {**given.scalars, **dict(zip(LOCAL, given.local_size)), **dict(zip(GROUPS, given.num_groups))}


def content_values(loaded: Mapping[str, list[int]]) -> Values:
    """The most that `d[...]` can stand for."""
    return ({f"magnitude_{name}": max([0, *(abs(value) for value in values)]) for name, values in loaded.items()} |
            {f"bits_{name}": max([0, *(value % 2**32 for value in values)]) for name, values in loaded.items()})


class Claim:
    """Raises SyntaxError for a sentence that it cannot read, and later NameError for a name that it does not know."""

    def __init__(self, sentences: list[str]) -> None:
        text = "\n".join(sentences)
        self.formulas = [Formula(line) for line in sentences if not any(words in line for words in NOT_FORMULAS)]
        self.distinct = re.findall(r"loaded from (\w) are distinct", text)
        self.sorted = re.findall(r"values in (\w) never decrease", text)
        self.least = {name: int(bound) for name, bound in re.findall(r"from (\w) are at least (\S+)", text)}
        self.most = {name: int(bound) for name, bound in re.findall(r"from (\w) are at most (\S+)", text)}
        self.below = dict(re.findall(r"from (\w) are below (\S+)", text))
        self.strides = sorted({name for names in re.findall(r"strides of \w do not overlap: (.*)", text)
                               for name in names.split(", ")})
        self.unchecked = re.findall(r"`(\w)` is large enough", text)
        self.extents = {str(name): (Formula(extent), bool(rest))
                        for name, extent, rest in re.findall(r"`([ghod])` is large.* up to (.*) bytes(.*)", text)}

    def broken(self, values: Values) -> list[Formula]:
        values = content_values(dict.fromkeys("ghod", [])) | values
        return [formula for formula in self.formulas if not formula.value(values)]

    def ceilings(self, values: Values) -> Values:
        return self.most | {name: min(values[end] - 1, self.most.get(name, 2**31)) for name, end in self.below.items()}

    def admits(self, values: Values, loaded: Mapping[str, list[int]]) -> bool:
        """`loaded` has what a run touched of each buffer, in order. The rest can be made to fit."""
        return (not self.broken(values | content_values(loaded))
                and all(len(set(loaded[name])) == len(loaded[name]) for name in self.distinct)
                and all(loaded[name] == sorted(loaded[name]) for name in self.sorted)
                and all(value >= bound for name, bound in self.least.items() for value in loaded[name])
                and all(value <= bound for name, bound in self.ceilings(values).items() for value in loaded[name]))

    def overrun(self, values: Values, result: Result) -> str:
        """A buffer of which the run needed more than the report says."""
        for name, (extent, may_be_negative) in self.extents.items():
            most = extent.value(values)
            if any(array == name and (4 * i >= most or i < 0 and not may_be_negative) for array, i in result.buffers):
                return name
        return ""

    def contents(self, random: Random, values: Values) -> Callable[[str, int], int]:
        """Likely to fit, and to reach the bounds."""
        start, step = random.choice((0, 0, 1, -3)), random.choice((1, 1, 1, 2, 3, 128, 2**16))
        spread = random.randint(2, 9)
        forms: list[Callable[[int], int]] = [lambda i: start + i * step]
        if not self.distinct:
            forms += [lambda i: start + i // 2 * step, lambda i: start]
        if not self.sorted:
            forms += [lambda i: 40 - i * step, lambda i: start + (i ^ 5) * step]
        if not self.distinct and not self.sorted:
            forms += [lambda i: start + i * 7 % spread, lambda i: (-2**31, 2**31 - 1)[i % 2], lambda i: 2**31 - 1]
        form, most = random.choice(forms), self.ceilings(values)
        return lambda name, i: max(min(wrap(form(i), "i32"), most.get(name, 2**31)), self.least.get(name, -2**31))


def numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\b\d+", text)]


def is_possible(name: str, value: int) -> bool:
    if name in SCALARS:
        return value == wrap(value, SCALARS[name])
    return 0 < value <= (MOST_THREADS if name in LOCAL else MOST_GROUPS[GROUPS.index(name)])


def repair(random: Random, formula: Formula, values: Values, free: list[str]) -> None:
    """Moves one input just far enough to meet the formula, since a wrong condition is wrong at its edge."""
    names = [name for name in formula.names if name in free]
    if not names:
        return
    name = names[0] if random.random() < 0.7 else random.choice(names)
    known = content_values(dict.fromkeys("ghod", [])) | values
    marks = [values[name], *(side.value(known) for side in formula.sides), *numbers_in(formula.text)]
    near: set[int] = {*range(-1, 34), *(mark + distance for mark in marks for distance in (-1, 0, 1))}

    def fits(value: int) -> bool:
        return is_possible(name, value) and bool(formula.value(known | {name: value}))

    bad = values[name]
    good = next(filter(fits, sorted(near, key=lambda value: abs(value - bad))), bad)
    while abs(good - bad) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if fits(middle) else (good, middle)
    values[name] = good


def some_scalars(random: Random, names: list[str], numbers: list[int]) -> Values:
    oddness = random.choice((0, 0.2, 0.5))
    return {name: wrap(random.choice(random.choice((ODD, numbers)) if random.random() < oddness else SMALL),
                       SCALARS[name]) for name in names}


def some_groups(random: Random, counts: Size) -> tuple[Size, ...]:
    """Those at the corners, where threads meet their neighbours and the ends of buffers."""
    xs, ys = (sorted({*range(min(count, 3)), max(count - 2, 0), count - 1}) for count in counts[:2])
    corners = [(x, y, 0) for y in ys for x in xs]
    return tuple(sorted(random.sample(corners, min(len(corners), GROUPS_RUN))))


@dataclass
class Search:
    kernel: Kernel
    claim: Claim
    hints: tuple[Mapping[str, int], ...] = ()  # scalars to try first
    runs: int = 0  # that met the claim

    def __post_init__(self) -> None:
        self.random = Random(self.kernel.text)
        text = "\n".join([self.kernel.text, *(formula.text for formula in self.claim.formulas)])
        self.numbers = [number + distance for number in numbers_in(text) for distance in (-1, 0, 0, 1)]

    def free_launches(self) -> Iterator[tuple[Values, Input]]:
        random, setting, scalars = self.random, self.kernel.setting, scalars_in(self.kernel.body)
        stated = dict(zip(LOCAL + GROUPS, setting.local_size[:2] + setting.num_groups[:2]))
        free = scalars + [name for name, size in stated.items() if size == FREE]
        for _ in range(TRIES):
            values = some_scalars(random, scalars, self.numbers or [0])
            values |= {name: size or random.choice(SIDES if name in LOCAL else COUNTS) for name, size in stated.items()}
            if "local_0" in free and random.random() < 0.1:
                values["local_0"] = random.choice((32, 33, 64, 65, 256, 257, MOST_THREADS))
            for name, most in zip(GROUPS, MOST_GROUPS):
                values[name] = most if name in free and random.random() < 0.15 else values[name]
            for _ in range(REPAIRS):
                if broken := self.claim.broken(values):
                    repair(random, random.choice(broken), values, free)
            local_size, num_groups = ((values[x], values[y], 1) for x, y in (LOCAL, GROUPS))
            if math.prod(local_size) <= MOST_THREADS:
                yield {}, Input(local_size, num_groups, {name: values[name] for name in scalars}, lambda _, i: 0)

    def host_launches(self, program: Program) -> Iterator[tuple[Values, Input]]:
        samples = (some_scalars(self.random, ["n", "m", "na"], self.numbers) for _ in range(TRIES))
        for scalars in (*self.hints, *self.kernel.hints, *samples):
            for given in program.run(scalars).launches:
                unchecked = {given.pointers.get(name, (name, 0))[0] for name in self.claim.unchecked}
                lengths = {name: length for name, length in given.lengths.items() if name not in unchecked}
                yield {f"host_{name}": value for name, value in scalars.items()}, replace(given, lengths=lengths)

    def counterexample(self) -> tuple[Input, Result] | None:
        host, budget, seen = self.kernel.host, THREAD_BUDGET, set()
        for values, given in self.host_launches(Program(host)) if host else self.free_launches():
            values = values | input_values(given)
            key = (*input_values(given).values(), *given.lengths.values(), *given.pointers.values())
            if budget <= 0 or self.claim.broken(values) or (host and key in seen):
                continue
            seen.add(key)
            groups = some_groups(self.random, given.num_groups)[:max(2, MOST_THREADS // math.prod(given.local_size))]
            threads = len(groups) * math.prod(given.local_size)
            budget -= min(threads, THREAD_BUDGET // 4)
            given = replace(given, groups=groups, contents=self.claim.contents(self.random, values),
                            most_iterations=max(WORK // threads, 12))
            if found := self.refutation(values, given):
                return found
        return None

    def refutation(self, values: Values, given: Input) -> tuple[Input, Result] | None:
        """Wide, random strides overlap only by chance, so a fault that several draws show is not theirs."""
        if self.claim.strides and self.kernel.host:
            return None
        for _ in range(STRIDE_DRAWS if self.claim.strides else 1):
            strides = {name: self.random.choice(WIDE_STRIDES) for name in self.claim.strides}
            given = replace(given, scalars={**given.scalars, **strides})
            result = self.kernel.run(given)
            if not result or not self.judge_run(values | strides, given, result):
                return None
        return (given, result) if result else None

    def judge_run(self, values: Values, given: Input, result: Result) -> bool:
        """Whether it refutes the claim."""
        loaded = {name: [given.contents(*key) for key in sorted(result.buffers) if key[0] == name] for name in "ghod"}
        if not self.claim.admits(values, loaded):
            return False
        self.runs += 1
        is_plain = all(pointer == (name, 0) for name, pointer in given.pointers.items())
        if not result.certain and is_plain and (name := self.claim.overrun(values | content_values(loaded), result)):
            result.certain = f"that `{name}` needs more than its extent"
        return bool(result.certain)


def claim_of(report: Any) -> Claim:
    return Claim(report["assumptions"] + report["safe_if"])
