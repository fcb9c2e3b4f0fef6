"""The frames of videos as cameras, phones and broadcasts make them: their colours and times."""

import itertools
import os
import unittest
from pathlib import Path

import numpy as np
from weft_testing import (
    COPY,
    CORNERS,
    EVERY_FRAME,
    SHORT_VIDEO,
    WeftTestCase,
    decode,
    distance,
    encode,
    ffmpeg,
    noise,
    probe,
    tag_as_turned,
    timing,
)

MOVING = ["-f", "lavfi", "-i", "testsrc2=s=160x120:r=30:d=2"]

# Linear light, by ITU-R BT.2087.
BT709_TO_BT2020 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
)


def pq(nits):
    power = (nits / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(nits):
    scene = (nits / 1000) ** (1 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


def encode_signal(signal, primaries, transfer, name):
    """Stores one frame of values from 0 to 1 in 10 bits, with those tags."""
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", f"{signal.shape[1]}x{signal.shape[0]}"]
    yuv = "format=gbrp16,zscale=m=bt2020nc:r=tv,format=yuv444p10"
    yuv += f",setparams=color_primaries={primaries}:color_trc={transfer}"
    tags = ["-colorspace", "bt2020nc", "-color_primaries", primaries, "-color_trc", transfer]
    samples = np.round(signal * 65535).astype("<u2").tobytes()
    ffmpeg(*raw, "-i", "-", "-vf", yuv, *tags, "-qp", 0, name, stdin=samples)


class VideoTest(WeftTestCase):
    def test_joined_videos_play_one_after_the_other(self):
        for extension in ".mpg", ".ts", ".m2ts":
            encode(np.stack([CORNERS] * 50), "-r", 25, f"half{extension}")
            Path(f"joined{extension}").write_bytes(2 * Path(f"half{extension}").read_bytes())
            self.copy(f"joined{extension}", "out.mp4")
            times = timing("out.mp4")[0]
            self.assertEqual(len(times), 100)
            self.assertAlmostEqual(times[-1] - times[0], 99 / 25, delta=0.1)

    def test_a_stream_that_lost_a_part_is_no_joined_one(self):
        ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x120:r=30:d=1", "-c:v", "libx264", "whole.ts")
        whole = Path("whole.ts").read_bytes()
        cells = [whole[at : at + 188] for at in range(0, len(whole), 188)]
        in_video = [i for i, cell in enumerate(cells) if cell[1:3] == b"\x01\x00"]
        for lost in in_video[5:-5:10]:
            Path("in.ts").write_bytes(b"".join(cells[:lost] + cells[lost + 1 :]))
            self.assert_fails("DATA_LOSS: in.ts", COPY, "--input", "in.ts")

    def test_video_trimmed_within_an_open_gop(self):
        source = ["-f", "lavfi", "-i", "testsrc2=s=160x120:r=30:d=2"]
        ffmpeg(*source, "-x264-params", "open-gop=1:keyint=15", "whole.mp4")
        ffmpeg("-ss", 0.7, "-i", "whole.mp4", "-c", "copy", "in.mp4")
        self.copy("in.mp4", "out.mp4")
        self.assertEqual(len(timing("out.mp4")[0]), 39)

    def test_close_timestamps_stay_apart_on_a_coarse_clock(self):
        times = ["-vf", "settb=1/90000,setpts=N", "-enc_time_base", "1/90000"]
        encode(np.stack([CORNERS] * 3), *times, *EVERY_FRAME, "-bf", 0, "in.mp4")
        self.copy("in.mp4", "out.mkv")
        self.assertEqual(timing("out.mkv")[0], [0, 0.001, 0.002])

    def test_video_arrives_upright(self):
        for turns in range(4):
            with self.subTest(degrees=90 * turns):
                encode(np.rot90(CORNERS, -turns)[None], "plain.mp4")
                tag_as_turned("plain.mp4", "in.mp4", turns)
                self.assertLess(distance(self.read("in.mp4"), CORNERS), 4)

    def test_video_colour_matrix_and_range(self):
        kinds = itertools.product(["bt709", "smpte170m"], ["tv", "pc"], ["yuv444p", "yuv420p"])
        for matrix, levels, planes in kinds:
            with self.subTest(matrix=matrix, levels=levels, planes=planes):
                scale = f"scale=out_color_matrix={matrix}:out_range={levels}:flags=neighbor"
                scale += f",format={planes}"
                tags = ["-colorspace", matrix, "-color_range", levels]
                encode(CORNERS[None], "-vf", scale, *tags, "-qp", 0, "in.mp4")
                self.assertLess(distance(self.read("in.mp4"), CORNERS), 1)
                self.copy("in.mp4", "out.mp4")
                self.assertLess(distance(decode("out.mp4")[0], CORNERS), 4)

    def test_odd_sizes(self):
        for pixels in CORNERS[:63, :95], CORNERS[:1, :1]:
            # In one step, ffmpeg would fade the last column.
            halved = "format=yuv444p,scale,format=yuv420p"
            encode(pixels[None], "-vf", halved, "-lossless", 1, "in.webm")
            for name in "out.mp4", "out.webm", "out.jpg":
                with self.subTest(name, shape=pixels.shape):
                    self.copy("in.webm", name)
                    self.assertLess(distance(decode(name)[0], pixels), 5)
                    self.assertLess(distance(decode(name)[0, -1, -1], pixels[-1, -1]), 5)

    def test_variable_frame_rate(self):
        times = ["-vf", "settb=1/90000,setpts=N*N*1001+9000", "-enc_time_base", "1/90000"]
        times += ["-bsf:v", "setts=pts=PTS:dts=DTS:duration=3000"]
        for b_frames in 3, 0:
            encode(noise(9, 16, 16, 3), *times, *EVERY_FRAME, "-bf", b_frames, "in.mp4")
            self.assertEqual(len(set(np.diff(timing("in.mp4")[0]))), 8)
            self.copy("in.mp4", "out.mp4")
            self.assertEqual(timing("out.mp4")[0], timing("in.mp4")[0])
        # With B-frames, ffmpeg gives this track a duration that ends before its last frame.
        self.assertEqual(timing("out.mp4")[1], timing("in.mp4")[1])

    def test_repeated_timestamps_lose_no_frame(self):
        encode(noise(6, 16, 16, 3), "-c:v", "ffv1", "even.mkv")
        ffmpeg("-i", "even.mkv", "-c", "copy", "-bsf", "setts=ts=floor(N/2)*80", "in.mkv")
        self.assertEqual(timing("in.mkv")[0], [0, 0, 0.08, 0.08, 0.16, 0.16])
        self.assertIn("timestamps repeat", self.copy("in.mkv", "out.mp4").stderr)
        np.testing.assert_allclose(timing("out.mp4")[0], timing("in.mkv")[0], atol=1e-4)

    def test_other_containers(self):
        for name in "a.avi", "a.mkv", "a.mpg", "a.ts", "a.flv", "a.wmv", "a.ogv", "a.vob":
            with self.subTest(name):
                ffmpeg("-i", SHORT_VIDEO, "-r", 25, "-s", "64x48", "-ar", 44100, name)
                self.copy(name, "out.mp4")
                self.assertEqual(len(decode("out.mp4")), len(decode(name)))

    def test_an_mpeg_stream_cut_between_frames_is_a_shorter_video(self):
        encode(noise(9, 16, 16, 3), "a.ts")
        fifth = int(probe("a.ts", "packet=pos")["packets"][5]["pos"])
        os.truncate("a.ts", fifth)
        self.copy("a.ts", "out.mp4")
        self.assertEqual(len(decode("out.mp4")), 5)

    def test_hdr_and_wide_colour_arrive_as_srgb(self):
        light = (CORNERS / 255) ** 2.4 @ BT709_TO_BT2020.T
        for transfer, signal in [
            ("smpte2084", pq(203 * light)),
            ("arib-std-b67", hlg(203 * light)),
            ("bt709", light ** (1 / 2.4)),
        ]:
            with self.subTest(transfer):
                encode_signal(signal, "bt2020", transfer, "in.mov")
                self.assertLess(distance(self.read("in.mov"), CORNERS), 2)
                self.copy("in.mov", "out.mp4")
                self.assertLess(distance(decode("out.mp4")[0], CORNERS), 5)
                tags = probe("out.mp4", "stream=color_primaries,color_transfer")["streams"][0]
                self.assertEqual((tags["color_primaries"], tags["color_transfer"]), ("bt709",) * 2)

    def test_display_p3(self):
        encode_signal(np.full((9, 9, 3), (231, 60, 40)) / 255, "smpte432", "iec61966-2-1", "in.mov")
        np.testing.assert_allclose(self.read("in.mov")[4, 4], (251, 31, 13), atol=3)

    def test_hdr_highlights_keep_their_order(self):
        nits = np.repeat([0, 100, 203, 400, 1000], 16)[None, :, None] * np.ones((16, 1, 3))
        encode_signal(pq(nits), "bt2020", "smpte2084", "in.mov")
        levels = self.read("in.mov")[8, 8::16, 1].tolist()
        self.assertEqual(levels, sorted(set(levels)))
        np.testing.assert_allclose(levels, [0, 190, 240, 251, 255], atol=3)

    def test_the_matrix_of_an_untagged_video_goes_by_its_size(self):
        for size, matrix in ("1280:720", "bt709"), ("720:1280", "bt709"), ("720:576", "bt601"):
            scale = f"scale={size}:out_color_matrix={matrix},format=yuv420p"
            encode(CORNERS[None], "-vf", scale + ",setsar=1", "-colorspace", "unknown", "in.mp4")
            np.testing.assert_allclose(self.read("in.mp4")[99, 99], CORNERS[0, 0], atol=4)
            self.copy("in.mp4", "out.mp4")
            tagged = probe("out.mp4", "stream=color_space")["streams"][0]["color_space"]
            self.assertEqual(tagged, matrix.replace("bt601", "smpte170m"))
            np.testing.assert_allclose(decode("out.mp4")[0, 99, 99], CORNERS[0, 0], atol=6)

    def test_pixels_are_made_square_before_the_frame_is_turned(self):
        encode(CORNERS[None], "-vf", "scale=48:64,setsar=2", "squeezed.mp4")
        self.assertLess(distance(self.read("squeezed.mp4"), CORNERS), 6)
        tag_as_turned("squeezed.mp4", "turned.mp4", 1)
        self.assertLess(distance(self.read("turned.mp4"), np.rot90(CORNERS)), 6)
        ffmpeg("-i", "squeezed.mp4", "-c", "copy", "-aspect", "3:1", "overruled.mkv")
        self.assertEqual(self.read("overruled.mkv").shape, (64, 192, 3))

    def test_interlaced_frames_have_no_comb(self):
        fields = np.zeros((12, 64, 160, 3), np.uint8)
        for step, field in enumerate(fields):
            field[:, 8 * step : 8 * step + 24] = 255
        for codec in "libx264", "mpeg2video":
            weave = ["-vf", "interlace=lowpass=0", "-flags", "+ildct+ilme", "-q", 1, "-top", 1]
            encode(fields, *weave, "-r", 12.5, "-c:v", codec, "in.mkv")
            self.assertGreater(distance(decode("in.mkv"), fields[::2]), 10)
            self.copy("in.mkv", "out.mp4")
            self.assertLess(distance(decode("out.mp4"), fields[::2]), 3)
            self.assertEqual(timing("out.mp4")[0], timing("in.mkv")[0])

    def test_alpha(self):
        source = ["-f", "lavfi", "-i", "color=0xc81e1e80:s=64x48:d=0.04,format=rgba"]
        for name, codec in [
            ("vp9.webm", ["-pix_fmt", "yuva420p"]),
            ("vp8.webm", ["-c:v", "libvpx", "-auto-alt-ref", 0, "-pix_fmt", "yuva420p"]),
            ("png.mov", ["-c:v", "png"]),
        ]:
            ffmpeg(*source, *codec, name)
            np.testing.assert_allclose(self.read(name)[9, 9], (200, 30, 30, 128), atol=3)

    def test_frames_of_another_size_are_fitted_to_the_first(self):
        for part, size in enumerate(["96x64", "48x32", "32x64"]):
            encode(np.stack([CORNERS] * 20), "-s", size, "-c:v", "libx264", f"{part}.ts")
        Path("in.ts").write_bytes(b"".join(Path(f"{part}.ts").read_bytes() for part in range(3)))
        self.copy("in.ts", "out.mp4")
        frames = decode("out.mp4")
        self.assertEqual(frames.shape, (60, 64, 96, 3))
        self.assertLess(distance(frames[20], CORNERS), 8)
        self.assertLess(frames[40, :, :24].max(), 8)
        np.testing.assert_allclose(frames[40, 8, 40], CORNERS[0, 0], atol=8)

    def test_a_clock_that_starts_late(self):
        for name in "in.ts", "in.mkv", "in.mp4", "in.flv":
            ffmpeg(*MOVING, "-c:v", "libx264", "-output_ts_offset", 50_000, name)
            self.copy(name, "out.mp4")
            self.assertEqual(timing("out.mp4")[0][0], 0)
            seconds = float(probe("out.mp4", "format=duration")["format"]["duration"])
            self.assertAlmostEqual(seconds, 2, delta=0.04, msg=name)

    def test_a_cut_within_an_open_gop_gives_every_frame_that_can_be_decoded(self):
        for codec in ["-x264-params", "open-gop=1"], ["-c:v", "libx265"], ["-c:v", "mpeg2video"]:
            quiet = ["-x265-params", "log-level=0"]
            ffmpeg(*MOVING, *codec, *quiet, "-g", 15, "-bf", 3, "whole.mp4")
            ffmpeg("-ss", 1, "-i", "whole.mp4", "-c", "copy", "in.mkv")
            self.copy("in.mkv", "out.mp4")
            self.assertLess(distance(decode("out.mp4"), decode("in.mkv")), 4, codec)

    def test_a_recording_that_starts_between_keyframes(self):
        for codec in "libx264", "libx265", "mpeg2video":
            closed = ["-x265-params", "log-level=0:open-gop=0:scenecut=0", "-sc_threshold", 0]
            ffmpeg(*MOVING, "-c:v", codec, *closed, "-g", 20, "-bf", 0, "whole.ts")
            tenth = int(probe("whole.ts", "packet=pos")["packets"][10]["pos"])
            Path("in.ts").write_bytes(Path("whole.ts").read_bytes()[tenth - 50 :])
            self.assertIn("between keyframes", self.copy("in.ts", "out.mp4").stderr)
            self.assertLess(distance(decode("out.mp4"), decode("whole.ts")[20:]), 4, codec)
            self.assertEqual(timing("out.mp4")[0][0], 0)

    def test_joined_recordings_whose_tracks_differ_are_refused(self):
        ffmpeg(*MOVING, "a.ts")
        for programme in [], ["-mpegts_pmt_start_pid", 888, "-mpegts_service_id", 7]:
            ffmpeg("-i", "a.ts", "-c", "copy", "-mpegts_start_pid", 999, *programme, "b.ts")
            Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
            self.assert_refused("in.ts", "UNIMPLEMENTED: in.ts: .*run each by itself")

    def test_avi_refuses_frames_that_it_would_slow_down(self):
        times = ["-vf", "settb=1/1000,setpts='if(lt(N,30),N*200,6000+(N-30)*20)'"]
        ffmpeg(
            *MOVING, *times, "-enc_time_base", "1/1000", *EVERY_FRAME, "-c:v", "libx264", "in.ts"
        )
        files = ["--input", "in.ts", "--output", "out.avi"]
        self.assert_fails("INVALID_ARGUMENT: .*out.avi: frames come faster", COPY, *files)

    def test_a_stream_cut_within_a_packet(self):
        for name in "in.ts", "in.m2ts":
            ffmpeg(*MOVING, "-c:v", "libx264", name)
            os.truncate(name, int(probe(name, "packet=pos")["packets"][30]["pos"]) + 100)
            self.assert_refused(name, f"DATA_LOSS: {name}: .*cut short")


if __name__ == "__main__":
    unittest.main()
