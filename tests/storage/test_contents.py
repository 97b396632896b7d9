"""A file that holds a whole pipeline."""

import io
import random
import zipfile

import numpy as np
import pytest
from fuzz_models import original, packed
from fuzz_mutations import edit_json

import outspace
from outspace import ModelError, limits
from outspace.components.lemmas import EnglishLemmas
from outspace.pipelines import Pipeline
from outspace.storage import archive, contents, schema
from outspace.support.state import State
from outspace.tokenization.rules import rule_tokenizer


class Part:
    """Stands in for a tokenizer, a trunk and a component."""

    def __init__(self, state):
        self.saved = state

    def state(self):
        return self.saved

    @classmethod
    def from_state(cls, state):
        return cls(state)


@pytest.fixture
def file(monkeypatch):
    monkeypatch.setattr(contents, "Part", Part, raising=False)
    monkeypatch.setattr(Part, "__module__", contents.__name__)
    for table in (contents.TOKENIZERS, contents.TRUNKS, contents.COMPONENTS):
        monkeypatch.setitem(table, "part", "storage.contents:Part")
    model = contents.parse(io.BytesIO(original("tagger-search")), {})
    trunk = Part(State({"width": 2}, {"rows": np.arange(4)}))
    heads = [Part(State({"n": n}, {"rows": np.arange(n)}, trunk=trunk)) for n in (1, 2)]
    tokenizer = Part(State({}, models={"ends": model}))
    return contents.dump(contents.Contents(tokenizer, [*heads, model], "by us"))


def test_every_part_comes_back_and_a_shared_trunk_is_stored_once(file):
    found = contents.parse(io.BytesIO(file), {})
    one, two, model = found.parts
    assert one.saved.trunk is two.saved.trunk and two.saved.arrays["rows"].tolist() == [0, 1]
    assert schema.dump(model) == schema.dump(found.tokenizer.saved.models["ends"])
    assert len(archive.unpack(io.BytesIO(file))[0]["trunks"]) == 1
    assert contents.dump(found) == file


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [("kind", "os:system", "unknown; upgrade"), ("trunk", 1, "damaged"), ("models", 1, "damaged")],
)
def test_an_impossible_entry_is_refused(file, key, value, message):
    document, arrays = archive.unpack(io.BytesIO(file))
    document["components"][0][key] = value
    with pytest.raises(ModelError, match=message):
        contents.parse(io.BytesIO(archive.pack(document, arrays)), {})


def test_a_forged_pipeline_is_refused_or_works():
    models = [outspace.load(io.BytesIO(original(f"{x}-search"))) for x in ("tagger", "chunker")]
    Pipeline([*models, EnglishLemmas()], rule_tokenizer(r"\w+")).save(file := io.BytesIO())
    rng, outcomes = random.Random(0), []
    for _ in range(300):
        document, arrays = archive.unpack(file)
        # The models have a fuzzer of their own, so only what surrounds them is edited.
        held = [entry.pop("models") for entry in document["components"]]
        entries = list(document["components"])
        edit_json(rng, document, {})
        for entry, own in zip(entries, held, strict=True):
            entry.setdefault("models", own)
        try:
            loaded = outspace.load(io.BytesIO(packed(document, arrays)))
        except ModelError:
            outcomes.append("refused")
        else:
            assert loaded.info() and loaded.annotate("The dog left.").text
            outcomes.append("loaded")
    assert set(outcomes) == {"refused", "loaded"}


def test_a_saved_role_is_not_guessed_again():
    document, arrays = archive.unpack(io.BytesIO(original("tagger-search")))
    assert "writes" not in document and schema.predictor_from(document, arrays, {}).writes == "xpos"
    saved = schema.dump(schema.predictor_from({**document, "writes": "upos"}, arrays, {}))
    assert outspace.load(io.BytesIO(saved)).info()["writes"] == "upos"
    with pytest.raises(ModelError, match="do not fit the column"):
        schema.predictor_from({**document, "writes": "entity"}, arrays, {})


def test_equal_arrays_are_stored_once_and_may_be_borrowed():
    rows, small = np.arange(5000, dtype=np.uint32), np.arange(3)
    arrays = {"a": rows, "b": rows.copy(), "c": rows + 1, "d": small, "e": small}
    whole, lent = archive.pack({}, arrays), archive.pack({}, {"x": rows, "y": rows})
    borrowing = archive.pack({}, arrays, archive.unpack(io.BytesIO(lent))[1])
    for file, lender, held in ((whole, None, "acde"), (borrowing, io.BytesIO(lent), "cde")):
        assert zipfile.ZipFile(io.BytesIO(file)).namelist()[1:] == [f"{x}.npy" for x in held]
        document, found = archive.unpack(io.BytesIO(file), lender)
        assert "same_as" not in document and found.keys() == arrays.keys()
        assert all(np.array_equal(found[name], arrays[name]) for name in arrays)


def test_an_array_counts_against_the_size_limit_under_each_of_its_names(monkeypatch):
    file = archive.pack({}, dict.fromkeys("abcdef", np.arange(5000, dtype=np.uint32)))
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", 50_000)
    with pytest.raises(ModelError, match="the limit is"):
        archive.unpack(io.BytesIO(file))
