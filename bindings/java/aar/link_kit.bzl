"""All that linking libweft_jni.so for one ABI takes, but for the choice of calculators."""

LinkKitInfo = provider(fields = {
    "linker": "Its path.",
    "strip": "Its path.",
    "flags": "The toolchain's.",
    "library_flags": "For the system's libraries, which come last.",
    "whole": "Object files that are always linked.",
    "if_needed": "Object files that are linked if another refers to them.",
    "archives": "Prebuilt static libraries.",
    "calculators": "(source, object file) for the built-in calculators, which are among if_needed.",
})

_SourcesInfo = provider(fields = {"sources": "depset of (owner, File), for the built-in calculators"})

def _find_sources_impl(target, ctx):
    here = Label("//calculators")
    is_built_in = target.label.workspace_name == here.workspace_name and target.label.package.startswith("calculators/")
    files = getattr(ctx.rule.files, "srcs", []) if is_built_in else []
    return [_SourcesInfo(sources = depset(
        [(target.label, file) for file in files if file.is_source and file.extension == "cc"],
        transitive = [dep[_SourcesInfo].sources for dep in getattr(ctx.rule.attr, "deps", []) if _SourcesInfo in dep],
    ))]

_find_sources = aspect(_find_sources_impl, attr_aspects = ["deps"])

def _stem(file):
    return file.basename.partition(".")[0]

def _link_kit_impl(ctx):
    toolchain = ctx.attr._toolchain[cc_common.CcToolchainInfo]
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    action = {"feature_configuration": features, "action_name": "c++-link-dynamic-library"}
    variables = cc_common.create_link_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        is_linking_dynamic_library = True,
        must_keep_debug = True,
        user_link_flags = ctx.fragments.cpp.linkopts,
    )
    kit = LinkKitInfo(
        linker = cc_common.get_tool_for_action(**action),
        strip = toolchain.strip_executable,
        flags = cc_common.get_memory_inefficient_command_line(variables = variables, **action),
        library_flags = [],
        whole = [],
        if_needed = [],
        archives = [],
        calculators = [],
    )

    libraries = ctx.attr.deps + [ctx.attr._jni, ctx.attr._calculators]
    optional = [] if ctx.attr.all_calculators else ctx.attr._calculators[_SourcesInfo].sources.to_list()
    sources = {(owner, _stem(file)): file for owner, file in optional}
    merged = cc_common.merge_cc_infos(cc_infos = [library[CcInfo] for library in libraries])
    for part in merged.linking_context.linker_inputs.to_list():
        kit.library_flags.extend(part.user_link_flags)
        for library in part.libraries:
            objects = library.pic_objects or library.objects
            if not objects:
                archive = library.pic_static_library or library.static_library
                kit.archives.append(archive or fail("%s is a shared library, which weft_aar cannot pack" % part.owner))
            for object in objects:
                source = sources.get((part.owner, _stem(object)))
                if source:
                    kit.calculators.append((source, object))
                (kit.whole if library.alwayslink and not source else kit.if_needed).append(object)
    return [kit]

link_kit = rule(
    _link_kit_impl,
    doc = "For the system that Bazel is building for.",
    attrs = {
        "all_calculators": attr.bool(doc = "Links them whole, and leaves none to choose."),
        "deps": attr.label_list(providers = [CcInfo]),
        "_calculators": attr.label(default = "//graphs/modules", aspects = [_find_sources]),
        "_jni": attr.label(default = "//bindings/java:jni"),
        "_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
)

def _to_android_impl(_settings, attr):
    return {
        "//command_line_option:cpu": attr.abi,
        "//command_line_option:crosstool_top": "@weft_ndk//:suite",
        "//command_line_option:extra_toolchains": ["@weft_ndk//:" + attr.abi],
        "//command_line_option:force_pic": True,
        "//command_line_option:platforms": [str(Label("//third_party/cross:" + attr.abi))],
    }

_to_android = transition(implementation = _to_android_impl, inputs = [], outputs = [
    "//command_line_option:" + option
    for option in ["cpu", "crosstool_top", "extra_toolchains", "force_pic", "platforms"]
])

def _android_link_kit_impl(ctx):
    return [ctx.attr.kit[0][LinkKitInfo]]

android_link_kit = rule(_android_link_kit_impl, doc = "A link_kit, built with the NDK.", attrs = {
    "abi": attr.string(mandatory = True),
    "kit": attr.label(cfg = _to_android, providers = [LinkKitInfo]),
    "_allowlist_function_transition": attr.label(default = "@bazel_tools//tools/allowlists/function_transition_allowlist"),
})
