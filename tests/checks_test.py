"""Graphs that are well formed, but would not do what their authors meant."""

import unittest
from pathlib import Path

from weft_testing import PLUGIN, ROOT, WeftTestCase, read_events, write_events

FACES = ROOT / "graphs/face_detection.pbtxt"
HANDS = ROOT / "graphs/hand_tracking.pbtxt"
POSE = ROOT / "graphs/pose_tracking.pbtxt"
MESH = ROOT / "graphs/face_mesh.pbtxt"


def any_options(message: str, fields: str = "") -> str:
    return f"node_options {{ [type.googleapis.com/{message}] {{ {fields} }} }}"


def extension(message: str, fields: str = "") -> str:
    return f"options {{ [{message}.ext] {{ {fields} }} }}"


def node(calculator: str, inputs: str = "", outputs: str = "", extra: str = "") -> str:
    """A port that starts with $ is a side packet."""
    ports = [
        f'{way}_{"side_packet" if port[0] == "$" else "stream"}: "{port.lstrip("$")}"'
        for way, some in (("input", inputs), ("output", outputs))
        for port in some.split()
    ]
    return f'node {{ calculator: "{calculator}" {" ".join(ports)} {extra} }}\n'


def alone(calculator: str, inputs: str, outputs: str, fields: str, options_of: str = "") -> str:
    """A graph of one node, which has a port for each of these tags."""
    tags = inputs.split()
    return "".join(f'input_stream: "in{i}"\n' for i in range(len(tags))) + node(
        f"{calculator}Calculator",
        " ".join(f"{tag}:in{i}" for i, tag in enumerate(tags)),
        f"{outputs}:out",
        any_options(f"mediapipe.{options_of or calculator}CalculatorOptions", fields),
    )


class ChecksTestCase(WeftTestCase):
    def check(self, text: str, *flags: object, status: int) -> str:
        Path("g.pbtxt").write_bytes(text.encode())
        return self.weft("check", "g.pbtxt", *flags, status=status).stderr

    def assert_valid(self, text: str, *flags: object) -> None:
        self.assertEqual(self.check(text, *flags, status=0), "")

    def assert_refused(self, error: str, text: str, *flags: object) -> None:
        self.assertRegex(self.check(text, *flags, status=1), error)


class OptionsTest(ChecksTestCase):
    def test_no_built_in_calculator_takes_the_options_of_another(self):
        listing = self.weft("describe").stdout.split("Subgraphs")[0].split()[1:]
        names = [name for name in listing if name != "GateCalculator"]
        self.assertGreater(len(names), 100)
        for spelling in any_options, extension:
            options = spelling("mediapipe.GateCalculatorOptions")
            errors = self.check("".join(node(name, extra=options) for name in names), status=1)
            for name in names:
                self.assertIn(f": {name} does not read mediapipe.GateCalculatorOptions", errors)

    def test_nor_does_a_subgraph(self):
        options = any_options("mediapipe.GateCalculatorOptions")
        graph = 'input_stream: "in"' + node("Copy", "in", "out", options)
        self.assert_refused("Copy does not read mediapipe.Gate", graph, "--graph-path=.")

    def test_a_ported_calculator_may_read_any_options_in_open(self):
        options = any_options("mediapipe.GateCalculatorOptions")
        graph = 'input_stream: "in"' + node("RepeatCalculator", "TEXT:in", "TEXT:out", options)
        self.assert_valid(graph, "--plugin", PLUGIN)

    def test_the_ready_graphs_refuse_senseless_settings(self):
        for graph, setting, error in [
            (FACES, "marks.thickness=nan", "thickness must be a number, not NaN"),
            (FACES, "marks.thickness=-1", "thickness must be finite and not negative, not -1"),
            (FACES, "marks.thickness=inf", "thickness must be finite"),
            (FACES, "marks.color.g=999", "color.g must be from 0 to 255, not 999"),
            (FACES, "marks.text.outline_color.r=-1", "outline_color.r must be from 0 to 255"),
            (FACES, "decode.x_scale=0", "x_scale must be positive"),
            (FACES, "decode.h_scale=-128", "h_scale must be positive"),
            (FACES, "merge.min_suppression_threshold=30", "must be from 0 to 1, not 30"),
            (FACES, "SsdAnchorsCalculator.aspect_ratios=0", "aspect_ratios must be positive"),
            (HANDS, "marks.connection_color.b=256", "connection_color.b must be from 0 to 255"),
            (HANDS, "pen.multiplier=0", "multiplier must be positive"),
            (HANDS, "hands__RectTransformationCalculator.scale_x=0", "scale_x must be positive"),
            (HANDS, "hand__RectTransformationCalculator.scale_y=-2", "scale_y must be positive"),
            (HANDS, "hand__RectTransformationCalculator.shift_x=nan", "shift_x must be a number"),
            (HANDS, "keep.threshold=30", "threshold must be from 0 to 1, not 30"),
            (MESH, "keep.threshold=-0.5", "threshold must be from 0 to 1"),
            (POSE, "keep.threshold=30", "threshold must be from 0 to 1"),
            (POSE, "marks.visibility_threshold=50", "visibility_threshold must be from 0 to 1"),
            (POSE, "steady.one_euro_filter.beta=nan", "one_euro_filter.beta must be a number"),
            (POSE, "SsdAnchorsCalculator.aspect_ratios=1,nan", "aspect_ratios must be a number"),
        ]:
            with self.subTest(setting):
                self.assertIn(error, self.weft("check", graph, "--set", setting, status=1).stderr)

    def test_an_option_or_a_port_that_would_be_ignored_is_refused(self):
        end = "rotation_vector_end_keypoint_index: 1"
        for error, graph in [
            ("without rotation_vector_start", alone("DetectionsToRects", "DETECTION", "RECT", end)),
            (
                "SCORES goes only with LABELS",
                alone("LabelsToRenderData", "CLASSIFICATIONS SCORES", "RENDER_DATA", ""),
            ),
            ("unless both", alone("ImageTransformation", "IMAGE", "IMAGE", "output_width: 64")),
            (
                "norm_center_x has no effect without norm_center_y",
                alone("ImageCropping", "IMAGE", "IMAGE", "width: 2 height: 2 norm_center_x: 0"),
            ),
        ]:
            with self.subTest(error):
                self.assert_refused(error, graph)

    def test_data_may_be_nan_and_a_plain_threshold_any_number(self):
        self.assert_valid(alone("Thresholding", "FLOAT", "FLAG", "threshold: 30"))
        pad = any_options("weft.RasterCalculatorOptions", "op { pad { pads: [1, 1] value: nan } }")
        self.assert_valid('input_stream: "in"' + node("RasterCalculator", "in", "out", pad))


