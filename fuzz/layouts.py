"""Kernels with free sizes and strides, and kernels with host code. Their verdicts are judged by claims.py."""

import ast
import re
import textwrap
from dataclasses import dataclass, field, replace
from random import Random

from constructed import chosen, idioms_in
from hosts import observations
from model import SCALARS
from unconstrained import Scope, Writer, literal

IDS = {"tx": "local_id(0)", "ty": "local_id(1)", "bx": "group_id(0)", "by": "group_id(1)",
       "X": "local_size(0)", "Y": "local_size(1)", "GX": "num_groups(0)", "GY": "num_groups(1)",
       "gx": "bx * X + tx", "gy": "by * Y + ty"}
PLACEHOLDERS = "NMPQRSUV"
# In the letters of unconstrained.py.
ARITHMETIC = ("(E + E)", "(E + E)", "(E * V + E)", "(E * V + E)", "(E * U)", "(E * K)", "(E - E)", "(E - K)", "(-E)",
              "(E / K)", "(E / U)", "(E % U)", "(E % K)", "(E >> (K & 7))", "(E << (K & 7))", "(E & ~K)", "(E | K)",
              "min(E, E)", "max(E, E)", "(E if V < V else E)", "Y(E)", "i64(E)", "A", "((E + U - 1) / U)")
HEADS = ("if E < E:", "if V < U:", "if E >= 0:", "if E == V:", "if V * U <= E:", "if u32(E) < U:",
         "for I in loop(0, I < U, I + 1):", "for I in loop(V, I < E, I + U):", "for I in loop(E, I <= E, I + K):",
         "for I in loop(U, I > V, I - U):", "for I in loop(1, I < U, I * 2):", "for I in loop(U, I > 0, I / 2):",
         "for I in loop(V, I != U, I + 1):", "for I in loop(0, I * U < U, I + 1):")
PRECONDITIONS = ("{0} > 0", "{0} >= 0", "{0} >= {1}", "{0} % 4 == 0", "{0} <= 64", "{0} < {1}", "{0} == 2 * {1}")


def with_ids(body: str, kind: str = "i32") -> str:
    """Declares the ids that it uses, and no others: a size that the kernel does not read may be taken for 1."""
    for name, value in reversed(IDS.items()):
        if re.search(rf"\b{name}\b", body):
            body = f"{name}: {kind} = {value}\n{body}"
    return body


