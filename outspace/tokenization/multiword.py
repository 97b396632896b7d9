"""The edits that turn a written token into its words, such as `du` into `de le`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

LONGEST_EDIT = 200  # letters; aligning takes more than linear time
_SPARE_WORDS = 4  # A token may have more words than letters, but not many.


class Edit(NamedTuple):
    """A change at one place in a token, in lower case. A tab parts two words."""

    cut: str = ""
    add: str = ""
    tail: str = ""  # goes after the token's last letter
    erases: bool = False  # No letter of the token stays, as when a treebank's words are all _.


def edits_of(token: str, words: Sequence[str]) -> list[tuple[int, Edit]]:
    """Return the edits, each with its offset in the token, that `apply_edits` needs.

    >>> edits_of("Du", ["De", "le"])
    [(1, Edit(cut='u', add='e\\tle', tail='', erases=False))]
    """
    old, new = ("".join(c.lower()[0] for c in text) for text in (token, "\t".join(words)))
    if max(len(old), len(new)) > LONGEST_EDIT:
        return []
    if set(words) == {"_"}:
        return [(len(old) - 1, Edit(tail=new, erases=True))]
    if new.replace("\t", "") == old:
        tabs = [at for at, letter in enumerate(new) if letter == "\t"]
        return [(at - n_before, Edit(add="\t")) for n_before, at in enumerate(tabs)]
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    edits = [(a, Edit(old[a:b], new[c:d])) for kind, a, b, c, d in changes if kind != "equal"]
    if edits and edits[-1][0] == len(old):
        tail = edits.pop()[1].add
        at, last = edits.pop() if edits else (len(old) - 1, Edit())
        edits.append((at, last._replace(tail=tail)))
    return edits


def apply_edits(token: str, edits: Iterable[tuple[int, Edit]]) -> list[str]:
    """Return a token's words in the token's case, or the token if they make no sense."""
    parts, tail, done, erases = [], "", 0, False
    for at, edit in edits:
        parts += [token[done:at], edit.add]
        done, tail, erases = at + len(edit.cut), tail + edit.tail, erases or edit.erases
    text = tail if erases else "".join([*parts, token[done:], tail])
    if token.isupper() and len(token) > 1:
        text = text.upper()
    elif token[0].isupper():
        text = text[:1].upper() + text[1:]
    words = [word for part in text.split("\t") if (word := part.strip())]
    return words if 1 < len(words) <= len(token) + _SPARE_WORDS else [token]
