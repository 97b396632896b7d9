"""Turn the user's `allowed` labels and tag dictionary into the engine's mask of legal labels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import repeat, zip_longest
from typing import Any, NoReturn

import numpy as np

from outspace._core.scoring import Input, as_rule
from outspace.errors import blaming
from outspace.options import Options
from outspace.search.labels import PlainCoding
from outspace.search.structure import Structure

# The label or labels permitted at some positions of one input.
Allowed = Mapping[Any, Any] | None

_MISSING: Any = object()
_MOST_RULE_BYTES = 4 << 20


def paired(
    inputs: Iterable[Any], allowed: Iterable[Allowed] | None
) -> Iterator[tuple[Any, Allowed]]:
    """Pair each input with its constraints, lazily."""
    if allowed is None:
        yield from zip(inputs, repeat(None))
        return
    if isinstance(allowed, Mapping | str):
        raise TypeError("allowed must be a list with a dict, or None, for each input")
    for count, (item, given) in enumerate(zip_longest(inputs, allowed, fillvalue=_MISSING)):
        if item is _MISSING:
            raise ValueError(f"there are more constraints than inputs, which number {count}")
        if given is _MISSING:
            raise ValueError(f"there are more inputs than constraints, which number {count}")
        yield item, given


class Constraints:
    """Restricts the labels of one model's inputs. Threads may share it."""

    def __init__(self, coding: PlainCoding, options: Options, structure: Structure) -> None:
        check_dictionary(options.tag_dictionary, coding)
        self._coding, self._dictionary = coding, options.tag_dictionary or {}
        self._locate = structure.site
        self._rules = _Rules(coding)
        self._listed = {word: self._rules[tuple(each)] for word, each in self._dictionary.items()}
        # In IOB1 a class also says something of the site before, and a cell is no plain number.
        self._is_direct = (
            structure.is_sequence and coding.spelling.usual == coding.spelling.adjacent
        )

    def apply(
        self, source: Input, inputs: Sequence[Any], allowed: Sequence[Allowed] | None, first: int
    ) -> None:
        """`allowed` overrules the tag dictionary. Errors count the inputs from `first`."""
        for index, item in enumerate(inputs):
            given = allowed[index] if allowed else None
            try:
                if given is not None and type(given) is not dict:
                    given = _as_dict(given)
                if not self._is_direct:
                    self._apply_together(source, index, item, given)
                    continue
                if self._listed:
                    source.allow_listed(index, tuple(item), self._listed, word_of)
                if given is not None:
                    source.allow(index, given, self._rules, self._locate)
            except (TypeError, ValueError):
                with _blaming(index, first, inputs):
                    raise

    def explain_contradiction(
        self,
        source: Input,
        site: int,
        inputs: Sequence[Any],
        allowed: Sequence[Allowed] | None,
        first: int,
    ) -> NoReturn:
        """Raise an error that shows the constraints which leave `site` without a label."""
        index = source.index
        wanted = self._wanted(source, index, inputs[index], allowed[index] if allowed else None)
        near = (f"{at}: {wanted[at]}" for at in range(site - 1, site + 2) if at in wanted)
        with _blaming(index, first, inputs):
            raise ValueError(
                f"no well-formed chunks fit the constraints around position {site} "
                f"({{{', '.join(near)}}})"
            ) from None

    def _apply_together(self, source: Input, index: int, item: Any, given: Allowed) -> None:
        wanted = self._wanted(source, index, item, given)
        if given is None and not self._listed:
            return
        mask = np.ones((math.prod(source.shape(index)), len(self._coding.names)), dtype=bool)
        for site in sorted(wanted):
            if not wanted[site]:
                raise ValueError(f"no label is allowed at position {site}")
            self._coding.restrict(mask, site, wanted[site])
        rules = {site: as_rule(mask[site]) for site in np.flatnonzero(~mask.all(axis=1)).tolist()}
        source.allow(index, {site: site for site in rules}, rules)

    def _wanted(self, source: Input, index: int, item: Any, given: Allowed) -> dict[int, list[Any]]:
        """The classes permitted at each constrained site."""
        words = map(word_of, item if self._dictionary else ())
        wanted = {at: list(self._dictionary[w]) for at, w in enumerate(words) if w in self._listed}
        for position, labels in (given or {}).items():
            site = self._locate(position, *source.shape(index))
            if labels is not None:
                several = isinstance(labels, Iterable) and not isinstance(labels, str)
                wanted[site] = list(labels) if several else [labels]
        return wanted


class _Rules(dict[Any, bytes]):
    """A cache from a class, or a tuple of them, to the core's mask of its labels."""

    def __init__(self, coding: PlainCoding) -> None:
        self._coding = coding

    def __missing__(self, classes: Any) -> bytes:
        rule = as_rule(self._coding.members(classes if isinstance(classes, tuple) else [classes]))
        if len(self) * len(rule) > _MOST_RULE_BYTES:
            self.clear()
        self[classes] = rule
        return rule


def check_dictionary(dictionary: Mapping[str, Any] | None, coding: PlainCoding) -> None:
    classes = set(coding.classes)
    for word, labels in (dictionary or {}).items():
        for label in labels:
            if label not in classes:
                raise ValueError(
                    f"the tag dictionary gives {word!r} the label {label!r}, which the model lacks"
                )


def word_of(token: Any) -> str:
    """Return a token's word. With a feature function, a token may be any object."""
    return str(token[0] if isinstance(token, tuple | list) else token)


def _as_dict(allowed: Any) -> dict[Any, Any]:
    if not isinstance(allowed, Mapping):
        raise TypeError(f"allowed must be a dict from positions to labels, not {allowed!r:.60}")
    return dict(allowed)


def _blaming(index: int, first: int, inputs: Sequence[Any]) -> AbstractContextManager[None]:
    return blaming(f"input {first + index}") if first or len(inputs) > 1 else nullcontext()
