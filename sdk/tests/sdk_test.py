"""Uses the SDK as an outside project does: installed, moved, and with the system's tools alone."""

import ctypes
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path.cwd()
EXAMPLE = ROOT / "examples/custom_calculator"
GRAPH = EXAMPLE / "posterize.pbtxt"
RAMP_IN_THREE_LEVELS = ["0", "0", "128", "128", "255", "255"]

PORTED_OPTIONS = """package mediapipe;
import "mediapipe/framework/calculator.proto";
message AddOptions {
  extend CalculatorOptions { optional AddOptions ext = 400000001; }
  optional int32 term = 1;
}"""
PORTED_CALCULATOR = """#include "absl/log/absl_log.h"
#include "add.pb.h"
#include "mediapipe/framework/api2/node.h"
#include "mediapipe/framework/port/ret_check.h"
namespace mediapipe::api2 {
struct AddCalculator : Node {
  static constexpr Input<int> kIn{""};
  static constexpr Output<int> kOut{""};
  MEDIAPIPE_NODE_CONTRACT(kIn, kOut);
  absl::Status Process(CalculatorContext* cc) override {
    const int term = cc->Options<AddOptions>().term();
    RET_CHECK_GT(term, 0);
    ABSL_LOG(WARNING) << "adding " << term;
    kOut(cc).Send(*kIn(cc) + term);
    return absl::OkStatus();
  }
};
MEDIAPIPE_REGISTER_NODE(AddCalculator);
}"""

TASK_PROGRAM = """#include <iostream>
#include "weft/formats/wrap.h"
#include "weft/tasks/vision.h"
absl::Status CountFaces(const char* model) {
  static char pixels[512 * 512 * 3];
  std::cin.read(pixels, sizeof pixels);
  WEFT_ASSIGN_OR_RETURN(auto tensor,
                        weft::WrapHostMemory(weft::ElementType::kUInt8, {512, 512, 3}, pixels));
  WEFT_ASSIGN_OR_RETURN(auto picture, weft::Image::FromTensor(tensor));
  for (const float confidence : {0.5f, 0.99f}) {
    weft::FaceDetectorOptions options;
    options.set_min_detection_confidence(confidence);
    WEFT_ASSIGN_OR_RETURN(auto task,
                          weft::FaceDetector::Create({.model_asset_path = model}, options));
    WEFT_ASSIGN_OR_RETURN(auto found, task.Run(picture));
    std::cout << found.detections.size() << " ";
  }
  return absl::OkStatus();
}
int main(int, char** argv) { std::cout << CountFaces(argv[1]); }"""

WORK = Path(tempfile.mkdtemp())
PREFIX = WORK / "moved à côté"
WEFT = PREFIX / "bin/weft"
PHOTO = PREFIX / "share/weft/graphs/photos/chelsea.png"
PLUGIN = WORK / "build/libposterize.so"


def run(*command, status=0):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == status, f"{command} gave {result.returncode}:\n{result.stderr}"
    return result


def flags(package, *options):
    # pkgconf escapes each byte, so the words are split before they are decoded.
    output = subprocess.check_output(["pkg-config", *options, package]).decode("latin-1")
    return [os.fsdecode(word.encode("latin-1")) for word in shlex.split(output)]


def build(output, *arguments, package="weft"):
    run("g++", "-std=c++20", "-o", output, *arguments, *flags(package, "--cflags", "--libs"))
    return Path(output).absolute()


def library(name, source, *arguments):
    Path(f"{name}.cc").write_text(source)
    return build(f"lib{name}.so", "-shared", "-fPIC", f"{name}.cc", *arguments)


def proto_library(name, text, *arguments, **options):
    Path(f"{name}.proto").write_text(f'syntax = "proto2"; {text}')
    run("protoc", "-I.", f"-I{PREFIX}/include", "--cpp_out=.", f"{name}.proto")
    return build(f"lib{name}.so", "-shared", "-fPIC", f"{name}.pb.cc", *arguments, **options)


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    os.chdir(WORK)
    os.mkdir("installed")
    run("tar", "-xf", ROOT / "sdk/weft.tar", "-C", "installed")
    os.rename("installed", PREFIX)
    os.environ["PKG_CONFIG_PATH"] = str(PREFIX / "lib/pkgconfig")
    shutil.copytree(EXAMPLE, "project", ignore=shutil.ignore_patterns("*.so", "posterize_ramp"))
    run("cmake", "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={PREFIX}")
    run("cmake", "--build", "build")


