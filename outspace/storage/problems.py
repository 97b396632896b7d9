"""The model file of a user's own problem: weights under hashed names, and no code."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from outspace import limits
from outspace.options import PROBLEM_OPTIONS, Options, checked_number, for_json
from outspace.prediction.problems import ProblemPredictor
from outspace.search.problems import NamedWeights, ProblemModel
from outspace.storage import archive
from outspace.support.arrays import Arrays, stored


def _described(predictor: ProblemPredictor) -> dict[str, Any]:
    """Return all but the weights, as JSON holds it."""
    model, options = predictor.model, predictor.options
    return {
        "kind": "problem",
        "credit": predictor.credit,
        "options": {name: for_json(getattr(options, name)) for name in PROBLEM_OPTIONS},
        "gate": for_json(model.gate),
        "longest": model.longest,
        "report": dict(model.report),
    }


def info(predictor: ProblemPredictor) -> dict[str, Any]:
    """Describe the model, which takes none of its problem's code."""
    facts = _described(predictor)
    weights = {name: len(part.keys) for name, part in predictor.model.parts.items()}
    return {"training": facts.pop("report"), **facts, "weights": weights}


def dump(predictor: ProblemPredictor) -> bytes:
    arrays: dict[str, Any] = {}
    for name, part in predictor.model.parts.items():
        arrays |= {f"{name}/keys": part.keys, f"{name}/weights": part.values}
    return archive.pack(_described(predictor), arrays)


def predictor_from(document: dict[str, Any], arrays: Arrays) -> ProblemPredictor:
    """Check and assemble what `dump` wrote. Damage may raise any Exception."""
    options = Options.from_file({name: document["options"][name] for name in PROBLEM_OPTIONS})
    if options.method == "cascade" or not isinstance(document["credit"], str):
        raise ValueError("its method is impossible, or its credit is not text")
    names = ["classifier", *["heuristic"] * (options.method == "hc"), "cost"]
    gate = math.inf if document["gate"] == "inf" else document["gate"]
    longest = {"kind": int, "least": 0, "most": limits.MAX_SITES}
    model = ProblemModel(
        {name: _part(arrays, name) for name in names},
        checked_number("the gate", gate, {"kind": float, "least": 0}),
        checked_number("the longest output", document["longest"], longest),
        is_capped=True,
        report=dict(document["report"]),
    )
    return ProblemPredictor(model, options, document["credit"])


def _part(arrays: Arrays, name: str) -> NamedWeights:
    keys = stored(arrays, f"{name}/keys", np.uint32, None)
    values = stored(arrays, f"{name}/weights", np.float32, len(keys))
    if len(np.unique(keys)) < len(keys) or not np.isfinite(values).all():
        raise ValueError(f"the {name} lists a feature twice, or has an infinite weight")
    return NamedWeights(keys, values)
