"""Train a pipeline on each treebank, and score it from raw text beside published figures."""

from __future__ import annotations

import io
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import loaders
import report
import store
import timing
from tasks import Split

import outspace
from outspace.cli.evaluate_pipeline import from_raw_text
from outspace.formats.lines import open_binary
from outspace.formats.treebank import read_treebank

SCORES = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")
# Test F1 from raw text, on the very release that we use, in the order of SCORES. Sources:
# doc/manual_model_ud-2.5.t2t and -2.4.t2t of github.com/ufal/udpipe, and
# _pages/v100performance.md on the gh-pages branch of github.com/stanfordnlp/stanza.
PUBLISHED: dict[str, dict[str, tuple[float | None, ...]]] = {
    "UDPipe 1": {
        "vi_vtb": (85.4, 93.5, 76.4, 85.0, 84.5, 45.8, 40.6),
        "ko_gsd": (99.9, 93.9, 93.6, 99.6, 87.1, 69.6, 61.5),
        "pt_bosque": (99.5, 87.8, 95.9, 94.5, 96.7, 85.9, 81.9),
        "fr_sequoia": (99.1, 87.5, 96.1, 95.0, 96.9, 84.8, 82.1),
        "el_gdt": (99.9, 90.2, 95.7, 90.3, 94.6, 86.5, 83.0),
        "cop_scriptorium": (70.7, 27.7, 67.1, 50.2, 68.7, 43.8, 41.8),
        "ta_ttb": (94.5, 97.5, 81.3, 80.5, 84.1, 58.9, 52.0),
        "la_perseus": (100.0, 98.5, 83.3, 72.1, 78.0, 57.7, 47.1),
        "lt_alksnis": (99.3, 87.0, 87.4, 77.9, 85.3, 63.6, 56.2),
        "hy_armtdp": (99.5, 96.3, 90.2, 81.4, 90.3, 72.1, 63.1),
        "gd_arcosg": (99.6, 54.7, 90.5, 84.7, 92.1, 73.9, 66.1),
        "mt_mudt": (99.8, 86.3, 93.8, None, None, 77.7, 71.8),
        "mr_ufal": (90.2, 92.6, 71.5, 60.8, 76.2, 60.5, 49.5),
    },
    "Stanza 1.0": {
        "vi_vtb": (87.25, 93.15, 79.5, 87.02, 87.2, 53.63, 48.16),
        "ko_gsd": (99.88, 96.65, 96.18, 99.66, 92.69, 87.29, 83.53),
        "pt_bosque": (99.67, 94.3, 97.04, 96.36, 97.8, 90.67, 87.57),
        "fr_sequoia": (99.58, 88.79, 98.19, 97.58, 98.25, 90.47, 88.34),
        "el_gdt": (99.89, 93.18, 97.84, 94.94, 96.49, 91.12, 88.78),
        "cop_scriptorium": (86.06, 29.99, 82.37, 73.51, 83.12, 61.94, 59.71),
        "ta_ttb": (91.42, 95.08, 82.6, 81.89, 85.14, 61.23, 55.76),
        "la_perseus": (100.0, 98.24, 90.63, 82.42, 83.08, 71.94, 61.99),
        "gd_arcosg": (99.47, 55.35, 92.5, 87.99, 95.51, 77.9, 70.81),
        "mt_mudt": (99.86, 84.94, 95.75, None, None, 83.31, 78.15),
        "mr_ufal": (92.25, 76.4, 77.24, 60.27, 75.77, 66.42, 52.64),
    },
}
TREEBANKS = (*PUBLISHED["UDPipe 1"], "ja_gsd", "zh_gsd")
SEARCHES = {"Classifier": {"search": "none"}, "LDS": {}, "Flipbit": {"space": "flipbit"}}
TIMED = "en_ewt"  # English is the one language with much plain text at hand.
_TIMED_STRIDES = {"train": 10, "dev": 5}  # Every so many sentences give 20,000 and 5,000 words.
_TIMED_WORDS = 100_000
_QUICK_SENTENCES = 40


def path_of(treebank: str, part: str) -> Path:
    folder = loaders.corpus("ud-ewt" if treebank == TIMED else f"ud/{treebank}")
    return next(folder.glob(f"*-ud-{part}.conllu*"), folder / f"{treebank}-ud-{part}.conllu")


