"""Subclasses of NLTK's interfaces, and stand-ins for its taggers that need no download."""

from __future__ import annotations

import functools
import pathlib
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import IO, Any

from nltk import Tree
from nltk.chunk.api import ChunkParserI
from nltk.parse import DependencyGraph, ParserI
from nltk.tag import crf, perceptron
from nltk.tag.api import TaggerI

import outspace
from outspace._core.scoring import as_tuple
from outspace.annotation.document import Document
from outspace.annotation.document import Token as Word
from outspace.errors import ModelError
from outspace.frontends import trees
from outspace.frontends.base import predictor_of
from outspace.frontends.nltk_methods import Sentences, Tagged, Token
from outspace.options import Path
from outspace.pipelines import Pipeline, annotator_of
from outspace.prediction.constraints import Allowed, word_of
from outspace.support.paths import expanded

__all__ = [
    "CRFTagger",
    "Chunker",
    "Parser",
    "PerceptronTagger",
    "Tagger",
    "load",
    "ne_chunk",
    "ne_chunk_sents",
    "pos_tag",
    "pos_tag_sents",
]

# The twelve tags of Petrov, Das and McDonald (2012), which are not those of Universal Dependencies.
# The rest are X. HYPH and NFP are younger than that paper.
_PENN_TAGS = {
    ".": "# $ '' `` , . : -LRB- -RRB- HYPH NFP",
    "ADJ": "JJ JJR JJS",
    "ADP": "IN",
    "ADV": "RB RBR RBS WRB",
    "CONJ": "CC",
    "DET": "DT EX PDT WDT",
    "NOUN": "NN NNP NNPS NNS",
    "NUM": "CD",
    "PRON": "PRP PRP$ WP WP$",
    "PRT": "POS RP TO",
    "VERB": "MD VB VBD VBG VBN VBP VBZ",
}
_UNIVERSAL = {penn: coarse for coarse, tags in _PENN_TAGS.items() for penn in tags.split()}
_ENTITY_NAMES = {"ORG": "ORGANIZATION", "LOC": "LOCATION", "FAC": "FACILITY"}  # as NLTK has them
_NO_NAMES = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}


class Tagger(outspace.Tagger, TaggerI):  # type: ignore[misc]
    """An `outspace.Tagger` that is also a TaggerI."""

    def _open(self, model: Path) -> None:
        features = self._params["features"]
        loaded = outspace.load(model, **({"features": features} if callable(features) else {}))
        if not isinstance(loaded, outspace.Tagger):
            raise ModelError(f"{model} holds a {type(loaded).__name__}, not a Tagger")
        self._params = loaded.get_params()
        self._adopt(predictor_of(loaded))


class Chunker(outspace.Chunker, ChunkParserI):  # type: ignore[misc]
    """An `outspace.Chunker` that is also a ChunkParserI."""


class Parser(ParserI):  # type: ignore[misc]
    """A ParserI around a parser or a pipeline with one, or its name or path.

    Each sentence gets one DependencyGraph, with any tags, features and lemmas that the model gives.
    """

    def __init__(self, model: Path | outspace.Parser | Pipeline = "en") -> None:
        self._pipeline = outspace.pipeline(model)
        if "deprel" not in annotator_of(self._pipeline).in_a_row.columns:
            raise ModelError("NLTK has no interface for a pipeline that gives no trees")

    def parse(self, sent: Iterable[Token]) -> Iterator[DependencyGraph]:
        """Parse a sentence's words. Of (word, tag) pairs, only the words are read."""
        document = Document.of_tokens([tuple(map(word_of, as_tuple(sent)))])
        return _graphs(annotator_of(self._pipeline).defer(document) if len(document) else [])

    def raw_parse(self, sentence: str) -> Iterator[DependencyGraph]:
        """Split one sentence into words, and parse them."""
        return self.parse(annotator_of(self._pipeline).tokenizer.tokenize(sentence))


