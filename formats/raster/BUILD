load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_simd_library", "weft_test")

package(default_visibility = ["//:from_formats"])

weft_library(
    name = "plan",
    hdrs = [
        "ops.h",
        "plan.h",
    ],
    deps = [
        "//formats:element_type",
        "//formats:shape",
    ],
)

weft_library(
    name = "element",
    srcs = ["element.cc"],
    hdrs = ["element.h"],
    copts = NO_FMA,
    deps = [":plan"],
)

weft_library(
    name = "region",
    srcs = ["region.cc"],
    hdrs = ["region.h"],
    deps = [":plan"],
)

weft_library(
    name = "planner_steps",
    srcs = [
        "check.cc",
        "coverage.cc",
        "describe.cc",
        "fuse.cc",
        "lower.cc",
        "rearrange.cc",
        "regions_op.cc",
        "split.cc",
    ],
    hdrs = [
        "coverage.h",
        "describe.h",
        "fuse.h",
        "lower.h",
        "rearrange.h",
        "regions_op.h",
        "split.h",
        "strides.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":element",
        ":region",
    ],
)

weft_library(
    name = "planner",
    srcs = ["planner.cc"],
    hdrs = ["planner.h"],
    deps = [
        ":planner_steps",
        "//framework:tracer",
    ],
)

weft_simd_library(
    name = "cpu_kernels",
    srcs = [
        "convert_kernels.cc",
        "move_kernels.cc",
    ],
    hdrs = ["cpu_kernels.h"],
    deps = [":element"],
)

weft_library(
    name = "cpu_steps",
    srcs = [
        "cpu_convert.cc",
        "cpu_move.cc",
    ],
    hdrs = [
        "cpu_convert.h",
        "cpu_move.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        ":cpu_kernels",
        ":region",
    ],
)

weft_library(
    name = "cpu_pass",
    srcs = ["cpu_pass.cc"],
    hdrs = ["cpu_pass.h"],
    deps = [
        ":cpu_kernels",
        ":cpu_steps",
        "//framework:workers",
    ],
)

weft_library(
    name = "cpu_executor",
    srcs = ["cpu_executor.cc"],
    hdrs = ["cpu_executor.h"],
    deps = [
        ":cpu_pass",
        "//formats:tensor",
    ],
)

weft_test(
    name = "raster_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":cpu_executor",
        ":planner",
        "//formats/raster/testing:random_case",
        "//framework/testing:status_matchers",
        "//third_party:highway",
    ],
)
