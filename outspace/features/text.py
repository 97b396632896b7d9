"""Encodes sentences with templates."""

from __future__ import annotations

import codecs
import os
import pathlib
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from outspace._core.scoring import Layout, Mask, Packed, Templates, TextInput, view
from outspace.arrays import Arrays
from outspace.errors import FormatError
from outspace.features import presets, templates
from outspace.features.encoder import Encoder, Sites
from outspace.features.lexicons import Clusters, Gazetteers
from outspace.features.templates import Template
from outspace.network.layers import Network
from outspace.options import Options

_LINE_END = re.compile(r"\r\n?|\n")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class TextEncoder(Encoder):
    """Tokens have `n_columns`; gazetteers and clusters add one each after those.

    A `network` reads the words. With one, there need be no templates at all.
    """

    format_name = "text"

    def __init__(
        self,
        lines: Sequence[str],
        n_columns: int,
        gazetteers: Gazetteers | None = None,
        clusters: Clusters | None = None,
        network: Network | None = None,
    ) -> None:
        self._n_columns, self.gazetteers, self.clusters = n_columns, gazetteers, clusters
        self.network = network
        self._lexicons = [lexicon for lexicon in (gazetteers, clusters) if lexicon is not None]
        width = n_columns + len(self._lexicons)
        parsed = templates.parse(lines, width) if lines or network is None else []
        early, late, self._edges = (
            [template for template in parsed if template.scope == scope]
            for scope in ("", "cost", "edge")
        )
        self._sites, self._n_late = early + late, len(late)
        sites, edges = ([(t.seed, t.parts) for t in group] for group in (self._sites, self._edges))
        self._compiled = Templates(width, sites, edges, self._n_late)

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
        gazetteers = Gazetteers(options.gazetteers) if options.gazetteers else None
        clusters = Clusters(options.clusters) if options.clusters else None
        if gazetteers:
            lines += presets.around(n_columns)
        if clusters:
            lines += presets.for_clusters(n_columns + bool(gazetteers))
        return cls(lines, n_columns, gazetteers, clusters, network)

    @property
    def n_columns(self) -> int:
        return self._n_columns

    @property
    def lines(self) -> list[str]:
        return [template.text for template in self._sites + self._edges]

    @property
    def n_summed(self) -> int:
        return len(self._sites)

    @property
    def n_late(self) -> int:
        return self._n_late

    @property
    def options(self) -> dict[str, Any]:
        """The templates are the user's own, without those for the lexicons' columns."""
        return {
            "features": [
                template.text
                for template in self._sites + self._edges
                if all(part.column < self.n_columns for part in template.parts)
            ],
            "gazetteers": self.gazetteers and self.gazetteers.lists,
            "clusters": self.clusters and self.clusters.clusters,
        }

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> TextEncoder:
        if type(meta["columns"]) is not int or meta["columns"] < 1:
            raise ValueError("tokens have an impossible number of columns")
        gazetteers = Gazetteers(meta["gazetteers"]) if meta["gazetteers"] else None
        clusters = Clusters(meta["clusters"]) if meta["clusters"] else None
        network = Network.from_state(meta["network"], arrays) if "network" in meta else None
        return cls(meta["templates"], meta["columns"], gazetteers, clusters, network)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        meta = {
            "columns": self.n_columns,
            "templates": self.lines,
            "gazetteers": self.gazetteers and self.gazetteers.lists,
            "clusters": self.clusters and self.clusters.clusters,
        }
        if self.network is None:
            return meta, {}
        settings, arrays = self.network.state()
        return {**meta, "network": settings}, arrays

    def source(self, layout: Layout, mask: Mask, summed: Packed | None) -> TextInput:
        network = None if self.network is None else self.network.compiled
        return TextInput(layout, mask, self._compiled, self._lexicons, network, summed)

    def load(self, source: Any, inputs: Sequence[Any], first: int) -> None:
        source.load(inputs)

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        n_labels = 1 if self.network is None else self.network.n_labels
        source = self.source(Layout([(0, 1)]), Mask(n_labels), None)
        source.load(inputs)
        lengths, keys, edges = source.all_keys()
        shapes = np.stack([np.ones_like(lengths), lengths], axis=1)
        starts = np.arange(len(keys) + 1, dtype=np.int64) * len(self._sites)
        scores = source.all_scores()
        return Sites(shapes, starts, keys.ravel(), None, edges[:, None, :], self._n_late, scores)

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        rows = self._rows(item)
        sites, edges = (
            [_name(template, rows, site) for site in range(len(rows)) for template in group]
            for group in (self._sites, self._edges)
        )
        return sites, edges

    def _rows(self, sentence: Any) -> list[tuple[str, ...]]:
        """Each token's columns, those of the lexicons included."""
        rows = [(t,) if isinstance(t, str) else tuple(t[: self.n_columns]) for t in sentence]
        for lexicon in self._lexicons:
            marks = lexicon([row[0] for row in rows])
            rows = [(*row, mark) for row, mark in zip(rows, marks, strict=True)]
        return rows


def _name(template: Template, rows: list[tuple[str, ...]], site: int) -> str:
    def seen(part: templates.Part) -> str:
        position = site + part.offset
        if not 0 <= position < len(rows):
            return "<start>" if position < 0 else "<end>"
        return view(rows[position][part.column], part.view, part.size)

    return " + ".join(f"{part}={seen(part)}" for part in template.parts) or template.text


def _template_lines(features: Any, n_columns: int) -> list[str]:
    """Resolve a preset's name, a file, template text or a list of lines, and check them."""
    path = None
    if isinstance(features, str) and features in presets.PRESETS:
        return presets.preset(features, n_columns)
    if isinstance(features, str | os.PathLike) and os.path.isfile(features):  # noqa: PTH113
        path, contents = features, pathlib.Path(features).read_bytes()
        # The language is ASCII, so only a comment can suffer from a wrong guess.
        encoding = "utf-16" if contents.startswith(_UTF16_MARKS) else "utf-8"
        lines = _LINE_END.split(contents.decode(encoding, "backslashreplace"))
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
