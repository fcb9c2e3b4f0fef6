"""The demos, with files, a simulated camera, and a window on an X server of the test's own.

The weft command has the same camera and window, so it is tested with them here too.
"""

import os
import re
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab
from weft_testing import (
    COPY,
    EVERY_FRAME,
    LONG_VIDEO,
    MOSAIC,
    PHOTO,
    ROOT,
    SHORT_VIDEO,
    WEFT,
    WeftTestCase,
    decode,
    distance,
    encode,
    ffmpeg,
    probe,
    sound,
    tag_as_turned,
    timing,
)

CPU, GPU = DEMOS = [ROOT / "examples/video/demo_cpu", ROOT / "examples/video/demo_gpu"]
CAMERA = {"LD_PRELOAD": str(ROOT / "examples/video/fake_camera.so")}

# The shape of MediaPipe's live graphs: frames are dropped until the last one has come out.
LIMITED = """input_stream: "input_video"
output_stream: "output_video"
node {
  calculator: "FlowLimiterCalculator"
  input_stream: ["input_video", "FINISHED:output_video"]
  input_stream_info { tag_index: "FINISHED" back_edge: true }
  output_stream: "admitted"
}
node { calculator: "Effect" input_stream: "admitted" output_stream: "output_video" }
"""

# Frames wait at the second node until the first has chosen among a fifth of a second of them.
HOLDING = """input_stream: "in"
output_stream: "out"
node {
  calculator: "PacketResamplerCalculator" input_stream: "in" output_stream: "few"
  options { [mediapipe.PacketResamplerCalculatorOptions.ext] { frame_rate: 5 } }
}
node { calculator: "PassThroughCalculator" input_stream: ["in", "few"] output_stream: ["out", "x"] }
"""


def flags(graph=COPY, source="", target=""):
    return [
        f"--calculator_graph_config_file={graph}",
        f"--input_video_path={source}",
        f"--output_video_path={target}",
    ]


def counts(log):
    return tuple(map(int, re.search(r"(\d+) frames in, (\d+) out", log).groups()))


class DemoTestCase(WeftTestCase):
    def setUp(self):
        super().setUp()
        # Nothing of the desktop that the test may be running on.
        self.environment = {"PATH": os.environ["PATH"], "DBUS_SESSION_BUS_ADDRESS": "disabled:"}

    def launch(self, *command, env=None, **options):
        environment = self.environment | (env or {})
        process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        log = process.communicate(timeout=200)[1].decode()
        self.assertEqual(process.returncode, status, log)
        return log

    def demo(self, *command, status=0, **options):
        return self.finish(self.launch(*command, **options), status)

    def wait_for(self, process, condition):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "gave up waiting")
            if process.poll() is not None:
                self.fail(f"it ended early: {process.stderr.read().decode()}")
            time.sleep(0.05)
        return result


