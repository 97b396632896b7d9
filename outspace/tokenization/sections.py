"""Cut a long text into sections, which are the same whether it is whole or arrives in parts.

Names agree within a section, so that a file of any length needs bounded memory.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from outspace import limits
from outspace.errors import FormatError
from outspace.tokenization.base import Passage
from outspace.tokenization.segments import Segments

# A section ends at the first blank line after so many characters, or else at a sentence's end.
SHORTEST, LONGEST = 50_000, 100_000
_BLANK_LINE = re.compile(r"(?:\n|\r(?!\n))[^\S\r\n]*[\n\r]")


def section_starts(text: str, segments: Segments) -> list[int]:
    """List the first word of each section but the first. No sentence may be empty."""
    if len(text) <= SHORTEST:
        return []
    firsts = segments.sentence_starts[:-1].tolist()
    offsets, found, at = segments.starts[firsts].tolist(), [], 0
    while at < len(firsts):
        start = offsets[at]
        at, last = (bisect_left(offsets, start + size) for size in (SHORTEST, LONGEST))
        while at < last and not _opens_paragraph(text, segments, firsts[at]):
            at += 1
        found += firsts[at : at + 1]
    return found


def whole_sections(passages: Iterable[Passage], whole_paragraphs: bool) -> Iterator[Passage]:
    """Regroup passages so that each ends with a section, and perhaps only with a paragraph."""
    held: list[Passage] = []
    length, due = 0, SHORTEST
    try:
        for passage in passages:
            held.append(passage)
            if (length := length + len(passage.text)) > due:
                finished, held = _divided(_joined(held), whole_paragraphs)
                yield from finished
                length = sum(len(each.text) for each in held)
                due = max(SHORTEST, length + length // 4)  # Trying less often keeps time linear.
    except FormatError:  # What was read before the fault is not lost.
        yield from [_joined(held)] if held else ()
        raise
    if held:
        yield _joined(held)


def _opens_paragraph(text: str, segments: Segments, word: int) -> bool:
    return bool(_BLANK_LINE.search(text, segments.ends.item(word - 1), segments.starts.item(word)))


def _joined(passages: list[Passage]) -> Passage:
    segments = Segments.joined((each.text, each.segments) for each in passages)
    return Passage("".join(each.text for each in passages), segments, passages[-1].following)


def _divided(passage: Passage, whole_paragraphs: bool) -> tuple[list[Passage], list[Passage]]:
    """Return the sections that are complete, and the rest. Each is one passage, or none."""
    text, segments, following = passage
    words, starts, ends, firsts = segments
    if not words or len(text) - ends[-1] >= LONGEST:  # Any later word opens a section.
        return [passage], []
    cuts = section_starts(text, segments)
    if whole_paragraphs and len(text) < limits.MAX_SITES:
        cuts = [word for word in cuts if _opens_paragraph(text, segments, word)]
    if not cuts:
        return [], [passage]
    word = cuts[-1]
    at, sentence = ends.item(word - 1), int(firsts.searchsorted(word))
    before = Segments(words[:word], starts[:word], ends[:word], firsts[: sentence + 1])
    rest = Segments(words[word:], starts[word:] - at, ends[word:] - at, firsts[sentence:] - word)
    return [Passage(text[:at], before, text[at])], [Passage(text[at:], rest, following)]
