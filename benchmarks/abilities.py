"""N-best lists, confidence, partial labels, further training and functions of whole outputs."""

from __future__ import annotations

import math
import random
from typing import Any

import numpy as np
import report
import runs
from report import GAIN, Figure
from runs import Run
from tasks import TASKS, Labels, Split

import outspace
from outspace import metrics, spans


def _wholly_right(gold: Labels, predicted: Labels) -> float:
    return 100 * float(np.mean([a == b for a, b in zip(gold, predicted, strict=True)]))


def _labels(tagged: list[Any]) -> list[list[str]]:
    return [[token[-1] for token in sentence] for sentence in tagged]


def nbest(split: Split) -> list[Figure]:
    run = Run("EWT", split)
    tagger = run.load()
    lists = [_labels([tagged for tagged, _ in tagger.nbest(words, 10)]) for words in run.inputs]
    first = _wholly_right(run.gold, [outputs[0] for outputs in lists])
    best = 100 * float(np.mean([g in outputs for g, outputs in zip(run.gold, lists, strict=True)]))
    name = "EWT XPOS, wholly right sentences: the best of 10 over the first"
    return [Figure(name, best - first, GAIN, note=f"{first:.2f} to {best:.2f}")]


def confidence(split: Split) -> list[Figure]:
    run = Run("EWT", split)
    tagged = run.load().tag_sents(run.inputs, return_conf=True)
    _, labels, confidences = zip(*(token for sentence in tagged for token in sentence), strict=True)
    right = np.array(labels) == np.concatenate(run.gold)
    doubtful = np.argsort(confidences, kind="stable")[: len(right) // 10]
    share = 100 * float((~right[doubtful]).sum() / (~right).sum())
    error = metrics.calibration_error(confidences, right)
    return [
        Figure("EWT XPOS, expected calibration error", error, "{:.4f}"),
        Figure("EWT XPOS, share of the errors in the least confident 10%", share),
    ]


def span_confidence(split: Split) -> list[Figure]:
    run = Run("Chunk", split)
    chunker, rated = run.load(), []
    for tokens, gold in zip(run.inputs, map(spans.decode, run.gold), strict=True):
        rated += [(sure, span in gold) for span, sure in chunker.spans(tokens, return_conf=True)]
    error = metrics.calibration_error(*zip(*rated, strict=True))
    return [Figure("CoNLL-2000, expected calibration error of spans", error, "{:.4f}")]


def partial(split: Split) -> list[Figure]:
    run, rng = Run("Chunk", split), random.Random(0)
    inputs, outputs = run.training_data
    hidden = [[None if rng.random() < 0.5 else label for label in labels] for labels in outputs]
    half = run.score(_labels(TASKS["Chunk"].fit((inputs, hidden), {}).tag_sents(run.inputs)))
    full = runs.score(run)
    name = "CoNLL-2000 F1, lost by hiding half the training labels"
    return [Figure(name, full - half, note=f"{full:.2f} to {half:.2f}")]


def adaptation(split: Split) -> list[Figure]:
    run = Run("POS", split)
    inputs, outputs = (column[:200] for column in run.training_data)
    few = [list(zip(*pair, strict=True)) for pair in zip(inputs, outputs, strict=True)]
    adapted, bundled, alone = (
        run.score(_labels(tagger.tag_sents(run.inputs)))
        for tagger in (
            outspace.load("en-pos").train(few, resume=True),
            outspace.load("en-pos"),
            outspace.Tagger().train(few),
        )
    )
    name = "WSJ sample, `en-pos` adapted on the first 200 sentences"
    note = f"`en-pos` itself {bundled:.2f}, the 200 alone {alone:.2f}"
    return [Figure(name, adapted, note=note)]


def primary_stresses(letters: Any, labels: list[str]) -> dict[str, float]:
    """Nearly every word has exactly one, and a chain cannot count them."""
    return {("none", "one", "several")[min(labels.count("1"), 2)]: 1}


def output_feature(split: Split) -> list[Figure]:
    run = Run("Stress n-grams", split)

    def measure(**options: Any) -> tuple[float, str]:
        predicted = TASKS[run.task].fit(run.training_data, options).predict(run.inputs)
        share = 100 * np.mean([labels.count("1") == 1 for labels in predicted])
        return _wholly_right(run.gold, predicted), f"{share:.1f}% have one primary stress"

    chain, chain_note = measure(method="cascade")
    plain, plain_note = measure(gate=math.inf)
    counted, note = measure(gate=math.inf, output_features={"stresses": primary_stresses})
    name = "NETtalk stress, wholly right words"
    return [
        Figure(f"{name}, a cascade of chains", chain, note=chain_note),
        Figure(f"{name}, search", plain, note=plain_note),
        Figure(f"{name}, search that counts stresses", counted, note=note),
    ]


if __name__ == "__main__":
    items = [nbest, confidence, span_confidence, partial, adaptation, output_feature]
    report.main(__doc__, items)
