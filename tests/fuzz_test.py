"""A quick seeded round of the fuzzer, and checks that it would notice a wrong verdict."""

import subprocess
import sys

from support import BUILD, ROOT, FolderTest

# Runs gridproof, and then edits each kernel's report.
LIAR = """#!{python}
import json, subprocess, sys
report = json.loads(subprocess.run([{gridproof!r}, *sys.argv[1:], *{flags!r}], capture_output=True).stdout)
for kernel in report["kernels"]:
    kernel.update({update})
print(json.dumps(report))
"""


class Fuzzer(FolderTest):
    def campaign(self, *words: str) -> "subprocess.CompletedProcess[str]":
        command = [sys.executable, str(ROOT / "fuzz/campaign.py"), "--seed=1", f"--out={self.folder}/failures", *words]
        return subprocess.run(command, capture_output=True, text=True)

    def programs(self, build: str) -> "subprocess.CompletedProcess[str]":
        command = [sys.executable, str(ROOT / "fuzz/programs.py"), "--seed=1", "--programs=25", "--timeout=60",
                   f"--out={self.folder}/failures", build]
        return subprocess.run(command, capture_output=True, text=True)

    def lie(self, update: str, flags: list[str]) -> str:
        text = LIAR.format(python=sys.executable, gridproof=str(BUILD / "gridproof"), flags=flags, update=update)
        (self.folder / self.write("gridproof", text)).chmod(0o755)
        return f"--build={self.folder}"

    def test_a_seeded_round_finds_nothing(self) -> None:
        run = self.campaign(f"--build={BUILD}", "--kernels=240", "--batch=10", "--variants=0.3", "--no-shrink")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"oclgrind +.*both clean, \d+ both see a fault")

    def test_conditions_and_launch_sites_hold(self) -> None:
        run = self.campaign(f"--build={BUILD}", "--kernels=90", "--batch=10", "--kinds", "conditions", "sites",
                            "--jobs=2", "--timeout=2", "--variants=0", "--no-shrink")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        for row in ("opencl conditions", "cuda conditions", "cuda sites"):
            self.assertRegex(run.stdout, rf"{row} +\d+ confirmed, .*\d+ proved under conditions")

    def test_whole_programs_hold(self) -> None:
        run = self.programs(f"--build={BUILD}")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout, r"contents, not seen +.*\d+ proved")
        self.assertRegex(run.stdout, r"scalars, seen +\d+ confirmed")

    def test_a_misread_program_is_caught(self) -> None:
        self.assertIn("false proof: ", self.programs(self.lie("", ["-Datoi(text)=1"])).stdout)

    def test_a_launch_that_no_run_makes_is_caught(self) -> None:
        self.assertIn("false alarm: ", self.programs(self.lie('verdict="defect"', [])).stdout)

    def test_a_condition_that_is_too_weak_is_caught(self) -> None:
        build = self.lie('safe_if=[text.replace(" >= ", " + 1 >= ") for text in kernel["safe_if"]]', [])
        run = self.campaign(build, "--kernels=20", "--kinds=conditions", "--timeout=2", "--no-shrink")
        self.assertIn("false proof: ", run.stdout, run.stderr)

    def test_a_size_limit_that_is_too_wide_is_caught(self) -> None:
        build = self.lie('assumptions=[text.replace("2^31", "2^32") for text in kernel["assumptions"]]', [])
        run = self.campaign(build, "--kernels=50", "--kinds=conditions", "--timeout=2", "--no-shrink")
        self.assertIn("false proof: ", run.stdout, run.stderr)

    def test_a_misread_launch_is_caught(self) -> None:
        build = self.lie("", ["-Ddim3(x,y)=dim3(1)"])
        run = self.campaign(build, "--kernels=25", "--kinds=sites", "--timeout=2", "--no-shrink")
        self.assertIn("false proof: ", run.stdout, run.stderr)

    def test_a_false_proof_is_caught_and_shrunk(self) -> None:
        build = self.lie('verdict="verified", findings=[]', [])
        sizes = []
        for flags in (("--no-shrink",), ()):
            run = self.campaign(build, "--kernels=1", "--kinds=planted", "--languages=opencl", "--variants=0", *flags)
            self.assertEqual(run.returncode, 1, run.stdout + run.stderr)
            text = (self.folder / "failures/false-proof-planted-1-0.cl").read_text()
            self.assertIn("// expect: defect", text)
            sizes.append(len(text))
        self.assertLess(sizes[1], sizes[0])

    def test_a_false_alarm_is_caught(self) -> None:
        build = self.lie("", ["-D__syncthreads()="])
        run = self.campaign(build, "--kernels=10", "--kinds=safe", "--languages=cuda", "--variants=0", "--no-shrink")
        self.assertEqual(run.returncode, 1, run.stdout + run.stderr)
        self.assertIn("false alarm: ", run.stdout)
