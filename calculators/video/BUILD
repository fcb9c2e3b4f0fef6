load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library", "weft_test")

package(default_visibility = ["//visibility:public"])

weft_proto_library(
    name = "options_proto",
    srcs = ["opencv_video_encoder_calculator.proto"],
    import_dir = "mediapipe/calculators/video",
    deps = ["//framework/proto:calculator_proto"],
)

weft_library(
    name = "video",
    srcs = [
        "video_decoder_calculator.cc",
        "video_encoder_calculator.cc",
    ],
    deps = [
        ":options_proto",
        "//formats:image_frame",
        "//formats:video_header",
        "//framework:calculator",
        "//media",
        "//media/io:file_system",
        "//media/video",
    ],
)

weft_test(
    name = "video_test",
    size = "small",
    srcs = ["video_test.cc"],
    deps = [
        ":video",
        "//framework:calculator_graph",
        "//framework/testing:status_matchers",
    ],
)
