"""Infer which columns of a table hold the word, the label and the sentence ids.

`infer_schema` is the only place that guesses. It trusts a header first, and then the cells.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from itertools import groupby, pairwise
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.formats.tables.cells import is_number
from outspace.formats.tables.checks import spell_chunks
from outspace.spans import is_chunk_tag

Column = Sequence[str]


class Role(str, Enum):
    """What a column holds, as a note to the user puts it."""

    WORD = "words"
    LABEL = "labels"
    SENTENCE = "sentence ids"
    GROUP = "sentence or document ids"
    COUNTER = "token numbers"
    OFFSET = "offsets"
    NUMBER = "numbers"
    CONSTANT = "one value"
    EMPTY = "nothing"
    OTHER = "other values"


class Schema(NamedTuple):
    columns: tuple[int, ...]  # those to read: the word first, the label last
    left_out: dict[int, Role]
    uninformative: dict[int, Role]  # read, but of no use as features


# Case is ignored, and any of " _-.:" is a space. The first match counts.
_HEADINGS = (
    (Role.WORD, r"#? ?(words?|tokens?|forms?|word ?form|surface)( text)?"),
    (Role.SENTENCE, r"(sent(ence)?|seq(uence)?|utterance)s? ?(idx?|index|no|nr|num(ber)?|#)?"),
    (Role.GROUP, r"(doc|document|file|text|tweet|paragraph) ?(id|idx|no|name|#)|doc|document|file"),
    (Role.OFFSET, r"(char |token )?(start|begin|end|offsets?)( char| offset)?"),
    (Role.LABEL, r"(\w+ ?)?(tag|label)s?|[ux]?pos|ner?|chunks?|entity|entities|iob2?|bio|class"),
    (Role.WORD, r"#? ?text"),
)
_TAKEN = (Role.WORD, Role.LABEL)
_LABEL_STUDIO_FILLERS = [{"-X-"}, {"_"}]
_MAX_GUESSED_COLUMNS = 4  # from word to label, where others come before the word


def infer_schema(
    rows: Sequence[Sequence[str]],
    header: Sequence[str] = (),
    *,
    columns: tuple[int, ...] | None = None,
    unknown: str | None = None,
    labelled: bool = True,
) -> Schema:
    """Choose the columns of equally long `rows`, or raise a FormatError that names --columns.

    Given `columns`, only describe the others. Unless `labelled`, take all from the word onwards.

    >>> infer_schema([["1", "Tea", "NN", "0.9"], ["2", "cools", "VBZ", "0.7"]]).columns
    (1, 2)
    """
    cells: list[Column] = list(zip(*rows, strict=True))
    named = {at: role for at, name in enumerate(header) if (role := heading_role(name))}
    roles = _roles_before_word(cells, named, last=len(cells) - 1 - labelled) | named
    if not labelled:
        if len(cells) > 2 and cells[0] in (("0",), ("1",)) and not rows[0][1].isupper():
            roles[0] = Role.COUNTER  # One row shows no count, but the word 1 would precede a tag.
        columns = tuple(at for at in range(len(cells)) if roles.get(at) in (None, *_TAKEN))
    elif columns is None:
        words = [at for at, role in named.items() if role is Role.WORD]
        words.sort(key=lambda at: header[at].lower().strip("# ") == "text")
        columns = _choose_columns(cells, words, roles, unknown)
    left_out = {at: roles.get(at, Role.OTHER) for at in range(len(cells)) if at not in columns}
    uninformative = {at: role for at in columns[1:-1] if (role := _uninformative(cells[at]))}
    return Schema(columns, left_out, uninformative)


def heading_role(name: str) -> Role | None:
    name = re.sub(r"[ _.:-]+", " ", name[:40].lower()).strip()
    return next((role for role, names in _HEADINGS if re.fullmatch(names, name)), None)


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names a word column and a label column, or numbers them as pandas does."""
    if cells[0] == "" and len(cells) > 2 and cells[1:] == list(map(str, range(len(cells) - 1))):
        return True
    roles = list(map(heading_role, cells))
    if any(map(is_chunk_tag, cells)) or Role.LABEL not in roles:
        return False
    # POS is also a tag, so it counts only beside other names.
    is_clear = roles[-1] is Role.LABEL or None not in roles or "POS" not in cells
    return is_clear and (Role.WORD in roles or (roles[0] is Role.SENTENCE and len(cells) > 2))


def _roles_before_word(cells: list[Column], named: dict[int, Role], last: int) -> dict[int, Role]:
    """Describe the leading columns of ids and numbers. The word's column is `last` at most."""
    roles = {}
    for at, column in enumerate(cells[: max(last, 0)]):
        later = cells[at + 1 : last + 1]
        role = named.get(at) or _numbering_role(column, any(map(_are_varied_words, later)))
        if Role.WORD in named.values():
            role = role or Role.OTHER
        elif all(_uninformative(each) is Role.CONSTANT for each in later):
            break
        if role is None or role in _TAKEN:
            break
        roles[at] = role
    return roles


def _numbering_role(column: Column, words_follow: bool) -> Role | None:
    if not any(column):
        return Role.EMPTY
    if _counts_up(column):
        return Role.COUNTER
    runs = [name for name, _ in groupby(filter(None, column))]
    if column[0] and all(re.search("[0-9]", x) for x in runs) and 1.5 * len(runs) <= len(column):
        return Role.GROUP
    if not words_follow:  # The rest could be words themselves.
        return None
    if _are_ranges(column) or all(map(is_number, column)):
        return Role.OFFSET if _are_ranges(column) else Role.NUMBER
    return Role.GROUP if max(3 * len(list(groupby(column))), 5) <= len(column) else None


