# `weft model`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "model",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//gpu/api:gpu",
        "//models/gpu:compiled_network",
        "//models/metadata:describe_model",
        "//models/network:simplify",
        "//models/onnx:read_onnx",
        "//models/tflite:read_tflite",
        "//tasks/planning",
        "//tools/terminal",
    ],
)
