"""Folders, builds, the project file, waivers and what CI uses."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

import sarif_om
import yaml

from support import BUILD, LAUNCH, RACY, ROOT, SAFE, FolderTest

ROWS = """__global__ void rows(float *out, int n, int ld)
{
    for (int j = threadIdx.x; j < n; j += blockDim.x)
        out[blockIdx.x * ld + j] = blockIdx.x;
}
"""
SCATTER = """__kernel void scatter(__global int *out, __global const int *index)
{
    out[index[get_global_id(0)]] = get_global_id(0);
}
"""
STEP = "__global__ void step(int *a) { a[threadIdx.x * STEP] = threadIdx.x; }\n"
ONE_BLOCK = ("--blockDim=64", "--gridDim=1")


class ProjectTest(FolderTest):
    def report(self, *words: str) -> Any:
        return json.loads(self.gridproof("--format=json", *words).out)

    def verdicts(self, *words: str) -> list[tuple[str, str]]:
        report = self.report(*words)
        self.assertEqual(report["errors"], [])
        return [(kernel["file"], kernel["verdict"]) for kernel in report["kernels"]]


class Folders(ProjectTest):
    def test_sources_are_found_in_order(self) -> None:
        for name in ("src/b.cl", "src/a/z.cl", "src/.hidden/k.cl", "src/CMakeFiles/k.cl", "src/notes.txt"):
            self.write(name, SAFE)
        self.write("src/host.cu", "int main() {}\n")
        (self.folder / "src/loop").symlink_to(".")
        self.assertEqual(self.verdicts("src/"), [("src/a/z.cl", "verified"), ("src/b.cl", "verified")])

    def test_finding_nothing_is_an_error(self) -> None:
        self.write("empty/notes.txt", "")
        self.write("host/main.cu", "int main() {}\n")
        self.assert_refused(self.gridproof("empty"), 1, "no kernel found")
        self.assert_refused(self.gridproof("host"), 1, "no kernel found")
        self.assertEqual(self.gridproof("--if-any", "empty", "host/main.cu").status, 0)

    def test_excludes(self) -> None:
        for name in ("k.cl", "vendor/x/k.cl", "lib/vendor/k.cl", "lib/k_test.cl", "old/k.cl", "lib/old/k.cl"):
            self.write(name, SAFE)
        self.write("gridproof.ini", "[project]\nexclude = vendor/\nexclude = *_test.cl\nexclude = ./old\n")
        self.assertEqual([file for file, _ in self.verdicts(".")], ["k.cl", "lib/old/k.cl"])
        self.assertEqual(len(self.verdicts("old/k.cl")), 1)
        self.assertEqual(self.verdicts("--if-any", "old/k.cl"), [])

    def test_shards_cover_everything_once(self) -> None:
        names = [self.write(f"k{number}.cl", SAFE) for number in range(3)]
        shards = [self.verdicts(f"--shard={number}/4", ".") for number in (1, 2, 3, 4)]
        self.assertEqual([file for shard in shards for file, _ in shard], names)
        for shard in ("0/2", "3/2", "1", "1/0", "a/b"):
            self.assert_refused(self.gridproof(f"--shard={shard}", "."), 1, "expected I/N")

    def test_one_text_report_for_each_source_kernel(self) -> None:
        self.write("k.cu", "template <int STEP>\n" + STEP +
                   "".join(f"template __global__ void step<{step}>(int *);\n" for step in (1, 0, 2)))
        out = self.gridproof(*ONE_BLOCK, "k.cu").out
        self.assertEqual((out.count("\ndefect: "), out.count("verified: `step<1>`, `step<2>`")), (1, 1), out)
        self.assertNotIn("\nverified", out)


class Builds(ProjectTest):
    def database(self, *entries: dict[str, Any]) -> None:
        self.write("build/compile_commands.json",
                   json.dumps([{"directory": str(self.folder / "build"), **entry} for entry in entries]))

    def test_nvcc_commands_are_translated_and_not_run(self) -> None:
        self.write("my include/step.h", "#define STEP (A * B * C)\n")
        self.write("src/k.cu", '#include "step.h"\n#if __CUDA_ARCH__ != 860\n#error\n#endif\n' + STEP)
        self.write("build/includes.rsp", '-I"../my include"')
        self.write("build/nvcc", "#!/bin/sh\ntouch ran\n")
        (self.folder / "build/nvcc").chmod(0o755)
        command = ("./nvcc -forward-unknown-to-host-compiler -DA=1,B=1 --options-file includes.rsp -Xcompiler "
                   "-fPIC,-DC={} --generate-code=arch=compute_86,code=[compute_86,sm_86] -Xptxas -v -x cu -c "
                   "../src/k.cu -o k.o")
        self.database(*({"file": "../src/k.cu", "command": command.format(factor)} for factor in (1, 1, 0)),
                      {"file": "../main.cpp", "command": "c++ @missing.rsp -c ../main.cpp"})
        self.assertEqual(self.verdicts(*ONE_BLOCK, "-p", "build"), [("src/k.cu", "verified"), ("src/k.cu", "defect")])
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_operands_select(self) -> None:
        self.database(*({"file": f"../{self.write(name, STEP)}", "arguments": ["nvcc", "-x", "cu", "-D", "STEP=1"]}
                        for name in ("a/k.cpp", "ab/k.cu")))
        self.assertEqual(self.verdicts(*ONE_BLOCK, "-p", "build", "a"), [("a/k.cpp", "verified")])
        self.assert_refused(self.gridproof("-p", "build", "c.cu"), 1, "no CUDA command for c.cu")

    def test_bad_databases(self) -> None:
        self.assert_refused(self.gridproof("-p", "."), 1, "CMAKE_EXPORT_COMPILE_COMMANDS")
        self.write("build/loop.rsp", "-optf loop.rsp")
        for command, message in [("nvcc -optf loop.rsp", "includes itself"), ("nvcc -optf none.rsp", "cannot read"),
                                 ("nvcc -I", "-I needs a value"), ("", "expected a `file`")]:
            self.database({"file": "k.cu", "command": command})
            self.assert_refused(self.gridproof("-p", "build"), 1, message)
        self.write("build/compile_commands.json", "[{")
        self.assert_refused(self.gridproof("-p", "build"), 1, "not valid JSON")


class ProjectFile(ProjectTest):
    def test_flags_and_launch(self) -> None:
        self.write("p/include/step.h", "#define STEP FACTOR\n")
        self.write("p/src/k.cu", '#include "step.h"\n' + STEP)
        text = ("\ufeff; a comment\n[project]\n  version = 1\n  flags = -Iinclude ; another\n"
                "[files src]\nflags = -DFACTOR=1\n[kernel step]\nblockDim = 64\ngridDim = 1\narrays = a=256")
        self.write("p/gridproof.ini", text.replace("\n", "\r\n"))
        self.assertEqual(self.gridproof("p/src/k.cu").status, 0)
        self.assertEqual(self.gridproof("--blockDim=65", "p/src/k.cu").status, 6)
        self.assertEqual(self.gridproof("--project=none", "p/src/k.cu").status, 2)

    def test_a_long_section_name_is_not_cut(self) -> None:
        name = "k" * 70
        self.write("k.cu", ROWS.replace("rows", name + "a") + ROWS.replace("rows", name + "b"))
        self.write("gridproof.ini", f"[kernel {name}b]\nrequires = ld >= n\n")
        self.assertEqual([verdict for _, verdict in self.verdicts("k.cu")], ["conditional", "verified"])

    def test_mistakes_name_their_line(self) -> None:
        self.write("k.cu", ROWS)
        for text, message in [
            ("[project]\n\nflag = -DX", ":3: unknown key `flag`"),
            ("flags = -DX", ":1: `flags` must come after a section"),
            ("[projcet]", ":1: expected [project]"),
            ("[kernel]", ":1: expected [project]"),
            ("[project]\nversion = 2", ":2: this gridproof reads version 1"),
            ("[project]\nflags", ":2: expected `key = value`"),
            ("[project]\nflags = -fplugin=x.so", ":2: `-fplugin=x.so` is not among"),
            ("[project]\nflags = -D" + "X" * 200, ":2: the line is longer than 197 bytes"),
            ("[kernel other]\nblockDim = 0", ":2: blockDim = 0: "),
            ("[kernel rows]\nargs = m=1", "no scalar argument `m`"),
            ("[kernel rows]\nrequires = n > 0\nrequires = lda >= n", ":3: requires = lda >= n: for `rows`, `lda` is"),
            ("[kernel rows]\nrequires = ld >=", "expected a name or a number at its end"),
            ("[kernel rows]\nrequires = ld = n", "expected an operator at `= n`"),
            ("[kernel rows]\nrequires = n / 0", "divides by zero"),
            ("[kernel rows]\nrequires = " + "(" * 100, "nested too deeply"),
            ("[kernel rows]\nrequires = n > 0\nrequires = n < 0", "cannot hold"),
        ]:
            with self.subTest(text):
                self.write("gridproof.ini", text)
                self.assert_refused(self.gridproof("k.cu"), 1, message)
        self.write("gridproof.ini", "[project]\n".encode("utf-16"))
        self.assert_refused(self.gridproof("k.cu"), 1, "save it as UTF-8")

    def test_preconditions_mean_what_they_say(self) -> None:
        self.write("k.cu", "__global__ void k(int n, unsigned m) { assert(CLAIM); }\n")
        for precondition, claim, status in [
            ("n % 32 == 0 && n > 0", "n >= 32", 0),
            ("n == 1 + 2 * 3 - (8 >> 2)", "n == 5", 0),
            ("n == -4 || !(n != 6)", "n == 6", 6),
            ("n == (m > 4 ? 1 : 2)", "n == 1 || m <= 4", 0),
            ("n < m && m == 0", "n < 0", 0),
            ("n + 1 > 2147483647", "n == 2147483647", 0),
            ("m is a power of two", "m != 48 && m != 0", 0),
            ("m is a power of two", "m != 0x80000000", 6),
            ("blockDim.x <= 256", "threadIdx.x < 256", 0),
            ("get_local_size(0) == 64", "threadIdx.x < 63", 6),
        ]:
            with self.subTest(precondition):
                self.write("gridproof.ini", f"[kernel k]\nrequires = {precondition}\n")
                launch = () if "threadIdx" in claim else ONE_BLOCK
                self.assertEqual(self.gridproof(f"-DCLAIM={claim}", *launch, "k.cu").status, status)

    def test_witnesses_respect_stated_contents(self) -> None:
        self.write("k.cl", "__kernel void k(__global const int *x) { int v = x[get_global_id(0)];\n"
                           "__assert((int)(v * 1.0f) >= 20); }\n")
        self.write("gridproof.ini", "[kernel k]\nrequires = the values loaded from x are at least 20\n"
                                    "requires = the values loaded from x are at most 30\n")
        self.assertEqual(self.report(*LAUNCH, "k.cl")["kernels"][0]["findings"], [])


class Accepting(ProjectTest):
    def test_conditions_become_preconditions(self) -> None:
        self.write("gridproof.ini", "; ours\n[project]")
        for name, file, source in [("rows", "src/k.cu", ROWS), ("scatter", "k[1].cl", SCATTER)]:
            self.write(file, source)
            conditions = self.report(file)["kernels"][0]["safe_if"]
            self.assertEqual(self.gridproof(file).status, 7)
            self.assertEqual(self.gridproof("--accept", name, file).status, 0)
            kernel, = self.report(file)["kernels"]
            self.assertEqual(kernel["verdict"], "verified")
            self.assertLessEqual(set(conditions), set(kernel["assumptions"]))
        self.assertTrue((self.folder / "gridproof.ini").read_text().startswith("; ours\n[project]\n\n[kernel rows]\n"))
        self.write("other.cu", ROWS)
        self.assertEqual(self.gridproof("other.cu").status, 7)

    def test_fast_division_is_accepted_and_witnesses_honour_it(self) -> None:
        source = ("__global__ void k(int *out, uint3 by)\n{\n"
                  "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "    unsigned row = (__umulhi(i, by.x) + i) >> by.y;\n"
                  "    out[INDEX] = i;\n}\n")
        self.write("k.cu", source.replace("INDEX", "row * (by.z + 1) + (i - row * by.z)"))
        self.write("gridproof.ini", "[kernel k]\nrequires = each multiplier and shift divides: (by.x, by.y) by by.z\n")
        self.assertEqual(self.gridproof("k.cu").status, 0)
        self.write("k.cu", source.replace("INDEX", "row * by.z"))
        witness = self.report(*ONE_BLOCK, "--kernel-args=k,by.z=7", "k.cu")["kernels"][0]["findings"][0]["witness"]
        values = {argument["name"]: argument["value"] for argument in witness["arguments"]}
        self.assertEqual((values["by.x"], values["by.y"]), (str(2**32 // 7 + 1), "3"))
        self.write("gridproof.ini", "[kernel k]\nrequires = each multiplier and shift divides: (a, b) by c\n")
        self.assert_refused(self.gridproof("k.cu"), 1, "the list lacks `(by.x, by.y) by by.z`")

    def test_strides_and_loaded_indices_are_accepted(self) -> None:
        source = ("__global__ void k(char *out, const int *rows, int height, size_t row, size_t plane)\n{\n"
                  "    ((int *)(out + rows[blockIdx.x] * row + blockIdx.y * plane))"
                  "[COLUMN] = blockIdx.x + blockIdx.y;\n}\n")
        self.write("k.cu", source.replace("COLUMN", "threadIdx.x"))
        self.gridproof("--accept=k", "k.cu")
        proved = self.gridproof("k.cu")
        self.assertEqual(proved.status, 0, proved.out)
        self.assertIn("the strides of out do not overlap: row, plane", proved.out)
        self.write("k.cu", source.replace("COLUMN] = ", "threadIdx.x / 2] = threadIdx.x + "))
        self.assertIn("a run cannot tell whether strides overlap", self.gridproof("k.cu").out)
        self.write("gridproof.ini", "[kernel k]\nrequires = the strides of out do not overlap: rows\n")
        self.assert_refused(self.gridproof("k.cu"), 1, "the name of an integer parameter")
        self.write("k.cu", "__global__ void k(const int *picks, int n) { __assert(picks[threadIdx.x] < n + SLACK); }\n")
        self.write("gridproof.ini", "[kernel k]\nrequires = the values loaded from picks are below n\n"
                                    "requires = n > 0\n")
        self.assertEqual(self.gridproof("-DSLACK=0", *ONE_BLOCK, "k.cu").status, 0)
        self.assertNotEqual(self.gridproof("-DSLACK=-1", *ONE_BLOCK, "k.cu").status, 0)

    def test_instantiations_learn_from_each_other_but_keep_their_own_verdicts(self) -> None:
        self.write("k.cu", "template <class T, int SHARE> __global__ void k(char *out, int n0, int n1,"
                           " long s0, long s1, long s2)\n{\n"
                           "    long i = ((long)blockIdx.x * blockDim.x + threadIdx.x) / SHARE;\n"
                           "    long z = i / ((long)n0 * n1), y = (i - z * n0 * n1) / n0;\n"
                           "    long x = i - z * n0 * n1 - y * n0;\n"
                           "    *(T *)(out + x * s0 + y * s1 + z * s2) = threadIdx.x;\n}\n")
        words = [f"--instantiate=k<{arguments}>" for arguments in ("int, 1", "short, 1", "int, 2", "long, 1")]
        reports = [self.report(jobs, *words, "k.cu")["kernels"] for jobs in ("-j1", "-j4")]
        self.assertEqual(reports[0], reports[1])
        proved = {kernel["instance"] for kernel in reports[0] if kernel["verdict"] == "conditional"}
        self.assertEqual(proved, {"k<int, 1>", "k<short, 1>", "k<long, 1>"})

    def test_a_launch_that_breaks_one_is_a_defect_that_replays(self) -> None:
        self.write("k.cu", ROWS)
        self.gridproof("--accept=rows", "k.cu")
        for pitch, status in [(100, 0), (99, 6)]:
            self.write("k.cu", ROWS + f"void run(float *out) {{ rows<<<4, 32>>>(out, 100, {pitch}); }}\n")
            run = self.gridproof("--format=json", "k.cu")
            self.assertEqual(run.status, status, run.out)
        self.assertIn("precondition `ld >= n`", self.gridproof("replay", "-", stdin=run.out).out)

    def test_refusals_write_nothing(self) -> None:
        for name, source in [("a.cu", ROWS), ("b.cu", ROWS), ("safe.cl", SAFE), ("racy.cl", RACY)]:
            self.write(name, source)
        for words, message in [(["--accept=*", "a.cu"], "one kernel by its name"),
                               (["--accept=rows", "a.cu", "b.cu"], "names kernels at both"),
                               (["--accept=fill", "safe.cl"], "it is verified"),
                               (["--accept=shift", *LAUNCH, "racy.cl"], "it has a defect"),
                               (["--accept=absent", "a.cu"], "no such kernel")]:
            run = self.gridproof(*words)
            self.assertEqual(run.status, 1)
            self.assertIn(message, run.err)
        self.assertFalse((self.folder / "gridproof.ini").exists())


class Waivers(ProjectTest):
    def test_a_comment_waives_but_does_not_prove(self) -> None:
        for old, new, status in [
            ("= t;", "= t; // gridproof-ignore(race): lock-step", 0),
            ("    out[", "    /* gridproof-ignore(race): lock-step */\n    out[", 0),
            ("= t;", "= t; // gridproof-ignore(bounds): another rule", 6),
            ("(0);", "(0); // gridproof-ignore(race): another line", 6),
            ("= t;", "= t; // gridproof-ignore(race):", 1),
            ("= t;", "= t; // gridproof-ignore(rase): misspelt", 1),
        ]:
            with self.subTest(new):
                self.write("k.cl", RACY.replace(old, new))
                report = self.report(*LAUNCH, "--checks=race", "k.cl")
                self.assertEqual((report["status"], report["kernels"][0]["verdict"]), (status, "defect"))
                if status == 0:
                    self.assertEqual(self.gridproof(*LAUNCH, "--checks=race", "k.cl").out,
                                     "waived: `shift` (k.cl:1) is not verified (defect): lock-step\n")

    def test_an_unknown_verdict_can_be_waived(self) -> None:
        self.write("k.cl", "void other(__global int *);\n// gridproof-ignore(unknown): reviewed\n"
                           "__kernel void k(__global int *a) { other(a); }\n")
        report = self.report("k.cl")
        self.assertEqual((report["status"], report["kernels"][0]["verdict"]), (0, "unknown"))

    def test_a_baseline_survives_moved_lines_but_not_new_faults(self) -> None:
        self.write("src/k.cl", RACY)
        self.assertEqual(self.gridproof(*LAUNCH, "--write-baseline=known.json", "src").status, 0)
        for source, status in [("// moved\n\n" + RACY.replace("    ", "\t"), 0),
                               (RACY.replace("}", "    out[0] = t;\n}"), 6),
                               (RACY.replace("}", "    out[get_global_id(0)] = tile[63 - t];\n}"), 6),
                               (RACY + RACY.replace("shift", "copy"), 6)]:
            self.write("src/k.cl", source)
            self.assertEqual(self.gridproof(*LAUNCH, "--baseline=known.json", str(self.folder / "src")).status, status)

    def test_a_baseline_does_not_hide_a_worse_verdict(self) -> None:
        self.write("k.cu", ROWS)
        self.gridproof("--write-baseline=known.json", "k.cu")
        self.assertEqual(self.gridproof("--baseline=known.json", "k.cu").status, 0)
        self.write("k.cu", ROWS + "void run(float *out) { rows<<<4, 32>>>(out, 100, 99); }\n")
        self.assertEqual(self.gridproof("--baseline=known.json", "k.cu").status, 6)

    def test_bad_baselines(self) -> None:
        self.write("k.cl", RACY)
        self.assert_refused(self.gridproof("--baseline=known.json", "k.cl"), 1, "cannot read known.json")
        self.write("known.json", '{"version": 2, "baseline": []}')
        self.assert_refused(self.gridproof("--baseline=known.json", "k.cl"), 1, "not a baseline of version 1")
        self.write("broken.cl", "kernel void k(")
        self.assertEqual(self.gridproof("--write-baseline=known.json", ".").status, 2)
        self.assertIn('"version": 2', (self.folder / "known.json").read_text())


# The class of each member that is not named after it.
SARIF_CLASSES = {"driver": "ToolComponent", "rules": "ReportingDescriptor", "relatedLocations": "Location",
                 "toolExecutionNotifications": "Notification", "defaultConfiguration": "ReportingConfiguration",
                 **dict.fromkeys(("shortDescription", "fullDescription", "help"), "MultiformatMessageString")}
SARIF_MAPS = ("properties", "partialFingerprints", "originalUriBaseIds")


def as_sarif_object(kind: str, value: Any) -> Any:
    """Builds it from the classes that are generated from SARIF's schema, which refuse unknown and missing members."""
    if isinstance(value, list):
        return [as_sarif_object(kind, item) for item in value]
    if not isinstance(value, dict):
        return value
    model = getattr(sarif_om, kind)
    names = {field.metadata["schema_property_name"]: field.name for field in model.__attrs_attrs__}
    return model(**{names[key]: member if key in SARIF_MAPS else
                    as_sarif_object(SARIF_CLASSES.get(key, key[0].upper() + key[1:].removesuffix("s")), member)
                    for key, member in value.items()})


