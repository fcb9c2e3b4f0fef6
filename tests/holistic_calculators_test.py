"""The calculators of MediaPipe's holistic and iris graphs, each alone, and the files they use."""

import math
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import IFDRational
from weft_testing import CORNERS, WeftTestCase, distance, read_events, write_events

WIDTH, HEIGHT = 200, 100
SIZE = """input_stream: "picture"
node { calculator: "ImagePropertiesCalculator" input_stream: "IMAGE:picture"
       output_stream: "SIZE:image_size" }"""


def message(name, **fields):
    return {"type": f"mediapipe.{name}", "proto": fields}


def landmarks(*pixels, **fields):
    points = [{"x": x / WIDTH, "y": y / HEIGHT, **fields} for x, y in pixels]
    return message("NormalizedLandmarkList", landmark=points)


def rect(x=100, y=50, width=40, height=40, degrees=0):
    """From pixels."""
    sides = {"width": width / WIDTH, "height": height / HEIGHT, "rotation": math.radians(degrees)}
    return message("NormalizedRect", x_center=x / WIDTH, y_center=y / HEIGHT, **sides)


class NodeTestCase(WeftTestCase):
    def node(self, name, inputs, output, options="", sized=True, more=""):
        """Arguments for `weft run`. `inputs` has a list for each tag, with None for no packet."""
        text = f'{SIZE} output_stream: "out"'
        ports = f'output_stream: "{output}:out" {more}'
        arguments = ["g.pbtxt", "--input=picture=%d.png", "--output=out.jsonl"]
        for tag, packets in inputs.items():
            stream = tag.lower()
            events = [{"t": round(i * 1e6 / 30), **p} for i, p in enumerate(packets) if p]
            write_events(f"{stream}.jsonl", events)
            text += f' input_stream: "{stream}"'
            ports += f' input_stream: "{tag}:{stream}"'
            arguments.append(f"--input={stream}={stream}.jsonl")
            for i in range(len(packets)):
                Image.new("L", (WIDTH, HEIGHT)).save(f"{i}.png")
        if sized:
            ports += ' input_stream: "IMAGE_SIZE:image_size"'
        if options:
            ports += f" options {{ [mediapipe.{name}CalculatorOptions.ext] {{ {options} }} }}"
        Path("g.pbtxt").write_text(f'{text} node {{ calculator: "{name}Calculator" {ports} }}')
        return arguments

    def outputs(self, arguments, *flags):
        self.weft("run", *arguments, *flags)
        return [event.get("proto", event.get("float")) for event in read_events("out.jsonl")]


