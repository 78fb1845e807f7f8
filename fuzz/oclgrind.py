"""Oclgrind as an oracle, through its OpenCL library, with optimisation off.

It runs in forked children, because it may crash or hang on a faulty kernel, and reports only on standard error.
"""

import ctypes
import os
import pickle
import re
import signal
import tempfile
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from typing import Any, Callable

LIBRARY = "/usr/lib/oclgrind/liboclgrind-rt.so"
SETTINGS = {"OCLGRIND_DATA_RACES": "1", "OCLGRIND_NUM_THREADS": "1", "OCLGRIND_MAX_ERRORS": "12",
            "OCLGRIND_LOCAL_MEM_SIZE": str(1 << 20), "OCLGRIND_CONSTANT_MEM_SIZE": str(1 << 24)}
ANNOTATIONS = """#define __requires(c) if (!(c)) printf("EXCLUDED\\n")
#define __assume(c) __requires(c)
#define __assert(c) if (!(c)) printf("ASSERTION\\n")
#define __implies(a, b) (!(a) || (b))
#define __ite(c, a, b) ((c) ? (a) : (b))
#define __invariant(c) 1
#define __global_invariant(c) 1
#define __function_wide_invariant(c)
#line 1
"""
FAULTS = {"race": r"data race at", "divergence": r"Work-group divergence", "assertion": r"^ASSERTION",
          "bounds": r"Invalid \w+ of size \d+ at (local|private)"}
VOID = r"^EXCLUDED|Invalid \w+ of size \d+ at (global|constant)|FATAL"
DEVICE_TYPE_ALL, MEM_READ_WRITE, MEM_COPY_HOST_PTR = 0xffffffff, 1, 32
KERNEL_NUM_ARGS, ARG_ADDRESS_QUALIFIER, ARG_TYPE_NAME, ARG_NAME = 0x1191, 0x1196, 0x1198, 0x119a
SPACES = {0x119b: "global", 0x119c: "local", 0x119d: "global", 0x119e: "private"}
BUILD_LIMIT_S, RUN_LIMIT_S = 60, 0.7  # of processor time


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    space: str


@dataclass(frozen=True)
class Launch:
    kernel: str
    local_size: tuple[int, ...]
    num_groups: tuple[int, ...]
    argument: Callable[[Parameter], bytes]  # a scalar's value, a buffer's contents, or as many bytes as local memory


@dataclass(frozen=True)
class Sighting:
    """What a launch showed. It is void if it broke a precondition, left a buffer or did not finish."""

    rules: frozenset[str] = frozenset()
    is_void: bool = True


@cache
def library() -> ctypes.CDLL:
    opencl = ctypes.CDLL(LIBRARY)
    for name in ("Context", "CommandQueue", "ProgramWithSource", "Kernel", "Buffer"):
        getattr(opencl, f"clCreate{name}").restype = c_void_p
    return opencl


def in_child(work: Callable[[], Any], limit_s: float) -> tuple[Any, str]:
    """Its result, or None if it died, and what it printed."""
    with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as answer:
        child = os.fork()
        if not child:
            try:
                signal.setitimer(signal.ITIMER_PROF, limit_s)
                for stream in (1, 2):
                    os.dup2(log.fileno(), stream)
                answer.write(pickle.dumps(work()))
                answer.flush()
                ctypes.CDLL(None).fflush(None)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        log.seek(0)
        answer.seek(0)
        data = answer.read()
        return pickle.loads(data) if data else None, log.read(1 << 20).decode(errors="replace")


class Program:
    def __init__(self, source: str, options: str) -> None:
        os.environ.update(SETTINGS)
        self.cl = cl = library()
        platform, device = c_void_p(), c_void_p()
        cl.clGetPlatformIDs(1, byref(platform), None)
        cl.clGetDeviceIDs(platform, c_uint64(DEVICE_TYPE_ALL), 1, byref(device), None)
        self.context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
        self.queue = c_void_p(cl.clCreateCommandQueue(self.context, device, c_uint64(0), None))
        text = c_char_p((ANNOTATIONS + source).encode())
        self.program = c_void_p(cl.clCreateProgramWithSource(self.context, 1, byref(text), None, None))
        flags = f"-cl-opt-disable -w {options}".encode()
        self.is_built = not cl.clBuildProgram(self.program, 0, None, flags, None, None)

    def parameter(self, kernel: c_void_p, index: int) -> Parameter:
        answers = [ctypes.create_string_buffer(256) for _ in range(3)]
        for question, answer in zip((ARG_NAME, ARG_TYPE_NAME, ARG_ADDRESS_QUALIFIER), answers):
            self.cl.clGetKernelArgInfo(kernel, index, question, c_size_t(len(answer)), answer, None)
        name, kind, space = answers
        return Parameter(name.value.decode(), kind.value.decode(), SPACES[int.from_bytes(space.raw, "little")])

    def launch(self, launch: Launch) -> bool:
        cl, count = self.cl, ctypes.c_uint32()
        kernel = c_void_p(cl.clCreateKernel(self.program, launch.kernel.encode(), None))
        failed = cl.clGetKernelInfo(kernel, KERNEL_NUM_ARGS, c_size_t(4), byref(count), None)
        for index in range(count.value):
            parameter = self.parameter(kernel, index)
            data = launch.argument(parameter)
            if parameter.space == "global":
                flags = c_uint64(MEM_READ_WRITE | MEM_COPY_HOST_PTR)
                data = bytes(c_void_p(cl.clCreateBuffer(self.context, flags, c_size_t(len(data)), data, None)))
            value = None if parameter.space == "local" else data
            failed |= cl.clSetKernelArg(kernel, index, c_size_t(len(data)), value)
        sizes = c_size_t * len(launch.local_size)
        threads = sizes(*(size * groups for size, groups in zip(launch.local_size, launch.num_groups)))
        local = sizes(*launch.local_size)
        failed |= cl.clEnqueueNDRangeKernel(self.queue, kernel, len(threads), None, threads, local, 0, None, None)
        return not (failed or cl.clFinish(self.queue))

    def watch(self, launch: Launch) -> Sighting:
        finished, log = in_child(lambda: self.launch(launch), RUN_LIMIT_S)
        rules = frozenset(rule for rule, pattern in FAULTS.items() if re.search(pattern, log, re.MULTILINE))
        return Sighting(rules, not finished or bool(re.search(VOID, log, re.MULTILINE)))


def watch(source: str, launches: list[Launch], options: str = "") -> list[Sighting] | None:
    """None if the source does not build."""
    def work() -> list[Sighting] | None:
        program = Program(source, options)
        return [program.watch(launch) for launch in launches] if program.is_built else None

    library()
    sightings: list[Sighting] | None = in_child(work, BUILD_LIMIT_S)[0]
    return sightings
