"""Where sentences end.

One pattern finds the marks at which a sentence could end. A rule for each kind of mark then sees
a little of the sentence before it and of the line after it, which keeps the time linear.

Text arrives in whole lines, and `after` is empty while the next line is missing. A rule may then
break only if it would whatever came next. Otherwise it is asked again.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from outspace._core.strings import MarkFinder
from outspace.tokenization.english.abbreviations import LISTED, starts_with_opener
from outspace.tokenization.english.characters import EMOJI, EMOTICON, SUPERSCRIPTS
from outspace.tokenization.english.stops import (
    ITEM_NUMBER,
    ends_line,
    is_day_or_time_zone,
    last_chunk,
    opens_prose,
    starts_with_capital,
    stop_closes,
)

_CONTEXT = 160  # characters that a rule sees before its mark

_STOPS = ".?!…।؟۔"
_PICTURE = rf"(?: [{EMOJI}][\ufe0f\u200d]* | {EMOTICON} )"
_FOOTNOTE = rf"""
    \ ?\[\^?\d[\d,–\ -]{{0,15}}\](?!\() (?::\d{{1,4}})? | \[[\w\ ^?]{{1,24}}\] | \(\d\d?\)
  | [{SUPERSCRIPTS}†‡][,⁻–]?
"""
# What stays with a sentence after its stop.
_TAIL = rf"""
    (?<=[a-z]{{4}}\.) \d\d? (?:[,–-]\d\d?){{0,8}} (?=\ +[A-Z]|\ *\n)  # a footnote in plain digits
  | (?: \]\([^\s()]{{1,200}}\) | ["')\]}}”’»*_`] | ~~ | </\w{{1,8}}> | {_FOOTNOTE}
      | \ (?:''|[)”»]|-RRB-) | \ ?{_PICTURE} )*
