load("//third_party:build_defs.bzl", "NO_FMA", "weft_library")

weft_library(
    name = "engines",
    srcs = [
        "attention_operators.cc",
        "check_tflite.cc",
        "engine_library.cc",
        "isolate_outputs.cc",
        "litert_api.cc",
        "litert_kernels.cc",
        "litert_model.cc",
        "litert_runner.cc",
        "onnx_api.cc",
        "onnx_model.cc",
        "own_operators.cc",
    ],
    hdrs = [
        "attention_operators.h",
        "check_tflite.h",
        "engine_library.h",
        "isolate_outputs.h",
        "litert_api.h",
        "litert_kernels.h",
        "litert_runner.h",
        "model.h",
        "onnx_api.h",
        "own_operators.h",
        "tflite_reader.h",
    ],
    copts = NO_FMA,
    linkopts = ["-ldl"],
    # Else FlexBuffers needs its library, to read numbers from strings.
    local_defines = ["FLATBUFFERS_LOCALE_INDEPENDENT=0"],
    visibility = ["//benchmarks:__pkg__"],
    deps = [
        "//calculators/region:geometry",
        "//formats:wrap",
        "//framework:platform",
        "//third_party:flatbuffers",
    ],
)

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
        ":engines",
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
        "//gpu:storages",
    ],
)
