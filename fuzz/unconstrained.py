"""Random kernels, whose truth only an oracle knows.

Random accesses nearly always race, and a kernel that is not verified tests no proof. So most of a kernel computes
without sharing, and marks places with `observe`. One or two marks then become probes, built from the values
that a run saw there, which fail only just: a prover that has a value wrong, or takes it for uniform, verifies them.
"""

from dataclasses import dataclass, field, replace
from random import Random

from model import CUDA, GLSL

TYPES = ("i32",) * 6 + ("u32",) * 4 + ("u8", "i8", "u16", "i16", "i64", "u64")
NUMBERS = (0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 15, 16, 31, 32, 63, 64)
EXTREMES = (127, 128, 250, 255, 256, 32767, 65535, 65536, 16777215, 2147483647, 2147483640, 2147483648, 2654435761,
            4294967290, 4294967295, 4294967296)
# X is the variable, V another, E an expression, C a condition, K a small positive number and A an element of `d`.
UPDATES = ("X += K", "X -= K", "X += V", "X += E", "X *= 2", "X <<= 2", "X >>= 1", "X /= 2", "X = (X + 1) % K",
           "X ^= K", "X = K - X", "X = V", "X = E",
           "X = X * 3 + 1", "X = X + K if C else X", "X = 0 if X == K else X + 1",
           "X = min(X + K, V)", "X = max(X, E)", "X = (X + K) & 7", "X += C", "X = -X", "X = not X", "X &= X - 1",
           "X += 2 * (A & 3)", "X = V + K", "X = X - K if X >= K else X + 1", "X = (X + 1) / 2", "X |= 1 << (V & 7)")
EXPRESSIONS = ("(E + E)", "(E + E)", "(E - E)", "(E * K)", "(E * V)", "(E / K)", "(E % K)", "(E / m)", "(E % m)",
               "(E / ((E & 3) + 1))", "(E % -K)", "(E / -K)", "(E & E)", "(E | E)", "(E ^ E)", "(E & K)", "(E & ~K)",
               "(E << (K & 7))", "(E >> (K & 7))", "(E << (V & 7))", "(E >> (V & 7))", "(-E)", "(~E)", "min(E, E)",
               "max(E, E)", "(E if C else E)", "i32(C)", "Y(E)", "Y(E)", "A", "w[E & 15]", "popcount(E)", "(V * K + V)")
CONDITIONS = ("(E < E)", "(E <= E)", "(V == E)", "(V != E)", "(V > K)", "(V % K == 0)", "((E & 1) != 0)", "(V < K)",
              "(V == K)", "(C and C)", "(C or C)", "(not C)")
# The start, test and next value of a counter I.
LOOPS = ("0, I < K, I + 1", "0, I < m, I + 1", "0, I < n, I + K", "V & 7, I < n, I + m", "0, I < (V & 3), I + 1",
         "m, I > 0, I - 1", "n, I >= 0, I - K", "0, I != m, I + 1", "u32(m), I != 0, I - 1", "1, I < n, I * 2",
         "n, I > 0, I / 2", "u32(n), I != 0, I >> 1", "u32(1), I <= m, I << 1", "16, I > 0, I >> 1",
         "u8(250), I != m, I + 1", "i8(120), I > 0, I + K", "u32(m), I < 9, I - 1", "u16(65530 + m), I > 9, I + 1",
         "0, I < (A & 3), I + 1", "0, I < m and C, I + 1", "i64(-m), I < 2, I + 1", "0, I * I < n, I + 1",
         "V & 7, I < 9, I + 1 + (V & 1)", "u8(K), I != 0, I << 1", "0, I != 2 * m, I + 2",
         "u32(4294967293), I != m, I + 1")
INDICES = ("t", "t", "t + K", "t + T", "2 * t", "2 * t + 1", "T - 1 - t", "t ^ 1", "(t + 1) % T", "u32(t + U) % T",
           "t + (U & 3)", "t + T * (U & 1)", "t * 3 + (V & 3)", "t * 2 + (V & 1)", "t / 2", "0", "K", "V & 63",
           "u8(t + U)", "t ^ (U & 3)", "t * m & 255")
