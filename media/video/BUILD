load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_simd_library")

package(default_visibility = later_folders())

weft_simd_library(
    name = "yuv420",
    srcs = ["yuv420.cc"],
    hdrs = ["yuv420.h"],
    deps = ["//formats/memory:luma_shares"],
)

weft_library(
    name = "video",
    srcs = glob(
        ["*.cc"],
        exclude = ["yuv420.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["yuv420.h"],
    ),
    deps = [
        ":yuv420",
        "//formats/images:yuv",
        "//media/io:file_system",
        "//media/io:packet_io",
        "//media/io:pixels",
        "//models/cores:crowd",
        "//third_party:ffmpeg",
    ],
)
