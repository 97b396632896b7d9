"""`outspace.teach`: distil a slow model into a fast one, by having it label plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from outspace.chunker import Chunker
from outspace.distillation import student
from outspace.distillation.teachers import choice, labelling
from outspace.distillation.teachers.run import TeacherRun
from outspace.errors import blaming
from outspace.formats.lines import check_encoding
from outspace.formats.plain import sentences_in
from outspace.formats.tables.checks import spell_chunks
from outspace.frontends.base import base_network, examples_for, front_end_around
from outspace.network import vocabulary
from outspace.network.text import Numbers, Text
from outspace.options import Options, Path, checked_number
from outspace.parser import Parser
from outspace.prediction.constraints import word_of
from outspace.prediction.tasks import CHUNKING, TAGGING
from outspace.support.paths import default_cache, expanded
from outspace.training.data import Labelled

_TASKS = {None: None, "tag": TAGGING, "chunk": CHUNKING, "pipeline": None}
_USUAL_WORDS = 100_000


def teach(
    teacher: Any,
    text: Path | Iterable[Path] | Iterable[Sequence[str]],
    gold: Any = None,
    vectors: Path | None = None,
    *,
    task: str | None = None,
    dev: Any = None,
    label: str | None = None,
    input: str = "paragraphs",
    encoding: str = "utf-8",
    cache: Path | None = None,
    scheduler: str | None = None,
    quantize: bool = False,
    teacher_labels: Sequence[str] | None = None,
    teacher_layers: int | None = None,
    teacher_epochs: int | None = None,
    epochs: int | None = None,
    units: int | None = None,
    words: int | None = None,
    **options: Any,
) -> Any:
    """Return a Tagger, or a Chunker if the labels are chunk tags, that imitates `teacher`.

    `teacher` is "spacy:NAME", "hf:NAME", a folder, a spaCy pipeline, a tagger, or a function from
    token lists to label lists. `text` is a path, several paths, or token lists. `gold` is labelled
    sentences. `vectors` is a text file of word vectors, or "spacy:NAME". docs/teaching.md explains
    the rest; further `options` are a Tagger's. The report is in `info()["training"]`.

    With `task="pipeline"` it returns a Pipeline. `gold` and `dev` are then treebanks, as for
    `train_pipeline`, `teacher` is an encoder to fine-tune, and `options` are a Parser's.
    """
    numbers = {"teacher_layers": teacher_layers, "teacher_epochs": teacher_epochs, "epochs": epochs}
    for name, value in {**numbers, "units": units, "words": words}.items():
        if value is not None:
            checked_number(name, value, {"kind": int, "least": 1, "most": 10_000_000})
    if units is not None and (units % 32 or units > 2048):
        raise ValueError(f"units must be a multiple of 32, up to 2048: {units}")
    if task not in _TASKS:
        raise ValueError(f"task must be tag, chunk or pipeline: {task!r}")
    check_encoding(encoding)
    if isinstance(teacher_labels, str):
        teacher_labels = [name.strip() for name in teacher_labels.split(",")]
    names = None if teacher_labels is None else tuple(teacher_labels)
    folder = default_cache() if cache is None else expanded(cache).absolute()
    with_seed = partial(
        choice.TeacherOptions, label, names, quantize, teacher_layers, teacher_epochs, cache=folder
    )
    if task == "pipeline":
        from outspace.distillation.parser import Size
        from outspace.distillation.pipeline import teach_pipeline

        for name, given in {"label": label, "teacher_labels": names}.items():
            if given is not None:
                raise ValueError(f"{name} is for a single model, not for a pipeline")
        tokenizer = options.pop("tokenizer", None)
        settings = Options(**Parser(epochs=epochs, **options).get_params())
        read, tuning = partial(sentences_in, text, input, encoding), with_seed(settings.seed)
        source = None if vectors is None else choice.vector_source(vectors, encoding)
        size = Size(words or _USUAL_WORDS, units, source)
        return teach_pipeline(
            teacher, read, gold, dev, encoding, tuning, size, settings, scheduler, tokenizer
        )
    if dev is not None:
        raise ValueError("dev is for a pipeline; a single model holds out a part of the text")

    settings = Options(**Chunker(**student.DEFAULT_OPTIONS | options).get_params())
    student.check(settings)
    base = base_network(settings)
    if base is not None and (vectors is not None or units is not None):
        raise ValueError("a base brings its own vectors and units; leave those out")
    with blaming("gold data"):
        known = examples_for(Chunker(), () if gold is None else gold, None)
    known = known.subset([at for at, labels in enumerate(known.gold) if len(labels)])
    gold_words = [list(map(word_of, tokens)) for tokens in known.inputs]
    chosen = choice.choose(teacher, gold_words, known.gold, with_seed(settings.seed))
    whole = Text.of(chain(sentences_in(text, input, encoding), gold_words))
    labelling.check_ready(n_taught := len(whole.lengths) - len(gold_words), scheduler)
    source = choice.vector_source(vectors, encoding)
    start = base or vocabulary.choose(whole, words or _USUAL_WORDS, source)

    run = TeacherRun(chosen.load(), label, whole, known.gold, folder)
    teacher_speed = run.run(scheduler)

    spec = _TASKS[task] or (CHUNKING if spell_chunks(run.names) else TAGGING)
    has_templates = student.wants_templates(spec, len(whole.tokens))
    split = student.split_text(whole, n_taught, has_templates)
    for_cost = _labelled(whole, run, split.network if has_templates else split.cost)
    coding = spec.fit_coding(settings, [*for_cost.gold, *known.gold])
    coding = spec.fit_coding(settings, [run.names], coding)
    if has_templates:
        for_cost = for_cost.followed_by(Labelled(gold_words, known.gold, gold_words, known.gold))
    new_network = partial(student.untrained, spec, start, len(coding.names), units, settings.seed)
    data = student.TrainingData(whole, run.targets(coding), split, for_cost)
    taught = student.train(spec, settings, coding, new_network, data, epochs)
    if cache is None and not chosen.is_named:
        run.discard()
    report = {
        "teacher": chosen.name,
        "taught_words": int(whole.starts[n_taught]),
        "gold_words": sum(map(len, gold_words)),
        "teacher_words_per_second": round(teacher_speed),
        **student.evaluate(taught, _labelled(whole, run, split.report)),
    }
    model = replace(taught.model, report={**report, **taught.model.report})
    return front_end_around(replace(taught, model=model))


def _labelled(text: Text, run: TeacherRun, numbers: Numbers) -> Labelled:
    sentences, labels = text.sentences(numbers), run.answers(numbers)
    return Labelled(sentences, labels, sentences, labels)
