"""The ready graph face_blur. benchmarks/face_misses.py measures how often it misses."""

import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import BACKDROP, photo
from weft_testing import COPY, ROOT, WeftTestCase, cpu_models, distance, encode, ffmpeg, read_events

GRAPH = ROOT / "graphs/face_blur.pbtxt"
FEW_TILES = "--set=tiles.smallest=200"  # It saves time.
PARTS, LOOKS = ("inside", "sides"), ("search", "check")  # Each pair names a detector.
HEAD = photo("astronaut").crop((135, 35, 315, 215))  # The face is its middle half.


def scene(size, faces):
    """Each face is its centre's x and y, its side, and perhaps a rotation in degrees."""
    picture = Image.new("RGB", size, BACKDROP)
    for x, y, side, *angle in faces:
        head = HEAD.resize((2 * side, 2 * side), Image.LANCZOS)
        picture.paste(
            head.rotate(sum(angle), Image.BICUBIC, fillcolor=BACKDROP), (x - side, y - side)
        )
    return np.array(picture)


def detail(picture, x, y, side, *_):
    """The largest step between two pixels of the face's box, if that were 40 pixels wide."""
    box = picture[max(y - side // 2, 0) : y + side // 2, max(x - side // 2, 0) : x + side // 2]
    stride = max(side // 40, 1)
    box = box[::stride, ::stride].astype(int)
    return max(np.abs(np.diff(box, axis=axis)).max() for axis in (0, 1))


def offsets_of_found(faces, size):
    """How far each box in faces.jsonl is from the nearest of the faces."""
    for found in read_events("faces.jsonl")[0]["protos"]:
        box = found["location_data"]["relative_bounding_box"]
        center = np.array([box["xmin"] + box["width"] / 2, box["ymin"] + box["height"] / 2]) * size
        yield np.hypot(*(np.array(faces)[:, :2] - center).T).min()


class FaceBlurTest(WeftTestCase):
    def blur(self, picture, *flags):
        """The result, and the number of faces."""
        np.save("in.npy", picture)
        outputs = "--output=out.npy", "--output=faces=faces.jsonl"
        self.weft("run", GRAPH, "--input=in.npy", *outputs, *flags)
        return np.load("out.npy"), len(read_events("faces.jsonl")[0]["protos"])

    def assert_hidden(self, before, after, faces):
        for face in faces:
            self.assertGreater(detail(before, *face), 40, face)
            self.assertLess(detail(after, *face), 10, face)

    def test_a_crowd_of_small_faces_is_hidden_and_cannot_be_found_again(self):
        faces = [(x, y, 40) for x in range(30, 1920, 124) for y in range(30, 1080, 146)]
        picture = scene((1920, 1080), faces)
        out, count = self.blur(picture)
        self.assertIn(count - len(faces), range(6))  # A few things only look like faces.
        self.assert_hidden(picture, out, faces)
        self.blur(out)
        for distance_to_face in offsets_of_found(faces, (1920, 1080)):
            self.assertGreater(distance_to_face, 20)

    def test_faces_of_any_size_and_turn_in_pictures_of_any_size(self):
        for size, faces in [
            ((64, 48), [(30, 24, 20)]),
            ((600, 600), [(300, 300, 560)]),
            ((4000, 120), [(3950, 60, 40), (2000, 60, 40)]),
            ((2400, 1400), [(700, 700, 600), (2300, 1300, 40), (2000, 500, 130)]),
            ((1920, 1080), [(200 + 300 * i, 500, 120, 60 * i) for i in range(6)]),
            ((1920, 1080), [(200 + 300 * i, 200 + 130 * i, 44, 60 * i) for i in range(6)]),
        ]:
            with self.subTest(size):
                picture = scene(size, faces)
                self.assert_hidden(picture, self.blur(picture)[0], faces)

    def test_a_face_that_a_side_cuts_is_hidden_and_no_mirror_image_is_reported(self):
        faces = [(-5, 100, 60), (964, 100, 44), (-10, 380, 120), (910, 400, 80)]
        picture = scene((960, 540), faces)
        self.assert_hidden(picture, self.blur(picture)[0], faces)
        self.assertLess(max(offsets_of_found(faces, (960, 540))), 25)

    def test_the_rest_of_the_picture_is_untouched_on_every_back_end(self):
        picture = np.array(photo("astronaut"))
        expected, count = self.blur(picture, FEW_TILES, "--gpu=none")
        self.assertEqual(count, 1)
        self.assert_hidden(picture, expected, [(225, 125, 90)])
        self.assert_same(expected[260:], picture[260:])
        for api in "gl", "cl":
            flags = (
                FEW_TILES,
                f"--gpu={api}",
                *cpu_models(
                    *(f"{part}__{look}__blaze__detector" for part in PARTS for look in LOOKS)
                ),
            )
            self.assertLess(distance(self.blur(picture, *flags)[0], expected), 0.1)

    def test_a_picture_without_a_face_comes_out_as_it_was(self):
        picture = np.array(photo("chelsea").convert("L"))[..., None]
        out, count = self.blur(picture)
        self.assertEqual(count, 0)
        self.assert_same(out, picture)

    def test_a_moving_face_stays_hidden_while_it_is_missed(self):
        faces = [(80 + 14 * i, 120, 60) for i in range(10)]
        frames = [scene((320, 240), [face]) for face in faces]
        for frame, (x, y, _) in zip(frames[4:], faces[4:], strict=True):
            frame[y - 60 : y + 60, x - 60 : x + 60] = np.indices((120, 120, 3)).sum(0) % 2 * 255
        encode(np.stack(frames), "-c:v", "png", "in.mkv")
        outputs = "--output=out%d.npy", "--output=faces=faces.jsonl"
        self.weft("run", GRAPH, "--input=in.mkv", *outputs, FEW_TILES)
        self.assertEqual([len(e["protos"]) for e in read_events("faces.jsonl")], [1] * 4 + [0] * 6)
        for frame, face, out in zip(frames, faces, sorted(Path().glob("out?.npy")), strict=True):
            self.assert_hidden(frame, np.load(out), [face])

    def test_no_location_tag_reaches_the_output(self):
        exif = Image.Exif()
        exif[0x8825] = {27: b"Secretville"}  # GPSProcessingMethod.
        HEAD.save("in.jpg", exif=exif, comment="Secretville")
        Path("chapters").write_text(
            ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1\nSTART=0\nEND=1\n"
            "title=Secretville 47.3768 8.5416\n"
        )
        tags = "-metadata", "location=Secretville", "-metadata:s:v", "title=Secretville"
        ffmpeg("-i", "in.jpg", "-f", "lavfi", "-i", "sine=d=0.1", "-i", "chapters", *tags, "in.mkv")
        for source, target in ("in.jpg", "out.jpg"), ("in.jpg", "out.png"), ("in.mkv", "out.mkv"):
            self.weft("run", GRAPH, "--input", source, "--output", target, FEW_TILES)
            self.assertIn(b"Secretville", Path(source).read_bytes())
            self.assertNotIn(b"Secretville", Path(target).read_bytes())

    def test_a_drones_subtitles_lose_its_position_and_other_subtitles_stay(self):
        places = [
            "[iso: 100] [latitude: 47.376887] [longitude: 8.541694]",
            "F/2.8, GPS (8.5416, 47.3768, 19), H 30.00m",
            "$GPRMC,123519,A,4722.613,N,00832.501,E",
            "47°22'N 8°32'E",
            "N 47,376887 E 8,541694",
        ]
        cues = enumerate([*places, "It is 20.5 km, at 30°C"])
        Path("in.srt").write_text(
            "".join(f"{i + 1}\n00:00:0{i},000 --> 00:00:0{i},900\n{cue}\n\n" for i, cue in cues)
        )
        ffmpeg(
            "-f",
            "lavfi",
            "-i",
            "color=s=64x48:r=1:d=6",
            "-i",
            "in.srt",
            "-c:s",
            "mov_text",
            "in.mp4",
        )
        for graph, target, kept in (
            (GRAPH, "a.mp4", []),
            (GRAPH, "b.mkv", []),
            (COPY, "c.mp4", places),
        ):
            result = self.weft("run", graph, "--input=in.mp4", "--output", target)
            shown = ffmpeg("-i", target, "-f", "srt", "-").decode()
            self.assertEqual([place for place in places if place in shown], kept)
            self.assertRegex(shown, r"05,000 --> 00:00:05,900\s+(<.*>)?It is 20.5 km")
            self.assertEqual("may give a location" in result.stderr, not kept)


if __name__ == "__main__":
    unittest.main()
