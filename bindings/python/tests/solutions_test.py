"""Tests of weft.mediapipe.solutions. benchmarks/solutions_parity.py compares it with MediaPipe."""

import copy
import functools
import importlib.util
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import scenes
from weft import _fetch
from weft.mediapipe import solutions
from weft.mediapipe.framework.formats import detection_pb2, landmark_pb2, location_data_pb2
from weft.mediapipe.solutions import drawing_styles, face_mesh
from weft.mediapipe.solutions.drawing_utils import DrawingSpec, draw_detection, draw_landmarks
from weft.mediapipe.solutions.face_detection import FaceDetection, FaceKeyPoint, get_key_point
from weft.mediapipe.solutions.face_mesh import FaceMesh
from weft.mediapipe.solutions.hands import HAND_CONNECTIONS, HandLandmark, Hands
from weft.mediapipe.solutions.holistic import Holistic
from weft.mediapipe.solutions.pose import Pose, PoseLandmark
from weft.mediapipe.solutions.selfie_segmentation import SelfieSegmentation

ASTRONAUT = np.array(scenes.photo("astronaut"))
MOVED = np.roll(ASTRONAUT, 6, axis=1)
EMPTY = np.full_like(ASTRONAUT, 90)
NOSE = (0.438, 0.25)  # The astronaut's.


@functools.cache
def hand():
    return np.array(scenes.drawn_hand())


def results_of(solution, *pictures):
    with solution:
        return [solution.process(picture) for picture in pictures]


def xy(point):
    return point.x, point.y


class ResultsTest(unittest.TestCase):
    def assert_near(self, point, expected, tolerance=0.03):
        np.testing.assert_allclose(xy(point), expected, atol=tolerance)

    def test_hands(self):
        for complexity in (0, 1):
            solution = Hands(True, 2, complexity)
            one, mirrored, none = results_of(solution, hand(), hand()[:, ::-1], EMPTY)
            (landmarks,) = one.multi_hand_landmarks
            tips = [landmarks.landmark[point] for point in HandLandmark if "TIP" in point.name]
            distances = np.linalg.norm(
                np.array(list(map(xy, tips)))[:, None] - scenes.FINGERTIPS, axis=2
            )
            self.assertEqual(distances.argmin(axis=1).tolist(), [0, 1, 2, 3, 4])
            self.assertEqual(len(one.multi_hand_world_landmarks[0].landmark), 21)
            sides = [r.multi_handedness[0].classification[0].label for r in (one, mirrored)]
            self.assertEqual(sides, ["Right", "Left"])
            self.assertEqual(set(vars(none).values()), {None})

    def test_the_number_of_hands_and_the_confidences(self):
        two = np.hstack([hand(), hand()[:, ::-1]])
        for arguments, expected in [
            ({}, 2),
            ({"max_num_hands": 1}, 1),
            ({"min_detection_confidence": 1}, 0),
            ({"min_tracking_confidence": 1}, 0),
        ]:
            (results,) = results_of(Hands(**arguments), two)
            self.assertEqual(len(results.multi_hand_landmarks or []), expected, arguments)

    def test_only_a_video_depends_on_the_picture_before(self):
        for make, picture in [(Hands, hand()), (FaceMesh, ASTRONAUT), (Pose, ASTRONAUT)]:
            first, second = results_of(make(static_image_mode=True), picture, picture)
            self.assertEqual(first, second)
            with make() as solution:
                first = solution.process(picture)
                self.assertNotEqual(solution.process(picture), first)
                solution.reset()
                self.assertEqual(solution.process(picture), first)

    def test_face_mesh(self):
        for refines, size in [(False, 468), (True, 478)]:
            found, none = results_of(FaceMesh(refine_landmarks=refines), ASTRONAUT, EMPTY)
            (face,) = found.multi_face_landmarks
            self.assertEqual(len(face.landmark), size)
            self.assert_near(face.landmark[4], NOSE)
            self.assertIsNone(none.multi_face_landmarks)

    def test_face_detection(self):
        scores = set()
        for model in (0, 1):
            found, none = results_of(FaceDetection(model_selection=model), ASTRONAUT, EMPTY)
            self.assert_near(get_key_point(found.detections[0], FaceKeyPoint.NOSE_TIP), NOSE)
            self.assertIsNone(none.detections)
            scores.add(found.detections[0].score[0])
        self.assertEqual(len(scores), 2)
        self.assertIsNone(results_of(FaceDetection(0.99), ASTRONAUT)[0].detections)

    def test_selfie_segmentation(self):
        for model in (0, 1):
            (results,) = results_of(SelfieSegmentation(model), ASTRONAUT[:300])
            mask = results.segmentation_mask
            self.assertEqual((mask.shape, mask.dtype), ((300, 512), np.float32))
            self.assertGreater(mask[128, 224], 0.9)
            self.assertLess(mask[20, 490], 0.1)

    def test_pose(self):
        found, none = results_of(Pose(enable_segmentation=True), ASTRONAUT, EMPTY)
        nose = found.pose_landmarks.landmark[PoseLandmark.NOSE]
        self.assert_near(nose, NOSE)
        for point in (nose, found.pose_world_landmarks.landmark[0]):
            self.assertGreater(point.visibility, 0.9)
            self.assertFalse(point.HasField("presence"))
        self.assertGreater(found.segmentation_mask[128, 224], 0.9)
        self.assertEqual(list(vars(none).values()), [None] * 3)

    def test_smoothing_holds_a_pose_back(self):
        start, smooth = results_of(Pose(), ASTRONAUT, MOVED)
        _, rough = results_of(Pose(smooth_landmarks=False), ASTRONAUT, MOVED)
        for field in ("pose_landmarks", "pose_world_landmarks"):
            before, *after = (np.asarray(getattr(r, field)) for r in (start, smooth, rough))
            self.assertLess(*(np.abs(points - before).sum() for points in after))

    def test_holistic(self):
        person = np.array(scenes.drawn_person_with_hands())
        for refines, size in [(False, 468), (True, 478)]:
            found, none = results_of(Holistic(refine_face_landmarks=refines), person, EMPTY)
            self.assertEqual(len(found.face_landmarks.landmark), size)
            for part, wrist in [
                (found.left_hand_landmarks, PoseLandmark.LEFT_WRIST),
                (found.right_hand_landmarks, PoseLandmark.RIGHT_WRIST),
            ]:
                self.assert_near(part.landmark[0], xy(found.pose_landmarks.landmark[wrist]), 0.05)
            self.assertIsNone(found.segmentation_mask)
            self.assertEqual(list(vars(none).values()), [None] * 6)


