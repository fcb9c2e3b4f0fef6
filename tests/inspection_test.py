"""Seeing what a graph does: `weft check`, --stats, --trace and stall reports."""

import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
from weft_testing import (
    COPY,
    COPY_TEXT,
    MOSAIC,
    PHOTO,
    PLUGIN,
    WEFT,
    WeftTestCase,
    read_events,
    write_events,
)

JOIN = """input_stream: ["a", "b"]
output_stream: "x"
node { name: "join" calculator: "PassThroughCalculator" input_stream: ["a", "b"]
       output_stream: ["x", "y"] }
"""

# Beside the copy, a limiter that lets nothing through.
LIMITED = """node {
  name: "limiter" calculator: "FlowLimiterCalculator"
  input_stream: ["in", "FINISHED:out"] output_stream: "none"
  options { [mediapipe.FlowLimiterCalculatorOptions.ext] { max_in_flight: 0 } }
}
"""

UNPRIMED_LOOP = """input_stream: "a"
node { name: "loop" calculator: "PassThroughCalculator" input_stream: ["a", "y"]
       output_stream: ["x", "y"] input_stream_info { tag_index: ":1" back_edge: true } }
"""


SLOW_KERNEL = """input_stream: "in" output_stream: "out"
node { name: "slow" calculator: "KernelCalculator" input_stream: "in" output_stream: "a"
  node_options { [type.googleapis.com/weft.KernelCalculatorOptions] {
    index: ["y", "x"] input { name: "v" } output { name: "v" }
    body: "for (int i = 0; i < 9999; ++i) v = cos(v);" } } }
node { name: "flip" calculator: "RasterCalculator" input_stream: "a" output_stream: "b"
  node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { op { flip { axes: 0 } } } } }
node { name: "back" calculator: "CopyFromGPUCalculator" input_stream: "b" output_stream: "out" }
"""


