"""Find out how a file's offsets count, and convert them to code points with exclusive ends.

Tools count code points, UTF-16 units, graphemes or bytes; some take CR LF for one character; and
some give a span's last character as its end. No file says which. So every way is tried, and each
span is graded by the text that it quotes or else by how its ends meet the edges of words.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from outspace.formats.lines import quote
from outspace.formats.standoff.records import Mark, MarkedText

_CODE_POINTS = "code points"
_COMMON_UNITS = ("UTF-16 units", "CR LF as one", "UTF-16 units, with CR LF as one")  # in browsers
_UNITS = (_CODE_POINTS, *_COMMON_UNITS, "graphemes", "UTF-8 bytes", "LF as two")
_BAD, _RAGGED, _CLEAN = range(3)  # cuts a word; has a space or punctuation at an end; neither
_MOST_BAD = 0.2  # of the spans that another way of counting moves, if it is to be believed
_MAJORITY = 2  # Spans for a way of counting must outnumber those against it by more than this.
# In these scripts a name may well end between two letters.
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
_PREFIXING = regex.compile(r"[\p{Arabic}\p{Hebrew}]")  # A name often follows a one-letter word.
_TOKEN = regex.compile(r"\w+|\S")
_SHIFTS = ((-1, -1), (-1, 0), (1, 1), (-2, -2), (2, 2))  # of a start and an end
_MARK = regex.compile(r"\p{M}")
_GRAPHEME = regex.compile(r"\X")


class _Counting(NamedTuple):
    unit: str
    is_inclusive: bool

    def __str__(self) -> str:
        return self.unit + ", with inclusive ends" * self.is_inclusive


class _Placed(NamedTuple):
    """Where one way of counting puts a span, less any whitespace at its ends."""

    start: int
    end: int  # -1 if the span falls outside the text, or inside a character
    grade: int


_COUNTINGS = [_Counting(unit, inclusive) for inclusive in (False, True) for unit in _UNITS]
_USUAL = _COUNTINGS[0]


def in_code_points(
    texts: Sequence[MarkedText], is_certain: bool
) -> tuple[list[list[Mark]], str | None]:
    """Return each text's marks in code points, and how the file counts if that is otherwise.

    `is_certain` says that the format always counts code points. Raises FormatError if
    a mark does not fit its text, or if the way of counting is unclear.
    """
    if all(_quotes_rightly(each.text, mark) for each in texts for mark in each.marks):
        return [each.marks for each in texts], None
    owners = [(each, mark) for each in texts for mark in each.marks]
    if is_certain:
        placed = {_USUAL: [_place(each.text, mark, None, 0) for each, mark in owners]}
    else:
        placed = _placed_in_every_way(texts)
    chosen = _choose(placed, owners)
    if not is_certain:
        unquoted = zip(owners, placed[chosen], strict=True)
        _check_not_shifted(
            [(x, m, at) for (x, m), at in unquoted if m.covered is None and at.end >= 0]
        )
    converted = []
    for number, (each, mark) in enumerate(owners):
        found = placed[chosen][number]
        if mark.covered is not None and found.grade == _BAD:
            # Imported predictions and spans drawn in a browser may count differently in one file.
            found = max((way[number] for way in placed.values()), key=lambda other: other.grade)
        if found.end < 0 or (mark.covered is not None and found.grade == _BAD):
            raise each.place.error(_misfit(each.text, mark))
        converted.append(Mark(found.start, found.end, *mark[2:]))
    remaining = iter(converted)
    marks = [[next(remaining) for _ in each.marks] for each in texts]
    return marks, None if chosen == _USUAL else str(chosen)


def _placed_in_every_way(texts: Sequence[MarkedText]) -> dict[_Counting, list[_Placed]]:
    """Place all the spans by each way of counting. Of ways that agree, only the first is kept."""
    placed: dict[_Counting, list[_Placed]] = {counting: [] for counting in _COUNTINGS}
    for text, marks, *_ in (each for each in texts if each.marks):
        plain = [[_place(text, mark, None, extra) for mark in marks] for extra in (0, 1)]
        tables = _tables(text)
        for (unit, extra), found in placed.items():
            table = tables.get(unit)
            found += [_place(text, mark, table, extra) for mark in marks] if table else plain[extra]
    distinct: dict[_Counting, list[_Placed]] = {}
    for counting, found in placed.items():
        if found not in distinct.values():
            distinct[counting] = found
    return distinct


def _tables(text: str) -> dict[str, list[int]]:
    """For each unit that matters in this text, the code point at each offset; -1 is inside one."""
    widths: dict[str, list[int]] = {}  # of each code point, in that unit
    utf16, crlf, both = _COMMON_UNITS
    if not text.isascii():
        widths["UTF-8 bytes"] = [len(character.encode()) for character in text]
        if max(text) > "\uffff":
            widths[utf16] = widths[both] = [1 + (character > "\uffff") for character in text]
    if "\r\n" in text:
        widths[crlf] = [int(pair != ("\r", "\n")) for pair in zip(" " + text, text, strict=False)]
        widths[both] = list(map(int.__mul__, widths[crlf], widths.get(utf16, widths[crlf])))
    elif "\n" in text:  # The text may have lost its CRs since it was annotated.
        widths["LF as two"] = [1 + (character == "\n") for character in text]
    tables = {
        unit: [-1 if part else at for at, width in enumerate(each) for part in range(width)]
        for unit, each in widths.items()
    }
    if "UTF-8 bytes" in widths or crlf in widths:
        tables["graphemes"] = [match.start() for match in _GRAPHEME.finditer(text)]
    return {unit: [*table, len(text)] for unit, table in tables.items()}


def _place(text: str, mark: Mark, table: list[int] | None, extra: int) -> _Placed:
    start, end = mark.start, mark.end + extra
    if not 0 <= start <= end <= (len(table) - 1 if table else len(text)):
        return _Placed(-1, -1, _BAD)
    if table and min(start := table[start], end := table[end]) < 0:
        return _Placed(-1, -1, _BAD)
    piece = text[start:end]
    word = piece.strip()
    start += len(piece) - len(piece.lstrip())
    end = start + len(word)
    if mark.covered is not None:
        grade = _CLEAN if _is_same(piece, mark.covered) else _BAD
    elif not word or _is_inside_word(text, start) or _is_inside_word(text, end):
        grade = _BAD
    else:
        grade = _CLEAN if _kind(piece[0]) and _kind(piece[-1]) else _RAGGED
    return _Placed(start, end, grade)


def _choose(
    placed: dict[_Counting, list[_Placed]], owners: list[tuple[MarkedText, Mark]]
) -> _Counting:
    """Return the way of counting with the best grades, unless another is about as likely."""
    usual = placed[_USUAL]
    credible = [way for way in placed if way == _USUAL or _mends(placed[way], usual)]
    best = max(credible, key=lambda way: sum(each.grade for each in placed[way]))
    for rival in placed:
        if rival == best or not (rival in credible or _is_common(rival)):
            continue
        pairs = list(zip(placed[best], placed[rival], strict=True))
        disputed = [
            at
            for at, (a, b) in enumerate(pairs)
            if a[:2] != b[:2] and owners[at][1].covered is None
        ]
        n_for = sum(a.grade > b.grade for a, b in pairs)
        against = [at for at in disputed if pairs[at][0].grade < pairs[at][1].grade]
        # One span that stops a letter short may be meant so, as a name before a genitive s.
        least = best.is_inclusive and rival == _USUAL
        if disputed and n_for <= max(_MAJORITY * len(against), least):
            at = (against or disputed)[0]
            each, mark = owners[at][:2]
            one, other = (quote(each.text[found.start : found.end]) for found in pairs[at])
            if pairs[at][0].end < 0:
                raise each.place.error(_misfit(each.text, mark))
            raise each.place.error(
                f"cannot tell how the offsets count: the span {mark.start} to {mark.end} is {one} "
                f'({best}) or {other} ({rival}); give each span its "text", or pass (text, spans) '
                "to Chunker.train"
            )
    return best


def _check_not_shifted(spans: list[tuple[MarkedText, Mark, _Placed]]) -> None:
    """Refuse spans that mostly cut words, unless they may be meant as parts of single words."""
    cut = [(each, found) for each, _, found in spans if found.grade == _BAD]
    if len(cut) < 2:
        return
    phrases = [found.grade for each, _, found in spans if " " in each.text[found.start : found.end]]
    is_shifted = phrases.count(_BAD) > max(len(phrases) / 2, 1)
    if len(cut) > max(len(spans) / 2, 2) and not is_shifted:
        has_prefixes = any(_PREFIXING.match(each.text, found.start) for each, found in cut)
        shifts = (shift for shift in _SHIFTS if shift[1] or not has_prefixes)
        is_shifted = any(_fit_if_moved(spans, *shift) for shift in shifts) or _count_tokens(spans)
    if is_shifted:
        each, (start, end, _) = next((x for x in cut if x[1].start < x[1].end), cut[0])
        raise each.place.error(
            f"{len(cut):,} spans such as {quote(each.text[start:end])} cut words; their offsets "
            "must count characters from 0, in the text as it was annotated. If they do, give each "
            'span its "text"'
        )


def _fit_if_moved(spans: list[tuple[MarkedText, Mark, _Placed]], first: int, last: int) -> bool:
    moved = (
        _place(each.text, mark._replace(start=mark.start + first, end=mark.end + last), None, 0)
        for each, mark, _ in spans
    )
    return sum(found.grade != _CLEAN for found in moved) <= _MOST_BAD * len(spans)


def _count_tokens(spans: list[tuple[MarkedText, Mark, _Placed]]) -> bool:
    """Whether no offset exceeds the number of tokens in its text."""
    n_tokens = cache(lambda text: len(_TOKEN.findall(text)))
    return all(mark.end <= n_tokens(each.text) for each, mark, _ in spans)


def _mends(found: list[_Placed], usual: list[_Placed]) -> bool:
    """Whether a way of counting mends some bad span, and leaves few bad among those it moves."""
    moved = [(new.grade, old.grade) for new, old in zip(found, usual, strict=True) if new != old]
    n_bad = sum(new == _BAD for new, _ in moved)
    return any(new > old == _BAD for new, old in moved) and n_bad <= _MOST_BAD * len(moved)


def _is_common(counting: _Counting) -> bool:
    return counting.unit in _COMMON_UNITS and not counting.is_inclusive


def _is_inside_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    before, after = _kind(text[at - 1]), _kind(text[at])
    if before == "mark" and at > 1:  # An accent or a vowel sign belongs to the letter before it.
        before = _kind(text[at - 2]).replace("mark", "letter")
    return bool(before) if after == "mark" else before == after in ("letter", "digit")


@lru_cache(maxsize=8192)
def _kind(character: str) -> str:
    """Classify a character of a word. Spaces, punctuation and symbols have no class."""
    if _UNSPACED.match(character) and not _MARK.match(character):
        return "unspaced"
    if character.isalnum():
        return "letter" if character.isalpha() else "digit"
    return "mark" if _MARK.match(character) else ""


def _quotes_rightly(text: str, mark: Mark) -> bool:
    start, end, _, covered, _ = mark
    is_inside = 0 <= start <= end <= len(text)
    return is_inside and covered is not None and _is_same(text[start:end], covered)


def _is_same(piece: str, covered: str) -> bool:
    # Label Studio writes a line break in a span as a backslash and an n.
    return piece == covered or piece.split() in (
        covered.split(),
        covered.replace("\\n", "\n").split(),
    )


def _misfit(text: str, mark: Mark) -> str:
    start, end = mark.start, mark.end
    if start > end:
        return f"the span {start} to {end} ends before it starts"
    if mark.covered is None or start < 0 or end > len(text):
        return f"the span {start} to {end} does not fit {quote(text)}, of length {len(text)}"
    return f"the offsets of the span {quote(mark.covered)} point at {quote(text[start:end])}"
