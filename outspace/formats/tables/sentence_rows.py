"""Read tables that have a sentence or a text a row.

A cell holds a sentence's words or tags as a list, or separated by spaces. A table that has spans
in a cell is passed to `exports`.
"""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from outspace import limits
from outspace.errors import FormatError
from outspace.formats import exports
from outspace.formats.lines import quote, split_on_blanks, too_long
from outspace.formats.reading import Located, Reading, without_blank_words
from outspace.formats.tables import checks
from outspace.formats.tables.cells import MAX_TITLE_ROWS, Row, as_text
from outspace.formats.tables.schema import Role, heading_role, infer_schema, is_header
from outspace.spans import is_chunk_tag

Values = tuple[int, Sequence[Any]]  # a row's line, and its cells as strings or lists

# An item of a list as Python or NumPy prints it. NumPy writes no commas.
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|None|nan|[-+]?[0-9.]+)(?:,\s*|\s+|$)""")
_LABEL_STUDIO = "annotation_id"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Layout(NamedTuple):
    names: Sequence[str]  # the headings, if any
    start: int  # the first line after them
    lists: list[int]  # the columns that hold lists
    parallel: list[int]  # the columns with an item for each word; none in a table of spans

    @property
    def has_spans(self) -> bool:
        return not self.parallel


def layout_of_text(sample: Sequence[Row]) -> Layout | None:
    """Find the header and layout of a sheet or text file, or None if it has a token a row."""
    rows = [row for row in sample if len(row.filled) > 1 and not row.text.startswith("# ")]
    if not any(" " in cell or cell[:1] == "[" for row in rows for cell in row.cells):
        return None
    top = max(rows[: MAX_TITLE_ROWS + 1], key=lambda row: (_count_headings(row), len(row.cells)))
    below = [(row.line, row.cells) for row in rows if row.line > top.line]
    is_named = is_header(top.cells) or _count_headings(top)
    if not any(map(parse_list, top.cells)) and (is_named or " " not in "".join(top.cells)):
        last_items = {item for _, cells in below for item in split_on_blanks(cells[-1])}
        if not is_named and len(below) < 2 and not any(map(parse_list, rows[-1].cells)):
            return None  # More likely two tokens, of which the second has spaces.
        if is_named or top.cells[-1] not in last_items:
            return layout_of(top.cells, top.line + 1, below)
    return layout_of((), 1, [(row.line, row.cells) for row in rows])


def layout_of(names: Sequence[str], start: int, sample: Sequence[Values]) -> Layout | None:
    """Find the columns of lists in a table with these headings, or None for a token a row."""
    width = max((len(cells) for _, cells in sample), default=0)
    columns = [[_cell(cells, at) for _, cells in sample] for at in range(width)]
    parsed = [[parse_list(cell) for cell in each if cell not in ("", None)] for each in columns]
    lists = [at for at, found in enumerate(parsed) if 2 * found.count(None) < len(found)]
    lengths = [[_length(x, at in lists) for x in each] for at, each in enumerate(columns)]
    roles = dict(enumerate(map(heading_role, names)))
    labels = {at for at, role in roles.items() if role is Role.LABEL}
    # Where the words are named and are single, other cells of several items are only notes.
    has_single_words = any(
        roles.get(at) is Role.WORD and at not in lists and sum(each) < 1.5 * len(each)
        for at, each in enumerate(lengths)
    )
    groups = [
        [at for at, other in enumerate(lengths) if _mostly_equal(each, other)]
        for first, each in enumerate(lengths)
        if first in lists or (sum(each) >= 1.5 * len(each) and not has_single_words)
    ]
    nested = {at for at in lists for x in parsed[at] if x and isinstance(x[0], list | dict)}
    for group in groups:
        group = [at for at in group if at not in nested and (at in lists or max(lengths[at]) > 1)]
        ends_in_label = labels & {*group} if labels else width - 1 in group or {*group} <= {*lists}
        if len(group) > 1 and ends_in_label and (not has_single_words or labels & {*lists}):
            return Layout(names, start, lists, group)
    has_spans = nested & labels or (nested and not has_single_words)
    return Layout(names, start, lists, []) if has_spans or _LABEL_STUDIO in names else None


def read(rows: Iterable[Values], layout: Layout, reading: Reading) -> Iterator[Located]:
    rows = (
        (line, cells)
        for line, cells in rows
        if line >= layout.start and any(cells) and cells != layout.names  # as in joined files
    )
    if layout.has_spans:
        return exports.read_records(_records(rows, layout, reading), reading)
    return _sentences(rows, layout, reading)


def parse_list(cell: Any) -> list[Any] | None:
    """Return the list that a cell spells in JSON, Python or NumPy, or else None.

    >>> parse_list("['Ann' \\"'s\\"]"), parse_list("[(0, 3, 'PER')]"), parse_list("[sic]")
    (['Ann', "'s"], [[0, 3, 'PER']], None)
    """
    if not isinstance(cell, str) or (cell := cell.strip())[:1] != "[" or cell[-1] != "]":
        return cell if isinstance(cell, list) else None
    try:
        try:
            return list(json.loads(cell))
        except ValueError:
            if cell[1:].lstrip().startswith(("(", "[", "{")):
                return list(json.loads(json.dumps(_literal(cell))))
        items, at, inside = [], 0, cell[1:-1].strip()
        while match := _ITEM.match(inside, at):
            items.append(_item(match[1]))
            at = match.end()
        return items if at == len(inside) else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=4096)
def _item(text: str) -> Any:
    if text[0] in "'\"" and "\\" not in text:
        return text[1:-1]
    if text == "...":
        raise ValueError("NumPy left out the middle of a long list")
    return None if text == "nan" else _literal(text)


def _literal(text: str) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # An unknown escape stands for itself.
        return ast.literal_eval(text)


def _count_headings(row: Row) -> int:
    return sum(heading_role(cell) is not None for cell in row.cells)


def _cell(cells: Sequence[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else ""


def _items(cell: Any, is_list: bool) -> list[Any] | None:
    if is_list and cell not in ("", None):
        return parse_list(cell)
    text = as_text(cell)
    if "," in text and all(map(is_chunk_tag, tags := re.split(", ?", text))):
        return tags
    return split_on_blanks(text)


def _length(cell: Any, is_list: bool) -> int:
    items = _items(cell, is_list) or []
    if not is_list and checks.spell_chunks(items[:1]) and not any(map(is_chunk_tag, items[1:])):
        return 1  # a label with a space in it, such as B-Place name
    return len(items)


def _list_at(row: Values, at: int, layout: Layout) -> list[Any]:
    line, cells = row
    if (items := _items(_cell(cells, at), at in layout.lists)) is None:
        reason = f"{quote(as_text(cells[at]))} is not a whole list, as the others in its column are"
        raise FormatError(reason, line=line)
    return items


def _mostly_equal(first: list[int], second: list[int]) -> bool:
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if a and b]
    return sum(a == b for a, b in pairs) > 0.6 * len(pairs)


def _records(
    rows: Iterable[Values], layout: Layout, reading: Reading
) -> Iterator[tuple[int, dict[str, Any]]]:
    if reading.columns:
        raise FormatError("a table of spans takes --label, not --columns", line=layout.start)
    for row in rows:
        line, cells = row
        # With no header, the text is the cell that is no list.
        names = layout.names or ["label" if at in layout.lists else "text" for at in range(2)]
        if any(cells[len(names) :]):
            raise FormatError("the row has more cells than there are headings", line=line)
        values = (
            _list_at(row, at, layout) if at in layout.lists else _cell(cells, at)
            for at in range(len(names))
        )
        yield line, dict(zip(names, values, strict=True))


def _sentences(rows: Iterator[Values], layout: Layout, reading: Reading) -> Iterator[Located]:
    sample = list(islice(rows, checks.SAMPLE_ROWS))
    try:
        reading.columns = columns = _columns(sample, layout, reading)
    except FormatError as error:
        raise FormatError(error.reason, line=error.line or sample[0][0]) from None
    others = (at for at in layout.parallel if at not in columns)
    reading.left_out = {at: _cell(layout.names, at) or Role.OTHER.value for at in others}
    for row in chain(sample, rows):
        line = row[0]
        *inputs, labels = (_list_at(row, at, layout) for at in columns)
        if _cell(row[1], columns[-1]) is None:
            labels = [None] * len(inputs[0])
        if any(len(each) != len(labels) for each in inputs):
            reason = f"there are {len(inputs[0]):,} words but {len(labels):,} labels"
            raise FormatError(f"{reason}; each list needs an item for each word", line=line)
        if len(labels) > limits.MAX_SITES:
            raise too_long(line)
        if "" in labels and reading.unknown != "":
            raise FormatError("a label is empty", line=line)
        labels = [None if label is None else as_text(label) for label in labels]
        tokens = list(zip(*(map(as_text, each) for each in inputs), labels, strict=True))
        if _SURROGATE.search("".join(filter(None, chain.from_iterable(tokens)))):
            raise FormatError("a list holds half of a surrogate pair", line=line)
        yield from without_blank_words(Located(tokens, [line] * len(tokens)), reading)


def _columns(sample: list[Values], layout: Layout, reading: Reading) -> tuple[int, ...]:
    """Choose the words and the labels as if the sentences were written a token a row."""
    if reading.columns:
        return reading.columns
    width = layout.parallel[-1] + 1
    tokens: list[list[str]] = []
    for row in sample:
        lists = (_list_at(row, at, layout) if at in layout.parallel else [] for at in range(width))
        tokens += [list(map(as_text, x)) for x in islice(zip_longest(*lists), checks.SAMPLE_ROWS)]
        if len(tokens) >= checks.SAMPLE_ROWS:
            break
    names = [name if at in layout.parallel else "" for at, name in enumerate(layout.names[:width])]
    names = ["word" if heading_role(name) is Role.SENTENCE else name for name in names]
    return infer_schema(tokens, names, label=reading.label, keeps_features=False).columns
