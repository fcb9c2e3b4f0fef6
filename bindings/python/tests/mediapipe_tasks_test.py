"""weft.mediapipe's Image and Tasks API, used as MediaPipe's scripts use them."""

import importlib
import io
import os
import pickle
import queue
import re
import subprocess
import sys
import tempfile
import threading
import unittest
import weakref
import zipfile
from pathlib import Path
from unittest import mock

import numpy as np
import PIL.Image
import scenes
import weft
import weft.mediapipe as mp
from model_files import flat, ints, stand_in_mesh
from weft.mediapipe.tasks import python
from weft.mediapipe.tasks.python import vision
from weft.mediapipe.tasks.python.components import containers, processors

MODELS = Path(os.environ["XDG_CACHE_HOME"], "weft/models")
VIDEO, LIVE = vision.RunningMode.VIDEO, vision.RunningMode.LIVE_STREAM
ADD, MEAN = 0, 40  # TFLite's operators.


def model(name):
    (path,) = MODELS.glob(f"mediapipe/modules/*/{name}.tflite")
    return path.read_bytes()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def bundle(**models):
    return zipped({f"{name}.tflite": content for name, content in models.items()})


def tflite(graph, operator, constants, metadata=None, labels=()):
    model = {0: 3, 1: [{0: operator, 3: operator}], 2: [graph]}
    model[4] = [{}, *({0: values.tobytes()} for values in constants)]
    if metadata:
        model[4].append({0: flat({3: [metadata]}, b"M001")})
        model[6] = [{0: "TFLITE_METADATA", 1: len(model[4]) - 1}]
    return flat(model, b"TFL3") + (zipped({"labels.txt": "\n".join(labels)}) if labels else b"")


def constant_model(inputs, outputs, metadata=None, labels=()):
    """It takes inputs of the given shapes, and always gives `outputs`."""
    halves = [np.float32(values) / 2 for values in outputs]
    first, count = len(inputs), len(halves)
    tensors = [{0: ints(*shape)} for shape in inputs]
    tensors += [{0: ints(*half.shape), 2: i + 1} for i, half in enumerate(halves)]
    tensors += [{0: ints(*half.shape)} for half in halves]
    sums = [{1: ints(i, i), 2: ints(i + count)} for i in range(first, first + count)]
    results = ints(*range(first + count, len(tensors)))
    graph = {0: tensors, 1: ints(*range(first)), 2: results, 3: sums}
    return tflite(graph, ADD, halves, metadata, labels)


def normalized(mean, std):
    return [{4: [{0: 1, 1: {0: np.float32([mean]), 1: np.float32([std])}}]}]


LABELLED = [{0: "scores", 6: [{0: "labels.txt", 2: 2}]}]


def colour_model():
    """Its three scores are the means of the picture's channels, from -1 to 1."""
    tensors = [{0: ints(1, 8, 8, 3)}, {0: ints(2), 1: 2, 2: 1}, {0: ints(1, 3)}]
    graph = {0: tensors, 1: ints(0), 2: ints(2), 3: [{1: ints(0, 1), 2: ints(2)}]}
    metadata = {2: normalized(127.5, 127.5), 3: LABELLED}
    return tflite(graph, MEAN, [ints(1, 2)], metadata, ["red", "green", "blue"])


def create(task, contents, **options):
    base = python.BaseOptions(model_asset_buffer=contents)
    return task.create_from_options(getattr(vision, f"{task.__name__}Options")(base, **options))


def image(picture):
    return mp.Image(mp.ImageFormat.SRGB, np.asarray(picture))


def xy(landmarks):
    return np.array([(point.x, point.y) for point in landmarks])


FACES = model("face_detection_short_range")
HANDS = dict(
    hand_detector=model("palm_detection_lite"), hand_landmarks_detector=model("hand_landmark_lite")
)
POSES = dict(
    pose_detector=model("pose_detection"), pose_landmarks_detector=model("pose_landmark_full")
)
MESH = dict(
    face_detector=FACES,
    face_landmarks_detector=stand_in_mesh(),
    face_blendshapes=constant_model([(1, 146, 2)], [np.arange(52) / 64]),
)
ASTRONAUT = image(scenes.photo("astronaut"))
HAND = image(scenes.drawn_hand(256))
BLANK = image(np.zeros((48, 64, 3), np.uint8))
RED_THEN_BLUE = image(np.uint8([[[255, 0, 0]] * 48 + [[0, 0, 255]] * 16] * 64))


