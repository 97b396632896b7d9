"""Encodes the user's own features for a sequence, scaling the real-valued ones.

Training sorts features into three kinds:

- An *indicator* was only ever 0 or 1, and passes through.
- A *sparse* feature is mostly 0, which means absent. It is divided by its typical size.
- A *dense* feature is mostly not 0, so 0 is a value like any other. It is standardised.

Sparse and dense features that occur often enough also fire an indicator of their quantile bin,
which lets a linear model bend, and resolves what clipping flattens.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from outspace.errors import blaming
from outspace.features import identifiers, numeric
from outspace.features.encoder import Encoder, Sites
from outspace.features.entries import Entries, flatten
from outspace.support.arrays import Arrays, stored

_CLIP = 3.0
_SAMPLES_PER_BIN = 25
_BIN_VALUE = 0.5  # At 1, the bins of an embedding overfit and drown its linear terms.
_HUGE = np.finfo(np.float64).max


class _Terms(NamedTuple):
    """Encoded features, grouped by kind rather than by site."""

    sites: NDArray[np.intp]
    keys: NDArray[np.uint32]
    values: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class VectorEncoder(Encoder):
    """Encoder for dicts, string lists, and dense or sparse matrices. Build one with `fit`."""

    format_name = "vectors"

    width: int | None  # of the training matrices; None if features have names
    reals: NDArray[np.uint32]  # [R] sorted keys of the sparse and dense features
    dense: NDArray[np.bool_]  # [R]
    centres: NDArray[np.float64]  # [R]
    scales: NDArray[np.float64]  # [R]
    binned: NDArray[np.bool_]  # [R]
    cuts: NDArray[np.float64]  # [B, BINS - 1], a row for each binned feature
    dense_names: tuple[str, ...]  # An input need not mention a dense feature that is 0.
    seen: frozenset[str] = frozenset()  # the names in the training data, which are not saved

    @classmethod
    def fit(cls, inputs: Sequence[Any]) -> VectorEncoder:
        """Learn each real feature's scale and bins. Errors name the sequence, counted from 0."""
        sequences = _flatten_all(inputs)
        width = next((entries.width for entries in sequences if len(entries.counts)), None)
        _check_widths(sequences, width)
        n_sites = sum(len(entries.counts) for entries in sequences)
        _, keys, values = _concatenate(sequences)
        reals = np.unique(keys[values != 1])
        members = np.flatnonzero(_find(reals, keys) >= 0)
        members = members[np.argsort(keys[members], kind="stable")]
        firsts = np.searchsorted(keys[members], reals)
        counts = np.diff(firsts, append=len(members))
        dense = (2 * counts > n_sites) & (counts > 1)
        centres, scales = np.zeros(len(reals)), np.ones(len(reals))
        binned, cuts = np.zeros(len(reals), dtype=bool), []
        for index, (first, count) in enumerate(zip(firsts, counts, strict=True)):
            sample = values[members[first : first + count]]
            if dense[index]:
                sample = np.pad(sample, (0, max(0, n_sites - count)))
                centres[index], scales[index] = _centre_and_scale(sample)
            else:
                scales[index] = np.sort(np.abs(sample))[count // 2]
            bins = min(numeric.BINS, len(sample) // _SAMPLES_PER_BIN)
            if bins > 1 and sample.min() < sample.max():
                binned[index] = True
                cuts.append(numeric.quantile_cuts(sample, bins))
        table = np.array(cuts, dtype=np.float64).reshape(-1, numeric.BINS - 1)
        names = tuple(_entry_names(sequences, members[firsts[dense]]))
        seen = chain.from_iterable(e.sources for e in sequences if isinstance(e.sources, list))
        return cls(width, reals, dense, centres, scales, binned, table, names, frozenset(seen))

    @classmethod
    def from_state(cls, meta: dict[str, Any], arrays: Arrays) -> VectorEncoder:
        """Rebuild what `state` described. Raises ValueError if anything is amiss."""
        if not isinstance(meta, dict) or meta.keys() != {"width", "dense_names"}:
            raise ValueError("the encoder's settings are malformed")
        width, names = meta["width"], meta["dense_names"]
        if width is not None and (type(width) is not int or width < 0):
            raise ValueError("the encoder's width is malformed")
        reals = stored(arrays, "reals", np.uint32, None)
        dense = stored(arrays, "dense", np.uint8, len(reals)) != 0
        binned = stored(arrays, "binned", np.uint8, len(reals)) != 0
        centres = stored(arrays, "centres", np.float64, len(reals))
        scales = stored(arrays, "scales", np.float64, len(reals))
        cuts = numeric.stored_cuts(arrays, "cuts", int(binned.sum()))
        if (reals[1:] <= reals[:-1]).any():
            raise ValueError("the encoder's keys are out of order")
        if not (np.isfinite(centres) & np.isfinite(scales) & (scales > 0)).all():
            raise ValueError("the encoder's scales are malformed")
        if not isinstance(names, list) or [type(name) for name in names] != [str] * dense.sum():
            raise ValueError("the encoder's feature names are malformed")
        return cls(width, reals, dense, centres, scales, binned, cuts, tuple(names))

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return {"width": self.width, "dense_names": list(self.dense_names)}, {
            "reals": self.reals,
            "dense": self.dense.astype(np.uint8),
            "centres": self.centres,
            "scales": self.scales,
            "binned": self.binned.astype(np.uint8),
            "cuts": self.cuts,
        }

    def encode(self, inputs: Sequence[Any], first: int = 0) -> Sites:
        return self._encode(_flatten_all(inputs, first), first)

    def encode_for_training(
        self, inputs: Sequence[Any], words: Collection[str]
    ) -> tuple[Encoder, Sites]:
        sequences = _flatten_all(inputs)
        named = (each.sources for each in sequences if isinstance(each.sources, list))
        private = list(map(numeric.name_key, identifiers.private_names(named, words)))
        return self, self._encode(sequences, 0, private)

    def _encode(self, sequences: list[Entries], first: int, omitted: Sequence[int] = ()) -> Sites:
        _check_widths(sequences, self.width, first)
        shapes = np.array([(1, len(each.counts)) for each in sequences], np.int32).reshape(-1, 2)
        n_sites = int(shapes[:, 1].sum())
        raw = _concatenate(sequences)
        if omitted:
            kept = ~np.isin(raw.keys, omitted)
            raw = _Terms(raw.sites[kept], raw.keys[kept], raw.values[kept])
        sites, keys, values = self._terms(raw, n_sites)
        order = np.argsort(sites, kind="stable")
        starts = np.zeros(n_sites + 1, dtype=np.int64)
        np.cumsum(np.bincount(sites, minlength=n_sites), out=starts[1:])
        weights = None if (values == 1).all() else values.astype(np.float32)[order]
        return Sites(shapes, starts, keys[order], weights, np.zeros((n_sites, 1, 0), np.uint32))

    def names(self, item: Any) -> tuple[list[str], list[str]]:
        keys = self.encode([item]).keys
        entries = flatten(item)
        known = {key: entries.name(entry) for entry, key in enumerate(entries.keys.tolist())}
        known.update(zip(self.reals[self.dense].tolist(), self.dense_names, strict=True))
        for key, cuts in zip(self.reals[self.binned].tolist(), self.cuts, strict=True):
            if key in known:
                for index, bin_key in enumerate(numeric.join_keys(key, range(numeric.BINS))):
                    known[int(bin_key)] = numeric.bin_name(known[key], cuts, index)
        known[numeric.BIAS] = numeric.BIAS_NAME
        return [known[key] for key in keys.tolist()], []

    def _terms(self, raw: _Terms, n_sites: int) -> _Terms:
        """The bias, the indicators, then each real feature's linear term and bin."""
        everywhere = np.arange(n_sites)
        parts = [_Terms(everywhere, np.full(n_sites, numeric.BIAS, np.uint32), np.ones(n_sites))]
        found = _find(self.reals, raw.keys)
        plain = found < 0
        # Training never saw these at another value than 1, so nothing is known of their scale.
        parts.append(_Terms(raw.sites[plain], raw.keys[plain], raw.values[plain].clip(-1, 1)))
        if len(self.reals):
            sites, real, values = self._with_zeros(
                raw.sites[~plain], found[~plain], raw.values[~plain], n_sites
            )
            with np.errstate(over="ignore"):
                linear = ((values - self.centres[real]) / self.scales[real]).clip(-_CLIP, _CLIP)
            kept = linear != 0
            parts.append(_Terms(sites[kept], self.reals[real[kept]], linear[kept]))
            kept = self.binned[real]
            sites, real, values = sites[kept], real[kept], values[kept]
            rows = (np.cumsum(self.binned) - 1)[real]
            bins = sum(values >= cut[rows] for cut in self.cuts.T)
            keys = numeric.join_keys(self.reals[real], bins)
            parts.append(_Terms(sites, keys, np.full(len(sites), _BIN_VALUE)))
        return _Terms(*map(np.concatenate, zip(*parts, strict=True)))

    def _with_zeros(
        self, sites: NDArray[Any], real: NDArray[Any], values: NDArray[Any], n_sites: int
    ) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Add an entry of 0 wherever a site lacks a dense feature."""
        dense = np.flatnonzero(self.dense)
        missing = np.ones((n_sites, len(dense)), dtype=bool)
        given = self.dense[real]
        missing[sites[given], (np.cumsum(self.dense) - 1)[real[given]]] = False
        where, which = np.nonzero(missing)
        zeros = np.zeros(len(where))
        return np.append(sites, where), np.append(real, dense[which]), np.append(values, zeros)


def _flatten_all(inputs: Sequence[Any], first: int = 0) -> list[Entries]:
    sequences = []
    for index, sequence in enumerate(inputs, first):
        with blaming(f"sequence {index}"):
            sequences.append(flatten(sequence))
    return sequences


def _check_widths(sequences: list[Entries], width: int | None, first: int = 0) -> None:
    def form(columns: int | None) -> str:
        return "named features" if columns is None else f"{columns} numeric columns"

    for index, entries in enumerate(sequences, first):
        if len(entries.counts) and entries.width != width:
            raise ValueError(f"sequence {index}: expected {form(width)}, not {form(entries.width)}")


def _concatenate(sequences: list[Entries]) -> _Terms:
    sequences = sequences or [flatten([])]
    counts = np.concatenate([entries.counts for entries in sequences])
    return _Terms(
        np.repeat(np.arange(len(counts)), counts),
        np.concatenate([entries.keys for entries in sequences]),
        np.concatenate([entries.values for entries in sequences]),
    )


def _entry_names(sequences: list[Entries], positions: NDArray[np.intp]) -> list[str]:
    """Name entries by their positions in the concatenation."""
    starts = np.cumsum([0, *(len(entries.keys) for entries in sequences)])
    owners = np.searchsorted(starts, positions, side="right") - 1
    return [sequences[i].name(at - starts[i]) for i, at in zip(owners, positions, strict=True)]


def _find(table: NDArray[np.uint32], keys: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Each key's index in the sorted `table`, or -1."""
    if not len(table):
        return np.full(len(keys), -1)
    index = np.searchsorted(table, keys).clip(max=len(table) - 1)
    return np.where(table[index] == keys, index, -1)


def _centre_and_scale(sample: NDArray[np.float64]) -> tuple[float, float]:
    """The median, and a spread that outliers cannot inflate: for a Gaussian, its deviation."""
    centre = np.sort(sample)[len(sample) // 2]
    with np.errstate(over="ignore"):
        gaps = np.sort(np.abs(sample[sample != centre] - centre))
    if not len(gaps):
        return 0.0, abs(centre)
    return centre, min(gaps[int(0.68 * len(gaps))], _HUGE)