class MistakesTest(unittest.TestCase):
    def test_a_bad_argument_is_named(self):
        for make, argument, value in [
            (Hands, "model_complexity", 0.5),
            (Hands, "max_num_hands", 0),
            (FaceMesh, "min_tracking_confidence", 50),
            (Holistic, "model_complexity", 3),
            (FaceDetection, "min_detection_confidence", float("nan")),
            (SelfieSegmentation, "model_selection", -1),
        ]:
            with self.assertRaisesRegex(ValueError, argument):
                make(**{argument: value})

    def test_a_bad_picture_leaves_the_solution_usable(self):
        with FaceDetection() as solution:
            for bad in (None, ASTRONAUT[..., 0], ASTRONAUT / 255, EMPTY[:0]):
                with self.assertRaisesRegex(ValueError, "H x W x 3"):
                    solution.process(bad)
            self.assertEqual(len(solution.process(ASTRONAUT).detections), 1)

    def test_a_missing_pose_model_says_where_it_goes_and_is_used_from_there(self):
        full = _fetch.default_cache() / "models/mediapipe/modules/pose_landmark"
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.object(_fetch, "default_cache", return_value=Path(folder)),
        ):
            path = Path(folder, "models/mediapipe/modules/pose_landmark/pose_landmark_heavy.tflite")
            with self.assertRaisesRegex(FileNotFoundError, f"https://.*{path.name} as {path}"):
                Pose(model_complexity=2)
            path.parent.mkdir(parents=True)
            path.symlink_to(full / "pose_landmark_full.tflite")
            (results,) = results_of(Pose(model_complexity=2), ASTRONAUT)
        self.assertIsNotNone(results.pose_landmarks)


