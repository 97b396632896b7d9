"""Mark the names and patterns that the user lists, which the entity models then work around."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise, repeat
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from outspace._core.strings import NameFilter
from outspace.annotation.document import Document, Labels
from outspace.components.base import Component
from outspace.spans import without_overlaps
from outspace.support.state import State
from outspace.tokenization.sections import section_starts
from outspace.tokenization.segments import Segments

if TYPE_CHECKING:
    from outspace.tokenization.patterns import TimedPattern

Pattern = str | re.Pattern[str]
NameLists = Mapping[str, Iterable[str]]
Patterns = Mapping[str, Pattern | Iterable[Pattern]]
Entries = Sequence[tuple[str, list[str]]]  # labels with their names or patterns; the first wins
Match = tuple[int, int, str]  # its first word, the word after it, and its label

COLUMN = "entity-names"
_PLAIN = str.maketrans(
    dict.fromkeys("’‘ʼ´＇", "'")
    | dict.fromkeys("‐‑", "-")
    | dict.fromkeys("\u200b\ufeff\u200e\u200f", " ")
    | dict.fromkeys("\xad\u2060", "")
)
_IDLE_SPACE = re.compile(r" (?:(?!\w)|(?<!\w ))")
# No name runs across a table's tab, a blank line, or the bullet of a list's next item.
_PARTING = re.compile(r"\S *\t[ \t]*\S|(?:\n|\r(?!\n))[ \t]*(?:[\n\r]|[-*+]\s)")
_FLAGS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


class KnownNames(Component):
    """Writes the matches as a column of entities, and lists them in `Document.listed`."""

    writes = (COLUMN,)

    def __init__(self, names: Entries, patterns: Entries) -> None:
        """Raises TypeError or ValueError for a bad label, name or pattern."""
        self.names, self.patterns = names, patterns
        labels = dict.fromkeys(_checked_label(label) for label, _ in (*names, *patterns))
        self._tags = ("O", *(f"{prefix}-{label}" for label in labels for prefix in "BI"))
        self._openings = {label: 2 * number + 1 for number, label in enumerate(labels)}
        self._spellings: dict[str, dict[str, str]] = {}  # by their case folding, with their labels
        for label, listed in names:
            for name in map(_checked_name, listed, repeat(label)):
                self._spellings.setdefault(name.casefold(), {}).setdefault(name, label)
        self._filter = NameFilter([x for own in self._spellings.values() for x in own], _letters_of)
        self._patterns = [
            (label, _compiled(pattern, label)) for label, listed in patterns for pattern in listed
        ]

    @classmethod
    def of(cls, names: NameLists | None, patterns: Patterns | None) -> KnownNames:
        """Take the arguments of `outspace.pipeline`."""
        lists, expressions = [], []
        for label, listed in _items(names, "names", '{"DRUG": ["aspirin"]}'):
            if isinstance(listed, str | bytes) or not isinstance(listed, Iterable):
                raise TypeError(f"the names of {label} must be a list of str, not {listed!r:.60}")
            # A set's order differs between runs, and a saved file's bytes should not.
            lists.append((label, sorted(listed, key=str) if type(listed) is set else list(listed)))
        for label, given in _items(patterns, "patterns", r'{"TICKET": r"T-\d+"}'):
            is_one = isinstance(given, str | bytes) or not isinstance(given, Iterable)
            expressions.append((label, list(map(_source, [given] if is_one else given))))
        return cls(lists, expressions)

    @classmethod
    def read(cls, names: Iterable[Path], patterns: Iterable[Path], encoding: str) -> KnownNames:
        """Read the files of `outspace annotate`. Raises FormatError, with the line."""
        from outspace.formats.names import read_labelled

        def entries(
            paths: Iterable[Path], kind: str, check: Callable[[str, str], object]
        ) -> Entries:
            def check_row(entry: str, label: str) -> object:
                return check(entry, _checked_label(label))

            rows = (row for path in paths for row in read_labelled(path, encoding, kind, check_row))
            return [(label, [x for _, x in run]) for label, run in groupby(rows, itemgetter(0))]

        return cls(entries(names, "name", _checked_name), entries(patterns, "pattern", _compiled))

    @classmethod
    def joined(cls, several: Iterable[KnownNames | None]) -> KnownNames | None:
        given = list(filter(None, several))
        if len(given) < 2:
            return given[0] if given else None
        names, patterns = (
            [x for own in given for x in own.names],
            [x for own in given for x in own.patterns],
        )
        return cls(names, patterns)

    def apply(self, document: Document) -> None:
        ids = np.zeros(len(document), np.int32)
        matches = self._names_in(document)
        if self._patterns:
            matches += self._patterns_in(document)
        if matches:
            _, starts, ends, _ = document.segments
            labels = {(first, after): label for first, after, label in reversed(matches)}
            places = {(starts.item(a), ends.item(b - 1), x): (a, b) for (a, b), x in labels.items()}
            document.listed = without_overlaps(places)
            for span in document.listed:
                first, after = places[span]
                ids[first:after] = self._openings[span[2]] + 1
                ids[first] -= 1
        document.columns[COLUMN] = Labels(ids, self._tags)
        document.raters[COLUMN] = _certain

    def kept_whole(self, text: str, segments: Segments) -> Segments:
        """Join the sentences that a name runs across, as "Panic! At the Disco" may."""
        if len(firsts := segments.sentence_starts.tolist()) <= 2:
            return segments
        inside: set[int] = set()
        for first, after in self._filter.candidates(text, segments.starts, segments.ends):
            crossed = firsts[bisect_right(firsts, first) : bisect_left(firsts, after)]
            if crossed and self._label_at(text, segments, first, after, has_layout=True):
                inside.update(crossed)
        if not inside:
            return segments
        inside.difference_update(section_starts(text, segments))  # A stream may be cut there.
        return segments._replace(sentence_starts=np.array([x for x in firsts if x not in inside]))

    def _names_in(self, document: Document) -> list[Match]:
        text, segments = document.text, document.segments
        if not (candidates := self._filter.candidates(text, segments.starts, segments.ends)):
            return []
        firsts = segments.sentence_starts.tolist()
        return [
            (first, after, label)
            for first, after in candidates
            if after <= firsts[bisect_right(firsts, first)]
            and (label := self._label_at(text, segments, first, after, document.has_layout))
        ]

    def _label_at(
        self, text: str, segments: Segments, first: int, after: int, has_layout: bool
    ) -> str | None:
        written = text[segments.starts.item(first) : segments.ends.item(after - 1)]
        is_parted = has_layout and not written.isprintable() and _PARTING.search(written)
        return None if is_parted else self._label_of(_spelling(written))

    def _label_of(self, written: str) -> str | None:
        """Prefer the name that is spelt just so. A name's capitals must be capitals in the text."""
        names = self._spellings.get(written.casefold(), {})
        if written in names:
            return names[written]
        fitting = (
            label
            for name, label in names.items()
            if all(a.islower() or a == b for a, b in zip(name, written, strict=False))
            or written == name.upper()
        )
        return next(fitting, None)

    def _patterns_in(self, document: Document) -> Iterator[Match]:
        _, starts, ends, firsts = document.segments
        lefts, rights = starts.tolist(), ends.tolist()
        for first, after in pairwise(firsts.tolist()):
            if first == after:
                continue
            offset = lefts[first]
            sentence = document.text[offset : rights[after - 1]]
            edges = (
                [x - offset for x in lefts[first:after]],
                [x - offset for x in rights[first:after]],
            )
            for label, pattern in self._patterns:
                for a, b in pattern.runs_of_tokens(sentence, *edges):
                    yield first + a, first + b, label

    def info(self) -> dict[str, Any]:
        counts = dict.fromkeys((label for label, _ in self.names), 0)
        for label, listed in self.names:
            counts[label] += len(listed)
        return {"names": counts, "patterns": [[x, p] for x, own in self.patterns for p in own]}

    def state(self) -> State:
        return State({"names": self.names, "patterns": self.patterns})

    @classmethod
    def from_state(cls, state: State) -> KnownNames:
        names, patterns = state.settings["names"], state.settings["patterns"]
        if not all(isinstance(listed, list) for _, listed in (*names, *patterns)):
            raise ValueError("its names or patterns are not lists")
        return cls(names, patterns)


