"""The ready graphs that track, with real models. benchmarks/parity.py compares with MediaPipe."""

import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import (
    BACKDROP,
    FINGERTIPS,
    WRIST,
    beside_its_mirror_image,
    clip_of,
    drawn_hand,
    drawn_person,
    photo,
)
from weft_testing import (
    ROOT,
    SHORT_VIDEO,
    WeftTestCase,
    cpu_models,
    decode,
    distance,
    encode,
    read_events,
)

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
        for flag in "--side=num_faces=2", "--set=most.packet[0].int_value=2":
            one, other = self.find(FACE, pair, flag)[:, 1]
            np.testing.assert_allclose(one, (1 - other[0], other[1]), atol=0.01)

    def test_one_hand_of_two_is_followed_if_that_is_asked_for(self):
        pair = beside_its_mirror_image(drawn_hand())
        self.assertEqual(len(self.find(HANDS, pair, "--side=num_hands=1")), 1)
        for count, error in ("0", "at least one subject"), ("two", 'cannot read "two" as int'):
            flags = "--input=in.png", f"--side=num_hands={count}"
            self.assert_fails(f"INVALID_ARGUMENT: .*{error}", HANDS, *flags)

    def test_each_of_two_poses_is_steadied_by_its_own_past(self):
        person = photo("astronaut").resize((400, 400))
        for i in range(6):
            frame = Image.new("RGB", (1000, 500), BACKDROP)
            frame.paste(person, (2 * i, 100))
            beside_its_mirror_image(frame.crop((0, 0, 500, 500))).save(f"in_{i}.png")

        def poses(*flags):
            self.weft("run", POSE, "--input=in_%d.png", "--output=poses=poses.jsonl", *flags)
            return [event["protos"] for event in read_events("poses.jsonl")]

        alone = poses()
        self.assertEqual([len(frame) for frame in alone], [1] * 6)
        both = poses("--side=num_poses=2", "--output=landmarks=first.jsonl")
        self.assertEqual([len(frame) for frame in both], [2] * 6)
        self.assertTrue(all(one in two for [one], two in zip(alone, both, strict=True)))
        first = [event["proto"] for event in read_events("first.jsonl")]
        self.assertTrue(first == [frame[0] for frame in both])
        noses = sorted(pose["landmark"][0]["x"] for pose in both[-1])
        np.testing.assert_allclose(noses, [0.185, 0.815], atol=0.02)

    def test_everybody_in_a_group_is_found_and_drawn_even_if_close_or_small(self):
        person = drawn_person()
        outline = Image.fromarray(np.any(np.array(person) != BACKDROP, axis=2))
        for count, gap, side in (3, 165, 450), (4, 210, 225):
            group = Image.new("RGB", (960, 540), BACKDROP)
            places = 480 + gap * (np.arange(count) - (count - 1) / 2)
            for x in places:
                corner = int(x - side / 2), 520 - side
                group.paste(person.resize((side, side)), corner, outline.resize((side, side)))
            for i in range(3):
                np.save(f"in_{i}.npy", np.roll(group, 4 * i - 8, axis=1))
            outputs = "--output=poses=poses.jsonl", "--output=out_%d.npy"
            self.weft("run", POSE, "--input=in_%d.npy", f"--side=num_poses={count}", *outputs)
            frames = [event["protos"] for event in read_events("poses.jsonl")]
            noses = [sorted(960 * pose["landmark"][0]["x"] for pose in frame) for frame in frames]
            np.testing.assert_allclose(noses, [places] * 3, atol=15)
            is_drawn = (np.load(max(Path().glob("out_*"))) != np.array(group)).any(axis=(0, 2))
            self.assertTrue(all(is_drawn[places.astype(int)]))

    def test_nobody_gets_two_poses_when_there_are_places_to_spare(self):
        for i, frame in enumerate(clip_of(beside_its_mirror_image(photo("astronaut")))[:5]):
            np.save(f"in_{i}.npy", frame)
        streams = "poses", "world_poses", "regions", "all_landmarks"
        flags = (f"--output={stream}={stream}.jsonl" for stream in streams)
        twice = "--set=poses.regions.max_overlap=1"  # A person is both tracked and found again.
        self.weft("run", POSE, "--input=in_%d.npy", "--side=num_poses=4", twice, *flags)
        *kept, found = ([len(e["protos"]) for e in read_events(f"{s}.jsonl")] for s in streams)
        self.assertEqual(kept, [[2] * 5] * 3)
        self.assertGreater(max(found), 2)

    def test_a_hand_is_found(self):
        [hand] = self.find(HANDS, drawn_hand())
        np.testing.assert_allclose(
            hand[[0, 4, 8, 20]], [WRIST, *np.take(FINGERTIPS, [0, 1, 4], 0)], atol=0.04
        )

    def test_a_hand_is_named_by_the_persons_own_side(self):
        # A palm that faces the camera with its thumb on the picture's left is a left hand's.
        pair = beside_its_mirror_image(drawn_hand())
        for flags, expected in [
            ([], ["Left", "Right"]),
            (["--side=mirrored=false"], ["Left", "Right"]),
            (["--side=mirrored=true"], ["Right", "Left"]),
        ]:
            wrists = self.find(HANDS, pair, "--output=handedness=h.jsonl", *flags)[:, 0, 0]
            sides = [e["classification"][0]["label"] for e in read_events("h.jsonl")[0]["protos"]]
            self.assertEqual([sides[i] for i in np.argsort(wrists)], expected)

    def test_as_a_subgraph_a_tracker_gives_its_picture_and_any_results_by_tag(self):
        drawn_hand().save("in.png")
        results = ', "LANDMARKS:landmarks", "WORLD_LANDMARKS:world", "HANDEDNESS:side"'
        for ports, output in ("", "out.png"), (results, "side=side.jsonl"):
            Path("top.pbtxt").write_text(f"""input_stream: "in" output_stream: "out"
                node {{ calculator: "HandTracking" input_stream: "in"
                       output_stream: ["out"{ports}] }}""")
            flags = "--input=in.png", f"--output={output}", f"--graph-path={HANDS}"
            self.assertNotIn("warning", self.weft("run", "top.pbtxt", *flags).stderr)
        self.assertGreater(distance(np.array(Image.open("out.png")), np.array(drawn_hand())), 0)
        [side] = read_events("side.jsonl")[0]["protos"]
        self.assertEqual(side["classification"][0]["label"], "Left")

    def test_a_tracker_keeps_to_its_count_and_to_the_subject_that_it_has(self):
        # Two better faces come in beside a dim one. The bars keep it one scene.
        face = photo("astronaut").crop((130, 40, 320, 230))
        frame = Image.new("RGB", (570, 380))
        frame.paste("white", (0, 285, 570, 380))
        frame.paste(face.point(lambda level: level // 2), (190, 40))
        frame.save("in_0.png")
        for left in 0, 380:
            frame.paste(face.point(lambda level: level * 0.7), (left, 40))
        frame.save("in_1.png")
        flags = "--side=num_faces=2", "--output=is_cut=cuts.jsonl"
        before, after = self.track(FACE, "in_%d.png", *flags).values()
        self.assertEqual([event["bool"] for event in read_events("cuts.jsonl")], [True, False])
        self.assertEqual((len(before), len(after)), (1, 2))
        np.testing.assert_allclose(after[1], before[0], atol=0.02)

    def results(self, graph, source):
        """Each line of the graph's results, without its timestamp."""
        streams = ["landmarks"] + ["world_landmarks"] * (graph != FACE)
        self.weft("run", graph, "--input", source, *(f"--output={s}={s}.jsonl" for s in streams))
        lines = zip(*(read_events(f"{stream}.jsonl") for stream in streams), strict=True)
        return [[event.get("protos") or event["proto"] for event in line] for line in lines]

    def test_each_of_a_sequence_of_unrelated_photographs_gives_what_it_does_alone(self):
        for graph, subject in (
            (FACE, photo("astronaut")),
            (HANDS, drawn_hand()),
            (POSE, photo("astronaut")),
        ):
            with self.subTest(graph.name):
                small = Image.new("RGB", subject.size, BACKDROP)
                small.paste(subject.resize((320, 320)), (192, 192))
                for i, picture in enumerate([subject, small, subject.crop((0, 0, 480, 512))]):
                    picture.save(f"in_{i}.png")
                alone = [self.results(graph, f"in_{i}.png")[0] for i in range(3)]
                self.assertTrue(self.results(graph, "in_%d.png") == alone)

    def test_a_pose_owes_nothing_to_the_person_before_a_gap(self):
        one = photo("astronaut")
        other = one.crop((60, 0, 400, 340)).resize(one.size).transpose(Image.FLIP_LEFT_RIGHT)
        for i, picture in enumerate([one, one, Image.new("RGB", one.size), other]):
            picture.save(f"in_{i}.png")
        self.assertTrue(self.results(POSE, "in_%d.png")[2:] == self.results(POSE, "in_3.png"))

    def test_an_ordinary_video_has_no_cut(self):
        encode(np.stack(clip_of(drawn_hand())[:25]), "-c:v", "png", "sway.mkv")
        for video in SHORT_VIDEO, "sway.mkv":
            self.weft("run", FACE, "--input", video, "--output=is_cut=cuts.jsonl")
            self.assertEqual([e["t"] for e in read_events("cuts.jsonl") if e["bool"]], [0])

    def test_a_picture_of_any_kind_gives_the_same_landmarks(self):
        gray = photo("astronaut").convert("L")
        deep = Image.fromarray(np.asarray(gray).astype(np.uint16) * 257)
        for graph in FACE, POSE:
            gray.convert("RGB").save("in.png")
            expected = self.track(graph, "in.png")
            self.assertEqual(len(expected), 1)
            for picture in gray, gray.convert("LA"), gray.convert("RGBA"), deep:
                with self.subTest(graph=graph.name, mode=picture.mode):
                    picture.save("in.png")
                    found = self.track(graph, "in.png", "--output=out.png")
                    np.testing.assert_equal(found, expected)

    def test_the_astronauts_nose_and_shoulders_are_found(self):
        [body] = self.find(POSE, photo("astronaut"), "--output=world_landmarks=world.jsonl")
        np.testing.assert_allclose(
            body[[0, 11, 12]] * 512, [(224, 126), (310, 255), (110, 245)], atol=25
        )
        left, right = read_events("world.jsonl")[0]["proto"]["landmark"][11:13]
        self.assertAlmostEqual(left["x"] - right["x"], 0.33, delta=0.1)  # Metres.

    def test_a_subject_is_lost_and_found_again_alike_on_every_back_end(self):
        for graph, subject, tolerance in (
            (FACE, photo("astronaut"), 0.0005),
            (HANDS, drawn_hand(), 0.002),
            (POSE, photo("astronaut"), 0.004),
        ):
            with self.subTest(graph.name):
                frames = np.stack(clip_of(subject, 12))
                encode(frames, "-c:v", "png", "in.mkv")
                found = self.track(
                    graph, "in.mkv", "--output=out_%02d.png", "--threads=4", "--gpu=none"
                )
                shown = [i for i in range(12) if i not in (5, 6)]
                self.assertEqual(list(found), [40_000 * i for i in shown])
                changes = map(distance, frames, decode("out_%02d.png"))
                self.assertEqual(list(np.flatnonzero(list(changes))), shown)
                for api in "gl", "cl":
                    flags = "--gpu", api, *cpu_models("detector", "model")
                    on_gpu = self.track(graph, "in.mkv", *flags)
                    self.assertEqual(list(on_gpu), list(found))
                    errors = [distance(on_gpu[time], found[time]) for time in found]
                    self.assertLess(np.mean(errors), tolerance)


if __name__ == "__main__":
    unittest.main()
