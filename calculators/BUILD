# Every built-in calculator.
cc_library(
    name = "calculators",
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/core",
        "//calculators/tensor/copy",
        "//calculators/tensor/kernel",
        "//calculators/tensor/raster",
        "//calculators/video",
    ],
)
