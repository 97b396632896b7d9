import numpy as np
import pytest

import outspace
from outspace import GridLabeler

Image = pytest.importorskip("PIL.Image")

RNG = np.random.default_rng(0)
COLOURS = np.array([(220, 30, 30), (30, 200, 30), (20, 20, 90)], np.uint8)
GRID, VOID = (2, 3), 255
CELLS = [RNG.integers(3, size=GRID).astype(np.uint8) for _ in range(24)]
MASKS = [cells.repeat(8 + n % 3, 0).repeat(8, 1) for n, cells in enumerate(CELLS)]
IMAGES = [COLOURS[mask] for mask in MASKS]


@pytest.fixture(scope="module")
def labeler():
    return GridLabeler(grid=GRID, void=VOID).fit(IMAGES, MASKS)


def lists(arrays):
    return [array.tolist() for array in arrays]


def saved(pixels, path, **settings):
    Image.fromarray(pixels).save(path, **settings)
    return path


def test_labels_the_patches_of_images_of_any_size(labeler):
    assert labeler.score(IMAGES, MASKS) == labeler.score(IMAGES, CELLS) > 0.95
    (cells,) = labeler.predict([IMAGES[0].repeat(3, 0).repeat(2, 1)])
    assert cells.tolist() == CELLS[0].tolist()


def test_files_train_the_same_model_as_arrays(labeler, tmp_path):
    images = [saved(image, tmp_path / f"{n}.png") for n, image in enumerate(IMAGES)]
    masks = [str(tmp_path / f"{n}-mask.png") for n in range(len(MASKS))]
    for mask, path in zip(MASKS, masks, strict=True):
        indexed = Image.fromarray(mask)
        indexed.putpalette(COLOURS.tobytes())
        indexed.save(path)
    GridLabeler(grid=GRID, void=VOID).fit(images, masks).save(tmp_path / "model")
    loaded = outspace.load(tmp_path / "model")
    assert lists(loaded.predict_marginals(images)) == lists(labeler.predict_marginals(IMAGES))
    assert loaded.score(images, MASKS) == loaded.score(IMAGES, masks)


