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

weft_library(
    name = "draft",
    srcs = ["draft.cc"],
    hdrs = [
        "draft.h",
        "stored_numbers.h",
    ],
    deps = [":network"],
)

weft_library(
    name = "composites",
    srcs = ["composites.cc"],
    hdrs = ["composites.h"],
    deps = [":draft"],
)

weft_library(
    name = "simplify",
    srcs = [
        "delay_transposes.cc",
        "simplify.cc",
    ],
    hdrs = [
        "rewrite.h",
        "simplify.h",
    ],
    deps = [":draft"],
)