class InstalledTreeTest(unittest.TestCase):
    def test_the_command_runs_an_installed_graph_with_the_library_beside_it(self):
        self.assertIn(f"{PREFIX}/bin/../lib/libweft.so.2 ", run("ldd", WEFT).stdout)
        mosaic = PREFIX / "share/weft/graphs/mosaic.pbtxt"
        for weft, output in [(WEFT, "installed.npy"), (ROOT / "tools/weft", "built.npy")]:
            run(weft, "run", mosaic, "--input", PHOTO, "--output", output)
        np.testing.assert_array_equal(np.load("installed.npy"), np.load("built.npy"))

    def test_a_ready_graph_finds_its_modules_and_their_files_are_there_to_copy(self):
        graphs = PREFIX / "share/weft/graphs"
        run(WEFT, "check", graphs / "hand_tracking.pbtxt")
        copy = run(WEFT, "describe", "HandTrackerModule", "--graph-path", graphs).stdout
        self.assertIn(str(graphs / "modules/hand_tracker.pbtxt"), copy)

    def test_built_in_calculators_need_no_special_flags(self):
        hello = build("hello", "-Wl,--as-needed", ROOT / "examples/hello_world/hello_world.cc")
        self.assertEqual(run(hello).stdout, "".join(f"{t}: Hello World!\n" for t in range(10)))

    def test_only_code_that_calls_gl_itself_is_linked_to_it(self):
        def gl_libraries(file):
            return set(re.findall(r"NEEDED.*lib(EGL|GLESv2)", run("readelf", "-d", file).stdout))

        for file in PREFIX / "lib/libweft.so", WEFT, ROOT / "tools/weft", PLUGIN:
            self.assertEqual(gl_libraries(file), set(), file)
        calls = """#include <EGL/egl.h>
            #include <GLES3/gl31.h>
            int Errors() { return eglGetError() + glGetError(); }"""
        self.assertEqual(gl_libraries(library("own_gl", calls)), {"EGL", "GLESv2"})

    def test_a_missing_gl_library_gives_the_cpu_and_a_reason(self):
        mosaic = [PREFIX / "share/weft/graphs/mosaic.pbtxt", "--input", PHOTO, "--output", "m.png"]
        for name in "libEGL.so.1", "libGLESv2.so.2":
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                Path(folder, name).touch()  # The loader stops at it, and cannot use it.
                weft = ["env", f"LD_LIBRARY_PATH={folder}", f"OCL_ICD_VENDORS={folder}", WEFT]
                self.assertIn(name, run(*weft, "devices").stdout)
                self.assertRegex(run(*weft, "run", *mosaic).stdout, f"CPU\n.*{name}")
                self.assertIn(name, run(*weft, "run", *mosaic, "--gpu=gl", status=1).stderr)

    def test_a_c_program(self):
        Path("main.c").write_text(f"""#include "{ROOT}/bindings/c/example.c"
            int main(void) {{
              float result[6] = {{0}};
              transpose(WEFT_GPU_NONE, (float[]){{1, 2, 3, 4, 5, 6}}, result);
              return (int)result[1];
            }}""")
        strict = ["-std=c99", "-Wall", "-Werror"]
        run("gcc", *strict, "main.c", "-o", "transpose", *flags("weft", "--cflags", "--libs"))
        run("./transpose", status=4)

    def test_a_program_runs_a_task(self):
        Path("faces.cc").write_text(TASK_PROGRAM)
        [model] = Path(os.environ["WEFT_DOWNLOADS"]).glob("models/**/*_short_range.tflite")
        pixels = Image.open(PHOTO.with_name("astronaut.png")).convert("RGB").tobytes()
        command = [build("faces", "-Wl,--as-needed", "faces.cc"), model]
        self.assertEqual(subprocess.check_output(command, input=pixels), b"1 0 OK")

    def test_only_options_and_mediapipes_messages_are_installed(self):
        protos = {path.name for path in (PREFIX / "include/weft").rglob("*.proto")}
        self.assertLessEqual({"task_options.proto", "raster_calculator.proto"}, protos)
        self.assertEqual(protos & {"fused_rasters.proto", "onnx_file.proto"}, set())

    def test_the_headers_and_protos_need_nothing_that_is_left_out(self):
        include = PREFIX / "include"
        headers = [path.relative_to(include) for path in include.rglob("*.h")]
        # In this order, GL's macros come before the options that have the same names.
        own = sorted((header for header in headers if "compat" not in header.parts), reverse=True)
        self.assertIn(Path("mediapipe/framework/calculator.pb.h"), own)
        Path("all.cc").write_text("".join(f'#include "{header}"\n' for header in own))
        strict = ["-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror"]
        run("g++", *strict, "all.cc", *flags("weft", "--cflags"))
        run("protoc", f"-I{include}", "-o/dev/null", *include.rglob("*.proto"))

    def test_the_debian_package_has_the_tree_and_names_what_it_needs(self):
        package = run(ROOT / "sdk/package.sh", ROOT / "sdk/weft.tar", ".").stdout.strip()
        depends = re.findall(r"(?:^|, )([^ ,]+)", run("dpkg-deb", "-f", package, "Depends").stdout)
        for needed in [r"libprotobuf\d+", r"libavcodec\d+", "libegl1", "libabsl-dev", "graphviz"]:
            self.assertRegex(" ".join(depends), rf"\b{needed}(t64)?(\s|$)")
        self.assertNotIn("weft", depends)
        run("dpkg-deb", "-x", package, "root")
        self.assertIn("GPL", Path("root/usr/share/doc/weft/NOTICE").read_text())
        self.assertIn("Apache License", Path("root/usr/share/doc/weft/copyright").read_text())
        run("root/usr/bin/weft", "check", GRAPH, "--plugin", PLUGIN)


