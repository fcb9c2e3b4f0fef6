# What calculators, subgraphs, input stream handlers and graphs are written with.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "calculator",
    srcs = glob(
        ["*.cc"],
        exclude = ["builder.cc"],
    ),
    hdrs = [
        "option_lookups.h",
        "registries.h",
        "file_resources.h",
        "unknown_names.h",
        "//framework:calculator.h",
        "//framework:calculator_context.h",
        "//framework:calculator_contract.h",
        "//framework:collection.h",
        "//framework:counters.h",
        "//framework:declaration.h",
        "//framework:graph_options.h",
        "//framework:graph_source.h",
        "//framework:input_queue.h",
        "//framework:input_stream_handler.h",
        "//framework:node.h",
        "//framework:node_options.h",
        "//framework:packet_type.h",
        "//framework:port_access.h",
        "//framework:resources.h",
        "//framework:streams.h",
        "//framework:subgraph.h",
        "//framework:tag_map.h",
        "//framework:typed_packet.h",
    ],
    deps = [
        "//framework/packets",
        "//framework/proto:calculator_proto",
        "//framework/support",
        "//framework/support:graph_service",
        "//framework/support:protobuf",
    ],
)

weft_library(
    name = "builder",
    srcs = ["builder.cc"],
    hdrs = [
        "//framework:builder.h",
        "//framework:builder_ports.h",
    ],
    deps = [":calculator"],
)
