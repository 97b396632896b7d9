"""Spell lemmas as edit rules, so that a classifier can learn them as labels."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from os.path import commonprefix

_LONGEST_PREFIX = 4  # letters that a rule may cut from a word's start, or add to it
_SEPARATOR = "\t"  # No cell of CoNLL-U holds one.


def rule_for(form: str, lemma: str) -> str:
    r"""Return whether to lower the case, and the old and new prefix and suffix.

    >>> rule_for("Gesagt", "sagen").split("\t")
    ['lower', 'ge', '', 't', 'en']
    """
    case = "lower" if lemma == lemma.lower() else "keep"
    form = form.lower() if case == "lower" else form
    starts = sorted(product(range(_LONGEST_PREFIX + 1), repeat=2), key=sum)
    stems = [len(commonprefix([form[old:], lemma[new:]])) for old, new in starts]  # noqa: RUF071
    # One shared letter past the start is mostly chance.
    size = max(stems) if max(stems) > 1 else stems[0]
    old, new = starts[stems.index(size)]
    return _SEPARATOR.join([case, form[:old], lemma[:new], form[old + size :], lemma[new + size :]])


def first_fitting(form: str, rules: Iterable[str]) -> str | None:
    """Return the lemma by the first of the rules that fits the word, if any does."""
    for rule in rules:
        case, old_prefix, new_prefix, old_suffix, new_suffix = rule.split(_SEPARATOR)
        word = form.lower() if case == "lower" else form
        stem = word.removeprefix(old_prefix).removesuffix(old_suffix)
        if old_prefix + stem + old_suffix == word and (lemma := new_prefix + stem + new_suffix):
            return lemma
    return None
