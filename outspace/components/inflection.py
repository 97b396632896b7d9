"""Undo English inflection. Spelling says what a word may come from, and a vocabulary chooses."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from outspace.tokenization.english.characters import APOSTROPHES

ENDINGS = {
    **dict.fromkeys(["NNS", "NNPS", "VBZ"], "s"),
    **dict.fromkeys(["VBD", "VBN"], "ed"),
    **dict.fromkeys(["JJR", "RBR"], "er"),
    **dict.fromkeys(["JJS", "RBS"], "est"),
    "VBG": "ing",
}
KEEP_CASE = ("NNP", "NNPS", "ADD")
_PREFIXES = ("re", "un", "co", "mis", "out", "pre")
_STRAIGHT = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_LONGEST = 40  # letters of a word that may be inflected
_LONGEST_ENDING = 4  # that a pattern below replaces

# The first pattern that ends a word says what may replace it, the likeliest first.
_BEFORE_S = [
    ("'s", [""]),
    ("(?<=..)ies", ["y", "ie", "i"]),
    ("zzes", ["zz", "z"]),
    ("sses", ["ss", "sse", "s"]),
    ("(?<=[cs]h)es|(?<=[xo])es|(?<=[^aeiou]us)es|(?<=tz)es", ["", "e"]),
    ("(?<=[sz])es", ["e", ""]),
    ("(?<!s)s", [""]),
]
_BEFORE_PLURAL = [
    ("(?<=[lr])ves|(?<=[eo]a)ves", ["f", "ve"]),
    ("ves", ["ve", "fe", "f"]),
    ("yses", ["ysis"]),
    ("(?<=[aeiop])ses", ["se", "s", "sis"]),
    ("ices", ["ice", "ix", "ex"]),
    ("(?<=[^aeou]u)s|(?<=[st]i)s", ["", "s"]),  # A singular may be mistaken for a plural.
    ("men", ["man"]),
    ("ae", ["a"]),
    ("eaux", ["eau"]),
    *_BEFORE_S,
]
_LATIN = [("i", ["i", "us"]), ("a", ["a", "um", "on"])]
_BEFORE_VOWEL = [
    ("(?<![a-z]{2})[iy]", ["ie", "ye"]),  # tied, dying
    ("i", ["y", "ie", "ey", "i"]),
    ("(?:(?<=[aeiou][^aeious]e)|(?<=[aeiou][^aeiou][^aeioushw]e))ll", ["l", "ll"]),  # travelled
    (r"(?<=\b[ae])(?:dd|gg|rr|bb)", []),  # added
    *((letter * 2, [letter * 2, letter, letter * 2 + "e"]) for letter in "lsfz"),
    *((letter * 2, [letter, letter * 2, letter * 2 + "e"]) for letter in "bcdgkmnprtv"),
    ("(?<=[aeiouf][flmnt]ic)k", ["", "k"]),  # panicked
    ("(?<=...[ia]c)k", ["k", ""]),
]
_SHORT_SYLLABLE = re.compile("(?:[^aeiouy]*|s?qu)[aeiouy][^aeiouswxy]")
_SILENT_E = re.compile(
    r"""(?x) (?: [cvzsu] | [^aeiourw]l | [^n]g | [aeu]ng | [aeiy]th | [^aeo]at | [^aeo]u[rtl]
    | (?:[^aeiou]|qu) (?: [aiouy][bdfkm] | i[nrl] | ar | ol ) ) \Z"""
)


def _compiled(rules: list[tuple[str, list[str]]]) -> tuple[re.Pattern[str], list[list[str]]]:
    pattern = "|".join(f"({ending})" for ending, _ in rules)
    return re.compile(rf"(?:{pattern})\Z"), [[], *(added for _, added in rules)]


_VERB_RULES, _NOUN_RULES = _compiled(_BEFORE_S), _compiled(_BEFORE_PLURAL + _LATIN)
_STEM_RULES = _compiled(_BEFORE_VOWEL)


def stems_of(word: str, tag: str) -> list[str]:
    """List what a word in lower case may be a regular form of, the likeliest first.

    >>> stems_of("hoping", "VBG"), stems_of("hopping", "VBG"), stems_of("cities", "NNS")
    (['hope'], ['hop', 'hopp', 'hoppe'], ['city', 'citie', 'citi'])
    """
    if (ending := ENDINGS[tag]) == "s":
        found = _replaced(word, *(_VERB_RULES if tag == "VBZ" else _NOUN_RULES))
        return found if len(word) > 2 else []
    stem = word.removesuffix(ending)
    if stem == word or not re.search("[aeiouy]|'$", stem):  # sled, bring
        return []
    if stem.endswith(("'", "-")):
        return [stem[:-1]]
    if stem.endswith("e") and ending != "ing":
        return [stem + "e"]
    if stem.endswith("i") and ending == "ing":
        return [stem]
    if _SHORT_SYLLABLE.fullmatch(stem):  # With no "e", it would have doubled its consonant.
        return [stem + "e"]
    plain = [stem + "e", stem] if _SILENT_E.search(stem) else [stem, stem + "e"]
    return _replaced(stem, *_STEM_RULES) or plain


def _replaced(word: str, pattern: re.Pattern[str], additions: list[list[str]]) -> list[str]:
    match = pattern.search(word, max(1, len(word) - _LONGEST_ENDING))
    return [word[: match.start()] + x for x in additions[match.lastindex or 0]] if match else []


@dataclass(frozen=True)
class Lemmatizer:
    exceptions: dict[str, dict[str, str]]  # by tag, then by word as written or in lower case
    irregular: dict[str, dict[str, str]]  # by regular ending; these also end compounds
    words: Collection[str]  # a large vocabulary, less its regular forms
    choices: dict[str, str]  # for a form whose first stem among the `words` is the wrong one

    def __call__(self, word: str, tag: str) -> str:
        if not (word.isascii() and word.isalnum()) and word not in ("`", "``", "‘"):
            word = word.translate(_STRAIGHT)
        lower, exceptions = word.lower(), self.exceptions.get(tag, {})
        if listed := exceptions.get(word) or (tag not in KEEP_CASE and exceptions.get(lower)):
            return listed
        if tag == "CD" and _THOUSANDS.fullmatch(word):
            return word.replace(",", "")
        if tag == "NN" and word.isupper() and lower not in self.words:  # an acronym
            return word
        lemma = lower
        if tag in ENDINGS and len(word) <= _LONGEST:
            prefix, hyphen, last = lower.rpartition("-")
            lemma = prefix + hyphen + self._uninflected(last, tag)
        if tag not in KEEP_CASE:
            return lemma
        if word == lower:
            return lemma if tag == "ADD" else lemma[:1].upper() + lemma[1:]
        if lemma == lower:
            return word
        if word.isupper():
            return lemma.upper()
        pairs = zip(word, lemma, strict=False)
        return "".join(a if a.lower() == b else b for a, b in pairs) + lemma[len(word) :]

    def _uninflected(self, word: str, tag: str) -> str:
        irregular = self.irregular.get(ENDINGS[tag], {}) if tag != "VBZ" else {}
        if word in irregular:
            return irregular[word]
        stems = stems_of(word, tag)
        cuts = [at for at in range(2, len(word) - 2) if word[at:] in irregular]
        compounds = [word[:at] + irregular[word[at:]] for at in cuts]
        chosen = [stem for stem in stems if stem == self.choices.get(word)]
        for lemma in (*compounds, *chosen, *stems):
            if lemma in self.words or lemma in chosen:
                return lemma
        for at, lemma in zip(cuts, compounds, strict=True):
            is_prefixed = word[:at] in _PREFIXES or (at > 2 and word[:at] in self.words)
            if is_prefixed or not (stems or word in self.words):
                return lemma
        return stems[0] if stems else word
