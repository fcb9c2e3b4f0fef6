load("//third_party:build_defs.bzl", "NO_FMA", "weft_library", "weft_test")

weft_library(
    name = "pictures",
    srcs = ["pictures.cc"],
    hdrs = ["pictures.h"],
    visibility = ["//calculators:__subpackages__"],
    deps = [
        "//calculators:ports",
        "//calculators:readback",
        "//calculators/image/ops",
        "//formats:gpu_buffer",
        "//formats:image_frame",
        "//formats/proto:color_proto",
        "//gpu:gpu_service",
    ],
)

weft_library(
    name = "model_region",
    srcs = ["model_region.cc"],
    hdrs = [
        "model_region.h",
        "region.h",
    ],
    copts = NO_FMA,
    deps = [
        "//calculators:ports",
        "//calculators/image/ops",
        "//calculators/region:geometry",
        "//formats/proto:rect_proto",
    ],
)

weft_library(
    name = "image",
    srcs = glob([
        "*_calculator.cc",
        "*_calculators.cc",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        ":model_region",
        ":pictures",
        "//calculators:option_limits",
        "//calculators/detection:model_output",
        "//calculators/image/proto:background_blur_calculator_proto",
        "//calculators/image/proto:image_cropping_calculator_proto",
        "//calculators/image/proto:image_to_tensor_calculator_proto",
        "//calculators/image/proto:image_transformation_calculator_proto",
        "//calculators/image/proto:recolor_calculator_proto",
        "//calculators/image/proto:segmentation_smoothing_calculator_proto",
        "//calculators/image/proto:set_alpha_calculator_proto",
        "//calculators/image/proto:tensors_to_segmentation_calculator_proto",
        "//calculators/image/proto:warp_affine_calculator_proto",
        "//calculators/tensor/raster:runner",
        "//formats:video_header",
        "//formats/proto:rect_proto",
    ],
)

weft_test(
    name = "image_test",
    srcs = glob(["*_test.cc"]) + ["//calculators/annotation:annotation_test.cc"],
    copts = ["-O0"],
    shard_count = 2,
    deps = [
        ":image",
        ":test_fixture",
        "//calculators/annotation",
    ],
)

weft_library(
    name = "test_fixture",
    testonly = True,
    srcs = ["test_fixture.cc"],
    hdrs = ["test_fixture.h"],
    copts = ["-O0"],
    deps = [
        ":pictures",
        "//formats:wrap",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
        "//third_party:opencv",
    ],
)
