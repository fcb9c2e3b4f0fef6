"""`weft draw`. The tests read the drawing back through Graphviz, or as XML."""

import json
import subprocess
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from weft_testing import COPY, COPY_TEXT, MOSAIC, PHOTO, ROOT, WeftTestCase

LIMITED_BLUR = """input_stream: "in" output_stream: "out"
node { name: "limiter" calculator: "FlowLimiterCalculator" input_side_packet: "MAX_IN_FLIGHT:most"
       input_stream: ["in", "FINISHED:out"] output_stream: "admitted"
       input_stream_info { tag_index: "FINISHED" back_edge: true } }
node { name: "soften" calculator: "Blur" input_stream: "admitted" output_stream: "out" }
"""


def texts(svg: str) -> list[str]:
    found = ElementTree.parse(svg).iterfind(".//{*}text")
    return [" ".join((element.text or "").split()) for element in found]


def layout(dot: str) -> Any:
    return json.loads(subprocess.check_output(["dot", "-Tdot_json", dot]))


class DrawTest(WeftTestCase):
    def test_subgraphs_back_edges_and_where_data_lives(self):
        Path("g.pbtxt").write_text(LIMITED_BLUR)
        storage = "--set=soften__CopyToGPUCalculator.storage=CL_IMAGE"
        self.weft("draw", "g.pbtxt", "-o", "g.dot", "--graph-path", ROOT / "graphs", storage)
        drawing = layout("g.dot")
        (box,) = [part for part in drawing["objects"] if "nodes" in part]
        self.assertRegex(box["label"], "soften.*Blur")
        self.assertEqual(len(box["nodes"]), 4)

        def streams(key: str, value: str) -> list[str]:
            edges = [edge for edge in drawing["edges"] if value in edge[key]]
            return sorted(edge["label"].split()[0] for edge in edges)

        self.assertEqual(streams("style", "dashed"), ["out"])
        self.assertEqual(len(streams("style", "dotted")), 1)
        on_gpu = ["blurred", "half_done", "on_gpu", "on_gpu"]
        self.assertEqual(streams("label", "CL_IMAGE"), on_gpu)

    def test_a_graph_for_calculators_that_weft_lacks(self):
        Path("g.pbtxt").write_text("""input_stream: ["a", "b"] output_stream: "misspelt"
            node { calculator: "Lacking" input_stream: ["IMAGE_GPU:a", "IMAGE:b"] }""")
        self.weft("draw", "g.pbtxt", "-o", "g.dot")
        drawing = layout("g.dot")
        gpu, either = drawing["edges"]
        self.assertIn(" GPU ", gpu["label"])
        self.assertIn(f'"{either["color"]}">either', drawing["label"])
        (lacking, output) = drawing["objects"][2:]
        self.assertEqual((output["label"], output["color"]), ("misspelt", lacking["color"]))
        faults = self.weft("check", "g.pbtxt", status=1).stderr
        self.assertRegex(faults, '(?s)nothing produces .*"misspelt".*"Lacking"')

    def test_times_are_summed_from_a_trace(self):
        name = "PassThroughCalculator"
        call = {"name": name, "cat": "Process", "args": {}}
        events = [
            call | {"ph": "X", "ts": 0, "dur": 1000},
            call | {"ph": "X", "ts": 0, "dur": 9999, "cat": "Open"},
            call | {"ph": "b", "ts": 2000, "id": 1},
            {"ph": "b", "cat": "kernel", "ts": 2000, "id": 2, "args": {"node": name}},
            call | {"ph": "e", "ts": 5000, "id": 1},
            {"ph": "e", "cat": "kernel", "ts": 2500, "id": 2},
        ]
        Path("t.json").write_text(json.dumps({"traceEvents": events}))
        self.weft("draw", COPY, "--trace=t.json", "-o", "g.svg")
        self.assertLessEqual({"4.0 ms", "2 calls of 2.0 ms", "kernel 500.0 us"}, {*texts("g.svg")})

    def test_a_real_trace(self):
        self.weft("run", MOSAIC, "--input", PHOTO, "--gpu=none", "--trace=t.json")
        self.assertEqual(self.weft("draw", MOSAIC, "--trace=t.json", "-o", "g.SVG").stderr, "")
        self.assertEqual(texts("g.SVG").count("1 call"), 3)

    def test_names_stay_text(self):
        names = ['"] x -> y [a="', "<script>&lt;&amp;", r"\N \G \n \\", "é <b>]]>", "%s {|}"]
        nodes = [json.dumps(name, ensure_ascii=False) for name in names] + [r'"a\001\377b"']
        node = 'node {{ name: {} calculator: "PassThroughCalculator" }}\n'
        Path("<i>&.pbtxt").write_text("".join(map(node.format, nodes)))
        self.weft("draw", "<i>&.pbtxt", "-o", "g.svg")
        self.assertLessEqual({*names, "a \ufffdb", "<i>&.pbtxt"}, {*texts("g.svg")})

    def test_a_faulty_graph_is_drawn_with_warnings(self):
        Path("g.pbtxt").write_text(COPY_TEXT + 'node { calculator: "Lost" input_stream: "ghost" }')
        warnings = self.weft("draw", "g.pbtxt", "-o", "g.svg").stderr
        self.assertRegex(
            warnings, '^weft: warning: g.pbtxt:4: .*"Lost"; .*\nweft: warning: .*"ghost"'
        )
        self.assertLessEqual({"Lost", "ghost", "PassThroughCalculator"}, {*texts("g.svg")})

    def test_a_failure_leaves_the_old_drawing(self):
        Path("g.svg").write_text("old")
        Path("torn.pbtxt").write_text("node {")
        Path("huge.pbtxt").write_text('node { calculator: "PassThroughCalculator" }' * 2001)
        Path("empty.json").write_text('{"traceEvents": []}')
        for arguments, error in [
            (["torn.pbtxt"], "INVALID_ARGUMENT: torn.pbtxt:1: "),
            (["huge.pbtxt"], "RESOURCE_EXHAUSTED: .*2000 nodes"),
            ([COPY, "--trace=gone.json"], "NOT_FOUND: gone.json"),
            ([COPY, "--trace=."], "[A-Z_]+: .: Is a directory"),
            ([COPY, "--trace", COPY], "INVALID_ARGUMENT: .*not a trace"),
            ([COPY, "--trace=empty.json"], "INVALID_ARGUMENT: .*no node of copy.pbtxt"),
            ([COPY, "--trace=g.svg"], "INVALID_ARGUMENT: .*would overwrite"),
        ]:
            result = self.weft("draw", *arguments, "-o", "g.svg", status=1)
            self.assertRegex(result.stderr, f"^weft: {error}")
        result = self.weft("draw", COPY, "-o", "g.svg", status=1, env={"PATH": "."})
        self.assertIn("SVG needs Graphviz", result.stderr)
        self.assertEqual(Path("g.svg").read_text(), "old")


if __name__ == "__main__":
    unittest.main()
