# For the command and the demos. The library does without SDL.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "window",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//media/io:file_system",
        "//media/io:packet_io",
        "//media/io:pixels",
        "//third_party:sdl",
        "//third_party:sdl_font",
    ],
)
