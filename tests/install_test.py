"""What a user installs: the Debian package, any prefix, the man page and the completions."""

import os
import re
import subprocess
from pathlib import Path

from support import BUILD, GRIDPROOF, LAUNCH, LIMIT_S, RACY, ROOT, SAFE, FolderTest, Server

SOURCES = {
    "k.cl": SAFE,
    "k.cu": "__global__ void k(int *a) { a[blockIdx.x * blockDim.x + threadIdx.x] = threadIdx.x; }\n",
    "k.comp": """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer B { uint a[]; };
void main() { a[gl_GlobalInvocationID.x] = gl_LocalInvocationID.x; }
""",
}


def output_of(*words: str | Path, cwd: Path | None = None) -> str:
    run = subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=LIMIT_S)
    if run.returncode:
        raise AssertionError(f"{words[0]} exits with {run.returncode}\n{run.stdout}{run.stderr}")
    return run.stdout


class Installation(FolderTest):
    def install(self) -> Path:
        output_of("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        return (self.folder / "first").rename(self.folder / "moved here")

    def assert_works(self, prefix: Path) -> None:
        """The checkout cannot be taken away, so the installed data is marked, and the marks must show."""
        program, data = prefix / "bin/gridproof", prefix / "share/gridproof"
        self.assertEqual([path for path in prefix.rglob("*") if path.is_symlink()], [])
        for name, source in SOURCES.items():
            run = self.gridproof("--verbose", *LAUNCH, self.write(name, source), program=program)
            self.assertEqual(run.status, 0, run.err)
            self.assertNotIn(f"{ROOT}/headers", run.err)
            if name != "k.comp":
                self.assertIn(f"{data}/headers", run.err)
        self.assertEqual(self.gridproof(*LAUNCH, self.write("racy.cl", RACY), program=program).status, 6)
        self.assertIn(f"{data}/examples", self.gridproof("explain", "race", program=program).out)
        self.assertTrue(list(prefix.rglob("libgridproof-capture.so")))
        with (data / "web/index.html").open("a") as page:
            page.write("<!-- installed -->")
        with Server(program=program, folder=self.folder) as server:
            self.assertIn(b"<!-- installed -->", server.ask("GET", "/").body)
            self.assertEqual(server.check(SAFE).report["status"], 0)
        for name in ("bash-completion/completions/gridproof", "fish/vendor_completions.d/gridproof.fish",
                     "doc/gridproof/docs/tutorial.md"):
            self.assertTrue((prefix / "share" / name).stat().st_size)
        self.assertIn("static verifier", output_of("man", "-M", prefix / "share/man", "gridproof"))

    def test_any_prefix(self) -> None:
        prefix = self.install()
        self.assert_works(prefix)
        self.assertTrue((prefix / "share/zsh/site-functions/_gridproof").exists())

    def test_the_debian_package(self) -> None:
        output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "packed")
        (package,) = self.folder.glob("packed/gridproof_*.deb")
        needs = {need.split()[0] for need in output_of("dpkg-deb", "--field", package, "Depends").split(",")}
        self.assertLessEqual({"clang-22", "glslang-tools", "libz3-4", "libjs-codemirror", "libseccomp2"}, needs)
        output_of("dpkg-deb", "-x", package, self.folder / "root")
        self.assert_works(self.folder / "root/usr")
        self.assertTrue((self.folder / "root/usr/share/zsh/vendor-completions/_gridproof").exists())

    def test_the_server_refuses_to_start_if_its_canary_can_be_read(self) -> None:
        prefix = self.install()
        readable = prefix / "share/gridproof/headers"
        run = subprocess.run([prefix / "bin/gridproof", "serve", "--port=0"], capture_output=True, text=True,
                             env={**os.environ, "TMPDIR": str(readable)}, timeout=30)
        self.assertEqual((run.returncode, run.stdout), (1, ""))
        self.assertIn("could read the canary", run.stderr)
        self.assertEqual(list(readable.glob("gridproof-*")), [])


# What has been typed, and the one word that completes its last.
COMPLETIONS = [("expl", "explain"), ("explain div", "divergence"), ("--blockD", "--blockDim"), ("ker", "kernel.cl"),
               ("serve --po", "--port"), ("kernel.cl --po", "--pointer-bitwidth"), ("--format=j", "json"),
               ("run --language gl", "glsl"), ("advise --device=h", "h100")]

# Presses Tab in an interactive zsh, and then has it print the line.
ZSH_DRIVER = r"""
zmodload zsh/zpty
zpty shell TERM=dumb zsh -f
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D'
zpty -w shell 'gridproof() { print -r -- "<<"${@[-1]}">>" }'
for typed; do
    zpty -w shell "gridproof $typed"$'\t'
    zpty -r shell line '*<<[-a-z]*>>'
    print -r -- ${${line##*<<}%%>>*}
done
zpty -d shell
"""


class Generated(FolderTest):
    def generate(self, what: str, name: str) -> str:
        self.write("kernel.cl", SAFE)
        return self.write(name, self.gridproof(f"--generate={what}").out)

    def assert_completes(self, words: list[str]) -> None:
        self.assertEqual([word.rstrip("=").rpartition("=")[2] for word in words], [word for _, word in COMPLETIONS])

    def test_the_man_page_has_every_option(self) -> None:
        run = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", self.generate("man", "page.1")],
                             cwd=self.folder, capture_output=True, text=True, timeout=LIMIT_S)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        for command in ["verify", *re.findall(r"^  gridproof (\w+)", output_of(GRIDPROOF, "--help"), re.M)]:
            for option in re.findall(r"^  (-\S+)", output_of(GRIDPROOF, command, "--help"), re.M):
                self.assertIn(option, run.stdout)

    def test_bash(self) -> None:
        script = self.generate("bash", "script.bash")
        output_of("shellcheck", "--shell=bash", script, cwd=self.folder)
        driver = f'. {script}; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#; _gridproof; echo -n "${{COMPREPLY[*]}}"'
        self.assert_completes([output_of("bash", "-c", driver, "gridproof", *typed.replace("=", " = ").split(),
                                         cwd=self.folder) for typed, _ in COMPLETIONS])

    def test_zsh(self) -> None:
        self.generate("zsh", "_gridproof")
        lines = output_of("zsh", "-fc", ZSH_DRIVER, "zsh", *(typed for typed, _ in COMPLETIONS), cwd=self.folder)
        self.assert_completes(lines.split())

    def test_fish(self) -> None:
        driver = f"source {self.generate('fish', 'script.fish')}\n"
        driver += "".join(f"complete -C 'gridproof {typed}' | head -n 1 | cut -f 1\n" for typed, _ in COMPLETIONS)
        self.assert_completes(output_of("env", f"HOME={self.folder}", "fish", "-Nc", driver, cwd=self.folder).split())
