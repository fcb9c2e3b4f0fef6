load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# From a model's outputs to embeddings.
weft_library(
    name = "embedding",
    visibility = ["//visibility:public"],
)