class FileTest(DemoTestCase):
    def test_a_flow_limiter_drops_nothing_and_timestamps_are_kept(self):
        Path("live.pbtxt").write_text(LIMITED)
        Path("effect.pbtxt").write_text(MOSAIC.read_text())
        halved = decode(SHORT_VIDEO)[:, ::2, ::2]
        for demo in DEMOS:
            with self.subTest(demo.name):
                log = self.demo(
                    demo, *flags("live.pbtxt", SHORT_VIDEO, "out.mp4"), "--graph-path=."
                )
                self.assertEqual(counts(log), (36, 36))
                self.assertEqual(sound("out.mp4"), sound(SHORT_VIDEO))
                self.assertEqual(timing("out.mp4"), timing(SHORT_VIDEO))
                self.assertLess(distance(decode("out.mp4")[:, 128:-128, 192:-192], halved), 6)
                codec = probe("out.mp4", "stream=codec_name")["streams"][0]["codec_name"]
                self.assertEqual(codec, "h264")

    def test_a_graph_may_skip_frames(self):
        thinner = """PacketThinnerCalculator"
            options { [mediapipe.PacketThinnerCalculatorOptions.ext] { period: 500000 } }"""
        Path(COPY).write_text(Path(COPY).read_text().replace('PassThroughCalculator"', thinner))
        self.assertEqual(counts(self.demo(CPU, *flags(COPY, SHORT_VIDEO, "out.mp4"))), (36, 3))

    def test_an_option_is_set_by_a_flag(self):
        Path(COPY).write_text(Path(COPY).read_text().replace("PassThrough", "PacketThinner"))
        command = [CPU, *flags(COPY, SHORT_VIDEO, "out.mp4"), "--set"]
        self.assertEqual(counts(self.demo(*command, "PacketThinnerCalculator.period=500000"))[1], 3)
        for field, error in ("perod=1", 'did you mean "period"'), ("period", "NODE.FIELD=VALUE"):
            self.assertIn(error, self.demo(*command, f"PacketThinnerCalculator.{field}", status=1))

    def test_every_picture_is_fed_as_upright_rgb_or_rgba(self):
        photo = Image.open(PHOTO)
        exif = Image.Exif()
        exif[0x0112] = 8
        grey = photo.convert("L")
        deep = Image.fromarray(np.array(grey, np.uint16) * 257)
        for stored, shown in [
            (photo.quantize(16), photo.quantize(16)),
            (grey.convert("LA"), grey),
            (deep, grey),
            (photo.convert("RGBA"), photo),
        ]:
            stored.save("Café 100%.PNG", exif=exif)
            for demo, mode in (CPU, "RGB"), (GPU, "RGBA"):
                with self.subTest(demo.name, stored=stored.mode):
                    self.demo(demo, *flags(COPY, "Café 100%.PNG", "out.npy"))
                    expected = np.rot90(shown.convert(mode))
                    self.assertLess(distance(np.load("out.npy"), expected), 0.6)

    def test_a_video_as_a_phone_makes_it(self):
        frames = decode(SHORT_VIDEO, 5)[:, :99, :151]
        uneven = "settb=1/90000,setpts=N*N*1001,scale=out_color_matrix=bt709:out_range=pc"
        tags = ["-colorspace", "bt709", "-color_range", "pc", "-enc_time_base", "1/90000"]
        encode(frames, "-vf", uneven, *tags, *EVERY_FRAME, "-qp", 0, "plain.mov")
        tag_as_turned("plain.mov", "Été 5%.MOV", 1)
        Path(COPY).write_text(Path(COPY).read_text(), "utf-8-sig", newline="\r\n")
        for demo in DEMOS:
            self.demo(demo, *flags(COPY, "Été 5%.MOV", "Été 5%d.MP4"))
            self.assertEqual(timing("Été 5%d.MP4")[0], timing("plain.mov")[0])
            self.assertLess(distance(decode("Été 5%d.MP4"), np.rot90(frames, axes=(1, 2))), 4)

    def test_flags_are_spelled_as_for_mediapipe(self):
        graph = ["-calculator_graph_config_file", COPY, "--resource_root_dir=.", "--logtostderr"]
        self.demo(CPU, *graph, "--input_video_path", PHOTO, "-output_video_path=out.png")
        np.testing.assert_array_equal(Image.open("out.png"), Image.open(PHOTO))
        self.assertIn(b"--input_video_path", subprocess.check_output([CPU, "--help"]))

    def test_a_plug_in(self):
        ports = 'input_stream: "IMAGE:in" output_stream: "IMAGE:output_video"'
        Path(COPY).write_text(f'input_stream: "in" node {{ calculator: "Posterize" {ports} }}')
        plugin = ROOT / "examples/custom_calculator/libposterize.so"
        for demo in DEMOS:
            self.demo(demo, *flags(COPY, PHOTO, "out.npy"), "--plugin", plugin)
            self.assertEqual(set(np.load("out.npy").flat), {0, 128, 255})

    def test_older_items_of_a_sequence_are_reported(self):
        Path("out_7.png").touch()
        self.assertIn("1 older file", self.demo(CPU, *flags(COPY, PHOTO, "out_%d.png")))

    def test_failures_name_their_cause_and_change_no_file(self):
        def little_room():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        Path("out.mp4").write_text("precious")
        Path("in.mp4").write_bytes(SHORT_VIDEO.read_bytes())
        Path("list.mp4").write_text("ffconcat version 1.0\nfile in.mp4\n")
        ffmpeg("-i", "in.mp4", "-c", "copy", "cut.mkv")
        os.truncate("cut.mkv", Path("cut.mkv").stat().st_size * 9 // 10)
        Path("two.pbtxt").write_text('input_stream: "a" input_stream: "b"')
        Path("bad.pbtxt").write_text(MOSAIC.read_text().replace("192, 0, 128, 192, 0", "1"))
        good = flags(COPY, "in.mp4", "out.mp4")
        before = {path: path.read_bytes() for path in Path().iterdir()}
        for arguments, cause in [
            ([], "--calculator_graph_config_file is needed"),
            ([*good, "--loud"], "--loud is no flag"),
            ([*good, "--plugin"], "--plugin needs a value"),
            ([*good, "extra"], "extra belongs to no flag"),
            ([*good, "--plugin=absent.so"], "NOT_FOUND: .*absent.so"),
            ([*good, "--resource-root=absent"], "NOT_FOUND: .*absent"),
            (flags("two.pbtxt", "in.mp4", "out.mp4"), 'no stream "input_video"'),
            (flags("bad.pbtxt", "in.mp4", "out.mp4"), r"INVALID_ARGUMENT: bad.pbtxt:\d+: .*pad"),
            (flags(COPY, "file:in.mp4", "out.mp4"), "NOT_FOUND: file:in.mp4"),
            (flags(COPY, "list.mp4", "out.mp4"), "list.mp4: not a video"),
            (flags(COPY, "cut.mkv", "out.mp4"), "DATA_LOSS: cut.mkv"),
            (flags(COPY, "in.mp4", "./in.mp4"), "would overwrite the input"),
            (flags(COPY, "in.mp4"), "--output_video_path: cannot open a window"),
        ]:
            with self.subTest(cause):
                self.assertRegex(self.demo(CPU, *arguments, status=1), cause)
        log = self.demo(CPU, *good, status=1, preexec_fn=little_room)
        self.assertIn("out.mp4: File too large", log)
        self.assertTrue({path: path.read_bytes() for path in Path().iterdir()} == before)

    def test_a_signal_that_cuts_a_file_short_keeps_the_part_aside(self):
        Path("out.webm").write_text("precious")
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.launch(CPU, *flags(COPY, LONG_VIDEO, "out.webm"))
            staged = ".weft-*/out.webm"
            self.wait_for(process, lambda at=staged: any(p.stat().st_size for p in Path().glob(at)))
            process.send_signal(number)
            written = counts(self.finish(process, status=128 + number))[1]
            self.assertEqual(len(timing("out.partial.webm")[0]), written)
            self.assertEqual(Path("out.webm").read_text(), "precious")
            self.assertCountEqual(os.listdir(), [COPY, "out.webm", "out.partial.webm"])

    def test_ctrl_c_on_an_idle_pipe_finishes_the_output(self):
        encode(np.concatenate([decode(SHORT_VIDEO)] * 6), "-preset", "ultrafast", "whole.mkv")
        os.mkfifo("in.mkv")
        process = self.launch(CPU, *flags(COPY, "in.mkv", "out_%d.png"))
        with open("in.mkv", "wb") as pipe:
            pipe.write(Path("whole.mkv").read_bytes()[:-1000])
            pipe.flush()
            # The decoder may keep a frame for each of its threads.
            self.wait_for(process, lambda: any(Path().glob(".weft-*/out_190.png")))
            process.send_signal(signal.SIGINT)
            log = self.finish(process)
        self.assertEqual(counts(log), (len(list(Path().glob("out_*"))),) * 2)


class CameraTest(DemoTestCase):
    def record(self, demo, target, frames):
        """Presses Ctrl-C once the camera has given that many frames."""
        Path("log").write_text("")
        process = self.launch(demo, *flags(target=target), env=CAMERA | {"FRAME_LOG": "log"})
        self.wait_for(process, lambda: Path("log").stat().st_size > frames)
        process.send_signal(signal.SIGINT)
        return process

    def test_recording_is_mirrored_and_ends_with_ctrl_c(self):
        for demo in DEMOS:
            with self.subTest(demo.name):
                written = counts(self.finish(self.record(demo, "out.mkv", 20)))[1]
                frames = decode("out.mkv", written + 1)
                self.assertEqual(frames.shape, (written, 120, 160, 3))
                self.assertGreater(frames[:, :, :70].min(), 240)
                self.assertLess(frames[:, :, 90:].max(), 15)

    def test_a_graph_is_told_that_the_camera_is_mirrored(self):
        gate = Path(COPY).read_text().replace("PassThrough", "Gate")
        Path(COPY).write_text(gate.replace("}", 'input_side_packet: "ALLOW:mirrored" }'))
        self.assertGreater(counts(self.finish(self.record(CPU, "out.mkv", 20)))[1], 0)

    def test_frames_are_dropped_while_the_output_is_held_up(self):
        os.mkfifo("out_1.npy")
        process = self.record(CPU, "out_%d.npy", 100)
        Path("out_1.npy").read_bytes()
        taken, written = counts(self.finish(process))
        self.assertGreaterEqual(taken, 80)
        self.assertLess(written, 20)

    def test_a_graph_may_hold_more_frames_than_its_queues_take(self):
        Path(COPY).write_text(HOLDING)
        taken, written = counts(self.finish(self.record(CPU, "out.mkv", 100)))
        self.assertGreater(written, 10, taken)

    def test_a_camera_that_is_absent(self):
        log = self.demo(CPU, *flags(target="a.mp4"), env=CAMERA | {"FRAMES": "0"}, status=1)
        self.assertIn("NOT_FOUND: cannot open the camera /dev/video0", log)

    def test_unplugging_the_camera_keeps_the_recording(self):
        log = self.demo(CPU, *flags(target="a.mp4"), env=CAMERA | {"FRAMES": "20"}, status=1)
        self.assertIn("/dev/video0: No such device", log)
        self.assertEqual(len(decode("a.mp4")), counts(log)[1])

    def test_the_command_does_not_mirror_and_keeps_its_recording_too(self):
        command = WEFT, "run", COPY, "--input=/dev/video0", "--output=a.mp4"
        log = self.demo(*command, env=CAMERA | {"FRAMES": "20"}, status=1)
        self.assertIn("/dev/video0: No such device", log)
        frames = decode("a.mp4")
        self.assertLess(frames[:, :, :70].max(), 15)
        self.assertGreater(frames[:, :, 90:].min(), 240)


class WindowTest(DemoTestCase):
    def setUp(self):
        super().setUp()
        screen = ["-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
        server = self.launch("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        self.environment["DISPLAY"] = f":{int(server.stdout.readline())}"

    def xdotool(self, *arguments):
        return subprocess.run(["xdotool", *arguments], env=self.environment, capture_output=True)

    def look_then_press_a_key(self, process, width, height):
        """The middle of the screen, once the title has a frame rate."""
        title = r"^copy\.pbtxt - [0-9.]+ fps$"
        self.wait_for(process, lambda: self.xdotool("search", "--name", title).stdout)
        box = (400 - width // 2, 300 - height // 2, 400 + width // 2, 300 + height // 2)

        def labelled_picture():
            shown = np.array(ImageGrab.grab(box, xdisplay=self.environment["DISPLAY"]))
            return [shown] if set(shown[:24, :100].flat) == {0, 255} else None

        [shown] = self.wait_for(process, labelled_picture)
        self.xdotool("key", "q")
        return shown, self.finish(process)

    def test_window_shows_a_file_until_a_key_is_pressed(self):
        photo = np.array(Image.open(PHOTO))[:200, :300]
        encode(photo[None], "-vf", "loop=999:1,setpts=N*4", "-r", 5, "-qp", 0, "in.mp4")
        for demo in DEMOS:
            with self.subTest(demo.name):
                process = self.launch(demo, *flags(source="in.mp4"))
                shown, log = self.look_then_press_a_key(process, 300, 200)
                self.assertLess(distance(shown[24:], photo[24:]), 2)
                self.assertLess(counts(log)[0], len(timing("in.mp4")[0]))

    def test_the_command_shows_a_camera_while_it_records(self):
        command = WEFT, "run", COPY, "--input=/dev/video0", "--show", "--output=a.mp4"
        shown, _ = self.look_then_press_a_key(self.launch(*command, env=CAMERA), 160, 120)
        self.assertEqual((shown[24:, :80].max(), shown[24:, 80:].min()), (0, 255))
        self.assertGreater(len(decode("a.mp4")), 1)
        del self.environment["DISPLAY"]
        self.assertIn("--show: cannot open a window", self.demo(*command, env=CAMERA, status=1))

    def test_window_shows_every_frame_and_closes_at_the_end(self):
        self.assertEqual(counts(self.demo(GPU, *flags(MOSAIC, SHORT_VIDEO))), (36, 36))

    def test_window_shows_the_camera_at_640_by_480(self):
        shown, _ = self.look_then_press_a_key(self.launch(CPU, *flags(), env=CAMERA), 640, 480)
        self.assertEqual((shown[24:, :320].min(), shown[24:, 320:].max()), (255, 0))


if __name__ == "__main__":
    unittest.main()
