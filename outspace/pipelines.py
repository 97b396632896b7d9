"""Open saved models, and chain them into pipelines that annotate raw text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import IO, Any

from outspace.annotation.document import Chunk, Document, Layer, as_marked
from outspace.components.runner import Annotator, sentences_of
from outspace.frontends.base import FrontEnd, chain_of, front_end_around, kind_of, predictor_of
from outspace.frontends.text import TextFrontEnd
from outspace.options import Path
from outspace.spans import Span
from outspace.storage import schema
from outspace.storage.opening import open_predictor
from outspace.tokenization.base import Splitting

__all__ = ["Chunk", "Pipeline", "annotate", "load", "pipeline"]

ENGLISH_MODELS = ("en-pos", "en-upos", "en-chunk", "en-ner")


class Pipeline:
    """Splits text into sentences and tokens, and lets each model add a column for later ones."""

    _annotator: Annotator | None = None

    def __init__(self, models: Sequence[TextFrontEnd]) -> None:
        self.models = list(models)

    def __call__(self, text: str) -> list[Chunk]:
        """The last model's chunks; or, if it is a tagger, each token with its tag."""
        last = self.models[-1]
        segments = Splitting.of(predictor_of(last).options).segment(_checked(text))
        inputs, _ = chain_of(self.models).last_inputs(sentences_of(segments))
        layer = Layer(segments, predictor_of(last).outputs(inputs))
        return layer.chunks(text, as_marked if kind_of(last) == "chunker" else _each_token)

    def annotate(self, text: str) -> Document:
        """Sentences and tokens, with the tags, lemmas, phrases and entities the models give."""
        predictors, annotator = list(map(predictor_of, self.models)), self._annotator
        if annotator is None or annotator.predictors != predictors:
            self._annotator = annotator = Annotator(predictors)
        return annotator(_checked(text))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_annotator"}


def load(model: Path | IO[bytes], **options: Any) -> Any:
    """Return the front end that was saved, given a bundled name, a path or a binary file.

    A file holds no code, so pass again any `features`, `output_features` or `penalties` functions.
    `features` may also say where a backbone is now. Other options are those of `with_search`.
    Raises ModelError if the model cannot be used.

    >>> load("en-pos").tag(["It", "works"])
    [('It', 'PRP'), ('works', 'VBZ')]
    """
    functions = {name: options.pop(name) for name in schema.FUNCTIONS if name in options}
    front_end = front_end_around(open_predictor(model, functions))
    return front_end.with_search(**options) if options else front_end


def pipeline(*models: Path | TextFrontEnd) -> Pipeline:
    """Chain taggers and chunkers, or their names or paths: by default en-pos and en-chunk.

    >>> pipeline()("The old dog is asleep.")[0]
    Chunk(start=0, end=11, label='NP', text='The old dog')
    """
    loaded = [m if isinstance(m, FrontEnd) else load(m) for m in models or ("en-pos", "en-chunk")]
    readers = []
    for number, model in enumerate(loaded, 1):
        if not isinstance(model, TextFrontEnd):
            raise TypeError(f"model {number} is a {type(model).__name__}, which does not read text")
        readers.append(model)
    chain_of(readers).check_words_suffice()
    return Pipeline(readers)


def annotate(text: str) -> Document:
    """The sentences, tokens, tags, lemmas, phrases and entities of English text.

    >>> annotate("Ada Byron met the mice in Lima.").entities[0]
    Chunk(start=0, end=9, label='PERSON', text='Ada Byron')
    """
    return _english().annotate(text)


@cache
def _english() -> Pipeline:
    return pipeline(*ENGLISH_MODELS)


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected text as a str, not {type(text).__name__}")
    return text


def _each_token(words: Any, labels: list[str]) -> list[Span]:
    return [Span(at, at + 1, label) for at, label in enumerate(labels)]
