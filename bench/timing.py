"""Timing a command, and the unit that carries across machines: Clang's time on a one-line kernel."""

import os
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timing:
    status: int
    output: bytes
    cpu_s: float  # of the command and all its children
    wall_s: float
    peak_mb: float


def timed(command: list[str], folder: Path, limit_s: float = 60) -> Timing:
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        timer = threading.Timer(limit_s, process.kill)
        timer.start()
        output = process.stdout.read()
        timer.cancel()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return Timing(process.returncode, output, usage.ru_utime + usage.ru_stime, time.monotonic() - start,
                  usage.ru_maxrss / 1024)


def clang_floor_s() -> float:
    """The median CPU time of 15 compiles."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.cl").write_text("__kernel void one(__global int *out) { out[get_global_id(0)] = 1; }\n")
        command = ["clang-22", "--target=spir64", "-cl-std=CL1.2", "-c", "-emit-llvm", "-o", os.devnull, "one.cl"]
        return statistics.median(timed(command, Path(folder)).cpu_s for _ in range(15))
