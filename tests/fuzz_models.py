"""The model loader as a fuzz target: damaged files, and sound files with impossible contents."""

import io
import json
import traceback
import zipfile
from contextlib import contextmanager
from functools import cache

import numpy as np
from fuzz_mutations import edit_json, edited, edited_array, overwritten
from saved import write as saved

import outspace
from outspace.search.structure import CHAIN, GRID
from outspace.storage import archive

OPTIONS = {
    "method": ["search", "hc", "cascade"],
    "space": ["lds", "flipbit"],
    "search": ["greedy", "beam", "none"],
    "candidates": ["gate", "cascade"],
    "learner": ["margin", "imitation"],
    "loss": ["hamming", "f1", "function"],
    "gate": [0, "inf"],
    "top_k": [1, 4000],
    "beam_width": [1, 100_000],
    "max_steps": [0, 1],
    "order": [0, 1, 4],
    "classifier_order": [0, 8],
    "levels": [[0], [1, 3]],
    "features": ["ner", "templates.txt", ["word[0]"], [1]],
    "tag_dictionary": [{"the": ["DT"]}, {"the": ["I-NP"]}],
    "grid": [[1, 1], [4, 4]],
}


@cache
def original(name):
    return (saved.FOLDER / f"{name}.bin").read_bytes()


def contents(name):
    document, arrays = archive.unpack(io.BytesIO(original(name)))
    return document, dict(arrays)


def packed(document, arrays):
    """A file with valid checksums, whatever it holds. An array may be given as bytes."""
    with zipfile.ZipFile(file := io.BytesIO(), "w") as members:
        members.writestr("model.json", json.dumps(document))
        for name, array in arrays.items():
            members.writestr(f"{name}.npy", array if isinstance(array, bytes) else npy(array))
    return file.getvalue()


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def model_file(rng, folder):
    name = rng.choice(saved.names())
    is_forged = rng.random() < 0.85
    if is_forged:
        data = forged(rng, name)
    elif rng.random() < 0.6:
        data = overwritten(rng, original(name))
    else:
        data = edited(rng, original(name), [b"\0", b"\xff", b"\r\n", b"PK\5\6"])
    try:
        model = outspace.load(io.BytesIO(data))
    except outspace.ModelError:
        return "refused"
    example = rng.choice(saved.examples(name))
    if not is_forged:
        intact = outspace.load(io.BytesIO(original(name)))
        assert saved.answer(model, example["input"]) == saved.answer(intact, example["input"])
        return "intact"
    return "trained" if use(rng, model, example["input"]) else "loaded"


def forged(rng, name):
    document, arrays = contents(name)
    donor, donor_arrays = contents(rng.choice(saved.names()))
    for _ in range(rng.choice([0, 0, 1, 2])):
        rearrange(rng, document, arrays)
    key = rng.choice(list(arrays))
    match rng.randrange(10):
        case 0 | 1 | 2 | 3:
            edit_json(rng, document, donor)
        case 4 | 5 | 6:
            arrays[key] = edited_array(rng, arrays[key])
        case 7:
            arrays[key] = overwritten(rng, npy(arrays[key]))
        case 8:
            folder = key.partition("/")[0]
            arrays |= {n: array for n, array in donor_arrays.items() if n.startswith(folder)}
        case 9:
            rearrange(rng, document, arrays)
    return packed(document, arrays)


def rearrange(rng, document, arrays):
    """A change that looks right on its own, so it tends to reach the core."""
    parts = document["parts"]
    part = rng.choice(list(parts))
    match rng.randrange(6):
        case 0 | 1:
            option = rng.choice(list(OPTIONS))
            document["options"][option] = rng.choice(OPTIONS[option])
        case 2:
            structure = GRID if document["kind"] == "grid" else CHAIN
            cliques = structure.cliques(rng.choice([0, 1, 2, 3, 8]), edges=True)
            parts[part]["cliques"] = rng.sample(cliques, rng.randint(0, len(cliques)))
        case 3:
            new = f"filter{len(document['alphas'])}"
            document["alphas"].append(rng.choice([-1, 0, 0.5, 1]))
            parts[new] = dict(parts[part])
            arrays |= {n.replace(part, new): a for n, a in arrays.items() if n.startswith(part)}
        case 4:
            document["labels"]["names"] += rng.choice([["B-X", "I-X"], list(range(10, 24))])
        case 5:
            parts[part]["step"] = rng.choice([2.0**-30, 0.3, 2.0**30])


def use(rng, model, raw):
    """Whether it got as far as further training. A file may ask for any budget, so we set it."""
    model.info()
    model.save(copy := io.BytesIO())
    assert outspace.load(copy).labels == model.labels
    model.set_params(epochs=1, max_steps=min(8, model.get_params()["max_steps"] or 8))
    model.set_params(order=min(model.get_params()["order"], 4))
    labels = None
    with own_errors():
        x = saved.as_input(model, raw)
        labels = saved.answer(model, raw)["labels"]
    if labels is None:
        return False
    with own_errors():
        assert len(model.nbest(x, 3)) in (1, 2, 3)
        if saved.reads_text(model):
            shares = [token[-1] for token in model.tag(x, return_conf=True)]
            model.tag_sents([[], x[:1], x])
            model.tag(x, allowed={0: rng.choice(model.labels)})
        else:
            rows = model.predict_marginals([x])[0]
            shares = np.ravel([[*row.values()] if type(row) is dict else row for row in rows])
        assert all(0 <= share <= 1 for share in shares)
        str(model.explain(x))
    with own_errors():
        saved.train(model, [raw], [labels], resume=True)
        saved.answer(model, raw)
        return True
    return False


@contextmanager
def own_errors():
    """Let through any error but one that outspace raised on purpose."""
    try:
        yield
    except (TypeError, ValueError) as error:
        first = error
        while first.__context__ and traceback.extract_tb(first.__traceback__)[-1].name == "blaming":
            first = first.__context__
        frame = traceback.extract_tb(first.__traceback__)[-1]
        on_purpose = frame.filename.endswith(".pyx") or frame.line.startswith("raise ")
        if not on_purpose or "numpy" in frame.filename:
            raise
