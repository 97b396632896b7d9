"""A small problem whose outputs differ in length, and whose choices depend on earlier ones."""

import random
from functools import cache

import outspace

WORDS = ["a", "ab", "abc", "b", "bca", "ca", "cab", "cc"]


class Segmenting(outspace.Problem):
    """Cut a string into words. A decision is the next word's length, and no word may repeat."""

    def choices(self, x, made):
        done, words = sum(made), self.words(x, made)
        fitting = range(1, min(3, len(x) - done) + 1)
        return [n for n in fitting if x[done : done + n] not in words] or fitting[:1]

    def features(self, x, made, choice):
        return [f"word {x[sum(made) : sum(made) + choice]}", f"lengths {made[-1:]} {choice}"]

    def output_features(self, x, made):
        return [f"{len(made)} words", *(f"last {word}" for word in self.words(x, made)[-1:])]

    def words(self, x, made):
        return [x[sum(made[:at]) : sum(made[: at + 1])] for at in range(len(made))]


def examples(n, seed=0):
    rng = random.Random(seed)
    sentences = [rng.sample(WORDS, 4) for _ in range(n)]
    return ["".join(each) for each in sentences], [tuple(map(len, each)) for each in sentences]


@cache
def trained(**options):
    return outspace.StructuredPredictor(Segmenting(), epochs=4, **options).fit(*examples(200))
