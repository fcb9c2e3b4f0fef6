# The built-in input stream handlers.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "handlers",
    srcs = glob(["*.cc"]),
    deps = [
        "//framework/authoring:calculator",
        "//framework/proto:stream_handler_options_proto",
    ],
)
