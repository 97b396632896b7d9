"""Fuzz targets for tables, span exports and word vectors: files with odd values, or damaged."""

import contextlib
import csv
import datetime
import io
import json
import warnings
import zipfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow
from fuzz_mutations import NUMBERS, VALUES, edit_json, edited, overwritten
from fuzz_text import IN_FILES, read_corpus
from pyarrow import parquet

import outspace
from outspace.formats.vectors import read_vectors

EXPORTS = Path(__file__).parent / "cases" / "exports"
SPAN = {"start": 0, "end": 3, "text": "Ann", "labels": ["PER"]}
TABLES = [
    [["sentence", "word", "tag"], [1, "Ann", "B-PER"], [1, "left", "O"], [2, "Oh", "O"]],
    [["n", "token", "ner", "inner"], *([n, f"w{n}", "B-X", "O"] for n in range(1, 7))],
    [["tokens", "ner_tags"], [["Ann", "left"], ["B-PER", "O"]], [["Oh"], ["O"]]],
    [["tokens", "ner_tags"], [["Ann", "left"], [1, 0]], [["Oh"], [0]]],
    [["text", "labels"], ["Ann left us", "B-PER O O"], ["Oh no", "O O"]],
    [["annotation_id", "text", "label"], [1, "Ann\nleft.", [SPAN]], [2, "Oh.", []]],
]
CELLS = [
    *VALUES, *NUMBERS, "=A1", "=)", "#N/A", "[", "[]", "['a' ...]", "[(0, 1)]", "[{1}]", "word",
    "label", "a b", '"', "a\nb", "#", datetime.date(2024, 5, 6), datetime.time(9, 30),
    datetime.timedelta(3), [None], ["a", 1], [SPAN], b"\xff",
]  # fmt: skip
NUMBER_FORMATS = ["General", "0.00", "0%", "#,##0", "yyyy-mm-dd", "h:mm", "d-mmm", "@", "0" * 50]
IN_XML = [*IN_FILES, "<", "</c>", ' t="e"', ' t="s"', ' s="99"', "<f>A1</f>", "<v>1e999</v>"]
FEATURES = {
    "ner_tags": {"_type": "List", "feature": {"_type": "ClassLabel", "names": ["O", "B-X"]}}
}


def outcome(path, read=lambda path: read_corpus(outspace.read(path))):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            read(path)
    except outspace.FormatError as error:
        assert Path(error.path).stem == path.stem and len(str(error)) < 2000
        return "refused"
    return "read"


def table(rng, folder):
    rows = [list(row) for row in rng.choice(TABLES)]
    for _ in range(rng.randrange(4)):
        row = rng.choice(rows)
        row[rng.randrange(len(row))] = rng.choice(CELLS)
    if rng.random() < 0.2:
        rng.choice(rows).pop()
    name, save = rng.choice([("a.csv", text), ("a.tsv", text), ("a.xlsx", xlsx), ("a.parquet", pq)])
    data = save(rng, rows)
    (folder / name).write_bytes(overwritten(rng, data) if rng.random() < 0.15 else data)
    options = rng.choice([{}, {}, {}, {"label": "ner"}, {"columns": (rng.randint(1, 4), 0)}])
    return outcome(folder / name, lambda path: read_corpus(outspace.read(path, **options)))


def text(rng, rows):
    csv.writer(out := io.StringIO(), delimiter=rng.choice(",;\t")).writerows(rows)
    written = edited(rng, out.getvalue(), IN_FILES) if rng.random() < 0.4 else out.getvalue()
    return written.encode(errors="replace")


def xlsx(rng, rows):
    book = openpyxl.Workbook()
    for sheet in [book.active, book.create_sheet()][: rng.randint(1, 2)]:
        for line, row in enumerate(rows[rng.random() < 0.2 :], 1):
            for column, value in enumerate(row, 1):
                if isinstance(value, list | dict | bytes | str) or value == 10**400:
                    value = ascii(value) if value in ("\0", "\ud800") else str(value)
                cell = sheet.cell(line, column, value)
                if rng.random() < 0.2:
                    cell.number_format = rng.choice(NUMBER_FORMATS)
    book.save(saved := io.BytesIO())
    # The archive is written anew, for a changed part and for dates that the seed fixes.
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        spoilt = rng.choice(old.namelist()) if rng.random() < 0.3 else None
        for name in old.namelist():
            part = old.read(name).decode()
            part = edited(rng, part, IN_XML) if name == spoilt else part
            new.writestr(zipfile.ZipInfo(name), part.encode(errors="replace"))
    return out.getvalue()


def pq(rng, rows):
    columns = {}
    for name, *cells in zip(*rows, strict=False):
        columns[ascii(name).strip("'")] = pyarrow.array(list(map(ascii, cells)))
        with contextlib.suppress(
            ValueError, TypeError, OverflowError
        ):  # They are of several types.
            if "struct<>" not in str((typed := pyarrow.array(cells)).type):
                columns[ascii(name).strip("'")] = typed
    metadata = json.loads(json.dumps({"info": {"features": FEATURES}}))
    if rng.random() < 0.3:
        edit_json(rng, metadata, {})
    table = pyarrow.table(columns, metadata={"huggingface": json.dumps(metadata)})
    parquet.write_table(table, out := io.BytesIO(), compression="none")
    return out.getvalue()


@cache
def docbin():
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    doc = Doc(Vocab(), ["Ann", "left", "Rye"], ents=["B-PER", "O", "B-LOC"], tags=[*"NVN"])
    return DocBin(docs=[doc]).to_bytes()


def export(rng, folder):
    source = rng.choice(sorted(x for x in EXPORTS.glob("*.*") if x.suffix != ".txt"))
    if rng.random() < 0.1:
        source = Path("saved.spacy")
    data = docbin() if source.suffix == ".spacy" else source.read_bytes()
    path = folder / f"export{source.suffix}"
    if source.suffix == ".ann":
        words = source.with_suffix(".txt").read_bytes().decode()
        words = edited(rng, words, IN_FILES) if rng.random() < 0.3 else words
        path.with_suffix(".txt").write_bytes(words.encode(errors="replace"))
    if source.suffix == ".spacy":
        data = zlib.compress(overwritten(rng, zlib.decompress(data)))
    elif source.suffix in (".json", ".jsonl") and rng.random() < 0.8:
        lines = data.splitlines() if data.splitlines()[0].endswith(b"}") else [data]
        document = {"values": list(map(json.loads, lines))}
        edit_json(rng, document, {})
        values = document.get("values")
        data = "\n".join(map(json.dumps, values if isinstance(values, list) else [values])).encode()
    else:
        data = edited(rng, data.decode(), IN_FILES).encode(errors="replace")
    path.write_bytes(data)
    return outcome(path)


def vectors(rng, folder):
    def check(path):
        batches = list(read_vectors(path, "utf-8"))
        assert batches and len({found.shape[1] for _, found in batches}) == 1
        assert all(
            len(words) == len(found) and np.isfinite(found).all() for words, found in batches
        )

    lines = rng.choice(["", "4 2\n"]) + "a 1 2.5\nRoute 66 -1e-1 0\ncafé 3 4\n. 5 6\n"
    data = edited(rng, lines, IN_FILES).encode(errors="replace")
    (folder / "v.vec").write_bytes(overwritten(rng, data) if data and rng.random() < 0.3 else data)
    return outcome(folder / "v.vec", check)
