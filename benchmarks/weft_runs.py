"""Runs graphs on a list of frames with the weft command, for parity.py."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from real_mediapipe import Module, Results
from scenes import Pixels

# So that the command feeds the module GpuBuffers, as an application would.
UPLOADED = """node {
    calculator: "ImagePropertiesCalculator" input_stream: "IMAGE_GPU:in" output_stream: "SIZE:size"
}"""


class Weft:
    """Under `--gpu gl` or `cl`, it runs the models there only if `gpu_models` is set."""

    def __init__(
        self, command: str, graphs: Path, frames: Sequence[Pixels], gpu_models: bool
    ) -> None:
        self.command, self.graphs, self.count = command, graphs, len(frames)
        self.gpu_models = gpu_models
        self.scratch = tempfile.TemporaryDirectory()
        for i, pixels in enumerate(frames):
            np.save(f"{self.scratch.name}/in_{i}.npy", pixels)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch.name))

    def call(self, *arguments: str) -> None:
        command = [self.command, *arguments, f"--graph-path={self.graphs}"]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            sys.exit(result.stderr)

    def engines_of_run(self, graph: Path, source: str, *flags: str) -> dict[str, str]:
        """By node, what its model ran on."""
        stats = self.new_folder() / "stats.json"
        files = [f"--input={self.scratch.name}/{source}", f"--stats-file={stats}"]
        self.call("run", str(graph), *flags, *files)
        return {model["node"]: model["engine"] for model in json.loads(stats.read_text())["models"]}

    def run(self, graph: Path, gpu: str, *flags: str) -> None:
        if gpu != "none" and not self.gpu_models:
            settings = [flag for flag in flags if not flag.startswith("--output")]
            nodes = self.engines_of_run(graph, "in_0.npy", "--gpu=none", *settings)
            flags += tuple(f"--set={node}.delegate.xnnpack={{}}" for node in nodes)
        engines = self.engines_of_run(graph, "in_%d.npy", f"--gpu={gpu}", *flags)
        if set(engines.values()) - {gpu if self.gpu_models else "litert"}:
            sys.exit(f"{graph}: under --gpu {gpu}, the models ran on {engines}")

    def results_of(self, module: Module, gpu: str) -> Results:
        folder = self.new_folder()
        (folder / "g.pbtxt").write_text(
            module.graph_text("Cpu" if gpu == "none" else "Gpu") + UPLOADED
        )
        files = {
            stream: folder / ("mask_%d.npy" if tag == "SEGMENTATION_MASK" else f"{stream}.jsonl")
            for tag, stream in zip(module.outputs, module.streams(), strict=True)
        }
        self.run(folder / "g.pbtxt", gpu, *(f"--output={s}={f}" for s, f in files.items()))
        return {
            stream: self.messages_in(file) if file.suffix == ".jsonl" else self.masks_in(folder)
            for stream, file in files.items()
        }

    def messages_from(self, graph: Path, gpu: str, stream: str, *flags: str) -> list[Any]:
        file = self.new_folder() / f"{stream}.jsonl"
        self.run(graph, gpu, f"--output={stream}={file}", *flags)
        return self.messages_in(file)

    def messages_in(self, file: Path) -> list[Any]:
        found: list[Any] = [[] for _ in range(self.count)]
        for event in map(json.loads, file.read_text().splitlines()):
            found[round(event["t"] * 30e-6)] = (
                event["protos"] if "protos" in event else [event["proto"]]
            )
        return found

    @staticmethod
    def masks_in(folder: Path) -> list[Any]:
        """Their names do not tell which frames had none."""
        count = len(list(folder.glob("mask_*.npy")))
        return [np.load(folder / f"mask_{i}.npy")[..., 0] for i in range(count)]

    def check(self, sample: str) -> None:
        self.call("check", f"{self.graphs}/graphs/{sample}.pbtxt")

    def frames_from(self, sample: str, gpu: str, *flags: str) -> int:
        """How many pictures one of MediaPipe's whole graphs gives."""
        graph, output = self.graphs / f"graphs/{sample}.pbtxt", self.new_folder()
        self.run(graph, gpu, f"--output=output_video={output}/%d.npy", *flags)
        return len(list(output.iterdir()))
