load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = ["//visibility:public"])

weft_proto_library(
    name = "options_proto",
    srcs = glob(["*.proto"]),
    import_dir = "mediapipe/calculators/util",
    deps = [
        "//formats/proto:render_data_proto",
        "//framework/proto:calculator_proto",
    ],
)

# For //calculators/image:image_test and //calculators/landmark:landmark_test.
exports_files(glob(["*_test.cc"]))

weft_library(
    name = "annotation",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        ":options_proto",
        "//calculators:option_limits",
        "//calculators/image:pictures",
        "//calculators/region:rects",
        "//formats:video_header",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//framework/config",
        "//third_party:freetype",
    ],
)
