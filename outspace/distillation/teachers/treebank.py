"""Fine-tune a Hugging Face encoder on a treebank, and use it to tag, lemmatize and parse text."""

from __future__ import annotations

import pathlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from outspace.distillation.teachers import finetuning, lemma_rules, transformer
from outspace.distillation.teachers.finetuning import summed_loss
from outspace.distillation.teachers.heads import arc_scores, new_heads, relation_scores
from outspace.distillation.teachers.pieces import WindowBuilder, group_by_length
from outspace.distillation.teachers.soft_labels import Sentences, SoftLabels
from outspace.distillation.teachers.spanning import best_tree
from outspace.formats.treebank import ROOT, GoldSentence, columns_of
from outspace.network.text import Text
from outspace.search.labels import UNKNOWN
from outspace.support.pretrained import loading, pretrained, pretrained_model, torch

_TAGS = ("upos", "xpos", "feats")
_BATCH_PIECES = 500  # few, for the sake of many steps
_FEWEST_STEPS = 1_500  # by default: arcs take far longer to learn than tags
_MOST_EPOCHS_WITHOUT_DROPOUT = 2  # It slows a processor down, and so few do not overfit.
_RULES_TRIED = 20  # for a lemma, best first
_WEIGHTS = {"entities": 1.5, "xpos": 1.0}  # in the loss, against 1 for arcs and relations
_OTHER_WEIGHT = 0.5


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
    if epochs and epochs <= _MOST_EPOCHS_WITHOUT_DROPOUT:
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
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
                weight = _WEIGHTS.get(column, _OTHER_WEIGHT)
                loss = loss + weight * summed_loss(heads[column](vectors), known)
        return loss

    fewest = None if epochs else _FEWEST_STEPS
    steps = finetuning.minibatches(builder.sizes(forms), epochs, seed, fewest, _BATCH_PIECES)
    finetuning.descend(encoder, list(heads.parameters()), steps, loss_of)
    finetuning.save(folder, encoder, builder, heads)


def is_fine_tuned(name: str) -> bool:
    return hasattr(pretrained("AutoConfig", name), "outspace_treebank")


@dataclass(frozen=True)
class TreebankTeacher(transformer.TransformerTeacher):
    """Labels every column. That of "heads" is the head's offset, which is 0 for the root.

    The labels that come first form a tree, and a combination of tags that the treebank has.
    """

    def check(self, sentences: Sentences) -> None:
        _loaded(self.name, self.quantize, self.identity)[2].check(sentences)

    def __call__(self, sentences: Sentences) -> dict[str, SoftLabels]:
        encoder, heads, builder = _loaded(self.name, self.quantize, self.identity)
        settings, text = encoder.config.outspace_treebank, Text.of(sentences)
        limit, longest = transformer.BATCH_PIECES[encoder.device.type], int(text.lengths.max())
        groups, answers = group_by_length(builder.sizes(sentences), limit), []
        for numbers in groups:
            batch = [sentences[number] for number in numbers]
            with torch.inference_mode():
                vectors = _word_vectors(encoder, builder, batch)
                answers.append(_predict(settings, heads, vectors, batch, longest))
        order = text.sites(np.concatenate(groups)).argsort()
        return {
            column: SoftLabels.joined([each[column] for each in answers]).take(order)
            for column in answers[0]
        }


def _predict(
    settings: dict[str, Any], heads: Any, vectors: Any, sentences: Sentences, longest: int
) -> dict[str, SoftLabels]:
    """Return each column's labels for all the words in order."""
    names, found = settings["names"], {}
    scores = {x: heads[x](vectors).cpu() for x in names if x != "deprels"}
    if settings["has_trees"]:
        found["heads"] = _trees(heads, vectors, list(map(len, sentences)), longest)
    if "deprels" in names:
        offsets = np.array(found["heads"].best())
        allowed = torch.as_tensor(settings["relations"])[(offsets == 0).astype(np.int64)]
        relations = relation_scores(heads, vectors, offsets + np.arange(len(offsets))).cpu()
        scores["deprels"] = relations.masked_fill(~allowed, -torch.inf)
    if rules := names.get("lemmas"):
        ranked = scores.pop("lemmas").topk(min(_RULES_TRIED, len(rules))).indices.tolist()
        lemmas = [
            lemma_rules.first_fitting(form, map(rules.__getitem__, likeliest))
            for form, likeliest in zip(chain(*sentences), ranked, strict=True)
        ]
        found["lemmas"] = SoftLabels.certain([lemmas])
    chosen = {column: each.argmax(dim=1).numpy() for column, each in scores.items()}
    if tags := settings["tags"]:
        joint: Any = sum(scores[column][:, tags[column]] for column in tags)
        chosen |= {column: np.take(tags[column], joint.argmax(dim=1).numpy()) for column in tags}
    for column, each in scores.items():
        found[column] = SoftLabels.around(names[column], each.softmax(1).numpy(), chosen[column])
    return found


def _trees(heads: Any, vectors: Any, lengths: list[int], longest: int) -> SoftLabels:
    """Return the offsets of each word's head in the best tree, and of its likeliest others."""
    scores = arc_scores(heads, vectors, lengths).cpu()
    trees = [best_tree(each[:, : len(each)].double().numpy()) for each in scores.split(lengths)]
    places = np.concatenate([np.arange(n) for n in lengths])
    found = SoftLabels.around(range(max(lengths)), scores.softmax(1).numpy(), np.concatenate(trees))
    labels = (found.labels - places[:, None] + longest).astype(np.int16)
    return SoftLabels(tuple(range(-longest, longest)), labels, found.probabilities)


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
