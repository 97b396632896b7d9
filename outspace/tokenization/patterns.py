r"""Match a user's regular expression with a time limit, so that no model file can hang its user.

Patterns mean what they do in `re`, which has no such limit. The `regex` package has one, but its
`\w`, `\s` and letter cases differ. So `re` parses the pattern, and it is spelt out for `regex`.
"""

from __future__ import annotations

import re
import sys
import time
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import regex

from outspace.spans import trim

Result = TypeVar("Result")

_parser = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_LONGEST = 100_000  # characters of a spelling, with the least count of each repeat written out
_SECONDS_A_CHARACTER = 1e-5  # Usual patterns need a twentieth of that.
_GRACE = 0.5  # seconds; a run of texts may overrun by twice as much
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s\x1c-\x1f", "WORD": r"\p{L}\p{N}_"}
_ASCII_CATEGORIES = {"DIGIT": "0-9", "SPACE": r"\t-\r ", "WORD": "0-9A-Za-z_"}
_LOOKS_AHEAD = re.compile(r"\(\?[=!]|(?<!\\)\$|\\[Zz]")
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}


class TimedPattern:
    r"""Raises ValueError for a pattern that is huge, or far too slow on a text.

    >>> TimedPattern(r"(\w+)+!|\S").spans("a" * 50 + " b!")[-2:]
    [(49, 50), (51, 53)]
    """

    def __init__(self, pattern: str, name: str = "the tokenizer's pattern") -> None:
        """Its errors call it by this `name`."""
        try:
            re.compile(pattern)  # Some faults show only here.
            parsed = _parser.parse(pattern)
            self._compiled = regex.compile(_spelt(parsed, parsed.state.flags), regex.V1)
        except (re.error, regex.error, RecursionError, OverflowError) as error:
            raise ValueError(f"{name} cannot be used: {error}") from None
        self._name, self._looks_ahead = name, bool(_LOOKS_AHEAD.search(pattern))
        self._overrun = 0.0  # seconds, which quick texts pay back

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) of each match that is not empty."""
        find = self._compiled.finditer
        matches = self._in_time(
            text, lambda left: list(find(text, concurrent=False, timeout=left()))
        )
        return [match.span() for match in matches if match[0]]

    def runs_of_tokens(
        self, text: str, starts: list[int], ends: list[int]
    ) -> list[tuple[int, int]]:
        r"""Return the (first, after) of each run of these tokens that is a match.

        A match that cuts a token gives way to one that does not.

        >>> TimedPattern(r"\d[\d ]+").runs_of_tokens("A1 55 01 2nd", [0, 3, 6, 9], [2, 5, 8, 12])
        [(1, 3)]
        """
        return self._in_time(text, lambda left: list(self._runs(text, starts, ends, left)))

    def _runs(
        self, text: str, starts: list[int], ends: list[int], left: Callable[[], float]
    ) -> Iterator[tuple[int, int]]:
        search, fullmatch, at = self._compiled.search, self._compiled.fullmatch, 0
        while at < len(text) and (match := search(text, at, concurrent=False, timeout=left())):
            start, end, _ = trim(text, (match.start(), match.end(), ""))
            first, after = bisect_left(starts, start), bisect_right(ends, end)
            if start >= end or first == len(starts) or starts[first] > start:
                after = first
            elif after == first or ends[after - 1] < end:
                # Cut short, the text would hide from a lookahead what it is to rule out.
                tried = () if self._looks_ahead else range(min(after + 1, len(ends)), first, -1)
                fitting = (
                    n
                    for n in tried
                    if fullmatch(text, match.start(), ends[n - 1], concurrent=False, timeout=left())
                )
                after = bisect_right(ends, ends[n - 1]) if (n := next(fitting, 0)) else first
            if after > first:
                yield first, after
                at = ends[after - 1]
            else:
                following = bisect_right(starts, match.start())
                at = starts[following] if following < len(starts) else len(text)

    def _in_time(self, text: str, work: Callable[[Callable[[], float]], Result]) -> Result:
        """Call `work` with a function that gives the seconds left for this text."""
        allowed = _SECONDS_A_CHARACTER * (len(text) + 1)

        def left() -> float:
            if (seconds := started + allowed + _GRACE - time.thread_time()) <= 0:
                raise TimeoutError
            return seconds

        # One overrun may be the garbage collector's, or another thread's, so it is forgiven.
        while self._overrun < 2 * _GRACE:
            started = time.thread_time()
            try:
                result = work(left)
            except (TimeoutError, MemoryError):
                self._overrun += _GRACE
                continue
            excess = min(time.thread_time() - started - allowed, _GRACE)
            self._overrun = max(0, self._overrun + excess)
            return result
        self._overrun = 0
        raise ValueError(
            rf"{self._name} takes too long on {text!r:.40}; it may nest repeats, as (\w+)+ does"
        )


def _spelt(nodes: Any, flags: int) -> str:
    spelling = ""
    for kind, value in nodes:
        spelling += _spelt_node(str(kind), value, flags)
        _check_length(len(spelling))
    return spelling


def _spelt_node(kind: str, value: Any, flags: int) -> str:
    match kind, value:
        case "LITERAL", _ if not flags & re.IGNORECASE:
            return re.escape(chr(value))
        case "LITERAL" | "NOT_LITERAL", _:
            return _spelt_set(
                [("NEGATE", None)] * (kind != "LITERAL") + [("LITERAL", value)], flags
            )
        case "IN", _:
            return _spelt_set(value, flags)
        case "ANY", _:
            return "(?s:.)" if flags & re.DOTALL else "."
        case "AT", _:
            return _spelt_anchor(str(value), flags)
        case "BRANCH", (_, branches):
            return f"(?:{'|'.join(_spelt(each, flags) for each in branches)})"
        case "SUBPATTERN", (number, on, off, body):
            off |= re.ASCII if on & re.UNICODE else 0
            return f"({'' if number else '?:'}{_spelt(body, (flags | on) & ~int(off))})"
        case "ATOMIC_GROUP", _:
            return f"(?>{_spelt(value, flags)})"
        case "ASSERT" | "ASSERT_NOT", (direction, body):
            return f"(?{'<' * (direction < 0)}{'=!'[kind != 'ASSERT']}{_spelt(body, flags)})"
        case "GROUPREF", _:
            return rf"(?{'i-f' if flags & re.IGNORECASE else ''}:\g<{value}>)"
        case "GROUPREF_EXISTS", (number, yes, no):
            return f"(?({number}){_spelt(yes, flags)}|{_spelt(no or (), flags)})"
        case _, (least, most, body) if kind in _REPEATS:
            # `regex` unrolls a repeat as it compiles. A comment as long counts that in outer ones.
            _check_length(n_unrolled := least * len(spelling := _spelt(body, flags)))
            counts = f"{least},{'' if most == _parser.MAXREPEAT else most}"
            return f"(?#{'.' * n_unrolled})(?:{spelling}){{{counts}}}{_REPEATS[kind]}"
    return "(?!)"  # FAILURE, the only other kind


def _spelt_set(items: Any, flags: int) -> str:
    negation = listed = categories = ""
    for kind, value in items:
        if str(kind) == "NEGATE":
            negation = "^"
        elif str(kind) == "CATEGORY":
            categories += _spelt_category(str(value), flags)
        else:
            ends = value if str(kind) == "RANGE" else [value]
            listed += "-".join(re.escape(chr(each)) for each in ends)
    if listed and flags & re.IGNORECASE:
        listed += "".join(re.findall(f"[{listed}]", _cased(), flags & (re.IGNORECASE | re.ASCII)))
    return f"[{negation}{listed}{categories}]"


def _spelt_category(name: str, flags: int) -> str:
    members = (_ASCII_CATEGORIES if flags & re.ASCII else _CATEGORIES)[name.rpartition("_")[2]]
    return f"[{'^' * ('NOT' in name)}{members}]"


def _spelt_anchor(name: str, flags: int) -> str:
    word, lines = _spelt_category("WORD", flags), "m" if flags & re.MULTILINE else ""
    return {
        "AT_BEGINNING": f"(?{lines}:^)",
        "AT_END": f"(?{lines}:$)",
        "AT_BEGINNING_STRING": r"\A",
        "AT_END_STRING": r"\Z",
        "AT_BOUNDARY": f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))",
        "AT_NON_BOUNDARY": f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}))",
    }[name]


@cache
def _cased() -> str:
    return "".join(c for c in map(chr, range(0x20000)) if c.lower() != c.upper())


def _check_length(length: int) -> None:
    if length > _LONGEST:
        raise OverflowError("it is too long, or counts too many repeats")
