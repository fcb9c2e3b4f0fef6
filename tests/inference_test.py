"""InferenceCalculator on both engines, with small models that are made here."""

import json
import os
import unittest
from pathlib import Path

import numpy as np
import onnx
from flatbuffers import flexbuffers
from model_files import flat, ints
from onnx import TensorProto, helper, numpy_helper
from weft_testing import MODELS, PHOTO, ROOT, WeftTestCase, read_events


def write_graph(model, inputs=("in",), outputs=("out",), options=""):
    def ports(kind, names):
        return "".join(f"{kind}_stream: 'TENSOR:{i}:{name}' " for i, name in enumerate(names))

    Path("g.pbtxt").write_text(
        f"""input_stream: {list(inputs)} output_stream: {list(outputs)}
        node {{
          calculator: "InferenceCalculator" {ports("input", inputs)} {ports("output", outputs)}
          options {{
            [mediapipe.InferenceCalculatorOptions.ext] {{ model_path: "{model}" {options} }}
          }}
        }}"""
    )


def write_onnx_with_weights_beside(path):
    """Adds B, which is in the file w.data."""
    write_onnx([helper.make_node("Add", ["p", "w"], ["n"])], ["p"], ["n"])
    model = onnx.load("m.onnx")
    model.graph.initializer.append(numpy_helper.from_array(B, "w"))
    onnx.save(model, path, save_as_external_data=True, location="w.data", size_threshold=0)


def write_onnx(nodes, inputs, outputs):
    def values(names):
        return [helper.make_tensor_value_info(n, TensorProto.FLOAT, ["batch", 3]) for n in names]

    graph = helper.make_graph(nodes, "test", values(inputs), values(outputs))
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), "m.onnx")


class Tflite:
    """Writes m.tflite. A table is given as {field number: value}, by the format's schema."""

    ADD, DEPTHWISE_CONV_2D, DEQUANTIZE, CUSTOM, SUB, QUANTIZE = 0, 4, 6, 32, 41, 114
    VAR_HANDLE, READ_VARIABLE, ASSIGN_VARIABLE = 142, 143, 144
    CONV_2D, RESHAPE, CAST, RANGE, UNIQUE, WHERE = 3, 22, 53, 96, 103, 109
    FLOAT32, INT32, INT64 = 0, 2, 4

    def __init__(self):
        self.buffers = [{}]

    def constant(self, values):
        self.buffers.append({0: values.ravel().view(np.uint8)})
        element = self.INT32 if values.dtype == np.int32 else self.FLOAT32
        return {0: ints(*values.shape), 1: element, 2: len(self.buffers) - 1}

    def write(self, tensors, ops, inputs, outputs, signatures=(), codes=None):
        """An op is its code, its inputs, its outputs and any further fields."""
        codes = codes or [{0: min(op[0], 127), 1: "Unheard", 2: 1, 3: op[0]} for op in ops]
        operators = [
            {0: i, 1: ints(*op[1]), 2: ints(*op[2]), **(op[3] if len(op) > 3 else {})}
            for i, op in enumerate(ops)
        ]
        subgraph = {0: tensors, 1: ints(*inputs), 2: ints(*outputs), 3: operators}
        model = {0: 3, 1: codes, 2: [subgraph], 4: self.buffers, 7: list(signatures)}
        Path("m.tflite").write_bytes(flat(model, b"TFL3"))


def floats(name):
    """Of shape [1, 3], with an open batch."""
    return {0: ints(1, 3), 3: name, 7: ints(-1, 3)}


def tensor(name, *shape, element=Tflite.FLOAT32):
    """An extent of -1 is open."""
    return {0: ints(*map(abs, shape)), 1: element, 3: name, 7: ints(*shape)}


A = np.array([[1, 2, 3]], np.float32)
B = np.array([[10, 30, 50]], np.float32)
ONE = ("g.pbtxt", "--input=a.npy", "--output=out.npy")
TWO = ("g.pbtxt", "--input=a=a.npy", "--input=b=b.npy", "--output=x=x.npy", "--output=y=y.npy")


