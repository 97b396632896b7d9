"""What a model knows of the columns that it reads and writes, so that a chain can pair them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from outspace.formats import conllu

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
        return name_of(list(self.shares))

    def is_written_by(self, labels: Collection[Any]) -> bool:
        return sum(self.shares.get(str(label), 0) for label in labels) > 0.5


def name_of(labels: Collection[Any]) -> str:
    """The field of CoNLL-U that would hold these labels: upos, xpos or chunk."""
    return conllu.field_for(labels).lower()
