load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

filegroup(
    name = "files",
    srcs = glob(["*.pbtxt"]),
)

weft_proto_library(
    name = "module_options_proto",
    srcs = ["module_options.proto"],
    deps = [
        "//calculators/image/proto:image_to_tensor_calculator_proto",
        "//calculators/tracking:options_proto",
    ],
)

weft_proto_library(
    name = "crowd_detector_options_proto",
    srcs = ["crowd_detector_options.proto"],
    deps = [
        ":module_options_proto",
        "//calculators/tiles:options_proto",
    ],
)

weft_proto_library(
    name = "object_detector_options_proto",
    srcs = ["object_detector_options.proto"],
    deps = ["//calculators/detection/proto:image_to_model_input_calculator_proto"],
)

genrule(
    name = "embed",
    srcs = [
        ":files",
        "//graphs/marks:files",
    ],
    outs = ["embedded.cc"],
    cmd = "$(location embed.sh) $(SRCS) > $@",
    tools = ["embed.sh"],
    visibility = ["//visibility:private"],
)

# Every module and //graphs/marks, with the calculators. They are compiled in, so that a graph finds them wherever its
# own file is, and also where it has none.
weft_library(
    name = "modules",
    srcs = [":embed"],
    visibility = ["//visibility:public"],
    deps = [
        ":crowd_detector_options_proto",
        ":module_options_proto",
        ":object_detector_options_proto",
        "//calculators:portable",
        "//framework/authoring:calculator",
    ],
)
