"""Where a model's errors come from."""

from __future__ import annotations

import numpy as np

from outspace._core.scoring import ExampleInput, Examples
from outspace._core.searching import Hamming
from outspace.prediction.constraints import Constraints
from outspace.prediction.predictor import Predictor
from outspace.search.callbacks import WholeOutput, presenter
from outspace.search.engine import Engine, frame
from outspace.search.labels import UNKNOWN
from outspace.training.data import Labelled


def search_errors(predictor: Predictor, data: Labelled) -> dict[str, float]:
    """The figures of `Tagger.search_errors`, as shares of the engine's known labels."""
    model, encoder, coding = predictor.model, predictor.encoder, predictor.coding
    options = predictor.options
    if options.method == "cascade":
        raise ValueError("a cascade is exact, so it has no search errors")
    sites = encoder.encode(encoder.prepared(data.encodable))
    gold = data.numbered(coding, sites)
    source = ExampleInput(*frame(model))  # as in training, since a loss needs the gold labels
    source.load(Examples(sites, None, gold))
    if options.tag_dictionary:
        Constraints(coding, options, model.shape).apply(source, data.inputs, None, 0)
    whole = WholeOutput(model, options, source, presenter(model.shape, coding, source, data.inputs))
    engine = Engine(model, options, source, whole.extra)
    hamming, indices = Hamming(source), np.arange(len(data.inputs), dtype=np.int32)
    n_known = max(1, int((gold != UNKNOWN).sum()))
    total = engine.decoder().loss(hamming, indices)
    generation = engine.decoder(judge=hamming).loss(hamming, indices)
    return {
        **engine.classifier_errors(indices),
        "generation_loss": generation / n_known,
        "selection_loss": (total - generation) / n_known,
    }
