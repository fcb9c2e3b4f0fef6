load("//third_party:build_defs.bzl", "weft_library")

# The built-in input stream handlers.
weft_library(
    name = "handlers",
    srcs = glob(["*_handlers.cc"]),
    visibility = ["//framework:__subpackages__"],
    deps = [
        "//framework:calculator",
        "//framework/proto:stream_handler_options_proto",
    ],
)

filegroup(
    name = "tests",
    srcs = glob(["*_test.cc"]),
    visibility = ["//framework:__pkg__"],
)
