load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_simd_library")

package(default_visibility = later_folders())

weft_library(
    name = "plan",
    hdrs = [
        "ops.h",
        "plan.h",
    ],
    deps = [
        "//formats/shapes:element_type",
        "//formats/shapes:shape",
    ],
)

weft_library(
    name = "element",
    srcs = ["element.cc"],
    hdrs = ["element.h"],
    deps = [":plan"],
)

weft_library(
    name = "region",
    srcs = ["region.cc"],
    hdrs = ["region.h"],
    deps = [":plan"],
)

weft_library(
    name = "cells",
    srcs = ["cells.cc"],
    hdrs = ["cells.h"],
    deps = [":region"],
)

weft_library(
    name = "planner_steps",
    srcs = [
        "check.cc",
        "coverage.cc",
        "fuse.cc",
        "lower.cc",
        "plan_text.cc",
        "rearrange.cc",
        "regions_op.cc",
        "split.cc",
    ],
    hdrs = [
        "coverage.h",
        "fuse.h",
        "lower.h",
        "plan_text.h",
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
        "//framework/support:mutex",
        "//framework/tracing",
    ],
)

weft_library(
    name = "tiles",
    hdrs = ["tiles.h"],
    deps = ["//formats/shapes:element_type"],
)

weft_simd_library(
    name = "cpu_kernels",
    srcs = [
        "convert_kernels.cc",
        "move_kernels.cc",
        "shuffle_kernels.cc",
        "transpose_kernels.cc",
        "turn_kernels.cc",
    ],
    hdrs = [
        "cpu_kernels.h",
        "shuffle_kernels.h",
    ],
    has_avx512 = True,
    deps = [
        ":cells",
        ":element",
        ":tiles",
    ],
)

weft_library(
    name = "cpu_steps",
    srcs = [
        "cpu_convert.cc",
        "cpu_move.cc",
        "cpu_shuffle.cc",
        "cpu_turn.cc",
        "shuffle_recipes.cc",
    ],
    hdrs = [
        "cpu_convert.h",
        "cpu_move.h",
        "cpu_shuffle.h",
        "cpu_turn.h",
        "shuffle_recipes.h",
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
        "//framework/threads:workers",
    ],
)
