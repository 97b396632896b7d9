"""What steers or reads the search for entities: agreement, known names and confidence."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import loaders
import report
import timing
from english import coarse_name
from loaders import Sentences
from report import TIMES, Figure
from tasks import Split

import outspace
from outspace import metrics, spans
from outspace.annotation.document import Document
from outspace.pipelines import annotator_of
from outspace.tokenization.segments import Segments

_ROUNDS = 3


def corpora(split: Split) -> dict[str, list[Sentences]]:
    """The corpora that mark where their documents start."""
    is_test = split == "test"
    return {
        "UNER EWT": _documents(f"uner-ewt/en_ewt-ud-{'test' if is_test else 'dev'}.iob2"),
        "SEC filings": _documents(f"sec-filings/FIN{3 if is_test else 5}.txt"),
    }


def _documents(name: str) -> list[Sentences]:
    documents: list[Sentences] = []
    sentences = iter(loaders.entities(name))
    for block in loaders.corpus(f"entities/{name}").read_text("utf-8").strip().split("\n\n"):
        if block.startswith(("# newdoc", "-DOCSTART-")):
            documents.append([])
        if not block.startswith("-DOCSTART-"):
            documents[-1].append(next(sentences))
    return documents


def judged(
    model: Any, documents: list[Sentences]
) -> Iterator[tuple[Document, dict[Any, bool], int]]:
    """Yield each document, whether each name found in it is right, and how many it really has."""
    annotator = annotator_of(outspace.pipeline(model))
    for sentences in documents:
        words = loaders.words(sentences)
        text = " ".join(map(" ".join, words))
        document = annotator.apply(Document(text, Segments.of(words, text)))
        flat, firsts = document.segments.words, accumulate(map(len, words), initial=0)
        gold = {
            coarse_name(flat, first + start, first + end, label)
            for first, labels in zip(firsts, loaders.labels(sentences), strict=False)
            for start, end, label in spans.decode(labels)
        } - {None}
        found = {
            span: name in gold
            for span in document.entities
            for place in [document.tokens_of(span)]
            if (name := coarse_name(flat, place.start, place.stop, span.label))
        }
        yield document, found, len(gold)


def f1(model: Any, documents: list[Sentences]) -> float:
    counts = [(sum(x.values()), len(x) + n_gold) for _, x, n_gold in judged(model, documents)]
    return 200 * sum(right for right, _ in counts) / sum(total for _, total in counts)


def confidences(model: Any, documents: list[Sentences]) -> tuple[list[float], list[bool]]:
    """The confidence of each name that is found, and whether it is right."""
    rated = [(doc.confidence(x), own[x]) for doc, own, _ in judged(model, documents) for x in own]
    return [p for p, _ in rated], [right for _, right in rated]


def agreement(split: Split) -> list[Figure]:
    model = outspace.load("en-ner")
    alone = model.with_search(agreement=0)
    return [
        Figure(
            f"{title}, F1", f1(model, each), "{:.1f}", f"without agreement {f1(alone, each):.1f}"
        )
        for title, each in corpora(split).items()
    ]


def confidence(split: Split) -> list[Figure]:
    model = outspace.load("en-ner")
    errors = {
        x: metrics.calibration_error(*confidences(model, y)) for x, y in corpora(split).items()
    }
    return [Figure(f"{title}, calibration error", x, "{:.3f}") for title, x in errors.items()]


def invented_names(paragraphs: list[str], n_names: int) -> list[str]:
    """Names of up to three of the text's own longer words, so that many words open one."""
    rng = random.Random(0)
    words = sorted({x for each in paragraphs for x in each.split() if x.isalpha() and len(x) > 3})
    names = {word.capitalize() for word in rng.sample(words, len(words) // 20)}
    while len(names) < n_names:
        names.add(" ".join(rng.choices(words, k=rng.choice((2, 3)))))
    return sorted(names)


def cost(split: Split) -> list[Figure]:
    """Only the entities are read, so no other model's time hides these costs."""
    paragraphs = loaders.paragraphs(2_000 if split == "quick" else 200_000)
    names, model = {"NAME": invented_names(paragraphs, 100_000)}, outspace.load("en-ner")
    long_texts = ["\n\n".join(paragraphs[at : at + 50]) for at in range(0, len(paragraphs), 50)]

    def reading(chained: Any, texts: list[str]) -> timing.Pass:
        return lambda: timing.seconds(lambda: [chained.annotate(x).entities for x in texts])

    plain, alone = outspace.pipeline(model), outspace.pipeline(model.with_search(agreement=0))
    passes = {
        "plain": reading(plain, paragraphs),
        "alone": reading(alone, paragraphs),
        "names": reading(outspace.pipeline(model, names=names), paragraphs),
        "long": reading(plain, long_texts),
        "long, alone": reading(alone, long_texts),
        "load": lambda: timing.seconds(lambda: outspace.pipeline(model, names=names)),
    }
    times = timing.interleaved(passes, _ROUNDS)
    return [
        Figure("Time with 100,000 names, against none", times["names"] / times["plain"], TIMES),
        Figure("Seconds to load them", times["load"]),
        Figure("Time with agreement, in paragraphs", times["plain"] / times["alone"], TIMES),
        Figure("The same, in texts of 50", times["long"] / times["long, alone"], TIMES),
    ]


if __name__ == "__main__":
    report.main(__doc__, [agreement, confidence, cost], jobs=1)
