"""The reference interpreter: runs the model itself, so it shares neither a compiler nor any code with gridproof.

Threads run one at a time until they wait, and vector clocks give happens-before. A fault is *certain* if no reading
of the rules allows it. It is only *arguable* if this run cannot tell, as where two racing writes store one value.
"""

import itertools
import math
from dataclasses import dataclass, field
from typing import Any, Callable, Mapping, NamedTuple

from model import CUDA, OBJECTS, TABLE
from translate import Program, Undecided

Size = tuple[int, ...]
Pointer = tuple[str, int]
WARP, FULL_MASK = 32, 2**32 - 1
OBSERVED_THREADS = (0, 1, 3, 6, 19, 37)
NEVER = math.inf  # the epoch of a copy that is under way
ORDERED = {"barrier": ("shared", "global"), "barrier_shared": ("shared",), "barrier_global": ("global",)}


@dataclass(frozen=True)
class Input:
    local_size: Size
    num_groups: Size
    scalars: Mapping[str, int]
    contents: Callable[[str, int], int]  # the first value of an array's element
    groups: tuple[Size, ...] = ()  # those to run; none means all
    lengths: Mapping[str, int] = field(default_factory=dict)  # of the buffers and the dynamic array, where known
    pointers: Mapping[str, Pointer] = field(default_factory=dict)  # where parameters point, if not each at its own
    most_iterations: int = 1500  # of all of a thread's loops


@dataclass
class Result:
    certain: str = ""
    arguable: set[str] = field(default_factory=set)
    is_tentative: bool = False  # the run took one of several readings, so no later fault is certain
    strays: bool = False  # it leaves a buffer whose length is not stated
    buffers: dict[Pointer, "Word"] = field(default_factory=dict)  # the global words that it touched
    observed: list[tuple[int, dict[str, int]]] = field(default_factory=list)  # the variables at each `observe`


class Fault(Exception):
    pass


class Access(NamedTuple):
    thread: "Thread"
    is_atomic: bool
    mask: int  # the bits of the word that it touches
    bits: int


Epochs = dict[Access, float]
Clock = Mapping["Thread", int]  # each thread's epochs below this come before


def merged(*clocks: Clock) -> Clock:
    return dict(sorted((item for clock in clocks for item in clock.items()), key=lambda item: item[1]))


class Word:
    released: Clock = {}  # by the atomics on it

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.written = 0
        self.reads: Epochs = {}
        self.writes: Epochs = {}


def ids_in(size: Size) -> list[Size]:
    """With x fastest."""
    return [ids[::-1] for ids in itertools.product(*map(range, size[::-1]))]


