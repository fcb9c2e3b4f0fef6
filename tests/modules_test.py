"""The modules, in graphs of a user's own, and what a run of a ready graph leaves out."""

import json
import re
import shutil
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import beside_its_mirror_image, photo
from weft_testing import ROOT, SHORT_VIDEO, WeftTestCase, cpu_models, probe, read_events

GRAPHS = ROOT / "graphs"
MODULES = sorted(GRAPHS.glob("modules/*.pbtxt"))
ASTRONAUT = GRAPHS / "photos/astronaut.png"


def write_graph(module: str, output: str, more: str = "") -> None:
    Path("g.pbtxt").write_text(f"""input_stream: "in" output_stream: "out"
        node {{ name: "n" calculator: "{module}" input_stream: "PICTURE:in"
                output_stream: "{output}:out" {more} }}""")


def options(message: str, fields: str) -> str:
    return f"node_options {{ [type.googleapis.com/weft.{message}ModuleOptions] {{ {fields} }} }}"


class ModulesTest(WeftTestCase):
    def results(self, *flags, source=ASTRONAUT):
        self.weft("run", "g.pbtxt", "--input", source, "--output=out.jsonl", *flags)
        return [event["protos"] for event in read_events("out.jsonl")]

    def test_each_is_built_in_has_tagged_ports_and_neither_draws_nor_limits_flow(self):
        built_in = self.weft("describe").stdout.split()
        self.assertGreater(len(MODULES), 10)
        for file in MODULES:
            with self.subTest(file.name):
                text = file.read_text()
                self.assertIn(file.stem.title().replace("_", "") + "Module", built_in)
                if file.stem != "blaze_detector":  # It needs the options that a detector gives it.
                    self.assertEqual(self.weft("check", file).stderr, "")
                self.assertNotRegex(text, r'(?m)^(input|output)_\w+: "[^A-Z]')
                self.assertNotRegex(text, "FlowLimiter|Render|Overlay")

    def test_each_model_is_named_by_one_module_and_run_by_no_ready_graph(self):
        models = [path for f in MODULES for path in re.findall('model_path: "(.*)"', f.read_text())]
        self.assertEqual(len(models), len(set(models)))
        self.assertGreater(len(models), 5)
        for file in GRAPHS.glob("*.pbtxt"):
            self.assertNotIn("InferenceCalculator", file.read_text())

    def test_a_copy_of_a_ready_graph_runs_anywhere(self):
        shutil.copy(GRAPHS / "face_mesh.pbtxt", "mine.pbtxt")
        self.weft("run", "mine.pbtxt", "--input", ASTRONAUT, "--output=landmarks=out.jsonl")
        self.assertEqual(len(read_events("out.jsonl")[0]["protos"][0]["landmark"]), 478)

    def test_a_module_takes_options_and_a_tracker_hands_them_on(self):
        write_graph("FaceDetectorModule", "DETECTIONS")
        self.assertEqual([len(faces) for faces in self.results()], [1])
        write_graph("FaceDetectorModule", "DETECTIONS", options("Detector", "min_score: 0.99"))
        self.assertEqual(self.results(), [[]])
        for fields, frames in [
            ("regions { max_overlap: 0.4 }", 1),
            ("detector { min_score: 0.99 }", 0),
            ("landmarks { min_presence: 1 }", 0),
        ]:
            write_graph("FaceTrackerModule", "LANDMARKS", options("Tracker", fields))
            self.assertEqual(len(self.results()), frames, fields)
        error = self.weft("check", "g.pbtxt", "--set=n.regions.max_overlap=2", status=1).stderr
        self.assertRegex(error, r"region_tracker.pbtxt:\d+: .*from 0 to 1.*not 2")

    def test_an_edited_copy_on_the_graph_path_replaces_a_module_inside_another(self):
        write_graph("FaceTrackerModule", "LANDMARKS")
        text = (GRAPHS / "modules/face_detector.pbtxt").read_text()
        Path("strict.pbtxt").write_text(text.replace("min_score: 0.5", "min_score: 0.99"))
        self.assertEqual(len(self.results()), 1)
        self.assertEqual(self.results("--graph-path=."), [])

    def test_a_region_keeps_its_id_for_as_long_as_its_subject_is_followed(self):
        pair = beside_its_mirror_image(photo("astronaut").crop((110, 20, 340, 260)))
        for i, picture in enumerate([pair, pair, Image.new("RGB", pair.size), pair]):
            picture.save(f"in_{i}.png")
        write_graph("FaceTrackerModule", "REGIONS", 'input_side_packet: "NUM_FACES:count"')
        first, second, after_gap = (
            [region["rect_id"] for region in sorted(regions, key=lambda r: r["x_center"])]
            for regions in self.results("--side=count=2", source="in_%d.png")
        )
        self.assertEqual(first, second)
        self.assertEqual(len({*first, *after_gap}), 4)

    def test_a_mask_has_the_size_that_is_asked_for(self):
        write_graph("SelfieSegmenterModule", "MASK", 'input_stream: "MASK_SIZE:size"')
        with open("g.pbtxt", "a") as graph:
            graph.write("""node { calculator: "ImagePropertiesCalculator"
                input_stream: "IMAGE:in" output_stream: "SIZE:size" }""")
        self.weft("run", "g.pbtxt", "--input", ASTRONAUT, "--output=mask.npy")
        self.assertEqual(np.load("mask.npy").shape, (512, 512, 1))


