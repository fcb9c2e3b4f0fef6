load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = later_folders())

weft_library(
    name = "video",
    srcs = [
        "picture_calculators.cc",
        "video_decoder_calculator.cc",
        "video_encoder_calculator.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/video/proto:options_proto",
        "//calculators/video/proto:picture_options_proto",
        "//formats/images:image_frame",
        "//formats/images:video_header",
        "//formats/proto:image_file_properties_proto",
        "//framework/authoring:calculator",
        "//media",
        "//media/io:file_system",
        "//media/pictures",
        "//media/video",
    ],
)

weft_test(
    name = "video_test",
    size = "small",
    srcs = ["video_test.cc"],
    deps = [
        ":video",
        "//framework/embedding:calculator_graph",
        "//framework/testing:status_matchers",
    ],
)
