"""Convert between the user's labels (classes) and the label numbers of the engine.

They differ for chunk tags: the engine may mark a chunk's end where the user's scheme does not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace import limits, spans
from outspace.options import Label

UNKNOWN = -1
Gold = Sequence[Any]  # labels, with None for unknown


class Spelling(NamedTuple):
    """Each label's usual class, its class after a chunk of the same type, and its chunk type."""

    usual: list[int]
    adjacent: list[int]
    kinds: list[int]


@dataclass(frozen=True, eq=False)
class PlainCoding:
    """Each label is a class of its own, and any may follow any other."""

    names: tuple[Any, ...]  # of the engine's labels

    @classmethod
    def fit(cls, outputs: Sequence[Gold], names: Sequence[Label] = ()) -> PlainCoding:
        """Number the labels in `outputs`, after those in `names`."""
        new = distinct_labels(outputs) - set(names)
        return cls(_checked((*names, *sorted(new, key=lambda name: (type(name) is str, name)))))

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {name: number for number, name in enumerate(self.names)}

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels as the user spells them."""
        return self.names

    @property
    def spelling(self) -> Spelling:
        numbers = list(range(len(self.names)))
        return Spelling(numbers, numbers, numbers)

    @property
    def grammar(self) -> NDArray[np.bool_] | None:
        return None

    def encode(self, outputs: Iterable[Gold]) -> NDArray[np.int32]:
        """Return the numbers of all labels in one array, with UNKNOWN for unseen ones."""
        numbers = map(self.numbers.get, chain.from_iterable(outputs), repeat(UNKNOWN))
        return np.fromiter(numbers, np.int32)

    def decode(self, numbers: Sequence[int]) -> list[Any]:
        return [self.names[number] for number in numbers]

    def restrict(self, allowed: NDArray[np.bool_], site: int, classes: Iterable[Any]) -> None:
        """Clear in the [T, K] `allowed` what would give `site` none of `classes`."""
        allowed[site] &= self.members(classes)

    def state(self) -> dict[str, Any]:
        return {"names": list(self.names)}

    def members(self, classes: Iterable[Any]) -> NDArray[np.bool_]:
        """[K] the labels that may be spelt as one of `classes`."""
        members = np.zeros(len(self.names), dtype=bool)
        for name in classes:
            if name not in self._numbers_of_class:
                raise ValueError(f"the model has no label {name!r}")
            members[self._numbers_of_class[name]] = True
        return members

    @cached_property
    def _numbers_of_class(self) -> dict[Any, list[int]]:
        return {name: [number] for name, number in self.numbers.items()}


@dataclass(frozen=True, eq=False)
class ChunkCoding(PlainCoding):
    """Chunk tags, which the engine spells in IOBES or IOB2 whatever the user's scheme."""

    scheme: spans.Scheme
    marks_ends: bool  # IOBES inside

    @classmethod
    def fit_chunks(
        cls, outputs: Sequence[Gold], marks_ends: bool, previous: ChunkCoding | None = None
    ) -> ChunkCoding:
        """Number the tags of each chunk type. Raises ValueError for any other label."""
        kinds = sorted(
            {kind for prefix, kind in map(spans.split, distinct_labels(outputs)) if prefix != "O"}
        )
        if previous is None:
            scheme = spans.detect_scheme(outputs)
            previous = cls(("O",), scheme, marks_ends or scheme.name in ("IOBES", "BILOU"))
        prefixes = "BIES" if previous.marks_ends else "BI"
        new = (_spell(prefix, kind) for kind in kinds for prefix in prefixes)
        names = _checked(tuple(dict.fromkeys([*previous.names, *new])))
        return cls(names, previous.scheme, previous.marks_ends)

    @cached_property
    def _parsed(self) -> list[tuple[str, str]]:
        return [spans.split(name) for name in self.names]

    @property
    def roles(self) -> tuple[list[bool], list[bool]]:
        """Which labels open a chunk, and which continue one."""
        prefixes = [prefix for prefix, _ in self._parsed]
        return [prefix in "BS" for prefix in prefixes], [prefix in "IE" for prefix in prefixes]

    @cached_property
    def grammar(self) -> NDArray[np.bool_]:
        edge = ("O", "")
        prefixes, kinds = np.array([edge, *self._parsed, edge]).T
        unfinished = np.isin(prefixes[:-1], ("B", "I"))[:, None]
        continues = np.isin(prefixes[1:], ("I", "E"))
        fresh = ~unfinished if self.marks_ends else True
        return np.where(continues, unfinished & (kinds[:-1, None] == kinds[1:]), fresh)

    @cached_property
    def _usual_classes(self) -> tuple[str, ...]:
        """Each label's class where no chunk of its type comes just before."""
        samples = {"B": (2, 0), "I": (3, 1), "E": (2, 1), "S": (1, 0)}  # chunk length, position
        return tuple(
            self.scheme.outside
            if prefix == "O"
            else spans.encode([(0, samples[prefix][0], kind)], 3, self.scheme)[samples[prefix][1]]
            for prefix, kind in self._parsed
        )

    @cached_property
    def _numbers_of_class(self) -> dict[Any, list[int]]:
        members: dict[Any, list[int]] = {}
        for number, (prefix, kind) in enumerate(self._parsed):
            members.setdefault(self._usual_classes[number], []).append(number)
            if self.scheme.name == "IOB1" and prefix in "BS":
                adjacent = spans.encode([(0, 1, kind), (1, 2, kind)], 2, self.scheme)[1]
                members.setdefault(adjacent, []).append(number)
        return members

    @property
    def classes(self) -> tuple[Any, ...]:
        return tuple(self._numbers_of_class)

    @cached_property
    def spelling(self) -> Spelling:
        """In IOB1, a chunk right after another of its type opens with B."""
        usual = list(
            map({name: n for n, name in enumerate(self.classes)}.__getitem__, self._usual_classes)
        )
        adjacent = list(usual)
        for number, members in enumerate(self._numbers_of_class.values()):
            for label in members:
                if number != usual[label]:
                    adjacent[label] = number
        kinds = [
            -1 if prefix == "O" else self.numbers[_spell("B", kind)]
            for prefix, kind in self._parsed
        ]
        return Spelling(usual, adjacent, kinds)

    def encode(self, outputs: Iterable[Gold]) -> NDArray[np.int32]:
        """Number the tags, with UNKNOWN where a missing neighbour leaves a role in doubt."""
        outputs = list(outputs)
        # An O between outputs lets all be treated as one.
        row = list(chain.from_iterable(chain(output, ["O"]) for output in outputs))
        codes = {label: code for code, label in enumerate(dict.fromkeys(["O", *row]))}
        parsed = [("?", "") if label is None else spans.split(label) for label in codes]
        kind_names = sorted({kind for _, kind in parsed})
        coded = np.fromiter(map(codes.__getitem__, row), np.intp, len(row))
        prefixes = np.array([ord(prefix) for prefix, _ in parsed])[coded]
        kinds = np.array([kind_names.index(kind) for _, kind in parsed])[coded]

        def among(letters: str) -> NDArray[np.bool_]:
            return np.isin(prefixes, list(letters.encode()))

        joined = among("IE") & np.roll(among("BI"), 1) & (kinds == np.roll(kinds, 1))
        after_gap = among("IE") & np.roll(among("?"), 1)
        if self.scheme.name != "IOB1":
            joined, after_gap = joined | after_gap, np.zeros_like(after_gap)
        before_gap = among("BI") & np.roll(among("?"), -1)
        goes_on = np.roll(joined, -1) | before_gap | (not self.marks_ends)
        table = np.array(
            [[self.numbers.get(_spell(p, kind), UNKNOWN) for p in "SBEI"] for kind in kind_names]
        )
        numbers = np.where(among("O"), self.numbers["O"], table[kinds, 2 * joined + goes_on])
        numbers[among("?") | after_gap] = UNKNOWN
        if self.marks_ends and self.scheme.name in ("IOB1", "IOB2"):
            numbers[before_gap] = UNKNOWN
        elif self.marks_ends:  # One label cannot both end a chunk and start the next.
            numbers[joined & np.roll(before_gap, 2) & (kinds != np.roll(kinds, 2))] = UNKNOWN
        separators = np.cumsum([len(output) + 1 for output in outputs], dtype=np.intp) - 1
        return np.delete(numbers, separators).astype(np.int32)

    def decode(self, numbers: Sequence[int]) -> list[Any]:
        if self.scheme.name != "IOB1":
            return [self._usual_classes[number] for number in numbers]
        return spans.encode(spans.decode(super().decode(numbers)), len(numbers), self.scheme)

    def restrict(self, allowed: NDArray[np.bool_], site: int, classes: Iterable[Any]) -> None:
        """Call from left to right: in IOB1 the site before decides how a chunk's start is spelt.

        While that site is free, B-X and I-X both allow an X to start here.
        """
        classes = list(classes)
        super().restrict(allowed, site, classes)
        if self.scheme.name != "IOB1":
            return
        wanted = set(map(spans.split, classes))
        kinds = np.array([None if prefix == "O" else kind for prefix, kind in self._parsed])
        if site and all(prefix == "B" for prefix, _ in wanted):
            allowed[site - 1] &= [("B", kind) in wanted for kind in kinds]
        before = set(kinds[allowed[site - 1]]) if site else {None}
        for number in np.flatnonzero(allowed[site] & self.roles[0]):
            kind = kinds[number]
            allowed[site, number] = any(("IB"[k == kind], kind) in wanted for k in before)

    def state(self) -> dict[str, Any]:
        return {**super().state(), "scheme": vars(self.scheme), "marks_ends": self.marks_ends}


