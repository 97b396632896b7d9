"""Fine-tune a Hugging Face encoder on a treebank, and use it to tag, lemmatize and parse text."""

from __future__ import annotations

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np

from outspace.distillation.teachers import finetuning, lemma_rules, transformer
from outspace.distillation.teachers.finetuning import summed_loss
from outspace.distillation.teachers.heads import arc_scores, new_heads, relation_scores
from outspace.distillation.teachers.pieces import WindowBuilder, group_by_length
from outspace.distillation.teachers.soft_labels import Sentences, SoftLabels
from outspace.distillation.teachers.spanning import best_tree
from outspace.formats.treebank import ROOT, GoldSentence, columns_of
from outspace.search.labels import UNKNOWN
from outspace.support.pretrained import loading, pretrained_model, torch

_TAGS = ("upos", "xpos", "feats")
_PIECES_PER_WORD = 1.5  # roughly, to size batches
_FEWEST_STEPS = 1_500  # by default: arcs take far longer to learn than tags
_RULES_TRIED = 20  # for a lemma, best first
_TAG_WEIGHT = 0.5  # in the loss, against 1 for arcs and relations


def fine_tune(
    name: str,
    gold: Sequence[GoldSentence],
    folder: pathlib.Path,
    layers: int | None,
    epochs: int | None,
    seed: int,
) -> None:
    """Write an encoder, with a head for each column that the treebank fills, to `folder`."""
    torch.manual_seed(seed)
    columns = columns_of(gold)
    has_trees = "heads" in columns
    labelled = [each for each in columns if each != "heads" and (has_trees or each != "deprels")]
    labels = {column: [_labels(sentence, column) for sentence in gold] for column in labelled}
    names = {column: sorted({*chain(*rows)} - {None}) for column, rows in labels.items()}
    arcs = {
        (head == ROOT, relation)
        for sentence in gold
        for head, relation in zip(sentence.heads or (), sentence.deprels, strict=False)
    }
    config = finetuning.encoder_config(name, layers)
    config.outspace_treebank = {
        "names": names,
        "has_trees": has_trees,
        "tags": _tag_combinations(gold, names),
        # Which relations a dependant may have, and which a root.
        "relations": [[(root, x) in arcs for x in names.get("deprels", ())] for root in (0, 1)],
    }
    forms = [sentence.forms for sentence in gold]
    encoder, builder = finetuning.load_encoder("AutoModel", name, config, forms)
    heads = _new_heads(encoder).train()
    targets = {column: _numbered(labels[column], names[column]) for column in labels}

    def loss_of(numbers: list[int]) -> Any:
        sentences, lengths = [gold[n] for n in numbers], [len(gold[n]) for n in numbers]
        vectors = _word_vectors(encoder, builder, [sentence.forms for sentence in sentences])
        parents = torch.as_tensor([*chain(*map(_parents, sentences))], device=vectors.device)
        firsts = parents.new_tensor(np.cumsum([0, *lengths[:-1]]).repeat(lengths))
        loss = summed_loss(arc_scores(heads, vectors, lengths), parents) if has_trees else 0
        for column, rows in targets.items():
            known = torch.cat([rows[n] for n in numbers]).to(vectors.device)
            if column == "deprels":
                scores = relation_scores(heads, vectors, parents.clamp(min=0) + firsts)
                loss = loss + summed_loss(scores, known.masked_fill(parents == UNKNOWN, UNKNOWN))
            else:
                loss = loss + _TAG_WEIGHT * summed_loss(heads[column](vectors), known)
        return loss

    steps = finetuning.minibatches(_sizes(forms), epochs, seed, None if epochs else _FEWEST_STEPS)
    finetuning.descend(encoder, list(heads.parameters()), steps, loss_of)
    finetuning.save(folder, encoder, builder, heads)


@dataclass(frozen=True)
class TreebankTeacher(transformer.TransformerTeacher):
    """Gives each column its best label. That of "heads" is the head's offset: 0 for the root."""

    def check(self, sentences: Sentences) -> None:
        _loaded(self.name, self.quantize, self.identity)[2].check(sentences)

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        encoder, heads, builder = _loaded(self.name, self.quantize, self.identity)
        sizes = _sizes(sentences)
        found: dict[str, list[Any]] = {}
        for numbers in group_by_length(sizes, transformer.BATCH_PIECES[encoder.device.type]):
            batch = [sentences[number] for number in numbers]
            with torch.inference_mode():
                vectors = _word_vectors(encoder, builder, batch)
                columns = _predict(encoder.config.outspace_treebank, heads, vectors, batch)
            edges = list(pairwise(np.cumsum([0, *map(len, batch)])))
            for column, labels in columns.items():
                rows = found.setdefault(column, [None] * len(sentences))
                for number, (start, end) in zip(numbers, edges, strict=True):
                    rows[number] = labels[start:end]
        return {column: SoftLabels.certain(rows) for column, rows in found.items()}


