load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "options_proto",
    srcs = ["tile_options.proto"],
)

# Searches a picture in parts, for subjects that are too small for a detector to see in the whole.
weft_library(
    name = "tiles",
    srcs = glob(["*.cc"]),
    visibility = ["//visibility:public"],
    deps = [
        ":options_proto",
        "//calculators/common:option_limits",
        "//calculators/core:loop_calculators",
        "//calculators/image:picture_ports",
        "//calculators/region:rects",
        "//calculators/region:relative_box",
        "//calculators/tensor/raster:runner",
        "//formats/proto:detection_proto",
    ],
)
