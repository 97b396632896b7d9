"""A file's learned tokenizer and lemmatizer as a fuzz target: sound, with impossible contents."""

import io
from functools import cache

import invented_treebank as invented
from fuzz_models import packed
from fuzz_mutations import edit_json, edited, edited_array

import outspace
from outspace.formats.treebank import running_text
from outspace.storage import archive

PIECES = [" ", "\n\n", "du", "que", "\u0301", "\u200d", "👍", "www.", "@", "\0", "İ", "x" * 300]


@cache
def original():
    invented.pipeline().save(file := io.BytesIO())
    return file.getvalue()


def pipeline_file(rng, folder):
    document, arrays = archive.unpack(io.BytesIO(original()))
    arrays, entries = dict(arrays), (document["tokenizer"], document["components"][1])
    names = [name for name in arrays if name.startswith(("tokenizer/", "components/1/"))]
    for _ in range(rng.choice([1, 1, 2])):
        name, action = rng.choice(names), rng.random()
        if action < 0.3 and (settings := rng.choice(entries)["settings"]):
            edit_json(rng, settings, {})
        elif action < 0.4:
            arrays[name] = arrays[rng.choice(names)]
        else:
            arrays[name] = edited_array(rng, arrays[name])
    try:
        pipeline = outspace.load(io.BytesIO(packed(document, arrays)))
    except outspace.ModelError:
        return "refused"
    text = edited(rng, running_text(invented.sentences(4, seed=1)), PIECES)
    tokens = pipeline.annotate(text).tokens
    covered = {at for token in tokens for at in range(token.start, token.end)}
    assert all(at in covered or letter.isspace() for at, letter in enumerate(text))
    assert all(token.text.encode() and token.lemma.encode() for token in tokens)
    pipeline.save(io.BytesIO())
    return "loaded"
