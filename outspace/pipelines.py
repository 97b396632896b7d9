"""Open saved models, and chain them into pipelines that annotate raw text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import IO, Any

from outspace.annotation.document import Chunk, Document
from outspace.components.runner import Annotator
from outspace.frontends.base import FrontEnd, chain_of, front_end_around, predictor_of, spec_of
from outspace.frontends.text import TextFrontEnd
from outspace.options import Path
from outspace.storage import schema
from outspace.storage.opening import open_predictor

__all__ = ["Chunk", "Pipeline", "annotate", "load", "pipeline"]

ENGLISH_MODELS = ("en-pos", "en-upos", "en-chunk", "en-ner")


class Pipeline:
    """Splits text into sentences and tokens, and lets each model add a column for later ones."""

    _annotator: Annotator | None = None

    def __init__(self, models: Sequence[TextFrontEnd]) -> None:
        self.models = list(models)

    def __call__(self, text: str) -> list[Chunk]:
        """Return the last model's chunks or, if it is a tagger, each token with its tag."""
        last, annotator = self.models[-1], self._current()
        segments = annotator.tokenizers[-1].segment(_checked(text))
        document = annotator.in_a_row.apply(Document(text, segments))
        *_, column = document.columns
        if spec_of(last).is_chunked:
            return document.spans_in(column)
        labels = document.columns[column].tolist()
        return list(
            map(Chunk, segments.starts.tolist(), segments.ends.tolist(), labels, segments.words)
        )

    def annotate(self, text: str) -> Document:
        """Split the text, and add the tags, lemmas, phrases and entities that the models give."""
        annotator = self._current()
        return annotator.apply(Document(text, annotator.tokenizer.segment(_checked(text))))

    def _current(self) -> Annotator:
        """Return the annotator, which is made anew if `models` or their training has changed."""
        predictors, annotator = list(map(predictor_of, self.models)), self._annotator
        if annotator is None or annotator.parts != predictors:
            self._annotator = annotator = Annotator(predictors)
        return annotator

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
    """Find the sentences, tokens, tags, lemmas, phrases and entities of English text.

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
