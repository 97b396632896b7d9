"""Running text to sentences, as it arrives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from outspace import limits
from outspace.errors import FormatError
from outspace.formats.lines import Block, too_long
from outspace.formats.record import Record
from outspace.tokenization.english.breaks import CONTEXT, breaks_in, plain_text
from outspace.tokenization.english.words import tokenize


class _Splitter:
    """Holds the unfinished sentence. Its last line is searched again once the next has come."""

    def __init__(self, line: int) -> None:
        self._line = line  # where the unfinished sentence starts
        self._offset = 0  # characters before it
        self._settled: list[str] = []  # its start, which no rule will see again
        self._n_settled = 0  # characters
        self._window = ""  # the rest of it, after some context
        self._start = 0  # where that rest starts in the window
        self._last_line = 0  # and where the last line does

    def add(self, lines: str) -> list[Record]:
        """The sentences that these lines complete."""
        text = self._window + lines
        plain = plain_text(text)
        records = []
        start = self._start
        for end in breaks_in(plain, start, self._last_line):
            records += self._close(text[start:end])
            start = end
        last_line = plain.rfind("\n", 0, -1) + 1
        kept = max(last_line - CONTEXT - 1, 0)  # `plain_text` looks one further back.
        if start < kept:
            self._settled.append(text[start:kept])
            self._n_settled += kept - start
        self._window, self._start = text[kept:], max(start - kept, 0)
        self._last_line = last_line - kept
        self._check_length(self._n_settled + len(self._window) - self._start)
        return records

    def finish(self) -> list[Record]:
        return self._close(self._window[self._start :])

    def _close(self, ending: str) -> list[Record]:
        """The sentence that ends so, unless it has no words."""
        text = "".join([*self._settled, ending])
        self._settled, self._n_settled = [], 0
        plain = plain_text(text)
        first, end = len(plain) - len(plain.lstrip()), len(plain.rstrip())
        self._line += text.count("\n", 0, first)
        self._check_length(end - first)
        record = Record(self._line, tokenize(plain), text[first:end], self._offset + first)
        if len(record.words) > limits.MAX_SITES:
            raise too_long(self._line)
        self._line += text.count("\n", first)
        self._offset += len(text)
        return [record] if record.words else []

    def _check_length(self, length: int) -> None:
        if length > limits.MAX_LINE_LENGTH:
            reason = f"the sentence is longer than {limits.MAX_LINE_LENGTH:,} characters"
            raise FormatError(reason, line=self._line)


def sentence_batches(blocks: Iterable[Block]) -> Iterator[list[Record]]:
    """Yield the sentences that each block completes.

    A blank line always ends a sentence. One that ends with its line is yielded at once, unless
    the next line could continue it, as after "etc.". Where blocks end makes no difference.
    """
    splitter = None
    for block in blocks:
        splitter = splitter or _Splitter(block.line)
        if batch := splitter.add(block.text):
            yield batch
    if splitter and (batch := splitter.finish()):
        yield batch


def split_sentences(text: str) -> list[Record]:
    r"""Split and tokenize running text. Each record's `start` is an index into `text`.

    >>> [(each.start, each.text) for each in split_sentences("Dr. Lee left. Why\nnot?")]
    [(0, 'Dr. Lee left.'), (14, 'Why\nnot?')]
    """
    return [record for batch in sentence_batches([Block(1, text + "\n")]) for record in batch]
