load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "pictures",
    srcs = ["pictures.cc"],
    hdrs = ["pictures.h"],
    visibility = ["//calculators:__subpackages__"],
    deps = [
        "//calculators/image/ops",
        "//formats:gpu_buffer",
        "//formats:image_frame",
        "//framework:calculator",
        "//gpu:gpu_service",
    ],
)

weft_library(
    name = "image",
    srcs = glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    hdrs = ["region.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":pictures",
        "//calculators/image/proto:background_blur_calculator_proto",
        "//calculators/image/proto:image_cropping_calculator_proto",
        "//calculators/image/proto:image_to_tensor_calculator_proto",
        "//calculators/image/proto:image_transformation_calculator_proto",
        "//calculators/image/proto:recolor_calculator_proto",
        "//calculators/image/proto:set_alpha_calculator_proto",
        "//calculators/image/proto:tensors_to_segmentation_calculator_proto",
        "//calculators/tensor/raster:runner",
        "//formats:video_header",
        "//formats/proto:rect_proto",
    ],
)
