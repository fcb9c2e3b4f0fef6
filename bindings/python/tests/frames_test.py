"""Files as people save them, read for weft.ray."""

import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageCms
from weft import _hdr
from weft._frames import read_frames

# Red, green, blue and yellow corners.
CORNERS = np.kron(
    np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [200, 200, 30]]], np.uint8),
    np.ones((32, 48, 1), np.uint8),
)


def saved(picture, format, **options):
    file = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(
        file, format, **options
    )
    return file.getvalue()


def read(data):
    times, frames = zip(*read_frames(io.BytesIO(data)), strict=True)
    return list(times), frames


class FramesTestCase(unittest.TestCase):
    def assert_shows(self, data, expected, tolerance=0):
        frame = read(data)[1][0]
        self.assertEqual((frame.shape, frame.dtype), (expected.shape, np.uint8))
        self.assertLessEqual(np.abs(frame.astype(int) - expected).mean(), tolerance)


class PicturesTest(FramesTestCase):
    def test_a_picture_is_turned_upright(self):
        stored = {2: np.fliplr(CORNERS), 3: np.rot90(CORNERS, 2), 6: np.rot90(CORNERS)}
        for format in "JPEG", "PNG", "WEBP", "TIFF":
            for orientation, pixels in stored.items():
                with self.subTest(format=format, orientation=orientation):
                    exif = Image.Exif()
                    exif[0x0112] = orientation
                    quality = {} if format == "TIFF" else {"quality": 95}
                    self.assert_shows(saved(pixels, format, exif=exif, **quality), CORNERS, 3)

    def test_grey_of_8_or_16_bits_becomes_rgb(self):
        grey = CORNERS[..., 0]
        for format in "PNG", "TIFF":
            for samples in grey, grey.astype(np.uint16) * 257:
                self.assert_shows(saved(samples, format), np.dstack([grey] * 3))

    def test_what_is_transparent_is_laid_over_white(self):
        rgba = np.array([[[0, 0, 0, 0], [0, 100, 200, 255], [0, 0, 0, 128]]], np.uint8)
        expected = np.array([[[255] * 3, [0, 100, 200], [127] * 3]])
        self.assert_shows(saved(rgba, "PNG"), expected)
        self.assert_shows(saved(rgba[:, ::2, 2:], "PNG"), expected[:, ::2])
        self.assert_shows(saved(Image.fromarray(rgba[:, :2]).quantize(), "PNG"), expected[:, :2])

    def test_cmyk_becomes_rgb(self):
        self.assert_shows(saved(Image.fromarray(CORNERS).convert("CMYK"), "JPEG"), CORNERS, 3)

    def test_a_profile_is_applied_unless_it_is_broken(self):
        srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
        self.assert_shows(saved(CORNERS, "PNG", icc_profile=swapped), CORNERS[..., ::-1], 1)
        self.assert_shows(saved(CORNERS, "PNG", icc_profile=b"broken"), CORNERS)

    def test_only_an_animation_has_several_frames(self):
        first, *others = (Image.fromarray(np.roll(CORNERS, shift, 0)) for shift in (0, 8, 16))
        options = {"save_all": True, "append_images": others, "duration": [40, 200, 40]}
        for format in "GIF", "WEBP":
            times, frames = read(saved(first, format, lossless=True, **options))
            self.assertEqual(times, [0, 40_000, 240_000])
            np.testing.assert_array_equal(frames, [np.array(one) for one in (first, *others)])
        self.assertEqual(read(saved(first, "TIFF", **options))[0], [0])

    def test_a_bad_picture_is_refused(self):
        png = saved(CORNERS, "PNG")
        for data, cause in [
            (b"", "empty"),
            (png[: len(png) // 2], "truncated"),
            (saved(np.ones((4, 4), np.float32), "TIFF"), "floating-point"),
            (b"\0\0\0\x18ftypheic" + bytes(40), "HEIC"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex((ValueError, OSError), cause):
                read(data)


def ffmpeg(*arguments, stdin=b""):
    """Returns the file that the last argument names."""
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    subprocess.run(command, input=stdin, check=True)
    return Path(arguments[-1]).read_bytes()


def video(*arguments, frames=(CORNERS,) * 5):
    height, width, channels = frames[0].shape
    raw = "-f", "rawvideo", "-pix_fmt", "rgb24" if channels == 3 else "rgba", "-r", 10
    size = "-s", f"{width}x{height}"
    return ffmpeg(*raw, *size, "-i", "-", *arguments, stdin=np.array(frames).tobytes())


class VideosTest(FramesTestCase):
    NOISE = np.random.default_rng(1).integers(0, 255, (20, 64, 96, 3), np.uint8)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def test_every_frame_comes_in_order_from_time_zero(self):
        ramp = [np.full_like(CORNERS, level) for level in range(0, 240, 20)]
        for extension in "mp4", "mov", "mkv", "webm", "avi", "ts", "flv", "wmv":
            with self.subTest(extension):
                times, frames = read(video(f"a.{extension}", frames=ramp))
                self.assertEqual(times, list(range(0, 1_200_000, 100_000)))
                np.testing.assert_allclose(frames, ramp, atol=6)

    def test_a_phone_video_is_turned_upright(self):
        video("-pix_fmt", "yuv420p", "a.mp4")
        for degrees in 90, 180, 270:
            data = ffmpeg("-i", "a.mp4", "-c", "copy", "-metadata:s", f"rotate={degrees}", "b.mp4")
            shown = Image.open(io.BytesIO(ffmpeg("-i", "b.mp4", "-frames", 1, "shown.png")))
            self.assertGreater(np.abs(np.array(shown)[0, 0] - CORNERS[0, 0].astype(int)).max(), 99)
            self.assert_shows(data, np.array(shown), 3)

    def test_pixels_become_square(self):
        data = video("-vf", "scale=48:64,setsar=2", "a.mp4")
        self.assert_shows(data, CORNERS, 4)

    def test_every_depth_matrix_and_range_gives_the_same_colours(self):
        for flags in [
            "-pix_fmt yuv420p10le",
            "-pix_fmt yuvj420p",
            "-vf scale=out_color_matrix=bt709 -colorspace bt709",
            "-vf scale=out_range=pc -color_range pc -pix_fmt yuv444p10le",
        ]:
            with self.subTest(flags):
                self.assert_shows(video(*flags.split(), "a.mp4"), CORNERS, 3)

    def test_hd_without_a_matrix_is_bt709(self):
        wide = np.repeat(CORNERS, 14, axis=1)
        data = video("-vf", "scale=out_color_matrix=bt709", "a.mp4", frames=[wide])
        self.assert_shows(data, wide, 2)

    def test_hdr_arrives_as_srgb(self):
        for primaries in "bt2020", "smpte432":
            for curve in "arib-std-b67", "smpte2084":
                convert = f"zscale=pin=bt709:tin=bt709:p={primaries}:t={curve}:m=2020_ncl:npl=203"
                data = video("-vf", f"format=gbrp,{convert},format=yuv444p10le", "-qp", 0, "a.mp4")
                with self.subTest(primaries=primaries, curve=curve):
                    self.assert_shows(data, CORNERS, 2)

    def test_hdr_highlights_are_compressed_as_by_the_command(self):
        power = (np.array([0, 100, 203, 400, 1000]) / 10_000) ** (2610 / 16384)
        pq = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
        greys = np.tile(np.rint(65535 * pq).astype(np.uint16)[:, None], (1, 1, 3))
        levels = _hdr.to_srgb(greys, transfer=16, primaries=9)[0, :, 1]
        np.testing.assert_allclose(levels, [0, 190, 240, 251, 255], atol=1)

    def test_grey_and_alpha_become_rgb(self):
        grey = np.dstack([CORNERS[..., 0]] * 3)
        self.assert_shows(video("-c", "ffv1", "-pix_fmt", "gray", "a.mkv", frames=[grey]), grey, 1)
        clear = np.zeros((64, 96, 4), np.uint8)
        self.assert_shows(video("-c", "png", "a.mov", frames=[clear]), np.full_like(CORNERS, 255))

    def test_uneven_times_stay_and_repeated_ones_rise(self):
        data = video("-vf", "setpts='floor(N/2)*floor(N/2)'", "-vsync", 0, "-c", "ffv1", "a.mkv")
        self.assertEqual(read(data)[0], [0, 1, 100_000, 100_001, 400_000])

    def test_joined_recordings_go_on_in_time(self):
        times, _ = read(video("a.ts", frames=[CORNERS] * 10) * 2)
        self.assertEqual(times, list(range(0, 2_000_000, 100_000)))

    def test_a_video_that_was_trimmed_without_encoding_is_whole(self):
        video("-g", 8, "a.mp4", frames=self.NOISE)
        self.assertEqual(len(read(ffmpeg("-ss", 1, "-i", "a.mp4", "-c", "copy", "b.mp4"))[0]), 10)

    def test_a_cut_is_found_within_a_packet_and_between_two(self):
        for flags in "-movflags faststart a.mp4", "a.mkv", "a.webm", "a.avi":
            data = video(*flags.split(), frames=self.NOISE)
            with av.open(io.BytesIO(data)) as container:
                packet = list(container.demux())[10]
            for end in packet.pos + packet.size // 2, packet.pos + packet.size:
                with self.subTest(flags, end=end), self.assertRaisesRegex(ValueError, "cut short"):
                    read(data[:end])

    def test_a_hole_is_found(self):
        for name in "a.mp4", "a.mkv", "a.avi", "a.ts":
            data = bytearray(video(name, frames=self.NOISE))
            data[len(data) // 2 : len(data) // 2 + 3000] = bytes(3000)
            with self.subTest(name), self.assertRaisesRegex(ValueError, "damaged"):
                read(data)

    def test_other_files_are_refused(self):
        video("a.ts")
        for data, cause in [
            (b"Some notes.\n", "neither"),
            (b"ffconcat version 1.0\nfile a.ts\n", "neither"),
            (ffmpeg("-f", "lavfi", "-i", "sine=d=0.1", "a.m4a"), "no video track"),
        ]:
            with self.subTest(data[:10]), self.assertRaisesRegex(ValueError, cause):
                read(data)


if __name__ == "__main__":
    unittest.main()
