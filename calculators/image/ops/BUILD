# What the image calculators do to pixels, on the CPU and on a GPU. Nothing here knows of graphs.

load("//third_party:build_defs.bzl", "weft_library", "weft_simd_library")

package(default_visibility = ["//calculators:__subpackages__"])

weft_simd_library(
    name = "rows",
    srcs = ["rows.cc"],
    hdrs = ["rows.h"],
)

weft_library(
    name = "ops",
    srcs = glob(
        ["*.cc"],
        exclude = ["rows.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["rows.h"],
    ),
    deps = [
        ":rows",
        "//formats:image",
        "//formats/raster:cpu_kernels",
        "//framework:workers",
        "//gpu/kernel:element_kernel",
    ],
)
