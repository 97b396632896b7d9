"""Learn lemmas from a treebank: the rule from each form to its lemma, and when to use it."""

from __future__ import annotations

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace._core.lexical import Chooser, LemmaFinder, lemma_key, pair_key, table_keys
from outspace._core.scoring import has_long_number
from outspace.components.lemmatizer import LONGEST_WORD, TAGS, Edit, LearnedLemmatizer
from outspace.formats.treebank import GoldSentence, columns_of
from outspace.training.choices import N_FOLDS, known_words, train_choices

KEEP, DROP = "\t", "\n"  # In a pattern: any letter, which the edit keeps or drops.
_NO_EDIT = ("", "")
_CASES = (str.lower, str, str.capitalize)  # in the core's order
_SHORT_CUT = 4  # letters
_ENDING = 3  # letters


class Word(NamedTuple):
    form: str  # decomposed, so that accents and the parts of a Korean syllable are letters
    upos: str | None
    feats: str | None
    xpos: str | None


class Rule(NamedTuple):
    case: int
    prefix: Edit
    suffix: Edit


def rule_of(form: str, lemma: str) -> Rule:
    r"""Return the change of case, and the edits on each side of the stem, that give the lemma.

    >>> rule_of("Gesungen", "singen")
    Rule(case=0, prefix=('ge\tu', '\ti'), suffix=('', ''))
    """
    if lemma == lemma.lower():
        case = 0
    else:
        case = 2 if lemma == lemma.capitalize() and form != form.capitalize() else 1
    form = _CASES[case](form)
    if form == lemma:
        return Rule(case, _NO_EDIT, _NO_EDIT)
    matcher = SequenceMatcher(None, form, lemma, autojunk=False)
    blocks = matcher.get_matching_blocks()[:-1]
    old, new = [letter.lower()[0] for letter in form], list(lemma)
    for a, b, size in blocks:
        old[a : a + size] = new[b : b + size] = [KEEP] * size
    a, b, size = next((each for each in blocks if each.size > 1), (*blocks, (0, 0, 0))[0])
    prefix = "".join(old[:a]), "".join(new[:b])
    return Rule(case, prefix, ("".join(old[a + size :]), "".join(new[b + size :])))


def train_lemmatizer(sentences: Sequence[GoldSentence]) -> LearnedLemmatizer:
    """Learn the lemma of a form with its tags. Raises ValueError if no word has a lemma."""
    lemmas = _lemma_counts(sentences)
    if not lemmas:
        raise ValueError("no word of the treebank has a lemma")
    reads = [name for name in TAGS if name in columns_of(sentences)]
    rules = _Rules((word.form, lemma) for word, counts in lemmas.items() for lemma in counts)
    arrays = _train_ranking(lemmas, rules)
    table: dict[int, tuple[int, int, int]] = {}

    def lemmatizer() -> LearnedLemmatizer:
        keys = np.array(sorted(table), np.uint32)
        found = np.array([table[key] for key in sorted(table)], np.int32).reshape(-1, 3)
        edits = list(rules.prefixes), list(rules.suffixes)
        tables = {**arrays, "table_keys": keys, "table_rules": found}
        return LearnedLemmatizer(reads, *edits, tables)

    # The table gets each repeated form, and then only what would be wrong without it. A word in
    # capitals may use the entry of one in lower case, so the last level is checked twice.
    for level in (0, 1, 2, 2):
        groups: dict[int, list[tuple[Word, str]]] = defaultdict(list)
        guesses = lemmatizer().lemmas(*zip(*lemmas, strict=True))
        for word, guess in zip(lemmas, guesses, strict=True):
            groups[table_keys(*word)[level]].append((word, _decomposed(guess)))
        for key, group in groups.items():
            form = group[0][0].form  # Another form is in the group only if two hashes collide.
            counts = sum((lemmas[word] for word, _ in group if word.form == form), Counter[str]())
            lemma = _most_common(counts)
            if (level == 0 and counts.total() > 1) or any(guess != lemma for _, guess in group):
                table[key] = rules.numbers(form, lemma)
    return lemmatizer()


