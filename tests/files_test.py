"""Files as other programs write and read them."""

import itertools
import json
import os
import signal
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from weft_testing import (
    COPY,
    COPY_TEXT,
    CORNERS,
    IMAGENET,
    PHOTO,
    SHORT_VIDEO,
    WeftTestCase,
    decode,
    distance,
    exact_frames,
    ffmpeg,
    noise,
    read_events,
    timing,
    write_events,
)


class FilesTest(WeftTestCase):
    def test_names_as_people_give_them(self):
        np.save("in.npy", CORNERS)
        Path("Mön dossier 5%d").mkdir()
        for stem in "IMG_1", "Mön dossier 5%d/été 100% %s", "a%20b, 'c' [d]; $e", "./-x":
            for extension in "NPY", "PNG", "JPG", "MP4", "Mov":
                with self.subTest(name := f"{stem}.{extension}"):
                    self.copy("in.npy", name)
                    self.assertTrue(Path(name).is_file())
                    self.assertLess(distance(self.read(name), CORNERS), 4)

    def test_text_as_windows_saves_it(self):
        events = [{"t": 1, "string": "é"}, {"t": 2, "string": "a\r\nb"}]
        lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
        graph = "# Café\n" + COPY_TEXT
        files = ["Mon graphe é%.PBTXT", "--input", "IN é%.JSONL", "--output", "OUT.JSONL"]
        for style in itertools.product(["utf-8", "utf-8-sig"], ["strict"], ["\n", "\r\n"]):
            with self.subTest(style):
                Path(files[2]).write_text(lines, *style)
                Path(files[0]).write_text(graph, *style)
                self.weft("run", *files)
                self.assertEqual(read_events("OUT.JSONL"), events)
                Path(files[0]).write_text(graph + "nod {}\n", *style)
                self.assert_fails("INVALID_ARGUMENT: Mon graphe é%.PBTXT:5:.*nod", *files)

    def test_names_stay_text_in_json(self):
        name = 'a "b" \\ </c> é\n'
        node = f"node {{ name: {json.dumps(name, ensure_ascii=False)}"
        Path("named.pbtxt").write_text(COPY_TEXT.replace("node {", node))
        write_events("in.jsonl", [{"t": 1, "int": 1}])
        reports = ["--stats-file", "stats.json", "--trace", "trace.json"]
        self.weft("run", "named.pbtxt", "--input", "in.jsonl", *reports)
        for report in "stats.json", "trace.json":
            self.assertIn(json.dumps(name), json.dumps(json.loads(Path(report).read_text())))

    def test_npy_of_every_type_order_and_version(self):
        types = ["b1", "S1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
        shapes = [(2, 3, 4), (5, 7), (3,), (), (2, 0, 3), (1, 2, 1, 2, 1, 2, 1, 2)]
        arrays = [(noise(*shapes[0]) % 9).astype(code) for code in types]
        arrays += [noise(*shape, dtype=np.int32) for shape in shapes]
        forms = itertools.cycle([("<", "C", 1), (">", "F", 2), ("<", "F", 3), (">", "C", 1)])
        cases = [(array, next(forms)) for array in arrays for _ in range(4)]
        for index, (array, (endian, order, version)) in enumerate(cases):
            stored = array.astype(array.dtype.newbyteorder(endian), order=order)
            with open(f"in_{index}.npy", "wb") as file:
                np.lib.format.write_array(file, stored, (version, 0))
        self.copy("in_%d.npy", "out_%d.npy")
        for index, (array, _) in enumerate(cases):
            self.assert_same(np.load(f"out_{index}.npy"), array)

    def test_imagenet_graph_takes_grey_with_alpha(self):
        grey = Image.fromarray(noise(5, 7, 2))
        for name, picture in ("grey", grey), ("rgb", grey.convert("RGB")):
            picture.save("in.png")
            self.weft("run", IMAGENET, "--input", "in.png", "--output", f"{name}.npy")
        self.assert_same(np.load("grey.npy"), np.load("rgb.npy"))

    def test_video_to_pictures_and_back(self):
        self.copy(SHORT_VIDEO, "frame_%04d.png")
        frames = [np.array(Image.open(path)) for path in sorted(Path().glob("frame_*"))]
        np.testing.assert_allclose(np.stack(frames), exact_frames(SHORT_VIDEO), atol=0.6)
        self.copy("frame_%04d.png", "out.mp4")
        self.assertEqual(timing("out.mp4"), ([round(i / 30, 6) for i in range(36)], "1.200000"))

    def test_a_sequence_may_start_at_any_number(self):
        for number in range(1001, 1004):
            Image.new("L", (2, 2), number - 1000).save(f"shot_{number}.png")
        self.copy("shot_%04d.png", "out_%d.npy")
        self.assertEqual([np.load(f"out_{i}.npy").max() for i in range(3)], [1, 2, 3])

    def test_a_shorter_sequence_spares_the_rest_of_a_longer_one(self):
        for number in 0, 1, 2:
            Path(f"out_{number}.png").write_text("old")
        self.assertIn("2 older file(s)", self.copy(PHOTO, "out_%d.png").stderr)
        self.assertEqual(
            [Path(f"out_{i}.png").read_bytes() == b"old" for i in (0, 1, 2)], [0, 1, 1]
        )

    def test_files_from_pipes(self):
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "a.mkv")
        write_events("a.jsonl", [{"t": t, "int": t} for t in range(9000)])
        for source, target in ("a.mkv", "out.mp4"), ("a.jsonl", "out.jsonl"), (PHOTO, "out.npy"):
            self.copy(source, target)
            expected = Path(target).read_bytes()
            os.mkfifo(pipe := Path("pipe" + Path(source).suffix))
            process = self.start(COPY, "--input", pipe, "--output", target)
            pipe.write_bytes(Path(source).read_bytes())
            self.assertEqual(process.wait(timeout=200), 0)
            self.assertEqual(Path(target).read_bytes(), expected)

    def test_ctrl_c_on_an_idle_pipe(self):
        os.mkfifo("in.jsonl")
        process = self.start(COPY, "--input", "in.jsonl", "--output", "out.jsonl")
        with open("in.jsonl", "w") as pipe:
            # More than a pipe holds, so the packet has been read once this returns.
            print('{"t": 1, "int": 1}', " " * 2**21, sep="\n", end="", file=pipe, flush=True)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(timeout=60), 0)
        self.assertEqual(read_events("out.jsonl"), [{"t": 1, "int": 1}])

    def test_a_full_disk_is_an_error(self):
        write_events("a.jsonl", [{"t": 1, "int": 1}])
        for extension in "jsonl", "npy", "png", "jpg", "mp4", "mkv":
            Path(name := f"full.{extension}").symlink_to("/dev/full")
            files = ["--input", "a.jsonl" if extension == "jsonl" else PHOTO, "--output", name]
            self.assert_fails(f"RESOURCE_EXHAUSTED: .*{name}: No space left", COPY, *files)

    def test_cut_files(self):
        Image.open(PHOTO).save("a.png")
        Image.open(PHOTO).save("a.jpg")
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "-movflags", "faststart", "index_first.mp4")
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "-movflags", "empty_moov", "fragments.mp4")
        for name in "index_last.mp4", "a.mkv", "a.avi", "a.flv", "a.gif", "a.webp":
            ffmpeg("-i", SHORT_VIDEO, "-ar", 44100, name)
        for path in [path for path in Path().iterdir() if path.name != COPY]:
            whole = path.read_bytes()
            for part in 0.3, 0.9:
                with self.subTest(path.name, part=part):
                    path.write_bytes(whole[: int(len(whole) * part)])
                    self.assert_refused(path, f"DATA_LOSS: {path}: .*cut short")

    def test_damaged_files(self):
        for source in PHOTO, SHORT_VIDEO:
            data = bytearray(source.read_bytes())
            data[30000:31000] = noise(1000).tobytes()
            Path(source.name).write_bytes(data)
            self.assert_refused(source.name, f"DATA_LOSS: {source.name}: .*damaged")

    def test_wrong_and_missing_files(self):
        for name in "a.png", "a.jpg", "a.mp4", "a.npy":
            self.assert_refused(name, f"NOT_FOUND: {name}: No such file")
            for text in "", "These are words.\n":
                Path(name).write_text(text)
                self.assert_refused(name, f"INVALID_ARGUMENT: {name}: not a")
        ffmpeg("-i", SHORT_VIDEO, "-vn", "-c", "copy", "sound.mp4")
        self.assert_refused("sound.mp4", "INVALID_ARGUMENT: sound.mp4: .*no video")

    def test_a_path_is_one_local_file(self):
        Path("real.mp4").write_bytes(SHORT_VIDEO.read_bytes())
        for name in "file:real.mp4", "concat:real.mp4":
            self.assert_refused(name, "NOT_FOUND")
        self.assert_refused(
            f"file://{Path.cwd()}/real.mp4", "INVALID_ARGUMENT: .*must start with rtsp"
        )
        self.copy(PHOTO, "file:real.mp4")
        self.assertEqual([len(decode(name)) for name in ("./file:real.mp4", "real.mp4")], [1, 36])

    def test_playlists_are_not_followed(self):
        ffmpeg("-i", SHORT_VIDEO, "-an", "-c", "copy", "list.m3u8")
        Path("list.ffconcat").write_text("ffconcat version 1.0\nfile list0.ts\n")
        for playlist in "list.m3u8", "list.ffconcat":
            self.assertEqual(len(decode(playlist)), 36)
            self.assert_refused(playlist, f"INVALID_ARGUMENT: {playlist}: .*must end in")
            for name in "list.mp4", "list.ts", "list.png":
                Path(name).write_text(Path(playlist).read_text())
                self.assert_refused(name, f"INVALID_ARGUMENT: {name}: not a")


if __name__ == "__main__":
    unittest.main()