def _graphs(tokens: Iterable[Word]) -> Iterator[DependencyGraph]:
    """Fill the nodes directly, since NLTK's reader of CoNLL would split a word at a blank."""
    graph = DependencyGraph()
    graph.top_relation_label = "root"
    for address, token in enumerate(tokens, 1):
        head = 0 if token.head is None else token.head + 1
        labels = {"lemma": token.lemma, "ctag": token.upos, "tag": token.xpos, "feats": token.feats}
        node = graph.nodes[address]
        node |= {name: label or "_" for name, label in labels.items()}
        node |= {"address": address, "word": token.text, "head": head, "rel": token.deprel}
        graph.nodes[head]["deps"][token.deprel].append(address)
        if head == 0:
            graph.root = node
    return iter([graph] if graph.root else [])


def load(model: Path | IO[bytes], **options: Any) -> Any:
    """Like `outspace.load`, but gives this module's Tagger, Chunker or Parser."""
    loaded = outspace.load(model, **options)
    if isinstance(loaded, outspace.Parser | Pipeline):
        return Parser(loaded)
    for front_end in (Tagger, Chunker):
        if issubclass(front_end, type(loaded)):
            return front_end._around(predictor_of(loaded))
    raise ModelError(f"NLTK has no interface for a {type(loaded).__name__}; use outspace.load")


class PerceptronTagger(Tagger):
    """Stands in for NLTK's. With `load`, it starts as en-pos, or as the model saved in `loc`."""

    # For a subclass to build on. They serve only if it has a `_get_features` of its own.
    START, END = perceptron.PerceptronTagger.START, perceptron.PerceptronTagger.END
    normalize = perceptron.PerceptronTagger.normalize
    _get_features = perceptron.PerceptronTagger._get_features

    def __init__(self, load: bool = True, lang: str = "eng", loc: Path | None = None) -> None:
        has_own = type(self)._get_features is not PerceptronTagger._get_features
        super().__init__(features=self._site_features if has_own else None)
        self.lang = lang
        if load and has_own and loc is None:
            warnings.warn("en-pos cannot use _get_features, so train this tagger", stacklevel=2)
        elif load:
            self.load_from_json(lang, loc)

    def _site_features(self, words: list[str], at: int) -> Any:
        """The search weighs the earlier tags itself, so the subclass is told of none."""
        last, context = vars(self).get("_context", (None, None))
        if at == 0 or last is not words:
            context = [*self.START, *map(self.normalize, words), *self.END]
            self._context = words, context
        return self._get_features(at, words[at], context, *self.START)

    @property
    def classes(self) -> set[Any]:
        return set() if self._trained is None else set(self.labels)

    def tag(  # type: ignore[override]
        self,
        tokens: Iterable[Token],
        return_conf: bool = False,
        use_tagdict: bool = True,
        *,
        allowed: Allowed = None,
    ) -> Tagged:
        """`use_tagdict` has no effect: the model judges every word in its context."""
        return super().tag(tokens, allowed, return_conf)

    def train(  # type: ignore[override]
        self, sentences: Sentences, save_loc: Path | None = None, nr_iter: int | None = None
    ) -> PerceptronTagger:
        """Go on from the present weights, if any, as NLTK does. `nr_iter` is the option epochs."""
        self.set_params(epochs=nr_iter)
        super().train(sentences, resume=self._trained is not None)
        if save_loc is not None:
            self.save_to_json(self.lang, save_loc)
        return self

    def save_to_json(self, lang: str = "xxx", loc: Path | None = None) -> None:
        """Save in the folder `loc`. The name is NLTK's; the file is an ordinary outspace model."""
        if loc is None:
            raise TypeError("give loc, the folder to save the model in")
        expanded(loc).mkdir(parents=True, exist_ok=True)
        self.save(_model_file(loc, lang))

    def load_from_json(self, lang: str = "eng", loc: Path | None = None) -> None:
        """Open what `save_to_json` wrote in the folder `loc`, or else en-pos."""
        if loc is None:
            _require_english(lang)
            self._open("en-pos")
        elif (file := _model_file(loc, lang)).exists():
            self._open(file)
        else:
            raise ModelError(f"there is no {file}, and NLTK's own JSON weights cannot be read")


