"""The examples in README.md and docs/*.md are true. A block's language says how it is checked.

cpp, c, java, proto, cmake, starlark
    It is quoted from a file that a test compiles and runs: see QUOTED in BUILD. Indentation and
    blank lines are ignored, and a line `// ...` or `# ...` skips any number of lines.
pbtxt
    It passes `weft check`, or is quoted as above. Nodes alone are given the graph inputs that they
    lack. Ops alone, in a block or in a table, are given a RasterCalculator.
python
    It runs, after the page's earlier Python blocks. Code for Ray is only parsed.
sh
    The commands that start with `weft` or `./dev run` succeed.
console
    Each command, after a `$`, prints the lines below it. `...` stands for any text, and spacing and
    times may differ. It succeeds, unless those lines are an error of weft's. Warnings are ignored.
text, json, kotlin
    It is not checked.

A page's blocks are taken in order, in a folder of its own with graphs/, photo.jpg, clip.mp4 and
hand_landmarker.task. A block is saved there if the sentence before it ends with a file name and a
colon: `a.pbtxt`:
"""

import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

from pages import blocks, pages, prose
from PIL import Image

ROOT = Path.cwd()
CLIP = Path(os.environ["XDG_CACHE_HOME"], "weft/clips/realshort.mp4")
MODELS = Path(os.environ["XDG_CACHE_HOME"], "weft/models/mediapipe/modules")
QUOTED_FOLDERS = ["docs/examples", "examples", "compat", "bindings/c", "bindings/java"]

RASTER_NODE = """node {
  calculator: "RasterCalculator" input_stream: "in" output_stream: "out"
  node_options { [type.googleapis.com/weft.RasterCalculatorOptions] { %s
} } }"""


def lines(text):
    return "".join(line.strip() + "\n" for line in text.splitlines() if line.strip())


def is_quoted(text):
    parts = re.split(r"(?m)^(?://|#) \.\.\.\n", lines(text))
    pattern = re.compile("^" + "(?:.*\n)*?".join(map(re.escape, parts)), re.MULTILINE)
    files = [file for folder in QUOTED_FOLDERS for file in (ROOT / folder).rglob("*")]
    return any(pattern.search(lines(file.read_text())) for file in files if file.is_file())


def whole_graph(text):
    if re.search(r"(?m)^op \{", text):
        text = RASTER_NODE % text
    if re.search(r"(?m)^input_stream:", text):
        return text
    read, written = (
        set(re.findall(rf'{port}_stream: "(?:\w+:)*(\w+)"', text)) for port in ("input", "output")
    )
    return text + "".join(f'\ninput_stream: "{stream}"' for stream in read - written)


def steady(output):
    return " ".join(re.sub(r"\b[\d.]+ (us|ms|s)\b", "TIME", output).split())


def shell(command):
    command = re.sub(r"^\./dev run", "weft run", command)
    path = f"{ROOT / 'tools'}:{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )


