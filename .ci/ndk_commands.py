#!/usr/bin/python3
"""Checks the commands that an Android build would run, against an NDK that has no files."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

TARGETS = {"arm64-v8a": "aarch64-linux-android28", "x86_64": "x86_64-linux-android28"}
LINK_FLAGS = (
    "-shared -fuse-ld=lld -static-libstdc++ -Wl,-z,max-page-size=16384 -lGLESv3 -lEGL -llog"
)
LINKED = "platform_android candidates_android on_load cord descriptor targets tasks unzip"
# Debian's libraries, and what only Linux has.
NOT_LINKED = [
    "-labsl",
    "-lprotobuf",
    "-lhwy",
    "-lfreetype",
    "-lminizip",
    "-lGLESv2",
    "OpenCL",
    "-lav",
    "_linux.pic.o",
]


def commands(ndk: str) -> list[list[str]]:
    query = 'mnemonic("CppCompile|AarLink", deps(//bindings/java/aar:android))'
    flags = ["--output=jsonproto", "--noinclude_artifacts", f"--repo_env=ANDROID_NDK_HOME={ndk}"]
    found = subprocess.check_output(["./dev", "aquery", "--noshow_progress", *flags, query])
    return [action["arguments"] for action in json.loads(found)["actions"]]


def faults(llvm: Path, abi: str, all_commands: list[list[str]]) -> list[str]:
    ours = [c for c in all_commands if c[c.index("-o") + 1].startswith(f"bazel-out/{abi}-")]
    [link] = [c for c in all_commands if c[c.index("-o") + 1].endswith(f"/{abi}/libweft_jni.so")]
    found = [] if len(ours) > 300 else [f"only {len(ours)} files are compiled"]
    for command in [*ours, link]:
        wanted = [str(llvm / "bin/clang"), f"--target={TARGETS[abi]}", f"--sysroot={llvm}/sysroot"]
        wanted += LINK_FLAGS.split() if command is link else ["-fPIC"]
        found += [
            f"{command[command.index('-o') + 1]} lacks {w}" for w in wanted if w not in command
        ]
        if "-include" in command and not any("weft_abseil_source" in a for a in command):
            found.append(f"{command[command.index('-o') + 1]} cannot find precompiled.h's Abseil")
    line = " ".join(link)
    found += [f"{name} is not linked" for name in LINKED.split() if f"/{name}.pic.o" not in line]
    found += [f"{name} is linked" for name in NOT_LINKED if name in line]
    found += [f"{a} is for another ABI" for a in link if a.endswith(".o") and f"/{abi}-" not in a]
    print(f"{abi}: {len(ours)} compilations and one link for {TARGETS[abi]}, {len(found)} faults")
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as ndk:
        llvm = Path(ndk).resolve() / "toolchains/llvm/prebuilt/linux-x86_64"
        llvm.mkdir(parents=True)
        all_commands = commands(ndk)
    sys.exit("\n".join(fault for abi in TARGETS for fault in faults(llvm, abi, all_commands)) or 0)


if __name__ == "__main__":
    main()
