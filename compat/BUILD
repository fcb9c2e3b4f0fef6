# What MediaPipe's sources include, on top of Weft. This folder is the include root.
# A header in absl/ hands over to the system's Abseil if that has it.

package(default_visibility = ["//visibility:public"])

filegroup(
    name = "headers",
    srcs = glob([
        "absl/**/*.h",
        "mediapipe/**/*.h",
    ]),
)

# For calculators. Those that include OpenCV or Eigen add //third_party:opencv or :eigen.
cc_library(
    name = "compat",
    hdrs = [":headers"],
    defines = ["MEDIAPIPE_DISABLE_GPU=1"],
    # Unlike `includes`, this comes before the system's Abseil whatever the order of `deps`.
    strip_include_prefix = "/compat",
    deps = [
        "//calculators/core:loop_calculators",
        "//formats/images:gpu_buffer",
        "//formats/images:video_header",
        "//formats/proto:anchor_proto",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//formats/proto:rect_proto",
        "//formats/proto:render_data_proto",
        "//framework/authoring:builder",
        "//framework/embedding:calculator_graph",
        "//framework/proto:stream_handler_options_proto",
        "//framework/testing:calculator_runner",
        "//third_party:absl_for_ported_code",
        "//third_party:gflags",
        "//third_party:glog",
    ],
)

# For their tests.
cc_library(
    name = "testing",
    testonly = True,
    deps = [
        ":compat",
        "//framework/testing:status_matchers",
        "//third_party:absl_for_ported_tests",
    ],
)
