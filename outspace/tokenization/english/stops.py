"""Whether a period, an ellipsis, a question mark or an exclamation mark ends its sentence."""

from __future__ import annotations

import re

from outspace.tokenization.english.abbreviations import (
    LISTED,
    Kind,
    continues_phrase,
    kind_of,
    owns_period,
    starts_with_opener,
)

ITEM_NUMBER = r"(?: \d{1,3}(?:\.\d{1,2}){0,3} | [a-z] | [ivx]{2,4} | [IVX]{1,4} )"

_QUOTES = tuple("\"'”’»")
_CLOSERS = (*_QUOTES, *")]*_`")
_LONGEST_WORD = 24

_LINE_END = re.compile(r"[^\S\n]*\n")
_WORD_AT_END = re.compile(r"(?:[^\W_][\w.:'’-]*)?\Z")
_ONLY_A_NUMBER = re.compile(rf"(?x) [\s\#*_>(-]* (?:(?:Step|Chapter|Part)\ )? {ITEM_NUMBER}")
_PLAIN_WORD = re.compile(r"""["“(]*(?:[^\W_]|[-'’,%$]){2,}["”)]*""")
_CAPITALISED_WORD = re.compile(r"(?:[A-Z][a-z]+|I|A(?= [a-z]))(?:['’][a-z]+)?[,:;.?!]*(?:\s|\Z)")
_CAPITAL_THEN_PROSE = re.compile(r"[A-Z][a-z]+,? [a-z]")
_NAME_AND_VERB_OF_SPEECH = re.compile(
    r"""(?x) (?!(?:He|She|They|We|It|You|The|Then|But|And)\b) (?:[A-Z][\w.'’-]*\ ){1,3} (?:\w+ly\ )?
    (?: says | said | crie[ds] | replie[ds] | thought | wrote | told | began | snapped | sobbed
      | begged | (?: ask | shout | yell | scream | whisper | call | answer | exclaim | demand | add
        | wonder | mutter | murmur | gasp | laugh | roar | bark | sigh | insist | repeat | inquir
        | enquir | shriek | hiss | growl | plead | protest | order | warn | groan | bellow | urg
        | interrupt | respond | continu | declar | retort | wail | cheer | jok | explain )(?:ed|e?s)
    )\b"""
)
_DAY_OR_TIME_ZONE = re.compile(
    r"""(?x) (?: [A-Z]{1,3}T | UTC | Eastern | Central | Mountain | Pacific
    | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days? (?!s?\ (?:is|are|was|will)\b)
    | (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\w*\.?\ \d+ | (?:[A-Z]\w+\ ){1,2}time
    | Mon | Tue | Wed | Thu | Fri | Sat | Sun )\b"""
)
_OPENING_TIME = re.compile(r"\s*(?:At|By|Around|About|After|Before|From|Until)(?:\s+\S+){1,3}[mM]")
_SHOUTED = re.compile(r"(?!(?:THE|THIS|IT|HE|SHE|WE|THEY|YOU|PLEASE)\b)[A-Z]{2}")
_EXCLAIMED_NAMES = frozenset(["Yahoo", "Jeopardy", "Wham", "Yum"])


def last_chunk(before: str) -> str:
    """What follows the last whitespace."""
    return before[-_LONGEST_WORD:].rsplit(None, 1)[-1] if before[-1:].strip() else ""


def starts_with_capital(text: str) -> bool:
    return text.lstrip("\"'“‘([*_¿¡")[:1].isupper()


def opens_prose(text: str) -> bool:
    """Whether the text starts like a sentence even with no stop before it: "The rest"."""
    return _CAPITAL_THEN_PROSE.match(text) is not None and starts_with_opener(text)


def is_day_or_time_zone(text: str) -> bool:
    return _DAY_OR_TIME_ZONE.match(text) is not None


def ends_line(mark: re.Match[str]) -> bool:
    return _LINE_END.match(mark.string, mark.end()) is not None


