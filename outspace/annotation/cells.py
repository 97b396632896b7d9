"""Find the cells of tables and the lines of lists within sentences. No span crosses their ends."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outspace.tokenization.segments import Segments

BARS = "|│｜"
_LINE_ENDS = "\n\r\x0b\x0c\x85\u2028\u2029"
_MARKS = f"\t{BARS}{_LINE_ENDS}"
_MARK = re.compile(f"[{_MARKS}]")
_UP_TO_LINE_END = re.compile(f".*[{_LINE_ENDS}]", re.DOTALL)
_NARROWEST = 45  # characters. A line that would be wider with the next word may have been wrapped.
_IN_NAMES = frozenset("and da de del der di du la le of the van von".split())  # noqa: SIM905
_STOPS = re.compile(r"""[.?!…:;]["'”’)\]]*\Z""")


def cell_starts(text: str, segments: Segments, indent: int = 0) -> list[int]:
    r"""List the bars, and the words after a tab, a short line or a bar, that start no sentence.

    `indent` characters of the first line came before the text.

    >>> from outspace.tokenization.rules import segment
    >>> cell_starts(text := "Ada Byron\nAlan Turing\tin New\nYork", segment(text))
    [2, 4, 6]
    """
    words, starts, ends, sentence_starts = segments
    if not any(map(text.__contains__, _MARKS)):  # several times as fast as the pattern
        return []
    firsts: list[int] = sentence_starts.tolist()
    marks = [mark.start() for mark in _MARK.finditer(text)]
    nexts = dict.fromkeys(starts.searchsorted(marks).tolist())  # the words at or after them
    found, sentence, lines = set(firsts), 0, dict[int, list[int]]()
    for at in nexts:
        if at < len(words) and words[at] in BARS:
            found |= {at, at + 1}
        elif at not in found:
            while firsts[sentence + 1] <= at:
                sentence += 1
            gap = text[ends.item(at - 1) : starts.item(at)]
            if _UP_TO_LINE_END.match(gap):
                lines.setdefault(sentence, []).append(at)
            elif "\t" in gap:
                found.add(at)
    for sentence, openings in lines.items():
        bounds = [firsts[sentence], *openings, firsts[sentence + 1]]
        end = ends.item(bounds[-1] - 1)
        has_stop = bool(_STOPS.search(text, max(end - 8, 0), end))
        for (first, at), after in zip(pairwise(bounds), bounds[2:], strict=False):
            before = _column(text, starts.item(first), indent) if first == bounds[0] else 0
            width = before + ends.item(at - 1) - starts.item(first) + 1 + len(words[at])
            if _has_tab(text, segments, first, at) and _has_tab(text, segments, at, after):
                found.add(at)  # between two rows of a table, however wide
            if width > _NARROWEST:
                continue
            has_room = ends.item(after - 1) - starts.item(at) > 1.5 * width + 10
            if has_room or not _runs_on(words[first:at], words[at:after], before, has_stop):
                found.add(at)
    return sorted(found.difference(firsts))


def cut_into_cells(
    sentences: Sequence[Sequence[Any]], firsts: Sequence[int], starts: Sequence[int]
) -> Iterator[Sequence[Any]]:
    """Cut sentences, which begin at `firsts`, at `starts`. One that stays whole is not copied.

    >>> list(cut_into_cells(["ab", "cde"], [0, 2, 5], [3]))
    ['ab', 'c', 'de']
    """
    for tokens, (first, after) in zip(sentences, pairwise(firsts), strict=True):
        if cuts := starts[bisect_left(starts, first) : bisect_left(starts, after)]:
            yield from (tokens[a - first : b - first] for a, b in pairwise([first, *cuts, after]))
        else:
            yield tokens


def join_trees(
    heads: NDArray[np.int32], segments: Segments, starts: Sequence[int]
) -> NDArray[np.intp]:
    """Make one tree a sentence of one tree a cell, in place, and return the roots that gave way.

    The first of a sentence's longest cells keeps its root, and a bar only if it stands alone.

    >>> from outspace.tokenization.rules import segment
    >>> heads = np.array([-1, -1, 3, -1], np.int32)
    >>> join_trees(heads, segment("Lima | green tea"), [1, 2]).tolist(), heads.tolist()
    ([0, 1], [3, 3, 3, -1])
    """
    firsts, roots = segments.sentence_starts, np.flatnonzero(heads < 0)
    is_bar = [segments.words[root] in BARS for root in roots.tolist()]
    sizes = np.diff(np.union1d(firsts, starts)) - is_bar
    sentences = firsts.searchsorted(roots, "right") - 1
    ranked = roots[np.lexsort((-sizes, sentences))]
    kept = ranked[sentences.searchsorted(sentences)]  # for each cell, the root of its sentence
    gives_way = roots != kept
    heads[roots[gives_way]] = kept[gives_way]
    return roots.compress(gives_way)


def has_cells(text: str) -> bool:
    """Whether any line of a text may hold several cells."""
    return any(mark in text for mark in _MARKS if mark != "\n")


def indent_after(text: str, indent: int) -> int:
    """Return the `indent` of the text that follows this one."""
    return _column(text, len(text), indent)


def _column(text: str, at: int, indent: int) -> int:
    """Count the characters before `at` in its line, as far as that matters."""
    start = max(at - _NARROWEST, 0)
    line = _UP_TO_LINE_END.match(text, start, at)
    return at - line.end() if line else at + indent


def _has_tab(text: str, segments: Segments, first: int, after: int) -> bool:
    return text.find("\t", segments.starts.item(first), segments.starts.item(after - 1)) >= 0


def _runs_on(line: list[str], following: list[str], before: int, has_stop: bool) -> bool:
    """Tell narrow prose from a list, whose items are names or lead to no stop."""
    if line[-1] in _IN_NAMES:
        return True
    if has_stop:
        return before > 8 or _is_prose(line) or following[0].islower()
    return len(line) > 3 and _is_prose(line) and _is_prose(following)


def _is_prose(words: list[str]) -> bool:
    return any(word.islower() and word not in _IN_NAMES for word in words)
