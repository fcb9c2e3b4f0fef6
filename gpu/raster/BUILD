load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "executor",
    srcs = ["executor.cc"],
    hdrs = ["executor.h"],
    visibility = ["//:from_gpu"],
    deps = [
        ":device_plan",
        "//gpu:storages",
    ],
)

weft_library(
    name = "device_plan",
    srcs = ["device_plan.cc"],
    hdrs = ["device_plan.h"],
    visibility = ["//gpu:__pkg__"],
    deps = [":batches"],
)

weft_library(
    name = "batches",
    srcs = [
        "batches.cc",
        "records.cc",
        "texels.cc",
        "windows.cc",
    ],
    hdrs = [
        "batches.h",
        "records.h",
        "texels.h",
        "windows.h",
    ],
    deps = [
        ":kernels",
        "//formats/raster:region",
    ],
)

weft_library(
    name = "kernels",
    srcs = ["kernels.cc"],
    hdrs = ["kernels.h"],
    deps = [
        "//gpu/kernel",
        "//gpu/kernel:convert_text",
    ],
)

weft_test(
    name = "executor_test",
    srcs = ["executor_test.cc"],
    shard_count = 2,  # One for each API: their compilers take nearly all the time.
    deps = [
        ":executor",
        "//formats/raster:cpu_executor",
        "//formats/raster:planner",
        "//formats/raster/testing:random_case",
        "//framework/testing:status_matchers",
        "//gpu",
    ],
)
