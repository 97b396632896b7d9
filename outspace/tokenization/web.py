"""The tokenizer of the bundled pipeline, which follows the English Web Treebank."""

from __future__ import annotations

from outspace.support.state import State
from outspace.tokenization.english.characters import plain_text
from outspace.tokenization.english.run_ons import sentences_in
from outspace.tokenization.english.web_words import web_words
from outspace.tokenization.rules import WEB_NAME, Bounds, RuleTokenizer
from outspace.tokenization.segments import Segments


class WebTokenizer(RuleTokenizer):
    """The English rules, which also cut at hyphens and markup, and end sentences with no stop."""

    def __init__(self, *, sentences: bool = True) -> None:
        super().__init__(WEB_NAME, sentences)

    def state(self) -> State:
        return State({"sentences": self.sentences})

    @classmethod
    def from_state(cls, state: State) -> WebTokenizer:
        return cls(sentences=state.settings.get("sentences") is not False)

    def tokenize(self, sentence: str) -> list[str]:
        return web_words(plain_text(sentence))

    def _words(self, text: str, plain: str, bounds: Bounds, padded: bool) -> Segments:
        found = [words for start, end in bounds if (words := web_words(plain[start:end]))]
        if padded:  # Otherwise the caller wants one sentence.
            found = [sentence for words in found for sentence in sentences_in(words)]
        return Segments.of(found, plain)