class BlocksTest(unittest.TestCase):
    def enter_new_folder(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, ROOT)
        shutil.copytree(ROOT / "graphs", "graphs")
        shutil.copy(CLIP, "clip.mp4")
        Image.open("graphs/photos/coffee.png").save("photo.jpg")
        with zipfile.ZipFile("hand_landmarker.task", "w") as bundle:
            bundle.write(
                MODELS / "palm_detection/palm_detection_lite.tflite", "hand_detector.tflite"
            )
            bundle.write(
                MODELS / "hand_landmark/hand_landmark_lite.tflite", "hand_landmarks_detector.tflite"
            )
        self.python_so_far = ""

    def check_python(self, text):
        program = self.python_so_far + text
        if "import ray" in program:
            ast.parse(text)
        else:
            Path("example.py").write_text(program)
            self.run_command(f"PYTHONPATH={ROOT}/bindings/python {sys.executable} -B example.py")
        self.python_so_far = program

    def run_command(self, command, status=0):
        result = shell(command)
        self.assertEqual(result.returncode, status, f"{command}\n{result.stderr}")
        return result

    def check_graph(self, text):
        with tempfile.NamedTemporaryFile("w", suffix=".pbtxt") as file:
            print(whole_graph(text), file=file, flush=True)
            result = self.run_command(f"weft check {file.name} --graph-path .")
        self.assertEqual(result.stderr, "")

    def check_session(self, text):
        before, *steps = re.split(r"(?m)^\$ ", text)
        self.assertEqual(before, "", "output without a command")
        for step in steps:
            command, _, shown = step.partition("\n")
            shows_error = re.match(r"weft: [A-Z_]+:", shown)
            result = self.run_command(command, status=1 if shows_error else 0)
            # A busy machine may add warnings of a stall.
            output = result.stderr if shows_error else result.stdout
            pattern = ".*".join(re.escape(part.strip()) for part in steady(shown).split("..."))
            self.assertRegex(steady(output), f"{'' if shows_error else '^'}{pattern}$", command)

    def check(self, block):
        if block.file_name:
            Path(block.file_name).write_text(block.text)
        joined = block.text.replace("\\\n", "")
        match block.language:
            case "cpp" | "c" | "java" | "proto" | "cmake" | "starlark":
                self.assertTrue(is_quoted(block.text), f"no tested file has:\n{block.text}")
            case "pbtxt":
                if not is_quoted(block.text):
                    self.check_graph(block.text)
            case "python":
                self.check_python(block.text)
            case "sh":
                for command in re.findall(r"(?m)^(?:weft|\./dev run) .*", joined):
                    self.run_command(command)
            case "console":
                self.check_session(joined)
            case _:
                self.assertIn(block.language, ["text", "json", "kotlin"], "unknown language")

    def test_pages(self):
        for page in pages(ROOT):
            self.enter_new_folder()
            text = page.read_text()
            for block in blocks(text):
                with self.subTest(f"{page.name}:{block.line}"):
                    self.check(block)
            for ops in re.findall(r"\| `(op \{.*\})` \|", prose(text)):
                with self.subTest(f"{page.name}: {ops}"):
                    self.check_graph(ops)

    def test_one_wrong_word_fails_an_example(self):
        self.enter_new_folder()
        start, end = "class ScaleCalculator : public weft::Node {", "return absl::OkStatus();"
        node = 'node { calculator: "MergeCalculator" input_stream: "a" output_stream: "b" }'
        for language, text, right, wrong in [
            ("cpp", start, "Node {", "Node"),
            ("cpp", f"{start}\n// ...\n{end}", "// ...", ""),
            ("cpp", f"{start}\n// ...\n{end}", "Ok", "Good"),
            ("pbtxt", node, "Merge", "Marge"),
            ("pbtxt", f'input_stream: "a"\n{node}', '"a"\n', '"c"\n'),
            ("pbtxt", f'output_stream: "b"\n{node}', '"b"\n', '"c"\n'),
            ("pbtxt", "op { transpose { perm: [1, 0] } }", "0", "1"),
            ("python", 'import weft\nweft.Graph("blur")', "blur", "blurb"),
            ("sh", "weft check \\\n  graphs/blur.pbtxt", "blur", "blurb"),
            ("sh", "./dev run graphs/mosaic.pbtxt --input photo.jpg --gpu none", "jpg", "png"),
            ("console", "$ weft check graphs/blur.pbtxt\n... valid, 4 nodes", "4", "5"),
            ("console", "$ weft check gone.pbtxt\nweft: NOT_FOUND: ...", "weft: NOT_FOUND:", ""),
            ("text", "Anything.", "```text", "```"),
        ]:
            page = f"```{language}\n{text}\n```\n"
            with self.subTest(page):
                self.check(*blocks(page))
                with self.assertRaises(AssertionError):
                    self.check(*blocks(page.replace(right, wrong)))


if __name__ == "__main__":
    unittest.main()
