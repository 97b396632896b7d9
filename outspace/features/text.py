"""Encodes sentences with templates."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np

from outspace._core.scoring import Layout, Mask, Packed, Templates, TextInput, view
from outspace.errors import FormatError
from outspace.features import identifiers, presets, templates
from outspace.features.encoder import Encoder, Loader, Sites
from outspace.features.lexicons import Lexicons
from outspace.features.templates import Template
from outspace.network.layers import Network
from outspace.options import Options
from outspace.support.arrays import Arrays
from outspace.support.paths import expanded

_LINE_END = re.compile(r"\r\n?|\n")
# In version 1, neither `word` nor CRF++'s macro could tell an opening quote from a closing one.
_TRANSFORMS = {1: {"cell": "word"}, 2: {"word": "quoted"}}


class TextEncoder(Encoder):
    """Tokens have `n_columns`; gazetteers and clusters add one each after those.

    A `network` reads the words. With one, there need be no templates at all. `views` is the
    format version whose views of a word the weights were learned with. In the `folded` columns,
    templates read the digits of a long number as zeros.
    """

    format_name = "text"
    n_columns: int

    def __init__(
        self,
        lines: Sequence[str],
        n_columns: int,
        lexicons: Lexicons | None = None,
        network: Network | None = None,
        views: int = 2,
        folded: Sequence[int] = (),
    ) -> None:
        self.views, self.folded = views, tuple(folded)
        self.n_columns, self.lexicons, self.network = n_columns, lexicons or Lexicons(), network
        width = n_columns + len(self.lexicons.given)
        parsed = templates.parse(lines, width) if lines or network is None else []
        parsed = [each._replace(parts=tuple(map(self._seen, each.parts))) for each in parsed]
        early, late, self._edges = (
            [template for template in parsed if template.scope == scope]
            for scope in ("", "cost", "edge")
        )
        self._sites = early + late
        self.n_summed, self.n_late = len(self._sites), len(late)
        sites, edges = ([(t.seed, t.parts) for t in group] for group in (self._sites, self._edges))
        self.compiled = Templates(width, sites, edges, self.n_late, self.folded)

    def _seen(self, part: templates.TemplatePart) -> templates.TemplatePart:
        return part._replace(view=_TRANSFORMS[self.views].get(part.view, part.view))

    @classmethod
    def build(
        cls,
        options: Options,
        default: Sequence[str],
        n_columns: int,
        network: Network | None = None,
    ) -> TextEncoder:
        """`default` are the templates to use if the options name none."""
        features = options.features
        lines = list(default) if features is None else _template_lines(features, n_columns)
        lexicons = Lexicons.of(vars(options))
        return cls(lines + lexicons.templates(n_columns), n_columns, lexicons, network)

    @property
    def lines(self) -> list[str]:
        return [template.text for template in self._sites + self._edges]

    @property
    def options(self) -> dict[str, Any]:
        """The templates are the user's own, without those for the lexicons' columns."""
        return {
            "features": [
                template.text
                for template in self._sites + self._edges
                if all(part.column < self.n_columns for part in template.parts)
            ],
            **self.lexicons.state(),
        }

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> TextEncoder:
        if type(meta["columns"]) is not int or meta["columns"] < 1:
            raise ValueError("tokens have an impossible number of columns")
        views, folded = meta.get("views", 1), meta.get("folded", ())
        if not all(type(column) is int and 0 <= column < meta["columns"] for column in folded):
            raise ValueError("digits are folded in a column that tokens lack")
        network = Network.from_state(meta["network"], arrays) if "network" in meta else None
        return cls(meta["templates"], meta["columns"], Lexicons.of(meta), network, views, folded)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta = {"columns": self.n_columns, "templates": self.lines, "views": self.views}
        meta |= {"folded": list(self.folded), **self.lexicons.state()}
        if self.network is None:
            return meta, {}
        settings, arrays = self.network.state()
        return {**meta, "network": settings}, arrays

    def source(self, layout: Layout, mask: Mask, summed: Packed | None) -> TextInput:
        head = None if self.network is None else self.network.reader()
        return TextInput(layout, mask, self.compiled, self.lexicons.given, head, summed)

    def loader(self, source: TextInput) -> Loader:
        return source.load

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        n_labels = 1 if self.network is None else self.network.n_labels
        source = self.source(Layout([(0, 1)]), Mask(n_labels), None)
        source.load(inputs)
        lengths, keys, edges = source.all_keys()
        shapes = np.stack([np.ones_like(lengths), lengths], axis=1)
        starts = np.arange(len(keys) + 1, dtype=np.int64) * len(self._sites)
        scores = source.all_scores()
        return Sites(shapes, starts, keys.ravel(), None, edges[:, None, :], self.n_late, scores)

    def encode_for_training(
        self, inputs: Sequence[Any], words: Collection[str]
    ) -> tuple[Encoder, Sites]:
        encoder = self
        if self.lines and not self.folded:  # It is new, or was saved before digits were folded.
            folded = identifiers.columns_to_fold(inputs, self.n_columns)
            parts = self.lines, self.n_columns, self.lexicons, self.network, self.views
            encoder = TextEncoder(*parts, folded)
        return encoder, encoder.encode(inputs)

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        rows = self._rows(item)
        sites, edges = (
            [
                _name(template, rows, site, self.folded)
                for site in range(len(rows))
                for template in group
            ]
            for group in (self._sites, self._edges)
        )
        return sites, edges

    def _rows(self, sentence: Any) -> list[tuple[str, ...]]:
        """Each token's columns, those of the lexicons included."""
        rows = [(t,) if isinstance(t, str) else tuple(t[: self.n_columns]) for t in sentence]
        for lexicon in self.lexicons.given:
            marks = lexicon([row[0] for row in rows])
            rows = [(*row, mark) for row, mark in zip(rows, marks, strict=True)]
        return rows


def count_columns(sentences: list[Any]) -> int | None:
    """Count the columns of the first token, or return None if there is no token."""
    token = next(chain.from_iterable(sentences), None)
    return None if token is None else len(token) if isinstance(token, tuple) else 1


def _name(template: Template, rows: list[tuple[str, ...]], site: int, folded: Sequence[int]) -> str:
    def seen(part: templates.TemplatePart) -> str:
        position = site + part.offset
        if not 0 <= position < len(rows):
            return "<start>" if position < 0 else "<end>"
        return view(rows[position][part.column], part.view, part.size, part.column in folded)

    return " + ".join(f"{part}={seen(part)}" for part in template.parts) or template.text


def _template_lines(features: Any, n_columns: int) -> list[str]:
    """Resolve a preset's name, a file, template text or a list of lines, and check them."""
    path = None
    if isinstance(features, str) and features in presets.PRESETS:
        return presets.preset(features, n_columns)
    if isinstance(features, str | os.PathLike) and os.path.isfile(expanded(features)):  # noqa: PTH113
        # The language is ASCII, so only a comment can be in another encoding.
        path, text = features, expanded(features).read_text("utf-8", "backslashreplace")
        lines = text.split("\n")
    elif isinstance(features, str) and "[" in features:
        lines = _LINE_END.split(features)
    elif isinstance(features, list | tuple) and all(isinstance(line, str) for line in features):
        lines = list(features)
    else:
        raise ValueError(
            f"features={features!r:.80} is neither a preset ({', '.join(presets.PRESETS)}), a "
            "file of templates, templates nor a function"
        )
    parsed = templates.parse(lines, n_columns, path)
    if parsed == [templates.BIAS]:
        raise FormatError("no template reads the tokens", path)
    return [template.text for template in parsed]
