"""Write the small models that pin the format versions, and what each must answer.

The toy data is model-labelled. Once a format is released its files are never written again: every
later outspace must read them as they are.
"""

import json
import random
import tempfile
from pathlib import Path

import numpy as np

import outspace

FOLDER = Path(__file__).parent
WORDS = {
    "DT": "the a The this",
    "JJ": "old green well-known naïve 42nd light",
    "NN": "dog café Zürich NASA 東京 1,000 fish watch light ( 🐟",
    "VB": "sees fish watch likes paints can't",
    ".": ". ! ?",
}
TEMPLATES = [
    "lower[0]", "norm[0]", "shape[0]", "shape2[1]", "prefix2[0]", "suffix3[-1] + word[0]",
    "edge: suffix1[0]", "cost: norm[0] + shape[1]", "U1:%x[-2,0]/%x[0,0]", "B1:%x[1,0]",
]  # fmt: skip


def sentence(rng):
    """(word, part of speech, chunk tag) triples. A verb takes up to two objects."""

    def noun_phrase():
        tags = ["DT", *["JJ"] * rng.randrange(3), "NN"]
        return [(tag, "I-NP" if at else "B-NP") for at, tag in enumerate(tags)]

    objects = [pair for _ in range(rng.randrange(3)) for pair in noun_phrase()]
    pairs = [*noun_phrase(), ("VB", "B-VP"), *objects, (".", "O")]
    return [(rng.choice(WORDS[tag].split()), tag, chunk) for tag, chunk in pairs]


def in_iob1(rows):
    before = ["O"] + [chunk for *_, chunk in rows]
    return [
        (word, chunk if chunk[1:] == last[1:] else chunk.replace("B-", "I-"))
        for (word, _, chunk), last in zip(rows, before, strict=False)
    ]


def named_features(rng, word):
    return {"word": word, "size": len(word) + rng.random(), "ends": [word[0], word[-1]]}


def noisy(rng, labels, depth):
    """`depth` features for each label, which hint at it."""
    return [[round(label + rng.gauss(0, 0.5), 2) for _ in range(depth)] for label in labels]


def flipped(rng, labels):
    return [[label ^ (rng.random() < 0.1)] for label in labels]


def scene(rng):
    horizon = rng.randint(1, 3)
    return [[int(row >= horizon)] * 4 for row in range(4)]


def image(rng, cells):
    pixels = np.kron(cells, np.ones((4, 4), int)).tolist()
    return [[[60 * x + rng.randrange(190) for _ in "rgb"] for x in row] for row in pixels]


def toy_data():
    """For each name, inputs and their labels, as JSON can hold them."""
    rng = random.Random(0)
    sentences, scenes = [sentence(rng) for _ in range(48)], [scene(rng) for _ in range(24)]
    words, tags, chunks = ([[row[i] for row in rows] for rows in sentences] for i in range(3))
    numbers = [[list(WORDS).index(tag) for tag in row] for row in tags]
    return {
        "words": (words, tags),
        "tagged": ([[list(row[:2]) for row in rows] for rows in sentences], chunks),
        "iob1": (words, [[chunk for _, chunk in in_iob1(rows)] for rows in sentences]),
        "named": ([[named_features(rng, word) for word in row] for row in words], tags),
        "dense": ([noisy(rng, row, 3) for row in numbers], numbers),
        "cells": ([[noisy(rng, row, 2) for row in cells] for cells in scenes], scenes),
        "codes": ([[flipped(rng, row) for row in cells] for cells in scenes], scenes),
        "images": ([image(rng, cells) for cells in scenes], scenes),
    }


def recipes():
    """For each model: its front end, its data and its options."""
    plain = {
        f"{kind}-{method}": (front_end, data, {"method": method})
        for kind, front_end, data in [
            ("tagger", outspace.Tagger, "words"),
            ("chunker", outspace.Chunker, "tagged"),
            ("sequence", outspace.SequenceLabeler, "named"),
            ("grid", outspace.GridLabeler, "cells"),
        ]
        for method in ("search", "hc", "cascade")
        if (kind, method) != ("grid", "cascade")
    }
    lexicons = {
        "features": TEMPLATES,
        "gazetteers": {"places": ["Zürich", "the café"]},
        "clusters": {"dog": "0110", "fish": "0111"},
        "tag_dictionary": {"fish": ["NN", "VB"]},
        "candidates": "cascade",
    }
    return plain | {
        "tagger-lexicons": (outspace.Tagger, "words", lexicons),
        "chunker-iob1": (outspace.Chunker, "iob1", {"space": "flipbit", "loss": "f1"}),
        "sequence-dense": (outspace.SequenceLabeler, "dense", {"search": "beam", "order": 3}),
        "grid-categorical": (outspace.GridLabeler, "codes", {"order": 3}),
        "grid-images": (outspace.GridLabeler, "images", {"grid": (4, 4), "void": 255}),
        # Format version 2:
        "tagger-network": (outspace.Tagger, "words", {"units": 32}),
        "chunker-network": (outspace.Chunker, "iob1", {"units": 32, "features": ["lower[0]"]}),
    }


def reads_text(model):
    return isinstance(model, outspace.Tagger | outspace.Chunker)


def as_input(model, x):
    """From JSON's lists to what the front end takes."""
    if reads_text(model):
        return [token if isinstance(token, str) else tuple(token) for token in x]
    return x if isinstance(x[0], dict) else np.array(x)


def train(model, inputs, outputs, resume=False):
    if not reads_text(model):
        return model.fit([as_input(model, x) for x in inputs], outputs, resume=resume)
    sentences = [
        [(t, label) if isinstance(t, str) else (*t, label) for t, label in zip(x, y, strict=True)]
        for x, y in zip(inputs, outputs, strict=True)
    ]
    return model.train(sentences, resume=resume)


def answer(model, x):
    """The cost sums every weight that fires, so it shows what the labels might hide."""
    x = as_input(model, x)
    if reads_text(model):
        labels = [token[-1] for token in model.tag(x)]
    else:
        labels = np.asarray(model.predict([x])[0]).tolist()
    return {"labels": labels, "cost": model.nbest(x, 1)[0][1]}


def examples(name):
    """The inputs of a saved model, each with the `labels` and `cost` that it gave."""
    lines = (FOLDER / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def names():
    return sorted(path.stem for path in FOLDER.glob("*.bin"))


def main():
    data = toy_data()
    for name, (front_end, source, options) in recipes().items():
        if name in names():
            continue
        inputs, outputs = data[source]
        n_kept = 1 if source == "images" else 4
        linear = {} if "units" in options else options
        model = train(front_end(epochs=3, **linear), inputs[n_kept:], outputs[n_kept:])
        if "units" in options:
            with tempfile.TemporaryDirectory() as cache:
                model = outspace.teach(model, inputs[n_kept:] * 3, cache=cache, **options)
        model.save(FOLDER / f"{name}.bin", credit="Trained on model-labelled toy data.")
        lines = [json.dumps({"input": x, **answer(model, x)}) + "\n" for x in inputs[:n_kept]]
        (FOLDER / f"{name}.jsonl").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
