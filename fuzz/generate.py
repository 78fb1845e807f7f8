"""From a seed to a batch of kernels that share a launch and flags, and to the inputs that the oracles try."""

import ast
import math
import re
import textwrap
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Callable, Iterator, Mapping

import reference
from constructed import construct
from layouts import free_kernel, launched_kernel
from model import CUDA, GLSL, LANGUAGES, OBJECTS, OPENCL, Invalid, Node, parse, parse_host
from printers import PRINTERS, Host, Style
from reference import Input, Result, Size
from translate import Program, translate
from unconstrained import Writer

SAFE, PLANTED, RANDOM, CONDITIONS, SITES = KINDS = ("safe", "planted", "random", "conditions", "sites")
LANGUAGES_OF = dict.fromkeys(KINDS, LANGUAGES) | {CONDITIONS: (OPENCL, CUDA), SITES: (CUDA,)}
FREE = 0
LOCAL_SIZES = ((4, 1, 1), (6, 1, 1), (8, 1, 1), (8, 1, 1), (16, 1, 1), (4, 2, 1), (3, 4, 1), (2, 2, 2), (32, 1, 1))
WARP_SIZES = ((32, 1, 1), (32, 1, 1), (32, 1, 1), (64, 1, 1), (8, 4, 1))
FREE_SIZES = ((FREE, 1, 1), (FREE, 1, 1), (FREE, 1, 1), (FREE, FREE, 1))
GROUP_COUNTS = ((1, 1, 1), (2, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1), (FREE, 1, 1), (FREE, 1, 1))
CONTENTS: tuple[Callable[[str, int], int], ...] = (
    lambda _, i: i % 256, lambda name, i: (i * i * 7 + i * 3 + ord(name)) % 61 % 16, lambda _, i: 0,
    lambda _, i: (i * 37 + 11) % 23 - 8)
OPEN_SIZES = ((FREE, 1, 1), (FREE, 1, 1), (FREE, FREE, 1), (8, 1, 1), (32, 1, 1), (4, 4, 1))
OPEN_COUNTS = ((FREE, 1, 1), (FREE, FREE, 1), (FREE, FREE, 1), (1, 1, 1), (3, 2, 1))
NAMES = {"tx": "local_id(0)", "ty": "local_id(1)", "X": "local_size(0)", "Y": "local_size(1)"}
SHADER_FLAGS = ["--sub-group-size=32", "--target-env=vulkan1.1"]
SAMPLES, LARGEST_SCALAR = 8, 40
RANDOM_SAMPLES, RANDOM_WORK = 4, 1600  # the inputs of a random kernel, and the iterations of a group on each


def linear(ids: str, sizes: str, size: Size) -> tuple[str, str]:
    """The linear id and the count, in as many dimensions as the launch has."""
    last = max(d for d in range(3) if d == 0 or size[d] != 1)
    index = f"{ids}({last})"
    for d in reversed(range(last)):
        index = f"({index}) * {sizes}({d}) + {ids}({d})"
    return index, " * ".join(f"{sizes}({d})" for d in range(last + 1))


