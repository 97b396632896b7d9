"""Read unlabelled text, for a teacher to label."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from outspace.formats import streams
from outspace.formats.lines import errors_in, numbered_lines, open_binary, read_blocks
from outspace.options import Path
from outspace.support.paths import expanded
from outspace.tokenization.base import Tokenizer
from outspace.tokenization.rules import ENGLISH

INPUTS = ("paragraphs", "lines", "tokens", "text")


def sentences_in(
    text: Path | Iterable[Any], input: str, encoding: str, tokenizer: Tokenizer = ENGLISH
) -> Iterator[Sequence[str]]:
    """Yield the sentences of a path, several paths, or lists of tokens. None is empty."""
    if input not in INPUTS:
        raise ValueError(f"input must be one of {', '.join(INPUTS)}: {input!r}")
    for number, item in enumerate([text] if isinstance(text, str | os.PathLike) else text):
        if isinstance(item, str) and " " in item and not os.path.exists(expanded(item)):  # noqa: PTH110
            raise ValueError(
                f"{item!r:.60} is no file; text is paths or lists of tokens, "
                "which outspace.tokenize makes of a string"
            )
        if isinstance(item, str | os.PathLike):
            yield from filter(None, _read(item, input, encoding, tokenizer))
        elif not isinstance(item, Iterable) or not _are_words(words := list(item)):
            raise TypeError(f"sentence {number} of the text is no list of str: {item!r:.60}")
        elif words:
            yield words


def _are_words(tokens: list[Any]) -> bool:
    return all(isinstance(token, str) for token in tokens)


def _read(path: Path, input: str, encoding: str, tokenizer: Tokenizer) -> Iterator[Sequence[str]]:
    with open_binary(path) as stream, errors_in(path):
        if input != "paragraphs":
            for batch in streams.read_batches(stream, input, encoding, tokenizer=tokenizer):
                yield from (record.words for record in batch.records)
            return
        for _, line in numbered_lines(read_blocks(stream, encoding)):
            words, _, _, firsts = tokenizer.segment(line)
            yield from (words[first:after] for first, after in pairwise(firsts.tolist()))
