"""A parser's file as a fuzz target: sound, with impossible settings and arrays."""

import io
from functools import cache

import numpy as np
import reference_trees as twin
from fuzz_models import packed
from fuzz_mutations import NUMBERS, edit_json, edited_array

import outspace
from outspace.components.parser import TAG_COLUMNS, TREE_COLUMNS, ParserComponent
from outspace.pipelines import Pipeline
from outspace.storage import archive

_COLUMNS = (*TAG_COLUMNS, *TREE_COLUMNS)
_OPTIONS = {
    "space": ["lds", "flipbit"],
    "search": ["greedy", "beam", "uphill", "none"],
    "gate": [0, 1e30, "inf"],
    "top_k": [1, 4000],
    "beam_width": [1, 100_000],
    "time_limit": [0, "inf"],
    "max_steps": [0, 10**7],
}


@cache
def original(seed, units, n_relations):
    model = twin.random_model(seed, n_relations, units=units, extreme=bool(seed))
    parser = twin.parser_of(model)
    whole = Pipeline([ParserComponent(parser._predictor, _COLUMNS)])
    (whole if seed else parser).save(file := io.BytesIO())
    return file.getvalue()


def contents(rng):
    saved = original(rng.randrange(2), rng.choice([32, 64]), rng.choice([2, 4]))
    document, arrays = archive.unpack(io.BytesIO(saved))
    return document, dict(arrays)


def parser_file(rng, folder):
    (document, arrays), donor = contents(rng), contents(rng)[1]
    settings = document["components"][0]["settings"]
    for _ in range(rng.choice([1, 1, 2])):
        forge(rng, settings, arrays, donor)
    if rng.random() < 0.2:
        edit_json(rng, rng.choice([document, document["trunks"][0], settings, settings]), {})
    try:
        model = outspace.load(io.BytesIO(packed(document, arrays)))
    except outspace.ModelError:
        return "refused"
    words = twin.random_words(rng.randrange(99), rng.randint(1, 4))
    model.info()
    model.save(io.BytesIO())
    document = outspace.pipeline(model).annotate(" ".join(words))
    assert all(x.encode() for token in document.tokens for x in token if isinstance(x, str))
    assert all((x.head is None) <= (x.deprel in (None, settings["relations"][0])) for x in document)
    if isinstance(model, outspace.Parser):
        parsed = model.parse(words, {0: (None, None)}, return_conf=True)
        assert twin.is_tree([each[1] for each in parsed]) and all(0 < x[3] <= 1 for x in parsed)
        assert len(model.nbest(words, 3)) in (1, 2, 3) and str(model.explain(words))
    return "loaded"


def forge(rng, settings, arrays, donor):
    """Most of these changes look right on their own, so they tend to reach the core."""
    name = rng.choice(list(arrays))
    layer = [each for each in arrays if each.startswith(name.rpartition("/")[0])]
    match rng.randrange(9):
        case 0 | 1:
            arrays[name] = edited_array(rng, arrays[name])
        case 2:
            arrays |= {each: donor[each] for each in layer}
        case 3:  # another number of outputs
            n = rng.choice([0, 1, 7, 8, 24, 33, 160, 1024])
            own = [each for each in layer if name.count("/") > 2 and arrays[each].ndim]
            arrays |= {x: np.resize(arrays[x], (n, *arrays[x].shape[1:])) for x in own}
        case 4:
            option = rng.choice(list(_OPTIONS))
            settings["options"][option] = rng.choice(_OPTIONS[option])
        case 5:
            holder, key = rng.choice(
                [(settings, "gate"), (settings, "temperature"), (settings["network"], "factor")]
            )
            holder[key] = rng.choice(NUMBERS)
        case 6:
            settings["writes"] = rng.choices(_COLUMNS, k=rng.randint(0, 4))
        case 7:
            rng.shuffle(settings[rng.choice(["tags", "relations"])])
        case 8:
            names = rng.choice([settings["relations"], rng.choice(settings["tags"])])
            names[rng.randrange(len(names))] = rng.choice(
                [None, "", "_", "a\tb", "\ud800", 7, "U0"]
            )
