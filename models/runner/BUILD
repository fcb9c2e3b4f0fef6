load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "model_runner",
    srcs = ["model_runner.cc"],
    hdrs = ["model_runner.h"],
    deps = [
        "//models/gpu:compiled_network",
        "//models/litert",
        "//models/network:simplify",
        "//models/onnx:read_onnx",
        "//models/onnxruntime",
        "//models/tflite:read_tflite",
    ],
)
