load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# Follows a person's face and hands from their pose.
weft_library(
    name = "holistic",
    visibility = ["//visibility:public"],
)
