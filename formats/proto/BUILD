# MediaPipe's result messages, under its package, field numbers and import paths.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "anchor_proto",
    srcs = ["anchor.proto"],
    import_dir = "mediapipe/framework/formats/object_detection",
)

weft_proto_library(
    name = "rasterization_proto",
    srcs = ["rasterization.proto"],
    import_dir = "mediapipe/framework/formats/annotation",
)

[weft_proto_library(
    name = name + "_proto",
    srcs = [name + ".proto"],
    import_dir = "mediapipe/framework/formats",
    deps = deps,
) for name, deps in {
    "classification": [],
    "detection": [":location_data_proto"],
    "image_file_properties": [],
    "image_format": [],
    "landmark": [],
    "location_data": [":rasterization_proto"],
    "rect": [],
}.items()]

weft_proto_library(
    name = "color_proto",
    srcs = ["color.proto"],
    import_dir = "mediapipe/util",
)

weft_proto_library(
    name = "render_data_proto",
    srcs = ["render_data.proto"],
    import_dir = "mediapipe/util",
    deps = [":color_proto"],
)

weft_library(
    name = "message_types",
    srcs = ["message_types.cc"],
    hdrs = ["message_types.h"],
    deps = [
        ":anchor_proto",
        ":classification_proto",
        ":detection_proto",
        ":image_file_properties_proto",
        ":landmark_proto",
        ":rect_proto",
        ":render_data_proto",
        "//framework/packets",
    ],
)
