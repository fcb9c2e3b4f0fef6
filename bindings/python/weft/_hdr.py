"""Tone-maps HDR video to sRGB, by the curve that docs/files.md gives for the command."""

import functools

import numpy as np
import numpy.typing as npt

Light = npt.NDArray[np.float32]  # In multiples of reference white.

# Colour codes of ITU-T H.273.
TRANSFERS = _PQ, _HLG = 16, 18
_BT709, _DCI_P3, _DISPLAY_P3 = 1, 11, 12

# In cd/m². White is that of ITU-R BT.2408, and the peak is the one that HLG assumes.
_WHITE, _PEAK = 203, 1000
_KNEE = 0.7  # Light up to this share of white is kept.
_GAMMA = 2.4

_FROM_BT2020 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
_FROM_P3 = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
_TO_BT709 = {_BT709: np.eye(3).tolist(), _DCI_P3: _FROM_P3, _DISPLAY_P3: _FROM_P3}


def to_srgb(signal: npt.NDArray[np.uint16], transfer: int, primaries: int) -> npt.NDArray[np.uint8]:
    """`signal` is H x W x 3, and `transfer` is one of TRANSFERS."""
    matrix = np.array(_TO_BT709.get(primaries, _FROM_BT2020), np.float32)
    light = np.maximum(_light_of_each_level(transfer)[signal] @ matrix.T, 0)
    # All three channels get the brightest one's factor, which keeps the hue.
    brightest = functools.reduce(np.maximum, np.moveaxis(light, 2, 0)).clip(min=_KNEE)
    light *= (_compressed(brightest) / brightest)[..., None]
    levels: npt.NDArray[np.uint8] = np.rint(255 * light.clip(0, 1) ** (1 / _GAMMA)).astype(np.uint8)
    return levels


@functools.cache
def _light_of_each_level(transfer: int) -> Light:
    """By ITU-R BT.2100."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == _PQ:
        root = signal ** (32 / 2523)
        share = np.maximum(root - 3424 / 4096, 0) / (2413 / 128 - 2392 / 128 * root)
        nits = 10_000 * share ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = _PEAK * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return np.array(nits / _WHITE, np.float32)


def _compressed(light: Light) -> Light:
    """A hyperbola that leaves the knee with a slope of 1, and reaches white at the peak."""
    bend = 1 / (1 - _KNEE) - 1 / (_PEAK / _WHITE - _KNEE)
    excess = light - _KNEE
    return np.asarray(_KNEE + excess / (1 + bend * excess), np.float32)
