"""`weft describe`."""

import unittest
from pathlib import Path

from weft_testing import PLUGIN, WeftTestCase

LIMITED = """# Drops frames
# when it is behind.
type: "Limited"
input_stream: "IMAGE:in"  # The frames.
output_stream: "out"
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
            "(untagged): any type, any number",
            "FINISHED: any type",
            "ALLOW: bool, optional",
            "or options { [mediapipe.FlowLimiterCalculatorOptions.ext] { ... } }",
            "max_in_flight: int32, by default 1",
        )
        self.assert_describes(
            ["RasterCalculator"],
            "Back ends: CPU, OpenGL ES, OpenCL",
            "mode: enum, by default CONSTANT",
        )
        self.assert_describes(["KernelCalculator"], "Back ends: OpenGL ES, OpenCL")
        self.assert_describes(["ThresholdingCalculator"], "May change during a run: threshold")

    def test_a_plugins_calculators(self):
        self.assert_describes(["--plugin", PLUGIN], "RepeatCalculator", "SwitchContainer")
        self.assert_describes(
            ["RepeatCalculator", "--plugin", PLUGIN],
            "This calculator does not declare itself, so it may have more ports than these.",
            'times: int32, by default 2\nseparator: string, by default "-"\ntail: repeated string',
        )
        text = self.weft("describe", "RepeatCalculator", "--plugin", PLUGIN).stdout
        self.assertRegex(text, r'(?s)With no ports connected, it says: .*HasTag\("TEXT"\)')
        self.assert_describes(
            ["BusyCalculator", "--plugin", PLUGIN],
            'Computes until the working folder has a file named "enough".',
            "Input streams\n(untagged): any type\nStarts the work.",
        )

    def test_a_subgraph_on_the_graph_path(self):
        Path("any.pbtxt").write_text(LIMITED)
        self.assert_describes(["--graph-path=."], "Subgraphs", "Copy", "Limited", "Tasks")
        self.assert_describes(
            ["Limited", "--graph-path=."],
            "Drops frames when it is behind.",
            "Input streams\nIMAGE: in\nThe frames.",
            "max_in_queue: int32, by default 7",
        )

    def test_an_unknown_name(self):
        error = self.weft("describe", "Raster", status=1).stderr
        self.assertRegex(error, '^weft: NOT_FOUND: .*did you mean "RasterCalculator"')


if __name__ == "__main__":
    unittest.main()
