"""Times the command on picture files, beside Pillow doing the same work in this process.

    files_speed.py WEFT...

Each WEFT is a build of the command. Its time for a tiny picture, which is its start-up, is taken
off its other times.
"""

import io
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps  # type: ignore[import-untyped]

ROUNDS = 15
PHOTO = Path(__file__).parent.parent / "graphs/photos/coffee.png"
GRAPH = """input_stream: "in"
node { calculator: "PassThroughCalculator" input_stream: "in" output_stream: "out" }"""


def write_pictures(folder: Path) -> list[Path]:
    """A tiny PNG, and 12-megapixel JPEGs with a sensor's noise."""
    smooth = np.asarray(Image.open(PHOTO).convert("RGB").resize((4000, 3000)))
    noisy = smooth + np.random.default_rng(1).normal(0, 3, smooth.shape)
    photo = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
    tiny, plain, phone = (folder / name for name in ("tiny.png", "plain.jpg", "p3_turned.jpg"))
    photo.resize((8, 8)).save(tiny)
    photo.save(plain, quality=92)
    subprocess.run(["vips", "icc_transform", plain, phone, "p3"], check=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    with Image.open(phone) as tagged:
        profile = tagged.info["icc_profile"]
    photo.save(phone, quality=92, exif=exif, icc_profile=profile)
    return [tiny, plain, phone]


def read_with_pillow(path: Path) -> None:
    with Image.open(path) as picture:
        picture.load()
        if profile := picture.info.get("icc_profile"):
            srgb = ImageCms.createProfile("sRGB")
            ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, inPlace=True)
            ImageOps.exif_transpose(picture)


def median_times(jobs: list[Callable[[], object]]) -> list[float]:
    """In milliseconds. The jobs take turns."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(ROUNDS):
        for job, own in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def main(commands: list[str]) -> None:
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as name:
        graph = Path(name, "read.pbtxt")
        graph.write_text(GRAPH)
        tiny, *photos = write_pictures(Path(name))

        def readers(path: Path) -> list[Callable[[], object]]:
            return [partial(run, [weft, "run", graph, "--input", path]) for weft in commands]

        print("ms", *commands, "Pillow", sep="\t")
        bare = median_times([partial(run, [weft, "--version"]) for weft in commands])
        print("--version", *(f"{ms:.0f}" for ms in bare), sep="\t")
        start_up = median_times(readers(tiny))
        print("a tiny PNG", *(f"{ms:.0f}" for ms in start_up), sep="\t")
        for path in photos:
            whole = median_times([*readers(path), partial(read_with_pillow, path)])
            reading = (ms - less for ms, less in zip(whole, [*start_up, 0], strict=True))
            print(path.name, *(f"{ms:.0f}" for ms in reading), sep="\t")


if __name__ == "__main__":
    main(sys.argv[1:])
