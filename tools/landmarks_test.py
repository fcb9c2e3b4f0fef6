"""The ready graphs that track, with real models. benchmarks/parity.py compares with MediaPipe."""

import unittest

import numpy as np
from PIL import Image
from scenes import FINGERTIPS, WRIST, beside_its_mirror_image, clip_of, drawn_hand, photo
from weft_testing import ROOT, WeftTestCase, decode, distance, encode, on_gpu, read_events

FACE = ROOT / "graphs/face_mesh.pbtxt"
HANDS = ROOT / "graphs/hand_tracking.pbtxt"
POSE = ROOT / "graphs/pose_tracking.pbtxt"


class LandmarksTest(WeftTestCase):
    def track(self, graph, source, *flags):
        """By timestamp, an array of [subject, landmark, x or y]."""
        self.weft("run", graph, "--input", source, "--output=landmarks=found.jsonl", *flags)
        return {
            event["t"]: np.array(
                [
                    [(p["x"], p["y"]) for p in one["landmark"]]
                    for one in event.get("protos") or [event["proto"]]
                ]
            )
            for event in read_events("found.jsonl")
        }

    def find(self, graph, picture, *flags):
        """The subjects in one picture, which is marked at the first landmark of each."""
        picture.save("in.png")
        found = self.track(graph, "in.png", "--output=out.png", *flags)[0]
        marked = Image.open("out.png")
        for x, y in found[:, 0] * picture.size:
            self.assertEqual(marked.getpixel((round(x), round(y))), (255, 255, 255))
        return found

    def test_the_irises_are_on_the_astronauts_eyes(self):
        [face] = self.find(FACE, photo("astronaut"))
        self.assertEqual(len(face), 478)
        np.testing.assert_allclose(face[[468, 473]] * 512, [(204, 101), (247, 104)], atol=2)

    def test_a_second_face_is_followed_if_that_is_asked_for(self):
        pair = beside_its_mirror_image(photo("astronaut").crop((110, 20, 340, 260)))
        self.assertEqual(len(self.find(FACE, pair)), 1)
        one, other = self.find(FACE, pair, "--set=most.packet[0].int_value=2")[:, 1]
        np.testing.assert_allclose(one, (1 - other[0], other[1]), atol=0.01)

    def test_hands_are_found_and_told_apart(self):
        [hand] = self.find(HANDS, drawn_hand())
        np.testing.assert_allclose(
            hand[[0, 4, 8, 20]], [WRIST, *np.take(FINGERTIPS, [0, 1, 4], 0)], atol=0.04
        )
        found = self.find(
            HANDS, beside_its_mirror_image(drawn_hand()), "--output=handedness=h.jsonl"
        )
        sides = [one["classification"][0]["label"] for one in read_events("h.jsonl")[0]["protos"]]
        self.assertEqual(
            [side for _, side in sorted(zip(found[:, 0, 0], sides, strict=True))], ["Right", "Left"]
        )

    def test_the_astronauts_nose_and_shoulders_are_found(self):
        [body] = self.find(POSE, photo("astronaut"), "--output=world_landmarks=world.jsonl")
        np.testing.assert_allclose(
            body[[0, 11, 12]] * 512, [(224, 126), (310, 255), (110, 245)], atol=25
        )
        left, right = read_events("world.jsonl")[0]["proto"]["landmark"][11:13]
        self.assertAlmostEqual(left["x"] - right["x"], 0.33, delta=0.1)  # Metres.

    def test_a_subject_is_lost_and_found_again_alike_on_every_back_end(self):
        for graph, subject in (
            (FACE, photo("astronaut")),
            (HANDS, drawn_hand()),
            (POSE, photo("astronaut")),
        ):
            with self.subTest(graph.name):
                frames = np.stack(clip_of(subject, 12))
                encode(frames, "-c:v", "png", "in.mkv")
                found = self.track(graph, "in.mkv", "--output=out_%02d.png", "--threads=4")
                shown = [i for i in range(12) if i not in (5, 6)]
                self.assertEqual(list(found), [40_000 * i for i in shown])
                changes = map(distance, frames, decode("out_%02d.png"))
                self.assertEqual(list(np.flatnonzero(list(changes))), shown)
                for api in "gl", "cl":
                    np.testing.assert_equal(
                        self.track(on_gpu(graph), "in.mkv", "--gpu", api), found
                    )


if __name__ == "__main__":
    unittest.main()
