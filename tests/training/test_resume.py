import copy

import pytest
from noisy_tasks import EVERY_MODEL, METHODS, Toy, examples, hidden, trained

import outspace

RENAMED = {"DT": "ART", "B-VP": "B-VERB", 2: 7}


def renamed(kind, n, seed):
    inputs, outputs = examples(kind, n, seed)
    return inputs, [[RENAMED.get(label, label) for label in each] for each in outputs]


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_a_saved_model_learns_new_labels(kind, method):
    before = trained(kind, method)
    toy = before.reloaded().fit(*renamed(kind, 100, seed=2), resume=True)
    assert set(toy.model.labels) > set(before.model.labels)
    least = before.accuracy(*examples(kind, 100, seed=1)) - 0.08
    assert toy.reloaded().accuracy(*renamed(kind, 100, seed=1)) > least


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_it_keeps_what_it_knew(kind, method):
    few, test = examples(kind, 2, seed=2), examples(kind, 100, seed=1)
    resumed = trained(kind, method).reloaded().fit(*few, resume=True)
    afresh = trained(kind, method).reloaded().fit(*few)
    assert resumed.accuracy(*test) > afresh.accuracy(*test)


def test_models_that_share_the_old_weights_are_untouched():
    toy = trained("tagger").reloaded()
    sibling = toy.with_search(search="beam")
    before = sibling.saved()
    toy.fit(*renamed("tagger", 30, seed=2), resume=True)
    assert sibling.saved() == before


def test_the_result_is_the_same_before_and_after_saving():
    toy = Toy.new("chunker", epochs=2).fit(*examples("chunker", 50))
    loaded, more = toy.reloaded(), renamed("chunker", 20, seed=2)
    assert toy.fit(*more, resume=True).saved() == loaded.fit(*more, resume=True).saved()


@pytest.mark.parametrize("old", METHODS)
@pytest.mark.parametrize("change", [{"order": 1}, {"order": 3}, *({"method": m} for m in METHODS)])
def test_the_method_and_the_order_may_change(old, change):
    toy = trained("tagger", old).reloaded()
    toy.model.set_params(**change)
    toy.fit(*examples("tagger", 40, seed=2), resume=True)
    assert toy.reloaded().accuracy(*examples("tagger", 50, seed=1)) > 0.75


def test_the_new_labels_may_be_partial():
    inputs, outputs = renamed("chunker", 200, seed=2)
    toy = trained("chunker").reloaded().fit(inputs, hidden(outputs), resume=True)
    assert toy.accuracy(*renamed("chunker", 50, seed=1)) > 0.7


def test_a_chunker_keeps_its_scheme_whatever_the_new_data_has():
    toy = trained("chunker").reloaded().fit(*examples("chunker", 50, 2, "BILOU"), resume=True)
    assert toy.accuracy(*examples("chunker", 50, seed=1)) > 0.75


def test_a_bundled_model_learns_a_word_and_a_label():
    tagger = outspace.load("en-pos")
    credit = tagger.info()["credit"]
    tagger.train([[("We", "PRP"), ("like", "VBP"), ("#outspace", "HASHTAG")]] * 5, resume=True)
    assert tagger.tag(["We", "like", "#outspace"])[2] == ("#outspace", "HASHTAG")
    assert [tag for _, tag in tagger.tag(["The", "dog", "is", "old"])] == ["DT", "NN", "VBZ", "JJ"]
    assert tagger.knows("#outspace")
    assert tagger.knows("dog")
    assert tagger.info()["credit"] == credit


def test_a_copy_with_a_template_file_and_a_gazetteer_goes_on_without_the_file(tmp_path):
    path = tmp_path / "templates"
    path.write_text("word[0]\nword[1]\n")
    toy = Toy.new("tagger", features=path, gazetteers={"food": {"Fish", "fruit"}}, epochs=2)
    toy.fit(*examples("tagger", 30))
    path.unlink()
    for each in (copy.deepcopy(toy), toy.reloaded(), toy):
        assert "ART" in each.fit(*renamed("tagger", 30, seed=2), resume=True).model.labels


def test_a_mistake_is_named_and_leaves_the_model_as_it_was():
    toy = trained("tagger").reloaded()
    before = toy.saved()
    with pytest.raises(ValueError, match="3 columns, not 2"):
        toy.model.train([[("the", "DT", "B-NP")]], resume=True)
    toy.model.set_params(features="ner")
    with pytest.raises(ValueError, match="cannot change features"):
        toy.fit(*examples("tagger", 5), resume=True)
    assert toy.saved() == before
    with pytest.raises(outspace.ModelError, match="not trained"):
        Toy.new("tagger").fit(*examples("tagger", 5), resume=True)


@pytest.mark.parametrize("options", [{"method": "cascade"}, {"candidates": "cascade"}], ids=str)
def test_changing_the_method_keeps_what_it_knew(options):
    tagger = outspace.load("en-pos").set_params(epochs=2, **options)
    tagger.train([[("We", "PRP"), ("like", "VBP"), ("#mondays", "HASHTAG")]] * 5, resume=True)
    assert [tag for _, tag in tagger.tag(["The", "old", "dog"])] == ["DT", "JJ", "NN"]
    tagger.set_params(method="search", candidates="gate")
    tagger.train([[("We", "PRP"), ("like", "VBP"), ("#fridays", "HASHTAG")]] * 5, resume=True)
    assert [tag for _, tag in tagger.tag(["The", "old", "dog"])] == ["DT", "JJ", "NN"]


def test_a_cost_with_templates_of_its_own_cannot_become_a_classifier():
    data = [[("Dogs", "N"), ("bark", "V")]]
    tagger = outspace.Tagger(method="cascade", levels=(1,)).train(data)
    with pytest.raises(ValueError, match="cannot change its method"):
        tagger.set_params(method="search").train(data, resume=True)
