"""A mask's 255 may be a class or unlabelled, and outspace does not guess."""

import numpy as np
import pytest

import outspace

IMAGE = np.random.default_rng(0).integers(0, 255, (16, 16, 3), np.uint8)


def mask(*values):
    return np.array(values)[np.arange(16) * len(values) // 16][None].repeat(16, axis=0)


def fit(*masks, **options):
    return outspace.GridLabeler(grid=(4, 4), epochs=1, **options).fit([IMAGE] * len(masks), masks)


@pytest.mark.parametrize("mark", [255, 65_535, -100])
def test_a_mark_far_from_several_classes_is_refused_until_void_is_set(mark):
    masks = mask(0, mark), mask(0, 1)
    with pytest.raises(ValueError, match=f"set void={mark}"):
        fit(*masks)
    assert fit(*masks, void=mark).labels == [0, 1]
    assert mark in fit(*masks, void=-1).labels


def test_so_is_an_outline_too_thin_to_win_a_patch_and_a_mask_to_score():
    outlined = mask(0, 1)
    outlined[:, 8] = 255
    with pytest.raises(ValueError, match="set void=255"):
        fit(outlined)
    with pytest.raises(ValueError, match="set void=255"):
        fit(mask(0, 1)).score([IMAGE], [mask(0, 255)])


@pytest.mark.parametrize("values", [(0, 255), (0, 128, 255), (0, 85, 170, 255)])
def test_black_and_white_and_even_greys_are_classes(values):
    assert fit(mask(*values)).labels == list(values)
