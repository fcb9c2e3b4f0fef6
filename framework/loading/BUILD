load("//third_party:build_defs.bzl", "weft_library")

# What LoadPlugin learns about a library before it lets any of it run.
weft_library(
    name = "loading",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    visibility = ["//framework:__pkg__"],
    deps = [
        "//framework:protobuf_versions",
        "//framework:support",
        "//third_party:protobuf",
    ],
)
