"""What `outspace eval` adds for images: scores of pixels, and the names of classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from statistics import mean
from typing import Any

import numpy as np

from outspace.cli.data import Data
from outspace.metrics import TokenScores
from outspace.options import Options
from outspace.vision import images, masks

_LABEL_BITS = 16  # of a mask


def scores(options: Options, data: Data, predicted: list[list[Any]]) -> dict[str, Any]:
    """Score the masks that `outspace label` would write, leaving out the void pixels."""
    pairs: Counter[Any] = Counter()
    for image, mask, cells in zip(data.inputs, data.labels or (), predicted, strict=True):
        pixels, gold = images.read_pair(image, mask)
        guess = masks.refined(images.class_indices(np.reshape(cells, options.grid or ())), pixels)
        for strip in images.strips(*gold.shape):
            both = gold[strip].astype(np.int64) << _LABEL_BITS | guess[strip]
            codes, counts = np.unique(both[gold[strip] != options.void], return_counts=True)
            for code, count in zip(codes.tolist(), counts.tolist(), strict=True):
                pairs[divmod(code, 1 << _LABEL_BITS)] += count
    found = TokenScores(pairs)
    overlaps = {label: score.iou for label, score in found.per_label.items()}
    return {
        "pixels": found.n_tokens,
        "accuracy": found.accuracy,
        "mean_iou": mean(overlaps.values()),
        "iou": overlaps,
    }


def named(
    report: dict[str, Any], cells: TokenScores, names: Sequence[str]
) -> tuple[dict[str, Any], TokenScores]:
    """Replace class numbers by names. A name that two classes share keeps the number too."""
    uses = Counter(names)
    spelt: Any = [name if uses[name] == 1 else f"{name} ({n})" for n, name in enumerate(names)]

    def keyed(by_number: dict[int, Any]) -> dict[str, Any]:
        return {spelt[number]: value for number, value in by_number.items()}

    report = report | {key: keyed(report[key]) for key in ("labels", "unseen_labels")}
    report["pixels"] = {**report["pixels"], "iou": keyed(report["pixels"]["iou"])}
    report["confusions"] = [
        {**each, "gold": spelt[each["gold"]], "predicted": spelt[each["predicted"]]}
        for each in report["confusions"]
    ]
    pairs = {(spelt[gold], spelt[guess]): n for (gold, guess), n in cells.pairs.items()}
    return report, TokenScores(pairs)
