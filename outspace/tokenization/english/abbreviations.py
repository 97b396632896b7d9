"""English abbreviations, and what the words around a period say of it."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache


class Kind(Enum):
    LEADING = auto()  # stands before a name or an example, so ends no sentence: Mr., e.g.
    NAMING = auto()  # often part of a name, so a capital after it says little: U.S., St.
    CLOSING = auto()  # ends a name, which only another name may follow: Inc., Calif.
    TRAILING = auto()  # a capital after it starts a sentence: etc., p.m., oz.
    LETTER = auto()  # an initial, or a label as in "vitamin D."
    DOUBTFUL = auto()  # may as well be a whole word: no., fig., max.


# These match in any case, and so hold no ordinary word.
_ANY_CASE = {
    Kind.LEADING: """mr mrs messrs mmes mme mlle mx drs prof capt sgt cpl lt lieut cmdr supt msgr
        sra attn vs cf approx e.g i.e eg ie viz incl excl esp a.k.a p.s""",
    Kind.NAMING: "dr st ste mt sr dept univ assn asst govt natl intl mfg pvt pty ph.d w.va",
    Kind.CLOSING: """inc corp ltd bros jr esq ave blvd rd
        feb apr jun jul aug sep sept oct nov dec tue tues thu thur thurs fri""",
    Kind.TRAILING: "etc a.m p.m ext ft lb lbs oz yrs tbsp tsp ibid",
}
# These are doubtful in any other case.
_AS_SPELLED = {
    Kind.LEADING: """Ms Rev Hon Gen Col Maj Adm Brig Det Insp Fr Amb Atty Gov Sen Sens Rep Reps Pres
        Vol Fig Nos v""",
    Kind.NAMING: """Ft Ph Sec Miss Acad Assoc Biol Chem Conf Dist Div Exec Inst Int Med Phys Proc
        Sci""",
    Kind.CLOSING: """Co Cos al Jan Mar Mon Wed Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan
        Ky La Mass Md Mich Minn Mo Mont Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis Wyo""",
}
_DOUBTFUL = """no figs eq eqs eqn ref refs tab art para sect chap app vols ed eds ver op ex suppl
    thm lem cor prop def alg b c d p r ca circ abt est max min mins avg secs mos yr yd yds in mi cu
    gal doz deg temp tel apt hwy sat sun misc dir admin prob resp orig pop anon trans aux adj adv
    qty amt acct ea appt"""
_KINDS = {
    **{word.lower(): Kind.DOUBTFUL for words in _AS_SPELLED.values() for word in words.split()},
    **dict.fromkeys(_DOUBTFUL.split(), Kind.DOUBTFUL),
    **{word: kind for kind, words in _ANY_CASE.items() for word in words.split()},
}
_SPELLINGS = {word: kind for kind, words in _AS_SPELLED.items() for word in words.split()}
LISTED = frozenset(_KINDS)  # in lower case
_SHAPES = re.compile(
    r"""
    (?P<LETTER> [A-ZÀ-ÖØ-ÞА-Я] )
  | (?P<NAMING> [A-Za-z](?:\.[A-Za-z]){1,6} | [A-Z][a-z]?\.[A-Z][a-z]{0,3}(?<=\.Sc|\.Ed) )
  | (?P<TRAILING> \d[\d:.]*[ap]\.m )
  | (?P<DOUBTFUL> (?![aeiouyAEIOUY])[A-Za-z][b-df-hj-np-tv-xz]{1,4} )  # No word lacks a vowel.
    """,
    re.VERBOSE,
)
_LONGEST = 13

# Capitalised, these start a sentence rather than continue a name.
_OPENING_WORDS = """a an the this that these those there here it its i we he she they you my our
    his her their your me but and or so yet if when while where why how what who which whether
    although though because since unless until as after before during in on at by for from with
    without to of about among despite according however then now also still thus therefore
    meanwhile instead later today yesterday tomorrow nevertheless moreover otherwise perhaps maybe
    sometimes often never always even only just once again please thanks thank let do does did is
    are was were has have had can could would should not no yes some many most much more all both
    each every any few several such other others another one two three nobody nothing none everyone
    everybody everything someone something anyone anything anyway neither either people finally
    unfortunately fortunately luckily actually usually eventually currently recently under over
    through between within like unlike except following see mr mrs"""
_OPENERS = frozenset(_OPENING_WORDS.split())
_WORD = re.compile(r"""["'“‘(\[*_]*([^\W\d_]+)(\.?)""")
# What a letter labels when it is no initial.
_LABELLED = re.compile(
    r"""(?ix) \b(?: vitamin | hepatitis | plan | type | grade | class | group | option | section
    | appendix | annex | exhibit | figure | table | part | phase | stage | level | category | model
    | series | row | column | gate | terminal | platform | block | room | wing | building | size
    | letter | point | team | side | drive | schedule | war | gen | generation | an? )\s+\Z
    | °\s*\Z"""
)
_LINK = re.compile(r"(?:of|and|or|to|in|on|at|for|by|from|with|about|one|two|three|is|are|was)\b")
_LABEL = re.compile(r"[A-Z]\d|[IVX]{2,}\b|[B-HJ-Z]\b(?!-|\. [A-Z])")  # fig. S1, ch. IV, apt. C


