"""TensorConverterCalculator, and the TfLite nodes that expand to newer calculators."""

import json
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from weft_testing import MODELS, WeftTestCase, noise, read_events, write_events

BACK_ENDS = ("none", "gl", "cl")
IRIS = MODELS / "mediapipe/modules/iris_landmark/iris_landmark.tflite"


def node(name, inputs, outputs, options="", rest=""):
    kind = "SplitVector" if name.startswith("Split") else name
    if options:
        rest += f" options {{ [mediapipe.{kind}CalculatorOptions.ext] {{ {options} }} }}"
    ports = f"input_stream: {inputs.split()} output_stream: {outputs.split()}"
    return f'node {{ calculator: "{name}Calculator" {ports} {rest} }}'


def write_graph(inputs, outputs, *nodes):
    """The first node is on line 2."""
    ports = f"input_stream: {inputs.split()} output_stream: {outputs.split()}"
    Path("g.pbtxt").write_text("\n".join([ports, *nodes]))


def listed(*streams):
    """Makes the stream `tensors` from streams of one tensor."""
    return node("ConcatenateTensorVector", " ".join(streams), "tensors")


def save(**arrays):
    for name, array in arrays.items():
        np.save(name + ".npy", np.asarray(array, np.float32))
    return [f"--input={name}={name}.npy" for name in arrays]


class ConverterTest(WeftTestCase):
    PIXELS = noise(5, 7, 4)

    def convert(self, name, options, gpu="none", ports=("IMAGE", "TENSORS"), source="in.png"):
        Image.fromarray(self.PIXELS).save("in.png")
        write_graph("in", "out", node(name, f"{ports[0]}:in", f"{ports[1]}:out", options))
        self.weft("run", "g.pbtxt", f"--gpu={gpu}", f"--input={source}", "--output=out.npy")
        return np.load("out.npy")

    def assert_near(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape), (np.float32, expected.shape))
        np.testing.assert_allclose(actual, expected, atol=1e-5)

    def test_the_first_mapping_that_applies_is_used(self):
        v = self.PIXELS[None, ..., :3].astype(float)
        ranged = "output_tensor_float_range { min: -2 max: 6 } "
        custom = "use_custom_normalization: true custom_div: 4 custom_sub: 3"
        for options, expected in [
            ("", 2 * v / 255 - 1),
            ("zero_center: false use_quantized_tensors: true", v / 255),
            (ranged, 8 * v / 255 - 2),
            (ranged + custom, v / 4 - 3),
        ]:
            self.assert_near(self.convert("TensorConverter", options), expected)

    def test_every_back_end_picks_channels_and_flips(self):
        for gpu in BACK_ENDS:
            for channels in (1, 3, 4):
                options = f"max_num_channels: {channels} flip_vertically: true zero_center: false"
                tensor = self.convert("TfLiteConverter", options, gpu, ("IMAGE_GPU", "TENSORS_GPU"))
                self.assert_near(tensor, self.PIXELS[::-1, :, :channels] / 255)

    def test_the_older_node_gives_bytes_unmapped_and_unflipped(self):
        options = "use_quantized_tensors: true flip_vertically: true"
        self.assert_same(self.convert("TfLiteConverter", options), self.PIXELS[..., :3])

    def test_a_matrix_is_stored_by_columns(self):
        matrix = np.arange(6).reshape(2, 3)
        save(m=matrix)
        for options, order in [("", "F"), ("row_major_matrix: true", "C")]:
            tensor = self.convert(
                "TensorConverter", options, ports=("MATRIX", "TENSOR"), source="m.npy"
            )
            self.assert_near(tensor, matrix.ravel(order).reshape(1, 2, 3, 1))

    def test_bad_options_are_refused(self):
        for options, error in [
            ("max_num_channels: 2", "1, 3 or 4, not 2"),
            ("use_custom_normalization: true custom_div: 0", "custom_div cannot be 0"),
            ("output_tensor_float_range { min: 1 max: 1 }", "a min below its max"),
            ("flip_vertically: true gpu_origin: TOP_LEFT", "but not both"),
        ]:
            write_graph("in", "out", node("TensorConverter", "IMAGE:in", "TENSOR:out", options))
            self.assertIn(error, self.weft("check", "g.pbtxt", status=1).stderr)


