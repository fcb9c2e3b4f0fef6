"""The ready graphs that look at pictures, with real models. See also benchmarks/parity.py."""

import json
import unittest
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from PIL import Image
from weft_testing import (
    PHOTO,
    ROOT,
    WeftTestCase,
    cpu_models,
    decode,
    distance,
    encode,
    read_events,
)

FACES = ROOT / "graphs/face_detection.pbtxt"
BLUR = ROOT / "graphs/background_blur.pbtxt"
REPLACE = ROOT / "graphs/background_replace.pbtxt"
EDGES = ROOT / "graphs/edge_detection.pbtxt"
CLASSES = ROOT / "graphs/image_classification.pbtxt"
ASTRONAUT = ROOT / "graphs/photos/astronaut.png"


def pixels(path):
    return np.asarray(Image.open(path))


class VisionTest(WeftTestCase):
    def faces(self, picture, *flags, graph=FACES):
        """For each frame, each face's left, top, width and score."""
        self.weft("run", graph, "--input", picture, "--output=faces=faces.jsonl", *flags)

        def numbers(face):
            box = face["location_data"]["relative_bounding_box"]
            return [box["xmin"], box["ymin"], box["width"], face["score"][0]]

        return [[numbers(face) for face in e["protos"]] for e in read_events("faces.jsonl")]

    def test_the_astronauts_face_is_found_and_marked(self):
        [[face]] = self.faces(ASTRONAUT, "--output=out.png")
        np.testing.assert_allclose(face, [0.347, 0.162, 0.186, 0.922], atol=0.003)
        rows, columns = np.nonzero((pixels("out.png") != pixels(ASTRONAUT)).any(axis=2))
        np.testing.assert_allclose([columns.min(), rows.min(), rows.max()], [177, 82, 179], atol=2)
        self.assertEqual(self.faces(ASTRONAUT, "--set=decode.min_score_thresh=0.99"), [[]])

    def test_a_resource_root_does_not_hide_the_downloaded_models(self):
        Path("mine").mkdir()
        self.assertEqual(self.faces(ASTRONAUT, "--resource-root=mine"), self.faces(ASTRONAUT))

    def test_the_streams_inside_can_be_written(self):
        inner = ["square=s.npy", "square_to_picture=m.jsonl", "marks=marks.jsonl"]
        self.faces(ASTRONAUT, *(f"--output={binding}" for binding in inner))
        self.assertEqual(np.load("s.npy").shape, (1, 128, 128, 3))
        self.assertEqual(read_events("m.jsonl")[0]["floats"], list(np.eye(4).flat))
        self.assertEqual(len(read_events("marks.jsonl")[0]["proto"]["render_annotations"]), 9)
        arguments = [FACES, "--input", ASTRONAUT, "--output=boxes_and_scores=b.npy"]
        self.assert_fails("INVALID_ARGUMENT: .*one Tensor at a time, not 2", *arguments)

    def test_a_picture_of_any_kind_gives_the_same_faces(self):
        gray = Image.open(ASTRONAUT).convert("L")
        gray.convert("RGB").save("RGB.png")
        expected = self.faces("RGB.png")
        self.assertEqual(len(expected[0]), 1)
        deep = Image.fromarray(np.asarray(gray).astype(np.uint16) * 257)
        for picture in gray, gray.convert("LA"), gray.convert("RGBA"), deep:
            with self.subTest(picture.mode):
                picture.save("other.png")
                self.assertEqual(self.faces("other.png", "--output=out.png"), expected)

    def test_no_frame_of_a_video_is_lost_with_or_without_a_face(self):
        frames = np.stack([pixels(ASTRONAUT) * (i % 3 > 0) for i in range(30)])
        encode(frames, "-c:v", "png", "in.mkv")
        found = self.faces("in.mkv", "--output=out_%02d.png", "--threads=4")
        self.assertEqual([len(faces) for faces in found], [0, 1, 1] * 10)
        marked = decode("out_%02d.png")
        self.assertEqual(
            [distance(a, b) > 0 for a, b in zip(frames, marked, strict=True)],
            [False, True, True] * 10,
        )

    def test_nor_is_one_of_a_sequence_of_tensors(self):
        for i in range(12):
            np.save(f"in_{i}.npy", pixels(ASTRONAUT))
        self.assertEqual([len(faces) for faces in self.faces("in_%d.npy")], [1] * 12)

    def test_a_gpu_graph_gives_the_cpus_picture_and_moves_the_frame_once_each_way(self):
        Image.open(ASTRONAUT).resize((1300, 1100)).save("in.png")
        frame = 1300 * 1100 * 3
        for graph, model, nodes in (FACES, "detector", 2), (BLUR, "model", 3):
            self.weft("run", graph, "--input=in.png", "--output=cpu.png", "--gpu=none")
            for api in "gl", "cl":
                with self.subTest(graph=graph.name, api=api):
                    flags = ["--input=in.png", "--output=gpu.png", "--stats-file=stats.json"]
                    self.weft("run", graph, *flags, "--gpu", api, *cpu_models(model))
                    self.assertLess(distance(pixels("gpu.png"), pixels("cpu.png")), 0.05)
                    stats = json.loads(Path("stats.json").read_text())
                    self.assertGreaterEqual(stats["dispatches"][api], nodes)
                    self.assertEqual([t["bytes"] // frame for t in stats["transfers"]], [1, 1])

    def test_the_same_file_runs_its_model_on_the_gpu_when_that_is_named(self):
        found = {}
        for api, engine in ("none", "litert"), ("gl", "gl"):
            [found[api]] = self.faces(ASTRONAUT, "--gpu", api, "--stats-file=stats.json")
            [model] = json.loads(Path("stats.json").read_text())["models"]
            self.assertEqual((model["node"], model["engine"]), ("faces__blaze__detector", engine))
        self.assertEqual(len(found["none"]), 1)
        np.testing.assert_allclose(found["gl"], found["none"], atol=0.0005)

    def test_the_picture_may_be_made_a_gpu_buffer_by_its_tags(self):
        Path("gpu.pbtxt").write_text(FACES.read_text().replace('"IMAGE:', '"IMAGE_GPU:'))
        for graph, output in (FACES, "frame.png"), ("gpu.pbtxt", "buffer.png"):
            self.faces(ASTRONAUT, "--output", output, *cpu_models("detector"), graph=graph)
        self.assert_same(pixels("buffer.png"), pixels("frame.png"))

    def test_the_background_is_blurred_and_the_person_is_not(self):
        self.weft(
            "run", BLUR, "--input", ASTRONAUT, "--output=out.png", "--output=coverage=c.jsonl"
        )
        before, after = pixels(ASTRONAUT), pixels("out.png")
        face, flag = np.s_[100:160, 190:260], np.s_[:200, :60]
        self.assertLess(distance(before[face], after[face]), 0.5)
        self.assertGreater(distance(before[flag], after[flag]), 5)
        self.assertAlmostEqual(read_events("c.jsonl")[0]["float"], 0.54, delta=0.01)

    def test_the_background_is_replaced_by_a_picture_that_fills_the_frame(self):
        face, flag = np.s_[100:160, 190:260], np.s_[:200, :60]
        cat = np.asarray(
            Image.open(PHOTO)
            .convert("RGB")
            .crop((75, 0, 375, 300))
            .resize((512, 512), Image.BILINEAR)
        )
        side = f"--side=background={PHOTO}"
        for flags, background in [
            ([side], cat),
            ([side, "--gpu=gl", *cpu_models("model")], cat),
            ([], np.full_like(cat, 255)),
            (["--set=replace.color={r: 9 g: 9 b: 9}"], np.full_like(cat, 9)),
        ]:
            self.weft("run", REPLACE, "--input", ASTRONAUT, "--output=out.png", *flags)
            self.assertLess(distance(pixels("out.png")[face], pixels(ASTRONAUT)[face]), 1)
            self.assertLess(distance(pixels("out.png")[flag], background[flag]), 2)

    def test_a_background_that_cannot_be_read_is_named(self):
        Path("text.png").write_text("text")
        for name in "missing.jpg", "text.png":
            flags = "--input", ASTRONAUT, "--output=out.png", f"--side=background={name}"
            self.assert_fails(f".*--side background: {name}: ", REPLACE, *flags)

    def test_the_background_is_not_overwritten(self):
        Path("b.png").write_bytes(PHOTO.read_bytes())
        flags = "--input", ASTRONAUT, "--output=b.png", "--side=background=b.png"
        self.assert_fails(".*would overwrite the --side file", REPLACE, *flags)

    def test_edges_are_alike_on_every_back_end(self):
        luma = np.pad(np.rint(pixels(PHOTO) @ [0.2125, 0.7154, 0.0721]), 1, "edge")
        across, down = luma[:, 2:] - luma[:, :-2], luma[2:] - luma[:-2]
        across = across[:-2] + 2 * across[1:-1] + across[2:]
        down = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
        expected = np.minimum(np.rint(np.hypot(across, down)), 255)
        for api in "none", "gl", "cl":
            flags = ["--output=out.png", "--output=strength=s.jsonl", "--gpu", api]
            self.weft("run", EDGES, "--input", PHOTO, *flags)
            self.assertLess(distance(pixels("out.png")[..., 1], expected), 0.01)
            self.assertAlmostEqual(read_events("s.jsonl")[0]["float"], expected.mean() / 255, 3)

    def test_what_is_transparent_shows_no_edges(self):
        picture = np.array(Image.open(PHOTO).convert("RGBA"))
        picture[:, :200, 3] = 0
        Image.fromarray(picture).save("in.png")
        self.weft("run", EDGES, "--input", PHOTO, "--output=whole.png")
        for api in "none", "gl", "cl":
            self.weft("run", EDGES, "--input=in.png", "--output=out.png", "--gpu", api)
            edges = pixels("out.png")[..., :3]
            self.assertEqual(edges[:, :198].max(), 0)
            self.assertLess(distance(edges[:, 202:], pixels("whole.png")[:, 202:]), 0.01)

    def test_a_classifier_gets_normalised_planes_and_names_its_best_classes(self):
        graph = helper.make_graph(
            [helper.make_node("ReduceMean", ["in"], ["out"], axes=[2, 3], keepdims=0)],
            "the mean of each plane",
            [helper.make_tensor_value_info("in", TensorProto.FLOAT, [1, 3, 224, 224])],
            [helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, 3])],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
        onnx.save(model, "classifier.onnx")
        Path("classifier_labels.txt").write_bytes("\ufeffrouge\r\nvert\r\nbleu foncé\r\n".encode())
        Image.new("RGB", (640, 480), (204, 0, 255)).save("in.png")
        self.weft("run", CLASSES, "--input=in.png", "--output=classes.jsonl")
        best = read_events("classes.jsonl")[0]["proto"]["classification"]
        self.assertEqual([item["label"] for item in best], ["bleu foncé", "rouge", "vert"])
        weights = np.exp([(1 - 0.406) / 0.225, (0.8 - 0.485) / 0.229, -0.456 / 0.224])
        expected = weights / weights.sum()
        np.testing.assert_allclose([item["score"] for item in best], expected, rtol=1e-3)


if __name__ == "__main__":
    unittest.main()
