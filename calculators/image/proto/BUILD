# Options, under MediaPipe's package, field numbers and import paths where it has them.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

PORTED = [
    ("gl_scaler_calculator", "mediapipe/gpu", [":scale_mode_proto"]),
    ("gpu_origin", "mediapipe/gpu", []),
    ("image_cropping_calculator", "mediapipe/calculators/image", []),
    ("image_to_tensor_calculator", "mediapipe/calculators/tensor", [":gpu_origin_proto"]),
    ("image_transformation_calculator", "mediapipe/calculators/image", [":rotation_mode_proto", ":scale_mode_proto"]),
    ("recolor_calculator", "mediapipe/calculators/image", ["//formats/proto:color_proto"]),
    ("rotation_mode", "mediapipe/calculators/image", []),
    ("scale_image_calculator", "mediapipe/calculators/image", ["//formats/proto:image_format_proto"]),
    ("scale_mode", "mediapipe/gpu", []),
    ("segmentation_smoothing_calculator", "mediapipe/calculators/image", []),
    ("set_alpha_calculator", "mediapipe/calculators/image", []),
    ("tensors_to_segmentation_calculator", "mediapipe/calculators/tensor", [":gpu_origin_proto"]),
    ("warp_affine_calculator", "mediapipe/calculators/image", [":gpu_origin_proto"]),
]

# Every other file is Weft's own.
OWN = [
    (file[:-len(".proto")], "weft/calculators/image", ["//formats/proto:color_proto"])
    for file in glob(["*.proto"], exclude = [row[0] + ".proto" for row in PORTED])
]

[weft_proto_library(
    name = name + "_proto",
    srcs = [name + ".proto"],
    import_dir = import_dir,
    deps = ["//framework/proto:calculator_proto"] + deps,
) for name, import_dir, deps in PORTED + OWN]

cc_library(
    name = "own",
    deps = [row[0] + "_proto" for row in OWN],
)