def stop_closes(before: str, mark: re.Match[str], after: str) -> bool:
    """`mark` is the stop, then as its group `tail` any closing quotes, footnotes and emoji."""
    tail = mark["tail"]
    stop = mark[0].removesuffix(tail)
    if not mark.string[mark.end()].isspace():
        return _closes_without_space(before, stop, tail, after)
    if stop == ".":
        return _period_closes(before, mark, after)
    if ".." in stop or ". . ." in stop or "…" in stop:
        return starts_with_capital(after)
    return _exclamation_closes(before, mark, after)


def _closes_without_space(before: str, stop: str, tail: str, after: str) -> bool:
    """As in "clean.The staff", but not in java.util.List or Mr.Lee."""
    chunk = last_chunk(before)
    if not (_CAPITALISED_WORD.match(after) and _PLAIN_WORD.fullmatch(chunk)):
        return False
    if tail in ('"', "'", "*", "**", "_", "`") and before.count(tail) % 2 == 0:
        return False  # It opens what follows.
    if stop != ".":
        return not stop.strip("?!") and chunk not in _EXCLAIMED_NAMES
    if (kind := kind_of(chunk)) is Kind.LEADING:
        return False
    return starts_with_opener(after) or (kind is None and (bool(tail) or not chunk[0].isupper()))


def _period_closes(before: str, mark: re.Match[str], after: str) -> bool:
    word, tail = last_chunk(before), mark["tail"]
    if _ONLY_A_NUMBER.fullmatch(before) or (word == "1" and before[:-1].rstrip().endswith(":")):
        return False
    if not word.isalpha() and (found := _WORD_AT_END.search(word)):
        word = found[0]
    kind = kind_of(word)
    if kind is Kind.DOUBTFUL and len(word) > 4 and word.lower() not in LISTED and ends_line(mark):
        return True  # It only lacks a vowel, as https does.
    if kind is Kind.LETTER or kind is Kind.DOUBTFUL:
        if not tail:
            return bool(after) and not owns_period(before.removesuffix(word), word, after)
    elif kind:
        return _abbreviation_closes(before, word, kind, tail, after)
    if not after[:1].islower() or ends_line(mark):
        return True
    if tail:
        return not tail.endswith(_CLOSERS)
    # One who starts a sentence with a capital would have started the next so too.
    could_be_clipped = word.isalpha() and len(word) <= 6 and starts_with_capital(before.lstrip())
    return not (could_be_clipped and continues_phrase(after))


def _abbreviation_closes(before: str, word: str, kind: Kind, tail: str, after: str) -> bool:
    if kind is Kind.LEADING or not starts_with_capital(after):
        return False
    if tail and not tail.endswith(")"):
        return True
    if after[0] == "(" or (before[-_LONGEST_WORD:].isupper() and _SHOUTED.match(after)):
        return False
    if word.lower() in ("dr", "st", "mt"):  # A title, unless it ends an address.
        street = last_chunk(before.removesuffix(word).rstrip())
        return (street.istitle() or street[:1].isdigit()) and starts_with_opener(after)
    if kind is not Kind.NAMING and is_day_or_time_zone(after):
        return False
    if kind is Kind.TRAILING:
        return not _OPENING_TIME.fullmatch(before)
    return starts_with_opener(after) or (
        kind is Kind.CLOSING and _CAPITAL_THEN_PROSE.match(after) is not None
    )


def _exclamation_closes(before: str, mark: re.Match[str], after: str) -> bool:
    if mark["tail"].endswith(_CLOSERS):
        if not after or after[0].islower() or after[0] in "—–":
            return False
        return not (mark["tail"].endswith(_QUOTES) and _NAME_AND_VERB_OF_SPEECH.match(after))
    word = last_chunk(before)
    if mark[0] not in ("!", "?") or not word[:1].isupper():
        return True
    if word in _EXCLAIMED_NAMES and mark[0] == "!":
        return starts_with_capital(after) and starts_with_opener(after)
    # It may belong to a name or a title: "saw Oklahoma! twice", "Oklahoma! opened".
    earlier = last_chunk(before.removesuffix(word).rstrip())
    if earlier.isalpha() and mark[0] == "!":
        return bool(after) and not after[0].islower()
    return ends_line(mark) or not continues_phrase(after)