class _Rules:
    """Numbers the edits of (form, lemma) pairs. Those that may serve new words come first."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._rules = {pair: rule_of(*pair) for pair in dict.fromkeys(pairs)}
        self.prefixes = self._shared(rule.prefix for rule in self._rules.values())
        self.suffixes = self._shared(rule.suffix for rule in self._rules.values())
        self.n_shared = len(self.prefixes), len(self.suffixes)

    def numbers(self, form: str, lemma: str) -> tuple[int, int, int]:
        case, prefix, suffix = self._rules[form, lemma]
        return case, self._number(prefix, self.prefixes), self._number(suffix, self.suffixes)

    @staticmethod
    def _shared(edits: Iterable[Edit]) -> dict[Edit, int]:
        shared = [
            (old, new)
            for (old, new), count in Counter(edits).items()
            if count > 1 or len(old) - old.count(KEEP) <= _SHORT_CUT
        ]
        return {edit: number for number, edit in enumerate(dict.fromkeys([_NO_EDIT, *shared]))}

    @staticmethod
    def _number(edit: Edit, numbers: dict[Edit, int]) -> int:
        if edit not in numbers:  # It serves one word, whose letters it must not spell out.
            edit = re.sub(f"[^{KEEP}]", DROP, edit[0]), edit[1]
        return numbers.setdefault(edit, len(numbers))


def _train_ranking(lemmas: dict[Word, Counter[str]], rules: _Rules) -> dict[str, NDArray[Any]]:
    """Learn to choose among the shared edits, as for words that the table lacks."""
    # All spellings of a form share a fold, so that its lemma is known only through other forms.
    forms = dict.fromkeys(word.form.lower() for word in lemmas)
    fold_of = {form: number % N_FOLDS for number, form in enumerate(forms)}
    counts: dict[int, list[int]] = defaultdict(lambda: [0] * N_FOLDS)
    for word, seen in lemmas.items():
        for lemma, count in seen.items():
            pairs = [pair_key(lemma[at : at + 2]) for at in range(len(lemma) - 1)]
            for key in {lemma_key(lemma, word.upos), lemma_key(lemma, None), *pairs}:
                counts[key][fold_of[word.form.lower()]] += count
    known, vocabulary = known_words(counts)

    gold = [rules.numbers(word.form, _most_common(seen)) for word, seen in lemmas.items()]
    words = [*lemmas, *_mistagged(list(lemmas))]
    folds = [fold_of[word.form.lower()] for word in words]
    no_table = np.empty(0, np.uint32), np.empty((0, 3), np.int32)

    def follow(choosers: list[Chooser]) -> None:
        case, prefix, suffix = choosers
        edits = list(rules.prefixes), list(rules.suffixes)
        finder = LemmaFinder(*edits, case, prefix, suffix, vocabulary, *no_table)
        finder.follow([*words], np.array(gold * 2, np.int32), folds)

    sizes = {"case": len(_CASES), "prefix": rules.n_shared[0], "suffix": rules.n_shared[1]}
    return {"lemmas": known, **train_choices(sizes, follow)}


def _mistagged(words: list[Word]) -> list[Word]:
    """Give each word the tags of one with the same ending, as a tagger often will."""
    looks = [(word.form[0].isupper(), word.form[-_ENDING:]) for word in words]
    alike = defaultdict(list)
    for word, look in zip(words, looks, strict=True):
        alike[look].append(word)
    choose = random.Random(0).choice
    others = [choose(alike[look]) for look in looks]
    return [other._replace(form=word.form) for word, other in zip(words, others, strict=True)]


def _lemma_counts(sentences: Sequence[GoldSentence]) -> dict[Word, Counter[str]]:
    seen = Counter(
        row
        for each in sentences
        for row in zip(each.forms, each.lemmas, each.upos, each.feats, each.xpos, strict=True)
    )
    lemmas: dict[Word, Counter[str]] = defaultdict(Counter)
    for (form, lemma, upos, feats, xpos), count in seen.items():
        if lemma is not None and not (has_long_number(form) or has_long_number(lemma)):
            word = Word(_decomposed(form), upos, None if feats == "_" else feats, xpos)
            if max(len(word.form), len(lemma := _decomposed(lemma))) < LONGEST_WORD:
                lemmas[word][lemma] += count
    return lemmas


def _most_common(counts: Counter[str]) -> str:
    return counts.most_common(1)[0][0]


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)