@dataclass(frozen=True)
class Setting:
    """What a file's kernels share."""

    language: str
    local_size: Size
    num_groups: Size
    is_sized: bool
    checks_uninit: bool
    spelling: int | None = None  # of the launches, if host code gives them and the flags do not

    @property
    def lengths(self) -> Mapping[str, int]:
        return {name: OBJECTS[name][1] for name in "ghod" * self.is_sized}

    @property
    def flags(self) -> list[str]:
        local, groups = (",".join(str(n or "*") for n in size) for size in (self.local_size, self.num_groups))
        flags = [f"--num_groups={groups}"]
        flags += SHADER_FLAGS if self.language == GLSL else [f"--local_size={local}"]
        sizes = ",".join(f"{name}={4 * length}" for name, length in self.lengths.items())
        flags += [f"--kernel-arrays=*,{sizes}"] * self.is_sized
        checks = ["--checks=race,divergence,bounds,assertion,null,constant"] * (not self.checks_uninit)
        return flags + checks if self.spelling is None else checks

    def preamble(self, ranges: dict[str, tuple[int, int]], body: str) -> str:
        limits = [f"{name} == {low}" if low == high else f"{name} >= {low} and {name} <= {high}"
                  for name, (low, high) in ranges.items()]
        low, high = (2, 8) if self.local_size[1] == FREE else (4, 64)
        limits += [f"local_size({d}) >= {low} and local_size({d}) <= {high}" for d in (0, 1) if not self.local_size[d]]
        limits += ["num_groups(0) <= 100"] * (FREE in self.num_groups)
        names = dict(zip("tTbB", linear("local_id", "local_size", self.local_size) +
                         linear("group_id", "num_groups", self.num_groups)), id="b * T + t")
        names |= {name: value for name, value in NAMES.items() if name in body}
        return "".join([*(f"requires({limit})\n" for limit in limits),
                        *(f"{name}: i32 = {value}\n" for name, value in names.items())])

    def inputs(self, random: Random, ranges: dict[str, tuple[int, int]]) -> Iterator[Input]:
        for number in range(SAMPLES):
            sides = (2, 3, 4, 8) if self.local_size[1] == FREE else (4, 5, 8, 16, 32) if number < 5 else (32, 33, 64)
            tried = [(low, min(high, LARGEST_SCALAR)) for low, high in ranges.values()]
            n, m = (random.choice((low, high, random.randint(low, high))) for low, high in tried)
            yield Input(tuple(size or random.choice(sides) for size in self.local_size),
                        tuple(count or random.choice((1, 2, 2, 3)) for count in self.num_groups),
                        {"n": n, "m": m}, CONTENTS[number % len(CONTENTS)], lengths=self.lengths)


@dataclass
class Kernel:
    kind: str
    origin: str
    text: str
    setting: Setting
    inputs: list[Input]  # none if they are chosen to fit the verdict
    hints: tuple[Mapping[str, int], ...] = ()  # arguments of the host code that are worth trying
    results: dict[int, Result | None] = field(default_factory=dict)

    @cached_property
    def body(self) -> Node:
        return parse(self.text, self.setting.language)

    @cached_property
    def host(self) -> Node | None:
        return parse_host(self.text)

    def source(self, name: str, style: Style = Style()) -> str:
        text = PRINTERS[self.setting.language](style).kernel(name, self.body)
        if not self.host or self.setting.spelling is None:
            return text
        return text.replace("int m)", "int m, int na)", 1) + Host(self.setting.spelling).kernel(name, self.host)

    @cached_property
    def program(self) -> Program:
        return translate(self.body, self.setting.language)

    def run(self, given: Input) -> Result | None:
        """A read that saw the racing write may miss it if the threads take their turns the other way round."""
        result = reference.run(self.program, self.setting.language, given)
        if result and not result.certain and "race" in result.arguable:
            backwards = reference.run(self.program, self.setting.language, given, backwards=True)
            result.certain = backwards.certain if backwards else ""
        return result

    def runs(self) -> Iterator[tuple[Input, Result]]:
        """The reference's runs that say something, each made when it is first wanted."""
        for number, given in enumerate(self.inputs):
            if number not in self.results:
                self.results[number] = self.run(given)
            if result := self.results[number]:
                yield given, result

    def fault(self) -> tuple[Input, Result] | None:
        return next((run for run in self.runs() if run[1].certain), None)

    def is_usable(self) -> bool:
        try:
            self.source("k")
        except Invalid:
            return False
        return not self.inputs or any(self.runs())


