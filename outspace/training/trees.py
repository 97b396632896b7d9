"""Number a treebank's tags and relations, and encode its sentences for training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from outspace import limits
from outspace._core.parsing import MOST_RELATIONS
from outspace.formats.treebank import ROOT, GoldSentence, columns_of
from outspace.network.parser.batches import TreeText
from outspace.network.parser.floats import TreeTargets
from outspace.network.parser.heads import TagSet
from outspace.network.text import Targets, Text
from outspace.search.trees import Tag, Tree, TreeLabels

_TAG_COLUMNS = ("upos", "xpos", "feats")


class TreeCoding:
    """A label that the training sentences lack is unknown in any others."""

    def __init__(self, sentences: Sequence[GoldSentence]) -> None:
        self.columns = [name for name in _TAG_COLUMNS if name in columns_of(sentences)]
        self.labels = TreeLabels(self._list_tags(sentences), _list_relations(sentences))
        self.coarse = {upos: number for number, upos in enumerate(self.labels.fine_counts)}
        self.fine = {tag: number for number, tag in enumerate(self.labels.tags)}

    def tag_set(self) -> TagSet:
        """Let a tag share weights with all others that have a feature or a morpheme of its XPOS."""
        numbers: dict[object, int] = {}
        pairs = [
            (number, numbers.setdefault(part, len(numbers)))
            for number, (_, xpos, feats) in enumerate(self.labels.tags)
            for part in (number, *(xpos.split("+") if xpos else ()), *(feats or "_").split("|"))
        ]
        owners, parts = np.array(pairs, np.int32).T.copy()
        return TagSet(np.cumsum([0, *self.labels.fine_counts.values()]), owners, parts)

    def encode(self, sentences: Sequence[GoldSentence], width: int = 1) -> TreeText:
        """Number the labels, in targets with room for `width` labels a word."""
        text = Text.of(each.forms for each in sentences)
        coarse = (self.coarse.get(upos, -1) for each in sentences for upos in each.upos)
        fine = (self.fine.get(tag, -1) if tag else -1 for s in sentences for tag in self._tags(s))
        heads, relations = np.full((2, len(text.tokens)), -1, np.int32)
        for first, sentence in zip(text.starts.tolist(), sentences, strict=False):
            if sentence.heads is not None:
                sites = slice(first, first + len(sentence))
                heads[sites], relations[sites] = np.transpose(
                    numbered_tree(sentence, self.labels, -1)
                )
                heads[sites] = np.where(heads[sites] < 0, np.arange(len(sentence)), heads[sites])
        places = np.arange(len(heads)) - text.starts[:-1].repeat(text.lengths)
        offsets = Targets.certain(np.where(heads < 0, -1, 0), width)
        offsets.labels[:, 0] = np.where(heads < 0, 0, heads - places).clip(-0x7FFF, 0x7FFF)
        known = partial(Targets.certain, width=width)
        tags = known(np.fromiter(coarse, np.int32)), known(np.fromiter(fine, np.int32))
        targets = TreeTargets(*tags, offsets, known(relations), known(np.full_like(heads, -1)))
        return TreeText(text, targets)

    def _tags(self, sentence: GoldSentence) -> Iterator[Tag | None]:
        """A sentence from a file that lacks a column says nothing of the tags that have it."""
        is_whole = all(any(getattr(sentence, name)) for name in self.columns)
        for upos, xpos, feats in zip(sentence.upos, sentence.xpos, sentence.feats, strict=True):
            is_known = is_whole and (upos is not None or "upos" not in self.columns)
            yield (upos, xpos, None if feats == "_" else feats) if is_known else None

    def _list_tags(self, sentences: Sequence[GoldSentence]) -> tuple[Tag, ...]:
        tags = {tag for each in sentences for tag in self._tags(each) if tag}
        covered = {upos for upos, _, _ in tags}
        tags |= {(u, None, None) for s in sentences for u in s.upos if u and u not in covered}
        if len(tags) > limits.MAX_TREEBANK_TAGS:
            raise ValueError(
                f"the treebank has {len(tags):,} combinations of UPOS, XPOS and features; "
                f"the most is {limits.MAX_TREEBANK_TAGS:,}"
            )
        return tuple(sorted(tags or {(None, None, None)}, key=lambda tag: [x or "" for x in tag]))


def numbered_tree(sentence: GoldSentence, labels: TreeLabels, unknown: int) -> Tree:
    """Return a sentence's arcs. `unknown` stands for a relation that `labels` lacks."""
    return [
        (head, 0 if head == ROOT else labels.numbers.get(name, unknown))
        for head, name in zip(sentence.heads or (), sentence.deprels, strict=True)
    ]


def _list_relations(sentences: Sequence[GoldSentence]) -> tuple[str, ...]:
    arcs = [arc for s in sentences if s.heads for arc in zip(s.heads, s.deprels, strict=True)]
    roots = Counter(name for head, name in arcs if name and head == ROOT)
    others = sorted({name for head, name in arcs if name and head != ROOT})
    if len(others) >= MOST_RELATIONS:
        raise ValueError(
            f"the treebank has {len(others):,} relations; the most is {MOST_RELATIONS - 1:,}"
        )
    return (max(roots, key=roots.__getitem__, default="root"), *(others or ["dep"]))
