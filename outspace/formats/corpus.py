"""`read`: find the files and the format of labelled data, and iterate over its sentences."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from outspace.errors import FormatError
from outspace.formats import conllu
from outspace.formats.lines import check_encoding, errors_in, open_binary, read_blocks
from outspace.formats.reading import Located, Reading
from outspace.spans import Text
from outspace.support.paths import expanded

Sentence = list[tuple[Any, ...]]


class _Format(NamedTuple):
    reader: str  # imported on first use, as tagging needs none
    extensions: str
    opens_file: bool = False  # The reader takes a path, not blocks of lines.


_FORMATS = {
    "conll": _Format("tables.reader:read", ".conll .iob .iob2 .bio .tsv"),
    "conllu": _Format("conllu:read", ".conllu"),
    "csv": _Format("tables.reader:read_csv", ".csv"),
    "xlsx": _Format("tables.xlsx:read", ".xlsx .xlsm", opens_file=True),
    "parquet": _Format("tables.parquet:read", ".parquet", opens_file=True),
    "json": _Format("exports:read", ".json .jsonl .ndjson"),
    "brat": _Format("standoff.brat:read", ".ann", opens_file=True),
    "docbin": _Format("standoff.docbin:read", ".spacy", opens_file=True),
    "ptb": _Format("ptb:read", ".mrg .ptb"),
    "wsj-pos": _Format("wsj_pos:read", ".pos"),
    "slash": _Format("slash:read", ".slash"),
    "crfsuite": _Format("crfsuite:read", ".crfsuite"),
}
FORMATS = tuple(_FORMATS)
TABLES = ("conll", "csv", "xlsx", "parquet")  # Their readers choose among the file's columns.
SINGLE_LABEL = ("ptb", "wsj-pos", "slash", "crfsuite")  # They have no labels to choose among.
_EXTENSIONS = {each: name for name in FORMATS for each in _FORMATS[name].extensions.split()}
_OTHER_SHEETS = (".xls", ".xlsb", ".ods", ".numbers", ".arrow", ".feather")


@dataclass(frozen=True)
class Corpus:
    """Sentences that are read afresh each time they are iterated over. See `read`."""

    files: tuple[Path, ...]
    format: str
    encoding: str
    label: str | None
    unknown: str | None
    columns: tuple[int, ...] | None = None

    def __iter__(self) -> Iterator[Sentence]:
        width = 0
        for path in self.files:
            for sentence, _, _ in self.located(self.reading(path)):
                width = width or len(sentence[0])
                if len(sentence[0]) != width:
                    reason = f"has {len(sentence[0])} columns where earlier files have {width}"
                    raise FormatError(reason, path)
                yield sentence

    def texts(self) -> Iterator[Text]:
        """Yield each (text, [(start, end, label)]) of files that mark spans of characters.

        The spans are in order, and count code points. Other files raise FormatError.
        """
        for path in self.files:
            last = None
            for _, lines, text in self.located(self.reading(path)):
                if text is None:
                    raise FormatError("this holds tokens, not text with spans", path, lines[0])
                if text is not last:
                    yield (last := text)

    def reading(self, path: Path) -> Reading:
        """Prepare a pass over one of the files, for `located`."""
        return Reading(path, self.label, self.unknown, self.columns, encoding=self.encoding)

    def located(self, reading: Reading) -> Iterator[Located]:
        """Yield one file's sentences with their lines, and note in `reading` how it was read."""
        assert reading.path is not None
        with errors_in(reading.path):
            for found in self._read(reading.path, reading):
                if self.columns and self.format not in TABLES:
                    found = Located(_picked(found.tokens, self.columns), found.lines)
                if self.unknown is not None:
                    found.tokens[:] = self._hide_unknown(found.tokens)
                yield found
        reading.warn_of_losses()

    def _read(self, path: Path, reading: Reading) -> Iterator[Located]:
        format = _FORMATS[self.format]
        reader = resolve_name(f"outspace.formats.{format.reader}")
        if format.opens_file:
            yield from reader(path, reading)
            return
        with open_binary(path) as stream:
            # A whole export is often one line of JSON.
            blocks = read_blocks(stream, self.encoding, limit_lines=self.format != "json")
            yield from reader(blocks, reading)

    def _hide_unknown(self, sentence: Sentence) -> Sentence:
        return [(*token[:-1], None) if token[-1] == self.unknown else token for token in sentence]


