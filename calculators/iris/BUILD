load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = glob(["*.proto"]),
    import_dir = "mediapipe/graphs/iris_tracking/calculators",
    deps = [
        "//formats/proto:color_proto",
        "//framework/proto:calculator_proto",
    ],
)

# Measures and draws irises.
weft_library(
    name = "iris",
    srcs = ["iris_calculators.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":options_proto",
        "//calculators/common:option_limits",
        "//calculators/common:ports",
        "//formats/proto:image_file_properties_proto",
        "//formats/proto:landmark_proto",
        "//formats/proto:render_data_proto",
        "//formats/shapes:geometry",
    ],
)
