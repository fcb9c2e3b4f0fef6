load("//third_party:build_defs.bzl", "NO_FMA", "weft_library")

package(default_visibility = ["//:from_models"])

weft_library(
    name = "network",
    srcs = [
        "evaluate.cc",
        "functions.cc",
        "network.cc",
        "operations.cc",
    ],
    hdrs = [
        "evaluate.h",
        "functions.h",
        "network.h",
        "operations.h",
    ],
    copts = NO_FMA,
    deps = [
        "//formats:geometry",
        "//framework:status",
    ],
)
