"""Infer which columns of a table hold the word, the label and the sentence ids.

`infer_schema` is the only place that guesses. It trusts a header first, and then the cells.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.formats.lines import quote
from outspace.formats.tables.cells import is_number
from outspace.formats.tables.checks import spell_chunks
from outspace.formats.tables.columns import (
    Column,
    are_chunk_tags,
    are_offsets,
    are_ranges,
    are_unique_ids,
    are_varied_words,
    counts_up,
    is_nested,
    share_labels,
)
from outspace.spans import is_chunk_tag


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
    NESTED = "nested entities"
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
    (Role.LABEL, r"gold|(ground )?truth"),
    (Role.WORD, r"#? ?text"),
)
_TAKEN = (Role.WORD, Role.LABEL)
_POS_HEADING = re.compile(r"[ux]?pos( ?tags?)?")
_CHUNK_HEADING = re.compile(r"chunks?( ?tags?)?")
_ENTITY_HEADING = re.compile(r"(ner?|entity|entities|chunks?|iob2?|bio)( ?(tag|label)s?)?")
_PREDICTION_HEADING = re.compile(r"pred.*|model.*|system.*|guess.*")
_NOTE_HEADING = re.compile(r"(comment|remark|note)s?")
_LABEL_STUDIO_FILLERS = [{"-X-"}, {"_"}]
_MAX_GUESSED_COLUMNS = 4  # from word to label, where others come before the word


def infer_schema(
    rows: Sequence[Sequence[str]],
    header: Sequence[str] = (),
    *,
    columns: tuple[int, ...] | None = None,
    label: str | None = None,
    unknown: str | None = None,
    labelled: bool = True,
    keeps_features: bool = True,
) -> Schema:
    """Choose the columns of equally long `rows`, or raise a FormatError that names --columns.

    Given `columns`, only describe the others. `label` names the label's heading. Unless `labelled`,
    take all from the word onwards. Unless `keeps_features`, take only the word and the label.

    >>> infer_schema([["1", "Tea", "NN", "0.9"], ["2", "cools", "VBZ", "0.7"]]).columns
    (1, 2)
    """
    cells: list[Column] = list(zip(*rows, strict=True))
    named = {at: role for at, name in enumerate(header) if (role := heading_role(name))}
    roles = _roles_before_word(cells, named, last=len(cells) - 1 - labelled) | named
    roles |= {at: Role.EMPTY for at in named if named[at] not in _TAKEN and not any(cells[at])}
    if not labelled:
        if len(cells) > 2 and cells[0] in (("0",), ("1",)) and not rows[0][1].isupper():
            roles[0] = Role.COUNTER  # One row shows no count, but the word 1 would precede a tag.
        columns = tuple(at for at in range(len(cells)) if roles.get(at) in (None, *_TAKEN))
    elif columns is None:
        columns = _choose_columns(cells, header, roles, label, unknown, keeps_features)
    left_out = {at: roles.get(at, Role.OTHER) for at in range(len(cells)) if at not in columns}
    uninformative = {at: role for at in columns[1:-1] if (role := _uninformative(cells[at]))}
    return Schema(columns, left_out, uninformative)


def _normal(name: str) -> str:
    return re.sub(r"[ _.:-]+", " ", name[:40].lower()).strip()


def heading_role(name: str) -> Role | None:
    name = _normal(name)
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
        role = named.get(at) or _numbering_role(column, any(map(are_varied_words, later)))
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
    if counts_up(column):
        return Role.COUNTER
    runs = [name for name, _ in groupby(filter(None, column))]
    if column[0] and all(re.search("[0-9]", x) for x in runs) and 1.5 * len(runs) <= len(column):
        return Role.GROUP
    if not words_follow:  # The rest could be words themselves.
        return None
    if 2 * column.count("") > len(column):
        return Role.OTHER
    if are_ranges(column) or all(map(is_number, column)):
        return Role.OFFSET if are_ranges(column) else Role.NUMBER
    return Role.GROUP if max(3 * len(list(groupby(column))), 5) <= len(column) else None


def _choose_columns(
    cells: list[Column],
    header: Sequence[str],
    roles: dict[int, Role],
    label: str | None,
    unknown: str | None,
    keeps_features: bool,
) -> tuple[int, ...]:
    """Return the columns from word to label, and add those that it rejects to `roles`."""
    names = [_normal(name) for name in header] + [""] * (len(cells) - len(header))
    word, free = _choose_word(cells, names, roles)
    chosen: int | None
    if label is not None:
        chosen = _column_named(label, header, names, word)
    else:
        chosen = _named_label(cells, names, word, free, roles, keeps_features)
        chosen = _last_label(cells, word, free, roles, unknown) if chosen is None else chosen
        for at in free if any(names) else ():
            # Predictions after the label are left out, and so do no harm.
            is_harmless = at > chosen and _PREDICTION_HEADING.fullmatch(names[at])
            if at != chosen and share_labels(cells[at], cells[chosen]) and not is_harmless:
                raise _two_labels(names, word, at, chosen)
    between = [at for at in free if word < at < chosen and all(cells[at]) and keeps_features]
    between = [at for at in between if not _NOTE_HEADING.fullmatch(names[at])]
    if [set(cells[at]) for at in between] == _LABEL_STUDIO_FILLERS:
        roles |= dict.fromkeys(between, Role.CONSTANT)
        between = []
    # A label that was picked by name stands beside other labels, which new text will lack.
    columns = (word, *between, chosen) if label is None else (word, chosen)
    if label is None and roles.get(chosen) is not Role.LABEL:
        _refuse_unlikely_guess(cells, columns)
    _refuse_entity_numbers(cells[chosen], names[chosen], columns)
    return columns


def _choose_word(
    cells: list[Column], names: list[str], roles: dict[int, Role]
) -> tuple[int, list[int]]:
    """Return the word's column, and the others that could be the label or features."""
    free = [at for at in range(len(cells)) if roles.get(at) in (None, *_TAKEN)]
    if len(free) < 2:
        raise FormatError("there is no label column after the word; see --columns")
    named = [at for at in free if roles.get(at) is Role.WORD]
    word = min(named, key=lambda at: names[at].strip("# ") == "text", default=free[0])
    if not any(cells[word]):
        raise FormatError(f"column {word} should hold the words, but is empty; see --columns")
    return word, [at for at in free if at != word]