class SidePacketsTest(ChecksTestCase):
    OPEN = node(
        "ConstantSidePacketCalculator",
        outputs="$PACKET:is_open",
        extra=extension(
            "mediapipe.ConstantSidePacketCalculatorOptions", "packet { bool_value: true }"
        ),
    )

    def gate(self, side: str, output: str = "out") -> str:
        return node("GateCalculator", f"in $ALLOW:{side}", output)

    def setUp(self):
        super().setUp()
        write_events("in.jsonl", [{"t": 0, "int": 1}])

    def test_a_misspelt_optional_one_is_named_and_stops_the_run(self):
        graph = 'input_stream: "in" output_stream: "out"' + self.OPEN + self.gate("is_opne")
        error = '.*"is_opne" gets no value, but "is_open" is produced and never read'
        self.assertRegex(self.check(graph, status=0), error)
        self.assert_fails(f"INVALID_ARGUMENT: {error}", "g.pbtxt", "--input=in.jsonl")
        Path("top.pbtxt").write_text('input_stream: "in"' + node("G", "in", "out"))
        arguments = "top.pbtxt", "--input=in.jsonl", "--graph-path=."
        self.assert_fails('INVALID_ARGUMENT: .*"g__is_opne".*"g__is_open"', *arguments)

    def test_one_that_is_like_a_declared_or_used_name_is_named(self):
        declared = 'input_stream: "in" input_side_packet: "is_open"' + self.gate("is_opn")
        self.assertIn('but "is_open" is declared', self.check(declared, status=0))
        self.check(
            'input_stream: "in"' + self.OPEN + self.gate("is_open", "a") + self.gate("is_opn"),
            status=0,
        )
        self.assertIn('"is_opn" gets no', self.weft("run", "g.pbtxt", "--input=in.jsonl").stderr)

    def test_a_similar_name_that_is_declared_or_supplied_is_meant(self):
        graph = 'input_stream: "in"' + self.OPEN + self.gate("is_open2")
        self.assert_valid('input_side_packet: "is_open2"' + graph)
        self.check(graph, status=0)
        flags = "--input=in.jsonl", "--output=out=out.jsonl", "--side=is_open2=true"
        self.assertEqual(self.weft("run", "g.pbtxt", *flags).stderr, "")
        self.assertEqual(len(read_events("out.jsonl")), 1)


class LoopsTest(ChecksTestCase):
    def test_an_outer_stream_cannot_be_used_inside_a_loop(self):
        graph = HANDS.read_text().replace('"IMAGE_SIZE:loop_size"', '"IMAGE_SIZE:size"')
        errors = self.check(graph, status=1).splitlines()
        self.assertEqual(len(errors), 1)
        self.assertRegex(errors[0], '"size" is from outside the loop that "region".*CLONE')

    def test_nor_a_loops_stream_after_it(self):
        graph = HANDS.read_text().replace('"VECTOR:marks"', '"hand_marks"')
        self.assert_refused('"hand_marks" out through an EndLoop', graph)

    def test_loops_may_run_side_by_side(self):
        self.assert_valid(
            'input_stream: ["a", "b"]'
            + node("BeginLoopFloatCalculator", "ITERABLE:a", "ITEM:x BATCH_END:a_end")
            + node("BeginLoopFloatCalculator", "ITERABLE:b", "ITEM:y BATCH_END:b_end")
            + node("MergeCalculator", "x y", "z")
            + node("EndLoopFloatCalculator", "ITEM:z BATCH_END:a_end", "ITERABLE:c")
            + node("MergeCalculator", "a c", "d")
        )


class EmptyFilesTest(ChecksTestCase):
    def test_a_file_with_no_graph_is_named_with_the_cause(self):
        for text, cause in [
            ("", "the file is empty;"),
            ("\ufeff \n", "the file is empty;"),
            ("# One.\r\n# Two.\r\n", "empty but for comments"),
            (FACES.read_text().replace("\n", "\r"), "carriage return"),
            ('input_stream: "in"\r# Then.\r' + node("MergeCalculator", "in", "out"), "carriage"),
        ]:
            with self.subTest(text[:20]):
                self.assert_refused(f"g.pbtxt: .*{cause}", text)
                self.assert_fails(f"INVALID_ARGUMENT: g.pbtxt: .*{cause}", "g.pbtxt")
        Path("g.binarypb").touch()
        self.assert_fails("INVALID_ARGUMENT: g.binarypb: .*empty", "g.binarypb")
        self.assert_valid(FACES.read_text().replace("\n", "\r\n"))


if __name__ == "__main__":
    unittest.main()
