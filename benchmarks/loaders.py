"""The benchmark tasks' data, read from the folder that OUTSPACE_CORPORA names.

Text comes as sentences of tuples, label last; everything else as a pair (inputs, labels).
"""

from __future__ import annotations

import gzip
import os
import random
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np

from outspace import read
from outspace.formats.sentences import split_sentences

Sentences = list[list[tuple[str, ...]]]
Examples = tuple[list[Any], list[Any]]

SCENE_GRID = (10, 10)
SCENE_VOID = 255


def corpus(name: str) -> Path:
    root = os.environ.get("OUTSPACE_CORPORA")
    if not root or not (Path(root) / name).exists():
        raise SystemExit(f"OUTSPACE_CORPORA must name a folder with {name}; see corpora/README.md")
    return Path(root) / name


def ewt(
    split: Literal["train", "dev", "test"],
    label: Literal["xpos", "upos", "upos+feats"] = "xpos",
) -> Sentences:
    path = corpus(f"ud-ewt/en_ewt-ud-{split}.conllu{'.gz' if split == 'train' else ''}")
    return list(read(path, "conllu", label=label))


def made_up(split: Literal["train", "dev", "test"]) -> Sentences:
    """A Markov chain of 1,500 labels. Each has 8 successors, and 3 words that others have too."""
    rules, labels = random.Random(0), range(1_500)
    successors = [rules.sample(labels, 8) for _ in labels]
    words = [rules.sample(labels, 3) for _ in labels]
    rng, sentences = random.Random(split), []
    for _ in range(5_000 if split == "train" else 500):
        path = [rng.choice(labels)]
        while len(path) < 12:
            path.append(rng.choice(successors[path[-1]]))
        sentences.append([(f"w{rng.choice(words[label])}", f"L{label}") for label in path])
    return sentences


def wsj(split: Literal["train", "test"]) -> Sentences:
    numbers = {"train": range(1, 160), "test": range(160, 200)}[split]
    folder = corpus("wsj-sample/combined")
    return [sentence for n in numbers for sentence in read(folder / f"wsj_{n:04}.mrg")]


def conll2000(split: Literal["train", "test"]) -> Sentences:
    """(word, part of speech, chunk tag)."""
    return list(read(corpus(f"conll2000/{split}.txt"), "conll"))


def conll2002(split: Literal["train", "dev", "test"]) -> Sentences:
    """Spanish (word, entity tag); dev is testa and test is testb."""
    suffix = {"train": "train", "dev": "testa", "test": "testb"}[split]
    sentences = read(corpus(f"conll2002/esp.{suffix}"), "conll")
    return [[(token[0], token[-1]) for token in sentence] for sentence in sentences]


def entities(*names: str) -> Sentences:
    """(word, entity tag), from files of the folder of English entities."""
    sentences = (sentence for name in names for sentence in read(corpus(f"entities/{name}")))
    return [[(token[0], token[-1]) for token in sentence] for sentence in sentences]


def paragraphs(n_words: int) -> list[str]:
    """A fixed random sample of the unlabelled English text."""
    lines = []
    for path in sorted(corpus("english-text").glob("*.txt.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            lines += file
    random.Random(1).shuffle(lines)
    return first([line.rstrip("\n") for line in lines], n_words, lambda line: line.count(" ") + 1)


def plain_sentences(n_tokens: int) -> list[list[str]]:
    records = (record for each in paragraphs(n_tokens) for record in split_sentences(each))
    return first((record.words for record in records), n_tokens)


def first(items: Iterable[Any], total: int, size: Callable[[Any], int] = len) -> list[Any]:
    """As many as it takes for their sizes to reach `total`."""
    taken = []
    for item in items:
        taken.append(item)
        if (total := total - size(item)) <= 0:
            break
    return taken


def words(sentences: Sentences) -> list[list[str]]:
    return [[token[0] for token in sentence] for sentence in sentences]


def labels(sentences: Sentences) -> list[list[str]]:
    return [[token[-1] for token in sentence] for sentence in sentences]


def ocr(split: Literal["train", "test"], size: Literal["small", "large"], fold: int) -> Examples:
    """Words as [T, 128] pixels. Small trains on `fold` alone; large tests on it alone."""
    alone = (size == "small") == (split == "train")
    chosen = [word for word in _handwriting() if (word[0] == fold) == alone]
    return [pixels for _, pixels, _ in chosen], [letters for _, _, letters in chosen]


@cache
def _handwriting() -> list[tuple[int, np.ndarray, list[str]]]:
    """(fold, pixels, letters) of every word."""
    handwritten = []
    with gzip.open(corpus("ocr/letter.data.gz"), "rt", encoding="ascii") as file:
        for _, group in groupby(map(str.split, file), key=lambda row: row[3]):
            rows = list(group)
            digits = "".join("".join(row[6:]) for row in rows).encode()
            pixels = np.frombuffer(digits, np.uint8).reshape(len(rows), 128) - ord("0")
            handwritten.append((int(rows[0][5]), pixels, [row[1] for row in rows]))
    return handwritten


def nettalk(
    split: Literal["train", "test"],
    task: Literal["stress", "phoneme"],
    features: Literal["window", "ngrams"] = "window",
) -> Examples:
    """Words as string lists: the paper's three letters, or every letter n-gram within ±4."""
    spans = {
        "window": [(offset, offset) for offset in (-1, 0, 1)],
        "ngrams": [(first, last) for first in range(-4, 5) for last in range(first, 5)],
    }[features]
    rows = [line.split() for line in corpus(f"nettalk/{split}.tsv").read_text().splitlines()]
    column = {"phoneme": 1, "stress": 2}[task]
    return [_letter_features(row[0], spans) for row in rows], [list(row[column]) for row in rows]


def _letter_features(word: str, spans: list[tuple[int, int]]) -> list[list[str]]:
    padded = f"____{word}____"
    return [
        [f"{first}={padded[at + first : at + last + 1]}" for first, last in spans]
        for at in range(4, 4 + len(word))
    ]


def stanford(*splits: Literal["train", "val", "test"]) -> tuple[list[Path], list[Path]]:
    """Paths of photographs and of their masks."""
    folder = corpus("stanford-background")
    names = [name for split in splits for name in (folder / f"{split}.txt").read_text().split()]
    return [folder / f"images/{n}.jpg" for n in names], [folder / f"labels/{n}.png" for n in names]


def snakes(split: Literal["train", "test"]) -> Examples:
    """[rows, cols, 3] colours and [rows, cols] labels."""
    with np.load(corpus(f"snakes/{split}.npz")) as arrays:
        numbers = sorted(name[1:] for name in arrays if name.startswith("x"))
        return [arrays[f"x{n}"] for n in numbers], [arrays[f"y{n}"] for n in numbers]