class InferenceTest(WeftTestCase):
    def setUp(self):
        super().setUp()
        np.save("a.npy", A)
        np.save("b.npy", B)

    def assert_outputs(self, x, y):
        self.weft("run", *TWO)
        np.testing.assert_array_equal(np.load("x.npy"), x, strict=True)
        np.testing.assert_array_equal(np.load("y.npy"), y, strict=True)

    def assert_frames(self, frames, **expected):
        """Runs m.tflite on the frames. `expected` has a function of a frame for each output."""
        for i, frame in enumerate(frames):
            np.save(f"in_{i}.npy", frame)
        write_graph("m.tflite", outputs=expected)
        outputs = [f"--output={name}={name}_%d.npy" for name in expected]
        for threads in 1, 4:
            run = self.weft("run", "g.pbtxt", "--input=in_%d.npy", *outputs, "--threads", threads)
            self.assertNotIn("ERROR", run.stderr)
            for name, function in expected.items():
                for i, frame in enumerate(frames):
                    actual = np.load(f"{name}_{i}.npy")
                    np.testing.assert_array_equal(actual, function(frame), strict=True)

    def test_an_output_is_as_large_as_the_engine_makes_it(self):
        for declared in (-1, 2), (1, 2), (), (4096, 2):
            model = Tflite()
            tensors = [tensor("in", -1, 4096), model.constant(ints(-1, 2)), tensor("x", *declared)]
            model.write(tensors, [(Tflite.RESHAPE, [0, 1], [2])], [0], [2])
            frames = [np.arange(n * 4096, dtype=np.float32).reshape(n, -1) for n in (1, 3, 1)]
            self.assert_frames(frames, x=lambda frame: frame.reshape(-1, 2))

    def test_a_detector_whose_file_gives_no_output_shapes(self):
        scales = dict.fromkeys(["y_scale", "x_scale", "h_scale", "w_scale"], 1.0)
        options = {"max_detections": 10, "max_classes_per_detection": 1, "num_classes": 1}
        options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5, **scales}
        packed = np.frombuffer(flexbuffers.Dumps(options), np.uint8)
        anchors = np.float32([[0.5, 0.25, 0.5, 0.5], [0.5, 0.75, 0.5, 0.5]])
        model = Tflite()
        names = ["boxes", "classes", "scores", "count"]
        tensors = [tensor("a", 1, 2, 4), tensor("b", 1, 2, 1), model.constant(anchors)]
        ops = [(Tflite.CUSTOM, [0, 1, 2], [3, 4, 5, 6], {5: packed})]
        codes = [{0: Tflite.CUSTOM, 1: "TFLite_Detection_PostProcess", 2: 1}]
        model.write(tensors + [tensor(n) for n in names], ops, [0, 1], [3, 4, 5, 6], codes=codes)
        np.save("a.npy", np.zeros((1, 2, 4), np.float32))
        np.save("b.npy", np.float32([[[0.5], [0.75]]]))
        write_graph("m.tflite", "ab", names)
        self.weft("run", *TWO[:3], *(f"--output={name}={name}.npy" for name in names))
        boxes, classes, scores, count = (np.load(f"{name}.npy").tolist() for name in names)
        self.assertEqual(boxes, [[[0.25, 0.5, 0.75, 1], [0.25, 0, 0.75, 0.5], *[[0] * 4] * 8]])
        self.assertEqual((classes, scores, count), ([[0] * 10], [[0.75, 0.5, *[0] * 8]], [2]))

    def test_outputs_whose_sizes_depend_on_the_data_are_whole(self):
        tensors = [
            tensor("in", -1),
            tensor("where", 1, 1, element=Tflite.INT64),
            tensor("cast", 1, 1),
            tensor("unique", 1),
            tensor("ranks", 1, element=Tflite.INT32),
            *(tensor(f"t{i}", -1) for i in range(4)),
        ]
        # After operators that XNNPACK takes, LiteRT no longer notices that an output is too small.
        ops = [(Tflite.ADD, [i, 0], [sum_]) for i, sum_ in ((0, 5), (5, 6), (6, 7), (7, 8))]
        ops += [(Tflite.WHERE, [8], [1]), (Tflite.CAST, [1], [2])]
        ops += [(Tflite.UNIQUE, [0], [3, 4], {3: 80, 4: {}})]
        Tflite().write(tensors, ops, [0], [1, 2, 3])
        counts = (900, 5), (900, 0), (900, 900), (900, 1), (3, 2), (5000, 4000), (5000, 7)
        frames = [np.float32(-(np.arange(size) % (n + 1))) for size, n in counts]
        self.assert_frames(
            frames,
            where=np.argwhere,
            cast=lambda frame: np.argwhere(frame).astype(np.float32),
            unique=lambda frame: np.unique(frame)[::-1],
        )

    def test_a_depthwise_convolution_of_one_pixel_rounds_its_product_as_mediapipe_does(self):
        values, factors, bias = np.random.default_rng(1).random((3, 64), np.float32)
        model, shape = Tflite(), (1, 1, 1, 64)
        weights = [model.constant(factors.reshape(shape)), model.constant(bias)]
        options = {3: 2, 4: {1: 1, 2: 1, 3: 1}}  # Its strides and its multiplier.
        op = Tflite.DEPTHWISE_CONV_2D, [0, 1, 2], [3], options
        model.write([tensor("in", *shape), *weights, tensor("out", *shape)], [op], [0], [3])
        write_graph("m.tflite")
        np.save("a.npy", values.reshape(shape))
        self.weft("run", *ONE)
        self.assert_same(np.load("out.npy").ravel(), values * factors + bias)

    def test_a_size_may_depend_on_floats_alone(self):
        model = Tflite()
        limits = [model.constant(np.array(value, np.float32)) for value in (0, 1)]
        tensors = [tensor("in"), *limits, tensor("x", 1)]
        model.write(tensors, [(Tflite.RANGE, [1, 0, 2], [3])], [0], [3])
        self.assert_frames(np.float32([3, 700, 2]), x=lambda end: np.arange(end, dtype=np.float32))

    def test_a_model_with_state_is_not_run_twice_to_learn_a_size(self):
        variable = {0: ints(), 1: 13, 3: "variable"}
        tensors = [floats("in"), tensor("out", 1, 2, element=Tflite.INT64), variable]
        handle = (Tflite.VAR_HANDLE, [], [2], {3: 111, 4: {0: "", 1: "last"}})
        ops = [handle, (Tflite.ASSIGN_VARIABLE, [2, 0], []), (Tflite.WHERE, [0], [1])]
        Tflite().write(tensors, ops, [0], [1])
        write_graph("m.tflite")
        self.assert_fails("UNIMPLEMENTED: .*depends on the data.*keeps state", *ONE)

    def test_tflite_may_give_its_input_back_or_one_tensor_twice(self):
        for names in "ab", "aa":
            tensors = [floats(name) for name in names]
            Tflite().write(tensors, [(Tflite.ADD, [0, 0], [1])], [0], [1, 0, 1])
            self.assert_frames([A, B], x=lambda a: a + a, y=lambda a: a, z=lambda a: a + a)

    def test_tflite_tensors_may_share_a_name(self):
        ops = [(Tflite.SUB, [0, 1], [2]), (Tflite.ADD, [0, 1], [3])]
        write_graph("m.tflite", "ab", "xy")
        for name in "same", "":
            Tflite().write([floats(name)] * 4, ops, [0, 1], [2, 3])
            self.assert_outputs(A - B, A + B)

    def test_a_model_that_computes_shapes_keeps_its_names_and_trailing_weights(self):
        model = Tflite()
        model.buffers.append({1: np.uint64(4096), 2: np.uint64(B.nbytes)})
        where = tensor("t3", -1, 2, element=Tflite.INT64)
        tensors = [floats("t0"), {**tensor("t1", 1, 3), 2: 1}, floats("t2"), where]
        ops = [(Tflite.ADD, [0, 1], [2]), (Tflite.WHERE, [0], [3])]
        signature = {0: [{0: "p", 1: 0}], 1: [{0: "where", 1: 3}, {0: "sum", 1: 2}], 2: "s"}
        model.write(tensors, ops, [0], [2, 3], [signature])
        Path("m.tflite").write_bytes(Path("m.tflite").read_bytes().ljust(4096) + B.tobytes())
        names = 'input_output_config { output_tensor_names_map { tensor_names: ["where", "sum"] } }'
        write_graph("m.tflite", "a", "xy", names)
        self.weft("run", "g.pbtxt", "--input=a.npy", *TWO[3:])
        np.testing.assert_array_equal(np.load("x.npy"), np.argwhere(A), strict=True)
        np.testing.assert_array_equal(np.load("y.npy"), A + B, strict=True)

    def test_tflite_takes_pictures_of_any_size(self):
        model = Tflite()
        weights = [np.ones((1, 2, 2, 3), np.float32), np.zeros(1, np.float32)]
        tensors = [tensor("in", 1, -1, -1, 3), *map(model.constant, weights)]
        unpadded = {3: 1, 4: {0: 1, 1: 1, 2: 1}}
        ops = [(Tflite.CONV_2D, [0, 1, 2], [3], unpadded)]
        model.write([*tensors, tensor("x", 1, -1, -1, 1)], ops, [0], [3])

        def window_sums(picture):
            rows = picture[1:] + picture[:-1]
            return (rows[:, 1:] + rows[:, :-1]).sum(-1, keepdims=True)[None]

        random = np.random.default_rng(0)
        sizes = (4, 6), (4, 6), (90, 120), (6, 4), (2, 2), (120, 90)
        frames = [random.integers(256, size=(*size, 3)).astype(np.float32) for size in sizes]
        self.assert_frames(frames, x=window_sums)

    def test_each_open_input_is_resized_whatever_the_signatures_order(self):
        tensors = [tensor(name, -1, 3) for name in "qpdc"]
        ops = [(Tflite.ADD, [0, 0], [2]), (Tflite.ADD, [1, 1], [3])]
        write_graph("m.tflite", "ab", "xy")
        np.save("a.npy", A.repeat(2, 0))
        np.save("b.npy", B.repeat(50, 0))
        for step in 1, -1:
            inputs = [{0: "p", 1: 1}, {0: "q", 1: 0}][::step]
            outputs = [{0: "c", 1: 3}, {0: "d", 1: 2}][::step]
            Tflite().write(tensors, ops, [0, 1], [2, 3], [{0: inputs, 1: outputs, 2: "s"}])
            self.assert_outputs(2 * A.repeat(2, 0), 2 * B.repeat(50, 0))

    def test_a_size_that_the_model_cannot_take_is_an_error(self):
        model = Tflite()
        tensors = [tensor("in", -1, 3), model.constant(ints(3)), tensor("out", 3)]
        model.write(tensors, [(Tflite.RESHAPE, [0, 1], [2])], [0], [2])
        write_graph("m.tflite")
        for batch, error in (2, r"not suit inputs of shape \[2, 3\]"), (0, r"shape \[0, 3\]"):
            np.save("a.npy", A.repeat(batch, 0))
            self.assert_fails(f"INVALID_ARGUMENT: .*{error}", *ONE)

    def test_the_ready_classifier_gives_five_probabilities(self):
        logits = np.float32([[-3, 9, -1, -2, -8, -4, -9]])
        probabilities = np.exp(logits) / np.exp(logits).sum()
        picture = helper.make_tensor_value_info("in", TensorProto.FLOAT, [1, 3, 224, 224])
        output = helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, 7])
        run = ROOT / "graphs/image_classification.pbtxt", "--input", PHOTO, "--output=best.jsonl"
        Path("classifier_labels.txt").write_bytes(b"a \rb \rc \rd \re \rf \rg \r")
        for scores in logits, probabilities:
            node = helper.make_node("Constant", [], ["out"], value=numpy_helper.from_array(scores))
            graph = helper.make_graph([node], "test", [picture], [output])
            model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
            onnx.save(model, "classifier.onnx")
            self.weft("run", *run)
            best = read_events("best.jsonl")[0]["proto"]["classification"]
            self.assertEqual([item["label"] for item in best], list("bcdaf"))
            expected = probabilities[0, [1, 2, 3, 0, 5]]
            np.testing.assert_allclose([item["score"] for item in best], expected, rtol=1e-5)
        Path("classifier_labels.txt").write_text("a\ncafé\n", "cp1252")
        self.assert_fails("INVALID_ARGUMENT: .*classifier_labels.txt: line 2 is not UTF-8", *run)

    def test_onnx_tensors_are_in_the_models_order_unless_the_options_map_them(self):
        nodes = [helper.make_node("Sub", ["q", "p"], ["d"]), helper.make_node("Neg", ["p"], ["c"])]
        write_onnx(nodes, ["q", "p"], ["d", "c"])
        write_graph("m.onnx", "ab", "xy")
        self.assert_outputs(A - B, -B)
        maps = """input_output_config { input_tensor_names_map { tensor_names: ["p", "q"] }
            output_tensor_indices_map { model_tensor_indices: [1, 0] } }"""
        write_graph("m.onnx", "ab", "xy", maps)
        self.assert_outputs(-A, B - A)
        write_graph("m.onnx", "ab", "xy", maps.replace('"q"', '"z"'))
        self.assert_fails('INVALID_ARGUMENT: .*each of "q", "p" once', *TWO)

    def test_tflite_tensors_are_in_the_subgraphs_order_whatever_its_signature_says(self):
        ops = [(Tflite.SUB, [0, 1], [2]), (Tflite.ADD, [0, 1], [3])]
        signature = {
            0: [{0: "p", 1: 1}, {0: "q", 1: 0}],
            1: [{0: "c", 1: 3}, {0: "d", 1: 2}],
            2: "s",
        }
        Tflite().write([floats(name) for name in "qpdc"], ops, [0, 1], [2, 3], [signature])
        write_graph("m.tflite", "ab", "xy")
        self.assert_outputs(A - B, A + B)

    def test_onnx_takes_any_batch_and_may_give_its_input_back(self):
        write_onnx([helper.make_node("Neg", ["q"], ["n"])], ["p", "q"], ["p", "n"])
        write_graph("m.onnx", "ab", "xy")
        for batch in 4, 0:
            np.save("a.npy", A.repeat(batch, 0))
            np.save("b.npy", B.repeat(batch, 0))
            self.assert_outputs(A.repeat(batch, 0), -B.repeat(batch, 0))

    def test_a_quantised_model(self):
        terms = {2: np.array([0.5], np.float32), 3: np.array([-4], np.int64)}
        tensors = [floats("in"), {**floats("out"), 1: 9, 4: terms}]
        Tflite().write(tensors, [(Tflite.QUANTIZE, [0], [1])], [0], [1])
        write_graph("m.tflite")
        self.weft("run", *ONE)
        np.testing.assert_array_equal(np.load("out.npy"), np.int8([[-2, 0, 2]]), strict=True)

    def test_a_model_with_state_sees_every_frame_in_order(self):
        # Gives out the frame before, and keeps this one.
        tensors = [floats("in"), floats("out"), {0: ints(), 1: 13, 3: "variable"}]
        handle = (Tflite.VAR_HANDLE, [], [2], {3: 111, 4: {0: "", 1: "last"}})
        ops = [handle, (Tflite.READ_VARIABLE, [2], [1]), (Tflite.ASSIGN_VARIABLE, [2, 0], [])]
        Tflite().write(tensors, ops, [0], [1])
        write_graph("m.tflite")
        for i in range(200):
            np.save(f"in_{i:03}.npy", A * i)
        self.weft("run", "g.pbtxt", "--input=in_%03d.npy", "--output=out_%03d.npy", "--threads=8")
        self.assertEqual([np.load(f"out_{i:03}.npy")[0, 0] for i in range(1, 200)], [*range(199)])

    def test_frames_that_overlap_come_out_in_order(self):
        Tflite().write([floats("in"), floats("out")], [(Tflite.ADD, [0, 0], [1])], [0], [1])
        write_graph("m.tflite")
        for i in range(200):
            np.save(f"in_{i:03}.npy", A[0] * i)  # With no batch axis.
        self.weft("run", "g.pbtxt", "--input=in_%03d.npy", "--output=out_%03d.npy", "--threads=8")
        for i in range(200):
            np.testing.assert_array_equal(np.load(f"out_{i:03}.npy"), A * 2 * i)

    def test_each_node_of_a_custom_operator_has_its_own_attributes(self):
        def write(nodes):
            """From a 4 by 4 picture and 3 points, to two matrices, a crop and 3 points."""
            names = "Landmarks2TransformMatrix", "TransformTensorBilinear", "TransformLandmarks"
            codes = [{}] + [{0: Tflite.CUSTOM, 1: name, 2: 2, 3: Tflite.CUSTOM} for name in names]
            shapes = [(1, 4, 4, 1), (1, 3, 3), (1, 4, 4), (1, 4, 4), (1, 2, 2, 1), (1, 3, 3)]
            tensors = [{0: ints(*shape), 3: f"t{i}"} for i, shape in enumerate(shapes)]
            ops = [
                (Tflite.CUSTOM, ins, [out], {0: code, 5: np.frombuffer(packed, np.uint8)})
                for code, ins, out, packed in nodes
            ]
            Tflite().write(tensors, ops, [0, 1], [4, 5], codes=codes)

        def attributes(subset=(), **scalars):
            builder = flexbuffers.Builder()
            with builder.Map():
                for key, value in {"output_width": 2, "output_height": 2, **scalars}.items():
                    builder.Key(key)
                    builder.Add(value)
                builder.Key("subset_idxs")
                builder.TypedVectorFromElements(subset, flexbuffers.Type.INT)
            return bytes(builder.Finish())

        def nodes(second):
            level = attributes([0, 2], right_rotation_idx=1, scale_x=1.0, scale_y=1.0)
            return [
                (1, [1], 2, level),
                (1, [1], 3, second),
                (2, [0, 2], 4, level),
                (3, [1, 3], 5, level),
            ]

        picture = np.arange(16, dtype=np.float32).reshape(1, 4, 4, 1)
        np.save("a.npy", picture)
        np.save("b.npy", np.float32([[[1, 1, 7], [3, 1, 8], [3, 3, 9]]]))
        write_graph("m.tflite", "ab", "xy")
        write(nodes(attributes([0, 2], right_rotation_idx=1, scale_x=2.0, scale_y=3.0)))
        self.assert_outputs(picture[:, 1:3, 1:3], np.float32([[[2, 2, 7], [6, 2, 8], [6, 8, 9]]]))
        write(nodes(attributes([0, 3])))
        self.assert_fails("INVALID_ARGUMENT: .*Landmarks2TransformMatrix 1 does not fit", *TWO)
        write(nodes(b"\xff\xff\xff"))
        self.assert_fails(
            "INVALID_ARGUMENT: .*Landmarks2TransformMatrix: its attributes are corrupt", *TWO
        )

    def run_for_stats(self, gpu, *arguments):
        """Gives the stats file and what was printed on standard error."""
        flags = "--gpu", gpu, "--stats-file", "stats.json"
        result = self.weft("run", *(arguments or ONE), *flags)
        return json.loads(Path("stats.json").read_text()), result.stderr

    def test_the_delegate_and_the_gpu_option_say_where_a_model_runs(self):
        write_onnx([helper.make_node("Neg", ["p"], ["n"])], ["p"], ["n"])
        on_gpu = "delegate { gpu {} }"
        for options, gpu, engine, dispatches in [
            (on_gpu, "gl", "gl", 1),
            (on_gpu, "cl", "cl", 1),
            ("use_gpu: true", "gl", "gl", 1),
            (on_gpu, "none", "onnxruntime", 0),
            ("delegate { xnnpack {} }", "gl", "onnxruntime", 0),
            ("", "gl", "onnxruntime", 0),  # Its input is on the host.
        ]:
            with self.subTest(options=options, gpu=gpu):
                write_graph("m.onnx", options=options)
                stats, printed = self.run_for_stats(gpu)
                warning = (
                    "weft: warning: m.onnx runs on the CPU because the graph has no hardware GPU\n"
                )
                self.assertEqual(printed, warning if gpu == "none" else "")
                node = "InferenceCalculator"
                model = {"node": node, "engine": engine, "dispatches": dispatches}
                self.assertEqual(stats["models"], [model])
                self.assertEqual(sum(stats["dispatches"].values()), dispatches)
                self.assertEqual(
                    [k["name"] for k in stats["kernels"]], ["negate [1, 3]"] * dispatches
                )
                self.assertTrue(all(kernel["time_us"] > 0 for kernel in stats["kernels"]))
                np.testing.assert_array_equal(np.load("out.npy"), -A)

    def test_a_model_follows_its_input_but_not_to_a_software_driver_that_nobody_chose(self):
        Tflite().write([floats("p"), floats("n")], [(Tflite.ADD, [0, 0], [1])], [0], [1])
        write_graph("m.tflite", inputs=["uploaded"])
        graph = Path("g.pbtxt").read_text().replace("['uploaded']", "'in'")
        upload = "calculator: 'CopyToGPUCalculator' input_stream: 'in' output_stream: 'uploaded'"
        Path("g.pbtxt").write_text(f"{graph} node {{ {upload} }}")
        devices = self.weft("devices").stdout.splitlines()
        has_hardware = any(d.startswith("Open") and "software" not in d for d in devices)
        for gpu, engines in ("gl", ["gl"]), ("auto", ["gl", "cl"] if has_hardware else ["litert"]):
            stats, _ = self.run_for_stats(gpu)
            self.assertIn(stats["models"][0]["engine"], engines)
            np.testing.assert_array_equal(np.load("out.npy"), A + A)

    def test_an_operator_that_the_compiler_lacks_is_named_once_and_runs_on_the_cpu(self):
        write_onnx([helper.make_node("Atan", ["p"], ["n"])], ["p"], ["n"])
        write_graph("m.onnx", options="delegate { gpu {} }")
        stats, printed = self.run_for_stats("gl")
        self.assertRegex(printed, r"\Aweft: warning: m.onnx runs on the CPU because .*Atan.*\n\Z")
        self.assertEqual(stats["models"][0]["engine"], "onnxruntime")
        np.testing.assert_allclose(np.load("out.npy"), np.arctan(A), rtol=1e-5)

    def test_shapes_that_keep_changing_move_to_the_cpu(self):
        write_onnx([helper.make_node("Neg", ["p"], ["n"])], ["p"], ["n"])
        write_graph("m.onnx", options="delegate { gpu {} }")
        batches = [np.full((rows, 3), rows, np.float32) for rows in (1, 2, 3, 4, 1, 5, 6)]
        for i, batch in enumerate(batches):
            np.save(f"in_{i}.npy", batch)
        files = "--input", "in_%d.npy", "--output", "out_%d.npy"
        stats, printed = self.run_for_stats("gl", "g.pbtxt", *files, "--threads", "1")
        self.assertEqual(printed.count("the shapes of its inputs keep changing"), 1)
        self.assertEqual(stats["dispatches"]["gl"], 5)
        self.assertEqual(stats["models"][0]["engine"], "gl")
        for i, batch in enumerate(batches):
            np.testing.assert_array_equal(np.load(f"out_{i}.npy"), -batch)

    def test_a_trace_has_a_span_for_each_kernel_of_a_model(self):
        nodes = [helper.make_node("Softmax", ["p"], ["n"])]
        write_onnx(nodes, ["p"], ["n"])
        write_graph("m.onnx", options="delegate { gpu {} }")
        stats, _ = self.run_for_stats("gl", *ONE, "--trace", "trace.json")
        self.assertTrue(stats["kernels"])
        for kernel in stats["kernels"]:
            self.assertIn(kernel["name"], Path("trace.json").read_text())

    def test_an_input_that_does_not_fit_is_shown_beside_the_models(self):
        write_onnx([helper.make_node("Neg", ["p"], ["n"])], ["p"], ["n"])
        write_graph("m.onnx")
        for given, form in (A.T, r"float32 \[3, 1\]"), (A.astype(np.uint8), r"uint8 \[1, 3\]"):
            np.save("a.npy", given)
            self.assert_fails(rf'INVALID_ARGUMENT: .*"p" is float32 \[any, 3\], .* is {form}', *ONE)

    def test_a_model_that_cannot_run_says_why(self):
        real = (
            MODELS / "mediapipe/modules/face_detection/face_detection_short_range.tflite"
        ).read_bytes()
        Tflite().write([floats("in"), floats("out")], [(Tflite.CUSTOM, [0], [1])], [0], [1])
        for name, contents, error in [
            ("absent.tflite", None, "NOT_FOUND: .*absent.tflite.*--resource-root"),
            ("cut.tflite", real[:100_000], "INVALID_ARGUMENT: .*cut.tflite.*cut short or corrupt"),
            ("page.tflite", b"<html>", "INVALID_ARGUMENT: .*page.tflite is no TFLite model"),
            ("junk.ONNX", b"junk", "INVALID_ARGUMENT: .*junk.ONNX.*cannot read the model"),
            ("empty.onnx", b"", "INVALID_ARGUMENT: .*empty.onnx.*cannot read the model"),
            ("m.tflite", None, "INVALID_ARGUMENT: .*an operator that it lacks"),
        ]:
            with self.subTest(name):
                if contents is not None:
                    Path(name).write_bytes(contents)
                write_graph(name)
                self.assert_fails(error, *ONE)

    def test_a_damaged_tflite_model_is_refused_before_the_engine_sees_it(self):
        write_graph("m.tflite")
        for out, op, fault in [
            (floats("out"), (Tflite.ADD, [0, 0], [1], {0: 1 << 20}), "an operator has no code"),
            (floats("out"), (Tflite.ADD, [0, 2], [1]), "a tensor that it lacks"),
            (floats("out"), (Tflite.ADD, [0, 0], [1, 1]), "write one tensor"),
            ({0: ints(9, 3)}, (Tflite.DEQUANTIZE, [0], [1]), "another shape than its weights"),
            ({0: ints(*[1] * 87)}, (Tflite.ADD, [0, 0], [1]), "an impossible shape"),
            ({**floats("out"), 2: 9}, (Tflite.ADD, [0, 0], [1]), "a tensor has no buffer"),
        ]:
            Tflite().write([floats("in"), out], [op], [0], [1])
            self.assert_fails(f"INVALID_ARGUMENT: .*m.tflite.*corrupt .*{fault}", *ONE)

    def test_onnx_weights_come_from_beside_the_model_and_not_the_working_directory(self):
        Path("models").mkdir()
        write_onnx_with_weights_beside("models/big.onnx")
        Path("w.data").write_bytes(A.tobytes())
        for model, flags in ("models/big.onnx", []), ("big.onnx", ["--resource-root=models"]):
            write_graph(model)
            self.weft("run", *ONE, *flags)
            np.testing.assert_array_equal(np.load("out.npy"), A + B)
        self.weft("run", "../g.pbtxt", "--input=../a.npy", "--output=out.npy", cwd="models")
        np.testing.assert_array_equal(np.load("models/out.npy"), A + B)
        Path("models/w.data").unlink()
        self.assert_fails("INVALID_ARGUMENT: .*w.data", *ONE, "--resource-root=models")

    def test_onnx_weights_are_never_read_from_outside_the_models_folder(self):
        Path("models").mkdir()
        write_onnx_with_weights_beside("models/big.onnx")
        Path("models/w.data").rename("w.data")
        Path("models/link.data").symlink_to("../w.data")
        model = onnx.load("models/big.onnx", load_external_data=False)
        write_graph("models/big.onnx")
        for location in "../w.data", os.path.abspath("w.data"), "link.data":
            model.graph.initializer[0].external_data[0].value = location
            Path("models/big.onnx").write_bytes(model.SerializeToString())
            self.assert_fails("INVALID_ARGUMENT: .*weights in its own folder", *ONE)

    def test_a_missing_engine_says_how_to_get_it(self):
        write_onnx([helper.make_node("Neg", ["p"], ["n"])], ["p"], ["n"])
        write_graph("m.onnx")
        error = "FAILED_PRECONDITION: .*nowhere/libonnxruntime.so.*weft-fetch"
        self.assert_fails(error, *ONE, env={**os.environ, "WEFT_ENGINE_DIR": "nowhere"})


if __name__ == "__main__":
    unittest.main()
