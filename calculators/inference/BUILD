load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "read_resource",
    hdrs = ["read_resource.h"],
    visibility = ["//calculators:__subpackages__"],
    deps = ["//framework:calculator"],
)

# Tested through the command, in tools/inference_test.py.
weft_library(
    name = "inference",
    srcs = [
        "fit_input.cc",
        "inference_calculator.cc",
        "model_side_packets.cc",
    ],
    hdrs = ["fit_input.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":read_resource",
        "//calculators/inference/proto:inference_calculator_proto",
        "//calculators/inference/proto:local_file_contents_calculator_proto",
        "//calculators/inference/proto:resource_provider_calculator_proto",
        "//calculators/inference/proto:tflite_custom_op_resolver_calculator_proto",
        "//formats/raster:cpu_executor",
        "//formats/raster:planner",
        "//framework:calculator",
        "//framework:resource_path",
        "//framework:workers",
        "//gpu/storage:storages",
        "//models/litert",
        "//models/onnxruntime",
    ],
)
