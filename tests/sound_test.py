"""A video keeps its sound and subtitles, in step, through the flags and through the nodes alike."""

import os
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from weft_testing import (
    COPY,
    EVERY_FRAME,
    SHORT_VIDEO,
    WeftTestCase,
    ffmpeg,
    probe,
    sound,
    timing,
)

# The picture turns white as the tone begins, 2 s in. Before that, only one frame in five is kept.
FLASH = ["-f", "lavfi", "-i", "color=s=64x48:r=25:d=3,negate=enable='gte(t,2)'"]
UNEVEN = ["-vf", "select='gte(t,1.5)+not(mod(n,5))'", *EVERY_FRAME]
BEEP = ["-f", "lavfi", "-i", "aevalsrc='sin(4000*t)*gte(t,2)':d=3"]

SUBTITLES = "1\n00:00:01,000 --> 00:00:02,500\nCafé & co\n\n"

NODES = """node {
  calculator: "OpenCvVideoDecoderCalculator"
  input_side_packet: "INPUT_FILE_PATH:source"
  output_stream: ["VIDEO:frames", "VIDEO_PRESTREAM:header"]
  output_side_packet: "SAVED_AUDIO_PATH:audio"
}
node {
  calculator: "OpenCvVideoEncoderCalculator"
  input_side_packet: ["OUTPUT_FILE_PATH:target", "AUDIO_FILE_PATH:audio"]
  input_stream: ["VIDEO:frames", "VIDEO_PRESTREAM:header"]
  options { [mediapipe.OpenCvVideoEncoderCalculatorOptions.ext] { codec: "%s" video_format: "%s" } }
}
"""


def onsets(times, is_on):
    return np.array(times)[1:][np.diff(is_on.astype(int)) > 0]


def flashes(path):
    times = timing(path)[0]
    means = ffmpeg("-i", path, *EVERY_FRAME, "-s", "1x1", "-f", "rawvideo", "-pix_fmt", "gray", "-")
    return onsets(times, np.frombuffer(means, np.uint8) > 128)


def beeps(path, track=0):
    from_zero = ["-map", f"0:a:{track}", "-af", "aresample=8000:async=1:first_pts=0", "-ac", 1]
    samples = np.frombuffer(ffmpeg("-copyts", "-i", path, *from_zero, "-f", "f32le", "-"), "f4")
    loud = np.convolve(np.abs(samples) > 0.2, np.ones(400)) > 0
    return onsets(np.arange(len(loud)) / 8000, loud)


def tracks(path, kind):
    found = probe(path, "stream=codec_name:stream_tags=language", kind)["streams"]
    return [(track["codec_name"], track.get("tags", {}).get("language")) for track in found]


