# The tests of tensors, pictures and Raster on the CPU.

load("//third_party:build_defs.bzl", "weft_test")

weft_test(
    name = "tensor_test",
    srcs = [
        "accessors_test.cc",
        "image_frame_test.cc",
        "layout_test.cc",
        "tensor_test.cc",
    ],
    deps = [
        "//formats/images:gpu_buffer",
        "//formats/memory:dlpack",
        "//formats/testing:layouts",
        "//formats/testing:storage_contract",
    ],
)

weft_test(
    name = "raster_test",
    srcs = ["raster_test.cc"],
    copts = [],
    deps = [
        "//formats/memory:cpu_executor",
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//formats/raster/testing:workloads",
        "//framework/testing:status_matchers",
        "//third_party:highway",
    ],
)
