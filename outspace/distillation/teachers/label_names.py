"""Clean up the label names of a token classifier, and check them against gold data."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from outspace import spans
from outspace.formats.tables.checks import spell_chunks

_SPECIAL_PIECES = {"[PAD]", "[CLS]", "[SEP]", "<pad>", "<s>", "</s>", "PAD"}
_LATER_PIECE = "X"  # beside chunk tags; beside parts of speech it is one of them
_RESPELT = re.compile(r"^(?:([BIESLU])_(.+)|(?![BIESLU]-)(.+)[-_]([BIESLU]))$")  # B_PER or PER-B
_OUTSIDE = ("O", "o")
_FEW_WORDS, _MANY_WORDS = 3, 10  # that show a disagreement to be no accident


def cleaned_names(names: Sequence[str]) -> list[str | None]:
    """Return the label that each of a classifier's outputs stands for, or None for no label.

    >>> cleaned_names(["B-O", "PER", "X", "[PAD]"])
    ['O', 'I-PER', None, None]
    """
    if any(re.fullmatch(r"LABEL_\d+", str(name)) for name in names):
        raise ValueError(
            "the teacher calls its labels LABEL_0 and so on; "
            "name them in that order with teacher_labels (--teacher-labels)"
        )
    real = {name: re.sub("^[BIESLU][-_]O$", "O", str(name)) for name in names}
    real = {name: label for name, label in real.items() if label not in _SPECIAL_PIECES}
    respelt = {name: _RESPELT.sub(r"\1\4-\2\3", label) for name, label in real.items()}
    if "O" in real.values() and spell_chunks(set(respelt.values()) - {_LATER_PIECE}):
        real = respelt
    others = set(real.values()) - {_LATER_PIECE}
    bare = {label for label in others if not spans.is_chunk_tag(label)}
    # In a tag set with single letters, O is just one more of them.
    if bare and "O" in others and all(len(label) > 1 for label in bare):
        real = {name: f"I-{label}" if label in bare else label for name, label in real.items()}
    if spell_chunks(set(real.values()) - {_LATER_PIECE}):
        real.pop(_LATER_PIECE, None)
    return list(map(real.get, names))


class Comparison(NamedTuple):
    """The gold label and the teacher's for each of some words, where both are known."""

    gold: list[Any]
    given: list[Any]

    @classmethod
    def of(cls, gold: Iterable[Any], given: Iterable[Any]) -> Comparison:
        pairs = [pair for pair in zip(gold, given, strict=True) if None not in pair]
        return cls([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    def check_synonyms(self, names: Collection[Any]) -> None:
        """Raise ValueError if the teacher, which has these `names`, renames a gold label.

        Gold data may add a label. It may not have PER for the teacher's PERSON.
        """
        gold, given, theirs = _types(self.gold, self.given, names)
        answers: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
        for ours, answer in zip(gold, given, strict=True):
            if ours is not None and answer is not None:
                answers[ours][answer] += 1
        known, n_words = set(gold), sum(counts.total() for counts in answers.values())
        for ours, counts in answers.items():
            foreign = Counter({answer: n for answer, n in counts.items() if answer not in known})
            # Where the teacher has the gold label too, a few such words are just its errors.
            enough = _MANY_WORDS if ours in theirs else min(_FEW_WORDS, n_words / _MANY_WORDS)
            if foreign.total() >= enough and 2 * foreign.total() > counts.total():
                raise ValueError(
                    f"the gold data has {ours!r} where the teacher has "
                    f"{foreign.most_common(1)[0][0]!r}; give them the same names"
                )

    def check_overlap(self, names: Collection[Any]) -> None:
        """Raise ValueError if most gold labels are not among all the teacher's `names`."""
        gold, theirs = ([x for x in each if x is not None] for each in _types(self.gold, names))
        foreign = [label for label in gold if label not in theirs]
        if 2 * len(foreign) > len(gold):
            some = ", ".join(map(repr, list(dict.fromkeys(theirs))[:5])) or "none"
            raise ValueError(
                f"the gold data has labels such as {foreign[0]!r}, but the teacher gives {some}; "
                "give them the same names"
            )


def _types(*groups: Collection[Any]) -> list[list[Any]]:
    """If all labels are chunk tags, replace each by its type, and O by None."""
    if not all(spans.is_chunk_tag(label) for group in groups for label in group):
        return list(map(list, groups))
    return [[None if x in _OUTSIDE else spans.split(x)[1] for x in group] for group in groups]