class PluginTest(unittest.TestCase):
    def assert_posterizes(self, weft, graph, levels, *arguments):
        run(weft, "run", graph, "--input", PHOTO, "--output", "poster.png", *arguments)
        step = 255 / (levels - 1)
        expected = np.floor(np.round(np.asarray(Image.open(PHOTO)) / step) * step + 0.5)
        np.testing.assert_array_equal(Image.open("poster.png"), expected)

    def assert_refused(self, error, *plugins):
        arguments = [word for plugin in plugins for word in ["--plugin", plugin]]
        result = run(WEFT, "check", GRAPH, *arguments, status=1)
        self.assertRegex(result.stderr, f"^weft: {error}.*\n$")

    def test_any_command_loads_a_plugin_from_either_build_system(self):
        for weft in [WEFT, ROOT / "tools/weft"]:
            for plugin in [PLUGIN, EXAMPLE / "libposterize.so"]:
                with self.subTest(weft=weft, plugin=plugin):
                    self.assert_posterizes(weft, GRAPH, 3, "--plugin", plugin)

    def test_a_program_loads_one(self):
        for ramp in [WORK / "build/posterize_ramp", EXAMPLE / "posterize_ramp"]:
            self.assertEqual(run(ramp, PLUGIN, GRAPH).stdout.split(), RAMP_IN_THREE_LEVELS)

    def test_a_calculator_written_for_mediapipe(self):
        Path("ported.cc").write_text(PORTED_CALCULATOR)
        plugin = proto_library("add", PORTED_OPTIONS, "ported.cc", package="weft-mediapipe")
        Path("add.pbtxt").write_text("""input_stream: "a" output_stream: "b"
            node { calculator: "AddCalculator" input_stream: "a" output_stream: "b"
                   options { [mediapipe.AddOptions.ext] { term: 5 } } }""")
        Path("a.jsonl").write_text('{"t": 0, "int": 2}')
        files = ["--input", "a.jsonl", "--output", "b.jsonl"]
        result = run(WEFT, "run", "add.pbtxt", "--plugin", plugin, *files)
        self.assertEqual(json.loads(Path("b.jsonl").read_text()), {"t": 0, "int": 7})
        self.assertIn("adding 5", result.stderr)
        text = run(WEFT, "describe", "AddCalculator", "--plugin", plugin).stdout
        self.assertIn("Input streams\n  (untagged): int\n", text)

    def test_its_options_are_like_any_others(self):
        self.assert_posterizes(WEFT, GRAPH, 2, "--plugin", PLUGIN, "--set", "posterize.levels=2")

    def test_bazel_registers_a_graph_file_as_a_subgraph(self):
        Path("outer.pbtxt").write_text("""input_stream: "a" output_stream: "b"
            node { calculator: "Posterize" input_stream: "IMAGE:a" output_stream: "IMAGE:b" }""")
        self.assert_posterizes(WEFT, "outer.pbtxt", 3, "--plugin", EXAMPLE / "libposterize.so")

    def test_one_file_may_be_named_twice_and_without_a_folder(self):
        os.symlink(PLUGIN, "link.so")
        run(WEFT, "check", GRAPH, "--plugin", "link.so", "--plugin", PLUGIN)

    def test_files_that_are_no_plugin(self):
        self.assert_refused("NOT_FOUND: .*gone.so: No such file", "gone.so")
        self.assert_refused("INVALID_ARGUMENT: .*build: not a file", "build")
        self.assert_refused("INVALID_ARGUMENT: .*pbtxt: not a shared library", GRAPH)
        run("g++", "-shared", "-xc", "/dev/null", "-o", "plain.so")
        self.assert_refused("INVALID_ARGUMENT: .*plain.so: not a plug-in", "plain.so")
        for size in [20, 100, 5000, PLUGIN.stat().st_size // 4]:
            Path("cut.so").write_bytes(PLUGIN.read_bytes()[:size])
            self.assert_refused("DATA_LOSS: .*cut.so: the library is cut short", "cut.so")

    def test_a_library_that_it_needs_is_cut_short(self):
        needed = library("needed", "char filler[100000] = {1};")
        linked = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-lneeded"]
        plugin, whole = library("needy", "", *linked), Path(needed).read_bytes()
        for size in [5000, len(whole) // 2, len(whole) - 100]:
            Path(needed).write_bytes(whole[:size])
            self.assert_refused("DATA_LOSS: .*cut short", plugin)
        Path(needed).write_bytes(whole[:20])
        self.assert_refused("FAILED_PRECONDITION: .*libneeded.so: file too short", plugin)

    def test_a_missing_function_is_named(self):
        source = '#include "weft/framework/version.h"\nextern "C" int Gone(); int x = Gone();'
        self.assert_refused("FAILED_PRECONDITION: .*undefined symbol: Gone", library("a", source))

    def test_another_version(self):
        for stem in [b"weft-abi:", b"libweft.so."]:
            Path("old.so").write_bytes(PLUGIN.read_bytes().replace(stem + b"2", stem + b"1"))
            self.assert_refused("FAILED_PRECONDITION: .*old.so: built for version 1", "old.so")

    def test_a_name_that_is_taken(self):
        source = """#include "weft/framework/subgraph.h"
            const bool added = weft::RegisterSubgraph("GateCalculator", "", "");"""
        error = 'ALREADY_EXISTS: .*libtaken.so: calculator "GateCalculator" is already registered'
        self.assert_refused(error, library("taken", source))

    def test_a_proto_that_is_loaded(self):
        error = "ALREADY_EXISTS: .*libcopy.so: posterize_calculator.proto is already loaded"
        run("strip", PLUGIN, "-o", "libcopy.so")
        self.assert_refused(error, PLUGIN, "libcopy.so")
        linked = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-lcopy"]
        self.assert_refused(error, PLUGIN, library("indirect", "", *linked))

        # Only the outermost says where the others are.
        os.mkdir("deep")
        os.rename("libcopy.so", "deep/libcopy.so")
        run("g++", "-shared", "-Wl,--no-as-needed", "-Ldeep", "-lcopy", "-o", "deep/libmiddle.so")
        linked = ["-Wl,--no-as-needed,--disable-new-dtags,-rpath,$ORIGIN/deep", "-Ldeep"]
        self.assert_refused(error, PLUGIN, library("outermost", "", *linked, "-lmiddle"))

    def test_another_processor(self):
        image = PLUGIN.read_bytes()
        Path("alien.so").write_bytes(image[:18] + b"\x16\x00" + image[20:])
        self.assert_refused("FAILED_PRECONDITION: .*alien.so: .*kind of processor", "alien.so")

    def test_what_came_in_with_a_refused_plugin_stays_refused(self):
        source = """#include "weft/framework/subgraph.h"
            static const bool added = weft::RegisterSubgraph("%s", "", "");"""
        base = library("base", source % "Base")
        linked = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-lbase"]
        clash, user = (
            library("clash", source % "GateCalculator", *linked),
            library("u", "", *linked),
        )
        weft = ctypes.CDLL(PREFIX / "lib/libweft.so")
        weft.weft_load_plugin.restype = ctypes.c_void_p
        weft.weft_status_message.restype = ctypes.c_char_p
        for plugin in clash, base, user:
            status = ctypes.c_void_p(weft.weft_load_plugin(bytes(plugin)))
            self.assertRegex(weft.weft_status_message(status), b"libclash.so: .*GateCalculator")

    def test_a_message_or_extension_number_that_is_taken(self):
        self.assert_refused(
            "ALREADY_EXISTS: .*has mediapipe.Detection, and so has the loaded .*/detection.proto",
            proto_library("mine", "package mediapipe; message Detection {}", "-fvisibility=hidden"),
        )
        gate = (PREFIX / "include/mediapipe/calculators/core/gate_calculator.proto").read_text()
        number = re.search(r"ext = (\d+)", gate)[1]
        text = f"""import "mediapipe/framework/calculator_options.proto";
            message M {{ extend mediapipe.CalculatorOptions {{ optional M ext = {number}; }} }}"""
        self.assert_refused(
            f"ALREADY_EXISTS: .*extension number {number} .*/gate_calculator.proto",
            proto_library("extends", text),
        )


if __name__ == "__main__":
    unittest.main()