"""
_FIRST = re.compile(rf"[{_STOPS}。！？\n\u2029,:;=@/*_~{EMOJI}-]")
_MARK = re.compile(
    rf"""
    .  # one of _FIRST
    (?: (?<=,) (?<=egards,|cerely,|Thanks,|Cheers,|wishes,|nk\ you,) (?P<farewell> (?=\s) )
      | (?<=[{_STOPS}]) (?P<stop> [{_STOPS}]* (?:\ [.?!]+(?![\w.?!]))* (?P<tail>{_TAIL}) )
      | (?<=\n) (?: (?P<paragraph> [^\S\n]*\n ) | (?P<line>) )
      | (?<!,)
        (?: (?<=[。！？\u2029]) (?P<wide_stop> [。！？]* [」』）”]* )
          | (?: (?<=:)// | (?<=[\w.]@) ) (?=[A-Za-z0-9][\w-]{{0,62}}\.)
            (?P<address> [!\#-'*-;=?-~]* [A-Za-z0-9/] >? )
          | (?<=\d/) (?P<timestamp> \d\d?/\d{{2,4}} \ \d\d?:\d\d(?::\d\d)? (?:\ [AP]M\b)? )
          | (?<=[-=*_~]) (?<!\S.) (?P<divider> [-=*_~]{{4,}} (?=\s) )
          | (?: (?<=[:;=])-?[()DPp]+(?=\s) | (?<=[{EMOJI}])[\ufe0f\u200d]* )
            (?P<picture> (?:\ ?{_PICTURE})* ) ) )
    """,
    re.VERBOSE | re.DOTALL,
)
_marks_in = MarkFinder(_MARK, _FIRST, LISTED).marks
_AFTER = re.compile(r"[^\S\n]*\n?[^\S\n]*(.{0,48})")

_ITEM = re.compile(
    rf"(?x) \s* (?: [-*+–]\s | [•◦▪‣●|] | \#{{1,6}}\s | ``` | (?P<number>\(?{ITEM_NUMBER}[.)]\s) )"
)
_HEADING_OR_ROW = re.compile(r"(?x) \s* (?: \#{1,6}\s.* | \|.*\| | ```.* | [-=*_~]{3,} ) \s*")
_SIGNATURE = re.compile(r"[A-Z]\w*(?:\.? [A-Z]|\s*\Z)")
_SENDER_THEN_MONTH = re.compile(r"(?:[A-Z@][\w.]*|>)\s+(\d\d?)\Z")


def breaks_in(text: str, start: int = 0, position: int = 0) -> Iterator[int]:
    r"""Yield the ends of sentences in whole lines of `plain_text`. Some sentences are blank.

    The first began at `start`, and the marks before the line at `position` are settled.

    >>> list(breaks_in("Dr. Lee left. Why\nnot\n"))
    [13]
    """
    for mark in _marks_in(text, position):
        if isinstance(mark, int):
            if mark > start:
                yield (start := mark)
            continue
        at, end = mark.span()
        if end <= start:
            continue
        kind = mark.lastgroup or ""
        if kind in ("paragraph", "wide_stop") or (kind == "line" and at == start):
            yield (start := end)
            continue
        before = text[at - _CONTEXT if at - _CONTEXT > start else start : at]
        following = _AFTER.match(text, end)
        after = following[1] if following else ""
        if kind in _OPENING and (opening := _OPENING[kind](before, mark, after)) is not None:
            yield (start := opening)
            before = text[start:at]
        if _CLOSES[kind](before, mark, after):
            yield (start := end)


def _line_closes(before: str, mark: re.Match[str], after: str) -> bool:
    line = before.rpartition("\n")[2].rstrip()
    if not line or _HEADING_OR_ROW.fullmatch(line):
        return True
    if item := _ITEM.match(after):
        # A number at the end of a sentence may have been wrapped to the start of a line.
        could_be_wrapped = item["number"] and (line[-1].islower() or line[-1] in ",.")
        is_in_list = after.startswith(("1.", "1)")) or _ITEM.match(line) or _ITEM.match(before)
        return bool(is_in_list or not could_be_wrapped)
    could_be_title = line[-1].isalnum() or line[-1] in "*)"
    return could_be_title and opens_prose(after) and not starts_with_opener(last_chunk(line))


def _farewell_closes(before: str, mark: re.Match[str], after: str) -> bool:
    return _SIGNATURE.match(after) is not None


def _address_closes(before: str, mark: re.Match[str], after: str) -> bool:
    starts_anew = after.startswith(("http://", "https://")) or after[:2].istitle()
    return starts_anew and not after.startswith("I ") and mark.string[mark.end()].isspace()


def _picture_closes(before: str, mark: re.Match[str], after: str) -> bool:
    follows_words = any(map(str.isalpha, before))
    return follows_words and starts_with_capital(after) and starts_with_opener(after)


def _timestamp_opening(before: str, mark: re.Match[str], after: str) -> int | None:
    """In the head of a message, the date follows the sender."""
    found = _SENDER_THEN_MONTH.search(before[-32:])
    return mark.start() - len(found[1]) if found else None


def _timestamp_closes(before: str, mark: re.Match[str], after: str) -> bool:
    is_alone = before.strip().isdigit()
    goes_on = not mark.string[mark.end()].isspace() or is_day_or_time_zone(after)
    return bool(after) and not goes_on and (is_alone or after[0].isupper())


def _divider_opening(before: str, mark: re.Match[str], after: str) -> int | None:
    return mark.start() if before and _divider_closes(before, mark, after) else None


def _divider_closes(before: str, mark: re.Match[str], after: str) -> bool:
    """A ruled line stands apart, unless the sentence goes on in its line."""
    return ends_line(mark) or not after[:1].islower()


# A mark of these kinds may be a sentence of its own. The rule says where that starts.
_OPENING: dict[str, Callable[[str, re.Match[str], str], int | None]] = {
    "timestamp": _timestamp_opening,
    "divider": _divider_opening,
}
_CLOSES: dict[str, Callable[[str, re.Match[str], str], bool]] = {
    "stop": stop_closes,
    "line": _line_closes,
    "farewell": _farewell_closes,
    "address": _address_closes,
    "picture": _picture_closes,
    "timestamp": _timestamp_closes,
    "divider": _divider_closes,
}
