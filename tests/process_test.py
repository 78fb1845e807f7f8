"""Interrupts and runaways."""

import os
import pty
import signal
import subprocess
from subprocess import PIPE

from support import GRIDPROOF, LAUNCH, LIMIT_S, SAFE, FolderTest, Run
from support import descendants, has_compiler, is_alive, is_sanitized, macro_bomb, wait_until


class Processes(FolderTest):
    def test_an_interrupt_leaves_no_child_and_no_file(self) -> None:
        files = [self.write(name, macro_bomb()) for name in ("a.cl", "b.cl")]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(number.name), subprocess.Popen(
                ["env", "--default-signal", f"TMPDIR={self.folder}", GRIDPROOF, "-j2", *files], cwd=self.folder
            ) as process:
                try:
                    wait_until(lambda: has_compiler(process.pid), "Clang runs")
                    children = descendants(process.pid)
                finally:
                    process.send_signal(number)
                self.assertEqual(process.wait(LIMIT_S), -number)
                wait_until(lambda: not any(map(is_alive, children)), "every child has gone")
                self.assertEqual(sorted(os.listdir(self.folder)), files)

    def test_a_runaway_compile_costs_only_its_file(self) -> None:
        files = [self.write("bomb.cl", macro_bomb()), self.write("safe.cl", SAFE)]
        for limit in ["--timeout=5"] + ["--memory-limit=150"] * (not is_sanitized()):
            with self.subTest(limit):
                run = self.gridproof("--format=json", limit, *LAUNCH, *files)
                self.assertEqual((run.status, run.verdicts), (2, {"fill": "verified"}))
                self.assertEqual([error["file"] for error in run.report["errors"]], ["bomb.cl"])

    def stalled(self, *flags: str) -> "subprocess.Popen[bytes]":
        """The worker of the kernel `big` stalls, as its dump overfills a pipe that nobody reads yet."""
        self.write("k.cl", SAFE + "__kernel void big(__global int *a) {" + "a[get_global_id(0)] += 3;" * 300 + "}")
        command = [str(GRIDPROOF), "--format=json", "--dump=ir", *flags, *LAUNCH, "k.cl"]
        process = self.enterContext(subprocess.Popen(command, cwd=self.folder, stdout=PIPE, stderr=PIPE, pipesize=8192))
        self.addCleanup(process.kill)
        return process

    def test_a_runaway_kernel_costs_only_its_verdict(self) -> None:
        process = self.stalled("--timeout=5")
        assert process.stdout
        run = Run(process.wait(LIMIT_S), process.stdout.read().decode(), "")
        self.assertEqual((run.status, run.verdicts), (7, {"fill": "verified", "big": "unknown"}))
        self.assertIn("--timeout", run.report["kernels"][1]["reason"])

    def test_a_crash_costs_only_its_verdict(self) -> None:
        process = self.stalled()
        assert process.stderr
        next(line for line in process.stderr if b"big" in line)
        os.kill(list(descendants(process.pid))[-1], signal.SIGKILL)
        out, _ = process.communicate(timeout=LIMIT_S)
        run = Run(process.returncode, out.decode(), "")
        self.assertEqual((run.status, run.verdicts), (11, {"fill": "verified", "big": "unknown"}))
        self.assertIn("crashed", run.report["errors"][0]["message"])

    def test_a_long_run_shows_progress_on_a_terminal(self) -> None:
        screen, terminal = pty.openpty()
        subprocess.run([GRIDPROOF, "--timeout=2", self.write("bomb.cl", macro_bomb())], cwd=self.folder,
                       stderr=terminal)
        os.close(terminal)
        with os.fdopen(screen, "rb", buffering=0) as output:
            self.assertIn(b"checking: 0 of 1 files", output.read(10000))

    def test_a_report_that_cannot_be_written_is_no_success(self) -> None:
        with open("/dev/full", "w") as full:
            run = subprocess.run([GRIDPROOF, *LAUNCH, self.write("k.cl", SAFE)], cwd=self.folder, stdout=full,
                                 stderr=PIPE, text=True)
        self.assertEqual(run.returncode, 11)
        self.assertIn("cannot write the report", run.stderr)
