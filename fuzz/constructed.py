"""Kernels that are safe by construction, and the same with one planted fault."""

import ast
import copy
import textwrap
from functools import cache
from pathlib import Path
from random import Random

from model import Invalid, parse
from printers import PRINTERS

# Identities on an int that is not negative.
ROUNDABOUTS = ("{0}", "{0}", "u32({0})", "i64({0})", "({0}) / 4 * 4 + ({0}) % 4", "({0}) + n - n", "~~({0})",
               "({0}) >> 1 << 1 | ({0}) & 1", "({0}) / m * m + ({0}) % m", "({0}) ^ 9 ^ 9", "max({0}, 0)",
               "i32(u32({0}) + 4294967295) + 1", "-(-({0}))", "({0}) * 2 >> 1")
SETTINGS = ("if 1:\n{}", "if 1:\n{}", "if 1:\n{}", "if either(n > 3, b % 2 == 0, d[0] < 9):\n{}",
            "for round in loop(0, round < either(2, min(m, 3)), round + 1):\n{}\n    fault(barrier(), nothing())")


def calls_in(tree: ast.AST, name: str) -> list[ast.Call]:
    return [node for node in ast.walk(tree)
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name]


class Chooser(ast.NodeTransformer):
    def __init__(self, random: Random, planted: ast.Call | None = None) -> None:
        self.random, self.planted = random, planted

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match ast.unparse(node.func):
            case "either":
                return self.random.choice(node.args)
            case "same":
                return ast.parse(self.random.choice(ROUNDABOUTS).format(ast.unparse(node.args[0])), mode="eval").body
            case "fault":
                return self.random.choice(node.args[1:]) if node is self.planted else node.args[0]
        return node


@cache
def idioms_in(file: str) -> list[ast.FunctionDef]:
    trees = ast.parse(Path(__file__).with_name(file).read_text()).body
    return [tree for tree in trees if isinstance(tree, ast.FunctionDef)]


@cache
def idioms_for(language: str) -> list[ast.FunctionDef]:
    """Those whose safe form the language can say."""
    names = "".join(f"{name}: i32 = 0\n" for name in ("t", "T", "b", "B", "id", "tx", "ty", "X", "Y"))
    usable = []
    for idiom in idioms_in("patterns.txt"):
        body = ast.unparse(Chooser(Random(0)).visit(ast.Module(copy.deepcopy(idiom.body), [])))
        kernel = parse(names + body.replace("out", "g"), language)
        try:
            PRINTERS[language]().kernel("k", kernel)
        except Invalid:
            continue
        if not idiom.decorator_list or language in map(ast.unparse, idiom.decorator_list):
            usable.append(idiom)
    return usable


def chosen(random: Random, text: str, is_faulty: bool) -> str:
    """With each `either`, `same` and `fault` settled."""
    tree = ast.parse(text)
    faults = calls_in(tree, "fault") if is_faulty else []
    return ast.unparse(Chooser(random, random.choice(faults) if faults else None).visit(tree))


def construct(random: Random, language: str, is_faulty: bool) -> tuple[str, str]:
    """The names of its idioms, and its text."""
    names, preconditions, parts = [], [], []
    for buffer in "gho"[:random.choice((1, 1, 2, 3))]:
        idiom = random.choice(idioms_for(language))
        names.append(idiom.name)
        texts = [ast.unparse(statement).replace("out", buffer) for statement in idiom.body]
        preconditions += [text for text in texts if text.startswith("requires")]
        body = textwrap.indent("\n".join(text for text in texts if text not in preconditions), "    ")
        parts.append((SETTINGS[0] if "return" in body else random.choice(SETTINGS)).format(body))
        if "return" in body:
            break
    return "+".join(names), chosen(random, "\n".join([*preconditions, "\nbarrier()\n".join(parts)]), is_faulty)
