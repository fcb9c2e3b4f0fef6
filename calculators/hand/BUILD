load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# From the landmarks of hands to their gestures.
weft_library(
    name = "hand",
    srcs = ["gesture_calculators.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/region:rects",
        "//formats/memory:tensor",
        "//formats/proto:classification_proto",
        "//formats/proto:landmark_proto",
        "//formats/proto:render_data_proto",
    ],
)
