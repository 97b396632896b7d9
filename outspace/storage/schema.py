"""A Predictor as the contents of a model file, and back. docs/model-format.md describes them."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import IO, Any

import numpy as np

from outspace._core.scoring import KeyIndex, Weights
from outspace.errors import ModelError
from outspace.features import templates
from outspace.features.functions import FunctionEncoder
from outspace.features.numeric import stored
from outspace.features.presets import PRESETS
from outspace.features.sites import Arrays, Encoder
from outspace.features.text import TextEncoder
from outspace.options import DEFAULTS, Options
from outspace.prediction.predictor import Predictor
from outspace.search.cliques import Clique, possible_cliques, reach
from outspace.search.labels import ChunkCoding, PlainCoding, coding_from_state
from outspace.search.model import Model, Part
from outspace.storage import archive

FUNCTIONS = ("features", "output_features", "penalties")  # which a file can only name
_ENCODERS = {"text": "TextEncoder", "vectors": "VectorEncoder", "grids": "GridEncoder"}
_SHAPES = {"tagger": "chain", "chunker": "chain", "sequence": "chain", "grid": "grid"}
_TEXTUAL = ("tagger", "chunker")
_PARTS = {  # of each method, apart from filters
    "search": ("classifier", "cost"),
    "hc": ("classifier", "heuristic", "cost"),
    "cascade": ("cost",),
}


def dump(kind: str, predictor: Predictor) -> bytes:
    """`kind` names the front end."""
    model, encoder = predictor.model, predictor.encoder
    inner = encoder.inner if isinstance(encoder, FunctionEncoder) else encoder
    settings, encoder_arrays = inner.state()
    arrays: dict[str, Any] = {"feature_keys": model.features.keys()}
    arrays["word_keys"] = predictor.vocabulary
    arrays |= {f"encoder/{name}": array for name, array in encoder_arrays.items()}
    for name, part in model.parts.items():
        arrays[f"{name}/context_keys"] = part.linear.contexts.keys()
        for table, rows in zip(("site", "context"), part.rows(), strict=True):
            arrays[f"{name}/{table}_counts"] = rows.counts
            arrays[f"{name}/{table}_labels"] = rows.labels
            arrays[f"{name}/{table}_steps"] = np.rint(rows.values / part.step).astype(np.int16)
    document = {
        "kind": kind,
        "credit": predictor.credit,
        "options": plain_options(predictor),
        "needs": _needs(predictor.options),
        "labels": predictor.coding.state(),
        "encoder": next(key for key, name in _ENCODERS.items() if name == type(inner).__name__),
        "encoder_settings": settings,
        "parts": {n: {"step": p.step, "cliques": p.cliques} for n, p in model.parts.items()},
        "margin": model.margin,
        "alphas": model.alphas,
        "gate": _spelt(model.gate),
        "temperature": model.temperature,
        "span_power": model.span_power,
        "output_weights": dict(sorted(model.output_weights.items())),
        "report": model.report,
    }
    return archive.pack(document, arrays)


def parse(file: IO[bytes], functions: Mapping[str, Any]) -> tuple[str, Predictor]:
    """The inverse of `dump`, given the functions that it could not store. Raises ModelError."""
    try:
        document, arrays = archive.unpack(file)
        predictor = _predictor(document, arrays)
        needs = {option: list(map(str, names)) for option, names in document["needs"].items()}
    except ModelError:
        raise
    except MemoryError:
        raise ModelError("it does not fit in memory") from None
    except Exception as error:  # Neither zipfile nor json lists what damage makes it raise.
        raise ModelError(f"it is damaged or not an outspace model ({error!s:.200})") from None
    return document["kind"], _with_functions(predictor, needs, functions)


def plain_options(predictor: Predictor) -> dict[str, Any]:
    """The options as JSON: no functions, no paths, and nothing that the encoder stores."""
    options = {name: _spelt(getattr(predictor.options, name)) for name in DEFAULTS}
    for name in ("output_features", "penalties", "gazetteers", "clusters"):
        del options[name]
    if callable(options["loss"]):
        options["loss"] = "function"
    features = options["features"]
    if callable(features):
        options["features"] = None
    elif isinstance(features, str | os.PathLike) and features not in PRESETS:
        options["features"] = _own_templates(predictor.encoder.state()[0])
    return options


def _own_templates(settings: dict[str, Any]) -> list[str]:
    """The user's, without those that the encoder adds for the columns of its two lexicons."""
    columns = settings["columns"]
    return [
        template.text
        for template in templates.parse(settings["templates"], columns + 2)
        if all(part.column < columns for part in template.parts)
    ]


def _spelt(value: Any) -> Any:
    return "inf" if isinstance(value, float) and value == math.inf else value


def _needs(options: Options) -> dict[str, list[str]]:
    needs = {name: sorted(getattr(options, name) or ()) for name in FUNCTIONS[1:]}
    needs["features"] = ["features"] if callable(options.features) else []
    return {option: names for option, names in needs.items() if names}


def _with_functions(
    predictor: Predictor, needs: Mapping[str, list[str]], given: Mapping[str, Any]
) -> Predictor:
    for option in FUNCTIONS[:2]:
        if option in given and option not in needs:
            raise ModelError(f"it was not trained with a function for {option}")
    if "features" in needs and not callable(given.get("features")):
        raise ModelError(
            "it was trained with a Python feature function, which a file cannot hold; "
            "pass it again: outspace.load(path, features=function)"
        )
    options = replace(predictor.options, **given)
    learned = sorted(options.output_features or ())
    for option, names in needs.items():
        # Penalties have no weights, so the caller may replace them or pass none.
        if option not in given or (option == "output_features" and learned != names):
            wanted = ", ".join(f"{name!r}: function" for name in names)
            raise ModelError(
                "it uses Python functions of the whole output, which a file cannot hold; "
                f"pass them again: outspace.load(path, {option}={{{wanted}}})"
            )
    encoder = predictor.encoder
    if callable(options.features):
        encoder = FunctionEncoder(options.features, predictor.model.shape, encoder)
    return replace(predictor, options=options, encoder=encoder)


