"""The video decoder and encoder calculators, run by the command."""

import os
import signal
import time
import unittest
from pathlib import Path

import numpy as np
from weft_testing import (
    EVERY_FRAME,
    LONG_VIDEO,
    SHORT_VIDEO,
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

DECODER = """node {
  calculator: "OpenCvVideoDecoderCalculator"
  input_side_packet: "INPUT_FILE_PATH:source"
  output_stream: "VIDEO:frames"
  output_stream: "VIDEO_PRESTREAM:header"
  output_side_packet: "SAVED_AUDIO_PATH:audio"
}
"""
ENCODER = """node {
  calculator: "OpenCvVideoEncoderCalculator"
  input_side_packet: "OUTPUT_FILE_PATH:target"
  input_stream: "VIDEO:frames"
  %s
  options { [mediapipe.OpenCvVideoEncoderCalculatorOptions.ext] { %s } }
}
"""
SLOW_EFFECT = """node {
  calculator: "FlowLimiterCalculator"
  input_stream: ["decoded", "FINISHED:frames"]
  input_stream_info { tag_index: "FINISHED" back_edge: true }
  output_stream: "admitted"
}
node {
  calculator: "ImageTransformationCalculator"
  input_stream: "IMAGE:admitted" output_stream: "IMAGE:large"
  options { [mediapipe.ImageTransformationCalculatorOptions.ext] {
    output_width: 3200 output_height: 2400 } }
}
node {
  calculator: "ImageTransformationCalculator"
  input_stream: "IMAGE:large" output_stream: "IMAGE:frames"
  options { [mediapipe.ImageTransformationCalculatorOptions.ext] {
    output_width: 320 output_height: 240 } }
}
"""
# It starts when the first decoder, and so the encoder, has closed.
LATER_DECODER = """node {
  calculator: "OpenCvVideoDecoderCalculator" source_layer: 1
  input_side_packet: "INPUT_FILE_PATH:later" output_stream: "VIDEO:later_frames"
}
"""
HEADER = 'input_stream: "VIDEO_PRESTREAM:header"'
AUDIO = 'input_side_packet: "AUDIO_FILE_PATH:audio"'
MP4 = 'codec: "avc1" video_format: "mp4"'


def decoding(source):
    Path("graph.pbtxt").write_text(DECODER)
    return ["graph.pbtxt", "--side", f"source={source}"]


def transcoding(source, target, ports=HEADER, options=MP4):
    arguments = [*decoding(source), "--side", f"target={target}"]
    Path("graph.pbtxt").write_text(DECODER + ENCODER % (ports, options))
    return arguments


class VideoCalculatorsTest(WeftTestCase):
    def test_decoder_gives_every_frame(self):
        self.weft("run", *decoding(SHORT_VIDEO), "--output", "frames=%02d.npy")
        frames = [np.load(path) for path in sorted(Path().glob("*.npy"))]
        np.testing.assert_array_equal(frames, decode(SHORT_VIDEO))

    def test_decoder_counts_time_from_the_first_frame(self):
        times = ["-vf", "settb=1/1000,setpts=N*N*40+2000", "-enc_time_base", "1/1000"]
        encode(decode(SHORT_VIDEO, 4), *times, *EVERY_FRAME, "in.mkv")
        self.weft("run", *decoding("in.mkv"), "--output", "frames=out.mp4")
        self.assertEqual(timing("out.mp4")[0], [0, 0.04, 0.16, 0.36])

    def test_decoder_gives_eight_bits(self):
        for stored, channels in ("gray16le", 1), ("yuv420p10le", 3), ("bgra", 4):
            encode(decode(SHORT_VIDEO, 1), "-c:v", "ffv1", "-pix_fmt", stored, "in.mkv")
            self.weft("run", *decoding("in.mkv"), "--output", "frames=out.npy")
            frame = np.load("out.npy")
            self.assertEqual((frame.dtype, frame.shape), (np.uint8, (240, 320, channels)))

    def test_decoder_names_a_file_that_it_cannot_read(self):
        Path("list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
        Path("real.mp4").write_bytes(SHORT_VIDEO.read_bytes())
        for name, cause in [
            ("absent.mp4", "No such file"),
            ("file:real.mp4", "No such file"),
            ("list.mp4", "not a video"),
        ]:
            self.assert_fails(
                f"INVALID_ARGUMENT: graph.pbtxt:1: .*{name}: {cause}", *decoding(name)
            )

    def test_header_carries_the_upright_size_and_the_rate(self):
        encode(decode(SHORT_VIDEO, 5), "-r", 25, "plain.mp4")
        tag_as_turned("plain.mp4", "in.mp4", 1)
        self.weft("run", *transcoding("in.mp4", "out.mp4"))
        self.assertEqual(timing("out.mp4"), timing("in.mp4"))
        self.assertLess(distance(decode("out.mp4"), np.rot90(decode("plain.mp4"), axes=(1, 2))), 4)

    def test_encoder_takes_its_options_and_ignores_timestamps(self):
        for code, extension, codec in [
            ("avc1", "mp4", "h264"),
            ("mp4v", "mov", "mpeg4"),
            ("MJPG", "avi", "mjpeg"),
            ("VP90", "webm", "vp9"),
        ]:
            with self.subTest(code):
                name = f"é 5%d.{extension.upper()}"
                options = f'codec: "{code}" video_format: "{extension}"'
                options += " fps: 10 width: 320 height: 240"
                self.weft("run", *transcoding(SHORT_VIDEO, name, "", options))
                self.assertEqual(
                    probe(name, "stream=codec_name")["streams"][0]["codec_name"], codec
                )
                self.assertEqual(timing(name)[0], [i / 10 for i in range(36)])
                self.assertLess(distance(decode(name), decode(SHORT_VIDEO)), 4)

    def test_the_four_characters_are_the_tag(self):
        for code in "hvc1", "hev1":
            options = f'codec: "{code}" video_format: "mp4"'
            self.weft("run", *transcoding(SHORT_VIDEO, "out.mp4", options=options))
            found = probe("out.mp4", "stream=codec_name,codec_tag_string")["streams"][0]
            self.assertEqual(list(found.values()), ["hevc", code])

    def test_any_name_and_no_sound(self):
        source = Path("a; 'b' $(c).mp4")
        source.write_bytes(SHORT_VIDEO.read_bytes())
        run = ["run", *transcoding(source, "out.mp4", HEADER + AUDIO)]
        self.weft(*run)
        self.assertEqual(sound("out.mp4"), sound(source))

        ffmpeg("-i", SHORT_VIDEO, "-an", "-c", "copy", source)
        self.weft(*run)
        self.assertEqual(len(decode("out.mp4")), 36)

    def test_a_flow_limiter_drops_nothing(self):
        arguments = transcoding(SHORT_VIDEO, "out.mp4", HEADER + AUDIO)
        graph = Path("graph.pbtxt").read_text().replace("VIDEO:frames", "VIDEO:decoded", 1)
        Path("graph.pbtxt").write_text(graph + SLOW_EFFECT)
        self.weft("run", *arguments, "--threads", 2)
        self.assertEqual(timing("out.mp4"), timing(SHORT_VIDEO))

    def test_a_video_that_changes_its_size(self):
        for name, size in ("a.ts", "64x48"), ("b.ts", "32x24"):
            ffmpeg("-i", SHORT_VIDEO, "-an", "-s", size, "-c:v", "libx264", name)
        Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
        self.weft("run", *transcoding("in.ts", "out.mp4"))
        self.assertEqual(decode("out.mp4").shape, (2 * len(decode("a.ts")), 48, 64, 3))

    def test_an_uneven_frame_rate_is_kept_without_sound_too(self):
        source = ["-f", "lavfi", "-i", "testsrc2=s=64x48:r=30:d=4"]
        for name in "in.mkv", "in.mp4":
            ffmpeg(*source, "-vf", "select='lt(n,30)+eq(mod(n,10),9)'", "-vsync", "vfr", name)
            self.weft("run", *transcoding(name, "out.mp4"))
            self.assertEqual(timing("out.mp4")[0], timing(name)[0])

    def test_nothing_that_the_run_uses_is_overwritten(self):
        Path("in.mp4").write_bytes(SHORT_VIDEO.read_bytes())
        Path("link.mp4").symlink_to("in.mp4")
        for target, more in [
            ("in.mp4", []),
            ("link.mp4", []),
            ("out.mp4", ["--output", "frames=in.mp4"]),
            ("out.mp4", ["--output", "frames=out.mp4"]),
        ]:
            error = "INVALID_ARGUMENT: .*would overwrite"
            self.assert_fails(error, *transcoding("in.mp4", target), *more)

    def test_a_run_that_fails_after_the_encoder_has_closed_spares_the_old_file(self):
        Path("out.mp4").write_text("precious")
        arguments = transcoding(SHORT_VIDEO, "out.mp4")
        Path("graph.pbtxt").write_text(Path("graph.pbtxt").read_text() + LATER_DECODER)
        ffmpeg("-i", SHORT_VIDEO, "-an", "-c", "copy", "cut.mkv")
        os.truncate("cut.mkv", Path("cut.mkv").stat().st_size * 9 // 10)
        self.assert_fails("DATA_LOSS: .*cut.mkv", *arguments, "--side", "later=cut.mkv")

    def start_slow_run(self, **options):
        """Returns the process once the encoder has written something."""
        Path("out.mp4").write_text("precious")
        slow = MP4.replace("avc1", "VP90")
        process = self.start(*transcoding(LONG_VIDEO, "out.mp4", HEADER + AUDIO, slow), **options)
        while process.poll() is None and not any(
            path.stat().st_size for path in Path().glob(".weft-*/out.mp4")
        ):
            time.sleep(0.05)
        return process

    def test_ctrl_c_keeps_the_part_aside(self):
        process = self.start_slow_run()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(timeout=200), 130)
        self.assertEqual(Path("out.mp4").read_text(), "precious")
        self.assertIn(len(decode("out.partial.mp4")), range(1, 280))

    def test_a_killed_run_leaves_no_copy_of_the_sound(self):
        Path("tmp").mkdir()
        process = self.start_slow_run(env=os.environ | {"TMPDIR": "tmp"})
        process.terminate()
        self.assertEqual(process.wait(timeout=60), -signal.SIGTERM)
        left = [str(path) for path in Path().rglob("*")]
        self.assertCountEqual(left, ["copy.pbtxt", "graph.pbtxt", "out.mp4", "tmp"])

    def test_encoder_refusals_spare_the_old_file(self):
        Path("out.mp4").write_text("precious")
        for target, ports, options, cause in [
            ("out.mp4", HEADER, 'codec: "h264x" video_format: "mp4"', "four characters"),
            ("out.mp4", HEADER, 'codec: "abcd" video_format: "mp4"', 'no encoder .*"abcd"'),
            ("out.mp4", HEADER, 'codec: "avc1"', "video_format"),
            ("out.mov", HEADER, MP4, "must end in .mp4"),
            ("out.m3u8", HEADER, 'codec: "avc1" video_format: "m3u8"', "must end in one of"),
            ("out.webm", HEADER, 'codec: "avc1" video_format: "webm"', "cannot hold h264"),
            ("out.mp4", "", MP4, "must be positive"),
            ("out.mp4", "", MP4 + " fps: 9 width: 8 height: 8", "320x240, but .* 8x8"),
        ]:
            arguments = transcoding(SHORT_VIDEO, target, ports, options)
            self.assert_fails(f"INVALID_ARGUMENT: .*{cause}", *arguments)

    def test_a_killed_run_leaves_nothing(self):
        # Longer than FFmpeg reads ahead to learn the format.
        source = ["-f", "lavfi", "-i", "testsrc=size=64x48:rate=10:duration=20"]
        ffmpeg(*source, "-c:v", "mjpeg", "whole.mkv")
        os.mkfifo("in.mkv")
        options = MP4 + " fps: 10 width: 64 height: 48"
        process = self.start(*transcoding("in.mkv", "out.mp4", "", options))
        with open("in.mkv", "wb", buffering=0) as pipe:
            pipe.write(Path("whole.mkv").read_bytes()[:-5000])
            while process.poll() is None and not any(Path().glob(".weft-*")):
                time.sleep(0.05)
            process.terminate()
            self.assertEqual(process.wait(timeout=60), -signal.SIGTERM)
        self.assertCountEqual(os.listdir(), ["copy.pbtxt", "graph.pbtxt", "in.mkv", "whole.mkv"])

    def test_a_failed_run_writes_no_video(self):
        ffmpeg("-i", SHORT_VIDEO, "-an", "-c", "copy", "in.mkv")
        os.truncate("in.mkv", Path("in.mkv").stat().st_size * 9 // 10)
        self.assert_fails("DATA_LOSS: .*in.mkv", *transcoding("in.mkv", "out.mp4"))


if __name__ == "__main__":
    unittest.main()
