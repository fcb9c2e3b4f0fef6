load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "picture_ports",
    srcs = ["picture_ports.cc"],
    hdrs = ["picture_ports.h"],
    deps = [
        "//calculators/common:ports",
        "//calculators/common:readback",
        "//calculators/image/ops",
        "//formats/images:gpu_buffer",
        "//formats/images:image_frame",
        "//formats/proto:color_proto",
        "//gpu/api:gpu_service",
    ],
)

weft_library(
    name = "model_region",
    srcs = ["model_region.cc"],
    hdrs = [
        "model_region.h",
        "region.h",
    ],
    deps = [
        "//calculators/common:ports",
        "//calculators/image/ops",
        "//calculators/region:rects",
        "//calculators/region:solve",
        "//formats/proto:rect_proto",
        "//formats/shapes:geometry",
    ],
)

weft_library(
    name = "thumbnail",
    srcs = [
        "thumbnail.cc",
        "thumbnailer.cc",
    ],
    hdrs = [
        "thumbnail.h",
        "thumbnailer.h",
    ],
    deps = [
        "//calculators/common:readback",
        "//calculators/image/ops",
        "//formats/proto:rect_proto",
        "//formats/shapes:geometry",
    ],
)

weft_library(
    name = "image",
    srcs = glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    hdrs = ["framing.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":model_region",
        ":picture_ports",
        ":thumbnail",
        "//calculators/common:model_output",
        "//calculators/common:option_limits",
        "//calculators/image/ops:patches",
        "//calculators/image/proto:gl_scaler_calculator_proto",
        "//calculators/image/proto:image_cropping_calculator_proto",
        "//calculators/image/proto:image_to_tensor_calculator_proto",
        "//calculators/image/proto:image_transformation_calculator_proto",
        "//calculators/image/proto:own",
        "//calculators/image/proto:recolor_calculator_proto",
        "//calculators/image/proto:scale_image_calculator_proto",
        "//calculators/image/proto:segmentation_smoothing_calculator_proto",
        "//calculators/image/proto:set_alpha_calculator_proto",
        "//calculators/image/proto:tensors_to_segmentation_calculator_proto",
        "//calculators/image/proto:warp_affine_calculator_proto",
        "//calculators/tensor/raster:runner",
        "//formats/images:video_header",
        "//formats/proto:rect_proto",
    ],
)