class Thread:
    """Its public methods are the built-ins that need no other thread."""

    # What its last fence acquired and released, and what its atomics have seen for the next to acquire.
    acquired: Clock = {}
    released: Clock = {}
    seen: Clock = {}

    def __init__(self, group: "Group", index: int, ids: Size) -> None:
        self.group, self.index, self.result = group, index, group.result
        self.local_id, self.group_id = ids.__getitem__, group.ids.__getitem__
        self.local_size, self.num_groups = group.given.local_size.__getitem__, group.given.num_groups.__getitem__
        self.memory: dict[str, dict[Pointer, Word]] = {
            "global": group.result.buffers, "shared": group.shared, "private": {}, "constant": group.constants}
        self.epoch = 0
        self.known = dict.fromkeys(self.memory, group.start)  # by space: each thread's epochs below this come before
        self.batches: list[list[tuple[Word, Access]]] = [[]]

    def locate(self, pointer: Pointer) -> tuple[Word, str]:
        name, at = pointer
        space, name, start, length, is_sized = self.group.places[name]
        at += start
        if not 0 <= at < 4 * length:
            if is_sized:
                raise Fault("bounds")
            self.result.strays = True
        words, key = self.memory[space], (name, at >> 2)
        if key not in words:
            words[key] = Word(TABLE[at >> 2] if name == "w" else self.group.given.contents(*key) & FULL_MASK)
        return words[key], space

    def compare(self, access: Access, others: Epochs, space: str) -> None:
        known = self.known[space]
        for other, epoch in others.items():
            if other.thread is self and epoch != NEVER or not other.mask & access.mask:
                continue
            is_earlier = other.thread.group is self.group and epoch < known[other.thread.index]
            if is_earlier or epoch < self.acquired.get(other.thread, 0) or other.is_atomic and access.is_atomic:
                continue
            if other.is_atomic or access.is_atomic or (other.bits ^ access.bits) & other.mask & access.mask:
                raise Fault("race")
            self.result.arguable.add("race")

    def note_read(self, word: Word, space: str, mask: int) -> None:
        if mask & ~word.written and space == "private":
            raise Undecided("a private value is not initialised")
        if mask & ~word.written and space == "shared":
            self.result.arguable.add("uninit")

    def write(self, word: Word, space: str, access: Access, epoch: float) -> None:
        self.compare(access, word.writes, space)
        self.compare(access, word.reads, space)
        word.writes[access] = epoch
        if epoch != NEVER:
            word.bits = word.bits & ~access.mask | access.bits
            word.written |= access.mask

    def load(self, pointer: Pointer, size: int) -> int:
        if size == 8:
            return self.load(pointer, 4) | self.load((pointer[0], pointer[1] + 4), 4) << 32
        word, space = self.locate(pointer)
        shift = 8 * (pointer[1] & 3)
        mask = (1 << 8 * size) - 1 << shift
        if pointer[0] not in "dw":
            access = Access(self, False, mask, word.bits & mask)
            self.compare(access, word.writes, space)
            self.note_read(word, space, mask)
            word.reads[access] = self.epoch
        return (word.bits & mask) >> shift

    def store(self, pointer: Pointer, size: int, value: int) -> None:
        if size == 8:
            self.store(pointer, 4, value)
            self.store((pointer[0], pointer[1] + 4), 4, value >> 32)
            return
        shift = 8 * (pointer[1] & 3)
        mask = (1 << 8 * size) - 1 << shift
        self.write(*self.locate(pointer), Access(self, False, mask, value << shift & mask), self.epoch)

    def update(self, pointer: Pointer, change: Callable[[int], int]) -> int:
        word, space = self.locate(pointer)
        old = (word.bits ^ 2**31) - 2**31
        self.note_read(word, space, FULL_MASK)
        self.write(word, space, Access(self, True, FULL_MASK, 0), self.epoch)
        word.bits = change(old) & FULL_MASK
        if word.released or self.released:
            self.seen, word.released = merged(self.seen, word.released), merged(word.released, self.released)
        return old

    def atomic_add(self, pointer: Pointer, value: int) -> int:
        return self.update(pointer, lambda old: old + value)

    def atomic_max(self, pointer: Pointer, value: int) -> int:
        return self.update(pointer, lambda old: max(old, value))

    def atomic_exchange(self, pointer: Pointer, value: int) -> int:
        return self.update(pointer, lambda _: value)

    def atomic_cas(self, pointer: Pointer, expected: int, value: int) -> int:
        return self.update(pointer, lambda old: value if old == expected else old)

    def fence(self) -> None:
        self.epoch += 1
        self.acquired = merged(self.acquired, self.seen)
        self.released = merged(self.acquired, dict(zip(self.group.threads, self.known["global"])), {self: self.epoch})

    def fence_group(self) -> None:
        """It orders nothing between groups, which is the only use that the idioms make of it."""

    def requires_zero(self, pointer: Pointer) -> None:
        self.memory["global"].setdefault((pointer[0], pointer[1] >> 2), Word(0))

    def copy_async(self, to: Pointer, source: Pointer) -> None:
        word, space = self.locate(to)
        access = Access(self, False, FULL_MASK, self.load(source, 4))
        self.write(word, space, access, NEVER)
        self.batches[-1].append((word, access))

    def commit(self) -> None:
        self.batches.append([])

    def wait(self, newest: int) -> None:
        while len(self.batches) > newest + 1:
            for word, access in self.batches.pop(0):
                word.bits, word.written, word.writes[access] = access.bits, FULL_MASK, self.epoch

    def requires(self, holds: bool) -> None:
        if not holds:
            raise Undecided("a precondition is false")

    def check(self, holds: bool) -> None:
        if not holds:
            raise Fault("assertion")

    def observe(self, site: int, variables: dict[str, Any]) -> None:
        if self.index in OBSERVED_THREADS:
            self.result.observed.append((site, {name.removeprefix("v_"): value for name, value in variables.items()}))


def join(threads: list[Thread], spaces: tuple[str, ...]) -> None:
    for thread in threads:
        thread.epoch += 1
    if any(thread.acquired for thread in threads):
        acquired = merged(*(thread.acquired for thread in threads))
        for thread in threads:
            thread.acquired = acquired
    for space in spaces:
        clocks = {id(thread.known[space]): thread.known[space] for thread in threads}
        known = [max(epochs) for epochs in zip(*clocks.values())]
        for thread in threads:
            known[thread.index] = thread.epoch
            thread.known[space] = known


def place_of(name: str, language: str, given: Input) -> tuple[str, str, int, int, bool]:
    """An array's space, the object that it lies in, where it starts, that object's length, and whether it is known."""
    space, length = OBJECTS[name]
    name, start = given.pointers.get(name, (name, 0))
    is_fixed = space != "global" and (name, language) != ("e", CUDA)
    return space, name, start, given.lengths.get(name, length), is_fixed or name in given.lengths


