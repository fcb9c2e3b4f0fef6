"""MediaPipe's own face and selfie modules, from its wheel. `./dev mediapipe` installs that."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Pixels = npt.NDArray[np.uint8]

pillow: Any = importlib.import_module("PIL.Image")
PHOTOS = Path(__file__).parent.parent / "graphs/photos"

# The subgraph's name without Cpu or Gpu, and its output's tag.
MODULES = {
    "face": ("FaceDetectionShortRange", "DETECTIONS"),
    "selfie": ("SelfieSegmentation", "SEGMENTATION_MASK"),
}


def graph_text(module: str, variant: str = "Cpu") -> str:
    """A graph from "in" to "out" that both frameworks run."""
    name, tag = MODULES[module]
    return f"""input_stream: "in" output_stream: "out"
        node {{ calculator: "{name}{variant}" input_stream: "IMAGE:in" output_stream: "{tag}:out" }}
    """


class RunningGraph:
    def __init__(self, text: str, on_output: Callable[[Any], None]) -> None:
        self.mediapipe: Any = importlib.import_module("mediapipe")
        bindings = importlib.import_module("mediapipe.python._framework_bindings")
        bindings.resource_util.set_resource_dir(str(Path(self.mediapipe.__file__).parent.parent))
        self.graph = self.mediapipe.CalculatorGraph(graph_config=text)
        self.graph.observe_output_stream("out", lambda _, packet: on_output(packet))
        self.graph.start_run()
        self.time = 0

    def packet(self, pixels: Pixels) -> Any:
        rgb = self.mediapipe.ImageFormat.SRGB
        return self.mediapipe.packet_creator.create_image_frame(pixels, image_format=rgb, copy=True)

    def add(self, packet: Any) -> None:
        self.time += 1
        self.graph.add_packet_to_input_stream("in", packet.at(self.time))


def result_of(text: str, pixels: Pixels) -> Any:
    """The graph's one output packet, or None."""
    outputs: list[Any] = []
    running = RunningGraph(text, outputs.append)
    running.add(running.packet(pixels))
    running.graph.close()
    return outputs[0] if outputs else None


def portrait() -> Pixels:
    """A head and shoulders at 720p."""
    photo = pillow.open(PHOTOS / "astronaut.png").convert("RGB")
    return np.array(photo.resize((1280, 720), pillow.LANCZOS, box=(0, 0, 512, 288)))
