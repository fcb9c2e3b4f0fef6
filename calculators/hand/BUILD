load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# What is particular to hands.
weft_library(
    name = "hand",
    visibility = ["//visibility:public"],
)
