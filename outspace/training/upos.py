"""Train the linear tagger that helps a parser's network with UPOS.

A network has no row for a rare word, and on a small treebank it tags less well than a linear model.
The sum of their scores beats both.
"""

from __future__ import annotations

from collections.abc import Sequence

from outspace.formats.treebank import GoldSentence
from outspace.options import Options
from outspace.prediction.predictor import Predictor
from outspace.prediction.tasks import TAGGING
from outspace.search.labels import PlainCoding
from outspace.search.trees import TreeLabels
from outspace.training import encoders
from outspace.training.data import Labelled
from outspace.training.task import train_on

# Each reads one word, so their sum is worked out once for each word type.
_TEMPLATES = (
    *("word[0]", "norm[0]", "shape[0]", "shape4[0]"),
    *(f"prefix{size}[0]" for size in range(1, 5)),
    *(f"suffix{size}[0]" for size in range(1, 6)),
    *(f"{view}[{offset}]" for view in ("norm", "suffix3", "shape") for offset in (-1, 1)),
)


def train_upos(
    sentences: Sequence[GoldSentence], labels: TreeLabels, seed: int
) -> Predictor | None:
    """Return None if there is no choice of tag."""
    names = [upos for upos in labels.fine_counts if upos is not None]
    if not 1 < len(names) == len(labels.fine_counts):
        return None
    options = Options(method="cascade", order=0, features=_TEMPLATES, seed=seed)
    words, tags = [each.forms for each in sentences], [each.upos for each in sentences]
    data, coding = Labelled(words, tags, words, list(tags)), PlainCoding(tuple(names))
    return train_on(TAGGING, options, coding, encoders.fit(TAGGING, options, data, coding), data)