def landmarks(*points):
    made = landmark_pb2.NormalizedLandmarkList()
    made.landmark.extend([landmark_pb2.NormalizedLandmark(x=x, y=y) for x, y in points])
    return made


class HabitsTest(unittest.TestCase):
    def test_the_longer_names_give_the_same_modules(self):
        import weft.mediapipe.python.solutions.hands as hands
        from weft.mediapipe.python.solutions import pose

        self.assertIs(hands.Hands, Hands)
        self.assertIs(pose, solutions.pose)

    def test_results_can_be_copied_and_changed(self):
        (face,) = results_of(FaceMesh(), ASTRONAUT)[0].multi_face_landmarks
        self.assertIsInstance(face, landmark_pb2.NormalizedLandmarkList)
        self.assertNotIsInstance(face, landmark_pb2.LandmarkList)
        changed = copy.deepcopy(face)
        changed.landmark[0].x = 2
        changed.landmark.add(x=0.5).y = 0.25
        self.assertEqual((changed.landmark[0].x, xy(changed.landmark[468])), (2, (0.5, 0.25)))
        self.assertLess(face.landmark[0].x, 1)
        subset = landmark_pb2.NormalizedLandmarkList(landmark=face.landmark[:3])
        self.assertEqual(subset.landmark[2], face.landmark[2])
        subset.landmark.append(face.landmark[3])
        for point in subset.landmark:
            point.x = 2
        self.assertLess(np.asarray(face).max(), 1)
        subset.ParseFromString(face.SerializeToString())
        self.assertEqual(subset, face)

    def test_an_inner_message_can_be_added_to_and_copied(self):
        (face,) = results_of(FaceDetection(), ASTRONAUT)[0].detections
        copied = detection_pb2.Detection()
        copied.location_data.CopyFrom(face.location_data)
        face.location_data.relative_keypoints.add(x=0.5)
        sizes = [len(one.location_data.relative_keypoints) for one in (face, copied)]
        self.assertEqual(sizes, [7, 6])
        self.assertTrue(copied.HasField("location_data"))

    @unittest.skipUnless(importlib.util.find_spec("google"), "protobuf is not installed")
    def test_protobuf_turns_results_into_dicts(self):
        from google.protobuf.json_format import MessageToDict

        (side,) = MessageToDict(results_of(Hands(), hand())[0].multi_handedness[0])[
            "classification"
        ]
        self.assertEqual((side["index"], side["label"]), (1, "Right"))
        location = MessageToDict(results_of(FaceDetection(), ASTRONAUT)[0].detections[0])
        self.assertEqual(location["locationData"]["format"], "RELATIVE_BOUNDING_BOX")

    def test_the_tessellation_is_a_surface_whose_rim_is_the_oval_the_eyes_and_the_mouth(self):
        sides = face_mesh.FACEMESH_TESSELATION
        self.assertEqual(len(sides), 3 * 852)
        self.assertEqual({start for start, _ in sides}, set(range(468)))
        rim = {frozenset(side) for side in sides if side[::-1] not in sides}
        self.assertEqual(len(rim), 36 + 16 + 16 + 20)
        self.assertLess(rim, set(map(frozenset, face_mesh.FACEMESH_CONTOURS)))


def canvas(height=20, width=20):
    return np.zeros((height, width, 3), np.uint8)


def text_of(image):
    names = {(0, 0, 0): ".", (0, 0, 255): "r", (224, 224, 224): "w"}
    return ["".join(names[tuple(pixel)] for pixel in row) for row in image.tolist()]