def kind_of(word: str) -> Kind | None:
    """What a word would be with a period after it, or None if it is no abbreviation."""
    word = word.rpartition("-")[2]  # non-U.S.
    return _kind_of_short(word) if len(word) <= _LONGEST else None


@lru_cache(maxsize=8192)
def _kind_of_short(word: str) -> Kind | None:
    if kind := _SPELLINGS.get(word):
        return kind
    shape = _SHAPES.fullmatch(word)
    if shape and shape["LETTER"]:
        return Kind.LETTER
    return _KINDS.get(word.lower()) or (Kind[shape.lastgroup or ""] if shape else None)


def starts_with_opener(text: str) -> bool:
    """Whether the first word is a common start of a sentence, in any case, and no initial."""
    word = _WORD.match(text)
    return word is not None and word[1].lower() in _OPENERS and not (word[2] and len(word[1]) == 1)


def continues_phrase(text: str) -> bool:
    """Whether the text is in lower case, and unlike a sentence that merely lacks its capital."""
    return text[:1].islower() and (_LINK.match(text) is not None or not starts_with_opener(text))


def owns_period(before: str, word: str, after: str) -> bool:
    """Whether a letter or a doubtful word is abbreviated here. `after` starts past any space.

    >>> owns_period("bus ", "no", "14"), owns_period("I said ", "no", "Then I left")
    (True, False)
    """
    first = after[:1]
    if first in (",", ";", ":", "&"):
        return True
    if kind_of(word) is Kind.LETTER:
        return _is_initial(before[-16:], word.rpartition("-")[2], after)
    follows_number = before.rstrip()[-1:].isnumeric()
    if word.lower() == "no":
        return first.isdigit() or after.startswith(("#", "of "))
    if word.lower() == "in":
        return follows_number and (first.islower() or first == "(" or _is_shouted(word, after))
    if first.isdigit() or first in ("$", "£", "€") or _LABEL.match(after):
        return True
    if follows_number:
        return first.islower() or first == "(" or _is_shouted(word, after)
    is_title = _SPELLINGS.get(word.capitalize()) is Kind.LEADING and word not in ("fig", "hon")
    if (is_title and first.isupper()) or _is_shouted(word, after):
        return not starts_with_opener(after)
    return continues_phrase(after)


def _is_shouted(word: str, after: str) -> bool:
    return word.isupper() and after[:2].isalpha() and after[:2].isupper()


def _is_initial(before: str, letter: str, after: str) -> bool:
    if not after[:1].isalnum():
        return after[:1] in ("(", "-")
    if letter == "I" and not (before.split() or ["A"])[-1].istitle():
        return False
    return after[0].islower() or not (starts_with_opener(after) or _LABELLED.search(before))
