"""Run a pipeline's parts (models and other components) over a tokenized Document.

`Pipeline.annotate` and `outspace annotate` come here. Where the taggers allow, it adds components
for features, for the agreement of tags and for lemmas.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

from outspace.annotation.document import Document
from outspace.components.agreement import Agreement, is_penn
from outspace.components.chain import Chain, Part
from outspace.components.lemmas import EnglishLemmas
from outspace.components.model import ModelComponent
from outspace.components.morphology import Morphology
from outspace.components.names import KnownNames
from outspace.formats.conllu import MORPHOLOGY
from outspace.prediction.columns import SPAN_ROLES
from outspace.prediction.predictor import Predictor
from outspace.tokenization.base import Passage, Tokenizer
from outspace.tokenization.rules import ENGLISH, tokenizer_of
from outspace.tokenization.sections import section_starts, whole_sections
from outspace.tokenization.segments import Segments


class Annotator:
    """Groups the parts into one Chain for each tokenizer that they were trained with.

    The document is split by `tokenizer`, or else as the first part that labels words was trained.
    A chunker with another one splits the text again, and fills one of the document's `variants`.
    """

    def __init__(
        self,
        parts: Sequence[Part],
        tokenizer: Tokenizer | None = None,
        names: KnownNames | None = None,
    ) -> None:
        self.parts, self.tokenizers = parts, [_tokenizer_for(part, tokenizer) for part in parts]
        of_words = compress(self.tokenizers, [not _finds_spans(part) for part in parts])
        self.tokenizer = tokenizer or next(of_words, None) or self.tokenizers[0]
        self.in_a_row = Chain(parts)  # the parts alone, on one set of tokens
        self.names = names
        self._names_agree = any(isinstance(x, Predictor) and x.options.agreement for x in parts)

    @cached_property
    def chains(self) -> dict[Tokenizer, Chain]:
        """A chain for each tokenizer. Raises ValueError if a tagger's labels would be lost."""
        chains = {own: self._chain_for(own) for own in (self.tokenizer, *self.tokenizers)}
        _complete(chains[self.tokenizer])
        for place, (part, own) in enumerate(zip(self.parts, self.tokenizers, strict=True)):
            if not (
                _finds_spans(part)
                or own == self.tokenizer
                or any(map(_reads_columns, self.parts[place + 1 :]))
            ):
                raise ValueError(
                    f"model {place + 1} labels other tokens than the document's, which an earlier "
                    "model splits its own way; train them with the same tokenizer"
                )
        return chains

    def segment(self, text: str, tokenizer: Tokenizer | None = None) -> Segments:
        """Split a text, by default as the document is split. No sentence ends in a known name."""
        segments = (tokenizer or self.tokenizer).segment(text)
        return self.names.kept_whole(text, segments) if self.names else segments

    def passages(self, parts: Iterable[str]) -> Iterator[Passage]:
        """Cut a stream so that each passage is annotated as it would be in the whole text."""
        whole_paragraphs = len(self.chains) > 1
        passages = self.tokenizer.passages(parts, whole_paragraphs)
        if self._names_agree or self.names:
            passages = whole_sections(passages, whole_paragraphs)
        for text, segments, following in passages:
            whole = self.names.kept_whole(text, segments) if self.names else segments
            yield Passage(text, whole, following)

    def apply(self, document: Document, by_line: bool = False) -> Document:
        """Fill a document. If it was split `by_line`, other tokenizers do that too."""
        self.apply_all([document], by_line)
        return document

    def apply_all(self, documents: Sequence[Document], by_line: bool = False) -> None:
        """Fill several documents together, which leaves other threads longer without the GIL."""
        for document in documents:
            self.prepare(document, by_line)
        for tokenizer, chain in self.chains.items():
            chain.apply_all([self._split_by(tokenizer, each, by_line) for each in documents])

    def defer(self, document: Document) -> Document:
        """Let each part of a document be worked out when it is first read."""
        self.prepare(document)
        for tokenizer, chain in self._checked_chains.items():
            chain.defer(self._split_by(tokenizer, document))
        return document

    def prepare(self, document: Document, by_line: bool = False) -> Document:
        """Mark what steers the entity models: the known names, and where names must agree."""
        if self.names:
            self.names.apply(document)
        if self._names_agree:
            _, starts, _, firsts = segments = document.segments
            words = firsts[1:-1].tolist() if by_line else section_starts(document.text, segments)
            document.scopes = [starts.item(at) for at in words if at < len(starts)]
        return document

    @cached_property
    def _checked_chains(self) -> dict[Tokenizer, Chain]:
        """A component that lacks a column would else say so only when its own is read."""
        for chain in self.chains.values():
            chain.check_words_suffice()
        return self.chains

    def _split_by(
        self, tokenizer: Tokenizer, document: Document, by_line: bool = False
    ) -> Document:
        """Return the document if this tokenizer split it, and else give it a variant."""
        if tokenizer is self.tokenizer:
            return document
        text = document.text
        segments = tokenizer.segment_lines(text) if by_line else tokenizer.segment(text)
        document.variants.append(variant := Document(text, segments, document.indent))
        variant.listed, variant.scopes = document.listed, document.scopes
        return variant

    def _chain_for(self, tokenizer: Tokenizer) -> Chain:
        """Chain the parts with this tokenizer, and all earlier ones if any reads their labels."""
        places = [place for place, own in enumerate(self.tokenizers) if own == tokenizer]
        mine = [self.parts[place] for place in places]
        if not any(map(_reads_columns, mine)):
            return Chain(mine)
        return Chain(self.parts[: places[-1] + 1], hidden=set(range(places[-1])) - set(places))


def _tokenizer_for(part: Part, usual: Tokenizer | None) -> Tokenizer:
    """Return the tokenizer that a part was trained with, or else the pipeline's."""
    if isinstance(part, Predictor) and (part.options.tokenizer or usual is None):
        return tokenizer_of(part.options)
    return usual or ENGLISH


def _finds_spans(part: Part) -> bool:
    return isinstance(part, Predictor) and part.writes in SPAN_ROLES


def _reads_columns(part: Part) -> bool:
    return isinstance(part, Predictor) and part.encoder.n_columns != 1


def _complete(chain: Chain) -> None:
    """Add the components that follow from the taggers' labels."""
    models = {each.writes[0]: each for each in chain.components if isinstance(each, ModelComponent)}
    if MORPHOLOGY in models:
        chain.append(Morphology(chain.columns))
    if "xpos" in models and is_penn(chain.columns["xpos"]):
        if "upos" in models:
            chain.append(Agreement(models["upos"]))
        if "lemma" not in chain.columns:
            chain.append(EnglishLemmas())