def _choose_columns(
    cells: list[Column], words: list[int], roles: dict[int, Role], unknown: str | None
) -> tuple[int, ...]:
    """Return the columns from word to label, and add those that it rejects to `roles`."""
    free = [at for at in range(len(cells)) if roles.get(at) in (None, *_TAKEN)]
    if len(free) < 2:
        raise FormatError("there is no label column after the word; see --columns")
    free.remove(word := (words or free)[0])
    if not any(cells[word]):
        raise FormatError(f"column {word} should hold the words, but is empty; see --columns")
    named = [at for at in free if roles.get(at) is Role.LABEL and any(cells[at])]
    while len(free) > 1 and not named:
        *earlier, last = (cells[at] for at in free)
        if len(free) > 2 and _are_offsets(earlier[-1], last):
            roles[free.pop()] = roles[free.pop()] = Role.OFFSET
        elif role := _role_after_label(last, earlier, unknown):
            roles[free.pop()] = role
        else:
            break
    label = (named or free)[-1]
    between = [at for at in free if word < at < label and all(cells[at])]
    if [set(cells[at]) for at in between] == _LABEL_STUDIO_FILLERS:
        roles |= dict.fromkeys(between, Role.CONSTANT)
        between = []
    if not named:
        _refuse_unlikely_guess(cells, (word, *between, label))
    return word, *between, label


def _role_after_label(column: Column, earlier: list[Column], unknown: str | None) -> Role | None:
    """Describe a last column that is no label: offsets, scores, or a note after chunk tags."""
    if not any(column):
        return Role.EMPTY
    if _are_ranges(column):
        return Role.OFFSET
    if all(map(is_number, column)) and not all(cell.lstrip("-").isdigit() for cell in column):
        return Role.NUMBER
    is_sparse = 2 * sum(cell in ("", "-", "_") for cell in column) > len(column)
    is_note = is_sparse or _counts_up(column) or _uninformative(column) is Role.CONSTANT
    could_be_labels = unknown in column or any(map(is_chunk_tag, set(column)))
    if is_note and not could_be_labels and any(spell_chunks(set(each)) for each in earlier):
        return _uninformative(column) or Role.OTHER
    return None


def _uninformative(column: Column) -> Role | None:
    if len(column) > 1 and len(set(column)) == 1:
        return Role.CONSTANT
    if _are_ranges(column):
        return Role.OFFSET
    # Flags, and the bit strings of word clusters, are features.
    is_measure = all(map(is_number, column)) and any(cell.strip("01") for cell in column)
    return Role.NUMBER if is_measure else None


def _refuse_unlikely_guess(cells: list[Column], columns: tuple[int, ...]) -> None:
    word, label = columns[0], columns[-1]
    words, labels = cells[word], cells[label]
    insist = f"insist with --columns {word},{label}"
    if are_chunk_tags(words) and not is_chunk_tag(labels[0]):
        reason = f"the first column holds labels; name the word's first: --columns {label},{word}"
    elif len(words) > 4 and _counts_up(words) and _are_varied_words(labels):
        reason = f"these look like numbered words with no label; {insist}"
    elif len(words) > 4 and _counts_up(words[1:]) and are_chunk_tags(labels[1:]):
        reason = f"the words are missing, or are token numbers; {insist}"
    elif word > 0 and len(columns) > _MAX_GUESSED_COLUMNS and not spell_chunks(set(labels)):
        reason = f"many columns could be the label; name it, as in --columns {word},{columns[2]}"
    else:
        return
    raise FormatError(reason)


def are_chunk_tags(column: Column) -> bool:
    """Whether a column holds chunk tags, and not the letters of a word such as "bio"."""
    return len(column) > 2 and all(map(is_chunk_tag, column)) and not all(map(str.islower, column))


def _are_varied_words(column: Column) -> bool:
    distinct = set(column)
    is_varied = len(distinct) > max(min(len(column) / 2, 100), 2)
    return is_varied and 2 * sum(map(str.isalpha, distinct)) > len(distinct)


def _are_ranges(column: Column) -> bool:
    return all(re.fullmatch("[0-9]+[-:][0-9]+", cell) for cell in column)


def _are_offsets(starts: Column, ends: Column) -> bool:
    spans = list(zip(_integers(starts), _integers(ends), strict=False))
    n_following = sum(before[1] <= after[0] for before, after in pairwise(spans))
    return 2 < len(starts) == sum(start < end for start, end in spans) <= 2 * n_following


def _counts_up(column: Column) -> bool:
    """Whether numbers rise by one or restart at 0 or 1, but for a few deleted or spoilt rows."""
    steps = list(pairwise(_integers(column)))
    n_up = sum(after == before + 1 for before, after in steps)
    n_restarts = sum(after <= min(before, 1) for before, after in steps)
    rises = n_up > sum(after == before for before, after in steps)
    return rises and len(steps) + 1 >= 0.9 * len(column) and n_up + n_restarts > 0.8 * len(steps)


def _integers(column: Column) -> list[int]:
    return [int(cell) for cell in column if cell.isdecimal() and len(cell) < 19]
