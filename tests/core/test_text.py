"""Views of words, the hashing of templates, and the cache of word types."""

import random
from dataclasses import replace

import pytest
import reference
from builders import Core, World, compile_linear, outputs_of, packed_of, text_input
from hypothesis import example, given
from hypothesis import strategies as st

from outspace._core.scoring import TRANSFORMS, view

SPELLINGS = [
    "-LRB-",
    "-rcb-",
    "-LXB-",
    "``",
    "''",
    "“",
    "’s",
    "1\\/2",
    "\\*",
    "\\\\/",
    "İ",
    "ǅ",
    "ß",
]
# One of each length that is hashed another way, and of each width that Python stores.
WORDS = ["", "a", "A", "ab", "aab", "abb", "Dogs", "dogs", "doga", "3.14", "walking", "abcdefgh"]
WORDS += ["abcdefghi", "abcdefgh1bcdefghi", "abcdefgh2bcdefghi", "é", "\0", "\0\0", "\0\1", "Ā"]
WORDS += ["שלום", "東京", "😀", "\ud800", *SPELLINGS]
CHARACTERS = st.characters() | st.sampled_from("aZ09-'`\\/*“’\0\udfff")


@given(st.text(CHARACTERS, max_size=20) | st.sampled_from(WORDS), st.integers(0, 5))
@example("aB" * 10, 2)
def test_views_of_any_text(token, size):
    for transform in TRANSFORMS:
        assert view(token, transform, size) == reference.view(token, transform, size)


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_views_of_awkward_words(transform):
    for word in WORDS:
        assert view(word, transform, 2) == reference.view(word, transform, 2)


@pytest.mark.parametrize(
    "alike", [("(", "-LRB-"), ("}", "-RCB-"), ('"', "``", "''", "“", "”"), ("1/2", "1\\/2")]
)
def test_the_treebanks_spellings_look_like_the_plain_ones(alike):
    assert {view(word, "word") for word in alike} == {alike[0]}


def draw_templates(rng, n_columns, count):
    def part(offset, column):
        return column, offset, rng.choice(TRANSFORMS), rng.randint(1, 3)

    def place():
        return rng.choice([-8, -2, -1, 0, 0, 1, 2, 8]), rng.randrange(n_columns)

    # Those that read one token are summed ahead, and the others are not.
    places = [rng.choice([[place()], [place()] * 2, [place(), place()]]) for _ in range(count)]
    return [(rng.getrandbits(32), [part(*at) for at in each]) for each in places]


def draw_sentences(rng, n_columns):
    return [
        [tuple(rng.choices(WORDS, k=n_columns)) for _ in range(length)]
        for length in (5, 0, 1, 2, 40, 3)
    ]


def keys_of(templates, sentence):
    return [
        [reference.template_key(template, sentence, site) for template in templates]
        for site in range(len(sentence))
    ]


@pytest.mark.parametrize("seed", range(6))
def test_templates_give_the_keys_that_model_files_hold(seed):
    rng, n_columns = random.Random(seed), 1 + seed % 3
    sites, edges = [(0, []), *draw_templates(rng, n_columns, 10)], draw_templates(rng, n_columns, 2)
    sentences, source = (
        draw_sentences(rng, n_columns),
        text_input(World(0), n_columns, sites, edges),
    )
    source.load(sentences)
    lengths, site_keys, edge_keys = source.all_keys()
    assert lengths.tolist() == list(map(len, sentences))
    assert site_keys.tolist() == [row for each in sentences for row in keys_of(sites, each)]
    assert edge_keys.tolist() == [row for each in sentences for row in keys_of(edges, each)]


def moves_of(core, classifier, cost):
    """For each input: the root, and every move in the classifier's order with its cost."""
    space, scorer, found = core.space("lds", classifier), core.cost(cost), []
    for index in range(core.source.n_inputs):
        core.source.open(index)
        moves = list(core.frontier(space, scorer).successors().items())
        found.append((space.output(), moves))
    return found


@pytest.mark.parametrize("seed", range(9))
def test_cached_text_scores_as_the_same_features_do_when_encoded(seed):
    world, n_columns = World(seed, n_labels=[2, 9, 17][seed // 3]), 1 + seed % 3
    sites = [(0, []), *draw_templates(world.rng, n_columns, 8)]
    edges, sentences = draw_templates(world.rng, n_columns, 1), draw_sentences(world.rng, n_columns)
    problems = [
        replace(
            world.problem(size=(1, len(sentence))),
            features=[[(key, 1) for key in row] for row in keys_of(sites, sentence)],
            edges=[[row] for row in keys_of(edges, sentence)],
        )
        for sentence in sentences
    ]
    keys = sorted({key for each in problems for site in each.features for key, _ in site})
    world.keys = keys[len(keys) // 5 :]  # The model lacks the rest.
    world.edge_keys = sorted({site[0][0] for site in problems[0].edges})
    parts = world.linear(1), world.linear(1)
    expected = moves_of(Core(world, *problems), *parts)
    classifier, cost = (compile_linear(world, part, packed_of) for part in parts)
    for summed in (None, classifier.site_weights):
        source = text_input(world, n_columns, sites, edges, summed)
        for _ in ("cold", "warm"):
            source.load(sentences)
            assert moves_of(Core(world, source=source), classifier, cost) == expected


def test_labels_stay_the_same_when_the_cache_overflows():
    world = World(0, n_labels=17)
    templates = [(offset + 9, [(0, offset, "suffix", 2)]) for offset in range(-2, 3)]
    digits = [(f"{number:02}",) for number in range(100)]
    world.keys = sorted({key for row in keys_of(templates, digits * 2) for key in row})
    linear = compile_linear(world, world.linear(0), packed_of)
    numbers = world.rng.sample(range(10**6), 280_000)
    sentences = [numbers[start : start + 1000] for start in range(0, len(numbers), 1000)]

    def labels(spell, summed):
        source = text_input(world, 1, templates, [], summed)
        source.load([*map(spell, each), "00"] for each in sentences)
        core = Core(world, source=source)
        return outputs_of(core.decoder(core.space("lds", linear)))

    few_words = labels(lambda number: f"{number % 100:02}", None)
    assert labels("{:06}".format, linear.site_weights) == few_words
    assert len(set(few_words)) > 10


@pytest.mark.parametrize(
    "part", [(1, 0, "word", 0), (-1, 0, "word", 0), (0, 9, "word", 0), (0, -9, "word", 0)]
)
def test_a_template_that_reads_outside_the_tokens_is_refused(part):
    with pytest.raises(ValueError, match="outside the tokens"):
        text_input(World(0), 1, [(0, [part])], [])
