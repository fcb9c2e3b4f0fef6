"""What an actor of weft.ray does, without Ray. ray_check.sh runs it on a cluster."""

import os
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import weft
import weft.ray
from PIL import Image
from scenes import BACKDROP, WRIST, drawn_hand
from weft import _columns
from weft.ray import Stage

MODELS = Path(os.environ["XDG_CACHE_HOME"], "weft/models/mediapipe/modules")


def hand_bundle(path):
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.write(MODELS / "palm_detection/palm_detection_lite.tflite", "hand_detector.tflite")
        landmarks = MODELS / "hand_landmark/hand_landmark_lite.tflite"
        bundle.write(landmarks, "hand_landmarks_detector.tflite")
    return path


def moving_hand(lefts):
    frames, hand = [Image.new("RGB", (400, 200), BACKDROP) for _ in lefts], drawn_hand(200)
    for frame, left in zip(frames, lefts, strict=True):
        frame.paste(hand, (left, 0))
    return frames


def animate(path, frames):
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=50, lossless=True)
    return path


def greys(path, *levels):
    return animate(path, [Image.new("RGB", (8, 6), (level,) * 3) for level in levels])


class RunningTotal(weft.Calculator):
    total = 0

    def process(self, picture):
        level = int(np.asarray(picture)[0, 0, 0])
        if level == 13:
            raise ValueError("an unlucky frame")
        self.total += level
        return self.total


TOTALS = """input_stream: "frames" output_stream: "total" output_stream: "out"
node { calculator: "RunningTotal" input_stream: "frames" output_stream: "total" }
node { calculator: "PassThroughCalculator" input_stream: "frames" output_stream: "out" }"""


class StageTestCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.made = 0

    def totals(self):
        self.made += 1
        return weft.Graph.from_text(TOTALS, gpu="none")

    def hands(self, mode):
        self.made += 1
        return weft.Task(hand_bundle("hands.task"), mode=mode)

    def stage(self, make, *outputs, **options):
        stage = Stage(make, outputs=outputs, **options)
        self.addCleanup(stage.close)
        return stage