class HolisticTest(NodeTestCase):
    def assert_keeps(self, options, cases):
        """Each case is a previous rectangle, a landmark, a new rectangle and the verdict."""
        previous, points, found, expected = zip(*cases, strict=True)
        marked = [{**one, "proto": {**one["proto"], "rect_id": 1}} for one in previous]
        inputs = {
            "PREV_LANDMARKS_RECT": marked,
            "PREV_LANDMARKS": list(map(landmarks, points)),
            "RECROP_RECT": found,
        }
        chosen = self.outputs(self.node("RoiTracking", inputs, "TRACKING_RECT", options))
        self.assertEqual(["rect_id" in one for one in chosen], list(expected))

    def test_the_previous_region_is_kept_while_it_resembles_the_new_one(self):
        tall = {"width": 20, "height": 80}
        cases = [
            (rect(degrees=9), rect(), True),
            (rect(degrees=-11), rect(), False),
            (rect(degrees=176), rect(degrees=-176), True),
            (rect(width=43, height=37), rect(), True),
            (rect(height=45), rect(), False),
            (rect(y=57, **tall), rect(**tall), True),
            (rect(x=107, **tall), rect(**tall), False),
            (rect(x=95, y=55, degrees=45, **tall), rect(degrees=45, **tall), True),
            (rect(x=105, y=55, degrees=45, **tall), rect(degrees=45, **tall), False),
        ]
        self.assert_keeps("rect_requirements {}", [(a, (0, 0), b, keep) for a, b, keep in cases])

    def test_or_while_its_landmarks_are_inside_the_new_one(self):
        cases = [((109, 59), 0, True), ((111, 50), 0, False), ((109, 59), 45, False)]
        self.assert_keeps(
            "landmarks_requirements { recrop_rect_margin: -0.5 }",
            [(rect(x=0), point, rect(degrees=turn), keep) for point, turn, keep in cases],
        )

    def test_overlap_is_measured_as_if_centres_were_corners(self):
        cases = [(rect(x=115, width=25), True), (rect(x=92.5, width=25), False)]
        self.assert_keeps("iou_requirements {}", [(a, (0, 0), rect(), keep) for a, keep in cases])

    def test_only_the_new_region_is_required(self):
        inputs = {
            "PREV_LANDMARKS_RECT": [rect(), None],
            "PREV_LANDMARKS": [None, None],
            "RECROP_RECT": [None, rect(x=50)],
        }
        [chosen] = self.outputs(self.node("RoiTracking", inputs, "TRACKING_RECT"))
        self.assertEqual(chosen["x_center"], 0.25)
        inputs["RECROP_RECT"][0] = rect()
        arguments = self.node("RoiTracking", inputs, "TRACKING_RECT")
        self.assert_fails("INVALID_ARGUMENT: .*without PREV_LANDMARKS", *arguments)

    def test_a_palm_is_boxed_from_three_points_of_a_pose(self):
        def palm(*pixels):
            place = {"relative_keypoints": landmarks(*pixels)["proto"]["landmark"]}
            inputs = {"DETECTION": [message("Detection", location_data=place)]}
            return self.node("HandDetectionsFromPoseToRects", inputs, "NORM_RECT")

        [box] = self.outputs(palm((80, 50), (100, 60), (100, 45)))
        for field, value in rect(degrees=90)["proto"].items():
            self.assertAlmostEqual(box[field], value, 5)
        self.assert_fails("INVALID_ARGUMENT: .*needs 3 keypoints", *palm((1, 2), (3, 4)))

    def test_one_landmarks_visibility_is_read_or_replaced(self):
        def read(*lists):
            inputs = {"NORM_LANDMARKS": lists}
            return self.node("LandmarkVisibility", inputs, "VISIBILITY", sized=False)

        wrist = landmarks((100, 25), visibility=0.75)
        inputs = {"NORM_LANDMARKS": [wrist, wrist], "VISIBILITY": [None, {"float": 2}]}
        changed = self.node("SetLandmarkVisibility", inputs, "NORM_LANDMARKS", sized=False)
        self.assertEqual(self.outputs(changed), [landmarks((100, 25), visibility=2)["proto"]])
        self.assertEqual(self.outputs(read(wrist, landmarks((0, 0)))), [0.75, 0])
        self.assert_fails("INVALID_ARGUMENT: .*one landmark, not 0", *read(landmarks()))


def irises(radius):
    """The left is in the middle of the picture, and the right is 75 pixels from there."""
    steps = [(0, 0), (1, 0), (0, -1), (-1, 0), (0, 1)]
    return landmarks(*[(x + radius * i, 50 + radius * j) for x in (100, 175) for i, j in steps])


class IrisTest(NodeTestCase):
    def depth(self, frames, options=""):
        more = 'input_side_packet: "FOCAL_LENGTH:lens"'
        inputs = {"IRIS": frames}
        return self.node("IrisToDepth", inputs, "RIGHT_IRIS_DEPTH_MM", options, more=more)

    def test_the_distance_is_averaged_across_gaps_but_not_across_infinity(self):
        arguments = self.depth([irises(5), None, irises(10), irises(0), irises(10)])
        far = 11.8 * 125 / 10
        found = list(map(float, self.outputs(arguments, "--side=lens=100")))
        np.testing.assert_allclose(found, [far, 0.95 * far, np.inf, far / 2], rtol=1e-5)
        self.assertEqual(self.outputs(arguments, "--side=lens=0"), [])

    def test_landmarks_that_are_not_there_are_refused(self):
        arguments = self.depth([landmarks((1, 2))])
        self.assert_fails("INVALID_ARGUMENT: .*10 landmarks, not 1", *arguments, "--side=lens=1")
        arguments = self.depth([irises(5)], "left_iris_top_index: 10")
        self.assert_fails("INVALID_ARGUMENT: .*from 0 to 9", *arguments, "--side=lens=1")

    def test_each_iris_is_circled_and_finite_distances_are_written(self):
        inputs = {
            "IRIS": [irises(5)],
            "LEFT_IRIS_DEPTH_MM": [{"float": "Infinity"}],
            "RIGHT_IRIS_DEPTH_MM": [{"float": 456}],
        }
        options = "location: BOTTOM_LEFT font_height_px: 11"
        [drawing] = self.outputs(self.node("IrisToRenderData", inputs, "RENDER_DATA", options))
        shapes = drawing["render_annotations"]
        self.assertEqual(len(shapes), 13)
        edges = [shapes[6]["oval"]["rectangle"][e] for e in ("left", "top", "right", "bottom")]
        np.testing.assert_allclose(edges, [0.85, 0.45, 0.9, 0.55], rtol=1e-5)
        text = shapes[12]["text"]
        self.assertEqual((text["display_text"], text["baseline"]), ("Right : :46 cm", 83))

    def test_the_eyes_of_a_mesh_are_replaced(self):
        def update(count):
            inputs = {
                "FACE_LANDMARKS": [landmarks(*[(0, -HEIGHT)] * count)],
                "NEW_EYE_LANDMARKS": [landmarks(*[(0, i * HEIGHT) for i in range(142)])],
            }
            return self.node("UpdateFaceLandmarks", inputs, "UPDATED_FACE_LANDMARKS", sized=False)

        [face] = self.outputs(update(468))
        sources = [point["y"] for point in face["landmark"]]
        self.assertEqual(sorted(sources), [-1] * 326 + list(range(142)))
        self.assertEqual([sources[corner] for corner in (33, 133, 263, 362)], [0, 8, 71, 79])
        self.assert_fails("INVALID_ARGUMENT: .*468 landmarks, not 478", *update(478))


