import gzip
import io
import random

import invented_treebank as invented
import pytest

from outspace.training.treebank_metrics import treebank_scores

RELATIONS = ["nsubj", "obl:tmod", "obl", "det", "case", "aux:pass", "punct"]
FEATURES = ["_", "Typo=Yes", "Number=Sing", "Number=Sing|Typo=Yes", "Case=Nom|Number=Plur"]


def perturbed(sentences, rng, rate):
    """CoNLL-U of the same text, with some sentences, tokens, words, labels and arcs changed."""
    groups = [[]]
    for number, each in enumerate(sentences):
        for form, first, stop, _ in each.tokens:
            words = [(number, at, each.forms[at]) for at in range(first, stop)]
            form, chance, tokens = form.replace(" ", ""), rng.random() / rate, groups[-1]
            if chance < 0.2 and tokens:
                earlier, others = tokens.pop()
                tokens.append((earlier + form, (others + words)[: rng.choice([1, 2, 9])]))
            elif chance < 0.4 and len(form) > 1:
                tokens += [(form[:1], words[:1]), (form[1:], words[::-1])]
            else:
                tokens.append((form, words * 2 if chance < 0.5 else words))
            if (stop == len(each)) != (rng.random() < rate / 5):
                groups.append([])
    return "".join(_written(sentences, tokens, rng, rate) for tokens in groups if tokens)


def _written(sentences, tokens, rng, rate):
    sources = [word[:2] for _, words in tokens for word in words]
    heads = []
    for number, at in sources:
        head = number, sentences[number].heads[at]
        heads.append(sources.index(head) if head in sources and rng.random() > rate else None)
    for word in range(len(heads)):  # Cut cycles, and then join the roots.
        path = [word]
        while heads[path[-1]] is not None and heads[path[-1]] not in path:
            path.append(heads[path[-1]])
        heads[path[-1]] = None
    root, lines, n = heads.index(None), [], 0

    def pick(value, others):
        return rng.choice(others) if rng.random() < rate else value or "_"

    for form, words in tokens:
        if len(words) > 1:
            lines.append(f"{n + 1}-{n + len(words)}\t{form}" + "\t_" * 8)
        for number, at, word in words:
            s, head = sentences[number], root if heads[n] is None else heads[n]
            cells = [n + 1, pick(word, [word.upper(), "x"]) if len(words) > 1 else form]
            cells += [pick(s.lemmas[at], "_x"), pick(s.upos[at], ["X"]), pick(s.xpos[at], "_x")]
            cells += [pick(s.feats[at], FEATURES), 0 if n == root else head + 1]
            lines.append("\t".join(map(str, [*cells, pick(s.deprels[at], RELATIONS), "_", "_"])))
            n += 1
    return "\n".join(lines) + "\n\n"


def check_against_udeval(gold, predicted):
    udeval = pytest.importorskip("udtools.udeval")
    expected = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(x), "", {}) for x in (gold, predicted))
    )
    scores = treebank_scores(invented.read(gold), invented.read(predicted))
    assert len(scores) == 13
    for name, score in scores.items():
        theirs = expected[name]
        counts = theirs.gold_total, theirs.system_total, theirs.correct
        assert (score.gold, score.predicted, score.correct) == counts, name
        assert 0 < score.f1 < 1, name


@pytest.mark.parametrize("seed", range(6))
def test_the_counts_equal_udevals(seed):
    rng, sentences = random.Random(seed), invented.sentences(80)
    check_against_udeval(perturbed(sentences, rng, 0.2), perturbed(sentences, rng, 0.2))


@pytest.mark.parametrize("name", ["cop_scriptorium", "fr_sequoia", "mr_ufal", "vi_vtb"])
def test_the_counts_equal_udevals_on_real_data(corpora, name):
    if not (path := corpora / "ud" / name / f"{name}-ud-dev.conllu.gz").exists():
        pytest.skip(f"needs {path.name}")
    gold = "\n\n".join(gzip.decompress(path.read_bytes()).decode().split("\n\n")[:45]) + "\n\n"
    check_against_udeval(gold, perturbed(invented.read(gold), random.Random(0), 0.15))


def test_words_inside_a_multiword_token_are_paired_by_their_forms():
    def sentence(*rows):
        return invented.read("\n".join(row.replace(" ", "\t") + "\t_" * 8 for row in rows))

    scores = treebank_scores(sentence("1-2 du", "1 de", "2 le"), sentence("1-2 du", "1 d", "2 LE"))
    assert (scores["Tokens"].f1, scores["Words"].f1, scores["UAS"].f1) == (1, 0.5, 0)
    with pytest.raises(ValueError, match="has 'u' where the predicted one has 'e'"):
        treebank_scores(sentence("1 du"), sentence("1 de"))
