"""The scores of the CoNLL 2018 shared task, for words that may be split unlike the gold ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from outspace.formats.treebank import ROOT, GoldSentence
from outspace.metrics import Score
from outspace.tokenization.english.characters import plain_spaces

# fmt: off
_CONTENT_RELATIONS = frozenset({
    "acl", "advcl", "advmod", "amod", "appos", "ccomp", "compound", "conj", "csubj", "dep",
    "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "nmod",
    "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "reparandum", "root", "vocative",
    "xcomp",
})
_FUNCTION_RELATIONS = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_UNIVERSAL_FEATURES = frozenset({
    "Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender",
    "Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex",
    "Tense", "VerbForm", "Voice",
})
# fmt: on
_NO_HEAD = -2


class _Word(NamedTuple):
    start: int  # of its written token, among the characters that are not spaces
    end: int
    is_part: bool  # of a multiword token
    form: str  # in lower case; only a part keeps its spaces
    lemma: str
    upos: str
    xpos: str
    feats: frozenset[str]  # the universal ones
    head: int  # among all the words, or ROOT
    relation: str  # without its subtype


class _Analysis:
    """The words of a whole text, and the spans of its tokens and sentences."""

    def __init__(self, sentences: Sequence[GoldSentence]) -> None:
        self.words: list[_Word] = []
        self.tokens: set[tuple[int, int]] = set()
        self.sentences: set[tuple[int, int]] = set()
        forms, end = [], 0
        for each in sentences:
            first_word, first_character = len(self.words), end
            for token in each.tokens:
                forms.append("".join(plain_spaces(token.form).split()))
                start, end = end, end + len(forms[-1])
                self.tokens.add((start, end))
                span = start, end, token.stop - token.first > 1 and start < end
                for at in range(token.first, token.stop):
                    self.words.append(_word(each, at, span, first_word))
            self.sentences.add((first_character, end))
        self.characters = "".join(forms)
        self.function_words = defaultdict(list)
        for at, word in enumerate(self.words):
            if word.relation in _FUNCTION_RELATIONS:
                self.function_words[word.head].append(at)


def _word(sentence: GoldSentence, at: int, span: tuple[int, int, bool], first_word: int) -> _Word:
    features = (sentence.feats[at] or "_").split("|")
    form = sentence.forms[at]
    head = _NO_HEAD if sentence.heads is None else sentence.heads[at]
    return _Word(
        *span,
        form=(form if span[2] else "".join(form.split())).lower(),
        lemma=sentence.lemmas[at] or "_",
        upos=sentence.upos[at] or "_",
        xpos=sentence.xpos[at] or "_",
        feats=frozenset(each for each in features if each.split("=")[0] in _UNIVERSAL_FEATURES),
        head=head if head < 0 else first_word + head,
        relation=(sentence.deprels[at] or "_").split(":")[0],
    )


def treebank_scores(
    gold_sentences: Sequence[GoldSentence], predicted_sentences: Sequence[GoldSentence]
) -> dict[str, Score]:
    """Return each score by its usual name, from Tokens to BLEX.

    Raises ValueError unless both sides spell the same text, apart from spaces.
    """
    gold, predicted = _Analysis(gold_sentences), _Analysis(predicted_sentences)
    _check_same_text(gold.characters, predicted.characters)
    gold_of = {other: at for at, other in _aligned(gold.words, predicted.words)}
    pairs = [(at, other) for other, at in gold_of.items()]
    gold_of[ROOT] = ROOT

    def same(*fields: str) -> Callable[[int, int], bool]:
        return lambda g, p: all(
            getattr(gold.words[g], field) == getattr(predicted.words[p], field) for field in fields
        )

    def same_lemma(g: int, p: int) -> bool:
        return gold.words[g].lemma in ("_", predicted.words[p].lemma)

    def same_head(g: int, p: int) -> bool:
        return gold_of.get(predicted.words[p].head) == gold.words[g].head

    def same_function_words(g: int, p: int) -> bool:
        mine, theirs = gold.function_words[g], predicted.function_words[p]
        return mine == [gold_of.get(at) for at in theirs] and all(
            map(same("relation", "upos", "feats"), mine, theirs)
        )

    def score(*tests: Callable[[int, int], bool], content_only: bool = False) -> Score:
        def counts(word: _Word) -> bool:
            return not content_only or word.relation in _CONTENT_RELATIONS

        correct = sum(counts(gold.words[g]) and all(test(g, p) for test in tests) for g, p in pairs)
        return Score(sum(map(counts, gold.words)), sum(map(counts, predicted.words)), correct)

    arc = same_head, same("relation")
    return {
        "Tokens": _span_score(gold.tokens, predicted.tokens),
        "Sentences": _span_score(gold.sentences, predicted.sentences),
        "Words": score(),
        "UPOS": score(same("upos")),
        "XPOS": score(same("xpos")),
        "UFeats": score(same("feats")),
        "AllTags": score(same("upos", "xpos", "feats")),
        "Lemmas": score(same_lemma),
        "UAS": score(same_head),
        "LAS": score(*arc),
        "CLAS": score(*arc, content_only=True),
        "MLAS": score(*arc, same("upos", "feats"), same_function_words, content_only=True),
        "BLEX": score(*arc, same_lemma, content_only=True),
    }


def _span_score(gold: set[tuple[int, int]], predicted: set[tuple[int, int]]) -> Score:
    return Score(len(gold), len(predicted), len(gold & predicted))


def _check_same_text(gold: str, predicted: str) -> None:
    if gold != predicted:
        at = next(at for at in count() if gold[at : at + 1] != predicted[at : at + 1])
        raise ValueError(
            f"the texts differ: the gold one has {gold[at : at + 20]!r} "
            f"where the predicted one has {predicted[at : at + 20]!r}"
        )


def _aligned(gold: Sequence[_Word], predicted: Sequence[_Word]) -> Iterator[tuple[int, int]]:
    """Pair words that have the same span, or the same form within overlapping multiword tokens."""
    g = p = 0
    while g < len(gold) and p < len(predicted):
        mine, theirs = gold[g], predicted[p]
        if mine.is_part or theirs.is_part:
            # A plain word that starts before the multiword token takes no part.
            g += not mine.is_part and mine.start < theirs.start
            p += not theirs.is_part and theirs.start < mine.start
            g_stop, p_stop = _region_end(
                gold, predicted, g, p, (mine if mine.is_part else theirs).end
            )
            forms = [w.form for w in gold[g:g_stop]], [w.form for w in predicted[p:p_stop]]
            yield from ((g + i, p + j) for i, j in _common_subsequence(*forms))
            g, p = g_stop, p_stop
        elif (mine.start, mine.end) == (theirs.start, theirs.end):
            yield g, p
            g, p = g + 1, p + 1
        elif mine.start <= theirs.start:
            g += 1
        else:
            p += 1


def _region_end(
    gold: Sequence[_Word], predicted: Sequence[_Word], g: int, p: int, end: int
) -> tuple[int, int]:
    """Pass the words up to the character `end`, which each multiword token on the way extends."""

    def is_inside(words: Sequence[_Word], at: int) -> bool:
        if at == len(words):
            return False
        return words[at].start < end if words[at].is_part else words[at].end <= end

    while is_inside(gold, g) or is_inside(predicted, p):
        if p == len(predicted) or (g < len(gold) and gold[g].start <= predicted[p].start):
            word, g = gold[g], g + 1
        else:
            word, p = predicted[p], p + 1
        end = max(end, word.end) if word.is_part else end
    return g, p


def _common_subsequence(first: list[str], second: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the indices of a longest one. In a tie, an item of `first` is the one passed over."""
    longest = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]  # of the two suffixes
    for i in reversed(range(len(first))):
        for j in reversed(range(len(second))):
            match = longest[i + 1][j + 1] + 1 if first[i] == second[j] else 0
            longest[i][j] = max(match, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while longest[i][j]:
        if first[i] == second[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i + 1][j] == longest[i][j]:
            i += 1
        else:
            j += 1
