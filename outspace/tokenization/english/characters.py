"""The classes of characters that the tokenizer and the sentence splitter tell apart."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# In a chunk's shape, one character stands for each of these classes.
MARK = "\u0300"  # combining marks, skin tones, the tags of a flag
JOINER = "\u200d"
FLAG_HALF = "\U0001f1e6"
SUPERSCRIPT = "²"

APOSTROPHES = "'’ʼ´＇`‘′"  # as people type them inside a word
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# For the brackets of a pattern:
GLUE = "\xad\u2060-\u2064"  # the soft hyphen, the word joiner and their like
EMOJI = "\u2600-\u27bf\u2b50\U0001f000-\U0001faff"

EMOTICON = r"""
    (?: [:;=]['-]?(?:\)+|\(+|[DP]) | [:;]-?p | [:;]-[oO/\\|*]
      | (?<!\S) (?: [:;=][pOo3/\\|*\]\[Ss] | >:-?[()] | </?3+ | \^_*\^ | -_+- ) ) (?![\w()/*])
"""

# The zero-width space, the byte order mark, and the marks of writing direction.
_SEPARATORS = "\u200b\ufeff\u180e\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
_JOINERS = "\u200c\u200d"
_INVISIBLE_SPACE = re.compile(
    rf"""
    [{_SEPARATORS}{GLUE}{_JOINERS}]
    (?: (?<=[{_SEPARATORS}])
      # The others separate only where they have nothing to join.
      | (?<=[{GLUE}]) (?! (?<=[\w\u0300-\u036f].) \w )
      | (?<=[{_JOINERS}]) (?<![^\s!-/:-@。！？」』）”{_SEPARATORS}{GLUE}{_JOINERS}].) )
    """,
    re.VERBOSE,
)
_STANDS_FOR_APOSTROPHE = re.compile(rf"(?<=[\w{MARK}])[`‘′](?=[^\W\d])")
_SHAPES = {
    **dict.fromkeys("’ʼ´＇", "'"),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys(SUPERSCRIPTS, SUPERSCRIPT),
    **dict.fromkeys(_JOINERS, JOINER),
}


def plain_spaces(text: str) -> str:
    """Turn invisible separators into spaces. Offsets stay as they are."""
    # The core takes no subclass, such as NumPy's.
    return str.__str__(text if text.isascii() else _INVISIBLE_SPACE.sub(" ", text))


def plain_text(text: str) -> str:
    """Leave only LF as a line end, and no invisible separators. Offsets stay as they are."""
    return plain_spaces(text).replace("\r\n", " \n").replace("\r", "\n")


def shape_of(chunk: str) -> str:
    """Replace each character by the one that stands for its class."""
    if chunk.isascii() and "`" not in chunk:
        return chunk
    return _STANDS_FOR_APOSTROPHE.sub("'", "".join(map(_shape, chunk)))


@lru_cache(maxsize=8192)
def _shape(character: str) -> str:
    if character in _SHAPES:
        return _SHAPES[character]
    if FLAG_HALF <= character <= "\U0001f1ff":
        return FLAG_HALF
    category = unicodedata.category(character)
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    is_flag_tag = "\U000e0020" <= character <= "\U000e007f"
    if is_skin_tone or is_flag_tag or category in ("Mn", "Mc", "Me"):
        return MARK
    return character
