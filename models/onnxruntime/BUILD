load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "onnxruntime",
    srcs = [
        "onnx_api.cc",
        "onnx_model.cc",
    ],
    hdrs = [
        "onnx_api.h",
        "onnx_model.h",
    ],
    deps = [
        "//formats/memory:wrap",
        "//framework/support:mutex",
        "//models:engine_library",
        "//models:model",
        "//models/cores",
    ],
)
