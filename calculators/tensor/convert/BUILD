load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# Converts pictures and matrices to tensors, and quantised tensors to floats.
weft_library(
    name = "convert",
    visibility = ["//visibility:public"],
)
