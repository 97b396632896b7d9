r"""Match a user's regular expression with a time limit, so that no model file can hang its user.

Patterns mean what they do in `re`, which has no such limit. The `regex` package has one, but its
`\w`, `\s` and letter cases differ. So `re` parses the pattern, and it is spelt out for `regex`.
"""

from __future__ import annotations

import re
import sys
import time
from functools import cache
from importlib import import_module
from typing import Any

import regex

_parser = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_LONGEST = 100_000  # characters of a spelling, with the least count of each repeat written out
_SECONDS_A_CHARACTER = 1e-5  # Usual patterns need a twentieth of that.
_GRACE = 0.5  # seconds; a run of texts may overrun by twice as much
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s\x1c-\x1f", "WORD": r"\p{L}\p{N}_"}
_ASCII_CATEGORIES = {"DIGIT": "0-9", "SPACE": r"\t-\r ", "WORD": "0-9A-Za-z_"}
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}


class TimedPattern:
    r"""Raises ValueError for a pattern that is huge, or far too slow on a text.

    >>> TimedPattern(r"(\w+)+!|\S").spans("a" * 50 + " b!")[-2:]
    [(49, 50), (51, 53)]
    """

    def __init__(self, pattern: str) -> None:
        parsed = _parser.parse(pattern)
        try:
            self._find = regex.compile(_spelt(parsed, parsed.state.flags), regex.V1).finditer
        except (regex.error, RecursionError) as error:
            raise ValueError(f"the tokenizer's pattern cannot be used: {error}") from None
        self._overrun = 0.0  # seconds, which quick texts pay back

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) of each match that is not empty."""
        allowed = _SECONDS_A_CHARACTER * (len(text) + 1)
        # One overrun may be the garbage collector's, or another thread's, so it is forgiven.
        while self._overrun < 2 * _GRACE:
            started = time.thread_time()
            try:
                matches = list(self._find(text, concurrent=False, timeout=allowed + _GRACE))
            except (TimeoutError, MemoryError):
                self._overrun += _GRACE
                continue
            excess = min(time.thread_time() - started - allowed, _GRACE)
            self._overrun = max(0, self._overrun + excess)
            return [match.span() for match in matches if match[0]]
        self._overrun = 0
        raise ValueError(
            f"the tokenizer's pattern takes too long on {text!r:.40}; it may nest repeats, as "
            r"(\w+)+ does"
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
        raise ValueError("the tokenizer's pattern is too long, or counts too many repeats")
