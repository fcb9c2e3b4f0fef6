# Every built-in calculator.
cc_library(
    name = "calculators",
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/annotation",
        "//calculators/core",
        "//calculators/detection",
        "//calculators/image",
        "//calculators/inference",
        "//calculators/tensor/copy",
        "//calculators/tensor/kernel",
        "//calculators/tensor/raster",
        "//calculators/video",
    ],
)
