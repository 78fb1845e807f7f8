"""Prints the model as OpenCL, CUDA or GLSL. A printer raises Invalid for what its language lacks."""

from dataclasses import dataclass, replace
from typing import ClassVar, Iterator

from model import (BITS, BOOL, CUDA, GLSL, INT, OBJECTS, OPENCL, SCALARS, TABLE, Invalid, Node, Type, scalars_in,
                   words_in)

TABLE_TEXT = ", ".join(map(str, TABLE))
PLAIN = ("const", "variable", "scalar", "object", "load", "call")


@dataclass(frozen=True)
class Style:
    """Ways to write one kernel, none of which may change its verdict."""

    prefix: str = ""  # of every variable
    calls: bool = False  # sums and stores go through functions
    dead_code: bool = False


class Printer:
    SUFFIX: ClassVar[str]
    TYPES: ClassVar[dict[str, str]]
    CALLS: ClassVar[dict[str, str]]
    HEADER: ClassVar[str]
    SIGNATURE: ClassVar[str]
    ARRAYS: ClassVar[dict[str, str]]  # the declaration of each that a kernel declares itself
    HELPERS: ClassVar[str]

    def __init__(self, style: Style = Style()) -> None:
        self.style = style

    def type_name(self, of: Type) -> str:
        return self.TYPES[of.name] + " *" * bool(of.space)

    def operand(self, node: Node) -> str:
        inner = node.args[0] if node.op == "convert" else node
        return self.expression(node) if inner.op in PLAIN else f"({self.expression(node)})"

    def cast(self, node: Node) -> str:
        if node.op == "convert":
            return self.expression(node.args[0])
        return f"({self.type_name(node.type)}){self.operand(node.args[0])}"

    def element(self, pointer: Node) -> str:
        if pointer.op == "member":
            return f"{self.element(pointer.args[0])}.{pointer.text}_"
        if pointer.op == "reference":
            return f"(*{self.expression(pointer)})"
        return f"{self.operand(pointer.args[0])}[{self.expression(pointer.args[1])}]"

    def call(self, node: Node) -> str:
        if node.text in ("nothing", "observe"):
            return ""
        if node.text not in self.CALLS:
            raise Invalid(f"there is no {node.text}")
        operands = [self.argument(arg) for arg in node.args]
        form = self.CALLS[node.text]
        return form.format(axis="xyz"[int(operands[0])]) if "{axis}" in form else form.format(*operands)

    def argument(self, node: Node) -> str:
        """Conversions are spelt out, since built-ins are overloaded."""
        return self.expression(replace(node, op="cast") if node.op == "convert" and node.type != BOOL else node)

    def expression(self, node: Node) -> str:
        match node.op:
            case "const":
                return node.text + {"i32": "", "u32": "u", "i64": "L"}[node.type.name]
            case "variable" | "reference":
                return self.style.prefix + node.text
            case "binary" if self.style.calls and node.text == "+" and node.type == INT:
                return f"sum_of({', '.join(map(self.expression, node.args))})"
            case "binary":
                return f" {node.text} ".join(map(self.operand, node.args))
            case "unary":
                return node.text + self.operand(node.args[0])
            case "select":
                return "{} ? {} : {}".format(*map(self.operand, node.args))
            case "cast" | "convert" | "view":
                return self.cast(node)
            case "offset":
                return " + ".join(map(self.operand, node.args))
            case "member":
                return "&" + self.element(node)
            case "load":
                return self.element(node.args[0])
            case "call":
                return self.call(node)
        return node.text

    def declaration(self, variable: Node, value: Node) -> str:
        name = self.type_name(variable.type) + " " * (not variable.type.space)
        return f"{name}{self.expression(variable)} = {self.expression(value)}"

    def assignment(self, place: Node, value: Node) -> str:
        if self.style.calls and place.op == "load" and place.type == INT:
            return f"put_{place.args[0].type.space}({self.expression(place.args[0])}, {self.expression(value)})"
        return f"{self.expression(place)} = {self.expression(value)}"

    def clause(self, node: Node) -> str:
        if node.op == "declare":
            return self.declaration(*node.args)
        if node.op == "assign":
            return self.assignment(*node.args)
        return node.text if node.op == "jump" else self.expression(node.args[0] if node.op == "effect" else node)

    def block(self, node: Node) -> Iterator[str]:
        for statement in node.args:
            yield from ("    " + line for line in self.statement(statement))
            if self.style.dead_code and statement.op == "assign" and statement.args[1].type == INT:
                yield "    { int unused = n * 3; unused += m; if (2 < 1) g[0] = unused; }"

    def statement(self, node: Node) -> Iterator[str]:
        if node.op not in ("if", "while", "for"):
            if text := self.clause(node):
                yield text + ";"
            return
        head = "; ".join(self.clause(part) for part in node.args if part.op != "block")
        body, *otherwise = (part for part in node.args if part.op == "block")
        yield "{" if (node.op, head) == ("if", "1") else f"{node.op} ({head}) {{"
        yield from self.block(body)
        if otherwise and otherwise[0].args:
            yield "} else {"
            yield from self.block(otherwise[0])
        yield "}"

    def kernel(self, name: str, body: Node) -> str:
        used = words_in(body, "object") | words_in(body, "call")
        used |= {"e"} if "f" in used else set()
        used |= {"group_copy"} if "group_wait" in used else set()
        arrays = [f"    {text};" for word, text in self.ARRAYS.items() if word in used]
        scalars = ", ".join(f"{self.TYPES[SCALARS[scalar]]} {scalar}" for scalar in scalars_in(body))
        return "\n".join([self.SIGNATURE.format(name, scalars), "{", *arrays, *self.block(body), "}", ""])

    def file(self, kernels: list[str], local_size: tuple[int, ...]) -> str:
        layout = ", ".join(f"local_size_{axis} = {size}" for axis, size in zip("xyz", local_size))
        header = self.HEADER.replace("LOCAL_SIZE", layout)
        return "\n".join([header + self.HELPERS * self.style.calls, *kernels])


