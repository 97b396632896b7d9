"""What a model knows of the columns that it reads and writes, so that a chain can pair them.

A role is a kind of label, such as universal tags or entities, and names a column of a Document.
"""

from __future__ import annotations

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from outspace.spans import is_chunk_tag, split

SPAN_ROLES = ("chunk", "entity")
ROLES = ("xpos", "upos", "upos+feats", *SPAN_ROLES)
_UNIVERSAL_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_N_HASHES = 1 << 14
_LEAST_SHARE = 0.5
_MOST_VALUES = 500  # A column with more holds words or numbers, not another model's labels.


class Column(NamedTuple):
    """A column after the word. Tag sets have no agreed names, so it is known by its values.

    It may hold lemmas or numbers, which must not leak. So it keeps only short hashes, each of which
    countless values share, and none of a value that occurred once.
    """

    role: str
    shares: Mapping[str, float]  # by hash, of the training tokens

    @classmethod
    def of(cls, cells: Iterable[str]) -> Column | None:
        counts = Counter(cells)
        repeated = {value: n for value, n in counts.items() if n > 1}
        if len(counts) > _MOST_VALUES or 2 * sum(repeated.values()) <= counts.total():
            return None
        return cls.of_shares({value: n / sum(repeated.values()) for value, n in repeated.items()})

    @classmethod
    def of_shares(cls, shares: Mapping[str, float]) -> Column:
        hashed: dict[str, float] = {}
        for value, share in shares.items():
            hashed[_hash(value)] = hashed.get(_hash(value), 0) + share
        return cls(role_of(shares), {key: min(round(hashed[key], 6), 1) for key in sorted(hashed)})

    def fits(self, name: str, labels: Collection[Any]) -> bool:
        """Tell whether a column with these labels, or else with this name, can stand for it."""
        if not labels:
            return name == self.role
        return sum(self.shares.get(key, 0) for key in set(map(_hash, labels))) > _LEAST_SHARE


def _hash(value: Any) -> str:
    # Whoever tried all numbers would otherwise learn something of each.
    folded = re.sub(r"\d{4,}", lambda digits: "0" * len(digits[0]), str(value))
    return f"{zlib.crc32(folded.encode(errors='surrogatepass')) % _N_HASHES:04x}"


def role_of(labels: Collection[Any], is_chunked: bool = False) -> str:
    """Guess which of the ROLES these labels have. A model saves the guess."""
    # Bare letters such as B, I and S could be anything.
    if all(map(is_chunk_tag, labels)) and (is_chunked or any(len(x) > 1 for x in labels)):
        return "chunk" if any(split(label)[1].upper() == "NP" for label in labels) else "entity"
    parts = [str(label).partition("|") for label in labels]
    if 2 * sum(tag in _UNIVERSAL_TAGS for tag, _, _ in parts) <= len(parts):
        return "xpos"
    return "upos+feats" if any("=" in features for _, _, features in parts) else "upos"
