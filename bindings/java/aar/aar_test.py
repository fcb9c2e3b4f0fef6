"""The archive that weft_aar made for this machine, and the programs that make it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

import choose
import numpy as np
from PIL import Image

HERE = Path("bindings/java/aar")
LIBRARY = "jni/host-only/libweft_jni.so"
ANDROID = "{http://schemas.android.com/apk/res/android}"
SIGNAL_CHAINING = "/usr/lib/jvm/default-java/lib/libjsig.so"
DOWNLOADS = Path(os.environ["WEFT_DOWNLOADS"])
FACE_DETECTOR = (
    DOWNLOADS / "models/mediapipe/modules/face_detection/face_detection_short_range.tflite"
)


def run(*command, status=0, **kwargs):
    result = subprocess.run(command, capture_output=True, text=True, **kwargs)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def unpack(self, file):
        with zipfile.ZipFile(file) as archive:
            archive.extractall(self.folder)
            return archive.namelist()


class ArchiveTest(Case):
    """For any machine."""

    def setUp(self):
        super().setUp()
        self.names = self.unpack(HERE / "host.aar")
        self.library = self.folder / LIBRARY

    def test_layout(self):
        licenses = {name for name in self.names if name.startswith("licenses/")}
        self.assertLessEqual(
            {"licenses/abseil.txt", "licenses/protobuf.txt", "licenses/weft/LICENSE"}, licenses
        )
        self.assertCountEqual(
            set(self.names) - licenses,
            ["AndroidManifest.xml", "R.txt", "classes.jar", "proguard.txt", LIBRARY]
            + ["assets/blur.pbtxt", "assets/mosaic.pbtxt"],
        )
        with zipfile.ZipFile(self.folder / "classes.jar") as jar:
            java_8 = 52
            self.assertEqual(jar.read("weft/runtime/Native.class")[7], java_8)
        self.assertIn(
            "-keep class weft.runtime.Native ", (self.folder / "proguard.txt").read_text()
        )

    def test_manifest(self):
        manifest = ElementTree.parse(self.folder / "AndroidManifest.xml")
        self.assertEqual(manifest.find("uses-sdk").get(ANDROID + "minSdkVersion"), "28")
        self.assertEqual(
            manifest.find("application/uses-native-library").attrib,
            {ANDROID + "name": "libOpenCL.so", ANDROID + "required": "false"},
        )

    def test_segments_are_aligned_for_16_kb_pages(self):
        loads = re.findall(r"LOAD +(\w+) (\w+) .* (\w+)\n", run("readelf", "-lW", self.library))
        self.assertGreater(len(loads), 1)
        for offset, address, alignment in loads:
            self.assertEqual(int(alignment, 16), 16384)
            self.assertEqual((int(address, 16) - int(offset, 16)) % 16384, 0)

    def test_exports_only_jni(self):
        symbols = run("readelf", "--dyn-syms", "-W", self.library)
        exported = re.findall(r"(?:GLOBAL|WEAK|UNIQUE) +DEFAULT +\d+ (.*)", symbols)
        self.assertEqual(exported, ["JNI_OnLoad"])

    def test_needs_no_opencl_ffmpeg_or_sdl(self):
        needed = re.findall(r"\(NEEDED\).*\[lib(.*)\]", run("readelf", "-d", self.library))
        self.assertIn("EGL.so.1", needed)
        self.assertEqual([n for n in needed if re.match("OpenCL|av|sws|SDL|freetype", n)], [])

    def test_is_stripped_and_at_most_5_mb(self):
        print(f"{self.library.stat().st_size:,} bytes")
        self.assertLessEqual(self.library.stat().st_size, 5_000_000)
        self.assertNotIn(".symtab", run("readelf", "-SW", self.library))


class RunTest(Case):
    """For the machine that Java runs on."""

    def run_app(self, main, *arguments, status=0, **environment):
        return run(
            *["java", "-Xcheck:jni", f"-Djava.library.path={(self.folder / LIBRARY).parent}"],
            *["-cp", f"{self.folder}/classes.jar:bindings/java/tests/tests.jar"],
            *[f"weft.tests.{main}", self.folder / "assets", *arguments],
            status=status,
            env=os.environ
            | {"XDG_CACHE_HOME": str(self.folder), "LD_PRELOAD": SIGNAL_CHAINING}
            | environment,
        )

    def run_asset(self, graph, picture, **options):
        image = Image.open(f"graphs/photos/{picture}.png").convert("RGBA")
        (self.folder / "in.rgba").write_bytes(image.tobytes())
        size = map(str, image.size)
        return self.run_app("RunAsset", graph, self.folder / "in.rgba", *size, **options)

    def test_runs_a_task_from_an_asset(self):
        names = self.unpack(HERE / "host_tasks.aar")
        self.assertLessEqual({"assets/CREDITS.md", "jni/host-only/libLiteRt.so"}, set(names))
        print(f"{(self.folder / LIBRARY).stat().st_size:,} bytes with the tasks")
        shutil.copy(FACE_DETECTOR, self.folder / "assets")
        engines = str(DOWNLOADS / "engines")
        faces = self.run_app("RunTask", FACE_DETECTOR.name, WEFT_ENGINE_DIR=engines)
        self.assertEqual(faces.splitlines()[0], "1")

    def test_has_no_tasks_unless_it_asks_for_them(self):
        self.unpack(HERE / "host.aar")
        self.assertFalse(b"HandLandmarkerOptions" in (self.folder / LIBRARY).read_bytes())
        error = self.run_app("RunTask", "any.tflite", status=1)
        self.assertIn("UNIMPLEMENTED: this libweft_jni.so has no tasks", error)

    def test_runs_its_graph_with_and_without_drivers(self):
        self.unpack(HERE / "host.aar")
        half = np.array(Image.open("graphs/photos/chelsea.png").convert("RGBA"))[::2, ::2]
        mosaic = np.pad(half, [(128, 128), (192, 192), (0, 0)], "reflect")
        expected = f"{list(mosaic.shape)} {zlib.crc32(mosaic.tobytes())}\n"
        no_drivers = {"OCL_ICD_VENDORS": "/none", "__EGL_VENDOR_LIBRARY_DIRS": "/none"}
        for environment in [{}, no_drivers]:
            self.assertEqual(self.run_asset("mosaic.pbtxt", "chelsea", **environment), expected)

    def test_has_only_the_calculators_of_its_graphs(self):
        self.unpack(HERE / "host.aar")
        shutil.copy("graphs/edge_detection.pbtxt", self.folder / "assets")
        error = self.run_asset("edge_detection.pbtxt", "chelsea", status=1)
        self.assertRegex(error, "(?s)NOT_FOUND.*LuminanceCalculator")
        self.assertNotIn('"RasterCalculator"', error)

    def test_has_the_modules_and_chooses_the_calculators_inside_them(self):
        self.unpack(HERE / "host.aar")
        shutil.copy("graphs/face_mesh.pbtxt", self.folder / "assets")
        error = self.run_asset("face_mesh.pbtxt", "chelsea", status=1)
        self.assertRegex(error, "modules/face_detector.pbtxt.*SsdAnchorsCalculator")
        chosen = self.sources_for("graphs/face_mesh.pbtxt")
        self.assertIn("calculators/detection/ssd_anchors_calculator.cc", chosen)

    def sources_for(self, graph):
        run(HERE / "host.inventory", self.folder / "inventory.txt", graph)
        return choose.source_files((self.folder / "inventory.txt").read_text())

    def test_chooses_rewrites_and_subgraphs_with_their_calculators(self):
        (self.folder / "g.pbtxt").write_text("""input_stream: "in" node {
            calculator: "SwitchContainer" input_stream: "in" output_stream: "out"
            options { [mediapipe.SwitchContainerOptions.ext] {
                contained_node { calculator: "PassThroughCalculator" }
            } }
        }""")
        names = ["switch_container", "switch_calculators", "pass_through_calculator"]
        self.assertEqual(
            self.sources_for(self.folder / "g.pbtxt"), {f"calculators/core/{n}.cc" for n in names}
        )
        rewrite = "calculators/tensor/raster/fuse_nodes.cc"
        self.assertIn(rewrite, self.sources_for("graphs/mosaic.pbtxt"))

    def pack(self, graph, abi, library, *more, status=0):
        inventory = self.folder / "inventory.txt"
        run(HERE / "host.inventory", inventory, f"graphs/{graph}")
        return run(
            *[HERE / "pack.py", "--inventory", inventory, "--output", self.folder / "out.aar"],
            *["--library", abi, library, "--file", f"assets/{graph}", f"graphs/{graph}"],
            *["--file", "classes.jar", "bindings/java/weft.jar", *more],
            status=status,
        )

    def engine_archive(self, abi):
        with zipfile.ZipFile(self.folder / "litert.aar", "w") as archive:
            archive.write(DOWNLOADS / "engines/libLiteRt.so", f"jni/{abi}/libLiteRt.so")
            archive.writestr("LICENSE", "terms")
        return f"--engine={archive.filename}"

    def test_a_model_its_engine_and_a_font_are_packed_and_found(self):
        files = [*DOWNLOADS.glob("models/**/*.tflite"), *Path("..").glob("weft_font/*/*")]
        library = "bindings/java/libweft_jni.so"
        more = [self.engine_archive("host-only"), *(f"--resource={file}" for file in files)]
        self.assertEqual(self.pack("face_detection.pbtxt", "host-only", library, *more), "")
        self.assertCountEqual(
            self.unpack(self.folder / "out.aar"),
            ["R.txt", "classes.jar", LIBRARY, "jni/host-only/libLiteRt.so"]
            + [
                "licenses/libLiteRt/LICENSE",
                "assets/face_detection.pbtxt",
                "assets/fonts/DejaVuSans.ttf",
            ]
            + ["assets/mediapipe/modules/face_detection/face_detection_short_range.tflite"],
        )
        engines = str((self.folder / LIBRARY).parent)
        marked = self.run_asset("face_detection.pbtxt", "astronaut", WEFT_ENGINE_DIR=engines)
        self.assertIn("[512, 512, 4]", marked)
        self.assertNotIn(str(zlib.crc32((self.folder / "in.rgba").read_bytes())), marked)

    def test_what_android_cannot_load_is_refused(self):
        self.unpack(HERE / "host.aar")
        (self.folder / "empty.c").touch()
        for page in [4096, 16384]:
            flags = ["-shared", "-nostdlib", f"-Wl,-z,max-page-size={page}"]
            run("gcc", *flags, "-o", self.folder / f"{page}.so", self.folder / "empty.c")
        abi, other = "x86_64", "arm64-v8a"
        if os.uname().machine == "aarch64":
            abi, other = other, abi
        self.pack("mosaic.pbtxt", abi, self.folder / "16384.so")
        for graph, folder, library, more, error in [
            ("mosaic.pbtxt", abi, LIBRARY, [], "built for Linux"),
            ("mosaic.pbtxt", abi, "4096.so", [], "not aligned"),
            ("mosaic.pbtxt", other, "16384.so", [], "no library for " + other),
            ("background_blur.pbtxt", abi, "16384.so", [], "com.google.ai.edge.litert"),
            ("background_blur.pbtxt", abi, "16384.so", [self.engine_archive(abi)], "for Linux"),
            ("image_classification.pbtxt", abi, "16384.so", [], "must supply classifier.onnx"),
        ]:
            with self.subTest(error):
                self.assertIn(
                    error, self.pack(graph, folder, self.folder / library, *more, status=1)
                )

    def test_a_faulty_graph_stops_the_build(self):
        (self.folder / "bad.pbtxt").write_text('\nnode { calculator: "RastaCalculator" }')
        error = run(
            HERE / "host.inventory", self.folder / "out", self.folder / "bad.pbtxt", status=1
        )
        self.assertRegex(error, "bad.pbtxt:2.*RasterCalculator")


if __name__ == "__main__":
    unittest.main()