class Sarif(ProjectTest):
    def log(self) -> Any:
        self.write("my src/racy #1.cl", RACY)
        self.write("waived.cl", RACY.replace("= t;", "= t; // gridproof-ignore(race): lock-step"))
        self.write("unknown.cl", "void other(__global int *);\n__kernel void k(__global int *a) { other(a); }\n")
        self.write("broken.cl", "kernel void k(")
        self.write("safe.cl", SAFE)
        return json.loads(self.gridproof("--format=sarif", "--checks=race", *LAUNCH, ".").out)

    def test_results(self) -> None:
        run, = self.log()["runs"]
        racy, unknown, waived = run["results"]
        self.assertEqual([(result["ruleId"], result["level"]) for result in run["results"]],
                         [("race", "error"), ("unknown", "note"), ("race", "error")])
        places = [place["physicalLocation"] for place in racy["locations"] + racy["relatedLocations"]]
        self.assertEqual({place["artifactLocation"]["uri"] for place in places}, {"my%20src/racy%20%231.cl"})
        self.assertEqual({place["region"]["startLine"] for place in places}, {5, 6})
        self.assertEqual(run["tool"]["driver"]["rules"][unknown["ruleIndex"]]["id"], "unknown")
        self.assertEqual(waived["suppressions"], [{"kind": "inSource", "justification": "lock-step"}])
        self.assertFalse(run["invocations"][0]["executionSuccessful"])

    def test_members_are_those_of_the_object_model(self) -> None:
        self.assertEqual(len(as_sarif_object("SarifLog", self.log()).runs[0].results), 3)

    @unittest.skipUnless(os.environ.get("SARIF_SCHEMA"), "set SARIF_SCHEMA to OASIS's sarif-schema-2.1.0.json")
    def test_schema(self) -> None:
        self.write("log.sarif", json.dumps(self.log()))
        subprocess.run(["/usr/bin/jsonschema", "-i", self.folder / "log.sarif", Path(os.environ["SARIF_SCHEMA"])],
                       check=True)


