load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "read_resource",
    hdrs = ["read_resource.h"],
    visibility = ["//calculators:__subpackages__"],
    deps = ["//framework:calculator"],
)

weft_library(
    name = "model_list",
    hdrs = ["model_list.h"],
    visibility = ["//:from_calculators"],
    deps = [
        "//framework:graph_service",
        "//models/runner:model_runner",
    ],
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
        ":model_list",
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
        "//gpu:gpu_service",
        "//gpu/storage:storages",
    ],
)
