"""`read`: find the files and the format of labelled data, and iterate over its sentences."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from outspace.errors import FormatError
from outspace.formats import conllu
from outspace.formats.lines import check_encoding, errors_in, open_binary, read_blocks
from outspace.formats.reading import Located, Reading, Text

Sentence = list[tuple[Any, ...]]

# Each format's reader and extensions. Tagging needs no reader, so they load on first use.
_FORMATS = {
    "conll": ("tables.reader:read", ".conll .iob .iob2 .bio .tsv"),
    "conllu": ("conllu:read", ".conllu"),
    "csv": ("tables.reader:read_csv", ".csv"),
    "json": ("exports:read", ".json .jsonl .ndjson"),
    "ptb": ("ptb:read", ".mrg .ptb"),
    "wsj-pos": ("wsj_pos:read", ".pos"),
    "slash": ("slash:read", ".slash"),
    "crfsuite": ("crfsuite:read", ".crfsuite"),
}
FORMATS = tuple(_FORMATS)
TABLES = ("conll", "csv")  # Their readers choose among the file's columns.
_EXTENSIONS = {each: name for name, (_, listed) in _FORMATS.items() for each in listed.split()}
_NOT_DATA = (".", "readme", "license", "licence", "__macosx", "thumbs.db", "desktop.ini")
_SELDOM_DATA = ("note", "citation", "copying", "change", "authors")  # unless they look like it


@dataclass(frozen=True)
class Corpus:
    """Sentences that are read afresh each time they are iterated over. See `read`."""

    files: tuple[Path, ...]
    format: str
    encoding: str
    label: str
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

        The spans are in order and do not overlap. Other files raise FormatError.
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
        return Reading(path, self.label, self.unknown, self.columns)

    def located(self, reading: Reading) -> Iterator[Located]:
        """Yield one file's sentences with their lines, and note in `reading` how it was read."""
        assert reading.path is not None
        reader = resolve_name(f"outspace.formats.{_FORMATS[self.format][0]}")
        with open_binary(reading.path) as stream, errors_in(reading.path):
            for found in reader(read_blocks(stream, self.encoding), reading):
                if self.columns and self.format not in TABLES:
                    found = Located(_picked(found.tokens, self.columns), found.lines)
                if self.unknown is not None:
                    found = found._replace(tokens=self._hide_unknown(found.tokens))
                yield found
        reading.warn_of_losses()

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
    label: str = "upos",
    unknown: str | None = None,
    columns: Sequence[int] | None = None,
) -> Corpus:
    """Read a file, a .gz file or a folder lazily, as sentences of tuples: word first, label last.

    `format` is one of FORMATS; left out, the extension decides, or else the first lines.
    `label` picks CoNLL-U's "upos", "xpos", "upos+feats" or "Chunk" in MISC, or a key of JSON.
    `columns` picks a table's columns, counted from 0: the word first, the label last.
    A label equal to `unknown` becomes None, as CoNLL-U's "_" always does.
    Iterating raises FormatError, with file and line, and warns of anything that it leaves out.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    if columns is not None and (len(set(columns)) < max(len(columns), 2) or min(columns) < 0):
        raise ValueError(f"columns lists the word and then the label, such as 0,2, not {columns}")
    check_encoding(encoding)
    path = Path(path)
    path.stat()  # A missing file is reported now, not at the first sentence.
    files = _files_in(path, format, encoding) if path.is_dir() else [path]
    if label not in conllu.FIELDS and "json" not in (format, *map(format_of, files)):
        raise ValueError(f"label must be one of {', '.join(conllu.FIELDS)}, not {label!r}")
    format = format or _common_format(files, path, encoding)
    return Corpus(tuple(files), format, encoding, label, unknown, tuple(columns or ()) or None)


def format_of(path: str | os.PathLike[str]) -> str | None:
    """Return the format that a file's extension names, if any."""
    return _EXTENSIONS.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)


def _guessed_format(path: Path, encoding: str) -> str | None:
    from outspace.formats.sniffing import sniff

    # A look into a pipe would use up its first lines.
    return format_of(path) or (sniff(path, encoding) if path.is_file() else None)


def _files_in(folder: Path, format: str | None, encoding: str) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.lower().startswith(_NOT_DATA) for part in path.relative_to(folder).parts)
        and (format is None or format_of(path) in (format, None))
        and (not path.name.lower().startswith(_SELDOM_DATA) or _guessed_format(path, encoding))
    ]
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
