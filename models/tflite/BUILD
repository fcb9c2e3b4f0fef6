load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "check_tflite",
    srcs = ["check_tflite.cc"],
    hdrs = [
        "check_tflite.h",
        "tflite_reader.h",
    ],
    deps = [
        "//framework/support:status",
        "//third_party:flatbuffers",
    ],
)

weft_library(
    name = "signature",
    srcs = ["signature.cc"],
    hdrs = ["signature.h"],
    deps = [
        ":check_tflite",
        "//models:model",
    ],
)

weft_library(
    name = "operator_names",
    srcs = ["operator_names.cc"],
    hdrs = ["operator_names.h"],
    deps = [":check_tflite"],
)

weft_library(
    name = "model_editor",
    srcs = ["model_editor.cc"],
    hdrs = ["model_editor.h"],
    deps = [
        ":check_tflite",
        "//models:model",
        "//third_party:flatbuffers",
    ],
)

weft_library(
    name = "attention_operators",
    srcs = ["attention_operators.cc"],
    hdrs = ["attention_operators.h"],
    # Else FlexBuffers needs its library, to read numbers from strings.
    local_defines = ["FLATBUFFERS_LOCALE_INDEPENDENT=0"],
    deps = [
        "//models/network",
        "//third_party:flatbuffers",
    ],
)

weft_library(
    name = "read_tflite",
    srcs = [
        "operators.cc",
        "picture_operators.cc",
        "read_tflite.cc",
        "tensors.cc",
    ],
    hdrs = [
        "node.h",
        "operators.h",
        "picture_operators.h",
        "read_tflite.h",
        "tensors.h",
    ],
    deps = [
        ":attention_operators",
        ":check_tflite",
        ":operator_names",
        ":signature",
        "//models:model_source",
        "//models/network:composites",
    ],
)
