import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from outspace.errors import FormatError
from outspace.vision.grids import GridEncoder
from outspace.vision.patches import describe, expand, feature_names, patch_labels


def photo(seed=0, shape=(24, 30, 3)):
    return np.random.default_rng(seed).integers(256, size=shape, dtype=np.uint8)


def measured(image, grid, name):
    return describe(image, grid).features[:, :, feature_names().index(name)]


def assert_same(left, right):
    for ours, theirs in zip(left, right, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.fixture(params=["images", "vectors", "categories"])
def trained(request):
    rng = np.random.default_rng(0)
    if request.param == "images":
        inputs = [photo(seed) for seed in range(3)]
        return GridEncoder.fit(inputs, grid=(3, 4)), inputs
    shapes = [(4, 5), (1, 1), (6, 2)]
    if request.param == "vectors":
        inputs = [rng.normal(size=(*shape, 3)) for shape in shapes]
    else:
        inputs = [np.eye(3, dtype=np.uint8)[rng.integers(3, size=shape)] for shape in shapes]
    return GridEncoder.fit(inputs), inputs


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 3)), st.data()
)
def test_patch_labels_are_the_commonest_of_the_pixels_they_expand_to(mask, data):
    grid = tuple(data.draw(st.integers(1, side)) for side in mask.shape)
    owners = expand(np.arange(grid[0] * grid[1]).reshape(grid), *mask.shape)
    for patch, label in enumerate(patch_labels(mask, grid, void=2).flat):
        counts = Counter(mask[(owners == patch) & (mask != 2)].tolist())
        assert label == max(sorted(counts), key=counts.get, default=2)


def test_a_colour_mask_is_refused():
    with pytest.raises(ValueError, match="class indices"):
        patch_labels(photo(), (2, 2), void=None)


@pytest.mark.parametrize("side", [6, 1501])  # The larger is shrunk first.
def test_colour_is_cielab_patch_by_patch(side):
    colours = np.array([[[255, 0, 0], [255, 255, 255]]], dtype=np.uint8)
    image = colours[0][expand([[0, 1]], 4, side)]
    lab = np.stack([measured(image, (1, 2), name)[0] for name in "Lab"], axis=1)
    np.testing.assert_allclose(lab, [[53.24, 80.09, 67.2], [100, 0, 0]], atol=0.1)


def test_stripes_have_a_direction():
    stripes = np.tile(np.arange(32) // 4 % 2, (32, 1)).astype(float)
    assert measured(stripes, (1, 1), "upright1") > 0.99
    assert measured(stripes.T, (1, 1), "upright1") < -0.99


def test_every_pixel_format_is_described_alike(tmp_path):
    grey = photo(shape=(12, 12))
    Image.fromarray(grey).save(tmp_path / "grey.png")
    opaque = np.dstack([grey, grey, grey, np.full_like(grey, 255)])
    forms = [tmp_path / "grey.png", grey.astype(np.uint16) * 257, grey / 255, opaque, grey.tolist()]
    expected = describe(grey, (2, 2)).features
    for form in forms:
        np.testing.assert_allclose(describe(form, (2, 2)).features, expected, atol=0.02)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (2, 900)])
def test_patches_of_one_flat_pixel_have_finite_features(shape):
    assert np.isfinite(describe(np.zeros(shape), shape).features).all()


def test_an_image_smaller_than_the_grid_is_named(tmp_path):
    Image.fromarray(photo(shape=(3, 30))).save(tmp_path / "thin.png")
    with pytest.raises(FormatError, match=r"thin\.png: .*too few for a grid of 4 by 4"):
        GridEncoder.fit([tmp_path / "thin.png"], grid=(4, 4))
    with pytest.raises(ValueError, match=r"image 1: .*too few"):
        GridEncoder.fit([photo(), photo(shape=(3, 30))], grid=(4, 4))


def test_described_images_stand_in_for_pixels():
    described = [describe(photo(), (3, 3))]
    expected = GridEncoder.fit([photo()], (3, 3)).encode([photo()])
    assert_same(GridEncoder.fit(described, (3, 3)).encode(described), expected)
    with pytest.raises(ValueError, match="described on a grid"):
        GridEncoder.fit(described, (2, 2))


def test_names_and_keys_correspond_one_to_one(trained):
    encoder, inputs = trained
    sites = encoder.encode(inputs[:1])
    assert sites.edges.shape[:2] == (sites.shapes.prod(), 2)
    assert sites.starts[-1] == len(sites.keys)
    for names, keys in zip(encoder.names(inputs[0]), (sites.keys, sites.edges), strict=True):
        pairs = set(zip(names, keys.ravel().tolist(), strict=True))
        assert len(pairs) == len(set(names)) == len(np.unique(keys))


def test_a_batch_is_its_inputs_in_order(trained):
    encoder, inputs = trained
    batch, singles = encoder.encode(inputs), [encoder.encode([item]) for item in inputs]
    for field in ("shapes", "keys", "edges"):
        parts = [getattr(single, field) for single in singles]
        np.testing.assert_array_equal(getattr(batch, field), np.concatenate(parts))
    assert encoder.encode([]).starts.tolist() == [0]


def test_categorical_cells_know_their_neighbours():
    cells = np.zeros((4, 4, 1), dtype=np.uint8)
    cells[0, 0] = 7
    encoder = GridEncoder.fit([cells])
    sites, edges = encoder.names(cells)
    assert {"above left=[7]", "below=outside"} <= set(sites)
    assert "here=[0] & left=[7]" in edges
    assert_same(encoder.encode([cells.astype(float)]), encoder.encode([cells]))


def test_own_features_need_no_scaling():
    cells = np.random.default_rng(0).normal(size=(9, 9, 3))
    moved = cells * [1e-9, 1, 1e200] + [0, 1e9, 0]
    assert_same(GridEncoder.fit([moved]).encode([moved]), GridEncoder.fit([cells]).encode([cells]))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.full((2, 2, 3), np.nan), "NaN"),
        (np.ones((2, 2, 4)), "expected 3 features"),
        (np.ones((2, 2)), "rows, cols, features"),
        (np.ones((0, 2, 3)), "non-empty"),
        ("photo.jpg", "give a grid"),
    ],
)
def test_bad_grids_are_named(bad, message):
    with pytest.raises((ValueError, TypeError), match=f"grid 1: .*{message}"):
        GridEncoder.fit([np.ones((1, 1, 3)), bad])


def test_state_round_trips(trained):
    encoder, inputs = trained
    meta, stored = encoder.state()
    rebuilt = GridEncoder.from_state(json.loads(json.dumps(meta)), stored)
    assert_same(rebuilt.encode(inputs), encoder.encode(inputs))


def test_damaged_state_is_refused():
    meta, stored = GridEncoder.fit([photo()], (3, 3)).state()
    values = ("x", 1, [0, 1], [1.5, 2], [10**6, 10**6], True)
    damaged = [({**meta, key: bad}, stored) for key in meta for bad in values]
    damaged += [({}, stored), (None, stored), (meta, {})]
    damaged += [(meta, {**stored, name: array[1:]}) for name, array in stored.items()]
    for name, bad in [("columns", -1), ("columns", 10**6), ("cuts", np.nan)]:
        damaged.append((meta, {**stored, name: np.full_like(stored[name], bad)}))
    for state in damaged:
        with pytest.raises(ValueError, match=r"encoder|grid|array"):
            GridEncoder.from_state(*state)
