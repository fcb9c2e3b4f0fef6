load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "litert",
    srcs = [
        "isolate_outputs.cc",
        "litert_api.cc",
        "litert_kernels.cc",
        "litert_model.cc",
        "litert_runner.cc",
        "own_operators.cc",
        "split_scalings.cc",
    ],
    hdrs = [
        "isolate_outputs.h",
        "litert_api.h",
        "litert_kernels.h",
        "litert_model.h",
        "litert_runner.h",
        "own_operators.h",
        "split_scalings.h",
    ],
    deps = [
        "//framework/support:mutex",
        "//models:engine_library",
        "//models:model",
        "//models/cores",
        "//models/network",
        "//models/tflite:attention_operators",
        "//models/tflite:check_tflite",
        "//models/tflite:model_editor",
    ],
)