class FrontTest(WeftTestCase):
    def test_faults_are_reported_at_the_older_node(self):
        floats = "options { [mediapipe.TensorsToFloatsCalculatorOptions.ext] {} }"
        for text, error in [
            (node("TfLiteConverter", "IMAGES:in", "TENSORS:out"), 'did you mean "IMAGE"'),
            (node("TfLiteInference", "TENSORS:in", ""), "outputs TENSORS and TENSORS_GPU"),
            (node("TfLiteInference", "TENSORS:in", "TENSORS:out"), "needs a model_path"),
            (node("TfLiteTensorsToLandmarks", "TENSORS:in", "LANDMARKS:out"), "num_landmarks"),
            (node("TfLiteTensorsToFloats", "TENSORS:in", "FLOAT:out", rest=floats), "not read"),
        ]:
            write_graph("in", "", text)
            stderr = self.weft("check", "g.pbtxt", status=1).stderr
            self.assertRegex(stderr, f"g.pbtxt:2: .*TfLite.*{error}")

    def test_inference_takes_any_shape_of_the_right_size_and_drops_nothing(self):
        def run(prefix, shape, *flags, status=0):
            for i, frame in enumerate(noise(6, *shape)):
                Image.fromarray(frame).save(f"in_{i}.png")
            ranges = "ranges { begin: 1 end: 2 }"
            write_graph(
                "in",
                "out",
                node(f"{prefix or 'Tensor'}Converter", "IMAGE:in", "TENSORS:input"),
                node(f"{prefix}Inference", "TENSORS:input", "TENSORS:all", rest="name: 'eye'"),
                node(f"Split{prefix}TensorVector", "all", "iris", ranges),
                node(f"{prefix}TensorsToFloats", "TENSORS:iris", "FLOATS:out"),
            )
            files = ("--input=in_%d.png", "--output=out.jsonl", f"--set=eye.model_path={IRIS}")
            result = self.weft("run", "g.pbtxt", "--gpu=none", *files, *flags, status=status)
            return result.stderr if status else read_events("out.jsonl")

        expected = run("", (64, 64, 3))
        self.assertEqual([len(event["floats"]) for event in expected], [15] * 6)
        self.assertEqual(run("TfLite", (32, 128, 3), "--stats-file=stats.json"), expected)
        models = json.loads(Path("stats.json").read_text())["models"]
        self.assertEqual(models[0]["node"], "eye__InferenceCalculator")
        self.assertIn("the tensor is float32 [32, 64, 3]", run("TfLite", (32, 64, 3), status=1))

    def test_a_flip_holds_until_its_next_packet(self):
        for i in range(4):
            np.save(f"in_{i}.npy", np.array([1, 2], np.float32))
        write_graph(
            "in x y",
            "out",
            listed("in"),
            node(
                "TfLiteTensorsToLandmarks",
                "TENSORS:tensors FLIP_HORIZONTALLY:x FLIP_VERTICALLY:y",
                "LANDMARKS:out",
                "num_landmarks: 1 input_image_width: 10 input_image_height: 10",
                "input_side_packet: 'FLIP_HORIZONTALLY:first'",
            ),
        )
        write_events("x.jsonl", [{"t": 10, "bool": False}, {"t": 90_000, "bool": True}])
        write_events("y.jsonl", [{"t": "PreStream", "bool": True}])
        inputs = ("--input=in=in_%d.npy", "--input=x=x.jsonl", "--input=y=y.jsonl")
        self.weft("run", "g.pbtxt", *inputs, "--side=first=true", "--output=out.jsonl")
        points = [event["proto"]["landmark"][0] for event in read_events("out.jsonl")]
        self.assertEqual([(p["x"], p["y"]) for p in points], [(9, 8), (1, 8), (1, 8), (9, 8)])

    def test_ignored_classes_count_only_for_raw_boxes(self):
        def classes(options, **tensors):
            decode = "TfLiteTensorsToDetections", "TENSORS_GPU:tensors", "DETECTIONS:out"
            options += " num_classes: 2 num_boxes: 1 num_coords: 4 ignore_classes: 0"
            write_graph(" ".join(tensors), "out", listed(*tensors), node(*decode, options))
            self.weft("run", "g.pbtxt", *save(**tensors), "--output=out.jsonl")
            return [found["label_id"] for found in read_events("out.jsonl")[0]["protos"]]

        box = [0, 0, 1, 1]
        scales = "x_scale: 1 y_scale: 1 w_scale: 1 h_scale: 1"
        self.assertEqual(classes(scales, boxes=box, scores=[0.9, 0.1], anchors=box), [[1]])
        self.assertEqual(classes("", boxes=box, ids=[0], scores=[0.9], count=[1]), [[0]])

    def test_one_score_gives_a_number_a_list_and_classes(self):
        binary = "binary_classification: true top_k: 1"
        write_graph(
            "score",
            "one all classes",
            listed("score"),
            node("TfLiteTensorsToFloats", "TENSORS:tensors", "FLOAT:one FLOATS:all"),
            node(
                "TfLiteTensorsToClassification",
                "TENSORS:tensors",
                "CLASSIFICATIONS:classes",
                binary,
            ),
        )
        outputs = [f"--output={name}={name}.jsonl" for name in ("one", "all", "classes")]
        self.weft("run", "g.pbtxt", *save(score=[0.25]), *outputs)
        self.assertEqual(read_events("one.jsonl")[0]["float"], 0.25)
        self.assertEqual(read_events("all.jsonl")[0]["floats"], [0.25])
        classes = read_events("classes.jsonl")[0]["proto"]["classification"]
        self.assertEqual(classes, [{"index": 1, "score": 0.75}])


