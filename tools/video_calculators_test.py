"""The video decoder and encoder calculators, run by the command."""

import os
import signal
import time
import unittest
from pathlib import Path

import numpy as np
from weft_testing import (
    EVERY_FRAME,
    SHORT_VIDEO,
    WeftTestCase,
    decode,
    distance,
    encode,
    ffmpeg,
    probe,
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


def sound(path):
    return ffmpeg("-i", path, "-map", "0:a", "-c", "copy", "-f", "data", "-")


class VideoCalculatorsTest(WeftTestCase):
    def test_the_decoder_warns_of_what_it_does_not_honour(self):
        encode(np.zeros((1, 16, 16, 3), np.uint8), "-vf", "setsar=4/3", "in.mp4")
        self.assertIn(
            "warning: in.mp4: its pixels are not", self.weft("run", *decoding("in.mp4")).stderr
        )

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
        ffmpeg("-i", "plain.mp4", "-c", "copy", "-metadata:s:v", "rotate=90", "in.mp4")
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

    def test_audio_is_copied_and_its_temporary_file_removed(self):
        Path("tmp").mkdir()
        source = Path("a; 'b' $(c).mp4")
        source.write_bytes(SHORT_VIDEO.read_bytes())
        run = ["run", *transcoding(source, "out.mp4", HEADER + AUDIO)]
        self.weft(*run, env=os.environ | {"TMPDIR": "tmp"})
        self.assertEqual(sound("out.mp4"), sound(source))
        self.assertEqual(os.listdir("tmp"), [])

        ffmpeg("-i", SHORT_VIDEO, "-an", "-c", "copy", source)
        self.weft(*run)
        self.assertEqual(len(decode("out.mp4")), 36)

    def test_sound_keeps_step_with_the_picture(self):
        picture = ["-f", "lavfi", "-i", "testsrc2=s=64x48:r=25:d=4"]
        beep = ["-f", "lavfi", "-i", "aevalsrc='sin(4000*t)*gte(t,3)':d=4"]
        ffmpeg(*picture, *beep, "whole.mp4")
        ffmpeg("-ss", 2, "-i", "whole.mp4", "-c", "copy", "trimmed.mp4")
        ffmpeg(*picture, "-itsoffset", 0.5, *beep, "-c:a", "aac", "late.mkv")
        for source, seconds in ("trimmed.mp4", 1), ("late.mkv", 3.5):
            self.weft("run", *transcoding(source, "out.mp4", HEADER + AUDIO))
            from_zero = ["-af", "aresample=1000000:async=1:first_pts=0", "-f", "f32le"]
            samples = np.frombuffer(ffmpeg("-i", "out.mp4", *from_zero, "-"), np.float32)
            self.assertAlmostEqual(np.argmax(samples > 0.5) / 1e6, seconds, delta=0.06)

    def test_a_variable_frame_rate_keeps_its_length(self):
        source = ["-f", "lavfi", "-i", "testsrc2=s=64x48:r=30:d=4"]
        for name in "in.mkv", "in.mp4":
            ffmpeg(*source, "-vf", "select='lt(n,30)+eq(mod(n,10),9)'", "-vsync", "vfr", name)
            self.weft("run", *transcoding(name, "out.mp4"))
            seconds = float(probe("out.mp4", "format=duration")["format"]["duration"])
            self.assertAlmostEqual(seconds, 4, delta=0.35)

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
