load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# MediaPipe's older TfLite nodes, each a front on its newer twin.
weft_library(
    name = "tflite",
    visibility = ["//visibility:public"],
)
