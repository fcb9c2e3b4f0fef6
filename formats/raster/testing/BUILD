load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(
    default_testonly = True,
    default_visibility = later_folders(),
)

weft_library(
    name = "naive",
    srcs = ["naive.cc"],
    hdrs = ["naive.h"],
    deps = [
        "//formats/memory:tensor",
        "//formats/raster:plan",
    ],
)

weft_library(
    name = "random_case",
    srcs = ["random_case.cc"],
    hdrs = ["random_case.h"],
    deps = [":naive"],
)

weft_library(
    name = "planner_fuzz_target",
    srcs = ["planner_fuzzer.cc"],
    deps = [
        ":random_case",
        "//formats/memory:cpu_executor",
        "//formats/raster:planner",
    ],
)

# Needs --config=fuzz, which links libFuzzer's main.
weft_binary(
    name = "planner_fuzzer",
    tags = ["manual"],
    deps = [":planner_fuzz_target"],
)

weft_library(
    name = "workloads",
    srcs = ["workloads.cc"],
    hdrs = ["workloads.h"],
    copts = ["-O0"],
    deps = [":random_case"],
)