def conllu_text(treebank: str, part: str, is_quick: bool = False) -> str:
    with open_binary(path_of(treebank, part)) as file:
        sentences = file.read().decode().strip().split("\n\n")
    sentences = sentences[:: _TIMED_STRIDES[part]] if treebank == TIMED else sentences
    return "\n\n".join(sentences[:_QUICK_SENTENCES] if is_quick else sentences) + "\n\n"


def train(treebank: str, is_quick: bool) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        for part in ("train", "dev"):
            Path(folder, f"{part}.conllu").write_bytes(
                conllu_text(treebank, part, is_quick).encode()
            )
        return outspace.train_pipeline(Path(folder, "train.conllu"), dev=Path(folder, "dev.conllu"))


def trained(treebank: str, is_quick: bool) -> dict[str, Any]:
    model = store.OURS / f"{treebank}{'-quick' * is_quick}.bin"
    start = time.perf_counter()
    train(treebank, is_quick).save(model)
    return {"file": model.name, "seconds": time.perf_counter() - start}


def scored(treebank: str, split: Split) -> dict[str, Any]:
    training = store.Call(trained, treebank, split == "quick").result()
    pipeline = outspace.load(model := store.OURS / training["file"])
    gold = read_treebank(path_of(treebank, "test" if split == "test" else "dev"))
    gold = gold[:_QUICK_SENTENCES] if split == "quick" else gold
    figures = {"seconds": training["seconds"], "megabytes": model.stat().st_size / 1e6}
    for name, options in SEARCHES.items():
        scores = from_raw_text(pipeline.with_search(**options) if options else pipeline, gold)
        figures[name] = {key: 100 * score.f1 for key, score in scores.items()}
    return figures


def accuracy_table(figures: dict[str, Any], peer: str | None) -> str:
    """Tabulate our scores, with a peer's in brackets. A mean covers the cells that have both."""
    published = PUBLISHED[peer] if peer else dict.fromkeys(figures, (None,) * len(SCORES))
    pairs = {
        treebank: [
            (own["LDS"][name], theirs)
            for name, theirs in zip(SCORES, published[treebank], strict=True)
        ]
        for treebank, own in figures.items()
        if treebank in published
    }
    means = [
        _mean([pair for pair in column if pair[1] or not peer])
        for column in zip(*pairs.values(), strict=True)
    ]

    def cell(ours: float | None, theirs: float | None) -> str:
        if ours is None or (peer and theirs is None):
            return ""
        return f"{ours:.1f} ({theirs:.1f})" if peer else f"{ours:.2f}"

    rows = [
        [name, *(cell(*pair) for pair in row)] for name, row in {**pairs, "Mean": means}.items()
    ]
    return report.markdown([f"outspace ({peer})" if peer else "outspace", *SCORES], rows)


def _mean(pairs: list[tuple[float, float | None]]) -> tuple[float | None, float | None]:
    if not pairs:
        return None, None
    return statistics.mean(ours for ours, _ in pairs), statistics.mean(x or 0 for _, x in pairs)


def search_table(figures: dict[str, Any]) -> str:
    table = {
        treebank: [*(own[name]["LAS"] for name in SEARCHES), own["seconds"], own["megabytes"]]
        for treebank, own in figures.items()
    }
    table["Mean"] = [statistics.mean(column) for column in zip(*table.values(), strict=True)]
    rows = (
        [
            name,
            f"{a:.2f}",
            f"{b:.2f} ({b - a:+.2f})",
            f"{c:.2f} ({c - a:+.2f})",
            f"{s:.0f}",
            f"{mb:.1f}",
        ]
        for name, (a, b, c, s, mb) in table.items()
    )
    return report.markdown(["LAS", *SEARCHES, "Training, s", "File, MB"], rows)


