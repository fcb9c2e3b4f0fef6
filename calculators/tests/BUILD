# The tests that span several kinds of calculator.

load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "image_fixture",
    testonly = True,
    srcs = ["image_fixture.cc"],
    hdrs = ["image_fixture.h"],
    copts = ["-O0"],
    deps = [
        "//calculators/image:picture_ports",
        "//formats/memory:wrap",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
        "//third_party:opencv",
    ],
)

weft_test(
    name = "image_test",
    srcs = [
        "annotation_test.cc",
        "color_test.cc",
        "cover_test.cc",
        "geometry_test.cc",
        "looks_test.cc",
        "resize_test.cc",
        "yuv_test.cc",
    ],
    shard_count = 2,
    deps = [
        ":image_fixture",
        "//calculators/annotation",
        "//calculators/image",
        "//calculators/image/proto:scale_image_calculator_proto",
        "//calculators/tensor/convert",
        "//calculators/tracking",
        "//formats/testing:tensors",
    ],
)

weft_library(
    name = "node_under_test",
    testonly = True,
    srcs = ["node_under_test.cc"],
    hdrs = ["node_under_test.h"],
    copts = ["-O0"],
    deps = [
        "//calculators/common:ports",
        "//formats/images:image",
        "//formats/proto:message_types",
        "//framework/testing:harness",
        "//framework/testing:status_matchers",
    ],
)

weft_test(
    name = "landmark_test",
    srcs = [
        "landmark_test.cc",
        "region_test.cc",
        "render_data_test.cc",
        "search_test.cc",
        "tracking_test.cc",
    ],
    deps = [
        ":node_under_test",
        "//calculators/annotation",
        "//calculators/detection",
        "//calculators/hand",
        "//calculators/image:thumbnail",
        "//calculators/landmark",
        "//calculators/region",
        "//calculators/tiles",
        "//calculators/tracking",
    ],
)
