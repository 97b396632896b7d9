"""Label the teacher's text with CoNLL-2000's chunks, although the teacher never learns them."""

from itertools import pairwise

import numpy as np
from sentences import Sentence

import outspace
from outspace.annotation.document import Document, Labels
from outspace.components.phrases import EnglishPhrases
from outspace.distillation.parser import Silver
from outspace.distillation.teachers.soft_labels import SoftLabels

_FARTHEST = 3  # of the distances to a head that are told apart


def converter(parsed: Silver, gold: list[Sentence]) -> outspace.Chunker:
    """Train a linear chunker that reads the teacher's tags and trees of the `gold` sentences."""
    labels = [[word.entity for word in sentence] for sentence in gold]
    return outspace.Chunker().fit(with_trees(parsed), labels)


def converted(chunker: outspace.Chunker, parsed: Silver) -> SoftLabels:
    return SoftLabels.certain(chunker.predict(with_trees(parsed)))


def with_trees(parsed: Silver) -> list[list[tuple[str, ...]]]:
    """Give each word its tag, its phrase by the rules, its relation and its head's place."""
    text, columns = parsed
    document = Document.of_tokens(text.sentences(range(len(text.lengths))))
    offsets = np.array(columns["heads"].best())
    document.heads = np.where(offsets, np.arange(len(offsets)) + offsets, -1).astype(np.int32)
    for name, (names, labels, _) in {"xpos": columns["xpos"], "deprel": columns["deprels"]}.items():
        document.columns[name] = Labels(labels[:, 0].astype(np.int32), names)
    EnglishPhrases().apply(document)
    cells = (document.columns[name].tolist() for name in ("xpos", "chunk", "deprel"))
    places = map(str, offsets.clip(-_FARTHEST, _FARTHEST).tolist())
    tokens = list(zip(document.segments.words, *cells, places, strict=True))
    return [tokens[first:end] for first, end in pairwise(text.starts.tolist())]
