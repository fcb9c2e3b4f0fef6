"""The order of Weft's folders. A folder may use only those before it."""

# The tops of framework/, formats/, gpu/ and tasks/ hold only installed headers. Each of those is
# built with the folder that implements it.
FOLDERS = [
    "framework",
    "framework/proto",
    "framework/support",
    "framework/threads",
    "framework/packets",
    "framework/tracing",
    "framework/authoring",
    "framework/handlers",
    "framework/plugins",
    "framework/config",
    "framework/runtime",
    "framework/embedding",
    "framework/testing",
    "framework/tests",
    "framework/verification",
    #
    "formats",
    "formats/proto",
    "formats/shapes",
    "formats/raster",
    "formats/memory",
    "formats/images",
    "formats/raster/testing",
    "formats/testing",
    "formats/tests",
    #
    "gpu",
    "gpu/driver",
    "gpu/driver/gl",
    "gpu/driver/cl",
    "gpu/device",
    "gpu/kernel",
    "gpu/raster",
    "gpu/storage",
    "gpu/element",
    "gpu/api",
    "gpu/gl",
    "gpu/cl",
    "gpu/hardware_buffer",
    "gpu/testing",
    "gpu/tests",
    #
    "models/network",
    "models",
    "models/cores",
    "models/tflite",
    "models/bundle",
    "models/metadata",
    "models/onnx",
    "models/litert",
    "models/onnxruntime",
    "models/gpu",
    "models/runner",
    "models/tests",
    #
    "media/io",
    "media/tables",
    "media/video",
    "media/pictures",
    "media/window",
    "media",
    #
    "calculators/common",
    "calculators/core/proto",
    "calculators/core",
    "calculators/tensor/copy",
    "calculators/tensor/raster",
    "calculators/tensor/kernel",
    "calculators/region/proto",
    "calculators/region",
    "calculators/inference/proto",
    "calculators/inference",
    "calculators/image/proto",
    "calculators/image/ops",
    "calculators/image",
    "calculators/tensor/convert",
    "calculators/detection/proto",
    "calculators/detection",
    "calculators/landmark/proto",
    "calculators/landmark",
    "calculators/tracking",
    "calculators/tiles",
    "calculators/annotation/proto",
    "calculators/annotation",
    "calculators/embedding",
    "calculators/face",
    "calculators/hand",
    "calculators/holistic",
    "calculators/iris",
    "calculators/tflite",
    "calculators/video/proto",
    "calculators/video",
    "calculators",
    "calculators/tests",
    #
    "graphs/marks",
    "graphs/modules",
    "graphs",
    "graphs/tests",
    #
    "tasks",
    "tasks/proto",
    "tasks/planning",
    "tasks/running",
    "tasks/vision",
    "tasks/tests",
    #
    "compat",
    "compat/tests",
    #
    "bindings/c",
    "bindings/java",
    "bindings/java/tests",
    "bindings/java/aar",
    "",  # The whole library, as //:api and //:weft.
    #
    "tools/terminal",
    "tools/loading",
    "tools/check",
    "tools/describe",
    "tools/draw",
    "tools/model",
    "tools/run",
    "tools",
    #
    "bindings/python",  # It loads, draws and reports on graphs as the command does.
    #
    "examples/classifier",  # A script that the SDK installs.
    "sdk",
    "tests",
    "bindings/python/tests",
    "examples/custom_calculator",
    "examples/hello_world",
    "examples/video",
    "sdk/tests",
    "benchmarks",
    "docs/examples",
    "docs",
]

def _later():
    here = native.package_name()
    if here not in FOLDERS:
        fail("Add \"%s\" to //:folders.bzl, after the folders that it uses." % here)
    return FOLDERS[FOLDERS.index(here) + 1:]

def later_folders(within = ""):
    """A visibility: the folders after this one, or those of them whose path starts with `within`."""
    return ["//%s:__pkg__" % folder for folder in _later() if folder.startswith(within)]

def check_order(*attributes):
    """Holds the order for the few targets that are public, and so visible to earlier folders too."""
    later = _later()
    for used in [label for labels in attributes if type(labels) == "list" for label in labels]:
        if type(used) == "string" and used.startswith("//") and used[2:].split(":")[0] in later:
            fail("%s cannot use %s, which comes later in //:folders.bzl." % (native.package_name(), used))
