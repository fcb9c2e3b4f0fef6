"""Turns the solutions' sets of landmark pairs into the lists that the tasks have."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple


class Connection(NamedTuple):
    """The indices of two landmarks that a drawing joins."""

    start: int
    end: int


def chained(pairs: Collection[tuple[int, int]]) -> list[Connection]:
    """Lists the pairs along their paths, so that the starts of a closed outline are a polygon."""
    ends: defaultdict[int, list[int]] = defaultdict(list)
    for start, end in sorted(pairs, reverse=True):
        ends[start].append(end)
    heads = ends.keys() - {end for _, end in pairs}
    connections = []
    for start in *sorted(heads), *sorted(ends):
        while ends[start]:
            point = start
            while ends[point]:
                connections.append(Connection(point, ends[point].pop()))
                point = connections[-1].end
    return connections