class Group:
    def __init__(self, language: str, given: Input, ids: Size, result: Result) -> None:
        self.language, self.given, self.ids, self.result = language, given, ids, result
        self.places = {name: place_of(name, language, given) for name in OBJECTS}
        self.shared: dict[Pointer, Word] = {}
        self.constants: dict[Pointer, Word] = {}
        self.start = [0] * math.prod(given.local_size)
        self.threads = [Thread(self, index, local) for index, local in enumerate(ids_in(given.local_size))]
        self.waiting: dict[Thread, tuple[Any, ...]] = {}  # the built-in, its site, the iteration, and its operands
        self.copies: list[tuple[Word, Access]] = []

    def in_warps(self) -> list[Thread]:
        """Those that wait at a warp operation."""
        return [thread for thread, request in self.waiting.items() if not request[0].startswith(("barrier", "group_"))]

    def have_met(self, needed: list[Thread]) -> list[Thread]:
        """Those of them that are alive, if these all wait at one place."""
        alive = [thread for thread in needed if thread in self.waiting]
        if len({self.waiting[thread][:2] for thread in alive}) != 1 or (alive != needed and self.language != CUDA):
            return []
        if len({self.waiting[thread][2] for thread in alive}) > 1:
            self.result.arguable.add("divergence")
        return alive

    def shuffled(self, thread: Thread, lanes: dict[int, Thread]) -> int:
        name, _, _, value, amount = self.waiting[thread]
        lane = thread.index % WARP
        source = {"shuffle": amount % WARP, "shuffle_xor": lane ^ amount, "shuffle_down": lane + amount}[name]
        if source < WARP and source not in lanes:
            self.result.arguable.add("divergence")
            if self.result.is_tentative:
                return int(value)  # a shader goes on with an undefined value, and this is one such
            raise Undecided("a shuffle reads a lane that is not there")
        return int(self.waiting[lanes[source]][3] if source < WARP else value)

    def meet_in_warp(self, first: Thread) -> dict[Thread, int]:
        name, *_, mask = self.waiting[first]
        mask = mask if name == "syncwarp" else FULL_MASK
        if not mask >> first.index % WARP & 1:
            raise Fault("divergence")
        warp = self.threads[first.index // WARP * WARP:][:WARP]
        met = self.have_met([thread for lane, thread in enumerate(warp) if mask >> lane & 1])
        if name != "syncwarp":
            return self.exchange(name, met)
        if any(self.waiting[thread][3] != mask for thread in met):
            return {}
        join(met, ORDERED["barrier"])
        return dict.fromkeys(met, 0)

    def exchange(self, name: str, met: list[Thread]) -> dict[Thread, int]:
        lanes = {thread.index % WARP: thread for thread in met}
        if name == "ballot":
            return dict.fromkeys(met, sum(self.waiting[thread][3] << lane for lane, thread in lanes.items()))
        return {thread: self.shuffled(thread, lanes) for thread in met}

    def meet_in_part_of_warp(self, in_warps: list[Thread]) -> dict[Thread, int]:
        """A shader's operation takes the lanes that are there. Which those are is up to the device."""
        self.result.arguable.add("divergence")
        self.result.is_tentative = True
        first = min(in_warps, key=lambda thread: self.waiting[thread][2:0:-1])
        return self.exchange(self.waiting[first][0], [
            thread for thread in in_warps
            if thread.index // WARP == first.index // WARP and self.waiting[thread][:3] == self.waiting[first][:3]])

    def meet_in_group(self) -> dict[Thread, int]:
        met = self.have_met(self.threads)
        if not met:
            if self.in_warps() and self.language != CUDA:
                return self.meet_in_part_of_warp(self.in_warps())
            if self.in_warps() and len({request[0] for request in self.waiting.values()}) == 1:
                self.result.arguable.add("divergence")
                raise Undecided("newer GPUs match one warp operation across sites")
            raise Fault("divergence")
        name, _, _, *operands = self.waiting[met[0]]
        if name == "group_copy":
            (to, at), (source, start), length = operands
            for i in range(length):
                word, space = met[0].locate((to, at + 4 * i))
                copier = Thread(self, 0, ())
                copier.known = {space: [min(epochs) for epochs in zip(*(thread.known[space] for thread in met))]}
                self.copies.append((word, Access(copier, False, FULL_MASK, met[0].load((source, start + 4 * i), 4))))
                copier.write(word, space, self.copies[-1][1], NEVER)
        elif name == "group_wait":
            while self.copies:
                word, access = self.copies.pop()
                word.bits, word.written = access.bits, FULL_MASK
                del word.writes[access]
        elif name in ORDERED:
            join(met, ORDERED[name])
        else:
            raise Fault("divergence")
        return dict.fromkeys(met, 0)

    def run(self, program: Program, step: int) -> None:
        given = self.given
        runs = {thread: program(thread, given.most_iterations, given.scalars) for thread in self.threads}
        ready: dict[Thread, Any] = dict.fromkeys(self.threads)
        while True:
            for thread in list(ready)[::step]:
                try:
                    self.waiting[thread] = runs[thread].send(ready[thread])
                except StopIteration:
                    self.waiting.pop(thread, None)
            if not self.waiting:
                return
            ready = next(filter(None, map(self.meet_in_warp, self.in_warps())), {}) or self.meet_in_group()


def run(program: Program, language: str, given: Input, backwards: bool = False) -> Result | None:
    """None if the run says nothing."""
    result, step = Result(), -1 if backwards else 1
    try:
        for ids in (given.groups or ids_in(given.num_groups))[::step]:
            Group(language, given, ids, result).run(program, step)
    except Fault as fault:
        if result.is_tentative:
            result.arguable.add(str(fault))
        else:
            result.certain = str(fault)
    except Undecided:
        return result if "divergence" in result.arguable else None
    return result
