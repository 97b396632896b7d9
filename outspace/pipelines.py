"""Open saved models, and chain them into pipelines that annotate raw text."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import IO, TYPE_CHECKING, Any

from outspace.annotation.document import Chunk, Document
from outspace.components.base import Component
from outspace.components.chain import Chain, Part
from outspace.components.names import KnownNames, NameLists, Patterns
from outspace.components.phrases import EnglishPhrases
from outspace.components.runner import Annotator
from outspace.errors import ModelError, blaming
from outspace.frontends.base import FrontEnd, check_many, front_end_around, predictor_of
from outspace.frontends.configurable import Configurable
from outspace.frontends.text import TextFrontEnd
from outspace.options import Options, Path
from outspace.parser import Parser, component_of, parser_around
from outspace.prediction.predictor import Predictor
from outspace.prediction.problems import ProblemPredictor
from outspace.problem import predictor_around
from outspace.spans import split
from outspace.storage import contents, problems, schema
from outspace.storage.contents import Contents
from outspace.storage.opening import open_model, write_model
from outspace.support.threads import grouped, map_groups
from outspace.tokenization.base import Tokenizer

if TYPE_CHECKING:
    from outspace.parser import Treebank

__all__ = ["Chunk", "Pipeline", "annotate", "annotate_all", "load", "pipeline", "train_pipeline"]

# The characters of texts that are annotated together, so that a thread stays long in the core.
GROUP_SIZE = 20_000
_TEXT_OVERHEAD = 20  # characters that an empty text counts for


class Pipeline:
    """Splits text into sentences and tokens, and lets each model add columns for later ones."""

    # These also serve the pickles of releases that lacked them.
    tokenizer: Tokenizer | None = None
    credit = ""
    names: KnownNames | None = None
    _annotator: Annotator | None = None

    def __init__(
        self,
        models: Sequence[TextFrontEnd | Component],
        tokenizer: Tokenizer | None = None,
        credit: str = "",
        names: KnownNames | None = None,
    ) -> None:
        self.models, self.tokenizer, self.credit = list(models), tokenizer, credit
        self.names = names

    def __call__(self, text: str) -> list[Chunk]:
        """Return the last model's chunks or, if it is a tagger, each token with its tag."""
        annotator = annotator_of(self)
        if not annotator.parts or not isinstance(last := annotator.parts[-1], Predictor):
            raise TypeError("this pipeline ends in no tagger or chunker; call its annotate method")
        words, starts, ends, _ = segments = annotator.segment(
            _checked(text), annotator.tokenizers[-1]
        )
        document = annotator.in_a_row.apply(annotator.prepare(Document(text, segments)))
        *_, column = document.columns
        if last.spec.is_chunked:
            found = document.spans_in(column)
            if self.names and last.writes == "entity":
                return sorted(found + document.spans_in(*self.names.writes))
            return found
        labels = document.columns[column].tolist()
        return list(map(Chunk, starts.tolist(), ends.tolist(), labels, words))

    def annotate(self, text: str) -> Document:
        """Split the text, and add all that the models give: tags, lemmas, trees and spans."""
        annotator, text = annotator_of(self), _checked(text)
        return annotator.defer(Document(text, annotator.segment(text)))

    def annotate_all(self, texts: Iterable[str], threads: int = 1) -> Iterator[Document]:
        """Yield each text's finished document, in order, reading only a little ahead.

        An error names the text by its number from 0, and comes after all the earlier documents.
        """
        check_many(texts, "texts")
        if len(getattr(texts, "shape", ())) > 1:  # A data frame would give its headings.
            raise TypeError("expected one column of texts, such as frame['text'], not a table")
        annotator = annotator_of(self)
        assert annotator.chains  # for its errors, which are no text's

        def size(numbered: tuple[int, object]) -> int:
            return _TEXT_OVERHEAD + (len(numbered[1]) if isinstance(numbered[1], str) else 0)

        def work(group: list[tuple[int, str]]) -> list[Document]:
            with blaming(f"text {group[0][0]}"):
                return documents_of(annotator, [text for _, text in group])

        return map_groups(work, grouped(enumerate(texts), size, GROUP_SIZE), threads)

    def with_search(self, **options: Any) -> Pipeline:
        """Return a pipeline that shares these weights, and whose models search differently.

        `agreement` goes only to the entity models.
        """
        models: list[Any] = self.models
        rest = {name: value for name, value in options.items() if name != "agreement"}
        finds_entities = [isinstance(x, Predictor) and x.writes == "entity" for x in _parts(self)]
        if rest != options and not any(finds_entities):
            raise TypeError("agreement is for entity models, and this pipeline has none")
        changed = [
            m.with_search(**(options if takes_all else rest)) if hasattr(m, "with_search") else m
            for m, takes_all in zip(models, finds_entities, strict=True)
        ]
        return Pipeline(changed, self.tokenizer, self.credit, self.names)

    def save(self, path: Path | IO[bytes], *, credit: str | None = None) -> None:
        """Write one self-contained file. `credit` says whose data it was trained on."""
        credit = self.credit if credit is None else str(credit)
        parts = [*_parts(self), *filter(None, [self.names])]
        write_model(path, contents.dump(Contents(self.tokenizer, parts, credit)))

    def info(self) -> dict[str, Any]:
        """Describe the tokenizer and each component, as plain data."""
        annotator, components = annotator_of(self), []
        for model, component in zip(self.models, annotator.in_a_row.components, strict=True):
            kind = {} if isinstance(model, FrontEnd) else {"kind": contents.kind_of(model)}
            columns = {"reads": ["word", *component.reads], "writes": list(component.writes)}
            components.append(kind | model.info() | columns)
        if names := self.names:
            columns = {"reads": ["word"], "writes": list(names.writes)}
            components.append({"kind": contents.kind_of(names)} | names.info() | columns)
        tokenizer = contents.kind_of(annotator.tokenizer)
        return {
            "kind": "pipeline",
            "tokenizer": tokenizer,
            "components": components,
            "credit": self.credit,
        }

    def __getstate__(self) -> dict[str, Any]:
        """Components travel in the lasting format, as front ends do."""
        state = {
            k: v for k, v in vars(self).items() if k not in ("_annotator", "tokenizer", "names")
        }
        components = [model for model in (*self.models, self.names) if isinstance(model, Component)]
        if components or self.tokenizer:
            state["models"] = [None if isinstance(m, Component) else m for m in self.models]
            state["_contents"] = contents.dump(Contents(self.tokenizer, components))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if saved := vars(self).pop("_contents", None):
            found: Any = contents.parse(io.BytesIO(saved), {})
            components, self.tokenizer = iter(found.parts), found.tokenizer
            self.models = [next(components) if m is None else m for m in state["models"]]
            self.names = next(components, None)


