# What the image calculators do to pixels, on the CPU and on a GPU. Nothing here knows of graphs.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_simd_library")

package(default_visibility = later_folders(within = "calculators/"))

SIMD = [
    "rows",
    "sampling",
]

weft_simd_library(
    name = "rows",
    srcs = [name + ".cc" for name in SIMD],
    hdrs = [name + ".h" for name in SIMD],
    deps = ["//formats/memory:yuv_rows"],
)

weft_library(
    name = "ops",
    srcs = glob(
        ["*.cc"],
        exclude = [name + ".cc" for name in SIMD] + ["patches.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in SIMD] + ["patches.h"],
    ),
    deps = [
        ":rows",
        "//formats/images:yuv",
        "//formats/raster:cpu_kernels",
        "//framework/threads:workers",
        "//gpu/element:element_kernel",
    ],
)

weft_library(
    name = "patches",
    srcs = ["patches.cc"],
    hdrs = ["patches.h"],
    deps = [
        ":ops",
        "//formats/shapes:geometry",
    ],
)
