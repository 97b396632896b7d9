"""A rule-based tokenizer in the Penn Treebank's manner that never rewrites a character.

Text is cut at whitespace, and each chunk is split on its own, so the splits of common chunks
can be remembered. Every pattern either consumes what it scans or looks a bounded way ahead,
which keeps the time linear.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from outspace._core.strings import ChunkSplitter
from outspace.tokenization.english.abbreviations import LISTED, Kind, kind_of, owns_period
from outspace.tokenization.english.characters import (
    EMOTICON,
    FLAG_HALF,
    GLUE,
    JOINER,
    MARK,
    SUPERSCRIPT,
    plain_spaces,
    shape_of,
)

# Patterns run over a chunk's shape.
_IN_URL = rf"[\w{MARK}/#$%&+=@~^|\\-]"
_URL = rf"""
    (?: [A-Za-z][A-Za-z\d+]{{1,15}}:// | (?i:mailto:|www\.)
      | (?: (?:\w[\w-]{{0,62}}\.){{1,5}}[a-z]{{2,12}} | \d{{1,3}}(?:\.\d{{1,3}}){{3}} | localhost )
        (?=/|:\d|\?\w+=) )
    (?: [.,;:!?'*]* (?: {_IN_URL} | [(\[{{] (?:{_IN_URL}|[.,:!'])* [)\]}}](?!\() ) )+
