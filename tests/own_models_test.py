"""People's own detectors and classifiers, their metadata, and the bundles that hold models."""

import io
import json
import struct
import unittest
import zipfile
from pathlib import Path

import numpy as np
import onnx
from flatbuffers import flexbuffers
from model_files import flat
from onnx import helper, numpy_helper
from PIL import Image
from weft_testing import CORNERS, MODELS, PHOTO, ROOT, WeftTestCase, read_events

GRAPH = ROOT / "graphs/object_detection.pbtxt"
SIDE = 64  # Of every model's input.
CELLS = 8 * 8 + 4 * 4 + 2 * 2
LABELS = "--side=labels=labels.txt"
FRACTIONS = "--set=prepare.pixels=RGB_0_TO_1"
NAMES = ["cat", "dog's toy", "café"]
ADD, DEQUANTIZE, MUL, RESHAPE, CUSTOM, GATHER, QUANTIZE = 0, 6, 18, 22, 32, 36, 114
TYPES = {"float32": 0, "int32": 2, "uint8": 3, "int8": 9}


def zipped(files, method=zipfile.ZIP_STORED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def probing(table, probes, planar=False):
    """Indices and weights by which each place in `probes` gains the input's (y, x, channel)."""
    indices, weights = np.zeros(table.shape, np.int32), np.zeros_like(table)
    for place, (y, x, c) in probes.items():
        indices[place] = (c * SIDE + y) * SIDE + x if planar else (y * SIDE + x) * 3 + c
        weights[place] = 1
    return indices, weights


class Tflite:
    """A model whose outputs are tables, with some of the input's values added."""

    def __init__(self, dtype="float32", quantization=None):
        self.tensors, self.buffers, self.codes, self.operators = [], [{}], [], []
        usual = {"float32": None, "uint8": 0, "int8": -128}[dtype]
        scale, zero = quantization or (1 / 255, usual)
        shape = (1, SIDE, SIDE, 3)
        pixels = self.tensor(shape, dtype, zero, scale)
        if zero is not None:
            pixels = self.op(DEQUANTIZE, [pixels], self.tensor(shape))
        count = SIDE * SIDE * 3
        self.pixels = self.op(RESHAPE, [pixels, np.int32([count])], self.tensor([count]))

    def tensor(self, shape=(), dtype="float32", zero=None, scale=1 / 255):
        self.tensors.append({0: np.int32(shape), 1: TYPES[dtype], 3: f"t{len(self.tensors)}"})
        if zero is not None:
            self.tensors[-1][4] = {2: np.float32([scale]), 3: np.int64([zero])}
        return len(self.tensors) - 1

    def constant(self, values):
        self.buffers.append({0: values.tobytes()})
        index = self.tensor(values.shape, values.dtype.name)
        self.tensors[index][2] = len(self.buffers) - 1
        return index

    def op(self, code, inputs, *outputs):
        inputs = [x if isinstance(x, int) else self.constant(x) for x in inputs]
        self.operators.append({0: len(self.codes), 1: np.int32(inputs), 2: np.int32(outputs)})
        self.codes.append({0: code, 2: 1, 3: code})
        return outputs[0]

    def table(self, values, probes=None, dtype="float32"):
        values = np.float32(values)
        indices, weights = probing(values, probes or {})
        found = self.op(GATHER, [self.pixels, indices], self.tensor(values.shape))
        found = self.op(MUL, [found, weights], self.tensor(values.shape))
        found = self.op(ADD, [found, values], self.tensor(values.shape))
        if dtype == "float32":
            return found
        return self.op(QUANTIZE, [found], self.tensor(values.shape, dtype, np.iinfo(dtype).min))

    def write(self, outputs, description=None, files=None):
        """`description` is the metadata of its subgraph."""
        model = {0: 3, 1: self.codes, 4: self.buffers}
        model[2] = [{0: self.tensors, 1: np.int32([0]), 2: np.int32(outputs), 3: self.operators}]
        if description:
            self.buffers.append({0: flat({3: [description]}, b"M001")})
            model[6] = [{0: "TFLITE_METADATA", 1: len(self.buffers) - 1}]
        Path("m.tflite").write_bytes(flat(model, b"TFL3") + (zipped(files) if files else b""))
        return "m.tflite"


def normalized(mean=(0,), std=(255,)):
    return [{4: [{0: 1, 1: {0: np.float32(mean), 1: np.float32(std)}}]}]


def write_onnx(table, probes, dtype=np.float32, side=SIDE, **properties):
    table = table.astype(dtype)
    indices, weights = probing(table, probes, planar=True)
    constants = {"flat": np.int64([-1]), "indices": indices, "weights": weights, "table": table}
    element = onnx.TensorProto.FLOAT if dtype == np.float32 else onnx.TensorProto.FLOAT16
    graph = helper.make_graph(
        [
            helper.make_node("Reshape", ["images", "flat"], ["values"]),
            helper.make_node("Gather", ["values", "indices"], ["probes"]),
            helper.make_node("Mul", ["probes", "weights"], ["kept"]),
            helper.make_node("Add", ["kept", "table"], ["output0"]),
        ],
        "yolo",
        [helper.make_tensor_value_info("images", element, [1, 3, side, side])],
        [helper.make_tensor_value_info("output0", element, table.shape)],
        [numpy_helper.from_array(values, name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    helper.set_model_props(model, properties)
    onnx.save(model, "m.onnx")
    return "m.onnx"


# CORNERS is 96 by 64, so the rows of a YOLO model's input up to 10 and from 54 are padding.
TOP_LEFT_RED, BOTTOM_LEFT_BLUE, PADDING = (20, 10, 0), (45, 10, 2), (3, 30, 1)
# Each has its centre and size in the input's pixels, its class, and its score or where to read it.
YOLO_BOXES = [
    ((16, 32, 16, 16), 0, 0.9),
    ((17, 32, 16, 16), 0, 0.8),  # The first suppresses it,
    ((17, 32, 16, 16), 1, TOP_LEFT_RED),  # but not this.
    ((56, 16, 24, 32), 2, PADDING),  # It reaches outside the picture.
    ((40, 40, 8, 8), 2, 0.2),
]
YOLO_OBJECTS = [
    (0, 0.9, (0.125, 0.3125, 0.25, 0.375)),
    (1, 200 / 255, (0.1406, 0.3125, 0.25, 0.375)),
    (2, 114 / 255, (0.6875, 0, 0.3125, 0.5)),
]


def yolo_output(objectness=False, rows=False, unit=1, boxes=CELLS):
    first = 5 if objectness else 4
    table, probes = np.zeros((1, boxes, first + len(NAMES))), {}
    for i, (box, label, score) in enumerate(YOLO_BOXES):
        table[0, i, :4] = np.divide(box, unit)
        if isinstance(score, tuple):
            table[0, i, 4:first], probes[0, i, first + label] = 1, score
        elif objectness:
            table[0, i, [4, first + label]] = score**0.5
        else:
            table[0, i, first + label] = score
    if rows:
        return table, probes
    return table.transpose(0, 2, 1).copy(), {(0, k, i): at for (_, i, k), at in probes.items()}


def yolo_that_scores(place, expected, boxes):
    """Its one object scores 0.5 if the input at `place` is as expected."""
    table = np.zeros((1, boxes, 5 + len(NAMES)))
    table[0, 0, :6] = 16, 32, 16, 16, 1, 0.5 - expected
    return write_onnx(table, {(0, 0, 5): place})


class ModelsTestCase(WeftTestCase):
    def setUp(self):
        super().setUp()
        Image.fromarray(CORNERS).save("in.png")
        Path("labels.txt").write_text("\ufeff" + "\r\n".join(NAMES))

    def results(self, stream, *arguments):
        gpu = [] if any("--gpu" in str(word) for word in arguments) else ["--gpu=none"]
        self.weft("run", *arguments, *gpu, "--input=in.png", f"--output={stream}=found.jsonl")
        return read_events("found.jsonl")[0]["protos"]


class DetectorTest(ModelsTestCase):
    def detect(self, model, *flags):
        return self.results("detections", GRAPH, f"--side=model={model}", *flags)

    def refuses(self, error, model, *flags):
        flags = f"--side=model={model}", "--input=in.png", "--output=out.png", *flags
        self.assert_fails(f".*{error}", GRAPH, "--gpu=none", *flags)

    def warnings(self, model, *flags):
        flags = f"--side=model={model}", "--input=in.png", "--output=out.png", *flags
        return self.weft("run", GRAPH, "--gpu=none", *flags).stderr

    def assert_objects(self, found, expected, names=NAMES, tolerance=0.001):
        self.assertEqual([one["label_id"] for one in found], [[i] for i, _, _ in expected])
        for one, (label, score, box) in zip(found, expected):
            self.assertEqual(one.get("label"), names and [names[label]])
            given = one["location_data"]["relative_bounding_box"]
            numbers = [given[part] for part in ("xmin", "ymin", "width", "height")]
            np.testing.assert_allclose([*one["score"], *numbers], [score, *box], atol=tolerance)

    def test_yolo_as_onnx_on_every_back_end(self):
        model = write_onnx(*yolo_output(), names=str(dict(enumerate(NAMES))))
        for gpu in "none", "gl", "cl":
            with self.subTest(gpu):
                found = self.detect(model, f"--gpu={gpu}", "--output=out.png")
                self.assert_objects(found, YOLO_OBJECTS)
                self.assertIn([0, 255, 128], np.array(Image.open("out.png"))[32, :, :3].tolist())

    def test_every_form_of_yolo_with_and_without_labels(self):
        for form in (
            dict(),
            dict(unit=SIDE),
            dict(rows=True, objectness=True, boxes=3 * CELLS),
            dict(objectness=True, boxes=3 * CELLS, unit=SIDE),
        ):
            with self.subTest(form):
                model = write_onnx(*yolo_output(**form))
                self.assert_objects(self.detect(model), YOLO_OBJECTS, names=None)
                self.assert_objects(self.detect(model, LABELS), YOLO_OBJECTS)

    def test_a_shape_that_fits_two_forms(self):
        for form, name in (
            (dict(rows=True), "CLASS_SCORES"),
            (dict(rows=True, objectness=True), "OBJECTNESS"),
            (dict(rows=True, objectness=True, boxes=50), "OBJECTNESS"),
        ):
            with self.subTest(form):
                model = write_onnx(*yolo_output(**form))
                self.refuses("set the option `form`", model)
                found = self.detect(model, f"--set=decode.form={name}", FRACTIONS)
                self.assert_objects(found, YOLO_OBJECTS, names=None)
                self.assert_objects(self.detect(model, LABELS, FRACTIONS), YOLO_OBJECTS)
                warnings = self.warnings(model, LABELS, FRACTIONS)
                self.assertRegex(warnings, f"number of labels, 3, .*{name}")

    def test_an_output_like_that_of_yolox_needs_its_pixels_named(self):
        model = yolo_that_scores(TOP_LEFT_RED[:2] + (2,), 200, boxes=CELLS)
        self.refuses("YOLOX's or YOLOv6's.*prepare.pixels", model, LABELS)
        for gpu in "none", "gl", "cl":
            found = self.detect(model, LABELS, "--set=prepare.pixels=BGR_0_TO_255", f"--gpu={gpu}")
            self.assert_objects(found, [(0, 0.5, YOLO_OBJECTS[0][2])])

    def test_each_range_of_pixels(self):
        for pixels, red in ("0_TO_1", 200 / 255), ("MINUS_1_TO_1", 145 / 255), ("0_TO_255", 200):
            model = yolo_that_scores(TOP_LEFT_RED, red, boxes=3 * CELLS)
            found = self.detect(model, f"--set=objects.pixels=RGB_{pixels}")
            self.assert_objects(found, [(0, 0.5, YOLO_OBJECTS[0][2])], names=None)

    def test_a_range_is_refused_where_it_would_have_no_effect(self):
        self.refuses("levels as bytes", self.write_ssd(range(4), "uint8"), FRACTIONS)

    def test_yolo_with_an_unusual_number_of_boxes(self):
        self.assert_objects(self.detect(write_onnx(*yolo_output(boxes=5)), LABELS), YOLO_OBJECTS)
        model = write_onnx(*yolo_output(objectness=True, boxes=50))
        self.refuses("3 labels.* holds 4 .*`form`", model, LABELS)
        self.assert_objects(
            self.detect(model, LABELS, "--set=decode.form=OBJECTNESS"), YOLO_OBJECTS
        )

    def test_a_label_file_of_another_length_is_refused(self):
        for count in 2, 4:
            Path("labels.txt").write_text("name\n" * count)
            model = write_onnx(*yolo_output(rows=True), names=str(NAMES))
            self.refuses(f"labels.txt has {count} labels, but the model has 3", model, LABELS)
            self.refuses(f"{count} labels, but the model has 3", self.write_ssd(range(4)), LABELS)
            for form in dict(), dict(rows=True, objectness=True, boxes=3 * CELLS):
                self.refuses(f"{count} labels.* holds 3", write_onnx(*yolo_output(**form)), LABELS)

    def test_recorded_names(self):
        shuffled = {i: NAMES[i] for i in (2, 0, 1)}
        for names in str(shuffled), json.dumps(shuffled), str(NAMES):
            self.assert_objects(self.detect(write_onnx(*yolo_output(), names=names)), YOLO_OBJECTS)
        for names in "cat, dog, cow", "{0: 'a', 1: 'b', 3: 'c'}", "{0: 'a', 1: 'b":
            self.refuses("names .* cannot be read", write_onnx(*yolo_output(), names=names))
        self.assert_objects(self.detect("m.onnx", LABELS), YOLO_OBJECTS)

    def test_other_kinds_of_yolo_are_refused(self):
        self.refuses('task "obb"', write_onnx(*yolo_output(), task="obb"))
        m = Tflite()
        files = {"metadata.json": json.dumps({"task": "pose"})}
        self.refuses('task "pose"', m.write([m.table(*yolo_output())], files=files))
        self.refuses("keypoints", write_onnx(np.full((1, 8, CELLS), 30), {}))
        offsets = np.random.default_rng(0).uniform(-1, [2, 2, 3, 3, 1, 1], (1, CELLS, 6))
        self.refuses("YOLOX", write_onnx(offsets, {}))

    def test_yolo_that_selects_its_boxes(self):
        for boxes, names in (300, None), (20, None), (20, NAMES[:1]), (20, NAMES[:2]), (5, NAMES):
            with self.subTest(boxes=boxes, names=names):
                table = np.zeros((1, boxes, 6))
                label = len(names or NAMES) - 1
                table[0, 0] = 8, 24, 24, 40, 0.9, label
                model = write_onnx(table, {}, **({"names": str(names)} if names else {}))
                self.assert_objects(self.detect(model), [(label, *YOLO_OBJECTS[0][1:])], names)

    def test_two_classes_are_not_taken_for_selected_boxes(self):
        table = np.zeros((1, 300, 6))
        table[0, 0] = 16, 32, 16, 16, 0.9, 0.01
        model = write_onnx(table, {})
        self.refuses("0.01 is no class", model)
        found = self.detect(model, "--set=decode.form=CLASS_SCORES")
        self.assert_objects(found, YOLO_OBJECTS[:1], names=None)

    def test_yolo_gets_fractions_under_its_own_quantisation(self):
        for dtype, quantization in ("int8", (0.0187, -14)), ("uint8", (1 / 128, 127)):
            m = Tflite(dtype, quantization)
            found = self.detect(m.write([m.table(*yolo_output())]))
            self.assert_objects(found, YOLO_OBJECTS, None, tolerance=quantization[0] / 2)

    def test_yolo_with_half_floats_and_an_open_size(self):
        model = write_onnx(*yolo_output(), np.float16, "side", imgsz=f"[{SIDE}, {SIDE}]")
        self.assert_objects(self.detect(model), YOLO_OBJECTS, names=None)

    def test_yolo_as_tflite(self):
        files = {"metadata.json": json.dumps({"names": dict(enumerate(NAMES))}, indent=2)}
        for dtype in "float32", "int8", "uint8":
            with self.subTest(dtype):
                m = Tflite(dtype)
                model = m.write([m.table(*yolo_output(unit=SIDE), dtype)], files=files)
                self.assert_objects(self.detect(model), YOLO_OBJECTS, tolerance=0.005)

    def test_the_task_allows_classes_by_their_recorded_names(self):
        m = Tflite()
        files = {"metadata.json": json.dumps({"names": dict(enumerate(NAMES))})}
        model = m.write([m.table(*yolo_output(unit=SIDE))], files=files)
        found = self.results("detections", model, "--side=category_allowlist=cat")
        self.assertEqual([one["label"] for one in found], [["cat"]])

    def test_thresholds_can_be_set(self):
        flags = "--set=decode.min_score_thresh=0.5", "--set=decode.min_suppression_threshold=0.95"
        found = self.detect(write_onnx(*yolo_output()), *flags)
        self.assertEqual([one["label_id"] for one in found], [[0], [0], [1]])

    def write_ssd(self, order, dtype="float32", description=None, files=None):
        """The picture's top left gives the cat's score. Column 0 is the background."""
        m = Tflite(dtype)
        scores = m.table(
            [[[0.95, 0, 0, 0], [0, 0, 0, 0.9], [0, 0, 0.3, 0]]], {(0, 0, 1): (9, 9, 0)}
        )
        anchors = np.float32([[0.3, 0.2, 0.4, 0.2], [0.7, 0.6, 0.2, 0.6], [0.1, 0.9, 0.1, 0.1]])
        outputs = [m.tensor() for _ in range(4)]
        m.op(CUSTOM, [m.table(np.zeros((1, 3, 4))), scores, anchors], *outputs)
        m.codes[-1][1] = "TFLite_Detection_PostProcess"
        m.operators[-1][5] = bytes(flexbuffers.Dumps(dict(
            max_detections=10, max_classes_per_detection=1, num_classes=3, nms_score_threshold=0.1,
            nms_iou_threshold=0.5, y_scale=10.0, x_scale=10.0, h_scale=5.0, w_scale=5.0,
        )))  # fmt: skip
        return m.write([outputs[i] for i in order], description, files)

    def ssd_objects(self, cat):
        return [(2, 0.9, (0.3, 0.6, 0.6, 0.2)), (0, cat, (0.1, 0.1, 0.2, 0.4))]

    def test_ssd_without_metadata(self):
        Path("labels.txt").write_text("\n".join(["???", *NAMES]))
        for order, dtype, cat in (
            ((0, 1, 2, 3), "uint8", 200 / 255),
            ((2, 0, 3, 1), "float32", 200 / 127.5 - 1),
        ):
            with self.subTest(order):
                found = self.detect(self.write_ssd(order, dtype), LABELS)
                self.assert_objects(found, self.ssd_objects(cat))

    def test_the_usual_label_files_of_ssd(self):
        model = self.write_ssd(range(4), "uint8")
        for text, names in (
            ("__background__\ncat\ndog\ncow", ["cow", "cat"]),
            ("0  cat\n2  dairy cow\n", ["dairy cow", "cat"]),
            ("2: cow\n0: cat\n1: dog", ["cow", "cat"]),
            ("0 fingers\n2 fingers\n5 fingers", ["5 fingers", "0 fingers"]),
            ("1:1\n4:3\n16:9", ["16:9", "1:1"]),
        ):
            with self.subTest(text):
                Path("labels.txt").write_text(text)
                self.assertEqual([one["label"][0] for one in self.detect(model, LABELS)], names)
        for text, error in (
            ('item {\n id: 1\n name: "cat" }', "TensorFlow label map"),
            ("names:\n  0: cat\n  1: dog", "YAML"),
            ('["cat",\n"dog",\n"cow"]', "JSON"),
            ("background\ndog\ncow", "has 2 labels"),
            ("1  cat\n2  dog\n3  cow", "numbered from 1"),
            ("0  cat\n2  dog\n2  cow", "have the number 2"),
        ):
            Path("labels.txt").write_text(text)
            self.refuses(f"labels.txt.*{error}", model, LABELS)

    def test_honest_mistakes(self):
        model = write_onnx(*yolo_output(), names=str(NAMES))
        self.refuses("min_score_thresh.* at most 1", model, "--set=decode.min_score_thresh=60")
        for option in "allow_labels", "ignore_labels":
            text = self.warnings(model, f'--set=decode.{option}="Cat"')
            self.assertIn('no class has the label "Cat"; did you mean "cat"?', text)
        self.assertNotIn("no class", self.warnings(model, '--set=decode.allow_labels="cat"'))
        Path("old.pbtxt").write_text("""input_stream: "in" output_stream: "out" node {
            calculator: "AnnotationOverlayCalculator"
            input_stream: "INPUT_FRAME:in" output_stream: "OUTPUT_FRAME:out" }""")
        self.assert_fails(".*INPUT_FRAME .* IMAGE", "old.pbtxt", "--input=in.png", "--output=o.png")

    def drawn(self, *arguments):
        """Which pixels of a black picture, 600 by 600, get the colour of the marks."""
        Image.new("RGB", (600, 600)).save("in.png")
        self.weft("run", *arguments, "--gpu=none", "--input=in.png", "--output=out.png")
        return np.array(Image.open("out.png"))[..., 1] == 255

    def test_a_flat_box_has_a_legible_label_clear_of_its_edge(self):
        table = np.zeros((1, 300, 6))
        table[0, 0] = 0.1, 0.1, 0.9, 0.2, 0.9, 0
        model = write_onnx(table, {}, names="['HEN']")
        rows, columns = self.drawn(GRAPH, f"--side=model={model}")[63:117, 63:537].nonzero()
        self.assertGreaterEqual(np.ptp(rows), 14)
        self.assertGreaterEqual(columns.min(), 3)

    def test_the_task_draws_only_the_best_unless_it_is_given_a_limit(self):
        boxes = [[(0.1, (i + 0.2) / 30, 0.9, (i + 0.7) / 30) for i in range(30)]]
        for likely, flags, expected in (
            (25, [], 20),
            (4, [], 4),
            (4, ["--side=max_results=22"], 22),
            (4, ["--side=score_threshold=0.1"], 30),
        ):
            m = Tflite()
            tables = boxes, [[0] * 30], [[0.5] * likely + [0.2] * (30 - likely)], [30]
            row = self.drawn(m.write([m.table(values) for values in tables]), *flags)[400]
            self.assertEqual(np.count_nonzero(np.diff(row)), 4 * expected)

    def test_ssd_as_a_task(self):
        outputs = [
            {0: "number of detections"},
            {0: "score", 4: [{0: 3, 1: {0: 0.4}}]},
            {0: "location", 3: {0: 3, 1: {0: np.int32([1, 0, 3, 2]), 1: 1}}},
            {0: "category", 6: [{0: "en.txt", 2: 3}, {0: "fr.txt", 2: 3, 3: "fr"}]},
        ]
        files = {"en.txt": "\n".join(NAMES), "fr.txt": "chat\njouet\ncafé"}
        description = {2: normalized((100, 0, 0), (200, 1, 1)), 3: outputs}
        model = self.write_ssd((3, 2, 0, 1), "float32", description, files)
        objects = self.ssd_objects(0.5)
        self.assert_objects(self.results("detections", model), objects)
        flags = "--input=in.png", "--side=category_allowlist=zebra"
        self.assert_fails(".*none of the labels in category_allowlist", model, *flags)
        for option, expected in (
            ("max_results=1", objects[:1]),
            ("score_threshold=0.2", [*objects, (1, 0.3, (0.85, 0.05, 0.1, 0.1))]),
            ("category_allowlist=cat", objects[1:]),
            ("category_allowlist=zebra,cat", objects[1:]),
            ("category_denylist=cat", objects[:1]),
        ):
            with self.subTest(option):
                self.assert_objects(self.results("detections", model, f"--side={option}"), expected)
        found = self.results("detections", model, "--side=display_names_locale=fr")
        self.assertEqual(found[1]["display_name"], ["chat"])

    def test_ssd_boxes_are_joined_and_clamped_as_in_mediapipe(self):
        m = Tflite()
        boxes = [[[0.1, 0.2, 0.5, 0.6], [-0.2, -0.1, 0.4, 1.3], [0.1, 0.2, 0.5, 0.6]]]
        tables = boxes, [[0, 1, 2]], [[0.875, 0.75, 0.625]], [3]
        both, outside = self.detect(m.write([m.table(values) for values in tables]))
        self.assertEqual((both["label_id"], both["score"]), ([0, 2], [0.875, 0.625]))
        self.assert_objects([outside], [(1, 0.75, (0, 0, 1, 0.6))], names=None)

    def test_anchors_in_the_metadata(self):
        m = Tflite()
        scores = m.table([[[2, -9, 0], [-9, 1, 0], [-9, -9, 0]]], {(0, 2, 2): BOTTOM_LEFT_BLUE})
        boxes = m.table([[[0, 0, 0, 0], [0, 0, 0, 0], [1, -2, 0, np.log(2) * 4]]])
        anchors = [(0.2, 0.3, 0.2, 0.4), (0.21, 0.3, 0.2, 0.4), (0.7, 0.6, 0.1, 0.2)]
        detector = {
            1: {0: {0: [dict(enumerate(anchor)) for anchor in anchors]}},
            2: dict(enumerate([3, 3, 4, 0, 0, 2, 2.0, 2.0, 4.0, 4.0, 1, 1])),
        }
        description = {
            2: normalized(),
            3: [{0: "score", 6: [{0: "labels.txt", 2: 2}]}, {0: "location"}],
            9: [{0: "DETECTOR_METADATA", 1: flat(detector, b"V001")}],
        }
        model = m.write([scores, boxes], description, {"labels.txt": "\n".join(NAMES)})
        expected = [(0, 0.8808, (0.1, 0.1, 0.2, 0.4)), (2, 0.6866, (0.5, 0.6, 0.2, 0.2))]
        self.assert_objects(self.detect(model), expected)
        self.assert_objects(self.results("detections", model), expected)

    def test_what_is_no_detector_is_named(self):
        m = Tflite()
        model = m.write([m.table(np.ones((1, 5)))])
        self.refuses(r"m.tflite: it is no object detector.*\[1, 5\]", model)
        Path("labels.txt").write_text("one\n")
        model = write_onnx(*yolo_output())
        self.refuses(r"1 labels.* the output is \[1, 7, 84\]", model, LABELS)
        Path(model).write_bytes(Path(model).read_bytes()[:200])
        self.refuses("cut short", model)


class ClassifierTest(ModelsTestCase):
    FILES = {"labels.txt": "\n".join(NAMES), "fit.csv": "0.5,2,1\n\n1,1,0,0.7\n"}

    def write(self, dtype="float32", units=(), files=FILES):
        m = Tflite(dtype)
        scores = m.table([[0, 0.9, 0.6]], {(0, 0): TOP_LEFT_RED}, dtype)
        named = [{0: "labels.txt", 2: 2}, {0: "fit.csv", 2: 4}]
        outputs = [{0: "probability", 4: list(units), 6: named}]
        return m.write([scores], {2: normalized(), 3: outputs}, files)

    def assert_classes(self, arguments, expected):
        (head,) = self.results("classes", *arguments)
        found = {one["label"]: one["score"] for one in head["classification"]}
        self.assertEqual(list(found), [NAMES[i] for i in expected])
        np.testing.assert_allclose(list(found.values()), list(expected.values()), atol=0.003)

    def test_float_and_quantised_models(self):
        for dtype in "float32", "uint8":
            self.assert_classes([self.write(dtype)], {1: 0.9, 0: 200 / 255, 2: 0.6})
        flags = "--side=max_results=1", "--side=category_denylist=dog's toy", "--output=out.png"
        self.assert_classes(["m.tflite", *flags], {0: 200 / 255})
        self.assertTrue((np.array(Image.open("out.png"))[..., :3] != CORNERS).any())

    def test_an_allowlist_needs_one_known_label(self):
        self.assert_classes([self.write(), "--side=category_allowlist=Cat,cat"], {0: 200 / 255})
        flags = "--input=in.png", "--side=category_allowlist=Cat"
        self.assert_fails('.*none of the labels.*did you mean "cat"', "m.tflite", *flags)

    def test_as_an_embedder_it_writes_an_array(self):
        flags = "--task=image_embedder", "--input=in.png", "--output=embedding=e.npy"
        self.weft("run", self.write(), *flags)
        np.testing.assert_allclose(np.load("e.npy")[:3], [200 / 255, 0.9, 0.6], atol=1e-6)

    def test_calibration_comes_before_the_threshold(self):
        calibration, threshold = {0: 2, 1: {0: 1, 1: 0.25}}, {0: 3, 1: {0: 0.3}}
        cat = 0.5 / (1 + np.exp(-2 * np.log(200 / 255) - 1))
        self.assert_classes([self.write(units=[calibration])], {0: cat, 1: 0.25, 2: 0.25})
        self.assert_classes([self.write(units=[calibration, threshold])], {0: cat})

    def test_damaged_metadata_is_named(self):
        def fails(error):
            self.assert_fails(
                f".*m.tflite: .*{error}", "m.tflite", "--input=in.png", "--output=o.png"
            )

        self.write(files={"other.txt": ""})
        fails('no entry "labels.txt"; it has "other.txt"')
        self.write(files={"labels.txt": "café".encode("cp1252")})
        fails("line 1 is not UTF-8")
        self.write(units=[{0: 2, 1: {}}], files={**self.FILES, "fit.csv": "1,2"})
        fails("score calibration")
        Path("m.tflite").write_bytes(Path(self.write()).read_bytes()[:-30])
        fails('"labels.txt".* no files appended')


class SegmenterTest(ModelsTestCase):
    def test_the_activation_in_the_metadata_applies_to_float_and_quantised_scores(self):
        scores = np.random.default_rng(0).integers(0, 256, (1, 9, 13, 2)) / 255
        back, front = scores[0, ..., 0], scores[0, ..., 1]
        Image.new("RGB", (13, 9)).save("in.png")
        for activation, dtype, expected in [
            (0, "uint8", front),
            (1, "float32", 1 / (1 + np.exp(-front))),
            (2, "int8", 1 / (1 + np.exp(back - front))),
        ]:
            model = Tflite()
            custom = [{0: "SEGMENTER_METADATA", 1: flat({0: activation}, b"V001")}]
            description = {2: normalized(), 3: [{0: "scores"}], 9: custom}
            file = model.write([model.table(scores, dtype=dtype)], description)
            self.weft("run", file, "--input=in.png", "--output=mask=mask.npy")
            np.testing.assert_allclose(np.load("mask.npy")[..., 0], expected, atol=1e-5)

    def test_the_older_decoder_takes_quantised_scores_too(self):
        scores = np.random.default_rng(0).integers(0, 256, (1, 9, 13, 1)) / 255
        model = Tflite()
        file = model.write([model.table(scores, dtype="uint8")])
        Path("g.pbtxt").write_text(f"""input_stream: "in" output_stream: "mask"
            node {{ calculator: "InferenceCalculator" input_stream: "TENSOR:in"
                    output_stream: "TENSORS:scores"
                    options {{ [mediapipe.InferenceCalculatorOptions.ext] {{
                      model_path: "{file}" }} }} }}
            node {{ calculator: "TensorsToSegmentationCalculator" input_stream: "TENSORS:scores"
                    output_stream: "MASK:mask" }}""")
        np.save("in.npy", np.zeros((1, SIDE, SIDE, 3), np.float32))
        self.weft("run", "g.pbtxt", "--input=in.npy", "--output=mask.npy")
        np.testing.assert_allclose(np.load("mask.npy"), scores[0], atol=1e-6)


class BundleTest(WeftTestCase):
    def setUp(self):
        super().setUp()
        modules = MODELS / "mediapipe/modules"
        self.files = {
            "hand_detector.tflite": modules / "palm_detection/palm_detection_lite.tflite",
            "hand_landmarks_detector.tflite": modules / "hand_landmark/hand_landmark_lite.tflite",
        }
        self.files = {name: path.read_bytes() for name, path in self.files.items()}
        self.flags = "h.task", "--gpu=none", f"--input={PHOTO}", "--output=out.png"

    def refuses(self, content, error):
        Path("h.task").write_bytes(content)
        self.assert_fails(f".*h.task: .*{error}", *self.flags)

    def test_a_bundle_that_was_packed_again(self):
        files = {"hands/": b"", **{f"hands/{name}": data for name, data in self.files.items()}}
        files |= {"__MACOSX/hands/._hand_detector.tflite": b"?", "hands/.DS_Store": b"?"}
        Path("h.task").write_bytes(b"\0\0" + zipped(files, zipfile.ZIP_DEFLATED))
        self.weft("run", *self.flags)

    def test_damage(self):
        whole = zipped(self.files)
        self.refuses(whole[:-1000], "cut short")
        # The last thing in it is then the list of the files that are appended to a model.
        self.refuses(whole[: whole.index(b"PK\1\2", len(whole) - 200)], "cut short")
        self.refuses(whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:], "checksum")
        self.refuses(b"", "it is empty")
        self.refuses(b"\n<!DOCTYPE html>", "web page")
        self.refuses(b"version https://git-lfs.github.com/spec/v1\n", "Git LFS")
        del self.files["hand_detector.tflite"]
        self.refuses(zipped(self.files), 'no entry "hand_detector.tflite"; it has "hand_landmarks')

    def test_limits(self):
        def with_field(offset, form, value):
            """Changes a field of the first entry, both in its own header and in the list."""
            data = bytearray(
                zipped(dict.fromkeys(self.files, bytes(1 << 20)), zipfile.ZIP_DEFLATED)
            )
            for start in 0, data.index(b"PK\1\2") + 2:
                struct.pack_into(form, data, start + offset, value)
            return data

        self.refuses(with_field(6, "<H", 1), "is encrypted")
        self.refuses(with_field(22, "<I", 1 << 30), "more than the limit of 512 MiB")
        self.refuses(with_field(22, "<I", 100), "does not match its size")
        self.refuses(zipped({str(i): "" for i in range(1025)}), "1025 entries")


if __name__ == "__main__":
    unittest.main()
