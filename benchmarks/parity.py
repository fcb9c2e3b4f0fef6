"""Holds Weft's results to the real MediaPipe's on the CPU, on every back end.

Run it by `./dev mediapipe parity FOLDER`, where FOLDER has MediaPipe's graph files.
"""

import importlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from real_mediapipe import PHOTOS, Pixels, graph_text, pillow, portrait, result_of

TOLERANCE = 0.003
BACK_ENDS = {"none": "Cpu", "gl": "Gpu", "cl": "Gpu"}
SAMPLES = [
    "face_detection/face_detection_desktop_live",
    "face_detection/face_detection_mobile_gpu",
    "selfie_segmentation/selfie_segmentation_cpu",
    "selfie_segmentation/selfie_segmentation_gpu",
    "edge_detection/edge_detection_mobile_gpu",
]
# So that Weft's command feeds the module GpuBuffers, as an application would.
UPLOADED = """node {
    calculator: "ImagePropertiesCalculator" input_stream: "IMAGE_GPU:in" output_stream: "SIZE:size"
}"""


def pictures() -> list[Pixels]:
    photo = pillow.open(PHOTOS / "astronaut.png").convert("RGB")
    head = np.array(photo)[20:260, 110:340]
    made = [
        photo,
        portrait(),
        photo.rotate(20, pillow.BICUBIC).crop((60, 0, 397, 451)),
        photo.resize((1999, 2203), pillow.BICUBIC),
        photo.resize((97, 131), pillow.BOX, box=(100, 0, 360, 351)),
        np.array(photo)[100:, :260] // 3,  # Dark, and with the face cut off.
        np.hstack([head, head[:, ::-1]]),
        pillow.open(PHOTOS / "chelsea.png").convert("RGB"),
        pillow.open(PHOTOS / "coffee.png").convert("RGB"),
    ]
    return [np.ascontiguousarray(picture) for picture in made]


def numbers_of(face: dict[str, Any]) -> list[float]:
    location = face["location_data"]
    points = [point[axis] for point in location["relative_keypoints"] for axis in "xy"]
    box = [location["relative_bounding_box"][side] for side in ("xmin", "ymin", "width", "height")]
    return [*box, *points, *face["score"]]


def real_faces(pixels: Pixels) -> list[list[float]]:
    packet = result_of(graph_text("face"), pixels)
    getter = importlib.import_module("mediapipe").packet_getter
    as_dict = importlib.import_module("google.protobuf.json_format").MessageToDict
    faces = getter.get_proto_list(packet) if packet else []
    return sorted(numbers_of(as_dict(face, preserving_proto_field_name=True)) for face in faces)


def real_mask(pixels: Pixels) -> Any:
    getter = importlib.import_module("mediapipe").packet_getter
    return getter.get_image_frame(result_of(graph_text("selfie"), pixels)).numpy_view().copy()


class Weft:
    def __init__(self, command: str, graphs: str, folder: Path, inputs: list[Pixels]) -> None:
        self.graphs, self.folder, self.count = graphs, folder, len(inputs)
        self.command = [command, "run", "--graph-path", graphs, f"--input={folder}/in_%d.npy"]
        for i, pixels in enumerate(inputs):
            np.save(folder / f"in_{i}.npy", pixels)

    def run(self, graph: Path, *flags: str) -> None:
        result = subprocess.run([*self.command, str(graph), *flags], capture_output=True, text=True)
        if result.returncode != 0:
            sys.exit(result.stderr)

    def run_module(self, module: str, gpu: str, output: str) -> None:
        graph = self.folder / "module.pbtxt"
        graph.write_text(graph_text(module, BACK_ENDS[gpu]) + UPLOADED)
        self.run(graph, f"--gpu={gpu}", f"--output={self.folder}/{output}")

    def faces(self, gpu: str) -> list[list[list[float]]]:
        self.run_module("face", gpu, "faces.jsonl")
        found: list[list[list[float]]] = [[] for _ in range(self.count)]
        for line in (self.folder / "faces.jsonl").read_text().splitlines():
            event = json.loads(line)
            found[round(event["t"] * 30e-6)] = sorted(map(numbers_of, event["protos"]))
        return found

    def masks(self, gpu: str) -> list[Any]:
        self.run_module("selfie", gpu, "mask_%d.npy")
        return [np.load(self.folder / f"mask_{i}.npy")[..., 0] for i in range(self.count)]

    def frames_from(self, sample: str) -> int:
        output = Path(tempfile.mkdtemp(dir=self.folder))
        self.run(
            Path(self.graphs, f"graphs/{sample}.pbtxt"), f"--output=output_video={output}/%d.npy"
        )
        return len(list(output.iterdir()))


def distance(ours: list[list[float]], theirs: list[list[float]]) -> float:
    if len(ours) != len(theirs):
        return float("inf")
    return float(np.abs(np.subtract(ours, theirs)).max(initial=0))


def main(command: str, graphs: str) -> bool:
    inputs = pictures()
    faces, masks = [real_faces(p) for p in inputs], [real_mask(p) for p in inputs]
    print("MediaPipe finds", [len(found) for found in faces], "faces")
    agrees = True
    with tempfile.TemporaryDirectory() as folder:
        weft = Weft(command, graphs, Path(folder), inputs)
        for gpu in BACK_ENDS:
            face = max(map(distance, weft.faces(gpu), faces))
            mask = max(np.abs(a - b).mean() for a, b in zip(weft.masks(gpu), masks, strict=True))
            print(
                f"--gpu {gpu}: faces differ by at most {face:.6f}, masks by {mask:.6f} on average"
            )
            agrees &= face <= TOLERANCE and mask <= TOLERANCE
        for sample in SAMPLES:
            frames = weft.frames_from(sample)
            print(f"{sample}: {frames} of {len(inputs)} frames")
            agrees &= frames == len(inputs)
    return agrees


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else "Weft and MediaPipe disagree")
