"""Write chunks in brackets, for people to read: [NP The/DT barge/NN ] [VP drifted/VBD ] ./."""

from __future__ import annotations

from collections.abc import Sequence

from outspace.formats import slash
from outspace.spans import decode

_ESCAPES = str.maketrans(
    {"\\": r"\\", "[": r"\[", "]": r"\]", " ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
)


def write(words: Sequence[str], columns: Sequence[Sequence[str]]) -> str:
    """Bracket the chunks of the last column; any others follow their words, as in word/TAG."""
    *tags, chunk_tags = columns
    if tags:
        # Each of these holds a slash, which no bracket does, so none can pass for one.
        items = slash.write_tokens(words, tags)
    else:
        items = [word.translate(_ESCAPES) or r"\0" for word in words]
    for start, end, kind in decode(chunk_tags):
        items[start] = f"[{kind and slash.escape_label(kind)} {items[start]}"
        items[end - 1] += " ]"
    return " ".join(items) + "\n"
