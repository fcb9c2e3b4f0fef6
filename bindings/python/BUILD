# The Python package, `weft`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_binary", "weft_library")
load(":files.bzl", "files_in_folder")

package(default_visibility = later_folders())

weft_library(
    name = "native",
    srcs = glob(["native/*.cc"]),
    hdrs = glob(["native/*.h"]),
    deps = [
        "//formats/images:gpu_buffer",
        "//formats/images:yuv",
        "//formats/memory:dlpack",
        "//formats/proto:message_types",
        "//tasks/vision",
        "//third_party:python",
        "//tools/draw",
        "//tools/loading",
        "//tools/run:stats",
    ],
)

# It links neither FFmpeg nor libvips. Python's own symbols come from the interpreter.
weft_binary(
    name = "_native.abi3.so",
    linkopts = [
        "-fuse-ld=bfd",  # gold also exports the members of std::string that it has copies of.
        "-Wl,--version-script=$(location native/exports.lds)",
    ],
    linkshared = True,
    deps = [
        "native/exports.lds",
        ":native",
    ],
)

files_in_folder(
    name = "extension",
    srcs = [":_native.abi3.so"],
    folder = "weft",
)

files_in_folder(
    name = "graphs",
    srcs = ["//graphs"],
    folder = "weft/graphs",
)

# The package as it is installed: each file's path from this folder is its path in the wheel. The
# extension and weft/graphs/, where weft.Graph finds the ready graphs by name, are in bazel-bin.
filegroup(
    name = "package",
    srcs = glob([
        "weft/**/*.py",
        "weft/**/*.pbtxt",
        "weft/**/*.pyi",
        "weft/py.typed",
    ]) + [
        ":extension",
        ":graphs",
    ],
)
