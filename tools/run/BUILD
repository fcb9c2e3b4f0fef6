# `weft run`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "run",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//calculators/inference:model_list",
        "//formats/images:gpu_buffer",
        "//gpu/api:gpu_service",
        "//media",
        "//media/io:file_system",
        "//media/io:packet_io",
        "//third_party:json",
        "//tools/loading",
        "//tools/terminal:watcher",
    ],
)
