load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = later_folders())

# Every core calculator.
weft_library(
    name = "core",
    srcs = [
        "flow_limiter_calculator.cc",
        "list_calculators.cc",
        "packet_cloner_calculator.cc",
        "packet_resampler_calculator.cc",
        "packet_thinner_calculator.cc",
        "pass_through_calculator.cc",
        "previous_loopback_calculator.cc",
        "selecting_calculators.cc",
        "side_packet_calculators.cc",
        "switch_calculators.cc",
        "switch_container.cc",
        "typed_calculators.cc",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":internal",
        ":loop_calculators",
        "//calculators/common:option_limits",
        "//calculators/common:ports",
        "//calculators/core/proto:collection_has_min_size_calculator_proto",
        "//calculators/core/proto:options_proto",
        "//calculators/core/proto:switch_container_proto",
        "//formats/images:gpu_buffer",
        "//formats/images:image",
        "//formats/images:image_frame",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//formats/proto:rect_proto",
        "//formats/proto:render_data_proto",
        "//framework/authoring:calculator",
    ],
)

# The templates, for loops over types of your own.
weft_library(
    name = "loop_calculators",
    srcs = ["loop_calculators.cc"],
    hdrs = ["loop_calculators.h"],
    deps = [
        ":internal",
        "//framework/authoring:calculator",
    ],
)

weft_library(
    name = "internal",
    srcs = ["forwarding.cc"],
    hdrs = [
        "backlog.h",
        "forwarding.h",
        "frame_rate.h",
        "list_calculators.h",
        "switch_ports.h",
    ],
    visibility = ["//visibility:private"],
    deps = [
        "//formats/images:video_header",
        "//framework/authoring:calculator",
    ],
)

weft_library(
    name = "graph_fixture",
    testonly = True,
    srcs = ["graph_fixture.cc"],
    hdrs = ["graph_fixture.h"],
    copts = ["-O0"],
    visibility = ["//visibility:private"],
    deps = [
        "//framework/embedding:calculator_graph",
        "//framework/testing:status_matchers",
    ],
)

weft_test(
    name = "core_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":core",
        ":graph_fixture",
    ],
)
