"""The flags of `weft run`, and how it fails."""

import os
import pty
import resource
import signal
import subprocess
import unittest
from pathlib import Path

import numpy as np
from weft_testing import (
    COPY,
    COPY_TEXT,
    IMAGENET,
    LONG_VIDEO,
    MOSAIC,
    PHOTO,
    SHORT_VIDEO,
    WEFT,
    WeftTestCase,
    decode,
    probe,
    read_events,
    timing,
    write_events,
)

PAIR = """input_stream: "A:a"
input_stream: "B:b"
output_stream: "x"
node { calculator: "PassThroughCalculator" input_stream: ["a", "b"] output_stream: ["x", "y"] }
"""

BAD_REGION = """input_stream: "in"
output_stream: "out"
node {
  calculator: "RasterCalculator" input_stream: "in" output_stream: "out"
  node_options { [type.googleapis.com/weft.RasterCalculatorOptions] {
    op { regions { shape: 4 region { size: 4 src { offset: 77 stride: 1 } dst { stride: 1 } } } }
  } }
}
"""


class RunTest(WeftTestCase):
    def setUp(self):
        super().setUp()
        Path("pair.pbtxt").write_text(PAIR)
        write_events("a.jsonl", [{"t": 1, "int": 1}])

    def test_several_inputs_and_outputs(self):
        a = [{"t": t, "int": t} for t in range(-500, 5000)]
        for b in [], [{"bound": 7}, {"t": 4000, "string": "é"}], [{"t": "PostStream", "int": 1}]:
            write_events("a.jsonl", a)
            write_events("b.jsonl", b)
            inputs = ["--input", "a=a.jsonl", "--input=b=b.jsonl"]
            outputs = ["--output", "x.jsonl", "--output", "y=y.jsonl"]
            self.weft("run", *inputs, *outputs, "pair.pbtxt", "--threads", 3)
            self.assertEqual(read_events("x.jsonl"), a)
            self.assertEqual(read_events("y.jsonl"), [event for event in b if "t" in event])

    def test_video_streams_beside_a_sparse_input(self):
        write_events("b.jsonl", [{"t": 0, "int": 1}, {"t": 13_000_000, "int": 2}])
        files = ["--input", f"a={LONG_VIDEO}", "--input", "b=b.jsonl", "--output", "y=y.jsonl"]
        process = self.start("pair.pbtxt", *files, "--threads", 2, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        self.assertEqual(read_events("y.jsonl"), read_events("b.jsonl"))
        self.assertLess(usage.ru_maxrss * 1024, 400e6)

    def test_side_packets(self):
        Path("side.pbtxt").write_text(COPY_TEXT.replace("}", 'input_side_packet: "label" }'))
        run = ["side.pbtxt", "--input", "a.jsonl"]
        self.weft("run", *run, "--side", "label=a=b, c")
        self.assert_fails("INVALID_ARGUMENT: side.pbtxt:3: .*label", "side.pbtxt")
        self.assert_fails("NOT_FOUND: --side lable", *run, "--side", "lable=1")
        self.assert_fails("INVALID_ARGUMENT: .*twice", *run, "--side=label=1", "--side=label=2")

    def test_side_packets_have_their_consumers_type(self):
        gate = COPY_TEXT.replace("PassThrough", "Gate")
        Path("gate.pbtxt").write_text(gate.replace("}", 'input_side_packet: "ALLOW:open" }'))
        run = ["gate.pbtxt", "--input", "a.jsonl", "--output", "out.jsonl", "--side"]
        for value, expected in ("true", read_events("a.jsonl")), ("false", []):
            self.weft("run", *run, f"open={value}")
            self.assertEqual(read_events("out.jsonl"), expected)
        self.assert_fails('INVALID_ARGUMENT: --side open: .*"ajar" as bool', *run, "open=ajar")

    def test_a_graph_in_utf16(self):
        Path("wide.pbtxt").write_text(Path(COPY).read_text(), encoding="utf-16")
        self.assert_fails("INVALID_ARGUMENT: wide.pbtxt: .*save it as UTF-8", "wide.pbtxt")

    def test_a_full_standard_output(self):
        with open("/dev/full", "w") as full:
            command = [WEFT, "run", COPY, "--input", PHOTO]
            self.assertEqual(subprocess.run(command, stdout=full).returncode, 1)

    def test_wrong_usage(self):
        self.assertIn('did you mean "check"?', self.weft("chek", COPY, status=2).stderr)
        for arguments in [
            [],
            ["fly"],
            ["run"],
            ["check"],
            ["run", COPY, "--loud"],
            ["run", COPY, "--input"],
            ["run", COPY, "--gpu", "vulkan"],
            ["run", COPY, "--threads", "0"],
            ["run", COPY, "--device", "-1"],
            ["run", COPY, "--side", "limit"],
            ["run", COPY, "--set", "node=1.5"],
            ["draw", COPY],
            ["draw", COPY, "-o", "copy.png"],
            ["describe", "one", "two"],
        ]:
            self.assertRegex(self.weft(*arguments, status=2).stderr, "^weft: INVALID_ARGUMENT: ")

    def test_help_and_version(self):
        self.assertIn("Examples:", self.weft("--help").stdout)
        for command in "run", "check", "draw", "describe", "devices":
            self.assertIn(f"Examples:\n  weft {command}", self.weft(command, "--help").stdout)
        self.assertRegex(self.weft("--version").stdout, r"^weft \d+\.\d+\.\d+\n$")

    def test_streams_must_match_the_graph(self):
        pair = ["pair.pbtxt", "--input", "a=a.jsonl"]
        self.assert_fails("INVALID_ARGUMENT: pair.pbtxt: .*--input b=FILE", *pair)
        self.assert_fails(r"NOT_FOUND: .*\"c\".*\(a, b\)", *pair, "--input", "c=a.jsonl")
        self.assert_fails("INVALID_ARGUMENT: .*twice", *pair, "--input", "a=a.jsonl")
        self.assert_fails("INVALID_ARGUMENT: .*STREAM=a.jsonl", *pair, "--input", "a.jsonl")
        self.assert_fails("NOT_FOUND: .*ghost", COPY, "--input=a.jsonl", "--output=ghost=x.jsonl")

    def test_a_misspelt_flag_value_gets_the_nearest_name(self):
        graph = COPY_TEXT.replace('"in"', '"frames"').replace('"out"', '"copies"')
        Path("g.pbtxt").write_text(graph.replace("}", 'input_side_packet: "label" }'))
        for flags, nearest in [
            ("--side=lable=1 --input=a.jsonl", "label"),
            ("--side=label=1 --input=farmes=a.jsonl", "frames"),
            ("--side=label=1 --input=a.jsonl --output=copeis=x.jsonl", "copies"),
            ("--set=PassThruCalculator.x=1", "PassThroughCalculator"),
        ]:
            self.assert_fails(f'NOT_FOUND: .*did you mean "{nearest}"', "g.pbtxt", *flags.split())

    def test_nothing_that_is_read_is_overwritten(self):
        Path("soft.jsonl").symlink_to("a.jsonl")
        Path("hard.jsonl").hardlink_to("a.jsonl")
        Path("graph.jsonl").symlink_to(COPY)
        for flags, victim in [
            (["--output", "./a.jsonl"], "input"),
            (["--output", "soft.jsonl"], "input"),
            (["--output", "hard.jsonl"], "input"),
            (["--output", "graph.jsonl"], "graph"),
            (["--stats-file", "a.jsonl"], "input"),
            (["--stats-file", COPY], "graph"),
            (["--trace", "a.jsonl"], "input"),
            (["--output", "x.jsonl", "--output", "in=./x.jsonl"], "output"),
            (["--output", "x.jsonl", "--stats-file", "x.jsonl"], "output"),
        ]:
            error = f"INVALID_ARGUMENT: .*would overwrite the {victim}"
            self.assert_fails(error, COPY, "--input", "a.jsonl", *flags)

    def test_bad_graphs(self):
        self.assert_fails("NOT_FOUND: absent.pbtxt", "absent.pbtxt")
        np.save("in.npy", np.arange(6))
        for text, error in [
            (COPY_TEXT + "nod {}\n", "INVALID_ARGUMENT: bad.pbtxt:4:.*nod"),
            (COPY_TEXT.replace("Through", "Thru"), "NOT_FOUND: bad.pbtxt:3: .*PassThruCalculator"),
            (BAD_REGION, r"\w+: bad.pbtxt:\d+: .*region.*\b(77|80)\b"),
        ]:
            Path("bad.pbtxt").write_text(text)
            self.assert_fails(error, "bad.pbtxt", "--input", "in.npy", "--output", "out.npy")

    def test_a_failed_run_spares_existing_files(self):
        for name in "out.jsonl", "out.png", "stats.json":
            Path(name).write_text("precious")
        write_events("late.jsonl", [{"t": t, "int": 0} for t in [*range(5000), 17]])
        for error, graph, source, target in [
            ("late.jsonl:5001: out of order", COPY, "late.jsonl", "out.jsonl"),
            ("a.jsonl:1: .*int", MOSAIC, "a.jsonl", "out.png"),
            (".*out.png: .*a second came", COPY, SHORT_VIDEO, "out.png"),
            (r".*out.png: .*\[1, 3, 300, 451\]", IMAGENET, PHOTO, "out.png"),
        ]:
            files = ["--input", source, "--output", target, "--stats-file", "stats.json"]
            self.assert_fails(f"INVALID_ARGUMENT: {error}", graph, "--gpu", "none", *files)

    def test_unwritable_outputs_fail_before_any_input_is_fed(self):
        Path("bad.jsonl").write_text("not JSON")
        Path("folder.jsonl").mkdir()
        for flag, path, cause in [
            ("--output", "absent/x.jsonl", "No such file"),
            ("--output", "absent/x_%d.png", "No such file"),
            ("--output", "folder.jsonl", "Is a directory"),
            ("--stats-file", "absent/x.json", "No such file"),
            ("--trace", "absent/x.json", "No such file"),
        ]:
            self.assert_fails(rf"\w+: {path}: .*{cause}", COPY, "--input", "bad.jsonl", flag, path)

    def test_running_out_of_room(self):
        def little_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        for source, target in [
            ("a.jsonl", "out.jsonl"),
            (PHOTO, "out.npy"),
            (PHOTO, "out.png"),
            (SHORT_VIDEO, "out.mp4"),
            (SHORT_VIDEO, "out.mkv"),
        ]:
            files = ["--input", source, "--output", target]
            error = rf"\w+: .*{target}: File too large"
            self.assert_fails(error, COPY, *files, preexec_fn=little_room)

    def start_slow_run(self, source=LONG_VIDEO):
        """Returns the process once its progress line shows on its terminal."""
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start(COPY, "--input", source, "--output", "out.webm", stderr=terminal)
        os.close(terminal)
        shown = b""
        while b" of 280 packets" not in shown:
            shown += os.read(screen, 1000)
        return process

    def test_ctrl_c_keeps_the_part_aside(self):
        Path("out.webm").write_text("precious")
        process = self.start_slow_run()
        process.send_signal(signal.SIGINT)
        self.assertIn(b"Output: out.partial.webm", process.communicate(timeout=200)[0])
        self.assertEqual(process.returncode, 130)
        self.assertEqual(Path("out.webm").read_text(), "precious")
        times = timing("out.partial.webm")[0]
        self.assertIn(len(times), range(1, 280))
        self.assertEqual(times, timing(LONG_VIDEO)[0][: len(times)])
        self.assertEqual(len(decode("out.partial.webm")), len(times))
        heard = probe("out.partial.webm", "packet=pts_time", "a")["packets"][-1]["pts_time"]
        self.assertAlmostEqual(float(heard), times[-1], delta=0.2)

    def test_a_pipe_has_no_part_aside(self):
        os.mkfifo("out.webm")
        with subprocess.Popen(["cat", "out.webm"], stdout=subprocess.DEVNULL):
            process = self.start_slow_run()
            process.send_signal(signal.SIGINT)
            self.assertIn(b"Output: out.webm", process.communicate(timeout=200)[0])

    def test_a_part_never_replaces_the_input(self):
        Path("out.partial.webm").write_bytes(LONG_VIDEO.read_bytes())
        process = self.start_slow_run("out.partial.webm")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=200), 130)
        self.assertTrue(Path("out.partial.webm").read_bytes() == LONG_VIDEO.read_bytes())
        self.assertTrue(Path("out.partial.partial.webm").is_file())

    def test_a_killed_run_leaves_nothing(self):
        before = os.listdir()
        process = self.start_slow_run()
        process.terminate()
        self.assertEqual(process.wait(timeout=60), -signal.SIGTERM)
        self.assertCountEqual(os.listdir(), before)


if __name__ == "__main__":
    unittest.main()
