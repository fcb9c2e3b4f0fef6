"""Both readers and Simplify, against the CPU engines.

With `--write FOLDER` it only writes a model of each case there, as seeds for fuzzing.
"""

import os
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import onnx_cases
import tflite_cases

PROGRAM = Path("models/testing/compare_models").absolute()
MODELS_PER_CASE = int(os.environ.get("WEFT_MODELS_PER_CASE", "12"))
TOLERANCE = 2e-5
FORMATS = (tflite_cases.Tflite, tflite_cases.CASES), (onnx_cases.Onnx, onnx_cases.CASES)


def write_models(folder, kind, cases, count):
    """Gives each file's path, its Case, and the error to expect."""
    for name, (make, error) in cases.items():
        for i in range(1 if error else count):
            case = kind([zlib.crc32(name.encode()), i])
            outputs = make(case)
            path = Path(folder, f"{name}_{i}{kind.SUFFIX}")
            path.write_bytes(case.serialize(outputs if isinstance(outputs, list) else [outputs]))
            yield path, case, error


def compare(*arguments):
    """The columns after the first, of each line."""
    run = subprocess.run([PROGRAM, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        raise AssertionError(f"status {run.returncode} after {run.stdout[-200:]}")
    return [line.split("\t")[1:] for line in run.stdout.splitlines()]


class ReadersTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def check(self, kind, cases):
        models = list(write_models(self.folder, kind, cases, MODELS_PER_CASE))
        arguments = []
        for path, case, _ in models:
            shapes = ",".join("x".join(map(str, shape)) for shape in case.shapes)
            arguments += [f"--shapes={shapes}", path]
        for (path, case, error), columns in zip(models, compare(*arguments), strict=True):
            with self.subTest(path.name):
                self.assertEqual(columns[0], "refused" if error else "ok", columns[1])
                if error:
                    self.assertRegex(columns[1], error)
                    continue
                self.assertLess(float(columns[1]), TOLERANCE)
                counts = dict(item.split("=") for item in columns[2].split())
                counts = {name: int(counts.get(name, 0)) for name in case.counts}
                self.assertEqual(counts, case.counts, columns[2])

    def test_tflite(self):
        self.check(*FORMATS[0])

    def test_onnx(self):
        self.check(*FORMATS[1])

    def test_onnx_weights_come_only_from_the_models_folder(self):
        inner = self.folder / "model"
        (inner / "deeper").mkdir(parents=True)
        for path in self.folder / "outside", inner / "deeper/w":
            path.write_bytes(bytes(range(32)))
        (inner / "link").symlink_to(self.folder / "outside")
        os.mkfifo(inner / "pipe")
        outside = "not in its own folder"
        for location, offset, expected in (
            ("deeper/w", 8, "^ok"),
            ("deeper/w", 24, "cut short"),
            ("../outside", 0, outside),
            ("link", 0, outside),
            (str(inner / "deeper/w"), 0, outside),
            ("missing", 0, outside),
            ("pipe", 0, "not in a plain file"),
        ):
            with self.subTest(location):
                (inner / "m.onnx").write_bytes(onnx_cases.with_external_weights(location, offset))
                self.assertRegex(" ".join(compare(inner / "m.onnx")[0]), expected)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
        for kind, cases in FORMATS:
            list(write_models(sys.argv[2], kind, cases, 1))
    else:
        unittest.main()
