"""The parts of a treebank's teacher that need no transformer."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outspace.distillation.teachers.lemma_rules import first_fitting, rule_for
from outspace.distillation.teachers.spanning import best_tree


def is_tree(heads):
    ancestors = list(heads)
    for _ in heads:
        ancestors = [heads[word] for word in ancestors]
    return len(set(ancestors)) == 1


@pytest.mark.parametrize("n_words", range(1, 6))
def test_the_best_tree_is_the_best_of_all_trees(n_words):
    trees = np.array(list(filter(is_tree, product(range(n_words), repeat=n_words))))
    rng, words = np.random.default_rng(n_words), np.arange(n_words)
    for _ in range(100):
        scores = rng.integers(-4, 5, (n_words, n_words)) + rng.integers(6) * np.eye(n_words)
        found = best_tree(scores)
        assert is_tree(found)
        assert scores[words, found].sum() == scores[words, trees].sum(axis=1).max()


def test_a_long_sentence_whose_every_word_would_be_the_root_gets_one_tree():
    assert is_tree(best_tree(np.random.default_rng(0).random((200, 200)) + np.eye(200)))


@given(*[st.text("abAİß", min_size=1, max_size=7)] * 2)
def test_a_lemmas_own_rule_gives_it_back(form, lemma):
    assert first_fitting(form, [rule_for(form, lemma)]) == lemma


def test_a_rule_carries_over_to_the_words_that_it_fits():
    rules = [rule_for("Gesagt", "sagen"), rule_for("dogs", "dog")]
    found = [first_fitting(form, rules) for form in ("gemacht", "Cats", "s", "sheep")]
    assert found == ["machen", "cat", None, None]