def _column_named(label: str, header: Sequence[str], names: list[str], word: int) -> int:
    found = [at for at, name in enumerate(names) if name == _normal(label) and at != word]
    if len(found) != 1:
        known = f"the headings are {quote(', '.join(filter(None, header)))}" * any(header)
        reason = f"{len(found)} columns are headed {quote(label)}"
        raise FormatError(f"{reason}; {known or 'with no header, use --columns'}")
    return found[0]


def _named_label(
    cells: list[Column],
    names: list[str],
    word: int,
    free: list[int],
    roles: dict[int, Role],
    keeps_features: bool,
) -> int | None:
    """Return the column with a label's heading. Of several, the others must be its features."""
    named = [at for at in free if roles.get(at) is Role.LABEL and any(cells[at])]
    if not named:
        return None

    def stage(at: int) -> int:
        """Parts of speech are features for chunks, and both are features for other labels."""
        is_beside_chunks = any(spell_chunks(set(cells[x])) for x in named)
        is_pos = is_beside_chunks and not all(map(is_chunk_tag, filter(None, cells[at])))
        if _POS_HEADING.fullmatch(names[at]) or (is_pos and keeps_features):
            return 0
        return 1 if _CHUNK_HEADING.fullmatch(names[at]) else 2

    label = named[-1] if keeps_features else max(named, key=stage)
    for at in named:
        is_predicted = _PREDICTION_HEADING.fullmatch(names[label])
        if at != label and (stage(at) >= stage(label) or is_predicted):
            raise _two_labels(names, word, at, label)
    return label


def _two_labels(names: list[str], word: int, *rivals: int) -> FormatError:
    first, second = sorted(rivals)
    return FormatError(
        f"the label could be {quote(names[first])} or {quote(names[second])}; name its heading "
        f"with --label, or say --columns {word},{first} or {word},{second}"
    )