class Cache(ProjectTest):
    def check(self, *words: str) -> tuple[str, bool]:
        kernel, = self.report("--cache=deep/cache", "-Inear", "-Ifar", *words, "k.cu")["kernels"]
        return kernel["verdict"], kernel.get("cached", False)

    def test_whatever_changes_the_answer_misses(self) -> None:
        self.write("far/step.h", "#define STEP 1\n")
        source = ('#include "step.h"\n' + STEP +
                  "#ifndef __CUDA_ARCH__\n#include <grid.h>\nvoid run(int *a) { step<<<GRID, 64>>>(a); }\n#endif\n")
        self.write("k.cu", source)
        for file, text, flags, verdict in [
            ("far/grid.h", "#define GRID 1\n", "", "verified"),
            ("far/grid.h", "#define GRID 2\n", "--no-benign-tolerance", "defect"),
            ("far/grid.h", "#define GRID 1\n", "--no-benign-tolerance", "verified"),
            ("near/step.h", "#define STEP 0\n", "", "defect"),
            ("k.cu", source.replace("; }\n", "; } // quoted\n", 1), "", "defect"),
            ("gridproof.ini", "[kernel step]\nblockDim = 1\ngridDim = 1\n", "", "verified"),
        ]:
            self.write(file, text)
            words = flags.split()
            self.assertEqual([self.check(*words), self.check(*words, "-j1")], [(verdict, False), (verdict, True)], text)

    def test_a_header_that_only_a_later_library_reads_counts(self) -> None:
        self.write("k.cl", '#if __OPENCL_C_VERSION__ >= 200\n#include "step.h"\n#endif\n'
                           "kernel void k(global int *a) { a[get_global_id(0) * STEP] = get_global_id(0); }\n")
        for step, verdict in ((1, "verified"), (0, "defect")):
            self.write("step.h", f"#define STEP {step}\n")
            for is_cached in (False, True):
                kernel, = self.report("--cache=cache", *LAUNCH, "k.cl")["kernels"]
                self.assertEqual((kernel["verdict"], kernel.get("cached", False)), (verdict, is_cached))

    def test_a_hit_only_preprocesses_once(self) -> None:
        self.write("k.cu", STEP.replace("STEP", "1"))
        for _ in range(2):
            run = self.gridproof("--cache=cache", "--verbose", *ONE_BLOCK, "k.cu")
        self.assertEqual([" -E " in line for line in run.err.splitlines()], [True])

    def test_a_damaged_entry_is_ignored(self) -> None:
        self.write("k.cu", STEP.replace("STEP", "0"))
        self.check(*ONE_BLOCK)
        entry, = (self.folder / "deep/cache").iterdir()
        whole = entry.read_text()
        for damaged in ("", whole[:100], "[]", whole.replace('"defect"', '"verified"')):
            entry.write_text(damaged)
            self.assertEqual(self.check(*ONE_BLOCK), ("defect", False))
        self.assertEqual(self.check(*ONE_BLOCK), ("defect", True))
        self.assert_refused(self.gridproof("--cache=k.cu", "k.cu"), 1, "cannot use k.cu as a cache")