class ImportTest(unittest.TestCase):
    def test_every_usual_path_leads_to_the_same_class(self):
        for path, expected in {
            "BaseOptions": python.BaseOptions,
            "core.base_options.BaseOptions": python.BaseOptions,
            "components.containers.landmark.NormalizedLandmark": containers.NormalizedLandmark,
            "components.containers.rect.Rect": containers.RectF,
            "components.processors.classifier_options.ClassifierOptions": (
                processors.ClassifierOptions
            ),
            "vision.core.image_processing_options.ImageProcessingOptions": (
                vision.ImageProcessingOptions
            ),
            "vision.core.vision_task_running_mode.VisionTaskRunningMode": vision.RunningMode,
            "vision.hand_landmarker.HandLandmark": mp.solutions.hands.HandLandmark,
            "vision.drawing_utils.DrawingSpec": mp.solutions.drawing_utils.DrawingSpec,
        }.items():
            module, name = f"weft.mediapipe.tasks.python.{path}".rsplit(".", 1)
            self.assertIs(getattr(importlib.import_module(module), name), expected)

    def test_the_subpackages_load_on_first_use(self):
        script = """if True:
            import sys, weft.mediapipe as mp
            assert not [m for m in sys.modules if "tasks" in m.split(".") and "weft" in m]
            assert "PIL" not in sys.modules and not hasattr(mp, "task")
            assert mp.tasks.vision is mp.tasks.python.vision and mp.tasks.BaseOptions
            assert mp.tasks.components.containers.Category and mp.__version__"""
        path = {"PYTHONPATH": os.pathsep.join(sys.path)}
        subprocess.run([sys.executable, "-B", "-c", script], env=os.environ | path, check=True)

    def test_connections_are_the_solutions_pairs_in_the_order_of_their_paths(self):
        hand, face = vision.HandLandmarksConnections, vision.FaceLandmarksConnections
        for connections, pairs in (
            (hand.HAND_CONNECTIONS, mp.solutions.hands.HAND_CONNECTIONS),
            (vision.PoseLandmarksConnections.POSE_LANDMARKS, mp.solutions.pose.POSE_CONNECTIONS),
            (face.FACE_LANDMARKS_TESSELATION, mp.solutions.face_mesh.FACEMESH_TESSELATION),
        ):
            self.assertEqual(sorted((c.start, c.end) for c in connections), sorted(pairs))
        oval = face.FACE_LANDMARKS_FACE_OVAL
        self.assertEqual([c.end for c in oval], [c.start for c in oval[1:] + oval[:1]])
        self.assertEqual([c.start for c in face.FACE_LANDMARKS_RIGHT_EYEBROW[:3]], [46, 53, 52])


class ImageTest(unittest.TestCase):
    def test_it_is_a_read_only_copy_of_any_array(self):
        pixels = np.arange(60, dtype=np.uint8).reshape(4, 5, 3)
        picture = mp.Image(image_format=mp.ImageFormat.SRGB, data=pixels[:, :, ::-1])
        whole = image(pixels)
        pixels[:] = 0
        self.assertEqual((picture.width, picture.height, picture.channels), (5, 4, 3))
        self.assertEqual((picture.step, picture[1, 2, 0], whole[1, 2, 0]), (15, 23, 21))
        for each in picture, pickle.loads(pickle.dumps(picture)):
            with self.assertRaisesRegex(ValueError, "read-only"):
                each.numpy_view()[0] = 1
        for index in (1, 2), (4, 0, 0):
            self.assertRaises(IndexError, picture.__getitem__, index)

    def test_one_channel_needs_no_third_axis(self):
        mask = mp.Image(mp.ImageFormat.VEC32F1, np.full((2, 3), 0.5, np.float32))
        self.assertEqual((mask.numpy_view().shape, mask[1, 2]), ((2, 3), 0.5))
        self.assertEqual(mask.image_format, mp.ImageFormat.VEC32F1)

    def test_an_array_that_does_not_fit_the_format_is_refused(self):
        with self.assertRaisesRegex(TypeError, "SRGB takes an array of uint8, not of float64"):
            image(np.zeros((2, 2, 3)))
        for shape in (2, 2), (2, 2, 4), (1, 2, 2, 3), (0, 2, 3), (3,):
            with self.assertRaisesRegex(ValueError, re.escape(f"the shape is {shape}")):
                image(np.zeros(shape, np.uint8))


class FileTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.photo = scenes.photo("chelsea").resize((30, 20))

    def reread(self, picture, name="a.png", **options):
        picture.save(self.folder / name, **options)
        return mp.Image.create_from_file(self.folder / name)

    def test_every_kind_of_picture_keeps_its_look(self):
        grey, palette = self.photo.convert("L"), self.photo.quantize(16)
        clear = self.photo.copy()
        clear.putalpha(grey)
        holed = palette.copy()
        holed.info["transparency"] = 3
        deep = PIL.Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
        for saved, expected, image_format in (
            (self.photo, self.photo, "SRGB"),
            (palette, palette.convert("RGB"), "SRGB"),
            (clear, clear, "SRGBA"),
            (holed, holed.convert("RGBA"), "SRGBA"),
            (clear.convert("LA"), clear.convert("LA").convert("RGBA"), "SRGBA"),
            (grey, grey, "GRAY8"),
            (grey.convert("1"), grey.convert("1").convert("L"), "GRAY8"),
            (deep, grey, "GRAY8"),
        ):
            with self.subTest(saved.mode):
                found = self.reread(saved)
                self.assertEqual(found.image_format.name, image_format)
                np.testing.assert_array_equal(found.numpy_view(), expected)

    def test_a_photograph_is_turned_upright(self):
        exif = PIL.Image.Exif()
        exif[0x0112] = 6
        sideways = self.photo.rotate(90, expand=True)
        for name in "a.jpg", "a.png", "a.webp", "a.tif":
            with self.subTest(name):
                found = self.reread(
                    sideways, name, exif=exif, **{"quality": 99} if "jpg" in name else {}
                )
                self.assertEqual((found.width, found.height), self.photo.size)
                self.assertLess(np.abs(found.numpy_view() - np.int16(self.photo)).mean(), 6)

    def test_a_bad_file_is_named(self):
        path = self.folder / "a.png"
        self.assertRaisesRegex(FileNotFoundError, "a.png", mp.Image.create_from_file, path)
        self.photo.save(path)
        for contents, error in (path.read_bytes()[:500], "[Tt]runcated"), (b"text", "none of JPEG"):
            path.write_bytes(contents)
            self.assertRaisesRegex(ValueError, f"a.png: .*{error}", mp.Image.create_from_file, path)
        with self.assertRaisesRegex(ValueError, "f.tif: .*8 or 16 bits"):
            self.reread(self.photo.convert("F"), "f.tif")

    def test_a_missing_pillow_is_explained(self):
        hidden = mock.patch.dict(sys.modules, {"PIL.Image": None})
        with hidden, self.assertRaisesRegex(ImportError, "pip install pillow"):
            mp.Image.create_from_file("a.png")