class InspectionTest(WeftTestCase):
    def setUp(self):
        super().setUp()
        write_events("a.jsonl", [{"t": t, "int": t} for t in range(100)])

    def test_check_passes_a_valid_graph(self):
        result = self.weft("check", MOSAIC)
        self.assertEqual((result.stdout, result.stderr), (f"{MOSAIC}: valid, 3 nodes\n", ""))

    def test_check_warns_of_an_output_that_nothing_produces(self):
        Path("odd.pbtxt").write_text(COPY_TEXT.replace('"out"', '"outt"', 1))
        self.assertRegex(self.weft("check", "odd.pbtxt").stderr, '^weft: warning: .*"outt".*"out"')

    def test_stats(self):
        Path("limited.pbtxt").write_text(COPY_TEXT + LIMITED)
        files = ["--input=a.jsonl", "--output=out.jsonl", "--stats-file=stats.json"]
        result = self.weft("run", "limited.pbtxt", *files, "--stats")
        self.assertEqual(result.stderr, 'weft: warning: node "limiter" dropped 100 packet(s)\n')
        table = result.stdout
        time = r" +[\d.]+ [um]?s"
        self.assertRegex(table, rf"\nPassThroughCalculator +100{time}{time}{time} +\d+ +0\n")
        self.assertRegex(table, r"\nlimiter .* 100\n")
        self.assertRegex(table, rf"\nout +100{time}{time} +\d+\n")

        stats = json.loads(Path("stats.json").read_text())
        (copy, limiter), (output,) = stats["nodes"], stats["outputs"]
        self.assertEqual((copy["calls"], copy["dropped"], limiter["dropped"]), (100, 0, 100))
        self.assertTrue(0 < copy["p50_us"] <= copy["p99_us"] < copy["total_us"] * 1.1, copy)
        self.assertIn(copy["queue_peak"], range(1, 101))
        self.assertEqual((output["stream"], output["packets"]), ("out", 100))

    def test_trace_shows_the_plan_and_separates_kernel_wait_and_transfer(self):
        Path("slow.pbtxt").write_text(SLOW_KERNEL)
        np.save("in.npy", np.ones((16, 32), np.float32))
        files = ["--input=in.npy", "--output=out.npy", "--trace=trace.json"]
        for gpu in "gl", "cl":
            self.weft("run", "slow.pbtxt", *files, "--gpu", gpu)
            events = json.loads(Path("trace.json").read_text())["traceEvents"]
            ends = {event["id"]: event["ts"] for event in events if event["ph"] == "e"}
            spans = {
                (event["name"], event["args"]["node"], event["args"]["detail"]): (
                    event["ts"],
                    ends[event["id"]],
                )
                for event in events
                if "detail" in event.get("args", {})
            }
            self.assertIn(("plan", "flip", "float32 [16, 32]: 1 rows"), spans)
            self.assertIn(("transfer", "slow", "upload of 2048 bytes"), spans)
            kernel = spans["kernel", "slow", "output of 2048 bytes"]
            download = spans["transfer", "back", "download of 2048 bytes"]
            self.assertLess(kernel[0], download[0])
            if gpu == "cl":  # Mesa's kernels end before their call does, so nothing waits.
                self.assertEqual(spans["wait", "back", "download of 2048 bytes"][1], download[0])

    def test_stats_show_gpu_work(self):
        files = ["--input", PHOTO, "--output", "out.png"]
        table = self.weft("run", MOSAIC, *files, "--gpu", "cl", "--stats").stdout
        self.assertRegex(table, rf"\nHOST to CL_BUFFER +1 +{300 * 451 * 3}\n")

    def test_trace(self):
        self.weft("run", COPY, "--input=a.jsonl", "--output=out.jsonl", "--trace=t.json")
        self.assertEqual(read_events("out.jsonl"), read_events("a.jsonl"))
        events = json.loads(Path("t.json").read_text())["traceEvents"]
        calls = [event for event in events if event.get("cat") == "Process"]
        self.assertEqual([call["args"]["timestamp"] for call in calls], list(map(str, range(100))))
        for call, following in zip(calls, calls[1:], strict=False):
            self.assertLessEqual(call["ts"] + call["dur"], following["ts"])

    def test_a_failed_run_still_has_a_trace_and_stats(self):
        files = ["--input=a.jsonl", "--output=out.npy", "--trace=t.json", "--stats"]
        self.assertIn("PassThroughCalculator", self.weft("run", COPY, *files, status=1).stdout)
        self.assertIn("Process", Path("t.json").read_text())
        self.assertFalse(Path("out.npy").exists())

    def test_stats_on_standard_output(self):
        command = ["run", COPY, "--input=a.jsonl", "--stats-file=/dev/stdout"]
        self.assertEqual(json.loads(self.weft(*command).stdout)["nodes"][0]["calls"], 100)
        Path("log").write_text("precious")
        with open("log", "a") as log:
            self.assertEqual(subprocess.run([WEFT, *command], stdout=log).returncode, 1)
        self.assertEqual(Path("log").read_text(), "precious")

    def test_a_stall_is_diagnosed_and_the_run_goes_on(self):
        Path("join.pbtxt").write_text(JOIN)
        os.mkfifo("b.jsonl")
        files = ["--input=a=a.jsonl", "--input=b=b.jsonl", "--output=x.jsonl"]
        process = self.start("join.pbtxt", *files, stderr=subprocess.PIPE, text=True)
        with open("b.jsonl", "w") as slow:
            print('{"t": 4, "int": 0}', file=slow, flush=True)
            self.assertRegex(process.stderr.readline(), "^weft: warning: the run has stalled")
            self.assertRegex(process.stderr.readline(), 'graph input "[ab]" is open at bound 5')
        self.assertEqual(process.wait(timeout=60), 0)
        self.assertEqual(read_events("x.jsonl"), read_events("a.jsonl"))

    def test_a_long_computation_is_not_called_a_stall(self):
        Path("busy.pbtxt").write_text(
            'input_stream: "in" node { calculator: "BusyCalculator" input_stream: "in" }'
        )
        flags = ["--plugin", PLUGIN, "--input=a.jsonl"]
        process = self.start("busy.pbtxt", *flags, stderr=subprocess.PIPE, text=True)
        self.assertIn("for 5 s, but the run is still computing", process.stderr.readline())
        Path("enough").touch()
        self.assertEqual(process.wait(timeout=60), 0)

    def test_packets_left_waiting_are_reported(self):
        Path("loop.pbtxt").write_text(UNPRIMED_LOOP)
        warning = self.weft("run", "loop.pbtxt", "--input=a.jsonl").stderr
        self.assertRegex(warning, '"loop" waits for stream "y".* 100 packets wait on "a"')
        self.assertIn("must be primed", warning)


if __name__ == "__main__":
    unittest.main()