def array(qualifier: str, name: str) -> str:
    return f"{qualifier}int {name}[{OBJECTS[name][1]}]"


class OpenCL(Printer):
    SUFFIX = ".cl"
    TYPES = {"i8": "char", "u8": "uchar", "i16": "short", "u16": "ushort", "i32": "int", "u32": "uint", "i64": "long",
             "u64": "ulong", "bool": "bool", "cell": "Cell"}
    CALLS = {
        "local_id": "(uint)get_local_id({})", "local_size": "(uint)get_local_size({})",
        "group_id": "(uint)get_group_id({})", "num_groups": "(uint)get_num_groups({})",
        "min": "min({}, {})", "max": "max({}, {})", "popcount": "(int)popcount({})",
        "atomic_add": "atomic_add({}, {})", "atomic_max": "atomic_max({}, {})",
        "atomic_exchange": "atomic_xchg({}, {})",
        "barrier": "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
        "barrier_shared": "barrier(CLK_LOCAL_MEM_FENCE)", "barrier_global": "barrier(CLK_GLOBAL_MEM_FENCE)",
        "group_copy": "event = async_work_group_copy({}, {}, {}, 0)", "group_wait": "wait_group_events(1, &event)",
        "requires": "__requires({})", "check": "__assert({})",
    }
    HEADER = ("typedef struct { uchar tag_; short half_; int whole_; } Cell;\n"
              f"{array('__constant ', 'w')} = {{{TABLE_TEXT}}};\n")
    SIGNATURE = "__kernel void {}(__global int *g, __global int *h, __global int *o, __global int *d, {})"
    ARRAYS = {name: array("__local ", name) + " __attribute__((aligned(8)))" for name in "sre"}
    ARRAYS |= {"f": "__local int *f = e", "p": array("", "p"), "group_copy": "event_t event"}
    HELPERS = "int sum_of(int a, int b) { return a + b; }\n" + "".join(
        f"void put_{space}(__{qualifier} int *to, int value) {{ *to = value; }}\n"
        for space, qualifier in (("global", "global"), ("shared", "local"), ("private", "private")))

    def type_name(self, of: Type) -> str:
        qualifier = {"global": "__global ", "shared": "__local ", "constant": "__constant "}.get(of.space, "")
        return qualifier + super().type_name(of)


