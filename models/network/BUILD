load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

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
    deps = [
        "//formats/shapes:geometry",
        "//framework/support:status",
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
        "pass.h",
        "simplify.h",
    ],
    deps = [":draft"],
)