@dataclass
class Chain:
    """Writes to an array of several axes. A coordinate is (its name, its extent)."""

    random: Random
    lines: list[str] = field(default_factory=list)
    axes: list[tuple[str, str]] = field(default_factory=list)
    scalars: int = 0

    def scalar(self) -> str:
        self.scalars += 1
        return PLACEHOLDERS[(self.scalars - 1) % len(PLACEHOLDERS)]

    def add(self, line: str) -> None:
        self.lines.append("    " * sum(text.endswith(":") for text in self.lines) + line)

    def extent(self) -> str:
        return self.scalar() if self.random.random() < 0.8 else self.random.choice("2348")

    def loop(self, start: str = "0", step: str = "1") -> tuple[str, str]:
        name, extent = f"i{len(self.lines)}", self.extent()
        self.add(f"for {name} in loop({start}, fault({name} < {extent}, {name} <= {extent}), {name} + {step}):")
        return name, extent

    def spread(self, index: str, count: str) -> None:
        """Gives the ids below `count` one or two axes."""
        way = self.random.choice(("bare", "guard", "guard", "stride", "digits", "tile", "mirror", "table"))
        if way == "bare":
            self.axes.append((index, count))
        elif way == "stride":
            self.axes.append(self.loop(index, f"fault({count}, {count} - 1)"))
        elif way == "table":
            self.axes.append((f"d[fault({index}, {index} / 2)]", self.extent()))
        elif way == "tile":
            inner, width = self.loop()
            self.axes.append((f"({index} * {width} + {inner})", f"({count} * {width})"))
        elif way == "digits":
            low, high = self.extent(), self.extent()
            self.add(f"if {index} < {low} * {high}:")
            self.axes += [(f"({index} % {low})", low), (f"({index} / fault({low}, {high}))", high)]
        else:
            extent = self.extent()
            self.add(f"if fault({index} < {extent}, {index} <= {extent}):")
            self.axes.append((index if way == "guard" else f"({extent} - 1 - {index})", extent))

    def offset(self) -> tuple[str, list[str]]:
        """And the strides and extents in it."""
        self.random.shuffle(self.axes)
        way = self.random.choice(("strides", "strides", "pitches", "pitches", "dense"))
        if way == "strides":
            strides = [self.random.choice(("1", "1", "2", self.scalar())), *(self.scalar() for _ in self.axes[1:])]
            return " + ".join(f"{name} * {stride}" for (name, _), stride in zip(self.axes, strides)), strides
        offset, strides = self.axes[0][0], [self.axes[0][1]]
        for name, extent in self.axes[1:]:
            is_dense = way == "dense" or self.random.random() < 0.3
            strides.append(f"fault(either({extent}, ({extent} + 1)), ({extent} - 1))" if is_dense else self.scalar())
            offset = f"({offset}) * {strides[-1]} + {name}"
        return offset, strides

    def kernel(self, local_dimensions: int, group_dimensions: int) -> str:
        is_shared = self.random.random() < 0.15
        for d, axis in enumerate("xy"):
            sources = [(f"t{axis}", axis.upper())] * (d < local_dimensions)
            sources += [(f"b{axis}", f"G{axis.upper()}")] * (d < group_dimensions and not is_shared)
            if len(sources) == 2 and self.random.random() < 0.6:
                sources = [(f"g{axis}", f"(G{axis.upper()} * {axis.upper()})")]
            for source in sources:
                self.spread(*source)
        if len(self.axes) < 4 and self.random.random() < 0.3:
            self.axes.append(self.loop())
        offset, strides = self.offset()
        array, stride = "s" if is_shared else "g", self.random.choice(strides)
        offset += self.random.choice(("", "", "", " + 1", f" + {self.scalar()}"))
        accesses = ["A[I] = me"] * 6 + [
            "A[I] += me", "view(u64, A)[I] = me", "view(u8, A)[I] = me", f"A[I] = A[I + {stride}] + me",
            f"A[I] = me; A[I + {self.scalar()}] = me", "A[2 * (I)] = me; A[2 * (I) + fault(1, 2)] = me",
            "A[I] = me; A[I + 1] = me", f"A[I] = me; A[I + {stride} / 2] = me", "view(u64, A + 2 * (I))[0] = me"]
        self.add(re.sub(r"\bI\b", offset, re.sub(r"\bA\b", array, self.random.choice(accesses))))
        return "\n".join(self.lines)


class IndexWriter(Writer):
    """Accesses that cannot race, at random sums and products of free scalars. They try size limits and extents."""

    def part(self, letter: str, scope: Scope, is_uniform: bool, depth: int) -> str:
        if letter == "E" and depth < 3 and self.chance(0.7):
            return self.fill(self.random.choice(ARITHMETIC), scope, is_uniform, depth + 1)
        return super().part("V" if letter == "E" else letter, scope, is_uniform, depth)

    def accesses(self) -> str:
        scope, lines = Scope(("N", "M", "P", "X"), ("tx", "bx", "gx")), []
        for depth in range(self.random.randint(0, 2)):
            name = self.fresh("i")
            head = self.fill(self.random.choice(HEADS), scope, depth=1).replace("I", name)
            lines.append("    " * depth + head)
            scope = replace(scope, counters=scope.counters + (name,) * (name in head))
        scope = replace(scope, varying=scope.varying + scope.counters)
        access = self.random.choice(("g[gx] = h[E]",) * 3 + ("atomic_add(h + E, 1)", "g[gx] = s[E]", "g[E + gx] = me"))
        return "\n".join([*lines, "    " * len(lines) + self.fill(access, scope)])


