import os
import struct
import tracemalloc
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.demo.face import photograph, photograph_path
from edge.errors import PupildError
from edge.sources.files import list_folder, read_image

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
TURN = PIL.Image.Transpose


@pytest.fixture(scope="module")
def colour():
    with PIL.Image.open(photograph_path()) as picture:
        return picture.convert("RGB")


def assert_is_the_photograph(path):
    image = read_image(path)
    assert (image.dtype, image.shape) == (np.uint8, photograph().shape)
    assert np.abs(image.astype(int) - photograph()).mean() < 5


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("RGB", "PHOTO.JPG"),
        ("RGB", "два слова 顔.bmp"),
        ("RGB", "a.webp"),
        ("RGB", "a.tiff"),
        ("L", "a.pgm"),
        ("LA", "a.png"),
        ("RGBA", "a.png"),
        ("P", "a.png"),
        ("CMYK", "a.jpeg"),
        ("CMYK", "a.tif"),
    ],
)
def test_every_kind_of_image_gives_the_same_pixels(colour, tmp_path, mode, name):
    picture = colour.quantize() if mode == "P" else colour.convert(mode)
    picture.save(tmp_path / name)
    assert_is_the_photograph(tmp_path / name)


@pytest.mark.parametrize(
    ("kind", "white", "suffix"),
    [
        *((np.uint16, 65535, suffix) for suffix in ("png", "tif", "pgm")),
        (np.uint16, 1023, "png"),
        (np.uint16, 255, "png"),
        (np.float32, 1, "tif"),
    ],
)
def test_deep_images_are_scaled_not_clipped(tmp_path, kind, white, suffix):
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), (photograph() * (white / 255)).astype(kind))
    assert_is_the_photograph(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize(
    ("tag", "stored"),
    [
        (2, TURN.FLIP_LEFT_RIGHT),
        (3, TURN.ROTATE_180),
        (4, TURN.FLIP_TOP_BOTTOM),
        (5, TURN.TRANSPOSE),
        (6, TURN.ROTATE_90),
        (7, TURN.TRANSVERSE),
        (8, TURN.ROTATE_270),
    ],
)
def test_exif_turns_it_upright(colour, tmp_path, suffix, tag, stored):
    exif = PIL.Image.Exif()
    exif[0x0112] = tag
    colour.convert("L").transpose(stored).save(tmp_path / f"a.{suffix}", exif=exif, compress_level=1)
    assert_is_the_photograph(tmp_path / f"a.{suffix}")


def test_a_deep_image_is_read_with_no_large_copy(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.tile(np.arange(4000, dtype=np.uint16) * 16, (3000, 1)))
    tracemalloc.start()
    image = read_image(tmp_path / "a.png")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * image.size and image[-1, -1] == 249


def test_the_content_decides_the_format(colour, tmp_path):
    colour.save(tmp_path / "a.jpg", "BMP")
    assert_is_the_photograph(tmp_path / "a.jpg")


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\0\0\0\0IDAT"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"\0\0\0\x18ftypheic", "not a JPEG, PNG"),
        (photograph_path().read_bytes()[:20000], "damaged"),
        (png_header(11_000, 11_000), "120 megapixels"),
        (png_header(100_000, 100_000), "120 megapixels"),
        (png_header(40_000, 100), "32000 pixels a side"),
    ],
    ids=["absent", "empty", "heic", "cut", "large", "huge", "long"],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(PupildError, match=rf"a\.jpg: .*{reason}"):
        read_image(tmp_path / "a.jpg")


def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "a.png")
    with pytest.raises(PupildError, match="not a regular file"):
        read_image(tmp_path / "a.png")


@settings(max_examples=100)
@given(
    st.sampled_from(["jpg", "png", "pgm", "bmp", "tif", "webp"]),
    st.dictionaries(st.integers(0, 200), st.integers(0, 255), min_size=1, max_size=4),
)
def test_a_corrupt_image_gives_pixels_or_our_error(tmp_path_factory, suffix, changes):
    path = tmp_path_factory.getbasetemp() / f"corrupt.{suffix}"
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(photograph()[::16, ::16]).save(path, exif=exif)
    data = bytearray(path.read_bytes())
    for place, value in changes.items():
        data[place] = value
    path.write_bytes(data)
    try:
        image = read_image(path)
    except PupildError as error:
        assert str(error).startswith(str(path))
    else:
        assert (image.dtype, image.ndim) == (np.uint8, 2)


def test_a_folder_is_in_natural_order_without_its_stray_files(tmp_path):
    for name in ("10.PNG", "2.jpg", "3.heic", "4.MOV", "._2.jpg", ".DS_Store", "Thumbs.db", "2.eye"):
        (tmp_path / name).touch()
    (tmp_path / "folder.jpg").mkdir()
    assert [path.name for path in list_folder(tmp_path)] == ["2.jpg", "3.heic", "10.PNG"]
    assert list_folder(tmp_path, videos=True)[2].name == "4.MOV"
    with pytest.raises(PupildError, match="no images"):
        list_folder(tmp_path / "folder.jpg")
