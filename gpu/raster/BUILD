load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "executor",
    srcs = ["executor.cc"],
    hdrs = ["executor.h"],
    visibility = ["//:from_gpu"],
    deps = [
        ":buffer_plan",
        "//gpu:storages",
    ],
)

weft_library(
    name = "buffer_plan",
    srcs = ["buffer_plan.cc"],
    hdrs = ["buffer_plan.h"],
    visibility = ["//gpu:__pkg__"],
    deps = [":batches"],
)

weft_library(
    name = "batches",
    srcs = [
        "batches.cc",
        "windows.cc",
    ],
    hdrs = [
        "batches.h",
        "windows.h",
    ],
    deps = [":kernels"],
)

weft_library(
    name = "kernels",
    srcs = [
        "convert_text.cc",
        "kernels.cc",
    ],
    hdrs = [
        "convert_text.h",
        "kernels.h",
    ],
    deps = [
        "//formats/raster:plan",
        "//gpu/kernel",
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