class ThroughFlags(WeftTestCase):
    def arguments(self, source, target):
        return [COPY, "--input", source, "--output", target]

    def pass_through(self, source, target):
        return self.weft("run", *self.arguments(source, target))

    def assert_in_step(self, path, count=1, lag=0):
        seen = flashes(path)
        self.assertEqual(len(seen), count)
        np.testing.assert_allclose(beeps(path), seen + lag, atol=0.03)

    def test_sound_is_copied_bit_for_bit(self):
        self.assertEqual(self.pass_through(SHORT_VIDEO, "out.mp4").stderr, "")
        self.assertEqual(sound("out.mp4"), sound(SHORT_VIDEO))
        self.assertEqual(timing("out.mp4"), timing(SHORT_VIDEO))

    def test_an_uneven_frame_rate_into_every_kind_of_file(self):
        ffmpeg(*FLASH, *BEEP, *UNEVEN, "in.mp4")
        for name in "out.mp4", "out.mov", "out.m4v", "out.mkv", "out.webm", "out.avi":
            with self.subTest(name):
                self.pass_through("in.mp4", name)
                self.assert_in_step(name)
                np.testing.assert_allclose(timing(name)[0], timing("in.mp4")[0], atol=0.001)

    def test_sound_of_every_kind_of_file(self):
        for name, codec in [
            ("in.webm", "libopus"),
            ("in.mkv", "libvorbis"),
            ("in.mkv", "flac"),
            ("in.mov", "pcm_s16le"),
            ("in.ts", "aac"),
            ("in.ts", "ac3"),
            ("in.mpg", "mp2"),
            ("in.flv", "libmp3lame"),
        ]:
            ffmpeg(*FLASH, *BEEP, "-c:a", codec, name)
            for target in "out.mp4", "out.mkv":
                with self.subTest(name, codec=codec, target=target):
                    self.pass_through(name, target)
                    self.assert_in_step(target)

    def test_tracks_that_start_apart_or_late(self):
        ffmpeg(*FLASH, *BEEP, "whole.mp4")
        ffmpeg("-ss", 1, "-i", "whole.mp4", "-c", "copy", "trimmed.mp4")
        ffmpeg("-i", "whole.mp4", "-c", "copy", "-output_ts_offset", 50_000, "late.ts")
        ffmpeg(*FLASH, "-itsoffset", 0.5, *BEEP, "sound_later.mkv")
        ffmpeg("-itsoffset", 0.4, *FLASH, *BEEP, *EVERY_FRAME, "sound_first.mkv")
        for name, beep, lag in [
            ("trimmed.mp4", 1, 0),
            ("late.ts", 2, 0),
            ("sound_later.mkv", 2.5, 0.5),
            ("sound_first.mkv", 2, -0.4),
        ]:
            for target in "out.mp4", "out.webm":
                with self.subTest(name, target=target):
                    self.pass_through(name, target)
                    self.assert_in_step(target, lag=lag)
                    self.assertAlmostEqual(beeps(target)[0], beep, delta=0.03)

    def test_an_encoders_delay_does_not_delay_the_sound(self):
        ffmpeg(*FLASH, *BEEP, "-c:a", "pcm_s16le", "exact.mkv")
        for target in "out.mp4", "out.webm":
            self.pass_through("exact.mkv", target)
            self.assertAlmostEqual(beeps(target)[0], 2, delta=0.003, msg=target)

    def test_joined_recordings(self):
        for offset in 0, 9000:
            ffmpeg(*FLASH, *BEEP, "-c:v", "libx264", "-c:a", "aac", "a.ts")
            ffmpeg("-i", "a.ts", "-c", "copy", "-output_ts_offset", offset, "b.ts")
            Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
            self.pass_through("in.ts", "out.mp4")
            self.assert_in_step("out.mp4", count=2)
            self.assertAlmostEqual(flashes("out.mp4")[1], 5, delta=0.15)

    def test_sound_whose_clock_alone_goes_back_keeps_its_place(self):
        ffmpeg(*FLASH, *BEEP, "-c:a", "aac", "whole.ts")
        data = bytearray(Path("whole.ts").read_bytes())
        # Takes 0.73 s off the time of the second group of sound packets.
        at = data.index(b"\0\0\1\xc0", data.index(b"\0\0\1\xc0") + 1) + 11
        data[at] -= 4
        Path("in.ts").write_bytes(data)
        self.pass_through("in.ts", "out.mp4")
        self.assert_in_step("out.mp4")

    def test_sound_that_begins_long_after_the_picture(self):
        picture = ["-f", "lavfi", "-i", "testsrc=s=64x48:r=25:d=15"]
        for name, codec in ("in.ts", "aac"), ("in.vob", "ac3"):
            ffmpeg(*picture, "-itsoffset", 12, *BEEP, "-c:a", codec, name)
            self.pass_through(name, "out.mkv")
            np.testing.assert_allclose(beeps("out.mkv"), [14], atol=0.05)

    def test_sound_that_mp4_cannot_take_as_it_is(self):
        ffmpeg(*FLASH, *BEEP, "-ar", 8000, "-c:a", "libmp3lame", "in.avi")
        self.pass_through("in.avi", "out.mp4")
        self.assertEqual(tracks("out.mp4", "a")[0][0], "aac")
        ffmpeg(*FLASH, *BEEP, "-ac", 16, "-c:a", "pcm_s16le", "in.mov")
        self.assert_fails("INVALID_ARGUMENT: .*write .mkv", *self.arguments("in.mov", "out.mp4"))

    def test_subtitles_that_overlap_with_chapters_and_a_font(self):
        Path("in.srt").write_text(SUBTITLES + "2\n00:00:02,000 --> 00:00:02,800\nToo\n\n")
        Path("in.txt").write_text(
            ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=3\ntitle=Été\n"
        )
        Path("a.ttf").write_text("glyphs")
        font = ["-attach", "a.ttf", "-metadata:s:t", "mimetype=application/x-truetype-font"]
        ffmpeg(*FLASH, "-i", "in.srt", "-i", "in.txt", "-map", 0, "-map", 1, *font, "in.mkv")
        for target in "out.mkv", "out.mp4":
            self.pass_through("in.mkv", target)
            chapters = probe(target, "chapter_tags=title")["chapters"]
            self.assertEqual([chapter["tags"]["title"] for chapter in chapters], ["Été"])
        self.assertEqual(tracks("out.mkv", "t"), [("ttf", None)])
        shown = re.sub("<.*?>", "", ffmpeg("-i", "out.mp4", "-f", "srt", "-").decode())
        cues = [cue.split()[1:] for cue in re.split(r"(?:\r?\n){2}", shown.strip())]
        self.assertEqual(
            [(cue[0][6:], cue[2][6:], " ".join(cue[3:])) for cue in cues],
            [
                ("01,000", "02,000", "Café & co"),
                ("02,000", "02,500", "Café & co Too"),
                ("02,500", "02,800", "Too"),
            ],
        )

    def test_no_audio(self):
        Path("in.srt").write_text(SUBTITLES)
        ffmpeg(*FLASH, *BEEP, "-i", "in.srt", "in.mkv")
        self.weft("run", *self.arguments("in.mkv", "out.mp4"), "--no-audio")
        self.assertEqual(tracks("out.mp4", "a") + tracks("out.mp4", "s"), [])

    def test_an_animation_keeps_its_delays(self):
        first, *rest = (Image.new("L", (16, 16), level) for level in (0, 99, 200))
        first.save("in.gif", save_all=True, append_images=rest, duration=[100, 700, 3000])
        self.pass_through("in.gif", "out.mp4")
        self.assertEqual(timing("out.mp4"), ([0, 0.1, 0.8], "3.800000"))

    def test_every_track_with_its_language(self):
        Path("in.srt").write_text(SUBTITLES)
        maps = ["-map", 0, "-map", 1, "-map", 1, "-map", 2, "-c:a", "aac", "-ac:a:1", 6]
        languages = ["-metadata:s:1", "language=eng", "-metadata:s:2", "language=deu"]
        languages += ["-metadata:s:3", "language=spa"]
        ffmpeg(*FLASH, *BEEP, "-i", "in.srt", *maps, *languages, "-c:s", "subrip", "in.mkv")
        for source, target, codec, text in [
            ("in.mkv", "out.mp4", "aac", "mov_text"),
            ("out.mp4", "again.mp4", "aac", "mov_text"),
            ("out.mp4", "out.mkv", "aac", "subrip"),
            ("in.mkv", "out.webm", "opus", "webvtt"),
        ]:
            with self.subTest(target):
                self.pass_through(source, target)
                self.assertEqual(tracks(target, "a"), [(codec, "eng"), (codec, "deu")])
                self.assertEqual(tracks(target, "s"), [(text, "spa")])
                np.testing.assert_allclose(beeps(target, 1), flashes(target), atol=0.03)
                shown = ffmpeg("-copyts", "-i", target, "-f", "srt", "-").decode()
                self.assertRegex(shown, r"01,0[0-2]\d --> 00:00:02,5[0-2]\d\s+Café & co")
        error = "INVALID_ARGUMENT: .*cannot hold track 3 of in.mkv .*write .mkv"
        self.assert_fails(error, *self.arguments("in.mkv", "out.avi"))

    def test_a_pipe(self):
        ffmpeg(*FLASH, *BEEP, *UNEVEN, "-c:a", "aac", "whole.mkv")
        self.pass_through("whole.mkv", "expected.mp4")
        os.mkfifo("in.mkv")
        process = self.start(*self.arguments("in.mkv", "out.mp4"), stderr=subprocess.PIPE)
        Path("in.mkv").write_bytes(Path("whole.mkv").read_bytes())
        self.assertEqual(process.communicate(timeout=200)[1], b"")
        self.assertEqual(sound("out.mp4"), sound("expected.mp4"))
        self.assert_in_step("out.mp4")


