load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(default_testonly = True)

weft_library(
    name = "timing",
    srcs = ["timing.cc"],
    hdrs = ["timing.h"],
    deps = ["//third_party:benchmark"],
)

weft_library(
    name = "plain_copy",
    srcs = ["plain_copy.cc"],
    hdrs = ["plain_copy.h"],
    deps = [
        "//formats/memory:tensor",
        "//gpu/kernel",
        "//gpu/testing:buffer_view",
    ],
)

weft_library(
    name = "raster_cases",
    srcs = ["raster_cases.cc"],
    hdrs = ["raster_cases.h"],
    deps = ["//formats/raster/testing:workloads"],
)

weft_binary(
    name = "raster_benchmark",
    srcs = ["raster_benchmark.cc"],
    deps = [
        ":plain_copy",
        ":raster_cases",
        ":timing",
        "//calculators/tensor/raster:runner",
        "//formats/raster/testing:random_case",
        "//gpu/api:gpu",
        "//third_party:benchmark",
    ],
)

weft_library(
    name = "trivial_graphs",
    srcs = [
        "trivial_graphs_peers.cc",
        "trivial_graphs_weft.cc",
    ],
    hdrs = ["trivial_graphs.h"],
    deps = [
        "//calculators/core",
        "//framework/embedding:calculator_graph",
        "//third_party:tbb",
    ],
)

weft_binary(
    name = "runtime_benchmark",
    srcs = ["runtime_benchmark.cc"],
    deps = [
        ":timing",
        ":trivial_graphs",
        "//third_party:benchmark",
    ],
)

weft_binary(
    name = "run_chain",
    srcs = ["run_chain.cc"],
    deps = [":trivial_graphs"],
)

weft_binary(
    name = "transfer_benchmark",
    srcs = ["transfer_benchmark.cc"],
    deps = [
        ":timing",
        "//calculators/tensor/copy",
        "//calculators/tensor/raster",
        "//formats/testing:tensors",
        "//framework/embedding:calculator_graph",
        "//gpu/storage:storages",
        "//third_party:benchmark",
    ],
)

weft_binary(
    name = "camera_benchmark",
    srcs = ["camera_benchmark.cc"],
    deps = [
        ":timing",
        "//calculators:portable",
        "//formats/images:yuv",
        "//framework/embedding:calculator_graph",
        "//framework/support:cache_folder",
        "//gpu/api:gpu_service",
        "//graphs/modules",
        "//models/litert",
        "//third_party:benchmark",
    ],
)

weft_binary(
    name = "time_graph",
    srcs = ["time_graph.cc"],
    deps = [
        ":timing",
        "//calculators:portable",
        "//formats/images:image",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//framework/authoring:calculator",
        "//framework/embedding:graph_path",
        "//gpu/api:gpu_service",
        "//graphs/modules",
        "//models/litert",
        "//models/onnxruntime",
        "//third_party:json",
    ],
)

weft_binary(
    name = "time_task",
    srcs = ["time_task.cc"],
    deps = [
        "//formats/proto:message_types",
        "//tasks/vision",
        "//third_party:json",
    ],
)
