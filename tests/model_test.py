"""`weft model`."""

import io
import json
import os
import re
import unittest
import zipfile
from pathlib import Path

import numpy as np
import onnx
from model_files import flat, ints
from onnx import helper
from weft_testing import MODELS, PHOTO, WeftTestCase

(PALM,) = MODELS.glob("mediapipe/modules/*/palm_detection_lite.tflite")
(HAND,) = MODELS.glob("mediapipe/modules/*/hand_landmark_lite.tflite")
(MESH,) = MODELS.glob("mediapipe/modules/*/face_landmark_with_attention.tflite")
RESHAPE, SOFTMAX, CUSTOM = 22, 25, 32
FLOAT32, UINT8 = 0, 3
# It would clear the screen, start a line, turn the text around, and is no UTF-8.
UNRULY = b'a\x1b[2J\nEngine\r\xc2\x9b\xe2\x80\xae\xff"z'
TAMED = r"a\x1b[2J\x0aEngine\x0d\u009b\u202e\xff"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def classifier(labels="cat\ndog's toy\ncafé 猫", quantised=False, name="pixels", custom=None):
    """From one pixel to three scores, with metadata."""
    kind = {1: UINT8, 4: {2: np.float32([0.25]), 3: np.int64([7])}} if quantised else {1: FLOAT32}
    tensors = [
        {0: ints(1, 1, 1, 3), 3: name, **kind},
        {0: ints(2), 1: 2, 2: 1},
        {0: ints(1, 3), **kind},
        {0: ints(1, 3), **kind},
        {0: ints(1, 3), 3: "scores", **kind},
    ]
    codes = [{0: RESHAPE}, {0: CUSTOM, 1: custom} if custom else {0: SOFTMAX}]
    operators = [{1: ints(0, 1), 2: ints(2)}]
    operators += [{0: 1, 1: ints(i), 2: ints(i + 1), 3: 9, 4: {0: 1.0}} for i in (2, 3)]
    normalisation = {0: 1, 1: {0: np.float32([1, 2, 3]), 1: np.float32([4, 5, 6.5])}}
    ports = {2: [{0: "image", 4: [normalisation]}], 3: [{6: [{0: "labels.txt", 2: 2}]}]}
    buffers = [{}, {0: ints(1, 3).tobytes()}, {0: flat({0: name, 3: [ports]}, b"M001")}]
    graph = {0: tensors, 1: ints(0), 2: ints(4), 3: operators}
    model = {0: 3, 1: codes, 2: [graph], 4: buffers, 6: [{0: "TFLITE_METADATA", 1: 2}]}
    return flat(model, b"TFL3") + zipped({"labels.txt": labels})


def onnx_model(*nodes, shape=(1, 4), element=onnx.TensorProto.FLOAT, **properties):
    """The nodes lead from x to y."""
    ports = [[helper.make_tensor_value_info(name, element, shape)] for name in "xy"]
    model = helper.make_model(
        helper.make_graph(nodes, "model", *ports), opset_imports=[helper.make_opsetid("", 13)]
    )
    helper.set_model_props(model, properties)
    return model.SerializeToString()


def node(kind, **attributes):
    return helper.make_node(kind, ["x"], ["y"], **attributes)


