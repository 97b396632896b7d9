"""The word types of a training text, in each letter case, and the windows that see them."""

from __future__ import annotations

import numpy as np

from outspace._core.scoring import BOUNDARY_KEYS, word_keys
from outspace.network.affine import Places
from outspace.network.text import Flags, Numbers, Text
from outspace.network.trunk import WINDOW, Parameters
from outspace.network.vocabulary import FORM, WRITTEN, rows_of

# How sentences are recased, and how often: people type in all these ways.
CASES = (
    (str, 0.82),
    (str.lower, 0.11),
    (str.upper, 0.03),
    (lambda word: word[:1].upper() + word[1:], 0.02),
    (lambda word: word[:1].upper() + word[1:] if len(word) > 3 else word, 0.02),
)


class WordTypes:
    """Types are numbered after the two that lie outside a sentence."""

    def __init__(self, parameters: Parameters, text: Text, n_views: int) -> None:
        numbers: dict[str, int] = {}
        self.of_words = len(BOUNDARY_KEYS) + np.array(  # [cases, words]
            [[numbers.setdefault(case(w), len(numbers)) for w in text.words] for case, _ in CASES],
            np.int32,
        )
        keys = np.pad(word_keys(list(numbers), n_views), ((len(BOUNDARY_KEYS), 0), (0, 0)))
        keys[: len(BOUNDARY_KEYS), FORM] = BOUNDARY_KEYS
        self.written = keys[:, WRITTEN].copy()
        self.views = rows_of(parameters.keys, keys[:, :WRITTEN])  # [types, views] rows, or -1
        self.views[: len(BOUNDARY_KEYS), FORM + 1 :] = -1
        forms = self.views[:, FORM]
        self.vectors = np.where(forms < len(parameters.vectors), forms, -1)
        uses = np.bincount(text.tokens, minlength=len(text.words))
        of_rows = np.bincount(forms[self.of_words[0]] + 1, uses, len(parameters.keys) + 1)
        self.uses = of_rows[forms + 1]  # of each type's form, in any case


def windows_of(tokens: Places, lengths: Numbers) -> tuple[Places, Places]:
    """Return the distinct types of some sentences, and each site's window as places among them."""
    types, places = np.unique(np.append((0, 1), tokens), return_inverse=True)
    offsets = np.arange(WINDOW) - WINDOW // 2
    sites, is_before, is_after = sites_at(offsets, lengths)
    windows = places[2:].take(sites, mode="clip").astype(np.int32)
    windows[is_before], windows[is_after] = 0, 1
    return types, windows


def sites_at(offsets: Numbers, lengths: Numbers) -> tuple[Numbers, Flags, Flags]:
    """Return the sites [sites, offsets], and whether each lies before its sentence or after it."""
    ends = lengths.cumsum()
    sites = np.arange(lengths.sum())[:, None] + offsets
    return (
        sites,
        sites < (ends - lengths).repeat(lengths)[:, None],
        sites >= ends.repeat(lengths)[:, None],
    )


def in_batches(lengths: Numbers, batch_sites: int, rng: np.random.Generator) -> list[Numbers]:
    """Shuffle the sentences' numbers into groups of about so many sites."""
    order = rng.permutation(len(lengths))
    filled = lengths[order].cumsum() // batch_sites
    return np.split(order, np.flatnonzero(np.diff(filled)) + 1)