class ReadyGraphsTest(WeftTestCase):
    def stats(self, graph, *flags):
        arguments = GRAPHS / f"{graph}.pbtxt", "--input", ASTRONAUT, "--stats-file=stats.json"
        self.weft("run", *arguments, *flags)
        return json.loads(Path("stats.json").read_text())

    def test_the_settings_that_name_no_module_reach_inside(self):
        for graph, settings in [
            ("face_detection", ["decode.min_score_thresh=0.8", "marks.thickness=12"]),
            ("face_mesh", ["most.packet[0].int_value=3", "keep.threshold=0.3"]),
            ("hand_tracking", ["detector.model_path=a.tflite", "model.model_path=b.tflite"]),
            ("pose_tracking", ["decode.min_score_thresh=0.3", "marks.visibility_threshold=0"]),
            ("background_blur", ["blur.radius=0.05"]),
            ("face_blur", ["tiles.smallest=20", "hold.seconds=2", "blur.cells=3"]),
            ("image_classification", ["model.model_path=a.onnx", "best.label_map_path=a.txt"]),
        ]:
            self.weft("check", GRAPHS / f"{graph}.pbtxt", *(f"--set={s}" for s in settings))

    def test_without_a_hardware_gpu_they_run_on_the_cpu_and_say_nothing_of_it(self):
        is_software = [
            "(software)" in line
            for line in self.weft("devices").stdout.splitlines()
            if re.match("Open.* device", line)
        ]
        run = self.weft("run", GRAPHS / "face_detection.pbtxt", "--input", ASTRONAUT)
        self.assertEqual(run.stdout.startswith("Device: CPU\nTime:"), all(is_software))
        self.assertNotIn("warning", run.stderr)

    def test_a_picture_that_is_not_written_is_not_drawn(self):
        def is_drawn(graph, *flags):
            names = [node["name"] for node in self.stats(graph, *flags)["nodes"]]
            return "marks" in names or "draw__marks" in names

        for graph, result in ("face_detection", "faces"), ("pose_tracking", "landmarks"):
            with self.subTest(graph):
                self.assertFalse(is_drawn(graph, f"--output={result}=alone.jsonl"))
                self.assertTrue(is_drawn(graph, f"--output={result}=both.jsonl", "--output=o.png"))
                self.assertEqual(read_events("alone.jsonl"), read_events("both.jsonl"))
                self.assertTrue(is_drawn(graph))
        self.assertTrue(is_drawn("pose_tracking", "--output=pose_marks=marks.jsonl"))
        self.assertEqual(len(read_events("marks.jsonl")), 1)

    def test_nor_downloaded(self):
        photo("astronaut").resize((1300, 1100)).save("in.png")
        for graph, result, model in [
            ("face_detection", "faces", "detector"),
            ("background_blur", "coverage", "model"),
        ]:
            flags = f"--output={result}=out.jsonl", "--gpu=gl", "--stats-file=stats.json"
            self.weft(
                "run", GRAPHS / f"{graph}.pbtxt", "--input=in.png", *flags, *cpu_models(model)
            )
            transfers = json.loads(Path("stats.json").read_text())["transfers"]
            frames = {route["to"]: route["bytes"] // (1300 * 1100 * 3) for route in transfers}
            self.assertEqual(frames, {"GL_BUFFER": 1, "HOST": 0})

    def test_a_stream_inside_keeps_the_sound_of_its_video(self):
        graph = GRAPHS / "face_mesh.pbtxt"
        self.weft("run", graph, "--input", SHORT_VIDEO, "--output=picture_to_search=out.mkv")
        self.assertEqual(len(probe("out.mkv", "stream=index", "a")["streams"]), 1)


if __name__ == "__main__":
    unittest.main()
