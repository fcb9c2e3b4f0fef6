load("//third_party:build_defs.bzl", "weft_proto_library", "weft_test")
load(":check_headers.bzl", "check_headers")

filegroup(
    name = "sources",
    srcs = glob([
        "*.cc",
        "*.proto",
    ]),
    visibility = ["//visibility:public"],
)

weft_proto_library(
    name = "options_proto",
    srcs = ["scale_calculator.proto"],
    import_dir = "mediapipe/calculators/example",
    deps = ["//compat"],
)

check_headers(
    name = "headers_compile_alone",
    testonly = True,
    hdrs = ["//compat:headers"],
    # These modules of OpenCV are large, and each header only includes one.
    skip = ["opencv_%s_inc.h" % module for module in [
        "calib3d",
        "features2d",
        "highgui",
        "imgcodecs",
        "video",
    ]],
    deps = [
        "//compat:testing",
        "//third_party:eigen",
        "//third_party:opencv",
    ],
)

weft_test(
    name = "compat_test",
    srcs = glob(["*.cc"]),
    data = [":headers_compile_alone"],
    deps = [
        ":options_proto",
        "//compat:testing",
        "//third_party:opencv",
    ],
)
