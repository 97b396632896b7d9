"""Convert a Predictor to the contents of a model file, and back; see docs/model-format.md."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from outspace import limits
from outspace._core.scoring import Packed
from outspace.errors import ModelError
from outspace.features.encoder import Encoder
from outspace.features.functions import FunctionEncoder
from outspace.features.lexicons import Lexicons
from outspace.features.presets import PRESETS
from outspace.features.text import TextEncoder
from outspace.options import DEFAULTS, Options, Path, for_json, having
from outspace.prediction.columns import ROLES, SPAN_ROLES, Column, role_of
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import TASKS, TaskSpec
from outspace.search.labels import ChunkCoding, PlainCoding, coding_from_state
from outspace.search.model import Filter, Keys, LinearModel, Model, Shortlist
from outspace.search.structure import Clique, Structure, reach
from outspace.storage import archive
from outspace.support.arrays import Arrays, stored

FUNCTIONS = ("features", *having("code"))  # which a file can only name
_TEXT_REACH = 5  # in temperatures


def dump(predictor: Predictor) -> bytes:
    return archive.pack(*contents(predictor))


def contents(predictor: Predictor) -> tuple[dict[str, Any], Arrays]:
    model, encoder = predictor.model, predictor.encoder
    settings, encoder_arrays = encoder.state()
    arrays: dict[str, Any] = {"feature_keys": model.features, "word_keys": predictor.vocabulary}
    arrays |= {f"encoder/{name}": array for name, array in encoder_arrays.items()}
    for name, part in model.parts.items():
        arrays[f"{name}/context_keys"] = part.context_keys
        for table, rows in zip(("site", "context"), part.rows(model.features), strict=True):
            arrays |= {f"{name}/{table}_{column}": each for column, each in rows._asdict().items()}
    document = {
        "kind": predictor.spec.name,
        "credit": predictor.credit,
        "options": plain_options(predictor),
        "needs": _needs(predictor.options),
        "labels": predictor.coding.state(),
        "reads": [column and list(column) for column in predictor.reads],
        "writes": predictor.writes,
        "encoder": encoder.format_name,
        "encoder_settings": settings,
        "parts": {
            name: {"step": part.packed[0].step, "cliques": part.cliques}
            for name, part in model.parts.items()
        },
        "margin": model.margin,
        "alphas": [alpha for _, alpha in model.filters],
        "shortlist": model.shortlist,
        "gate": for_json(model.gate),
        "sweep": model.sweep,
        "lazy": model.is_lazy,
        "temperature": model.temperature,
        "reach": for_json(model.reach),
        "span_power": model.span_power,
        "doubt_power": model.doubt_power,
        "output_weights": dict(sorted(model.output_weights.items())),
        "report": model.report,
    }
    return document, arrays


def predictor_from(
    document: dict[str, Any], arrays: Arrays, functions: Mapping[str, Any]
) -> Predictor:
    """The inverse of `contents`, given the functions that no file can hold. Raises ModelError."""
    with archive.blaming_damage():
        predictor = _predictor(document, arrays)
        needs = {option: list(map(str, names)) for option, names in document["needs"].items()}
    return _with_functions(predictor, needs, functions)


def plain_options(predictor: Predictor) -> dict[str, Any]:
    """The options as JSON: no functions, no paths, and nothing that the encoder stores."""
    names = [name for name in DEFAULTS if name not in having("code") + having("lexicon")]
    options = {name: for_json(getattr(predictor.options, name)) for name in names}
    if callable(options["loss"]):
        options["loss"] = "function"
    base = options["base"]  # Only training needs it, and its folder is nobody else's business.
    options["base"] = os.path.basename(base) if isinstance(base, str | os.PathLike) else None  # noqa: PTH119
    features = options["features"]
    if callable(features):
        options["features"] = None
    elif isinstance(features, str | os.PathLike) and features not in PRESETS:
        options["features"] = predictor.encoder.options["features"]
    return options


def _needs(options: Options) -> dict[str, list[str]]:
    needs = {name: sorted(getattr(options, name) or ()) for name in FUNCTIONS[1:]}
    needs["features"] = ["features"] if callable(options.features) else []
    return {option: names for option, names in needs.items() if names}


def _with_functions(
    predictor: Predictor, needs: Mapping[str, list[str]], given: Mapping[str, Any]
) -> Predictor:
    if predictor.options.backbone and isinstance(given.get("features"), str | os.PathLike):
        predictor = _with_backbone_at(predictor, given["features"])
        given = {name: each for name, each in given.items() if name != "features"}
    for option in FUNCTIONS[:2]:
        if option in given and option not in needs:
            raise ModelError(f"it was not trained with a function for {option}")
    if "features" in needs and not callable(given.get("features")):
        raise ModelError(
            "it was trained with a Python feature function, which a file cannot hold; "
            "pass it again: outspace.load(path, features=function)"
        )
    if not given and not needs:
        return predictor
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
    if isinstance(encoder, FunctionEncoder) and callable(options.features):
        encoder = replace(encoder, function=options.features)
    return replace(predictor, options=options, encoder=encoder)


def _with_backbone_at(predictor: Predictor, place: Path) -> Predictor:
    encoder: Any = predictor.encoder
    encoder = replace(encoder, name=Options(features=place).backbone or os.fspath(place))
    return replace(
        predictor, encoder=encoder, options=replace(predictor.options, **encoder.options)
    )


def _predictor(document: dict[str, Any], arrays: Arrays) -> Predictor:
    spec, labels = TASKS.get(document["kind"]), coding_from_state(document["labels"])
    if spec is None:
        raise ValueError("its kind is unknown")
    encoder = _encoder(document, arrays, spec)
    options = _options(document["options"], encoder)
    model = _model(document, arrays, labels, spec.structure)
    _check_parts(model, options.method)
    is_chunked = isinstance(labels, ChunkCoding)
    needs_sequence = is_chunked or model.filters
    if (spec.is_chunked and not is_chunked) or (needs_sequence and not spec.structure.is_sequence):
        raise ValueError("its labels or parts do not fit its kind")
    if not isinstance(document["credit"], str):
        raise ValueError("its credit is not text")
    vocabulary = stored(arrays, "word_keys", np.uint32, None)
    if (vocabulary[1:] <= vocabulary[:-1]).any():
        raise ValueError("its words are out of order")
    if options.tag_dictionary and not spec.is_text:
        raise ValueError("it has a tag dictionary, but reads no words")
    reads = tuple(map(_column, document.get("reads", ())))
    if len(reads) >= (encoder.n_columns or 1):
        raise ValueError("it describes columns that it does not read")
    credit, writes = document["credit"], document.get("writes", "")
    if writes not in ("", *ROLES) or (
        writes in SPAN_ROLES and role_of(labels.classes, True) not in SPAN_ROLES
    ):
        raise ValueError("its labels do not fit the column that it writes")
    predictor = Predictor(spec, model, encoder, labels, options, vocabulary, reads, credit, writes)
    predictor.check()
    return predictor


def _column(saved: Any) -> Column | None:
    if not saved:
        return None
    role, shares = (None, saved) if isinstance(saved, dict) else saved  # Version 2 lists values.
    shares = {key: _within(share, 0, 1) for key, share in shares.items()}
    return Column.of_shares(shares) if role is None else Column(ROLES[ROLES.index(role)], shares)


def _check_parts(model: Model, method: str) -> None:
    is_exact = method == "cascade"
    if (model.classifier is None) != is_exact or (model.heuristic is None) == (method == "hc"):
        raise ValueError("its parts do not fit its method")
    levels = [part for part, _ in model.filters] + [model.cost] * is_exact
    orders = [reach(part.cliques) for part in levels]
    if orders != sorted(set(orders)):
        raise ValueError("the orders of its levels do not rise")


def _encoder(document: dict[str, Any], arrays: Arrays, spec: TaskSpec) -> Encoder:
    # The others are imported only when needed, which spares a tagger's start-up.
    wanted: Any = TextEncoder
    if document["kind"] == "grid" and document["encoder"] == "embeddings":
        from outspace.vision.embeddings import EmbeddingEncoder

        wanted = EmbeddingEncoder
    elif document["kind"] == "grid":
        from outspace.vision.grids import GridEncoder

        wanted = GridEncoder
    elif not spec.is_text or "features" in document["needs"]:
        from outspace.features.vectors import VectorEncoder

        wanted = VectorEncoder
    if document["encoder"] != wanted.format_name:
        raise ValueError("its features do not fit its kind")
    own = {key.removeprefix("encoder/"): array for key, array in arrays.items()}
    settings = dict(document["encoder_settings"])
    lexicons = Lexicons.of(settings.pop("lexicons")) if "lexicons" in settings else Lexicons()
    encoder: Encoder = wanted.from_state(settings, own)
    if "features" not in document["needs"]:
        return encoder
    return FunctionEncoder(None, spec.structure.is_sequence, encoder, lexicons)


def _options(saved: dict[str, Any], encoder: Encoder) -> Options:
    options = dict(saved)
    if options["loss"] == "function":  # Only training needs it.
        options["loss"] = "hamming"
    features = options["features"]
    is_listed = isinstance(features, list) and all(isinstance(line, str) for line in features)
    is_known = features in (None, *PRESETS, encoder.options.get("features"))
    if not (is_listed or is_known):  # Training would open a path.
        raise ValueError("its features are neither a preset nor templates")
    if not isinstance(options.get("base"), str | None):
        raise ValueError("its base is no name")
    lexicons = {name: each for name, each in encoder.options.items() if name in having("lexicon")}
    return Options.from_file(options | lexicons)


def _model(
    document: dict[str, Any], arrays: Arrays, labels: PlainCoding, structure: Structure
) -> Model:
    n_labels = len(labels.names)
    json.dumps(document["report"], allow_nan=False)  # or it could not be saved again
    features = _keys(arrays, "feature_keys")
    parts = {
        name: _part(name, saved, arrays, features, structure, n_labels)
        for name, saved in document["parts"].items()
    }
    names = [f"filter{number}" for number in range(len(document["alphas"]))]
    if parts.keys() - {"classifier", "heuristic"} != {*names, "cost"}:
        raise ValueError("its parts do not fit its method")
    temperature = _within(document["temperature"], 1e-3, 1e3)
    # Release 1.0.0 measured no reach. Words outweigh the labels around them, which pixels do not.
    usual_reach = _TEXT_REACH * temperature if document["encoder"] == "text" else math.inf
    alphas = (_within(alpha, -1, 1) for alpha in document["alphas"])
    return Model(
        structure,
        n_labels,
        labels.grammar,
        margin=_within(document["margin"], 1e-9, 1e12),
        cost=parts["cost"],
        classifier=parts.get("classifier"),
        heuristic=parts.get("heuristic"),
        filters=tuple(map(Filter, map(parts.__getitem__, names), alphas)),
        features=features,
        shortlist=_shortlist(*saved) if (saved := document.get("shortlist")) else None,
        gate=_within(float(document["gate"]), 0, math.inf),
        sweep=Options(sweep=document.get("sweep", 0)).sweep or 0,
        is_lazy=document.get("lazy") is True,
        temperature=temperature,
        reach=_within(float(document.get("reach", usual_reach)), 0, math.inf),
        span_power=_within(document["span_power"], 1e-3, 1e3),
        doubt_power=_within(document.get("doubt_power", 1.0), 1e-3, 1e3),
        output_weights={n: _within(w, -1e30, 1e30) for n, w in document["output_weights"].items()},
        report=dict(document["report"]),
        is_capped=True,
    )


def _shortlist(most: int, gate: float) -> Shortlist:
    return Shortlist(int(_within(most, 1, limits.MAX_LABELS)), _within(gate, 0, 1e6))


def _part(
    name: str,
    saved: dict[str, Any],
    arrays: Arrays,
    features: Keys,
    structure: Structure,
    n_labels: int,
) -> LinearModel:
    step = _within(saved["step"], 2.0**-30, 2.0**30)
    cliques = tuple(Clique(tuple(sites), group) for sites, group in saved["cliques"])
    possible = structure.cliques(limits.MAX_ORDER, edges=True)
    if len(set(cliques)) < len(cliques) or not set(cliques) <= set(possible):
        raise ValueError(f"{name} has impossible cliques")

    def packed(table: str, keys: Keys) -> Packed:
        counts, labels, steps = (
            stored(arrays, f"{name}/{table}_{column}", dtype, None)
            for column, dtype in (("counts", np.uint16), ("labels", np.uint16), ("steps", np.int16))
        )
        if len(counts) > len(keys):
            raise ValueError(f"{name} has weights for features that do not exist")
        return Packed(n_labels, step, keys, counts, labels, steps)

    contexts = _keys(arrays, f"{name}/context_keys")
    return LinearModel.build(
        cliques, packed("site", features), packed("context", contexts), contexts
    )


def _keys(arrays: Arrays, name: str) -> Keys:
    keys = stored(arrays, name, np.uint32, None)
    if not np.diff(np.sort(keys)).all():
        raise ValueError("a feature is listed twice")
    return keys


def _within(value: Any, least: float, most: float) -> float:
    if not least <= value <= most:
        raise ValueError(f"{value!r} does not lie between {least} and {most}")
    return float(value)
