"""These names are promises. Adding one here is a decision; removing one takes a major release."""

import subprocess
import sys

import pytest
from toy_problem import Segmenting

import outspace
from outspace.options import DEFAULTS

PACKAGE = """
    Chunker Document FormatError GridLabeler ModelError Parser Problem SequenceLabeler Span
    StructuredPredictor Tagger
    annotate annotate_all load pipeline read teach tokenize train_pipeline
"""
SHARED = "explain get_params info labels nbest save search_errors set_params with_search"
TEXT = f"{SHARED} accuracy fit knows n_columns predict score tag tag_sents train"
NLTK = "choose_tag confusion evaluate evaluate_per_tag f_measure precision recall tag_one"
ESTIMATOR = f"{SHARED} classes_ fit predict predict_marginals score size_"
CHUNKS = "f1 parse parse_all parse_one parse_sents spans"
CRFSUITE = "predict_single predict_marginals_single state_features_ transition_features_"
SHARED_OPTIONS = """
    method space search beam_width max_steps time_limit top_k gate order classifier_order loss
    learner history margin dropout epochs seed features output_features penalties
"""
CHAIN_OPTIONS = f"{SHARED_OPTIONS} sweep candidates levels tolerance"
TEXT_OPTIONS = f"{CHAIN_OPTIONS} base gazetteers clusters tag_dictionary tokenizer split_sentences"
PARSER_OPTIONS = """
    space search beam_width max_steps time_limit top_k gate margin dropout epochs seed
"""


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_package_exports_these_names():
    assert public(outspace) == set(outspace.__all__) == set(PACKAGE.split())
    assert all(getattr(outspace, name).__doc__ for name in outspace.__all__)


@pytest.mark.parametrize(
    ("name", "members", "options"),
    [
        ("Tagger", f"{TEXT} {NLTK}", TEXT_OPTIONS),
        ("Chunker", f"{TEXT} {NLTK} {CHUNKS}", f"{TEXT_OPTIONS} eagerness agreement"),
        ("SequenceLabeler", f"{ESTIMATOR} {CRFSUITE}", CHAIN_OPTIONS),
        ("GridLabeler", f"{ESTIMATOR} predict_masks", f"{SHARED_OPTIONS} grid void"),
        ("Parser", f"{SHARED} parse parse_sents train", PARSER_OPTIONS),
    ],
    ids=["Tagger", "Chunker", "SequenceLabeler", "GridLabeler", "Parser"],
)
def test_a_front_end_has_these_members_and_options(name, members, options):
    front_end = getattr(outspace, name)()
    assert public(front_end) - DEFAULTS.keys() == set(members.split())
    attributes = {name for name in DEFAULTS if hasattr(front_end, name)}
    assert set(front_end.get_params()) == attributes == set(options.split())


def test_a_problem_and_its_predictor_have_these_members():
    assert public(outspace.Problem) == {"choices", "features", "loss", "output_features"}
    model = outspace.StructuredPredictor(Segmenting())
    members = {*SHARED.split(), "fit", "predict", "problem", "score"} - {"labels"}
    assert public(model) - DEFAULTS.keys() == members
    assert model.get_params().keys() == {"problem", "method", *PARSER_OPTIONS.split()}


def test_spans_and_errors_have_these_fields():
    assert outspace.Span._fields == ("start", "end", "label")
    assert public(outspace.FormatError("why")) - public(ValueError) == {"line", "path", "reason"}
    assert issubclass(outspace.FormatError, ValueError)
    assert issubclass(outspace.ModelError, ValueError)


def test_importing_every_name_and_tagging_loads_no_heavy_library():
    code = """if True:
        import sys
        from outspace import *
        load("en-pos").tag(tokenize("It works."))
        print(*sys.modules)
    """
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "outspace._core.searching" in loaded
    assert not {"nltk", "scipy", "PIL", "matplotlib", "spacy", "sklearn", "dask"} & set(loaded)
