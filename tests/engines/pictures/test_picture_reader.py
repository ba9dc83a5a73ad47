"""Pictures as people save them."""

import gzip
import hashlib
import io
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from engines.errors import InputError
from engines.files.kinds import Kind, looks_like
from engines.files.upload import Upload
from engines.pictures import builtin
from engines.pictures.album import Album, Shades
from engines.pictures.bits import PixelQuestions
from engines.pictures.handwriting import handwriting_in
from engines.pictures.reader import read_pictures, read_pictures_like
from engines.tables.pixels import Pen, rasterise

GREY = np.random.default_rng(0).integers(0, 256, (6, 12, 12), np.uint8)
GREY[:, 0, :2] = 0, 255
LABELS = np.arange(6) % 2


def saved(picture, format_="PNG", **options):
    file = io.BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, format_, **options)
    return file.getvalue()


def zipped(files, name="pictures.zip"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for member, content in files.items():
            archive.writestr(member, content)
    return Upload(name, file.getvalue())


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return Upload("pictures.npz", file.getvalue())


def on_glass(grey):
    """Black ink that is as transparent as the picture is light."""
    return np.stack([np.zeros_like(grey), 255 - grey], axis=-1)


@pytest.mark.parametrize(
    "save",
    [
        saved,
        lambda grey: saved(np.stack([grey] * 3, axis=-1), "BMP"),
        lambda grey: saved(Image.fromarray(grey).convert("P"), "GIF"),
        lambda grey: saved(grey.astype(np.uint16) * 257),
        lambda grey: saved(on_glass(grey)),
    ],
    ids=["grey", "as colour", "palette", "16 bits", "transparent"],
)
def test_a_folder_for_each_class_with_the_usual_litter(save):
    files = {f"My set/{'ab'[at % 2]}/{at}.PNG": save(grey) for at, grey in enumerate(GREY)}
    litter = {"__MACOSX/My set/a/._0.PNG": b"x", "My set/.DS_Store": b"x", "My set/a/notes.txt": b"hello"}
    upload = zipped(files | litter | {"My set/b/broken.jpg": b"\xff\xd8\xff", "My set/cover.png": save(GREY[0])})
    album, _, report = read_pictures([upload])
    assert (looks_like(upload), album.labels) == (Kind.PICTURES, tuple("aaabbb"))
    np.testing.assert_array_equal(album.pixels[..., 0], GREY[[0, 2, 4, 1, 3, 5]])
    assert {each.file.split("/")[-1] for each in report.skipped()} == {"notes.txt", "broken.jpg", "cover.png"}


def test_phone_photos_are_turned_upright_and_shrunk_and_folders_name_the_test_set():
    upright = np.zeros((800, 600, 3), np.uint8)
    upright[:400, :, 0] = 255
    turned = Image.Exif()
    turned[0x0112] = 6
    photos = [saved(upright, "JPEG"), saved(np.rot90(upright), "JPEG", exif=turned), saved(upright[::4, ::4])]
    splits = ("train", "val", "test")
    files = {f"{split}/{name}/1.jpg": photo for split, photo in zip(splits, photos, strict=True) for name in "猫犬"}
    album = read_pictures([zipped(files)]).album
    assert (album.size, album.balance, album.test.balance) == ((32, 24, 3), {"犬": 2, "猫": 2}, {"犬": 1, "猫": 1})
    for pixels in (album.pixels, album.test.pixels):
        assert pixels[:, :14, :, 0].min() > 240 > 15 > pixels[:, 18:].max()


def test_a_zip_for_each_class_and_white_strokes_on_nothing():
    strokes = np.stack([np.full_like(GREY, 255), GREY], axis=-1)
    uploads = [zipped({f"{at}.png": saved(strokes[at]) for at in (0, 1)}, f"{name}.zip") for name in ("cat", "dog")]
    album = read_pictures(uploads).album
    assert album.labels == ("cat", "cat", "dog", "dog")
    np.testing.assert_array_equal(album.pixels[:2, ..., 0], GREY[:2])


@pytest.mark.parametrize(
    "arrays",
    [
        {"x": GREY, "y": LABELS},
        {"arr_0": GREY.reshape(6, -1) / 255, "arr_1": LABELS.astype(float)},
        {"images": GREY[:, None] / 127.5 - 1, "labels": np.eye(2)[LABELS], "ids": np.arange(6)},
        {"data": np.stack([GREY] * 3, axis=-1), "target": LABELS[:, None], "classes": np.array(["0", "1"])},
        {"pixel_values": GREY, "labels": LABELS},
        {"X_train": GREY, "y_train": LABELS.astype(bytes), "X_test": GREY[:2], "y_test": LABELS[:2]},
    ],
    ids=lambda arrays: " ".join(arrays),
)
def test_arrays_under_any_usual_names_and_shapes(arrays):
    album = read_pictures([npz(**arrays)]).album
    assert (album.labels, len(album.test or ())) == (tuple("010101"), 2 * ("X_test" in arrays))
    np.testing.assert_array_equal(album.pixels[..., 0], GREY)


def test_packed_bits_and_a_table_of_pixels():
    packed = npz(train_pixels=np.packbits(GREY.reshape(6, -1) > 99, axis=1), train_labels=LABELS)
    np.testing.assert_array_equal(read_pictures([packed]).album.pixels[..., 0], 255 * (GREY > 99))
    lines = [["label", *(f"pixel{at}" for at in range(144))], *zip(LABELS, *GREY.reshape(6, -1).T, strict=True)]
    table = Upload("pixels.csv", "\n".join(",".join(map(str, line)) for line in lines).encode())
    assert read_pictures([table]).album.size == (12, 12, 1)


def like(size, white=255):
    """An album without pictures, as a trained model has."""
    return Album(np.zeros((0, *size), np.uint8), shades=Shades(0, white))


@pytest.mark.parametrize(("white", "grey"), [(16, 8), (1, 0.5), (255, 128), (255, 0.5), (1, 128)])
def test_new_arrays_are_read_in_the_shades_of_the_training_arrays_if_those_suit_them(white, grey):
    new = read_pictures_like(like((12, 12, 1), white), [npz(x=np.full((1, 24, 24), grey))]).album
    assert np.unique(new.pixels).tolist() == [128]


@pytest.mark.parametrize(("shape", "channels"), [((16, 16), 1), ((16, 16, 1), 1), ((16, 16, 3), 3), ((3, 16, 16), 3)])
def test_an_array_in_the_shape_of_one_picture_is_one_picture(shape, channels):
    new = read_pictures_like(like((16, 16, channels)), [npz(x=np.full(shape, 99))]).album
    np.testing.assert_array_equal(new.pixels, np.full((1, 16, 16, channels), 99))


def test_new_rows_of_pixels_need_no_label_but_must_be_of_the_right_size():
    lines = [[f"pixel{at}" for at in range(144)], *GREY.reshape(6, -1)]
    for rows in (lines, lines[1:]):
        table = Upload("new.csv", "\n".join(",".join(map(str, row)) for row in [*rows, (), (), ()]).encode())
        np.testing.assert_array_equal(read_pictures_like(like((12, 12, 1)), [table]).album.pixels[..., 0], GREY)
    flowers = Upload("flowers.csv", b"a,b,c,d,label\n" + b"1.5,2.5,3.5,4.5,x\n2.5,3.5,4.5,1.5,y\n" * 5)
    with pytest.raises(InputError, match="each pixel of a picture of 12 × 12"):
        read_pictures_like(like((12, 12, 1)), [flowers])


@pytest.mark.parametrize(
    ("upload", "message"),
    [
        (npz(x=GREY, y=np.array(list("ababab"), object)), "holds Python objects"),
        (npz(x=GREY, y=LABELS[:5]), "one label for each"),
        (npz(x=GREY, a=LABELS, b=LABELS), "could be the labels"),
        (npz(x=GREY), "not in two or more classes"),
        (npz(x=np.zeros((6, 7)), y=LABELS), "not that of pictures"),
        (npz(x=GREY * np.nan, y=LABELS), "NaN"),
        (npz(y=LABELS), "None of the arrays"),
        (zipped({"a.png": saved(GREY[0]), "b.png": saved(GREY[1])}), "not in two or more classes"),
        (zipped({"a/1.heic": b"ftypheic", "b/1.heic": b"ftypheic"}), "save it as JPEG"),
        (zipped({}), "holds no files"),
        (Upload("notes.txt", b"Some words here.\nAnd some more."), "not pictures"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_learned_from_is_refused_with_its_cause(upload, message):
    with pytest.raises(InputError, match=message):
        read_pictures([upload])


@pytest.mark.parametrize(("ground", "shape"), [(0, 200), (255, 40), (100, 130)])
def test_a_level_parts_a_small_shape_from_its_ground_in_any_light(ground, shape):
    pixels = np.full((20, 12, 12, 1), ground)
    pixels[:, 4:7, 4:7] = shape
    noisy = (pixels + np.random.default_rng(0).integers(-3, 4, pixels.shape)).clip(0, 255).astype(np.uint8)
    planes = PixelQuestions.of(noisy, 3, 2).bits(noisy).swapaxes(0, 1)
    assert any(np.array_equal(plane, pixels[..., 0] == max(ground, shape)) for plane in planes)
    assert PixelQuestions.of(pixels.astype(np.uint8), 3, 2).window.planes == 1


def test_a_drawing_is_made_like_the_pictures_if_those_are_drawings():
    seven = [[(0, 0), (10, 0), (4, 15)]]
    ink = rasterise(seven, Pen(28, 28, radius=5, height=68, most_width=50)).reshape(1, 28, 28, 1)
    on_paper = (255 - ink * 255 // 16).astype(np.uint8)
    hand = handwriting_in(Album(on_paper))
    assert np.abs(hand.picture(rasterise(seven, hand.pen)) - on_paper.astype(int)).mean() < 6
    assert handwriting_in(Album(GREY[..., None])) is None


def test_fashion_mnist_is_downloaded_checked_and_kept(tmp_path, monkeypatch):
    def mirrored(download, array):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (tmp_path / download.name).write_bytes(content := gzip.compress(header + array.astype(np.uint8).tobytes()))
        url = f"http://127.0.0.1:{server.server_port}/{download.name}"
        return download._replace(url=url, sha256=hashlib.sha256(content).hexdigest())

    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        downloads = list(map(mirrored, builtin.FASHION_DOWNLOADS, (GREY, LABELS, GREY[:1], np.array([9]))))
        try:
            monkeypatch.setattr(builtin, "FASHION_DOWNLOADS", [downloads[0]._replace(sha256="0"), *downloads[1:]])
            with pytest.raises(InputError, match="did not match its checksum"):
                builtin.fashion(print)
            monkeypatch.setattr(builtin, "FASHION_DOWNLOADS", downloads)
            album = builtin.fashion(print)
        finally:
            server.shutdown()
    np.testing.assert_array_equal(album.pixels[..., 0], GREY)
    assert (album.labels[:2], album.test.labels) == (("top", "trousers"), ("ankle boot",))
    assert builtin.fashion(print).fingerprint == album.fingerprint
