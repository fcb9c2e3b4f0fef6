# Tensor: which of its copies are current, their pools, and the host's storage.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_simd_library")

package(default_visibility = later_folders())

weft_library(
    name = "pool",
    hdrs = ["pool.h"],
    deps = [
        "//framework/support:mutex",
        "//framework/support:status",
    ],
)

weft_library(
    name = "packing",
    srcs = ["packing.cc"],
    hdrs = ["packing.h"],
    deps = [
        "//formats/raster:planner",
        "//formats/shapes:layout",
    ],
)

weft_library(
    name = "storage",
    srcs = ["host_storage.cc"],
    hdrs = ["//formats:storage.h"],
    deps = [
        ":packing",
        ":pool",
        "//formats/raster:cpu_pass",
    ],
)

weft_library(
    name = "luma_shares",
    hdrs = ["luma_shares.h"],
)

weft_simd_library(
    name = "yuv_rows",
    srcs = ["yuv_rows.cc"],
    hdrs = ["yuv_rows.h"],
)

weft_library(
    name = "tensor",
    srcs = [
        "contents.cc",
        "pixel_format.cc",
        "tensor.cc",
        "yuv_storage.cc",
    ],
    hdrs = [
        "contents.h",
        "yuv_storage.h",
        "//formats:host_view.h",
        "//formats:lease.h",
        "//formats:pixel_format.h",
        "//formats:tensor.h",
        "//formats:yuv_planes.h",
    ],
    deps = [
        ":luma_shares",
        ":storage",
        ":yuv_rows",
        "//formats/raster:cpu_kernels",
        "//framework/threads:workers",
    ],
)

weft_library(
    name = "wrap",
    srcs = ["wrap.cc"],
    hdrs = ["//formats:wrap.h"],
    deps = [":tensor"],
)

weft_library(
    name = "cpu_executor",
    srcs = ["cpu_executor.cc"],
    hdrs = ["cpu_executor.h"],
    deps = [
        ":tensor",
        "//formats/raster:cpu_pass",
    ],
)

weft_library(
    name = "dlpack",
    srcs = ["dlpack.cc"],
    hdrs = [
        "dlpack_versioned.h",
        "//formats:dlpack.h",
    ],
    deps = [
        ":cpu_executor",
        ":wrap",
        "//third_party:dlpack",
    ],
)
