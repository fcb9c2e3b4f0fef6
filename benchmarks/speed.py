"""Times MediaPipe's modules in Weft and in the real MediaPipe, in turns.

Run it by `./dev mediapipe speed FOLDER [CASE...]`, where FOLDER has MediaPipe's graph files. Each
framework runs in a process of its own, on one decoded 720p frame.
"""

import json
import mmap
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import time_graph
from real_mediapipe import FACES, HANDS, MESH, POSE, SELFIE, Module, RunningGraph

ROUNDS, FRAMES, SOAK_FRAMES = 7, 100, 10_000
Figures = dict[str, float]


@dataclass
class Case:
    module: Module
    frame: str
    models: dict[str, int]  # Those that each frame runs once tracking has begun, with input sides.

    def model_paths(self) -> list[str]:
        return [f"mediapipe/modules/{model}.tflite" for model in self.models]


CASES = {
    "faces": Case(FACES, "portrait", {"face_detection/face_detection_short_range": 128}),
    "selfie": Case(SELFIE, "portrait", {"selfie_segmentation/selfie_segmentation": 256}),
    "mesh": Case(MESH, "portrait", {"face_landmark/face_landmark_with_attention": 192}),
    "hands": Case(
        HANDS,
        "one_hand",
        {"palm_detection/palm_detection_full": 192, "hand_landmark/hand_landmark_full": 224},
    ),
    "pose": Case(POSE, "portrait", {"pose_landmark/pose_landmark_full": 256}),
}


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20


def seconds_for(running: RunningGraph, packet: Any, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        running.add(packet)
    running.graph.wait_until_idle()
    return time.perf_counter() - start


def model_alone(path: str, side: int) -> tuple[RunningGraph, Any]:
    """A graph that only runs it on MediaPipe's own engine, and a packet for that."""
    tensors: list[Any] = []
    converter = RunningGraph(
        """input_stream: "in" node {
            calculator: "ImageToTensorCalculator"
            input_stream: "IMAGE:in" output_stream: "TENSORS:out"
            options { [mediapipe.ImageToTensorCalculatorOptions.ext] {
                output_tensor_float_range { min: 0 max: 1 }
            } }
        }""",
        {"out": lambda _, packet: tensors.append(packet)},
    )
    converter.add(converter.packet(np.full((side, side, 3), 128, np.uint8)))
    converter.graph.close()
    text = f"""input_stream: "in"
        node {{
            calculator: "TfLiteCustomOpResolverCalculator" output_side_packet: "OP_RESOLVER:ops"
        }}
        node {{
            calculator: "InferenceCalculator" input_side_packet: "OP_RESOLVER:ops"
            input_stream: "TENSORS:in" output_stream: "TENSORS:out"
            options {{ [mediapipe.InferenceCalculatorOptions.ext] {{
                model_path: "{path}" delegate {{ xnnpack {{}} }}
            }} }}
        }}"""
    return RunningGraph(text, {}), tensors[0]


def time_mediapipe(case: Case, frame: Path) -> Figures:
    """As time_graph.cc does for Weft."""
    running = RunningGraph(case.module.graph_text(), {"out": lambda _, packet: None})
    packet = running.packet(time_graph.pixels_in(frame))
    models = list(map(model_alone, case.model_paths(), case.models.values()))
    seconds_for(running, packet, 20)
    latency, outside = [], []
    for _ in range(25):
        latency.append(statistics.median([seconds_for(running, packet, 1) for _ in range(6)][1:]))
        # Five at a time, so that waking the graph hardly counts.
        turns = [[seconds_for(*alone, count) for count in (1, 5)] for alone in models]
        outside.append(latency[-1] - sum(five / 5 for _, five in turns))
    flooded = seconds_for(running, packet, FRAMES)
    return {
        "outside_ms": statistics.median(outside) * 1e3,
        "idle_ms": statistics.median(latency) * 1e3,
        "flooded_ms": flooded * 1e3 / FRAMES,
        "late_mib": resident_mib(),
    }


def time_weft(program: str, job: time_graph.Job) -> Figures:
    (figures,) = time_graph.run(program, [job])
    if "error" in figures:
        sys.exit(figures["error"])
    return figures


def compare(name: str, program: str, graphs: str, folder: Path) -> None:
    case, graph = CASES[name], folder / "graph.pbtxt"
    graph.write_text(case.module.graph_text())
    frame = str(time_graph.frame_file(case.frame, folder))
    job = time_graph.Job(str(graph), ["out"], graph_path=[graphs], frame=frame)
    models = [f"{job.resource_root}/{path}" for path in case.model_paths()]
    timed = replace(job, count=FRAMES, less_models=models, flood=FRAMES)
    peer = [sys.executable, __file__, "--peer", name, frame]
    rounds = [
        {
            "Weft": time_weft(program, timed),
            "MediaPipe": json.loads(subprocess.check_output(peer, stderr=subprocess.DEVNULL)),
        }
        for _ in range(ROUNDS)
    ]
    print(name)
    for framework in rounds[0]:
        latency, outside, flooded, memory = (
            statistics.median(one[framework][key] for one in rounds)
            for key in ("idle_ms", "outside_ms", "flooded_ms", "late_mib")
        )
        print(
            f"  {framework:9} latency {latency:.2f} ms, {outside:.2f} outside the models;",
            f"{1e3 / flooded:.0f} frames/s flooded; {memory:.0f} MiB",
        )
    soak = time_weft(program, replace(job, flood=SOAK_FRAMES))
    early, late = soak["early_mib"], soak["late_mib"]
    print(f"  Weft has {early:.1f} MiB after a tenth of {SOAK_FRAMES} frames, and then {late:.1f}")


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        print(json.dumps(time_mediapipe(CASES[sys.argv[2]], Path(sys.argv[3]))))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for each in sys.argv[3:] or CASES:
                compare(each, sys.argv[1], sys.argv[2], Path(scratch))
