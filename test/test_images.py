import io

import cv2
import numpy as np
import pytest
from PIL import Image

from fer_ros import InputError
from fer_ros.core.images import RawImage, decode_compressed, decode_raw

BGR = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)


def test_padded_rows_and_channel_order():
    rows = np.pad(BGR[..., ::-1].reshape(6, 24), ((0, 0), (0, 5)))
    assert (decode_raw(RawImage(6, 8, "rgb8", 0, 29, rows.tobytes())) == BGR).all()


@pytest.mark.parametrize("order", "<>")
def test_sixteen_bits_in_either_byte_order(order):
    data = (BGR[..., 0].astype(np.uint16) * 256 + 7).astype(f"{order}u2").tobytes()
    assert (decode_raw(RawImage(6, 8, "mono16", order == ">", 16, data)) == BGR[..., :1]).all()


@pytest.mark.parametrize(
    ("image", "complaint"),
    [
        (RawImage(6, 8, "32FC1", 0, 32, bytes(192)), "not a colour or grey"),
        (RawImage(6, 8, "rgb8", 0, 23, bytes(192)), "step 23 is too small"),
        (RawImage(6, 8, "rgb8", 0, 24, bytes(143)), "143 bytes"),
        (RawImage(0, 8, "rgb8", 0, 24, b""), "empty"),
        (RawImage(9000, 9000, "rgb8", 0, 27000, b""), "limit is 64 megapixels"),
    ],
)
def test_a_malformed_image_is_named(image, complaint):
    with pytest.raises(InputError, match=complaint):
        decode_raw(image)


def test_a_phone_photo_is_turned_upright():
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.new("RGB", (80, 40)).save(file, "JPEG", exif=exif)
    assert decode_compressed(file.getvalue()).shape == (80, 40, 3)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_cut_file_is_refused_without_noise(suffix, capfd):
    data = cv2.imencode(suffix, cv2.resize(BGR, (400, 300)))[1].tobytes()
    for length in (0, 10, len(data) // 2):
        with pytest.raises(InputError):
            decode_compressed(data[:length])
    assert capfd.readouterr().err == ""


def test_a_sixteen_bit_png_keeps_its_shades():
    data = cv2.imencode(".png", BGR[..., 0].astype(np.uint16) * 257)[1]
    assert (decode_compressed(data) == BGR[..., :1]).all()


def test_a_huge_picture_is_refused_from_its_header():
    with pytest.raises(InputError, match="9000×9000"):
        decode_compressed(b"P5 9000 9000 255 ")