class ModelTest(WeftTestCase):
    def report(self, name, contents, *flags):
        """With no engine to be found, and with single spaces."""
        Path(name).write_bytes(contents)
        flags = flags or ["--gpu=none"]
        result = self.weft("model", name, *flags, env=os.environ | {"WEFT_ENGINE_DIR": "nowhere"})
        self.assertEqual(result.stderr, "")
        return "".join(f"\n{' '.join(line.split())}" for line in result.stdout.split("\n"))

    def assert_lines(self, report, *expected):
        for lines in expected:
            self.assertIn(f"\n{lines}\n", report, report)

    def refuses(self, name, contents, error):
        if contents is not None:
            Path(name).write_bytes(contents)
        result = self.weft("model", name, "--gpu=none", status=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, rf"\Aweft: \w+: {name}.*{error}.*\n\Z")

    def test_a_model_with_metadata(self):
        self.assert_lines(
            self.report("m.tflite", classifier()),
            'm.tflite: a TFLite model\nTask: image_classifier\nName: "pixels"',
            'Inputs\n"pixels": float32 [1, 1, 1, 3]\nName in the metadata: "image"\n'
            "Normalisation: mean [1, 2, 3], std [4, 5, 6.5]\n",
            'Outputs\n"scores": float32 [1, 3]\nLabels: 3\n',
            'Labels of "scores"\n0 "cat" 1 "dog\'s toy" 2 "café 猫"\n',
            "Operators\n2 SOFTMAX\n1 RESHAPE\n",
            "Engine\nlitert, on the CPU, because --gpu is none\nThe GPU compiler can run it.",
        )

    def test_every_label_is_listed_in_lines_that_fit(self):
        names = [f"class {i}" for i in range(1000)]
        report = self.report("m.tflite", classifier("\n".join(names)))
        listed = report[report.index("Labels of") : report.index("Operators")]
        self.assertEqual(re.findall(r'(\d+) "(.*?)"', listed), [(n[6:], n) for n in names])
        self.assertLessEqual(max(map(len, listed.splitlines())), 100)

    def test_a_quantised_model_stays_on_the_cpu(self):
        self.assert_lines(
            self.report("m.tflite", classifier(quantised=True), "--gpu=gl"),
            '"scores": uint8 [1, 3]\nQuantisation: scale 0.25, zero point 7',
            "litert, on the CPU\nThe GPU compiler cannot run it, because its operator RESHAPE is "
            "quantised, or is not float32.",
        )

    def test_custom_operators(self):
        self.assert_lines(
            self.report("m.tflite", classifier(custom="Mine")),
            "2 custom Mine",
            "The GPU compiler cannot run it, because it has the operator custom Mine.\n"
            "The CPU's engine will probably refuse the operator custom Mine.",
        )
        known = self.report("mesh.tflite", MESH.read_bytes())
        self.assert_lines(known, "3 custom TransformTensorBilinear", "The GPU compiler can run it.")
        self.assertNotIn("refuse", known)

    def test_onnx(self):
        nodes = helper.make_node("Relu", ["x"], ["t"]), helper.make_node("Relu", ["t"], ["y"])
        model = onnx_model(*nodes, shape=("n", "c", "h", "w"), names="{0: 'a', 1: 'b'}")
        self.assert_lines(
            self.report("m.onnx", model),
            "m.onnx: an ONNX model",
            'Inputs\n"x": float32 [any, any, any, any]\n',
            'Labels of "y"\n0 "a" 1 "b"',
            "Operators\n2 Relu\n",
            "onnxruntime, on the CPU, because --gpu is none\n"
            "The GPU compiler can run it given [1, 3, 224, 224].",
        )

    def test_operators_in_branches_and_in_other_domains(self):
        branch = helper.make_graph([node("Tanh", domain="acme")], "branch", [], [])
        self.assert_lines(
            self.report("m.onnx", onnx_model(node("If", then_branch=branch, else_branch=branch))),
            "Operators\n2 acme.Tanh\n1 If\n",
            "The GPU compiler cannot run it, because it has the operator If.\n"
            "The CPU's engine will probably refuse the operator acme.Tanh.",
        )

    def test_a_refused_attribute_names_its_operator(self):
        report = self.report("m.onnx", onnx_model(node("Relu", strange=1)))
        self.assertRegex(report, "cannot run it, because .*strange.*, in the operator Relu")

    def test_a_type_that_weft_lacks(self):
        self.assert_lines(
            self.report("m.onnx", onnx_model(node("Identity"), element=onnx.TensorProto.STRING)),
            '"x": a type that Weft lacks [1, 4]',
            'Weft cannot run it at all, because of the type of "x".',
        )

    def test_the_engine_is_the_one_that_a_run_uses(self):
        np.save("x.npy", np.ones((1, 4), np.float32))
        Path("g.pbtxt").write_text("""input_stream: "in"
            node { calculator: "InferenceCalculator" input_stream: "TENSOR:in" output_stream: "TENSOR:out"
              options { [mediapipe.InferenceCalculatorOptions.ext] {
                model_path: "m.onnx" delegate { gpu {} } } } }""")  # noqa: E501
        engines = set()
        for kind, flags in [("Relu", ["--gpu=cl"]), ("Hardmax", ["--gpu=cl"]), ("Relu", [])]:
            Path("m.onnx").write_bytes(onnx_model(node(kind)))
            self.weft("run", "g.pbtxt", "--input=x.npy", "--stats-file=s.json", *flags)
            [model] = json.loads(Path("s.json").read_text())["models"]
            self.assertIn(
                f"Engine\n  {model['engine']}, on ", self.weft("model", "m.onnx", *flags).stdout
            )
            engines.add(model["engine"])
        self.assertLessEqual({"cl", "onnxruntime"}, engines)

    def test_each_model_in_a_bundle(self):
        entries = {
            "hand_detector.tflite": PALM.read_bytes(),
            "hand_landmarks_detector.tflite": HAND.read_bytes(),
            "notes.txt": "",
            "more.task": zipped({"m.tflite": classifier()}),
        }
        report = self.report("h.task", zipped(entries))
        self.assert_lines(
            report,
            "h.task: a bundle\nTask: hand_landmarker\n",
            "Files\n" + "\n".join(f'"{name}"' for name in entries),
            "== h.task/hand_detector.tflite: a TFLite model",
            '"input_1": float32 [1, 192, 192, 3]',
            "== h.task/hand_landmarks_detector.tflite: a TFLite model",
            '"input_1": float32 [1, 224, 224, 3]',
            "== h.task/more.task/m.tflite: a TFLite model",
        )
        self.assertEqual(report.count("The GPU compiler can run it."), 3)

    def test_a_bundle_that_its_task_would_refuse(self):
        report = self.report("h.task", zipped({"hand_detector.tflite": PALM.read_bytes()}))
        self.assertRegex(report, 'The task refuses h.task: .*no entry "hand_landmarks_detector')

    def test_text_from_the_file_stays_text(self):
        model = classifier(
            "a\x1b]0;title\x07b\nc\u2028d\n" + "e" * 9999, name=UNRULY, custom=UNRULY
        )
        report = self.report("m.task", zipped({"\x1b[1m.tflite": model}))
        self.assert_lines(
            report,
            r"== m.task/\x1b[1m.tflite: a TFLite model",
            rf'Name: "{TAMED}\"z"',
            rf'"{TAMED}\"z": float32 [1, 1, 1, 3]',
            r'0 "a\x1b]0;title\x07b" 1 "c\u2028d"',
            f'2 "{"e" * 300}"...',
            f'2 custom {TAMED}"z',
        )
        self.assertTrue(report.replace("\n", "").isprintable(), report)
        self.refuses("m.task", zipped({"\x1b\n.tflite": "text"}), r"\\x1b\\x0a.tflite: it is not")

    def test_cut_files(self):
        bundle, relu = zipped({"m.tflite": classifier()}), onnx_model(node("Relu"))
        for name, whole in ("m.tflite", PALM.read_bytes()), ("m.task", bundle), ("m.onnx", relu):
            for size in 20, len(whole) // 2, len(whole) - 6:
                with self.subTest(name, size=size):
                    self.refuses(name, whole[:size], "cut short")
        self.refuses("m.task", zipped({"m.tflite": classifier()[:-30]}), "/m.tflite: .*cut short")

    def test_wrong_files(self):
        self.refuses("absent.onnx", None, "No such file")
        self.refuses("m.tflite", b"", "it is empty")
        self.refuses("m.onnx", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer")
        self.refuses("m.task", b"<!DOCTYPE html>", "web page")
        self.refuses("photo.png", PHOTO.read_bytes(), "no .tflite model or .task bundle")
        self.refuses("m.pt", zipped({"data.pkl": ""}), "ZIP archive with no .tflite model")
        os.mkfifo("pipe.onnx")
        self.refuses("pipe.onnx", None, "not a plain file")
        nested = classifier()
        for name in "m.tflite", *["m.task"] * 6:
            nested = zipped({name: nested})
        self.refuses("m.task", nested, "nested too deeply")


if __name__ == "__main__":
    unittest.main()
