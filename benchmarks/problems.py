"""Two problems written as an outspace.Problem: word order, and sets of labels."""

from __future__ import annotations

import gzip
import time
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any
from xml.etree import ElementTree

import loaders
import numpy as np
import report
from report import Figure
from tasks import Split

import outspace

_SHORTEST, _LONGEST = 4, 8  # words in a sentence
_STRENGTHS = (0.01, 0.1, 1, 10, 100)  # the values of C that scikit-learn may choose among


def _how_to(page: str) -> SimpleNamespace:
    """Run a page's first block of code, so that the figures are of what it shows."""
    text, names = (report.DOCS / page).read_text(encoding="utf-8"), dict[str, Any]()
    exec(text.split("```python")[1].split("```")[0], names)
    return SimpleNamespace(**names)


def word_order(split: Split) -> list[Figure]:
    """Measure the share of words that are in their place."""
    page, step = _how_to("word-order.md"), 100 if split == "quick" else 1
    train, test = (
        page.shuffled([x for x in loaders.ewt(part) if _SHORTEST <= len(x) <= _LONGEST][::step])
        for part in ("train", "test" if split == "test" else "dev")
    )
    n_words, figures = sum(map(len, test[1])) / len(test[1]), []
    for name, method in (("Default options", "search"), ("HC-Search", "hc")):
        start = time.process_time()
        model = outspace.StructuredPredictor(page.WordOrder(), method=method).fit(*train)
        note = f"{time.process_time() - start:.0f} s to train"
        greedy, alone, beam = (
            100 * (1 + model.with_search(search=search).score(*test) / n_words)
            for search in ("greedy", "none", "beam")
        )
        figures.append(Figure(name, greedy, note=note, peers={"Beam": beam, "Classifier": alone}))
    return figures


def arff(name: str, part: str) -> tuple[Any, Any]:
    """Return the [N, D] features and [N, K] labels of one of Mulan's files."""
    folder = loaders.corpus(f"multilabel/{name}")
    n_labels = len(ElementTree.parse(folder / f"{name}.xml").getroot())
    with gzip.open(folder / f"{name}-{part}.arff.gz", "rt", encoding="utf-8") as file:
        header, body = file.read().split("@data")
    lines = body.strip().splitlines()
    table = np.zeros((len(lines), header.count("@attribute")))
    for row, line in zip(table, lines, strict=True):
        if line.startswith("{"):
            for index, value in map(str.split, filter(None, line.strip("{} ").split(","))):
                row[int(index)] = float(value)
        else:
            row[:] = line.split(",")
    return table[:, :-n_labels], table[:, -n_labels:].astype(int)


def label_data(name: str, split: Split) -> tuple[Any, Any, Any, Any]:
    """Return X and Y to learn from, and to score. Real-valued features are standardized."""
    X, Y = arff(name, "train")
    if split == "test":
        X_test, Y_test = arff(name, "test")
    else:
        held = np.arange(len(X)) % 5 == 0
        X, Y, X_test, Y_test = X[~held], Y[~held], X[held], Y[held]
    order = np.random.default_rng(0).permutation(len(X))[: 40 if split == "quick" else None]
    X, Y = X[order], Y[order]  # Some files are sorted by label.
    if not np.isin(X, (0, 1)).all():
        X, X_test = ((each - X.mean(axis=0)) / X.std(axis=0) for each in (X, X_test))
    rare_first = np.argsort(Y.sum(axis=0), kind="stable")
    return X, Y[:, rare_first], X_test, Y_test[:, rare_first]


def example_f1(predicted: Any, gold: Any) -> float:
    from sklearn.metrics import f1_score

    return 100 * f1_score(gold, np.array(predicted, int), average="samples", zero_division=1)


def peer_f1(wrap: Callable[[Any], Any], X: Any, Y: Any, X_test: Any, Y_test: Any) -> float:
    """Score logistic regression in a wrapper, with the C that a held-out fifth likes best."""
    from scipy.sparse import csr_matrix
    from sklearn.linear_model import LogisticRegression

    def f1(strength: float, X: Any, Y: Any, X_test: Any, Y_test: Any) -> float:
        seen = np.flatnonzero(Y.any(axis=0))[::-1]  # A chain does best with common labels first.
        model = wrap(LogisticRegression(C=strength, solver="liblinear", random_state=0))
        predicted = np.zeros_like(Y_test)
        predicted[:, seen] = model.fit(csr_matrix(X), Y[:, seen]).predict(csr_matrix(X_test))
        return example_f1(predicted, Y_test)

    n = len(X) // 5
    best = max(_STRENGTHS, key=lambda strength: f1(strength, X[n:], Y[n:], X[:n], Y[:n]))
    return f1(best, X, Y, X_test, Y_test)


def as_dicts(X: Any) -> list[dict[str, float]]:
    return [{str(i): value for i, value in enumerate(row) if value} for row in X.tolist()]


def label_sets(
    split: Split, names: Sequence[str] = ("emotions", "scene", "medical", "enron")
) -> list[Figure]:
    """Measure example F1."""
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import ClassifierChain

    figures = []
    for name in names:
        X, Y, X_test, Y_test = data = label_data(name, split)
        problem = _how_to("label-sets.md").LabelSet([f"L{n}" for n in range(Y.shape[1])])
        start = time.process_time()
        model = outspace.StructuredPredictor(problem).fit(as_dicts(X), Y)
        note = f"{time.process_time() - start:.0f} s to train"
        ours, alone = (
            example_f1(model.with_search(search=search).predict(as_dicts(X_test)), Y_test)
            for search in ("greedy", "none")
        )
        peers = {
            "Classifier": alone,
            "One against the rest": peer_f1(OneVsRestClassifier, *data),
            "Classifier chain": peer_f1(ClassifierChain, *data),
        }
        figures.append(Figure(name, ours, note=note, peers=peers))
    return figures


if __name__ == "__main__":
    report.main(__doc__, [word_order, label_sets], jobs=1)