class CRFTagger(Tagger):
    """Stands in for NLTK's. `feature_func(tokens, i)` returns strings; `verbose` has no effect."""

    def __init__(
        self,
        feature_func: Callable[[Any, int], Any] | None = None,
        verbose: bool = False,
        training_opt: Mapping[str, Any] | None = None,
    ) -> None:
        has_own = type(self)._get_features is not CRFTagger._get_features
        super().__init__(features=feature_func or (self._get_features if has_own else None))
        if training_opt:
            warnings.warn(
                f"outspace tunes its own training, and ignores {', '.join(training_opt)}",
                stacklevel=2,
            )

    def _get_features(self, tokens: Sequence[str], idx: int) -> Any:
        """NLTK's, for a subclass to build on. They need its attributes, but not CRFsuite."""
        digit = re.compile(r"\d")
        state = SimpleNamespace(_pattern=digit, _pattern_search=digit.search, _feature_cache={})
        return crf.CRFTagger._get_features(state, tokens, idx)

    def train(self, train_data: Sentences, model_file: Path) -> CRFTagger:  # type: ignore[override]
        super().train(train_data)
        self.save(model_file)
        return self

    def set_model_file(self, model_file: Path) -> None:
        """Open a file that `train` wrote with the same `feature_func`."""
        self._open(model_file)

    def tag(
        self, tokens: Iterable[Token], allowed: Allowed = None, return_conf: bool = False
    ) -> Tagged:
        """A feature function's tokens stay in one piece, as in ((word, pos), label)."""
        return self.tag_sents([tokens], allowed=[allowed], return_conf=return_conf)[0]

    def tag_sents(
        self,
        sentences: Iterable[Iterable[Token]],
        threads: int = 1,
        *,
        allowed: Iterable[Allowed] | None = None,
        return_conf: bool = False,
    ) -> list[Tagged]:
        inputs = list(self._inputs(sentences))
        tagged = super().tag_sents(inputs, threads, allowed=allowed, return_conf=return_conf)
        if self.n_columns is not None:
            return tagged
        return [
            [(token, *row[-1 - return_conf :]) for token, row in zip(tokens, rows, strict=True)]
            for tokens, rows in zip(inputs, tagged, strict=True)
        ]


def pos_tag(tokens: Iterable[str], tagset: str | None = None, lang: str = "eng") -> Tagged:
    """Tag one English sentence with Penn Treebank tags, or with NLTK's "universal" twelve.

    >>> pos_tag(["It", "works"], tagset="universal")
    [('It', 'PRON'), ('works', 'VERB')]
    """
    return pos_tag_sents([tokens], tagset, lang)[0]


def pos_tag_sents(
    sentences: Iterable[Iterable[str]], tagset: str | None = None, lang: str = "eng"
) -> list[Tagged]:
    """Like `pos_tag`, for many sentences."""
    _require_english(lang)
    if tagset and tagset != "universal":
        raise ValueError(f'tagset must be None or "universal": {tagset!r}')
    tagged = _english().tag_sents(sentences)
    if not tagset:
        return tagged
    return [[(word, _UNIVERSAL.get(tag, "X")) for word, tag in sentence] for sentence in tagged]


def ne_chunk(tagged_tokens: Iterable[Token], binary: bool = False) -> Tree:
    """A tree of one English sentence with a subtree for each entity; tags are not needed.

    With `binary`, all names are NE, and numbers and dates are left alone.

    >>> print(ne_chunk([("Ada", "NNP"), ("lives", "VBZ"), ("in", "IN"), ("Peru", "NNP")]))
    (S (PERSON Ada/NNP) lives/VBZ in/IN (GPE Peru/NNP))
    """
    leaves = trees.flat_tokens(tagged_tokens)
    found = [
        span._replace(label="NE" if binary else _ENTITY_NAMES.get(span.label, span.label))
        for span in _entities().spans(leaves)
        if not (binary and span.label in _NO_NAMES)
    ]
    return trees.build(leaves, found)


def ne_chunk_sents(
    tagged_sentences: Iterable[Iterable[Token]], binary: bool = False
) -> Iterator[Tree]:
    """Like `ne_chunk`, for many sentences; lazy, as in NLTK."""
    return (ne_chunk(sentence, binary) for sentence in tagged_sentences)


@functools.cache
def _entities() -> Any:
    return outspace.load("en-ner")


@functools.cache
def _english() -> Tagger:
    return PerceptronTagger()


def _require_english(lang: str) -> None:
    if lang != "eng":
        raise NotImplementedError(f"the bundled tagger is for lang='eng'; train one for {lang!r}")


def _model_file(folder: Path, lang: str) -> pathlib.Path:
    return expanded(folder) / f"outspace_{lang}.bin"
