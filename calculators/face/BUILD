load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = ["face_matrix_calculator.proto"],
)

# Blendshapes, and the pose of a head.
weft_library(
    name = "face",
    srcs = [
        "face_calculators.cc",
        "head_pose.cc",
    ],
    hdrs = ["head_pose.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":options_proto",
        "//calculators/common:ports",
        "//calculators/common:read_resource",
        "//formats/images:image",
        "//formats/proto:landmark_proto",
        "//gpu/storage:storages",
    ],
)
