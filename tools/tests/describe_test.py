"""`weft describe`, and the reference that is made from it."""

import unittest
from pathlib import Path

from reference import reference
from weft_testing import PLUGIN, ROOT, WEFT, WeftTestCase

LIMITED = """type: "Limited" input_stream: "IMAGE:in" output_stream: "out"
graph_options { [type.googleapis.com/mediapipe.FlowLimiterCalculatorOptions] { max_in_queue: 7 } }
"""


class DescribeTest(WeftTestCase):
    def assert_describes(self, arguments: list[object], *expected: str) -> None:
        """Each of `expected` is a run of whole lines, whatever their spacing."""
        output = self.weft("describe", *arguments).stdout
        text = "".join(f"\n{' '.join(line.split())}" for line in output.splitlines()) + "\n"
        for lines in expected:
            self.assertIn(f"\n{lines}\n", text, output)

    def test_ports_options_defaults_and_back_ends(self):
        self.assert_describes(
            ["FlowLimiterCalculator"],
            "Back ends: CPU",
            "Input stream handler: ImmediateInputStreamHandler",
            "Input streams\n(untagged) 1 or more any type\nFINISHED required any type",
            "Output streams\n(untagged) 1 or more as the input stream\nALLOW optional bool",
            "or options { [mediapipe.FlowLimiterCalculatorOptions.ext] { ... } }",
            "max_in_flight int32 1",
        )
        self.assert_describes(
            ["RasterCalculator"],
            "Back ends: CPU, OpenGL ES, OpenCL",
            "mode enum CONSTANT CONSTANT, EDGE, REFLECT",
        )
        self.assert_describes(["KernelCalculator"], "Back ends: OpenGL ES, OpenCL")

    def test_a_plugins_calculator(self):
        self.assert_describes(["--plugin", PLUGIN], "RepeatCalculator", "SwitchContainer")
        self.assert_describes(
            ["RepeatCalculator", "--plugin", PLUGIN],
            "Input streams\nTEXT required std::string\n",
            "Output streams\nSIZE optional int\nTEXT required std::string\n",
            'times int32 2\nseparator string "-"\ntail repeated string',
        )

    def test_a_subgraph_on_the_graph_path(self):
        Path("any.pbtxt").write_text(LIMITED)
        self.assert_describes(["--graph-path=."], "Subgraphs\nCopy", "Limited")
        self.assert_describes(
            ["Limited", "--graph-path=."], "Input streams\nIMAGE in", "max_in_queue int32 7"
        )

    def test_an_unknown_name(self):
        error = self.weft("describe", "Raster", status=1).stderr
        self.assertRegex(error, '^weft: NOT_FOUND: .*did you mean "RasterCalculator"')

    def test_the_reference_is_current(self):
        self.assertTrue(
            (ROOT / "docs/reference.md").read_text() == reference(WEFT),
            "docs/reference.md is stale. Regenerate it with:\n  bazel build //tools:weft && "
            "python3 docs/reference.py bazel-bin/tools/weft > docs/reference.md",
        )


if __name__ == "__main__":
    unittest.main()
