load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_library(
    name = "metadata",
    srcs = [
        "label_file.cc",
        "metadata.cc",
    ],
    hdrs = [
        "label_file.h",
        "metadata.h",
    ],
    deps = [
        "//framework/support",
        "//framework/support:protobuf",
        "//models:model",
        "//models/bundle",
        "//models/tflite:signature",
    ],
)

weft_proto_library(
    name = "onnx_description_proto",
    srcs = ["onnx_description.proto"],
    visibility = ["//visibility:private"],
)

weft_library(
    name = "describe_model",
    srcs = [
        "count_operators.cc",
        "describe_model.cc",
        "picture_model.cc",
    ],
    hdrs = [
        "count_operators.h",
        "describe_model.h",
        "picture_model.h",
    ],
    # Otherwise FlexBuffers needs FlatBuffers' compiled library.
    local_defines = ["FLATBUFFERS_LOCALE_INDEPENDENT=0"],
    deps = [
        ":metadata",
        ":onnx_description_proto",
        "//models/tflite:operator_names",
        "//third_party:flatbuffers",
    ],
)