def idiom_from(random: Random, file: str) -> tuple[str, str]:
    idiom = random.choice(idioms_in(file))
    return idiom.name, ast.unparse(ast.Module(idiom.body, []))


def free_kernel(random: Random, local_dimensions: int, group_dimensions: int) -> tuple[str, str]:
    """Its origin, and its text."""
    if (local_dimensions, group_dimensions) == (1, 1) and random.random() < 0.8 or random.random() < 0.1:
        origin, body = idiom_from(random, "conditions.txt")
    elif random.random() < 0.35:
        origin, body = "random index", IndexWriter(random, "", False, 0).accesses()
    else:
        origin, body = "chain", Chain(random).kernel(local_dimensions, group_dimensions)
    used = [name for name in PLACEHOLDERS if re.search(rf"\b{name}\b", body)]
    if len(used) > 1 and random.random() < 0.3:
        body = f"requires({random.choice(PRECONDITIONS).format(*random.sample(used, 2))})\n{body}"
    kinds = random.choice((["i32"],) * 4 + (["u32"], ["i64"], ["u64"], ["i32", "u32"], ["i32", "i64"]))
    names = random.sample([name for name, kind in SCALARS.items() if kind in kinds], len(PLACEHOLDERS))
    body = re.sub(rf"\b[{PLACEHOLDERS}]\b", lambda found: names[PLACEHOLDERS.index(found[0])], body)
    me = "1 + tx + bx * 1031" + " + ty * 37" * (local_dimensions > 1) + " + by * 77003" * (group_dimensions > 1)
    return origin, with_ids(chosen(random, f"me: i32 = {me}\n{body}", random.random() < 0.4),
                            random.choice(("i32", kinds[0])))


class HostWriter(Writer):
    """Random code with no threads, and no memory but `p`."""

    def part(self, letter: str, scope: Scope, is_uniform: bool, depth: int) -> str:
        return self.fill("p[V & 7]", scope) if letter == "A" else super().part(letter, scope, is_uniform, depth)

    def own_element(self, scope: Scope) -> str:
        return self.fill(self.random.choice(("p[V & 7]", "p[K & 7]", "view(u8, p)[K]", "view(i16, p)[V & 7]")), scope)

    def cooperation(self, scope: Scope, target: str) -> list[str]:
        return [self.mark(scope)]


def probing_host(random: Random, scalars: dict[str, int]) -> str:
    """The host passes two of its variables, and the kernel fails on just the values that one run gave them."""
    writer = HostWriter(random, "", False, 0)
    lines = writer.block(Scope(("n", "m"), ("t", "na")), random.randint(1, 4))
    fixed = list(scalars)[:random.choice((0, 0, 1, 2, 3))]
    text = "\n".join([*(f"if {name} != {scalars[name]}:\n    return" for name in fixed), "t: i32 = 5",
                      "for i in loop(0, i < 8, i + 1):\n    p[i] = i + m", *lines]).replace("w[", "p[7 & ")
    site, values = random.choice(observations(text, scalars) or [(0, {})])
    scope = replace(writer.marks[site], uniform=("n", "m"))
    passed = [random.choice(scope.assignable + scope.counters + scope.uniform) for _ in range(2)]
    text = text.replace(f"observe({site})", f"launch(g, h, {passed[0]}, {passed[1]}, na)")
    pins = [f"{name} != i32({literal(values.get(value, 0))})" for name, value in zip("nm", passed)]
    pins += [f"na != {scalars['na']}"]
    return f"check({' or '.join(pins)})\ndef host():\n" + textwrap.indent(text, "    ")


def launched_kernel(random: Random, scalars: dict[str, int]) -> tuple[str, str]:
    """Its origin, and its text. `scalars` are arguments with which the host code will be run, among others."""
    if random.random() < 0.25:
        return "random host", probing_host(random, scalars)
    origin, text = idiom_from(random, "sites.txt")
    return origin, with_ids(chosen(random, text, random.random() < 0.6))