"""
_EMAIL = r"\w[\w+%='-]{0,63} (?:\.[\w+%='-]{1,63}){0,4} @ [\w-]{1,63} (?:\.\w[\w-]*)+"
_LETTERS = rf"\w[\w{MARK}{JOINER}]*"
_BEFORE_WORD = r"""
    (?<![\w.]) (?: [#@](?=[A-Za-z]) | \.(?=\d) )
  | (?<![^("“/]) \.(?=[a-z]{2,4}\b|[A-Z]{2,4}\b|Net\b)  # .pdf, .NET
"""
_INSIDE_WORD = rf"""
    [-'&@] | [{GLUE}] | \\[/*]                      # well-known, O'Neill, AT&T, the Treebank's 1\/2
  | (?<=\d)[,:/](?=\d)                              # 1,000 and 7:45 and 9/11
  | (?<=[A-Za-z]) (?: \$(?=[A-Za-z]) | (?:\+\+|\#)- | \+\+(?=\d) )  # Ke$ha, C#-like, C++17
  | \.-                                             # U.S.-made
  | (?! \.{SUPERSCRIPT} | (?<=[a-z]{{4}})\.\d\d?(?![\w.])           # footnotes
      | (?<=[a-z\d]{{2}})\.(?:[A-Z][a-z]|I\b) ) \.  # example.com, but not end.Next
  | (?<=\b\w)/(?=\w\b(?![+\#]))                     # b/c
"""
_AFTER_WORD = r"""
    (?: (?<=[A-Za-z])\+\+? | (?<=\b[A-Za-z])\# ) (?![\w+\#])  # C++, A+, F#
"""
_TOKEN = re.compile(
    rf"""
    (?=[^/:?]{{0,80}}[/:?]|(?i:www)) {_URL}
  | (?=[^@]{{1,80}}@) {_EMAIL}
  | -[LR][RCS]B-
  | [A-Z]{{1,3}}\$(?![A-Za-z])                      # US$
  | '(?i:s|m|d|ll|re|ve|em|til|n'?|\d\ds?)(?!\w)
  | {EMOTICON}
  | (?P<word> (?:{_BEFORE_WORD})? {_LETTERS} (?:(?:{_INSIDE_WORD}){_LETTERS})* (?:{_AFTER_WORD})? )
  | [.?!]+ | `` | '' | [-=*+~<>]{{2,}} | \${{2,}}
  | {FLAG_HALF}{{2}}
  | . (?:{MARK}|{JOINER}\W?)*                       # anything else, or all of one emoji
    """,
    re.VERBOSE | re.DOTALL,
)
_CLITIC = re.compile(rf"(?i)(?<=[\w{MARK}])(?:n't|'(?:s|m|d|ll|re|ve))\Z")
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
FUSED_WORDS = frozenset(_FUSED)
_CLOSING_MARKS = ',;:)?!"'  # After a plain word, each is a token in any context.

# A line is taken as tokenized if its last mark stands apart, and a treebank could hold each chunk.
_TOKENIZED_ENDINGS = frozenset([".", "?", "!", "''", "-RRB-"])
_TREEBANK_WORD = re.compile(
    r"""
    (?! .*[a-z]{6}\.\Z | .*[a-z]{2}\.[A-Z][a-z]{2} )
    (?: '?\w+ (?: (?:[-./&'+]|[.%']-|\.[&/]|\\[/*]|(?<=\d)[,:]) \w+ )* (?:[-.]|(?<!s)')?
      | [-\\*`'.]+ )
    """,
    re.VERBOSE,
)

# Stands between a word and its period until the words around them have been seen.
IN_DOUBT = "\t"
_CONTEXT = 24  # characters
_MOST_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 32


def _split_chunk(chunk: str) -> str:
    shape = shape_of(chunk)
    tokens = []
    start = 0
    while match := _TOKEN.match(shape, start):
        end = match.end()
        if not (word := match["word"]):
            tokens.append(chunk[start:end])
        elif shape[end : end + 1] == "." != shape[end + 1 : end + 2] and (kind := kind_of(word)):
            tokens.append(_with_period(chunk[start:end], kind))
            end += 1
        else:
            tokens += _without_clitics(chunk[start:end], word)
        start = end
    return " ".join(tokens)


def _with_period(word: str, kind: Kind | None) -> str:
    if kind is None:
        return f"{word} ."
    return f"{word}{IN_DOUBT}." if kind in (Kind.LETTER, Kind.DOUBTFUL) else f"{word}."


def _without_clitics(word: str, shape: str) -> list[str]:
    """The word's stem, then each clitic."""
    parts = []
    end = len(word)
    while clitic := _CLITIC.search(shape, max(end - 3, 0), end):
        parts.append(word[clitic.start() : end])
        end = clitic.start()
    if cut := _FUSED.get(shape):
        parts.append(word[cut:])
        end = cut
    return [word[:end], *reversed(parts)]


def penn_split(chunk: str) -> str:
    """Put a space between each two tokens of a chunk, or IN_DOUBT before a period."""
    word, mark = chunk[:-1], chunk[-1]
    # Most chunks are a plain word, perhaps with one mark beside it, and need no pattern.
    if "ʼ" in chunk or chunk in _FUSED or word in _FUSED:  # Unicode calls that one a letter.
        return _split_chunk(chunk)
    if chunk.isalnum():
        return chunk
    if mark in _CLOSING_MARKS and word.isalnum():
        return f"{word} {mark}"
    if mark == "." and word.isalnum():
        return _with_period(word, kind_of(word))
    if chunk[0] in '("' and (word := chunk[1:]).isalnum() and word not in _FUSED:
        return f"{chunk[0]} {word}"
    if chunk.replace("-", "", 1).isalnum() and "-" not in (chunk[0], mark):
        return chunk
    return _split_chunk(chunk)


class Splits(dict[str, str]):
    """Each chunk as a function splits it. The recent ones are remembered."""

    def __init__(self, split: Callable[[str], str]) -> None:
        self._split = split

    def __missing__(self, chunk: str) -> str:
        split = self._split(chunk)
        if len(chunk) <= _LONGEST_REMEMBERED:
            if len(self) >= _MOST_REMEMBERED:
                self.clear()
            self[chunk] = split
        return split


recent_splits = Splits(penn_split)
_SPLITTER = ChunkSplitter(recent_splits, FUSED_WORDS, LISTED)


def _is_tokenized(chunks: list[str]) -> bool:
    if not chunks or chunks[-1] not in _TOKENIZED_ENDINGS:
        return False
    is_shouted = all(chunk == chunk.upper() for chunk in chunks)
    return all(
        recent_splits[chunk] == chunk
        # The Treebank leaves the possessive on a headline's capitals.
        or _is_treebank_word(chunk if is_shouted else chunk.removesuffix("'S"))
        for chunk in chunks
    )


def _is_treebank_word(chunk: str) -> bool:
    if len(chunk) > 2 * _LONGEST_REMEMBERED:
        return False
    if chunk.endswith(".") and chunk.islower() and not kind_of(chunk[:-1]):
        return False
    shape = shape_of(chunk)
    return _TREEBANK_WORD.fullmatch(shape) is not None and not _CLITIC.search(shape.rstrip("."))


def settle_periods(tokens: str) -> str:
    """Join each period that is in doubt to its word, or part them."""

    def settle(doubt: re.Match[str]) -> str:
        at = doubt.start()
        left = tokens[max(at - _CONTEXT, 0) : at].replace(IN_DOUBT, "")
        after = tokens[at + len("\t. ") : at + _CONTEXT].replace(IN_DOUBT, "")
        before, space, word = left.rpartition(" ")
        return "" if owns_period(before + space, word, after) else " "

    return re.sub(IN_DOUBT, settle, tokens) if IN_DOUBT in tokens else tokens


def spaced(text: str) -> str:
    """The tokens of a sentence, with one space between each two."""
    chunks = plain_spaces(text).split()
    if _is_tokenized(chunks):
        return " ".join(chunks)
    return settle_periods(" ".join(map(recent_splits.__getitem__, chunks)))


def tokenize(text: str) -> list[str]:
    """Split a sentence into tokens. Together they hold all its visible characters.

    >>> tokenize("Dr. Lee's well-known cat (age 3.5) can't swim.")[:9]
    ['Dr.', 'Lee', "'s", 'well-known', 'cat', '(', 'age', '3.5', ')']
    """
    plain = plain_spaces(text)
    # The last chunk alone rules out most text.
    if _is_tokenized(plain.rsplit(None, 1)[-1:]) and _is_tokenized(chunks := plain.split()):
        return chunks
    tokens, has_doubt = _SPLITTER.words(plain)
    return settle_periods(" ".join(tokens)).split() if has_doubt else tokens