def annotator_of(pipeline: Pipeline) -> Annotator:
    """Return a pipeline's annotator, made anew if its models or their training have changed."""
    parts, annotator = _parts(pipeline), pipeline._annotator
    if annotator is None or annotator.parts != parts or annotator.names is not pipeline.names:
        pipeline._annotator = annotator = Annotator(parts, pipeline.tokenizer, pipeline.names)
    return annotator


def documents_of(annotator: Annotator, texts: Iterable[str]) -> list[Document]:
    """Annotate some texts together, and leave no work for whoever reads the documents."""
    documents = [Document(text, annotator.segment(text)) for text in map(_checked, texts)]
    annotator.apply_all(documents)
    return documents


def _parts(pipeline: Pipeline) -> list[Part]:
    return [predictor_of(m) if isinstance(m, FrontEnd) else m for m in pipeline.models]


def load(model: Path | IO[bytes], **options: Any) -> Any:
    """Return a saved front end or pipeline, given a bundled name, a path or a binary file.

    A file holds no code, so pass again any `features`, `output_features` or `penalties` functions.
    `features` may also say where a backbone is now. A StructuredPredictor needs its `problem`.
    Other options are those of `with_search`. Raises ModelError if the model cannot be used.

    >>> load("en-pos").tag(["It", "works"])
    [('It', 'PRP'), ('works', 'VBZ')]
    """
    functions = {name: options.pop(name) for name in schema.FUNCTIONS if name in options}
    found = open_model(model, functions)
    if isinstance(found, ProblemPredictor):
        loaded = predictor_around(found, options.pop("problem", None))
    else:
        loaded = _around(found)
    return loaded.with_search(**options) if options else loaded


def info_of(model: Path) -> dict[str, Any]:
    """Describe a saved model, even one of a Problem whose code is not at hand."""
    found = open_model(model, {})
    return problems.info(found) if isinstance(found, ProblemPredictor) else _around(found).info()


def _around(found: Predictor | Contents) -> Any:
    if isinstance(found, Predictor):
        return front_end_around(found)
    if found.kind == "parser":
        return parser_around(found)
    parts = [part for part in found.parts if not isinstance(part, KnownNames)]
    names = [part for part in found.parts if isinstance(part, KnownNames)]
    if not (parts or found.tokenizer):
        raise ModelError("the pipeline has neither a model nor a tokenizer")
    try:
        Chain(parts).check_words_suffice()
    except ValueError as error:
        raise ModelError(f"the pipeline's models do not fit together: {error}") from None
    models = [front_end_around(x) if isinstance(x, Predictor) else x for x in parts]
    return Pipeline(models, found.tokenizer, found.credit, KnownNames.joined(names))


