load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# Irises, and their distance from the camera.
weft_library(
    name = "iris",
    visibility = ["//visibility:public"],
)