def _checked_label(label: Any) -> str:
    if not isinstance(label, str):
        raise TypeError(f"a label must be a str, not {label!r:.60}")
    if not label or not label.isprintable() or label != label.strip():
        raise ValueError(f"the label {label!r:.60} is empty or padded, or has a control character")
    return label


def _checked_name(name: Any, label: str) -> str:
    """Return the spelling by which a name is compared."""
    if not isinstance(name, str):
        raise TypeError(f"a name of {label} must be a str, not {name!r:.60}")
    if not (spelling := _spelling(name)):
        raise ValueError(f"a name of {label} is empty: {name!r:.60}")
    return spelling


def _compiled(pattern: Any, label: str) -> TimedPattern:
    from outspace.tokenization.patterns import TimedPattern  # It imports `regex`, which is slow.

    if not isinstance(pattern, str):
        raise TypeError(f"the pattern of {label} must be a str, not {pattern!r:.60}")
    if not pattern.strip():
        raise ValueError(f"the pattern of {label} is empty")
    if "\b" in pattern:
        raise ValueError(
            rf'the pattern of {label} holds a backspace; write \b in a raw string, r"…"'
        )
    return TimedPattern(pattern, f"the pattern of {label}")


def _spelling(text: str) -> str:
    """Give one form to accents, apostrophes and hyphens. Keep a space only between two letters.

    >>> _spelling("Macy ’s  anti-\\n ageing cream")
    "Macy's anti-ageing cream"
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_PLAIN))
    parts = text.split()
    return " ".join(parts) if "".join(parts).isalnum() else _IDLE_SPACE.sub("", " ".join(parts))


def _letters_of(character: str) -> str:
    """Return what a character has in common with all that `_spelling` and case may equate it to."""
    folded = unicodedata.normalize("NFD", character.translate(_PLAIN)).casefold()
    return "".join(x for x in folded if not (x.isspace() or unicodedata.combining(x)))


def _items(given: Any, name: str, example: str) -> Iterable[tuple[Any, Any]]:
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"{name} must be a dict such as {example}, not {given!r:.60}")
    return () if given is None else given.items()


def _source(pattern: Any) -> Any:
    """Spell a compiled pattern, with its flags inside it."""
    if not isinstance(pattern, re.Pattern) or not isinstance(pattern.pattern, str):
        return pattern
    letters = "".join(letter for flag, letter in _FLAGS.items() if pattern.flags & flag)
    return f"(?{letters}){pattern.pattern}" if letters else pattern.pattern


def _certain(first: int, after: int) -> float:
    return 1.0