class DrawingTest(unittest.TestCase):
    def test_a_thin_line(self):
        image = canvas(3, 7)
        draw_landmarks(image, landmarks((0, 0), (1, 1)), [(0, 1)], None, DrawingSpec(thickness=1))
        self.assertEqual(text_of(image), ["ww.....", "..www..", ".....ww"])

    def test_a_thick_line_has_round_ends_and_no_holes(self):
        image = canvas(100, 100)
        draw_landmarks(
            image, landmarks((0.2, 0.3), (0.7, 0.6)), [(0, 1)], None, DrawingSpec(thickness=16)
        )
        y, x = np.mgrid[-30:70, -20:80]
        along = np.clip((50 * x + 30 * y) / (50**2 + 30**2), 0, 1)
        distance = np.hypot(x - 50 * along, y - 30 * along)
        self.assertTrue(image[distance < 7.3].all())
        self.assertFalse(image[distance > 8.7].any())

    def test_a_dot_has_a_border_and_is_clipped_to_a_view(self):
        image = canvas(4, 6)
        dot = DrawingSpec((0, 0, 255), thickness=-1, circle_radius=1)
        draw_landmarks(image[:, 1:], landmarks((0, 0)), landmark_drawing_spec=dot)
        self.assertEqual(text_of(image), [".rrw..", ".rw...", ".w....", "......"])

    def test_hidden_landmarks_are_left_out_with_their_lines(self):
        expected = canvas()
        draw_landmarks(expected, landmarks((0.2, 0.2)))
        for field, value in [("visibility", 0.4), ("presence", 0), ("x", 1.01), ("y", np.nan)]:
            image, both = canvas(), landmarks((0.2, 0.2), (0.8, 0.8))
            setattr(both.landmark[1], field, value)
            draw_landmarks(image, both, [(0, 1)])
            np.testing.assert_array_equal(image, expected, field)

    def test_a_colour_may_be_one_number(self):
        images = canvas(), canvas()
        for image, color in zip(images, [200, (200, 0, 0)], strict=True):
            spec = DrawingSpec(color)
            draw_landmarks(image, landmarks((0.2, 0.2), (0.8, 0.8)), [(0, 1)], spec, spec)
        np.testing.assert_array_equal(*images)

    def test_styles_and_the_lists_of_tasks(self):
        points = [(0.1 + 0.04 * i, 0.1 + 0.2 * (i % 4)) for i in range(21)]
        styles = (
            drawing_styles.get_default_hand_landmarks_style(),
            drawing_styles.get_default_hand_connections_style(),
        )
        image, from_task = canvas(200, 400), canvas(200, 400)
        draw_landmarks(image, landmarks(*points), HAND_CONNECTIONS, *styles)
        for (x, y), spec in zip(points, styles[0].values(), strict=True):
            self.assertEqual(tuple(image[int(200 * y), int(400 * x)]), spec.color)
        self.assertEqual(tuple(image[80, 64]), styles[1][1, 2].color)
        draw_landmarks(
            from_task,
            [SimpleNamespace(x=x, y=y, visibility=None) for x, y in points],
            [SimpleNamespace(start=start, end=end) for start, end in HAND_CONNECTIONS],
            *styles,
        )
        np.testing.assert_array_equal(from_task, image)

    def test_a_box_is_clipped(self):
        location = location_data_pb2.LocationData(
            format=location_data_pb2.LocationData.RELATIVE_BOUNDING_BOX,
            relative_bounding_box={"xmin": 0.25, "ymin": -1e9, "width": 0.5, "height": 2e9},
        )
        box = SimpleNamespace(origin_x=1, origin_y=-5, width=2, height=99)
        for detection in [
            detection_pb2.Detection(location_data=location),
            SimpleNamespace(bounding_box=box, keypoints=None),
        ]:
            image = canvas(2, 4)
            draw_detection(image, detection, bbox_drawing_spec=DrawingSpec(thickness=1))
            self.assertEqual(text_of(image), [".w.w", ".w.w"])

    def test_mistakes(self):
        point = landmarks((0.5, 0.5))
        draw_landmarks(canvas(), None, HAND_CONNECTIONS)
        with self.assertRaisesRegex(ValueError, "landmarks 0 and 1: there are 1"):
            draw_landmarks(canvas(), point, [(0, 1)])
        with self.assertRaisesRegex(ValueError, "H x W x 3"):
            draw_landmarks(canvas()[..., 0], point)
        with self.assertRaisesRegex(ValueError, "read-only; set"):
            draw_landmarks(np.broadcast_to(canvas(), (20, 20, 3)), point)


if __name__ == "__main__":
    unittest.main()
