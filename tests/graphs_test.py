"""The ready graphs, from file to file, on every back end."""

import json
import re
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from weft_testing import (
    IMAGENET,
    MOSAIC,
    PHOTO,
    SHORT_VIDEO,
    VIDEOS,
    WeftTestCase,
    decode,
    distance,
    timing,
)


def mosaic(picture):
    return np.pad(picture[::2, ::2], [(128, 128), (192, 192), (0, 0)], mode="reflect")


class GraphsTest(WeftTestCase):
    def test_mosaic_of_a_photograph(self):
        result = self.weft("run", MOSAIC, "--input", PHOTO, "--output", "mosaic.png")
        np.testing.assert_array_equal(Image.open("mosaic.png"), mosaic(np.array(Image.open(PHOTO))))
        self.assertRegex(result.stdout, r"Device: +Open(GL ES|CL) device \d")
        self.assertRegex(result.stdout, r"Time: +[\d.]+ s")
        self.assertRegex(result.stdout, r"Output: +mosaic.png")
        self.assertNotIn("\r", result.stderr)

    def test_mosaic_of_a_video_keeps_its_timing(self):
        for video, frames in (SHORT_VIDEO, 36), (VIDEOS / "cockatoo.mp4", 280):
            with self.subTest(video.name):
                result = self.weft("run", MOSAIC, "--input", video, "--output", "out.mp4")
                self.assertNotIn("dropped", result.stderr)
                self.assertEqual(len(timing("out.mp4")[0]), frames)
                self.assertEqual(timing("out.mp4"), timing(video))
                expected = np.stack([mosaic(frame) for frame in decode(video, 36)])
                self.assertLess(distance(decode("out.mp4", 36), expected), 4)

    def test_a_large_picture_is_shared_among_threads(self):
        picture = np.random.default_rng(1).random((1501, 1203, 3), np.float32)
        np.save("in.npy", picture)
        files = ["--input=in.npy", "--output=out.npy"]
        self.weft("run", MOSAIC, *files, "--gpu=none", "--threads=5")
        np.testing.assert_array_equal(np.load("out.npy"), mosaic(picture))

    def test_blur(self):
        expected = np.array(Image.open(PHOTO)).astype(float)
        weights = np.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
        for axis in 0, 1:
            expected = np.apply_along_axis(
                lambda line: np.convolve(np.pad(line, 4, "edge"), weights, "valid"), axis, expected
            )
        for gpu in "gl", "cl":
            files = ["--input", PHOTO, "--output", "out.png"]
            self.weft("run", MOSAIC.with_name("blur.pbtxt"), *files, "--gpu", gpu)
            np.testing.assert_array_equal(Image.open("out.png"), np.rint(expected))

    def test_color_lookup(self):
        graph = MOSAIC.with_name("color_lookup.pbtxt")
        table = [json.loads(row) for row in re.findall(r"value: (\[.*\])", graph.read_text())]
        picture = Image.open(PHOTO).convert("RGBA")
        picture.putalpha(77)
        picture.save("in.png")
        expected = np.array(picture).astype(float)
        for c, row in enumerate(table):
            expected[..., c] = np.interp(expected[..., c], np.linspace(0, 255, 5), row) * 255
        for gpu in "gl", "cl":
            self.weft("run", graph, "--input", "in.png", "--output", "out.png", "--gpu", gpu)
            np.testing.assert_allclose(Image.open("out.png"), expected, rtol=0, atol=0.501)

    def test_color_lookup_tints_a_gray_picture_too(self):
        graph = MOSAIC.with_name("color_lookup.pbtxt")

        def graded(pixels):
            np.save("in.npy", pixels)
            self.weft("run", graph, "--input=in.npy", "--output=out.npy")
            return np.load("out.npy")

        gray = np.array(Image.open(PHOTO).convert("L"))[..., None]
        for level in gray, gray.astype(np.uint16) * 257:
            for alpha in [], [level[::-1]]:
                expected = graded(np.dstack([level] * 3 + alpha))
                np.testing.assert_array_equal(graded(np.dstack([level, *alpha])), expected)

    def test_imagenet_tensor(self):
        self.weft("run", IMAGENET, "--input", PHOTO, "--output", "tensor.npy")
        tensor = np.load("tensor.npy")
        self.assertEqual(tensor.dtype, np.float32)
        pixels = np.array(Image.open(PHOTO))
        mean, std = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
        usual = (pixels / 255 - mean) / std
        np.testing.assert_allclose(tensor, usual.transpose(2, 0, 1)[None], rtol=0, atol=1e-6)
        exact = pixels * (np.float32(1 / std) / np.float32(255)) + np.float32(-mean / std)
        np.testing.assert_array_equal(tensor, exact.transpose(2, 0, 1)[None])

    def test_imagenet_tensor_of_other_kinds_of_picture(self):
        def tensor_of(picture):
            picture.save("in.png")
            self.weft("run", IMAGENET, "--input", "in.png", "--output", "tensor.npy")
            return np.load("tensor.npy")

        grey = Image.open(PHOTO).convert("L")
        expected = tensor_of(grey.convert("RGB"))
        np.testing.assert_array_equal(tensor_of(grey), expected)
        np.testing.assert_array_equal(tensor_of(grey.convert("RGBA")), expected)
        deep = Image.fromarray(np.array(grey, np.uint16) * 257)
        np.testing.assert_allclose(tensor_of(deep), expected, rtol=0, atol=1e-6)

    def test_back_ends_give_identical_bytes_and_count_their_work(self):
        for graph, source, target, packets, uploaded in [
            (MOSAIC, PHOTO, "out.png", 1, decode(PHOTO).nbytes),
            (IMAGENET, PHOTO, "out.npy", 1, decode(PHOTO).nbytes),
            (MOSAIC, SHORT_VIDEO, "out.mp4", 36, decode(SHORT_VIDEO).nbytes // 2),  # As YUV.
        ]:
            results = set()
            for gpu, name in ("gl", "OpenGL ES"), ("cl", "OpenCL"), ("none", "CPU"):
                with self.subTest(target=target, gpu=gpu):
                    files = ["--input", source, "--output", target, "--stats-file", "stats.json"]
                    self.assertIn(name, self.weft("run", graph, "--gpu", gpu, *files).stdout)
                    results.add(Path(target).read_bytes())
                    self.check_stats(gpu, packets, uploaded)
            self.assertEqual(len(results), 1)

    def check_stats(self, gpu, packets, uploaded):
        stats = json.loads(Path("stats.json").read_text())
        routes = {(t["from"], t["to"]): t for t in stats["transfers"]}
        busy = [api for api in ("gl", "cl") if stats["dispatches"][api] > 0]
        if gpu == "none":
            self.assertEqual((routes, busy), ({}, []))
            return
        up, down = ("HOST", f"{gpu.upper()}_BUFFER"), (f"{gpu.upper()}_BUFFER", "HOST")
        self.assertEqual({r: t["count"] for r, t in routes.items()}, {up: packets, down: packets})
        self.assertEqual(routes[up]["bytes"], uploaded)
        self.assertEqual(busy, [gpu])
        self.assertGreaterEqual(stats["dispatches"][gpu], packets)

    def test_devices(self):
        listing = self.weft("devices").stdout
        self.assertIn("--gpu gl --device 0", listing)
        self.assertIn("--gpu cl --device 0", listing)
        files = ["--input", PHOTO, "--output", "out.png"]
        result = self.weft("run", MOSAIC, *files, "--gpu", "cl", "--device", 0)
        self.assertIn("OpenCL device 0", result.stdout)
        self.assert_fails(r"\w+: .*99", MOSAIC, *files, "--gpu", "cl", "--device", 99)


if __name__ == "__main__":
    unittest.main()
