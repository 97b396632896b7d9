"""Learn tokens, sentences and multiword tokens from a treebank."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from outspace._core.lexical import Chooser, Cuts, Segmenter
from outspace.formats.treebank import GoldSentence, paragraph_starts
from outspace.tokenization.learned import LearnedTokenizer
from outspace.tokenization.letters import ALPHABET
from outspace.tokenization.multiword import Edit, edits_of
from outspace.training.choices import N_FOLDS, known_words, train_choices

# As in the core: what starts at a character, and how a word of the vocabulary was seen.
_STARTS_TOKEN, _STARTS_SENTENCE = 1, 2
_AS_TOKEN, _AS_PART, _IN_LOWER_CASE, _CAPITALIZED_INSIDE = range(4)
_PARAGRAPH_LENGTH = 8  # in sentences

_composed = partial(unicodedata.normalize, "NFC")


def train_tokenizer(sentences: Sequence[GoldSentence]) -> LearnedTokenizer:
    """Learn to split raw text as the treebank does."""
    words, vocabulary = known_words(_word_counts(sentences))
    edits = {Edit(): 0}
    starts = paragraph_starts(sentences)
    text = _gold_text(sentences, starts, edits)
    # A treebank may mark no paragraph, yet tokens must be right at the end of one too.
    more_starts = [start or at % _PARAGRAPH_LENGTH == 0 for at, start in enumerate(starts)]
    broken_text = _gold_text(sentences, more_starts, edits)
    cuts = Cuts(ALPHABET, [edit.cut for edit in edits])

    def follow(choosers: list[Chooser]) -> None:
        tokens, sentence_ends, parts = choosers
        Segmenter(ALPHABET, vocabulary, cuts, tokens, Chooser(), parts, *broken_text).run()
        Segmenter(ALPHABET, vocabulary, cuts, Chooser(), sentence_ends, Chooser(), *text).run()

    sizes = {"tokens": 2, "sentences": 2, "edits": len(edits)}
    return LearnedTokenizer(list(edits), {"words": words, **train_choices(sizes, follow)})


def _word_counts(sentences: Sequence[GoldSentence]) -> dict[int, list[int]]:
    counts: dict[int, list[int]] = defaultdict(lambda: [0] * N_FOLDS)
    key = cache(lambda word, tag: ALPHABET.key(_composed(word), tag))
    has_parts = any(len(each.tokens) < len(each) for each in sentences)
    for number, sentence in enumerate(sentences):
        fold = number * N_FOLDS // len(sentences)
        for form, first, _, _ in sentence.tokens:
            counts[key(form, _AS_TOKEN)][fold] += 1
            if form[0].islower() or (first and form[0].isupper()):
                tag = _IN_LOWER_CASE if form[0].islower() else _CAPITALIZED_INSIDE
                counts[key(form.split()[0], tag)][fold] += 1
        for form in sentence.forms if has_parts else ():
            counts[key(form, _AS_PART)][fold] += 1
    return counts


def _gold_text(
    sentences: Sequence[GoldSentence], starts: Sequence[bool], edits: dict[Edit, int]
) -> tuple[str, NDArray[np.int32]]:
    """Return running text, and for each character what starts there, its edit and its fold.

    New edits are numbered in `edits`.
    """
    spacing = [token.space_after for each in sentences for token in each.tokens]
    is_unspaced = 2 * sum(spacing) < len(spacing)
    parts: list[str] = []
    marks: list[tuple[int, int, int]] = []  # offset, column, value
    length = 0
    for number, sentence in enumerate(sentences):
        fold = number * N_FOLDS // len(sentences)
        for token in sentence.tokens:
            form = _composed(token.form).strip()
            marks += [(length, 0, _STARTS_TOKEN if token.first else _STARTS_SENTENCE)]
            marks += [(length, 2, fold)]
            if token.stop - token.first > 1:
                words = tuple(map(_composed, sentence.forms[token.first : token.stop]))
                for at, edit in edits_of(form, words):
                    marks.append((length + at, 1, edits.setdefault(edit, len(edits))))
            gap = " " * token.space_after
            if token.stop == len(sentence):
                if number + 1 < len(sentences) and starts[number + 1]:
                    gap = "\n\n"
                elif is_unspaced and not form[-1].isalnum():
                    gap = " " * (number % 2)  # Such text comes both ways, whatever the treebank's.
            parts += [form, gap]
            length += len(form) + len(gap)
    gold = np.zeros((length, 3), np.int32)
    offsets, columns, values = np.array(marks, np.int64).reshape(-1, 3).T
    gold[offsets, columns] = values
    return "".join(parts), gold
