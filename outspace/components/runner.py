"""Take a text through a tokenizer and components, to a Document with all that they give."""

from __future__ import annotations

from collections.abc import Sequence

from outspace.annotation.document import Document
from outspace.components.agreement import Agreement, is_penn
from outspace.components.chain import Chain, Part
from outspace.components.lemmas import EnglishLemmas
from outspace.components.model import ModelComponent
from outspace.prediction.predictor import Predictor
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.rules import ENGLISH, tokenizer_of


class Annotator:
    """Without a `tokenizer`, the first part's splits the document. Others may have their own."""

    def __init__(self, parts: Sequence[Part], tokenizer: Tokenizer | None = None) -> None:
        self.tokenizers = owns = [_tokenizer_for(part, tokenizer) for part in parts]
        self.in_a_row = Chain(parts)  # all on the same tokens, with nothing added
        self.parts, self.tokenizer = parts, tokenizer or owns[0]
        self._chain = _with_english(_chain_for(self.tokenizer, parts, owns))
        self._others = {own: _chain_for(own, parts, owns) for own in owns if own != self.tokenizer}

    @property
    def needs_paragraphs(self) -> bool:
        """Whether a stream may be cut only where every tokenizer ends a sentence."""
        return bool(self._others)

    def apply(self, document: Document) -> Document:
        for tokenizer, chain in self._others.items():
            variant = Document(document.text, tokenizer.segment(document.text))
            document.variants.append(chain.apply(variant))
        return self._chain.apply(document)


def _tokenizer_for(part: Part, usual: Tokenizer | None) -> Tokenizer:
    """Return the tokenizer that a part was trained with, or else the pipeline's."""
    if isinstance(part, Predictor) and (part.options.tokenizer or usual is None):
        return tokenizer_of(part.options)
    return usual or ENGLISH


def _chain_for(tokenizer: Tokenizer, parts: Sequence[Part], owns: Sequence[Tokenizer]) -> Chain:
    """Chain the parts with this tokenizer, and the earlier ones too if any reads their labels."""
    places = [place for place, own in enumerate(owns) if own == tokenizer]
    mine = [parts[place] for place in places]
    if all(isinstance(part, Predictor) and part.encoder.n_columns == 1 for part in mine):
        return Chain(mine)
    return Chain(parts[: places[-1] + 1], hidden=set(range(len(parts))) - set(places))


def _with_english(chain: Chain) -> Chain:
    """After a tagger of Penn tags, add lemmas and make the universal tags agree."""
    models = {each.writes[0]: each for each in chain.components if isinstance(each, ModelComponent)}
    if "xpos" in models and is_penn(chain.columns["xpos"]):
        if "upos" in models:
            chain.append(Agreement(models["upos"]))
        if "lemma" not in chain.columns:
            chain.append(EnglishLemmas())
    return chain
