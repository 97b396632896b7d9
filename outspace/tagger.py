"""Tagger, the public model for one label a token."""

from __future__ import annotations

from outspace.frontends.text import TextFrontEnd
from outspace.prediction.tasks import TAGGING


class Tagger(TextFrontEnd):
    """Gives each token of a sentence a label, such as its part of speech.

    >>> tagger = Tagger().train([[("Dogs", "NOUN"), ("bark", "VERB")]])
    >>> tagger.tag(["Dogs", "bark"])
    [('Dogs', 'NOUN'), ('bark', 'VERB')]
    """

    _spec = TAGGING