def pipeline(
    *models: Path | TextFrontEnd | Parser | Pipeline,
    names: NameLists | None = None,
    patterns: Patterns | None = None,
) -> Pipeline:
    """Chain models and pipelines, or their names or paths: by default en-pos and en-chunk.

    A chunker that knows all the entity types of one in an earlier pipeline takes its place.
    `names` gives each label a list of names, and `patterns` a regular expression or several. Their
    matches are entities, and the models find the others around them.

    >>> pipeline()("The old dog is asleep.")[0]
    Chunk(start=0, end=11, label='NP', text='The old dog')
    """
    chained = joined_pipeline(models or ("en-pos", "en-chunk"))
    if names is not None or patterns is not None:
        chained.names = KnownNames.joined([chained.names, KnownNames.of(names, patterns)])
    annotator_of(chained).in_a_row.check_words_suffice()
    return chained


def joined_pipeline(models: Sequence[Path | TextFrontEnd | Parser | Pipeline]) -> Pipeline:
    """Chain models, without asking whether plain words give them all that they read."""
    whole, packed = Pipeline([]), list[Any]()
    for number, given in enumerate(models, 1):
        model = given if isinstance(given, Configurable | Pipeline) else load(given)
        if isinstance(model, Pipeline):
            packed += model.models
        if isinstance(model, Parser):
            model = Pipeline([component_of(model)], credit=model.info()["credit"])
        if isinstance(model, TextFrontEnd):
            # Nobody can leave a part out of a pipeline's file, so one that is outdone gives way.
            whole.models = [x for x in whole.models if not (x in packed and _outdoes(model, x))]
            model = Pipeline([model])
        if not isinstance(model, Pipeline):
            raise TypeError(f"model {number} is a {type(model).__name__}, which does not read text")
        if whole.tokenizer and model.tokenizer not in (None, whole.tokenizer):
            raise ValueError(f"model {number} has a tokenizer, and so has an earlier one")
        whole.models += model.models
        whole.tokenizer = whole.tokenizer or model.tokenizer
        whole.names = KnownNames.joined([whole.names, model.names])
        whole.credit = "\n".join(filter(None, [whole.credit, model.credit]))
    if any(isinstance(x, TextFrontEnd) and predictor_of(x).writes == "chunk" for x in whole.models):
        whole.models = [x for x in whole.models if not isinstance(x, EnglishPhrases)]
    return whole


def _outdoes(model: TextFrontEnd, earlier: TextFrontEnd | Component) -> bool:
    """Whether a model finds all the entity types of an earlier one, and from the words alone."""
    if not isinstance(earlier, TextFrontEnd) or model.n_columns != 1:
        return False
    if not predictor_of(model).writes == predictor_of(earlier).writes == "entity":
        return False
    new, old = ({split(str(x))[1] for x in each.labels} for each in (model, earlier))
    return new >= old


def train_pipeline(treebank: Treebank, dev: Treebank | None = None, **options: Any) -> Pipeline:
    """Learn to split, tag, lemmatize and parse text, from CoNLL-U files or folders.

    A column that the treebank leaves empty is left out. Without `dev`, a part is held out to
    decide when to stop. The options are those of `Parser`. Raises FormatError for a bad file.
    """
    from outspace.formats.treebank import read_treebank
    from outspace.training.tokenizer import train_tokenizer
    from outspace.training.treebank import train_components

    settings = Options(**Parser(**options).get_params())
    gold, held_out = read_treebank(treebank), [] if dev is None else read_treebank(dev)
    tokenizer = train_tokenizer(gold)
    return Pipeline(train_components(gold, held_out, settings), tokenizer)


def annotate(text: str) -> Document:
    """Find the sentences, tokens, tags, lemmas, phrases and entities of English text.

    >>> annotate("Ada Byron met the mice in Lima.").entities[0]
    Chunk(start=0, end=9, label='PERSON', text='Ada Byron')
    """
    return _english().annotate(text)


def annotate_all(texts: Iterable[str], threads: int = 1) -> Iterator[Document]:
    """Yield what `annotate` gives for each English text, lazily and in order.

    >>> [len(doc) for doc in annotate_all(["It works.", "", "So does this."], threads=2)]
    [3, 0, 4]
    """
    return _english().annotate_all(texts, threads)


@cache
def _english() -> Pipeline:
    return pipeline("en")


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected text as a str, not {type(text).__name__}")
    return str.__str__(text)  # The core takes no subclass, such as NumPy's.
