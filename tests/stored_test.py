"""Files that earlier releases wrote, in tests/stored, still mean what they did."""

import shutil

from support import ROOT, FolderTest

LAUNCH = ("--blockDim=64", "--gridDim=2")


class StoredTest(FolderTest):
    def restore(self, release: str) -> None:
        shutil.copytree(ROOT / "tests/stored" / release, self.folder, dirs_exist_ok=True)

    def assert_replays(self, report: str, text: str) -> None:
        run = self.gridproof("replay", report)
        self.assertEqual(run.status, 6, run.err)
        self.assertIn(text, run.out)


class FirstRelease(StoredTest):
    def setUp(self) -> None:
        super().setUp()
        self.restore("0.1.0")

    def test_witnesses_replay(self) -> None:
        for report, element in [("rows.json", "view.data["), ("chosen.json", "out[0]"), ("mirror.json", "to[")]:
            self.assert_replays(report, element)

    def test_an_accepted_condition_holds(self) -> None:
        self.assertEqual(self.gridproof("--kernel=rows", *LAUNCH, "kernels.cu").status, 0)
        self.assertEqual(self.gridproof("--project=none", "--kernel=rows", *LAUNCH, "kernels.cu").status, 7)

    def test_a_baseline_waives_what_it_did(self) -> None:
        self.assertEqual(self.gridproof("--project=none", "--baseline=baseline.json", *LAUNCH, "kernels.cu").status, 0)


class LaterReleases(StoredTest):
    def test_witnesses_replay_though_more_of_the_host_code_is_read(self) -> None:
        self.restore("0.1.1")
        self.assert_replays("sizes.json", "out[")
        self.assert_replays("strides.json", "keys[")

    def test_a_witness_of_threads_that_run_alone_replays(self) -> None:
        self.restore("0.1.2")
        self.assert_replays("long.json", "data race")

    def test_a_witness_of_groups_that_take_turns_replays(self) -> None:
        self.restore("0.1.4")
        self.assert_replays("turns.json", "data race")