PINS = ("t", "b", "n", "m", "T")
Observed = list[tuple[int, dict[str, int]]]


@dataclass(frozen=True)
class Scope:
    uniform: tuple[str, ...] = ("n", "m", "b", "T")  # only a guess, which the generator breaks now and then
    varying: tuple[str, ...] = ("t", "t", "id")
    assignable: tuple[str, ...] = ()
    counters: tuple[str, ...] = ()
    is_converged: bool = True
    depth: int = 0


@dataclass
class Writer:
    random: Random
    language: str
    has_warps: bool
    wildness: float  # how often an access or a barrier is placed without care
    names: int = 0
    marks: list[Scope] = field(default_factory=list)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, letter: str) -> str:
        self.names += 1
        return f"{letter}{self.names}"

    def variable(self, scope: Scope, is_uniform: bool) -> str:
        pool = scope.uniform if is_uniform and self.chance(0.96) else scope.uniform + scope.varying
        own = [name for name in pool if name in scope.assignable + scope.counters]
        return self.random.choice(own if own and self.chance(0.6) else pool)

    def part(self, letter: str, scope: Scope, is_uniform: bool, depth: int) -> str:
        choose = self.random.choice
        match letter:
            case "E" if depth < 2 and self.chance(0.55):
                return self.fill(choose(EXPRESSIONS), scope, is_uniform, depth + 1)
            case "E" if self.chance(0.3):
                return str(choose(EXTREMES if self.chance(0.2) else NUMBERS))
            case "E" | "V" | "U":
                return self.variable(scope, is_uniform or letter == "U")
            case "C":
                return self.fill(choose(CONDITIONS if depth < 2 else CONDITIONS[:-3]), scope, is_uniform, depth + 1)
            case "A":
                return f"d[{self.variable(scope, is_uniform)} & 63]"
            case "K":
                return str(choose(NUMBERS[1:12]))
            case "Y":
                return choose(TYPES)
        return letter

    def fill(self, form: str, scope: Scope, is_uniform: bool = False, depth: int = 0) -> str:
        return "".join(self.part(letter, scope, is_uniform, depth) for letter in form)

    def mark(self, scope: Scope) -> str:
        self.marks.append(scope)
        return f"observe({len(self.marks) - 1})"

    def barrier(self) -> str:
        kinds = ["barrier()"] * 4 + ["barrier_shared()", "barrier_global()"]
        kinds += ["syncwarp(4294967295)"] * 3 * (self.has_warps and self.language == CUDA)
        return self.random.choice(kinds)

    def own_element(self, scope: Scope) -> str:
        forms = ["s[t]", "s[t]", "r[2 * t + (V & 1)]", "r[2 * t]", "g[id]", "p[V & 7]", "p[K & 7]"]
        if self.language != GLSL:
            forms += ["view(u8, s)[4 * t + (V & 3)]", "view(i16, s)[2 * t + 1]", "view(u64, r)[t]",
                      "view(cell, r)[t].half", "(s + t if C else r + 2 * t)[0]"]
        return self.fill(self.random.choice(forms), scope)

    def wild(self, scope: Scope) -> list[str]:
        array, index = self.random.choice(("e[", "e[", "e[", "f[", "h[b * 256 + (")), self.random.choice(INDICES)
        element = self.fill(array + index + ")" * ("(" in array) + "]", scope)
        pointer = element.replace("[", " + (", 1)[:-1] + ")"
        forms = [f"{element} = t + K", f"{element} = t + K", f"{element} = U", f"s[t] = {element}", f"{element} += 1",
                 f"atomic_add({pointer}, 1)"]
        if self.language == CUDA and "h" not in array and self.chance(0.3):
            forms = [f"copy_async({pointer}, d + (t + K))", "commit()", "wait(0)", "wait(1)"]
        action = self.fill(self.random.choice(forms), scope)
        lines = [self.fill("if C:", scope), "    " + action] if self.chance(0.3) else [action]
        return lines + [self.barrier()] * self.chance(0.5 if scope.is_converged else 0.05)

    def cooperation(self, scope: Scope, target: str) -> list[str]:
        forms = ["s[t] = E\nbarrier()\nX = s[u32(E) % T]\nbarrier()", "barrier()", "X = atomic_add(o + 255, K)",
                 "if t == 0:\n    s[200] = E\nbarrier()\nX = s[200]\nbarrier()",
                 "g[id] = E\nbarrier()\nX = g[b * T]\nbarrier()", "s[t] = X\nbarrier()\nX = s[t / 2]\nbarrier()",
                 "s[t] = V\nbarrier()\nX = s[K & 3]\nbarrier()",
                 "if C:\n    s[t] = V\nbarrier()\nX = s[t ^ 1]\nbarrier()",
                 "s[t] = V\nif n > K:\n    barrier()\n    if t == 0:\n        s[1] = E\nbarrier()\nX = s[t]\nbarrier()",
                 "atomic_add(s + 201, V)\nbarrier()\nX = s[201]\nbarrier()"]
        if self.has_warps:
            forms += ["X = shuffle(X, V & 31)", "X = shuffle_xor(X, K)", "X = shuffle(V, K)", "X = ballot(C)",
                      "X += shuffle_xor(X, K)", "X = shuffle_xor(E, K)"] * 2
            forms += ["X = shuffle_down(X, K)"] * (self.language == CUDA)
        return self.fill(self.random.choice(forms), scope).replace("X", target).split("\n")

    def branch(self, scope: Scope) -> list[str]:
        is_uniform = self.chance(0.5)
        inner = replace(scope, is_converged=scope.is_converged and is_uniform)
        head = self.fill("if C:", scope, is_uniform)
        if self.chance(0.25):
            jumps = ["break", "continue"] * 2 * bool(scope.counters) + ["return"]
            return [head, "    " + self.random.choice(jumps)]
        return [head, *self.nested(inner), *(["else:", *self.nested(inner)] if self.chance(0.4) else [])]

    def loop(self, scope: Scope) -> list[str]:
        is_uniform, counter = self.chance(0.7), self.fresh("i")
        head = self.fill(self.random.choice(LOOPS), scope, is_uniform).replace("I", counter)
        inner = replace(scope, counters=(*scope.counters, counter), is_converged=scope.is_converged and is_uniform,
                        uniform=scope.uniform + (counter,) * is_uniform, varying=(*scope.varying, counter))
        return [f"for {counter} in loop({head}):", *self.nested(inner)]

    def statement(self, scope: Scope) -> list[str]:
        target = self.random.choice(scope.assignable)
        kind = self.random.choices(("update", "loop", "branch", "own", "cooperate"), (5, 2.5, 2, 2, 2))[0]
        if self.chance(self.wildness):
            return self.wild(scope)
        if kind in ("loop", "branch") and scope.depth < 3:
            return self.loop(scope) if kind == "loop" else self.branch(scope)
        if kind == "cooperate" and scope.is_converged:
            return self.cooperation(scope, target)
        if kind == "own":
            element = self.own_element(scope)
            return [f"{element} = {self.fill('E', scope)}" if self.chance(0.55) else f"{target} = {element}"]
        return [self.fill(self.random.choice(UPDATES), scope, target in scope.uniform).replace("X", target)]

    def recurrence(self, scope: Scope) -> list[str]:
        """A loop in which variables feed each other: directly, through an inner loop, or through other threads."""
        lines = [self.mark(scope)]
        for target in self.random.sample(scope.assignable, self.random.randint(1, 2)):
            source, inner = self.random.choice(scope.assignable), self.fresh("x")
            head = self.fill(self.random.choice(LOOPS), scope, True).replace("I", "j")
            through_loop = [f"{inner}: i32 = {source}", f"for j in loop({head}):",
                            "    " + self.fill(self.random.choice(UPDATES), scope, True).replace("X", inner),
                            f"{target} = {inner}"]
            lines += self.random.choice((through_loop, self.cooperation(scope, target), self.statement(scope)))
        return ["for i0 in loop(0, i0 < n, i0 + 1):", *("    " + line for line in lines)]

    def nested(self, scope: Scope) -> list[str]:
        return ["    " + line for line in self.block(replace(scope, depth=scope.depth + 1), self.random.randint(1, 4))]

    def block(self, scope: Scope, length: int) -> list[str]:
        lines = [self.mark(scope)] if scope.counters else []
        for _ in range(self.random.randint(2, 3) if not scope.depth else self.chance(0.3)):
            name, is_uniform = self.fresh("x"), self.chance(0.4)
            start = self.random.choice(("E", "V", "K", "0") if is_uniform else ("t", "t", "t * K + V", "E + t", "E"))
            lines.append(self.fill(f"{name}: Y = {start}", scope, is_uniform))
            scope = replace(scope, assignable=(*scope.assignable, name), varying=(*scope.varying, name),
                            uniform=scope.uniform + (name,) * is_uniform)
        for _ in range(length):
            lines += self.statement(scope)
        if not length:
            lines += self.recurrence(replace(scope, counters=("i0",), depth=1))
        return [*lines, self.mark(scope)]

    def kernel(self) -> str:
        """Half are one loop that is too long to unroll, so that its recurrences must be solved."""
        text = "\n".join(self.block(Scope(), self.random.randint(2, 5) if self.chance(0.5) else 0))
        return "for i in loop(0, i < 8, i + 1):\n    p[i] = t + i\n" * ("p[" in text) + text + "\nbarrier()"

    def snapshot(self, site: int, values: dict[str, int]) -> str:
        """True just where a thread is as the run saw it."""
        scope = self.marks[site]
        return " and ".join(f"{name} == {literal(values[name])}" for name in PINS + scope.counters + scope.assignable)

    def collision(self, observed: Observed) -> list[tuple[int, str]]:
        """Two threads write one element. To see that, a prover must allow every value of both, and their phases."""
        site, first = self.random.choice(observed[len(observed) // 2:] if self.chance(0.7) else observed)
        others = [(at, values) for at, values in observed if values["id"] != first["id"]]
        alike = [(at, values) for at, values in others
                 if at == site and all(values[name] == first[name] for name in self.marks[site].counters)]
        near = [(at, values) for at, values in (alike if self.chance(0.6) else others) if values["b"] == first["b"]]
        pair = [(site, first), self.random.choice((near if self.chance(0.85) else others) or observed)]
        return [(at, f"if {self.snapshot(at, values)}:\n    o[0] = id") for at, values in pair]

    def probes(self, observed: Observed) -> list[tuple[int, str]]:
        """Marks, and what to put in their place."""
        return self.collision(observed) if self.chance(0.6) else [self.probe(observed)]

    def probe(self, observed: Observed) -> tuple[int, str]:
        site = self.random.choice(sorted({site for site, _ in observed}))
        seen, scope = [values for at, values in observed if at == site], self.marks[site]
        values, name = self.random.choice(seen), self.random.choice(scope.assignable + scope.counters)
        value, most = literal(values[name]), literal(max(other[name] for other in seen))
        keep = self.random.choice((0, 0.5, 1))
        pins = " and ".join(f"{pin} == {literal(values[pin])}" for pin in PINS + scope.counters if self.chance(keep))
        shared_pins = " and ".join(f"{pin} == {literal(values[pin])}" for pin in PINS[1:] + scope.counters)
        return site, self.random.choice((
            *[f"if {pins or 1}:\n    check({name} != {value})"] * 3,
            f"if {pins or 1} and d[t] == t:\n    check({name} == {value})",
            f"check({name} < {most})",
            f"if {name} == {value} and {pins or 1}:\n    r[t + 256] = 1",
            f"if {name} == {value}:\n    barrier()",
            f"if {name} & 1:\n    barrier()",
            f"if {shared_pins}:\n    o[b] = {name}",
            f"if {shared_pins}:\n    o[i32({name}) & 1023] = t",
            f"if t == 0:\n    o[0] = {name}",
            f"if {name} == {value}:\n    o[b] = t",
        ))


def literal(value: int) -> str:
    if value >= 2**63:
        return f"~u64({2**64 - 1 - value})"
    return str(int(value)) if value >= 0 else f"~i64({~value})" if value < -2**31 else f"~{~value}"
