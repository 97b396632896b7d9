from itertools import chain

import numpy as np
import pytest
from noisy_tasks import Toy, examples, hidden

import outspace
from outspace.features.encoder import Sites
from outspace.search.labels import ChunkCoding
from outspace.training import pieces


def joined(lists):
    return [list(chain.from_iterable(lists))]


@pytest.mark.parametrize("kind", ["tagger", "chunker", "sequence"])
def test_one_long_input_trains_as_well_as_many_short_ones(kind):
    inputs, outputs = examples(kind, 150)
    test = list(map(joined, examples(kind, 300, seed=1)))
    many = Toy.new(kind).fit(inputs, outputs).accuracy(*test)
    one = Toy.new(kind).fit(joined(inputs), joined(outputs))
    # It should even win: the test input is long too, and only it has seen sentences meet.
    assert one.accuracy(*test) > many
    assert 0 < one.model.info()["training"]["held_out_sites"] < sum(map(len, inputs)) / 4


def test_so_does_a_real_file_without_blank_lines(corpora):
    train, test = (
        list(outspace.read(corpora / f"entities/crossner/politics/{part}.txt"))
        for part in ("train", "dev")
    )
    many, one = (outspace.Chunker().train(each).f1(test) for each in (train, joined(train)))
    assert one > many - 0.03


@pytest.mark.parametrize("share", [0, 0.5])
def test_no_cut_falls_inside_a_chunk_or_moves_development_data(share):
    outputs = hidden(examples("chunker", 200)[1], share)
    outputs = [[], *joined(outputs[:100]), outputs[100], *joined(outputs[101:])]
    coding = ChunkCoding.fit_chunks(outputs, marks_ends=not share)
    gold, shapes = coding.encode(outputs), np.int32([(1, len(each)) for each in outputs])
    sites, n_train = pieces.cut(Sites(shapes, *[None] * 4), gold, coding.grammar, 3)
    starts = np.append(0, sites.shapes[:, 1].cumsum())
    assert (starts[n_train], starts[-1]) == (shapes[:3, 1].sum(), len(gold))
    assert sites.shapes[:, 1].max() < 50
    new = np.setdiff1d(starts, np.append(0, shapes[:, 1].cumsum()))
    assert {coding.names[label][0] for label in gold[new]} <= set("BSO")