def coding_from_state(state: dict[str, Any]) -> PlainCoding:
    """Rebuild a coding from its `state`. Raises ValueError, KeyError or TypeError."""
    names = _checked(tuple(state["names"]))
    if len(distinct_labels([names])) != len(names):
        raise ValueError("a label is listed twice")
    if "scheme" not in state:
        return PlainCoding(names)
    blank = ChunkCoding(("O",), spans.Scheme(**state["scheme"]), bool(state["marks_ends"]))
    if set(ChunkCoding.fit_chunks([names], blank.marks_ends, blank).names) != set(names):
        raise ValueError("the chunk labels are incomplete")
    return ChunkCoding(names, blank.scheme, blank.marks_ends)


def distinct_labels(outputs: Iterable[Gold]) -> set[Any]:
    try:
        found = set(chain.from_iterable(outputs)) - {None}
    except TypeError as error:
        raise TypeError(f"a label must be a str, an int or None ({error})") from None
    labels = {label.item() if isinstance(label, np.generic) else label for label in found}
    for label in labels:
        if not isinstance(label, str | int):
            raise TypeError(f"a label must be a str, an int or None, not {label!r}")
    return labels


def _spell(prefix: str, kind: str) -> str:
    return f"{prefix}-{kind}" if kind else prefix


def _checked(names: tuple[Any, ...]) -> tuple[Any, ...]:
    if not names:
        raise ValueError("there are no labels to learn from")
    if len(names) > limits.MAX_LABELS:
        raise ValueError(
            f"there are {len(names):,} different labels, such as {names[len(names) // 2]!r}, and "
            f"the limit is {limits.MAX_LABELS:,}; is the word column being used as the label? "
            "The label comes last"
        )
    return names
