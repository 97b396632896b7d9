"""What a model knows of the columns that it reads and writes, so that a chain can pair them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from outspace.spans import is_chunk_tag, split

SPAN_ROLES = ("chunk", "entity")
ROLES = ("xpos", "upos", "upos+feats", *SPAN_ROLES)
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_MOST_VALUES = 500  # A column with more holds words or numbers, not another model's labels.


class Column(NamedTuple):
    """A column after the word. Tag sets have no agreed names, so it is known by its values."""

    shares: Mapping[str, float]  # of the training tokens that had each value

    @classmethod
    def of(cls, cells: Iterable[str]) -> Column | None:
        counts = Counter(cells)
        if len(counts) > _MOST_VALUES:
            return None
        return cls({value: round(n / counts.total(), 6) for value, n in counts.most_common()})

    @property
    def name(self) -> str:
        return role_of(list(self.shares))

    def is_written_by(self, labels: Collection[Any]) -> bool:
        return sum(self.shares.get(str(label), 0) for label in labels) > 0.5


def role_of(labels: Collection[Any], is_chunked: bool = False) -> str:
    """Guess which of the ROLES these labels have. A model saves the guess."""
    # Bare letters such as B, I and S could be anything.
    if all(map(is_chunk_tag, labels)) and (is_chunked or any(len(x) > 1 for x in labels)):
        return "chunk" if any(split(label)[1].upper() == "NP" for label in labels) else "entity"
    parts = [str(label).partition("|") for label in labels]
    if 2 * sum(tag in _UNIVERSAL_TAGS for tag, _, _ in parts) <= len(parts):
        return "xpos"
    return "upos+feats" if any("=" in features for _, _, features in parts) else "upos"
