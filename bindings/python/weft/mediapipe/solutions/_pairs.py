"""Reads pairs of landmark indexes from short text: runs of numbers, separated by commas."""

from itertools import pairwise

Pair = tuple[int, int]


def _runs(text: str) -> list[list[int]]:
    return [[int(index) for index in run.split()] for run in text.split(",")]


def paths(text: str) -> frozenset[Pair]:
    """Joins each index of a run to the next."""
    return frozenset(pair for path in _runs(text) for pair in pairwise(path))


def triangle_strips(text: str) -> frozenset[Pair]:
    """Gives the sides of the triangles that every three neighbours make, all wound the same way."""
    sides: list[Pair] = []
    for strip in _runs(text):
        for i in range(len(strip) - 2):
            a, b, c = strip[i : i + 3]
            sides += pairwise((b, a, c, b) if i % 2 else (a, b, c, a))
    return frozenset(sides)
