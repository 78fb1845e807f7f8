"""`gridproof capture`, on a real host program and PoCL."""

import json
import os
from typing import Any
from unittest import mock

from support import FolderTest, build_opencl_host


class Capture(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, OCL_ICD_VENDORS="pocl.icd",
                                          POCL_CACHE_DIR=str(self.folder / "pocl")))
        self.write("include/factor.h", "#define FACTOR 2\n")
        build_opencl_host(self.folder / "app")

    def verdicts(self, *launches: str) -> list[tuple[str, list[str]]]:
        run = self.gridproof("capture", "--", "./app", *launches)
        self.assertEqual((run.status, run.out), (0, "done\n"), run.err)
        report: Any = json.loads(self.gridproof("--format=json", "--json", "gridproof-capture/launches.json").out)
        self.assertEqual(report["errors"], [])
        return [(kernel["verdict"], sorted({finding["rule"] for finding in kernel["findings"]}))
                for kernel in report["kernels"]]

    def test_each_launch_gets_its_own_verdict(self) -> None:
        expected = {
            "scale": ("verified", []),
            "scale,any-group": ("verified", []),
            "scale,overrun": ("defect", ["bounds"]),
            "scale,read-only": ("defect", ["constant"]),
            "scale,write-only": ("defect", ["constant"]),
            "scale,in-place": ("verified", []),
            "shift": ("verified", []),
            "shift,in-place": ("defect", ["race"]),
            "stage": ("verified", []),
            "stage,any-group": ("defect", ["bounds"]),
        }
        self.assertEqual(dict(zip(expected, self.verdicts(*expected), strict=True)), expected)

    def test_launches_share_a_compile(self) -> None:
        self.verdicts("scale", "shift", "stage")
        run = self.gridproof("--verbose", "--format=json", "--json", "gridproof-capture/launches.json")
        self.assertEqual((len(run.report["kernels"]), run.err.count("clang -cc1")), (3, 1))

    def test_repeats_are_recorded_once(self) -> None:
        self.assertEqual(len(self.verdicts("scale", "scale")), 1)
        launch, = json.loads((self.folder / "gridproof-capture/launches.json").read_text())
        self.assertEqual((launch["global_size"], launch["local_size"]), ([128], [32]))
        self.assertEqual(launch["kernel_arguments"][1], {"type": "array", "size": 400, "flags": ["CL_MEM_READ_ONLY"]})
        self.assertEqual(launch["kernel_arguments"][2], {"type": "scalar", "value": "0x00000064"})

    def test_a_failed_capture_keeps_the_earlier_one(self) -> None:
        self.verdicts("scale")
        before = sorted(path.name for path in (self.folder / "gridproof-capture").iterdir())
        self.assert_refused(self.gridproof("capture", "--", "true"), 1, "no launch was recorded")
        self.assert_refused(self.gridproof("capture", "--", "./absent"), 1, "cannot run ./absent")
        self.assert_refused(self.gridproof("capture"), 1, "name a program")
        self.assertEqual(sorted(path.name for path in (self.folder / "gridproof-capture").iterdir()), before)

    def test_launches_before_a_failure_are_kept(self) -> None:
        run = self.gridproof("capture", "--output=out", "--", "./app", "scale", "absent")
        self.assertIn("ended with status 1", run.err)
        self.assertEqual(self.gridproof("--json", "out/launches.json").status, 0)
