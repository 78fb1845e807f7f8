"""Files that earlier releases wrote, in tests/stored, still mean what they did."""

import shutil

from support import ROOT, FolderTest

LAUNCH = ("--blockDim=64", "--gridDim=2")


class FirstRelease(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(ROOT / "tests/stored/0.1.0", self.folder, dirs_exist_ok=True)

    def test_witnesses_replay(self) -> None:
        for report, element in [("rows.json", "view.data["), ("chosen.json", "out[0]"), ("mirror.json", "to[")]:
            run = self.gridproof("replay", report)
            self.assertEqual(run.status, 6, run.err)
            self.assertIn(element, run.out)

    def test_an_accepted_condition_holds(self) -> None:
        self.assertEqual(self.gridproof("--kernel=rows", *LAUNCH, "kernels.cu").status, 0)
        self.assertEqual(self.gridproof("--project=none", "--kernel=rows", *LAUNCH, "kernels.cu").status, 7)

    def test_a_baseline_waives_what_it_did(self) -> None:
        self.assertEqual(self.gridproof("--project=none", "--baseline=baseline.json", *LAUNCH, "kernels.cu").status, 0)


class SecondRelease(FolderTest):
    def test_witnesses_replay_though_more_of_the_host_code_is_read(self) -> None:
        shutil.copytree(ROOT / "tests/stored/0.1.1", self.folder, dirs_exist_ok=True)
        for report, element in [("sizes.json", "out["), ("strides.json", "keys[")]:
            run = self.gridproof("replay", report)
            self.assertEqual(run.status, 6, run.err)
            self.assertIn(element, run.out)


class ThirdRelease(FolderTest):
    def test_a_witness_of_threads_that_run_alone_replays(self) -> None:
        shutil.copytree(ROOT / "tests/stored/0.1.2", self.folder, dirs_exist_ok=True)
        run = self.gridproof("replay", "long.json")
        self.assertEqual(run.status, 6, run.err)
        self.assertIn("data race", run.out)


class FifthRelease(FolderTest):
    def test_a_witness_of_groups_that_take_turns_replays(self) -> None:
        shutil.copytree(ROOT / "tests/stored/0.1.4", self.folder, dirs_exist_ok=True)
        run = self.gridproof("replay", "turns.json")
        self.assertEqual(run.status, 6, run.err)
        self.assertIn("data race", run.out)
