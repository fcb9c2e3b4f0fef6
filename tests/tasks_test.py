"""`weft run` on the bundles of the trackers. benchmarks/tasks_parity.py compares with MediaPipe."""

import io
import json
import re
import unittest
import zipfile
from pathlib import Path

import numpy as np
from model_files import stand_in_mesh
from PIL import Image
from scenes import BACKDROP, FINGERTIPS, WRIST, drawn_hand, photo
from weft_testing import (
    COPY,
    MODELS,
    WeftTestCase,
    cpu_models,
    decode,
    distance,
    encode,
    read_events,
)


def model(name):
    (path,) = MODELS.glob(f"mediapipe/modules/*/{name}.tflite")
    return path


HANDS = {
    "hand_detector.tflite": "palm_detection_lite",
    "hand_landmarks_detector.tflite": "hand_landmark_lite",
}
POSES = {
    "pose_detector.tflite": "pose_detection",
    "pose_landmarks_detector.tflite": "pose_landmark_full",
}
AS_VIDEO = "--side=running_mode=VIDEO"


def bundle(path, entries, folder="", compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for entry, name in entries.items():
            archive.write(model(name), folder + entry)
    return path


def pair_of(subject, shift=0):
    frame = Image.new("RGB", (1000, 500), BACKDROP)
    for left in 50, 550:
        frame.paste(subject, (left + shift, 50))
    return frame


def points(event):
    """[subject, landmark, x or y]"""
    return np.array([[(p["x"], p["y"]) for p in one["landmark"]] for one in event["protos"]])


class TasksTest(WeftTestCase):
    def results(self, file, source, streams, *flags):
        outputs = [f"--output={stream}={stream}.jsonl" for stream in streams.split()]
        self.weft("run", file, "--input", source, *outputs, *flags)
        return [read_events(f"{stream}.jsonl") for stream in streams.split()]

    def test_a_hand_is_found_and_marked_on_every_back_end(self):
        drawn_hand().save("hand.png")
        bundle("hands.task", HANDS)
        on_cpu = cpu_models("detector", "model")
        for gpu in "none", "gl", "cl":
            flags = "--output=out.png", f"--gpu={gpu}", *on_cpu
            [hands], [sides] = self.results(
                "hands.task", "hand.png", "landmarks handedness", *flags
            )
            [hand] = points(hands)
            np.testing.assert_allclose(hand[::4], [WRIST, *FINGERTIPS], atol=0.06)
            self.assertEqual(len(sides["protos"]), 1)
            wrist = tuple(round(value) for value in hand[0] * 512)
            self.assertEqual(Image.open("out.png").getpixel(wrist), (255, 255, 255))

    def test_naming_a_device_is_enough_to_leave_the_cpu(self):
        drawn_hand().save("hand.png")
        flags = bundle("hands.task", HANDS), "--input=hand.png"
        self.assertIn("Device: CPU\n", self.weft("run", *flags).stdout)
        self.assertIn(" device 0: ", self.weft("run", *flags, "--device=0").stdout)

    def test_a_bundle_that_was_zipped_again_gives_the_same_result(self):
        drawn_hand().save("hand.png")
        bundle("plain.task", HANDS)
        bundle("again.task.1", HANDS, "hand_landmarker/", zipfile.ZIP_DEFLATED)
        plain = self.results("plain.task", "hand.png", "landmarks")
        self.assertEqual(self.results("again.task.1", "hand.png", "landmarks"), plain)

    def test_every_frame_has_a_list_and_each_hand_keeps_its_id(self):
        hand = drawn_hand(300)
        shown = [(1, 0)] * 2 + [(1, 1)] * 3 + [(0, 1)] * 2 + [(0, 0)] * 2 + [(1, 1)] * 3
        frames = [Image.new("RGB", (800, 400), BACKDROP) for _ in shown]
        for frame, places in zip(frames, shown, strict=True):
            for place in np.flatnonzero(places):
                frame.paste(hand, (50 + 400 * place, 50))
        encode(np.stack([np.array(frame) for frame in frames]), "-crf", 0, "clip.mp4")
        flags = "--side=num_hands=2", "--output=marked.mp4"
        hands, ids = self.results(bundle("h.task", HANDS), "clip.mp4", "landmarks ids", *flags)
        self.assertEqual(len(decode("marked.mp4")), len(shown))
        for found, named, places in zip(hands, ids, shown, strict=True):
            sides = [int(one[0, 0] > 0.5) for one in points(found)]
            self.assertEqual(sorted(sides), list(np.flatnonzero(places)))
            self.assertEqual(named["ints"], sides)  # The left one came first.

    def test_no_subject_is_missed_after_a_cut(self):
        for file, subject in (
            (bundle("hands.task", HANDS), drawn_hand(400)),
            (bundle("poses.task", POSES), photo("astronaut").resize((400, 400))),
        ):
            with self.subTest(file):
                for i, left in enumerate([0, 1000]):
                    picture = Image.new("RGB", (1400, 700), BACKDROP)
                    picture.paste(subject, (left, 300))
                    picture.save(f"{i}.png")
                [_, after], ids = self.results(file, "%d.png", "landmarks ids", AS_VIDEO)
                [[alone]] = self.results(file, "1.png", "landmarks")
                np.testing.assert_allclose(points(after), points(alone), atol=0.002)
                self.assertEqual([event["ints"] for event in ids], [[0], [1]])

    def test_a_subject_who_stays_through_a_cut_is_kept(self):
        alone = Image.new("RGB", (1000, 500), BACKDROP)
        alone.paste(drawn_hand(250), (50, 50))
        for side in 200, 300, 500:  # One of these is likelier to the detector than the first hand.
            joined = alone.copy()
            joined.paste(drawn_hand(side), (500, 0))
            joined.paste(photo("coffee").resize((450, 180)), (0, 320))
            for i, picture in enumerate([alone, joined]):
                picture.save(f"{i}.png")
            cuts, ids = self.results(bundle("h.task", HANDS), "%d.png", "is_cut ids", AS_VIDEO)
            self.assertEqual((cuts[1]["bool"], ids[1]["ints"]), (True, [0]))

    def test_a_stranger_in_somebodys_place_before_the_same_backdrop_is_somebody_else(self):
        person = photo("astronaut").crop((60, 0, 420, 512))
        stranger = Image.merge("RGB", person.split()[::-1]).transpose(Image.FLIP_LEFT_RIGHT)
        file, streams = bundle("poses.task", POSES), "landmarks ids is_new_scene"
        for shown in [person, stranger], [person, Image.new("RGB", (0, 0)), stranger]:
            for i, subject in enumerate(shown):
                picture = Image.new("RGB", (1000, 512), BACKDROP)
                picture.paste(subject, (320, 0))
                picture.save(f"{i}.png")
            found, ids, is_new = self.results(file, "%d.png", streams, AS_VIDEO)
            self.assertEqual(
                (is_new[-1]["bool"], ids[0]["ints"], ids[-1]["ints"]), (False, [0], [1])
            )
            [[alone]] = self.results(file, f"{len(shown) - 1}.png", "landmarks")
            np.testing.assert_allclose(points(found[-1]), points(alone), atol=0.002)

    def test_a_stranger_is_somebody_else_even_if_the_change_is_too_small_for_a_cut(self):
        scene = photo("coffee").resize((600, 400))
        person = photo("astronaut").crop((140, 30, 310, 210))
        stranger = Image.merge("RGB", person.split()[::-1]).transpose(Image.FLIP_LEFT_RIGHT)
        file = bundle("f.task", {"face_detector.tflite": "face_detection_short_range"})
        with zipfile.ZipFile(file, "a") as archive:
            archive.writestr("face_landmarks_detector.tflite", stand_in_mesh())
        dim, blue = (0.5, 0.5, 0.5), (0.6, 0.8, 1)
        for last, light, id in (
            (stranger, 1, 1),
            (stranger, dim, 1),
            (person, dim, 0),
            (person, blue, 0),
        ):
            for i, subject in enumerate([person, person, last, last]):
                picture = scene.copy()
                picture.paste(subject, (60, 40))
                np.save(f"{i}.npy", (np.array(picture) * (light if i >= 2 else 1)).astype(np.uint8))
            cuts, ids = self.results(file, "%d.npy", "is_cut ids", AS_VIDEO)
            self.assertFalse(cuts[2]["bool"])
            self.assertEqual([event["ints"] for event in ids], [[0], [0], [id], [id]])

    def test_the_background_around_a_pose_does_not_hide_a_change_of_person(self):
        person = photo("astronaut").crop((60, 0, 420, 512))
        stranger = Image.merge("RGB", person.split()[::-1]).transpose(Image.FLIP_LEFT_RIGHT)
        for i, subject in enumerate([person, person, stranger]):
            picture = Image.new("RGB", (1000, 512), (255, 255, 0))
            picture.paste((0, 0, 255), (500, 0, 1000, 512))
            picture.paste(subject, (320, 0))
            picture.save(f"{i}.png")
        cuts, ids = self.results(bundle("poses.task", POSES), "%d.png", "is_cut ids", AS_VIDEO)
        self.assertEqual((cuts[2]["bool"], [i["ints"] for i in ids]), (False, [[0], [0], [1]]))

    def test_nobody_is_followed_into_another_scene(self):
        person = photo("astronaut")
        other = Image.new("RGB", person.size, (20, 90, 30))
        other.paste(person.crop((100, 0, 400, 512)).transpose(Image.FLIP_LEFT_RIGHT), (150, 0))
        for i, picture in enumerate([person, person, other, photo("chelsea").resize(person.size)]):
            picture.save(f"{i}.png")
        file, streams = bundle("poses.task", POSES), "landmarks world_landmarks"
        *found, ids = self.results(file, "%d.png", streams + " ids", AS_VIDEO)
        self.assertEqual([event["ints"] for event in ids], [[0], [0], [1], []])
        for events, [alone] in zip(found, self.results(file, "2.png", streams), strict=True):
            ours, right = (event["protos"][0]["landmark"] for event in (events[2], alone))
            for field in "x", "y", "visibility":
                values = ([point[field] for point in each] for each in (ours, right))
                np.testing.assert_allclose(*values, atol=1e-5)

    def test_nothing_lingers_through_an_empty_scene_even_if_it_is_dark_or_has_bars(self):
        person = photo("astronaut")
        other = Image.new("RGB", person.size, (20, 90, 30))
        other.paste(person.crop((100, 0, 400, 512)).transpose(Image.FLIP_LEFT_RIGHT), (150, 0))
        empty = photo("coffee").resize(person.size)
        file, streams = bundle("poses.task", POSES), "landmarks world_landmarks"
        for bar, dimming in (0, 1), (0, 3), (500, 1):
            for i, picture in enumerate([person, person, empty, other]):
                np.save(
                    f"{i}.npy", np.pad(np.array(picture) // dimming, ((0, 0), (bar, bar), (0, 0)))
                )
            *found, ids = self.results(file, "%d.npy", streams + " ids", AS_VIDEO)
            self.assertEqual([event["ints"] for event in ids], [[0], [0], [], [1]])
            for events, [alone] in zip(found, self.results(file, "3.npy", streams), strict=True):
                ours, right = (event["protos"][0]["landmark"] for event in (events[-1], alone))
                for field in "x", "visibility":
                    values = ([point[field] for point in each] for each in (ours, right))
                    np.testing.assert_allclose(*values, atol=1e-5)

    def test_a_blank_frame_does_not_end_a_scene(self):
        for i, level in enumerate([1, 0, 1]):
            np.save(f"{i}.npy", np.array(photo("astronaut")) * level)
        [ids] = self.results(bundle("poses.task", POSES), "%d.npy", "ids", AS_VIDEO)
        self.assertEqual([event["ints"] for event in ids], [[0], [], [0]])

    def test_numbered_photographs_each_stand_alone_and_frames_do_not(self):
        person = photo("astronaut")
        photos = [person, photo("coffee").resize(person.size), person.rotate(15)]
        frames = [person.rotate(degrees) for degrees in (13, 14, 15)]
        file, last = bundle("poses.task", POSES), []
        for pictures in photos, frames:
            for i, picture in enumerate(pictures):
                picture.save(f"{i}.png")
            last.append(self.results(file, "%d.png", "landmarks")[0][2]["protos"])
        [[alone]] = self.results(file, "2.png", "landmarks")
        self.assertEqual([each == alone["protos"] for each in last], [True, False])

    def jitter(self, file, subject, *flags):
        """For the left subject and the right one, how far they move while the frames shake."""
        for i in range(8):
            pair_of(subject, shift=i % 2).save(f"{i}.bmp")
        [events] = self.results(file, "%d.bmp", "landmarks", *flags)
        found = np.array([sorted(points(e), key=lambda one: one[0, 0]) for e in events[4:]])
        return np.abs(np.diff(found[:, :, :11], axis=0)).mean(axis=(0, 2, 3))

    def test_smoothing_has_a_switch_and_steadies_several_subjects(self):
        for file, subject, count in (
            (bundle("hands.task", HANDS), drawn_hand(400), "num_hands"),
            (bundle("poses.task", POSES), photo("astronaut").resize((400, 400)), "num_poses"),
        ):
            with self.subTest(file):
                rough = self.jitter(file, subject, f"--side={count}=2")
                flags = f"--side={count}=2", "--side=smooth_landmarks=True"
                steady = self.jitter(file, subject, *flags)
                self.assertEqual(len(steady), 2)
                np.testing.assert_array_less(steady, 0.75 * rough)

    def test_asking_for_the_mask_is_enough_and_it_has_everybody(self):
        pair_of(photo("astronaut").resize((400, 400))).save("0.png")
        photo("coffee").save("1.png")
        flags = "--side=num_poses=2", "--output=mask=mask%d.npy"
        [poses] = self.results(bundle("p.task", POSES), "%d.png", "landmarks", *flags)
        self.assertEqual([len(event["protos"]) for event in poses], [2, 0])
        pair, nobody = (np.load(path)[..., 0] for path in sorted(Path().glob("mask*.npy")))
        np.testing.assert_allclose(pair[[150, 150, 20], [222, 722, 500]], [1, 1, 0], atol=0.05)
        self.assert_same(nobody, np.zeros((400, 600), np.float32))

    def test_a_mask_is_written_as_a_grey_picture_or_video(self):
        photo("astronaut").save("in.png")
        outputs = (f"--output=mask=mask.{kind}" for kind in ("npy", "png", "mkv"))
        self.weft("run", model("selfie_segmentation"), "--input=in.png", *outputs)
        levels = np.load("mask.npy")[..., 0] * 255
        self.assertGreater(np.ptp(levels), 250)
        np.testing.assert_allclose(np.array(Image.open("mask.png")), levels, atol=0.501)
        self.assertLess(distance(decode("mask.mkv")[0, ..., 0], levels), 2)
        np.save("depth.npy", np.full((2, 2, 1), 1.5, np.float32))
        flags = "--input=depth.npy", "--output=depth.png"
        self.assert_fails(".*must be a mask, from 0 to 1, but this one has 1.5", COPY, *flags)

    def test_bundles_inside_a_bundle_share_its_limit(self):
        def padded(entry, name):
            data = io.BytesIO()
            with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for other, small in HANDS.items():
                    if other != entry:
                        archive.write(model(small), other)
                archive.writestr(entry, model(name).read_bytes() + bytes(260 << 20))
            return data.getvalue()

        drawn_hand().save("in.png")
        with zipfile.ZipFile("g.task", "w") as archive:
            for name, entry in (
                ("landmarker", "hand_detector"),
                ("gesture_recognizer", "gesture_embedder"),
            ):
                archive.writestr(
                    f"hand_{name}.task", padded(f"{entry}.tflite", "palm_detection_lite")
                )
        self.assert_fails(".*gesture_embedder.* limit of 512 MiB", "g.task", "--input=in.png")

    def test_either_face_detector_is_told_from_its_model(self):
        photo("astronaut").save("in.png")
        for name in "face_detection_short_range", "face_detection_full_range_sparse":
            [[found]] = self.results(model(name), "in.png", "detections", "--stats-file=stats.json")
            [face] = found["protos"]
            nose = face["location_data"]["relative_keypoints"][2]
            np.testing.assert_allclose([nose["x"] * 512, nose["y"] * 512], [222, 130], atol=4)
            self.assertEqual(len(json.loads(Path("stats.json").read_text())["models"]), 1)

    def test_a_face_bundle_needs_only_the_entries_for_what_is_asked(self):
        photo("astronaut").save("in.png")
        bundle("f.task", {"face_detector.tflite": "face_detection_short_range"})
        with zipfile.ZipFile("f.task", "a") as archive:
            archive.writestr("face_landmarks_detector.tflite", stand_in_mesh())
            archive.writestr("geometry_pipeline_metadata_landmarks.binarypb", "damaged")
        [[faces]] = self.results("f.task", "in.png", "landmarks")
        [ring] = points(faces) * 512
        np.testing.assert_allclose((ring.min(0) + ring.max(0)) / 2, [224, 128], atol=8)
        for stream, error in ("blendshapes", "face_blendshapes.tflite"), ("matrices", "is damaged"):
            self.assert_fails(
                f".*{error}", "f.task", "--input=in.png", f"--output={stream}=o.jsonl"
            )

    def test_a_bad_bundle_is_refused_with_the_cause(self):
        drawn_hand().save("in.png")
        whole = Path(bundle("whole.task", HANDS)).read_bytes()
        Path("cut.task").write_bytes(whole[: len(whole) // 2])
        bundle("lacking.task", {"hand_detector.tflite": "palm_detection_lite"})
        bundle("wrong.task", HANDS | {"hand_detector.tflite": "pose_detection"})
        bundle("other.task", {"model.tflite": "palm_detection_lite"})
        for name, mesh in ("old", "face_landmark"), ("attention", "face_landmark_with_attention"):
            detector = {"face_detector.tflite": "face_detection_short_range"}
            bundle(f"{name}.task", detector | {"face_landmarks_detector.tflite": mesh})
        for file, error in {
            "cut.task": "cut.task: .*cut short",
            "lacking.task": "lacking.task: .*hand_landmarks_detector.tflite",
            "wrong.task": "wrong.task/hand_detector.tflite: it is not a palm detector",
            "other.task": "other.task: it holds no model of a vision task",
            "old.task": r".* it is not the face mesh of 478 landmarks.* \[1, 1, 1, 1404\]",
            "attention.task": ".* it is not the face mesh of 478 landmarks",
            "gone.task": ".*gone.task",
        }.items():
            with self.subTest(file):
                self.assert_fails(f"[A-Z_]+: {error}", file, "--input=in.png", "--output=out.png")

    def test_a_bad_option_is_refused(self):
        drawn_hand().save("in.png")
        bundle("h.task", HANDS)
        for flag, error in {
            "--side=num_hands=0": "num_hands must be at least 1, not 0",
            "--side=num_hand=2": 'did you mean "num_hands"',
            "--side=min_tracking_confidence=50": "must be from 0 to 1, not 50",
            "--side=min_tracking_confidence=nan": "must be from 0 to 1, not nan",
            "--side=running_mode=LIVE": "must be IMAGE or VIDEO",
            "--task=hand_landmark": 'did you mean "hand_landmarker"',
            "--task=face_detector": "it is a bundle, but this task needs a single .tflite model",
            "--task=pose_landmarker": "pose_detector.tflite",
            "--output=h.task": "h.task",
            "--output=landmark=a.jsonl": r'it has out, landmarks, .*did you mean "landmarks"',
            "--output=a.jsonl": "STREAM=a.jsonl, where STREAM is one of landmarks, ",
            "--output=a.csv": "STREAM=a.csv, where STREAM is one of landmarks, ",
        }.items():
            with self.subTest(flag):
                self.assert_fails(f".*{error}", "h.task", "--input=in.png", flag)

    def test_a_task_can_be_checked_drawn_and_described(self):
        self.assertIn("valid", self.weft("check", bundle("h.task", HANDS)).stdout)
        self.weft("draw", "h.task", "-o", "h.dot")
        self.assertIn("DistinctHands", Path("h.dot").read_text())
        self.assertIn("The most hands to find.", self.weft("describe", "hand_landmarker").stdout)

    def test_every_result_that_is_described_can_be_written(self):
        photo("astronaut").save("in.png")
        for task, file in {
            "hand_landmarker": bundle("h.task", HANDS),
            "pose_landmarker": bundle("p.task", POSES),
            "face_detector": model("face_detection_short_range"),
            "image_segmenter": model("selfie_segmentation"),
        }.items():
            text = self.weft("describe", task).stdout
            streams = re.findall(r"\w+", re.search(r"(?s)picture out:(.*?)\n\n", text)[1])
            outputs = [f"--output={s}={s}.{'png' if 'mask' in s else 'jsonl'}" for s in streams]
            printed = self.weft("run", file, "--input=in.png", *outputs).stdout
            self.assertEqual(re.findall(r"(?m)^Output: (\w+)\.\w+$", printed), streams)


if __name__ == "__main__":
    unittest.main()
