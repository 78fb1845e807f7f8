"""Runs a kernel's host code, to learn which launches it makes."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Mapping

from model import CUDA, Invalid, Node, parse
from reference import Input, Pointer
from translate import Undecided, translate

MOST_ITERATIONS, MOST_THREADS, MOST_GROUPS, MOST_DYNAMIC, MOST_ALLOCATED = 200, 1024, (2**31 - 1, 65535), 12288, 2**34


@dataclass
class Host:
    """Its public methods are the built-ins."""

    next: Input = Input((1, 1, 1), (1, 1, 1), {}, lambda _, i: 0, lengths={"e": 0})
    launches: list[Input] = field(default_factory=list)
    observed: list[tuple[int, dict[str, int]]] = field(default_factory=list)
    memory: dict[int, int] = field(default_factory=dict)  # the bytes of `p`

    def load(self, pointer: Pointer, size: int) -> int:
        return sum(self.memory.get(pointer[1] + i, 0) << 8 * i for i in range(size))

    def store(self, pointer: Pointer, size: int, value: int) -> None:
        self.memory |= {pointer[1] + i: value >> 8 * i & 255 for i in range(size)}

    def check(self, holds: bool) -> None:
        if not holds:
            raise Undecided("the program ends")

    def observe(self, site: int, variables: dict[str, Any]) -> None:
        self.observed.append((site, {name.removeprefix("v_"): value for name, value in variables.items()}))

    def allocate(self, pointer: Pointer, length: int) -> None:
        self.check(0 < length <= MOST_ALLOCATED)
        self.next = replace(self.next, lengths={**self.next.lengths, pointer[0]: length})

    def dynamic(self, length: int) -> None:
        self.next = replace(self.next, lengths={**self.next.lengths, "e": length})

    def grid(self, x: int, y: int) -> None:
        self.next = replace(self.next, num_groups=(x, y, 1))

    def block(self, x: int, y: int) -> None:
        self.next = replace(self.next, local_size=(x, y, 1))

    def launch(self, g: Pointer, h: Pointer, n: int, m: int, na: int) -> None:
        """The runtime refuses one that is empty or too large."""
        given = self.next
        if (0 < math.prod(given.local_size) <= MOST_THREADS and 0 <= given.lengths["e"] <= MOST_DYNAMIC
                and all(0 < count <= most for count, most in zip(given.num_groups, MOST_GROUPS))):
            self.launches.append(replace(given, scalars={"n": n, "m": m, "na": na}, pointers={"g": g, "h": h}))


class Program:
    def __init__(self, body: Node) -> None:
        self.program = translate(body, CUDA)

    def run(self, scalars: Mapping[str, int]) -> Host:
        """As far as it is defined."""
        host = Host()
        try:
            next(self.program(host, MOST_ITERATIONS, scalars), None)
        except Undecided:
            pass
        return host


def observations(text: str, scalars: Mapping[str, int]) -> list[tuple[int, dict[str, int]]]:
    try:
        return Program(parse(text, CUDA)).run(scalars).observed
    except Invalid:
        return []
