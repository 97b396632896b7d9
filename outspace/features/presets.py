"""Ready-made templates. Models store the lines, so changing these breaks none."""

from __future__ import annotations

_POS = """
word[0]; norm[0]; shape[0]; shape4[0]
prefix1[0]; prefix2[0]; prefix3[0]; prefix4[0]
suffix1[0]; suffix2[0]; suffix3[0]; suffix4[0]; suffix5[0]
norm[-1]; norm[1]; suffix3[-1]; suffix3[1]; shape[-1]; shape[1]
cost: norm[-2]; cost: norm[2]
cost: norm[-1] + norm[0]; cost: norm[0] + norm[1]; cost: norm[-1] + norm[1]
cost: suffix2[0] + norm[1]; cost: norm[-1] + suffix2[0]; cost: shape[-1] + shape[0] + shape[1]
edge: norm[0]; edge: norm[-1]; edge: suffix2[0]; edge: shape[0]
"""
_NER = """
word[0]; norm[0]; shape[0]; shape4[0]
prefix2[0]; prefix3[0]; prefix4[0]
suffix1[0]; suffix2[0]; suffix3[0]; suffix4[0]
norm[-2]; norm[-1]; norm[1]; norm[2]
suffix3[-1]; suffix3[1]; shape[-2]; shape[-1]; shape[1]; shape[2]
cost: norm[-1] + norm[0]; cost: norm[0] + norm[1]; cost: shape[-1] + shape[0] + shape[1]
edge: norm[0]; edge: norm[-1]; edge: shape[0]
"""
_CHUNK = """
norm[0]; shape[0]; suffix2[0]; suffix3[0]
norm[-2]; norm[-1]; norm[1]; norm[2]
word[-2,1]; word[-1,1]; word[0,1]; word[1,1]; word[2,1]
norm[-1] + norm[0]; norm[0] + norm[1]
word[-2,1] + word[-1,1]; word[-1,1] + word[0,1]; word[0,1] + word[1,1]; word[1,1] + word[2,1]
word[-2,1] + word[-1,1] + word[0,1]; word[-1,1] + word[0,1] + word[1,1]
word[0,1] + word[1,1] + word[2,1]
norm[0] + word[0,1]; norm[0] + word[1,1]; word[-1,1] + norm[0]
edge: word[0,1]; edge: norm[0]
"""
# Brown clusters form a tree, so the prefixes of their bits are coarser clusters.
CLUSTER_PREFIXES = (4, 6, 10)
PRESETS = {
    name: [line.strip() for line in text.strip().replace(";", "\n").splitlines()]
    for name, text in {"pos": _POS, "chunk": _CHUNK, "ner": _NER}.items()
}


def preset(name: str, n_columns: int) -> list[str]:
    """A preset's lines. Columns that it does not know are read around the site."""
    known = 2 if name == "chunk" else 1
    if n_columns < known:
        raise ValueError('the "chunk" preset needs a part-of-speech column; "ner" needs only words')
    return PRESETS[name] + [line for column in range(known, n_columns) for line in around(column)]


def around(column: int) -> list[str]:
    return [f"word[{offset},{column}]" for offset in (-1, 0, 1)]


def for_clusters(column: int) -> list[str]:
    prefixes = [f"prefix{n}[{offset},{column}]" for n in CLUSTER_PREFIXES for offset in (-1, 0, 1)]
    return around(column) + prefixes