class FileBytesTest(WeftTestCase):
    def graph(self, nodes):
        """`nodes` get a file's bytes as the side packet `contents` and the stream `bytes`."""
        Path("g.pbtxt").write_text(f"""output_stream: "out"
            node {{ calculator: "LocalFileContentsCalculator"
                    input_side_packet: "FILE_PATH:file" output_side_packet: "CONTENTS:contents" }}
            node {{ calculator: "SidePacketToStreamCalculator"
                    input_side_packet: "contents" output_stream: "AT_ZERO:bytes" }} {nodes}""")

    def decoded(self, name, upright=False):
        self.graph("""node { name: "decode" calculator: "OpenCvEncodedImageToImageFrameCalculator"
                             input_stream: "bytes" output_stream: "out" }""")
        turn = f"--set=decode.apply_orientation_from_exif_data={str(upright).lower()}"
        self.weft("run", "g.pbtxt", f"--side=file={name}", turn, "--output=out.npy")
        return np.load("out.npy")

    def test_a_picture_is_turned_upright_only_if_that_is_asked_for(self):
        exif = Image.Exif()
        exif[Base.Orientation] = 6
        Image.fromarray(CORNERS).save("turned.jpg", exif=exif)
        self.assertLess(distance(self.decoded("turned.jpg"), CORNERS), 5)
        self.assertLess(distance(self.decoded("turned.jpg", True), np.rot90(CORNERS, -1)), 5)

    def test_channels_are_kept_and_damage_is_an_error(self):
        for mode, channels in ("L", 1), ("LA", 4), ("RGBA", 4):
            Image.fromarray(CORNERS).convert(mode).save("in.png")
            self.assertEqual(self.decoded("in.png").shape[2], channels)
        self.assertEqual(self.decoded("in.png", True).shape[2], 3)
        Path("cut.png").write_bytes(Path("in.png").read_bytes()[:-60])
        self.assert_fails("DATA_LOSS", "g.pbtxt", "--side=file=cut.png")
        self.assert_fails("INVALID_ARGUMENT: .*not a picture", "g.pbtxt", "--side=file=g.pbtxt")

    def test_the_focal_length_comes_from_exif(self):
        exif = Image.Exif()
        exif[IFD.Exif] = {
            Base.ExifImageWidth: 3600,
            Base.ExifImageHeight: 2400,
            Base.FocalLength: IFDRational(21, 5),
            Base.FocalLengthIn35mmFilm: 28,
        }
        Image.fromarray(CORNERS).save("lens.jpg", exif=exif)
        Image.fromarray(CORNERS).save("plain.jpg")
        send = """node { calculator: "SidePacketToStreamCalculator"
                         input_side_packet: "found" output_stream: "AT_ZERO:out" }"""
        for source in 'input_stream: "bytes"', 'input_side_packet: "contents"':
            for sink in 'output_stream: "out" }', f'output_side_packet: "found" }} {send}':
                self.graph(f'node {{ calculator: "ImageFilePropertiesCalculator" {source} {sink}')
                self.weft("run", "g.pbtxt", "--side=file=lens.jpg", "--output=out.jsonl")
                [event] = read_events("out.jsonl")
                found = list(event["proto"].values())
                np.testing.assert_allclose(found, [3600, 2400, 4.2, 28, 2800])
        self.assert_fails("INVALID_ARGUMENT: .*FocalLength", "g.pbtxt", "--side=file=plain.jpg")


class ListsInFilesTest(WeftTestCase):
    def test_lists_of_integers_and_of_lists_come_back(self):
        lists = [{"ints": [1, -2]}, {"ints": []}, {"float_lists": [[0.5], []]}, {"float_lists": []}]
        events = [{"t": t, **payload} for t, payload in enumerate(lists)]
        write_events("in.jsonl", events)
        self.copy("in.jsonl", "out.jsonl")
        self.assertEqual(read_events("out.jsonl"), events)


if __name__ == "__main__":
    unittest.main()
