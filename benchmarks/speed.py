"""Times the face and selfie modules in Weft and in the real MediaPipe, in turns.

Run it by `./dev mediapipe speed FOLDER`, where FOLDER has MediaPipe's graph files. Each framework
runs in a process of its own, on one decoded 720p frame.
"""

import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from real_mediapipe import MODULES, RunningGraph, graph_text, portrait

ROUNDS, FRAMES, SOAK_FRAMES = 9, 200, 10_000
MODELS = {
    "face": "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "selfie": "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite",
}
Figures = dict[str, float]


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def time_mediapipe(module: str, frames: int) -> Figures:
    """As time_graph.cc does for Weft."""
    pixels = portrait()
    importlib.import_module("mediapipe")
    imported = resident_mib()
    running = RunningGraph(graph_text(module), lambda _: None)
    packet = running.packet(pixels)

    def seconds_for(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            running.add(packet)
        running.graph.wait_until_idle()
        return time.perf_counter() - start

    seconds_for(20)
    latency = statistics.median(seconds_for(1) for _ in range(min(frames, FRAMES)))
    flooded = seconds_for(frames // 10)
    early = resident_mib()
    flooded += seconds_for(frames - frames // 10)
    return {
        "latency_ms": latency * 1e3,
        "flooded_ms": flooded * 1e3 / frames,
        "unloaded_mib": imported,
        "early_mib": early,
        "late_mib": resident_mib(),
    }


def figures_of(command: list[str]) -> Figures:
    figures: Figures = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return figures


def compare(module: str, time_graph: str, graphs: str, folder: Path) -> None:
    (folder / "graph.pbtxt").write_text(graph_text(module))
    (folder / "frame.rgb").write_bytes(portrait().tobytes())
    commands = {
        "Weft": [
            time_graph,
            f"{folder}/graph.pbtxt",
            graphs,
            MODELS[module],
            f"{folder}/frame.rgb",
        ],
        "MediaPipe": [sys.executable, __file__, "--peer", module],
    }
    rounds = [
        {n: figures_of([*c, str(FRAMES)]) for n, c in commands.items()} for _ in range(ROUNDS)
    ]
    model = statistics.median(one["Weft"]["model_ms"] for one in rounds)
    print(f"{module}: the model alone takes {model:.2f} ms on one thread")
    for name, command in commands.items():
        latency, flooded = (
            statistics.median(one[name][key] for one in rounds)
            for key in ("latency_ms", "flooded_ms")
        )
        outside = statistics.median(
            one[name]["latency_ms"] - one["Weft"]["model_ms"] for one in rounds
        )
        soak = figures_of([*command, str(SOAK_FRAMES)])
        unloaded, early, late = (soak[f"{when}_mib"] for when in ("unloaded", "early", "late"))
        print(
            f"  {name:9} latency {latency:.2f} ms, {outside:.2f} outside the model;",
            f"{1e3 / flooded:.0f} frames/s flooded; {unloaded:.0f} MiB before the graph,",
            f"{early:.0f} after a tenth of {SOAK_FRAMES} frames, {late:.0f} after all",
        )


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        print(json.dumps(time_mediapipe(sys.argv[2], int(sys.argv[3]))))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for each in MODULES:
                compare(each, sys.argv[1], sys.argv[2], Path(scratch))
