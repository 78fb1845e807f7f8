"""A small kernel language with C's arithmetic and Python's syntax, from which every other form is printed.

    x: u8 = e                  a variable; `ptr` for a pointer, and `ref` for a reference to an element
    for i in loop(a, c, e):    for (i = a; c; i = e), where `i` has the type of `a`
    view(u16, s)[i]            a pointer cast; `view(cell, s)[i].tag` is a member of a struct

    def host(): ...            CUDA's host code, in which `launch` starts the kernel

Every kernel has the scalars `n` and `m`, those others of SCALARS that it uses, and the int arrays of OBJECTS. CALLS
lists the built-ins.
"""

import ast
from dataclasses import dataclass

OPENCL, CUDA, GLSL = LANGUAGES = ("opencl", "cuda", "glsl")
BITS = {f"{sign}{bits}": bits for sign in "iu" for bits in (8, 16, 32, 64)}
CELL = {"tag": ("u8", 0), "half": ("i16", 2), "whole": ("i32", 4)}  # each member's type and offset
BYTES = {name: bits // 8 for name, bits in BITS.items()} | {"cell": 8}
TABLE = (3, 0, 7, 1, 12, 5, 9, 2, 15, 4, 8, 14, 6, 11, 13, 10, 3, 7, 0, 20)
SCALARS = dict.fromkeys(("n", "m", "na", "nb", "nc", "nd", "ne", "nf"), "i32")
SCALARS |= {first + last: kind for first, kind in zip("ulz", ("u32", "i64", "u64")) for last in "abcdefgh"}

# The space and length of each array. Nothing writes `d`, `w` holds TABLE, and `e` and `f` are one dynamic array.
OBJECTS = {"g": ("global", 4096), "h": ("global", 4096), "o": ("global", 4096), "d": ("global", 4096),
           "s": ("shared", 256), "r": ("shared", 256), "e": ("shared", 256), "f": ("shared", 256),
           "p": ("private", 8), "w": ("constant", len(TABLE))}

# The result and parameters of each built-in. `same` is the common type of the operands.
CALLS = {
    "local_id": "u32 i32", "local_size": "u32 i32", "group_id": "u32 i32", "num_groups": "u32 i32",
    "min": "same same same", "max": "same same same", "popcount": "i32 u32",
    "atomic_add": "i32 ptr i32", "atomic_max": "i32 ptr i32", "atomic_exchange": "i32 ptr i32",
    "shuffle": "i32 i32 i32", "shuffle_xor": "i32 i32 i32", "shuffle_down": "i32 i32 i32", "ballot": "u32 bool",
    "atomic_cas": "i32 ptr i32 i32", "fence": "void", "fence_group": "void", "requires_zero": "void ptr",
    "barrier": "void", "barrier_shared": "void", "barrier_global": "void", "syncwarp": "void u32",
    "copy_async": "void ptr ptr", "commit": "void", "wait": "void i32",
    "group_copy": "void ptr ptr i32", "group_wait": "void",
    "requires": "void bool", "check": "void bool", "observe": "void i32", "nothing": "void",
    # The host's. Sizes are in ints. A launch gives g, h, n, m and na, with the last grid, block and dynamic memory.
    "allocate": "void ptr i64", "grid": "void u32 u32", "block": "void u32 u32", "dynamic": "void i64",
    "launch": "void ptr ptr i32 i32 i32",
}
NO_SUCH_BARRIER = {(CUDA, "barrier_shared"), (CUDA, "barrier_global"), (GLSL, "barrier_global")}
OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.BitAnd: "&", ast.BitOr: "|",
    ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=",
    ast.Gt: ">", ast.GtE: ">=", ast.And: "&&", ast.Or: "||", ast.USub: "-", ast.Invert: "~", ast.Not: "!",
}


class Invalid(Exception):
    """The text is no kernel, or the language cannot say it."""


@dataclass(frozen=True)
class Type:
    name: str
    space: str = ""  # if set, this is a pointer to `name`


INT, BOOL, VOID = Type("i32"), Type("bool"), Type("void")


