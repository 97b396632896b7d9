"""What a Parser does besides its plain answer. A random one has more doubts than a trained one."""

import io
import json
import math
import pickle
import random
from itertools import product

import invented_treebank as invented
import parsers
import pytest
import reference_trees as twin

import outspace
from outspace._core.parsing import LONGEST_PIECE
from outspace._core.scoring import STEPS_PER_NAT
from outspace.prediction.arcs import narrowed_to_a_tree

SENTENCES = [twin.random_words(n, n % 13) for n in range(30)]
WORDS = ["The", "old", "dog", "barked"]


@pytest.fixture(scope="module")
def parser():
    return twin.parser_of(twin.random_model(0))


def arcs_of(parsed):
    return [(head, relation) for _, head, relation, *_ in parsed]


def is_tree(arcs):
    return twin.is_tree([head for head, _ in arcs]) and all(
        (head is None) == (relation == "root") for head, relation in arcs
    )


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


def test_a_trained_parser_learns_its_language():
    gold, parser = invented.read(parsers.conllu(30, seed=1)), parsers.parser()
    right = [
        arc == (None if head < 0 else head, relation)
        for each in gold
        for arc, head, relation in zip(
            arcs_of(parser.parse(each.forms)), each.heads, each.deprels, strict=True
        )
    ]
    assert sum(right) > 0.7 * len(right)
    assert parser.labels == ["root", "advmod", "case", "cc", "det", "nsubj", "obj", "punct"]
    assert json.loads(json.dumps(parser.info()))["kind"] == "parser"


def test_an_empty_sentence_has_an_empty_tree(parser):
    assert parser.parse([]) == parser.parse([], {}, return_conf=True) == []
    assert parser.nbest([], 3) == [([], 0)] and parser.explain([]).labels == []


def test_a_string_is_no_sentence_and_an_untrained_parser_says_so(parser):
    for wrong in (lambda: parser.parse("Dogs bark"), lambda: parser.parse_sents(WORDS)):
        with pytest.raises(TypeError):
            wrong()
    with pytest.raises(outspace.ModelError, match="not trained"):
        outspace.Parser().parse(WORDS)


def test_allowed_arcs_are_kept_whenever_a_tree_has_them(parser):
    rng, n_refused = random.Random(0), 0
    trees = {n: [twin.plain_heads(tree) for tree in twin.all_trees(n, 2)] for n in range(1, 6)}
    searches = [
        parser,
        *(parser.with_search(**x) for x in ({"space": "flipbit"}, {"search": "beam"})),
    ]
    for _ in range(400):
        n = rng.randint(1, 5)
        heads = {
            site: rng.sample([h for h in range(-1, n) if h != site], rng.randint(1, min(n, 2)))
            for site in rng.sample(range(n), max(0, n - rng.choice([0, 0, 1, 3])))
        }
        numbered = {site: [(h, int(h >= 0)) for h in own] for site, own in heads.items()}
        allowed = {s: {(h, "obj") if h >= 0 else (None, "root") for h in heads[s]} for s in heads}
        words = twin.random_words(rng.randrange(99), n)
        if not any(all(tree[site] in heads[site] for site in heads) for tree in trees[n]):
            n_refused += 1
            with pytest.raises(ValueError, match="no tree has the allowed arcs: position"):
                parser.parse(words, allowed)
            continue
        kept = narrowed_to_a_tree(numbered, n)
        assert kept.keys() == heads.keys() and all(kept[s][0] in numbered[s] for s in kept)
        assert any(all([tree[s]] == [h for h, _ in kept[s]] for s in kept) for tree in trees[n])
        chosen = rng.choice(searches)
        others = [arcs for arcs, _ in chosen.nbest(words, 3, allowed)]
        for arcs in (arcs_of(chosen.parse(words, allowed)), *others):
            assert is_tree(arcs) and all(arcs[site] in allowed[site] for site in allowed)
    assert 40 < n_refused < 300


def test_a_forced_head_may_leave_the_relation_open_and_is_then_forgotten(parser):
    usual = parser.parse(WORDS)
    for site, head in product(range(4), [None, *range(4)]):
        if site != head:
            assert parser.parse(WORDS, {site: (head, None), (site + 1) % 4: None})[site][1] == head
    assert parser.parse(WORDS) == usual