class ResultsTest(unittest.TestCase):
    def test_face_detector(self):
        (path,) = MODELS.rglob("face_detection_short_range.tflite")
        with vision.FaceDetector.create_from_model_path(path) as task:
            [face] = task.detect(ASTRONAUT).detections
            self.assertEqual(task.detect(BLANK), vision.FaceDetectorResult([]))
            sideways = image(np.rot90(ASTRONAUT.numpy_view()))
            upright = vision.ImageProcessingOptions(rotation_degrees=90)
            [turned] = task.detect(sideways, upright).detections
        self.assertEqual(face.bounding_box, containers.BoundingBox(177, 82, 95, 95))
        self.assertEqual(face.categories, [containers.Category(0, mock.ANY)])
        self.assertAlmostEqual(face.categories[0].score, 0.922, delta=0.003)
        np.testing.assert_allclose(xy(face.keypoints)[2] * 512, [222, 130], atol=4)
        np.testing.assert_allclose(xy(turned.keypoints)[2] * 512, [130, 512 - 222], atol=4)

    def test_object_detector(self):
        # In float32, 0.7 is a little less than that, but 10 times it is 7.
        boxes = [[(0.0, 0.7, 0.59, 1.0), (0.25, 0.0, 0.5, 0.5)]]
        outputs = [
            {0: "location", 3: {0: 3, 1: {0: ints(1, 0, 3, 2), 1: 1}}},
            {0: "category", 6: [{0: "labels.txt", 2: 3}]},
            {0: "score"},
            {0: "number of detections"},
        ]
        contents = constant_model(
            [(1, 8, 8, 3)],
            [boxes, [[1, 0]], [[0.75, 0.25]], [2]],
            {2: normalized(0, 255), 3: outputs},
            ["cat", "dog, wild"],
        )
        picture = image(np.zeros((20, 10, 3), np.uint8))
        dog = containers.Detection(
            containers.BoundingBox(7, 0, 3, 11),
            [containers.Category(None, 0.75, None, "dog, wild")],
        )
        for options, count in (
            ({}, 2),
            ({"max_results": 1}, 1),
            ({"score_threshold": 0.5}, 1),
            ({"category_allowlist": ["dog, wild"]}, 1),
            ({"category_allowlist": [], "category_denylist": ["cat"]}, 1),
        ):
            with self.subTest(options), create(vision.ObjectDetector, contents, **options) as task:
                found = task.detect(picture).detections
                self.assertEqual((found[0], len(found)), (dog, count))

    def test_face_landmarker(self):
        with create(vision.FaceLandmarker, bundle(**MESH), output_face_blendshapes=True) as task:
            result = task.detect(ASTRONAUT)
            self.assertEqual(task.detect(BLANK), vision.FaceLandmarkerResult([], [], []))
        [ring], [shapes] = result.face_landmarks, result.face_blendshapes
        self.assertEqual((len(ring), len(shapes)), (478, 52))
        np.testing.assert_allclose(xy(ring)[[33, 263]].mean(axis=0) * 512, [224, 128], atol=8)
        self.assertEqual(shapes[25], containers.Category(25, 25 / 64, None, "jawOpen"))

    def test_hand_landmarker(self):
        with create(vision.HandLandmarker, bundle(**HANDS), num_hands=2) as task:
            result = task.detect(HAND)
            self.assertEqual(task.detect(BLANK), vision.HandLandmarkerResult([], [], []))
        [hand], [world], [[side]] = (
            result.hand_landmarks,
            result.hand_world_landmarks,
            result.handedness,
        )
        np.testing.assert_allclose(xy(hand)[::4], [scenes.WRIST, *scenes.FINGERTIPS], atol=0.06)
        self.assertIsInstance(hand[0], containers.NormalizedLandmark)
        self.assertIsInstance(world[0], containers.Landmark)
        self.assertLess(np.abs(xy(world)).max(), 0.15)
        self.assertIsNone(hand[0].visibility)
        self.assertEqual({side.category_name, side.display_name}, {["Right", "Left"][side.index]})
        self.assertEqual(pickle.loads(pickle.dumps(result)), result)

        canvas = np.copy(HAND.numpy_view())
        vision.drawing_utils.draw_landmarks(
            canvas,
            hand,
            vision.HandLandmarksConnections.HAND_CONNECTIONS,
            vision.drawing_styles.get_default_hand_landmarks_style(),
            vision.drawing_styles.get_default_hand_connections_style(),
        )
        self.assertEqual(list(canvas[int(hand[0].y * 256), int(hand[0].x * 256)]), [48, 48, 255])

    def test_gesture_recognizer_in_either_spelling(self):
        gestures = bundle(
            gesture_embedder=constant_model([(1, 21, 3), (1, 1), (1, 21, 3)], [np.ones((1, 128))]),
            canned_gesture_classifier=constant_model(
                [(1, 128)], [[[0, 0.75, 0.25]]], {2: [{}], 3: LABELLED}, ["None", "Wave", "Fist"]
            ),
        )
        contents = zipped(
            {"hand_landmarker.task": bundle(**HANDS), "hand_gesture_recognizer.task": gestures}
        )
        no_wave = processors.ClassifierOptions(category_denylist=["Wave"])
        for options, score, name in (
            ({}, 0.75, "Wave"),
            ({"canned_gesture_classifier_options": no_wave}, 0.25, "Fist"),
            ({"canned_gestures_classifier_options": no_wave}, 0.25, "Fist"),
        ):
            with (
                self.subTest(options),
                create(vision.GestureRecognizer, contents, **options) as task,
            ):
                result = task.recognize(HAND)
                self.assertEqual(result.gestures, [[containers.Category(-1, score, None, name)]])
                self.assertEqual(len(result.hand_landmarks[0]), 21)

    def test_pose_landmarker(self):
        with create(vision.PoseLandmarker, bundle(**POSES), output_segmentation_masks=True) as task:
            result = task.detect(ASTRONAUT)
            self.assertEqual(task.detect(BLANK), vision.PoseLandmarkerResult([], [], None))
        nose, [mask] = result.pose_landmarks[0][vision.PoseLandmark.NOSE], result.segmentation_masks
        np.testing.assert_allclose([nose.x * 512, nose.y * 512], [222, 130], atol=10)
        self.assertGreater(min(nose.visibility, nose.presence), 0.9)
        self.assertEqual(len(result.pose_world_landmarks[0]), 33)
        self.assertEqual((mask.image_format.name, mask.width), ("VEC32F1", 512))
        np.testing.assert_allclose([mask[130, 222], mask[20, 490]], [1, 0], atol=0.05)

    def test_holistic_landmarker_in_either_spelling(self):
        hands = dict(hand_roi_refinement=model("hand_recrop"), **HANDS)
        contents = bundle(**POSES, **MESH, **hands)
        person = image(scenes.drawn_person_with_hands().resize((512, 512)))
        for mask in "output_segmentation_mask", "output_pose_segmentation_masks":
            options = {mask: True, "output_face_blendshapes": True}
            with create(vision.HolisticLandmarker, contents, **options) as task:
                result = task.detect(person)
                self.assertEqual(task.detect(BLANK), vision.HolisticLandmarkerResult(*[[]] * 7))
            *lists, mask = vars(result).values()
            self.assertEqual(list(map(len, lists)), [478, 33, 33, 21, 21, 21, 21, 52])
            self.assertAlmostEqual(mask[180, 256], 1, delta=0.01)
            wrists = xy([result.left_hand_landmarks[0], result.right_hand_landmarks[0]])
            np.testing.assert_allclose(wrists, xy(result.pose_landmarks[15:17]), atol=0.03)

    def test_holistic_landmarker_carries_nothing_into_another_scene(self):
        contents = bundle(**POSES, **MESH, **HANDS, hand_roi_refinement=model("hand_recrop"))
        first = np.array(scenes.photo("astronaut"))
        second = np.full_like(first, (20, 90, 30))
        second[:300, 130:330] = first[:300, 124:324]
        options = {"mode": "video", "output_pose_segmentation_masks": True}
        with weft.Task(contents, **options) as task:
            after = [task.run(picture) for picture in (first, first, second)][-1]
            task.reset()
            alone = task.run(second)
        for name in "pose_landmarks", "face_landmarks", "mask":
            np.testing.assert_allclose(np.asarray(after[name]), np.asarray(alone[name]), atol=1e-5)

    def test_image_classifier_looks_at_a_region(self):
        right = vision.ImageProcessingOptions(containers.RectF(left=0.8, top=0, right=1, bottom=1))
        with create(vision.ImageClassifier, colour_model(), max_results=2) as task:
            [whole] = task.classify(RED_THEN_BLUE).classifications
            [part] = task.classify(RED_THEN_BLUE, right).classifications
        names = [category.category_name for category in whole.categories]
        self.assertEqual((names, whole.head_index, whole.head_name), (["red", "blue"], 0, "scores"))
        self.assertEqual(part.categories[0], containers.Category(2, mock.ANY, None, "blue"))

    def test_image_embedder(self):
        def embedding(**options):
            with create(vision.ImageEmbedder, colour_model(), **options) as task:
                return task.embed(RED_THEN_BLUE).embeddings[0]

        plain, unit, small = embedding(), embedding(l2_normalize=True), embedding(quantize=True)
        np.testing.assert_allclose(plain.embedding, [0.5, -1, -0.5], atol=1e-5)
        self.assertAlmostEqual(np.linalg.norm(unit.embedding), 1, places=5)
        self.assertEqual((small.embedding.tolist(), small.head_name), ([64, 128, 192], "scores"))

        similarity = vision.ImageEmbedder.cosine_similarity
        self.assertAlmostEqual(similarity(plain, unit), 1)
        self.assertAlmostEqual(
            similarity(small, containers.Embedding(np.uint8([192, 0, 0]))), -(6**-0.5)
        )
        for other, error in (
            (small.embedding, "quantised"),
            (np.ones(4), "3 and 4 values"),
            (np.zeros(3), "all zeros"),
        ):
            self.assertRaisesRegex(
                ValueError, error, similarity, plain, containers.Embedding(other)
            )

    def test_image_segmenter(self):
        contents = model("selfie_segmentation")
        with create(vision.ImageSegmenter, contents) as task:
            self.assertEqual(task.labels, ["selfie"])
            confident = task.segment(ASTRONAUT)
            task.segment(image(np.zeros((512, 512, 3), np.uint8)))  # It must not reuse the mask.
        options = dict(output_confidence_masks=False, output_category_mask=True)
        with create(vision.ImageSegmenter, contents, **options) as task:
            decided = task.segment(ASTRONAUT)
        self.assertEqual((confident.category_mask, decided.confidence_masks), (None, None))
        [mask], classes = confident.confidence_masks, decided.category_mask
        np.testing.assert_allclose([mask[130, 222], mask[20, 490]], [1, 0], atol=0.05)
        self.assertEqual((classes[130, 222], classes[20, 490]), (0, 255))
        self.assertEqual(classes.image_format, mp.ImageFormat.GRAY8)


