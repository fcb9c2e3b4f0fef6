load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# Blendshapes, and the pose of a head.
weft_library(
    name = "face",
    visibility = ["//visibility:public"],
)
