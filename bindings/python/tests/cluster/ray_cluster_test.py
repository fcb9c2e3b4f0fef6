"""weft.ray on two nodes gives the rows of one process. Run it with ray_check.sh."""

import contextlib
import json
import os
import signal
import socket
import sys
import tempfile
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("Ray reaches out to the network. Run this with ray_check.sh, which prevents that.")

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import ray
import weft
import weft.ray
from frames_test import video
from ray.cluster_utils import Cluster
from ray_stage_test import hand_bundle, moving_hand
from weft import _columns

OUTPUTS = ["landmarks", "handedness"]
ONE_ON_EACH_NODE = {"actors": 2, "resources": {"seat": 1}}


def watched(kind, method, notes):
    """A subclass that notes the process and node of each frame, and once dies within a video."""

    def process(self, pixels, time=None):
        node = ray.get_runtime_context().get_node_id()
        Path(notes, f"{node} {os.getpid()} {self.__dict__.setdefault('id', uuid.uuid4())}").touch()
        if time:
            with contextlib.suppress(FileExistsError):
                Path(notes, "killed").touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return getattr(kind, method)(self, pixels, time)

    return type(kind.__name__, (kind,), {method: process})


def by_file(rows):
    """Keeps the order in which each file's rows came."""
    return sorted(rows, key=lambda row: row["path"])


class ClusterTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        os.chdir(folder.name)
        cls.bundle = Path(hand_bundle("hands.task")).read_bytes()
        for left in 0, 60, 120, 180:
            frames = moving_hand(range(left, left + 18, 3))
            frames[0].save(f"{left}.jpg")
            video("-movflags", "faststart", f"{left}.mp4", frames=np.array(frames))
        frames[0].crop((0, 0, 99, 99)).save("nobody.jpg")
        Path("bad.jpg").write_text("Not a picture.")
        Path("bad.mp4").write_bytes(Path("0.mp4").read_bytes()[:-20])
        cls.pictures = sorted(map(str, Path.cwd().glob("*.jpg")))
        cls.videos = sorted(map(str, Path.cwd().glob("*.mp4")))

        with cls().assertRaisesRegex(weft.Error, "call ray.init"):
            weft.ray.run(print, cls.pictures, outputs=OUTPUTS)
        assert not ray.is_initialized()

        cls.cluster = Cluster()
        cls.addClassCleanup(cls.cluster.shutdown)
        for _ in range(2):
            cls.add_node("seat")
        ray.init(address=cls.cluster.address, _node_ip_address="127.0.0.1")
        cls.addClassCleanup(ray.shutdown)
        ray.data.DataContext.get_current().enable_progress_bars = False

    @classmethod
    def add_node(cls, resource):
        return cls.cluster.add_node(
            node_ip_address="127.0.0.1",
            num_cpus=2,
            resources={resource: 1},
            include_dashboard=False,
            object_store_memory=200 << 20,
        )

    def in_one_process(self, make, files):
        rows = []
        for file in files:  # Each has a graph of its own, so no state can pass.
            with weft.ray.Stage(make, outputs=OUTPUTS) as stage:
                rows += stage.rows(file)
        self.assertEqual({Path(row["path"]).stem for row in rows if row["error"]}, {"bad"})
        self.assertGreaterEqual(sum(bool(row["landmarks"]) for row in rows), len(rows) - 3)
        return _columns.table_of(rows, _columns.schema_for(OUTPUTS), pa.table({})).to_pylist()

    def check_with_a_kill(self, kind, method, *arguments, **options):
        """Returns how many processes took part, and how many graphs or tasks."""
        files = sorted(self.pictures + self.videos)
        notes = tempfile.mkdtemp(dir=Path.cwd())
        expected = self.in_one_process(lambda: kind(*arguments, **options), files)
        # A block's picture comes before its video, and its row has left the actor by the kill.
        ray.data.DataContext.get_current().target_max_block_size = 1
        rows = weft.ray.run(
            lambda: watched(kind, method, notes)(*arguments, **options),
            ray.data.from_items([{"path": file} for file in files], override_num_blocks=5),
            outputs=OUTPUTS,
            **ONE_ON_EACH_NODE,
        )
        self.assertEqual(by_file(rows.take_all()), expected)
        os.remove(Path(notes, "killed"))
        nodes, processes, runners = map(set, zip(*map(str.split, os.listdir(notes)), strict=True))
        self.assertEqual(len(nodes), 2)
        return len(processes), len(runners)

    def test_a_graph_with_an_actor_killed(self):
        processes, graphs = self.check_with_a_kill(weft.Graph, "process", "hand_tracking")
        self.assertEqual(graphs, processes)

    def test_a_task_with_an_actor_killed(self):
        self.check_with_a_kill(weft.Task, "run", self.bundle, mode="video")

    def test_a_lost_node_is_replaced(self):
        bundle, waiting = self.bundle, Path("waiting").absolute()
        expected = self.in_one_process(lambda: weft.Task(bundle, mode="video"), self.videos)

        class Stalling(weft.Task):
            def run(self, pixels, time):
                if time and not waiting.exists():
                    waiting.touch()
                    sleep(300)
                return super().run(pixels, time)

        node = self.add_node("spare")
        rows = weft.ray.run(
            lambda: Stalling(bundle, mode="video"),
            self.videos,
            outputs=OUTPUTS,
            actors=1,
            resources={"spare": 1},
        )
        with ThreadPoolExecutor() as threads:
            taken = threads.submit(rows.take_all)
            while not waiting.exists() and not taken.done():
                sleep(0.1)
            self.cluster.remove_node(node, allow_graceful=False)
            self.addCleanup(self.cluster.remove_node, self.add_node("spare"))
            self.assertEqual(by_file(taken.result()), expected)
        self.assertTrue(waiting.exists())

    def test_a_file_that_always_kills_its_actor_fails_the_job(self):
        bundle = self.bundle

        class Dying(weft.Task):
            def run(self, pixels, time):
                os.kill(os.getpid(), signal.SIGKILL)

        rows = weft.ray.run(
            lambda: Dying(bundle), self.pictures[:1], outputs=OUTPUTS, max_task_retries=1
        )
        with self.assertRaises(ray.exceptions.RayActorError):
            rows.take_all()

    def test_files_from_a_dataset_go_to_parquet_and_json(self):
        bundle = self.bundle
        expected = self.in_one_process(lambda: weft.Task(bundle), self.pictures)
        files = ray.data.read_binary_files(self.pictures, include_paths=True, override_num_blocks=6)
        rows = weft.ray.run(lambda: weft.Task(bundle), files, outputs=OUTPUTS).materialize()
        rows.write_parquet(os.path.abspath("parquet"))
        self.assertEqual(by_file(pq.read_table("parquet").to_pylist()), expected)
        rows.write_json(os.path.abspath("json"))
        lines = [line for file in Path("json").iterdir() for line in file.read_text().splitlines()]
        for row, exact in zip(by_file(map(json.loads, lines)), expected, strict=True):
            self.assertEqual((row["frame"], row["error"]), (exact["frame"], exact["error"]))
            for hand, same in zip(row["landmarks"] or [], exact["landmarks"] or [], strict=True):
                self.assertAlmostEqual(hand["landmark"][8]["x"], same["landmark"][8]["x"])

    def test_a_missing_model_fails_the_job(self):
        rows = weft.ray.run(lambda: weft.Task("missing.task"), self.pictures, outputs=OUTPUTS)
        with self.assertRaisesRegex(Exception, "missing.task: No such file"):
            rows.take_all()


if __name__ == "__main__":
    unittest.main()
