"""The levels that reach a video's encoder, as a lossless codec shows them."""

import unittest
from pathlib import Path

import numpy as np
from weft_testing import WeftTestCase, ffmpeg, noise

GRAPH = """input_stream: "in"
node {
  calculator: "OpenCvVideoEncoderCalculator"
  input_side_packet: "OUTPUT_FILE_PATH:target"
  input_stream: "VIDEO:in"
  options { [mediapipe.OpenCvVideoEncoderCalculatorOptions.ext] {
    codec: "FFV1" video_format: "mkv" fps: 30 width: %d height: %d
  } }
}
"""
BT601, BT709 = (0.299, 0.114), (0.2126, 0.0722)


def exact_planes(pixels, red, blue):
    """Y, U and V in the limited range, end to end, and not rounded."""
    luma = pixels @ [red, 1 - red - blue, blue]
    planes = [16 + 219 / 255 * luma]
    for channel, share in (2, blue), (0, red):
        full = 128 + 112 / 255 * (pixels[..., channel] - luma) / (1 - share)
        planes.append(full.reshape(len(full) // 2, 2, -1, 2).mean(axis=(1, 3)))
    return np.concatenate([plane.ravel() for plane in planes])


class VideoLevelsTest(WeftTestCase):
    def test_levels_are_rounded_to_the_nearest(self):
        corners = 255 * np.array(list(np.ndindex(2, 2, 2)))
        for width, height, matrix in (32, 4, BT601), (94, 6, BT601), (1282, 18, BT709):
            with self.subTest(width=width):
                pixels = noise(height, width, 3)
                pixels[:2, :16] = corners.repeat(2, axis=0)
                np.save("in.npy", pixels)
                Path("g.pbtxt").write_text(GRAPH % (width, height))
                self.weft("run", "g.pbtxt", "--input=in.npy", "--side=target=out.mkv")
                stored = np.frombuffer(ffmpeg("-i", "out.mkv", "-f", "rawvideo", "-"), np.uint8)
                np.testing.assert_allclose(stored, exact_planes(pixels, *matrix), atol=0.52)


if __name__ == "__main__":
    unittest.main()
