import random
from itertools import product

import pytest
from noisy_tasks import EVERY_MODEL, KINDS, METHODS, SCHEMES, Toy, examples, flat, trained

import outspace
from outspace import spans


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_every_answer_keeps_to_the_constraints(kind, method):
    toy, rng = trained(kind, method), random.Random(0)
    for item, gold in zip(*examples(kind, 40, seed=1), strict=True):
        sites = rng.sample(range(len(gold)), 2)
        allowed = {sites[0]: gold[sites[0]], sites[1]: {gold[sites[1]], toy.model.labels[0]}}
        for labels in [toy.predict(item, allowed), *(o for o, _ in toy.nbest(item, 4, allowed))]:
            assert labels[sites[0]] == gold[sites[0]]
            assert labels[sites[1]] in allowed[sites[1]]
        assert toy.predict(item, dict(enumerate(gold))) == gold


@pytest.mark.parametrize(
    "search", [{"search": "none"}, {"search": "beam"}, {"space": "flipbit"}, {"time_limit": 0}]
)
@pytest.mark.parametrize("kind", KINDS)
def test_every_search_keeps_to_an_unlikely_label(kind, search):
    toy = trained(kind).with_search(**search)
    for item, label in product(examples(kind, 5, seed=1)[0], toy.model.labels):
        if label != "I-VP":
            assert toy.predict(item, {1: label})[1] == label


def test_a_constraint_overrules_the_cascade_that_picks_the_candidates():
    toy = trained("tagger", candidates="cascade")
    assert toy.predict(["the", "fruit", "walks"], {0: "VB"})[0] == "VB"


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_empty_constraints_change_nothing(kind, method):
    toy = trained(kind, method)
    for item in examples(kind, 20, seed=1)[0]:
        assert toy.predict(item, {}) == toy.predict(item, {0: None}) == toy.predict(item)


@pytest.mark.parametrize("method", METHODS)
def test_the_neighbours_of_a_forced_label_adapt(method):
    toy, adapted = trained("tagger", method), set()
    for words in examples("tagger", 100, seed=1)[0]:
        free = toy.predict(words)
        site = free.index("VB") if "VB" in free else 0
        forced = toy.predict(words, {site: "NN"})
        adapted |= {at - site for at in range(len(words)) if forced[at] != free[at]}
    assert {-1, 1} <= adapted


def well_formed(length, scheme):
    letters = ["O", *map("-".join, product("BI", ["NP", "VP"]))]
    chunkings = {tuple(spans.decode(labels)) for labels in product(letters, repeat=length)}
    return [spans.encode(chunks, length, spans.Scheme(scheme)) for chunks in chunkings]


@pytest.mark.parametrize("method", ["search", "cascade"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_chunk_constraints_are_met_exactly_if_some_chunking_meets_them(scheme, method):
    toy, outputs = trained("chunker", method, scheme), well_formed(3, scheme)
    words = ["the", "fish", "walks"]
    places = [(0, 1)] if scheme == "IOB1" else [(0, 1), (1, 2), (0, 2)]
    for sites, labels in product(places, product(toy.model.labels, repeat=2)):
        allowed = dict(zip(sites, labels, strict=True))
        fitting = [o for o in outputs if all(o[site] == allowed[site] for site in sites)]
        if fitting:
            assert toy.predict(words, allowed) in fitting
        else:
            with pytest.raises(ValueError, match="no well-formed chunks fit"):
                toy.predict(words, allowed)


def test_iob1_tags_keep_their_type_and_their_spelling_if_the_one_before_is_given():
    toy, words = trained("chunker", scheme="IOB1"), ["the", "fish", "a", "fruit"]
    for labels in well_formed(4, "IOB1"):
        assert toy.predict(words, dict(reversed(list(enumerate(labels))))) == labels
    assert toy.predict(words, {1: "B-VP"})[:2] == ["I-VP", "B-VP"]
    assert toy.predict(words, {2: "I-VP"})[2].endswith("VP")


@pytest.mark.parametrize(
    ("allowed", "error", "message"),
    [
        ({1: "NOUN"}, ValueError, "no label 'NOUN'"),
        ({1: set()}, ValueError, "no label is allowed at position 1"),
        ({2: "NN"}, ValueError, "position 2 lies outside"),
        ({-1: "NN"}, ValueError, "position -1 lies outside"),
        ({"flies": "NN"}, TypeError, "a position is a whole number"),
        (["NN", None], TypeError, "dict from positions"),
    ],
)
def test_a_mistake_is_named(allowed, error, message):
    with pytest.raises(error, match=message):
        trained("tagger").model.tag(["time", "flies"], allowed)


def test_a_grid_takes_rows_and_columns():
    (grid,), _ = examples("grid", 1)
    with pytest.raises(TypeError, match=r"\(row, column\)"):
        trained("grid").model.predict([grid], allowed=[{1: 0}])
    with pytest.raises(ValueError, match="3×4 cells"):
        trained("grid").model.predict([grid], allowed=[{(0, 4): 0}])


@pytest.mark.parametrize("threads", [1, 2])
def test_constraints_stay_with_their_sentences_across_batches(threads):
    tagger, n = trained("tagger").model, 3000
    wanted = [("DT", "JJ", "IN")[number % 3] for number in range(n)]
    allowed = [{1: label} for label in wanted]
    tagged = tagger.tag_sents(iter([["time", "flies"]] * n), threads, allowed=iter(allowed))
    assert [sentence[1][1] for sentence in tagged] == wanted
    allowed[2500] = {5: "NN"}
    with pytest.raises(ValueError, match="input 2500: position 5"):
        tagger.tag_sents([["time", "flies"]] * n, threads, allowed=allowed)


@pytest.mark.parametrize("n", [1, 3])
def test_there_must_be_constraints_for_each_sentence(n):
    with pytest.raises(ValueError, match="there are more"):
        trained("tagger").model.tag_sents([["time"], ["flies"]], allowed=[None] * n)


@pytest.mark.parametrize("method", METHODS)
def test_a_tag_dictionary_is_saved_and_yields_to_allowed(method):
    toy = trained("tagger", method).with_search(tag_dictionary={"the": ["JJ", "IN"], "a": "VB"})
    for each in (toy, toy.reloaded()):
        labels = each.predict(["the", "fish", "a"])
        assert labels[0] in ("JJ", "IN")
        assert labels[2] == "VB"
        assert each.predict(["the", "fish"], {0: "DT"})[0] == "DT"
    assert trained("tagger", method).predict(["the", "fish"])[0] == "DT"


def test_a_tag_dictionary_reads_the_first_column():
    chunker = outspace.Chunker(tag_dictionary={"fish": "O"})
    chunker.train([[("fish", "NN", "B-NP"), (".", ".", "O")]])
    assert flat(chunker.tag([("fish", "NN"), (".", ".")])) == ["O", "O"]


def test_a_wrong_tag_dictionary_is_refused_before_training():
    def features(tokens, i):
        pytest.fail("training began")

    toy = Toy.new("tagger", features=features, tag_dictionary={"the": "DET"})
    with pytest.raises(ValueError, match="gives 'the' the label 'DET'"):
        toy.fit(*examples("tagger", 5))
    with pytest.raises(ValueError, match="gives 'the' the label 'DET'"):
        trained("tagger").with_search(tag_dictionary={"the": "DET"})
