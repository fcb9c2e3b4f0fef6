"""MediaPipe's own modules, from its wheel. `./dev mediapipe` installs that."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from scenes import Pixels


@dataclass(frozen=True)
class Module:
    subgraph: str  # Without Cpu or Gpu.
    outputs: list[str]  # Their tags. The first is named "out", and the others in lower case.
    side_packets: dict[str, int] = field(default_factory=dict)
    has_one_subject: bool = False  # Its outputs are messages, and not lists of them.

    def with_side_packets(self, **more: int) -> Self:
        return replace(self, side_packets=self.side_packets | more)

    def streams(self) -> list[str]:
        return ["out", *map(str.lower, self.outputs[1:])]

    def graph_text(self, variant: str = "Cpu") -> str:
        """A graph from "in" that both frameworks run."""
        text = 'input_stream: "in" output_stream: "out"\n'
        ports = [
            f'output_stream: "{t}:{s}"' for t, s in zip(self.outputs, self.streams(), strict=True)
        ]
        for tag, value in self.side_packets.items():
            ports.append(f'input_side_packet: "{tag}:{tag.lower()}"')
            text += f"""node {{
                calculator: "ConstantSidePacketCalculator"
                output_side_packet: "PACKET:{tag.lower()}"
                options {{ [mediapipe.ConstantSidePacketCalculatorOptions.ext] {{
                    packet {{ {type(value).__name__}_value: {value:d} }}
                }} }}
            }}"""
        return f"""{text} node {{
            calculator: "{self.subgraph}{variant}" input_stream: "IMAGE:in" {" ".join(ports)}
        }}"""


FACES = Module("FaceDetectionShortRange", ["DETECTIONS"])
SELFIE = Module("SelfieSegmentation", ["SEGMENTATION_MASK"])
# These have the side packets that MediaPipe's desktop graphs give them.
MESH = Module("FaceLandmarkFront", ["LANDMARKS"], {"NUM_FACES": 1, "WITH_ATTENTION": True})
HANDS = Module(
    "HandLandmarkTracking", ["LANDMARKS", "WORLD_LANDMARKS", "HANDEDNESS"], {"NUM_HANDS": 2}
)
POSE = Module(
    "PoseLandmark",
    ["LANDMARKS", "WORLD_LANDMARKS", "SEGMENTATION_MASK"],
    {"ENABLE_SEGMENTATION": True},
    has_one_subject=True,
)
HOLISTIC = Module(
    "HolisticLandmark",
    ["POSE_LANDMARKS", "FACE_LANDMARKS", "LEFT_HAND_LANDMARKS", "RIGHT_HAND_LANDMARKS"],
    has_one_subject=True,
)


class RunningGraph:
    """Frame i is at i/30 s, as in a sequence of files that Weft reads."""

    def __init__(self, text: str, observers: dict[str, Callable[[str, Any], None]]) -> None:
        self.mediapipe: Any = importlib.import_module("mediapipe")
        bindings = importlib.import_module("mediapipe.python._framework_bindings")
        bindings.resource_util.set_resource_dir(str(Path(self.mediapipe.__file__).parent.parent))
        self.graph = self.mediapipe.CalculatorGraph(graph_config=text)
        for stream, observer in observers.items():
            self.graph.observe_output_stream(stream, observer)
        self.graph.start_run()
        self.frames = 0

    def packet(self, pixels: Pixels) -> Any:
        rgb = self.mediapipe.ImageFormat.SRGB
        return self.mediapipe.packet_creator.create_image_frame(pixels, image_format=rgb, copy=True)

    def add(self, packet: Any) -> None:
        self.graph.add_packet_to_input_stream("in", packet.at(round(self.frames * 1e6 / 30)))
        self.frames += 1


# For each stream and frame: a mask, or the messages as protobuf's JSON has them. No packet is [].
Results = dict[str, list[Any]]


def results_of(module: Module, frames: Sequence[Pixels]) -> Results:
    getter = importlib.import_module("mediapipe").packet_getter
    as_dict = importlib.import_module("google.protobuf.json_format").MessageToDict
    results: Results = {stream: [[] for _ in frames] for stream in module.streams()}

    def keep(stream: str, packet: Any) -> None:
        if module.outputs[module.streams().index(stream)] == "SEGMENTATION_MASK":
            value = getter.get_image_frame(packet).numpy_view().copy()
        else:
            is_single = module.has_one_subject
            messages = [getter.get_proto(packet)] if is_single else getter.get_proto_list(packet)
            value = [as_dict(message, preserving_proto_field_name=True) for message in messages]
        results[stream][round(packet.timestamp.value * 30e-6)] = value

    running = RunningGraph(module.graph_text(), dict.fromkeys(module.streams(), keep))
    for pixels in frames:
        running.add(running.packet(pixels))
    running.graph.close()
    return results
