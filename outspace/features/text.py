"""Encodes sentences with templates."""

from __future__ import annotations

import codecs
import os
import pathlib
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from outspace._core.scoring import KeyIndex, Layout, Mask, Templates, TextInput, Tokens, view
from outspace.errors import FormatError
from outspace.features import presets, templates
from outspace.features.lexicons import Clusters, Gazetteers
from outspace.features.sites import Arrays, Sites
from outspace.features.templates import Template
from outspace.options import Options

_LINE_END = re.compile(r"\r\n?|\n")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class TextEncoder:
    """Tokens have `n_columns`; gazetteers and clusters add one each after those."""

    def __init__(
        self,
        lines: Sequence[str],
        n_columns: int,
        gazetteers: Gazetteers | None = None,
        clusters: Clusters | None = None,
    ) -> None:
        self.n_columns, self.gazetteers, self.clusters = n_columns, gazetteers, clusters
        self.lexicons: list[Callable[[Sequence[str]], list[str]]] = [
            lexicon for lexicon in (gazetteers, clusters) if lexicon is not None
        ]
        width = n_columns + len(self.lexicons)
        parsed = templates.parse(lines, width)
        early, late, self._edges = (
            [template for template in parsed if template.scope == scope]
            for scope in ("", "cost", "edge")
        )
        self._sites, self._n_late = early + late, len(late)
        sites, edges = ([(t.seed, t.parts) for t in group] for group in (self._sites, self._edges))
        self.compiled = Templates(width, sites, edges, self._n_late)

    @classmethod
    def build(cls, options: Options, default: str, n_columns: int) -> TextEncoder:
        lines = _template_lines(
            default if options.features is None else options.features, n_columns
        )
        gazetteers = Gazetteers(options.gazetteers) if options.gazetteers else None
        clusters = Clusters(options.clusters) if options.clusters else None
        if gazetteers:
            lines += presets.around(n_columns)
        if clusters:
            lines += presets.for_clusters(n_columns + bool(gazetteers))
        return cls(lines, n_columns, gazetteers, clusters)

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> TextEncoder:
        if type(meta["columns"]) is not int or meta["columns"] < 1:
            raise ValueError("tokens have an impossible number of columns")
        gazetteers = Gazetteers(meta["gazetteers"]) if meta["gazetteers"] else None
        clusters = Clusters(meta["clusters"]) if meta["clusters"] else None
        return cls(meta["templates"], meta["columns"], gazetteers, clusters)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return {
            "columns": self.n_columns,
            "templates": [template.text for template in self._sites + self._edges],
            "gazetteers": self.gazetteers and self.gazetteers.lists,
            "clusters": self.clusters and self.clusters.clusters,
        }, {}

    def encode(self, inputs: Sequence[Any]) -> Sites:
        source = TextInput(Layout([(0, 1)]), Mask(1), self.compiled, KeyIndex())
        source.load(map(self._rows, inputs) if self.lexicons else inputs)
        lengths, keys, edges = source.all_keys()
        shapes = np.stack([np.ones_like(lengths), lengths], axis=1)
        starts = np.arange(len(keys) + 1, dtype=np.int64) * len(self._sites)
        return Sites(shapes, starts, keys.ravel(), None, edges[:, None, :], self._n_late)

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        rows = self._rows(item)
        sites, edges = (
            [_name(template, rows, site) for site in range(len(rows)) for template in group]
            for group in (self._sites, self._edges)
        )
        return sites, edges

    def _rows(self, sentence: Any) -> list[tuple[str, ...]]:
        """Each token's columns, those of the lexicons included."""
        Tokens(self.n_columns).add(sentence)  # for its errors
        rows = [(t,) if isinstance(t, str) else tuple(t[: self.n_columns]) for t in sentence]
        for lexicon in self.lexicons:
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