class Members(ProjectTest):
    def test_a_baseline_that_has_only_a_members_offset_holds(self) -> None:
        self.write("k.cu", "#include <vector>\nstruct View { float *data; View(float *d) : data(d) {} };\n"
                           "__global__ void k(View v) { v.data[0] = threadIdx.x; }\n")
        self.gridproof("--write-baseline=known.json", *ONE_BLOCK, "k.cu")
        named = (self.folder / "known.json").read_text()
        self.assertIn('"object": "v.data"', named)
        for name, status in (("v+0", 0), ("w+0", 6), ("v.other", 6)):
            self.write("known.json", named.replace('"v.data"', f'"{name}"'))
            self.assertEqual(self.gridproof("--baseline=known.json", *ONE_BLOCK, "k.cu").status, status, name)


class Advice(ProjectTest):
    def test_a_folder_may_hold_files_without_kernels(self) -> None:
        self.write("host.cu", "int calls;\n")
        self.assert_refused(self.gridproof("advise", *LAUNCH, "."), 1, "no kernel found")
        self.write("safe.cl", SAFE)
        run = self.gridproof("advise", "--format=json", *LAUNCH, ".")
        self.assertEqual((run.status, [kernel["name"] for kernel in run.report["kernels"]]), (0, ["fill"]))


