"""The manual and `gridproof explain` say what the program does."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from support import BUILD, LIMIT_S, ROOT, FolderTest

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def without_numbers(text: str) -> list[str]:
    return re.sub(r"\d+", "0", text).splitlines()


class Manual(FolderTest):
    def test_each_session_shows_what_its_commands_print(self) -> None:
        """`...` stands for lines left out. Numbers may differ, since any failing run will do as a witness."""
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build").symlink_to(BUILD)
        sessions = re.findall(r"^```console\n(.*?)^```", "".join(page.read_text() for page in PAGES), re.M | re.S)
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(sessions), re.M)
        self.assertGreater(len(steps), 5)
        for command, shown in steps:
            with self.subTest(command):
                run = subprocess.run(command, shell=True, cwd=self.folder, capture_output=True, text=True,
                                     env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}, timeout=LIMIT_S)
                self.assertEqual(run.stderr, "")
                printed = iter(without_numbers(run.stdout))  # each search goes on from the last, which checks the order
                for line in without_numbers(shown):
                    self.assertTrue(line.strip() == "..." or line in printed, f"{line}\nis not in\n{run.stdout}")

    def test_the_readme_lists_every_page(self) -> None:
        listed = re.findall(r"^\| \[.*?\]\((docs/[^)]*)\)", PAGES[0].read_text(), re.M)
        self.assertEqual(sorted(ROOT / name for name in listed), PAGES[1:])

    def test_each_link_leads_to_a_file(self) -> None:
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")


class Explain(FolderTest):
    def test_each_rule_has_a_kernel_that_breaks_it_and_a_fix_that_verifies(self) -> None:
        rules = self.gridproof("--checks=?").err.strip().partition("one of ")[2].split(", ")
        self.assertEqual([line.split()[0] for line in self.gridproof("explain").out.splitlines()], [*rules, "unknown"])
        for rule in rules:
            with self.subTest(rule):
                text = self.gridproof("explain", rule).out
                commands = [shlex.split(line) for line in re.findall(r"^    gridproof (.*)", text, re.M)]
                bug, fixed = (self.gridproof("--format=json", *words) for words in commands)
                self.assertEqual((bug.status, bug.finding["rule"], fixed.status), (6, rule, 0))
                self.assert_shows(text, *(Path(words[-1]).read_text().splitlines() for words in commands))

    def assert_shows(self, text: str, bug: list[str], fixed: list[str]) -> None:
        """The listing is the faulty file, and the change makes the fixed one of it."""
        listing, change = (re.findall(r"^  ([-+ ]) +(\d+) \| ?(.*)", part, re.M) for part in text.split("Its fix:"))
        lines = [line for _, _, line in listing]
        self.assertEqual(lines, bug)
        first = min(int(number) for mark, number, _ in change if mark != " ") - 1
        removed = sum(mark == "-" for mark, _, _ in change)
        lines[first:first + removed] = [line for mark, _, line in change if mark == "+"]
        self.assertEqual(lines, fixed)

    def test_mistakes(self) -> None:
        self.assert_refused(self.gridproof("explain", "races"), 1, "`races` is not one of race, divergence")
        self.assert_refused(self.gridproof("explain", "race", "null"), 1, "takes one rule")