class StageTest(StageTestCase):
    def assert_fails(self, rows, cause):
        (row,) = rows
        self.assertIn(cause, row["error"])
        self.assertEqual([name for name in row if row[name] is not None], ["path", "error"])

    def test_one_graph_serves_every_file_and_remembers_none(self):
        stage = self.stage(self.totals, "total")
        expected = [
            {"path": "a.webp", "frame": frame, "timestamp_us": time, "error": None, "total": total}
            for frame, time, total in [(0, 0, 1), (1, 50_000, 3), (2, 100_000, 7)]
        ]
        self.assertEqual(stage.rows(greys("a.webp", 1, 2, 4)), expected)
        self.assertEqual(stage.rows(Path("a.webp")), expected)
        self.assertEqual(self.made, 1)

    def test_contents_take_the_place_of_the_file(self):
        contents = Path(greys("a.webp", 5)).read_bytes()
        (row,) = self.stage(self.totals, "out").rows("bucket/b.webp", contents)
        self.assertEqual(row["path"], "bucket/b.webp")
        np.testing.assert_array_equal(row["out"], np.full((6, 8, 3), 5))

    def test_a_bad_file_gives_one_row_and_spoils_no_other(self):
        stage = self.stage(self.totals, "total", "out", max_result_bytes=1000)
        Path("empty.jpg").touch()
        os.mkfifo("pipe.mp4")
        whole = Path(animate("cut.gif", moving_hand([0, 50, 100]))).read_bytes()
        Path("cut.gif").write_bytes(whole[:1000])
        for path, cause in [
            ("missing.jpg", "No such file"),
            ("empty.jpg", "empty"),
            ("pipe.mp4", "not a regular file"),
            ("cut.gif", "truncated"),
            (greys("unlucky.webp", 1, 2, 13, 4), "an unlucky frame"),
            (greys("long.webp", *range(9)), "max_result_bytes=1000"),
        ]:
            with self.subTest(path):
                self.assert_fails(stage.rows(path), cause)
                self.assertEqual(
                    [row["total"] for row in stage.rows(greys("a.webp", 1, 2))], [1, 3]
                )
        self.assertEqual(self.made, 1)

    def test_a_video_that_is_cut_midway_gives_no_frames(self):
        whole = Path(animate("a.gif", moving_hand([0, 50, 100, 150]))).read_bytes()
        self.assert_fails(self.stage(self.totals, "total").rows("a.gif", whole[:-500]), "truncated")

    def test_a_task_tracks_within_a_video_and_not_between_two(self):
        frames = moving_hand([0, 4, 8])
        with self.hands("video") as task:
            expected = [task.run(np.array(frame), 50 * i) for i, frame in enumerate(frames)]
        stage = self.stage(lambda: self.hands("video"), "landmarks", "ids")
        stage.rows(animate("other.webp", moving_hand([200, 196])))
        rows = stage.rows(animate("a.webp", frames))
        self.assertEqual([row["landmarks"] for row in rows], [one.landmarks for one in expected])
        self.assertEqual([row["ids"] for row in rows], [[0]] * 3)
        self.assertEqual(self.made, 2)

    def test_one_task_serves_every_picture(self):
        stage = self.stage(lambda: self.hands("image"), "landmarks")
        for left in 0, 200:
            moving_hand([left])[0].save("a.png")
            (row,) = stage.rows("a.png")
            wrist = np.asarray(row["landmarks"][0])[0, :2]
            np.testing.assert_allclose(wrist, (left / 400 + WRIST[0] / 2, WRIST[1]), atol=0.06)
        self.assertEqual(self.made, 1)

    def test_a_mistake_in_the_job_is_no_error_row(self):
        with self.assertRaisesRegex(ValueError, "no output 'sum'.*total"):
            self.stage(self.totals, "sum")
        with self.assertRaisesRegex(ValueError, "no output 'faces'.*landmarks"):
            self.stage(lambda: self.hands("image"), "faces").rows(greys("a.webp", 1))
        with self.assertRaises(FileNotFoundError):
            self.stage(lambda: weft.Task("missing.task"))
        with self.assertRaisesRegex(ValueError, "one input"):
            self.stage(lambda: weft.Graph.from_text(TOTALS + 'input_stream: "more"'))
        with self.assertRaisesRegex(ValueError, "drops frames"):
            self.stage(lambda: weft.Task(hand_bundle("h.task"), mode="live", callback=print))
        with self.totals() as graph, self.assertRaisesRegex(TypeError, "lambda"):
            self.stage(graph)

    def test_no_cluster_is_started(self):
        with self.assertRaisesRegex(weft.Error, "call ray.init"):
            weft.ray.run(self.totals, ["a.png"], outputs=["out"])
        self.assertNotIn("ray", sys.modules)


class ColumnsTest(StageTestCase):
    def table(self, make, outputs, path, **others):
        rows = self.stage(make, *outputs).rows(path)
        return _columns.table_of(rows, _columns.schema_for(outputs), pa.table(others))

    def test_types_do_not_depend_on_what_was_found(self):
        outputs = ["landmarks", "world_landmarks", "handedness", "ids"]
        found, empty, bad = (
            self.table(lambda: self.hands("image"), outputs, path, label=["x"])
            for path in (animate("a.webp", moving_hand([0, 4])), greys("b.webp", 1), "missing")
        )
        self.assertEqual([empty.schema, bad.schema], [found.schema] * 2)
        row = found.to_pylist()[1]
        self.assertAlmostEqual(row["landmarks"][0]["landmark"][0]["y"], WRIST[1], delta=0.06)
        self.assertEqual((row["frame"], row["label"]), (1, "x"))

    def test_an_array_is_its_shape_and_its_values(self):
        outputs = {"out": None, "total": "int64"}
        row = self.table(self.totals, outputs, greys("a.webp", 3, 4)).to_pylist()[1]
        self.assertEqual((row["out"], row["total"]), ({"shape": [6, 8, 3], "values": [4] * 144}, 7))

    def test_a_wrong_or_missing_type_is_refused(self):
        detection = weft.ray.message_type("mediapipe.Detection")
        greys("a.webp", 1)
        with self.assertRaisesRegex(ValueError, "Arrow type of 'total'"):
            self.table(self.totals, ["total"], "a.webp")
        with self.assertRaisesRegex(ValueError, "'out' does not fit.*uint8"):
            self.table(self.totals, {"out": detection}, "a.webp")
        with self.assertRaisesRegex(ValueError, "already has a column 'frame'"):
            self.table(self.totals, ["out"], "a.webp", frame=[1])


if __name__ == "__main__":
    unittest.main()
