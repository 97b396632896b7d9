"""A tiny parser and a tiny pipeline, trained once on the invented treebank."""

import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import invented_treebank as invented

import outspace

_FIELDS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel"]
_RELATIONS = {"DET": "det", "ADP": "case", "PUNCT": "punct", "CCONJ": "cc", "ADV": "advmod"}


def conllu(n_sentences=60, seed=0, without=""):
    """The invented treebank, with XPOS and several relations, and `without` some columns."""
    lines = []
    for line in invented.conllu(n_sentences, seed).split("\n"):
        row = line.split("\t")
        if row[0].isdigit():
            row[4] = row[3][0] + row[5][-4:]
            if row[6] != "0":
                row[7] = _RELATIONS.get(row[3], "nsubj" if int(row[0]) < int(row[6]) else "obj")
            for name in without.split():
                row[_FIELDS.index(name)] = "_"
        lines.append("\t".join(row))
    return "\n".join(lines)


@contextmanager
def files(*texts):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.conllu") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        yield paths


@cache
def parser():
    with files(conllu()) as paths:
        return outspace.Parser(epochs=6).train(paths)


@cache
def pipeline():
    with files(conllu(100)) as paths:
        return outspace.train_pipeline(paths, epochs=6)
