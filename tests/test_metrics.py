import io
import json
from pathlib import Path

import pytest

from outspace.metrics import (
    Score,
    calibration_error,
    chunk_errors,
    chunk_scores,
    token_scores,
)

SCORING = json.loads((Path(__file__).parent / "cases/scoring.json").read_text(encoding="utf-8"))
GOLD = [["DT", "NN", "NN", None], ["NN", "VB"]]
PREDICTED = [["DT", "VB", "VB", "DT"], ["NN", "RB"]]


@pytest.mark.parametrize("case", SCORING, ids=lambda case: case["name"])
def test_chunk_scores_follow_conlleval(case):
    scores = chunk_scores(case["gold"], case["predicted"])
    assert scores.overall == Score(
        case["gold_chunks"], case["predicted_chunks"], case["correct_chunks"]
    )
    for name in ("precision", "recall", "f1"):
        assert scores.overall.as_dict()[name] == pytest.approx(case[name])


def test_chunks_are_scored_per_type():
    scores = chunk_scores([["B-NP", "B-VP", "O"]], [["B-NP", "B-NP", "B-PP"]])
    assert scores.per_type == {"NP": Score(1, 2, 1), "PP": Score(0, 1, 0), "VP": Score(1, 0, 0)}


def test_chunks_beside_an_unknown_label_count_on_neither_side():
    gold = [["B-NP", None, "I-NP", "O", "B-VP"]]
    assert chunk_scores(gold, [["B-NP", "I-NP", "I-NP", "O", "B-VP"]]).overall == Score(1, 1, 1)


def test_parts_of_speech_have_no_chunk_score():
    with pytest.raises(ValueError, match="'DT' is not a chunk tag"):
        chunk_scores(GOLD, PREDICTED)


def test_token_scores_skip_unknown_gold():
    scores = token_scores(iter(GOLD), iter(PREDICTED))
    assert (scores.n_tokens, scores.accuracy) == (5, 0.4)
    assert scores.per_label == {
        "DT": Score(1, 1, 1),
        "NN": Score(3, 1, 1),
        "RB": Score(0, 1, 0),
        "VB": Score(1, 2, 0),
    }
    assert scores.confusions() == [("NN", "VB", 2), ("VB", "RB", 1)]
    assert scores.confusions(1) == [("NN", "VB", 2)]


@pytest.mark.parametrize("predicted", [PREDICTED[:1], [PREDICTED[0], ["NN"]]])
def test_mismatched_lengths_name_the_sequence(predicted):
    with pytest.raises(ValueError, match="sequence 1"):
        token_scores(GOLD, predicted)


def test_calibration_gaps_in_different_bins_do_not_cancel():
    assert calibration_error([0.25, 0.75], [True, False]) == 0.75
    assert calibration_error([0.5, 0.5, 1.0], [True, False, True]) == 0
    assert calibration_error([], []) == 0
    with pytest.raises(ValueError, match="between 0 and 1"):
        calibration_error([float("nan")], [True])


def test_dollar_signs_in_a_plot_are_not_math():
    pytest.importorskip("matplotlib")
    from outspace.cli.plots import confusion_matrix

    labels = ["$", "$\\oops$", "PP$$", "PRP$"]
    figure = confusion_matrix(token_scores([labels], [labels[::-1]]))
    figure.savefig(io.BytesIO(), format="png")  # Would fail on the second label as a formula.
    assert [tick.get_text() for tick in figure.axes[0].get_yticklabels()] == labels


def test_each_wrong_chunk_has_a_kind():
    gold = ["B-A", "O", "B-A", "I-A", "O", "B-A", "I-A", "O", "O", "B-A"]
    predicted = ["O", "O", "B-B", "I-B", "O", "B-A", "B-A", "O", "B-B", "B-A"]
    assert chunk_errors(gold, predicted) == [
        ("missed", (0, 1, "A"), None),
        ("mistyped", (2, 4, "A"), (2, 4, "B")),
        ("boundary", (5, 7, "A"), (5, 6, "A")),
        ("boundary", (5, 7, "A"), (6, 7, "A")),
        ("spurious", None, (8, 9, "B")),
    ]