def _picked(sentence: Sentence, columns: tuple[int, ...]) -> Sentence:
    if max(columns) >= (width := len(sentence[0])):
        raise FormatError(f"there is no column {max(columns)}, only 0 to {width - 1}")
    return [tuple(token[at] for at in columns) for token in sentence]


def read(
    path: str | os.PathLike[str],
    format: str | None = None,
    encoding: str = "utf-8",
    *,
    label: str | None = None,
    unknown: str | None = None,
    columns: Sequence[int] | None = None,
) -> Corpus:
    """Read a file, a .gz file or a folder lazily, as sentences of tuples: word first, label last.

    `format` is one of FORMATS; left out, the extension decides, or else the first lines.
    `label` picks a field of CoNLL-U ("upos" by default), a key of JSON or a table's heading.
    `columns` picks a table's columns, counted from 0: the word first, the label last.
    A label equal to `unknown` becomes None, as CoNLL-U's "_" always does.
    Iterating raises FormatError, with file and line, and warns of anything that it leaves out.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    if columns is not None and (len(set(columns)) < max(len(columns), 2) or min(columns) < 0):
        raise ValueError(f"columns lists the word and then the label, such as 0,2, not {columns}")
    check_encoding(encoding)
    path = expanded(path)
    path.stat()  # A missing file is reported now, not at the first sentence.
    files = _files_in(path, format) if path.is_dir() else [path]
    formats = {format} if format else set(map(format_of, files))
    may_be_in_misc = "conllu" in formats and label not in conllu.UNREAD_FIELDS
    if (
        label not in (None, *conllu.FIELDS)
        and formats <= {"conllu", *SINGLE_LABEL}
        and not may_be_in_misc
    ):
        raise conllu.no_such_field(str(label))
    format = format or _common_format(files, path, encoding)
    return Corpus(tuple(files), format, encoding, label, unknown, tuple(columns or ()) or None)


def format_of(path: str | os.PathLike[str]) -> str | None:
    """Return the format that a file's extension names, if any."""
    return _EXTENSIONS.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)


def _guessed_format(path: Path, encoding: str) -> str | None:
    from outspace.formats.sniffing import sniff

    if path.suffix.lower() in _OTHER_SHEETS:
        raise FormatError(f"{path.suffix} files are not read; save it as xlsx or CSV", path)
    # A look into a pipe would use up its first lines.
    return format_of(path) or (sniff(path, encoding) if path.is_file() else None)


def _files_in(folder: Path, format: str | None) -> list[Path]:
    from outspace.formats.folders import data_files

    files = data_files(folder, format_of)
    if format is not None:
        # A .txt in brat's folder is a text that nobody annotated.
        wanted = (format,) if format == "brat" else (format, None)
        files = [path for path in files if format_of(path) in wanted]
    if not files:
        raise FormatError(f"the folder holds no {format or 'data'} files", folder)
    return files


def _common_format(files: list[Path], path: Path, encoding: str) -> str:
    formats = set()
    for file in files:
        if (format := _guessed_format(file, encoding)) is None:
            reason = "neither the extension nor the first lines tell the format"
            raise FormatError(f"{reason}; name one of {', '.join(FORMATS)} (--format)", file)
        formats.add(format)
    if len(formats) > 1:
        raise FormatError(f"the folder mixes {' and '.join(sorted(formats))}; name a format", path)
    return formats.pop()
