"""What the Python tests and the benchmarks share: running gridproof and its server."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GRIDPROOF_BUILD", ROOT / "build"))
GRIDPROOF = BUILD / "gridproof"
EXAMPLES: list[dict[str, Any]] = json.loads((ROOT / "examples/index.json").read_text())
LIMIT_S = 120

SAFE = "__kernel void fill(__global int *a) { a[get_global_id(0)] = 1; }\n"
RACY = """__kernel void shift(__global int *out)
{
    __local int tile[65];
    int t = get_local_id(0);
    tile[t] = t;
    out[get_global_id(0)] = tile[63 - t];
}
"""
LAUNCH = ("--local_size=64", "--num_groups=2")


def macro_bomb(levels: int = 40) -> str:
    """A few lines whose expansion has 2 ** levels statements."""
    macros = "".join(f"#define M{level + 1} M{level} M{level}\n" for level in range(levels))
    return f"#define M0 a[0]++;\n{macros}__kernel void k(__global int *a) {{ M{levels} }}\n"


def build_opencl_host(program: Path) -> None:
    flags = os.environ.get("CFLAGS", "").split()
    subprocess.run(["cc", *flags, ROOT / "tests/programs/opencl_host.c", "-lOpenCL", "-o", program], check=True)


def is_sanitized() -> bool:
    return "GRIDPROOF_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.02)


def process_fields(pid: int) -> list[str]:
    """Name, state, parent and so on, from /proc; empty if the process has gone."""
    try:
        name, _, rest = Path(f"/proc/{pid}/stat").read_text(errors="replace").partition("(")[2].rpartition(")")
    except OSError:
        return []
    return [name, *rest.split()]


def is_alive(pid: int) -> bool:
    return process_fields(pid)[1:2] not in ([], ["Z"])


def descendants(ancestor: int) -> dict[int, str]:
    """The name of each live process below this one."""
    table = {int(entry): process_fields(int(entry)) for entry in os.listdir("/proc") if entry.isdigit()}
    found: dict[int, str] = {}
    parents = [ancestor]
    for parent in parents:
        for pid, fields in table.items():
            if fields[2:3] == [str(parent)] and fields[1] != "Z":
                found[pid] = fields[0]
                parents.append(pid)
    return found


def has_compiler(ancestor: int) -> bool:
    return any("clang" in name for name in descendants(ancestor).values())


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def report(self) -> Any:
        return json.loads(self.out)

    @property
    def verdicts(self) -> dict[str, str]:
        return {kernel["instance"]: kernel["verdict"] for kernel in self.report["kernels"]}

    @property
    def finding(self) -> Any:
        return self.report["kernels"][0]["findings"][0]


class FolderTest(unittest.TestCase):
    """Each test has an empty folder, in which gridproof runs."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str | bytes) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def gridproof(self, *words: str, stdin: str = "", program: Path = GRIDPROOF) -> Run:
        """The output must be valid UTF-8."""
        run = subprocess.run([program, *words], cwd=self.folder, input=stdin.encode(), capture_output=True,
                             timeout=LIMIT_S)
        return Run(run.returncode, run.stdout.decode(), run.stderr.decode())

    def assert_refused(self, run: Run, status: int, message: str) -> None:
        """One message, and nothing else."""
        self.assertEqual((run.status, run.out, run.err.count("\n")), (status, "", 1), run.err)
        self.assertRegex(run.err, f"^error: .*{re.escape(message)}")


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def report(self) -> Any:
        return json.loads(self.body)


class Server:
    """`gridproof serve` on a free port of the loopback interface."""

    def __init__(self, *flags: str, program: Path = GRIDPROOF, folder: Path | None = None) -> None:
        words = [str(program), "serve", "--port=0", *flags]
        self.process = subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        found = re.search(r"http://127\.0\.0\.1:(\d+)/", self.process.stdout.readline())
        if not found:
            self.stop()
            raise AssertionError("the server did not start")
        self.url, self.port = found[0], int(found[1])

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def ask(self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> Answer:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=LIMIT_S)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def check(self, source: str, **members: Any) -> Answer:
        return self.ask("POST", "/api/check", check_body(source, **members), {"Content-Type": "application/json"})


def check_body(source: str, **members: Any) -> bytes:
    request = {"language": "opencl", "source": source, "local_size": [64], "num_groups": [4], **members}
    return json.dumps(request).encode()
