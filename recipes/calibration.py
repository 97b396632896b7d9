"""Fit the confidence of entities to Universal NER's annotators as well as to the teacher."""

from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import entities
import gold

import outspace
from outspace.annotation.document import Document
from outspace.frontends.base import front_end_around
from outspace.pipelines import annotator_of
from outspace.prediction.predictor import Predictor
from outspace.spans import Span
from outspace.tokenization.segments import Segments
from outspace.training.calibration import calibrate_spans

_POWERS = ("span_power", "doubt_power")


def calibrated(predictor: Predictor, corpora: Path) -> Predictor:
    """Average the two fits, since the development set has under a thousand names."""
    plain = replace(predictor.model, **dict.fromkeys(_POWERS, 1.0))
    annotator = annotator_of(outspace.pipeline(front_end_around(replace(predictor, model=plain))))
    contents = (corpora / "entities/uner-ewt/en_ewt-ud-dev.iob2").read_text(encoding="utf-8")
    confidences, right = [], []
    for part in contents.split("# newdoc")[1:]:
        sentences, names = zip(*gold.universal_ner(part), strict=True)
        text, firsts = (
            " ".join(map(" ".join, sentences)),
            accumulate(map(len, sentences), initial=0),
        )
        document = annotator.apply(Document(text, Segments.of(sentences, text)))
        known = {
            (n + a, n + b, x) for n, own in zip(firsts, names, strict=False) for a, b, x in own
        }
        for entity in document.entities:
            place = document.tokens_of(entity)
            span = Span(place.start, place.stop, entity.label)
            if (name := entities.coarse(document.segments.words, span)).label:
                confidences.append(document.confidence(entity))
                right.append(name in known)
    fitted = calibrate_spans(plain, confidences, right)
    powers = {x: (getattr(predictor.model, x) * getattr(fitted, x)) ** 0.5 for x in _POWERS}
    return replace(predictor, model=replace(plain, **powers))
