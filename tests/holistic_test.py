"""The holistic graph and task, with real models. benchmarks/ compares them with MediaPipe."""

import unittest
import zipfile
from pathlib import Path

import numpy as np
from model_files import stand_in_mesh
from PIL import Image
from scenes import BACKDROP, drawn_person_with_hands
from weft_testing import MODELS, ROOT, WeftTestCase, cpu_models, read_events

GRAPH = ROOT / "graphs/holistic_tracking.pbtxt"
PARTS = {"pose": 33, "face": 478, "left_hand": 21, "right_hand": 21}
WRISTS = {"left_hand": 15, "right_hand": 16}


PERSON = drawn_person_with_hands().resize((512, 512))
NOBODY = Image.new("RGB", PERSON.size, BACKDROP)


class HolisticTestCase(WeftTestCase):
    def track(self, graph, frames, parts, *flags):
        """By part and by the frame's index, an array of [landmark, x, y or z]."""
        for i, frame in enumerate(frames):
            frame.save(f"in_{i}.bmp")
        outputs = [f"--output={part}_landmarks={part}.jsonl" for part in parts]
        self.weft("run", graph, "--input=in_%d.bmp", *outputs, *flags)
        return {
            part: {
                round(event["t"] * 30e-6): np.array(
                    [[point[axis] for axis in "xyz"] for point in event["proto"]["landmark"]]
                )
                for event in read_events(f"{part}.jsonl")
            }
            for part in parts
        }


class ReadyGraphTest(HolisticTestCase):
    def test_every_part_is_where_the_pose_says_and_is_marked_on_every_back_end(self):
        nodes = [f"{side}__{part}" for side in ("left", "right") for part in ("recrop", "hand")]
        on_cpu = cpu_models(*(f"{node}__model" for node in [*nodes, "pose", "face"]))
        on_cpu += cpu_models(*(f"{node}__search__blaze__detector" for node in ("poses", "head")))
        for gpu in "none", "gl", "cl":
            flags = "--output=out.png", f"--gpu={gpu}", *on_cpu
            found = self.track(GRAPH, [PERSON], PARTS, *flags)
            self.assertEqual({part: len(found[part][0]) for part in PARTS}, PARTS)
            pose = found["pose"][0]
            self.assertGreater(found["left_hand"][0][0, 0], 0.6)  # The person faces the camera.
            for part, point, place in ("face", 1, 0), ("left_hand", 0, 15), ("right_hand", 0, 16):
                np.testing.assert_allclose(found[part][0][point, :2], pose[place, :2], atol=0.03)
                x, y, _ = found[part][0][12] * 512
                self.assertEqual(Image.open("out.png").getpixel((round(x), round(y))), (255,) * 3)

    def test_parts_come_and_go_one_by_one_and_the_hands_join_the_body(self):
        maimed = PERSON.copy()
        maimed.paste(BACKDROP, (0, 240, 185, 360))
        frames = [PERSON, PERSON, maimed, NOBODY, PERSON]
        worlds = [f"{part}_world" for part in ("pose", *WRISTS)]
        found = self.track(GRAPH, frames, [*PARTS, *worlds], "--output=out_%d.png")
        self.assertEqual(len(list(Path().glob("out_*"))), len(frames))
        for part in PARTS:
            self.assertEqual(list(found[part]), [0, 1, 4] if part == "right_hand" else [0, 1, 2, 4])
            self.assert_same(found[part][4], found[part][0])
        for part, wrist in WRISTS.items():
            hand = found[f"{part}_world"][1]
            self.assert_same(hand[0], found["pose_world"][1][wrist])
            self.assertTrue(0.05 < np.linalg.norm(hand[12] - hand[0]) < 0.3)

    def test_a_hand_is_sought_where_it_was_while_that_agrees_with_the_pose(self):
        streams = {
            "found": "left__found_region",
            "used": "left__region",
            "next": "left_hand_region",
        }
        outputs = [f"--output={stream}={name}.jsonl" for name, stream in streams.items()]
        self.track(GRAPH, [PERSON, PERSON], [], *outputs)
        found, used, following = ([e["proto"] for e in read_events(f"{n}.jsonl")] for n in streams)
        self.assertEqual(used, [found[0], following[0]])
        self.assertNotEqual(used[1], found[1])


class TaskTest(HolisticTestCase):
    def bundle(self, **changes):
        entries = {
            "pose_detector": "pose_detection",
            "pose_landmarks_detector": "pose_landmark_full",
            "face_detector": "face_detection_short_range",
            "hand_landmarks_detector": "hand_landmark_lite",
            "hand_roi_refinement": "hand_recrop",
        }
        with zipfile.ZipFile("person.task", "w") as archive:
            archive.writestr("face_landmarks_detector.tflite", stand_in_mesh())
            for entry, name in (entries | changes).items():
                for model in MODELS.glob(f"mediapipe/modules/*/{name}.tflite"):
                    archive.write(model, f"{entry}.tflite")
        return "person.task"

    def test_a_person_leaves_and_returns_and_every_frame_has_a_mask(self):
        flags = "--output=mask=mask_%d.npy", "--output=out_%d.png"
        found = self.track(self.bundle(), [PERSON, NOBODY, PERSON], PARTS, *flags)
        for part, count in PARTS.items():
            self.assertEqual({i: len(p) for i, p in found[part].items()}, {0: count, 2: count})
        nose = found["pose"][0][0, :2]
        np.testing.assert_allclose(found["face"][0].mean(axis=0)[:2], nose, atol=0.02)
        for part, wrist in WRISTS.items():
            np.testing.assert_allclose(
                found[part][0][0, :2], found["pose"][0][wrist, :2], atol=0.03
            )
        chest = [np.load(f"mask_{i}.npy")[180, 256, 0] for i in range(3)]
        np.testing.assert_allclose(chest, [1, 0, 1], atol=0.01)
        x, y, _ = found["left_hand"][2][12] * 512
        self.assertEqual(Image.open("out_2.png").getpixel((round(x), round(y))), (255,) * 3)

    def test_image_mode_remembers_nothing_and_smoothing_can_be_turned_off(self):
        moved = PERSON.rotate(0, translate=(2, 0), fillcolor=BACKDROP)
        task = self.bundle()
        fresh = self.track(task, [moved], PARTS)
        later = self.track(task, [PERSON, moved], PARTS, "--side=running_mode=image")
        for part in PARTS:
            self.assert_same(later[part][1], fresh[part][0])

        def step(*flags):
            pose = self.track(task, [PERSON, moved], ["pose"], *flags)["pose"]
            return (pose[1] - pose[0])[:11, 0].mean() * 512

        self.assertLess(step(), 0.8 * step("--side=smooth_landmarks=false"))

    def test_each_threshold_reaches_its_part(self):
        task = self.bundle()
        for option, lost in [
            ("min_face_detection_confidence", ["face"]),
            ("min_face_presence_confidence", ["face"]),
            ("min_hand_landmarks_confidence", list(WRISTS)),
            ("min_pose_detection_confidence", list(PARTS)),
            ("min_pose_presence_confidence", list(PARTS)),
        ]:
            found = self.track(task, [PERSON], PARTS, f"--side={option}=1")
            self.assertEqual([part for part in PARTS if not found[part]], lost, option)

    def test_a_missing_or_wrong_model_is_named(self):
        for name, error in ("none", "hand_roi_refinement"), ("iris_landmark", "corrects a hand's"):
            self.assert_fails(f".*{error}", self.bundle(hand_roi_refinement=name), "--input=a.png")


if __name__ == "__main__":
    unittest.main()