@pytest.mark.parametrize(
    ("allowed", "error", "message"),
    [
        ({4: (0, "obj")}, ValueError, "no position 4"),
        ({0: (-1, "root")}, ValueError, "no position -1"),
        ({0: (0, "obj")}, ValueError, "its own head"),
        ({0: (1, "iobj")}, ValueError, "'iobj'; the model has nsubj, obj"),
        ({0: (1, "root")}, ValueError, "cannot have the relation 'root'"),
        ({0: (None, "obj")}, ValueError, "a root has the relation 'root'"),
        ({0: set()}, ValueError, "no arc is allowed at position 0"),
        ({0: (1, "obj"), 1: (0, "obj")}, ValueError, "a cycle"),
        ({0: (None, None), 1: (None, None)}, ValueError, "a second root"),
        ({0: "obj"}, TypeError, "needs .head, relation. pairs"),
        ({0: 1}, TypeError, "needs .head, relation. pairs"),
        ({0: (1.5, "obj")}, TypeError, "integer"),
        ([(1, "obj")], TypeError, "must be a dict"),
    ],
)
def test_arcs_that_cannot_be_are_refused(parser, allowed, error, message):
    with pytest.raises(error, match=message):
        parser.parse(WORDS, allowed)
    with pytest.raises(error, match=f"sentence 1.*{message}"):
        parser.parse_sents([WORDS, WORDS], allowed=[None, allowed])


def test_forced_arcs_and_roots_hold_across_the_cuts_of_a_long_sentence(parser):
    n, quick = 3 * LONGEST_PIECE, parser.with_search(max_steps=2, top_k=2, gate=0.5)
    words, cut = twin.random_words(0, n), LONGEST_PIECE
    for allowed in (
        {cut - 1: {(cut, "obj")}, 2 * cut + 3: {(2 * cut - 9, "nsubj")}},
        {n - 1: {(None, "root")}},
        {cut + 5: {(None, "root")}, 0: {(cut + 5, "obj")}},
        {3: {(None, "root"), (4, "obj")}, n - 2: {(None, "root")}},
        {site: {(site + 1, "obj")} for site in range(cut + 9)},
    ):
        arcs = arcs_of(quick.parse(words, allowed))
        assert is_tree(arcs) and all(arcs[site] in allowed[site] for site in allowed)
    with pytest.raises(ValueError, match="split the sentence"):
        quick.parse(words * 9, {0: (9 * n - 1, "obj")})


def test_an_arc_that_joins_two_pieces_has_no_confidence(parser):
    n = 2 * LONGEST_PIECE
    allowed = {site: (site - 1, "obj") for site in range(n) if site % LONGEST_PIECE}
    parsed = parser.parse(["dog"] * n, allowed, return_conf=True)
    joins = [at for at, (_, head, _, p) in enumerate(parsed) if p == 0]
    assert len(joins) == 1 and parsed[parsed[joins[0]][1]][1] is None


def test_a_hundred_thousand_words_give_one_tree():
    words = [form for each in invented.sentences() for form in each.forms if form not in ".?"]
    parser = parsers.parser()
    arcs = arcs_of(parser.parse((words * 100)[:100_000]))
    assert len(arcs) == 100_000 and is_tree(arcs)


def test_nbest_starts_with_the_answer_and_gives_each_trees_cost(parser):
    for words in SENTENCES[2:9]:
        found, sentence = parser.nbest(words, 6), twin.Sentence(parser._predictor.model, words)
        assert found[0][0] == arcs_of(parser.parse(words))
        assert len({tuple(arcs) for arcs, _ in found}) == len(found) > 1
        assert [cost for _, cost in found] == sorted(cost for _, cost in found)
        for arcs, cost in found:
            tree = [
                (at if h is None else h, twin.RELATIONS.index(r)) for at, (h, r) in enumerate(arcs)
            ]
            assert is_tree(arcs) and cost == sentence.cost(tree) / STEPS_PER_NAT
    with pytest.raises(ValueError, match="at least 1"):
        parser.nbest(WORDS, 0)


def test_confidence_is_a_softmax_over_a_words_rivals(parser):
    model, allowed = parser._predictor.model, {0: (2, "obj"), 2: (3, "obj"), 3: (None, "root")}
    allowed[1] = {(2, "nsubj"), (3, "obj"), (0, "obj")}
    parsed = parser.parse(WORDS, allowed, return_conf=True)
    sentence = twin.Sentence(model, WORDS)
    costs = [sentence.cost([(2, 2), arc, (3, 2), (3, 0)]) for arc in ((2, 1), (3, 2), (0, 2))]
    odds = [math.exp((min(costs) - x) / STEPS_PER_NAT / model.temperature) for x in costs]
    assert [each[3] for each in parsed] == [1, pytest.approx(1 / sum(odds)), 1, 1]
    for words in SENTENCES:
        rated = parser.parse(words, return_conf=True)
        assert [each[:3] for each in rated] == parser.parse(words)
        assert all(0 < each[3] <= 1 for each in rated)


