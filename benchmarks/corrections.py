"""Add an entity type to `en-ner` from 100 corrected sentences, and score the other types."""

from __future__ import annotations

import warnings
from typing import Any

import loaders
import report
from english import _names_f1
from loaders import Sentences
from report import GAIN, Figure
from tasks import Split

import outspace
from outspace import metrics, spans

# A domain of CrossNER, and a type there that is none of the 18.
NEW_TYPES = {"ai": "algorithm", "music": "musicgenre", "science": "astronomicalobject"}
N_SENTENCES = 100
# CrossNER's names for some of the 18.
_OLD_TYPES = {
    "PERSON": "person researcher scientist musicalartist",
    "ORG": "organisation university band",
    "GPE": "country",
    "WORK_OF_ART": "album song award",
    "EVENT": "event conference",
}
_RENAMED = {name: old for old, names in _OLD_TYPES.items() for name in names.split()}


def _of_type(kind: str, sentence: list[Any]) -> list[spans.Span]:
    return [span for span in spans.decode(label for _, label in sentence) if span.label == kind]


def corrected(model: Any, kind: str, data: Sentences) -> Sentences:
    """The gold spans of the new type and of old ones, and the model's own where there is room."""
    sentences = []
    for words, sentence in zip(loaders.words(data), data, strict=True):
        gold = spans.decode(label for _, label in sentence)
        new = [x._replace(label=_RENAMED[x.label]) for x in gold if x.label in _RENAMED]
        new += _of_type(kind, sentence)
        kept = [x for x in model.spans(words) if all(x.end <= a or b <= x.start for a, b, _ in new)]
        labels = spans.encode(sorted(new + kept), len(words), spans.Scheme())
        sentences.append(list(zip(words, labels, strict=True)))
    return sentences


def _f1(wanted: list[list[Any]], found: list[list[Any]]) -> float:
    pairs = zip(map(set, wanted), map(set, found), strict=True)
    return 100 * metrics.span_scores(pairs).overall.f1


def new_type(split: Split, name: str = "en-ner") -> list[Figure]:
    part, before = "test" if split == "test" else "dev", outspace.load(name)
    uner = loaders.entities(f"uner-ewt/en_ewt-ud-{part}.iob2")
    old = list(map(before.spans, loaders.words(uner)))
    figures = []
    for domain, kind in NEW_TYPES.items():
        train, test = (loaders.entities(f"crossner/{domain}/{x}.txt") for x in ("train", part))
        sentences = corrected(before, kind, train[:N_SENTENCES])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*were not learned")
            after = outspace.load(name).train(sentences, resume=True)
        found = [
            [x for x in after.spans(words) if x.label == kind] for words in loaders.words(test)
        ]
        new = [[x for x in after.spans(words) if x.label != kind] for words in loaders.words(uner)]
        n_spans = sum(len(_of_type(kind, each)) for each in sentences)
        learned = _f1([_of_type(kind, each) for each in test], found)
        first, second = _names_f1(uner, old), _names_f1(uner, new)
        figures += [
            Figure(f"{kind}: F1 on CrossNER", learned, "{:.1f}", f"from {n_spans} spans"),
            Figure(f"{kind}: change on UNER", second - first, GAIN, f"{first:.2f} to {second:.2f}"),
            Figure(f"{kind}: all 18 types against `en-ner`'s own", _f1(old, new), "{:.1f}"),
        ]
    return figures


if __name__ == "__main__":
    report.main(__doc__, [new_type], jobs=1)