class ThroughNodes(ThroughFlags):
    def arguments(self, source, target):
        extension = Path(target).suffix[1:]
        codec = {"webm": "VP90", "avi": "MJPG"}.get(extension, "avc1")
        Path("nodes.pbtxt").write_text(NODES % (codec, extension))
        return ["nodes.pbtxt", "--side", f"source={source}", "--side", f"target={target}"]


class ChoiceOfSound(WeftTestCase):
    def test_sound_of_an_unknown_codec_is_left_out_only_beside_other_sound(self):
        for name, maps in ("one.mkv", []), ("two.mkv", ["-map", 0, "-map", 1, "-map", 1]):
            ffmpeg(*FLASH, *BEEP, *maps, "-c:a", "aac", "-write_crc32", 0, name)
            Path(name).write_bytes(Path(name).read_bytes().replace(b"A_AAC", b"A_NEW", 1))
        error = "UNIMPLEMENTED: .*track 1 of one.mkv .*--no-audio"
        self.assert_fails(error, COPY, "--input", "one.mkv", "--output", "out.mp4")
        self.assertIn("track 1 of two.mkv", self.copy("two.mkv", "out.mp4").stderr)
        self.assertEqual(len(tracks("out.mp4", "a")), 1)

    def test_each_output_has_the_sound_of_its_own_input(self):
        Path("pair.pbtxt").write_text("""input_stream: ["a", "b"]
            node { calculator: "PassThroughCalculator" input_stream: ["a", "b"]
                   output_stream: ["x", "y"] }""")
        ffmpeg(*FLASH, *BEEP, "b.mp4")
        inputs = ["--input", f"a={SHORT_VIDEO}", "--input", "b=b.mp4"]
        self.weft("run", "pair.pbtxt", *inputs, "--output", "y=y.mp4", "--output", "x=x.mp4")
        self.assertEqual((sound("x.mp4"), sound("y.mp4")), (sound(SHORT_VIDEO), sound("b.mp4")))

    def test_an_output_has_the_sound_of_a_decoder_node(self):
        Path("nodes.pbtxt").write_text(NODES[: NODES.rindex("node {")])
        self.weft("run", "nodes.pbtxt", f"--side=source={SHORT_VIDEO}", "--output=frames=out.mp4")
        self.assertEqual(sound("out.mp4"), sound(SHORT_VIDEO))

    def test_an_encoder_node_takes_music_from_another_file(self):
        graph = NODES.replace('"SAVED_AUDIO_PATH:audio"', '"SAVED_AUDIO_PATH:own"')
        Path("nodes.pbtxt").write_text(graph % ("avc1", "mp4"))
        ffmpeg(*FLASH, *UNEVEN, "in.mp4")
        ffmpeg(*BEEP, "music.wav")
        sides = ["--side=source=in.mp4", "--side=audio=music.wav", "--side=target=out.mp4"]
        self.weft("run", "nodes.pbtxt", *sides)
        np.testing.assert_allclose([*flashes("out.mp4"), *beeps("out.mp4")], [2, 2], atol=0.01)


if __name__ == "__main__":
    unittest.main()
