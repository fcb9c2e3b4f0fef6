load("//third_party:build_defs.bzl", "weft_binary", "weft_python_test", "weft_test")

weft_test(
    name = "tensor_graphs_test",
    srcs = ["tensor_graphs_test.cc"],
    data = ["//graphs"],
    deps = [
        "//calculators/tensor/copy",
        "//calculators/tensor/kernel",
        "//calculators/tensor/raster",
        "//formats/raster/testing:random_case",
        "//framework/embedding:calculator_graph",
        "//framework/testing:status_matchers",
    ],
)

weft_binary(
    name = "process_frames",
    testonly = True,
    srcs = ["process_frames.cc"],
    copts = ["-O0"],
    deps = [
        "//formats/memory:wrap",
        "//framework/embedding:calculator_graph",
        "//framework/support:cache_folder",
        "//graphs/modules",
    ],
)

weft_python_test(
    name = "process_test",
    data = [
        ":process_frames",
        "//graphs",
        "//graphs:photos",
    ],
)
