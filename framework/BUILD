load("//third_party:build_defs.bzl", "platform_source", "weft_library", "weft_test")
load(":version.bzl", "versioned_file")

package(default_visibility = ["//visibility:public"])

versioned_file(
    name = "version_h",
    out = "version.h",
    template = "version.h.in",
)

weft_library(
    name = "version",
    hdrs = ["version.h"],
)

weft_library(
    name = "status",
    srcs = ["status.cc"],
    hdrs = [
        "status.h",
        "value_or_throw.h",
    ],
    deps = [
        ":version",
        "//third_party:absl",
    ],
)

weft_library(
    name = "packet",
    srcs = [
        "conversion.cc",
        "packet.cc",
        "timestamp.cc",
        "type_id.cc",
    ],
    hdrs = [
        "conversion.h",
        "packet.h",
        "payload.h",
        "timestamp.h",
        "type_id.h",
    ],
    deps = [":status"],
)

weft_library(
    name = "graph_service",
    hdrs = ["graph_service.h"],
    deps = [":status"],
)

weft_library(
    name = "support",
    srcs = [
        "lookup_log.cc",
        "read_file.cc",
        "registry.cc",
        "suggestion.cc",
    ],
    hdrs = [
        "lookup_log.h",
        "read_file.h",
        "registry.h",
        "suggestion.h",
    ],
    visibility = ["//:from_framework"],
    deps = [":status"],
)

weft_library(
    name = "protobuf_versions",
    hdrs = ["protobuf_versions.h"],
    visibility = ["//:from_framework"],
    deps = ["//third_party:protobuf"],
)

# For writing calculators, subgraphs and input stream handlers.
weft_library(
    name = "calculator",
    srcs = [
        "calculator.cc",
        "calculator_context.cc",
        "calculator_contract.cc",
        "collection.cc",
        "graph_source.cc",
        "input_queue.cc",
        "node_options.cc",
        "packet_type.cc",
        "registries.cc",
        "resources.cc",
        "streams.cc",
        "tag_map.cc",
    ],
    hdrs = [
        "calculator.h",
        "calculator_context.h",
        "calculator_contract.h",
        "collection.h",
        "counters.h",
        "graph_options.h",
        "graph_source.h",
        "input_queue.h",
        "input_stream_handler.h",
        "node.h",
        "node_options.h",
        "packet_type.h",
        "port_access.h",
        "registries.h",
        "resources.h",
        "streams.h",
        "subgraph.h",
        "tag_map.h",
        "text_format.h",
        "typed_packet.h",
    ],
    deps = [
        ":graph_service",
        ":packet",
        ":protobuf_versions",
        ":support",
        "//framework/proto:calculator_proto",
    ],
)

weft_library(
    name = "resource_path",
    hdrs = ["resource_path.h"],
    deps = [":calculator"],
)

# For writing graphs in C++.
weft_library(
    name = "builder",
    srcs = ["builder.cc"],
    hdrs = [
        "builder.h",
        "builder_ports.h",
    ],
    deps = [":calculator"],
)

weft_library(
    name = "plugin",
    srcs = ["plugin.cc"],
    hdrs = ["plugin.h"],
    deps = [
        ":calculator",
        "//framework/loading",
    ],
)

# What CalculatorGraph's interface and the runtime have in common.
weft_library(
    name = "run_types",
    hdrs = [
        "deadline.h",
        "executor.h",
        "output_stream_poller.h",
        "profile.h",
    ],
    visibility = ["//framework:__subpackages__"],
    deps = [":packet"],
)

weft_library(
    name = "tracer",
    srcs = ["tracer.cc"],
    hdrs = ["tracer.h"],
    visibility = ["//:from_framework"],
    deps = [":run_types"],
)

weft_library(
    name = "cache_folder",
    hdrs = ["cache_folder.h"],
    visibility = ["//:from_framework"],
)

weft_library(
    name = "platform",
    srcs = platform_source("platform"),
    hdrs = ["platform.h"],
    visibility = ["//:from_framework"],
    deps = [":cache_folder"],
)

# So that every build compiles and lints it.
weft_library(
    name = "android_source",
    srcs = ["platform_android.cc"],
    deps = [":platform"],
)

weft_library(
    name = "workers",
    srcs = ["workers.cc"],
    hdrs = ["workers.h"],
    visibility = ["//:from_framework"],
    deps = ["//third_party:absl"],
)

# For running graphs.
weft_library(
    name = "calculator_graph",
    srcs = ["calculator_graph.cc"],
    hdrs = ["calculator_graph.h"],
    deps = [
        ":calculator",
        ":run_types",
        "//framework/config",
        "//framework/runtime",
    ],
)

weft_library(
    name = "graph_path",
    srcs = ["graph_path.cc"],
    hdrs = ["graph_path.h"],
    deps = [
        ":calculator_graph",
        "//framework/config",
    ],
)

weft_test(
    name = "framework_test",
    copts = ["-O0"],  # Test code takes long to optimise and no time to run.
    srcs = glob(["*_test.cc"]) + [
        "//framework/%s:tests" % part
        for part in [
            "config",
            "handlers",
            "runtime",
            "threads",
        ]
    ],
    deps = [
        ":builder",
        ":graph_path",
        ":plugin",
        "//framework/config",
        "//framework/config:test_options_proto",
        "//framework/testing:calculator_runner",
        "//framework/testing:harness",
        "//framework/testing:scripted_graph",
    ],
)