class SegmentationTest(WeftTestCase):
    LOGITS = np.random.default_rng(1).normal(0, 2, (1, 24, 32, 2))
    SURE = 1 / (1 + np.exp(LOGITS[0, ..., 0] - LOGITS[0, ..., 1]))

    def mask(self, gpu, options="", **pictures):
        ports = "".join(f" {tag.upper()}_GPU:{tag}" for tag in pictures)
        options += " tensor_width: 32 tensor_height: 24 tensor_channels: 2"
        write_graph(
            " ".join(["logits", *pictures]),
            "out",
            node("CopyToGPU", "logits", "moved"),
            listed("moved"),
            node(
                "TfLiteTensorsToSegmentation",
                "TENSORS_GPU:tensors" + ports,
                "MASK_GPU:out",
                options,
            ),
        )
        flags = save(logits=self.LOGITS)
        for name, pixels in pictures.items():
            Image.fromarray(pixels).save(f"{name}.png")
            flags.append(f"--input={name}={name}.png")
        self.weft("run", "g.pbtxt", f"--gpu={gpu}", *flags, "--output=out.npy")
        mask = np.load("out.npy")
        self.assert_same(mask[..., 1:], mask[..., :1] * np.array([0, 0, 1], np.uint8))
        return mask[..., 0]

    def test_the_softmax_is_rounded_down(self):
        for gpu in BACK_ENDS:
            mask = self.mask(gpu, "output_layer_index: 0 flip_vertically: true")
            lost = 255 * (1 - self.SURE[::-1]) - mask
            self.assertTrue(lost.min() > -0.01 and lost.max() < 1.01, (gpu, lost.min(), lost.max()))

    def test_unsure_values_follow_the_previous_mask(self):
        n, previous = self.SURE, noise(24, 32, 4)
        a = np.clip(1 + n * np.log2(n + 0.001) + (1 - n) * np.log2(1.001 - n), 0, 1)
        expected = np.trunc(255 * (n + (previous[..., 0] / 255 - n) * 0.9 * (1 - a) ** 2))
        doubled = previous.repeat(2, 0).repeat(2, 1)
        for gpu in BACK_ENDS:
            mask = self.mask(gpu, "combine_with_previous_ratio: 0.9", prev_mask=doubled)
            self.assertLessEqual(np.abs(mask - expected).max(), 1, gpu)

    def test_the_mask_gets_the_size_of_the_reference(self):
        expected = (255 * self.SURE).reshape(12, 2, 16, 2).mean((1, 3)) - 0.5
        for gpu in BACK_ENDS:
            mask = self.mask(gpu, reference_image=noise(12, 16, 3))
            self.assertLessEqual(np.abs(mask - expected).max(), 1, gpu)


if __name__ == "__main__":
    unittest.main()
