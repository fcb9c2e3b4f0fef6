# What the image calculators do to pixels, on the CPU and on a GPU. Nothing here knows of graphs.

load("//third_party:build_defs.bzl", "weft_library", "weft_simd_library", "weft_test")

package(default_visibility = ["//calculators:__subpackages__"])

SIMD = [
    "rows",
    "sampling",
]

weft_simd_library(
    name = "rows",
    srcs = [name + ".cc" for name in SIMD],
    hdrs = [name + ".h" for name in SIMD],
)

weft_library(
    name = "ops",
    srcs = glob(
        ["*.cc"],
        exclude = [name + ".cc" for name in SIMD] + ["*_test.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in SIMD],
    ),
    deps = [
        ":rows",
        "//formats:image",
        "//formats/raster:cpu_kernels",
        "//framework:workers",
        "//gpu/element:element_kernel",
    ],
)

weft_test(
    name = "resize_test",
    srcs = ["resize_test.cc"],
    copts = ["-O0"],
    deps = [
        ":ops",
        "//formats/testing:tensors",
        "//framework/testing:status_matchers",
        "//gpu",
    ],
)