def _predict(
    settings: dict[str, Any], heads: Any, vectors: Any, sentences: Sentences
) -> dict[str, list[Any]]:
    """Return each column's labels for all the words in order."""
    columns: dict[str, list[Any]] = {}
    numbers: dict[str, list[int]] = {}
    names, lengths = settings["names"], list(map(len, sentences))
    if settings["has_trees"]:
        scores = arc_scores(heads, vectors, lengths).cpu().split(lengths)
        trees = [best_tree(each[:, : len(each)].double().numpy()) for each in scores]
        offsets = np.concatenate([tree - np.arange(len(tree)) for tree in trees])
        columns["heads"] = offsets.tolist()
    if "deprels" in names:
        scores = relation_scores(heads, vectors, offsets + np.arange(len(offsets))).cpu()
        allowed = torch.as_tensor(settings["relations"])[(offsets == 0).astype(np.int64)]
        numbers["deprels"] = scores.masked_fill(~allowed, -torch.inf).argmax(dim=1).tolist()
    numbers |= {x: heads[x](vectors).argmax(dim=1).tolist() for x in _TAGS if x in names}
    if tags := settings["tags"]:
        joint: Any = sum(heads[column](vectors)[:, tags[column]] for column in tags)
        best = joint.argmax(dim=1).tolist()
        numbers |= {column: [tags[column][at] for at in best] for column in tags}
    columns |= {column: [names[column][at] for at in each] for column, each in numbers.items()}
    if rules := names.get("lemmas"):
        ranked = heads["lemmas"](vectors).topk(min(_RULES_TRIED, len(rules))).indices.tolist()
        columns["lemmas"] = [
            lemma_rules.first_fitting(form, map(rules.__getitem__, likeliest))
            for form, likeliest in zip(chain(*sentences), ranked, strict=True)
        ]
    return columns


def _tag_combinations(
    gold: Sequence[GoldSentence], names: dict[str, list[str]]
) -> dict[str, list[int]]:
    """List, as a label number in each column, the tags that some word has together.

    The teacher gives no other combination, since each is a label that the student must learn.
    """
    columns = [column for column in _TAGS if column in names]
    rows = {row for each in gold for row in zip(*(getattr(each, x) for x in columns), strict=True)}
    whole = sorted(row for row in rows if None not in row)
    return {x: [names[x].index(row[at]) for row in whole] for at, x in enumerate(columns) if whole}


def _sizes(sentences: Sentences) -> list[int]:
    return [int(_PIECES_PER_WORD * len(words)) + 2 for words in sentences]


def _word_vectors(encoder: Any, builder: WindowBuilder, sentences: Sentences) -> Any:
    """Return, for all the words in order, the vectors of the first and last piece side by side."""
    batch = builder.batch(builder.windows(sentences))
    pieces, is_piece, _, firsts, lasts = (torch.as_tensor(x, device=encoder.device) for x in batch)
    states = encoder(input_ids=pieces, attention_mask=is_piece).last_hidden_state.flatten(0, 1)
    return torch.cat([states[firsts], states[lasts]], dim=1)


def _new_heads(encoder: Any) -> Any:
    settings = encoder.config.outspace_treebank
    n_labels = {column: len(names) for column, names in settings["names"].items()}
    heads = new_heads(2 * encoder.config.hidden_size, n_labels, settings["has_trees"])
    return heads.to(encoder.device)


@lru_cache(maxsize=1)
def _loaded(folder: str, quantize: bool, identity: str) -> tuple[Any, Any, WindowBuilder]:
    """Load a teacher once for each process, and again when its `identity` changes."""
    encoder, _ = pretrained_model("AutoModel", folder)
    with loading(folder):
        heads, path = _new_heads(encoder).eval(), pathlib.Path(folder, finetuning.HEADS_FILE)
        heads.load_state_dict(torch.load(path, encoder.device, weights_only=True))
    if quantize and encoder.device.type == "cpu":
        transformer.quantize_in_place(encoder)
    return encoder, heads, transformer.builder_of(folder, encoder)


def _labels(sentence: GoldSentence, column: str) -> list[Any]:
    if column != "lemmas":
        return list(getattr(sentence, column))
    pairs = zip(sentence.forms, sentence.lemmas, strict=True)
    return [lemma and lemma_rules.rule_for(form, lemma) for form, lemma in pairs]


def _numbered(rows: list[list[Any]], names: list[Any]) -> list[Any]:
    numbers = {None: UNKNOWN} | {name: number for number, name in enumerate(names)}
    return [torch.as_tensor([numbers[label] for label in row]) for row in rows]


def _parents(sentence: GoldSentence) -> list[int]:
    """Return each word's head, with the root as its own."""
    if sentence.heads is None:
        return [UNKNOWN] * len(sentence)
    return [word if head == ROOT else head for word, head in enumerate(sentence.heads)]
