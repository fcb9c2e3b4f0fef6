load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "model_list",
    hdrs = ["model_list.h"],
    deps = [
        "//framework/support:graph_service",
        "//framework/support:mutex",
        "//models/runner:model_runner",
    ],
)

weft_library(
    name = "read_model",
    hdrs = ["read_model.h"],
    deps = [
        "//calculators/common:read_resource",
        "//models:model",
    ],
)

# Tested through the command, in tests/inference_test.py.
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
        ":read_model",
        "//calculators/inference/proto:inference_calculator_proto",
        "//calculators/inference/proto:local_file_contents_calculator_proto",
        "//calculators/inference/proto:resource_provider_calculator_proto",
        "//calculators/inference/proto:tflite_custom_op_resolver_calculator_proto",
        "//formats/memory:cpu_executor",
        "//formats/raster:planner",
        "//framework/authoring:calculator",
        "//framework/threads:workers",
        "//gpu/api:gpu_service",
        "//gpu/storage:storages",
        "//models/onnxruntime",
    ],
)
