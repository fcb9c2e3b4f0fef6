load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "video",
    srcs = glob(
        ["*.cc"],
        exclude = ["camera.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["camera.h"],
    ),
    deps = [
        "//media/io:file_system",
        "//media/io:packet_io",
        "//media/io:pixels",
        "//third_party:ffmpeg",
    ],
)

# Apart from the rest, since libavdevice loads dozens of other libraries.
weft_library(
    name = "camera",
    srcs = ["camera.cc"],
    hdrs = ["camera.h"],
    deps = [
        ":video",
        "//third_party:avdevice",
    ],
)