def choose_setting(random: Random, language: str, kind: str) -> Setting:
    if kind == CONDITIONS:
        return Setting(language, random.choice(OPEN_SIZES), random.choice(OPEN_COUNTS), False, False)
    if kind == SITES:
        return Setting(language, (FREE, FREE, 1), (FREE, FREE, 1), False, False, random.randrange(len(Host.SPELLINGS)))
    sizes = LOCAL_SIZES + WARP_SIZES * (language != OPENCL) + FREE_SIZES * (language != GLSL)
    local_size, num_groups = random.choice(sizes), random.choice(GROUP_COUNTS)
    if local_size in WARP_SIZES:
        num_groups = random.choice(GROUP_COUNTS[:2])
    is_sized = language != GLSL and FREE not in num_groups and random.random() < 0.3  # a shader drops unused buffers
    return Setting(language, local_size, num_groups, is_sized, kind != RANDOM)


def with_probe(writer: Writer, draft: Kernel) -> Kernel:
    given, result = next(draft.runs())
    probes = writer.probes(result.observed) if result.observed and writer.chance(1 - writer.wildness * 2) else []

    def replacement(mark: re.Match[str]) -> str:
        here = [probe for site, probe in probes if site == int(mark[2])]
        return textwrap.indent("\n".join(here) or "nothing()", mark[1])

    text = re.sub(r"( *)observe\((\d+)\)", replacement, draft.text)
    inputs = [given, *(other for other in draft.inputs if other is not given)]
    return Kernel(RANDOM, RANDOM, ast.unparse(ast.parse(text)), draft.setting, inputs)


def attempt_open(random: Random, setting: Setting, kind: str) -> Kernel | None:
    if kind == SITES:
        scalars = {name: random.randint(1, 9) for name in ("n", "m", "na")}
        kernel = Kernel(kind, *launched_kernel(random, scalars), setting, [], (scalars,))
    else:
        dimensions = [1 + (size[1] != 1) for size in (setting.local_size, setting.num_groups)]
        kernel = Kernel(kind, *free_kernel(random, *dimensions), setting, [])
    return kernel if kernel.is_usable() else None


def attempt(random: Random, setting: Setting, kind: str) -> Kernel | None:
    if kind in (CONDITIONS, SITES):
        return attempt_open(random, setting, kind)
    n, m = random.randint(2, 12 if kind == RANDOM else 40), random.randint(1, 8)
    widest = (2, 2000 if kind == RANDOM else LARGEST_SCALAR)  # past what the exhaustive run tries one by one
    ranges = {"n": random.choice(((n, n), (2, n), widest, widest)), "m": random.choice(((m, m), (1, m), (1, 8)))}
    inputs = list(setting.inputs(random, ranges))
    if kind != RANDOM:
        origin, body = construct(random, setting.language, kind == PLANTED)
        kernel = Kernel(kind, origin, setting.preamble(ranges, body) + body, setting, inputs)
        return kernel if kernel.is_usable() and (kind == SAFE or kernel.fault()) else None
    inputs = [replace(given, most_iterations=RANDOM_WORK // math.prod(given.local_size))
              for given in inputs[:RANDOM_SAMPLES]]
    has_warps = setting.language in (CUDA, GLSL) and math.prod(setting.local_size) in (32, 64)
    writer = Writer(random, setting.language, has_warps, random.choice((0, 0, 0.1, 0.4)))
    draft = Kernel(kind, kind, setting.preamble(ranges, "") + writer.kernel(), setting, inputs[:2])
    if not draft.is_usable() or (next(draft.runs())[1].certain and random.random() < 0.8):
        return None
    draft.inputs = inputs
    kernel = with_probe(writer, draft)
    return kernel if kernel.is_usable() else None


def batch(seed: int, language: str, kind: str, count: int) -> list[Kernel]:
    """A fault counts as planted only once the reference has seen it."""
    random = Random(f"{seed} {language} {kind}")
    setting = choose_setting(random, language, kind)
    kernels: list[Kernel] = []
    while len(kernels) < count:
        if kernel := attempt(random, setting, kind):
            kernels.append(kernel)
    return kernels
