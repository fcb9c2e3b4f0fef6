"""Class masks and embeddings: their calculators against NumPy, and their two tasks."""

import json
import math
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import portrait
from weft_testing import MODELS, WeftTestCase, distance, noise, read_events, write_events

BACK_ENDS = ("none", "gl", "cl")
SELFIE = MODELS / "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite"
PICTURE = noise(30, 47, 3)

MASKS = """input_stream: ["scores", "picture", "region"]
output_stream: ["first", "last", "categories", "tinted"]
node { calculator: "CopyToGPUCalculator" input_stream: "scores" output_stream: "moved" }
node { calculator: "PreferGPUCalculator" input_stream: "picture" output_stream: "canvas" }
node { calculator: "ConcatenateTensorVectorCalculator" input_stream: "moved" output_stream: "list" }
node {
  calculator: "ImagePropertiesCalculator" input_stream: "IMAGE:picture" output_stream: "SIZE:size"
}
node {
  name: "decode"
  calculator: "TensorsToClassMasksCalculator"
  input_stream: ["TENSORS:list", "OUTPUT_SIZE:size", "NORM_RECT:region"]
  output_stream: ["CONFIDENCE_MASKS:all", "FOREGROUND:last", "CATEGORY_MASK:categories"]
}
node {
  calculator: "SplitImageVectorCalculator" input_stream: "all" output_stream: "first"
  options { [mediapipe.SplitVectorCalculatorOptions.ext] {
    ranges { begin: 0 end: 1 } element_only: true
  } }
}
node {
  calculator: "TintClassesCalculator"
  input_stream: ["IMAGE:canvas", "CATEGORY_MASK:categories"] output_stream: "IMAGE:tinted"
}"""
STREAMS = ("first", "last", "categories", "tinted")

EMBEDDINGS = """input_stream: ["a", "b"] output_stream: ["all", "first"]
node {
  calculator: "ConcatenateTensorVectorCalculator" input_stream: ["a", "b"] output_stream: "list"
}
node {
  name: "decode" calculator: "TensorsToEmbeddingsCalculator" input_stream: "TENSORS:list"
  output_stream: ["EMBEDDINGS:all", "EMBEDDING:first"]
}"""


def random_scores(classes):
    """Blocks, so that there are both pixels on a boundary and pixels inside a class."""
    rng = np.random.default_rng(classes)
    blocks = np.kron(rng.normal(0, 3, (4, 3, classes)), np.ones((3, 3, 1)))
    return np.float32(blocks + rng.normal(0, 0.3, blocks.shape))


def scaled(scores, aligns_corners):
    """Bilinearly, to the size of PICTURE."""
    for axis, side in enumerate(PICTURE.shape[:2]):
        old = scores.shape[axis]
        centres = (np.arange(side) + 0.5) * old / side - 0.5
        at = np.linspace(0, old - 1, side) if aligns_corners else centres
        weights = np.transpose([np.interp(at, range(old), unit) for unit in np.eye(old)])
        scores = np.moveaxis(np.tensordot(weights, scores, (1, axis)), 0, axis)
    return scores


def activated(scores, activation):
    if activation == "SOFTMAX":
        return np.exp(scores) / np.exp(scores).sum(axis=2, keepdims=True)
    return 1 / (1 + np.exp(-scores)) if activation == "SIGMOID" else scores


