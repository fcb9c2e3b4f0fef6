load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "annotation",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//calculators/annotation/proto:options_proto",
        "//calculators/common:option_limits",
        "//calculators/image:picture_ports",
        "//calculators/region:rects",
        "//formats/images:video_header",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//framework/config",
        "//third_party:freetype",
    ],
)