def test_a_picture_means_the_same_however_it_is_held(labeler, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # Turn it clockwise to view it.
    picture = Image.fromarray(IMAGES[0])
    forms = [
        saved(np.rot90(IMAGES[0]), tmp_path / "turned.png", exif=exif),
        np.asarray(picture.convert("RGBA")),
        picture,
        picture.quantize(),
        picture.convert("CMYK"),
    ]
    assert lists(labeler.predict(forms)) == lists(CELLS[:1]) * 5
    assert labeler.score(forms, MASKS[:1] * 5) == labeler.score(IMAGES[:1], MASKS[:1])


def test_learns_from_a_stack_of_grey_images():
    masks = np.stack(MASKS[::3])
    assert GridLabeler(grid=GRID).fit(100 * masks, masks).score(100 * masks, masks) > 0.9


def test_void_counts_in_neither_training_nor_scores(labeler):
    masks = [mask.copy() for mask in MASKS]
    for mask in masks:
        mask[:, :15] = VOID  # All of the first patches, and most of the second.
    assert GridLabeler(grid=GRID, void=VOID, epochs=1).fit(IMAGES, masks).classes_ == [0, 1, 2]
    assert VOID in GridLabeler(grid=GRID, epochs=1, void=-1).fit(IMAGES, masks).classes_
    (cells,) = labeler.predict(IMAGES[:1])
    mask = np.stack([[VOID, VOID], cells[:, 1], (cells[:, 2] + 1) % 3], 1).repeat(8, 0).repeat(8, 1)
    mask[:, :15] = VOID
    assert labeler.score(IMAGES[:1], [mask]) == 0.5


@pytest.mark.parametrize("space", ["lds", "flipbit"])
def test_own_features_on_grids_of_many_sizes(space):
    rng = np.random.default_rng(1)
    numbers = [rng.integers(2, size=rng.integers(1, 7, 2)) for _ in range(40)]
    X = [1e6 * (each[:, :, None] + rng.normal(0, 0.1, (*each.shape, 2))) for each in numbers]
    y = [np.array(["sea", "land"])[each] for each in numbers]
    labeler = GridLabeler(space=space).fit(X[:30], y[:30])
    assert labeler.score(X[30:], y[30:]) > 0.9
    assert [cells.shape for cells in labeler.predict(X)] == [each.shape for each in y]


def test_neighbours_settle_what_a_cell_leaves_open():
    rng = np.random.default_rng(2)
    y = [np.full((5, 5), index % 2) for index in range(60)]
    X = [each[:, :, None] + rng.normal(0, 0.7, (5, 5, 1)) for each in y]
    alone = np.mean((np.array(X[40:])[..., 0] > 0.5) == y[40:])
    assert GridLabeler(gate=np.inf).fit(X[:40], y[:40]).score(X[40:], y[40:]) > alone + 0.1


def test_a_function_may_make_the_features():
    labeler = GridLabeler(grid=GRID, features=lambda image: image[4::8, 4::8][:2])
    assert labeler.fit(IMAGES[::3], MASKS[::3]).score(IMAGES[::3], MASKS[::3]) > 0.9


def test_marginals_nbest_and_constraints_agree_with_predict(labeler):
    (cells,), (marginals,) = labeler.predict(IMAGES[:1]), labeler.predict_marginals(IMAGES[:1])
    assert marginals.argmax(axis=2).tolist() == cells.tolist()
    assert marginals.sum(axis=2) == pytest.approx(np.ones(GRID))
    assert labeler.nbest(IMAGES[0], 2)[0][0].tolist() == cells.tolist()
    other = (int(cells[1, 2]) + 1) % 3
    assert labeler.predict(IMAGES[:1], allowed=[{(1, 2): other}])[0][1, 2] == other


@pytest.mark.parametrize("as_files", [("image",), ("mask",), ("image", "mask")], ids="+".join)
def test_a_size_mismatch_names_the_files(labeler, as_files, tmp_path):
    pair = {"image": IMAGES[0], "mask": MASKS[0].T}
    pair |= {name: saved(pair[name], tmp_path / f"{name}.png") for name in as_files}
    with pytest.raises(ValueError, match="the mask") as error:
        labeler.fit([pair["image"]], [pair["mask"]])
    assert all(f"{name}.png" in str(error.value) for name in as_files)


def test_misuse_is_explained(labeler):
    with pytest.raises(TypeError, match="not one image"):
        labeler.predict(IMAGES[0])
    with pytest.raises(TypeError, match="expected a list of inputs, not a str"):
        labeler.predict("photo.png")
    with pytest.raises(TypeError, match=r"give a grid of patches"):
        GridLabeler().fit(["photo.png"], MASKS[:1])
    with pytest.raises(ValueError, match=r"grid 0: its shape is \(2, 3, 1\), but its labels'"):
        GridLabeler().fit([np.ones((2, 3, 1))], [CELLS[0].T])
    with pytest.raises(ValueError, match=r"grid 1: .*NaN"):
        GridLabeler().fit([np.ones((2, 3, 1)), np.full((2, 3, 1), np.nan)], CELLS[:2])
    with pytest.raises(ValueError, match="no labels to learn from"):
        GridLabeler(grid=GRID, void=0).fit(IMAGES[:1], [0 * MASKS[0]])


@pytest.mark.parametrize("scale", [1, 15])
def test_a_mask_follows_the_edges_of_its_image(scale):
    rows, cols = np.indices((100 * scale, 120 * scale)) / scale
    truth = np.where(np.hypot(rows - 47, cols - 55) < 33, 1, np.where(cols > 99, 2, 0))
    model = GridLabeler(grid=(10, 10), epochs=8).fit(
        [COLOURS[truth[::scale, ::scale]]] * 4, [truth[::scale, ::scale]] * 4
    )
    (cells,), (mask,) = model.predict([COLOURS[truth]]), model.predict_masks([COLOURS[truth]])
    blocks = cells.repeat(10 * scale, 0).repeat(12 * scale, 1)
    assert (mask == truth).mean() > 0.99 > 0.96 > (blocks == truth).mean()


def test_masks_need_a_model_of_images():
    x = np.array([[[0], [1]]])
    with pytest.raises(ValueError, match="model of images"):
        GridLabeler(epochs=1).fit([x], [x[:, :, 0]]).predict_masks([x])