class Cuda(Printer):
    SUFFIX = ".cu"
    TYPES = {"i8": "signed char", "u8": "unsigned char", "i16": "short", "u16": "unsigned short", "i32": "int",
             "u32": "unsigned", "i64": "long long", "u64": "unsigned long long", "bool": "bool", "cell": "Cell"}
    CALLS = {
        "local_id": "threadIdx.{axis}", "local_size": "blockDim.{axis}",
        "group_id": "blockIdx.{axis}", "num_groups": "gridDim.{axis}",
        "min": "min({}, {})", "max": "max({}, {})", "popcount": "__popc({})",
        "atomic_add": "atomicAdd({}, {})", "atomic_max": "atomicMax({}, {})", "atomic_exchange": "atomicExch({}, {})",
        "atomic_cas": "atomicCAS({}, {}, {})", "fence": "__threadfence()", "fence_group": "__threadfence_block()",
        "requires_zero": "__requires(*({}) == 0)",
        "shuffle": "__shfl_sync(~0u, {}, {})", "shuffle_xor": "__shfl_xor_sync(~0u, {}, {})",
        "shuffle_down": "__shfl_down_sync(~0u, {}, {})", "ballot": "__ballot_sync(~0u, {})",
        "barrier": "__syncthreads()", "syncwarp": "__syncwarp({})",
        "copy_async": "__pipeline_memcpy_async({}, {}, 4)", "commit": "__pipeline_commit()",
        "wait": "__pipeline_wait_prior({})", "requires": "__requires({})", "check": "__assert({})",
    }
    HEADER = ("struct Cell { unsigned char tag_; short half_; int whole_; };\n"
              f"{array('__device__ const ', 'w')} = {{{TABLE_TEXT}}};\n")
    SIGNATURE = "__global__ void {}(int *g, int *h, int *o, int *d, {})"
    ARRAYS = {name: array("__shared__ __align__(8) ", name) for name in "sr"}
    ARRAYS |= {name: f"extern __shared__ int {name}[]" for name in "ef"} | {"p": array("", "p")}
    HELPERS = "__device__ int sum_of(int a, int b) { return a + b; }\n" + "".join(
        f"__device__ void put_{space}(int *to, int value) {{ *to = value; }}\n"
        for space in ("global", "shared", "private"))

    def element(self, pointer: Node) -> str:
        return self.style.prefix + pointer.text if pointer.op == "reference" else super().element(pointer)

    def expression(self, node: Node) -> str:
        if node.op == "const" and node.type.name == "i64":
            return node.text + "LL"
        return "&" + self.element(node) if node.op == "reference" else super().expression(node)

    def declaration(self, variable: Node, value: Node) -> str:
        if variable.op == "reference":
            return f"{self.TYPES[variable.type.name]} &{self.element(variable)} = {self.element(value)}"
        return super().declaration(variable, value)

    def file(self, kernels: list[str], local_size: tuple[int, ...]) -> str:
        copies = any("__pipeline" in kernel for kernel in kernels)
        aborts = any("abort()" in kernel for kernel in kernels)
        includes = "#include <cuda_pipeline.h>\n" * copies + "#include <stdlib.h>\n" * aborts
        return includes + super().file(kernels, local_size)


class Host(Cuda):
    """The function that launches a kernel. It is exported, so it may be given any arguments."""

    SIGNATURE = "void run_{}(int *g, int *h, int *o, int *d, int n, int m, int na)"
    CALLS = {"min": "min({}, {})", "max": "max({}, {})", "popcount": "__builtin_popcount({})",
             "allocate": "cudaMalloc(&{}, ({}) * sizeof(int))", "dynamic": "bytes = ({}) * sizeof(int)",
             "grid": "grid = dim3({}, {})", "block": "block.x = {}, block.y = {}", "check": "if (!({})) abort()"}
    ARRAYS = {"p": array("", "p"), "launch": "dim3 grid, block; size_t bytes = 0"}
    # What comes before the function, and the launch.
    SPELLINGS = (
        ("", "KERNEL<<<grid, block, bytes>>>({}, {}, o, d, {}, {}, {})"),
        ("", "{{ int *g_ = {}, *h_ = {}, n_ = {}, m_ = {}, na_ = {};"
             " void *all[] = {{&g_, &h_, &o, &d, &n_, &m_, &na_}};"
             " cudaLaunchKernel((void *)KERNEL, grid, block, all, bytes, 0); }}"),
        ("struct Job_KERNEL { int *g, *h; int sizes[3]; };\n"
         "static void start_KERNEL(const dim3 &grid, dim3 *block, size_t bytes, int *o, int *d, Job_KERNEL job)\n"
         "{ KERNEL<<<grid, *block, bytes>>>(job.g, job.h, o, d, job.sizes[0], job.sizes[1], job.sizes[2]); }\n",
         "start_KERNEL(grid, &block, bytes, o, d, Job_KERNEL{{{}, {}, {{{}, {}, {}}}}})"),
        ("", "[&](int *g_, int *h_, int n_, int m_, int na_) {{ auto kernel = KERNEL;"
             " kernel<<<grid, block, bytes>>>(g_, h_, o, d, n_, m_, na_); }}({}, {}, {}, {}, {})"))

    def __init__(self, spelling: int) -> None:
        super().__init__()
        self.before, self.launch = self.SPELLINGS[spelling]

    def call(self, node: Node) -> str:
        return self.launch.format(*map(self.argument, node.args)) if node.text == "launch" else super().call(node)

    def kernel(self, name: str, body: Node) -> str:
        return (self.before + super().kernel(name, body)).replace("KERNEL", name)