class ClassMasksTest(WeftTestCase):
    def arguments(self, scores, activation="NONE", rotation=0):
        Path("g.pbtxt").write_text(MASKS)
        np.save("scores.npy", scores[None])
        np.save("picture.npy", PICTURE)
        region = {"x_center": 0.5, "y_center": 0.5, "width": 1, "height": 1, "rotation": rotation}
        write_events(
            "region.jsonl", [{"t": 0, "type": "mediapipe.NormalizedRect", "proto": region}]
        )
        return [
            "g.pbtxt",
            f"--set=decode.activation={activation}",
            *(
                f"--input={f.split('.')[0]}={f}"
                for f in ("scores.npy", "picture.npy", "region.jsonl")
            ),
            *(f"--output={stream}={stream}.npy" for stream in STREAMS),
        ]

    def masks(self, gpu, *arguments):
        self.weft("run", *self.arguments(*arguments), f"--gpu={gpu}")
        return [np.load(f"{stream}.npy").squeeze() for stream in STREAMS]

    def test_every_back_end_activates_turns_and_scales(self):
        cases = [(1, "NONE", 0), (1, "SIGMOID", 1), (2, "SOFTMAX", -2), (5, "SOFTMAX", -1)]
        for gpu in BACK_ENDS:
            for classes, activation, quarters in [*cases, (5, "NONE", 0)]:
                with self.subTest(gpu=gpu, classes=classes, activation=activation):
                    scores = random_scores(classes)
                    first, last, categories, _ = self.masks(
                        gpu, scores, activation, quarters * math.pi / 2
                    )
                    scores = np.rot90(scores, -quarters)
                    confidences = scaled(activated(scores, activation), aligns_corners=False)
                    np.testing.assert_allclose(first, confidences[..., 0], atol=1e-4)
                    np.testing.assert_allclose(last, confidences[..., -1], atol=1e-4)
                    late = activated(scaled(scores, aligns_corners=True), activation)
                    best = late.argmax(2) if classes > 1 else np.where(late[..., 0] > 0.5, 0, 255)
                    self.assert_same(categories, np.uint8(best))

    def test_each_class_but_the_background_gets_a_colour_of_its_own(self):
        _, _, categories, tinted = self.masks("none", random_scores(5))
        self.assert_same(tinted[categories == 0], PICTURE[categories == 0])
        twice_less_picture = 2 * tinted.astype(int) - PICTURE
        colors = [twice_less_picture[categories == k] for k in np.unique(categories)[1:]]
        self.assertLessEqual(max(np.ptp(color, axis=0).max() for color in colors), 1)
        self.assertEqual(len({tuple(color[0] // 16) for color in colors}), 4)
        for gpu in BACK_ENDS[1:]:
            self.assert_same(self.masks(gpu, random_scores(5))[3], tinted)

    def test_errors_name_the_cause(self):
        for error, *arguments in [
            ("but are int32 .1, 2, 2, 3.", np.zeros((2, 2, 3), np.int32)),
            ("but are float32 .1, 7.", np.zeros(7, np.float32)),
            ("tell 256 classes apart, but the scores have 257", random_scores(257)),
            ("SOFTMAX needs at least two classes", random_scores(1), "SOFTMAX"),
            ("whole number of quarter turns", random_scores(2), "NONE", 0.5),
        ]:
            self.assert_fails(f".*{error}", *self.arguments(*arguments), "--gpu=none")


class EmbeddingsTest(WeftTestCase):
    def embeddings(self, **options):
        Path("g.pbtxt").write_text(EMBEDDINGS)
        np.save("a.npy", np.float32([[3, -4]]))
        np.save("b.npy", np.zeros((1, 1, 3), np.float32))
        self.weft(
            *("run", "g.pbtxt", "--input=a=a.npy", "--input=b=b.npy"),
            *("--output=all=all.jsonl", "--output=first=first.jsonl"),
            *(f"--set=decode.{name}={json.dumps(value)}" for name, value in options.items()),
        )
        first, second = read_events("all.jsonl")[0]["float_lists"]
        self.assertEqual((read_events("first.jsonl")[0]["floats"], second), (first, [0, 0, 0]))
        return first

    def test_it_normalises_and_then_quantises(self):
        self.assertEqual(self.embeddings(), [3, -4])
        np.testing.assert_allclose(self.embeddings(l2_normalize=True), [0.6, -0.8], rtol=1e-6)
        self.assertEqual(self.embeddings(quantize=True), [127, -128])
        self.assertEqual(self.embeddings(l2_normalize=True, quantize=True), [77, -102])


class TasksTest(WeftTestCase):
    FACE, FLAG = (290, 560), (300, 60)  # Rows and columns of the portrait.

    def setUp(self):
        super().setUp()
        Image.fromarray(portrait()).save("in.png", compress_level=0)
        self.run_selfie = (SELFIE, "--input=in.png", "--gpu=none")

    def nodes_that_ran(self, *flags):
        self.weft("run", *self.run_selfie, "--stats-file=stats.json", *flags)
        return [node["name"] for node in json.loads(Path("stats.json").read_text())["nodes"]]

    def test_the_segmenter_finds_the_person_and_tints_only_when_asked(self):
        self.assertNotIn("tint", self.nodes_that_ran("--output=mask=mask.npy"))
        confidence = np.load("mask.npy")[..., 0]
        self.assertEqual((confidence.dtype, confidence.shape), (np.float32, (720, 1280)))
        self.assertEqual([round(confidence[at]) for at in (self.FACE, self.FLAG)], [1, 0])

        flags = "--side=output_category_mask=true", "--output=mask=mask.npy", "--output=out.npy"
        self.assertIn("tint", self.nodes_that_ran(*flags))
        categories = np.load("mask.npy")[..., 0]
        self.assertLess(distance(categories, np.where(confidence > 0.5, 0, 255)), 2)
        is_tinted = np.any(np.load("out.npy") != portrait(), axis=2)
        self.assert_same(is_tinted, categories == 0)

    def test_each_refuses_what_it_cannot_do(self):
        detector = MODELS / "mediapipe/modules/face_detection/face_detection_short_range.tflite"
        segmenter = (detector, "--task=image_segmenter", "--input=in.png")
        self.assert_fails(".*it is no segmenter.* it has 2", *segmenter)
        self.assert_fails(".*it is no embedder", *self.run_selfie, "--task=image_embedder")
        self.assert_fails(".*both false", *self.run_selfie, "--side=output_confidence_masks=false")


if __name__ == "__main__":
    unittest.main()
