package(default_visibility = ["//visibility:public"])

# Every built-in calculator.
cc_library(
    name = "calculators",
    deps = [
        ":portable",
        "//calculators/video",
    ],
)

# Those that do without FFmpeg, and so can go to Android.
cc_library(
    name = "portable",
    deps = [
        "//calculators/annotation",
        "//calculators/core",
        "//calculators/detection",
        "//calculators/embedding",
        "//calculators/face",
        "//calculators/hand",
        "//calculators/holistic",
        "//calculators/image",
        "//calculators/inference",
        "//calculators/iris",
        "//calculators/landmark",
        "//calculators/region",
        "//calculators/tensor/convert",
        "//calculators/tensor/copy",
        "//calculators/tensor/kernel",
        "//calculators/tensor/raster",
        "//calculators/tflite",
        "//calculators/tiles",
        "//calculators/tracking",
    ],
)