class Glsl(Printer):
    """A file holds one kernel. A narrow type is an int that every cast wraps."""

    SUFFIX = ".comp"
    TYPES = {name: "int" for name in BITS} | {"u32": "uint", "i64": "int64_t", "u64": "uint64_t", "bool": "bool"}
    CALLS = {
        "local_id": "gl_LocalInvocationID.{axis}", "local_size": "gl_WorkGroupSize.{axis}",
        "group_id": "gl_WorkGroupID.{axis}", "num_groups": "gl_NumWorkGroups.{axis}",
        "min": "min({}, {})", "max": "max({}, {})", "popcount": "bitCount({})",
        "atomic_add": "atomicAdd({}, {})", "atomic_max": "atomicMax({}, {})",
        "atomic_exchange": "atomicExchange({}, {})",
        "shuffle": "subgroupShuffle({}, uint({}) & 31u)", "shuffle_xor": "subgroupShuffleXor({}, uint({}))",
        "ballot": "subgroupBallot({}).x", "barrier": "memoryBarrierBuffer(); barrier()", "barrier_shared": "barrier()",
        "requires": "__requires({})", "check": "__assert({})",
    }
    HEADER = "\n".join([
        "#version 450",
        *(f"#extension GL_{name} : require"
          for name in ("ARB_gpu_shader_int64", "KHR_shader_subgroup_shuffle", "KHR_shader_subgroup_ballot")),
        "layout(LOCAL_SIZE) in;",
        *(f"layout(std430, binding = {i}) coherent buffer Buffer{i} {{ int {name}[]; }};"
          for i, name in enumerate("ghod")),
        "layout(push_constant) uniform Scalars { int n; int m; };",
        *(array("shared ", name) + ";" for name in "sre"),
        "#define f e", f"{array('const ', 'w')} = int[]({TABLE_TEXT});", ""])
    SIGNATURE = "void main()"
    ARRAYS = {"p": array("", "p")}
    HELPERS = "int sum_of(int a, int b) { return a + b; }\n"

    def type_name(self, of: Type) -> str:
        if of.space:
            raise Invalid("there are no pointers")
        return self.TYPES[of.name]

    def operand(self, node: Node) -> str:
        return self.expression(node) if node.op in (*PLAIN, "cast", "convert") else f"({self.expression(node)})"

    def cast(self, node: Node) -> str:
        text = f"{self.type_name(node.type)}({self.expression(node.args[0])})"
        bits = BITS.get(node.type.name, 32)
        if bits >= 32:
            return text
        return f"({text} & {2**bits - 1})" if node.type.name[0] == "u" else f"({text} << {32 - bits} >> {32 - bits})"

    def element(self, pointer: Node) -> str:
        if pointer.op != "offset" or pointer.args[0].op != "object":
            raise Invalid("there are no pointers")
        return super().element(pointer)

    def argument(self, node: Node) -> str:
        return self.element(node) if node.type.space else self.expression(node)

    def assignment(self, place: Node, value: Node) -> str:
        return f"{self.expression(place)} = {self.expression(value)}"


PRINTERS: dict[str, type[Printer]] = {OPENCL: OpenCL, CUDA: Cuda, GLSL: Glsl}
