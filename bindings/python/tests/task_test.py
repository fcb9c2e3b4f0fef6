"""weft.Task."""

import io
import os
import pickle
import queue
import threading
import unittest
import zipfile
from pathlib import Path

import numpy as np
import weft
from scenes import FINGERTIPS, WRIST, drawn_hand, photo

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
MODULES = CACHE / "weft/models/mediapipe/modules"
FACES = MODULES / "face_detection/face_detection_short_range.tflite"
SELFIE = MODULES / "selfie_segmentation/selfie_segmentation.tflite"
ASTRONAUT = np.array(photo("astronaut"))
HAND = np.array(drawn_hand())


def hand_bundle():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.write(MODULES / "palm_detection/palm_detection_lite.tflite", "hand_detector.tflite")
        model = MODULES / "hand_landmark/hand_landmark_lite.tflite"
        archive.write(model, "hand_landmarks_detector.tflite")
    return file.getvalue()


class TaskTest(unittest.TestCase):
    def test_a_hand_has_landmarks_that_are_also_an_array(self):
        with weft.Task(hand_bundle(), num_hands=2) as task:
            self.assertEqual(task.name, "hand_landmarker")
            results = task.run(HAND)
            self.assertEqual(task.run(HAND * 0).landmarks, [])
        self.assertEqual(set(results), {"landmarks", "world_landmarks", "handedness", "ids"})
        [hand] = results["landmarks"]
        points = np.asarray(hand)
        np.testing.assert_allclose(points[::4, :2], [WRIST, *FINGERTIPS], atol=0.06)
        self.assertEqual([[p.x, p.y, p.z] for p in hand.landmark], points.tolist())
        self.assertIn(results.handedness[0].classification[0].label, ["Left", "Right"])
        self.assertEqual(results.ids, [0])
        self.assertEqual(pickle.loads(pickle.dumps(results)), results)

    def test_a_video_gives_the_same_results_from_one_reused_array(self):
        frames = [np.roll(HAND, 8 * step, axis=1) for step in range(4)]
        with weft.Task(hand_bundle(), mode="video") as task:
            expected = [task.run(frame) for frame in frames]
        with weft.Task(hand_bundle(), mode="video") as task:
            buffer = np.empty_like(HAND)
            for index, frame in enumerate(frames):
                buffer[:] = frame
                results = task.run(buffer, 33 * index)
                buffer[:] = 0
                self.assertEqual(results, expected[index])
            self.assertRaisesRegex(ValueError, "must rise", task.run, HAND, 99)
            self.assertEqual(task.run(HAND).ids, [0])
            task.reset()
            self.assertEqual([task.run(frame) for frame in frames], expected)

    def test_strides_and_rotations_change_nothing(self):
        with weft.Task(FACES) as task:
            [face] = task.run(ASTRONAUT).detections
            padded = np.pad(ASTRONAUT, [(0, 0), (5, 6), (0, 0)])[:, 5:-6]
            for same in padded, ASTRONAUT[..., ::-1].copy()[..., ::-1], weft.Tensor(ASTRONAUT):
                self.assertEqual(task.run(same).detections, [face])
            [turned] = task.run(np.rot90(ASTRONAUT), rotation_degrees=90).detections
        self.assertAlmostEqual(turned.score[0], face.score[0], delta=0.02)

    def test_masks_are_tensors(self):
        with weft.Task(SELFIE, output_category_mask=True) as task:
            results = task.run(ASTRONAUT)
            self.assertEqual(task.labels, ["selfie"])
        confidence = np.asarray(results.confidence_masks[0])
        self.assertEqual((confidence.shape, confidence.dtype), ((512, 512, 1), np.float32))
        self.assertGreater(confidence[130, 225], 0.9)
        self.assertEqual(results.category_mask.numpy()[130, 225], 0)

    def test_a_live_task_answers_with_its_own_copy_of_the_frame(self):
        answers = queue.Queue()

        def callback(results, pixels, timestamp_ms):
            answers.put((len(results.detections), pixels, timestamp_ms, threading.get_ident()))

        with weft.Task(FACES, mode="live", callback=callback) as task:
            buffer = ASTRONAUT.copy()
            self.assertIsNone(task.run(buffer, 7))
            buffer[:] = 0
        count, pixels, timestamp_ms, thread = answers.get_nowait()
        self.assertEqual((count, timestamp_ms), (1, 7))
        np.testing.assert_array_equal(pixels, ASTRONAUT)
        self.assertNotEqual(thread, threading.get_ident())

    def test_a_callbacks_exception_reaches_the_caller(self):
        task = weft.Task(FACES, mode="live", callback=lambda *answer: 1 / 0)
        task.run(ASTRONAUT)
        self.assertRaises(ZeroDivisionError, task.close)
        self.assertRaisesRegex(ValueError, "has been closed", task.run, ASTRONAUT)

    def test_mistakes_are_named(self):
        with weft.Task(FACES) as task:
            for mistake, kind, text in [
                (lambda: weft.Task("gone.task"), FileNotFoundError, "gone.task"),
                (lambda: weft.Task(b""), ValueError, "empty"),
                (lambda: weft.Task(FACES, "face_detecter"), ValueError, "face_detector"),
                (lambda: weft.Task(FACES, mode="live"), ValueError, "callback"),
                (lambda: weft.Task(FACES, num_faces=1), ValueError, "num_faces"),
                (lambda: weft.Task(FACES, min_detection_confidence=2), ValueError, "0 to 1"),
                (lambda: task.run(ASTRONAUT, 5), ValueError, "image mode"),
                (lambda: task.run("photo.png"), ValueError, "array"),
                (lambda: task.run(np.zeros((4, 4, 5), np.uint8)), ValueError, "not an image"),
                (lambda: task.run(ASTRONAUT, rotation_degrees=45), ValueError, "90"),
                (
                    lambda: task.run(ASTRONAUT, region_of_interest=(0, 0, 1, 1)),
                    ValueError,
                    "region",
                ),
                (lambda: task.run(ASTRONAUT).landmarks, AttributeError, "detections"),
            ]:
                self.assertRaisesRegex(kind, text, mistake)


if __name__ == "__main__":
    unittest.main()
