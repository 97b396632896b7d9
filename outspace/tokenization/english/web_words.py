"""Words as the English Web Treebank has them: the Penn Treebank's, cut at most hyphens.

Markup is cut off a chunk first. The Penn rules split the rest, and their words are cut further.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from outspace._core.strings import ChunkSplitter, WordSet
from outspace.tokenization.english.abbreviations import LISTED
from outspace.tokenization.english.characters import shape_of
from outspace.tokenization.english.run_ons import CUES, FAREWELLS, sentences_in
from outspace.tokenization.english.words import (
    FUSED_WORDS,
    IN_DOUBT,
    Splits,
    penn_split,
    settle_periods,
)
from outspace.tokenization.segments import Segments

_APOSTROPHE = r"&(?:apos|rsquo|\#0?39|\#8217|\#x27|\#x2019);"
_LETTER = r"&[A-Za-z](?:acute|grave|uml|circ|tilde|cedil|ring|slash|caron|[Ezez]lig);"
_IN_ADDRESS = r"""(?:(?!&nbsp;)[^|<>"])"""
# What is one token wherever it stands. Addresses and escaped letters are `passed` over.
_APART = re.compile(
    rf"""
    (?P<passed> (?: :// | \bwww\. ) {_IN_ADDRESS}+ (?<![_.,;:!?)])
      | {_LETTER} | (?<=[A-Z])&amp;(?=[A-Z]) | (?<=\b[OD]){_APOSTROPHE} )
  | (?i: n{_APOSTROPHE}t | {_APOSTROPHE}(?:s|m|d|ll|re|ve) ) \b
  | & (?: [A-Za-z]{{2,8}}\d{{0,2}} | \#\d{{2,6}} | \#[xX][\dA-Fa-f]{{2,5}} ) (?<![A-Z]{{2}}) ;
  | </? (?i: [abipsu] | br | hr | em | strong | su[bp] | span | div | code | [uo]l | li | t[dhr]
      | table | h[1-6] ) /?>
  | (?<![\w^-])_+(?![-^@_]) | (?<=[^\W_])_+(?![\w@]) | (?<![:;=-])\| | (?<=--)\| | (?<=-:)\|
  | \A\#{{2,}}
  | (?<![\w.]) [\w.]{{1,32}} \.\.\.@ [\w-]+ (?:\.[\w-]+)+     # an address as archives shorten it
  | \A\+\d{{1,3}}\Z | \Aw/\Z | (?<![\w,.-])(?:19|20)?\d0['’]s\b  # +44, w/, the 1990's
    """,
    re.VERBOSE,
)
_STANDS_FOR_LETTER = re.compile(rf"(?x) {_LETTER} | &amp; | {_APOSTROPHE}")
# Markup, a hyphen, or an amount with its unit.
_MAY_BE_CUT = re.compile(r"[-‐‑&<_|#@+/]|\d['’]?[^\W\d]|[^\W\d]\.?\d")

# The hyphen after a prefix or before a suffix stays.
_PREFIXES = """e ante anti arch bi bio co counter cross cyber de eco ex extra hyper infra inter
    intra macro mega micro mid mini mis multi neo non over para peri post pre pro proto pseudo
    psycho quasi re semi socio sub super trans tri ultra un uni"""
_SUFFIXES = "esque ette fest fold gate ish itis less most wise"
_IS_PREFIX, _IS_SUFFIX = (frozenset(x.split()).__contains__ for x in (_PREFIXES, _SUFFIXES))
_KEEPS_HYPHENS = re.compile(
    r"""
    .*(?: @ | // | \.[a-z]{2} | \.(?:DOC|XLS|PDF)\Z ) .*     # addresses and the names of files
  | x?\d+(?:-\d+){2,} | (?:x?\d|\d{3}|\d{5})-\d{4}           # dates, telephones and postcodes
  | \d\d?-[A-Z][A-Za-z]{2}-\d{2,4} | (?i: uh-(?:huh|oh) | mm-hm+ )
    """,
    re.VERBOSE,
)
_AMOUNT = re.compile(
    r"""
    (?= \d | [A-Z]{3}\d | Rs ) (USD|EUR|GBP|CHF|JPY|CNY|INR|AUD|CAD|Rs\.?)? (\d(?:[\d,.:]*\d)?)
    ( (?i: [ap]m | [ap]\.m\.? | k | mm? | mn | bn | [ck]m | [km]g | ml | lbs?\.? | oz\.? | ft\.?
         | mph | [kmgt]b | [kmg]?hz | hrs?\.? | mins?\.? | yrs?\.?
         | (?:minute|hour|day|week|month|year|mile)s? )
    | [bgx] | USD | EUR | GBP | CHF )?
    """,
    re.VERBOSE,
)
_FUSED = {
    spell(parts.replace("|", "")): spell(parts).split("|")
    for parts in """i|m he|s she|s there|s here|s you|re they|re you|ll they|ll it|ll you|ve they|ve
        we|ve a|lot out|ta du|n|no at|least in|fact""".split()  # noqa: SIM905
    for spell in (str.lower, str.capitalize)
} | {"Lets": ["Let", "s"]}
# Before these words, "its" and "your" have lost an apostrophe.
_NOT_OWNED = """a an the my your his her not been because so too just really pretty ok okay like
    gonna going about all in on at for to probably definitely always never still worth"""
_LOST_APOSTROPHE = re.compile(
    rf"(?: [Ii]t(?=s )| [Yy]ou(?=r ))(?=. (?:{'|'.join(_NOT_OWNED.split())}) (?!- |[a-z]+ing ))"
)


def _split_chunk(chunk: str) -> str:
    """Most chunks hold nothing that the Penn rules leave to do."""
    if _MAY_BE_CUT.search(chunk):
        return split_fully(chunk)
    split = penn_split(chunk)
    return split if _FUSED.keys().isdisjoint(split.split()) else split_fully(chunk)


def split_fully(chunk: str) -> str:
    """Put a space between each two tokens of a chunk, or IN_DOUBT before a period."""
    tokens, start = list[str](), 0
    for match in _APART.finditer(chunk):
        if not match["passed"]:
            tokens += [*_words(chunk[start : match.start()]), match[0]]
            start = match.end()
    return " ".join([*tokens, *_words(chunk[start:])])


def _words(piece: str) -> Iterator[str]:
    """Split a piece of a chunk that has no markup."""
    if not piece:
        return
    spelt = _STANDS_FOR_LETTER.sub(lambda entity: "x" * len(entity[0]), piece)
    start = 0
    for token in penn_split(spelt).split(" "):
        word, doubt, period = token.partition(IN_DOUBT)
        *parts, last = _parts(piece[start : start + len(word)])
        yield from (*parts, last + doubt + period)
        start += len(word) + len(period)


def _parts(word: str) -> list[str]:
    """Cut a word of the Penn Treebank at its hyphens, and its amounts from their units."""
    shape = shape_of(word)
    if "-" not in shape[1:-1] or not shape[0].isalnum() or _KEEPS_HYPHENS.fullmatch(shape):
        return _unfused(word)
    parts, start, at = list[str](), 0, -1
    for before, after in pairwise(shape.split("-")):
        at += len(before) + 1
        if not (_IS_PREFIX(before.lower()) or _IS_SUFFIX(after)) or after in ("and", "to", "the"):
            parts += [*_unfused(word[start:at]), word[at]]
            start = at + 1
    return [part for part in (*parts, *_unfused(word[start:])) if part]


def _unfused(word: str) -> list[str]:
    if (amount := _AMOUNT.fullmatch(word)) and word.lower() != "401k":
        return list(filter(None, amount.groups()))
    return _FUSED.get(word, [word])


recent_splits = Splits(_split_chunk)
_SPLITTER = ChunkSplitter(recent_splits, [*FUSED_WORDS, *_FUSED], LISTED)
_NEED_CONTEXT = frozenset(["its", "Its", "your", "Your", "etc."])
# Words that send their sentence to the rules: as its first, or after that.
_AT_START, _LATER = WordSet(_NEED_CONTEXT | FAREWELLS), WordSet(_NEED_CONTEXT | CUES)


def web_words(plain: str) -> list[str]:
    """Split a sentence of `plain_text` into words. Together they hold all its visible characters.

    >>> web_words("_Lee's_ Madrid-based co-op opens at 9am")
    ['_', 'Lee', "'s", '_', 'Madrid', '-', 'based', 'co-op', 'opens', 'at', '9', 'am']
    """
    return _settled(*_SPLITTER.words(plain))


def web_sentences(plain: str, bounds: Iterable[tuple[int, int]]) -> Segments:
    """Split the sentence within each two bounds, and divide those that run on."""
    return Segments._make(_SPLITTER.sentences(plain, bounds, _divided, _AT_START, _LATER))


def _divided(words: list[str], has_doubt: bool) -> list[list[str]]:
    return sentences_in(_settled(words, has_doubt))


def _settled(words: list[str], has_doubt: bool) -> list[str]:
    return in_context(words) if has_doubt or not _NEED_CONTEXT.isdisjoint(words) else words


def in_context(words: Iterable[str]) -> list[str]:
    """Apply the rules that see more than one chunk."""
    tokens = settle_periods(" ".join(words))
    if "ts " in tokens or "our " in tokens:
        tokens = _LOST_APOSTROPHE.sub(r"\g<0> ", f" {tokens}")
    if tokens.endswith(" etc."):  # The period also ends the sentence.
        tokens = f"{tokens[:-1]} ."
    return tokens.split()