def udpipe_trained(treebank: str, is_quick: bool) -> bytes:
    """Train UDPipe with its defaults, or if quick for one iteration, and return its model."""
    from ufal import udpipe

    def sentences(part: str) -> Any:
        reader, found = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(conllu_text(treebank, part, is_quick))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            found.append(sentence)
        return found

    options = ("epochs=1", "iterations=1", "iterations=1") if is_quick else ("", "", "")
    data, error = (sentences("train"), sentences("dev")), udpipe.ProcessingError()
    model = udpipe.Trainer.train("morphodita_parsito", *data, *options, error)
    if error.occurred():
        raise SystemExit(f"UDPipe failed: {error.message}")
    return model if isinstance(model, bytes) else model.encode(errors="surrogateescape")


def race(split: Split) -> list[report.Figure]:
    """Time training with every core, and then raw text to CoNLL-U on one."""
    is_quick = split == "quick"
    store.OURS.mkdir(parents=True, exist_ok=True)
    ours, theirs = (store.OURS / f"race.{ending}" for ending in ("bin", "udpipe"))
    # UDPipe trains on one thread, for so long that its processor time is the steadier measure.
    their_training = timing.seconds(
        lambda: theirs.write_bytes(udpipe_trained(TIMED, is_quick)), time.process_time
    )
    our_training = timing.seconds(lambda: train(TIMED, is_quick).save(ours))
    paragraphs = "\n\n".join(loaders.paragraphs(1_000 if is_quick else _TIMED_WORDS))
    (text := store.OURS / "race.txt").write_bytes(paragraphs.encode())
    n_words = len(outspace.load(ours).annotate(paragraphs))
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    passes = {"ours": lambda: _our_pass(ours, text), "theirs": lambda: _their_pass(theirs, text)}
    times = timing.interleaved(passes, 1 if is_quick else 3)

    def figure(name: str, form: str, own: float, other: float, note: str) -> report.Figure:
        return report.Figure(name, own, form, note, {"UDPipe 1": other})

    rates = n_words / times["ours"], n_words / times["theirs"]
    sizes = (path.stat().st_size / 1e6 for path in (ours, theirs))
    return [
        figure(
            "Training",
            report.SECONDS,
            our_training,
            their_training,
            f"{their_training / our_training:.1f}× as fast",
        ),
        figure(
            "Words a second",
            report.RATE,
            *rates,
            f"{rates[0] / rates[1]:.0f}× as fast, on {n_words:,} words",
        ),
        figure("File", "{:.1f} MB", *sizes, ""),
    ]


def _our_pass(model: Path, text: Path) -> float:
    """Time the work of `outspace annotate`, with a model just loaded, whose caches are empty."""
    from outspace.cli.annotate import AnnotateJob

    job = AnnotateJob([outspace.load(model)], "text", "conllu", "utf-8")
    return timing.seconds(lambda: io.BytesIO().writelines(job.output([text], 1)))


def _their_pass(model: Path, text: Path) -> float:
    from ufal import udpipe

    loaded, default = udpipe.Model.load(str(model)), udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(loaded, "tokenize", default, default, "conllu")
    error = udpipe.ProcessingError()
    elapsed = timing.seconds(lambda: pipeline.process(text.read_text(encoding="utf-8"), error))
    if error.occurred():
        raise SystemExit(f"UDPipe failed: {error.message}")
    return elapsed


def main() -> None:
    flags = report.parser(__doc__, jobs=1)
    flags.add_argument(
        "treebanks", nargs="*", help=f"folders of ud/ (default: {' '.join(TREEBANKS)})"
    )
    flags.add_argument(
        "--race",
        action="store_true",
        help="time training on a tenth of EWT, and annotating, beside ufal.udpipe",
    )
    given = report.start(flags)
    if given.race:
        print(timing.hardware(), file=sys.stderr)
        print(report.figure_table(race(given.split)))
        report.end(given.split, True)
    calls = {name: store.Call(scored, name, given.split) for name in given.treebanks or TREEBANKS}
    succeeded = store.finish([[call] for call in calls.values()], given.jobs)
    if figures := {name: call.result() for name, call in calls.items() if call.is_done}:
        # Published figures are of the test sets, and say nothing about any other.
        peers = [
            peer
            for peer, own in PUBLISHED.items()
            if given.split == "test" and own.keys() & figures
        ]
        tables = [accuracy_table(figures, peer) for peer in (None, *peers)]
        print("\n\n".join([*tables, search_table(figures)]))
    report.end(given.split, succeeded)


if __name__ == "__main__":
    main()