class RunningTest(unittest.TestCase):
    def test_a_picture_may_be_grey_or_deep_or_have_alpha(self):
        grey = np.full((8, 8, 1), 51, np.uint8)
        with create(vision.ImageEmbedder, colour_model()) as task:
            for name, channels, scale in (
                ("SRGBA", 4, np.uint8([1])),
                ("GRAY8", 1, np.uint8([1])),
                ("GRAY16", 1, np.uint16([256])),
                ("SRGB48", 3, np.uint16([256])),
            ):
                picture = mp.Image(mp.ImageFormat[name], grey.repeat(channels, axis=2) * scale)
                [found] = task.embed(picture).embeddings
                np.testing.assert_allclose(found.embedding, [-0.6] * 3, atol=1e-5, err_msg=name)
            mask = mp.Image(mp.ImageFormat.VEC32F1, np.float32(grey))
            self.assertRaisesRegex(ValueError, "not VEC32F1", task.embed, mask)
            self.assertRaisesRegex(TypeError, "takes an Image, not ndarray", task.embed, grey)

    def test_timestamps_must_rise_and_a_bad_call_leaves_the_task_usable(self):
        with create(vision.ImageClassifier, colour_model(), running_mode=VIDEO) as task:
            self.assertEqual(task.classify_for_video(BLANK, 40).timestamp_ms, 40)
            self.assertRaisesRegex(ValueError, "must rise", task.classify_for_video, BLANK, 40)
            self.assertRaisesRegex(ValueError, "for IMAGE mode.* is VIDEO", task.classify, BLANK)
            self.assertRaisesRegex(ValueError, "for LIVE_STREAM", task.classify_async, BLANK, 50)
            for processing, error in (
                ({"rotation_degrees": 45}, "multiple of 90"),
                ({"region_of_interest": containers.RectF(0.5, 0, 0.4, 1)}, "left before right"),
            ):
                with self.assertRaisesRegex(ValueError, error):
                    task.classify_for_video(BLANK, 50, vision.ImageProcessingOptions(**processing))
            self.assertEqual(task.classify_for_video(BLANK, 50).timestamp_ms, 50)
        self.assertRaisesRegex(ValueError, "closed", task.classify_for_video, BLANK, 60)

    def test_smoothing_has_a_switch(self):
        frames = [image(np.roll(HAND.numpy_view(), i % 2, axis=1)) for i in range(6)]

        def jitter(**options):
            with create(vision.HandLandmarker, bundle(**HANDS), running_mode=VIDEO, **options) as t:
                found = [t.detect_for_video(frame, 33 * i) for i, frame in enumerate(frames)]
            return np.abs(np.diff([xy(r.hand_landmarks[0]) for r in found[2:]], axis=0)).mean()

        self.assertLess(jitter(smooth_landmarks=True), 0.9 * jitter())

    def test_live_results_come_on_another_thread_and_closing_waits_for_the_last(self):
        answers = []

        def keep(result, picture, timestamp_ms):
            answers.append((result, picture, timestamp_ms, threading.get_ident()))

        with create(vision.FaceDetector, FACES, running_mode=LIVE, result_callback=keep) as task:
            for timestamp_ms in range(10):
                self.assertIsNone(task.detect_async(ASTRONAUT, timestamp_ms))
            self.assertRaisesRegex(ValueError, "must rise", task.detect_async, ASTRONAUT, 3)
        self.assertEqual((answers[0][2], answers[-1][2]), (0, 9))
        for result, picture, _, thread in answers:
            self.assertEqual(len(result.detections), 1)
            np.testing.assert_array_equal(picture.numpy_view(), ASTRONAUT.numpy_view())
            self.assertNotEqual(thread, threading.get_ident())

    def test_a_live_task_that_is_dropped_is_freed(self):
        answers = queue.Queue()
        options = dict(running_mode=LIVE, result_callback=lambda *answer: answers.put(answer))
        task = create(vision.ImageEmbedder, colour_model(), **options)
        task.embed_async(BLANK, 7)
        self.assertEqual(answers.get(timeout=60)[0].timestamp_ms, 7)
        gone = weakref.ref(task)
        del task
        self.assertIsNone(gone())

    def test_bad_options_are_refused(self):
        for options, error in (
            ({"running_mode": LIVE}, "needs a result_callback"),
            ({"result_callback": print}, "no other takes one"),
            ({"max_results": 0}, "max_results cannot be 0"),
            ({"category_allowlist": ["red"], "category_denylist": ["blue"]}, "exclude each other"),
        ):
            with self.assertRaisesRegex(ValueError, error):
                create(vision.ImageClassifier, colour_model(), **options)
        npu = python.BaseOptions(None, FACES, python.BaseOptions.Delegate.NPU)
        for options, kind, error in (
            (vision.FaceDetectorOptions(python.BaseOptions()), ValueError, "model_asset_path"),
            (
                vision.FaceDetectorOptions(python.BaseOptions("no.task")),
                FileNotFoundError,
                "no.task",
            ),
            (vision.FaceDetectorOptions(npu), ValueError, "NPU"),
            (vision.ObjectDetectorOptions(npu), TypeError, "not ObjectDetectorOptions"),
        ):
            self.assertRaisesRegex(kind, error, vision.FaceDetector.create_from_options, options)

    def test_a_gpu_is_used_only_on_request(self):
        delegate = python.BaseOptions.Delegate
        for choice, gpu in (None, "none"), (delegate.DEFAULT, "none"), (delegate.GPU, "auto"):
            with mock.patch.object(weft, "Task") as task:
                vision.FaceDetector(
                    vision.FaceDetectorOptions(python.BaseOptions("a", None, choice))
                )
            self.assertEqual(task.call_args.kwargs["gpu"], gpu)


if __name__ == "__main__":
    unittest.main()
