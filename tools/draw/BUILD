# `weft draw`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "draw",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//calculators/tensor/copy:copy_to_gpu_calculator_proto",
        "//formats/images:gpu_buffer",
        "//gpu/api:gpu_service",
        "//media/io:file_system",
        "//third_party:json",
        "//tools/loading",
    ],
)
