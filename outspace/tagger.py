"""The tagger."""

from __future__ import annotations

from typing import Any

from outspace.frontends.nltk_methods import NltkMethods
from outspace.search.labels import PlainCoding


class Tagger(NltkMethods):
    """Gives each token of a sentence a label, such as its part of speech.

    >>> tagger = Tagger().train([[("Dogs", "NOUN"), ("bark", "VERB")]])
    >>> tagger.tag(["Dogs", "bark"])
    [('Dogs', 'NOUN'), ('bark', 'VERB')]
    """

    _kind = "tagger"
    _gate_tolerance = 0.03  # A tenth of a point of accuracy buys half the time.

    def _preset(self, inputs: list[Any], n_columns: int, coding: PlainCoding) -> str:
        return "pos"
