"""A rule-based tokenizer in the Penn Treebank's manner that never rewrites a character.

Text is cut at whitespace, and each chunk is split on its own, so the splits of common chunks
can be remembered. Every pattern either consumes what it scans or looks a bounded way ahead,
which keeps the time linear.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from outspace.formats.record import locate

# Abbreviations that stand before a name or a number, and so never end a sentence.
TITLES = (
    "Mr Mrs Ms Messrs Mmes Dr Drs Prof Rev Hon St Ste Mt Ft Gen Col Lt Maj Capt Sgt Cpl Adm Cmdr "
    "Gov Sen Sens Rep Reps Pres Sr Sra Mme Mlle Vol Fig Nos Attn v vs cf approx"
)
_ABBREVIATIONS = (
    "Inc Corp Co Cos Ltd Bros Jr Esq Ph Dept Univ Assn Ave Blvd Rd Sec "
    "Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thur Thurs Fri "
    "Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Ky La Mass Md Mich Minn Miss Mo Mont "
    "Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis Wyo W.Va Ph.D etc al eg ie ext esp lb lbs oz yrs"
)
_KEEPS_PERIOD = frozenset(f"{TITLES} {_ABBREVIATIONS}".split())
_INITIALS = re.compile(r"[A-HJ-Z]|[A-Za-z](?:\.[A-Za-z]){1,6}")

# Patterns run over a chunk's shape, in which one character stands for each of these classes.
_MARK = "\u0300"  # combining marks, skin tones, invisible format characters
_JOINER = "\u200d"
_FLAG_HALF = "\U0001f1e6"

_LETTERS = rf"\w[\w{_MARK}{_JOINER}]*"
_INSIDE_WORD = r"""
    [-'&@] | \\[/*]                       # well-known, O'Neill, AT&T, the Treebank's 1\/2
  | (?<=\d)[,:/](?=\d)                    # 1,000 and 7:45 and 9/11
  | \.- | (?<![a-z]{2})\. | \.(?![A-Z][a-z]|I\b)  # U.S.-made, example.com, but not end.Next
  | \.(?=[\w.]{1,40}@)                    # Mary.Jones@example.com
  | (?<=\b\w)/(?=\w\b)                    # b/c
"""
_TOKEN = re.compile(
    rf"""
    (?i:https?://|ftp://|mailto:|www\.) [^<>"]* [^<>".,;:!?)\]']
  | -[LR][RCS]B-
  | [A-Z]{{1,3}}\$                        # US$
  | '(?i:s|m|d|ll|re|ve|em|til|n'?|\d\ds?)(?!\w)
  | [:;=]-?[()DP](?![\w()])               # emoticons
  | (?P<word> (?:(?<![\w.])(?:[#@](?=[A-Za-z])|\.(?=\d)))?
              {_LETTERS} (?:(?:{_INSIDE_WORD}){_LETTERS})* )
  | [.?!]+ | `` | '' | [-=*+~<>]{{2,}} | \${{2,}}
  | {_FLAG_HALF}{{2}}
  | . (?:{_MARK}|{_JOINER}\W?)*           # anything else, with all that makes it one emoji
    """,
    re.VERBOSE | re.DOTALL,
)
_CLITIC = re.compile(r"(?i)(?<=\w)(?:n't|'(?:s|m|d|ll|re|ve))\Z")
# Words that are two, spelled without an apostrophe, and where to cut them.
_FUSED = {
    spell(first + second): len(first)
    for firsts, second in [
        ("do does did is are was were has have had ca wo could would should ai", "nt"),
        ("gon wan", "na"),
        ("got", "ta"),
        ("can", "not"),
        ("that what", "s"),
        ("i", "ve"),
    ]
    for first in firsts.split()
    for spell in (str.lower, str.capitalize, str.upper)
}

# A line is taken as tokenized if its last mark stands apart and nothing else gives it away.
_TOKENIZED_ENDINGS = frozenset([".", "?", "!", "''", "-RRB-"])
_UNTOKENIZED = re.compile(
    r"""
    [,;:?!()"“”'’.]                       # Finding the mark first is much the fastest way.
    (?: (?<=\w[,;:?!)"”]) \s
      | (?<=[("“]) \w
      | (?<=[a-z]n['’]) t
      | (?<=[a-z]['’]) (?:s|m|d|ll|re|ve)\b
      | (?<=[a-z]{6}\.) \s )
    """,
    re.VERBOSE,
)

_MOST_REMEMBERED = 50_000
_LONGEST_REMEMBERED = 32


@lru_cache(maxsize=8192)
def _shape(character: str) -> str:
    if character in "’‐‑":
        return "'" if character == "’" else "-"
    if _FLAG_HALF <= character <= "\U0001f1ff":
        return _FLAG_HALF
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if is_skin_tone or unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf"):
        return _JOINER if character == _JOINER else _MARK
    return character


def _split_chunk(chunk: str) -> list[str]:
    shape = chunk if chunk.isascii() else "".join(map(_shape, chunk))
    tokens = []
    start = 0
    while match := _TOKEN.match(shape, start):
        end = match.end()
        if word := match["word"]:
            if shape.startswith(".", end) and _is_abbreviation(word, shape[end + 1 : end + 2]):
                end += 1
            elif cut := _clitic_start(word):
                tokens.append(chunk[start : start + cut])
                start += cut
        tokens.append(chunk[start:end])
        start = end
    return tokens


def _is_abbreviation(word: str, after_period: str = "") -> bool:
    last_part = word.rpartition("-")[2]  # non-U.S.
    return after_period != "." and bool(word in _KEEPS_PERIOD or _INITIALS.fullmatch(last_part))


def _clitic_start(word: str) -> int:
    match = _CLITIC.search(word, max(len(word) - 3, 0))
    return match.start() if match else _FUSED.get(word, 0)


class _Splits(dict[str, str]):
    """Each chunk with spaces between its tokens. The recent ones are remembered."""

    def __missing__(self, chunk: str) -> str:
        word, mark = chunk[:-1], chunk[-1]
        # Most new chunks are a plain word, perhaps with a comma or stop, and need no pattern.
        if chunk.isalnum() and chunk not in _FUSED:
            split = chunk
        elif mark in ",." and word.isalpha() and word not in _FUSED and not _is_abbreviation(word):
            split = f"{word} {mark}"
        else:
            split = " ".join(_split_chunk(chunk))
        if len(chunk) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[chunk] = split
        return split


_recent_splits = _Splits()


def spaced(text: str) -> str:
    """The tokens of a sentence, with one space between each two."""
    chunks = text.split()
    if chunks and chunks[-1] in _TOKENIZED_ENDINGS and not _UNTOKENIZED.search(text):
        return " ".join(chunks)
    return " ".join(map(_recent_splits.__getitem__, chunks))


def tokenize(text: str) -> list[str]:
    """Split a sentence into tokens. Together they hold all its characters but whitespace.

    >>> tokenize("Dr. Lee's well-known cat (age 3.5) can't swim.")[:9]
    ['Dr.', 'Lee', "'s", 'well-known', 'cat', '(', 'age', '3.5', ')']
    """
    return spaced(text).split()


def token_offsets(text: str) -> list[tuple[int, int]]:
    """Return each token's (start, end), so that `text[start:end]` is the token.

    >>> token_offsets(" Don't!")
    [(1, 3), (3, 6), (6, 7)]
    """
    return locate(tokenize(text), text)
