"""Labelled sentences from files and folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from outspace.errors import FormatError
from outspace.formats import conll, conllu, crfsuite, ptb, slash, wsj_pos
from outspace.formats.lines import Block, check_encoding, errors_in, open_binary, read_blocks
from outspace.formats.reading import Located, Reading

Sentence = list[tuple[Any, ...]]

_READERS: dict[str, Callable[[Iterable[Block], Reading], Iterable[Located]]] = {
    "conll": conll.read,
    "conllu": conllu.read,
    "ptb": ptb.read,
    "wsj-pos": wsj_pos.read,
    "slash": slash.read,
    "crfsuite": crfsuite.read,
}
FORMATS = tuple(_READERS)
_EXTENSIONS = {
    ".conll": "conll",
    ".iob": "conll",
    ".bio": "conll",
    ".tsv": "conll",
    ".conllu": "conllu",
    ".mrg": "ptb",
    ".ptb": "ptb",
    ".pos": "wsj-pos",
    ".slash": "slash",
    ".crfsuite": "crfsuite",
}
_NOT_DATA = (".", "readme", "license", "licence", "__macosx", "thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Corpus:
    """Sentences that are read afresh each time they are iterated over. See `read`."""

    files: tuple[Path, ...]
    format: str
    encoding: str
    label: str
    unknown: str | None

    def __iter__(self) -> Iterator[Sentence]:
        width = 0
        for path in self.files:
            for sentence, _, _ in self.located(self.reading(path)):
                width = width or len(sentence[0])
                if len(sentence[0]) != width:
                    reason = f"has {len(sentence[0])} columns where earlier files have {width}"
                    raise FormatError(reason, path)
                yield sentence

    def reading(self, path: Path) -> Reading:
        """Prepare a pass over one of the files, for `located`."""
        return Reading(path, self.label, self.unknown)

    def located(self, reading: Reading) -> Iterator[Located]:
        """One file's sentences with their lines. `reading` learns how the file was understood."""
        assert reading.path is not None
        with open_binary(reading.path) as stream, errors_in(reading.path):
            for found in _READERS[self.format](read_blocks(stream, self.encoding), reading):
                if self.unknown is not None:
                    found = found._replace(tokens=self._hide_unknown(found.tokens))
                yield found
        reading.warn_of_losses()

    def by_file(self) -> list[Corpus]:
        return [replace(self, files=(path,)) for path in self.files]

    def _hide_unknown(self, sentence: Sentence) -> Sentence:
        return [(*token[:-1], None) if token[-1] == self.unknown else token for token in sentence]


def read(
    path: str | os.PathLike[str],
    format: str | None = None,
    encoding: str = "utf-8",
    *,
    label: str = "upos",
    unknown: str | None = None,
) -> Corpus:
    """Read a file, a .gz file or a folder lazily, as sentences of tuples: word first, label last.

    `format` is conll, conllu, ptb, wsj-pos, slash or crfsuite; left out, the extension decides.
    `label` picks CoNLL-U's "upos", "xpos", or "Chunk" in MISC. A label equal to `unknown` becomes
    None, as CoNLL-U's "_" always does. Iterating raises FormatError, with file and line.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    if label not in conllu.FIELDS:
        raise ValueError(f"label must be one of {', '.join(conllu.FIELDS)}, not {label!r}")
    check_encoding(encoding)
    path = Path(path)
    path.stat()  # A missing file is reported now, not at the first sentence.
    files = _files_in(path, format) if path.is_dir() else [path]
    return Corpus(tuple(files), format or _common_format(files, path), encoding, label, unknown)


def format_of(path: str | os.PathLike[str]) -> str | None:
    """Return the format that a file's extension names, if any."""
    return _EXTENSIONS.get(Path(Path(path).name.lower().removesuffix(".gz")).suffix)


def _files_in(folder: Path, format: str | None) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.lower().startswith(_NOT_DATA) for part in path.relative_to(folder).parts)
        and (format is None or format_of(path) in (format, None))
    ]
    if not files:
        raise FormatError(f"the folder holds no {format or 'data'} files", folder)
    return files


def _common_format(files: list[Path], path: Path) -> str:
    formats = set()
    for file in files:
        if (format := format_of(file)) is None:
            reason = f"the extension does not tell the format; name one of {', '.join(FORMATS)}"
            raise FormatError(reason, file)
        formats.add(format)
    if len(formats) > 1:
        raise FormatError(f"the folder mixes {' and '.join(sorted(formats))}; name a format", path)
    return formats.pop()
