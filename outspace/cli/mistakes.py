"""List each wrong chunk or tag in its sentence, for `outspace eval --errors`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from outspace.cli.base import say, say_table
from outspace.cli.data import Data
from outspace.errors import shown
from outspace.metrics import ChunkError, chunk_errors
from outspace.spans import Span

_KINDS = {
    "missed": "Missed",
    "spurious": "Spurious",
    "mistyped": "Mistyped",
    "boundary": "Wrongly bounded",
}
_CONTEXT = 40  # words on either side, in a sentence that is longer


def listed(
    data: Data, gold: Sequence[Sequence[Any]], predicted: list[list[Any]], is_chunked: bool
) -> dict[str, Any]:
    errors = []
    for number, pair in enumerate(zip(gold, predicted, strict=True)):
        words = [str(token[0]) for token in data.inputs[number]]
        for kind, *both in (chunk_errors if is_chunked else _tag_errors)(*pair):
            spans = [span for span in both if span]
            start, end = min(span.start for span in spans), max(span.end for span in spans)
            before, after = words[max(0, start - _CONTEXT) : start], words[end : end + _CONTEXT]
            errors.append(
                {
                    "file": str(data.origins[number][0]),
                    "line": data.lines[number][start],
                    "kind": kind,
                    "gold": _with_text(both[0], words),
                    "predicted": _with_text(both[1], words),
                    "sentence": " ".join([*before, f"[{' '.join(words[start:end])}]", *after]),
                }
            )
    kinds = _KINDS if is_chunked else ["mistyped"]
    counts = {kind: sum(error["kind"] == kind for error in errors) for kind in kinds}
    return {"errors": errors, "error_counts": counts}


def show(report: dict[str, Any]) -> None:
    for error in report["errors"]:
        sides = (
            f"{side} {error[side]['label']} {error[side]['text']!r}"
            for side in ("gold", "predicted")
            if error[side]
        )
        kind = _KINDS[error["kind"]].lower()
        say("\n" + shown(f"{error['file']}:{error['line']}: {kind}: {', '.join(sides)}"))
        say(f"  {shown(error['sentence'])}")
    say()
    counts = [(_KINDS[kind], f"{count:,}") for kind, count in report["error_counts"].items()]
    say_table([("Errors", "Count"), *counts], numbers_from=1)


def _tag_errors(gold: Sequence[Any], predicted: Sequence[Any]) -> list[ChunkError]:
    return [
        ChunkError("mistyped", Span(at, at + 1, truth), Span(at, at + 1, guess))
        for at, (truth, guess) in enumerate(zip(gold, predicted, strict=True))
        if truth not in (None, guess)
    ]


def _with_text(span: Span | None, words: list[str]) -> dict[str, Any] | None:
    return span and {**span._asdict(), "text": " ".join(words[span.start : span.end])}
