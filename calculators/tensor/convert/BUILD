load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "tensor_converter_calculator_proto",
    srcs = ["tensor_converter_calculator.proto"],
    import_dir = "mediapipe/calculators/tensor",
    deps = [
        "//calculators/image/proto:gpu_origin_proto",
        "//framework/proto:calculator_proto",
    ],
)

# Converts pictures and matrices to tensors, and quantised tensors to floats. Tested through the
# command, in tests/tflite_nodes_test.py.
weft_library(
    name = "convert",
    srcs = ["convert_calculators.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":tensor_converter_calculator_proto",
        "//calculators/common:decoder_node",
        "//calculators/common:model_output",
        "//calculators/common:option_limits",
        "//calculators/image:picture_ports",
        "//calculators/tensor/raster:runner",
    ],
)