@dataclass(frozen=True)
class Node:
    """An expression or a statement. A `convert` is a cast that C makes unasked, and `load` reads through a pointer."""

    op: str
    type: Type = VOID
    args: tuple["Node", ...] = ()
    text: str = ""


def convert(node: Node, to: Type, op: str = "convert") -> Node:
    if node.type == to:
        return node
    if node.type.space or to.space or node.type == VOID:
        raise Invalid(f"{node.type} is no {to}")
    return Node(op, to, (node,))


def promoted(node: Node) -> Node:
    return node if BITS.get(node.type.name, 0) >= 32 and not node.type.space else convert(node, INT)


def balanced(*nodes: Node) -> tuple[Node, ...]:
    """C's usual arithmetic conversions."""
    common = max((promoted(node).type for node in nodes), key=lambda t: (BITS[t.name], t.name[0] == "u"))
    return tuple(convert(promoted(node), common) for node in nodes)


class Typer:
    """Turns Python's syntax tree into typed nodes. Names may not be shadowed."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.names = {name: Node("object", Type("i32", space), text=name) for name, (space, _) in OBJECTS.items()}
        self.names |= {name: Node("scalar", Type(kind), text=name) for name, kind in SCALARS.items()}
        self.loops = 0

    def offset(self, pointer: Node, index: Node) -> Node:
        if not pointer.type.space:
            raise Invalid("only a pointer has elements")
        distance = convert(index, INT) if self.language == GLSL else promoted(index)
        return Node("offset", pointer.type, (pointer, distance))

    def binary(self, op: str, a: Node, b: Node) -> Node:
        if a.type.space and op == "+":
            return self.offset(a, b)
        operands = (promoted(a), promoted(b)) if op in ("<<", ">>") else balanced(a, b)
        return Node("binary", operands[0].type, operands, op)

    def call(self, name: str, args: list[ast.expr]) -> Node:
        if name == "view":
            pointer = self.expression(args[1])
            if not pointer.type.space:
                raise Invalid("only a pointer has views")
            return Node("view", Type(ast.unparse(args[0]), pointer.type.space), (pointer,))
        operands = tuple(map(self.expression, args))
        if name in BITS:
            return convert(operands[0], Type(name), "cast")
        result, *wanted = CALLS[name].split()
        if result == "same":
            operands = balanced(*operands)
            return Node("call", operands[0].type, operands, name)
        operands = tuple(convert(operand, Type("i32", operand.type.space or "none") if kind == "ptr" else Type(kind))
                         for operand, kind in zip(operands, wanted, strict=True))
        return Node("call", Type(result), operands, "barrier" if (self.language, name) in NO_SUCH_BARRIER else name)

    def address(self, tree: ast.expr) -> Node:
        place = self.expression(tree)
        if place.op != "load":
            raise Invalid("that has no address")
        return place.args[0]

    def expression(self, tree: ast.expr) -> Node:
        match tree:
            case ast.Constant(int(value)):
                kind = "i32" if value < 2**31 else "u32" if value < 2**32 else "i64"
                return Node("const", Type(kind), text=str(value))
            case ast.Name(name) if name in self.names:
                return self.names[name]
            case ast.BinOp(left, op, right):
                return self.binary(OPERATORS[type(op)], self.expression(left), self.expression(right))
            case ast.Compare(left, [test], [right]):
                operands = balanced(self.expression(left), self.expression(right))
                return Node("binary", BOOL, operands, OPERATORS[type(test)])
            case ast.BoolOp(connective, values):
                return Node("binary", BOOL, tuple(map(self.condition, values)), OPERATORS[type(connective)])
            case ast.UnaryOp(sign, operand):
                inner = self.condition(operand) if isinstance(sign, ast.Not) else promoted(self.expression(operand))
                return Node("unary", inner.type, (inner,), OPERATORS[type(sign)])
            case ast.IfExp(condition, yes, no):
                a, b = self.expression(yes), self.expression(no)
                sides = (a, convert(b, a.type)) if a.type.space else balanced(a, b)
                return Node("select", sides[0].type, (self.condition(condition), *sides))
            case ast.Subscript(pointer, index):
                element = self.offset(self.expression(pointer), self.expression(index))
                return Node("load", Type(element.type.name), (element,))
            case ast.Attribute(whole, member) if self.expression(whole).type == Type("cell"):
                cell = self.address(whole)
                kind = CELL[member][0]
                return Node("load", Type(kind), (Node("member", Type(kind, cell.type.space), (cell,), member),))
            case ast.Call(ast.Name(name), args):
                return self.call(name, args)
        raise Invalid(ast.unparse(tree))

    def condition(self, tree: ast.expr) -> Node:
        return convert(self.expression(tree), BOOL)

    def declare(self, name: str, op: str, value: Node) -> Node:
        if name in self.names:
            raise Invalid(f"{name} is shadowed")
        variable = Node(op, value.type, text=name)
        self.names[name] = Node("load", Type(value.type.name), (variable,)) if op == "reference" else variable
        return Node("declare", args=(variable, value))

    def assign(self, target: ast.expr, value: Node) -> Node:
        place = self.expression(target)
        if place.op not in ("load", "variable"):
            raise Invalid("that cannot be assigned")
        return Node("assign", args=(place, convert(value, place.type)))

    def block(self, trees: list[ast.stmt], is_loop: bool = False) -> Node:
        outer = dict(self.names)
        self.loops += is_loop
        statements = tuple(map(self.statement, trees))
        self.loops -= is_loop
        self.names = outer
        return Node("block", args=statements)

    def statement(self, tree: ast.stmt) -> Node:
        match tree:
            case ast.AnnAssign(ast.Name(name), ast.Name("ref"), ast.expr() as value):
                return self.declare(name, "reference", self.address(value))
            case ast.AnnAssign(ast.Name(name), ast.Name(kind), ast.expr() as value):
                start = self.expression(value)
                return self.declare(name, "variable", start if kind == "ptr" else convert(start, Type(kind)))
            case ast.Assign([target], value):
                return self.assign(target, self.expression(value))
            case ast.AugAssign(target, op, value):
                result = self.binary(OPERATORS[type(op)], self.expression(target), self.expression(value))
                return self.assign(target, result)
            case ast.If(test, yes, no):
                return Node("if", args=(self.condition(test), self.block(yes), self.block(no)))
            case ast.While(test, body):
                return Node("while", args=(self.condition(test), self.block(body, True)))
            case ast.For(ast.Name(name) as counter, ast.Call(ast.Name("loop"), [first, test, following]), body):
                loop = Node("for", args=(self.declare(name, "variable", self.expression(first)), self.condition(test),
                                         self.assign(counter, self.expression(following)), self.block(body, True)))
                del self.names[name]
                return loop
            case ast.Break() | ast.Continue() if self.loops:
                return Node("jump", text=ast.unparse(tree))
            case ast.Return():
                return Node("jump", text="return")
            case ast.Expr(ast.Call() as call):
                return Node("effect", args=(self.expression(call),))
        raise Invalid(ast.unparse(tree))


def parse(text: str, language: str) -> Node:
    return Typer(language).block([tree for tree in ast.parse(text).body if not isinstance(tree, ast.FunctionDef)])


def parse_host(text: str) -> Node | None:
    hosts = [tree for tree in ast.parse(text).body if isinstance(tree, ast.FunctionDef)]
    return Typer(CUDA).block(hosts[0].body) if hosts else None


def wrap(value: int, kind: str) -> int:
    half: int = 2**(BITS[kind] - 1)
    return value % (2 * half) if kind[0] == "u" else (value + half) % (2 * half) - half


def words_in(node: Node, op: str) -> set[str]:
    """The text of every node of this kind."""
    found, pending = set(), [node]
    for part in pending:
        pending += part.args
        if part.op == op:
            found.add(part.text)
    return found


def scalars_in(body: Node) -> list[str]:
    """Its scalar parameters, in order."""
    used = words_in(body, "scalar") | {"n", "m"}
    return [name for name in SCALARS if name in used]
