"""What the makers of test models share."""

import functools

import numpy as np


class Case:
    """One model that is being made, and the random choices for it."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.shapes = []  # Of the inputs.
        self.counts = {}  # How many operations of some kinds the simplified network must have.

    def int(self, least, most):
        return int(self.random.integers(least, most + 1))

    def real(self, least, most):
        return float(self.random.uniform(least, most))

    def flip(self):
        return self.int(0, 1) == 1

    def pick(self, *choices):
        return choices[self.int(0, len(choices) - 1)]

    def shape(self, rank=None, most=5):
        return [self.int(1, most) for _ in range(self.int(1, 4) if rank is None else rank)]

    def broadcastable(self, shape, least_rank=1):
        first = self.int(0, len(shape) - least_rank)
        return [self.pick(1, extent, extent) for extent in shape[first:]]

    def order(self, rank):
        return self.random.permutation(rank).tolist()

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def axes(self, rank):
        return [axis - self.pick(0, rank) for axis in self.order(rank)[: self.int(1, rank)]]

    def weights(self, *shape):
        return np.array(self.random.uniform(-1, 1, shape), np.float32)


class Cases(dict):
    """By name: a function that fills a Case and gives its outputs, and any error to expect."""

    def add(self, make):
        return self.refused(None)(make)

    def refused(self, error):
        def register(make):
            self[make.__name__] = make, error
            return make

        return register

    def each(self, words):
        """The function also takes one of the words."""

        def register(make):
            for word in words.split():
                bound = functools.partial(lambda word, case: make(case, word), word)
                self[f"{make.__name__}_{word}"] = bound, None
            return make

        return register
