#!/usr/bin/python3
"""Packs an AAR: the libraries, the graphs, and the resources and engines that those need."""

import argparse
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

# From a model's extension, to its engine's library and Maven artifact.
ENGINES = {
    ".tflite": ("libLiteRt.so", "com.google.ai.edge.litert:litert:2.2.0"),
    ".onnx": ("libonnxruntime.so", "com.microsoft.onnxruntime:onnxruntime-android:1.32.0"),
}
ANDROID_MACHINES = {"arm64-v8a": "AArch64", "x86_64": "X86-64"}
PAGE_BYTES = 16 << 10
FONT = "fonts/DejaVuSans.ttf"


class Refusal(Exception):
    pass


class Contents(dict[str, bytes]):
    def add(self, path: str, data: bytes) -> None:
        if self.setdefault(path, data) != data:
            raise Refusal(f"two different files would be {path}")


def check_library(abi: str, name: str, library: bytes) -> None:
    if abi not in ANDROID_MACHINES:
        return
    with tempfile.NamedTemporaryFile() as file:
        file.write(library)
        file.flush()
        command = ["readelf", "--wide", "--file-header", "--segments", "--dynamic", file.name]
        facts = subprocess.run(command, capture_output=True, text=True, env={"LC_ALL": "C"}).stdout
    if not re.search(rf"Machine:.*{ANDROID_MACHINES[abi]}", facts):
        raise Refusal(f"{name} is no library for {abi}")
    if re.search(r"\(NEEDED\).*\[.*\.so\.\d", facts):
        raise Refusal(f"{name} for {abi} was built for Linux, so Android cannot load it")
    if any(int(a, 16) < PAGE_BYTES for a in re.findall(r"^ *LOAD .* (\w+)$", facts, re.MULTILINE)):
        raise Refusal(f"{name} for {abi} is not aligned for 16 KB pages")


def named_files(inventory: str) -> set[str]:
    """The strings among the options that look like paths of files."""
    return set(re.findall(r'^ *\w+: "([^"\\\n]+\.[A-Za-z]\w*)"$', inventory, re.MULTILINE))


def add_resources(contents: Contents, names: set[str], offered: list[Path]) -> None:
    for name in sorted(names):
        # Android finds an asset only by its plain relative path.
        is_plain = not {"", ".", ".."} & set(name.split("/"))
        matches = [file for file in offered if is_plain and f"/{file}".endswith(f"/{name}")]
        for file in matches:
            contents.add(f"assets/{name}", file.read_bytes())
        if not matches and Path(name).suffix in [*ENGINES, ".txt"]:
            print(f"weft_aar: warning: the app's loader must supply {name}", file=sys.stderr)


def add_engine(contents: Contents, extension: str, abis: list[str], offered: list[Path]) -> None:
    library, artifact = ENGINES[extension]
    paths = {abi: f"jni/{abi}/{library}" for abi in abis}
    for file in offered:
        if not zipfile.is_zipfile(file):
            raise Refusal(f"{file} is no .aar file")
        with zipfile.ZipFile(file) as archive:
            if not set(paths.values()) <= set(archive.namelist()):
                continue
            for abi, path in paths.items():
                check_library(abi, f"{file}: {library}", archive.read(path))
                contents.add(path, archive.read(path))
            for name in archive.namelist():
                if re.search(r"(?i)(licen[cs]e|notice)[^/]*$", name):
                    contents.add(
                        f"licenses/{Path(library).stem}/{Path(name).name}", archive.read(name)
                    )
            return
    raise Refusal(
        f"{extension} models need {', '.join(paths.values())}. Download the .aar of {artifact}, "
        "and list it in `engines` or, for `./dev aar`, put it in the folder WEFT_ANDROID_ENGINES"
    )


def gather(arguments: argparse.Namespace) -> Contents:
    contents = Contents({"R.txt": b""})
    for path, file in arguments.file:
        contents.add(path, Path(file).read_bytes())
    for abi, file in arguments.library:
        check_library(abi, "libweft_jni.so", Path(file).read_bytes())
        contents.add(f"jni/{abi}/libweft_jni.so", Path(file).read_bytes())

    inventory = arguments.inventory.read_text("utf-8")
    names = named_files(inventory)
    if 'calculator: "AnnotationOverlayCalculator"' in inventory:
        names.add(FONT)
    add_resources(contents, names, arguments.resource)

    extensions = {".tflite"} if arguments.tasks else set()
    if re.search(r'calculator: "InferenceCalculator\w*"', inventory):
        # A model that arrives as a side packet is most likely MediaPipe's kind.
        extensions |= {Path(name).suffix for name in names} & set(ENGINES) or {".tflite"}
    for extension in sorted(extensions):
        add_engine(contents, extension, [abi for abi, _ in arguments.library], arguments.engine)
    return contents


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--inventory", type=Path, required=True)
    parser.add_argument("--file", nargs=2, action="append", default=[], metavar=("PATH", "FILE"))
    parser.add_argument("--library", nargs=2, action="append", metavar=("ABI", "FILE"))
    parser.add_argument("--resource", type=Path, action="append", default=[])
    parser.add_argument("--engine", type=Path, action="append", default=[])
    parser.add_argument("--tasks", action="store_true", help="the libraries have the tasks")
    arguments = parser.parse_args()
    try:
        contents = gather(arguments)
    except Refusal as refusal:
        sys.exit(f"weft_aar: {refusal}")
    with zipfile.ZipFile(arguments.output, "w") as archive:
        for path, data in sorted(contents.items()):
            archive.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
