#!/usr/bin/python3
"""Downloads the inference engines and MediaPipe's models from their makers' wheels on PyPI.

They go to weft/engines and weft/models in $XDG_CACHE_HOME or ~/.cache, where Weft looks for them.
What is there already is not downloaded again.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple


class Wheel(NamedTuple):
    requirement: str
    sha256: list[str]
    files: dict[str, str]  # From a pattern for names in the wheel, to a path in the cache.
    machine: str = os.uname().machine


WHEELS = [
    Wheel(
        "ai-edge-litert==2.2.0",
        [
            "0171f556fffa335281acd7d468de999fd4de32f6bf1a5f14e680676591cef764",  # x86_64
            "808da1d1b3f93f05ce27444bf3d3bed8be928d2779483b5065df226e01c599d5",  # aarch64
        ],
        {r"ai_edge_litert/libLiteRt\.so": "engines/libLiteRt.so"},
    ),
    Wheel(
        "onnxruntime==1.32.0",
        [
            "5a34fc4dfeb5a7b4a74c95dcba1e773d722abda720b474edf1b0c419dc6d163d",  # x86_64
            "2303372a85299b6757b0e11e1cbf13e410ddf7e10c37f4b37e99d1c90e7daf7c",  # aarch64
        ],
        {r"onnxruntime/capi/libonnxruntime\.so\..*": "engines/libonnxruntime.so"},
    ),
    Wheel(
        "mediapipe==0.10.21",
        ["05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"],
        {
            r"mediapipe/modules/.*\.(tflite|txt)": r"models/\g<0>",
            r".*\.dist-info/LICENSE": "models/mediapipe/LICENSE",
        },
        machine="x86_64",  # Models suit any.
    ),
]


def download(wheel: Wheel, folder: Path) -> Path:
    requirements = folder / "requirements.txt"
    hashes = [f"--hash=sha256:{digest}" for digest in wheel.sha256]
    requirements.write_text(" ".join([wheel.requirement, *hashes]))
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--no-deps", "--only-binary=:all:", "--python-version=3.11", "--require-hashes"]
    command += [f"--platform=manylinux_2_{glibc}_{wheel.machine}" for glibc in (27, 28)]
    if subprocess.call([*command, "--dest", folder, "--requirement", requirements]) != 0:
        sys.exit(f"weft-fetch: pip could not download {wheel.requirement}")
    return next(folder.glob("*.whl"))


def fetch(wheel: Wheel, cache: Path) -> None:
    receipt = cache / "fetched" / wheel.requirement.partition("==")[0]
    if receipt.exists():
        requirement, *paths = receipt.read_text().splitlines()
        if requirement == wheel.requirement and all((cache / path).exists() for path in paths):
            return
    print(f"weft-fetch: downloading {wheel.requirement}", file=sys.stderr)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        # By renaming, so that a program that has the old file open keeps all of it.
        def place(path: Path, contents: bytes) -> None:
            path.parent.mkdir(parents=True, exist_ok=True)
            unfinished = Path(folder, "unfinished")
            unfinished.write_bytes(contents)
            unfinished.replace(path)

        placed = []
        with zipfile.ZipFile(download(wheel, Path(folder))) as archive:
            for name in archive.namelist():
                for pattern, target in wheel.files.items():
                    if match := re.fullmatch(pattern, name):
                        placed.append(match.expand(target))
                        place(cache / placed[-1], archive.read(name))
        place(receipt, "\n".join([wheel.requirement, *placed]).encode())


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft"


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    for each in WHEELS:
        fetch(each, default_cache())