def _predictor(document: dict[str, Any], arrays: Arrays) -> Predictor:
    kind, labels = document["kind"], coding_from_state(document["labels"])
    encoder = _encoder(document, arrays)
    options = _options(document["options"], encoder)
    model = _model(document, arrays, labels)
    _check_parts(model, options.method)
    is_chunked = isinstance(labels, ChunkCoding)
    if (kind == "chunker" and not is_chunked) or (kind == "grid" and (is_chunked or model.alphas)):
        raise ValueError("its labels or parts do not fit its kind")
    if not isinstance(document["credit"], str):
        raise ValueError("its credit is not text")
    vocabulary = stored(arrays, "word_keys", np.uint32, None)
    if (vocabulary[1:] <= vocabulary[:-1]).any():
        raise ValueError("its words are out of order")
    if options.tag_dictionary and kind not in _TEXTUAL:
        raise ValueError("it has a tag dictionary, but reads no words")
    predictor = Predictor(model, encoder, labels, options, vocabulary, document["credit"])
    predictor.check()
    return predictor


def _check_parts(model: Model, method: str) -> None:
    filters = [f"filter{number}" for number in range(len(model.alphas))]
    if model.parts.keys() != {*filters, *_PARTS[method]}:
        raise ValueError("its parts do not fit its method")
    levels = filters + ["cost"] * (method == "cascade")
    orders = [reach(model.parts[name].cliques) for name in levels]
    if orders != sorted(set(orders)):
        raise ValueError("the orders of its levels do not rise")


def _encoder(document: dict[str, Any], arrays: Arrays) -> Encoder:
    name, kind = document["encoder"], document["kind"]
    reads_text = kind in _TEXTUAL and "features" not in document["needs"]
    if name != ("grids" if kind == "grid" else "text" if reads_text else "vectors"):
        raise ValueError("its features do not fit its kind")
    own = {key.removeprefix("encoder/"): array for key, array in arrays.items()}
    encoder_class = getattr(import_module(f"outspace.features.{name}"), _ENCODERS[name])
    encoder: Encoder = encoder_class.from_state(document["encoder_settings"], own)
    return encoder


def _options(saved: dict[str, Any], encoder: Encoder) -> Options:
    options = dict(saved)
    options.update((name, math.inf) for name, value in saved.items() if value == "inf")
    if options["loss"] == "function":  # Only training needs it.
        options["loss"] = "hamming"
    features = options["features"]
    is_listed = isinstance(features, list) and all(isinstance(line, str) for line in features)
    if not (is_listed or features is None or features in PRESETS):  # Training would open a path.
        raise ValueError("its features are neither a preset nor templates")
    if isinstance(encoder, TextEncoder):
        options["gazetteers"] = encoder.gazetteers and encoder.gazetteers.lists
        options["clusters"] = encoder.clusters and encoder.clusters.clusters
    return Options(**options)


def _model(document: dict[str, Any], arrays: Arrays, labels: PlainCoding) -> Model:
    shape, n_labels = _SHAPES[document["kind"]], len(labels.names)
    json.dumps(document["report"], allow_nan=False)  # or it could not be saved again
    return Model(
        shape,
        n_labels,
        labels.grammar,
        KeyIndex(stored(arrays, "feature_keys", np.uint32, None)),
        {n: _part(n, part, arrays, shape, n_labels) for n, part in document["parts"].items()},
        margin=_within(document["margin"], 1e-9, 1e12),
        alphas=tuple(_within(alpha, -1, 1) for alpha in document["alphas"]),
        gate=_within(float(document["gate"]), 0, math.inf),
        temperature=_within(document["temperature"], 1e-3, 1e3),
        span_power=_within(document["span_power"], 1e-3, 1e3),
        output_weights={n: _within(w, -1e30, 1e30) for n, w in document["output_weights"].items()},
        report=dict(document["report"]),
    )


def _part(name: str, saved: dict[str, Any], arrays: Arrays, shape: str, n_labels: int) -> Part:
    step = _within(saved["step"], 2.0**-30, 2.0**30)
    cliques = tuple(Clique(tuple(sites), group) for sites, group in saved["cliques"])
    if len(set(cliques)) < len(cliques) or not set(cliques) <= possible_cliques(shape):
        raise ValueError(f"{name} has impossible cliques")

    def weights(table: str) -> Weights:
        counts, labels, steps = (
            stored(arrays, f"{name}/{table}_{column}", dtype, None)
            for column, dtype in (("counts", np.uint16), ("labels", np.uint16), ("steps", np.int16))
        )
        return Weights.from_arrays(n_labels, counts, labels, steps * np.float32(step))

    keys = stored(arrays, f"{name}/context_keys", np.uint32, None)
    sites, contexts = weights("site"), weights("context")
    if len(sites) > len(arrays["feature_keys"]) or len(contexts) > len(keys):
        raise ValueError(f"{name} has weights for features that do not exist")
    return Part.build(cliques, sites, keys, contexts, step)


def _within(value: Any, least: float, most: float) -> float:
    if not least <= value <= most:
        raise ValueError(f"{value!r} does not lie between {least} and {most}")
    return float(value)