class Workflow(ProjectTest):
    def run_steps(self) -> tuple[list[int], str]:
        """The named steps, as a runner starts them in a container."""
        steps = yaml.safe_load((ROOT / "integrations/github-workflow.yml").read_text())["jobs"]["verify"]["steps"]
        runs = [subprocess.run(["sh", "-ec", step["run"]], cwd=self.folder, capture_output=True, text=True)
                for step in steps if "name" in step]
        return [run.returncode for run in runs], runs[-1].stdout

    def test_only_what_is_new_fails_and_is_uploaded(self) -> None:
        (self.folder / ".gridproof/tool").mkdir(parents=True)
        (self.folder / ".gridproof/tool/build").symlink_to(BUILD)
        self.write("gridproof.ini", "[kernel shift]\nlocal_size = 64\nnum_groups = 2\n")
        self.write("old.cl", RACY)
        self.assertIn("--write-baseline", self.gridproof(".").err)
        self.gridproof("--write-baseline=gridproof-baseline.json", ".")
        self.assertEqual(self.run_steps(), ([0, 0], ""))
        self.write("new.cl", RACY)
        statuses, listing = self.run_steps()
        self.assertEqual(statuses, [6, 0])
        self.assertRegex(listing, r"^new.cl:\d: data race")
        self.assertNotIn("old.cl", (self.folder / "gridproof.sarif").read_text())


class Hook(FolderTest):
    def git(self, *words: str) -> int:
        environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words],
                              cwd=self.folder, env=environment, capture_output=True).returncode

    def test_it_checks_what_is_staged(self) -> None:
        self.git("init")
        shutil.copy(ROOT / "integrations/pre-commit", self.folder / ".git/hooks")
        for staged, unstaged, status in [(RACY, SAFE, 1), (SAFE, RACY, 0)]:
            self.git("add", self.write("a kernel.cl", staged))
            self.write("a kernel.cl", unstaged)
            self.assertEqual(self.git("commit", "-m", "kernel"), status)
