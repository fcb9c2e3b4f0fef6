load("//bindings/java:java.bzl", "JUNIT", "java_jar")
load("//third_party:build_defs.bzl", "weft_binary")

package(default_testonly = True)

filegroup(
    name = "quoted",
    srcs = [
        "CameraBuffersTest.java",
        "CameraGraph.java",
        "ExamplesTest.java",
        "TaskTest.java",
    ],
    visibility = ["//docs:__pkg__"],
)

java_jar(
    name = "tests",
    srcs = glob(["*.java"]),
    system_jars = JUNIT,
    visibility = ["//bindings/java/aar:__pkg__"],
    deps = ["//bindings/java:weft"],
)

weft_binary(
    name = "libapplication_gl.so",
    srcs = ["application_gl.cc"],
    linkshared = True,
    deps = [
        "//third_party:gles",
        "//third_party:jni",
    ],
)

genrule(
    name = "photo",
    srcs = ["//graphs:photos/chelsea.png"],
    outs = ["chelsea.rgba"],
    cmd = "ffmpeg -v error -i $< -f rawvideo -pix_fmt rgba $@",
)

[sh_test(
    name = name,
    size = size,
    srcs = ["junit.sh"],
    args = classes,
    data = [
        ":libapplication_gl.so",
        ":photo",
        ":tests",
        "//bindings/c:photo",
        "//bindings/java:libweft_jni.so",
        "//bindings/java:weft",
        "//gpu/testing:libandroid.so",
    ],
) for name, size, classes in [
    (
        "java_test",
        "medium",
        [
            "ExamplesTest",
            "GpuTest",
            "GraphTest",
            "PacketTest",
            "TaskTest",
        ],
    ),
    (
        "camera_buffers_test",
        "medium",
        ["CameraBuffersTest"],
    ),
    (
        "memory_test",
        "large",
        ["MemoryTest"],
    ),
]]
