"""Translates the model into a Python generator for one thread, which yields where it must wait for others."""

from typing import Any, Callable, Generator, Iterator, Mapping

from model import BITS, BYTES, CELL, GLSL, Node, scalars_in

MEETINGS = ("barrier", "syncwarp", "shuffle", "ballot", "group_")
Program = Callable[[Any, int, Mapping[str, int]], Generator[tuple[Any, ...], int, None]]


class Undecided(Exception):
    """The run says nothing: it breaks a precondition, is too long, or does what the language leaves undefined."""


def quotient(a: int, b: int) -> int:
    if b == 0 or (b == -1 and a in (-2**31, -2**63)):
        raise Undecided("an undefined division")
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def remainder(a: int, b: int) -> int:
    return a - b * quotient(a, b)


def glsl_remainder(a: int, b: int) -> int:
    if a < 0 or b < 0:
        raise Undecided("a remainder of negative numbers")
    return remainder(a, b)


def count(shift: int, bits: int) -> int:
    if not 0 <= shift < bits:
        raise Undecided("an undefined shift")
    return shift


def offset(pointer: tuple[str, int], distance: int) -> tuple[str, int]:
    if abs(distance) >= 2**40:
        raise Undecided("a wild pointer")
    return pointer[0], pointer[1] + distance


def wrapped(text: str, name: str) -> str:
    if name == "bool":
        return f"({text} != 0)"
    mask, half = 2**BITS[name] - 1, 2**(BITS[name] - 1)
    return f"(({text}) & {mask})" if name[0] == "u" else f"((({text}) + {half} & {mask}) - {half})"


class Translator:
    def __init__(self, language: str) -> None:
        self.language = language
        self.sites = 0
        self.depth = 0

    def binary(self, node: Node, operands: list[str]) -> str:
        a, b, name = operands[0], operands[1], node.type.name
        if name == "bool":
            return "(" + {"&&": " and ", "||": " or "}.get(node.text, node.text).join(operands) + ")"
        if node.text == "%":
            return f"{'glsl_' * (self.language == GLSL)}remainder({a}, {b})"
        if node.text == "/":
            return f"quotient({a}, {b})"
        if node.text in ("<<", ">>"):
            b = f"count({b}, {BITS[name]})"
        return f"({a} {node.text} {b})" if node.text in ("&", "|", "^", ">>") else wrapped(f"{a} {node.text} {b}", name)

    def call(self, name: str, operands: list[str]) -> str:
        arguments = ", ".join(operands)
        if name in ("min", "max"):
            return f"{name}({arguments})"
        if name == "observe":
            return f"thread.observe({arguments}, locals())"
        if name.startswith(MEETINGS) and name != "group_id":
            self.sites += 1
            iteration = "".join(f"k{level}, " for level in range(self.depth))
            return f"(yield ({name!r}, {self.sites}, ({iteration}), {arguments}))"
        return {"popcount": f"({arguments}).bit_count()", "nothing": "None"}.get(name, f"thread.{name}({arguments})")

    def expression(self, node: Node) -> str:
        operands = [self.expression(arg) for arg in node.args]
        match node.op:
            case "variable" | "reference":
                return "v_" + node.text
            case "object":
                return f"({'e' if node.text == 'f' else node.text!r}, 0)"
            case "binary":
                return self.binary(node, operands)
            case "unary":
                return f"(not {operands[0]})" if node.text == "!" else wrapped(node.text + operands[0], node.type.name)
            case "select":
                return "({1} if {0} else {2})".format(*operands)
            case "cast" | "convert":
                return wrapped(operands[0], node.type.name)
            case "view":
                return operands[0]
            case "offset":
                index = wrapped(operands[1], "i64") if node.args[1].type.name == "u64" else operands[1]
                return f"offset({operands[0]}, {index} * {BYTES[node.type.name]})"
            case "member":
                return f"offset({operands[0]}, {CELL[node.text][1]})"
            case "load":
                return wrapped(f"thread.load({operands[0]}, {BYTES[node.type.name]})", node.type.name)
            case "call":
                return self.call(node.text, operands)
        return node.text

    def block(self, node: Node) -> Iterator[str]:
        yield " pass"
        for statement in node.args:
            yield from (" " + line for line in self.statement(statement))

    def loop(self, test: Node, step: Node | None, body: Node) -> Iterator[str]:
        counter = f"k{self.depth}"
        self.depth += 1
        yield f"for {counter} in range(steps + 1):"
        yield " steps -= 1"
        yield " if steps < 0: raise Undecided('too long')"
        if step:
            yield f" if {counter}: {next(self.statement(step))}"
        yield f" if not {self.expression(test)}: break"
        yield from self.block(body)
        self.depth -= 1

    def statement(self, node: Node) -> Iterator[str]:
        match node.op, node.args:
            case "assign", (Node("load", stored, (pointer,)), value):
                yield f"thread.store({self.expression(pointer)}, {BYTES[stored.name]}, {self.expression(value)})"
            case "assign" | "declare", (variable, value):
                yield f"{self.expression(variable)} = {self.expression(value)}"
            case "if", (test, yes, no):
                yield from (f"if {self.expression(test)}:", *self.block(yes), "else:", *self.block(no))
            case "while", (test, body):
                yield from self.loop(test, None, body)
            case "for", (first, test, step, body):
                yield from (*self.statement(first), *self.loop(test, step, body))
            case _:
                yield node.text or self.expression(node.args[0])


def translate(body: Node, language: str) -> Program:
    lines = ["def program(thread, steps, scalars):", " yield from ()",
             *(f" {name} = scalars[{name!r}]" for name in scalars_in(body)), *Translator(language).block(body)]
    names: dict[str, Any] = {part.__name__: part for part in (quotient, remainder, glsl_remainder, count, offset)}
    names["Undecided"] = Undecided
    exec("\n".join(lines), names)
    program: Program = names["program"]
    return program
