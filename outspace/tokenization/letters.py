"""Sort characters into kinds, and fold those that a learned tokenizer should not tell apart."""

from __future__ import annotations

import unicodedata
from enum import IntEnum

from outspace._core.lexical import Alphabet

# In the order of the core's Kind.
Kind = IntEnum(
    "Kind",
    "SPACE UPPER LOWER UNCASED MARK DIGIT HANGUL KATAKANA HIRAGANA HAN "
    "STOP OPENING CLOSING QUOTE DASH PUNCTUATION SYMBOL EMOJI EXTENDER",
)
_PLAIN_QUOTES = str.maketrans("‘’‚‛ʼ“”„‟", "'''''\"\"\"\"")
_CATEGORIES = {
    "Lu": Kind.UPPER,
    "Lt": Kind.UPPER,
    "Ll": Kind.LOWER,
    "Cf": Kind.EXTENDER,
    "Ps": Kind.OPENING,
    "Pi": Kind.OPENING,
    "Pe": Kind.CLOSING,
    "Pf": Kind.CLOSING,
    "Pd": Kind.DASH,
    "L": Kind.UNCASED,
    "M": Kind.MARK,
    "N": Kind.DIGIT,
    "P": Kind.PUNCTUATION,
}
_SCRIPTS = {
    "HANGUL": Kind.HANGUL,
    "KATAKANA": Kind.KATAKANA,
    "HIRAGANA": Kind.HIRAGANA,
    "CJK": Kind.HAN,
    "IDEOGRAPHIC": Kind.HAN,
}
_STOPS = ("FULL STOP", "QUESTION MARK", "EXCLAMATION MARK", "DANDA", "ELLIPSIS")
_EXTENDERS = ("VARIATION SELECTOR", "EMOJI MODIFIER")


def describe(character: str) -> tuple[int, Kind]:
    """Return the code point that stands for a character in features, and its kind.

    >>> [(chr(code), kind.name) for code, kind in map(describe, "É７“")]
    [('é', 'UPPER'), ('0', 'DIGIT'), ('"', 'QUOTE')]
    """
    plain = unicodedata.normalize("NFKC", character)
    is_one_letter = len(plain) == 1 and not unicodedata.combining(plain)
    plain = (plain if is_one_letter else character).translate(_PLAIN_QUOTES)
    kind = _kind_of(plain)
    return ord("0" if kind == Kind.DIGIT else plain.lower()[0]), kind


def _kind_of(character: str) -> Kind:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character.isspace() or character == "\ufeff":
        return Kind.SPACE
    if name.startswith(_EXTENDERS):
        return Kind.EXTENDER
    if "\U0001f000" <= character <= "\U0001faff" or "\u2600" <= character <= "\u27bf":
        return Kind.EMOJI
    if character in "'\"":
        return Kind.QUOTE
    if category == "Po" and name.endswith(_STOPS) and not name.startswith("INVERTED"):
        return Kind.STOP
    if category in ("Lo", "Lm"):
        return next((kind for key, kind in _SCRIPTS.items() if name.startswith(key)), Kind.UNCASED)
    return _CATEGORIES.get(category) or _CATEGORIES.get(category[0], Kind.SYMBOL)


ALPHABET = Alphabet(describe)
