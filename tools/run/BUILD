# `weft run`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "run",
    srcs = glob(
        ["*.cc"],
        exclude = ["stats.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["stats.h"],
    ),
    deps = [
        ":stats",
        "//calculators/image:thumbnail",
        "//formats/images:gpu_buffer",
        "//framework/threads:workers",
        "//gpu/api:gpu_service",
        "//media",
        "//media:live_sender",
        "//media/io:file_system",
        "//media/io:packet_io",
        "//media/io:pixels",
        "//media/window",
        "//tools/loading",
        "//tools/terminal:watcher",
    ],
)

# It does without FFmpeg.
weft_library(
    name = "stats",
    srcs = ["stats.cc"],
    hdrs = ["stats.h"],
    deps = [
        "//calculators/inference:model_list",
        "//framework/embedding:calculator_graph",
        "//third_party:json",
        "//tools/terminal",
    ],
)
