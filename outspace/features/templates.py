"""Parse feature templates, in outspace's language or in CRF++'s.

A line joins parts with "+". A part is a view of a token, ``view[offset]`` or
``view[offset, column]``. After "edge:", the feature is paired with the label to the left too.
After "cost:", the classifier does without it, so it is looked up only where the search goes.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from outspace.errors import FormatError
from outspace.options import Path

MAX_OFFSET = 8
MAX_PARTS = 8
MAX_TEMPLATES = 1_000
_VIEWS = "word, lower, norm, shape, shapeN, prefixN and suffixN"
_PART = re.compile(
    r"\s*(?:(word|lower|norm|shape)|(prefix|suffix|shape)([1-9]\d?))"
    r"\s*\[\s*([-+]?\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\]\s*",
    re.ASCII,
)
_JOIN = re.compile(r"(?<=\])\s*\+")
_CRFPP_LINE = re.compile(r"[UB](?:[^\s:]*:|\w*(?:$|%|\s+#))")
_CRFPP_COMMENT = re.compile(r"\s#[^%]*$")
_BROKEN_MACRO = re.compile(r"%|\[\s*[-+]?\d+\s*,|\bx\[")
_CRFPP_MACRO = re.compile(r"%x\[\s*([-+]?\d{1,9})\s*,\s*(\d{1,9})\s*\]", re.ASCII)


class TemplatePart(NamedTuple):
    column: int
    offset: int
    view: str  # CRF++'s is "cell", the text as it is written
    size: int

    def __str__(self) -> str:
        size = "" if self.size == (self.view == "shape") else self.size
        view = "word" if self.view in ("cell", "quoted") else self.view
        return f"{view}{size}[{self.offset}{f',{self.column}' if self.column else ''}]"


class Template(NamedTuple):
    text: str  # parses to this template again
    seed: int  # templates with the same seed share their weights
    parts: tuple[TemplatePart, ...]
    scope: str  # "edge", "cost" or ""


BIAS = Template("bias", 0, (), "")


def parse(lines: Iterable[str], n_columns: int, path: Path | None = None) -> list[Template]:
    """Read templates for tokens of `n_columns`, the label aside. A bias is always among them.

    >>> [template.text for template in parse(["Suffix3[ 0 ] # ending", "B", "U1:%x[-1,0]"], 1)]
    ['bias', 'suffix3[0]', 'U1:%x[-1,0]']
    """
    templates = {BIAS.text: BIAS}
    for number, line in enumerate(lines, 1):
        try:
            template = _parse_line(line.strip("\ufeff").strip())
            if template is not None:
                _check(template, n_columns)
                templates[template.text] = template
            if len(templates) > MAX_TEMPLATES:
                raise ValueError(f"there are more than {MAX_TEMPLATES:,} templates")
        except ValueError as error:
            raise FormatError(str(error), path, number) from None
    return list(templates.values())


def _parse_line(line: str) -> Template | None:
    code = line.partition("#")[0].strip().lower()
    if code in ("", BIAS.text):
        return None
    if _CRFPP_LINE.match(line):
        return _parse_crfpp(_CRFPP_COMMENT.sub("", line).rstrip())
    scope = ""
    if code.startswith(("edge:", "cost:")):
        scope, code = map(str.lstrip, code.split(":", 1))
    if scope and ":" in code:
        raise ValueError("a line takes edge: or cost:, not both, and a CRF++ line takes neither")
    parts = tuple(map(_parse_part, _JOIN.split(code)))
    text = (f"{scope}: " if scope else "") + " + ".join(map(str, parts))
    return Template(text, _seed(text), parts, scope)


def _parse_part(text: str) -> TemplatePart:
    match = _PART.fullmatch(text)
    if match is None:
        raise ValueError(
            f"cannot read {text.strip()!r:.60}; expected a part such as suffix3[0] or word[-1,1], "
            f"or a CRF++ line such as U01:%x[-1,0]. The views are {_VIEWS}"
        )
    plain, sized, size, offset, column = match.groups()
    return TemplatePart(
        int(column or 0), int(offset), plain or sized, int(size or plain == "shape")
    )


def _parse_crfpp(line: str) -> Template | None:
    parts = tuple(
        TemplatePart(int(col), int(row), "cell", 0) for row, col in _CRFPP_MACRO.findall(line)
    )
    # CRF++ tells features apart by their expanded text, in which a macro leaves no trace.
    frame = _CRFPP_MACRO.sub("\n", line)
    if _BROKEN_MACRO.search(frame):
        raise ValueError(f"cannot read {line!r:.60}; a CRF++ macro is %x[row,column]")
    # Without a macro it is a bias or the plain transition, and both are always there.
    return Template(line, _seed(frame), parts, "edge" if line[0] == "B" else "") if parts else None


def _seed(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass"))


def _check(template: Template, n_columns: int) -> None:
    if len(template.parts) > MAX_PARTS:
        raise ValueError(f"a template has at most {MAX_PARTS} parts")
    for part in template.parts:
        if abs(part.offset) > MAX_OFFSET:
            raise ValueError(f"offset {part.offset} is too far; the limit is {MAX_OFFSET}")
        if part.column >= n_columns:
            raise ValueError(
                f"there is no column {part.column}: tokens have {n_columns}, counted from 0, "
                "and the label is off limits"
            )
