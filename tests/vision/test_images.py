import io
import struct
import sys
import zlib

import numpy as np
import pytest
from builders import write_mask
from PIL import Image

from outspace import limits
from outspace.errors import FormatError
from outspace.vision import images, patches

PIXELS = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)


@pytest.fixture
def saved(tmp_path):
    def save(image, name="my image.png", **options):
        image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
        image.save(tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"])
def test_photographs_keep_their_colours_in_every_mode(saved, mode):
    image = Image.fromarray(PIXELS).convert(mode)
    rgb = images.as_rgb(images.read_image(saved(image, "a.tif")))
    np.testing.assert_allclose(255 * rgb, image.convert("RGB"), atol=0.01)


def test_sixteen_bits_are_not_clipped(saved):
    deep = np.array([[0, 300, 65535]], dtype=np.uint16)
    rgb = images.as_rgb(images.read_image(saved(deep)))
    np.testing.assert_allclose(rgb[:, :, 0], deep / 65535)


def test_transparency_shows_white():
    assert images.as_rgb(np.zeros((1, 1, 4), np.uint8)).tolist() == [[[1, 1, 1]]]


def test_photographs_are_turned_upright(saved):
    exif = Image.Exif()
    exif[0x0112] = 6
    upright = images.read_image(saved(PIXELS, exif=exif))
    np.testing.assert_array_equal(upright, np.rot90(PIXELS, -1))


@pytest.mark.parametrize("bad", [PIXELS * 1.0, PIXELS * np.nan, np.ones((3, 9, 9)), np.ones(4)])
def test_ambiguous_pixels_are_refused(bad):
    with pytest.raises(ValueError, match=r"between 0 and 1|shape"):
        images.as_rgb(bad)


@pytest.mark.parametrize("top", [0, 1, 255, 4000])
def test_masks_read_back_the_same(tmp_path, top):
    labels = np.array([[0, top], [top // 2, 0]])
    write_mask(tmp_path / "mask.png", labels)
    np.testing.assert_array_equal(images.read_mask(tmp_path / "mask.png"), labels)


@pytest.mark.parametrize("labels", [[[-1]], [[70_000]], [[0.5]], [1]])
def test_labels_that_would_not_read_back_are_refused(tmp_path, labels):
    with pytest.raises(ValueError, match="mask"):
        write_mask(tmp_path / "mask.png", labels)


def test_a_one_bit_mask_has_classes_0_and_1(saved):
    assert images.read_mask(saved(np.array([[False, True]]))).tolist() == [[0, 1]]


def grey_png(bits, width, row):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, 1, bits, 0, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(b"\0" + row), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def grey_tiff(bits, width, row):
    tags = {256: width, 257: 1, 258: bits, 262: 1, 273: 8, 279: len(row)}
    entries = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    header = b"II*\0" + struct.pack("<I", 8 + len(row))
    return header + row + struct.pack("<H", len(tags)) + entries + bytes(4)


@pytest.mark.parametrize(
    "data",
    [
        grey_png(4, 4, b"\x01\x23"),
        grey_png(2, 4, b"\x1b"),
        b"P5 4 1 7 \0\1\2\3",
        b"P5 4 1 255 \0\1\2\3",
        b"P2 4 1 200 0 1 2 3\n",
        b"P5 4 1 1000 \0\0\0\1\0\2\0\3",
        grey_tiff(4, 4, b"\x01\x23"),
    ],
)
def test_a_mask_that_pillow_rescales_is_refused(tmp_path, data):
    (path := tmp_path / "mask").write_bytes(data)
    with Image.open(path) as opened, Image.open(path) as loaded:
        loaded.load()
        for source in (path, opened, loaded, Image.open(io.BytesIO(data))):
            with pytest.raises(FormatError, match="rescaled"):
                images.read_mask(source)


def test_an_opened_image_is_read_as_its_path_is(saved, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "a.pgm").write_bytes(b"P5 2 1 65535 \0\7\xff\0")
    palette = saved(Image.fromarray(PIXELS).convert("P"), "palette.png")
    wide = saved(PIXELS[:, :, 0].astype(np.int32), "wide.tif")
    for path in (saved(PIXELS, exif=exif), tmp_path / "a.pgm", palette, wide):
        with Image.open(path) as opened:
            expected = images.as_rgb(images.read_image(path))
            np.testing.assert_array_equal(images.as_rgb(opened), expected)


def test_colour_and_lossy_masks_are_refused(saved):
    with pytest.raises(FormatError, match=r"my image\.png: .*is RGB"):
        images.read_mask(saved(PIXELS))
    with pytest.raises(FormatError, match="JPEG"):
        images.read_mask(saved(PIXELS[:, :, 0], "mask.jpg"))


def test_a_size_mismatch_names_both_files(saved):
    with pytest.raises(FormatError, match=r"mask\.png: the mask is 30x5 .*image\.png is 30x20"):
        images.read_pair(saved(PIXELS), saved(PIXELS[:5, :, 0], "mask.png"))


@pytest.mark.parametrize("length", [0, 12, 40, 500])
def test_a_cut_off_file_is_named(saved, length):
    path = saved(PIXELS)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(FormatError) as error:
        images.read_image(path)
    assert error.value.path == str(path)


def test_the_size_limit_holds(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 599)
    with pytest.raises(FormatError, match="more than 599 pixels"):
        images.read_image(saved(PIXELS))


def test_without_pillow_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(ImportError, match=r"image extra: pip install pillow"):
        images.read_image("photo.png")


def test_the_legend_shows_the_mask_colours_of_the_classes_present(tmp_path):
    labels = np.tile(np.repeat([0, 2], 15), (20, 1))
    write_mask(tmp_path / "mask.png", labels)
    (tmp_path / "overlay.png").write_bytes(images.overlay_png(PIXELS, labels, ["sky", "tree"]))
    with Image.open(tmp_path / "mask.png") as mask:
        palette = np.reshape(mask.getpalette(), (-1, 3))
    legend = images.read_image(tmp_path / "overlay.png")[:, 30:]
    shown = [bool((legend == colour).all(axis=2).any()) for colour in palette[:3]]
    assert shown == [True, False, True]


@pytest.mark.parametrize("shape", [(900, 700, 3), (8, 3000), (3000, 8, 4)])
def test_strips_change_nothing(saved, tmp_path, monkeypatch, shape):
    pixels = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    path, labels = saved(pixels), pixels.reshape(*shape[:2], -1)[:, :, 0] % 3

    def results():
        (tmp_path / "overlay.png").write_bytes(images.overlay_png(path, labels))
        return patches.describe(path, (2, 2)).features, images.read_image(tmp_path / "overlay.png")

    whole = results()
    monkeypatch.setattr(images, "_STRIP_PIXELS", 10_000)
    np.testing.assert_array_equal(images.read_image(path), pixels)
    for found, expected in zip(results(), whole, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)
