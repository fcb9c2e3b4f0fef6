# What a program runs tasks with. The tasks themselves are in //tasks/vision.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "running",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + [
        "//tasks:task_runner.h",
        "//tasks:vision.h",
    ],
    deps = [
        "//calculators/inference:model_list",
        "//formats/images:image",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//formats/shapes:geometry",
        "//framework/embedding:calculator_graph",
        "//gpu/api:gpu_service",
        "//tasks/planning",
        "//tasks/proto:task_options_proto",
    ],
)
