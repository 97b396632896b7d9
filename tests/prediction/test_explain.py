import json

import pytest
from noisy_tasks import EVERY_MODEL, KINDS, METHODS, Toy, examples, flat, trained

import outspace


def check_story(toy, item, allowed=None):
    """The steps lead from the first answer to the last, and the reasons add up."""
    explanation = toy.model.explain(item, toy.allowed(allowed))
    labels, cost = flat(explanation.first), explanation.first_cost
    sites = {toy.position(site): site for site in range(len(labels))}
    for step in explanation.steps:
        for change in step.changes:
            assert labels[sites[change.position]] == change.old
            labels[sites[change.position]] = change.new
        assert step.gain == pytest.approx(cost - step.cost)
        assert sum(reason.support for reason in step.reasons) == pytest.approx(step.gain, abs=1e-4)
        cost = step.cost
    assert [(labels, pytest.approx(cost))] == toy.nbest(item, 1, allowed)
    assert (labels, cost) == (flat(explanation.labels), explanation.cost)
    assert not {s.position for s in explanation.steps} & {c.position for c in explanation.choices}
    if any(choice.lead < 0 for choice in explanation.choices):
        assert toy.model.get_params()["method"] == "cascade"
        assert "pruned" in str(explanation)
    assert json.loads(json.dumps(explanation.as_dict()))["labels"] == explanation.labels
    assert f"cost {cost:.2f}" in str(explanation)
    return explanation


@pytest.mark.parametrize(("kind", "method"), EVERY_MODEL)
def test_the_story_adds_up(kind, method):
    toy = trained(kind, method)
    toy = toy if method == "cascade" else toy.with_search(gate=10)
    n_steps = 0
    for item, gold in zip(*examples(kind, 20, seed=1), strict=True):
        n_steps += len(check_story(toy, item).steps)
        check_story(toy, item, {1: gold[1]})
    assert (n_steps == 0) == (method == "cascade")


@pytest.mark.parametrize(
    "search",
    [
        {"search": "none"},
        {"search": "beam", "gate": 1},
        {"search": "beam", "space": "flipbit"},
        {"top_k": 2, "max_steps": 1},
        {"penalties": {"kinds": lambda _, labels: len(set(flat(labels)))}},
    ],
    ids=lambda search: "-".join(search),
)
@pytest.mark.parametrize("kind", KINDS)
def test_it_does_under_any_search(kind, search):
    for item in examples(kind, 10, seed=1)[0]:
        check_story(trained(kind).with_search(**search), item)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("chunker", {"scheme": "IOB1"}),
        ("tagger", {"candidates": "cascade"}),
        ("tagger", {"order": 0}),
        ("grid", {"order": 3}),
    ],
)
def test_it_does_for_other_models(kind, options):
    for item in examples(kind, 15, seed=1)[0]:
        check_story(trained(kind, **options).with_search(gate=10), item)


def test_a_step_shows_what_it_changed_further_on():
    toy = trained("chunker").with_search(gate=10)
    explanations = map(toy.model.explain, examples("chunker", 100, seed=1)[0])
    explanation = next(e for e in explanations if any(len(s.changes) > 1 for s in e.steps))
    assert "The classifier's first answer" in str(explanation)
    assert "\n  and so [" in str(explanation)


@pytest.mark.parametrize("method", METHODS)
def test_the_deciding_feature_is_named(method):
    data = [[(word, word[-1].upper())] for word in ("ax", "bx", "ay", "by")]
    tagger = outspace.Tagger(method=method, features=["prefix1[0]", "suffix1[0]"]).train(data)
    (choice,) = tagger.explain(["cx"]).choices
    assert (choice.label, choice.rival, choice.reasons[0].feature) == ("X", "Y", "suffix1[0]=x")
    (choice,) = tagger.explain(["cx"], {0: "Y"}).choices
    assert (choice.label, choice.rival, choice.reasons) == ("Y", None, [])


def test_the_users_functions_are_named():
    def verbs(words, tags):
        return {"count": tags.count("VB")}

    toy = Toy.new(
        "tagger",
        epochs=3,
        features=lambda words, i: {"own": words[i]},
        output_features={"verbs": verbs},
    ).fit(*examples("tagger", 60))
    toy = toy.with_search(penalties={"ban": lambda words, tags: 50 * tags.count("VB")})
    (step, *_) = check_story(toy, ["the", "fruit", "walks", "a", "fish"]).steps
    assert step.reasons[0].feature == "penalty ban"
    assert {"verbs:count", "own:walks"} <= {reason.feature for reason in step.reasons}


def test_words_cannot_steer_the_terminal():
    explanation = trained("tagger").model.explain(["\x1b[2J", "a\nb", "größe"])
    assert "\x1b" not in str(explanation)
    assert all(word in str(explanation) for word in (r"\x1b[2J/", r"a\nb/", "größe/"))
    assert explanation.as_dict()["words"][0] == "\x1b[2J"


@pytest.mark.parametrize("method", METHODS)
def test_an_empty_sentence_has_an_empty_story(method):
    assert check_story(trained("chunker", method), []).labels == []
