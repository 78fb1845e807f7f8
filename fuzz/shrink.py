"""Makes a failing kernel smaller, for as long as it fails in the same way."""

import ast
import time
from typing import Callable, Iterator

from generate import RANDOM, Kernel

LIMIT_S = 30


def statement_edits(block: list[ast.stmt]) -> Iterator[None]:
    """Edits the block in place, once for each yield, and undoes the edit afterwards."""
    original = list(block)
    for i, statement in reversed(list(enumerate(original))):
        if ast.unparse(statement).startswith("requires"):
            continue
        inner = [getattr(statement, part) for part in ("body", "orelse") if getattr(statement, part, None)]
        for replacement in ([], *inner):
            block[:] = original[:i] + replacement + original[i + 1:] or ast.parse("nothing()").body
            yield
        block[:] = original


def expression_edits(parent: ast.AST) -> Iterator[None]:
    for name, child in ast.iter_fields(parent):
        if isinstance(child, (ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Call, ast.BoolOp, ast.Subscript)):
            parts = [part for part in ast.iter_child_nodes(child) if isinstance(part, ast.expr)]
            for replacement in (*parts, ast.Constant(1)):
                setattr(parent, name, replacement)
                yield
            setattr(parent, name, child)


def smaller_texts(text: str) -> list[str]:
    tree = ast.parse(text)
    blocks = [getattr(node, part) for node in ast.walk(tree) if isinstance(node, (ast.Module, ast.stmt))
              for part in ("body", "orelse") if getattr(node, part, None)]
    nodes = [node for statement in tree.body if not ast.unparse(statement).startswith("requires")
             for node in ast.walk(statement)]
    edits = [*map(statement_edits, blocks), *map(expression_edits, nodes)]
    return list(dict.fromkeys(smaller for edit in edits for _ in edit if len(smaller := ast.unparse(tree)) < len(text)))


def usable(kernel: Kernel, text: str) -> Kernel | None:
    """An edit keeps nothing that construction promised."""
    edited = Kernel(RANDOM if kernel.inputs else kernel.kind, kernel.origin, text, kernel.setting, kernel.inputs,
                    kernel.hints)
    try:
        return edited if edited.is_usable() else None
    except (KeyError, IndexError, TypeError, ValueError, SyntaxError):  # what an edit can make of a built-in's operands
        return None


def shrink(kernel: Kernel, still_fails: Callable[[Kernel], bool]) -> Kernel:
    deadline, position, is_stuck = time.monotonic() + LIMIT_S, 0, True
    texts = smaller_texts(kernel.text)
    while time.monotonic() < deadline:
        if position >= len(texts):
            if is_stuck:
                break
            position, is_stuck = 0, True
        elif (edited := usable(kernel, texts[position])) and still_fails(edited):
            kernel, texts, is_stuck = edited, smaller_texts(edited.text), False
        else:
            position += 1
    return kernel
