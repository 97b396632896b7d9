"""The formats' lasting test. If it fails, mend the code; do not write the models again."""

import io
import pickle

import pytest
from saved import write as saved

import outspace


def resaved(model):
    model.save(file := io.BytesIO())
    return outspace.load(file)


@pytest.mark.parametrize("name", saved.recipes())
@pytest.mark.parametrize(
    "copy",
    [lambda model: model, resaved, lambda model: pickle.loads(pickle.dumps(model))],
    ids=["loaded", "resaved", "pickled"],
)
def test_a_saved_model_answers_as_when_it_was_written(name, copy):
    model = copy(outspace.load(saved.FOLDER / f"{name}.bin"))
    front_end, _, options = saved.recipes()[name]
    assert type(model) is front_end
    assert model.get_params()["method"] == options.get("method", "search")
    # Image filters round differently from one platform to the next, which can move a bin.
    tolerance = 0.02 if "grid" in options else 1e-5
    examples = saved.examples(name)
    assert examples
    for example in examples:
        answer = saved.answer(model, example["input"])
        assert answer["labels"] == example["labels"]
        assert answer["cost"] == pytest.approx(example["cost"], rel=tolerance)
