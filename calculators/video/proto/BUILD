# Options, under MediaPipe's package, field numbers and import paths.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = ["opencv_video_encoder_calculator.proto"],
    import_dir = "mediapipe/calculators/video",
    deps = ["//framework/proto:calculator_proto"],
)

weft_proto_library(
    name = "picture_options_proto",
    srcs = ["opencv_encoded_image_to_image_frame_calculator.proto"],
    import_dir = "mediapipe/calculators/image",
    deps = ["//framework/proto:calculator_proto"],
)
