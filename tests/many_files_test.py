"""`weft run` on folders and globs, and the tables that it writes."""

import csv
import os
import shutil
import signal
import time
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import photo
from weft_testing import (
    COPY,
    CORNERS,
    LONG_VIDEO,
    MODELS,
    ROOT,
    SHORT_VIDEO,
    WeftTestCase,
    decode,
    distance,
    encode,
    read_events,
    sound,
    write_events,
)

FACES = MODELS / "mediapipe/modules/face_detection/face_detection_short_range.tflite"
MESH = ROOT / "graphs/face_mesh.pbtxt"


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def save(path, pixels=CORNERS, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(pixels)).save(path, **options)


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())


class ManyFilesTest(WeftTestCase):
    def test_a_glob_over_several_places_writes_only_within_the_output_folder(self):
        for name in "one/a.png", "two/a.png":
            save(name)
        os.mkdir("here")
        self.weft(
            "run",
            Path(COPY).resolve(),
            "--input={../one,../two}/*.png",
            "--output=out/",
            cwd="here",
        )
        self.assertEqual(files_in("here"), ["out/one/a.png", "out/two/a.png"])

    def test_a_table_is_utf8_whatever_the_names_and_files_without_rows_are_counted(self):
        save(os.fsdecode(b"in/caf\xe9.png"), photo("astronaut"))
        save("in/blank.png")
        result = self.weft("run", FACES, "--input=in", "--output=detections=faces.csv")
        self.assertEqual([row[0] for row in rows_of("faces.csv")], ["file", r"caf\xe9.png"])
        self.assertIn("0 failed; 1 gave no rows", result.stdout)

    def test_the_rows_are_those_of_single_runs_in_order_of_name(self):
        person = photo("astronaut").crop((100, 0, 356, 256))
        names = ["a.mp4", "b.png", "c.png", "d.jpg", "e.webp"]
        save("in/b.png", person.rotate(3))  # A tracker would follow the face into the next.
        save("in/c.png", person.rotate(6))
        save("in/d.jpg", photo("coffee"))
        save("in/e.webp", person.resize((300, 330)))
        encode(np.stack([person] * 3), "in/a.mp4")
        for graph, stream in (MESH, "landmarks"), (FACES, "detections"):
            expected = []
            for name in names:
                self.weft(
                    "run", graph, f"--input=in/{name}", f"--output={stream}=1.csv", "--gpu=none"
                )
                header, *rows = rows_of("1.csv")
                expected += rows
            self.assertEqual({row[0] for row in expected}, set(names) - {"d.jpg"})
            for threads in 1, 3:
                flags = f"--output={stream}=all.csv", f"--threads={threads}", "--gpu=none"
                self.weft("run", graph, "--input=in", *flags)
                self.assertEqual(rows_of("all.csv"), [header, *expected])

    def test_names_stay_text(self):
        names = [" +1.png", '"q", é.png', "=SUM(A1).png", "@a;b.png", "a\nb.png"]
        for name in names:
            save(f"in/{name}", photo("astronaut").crop((150, 50, 300, 200)))
        self.weft(
            "run", FACES, "--input=in/", "--output=detections=a.csv", "--output=detections=a.jsonl"
        )
        safe = ["' +1.png", '"q", é.png', "'=SUM(A1).png", "'@a;b.png", "a\nb.png"]
        self.assertEqual([row[0] for row in rows_of("a.csv")[1:]], safe)
        self.assertEqual([event["file"] for event in read_events("a.jsonl")], names)

    def test_each_output_has_its_inputs_name(self):
        for name in "a.png", "a.bmp", "b.tiff", "5%d.png", ".hidden.png", "below/c.png":
            save(f"in/{name}")
        save("in/moving.gif", save_all=True, append_images=[Image.fromarray(CORNERS[::-1])])
        shutil.copy(SHORT_VIDEO, "in/clip.MOV")
        Path("in/notes.txt").touch()
        result = self.weft("run", COPY, "--input=in", "--output=out/")
        pictures = ["5%d.png", "a.bmp.png", "a.png", "b.png"]
        self.assertEqual(files_in("out"), [*pictures, "clip.MOV", "moving.mp4"])
        for name in pictures:
            self.assert_same(np.array(Image.open(f"out/{name}")), CORNERS)
        self.assertLess(distance(decode("out/clip.MOV"), decode(SHORT_VIDEO)), 4)
        self.assertEqual(sound("out/clip.MOV"), sound(SHORT_VIDEO))
        self.assertIn("6 of 6 done, 0 failed; passed over 1 ", result.stdout)
        self.assertIn("1 subfolder", result.stderr)

    def test_a_glob_keeps_the_folders_below_its_first_wildcard(self):
        for name in "x/1.png", "y/1.png", "y/2.jpg", "y/.3.png", ".z/1.png", "4.png":
            save(f"in/{name}")
        self.weft("run", COPY, "--input=in/*/*.png", "--output=out/")
        self.assertEqual(files_in("out"), ["x/1.png", "y/1.png"])

    def test_a_bad_file_is_named_and_leaves_nothing(self):
        for name in "a.png", "d.png":
            save(f"in/{name}")
        Path("in/b\x1b.png").write_bytes(Path("in/a.png").read_bytes()[:99])
        encode(decode(SHORT_VIDEO), "in/c.mkv")
        os.truncate("in/c.mkv", Path("in/c.mkv").stat().st_size * 9 // 10)
        flags = "--output=out/", "--output=mask=masks/", "--output=coverage=sums.csv", "--gpu=none"
        graph = ROOT / "graphs/background_blur.pbtxt"
        result = self.weft("run", graph, "--input=in", *flags, "--threads=1", status=1)
        self.assertRegex(result.stderr, r"DATA_LOSS: in/b\\x1b.png.*\n.*DATA_LOSS: in/c.mkv")
        self.assertIn("2 of 4 done, 2 failed\nFailed: b\\x1b.png\nFailed: c.mkv\n", result.stdout)
        self.assertEqual(
            [sorted(os.listdir(f)) for f in ("out", "masks")], [["a.png", "d.png"]] * 2
        )
        self.assertEqual([row[0] for row in rows_of("sums.csv")], ["file", "a.png", "d.png"])

    def test_a_mistake_in_the_command_changes_no_file(self):
        save("in/a.png")
        os.symlink("in", "link")
        Path("bad/a.png").parent.mkdir()
        Path("bad/a.png").touch()
        Path("kept.csv").write_text("precious")
        missing = "--set=detector.model_path=absent.tflite"
        for error, *arguments in [
            ("INVALID_ARGUMENT: .*would overwrite inputs", COPY, "--input=in", "--output=link/"),
            ("INVALID_ARGUMENT: .*would overwrite inputs", COPY, "--input=*/*", "--output=in/"),
            ("INVALID_ARGUMENT: a.mp4: with many files", COPY, "--input=in", "--output=a.mp4"),
            ("INVALID_ARGUMENT: .*--stats", COPY, "--input=in", "--stats"),
            ("NOT_FOUND: .*no file matches", COPY, "--input=in/*.jpg", "--output=out/"),
            ("NOT_FOUND: absent/: No such file", COPY, "--input=absent/", "--output=a.csv"),
            ("NOT_FOUND: .*no picture or video.*glob", COPY, "--input=.", "--output=out/"),
            ("NOT_FOUND: (?!in/).*absent.tflite", MESH, "--input=in", "--output=out/", missing),
            (".*bad/a.png", FACES, "--input=bad", "--output=detections=kept.csv"),
        ]:
            with self.subTest(error):
                self.assert_fails(error, *arguments)

    def test_ctrl_c_keeps_the_files_that_are_done(self):
        save("in/a.png")
        for name in "b.webm", "c.webm":
            os.symlink(LONG_VIDEO, f"in/{name}")
        process = self.start(COPY, "--input=in", "--output=out/", "--threads=1")
        while not list(Path().glob("out/.weft-*/b.webm")):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        self.assertIn(b"1 of 3 done, 0 failed", process.communicate()[0])
        self.assertEqual((process.returncode, os.listdir("out")), (130, ["a.png"]))


class CsvTest(WeftTestCase):
    def table(self, *events):
        write_events("in.jsonl", [{"t": t} | event for t, event in enumerate(events)])
        self.copy("in.jsonl", "out.csv")
        return Path("out.csv").read_text().replace("in.jsonl", "F").splitlines()

    def test_landmarks(self):
        points = [{"x": 0.1, "y": -0.25, "z": 1e-7}, {"x": 1, "visibility": 0}]
        lists = {"type": "mediapipe.NormalizedLandmarkList"}
        table = self.table(lists | {"protos": []}, lists | {"protos": [{}, {"landmark": points}]})
        header = "file,t,subject,index,x,y,z,visibility"
        self.assertEqual(table, [header, "F,1,1,0,0.1,-0.25,1e-07,", "F,1,1,1,1,0,0,0"])

    def test_detections_and_classes(self):
        place = {"relative_bounding_box": {"xmin": 0.5, "ymin": 0.25, "width": 1, "height": 2}}
        found = [
            {"label": ["a", "-b,"], "score": [0.25, 0.5], "location_data": place},
            {"label_id": [7]},
        ]
        self.assertEqual(
            self.table({"type": "mediapipe.Detection", "protos": found}),
            [
                "file,t,subject,label,score,xmin,ymin,width,height",
                'F,0,0,"\'-b,",0.5,0.5,0.25,1,2',
                "F,0,1,7,,0,0,0,0",
            ],
        )
        classes = {"classification": [{"index": 3, "label": "cat", "score": 0.75}]}
        self.assertEqual(
            self.table({"type": "mediapipe.ClassificationList", "proto": classes}),
            ["file,t,subject,index,label,score", "F,0,0,3,cat,0.75"],
        )

    def test_values(self):
        table = self.table({"floats": [-1, 2.5]}, {"string": "=1"}, {"bool": True})
        self.assertEqual(
            table, ["file,t,index,value", "F,0,0,-1", "F,0,1,2.5", "F,1,0,'=1", "F,2,0,true"]
        )

    def test_what_has_no_rows_is_refused(self):
        save("in.png")
        self.assert_fails(".*out.csv: .*cannot hold", COPY, "--input=in.png", "--output=out.csv")
        write_events(
            "in.jsonl", [{"t": 0, "int": 1}, {"t": 1, "type": "mediapipe.Detection", "protos": []}]
        )
        self.assert_fails(".*different columns", COPY, "--input=in.jsonl", "--output=out.csv")


if __name__ == "__main__":
    unittest.main()