def _last_label(
    cells: list[Column], word: int, free: list[int], roles: dict[int, Role], unknown: str | None
) -> int:
    """Return the last column that can be the label, and add those after it to `roles`."""
    free = free.copy()
    while len(free) > 1:
        *earlier, last = (cells[at] for at in free)
        if len(free) > 2 and are_offsets(earlier[-1], last):
            roles[free.pop()] = roles[free.pop()] = Role.OFFSET
        elif role := _role_after_label(last, earlier, unknown):
            if role is Role.NESTED and Role.COUNTER not in roles.values():  # as GermEval has
                raise FormatError(
                    "the last column tags only words that an earlier one tags, as nested entities "
                    f"do; choose with --columns {word},{free[-2]} or --columns {word},{free[-1]}"
                )
            roles[free.pop()] = role
        else:
            break
    return free[-1]


def _role_after_label(column: Column, earlier: list[Column], unknown: str | None) -> Role | None:
    """Describe a last column that is no label: offsets, scores, a note or nested entities."""
    if not any(column):
        return Role.EMPTY
    if are_ranges(column):
        return Role.OFFSET
    if all(map(is_number, column)) and not all(cell.lstrip("-").isdigit() for cell in column):
        return Role.NUMBER
    if any(is_nested(column, each) for each in earlier):
        return Role.NESTED
    is_sparse = 2 * sum(cell in ("", "-", "_") for cell in column) > len(column)
    is_note = is_sparse or counts_up(column) or _uninformative(column) is Role.CONSTANT
    could_be_labels = unknown in column or any(map(is_chunk_tag, set(column)))
    if is_note and not could_be_labels and any(spell_chunks(set(each)) for each in earlier):
        return _uninformative(column) or Role.OTHER
    return None


def _uninformative(column: Column) -> Role | None:
    if len(column) > 1 and len(set(column)) == 1:
        return Role.CONSTANT
    if are_ranges(column):
        return Role.OFFSET
    # Flags, and the bit strings of word clusters, are features.
    is_measure = all(map(is_number, column)) and any(cell.strip("01") for cell in column)
    return Role.NUMBER if is_measure else None


def _refuse_unlikely_guess(cells: list[Column], columns: tuple[int, ...]) -> None:
    word, label = columns[0], columns[-1]
    words, labels = cells[word], cells[label]
    insist = f"insist with --columns {word},{label}"
    are_no_words = counts_up(words[1:]) or spell_chunks(set(words))
    if are_chunk_tags(words) and not is_chunk_tag(labels[0]):
        reason = f"the first column holds labels; name the word's first: --columns {label},{word}"
    elif len(words) > 4 and counts_up(words) and are_varied_words(labels):
        reason = f"these look like numbered words with no label; {insist}"
    elif len(words) > 4 and are_no_words and are_chunk_tags(labels[1:]):
        reason = f"the words are missing, or are token numbers; {insist}"
    elif len(columns) > 2 and (are_unique_ids(labels) or (len(labels) > 3 and counts_up(labels))):
        reason = (
            f"the last column looks like ids; take another, as in --columns {word},{columns[-2]}"
        )
    elif word > 0 and len(columns) > _MAX_GUESSED_COLUMNS and not spell_chunks(set(labels)):
        reason = f"many columns could be the label; name it, as in --columns {word},{columns[2]}"
    else:
        return
    raise FormatError(reason)


def _refuse_entity_numbers(labels: Column, name: str, columns: tuple[int, ...]) -> None:
    if not (name and all(label.lstrip("-").isdecimal() for label in filter(None, labels))):
        return
    is_mostly_outside = 2 * labels.count("0") > len(labels) and len(set(labels)) > 2
    if any(labels) and (_ENTITY_HEADING.fullmatch(name) or is_mostly_outside):
        raise FormatError(
            f"{quote(name)} holds numbers, which mark no entities; export names such as B-PER, "
            f"or train a tagger of numbers with --columns {','.join(map(str, columns))}"
        )
