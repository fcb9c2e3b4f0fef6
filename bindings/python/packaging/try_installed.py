"""try_installed.py HAND.npy: checks the installed package, given a picture of one hand."""

import ctypes
import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import weft

package = Path(weft.__file__).parent
assert package.is_relative_to(sys.prefix), f"{package} is not the installed package"
assert weft.__version__ == importlib.metadata.version("weft-vision")
hand = np.load(sys.argv[1])

with weft.Graph("mosaic", gpu="none") as graph:
    mosaic = np.asarray(graph.process({"in": hand})["out"])
assert (mosaic == np.pad(hand[::2, ::2], [(128, 128), (192, 192), (0, 0)], "reflect")).all()

with weft.Graph("hand_tracking", gpu="none") as graph:
    [landmarks] = graph.process({"in": hand})["landmarks"]
assert np.asarray(landmarks).shape == (21, 3)

loaded = set(re.findall(r"/.*/lib[^/]*$", Path("/proc/self/maps").read_text(), re.M))
assert not [file for file in loaded if re.search(r"/lib(EGL|GL|av)", file)], loaded
bundled = [file for file in loaded if re.search(r"/lib(protobuf|absl|freetype)", file)]
assert bundled and all(Path(file).is_relative_to(sys.prefix) for file in bundled), bundled

[extension] = package.glob("*.so")
exported = subprocess.check_output(["nm", "-D", "--defined-only", "-j", extension], text=True)
assert "PyInit__native" in exported and not re.search("absl|protobuf|weft", exported), exported
assert not hasattr(ctypes.CDLL(None), "_ZN6google8protobuf23ShutdownProtobufLibraryEv")

licences = {file.name for file in package.parent.glob("weft_vision-*/licenses/*")}
assert {"LICENSE", "NOTICE", "libfreetype6.txt", "fonts-dejavu-core.txt"} <= licences, licences
print(f"weft-vision {weft.__version__} works with NumPy {np.__version__}")