@pytest.mark.parametrize("search", [{}, {"space": "flipbit"}, {"search": "beam", "beam_width": 3}])
def test_an_explanation_leads_to_the_answer_and_its_reasons_sum_to_its_gains(parser, search):
    searching, n_steps = parser.with_search(**search), 0
    for words in SENTENCES[:13]:
        story = searching.explain(words)
        assert story.first == arcs_of(parser.with_search(search="none").parse(words))
        arcs, cost = list(story.first), story.first_cost
        for step in story.steps:
            for change in step.changes:
                assert arcs[change.position] == change.old
                arcs[change.position] = change.new
            assert step.gain == cost - step.cost == sum(each.support for each in step.reasons)
            cost, n_steps = step.cost, n_steps + 1
        assert arcs == story.labels == arcs_of(searching.parse(words)) and cost == story.cost
        assert "The answer" in str(story) and "pruned" not in str(story)
        json.dumps(story.as_dict())
    assert n_steps > 10


def test_with_search_changes_only_the_copy(parser):
    usual, first = parser.parse_sents(SENTENCES), parser.with_search(search="none")
    assert usual != first.parse_sents(SENTENCES)
    for stopped in ({"time_limit": 0}, {"max_steps": 0}, {"top_k": 1, "space": "flipbit"}):
        assert parser.with_search(**stopped).parse_sents(SENTENCES) == first.parse_sents(SENTENCES)
    assert parser.parse_sents(SENTENCES) == usual
    for wrong in ({"epochs": 2}, {"sweep": 2}):
        with pytest.raises(TypeError):
            parser.with_search(**wrong)


def test_search_errors_add_up_to_the_share_of_wrong_arcs():
    parser, text = parsers.parser().with_search(gate=5), parsers.conllu(20, seed=2)
    text = text.replace("\tobj\t", "\tnsubj\t", 5)
    gold = invented.read(text)

    def error(model):
        found = [arc for each in gold for arc in arcs_of(model.parse(each.forms))]
        arcs = [
            (None if h < 0 else h, r) for s in gold for h, r in zip(s.heads, s.deprels, strict=True)
        ]
        return pytest.approx(sum(a != b for a, b in zip(found, arcs, strict=True)) / len(arcs))

    with parsers.files(text, parsers.conllu(2, without="head deprel")) as (path, bare):
        errors = parser.search_errors(path)
        with pytest.raises(ValueError, match="no trees"):
            parser.search_errors(bare)
    assert errors["recurrent_error"] == error(parser.with_search(search="none"))
    assert errors["generation_loss"] + errors["selection_loss"] == error(parser)
    assert errors["generation_loss"] < errors["recurrent_error"]


def test_threads_give_the_same_trees_in_order(parser):
    alone = [parser.parse(words, return_conf=True) for words in SENTENCES[:9]]
    assert parser.parse_sents(iter(SENTENCES[:9] * 40), threads=3, return_conf=True) == alone * 40


def test_files_and_pickles_keep_every_answer(tmp_path):
    parser = parsers.parser().with_search(search="beam", beam_width=300, gate=math.inf, top_k=2)
    sentences = [each.forms for each in invented.sentences(5, seed=3)]
    expected = parser.parse_sents(sentences, return_conf=True)
    parser.save(tmp_path / "parser.bin", credit="Invented")
    loaded, copy = outspace.load(tmp_path / "parser.bin"), pickle.loads(pickle.dumps(parser))
    assert (loaded.beam_width, loaded.info()["credit"]) == (256, "Invented")
    assert copy.get_params() == parser.get_params() and copy.info() == parser.info()
    for other in (loaded.with_search(beam_width=300), copy):
        assert other.parse_sents(sentences, return_conf=True) == expected
    assert pickle.loads(pickle.dumps(outspace.Parser(seed=3))).seed == 3


def test_the_seed_decides_every_byte():
    with parsers.files(parsers.conllu(12)) as paths:
        files = [saved(outspace.Parser(epochs=2, seed=seed).train(paths)) for seed in (1, 1, 2)]
    assert files[0] == files[1] != files[2]
