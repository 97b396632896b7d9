"""Match a user's regular expression in linear time, so that no model file can hang its user.

Python parses the pattern and judges single characters. The core runs the rest as a program.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from outspace._core.strings import Matcher

_parser, _compiler = (
    import_module(f"re._{new}" if sys.version_info >= (3, 11) else f"sre_{old}")
    for new, old in (("parser", "parse"), ("compiler", "compile"))
)
_MOST_STEPS = 5_000  # in a program, with counted repeats spelt out
(
    _CHARACTER,  # the number of a class
    _ANCHOR,  # the number of an anchor, such as \b
    _CHOOSE,  # where to go first, where to go if that fails, and the choice's number
    _REPEAT,  # the choice that starts its loop
    _JUMP,  # where to
    _LOOK,  # where to go on, how far to step back first, and whether the next steps must fail
    _ATOMIC,  # where to go on
    _MATCH,
) = range(8)
Flags = Sequence[tuple[int, int]]  # those that each enclosing group turns on and off


class _Classes(dict[str, bytes]):
    """For a character, whether it passes each test."""

    def __init__(self) -> None:
        self.tests: list[Callable[[str], Any]] = []

    def __missing__(self, character: str) -> bytes:
        self[character] = row = bytes(bool(test(character)) for test in self.tests)
        return row


class LinearPattern:
    r"""Raises ValueError for a pattern that refers back to a group, or is huge.

    >>> LinearPattern(r"(\w+)+!|\S").spans("a" * 50 + " b!")[-2:]
    [(49, 50), (51, 53)]
    """

    def __init__(self, pattern: str) -> None:
        parsed = _parser.parse(pattern)
        self._state, self._classes = parsed.state, _Classes()
        self._program: list[list[int]] = []
        self._anchors: list[Callable[[str, int], Any]] = []
        self._n_choices = self._n_parts = 0
        self._add_all(parsed, ())
        self._step(_MATCH)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) of each match that is not empty."""
        return Matcher(self._program, self._n_choices, self._classes, self._anchors, text).spans()

    def _step(self, code: int, first: int = 0, second: int = 0, third: int = 0) -> list[int]:
        self._program.append(step := [code, first, second, third])
        return step

    def _choice(self) -> list[int]:
        """Add a choice of the next step, or else of one that the caller fills in."""
        self._n_choices += 1
        return self._step(_CHOOSE, len(self._program) + 1, 0, self._n_choices - 1)

    def _add_all(self, nodes: Any, flags: Flags) -> None:
        self._n_parts += 1 + len(nodes)
        if self._n_parts > _MOST_STEPS:
            raise ValueError("the tokenizer's pattern is too long, or counts too many repeats")
        for node in nodes:
            self._add(node, flags)

    def _add(self, node: tuple[Any, Any], flags: Flags) -> None:
        kind, value = str(node[0]), node[1]
        if kind in ("LITERAL", "NOT_LITERAL", "IN", "ANY", "FAILURE"):
            self._step(_CHARACTER, len(self._classes.tests))
            self._classes.tests.append(self._compiled(node, flags).match)
        elif kind == "AT":
            self._step(_ANCHOR, len(self._anchors))
            self._anchors.append(self._compiled(node, flags).match)
        elif kind == "SUBPATTERN":
            self._add_all(value[3], [*flags, value[1:3]])
        elif kind == "BRANCH":
            self._add_branches(value[1], flags)
        elif kind in ("MAX_REPEAT", "MIN_REPEAT"):
            self._add_repeat(value, flags, is_lazy=kind == "MIN_REPEAT")
        elif kind in ("ASSERT", "ASSERT_NOT"):
            back = value[1].getwidth()[0] if value[0] < 0 else 0
            self._add_inner(self._step(_LOOK, 0, back, kind == "ASSERT_NOT"), value[1], flags)
        elif kind in ("ATOMIC_GROUP", "POSSESSIVE_REPEAT"):
            nodes = value if kind == "ATOMIC_GROUP" else [(_parser.MAX_REPEAT, value)]
            self._add_inner(self._step(_ATOMIC), nodes, flags)
        else:
            raise ValueError("the tokenizer's pattern refers back to a group, which can take ages")

    def _add_branches(self, branches: Sequence[Any], flags: Flags) -> None:
        jumps = []
        for branch in branches[:-1]:
            choice = self._choice()
            self._add_all(branch, flags)
            jumps.append(self._step(_JUMP))
            choice[2] = len(self._program)
        self._add_all(branches[-1], flags)
        for jump in jumps:
            jump[1] = len(self._program)

    def _add_repeat(self, repeat: tuple[int, int, Any], flags: Flags, is_lazy: bool) -> None:
        least, most, body = repeat
        for _ in range(least):
            self._add_all(body, flags)
        start, choices = len(self._program), []
        for _ in range(1 if most == _parser.MAXREPEAT else most - least):
            choices.append(self._choice())
            self._add_all(body, flags)
        if most == _parser.MAXREPEAT:
            self._step(_REPEAT, start)
        for choice in choices:
            ways = [choice[1], len(self._program)]
            choice[1:3] = ways[::-1] if is_lazy else ways

    def _add_inner(self, opening: list[int], nodes: Any, flags: Flags) -> None:
        self._add_all(nodes, flags)
        self._step(_MATCH)
        opening[1] = len(self._program)

    def _compiled(self, node: tuple[Any, Any], flags: Flags) -> re.Pattern[str]:
        for on, off in reversed(flags):
            node = _parser.SUBPATTERN, (None, on, off, _parser.SubPattern(self._state, [node]))
        compiled: re.Pattern[str] = _compiler.compile(_parser.SubPattern(self._state, [node]))
        return compiled
