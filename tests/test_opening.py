import bz2
import gzip
import io
import lzma
import pickle
import random
import zipfile
from contextlib import suppress

import pytest
from xopen import xopen

from unbraid import read_definitions
from unbraid.corpora.files.limits import LIMITS, Limits
from unbraid.corpora.files.lines import read_lines, read_text
from unbraid.runtime.errors import InputError

TEXT = "café: “a small restaurant”\n\nnull: 1984\n"
DATA = TEXT.encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "file").write_bytes(data)
        return tmp_path / "file"

    return save


SAME = {
    **{
        name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")
    },
    "crlf": DATA.replace(b"\n", b"\r\n"),
    "cr": DATA.replace(b"\n", b"\r"),
    "gzip": gzip.compress(TEXT.encode("utf-16")),
    "bzip2": bz2.compress(DATA),
    "xz": lzma.compress(DATA),
    "zip": zipped({"a/b.txt": DATA, "__MACOSX/._b.txt": b"x", "README.md": b"x"}),
    "gzip in zip": zipped({"b.gz": gzip.compress(DATA)}),
    "zip in gzip": gzip.compress(zipped({"b": DATA})),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_reads_alike(saved, form):
    assert read_text(saved(SAME[form])) == TEXT


def test_windows_1252_is_found_however_late(saved):
    assert list(read_lines(saved(b"plain\n" * 200_000 + b"caf\xe9")))[-1] == "café"


@pytest.mark.parametrize("text", ["naïve", "£5", "10 °C", "it’s", "São Paulo", "ääni\n" * 99])
def test_western_text_is_never_taken_for_another_script(saved, text):
    line = f"kettle,a metal pot for boiling water\nword,a thing that is spelt {text} by most people"
    assert list(read_lines(saved(line.encode("cp1252")))) == line.splitlines()
    with suppress(InputError):  # one word alone may be too little to go by
        assert list(read_lines(saved(text.encode("cp1252")))) == text.splitlines()


RUSSIAN = """слово,единица языка которая служит для называния отдельного понятия
дом,здание или строение предназначенное для жилья людей
река,постоянный водный поток значительных размеров с естественным течением
книга,произведение печати в виде переплетенных листов с текстом
чайник,сосуд с ручкой и носиком для кипячения воды или заваривания чая
"""
JAPANESE = """辞書,言葉を集めて一定の順序に並べ、その意味や使い方を説明した本のことです
川,雨などの水が集まって、地表のくぼみに沿って海や湖へ流れていくもの
やかん,お湯をわかすために使う、注ぎ口と取っ手のついた金属の道具
ねこ,家で飼われることの多い、ねずみを捕るのがうまい小さな動物
"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(RUSSIAN, "cp1251"), (RUSSIAN, "koi8_r"), (JAPANESE, "cp932")],
    ids=range(3),
)
def test_other_scripts_are_detected_and_reported(saved, text, encoding):
    table = read_definitions(
        saved(text.encode(encoding)), delimiter=",", header=False, text_column=2
    )
    assert list(table.text) == [line.partition(",")[2] for line in text.splitlines()]
    assert "not UTF-8" in table.attrs["summary"]["notes"][0]


def test_packing_is_told_from_the_content_not_the_name(tmp_path):
    (tmp_path / "plain.gz").write_bytes(DATA)
    with xopen(tmp_path / "packed.txt", "wb", format="zst", threads=0) as file:
        file.write(DATA)
    assert read_text(tmp_path / "plain.gz") == read_text(tmp_path / "packed.txt") == TEXT


def test_options_settle_what_is_ambiguous(saved):
    assert read_text(saved("слово".encode("cp1251")), encoding="cp1251") == "слово\n"
    archive = saved(zipped({"a.txt": "a cup", "b.yaml": "pot: a pan  # deep"}))
    assert list(read_definitions(archive, member="b").text) == ["a pan"]


REFUSED = {
    "mixes": "café\n".encode() + "a café in town".encode("cp1252"),
    "line 2.*mixes": "café\n".encode() + "café".encode("cp1252"),
    "cut short": gzip.compress(DATA)[:-9],
    "damaged": zipped({"a": DATA})[:-9],
    "--member": zipped({"a": "1", "b": "2"}),
    "pickle": pickle.dumps([1]),
    "NUL": b"some text\0 and more",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_cause(saved, message):
    with pytest.raises(InputError, match=message):
        read_text(saved(REFUSED[message]))


@pytest.mark.parametrize(
    ("pack", "limits", "message"),
    [
        (bytes, Limits(file_size=100), "larger than 100 bytes"),
        (bytes, Limits(line_characters=100), "line 1.*longer"),
        (gzip.compress, Limits(unpacked_size=100), "unpacks to more"),
        (gzip.compress, Limits(free_unpacking=100), "unpacks to more"),
        (lambda data: zipped({"a": data}), Limits(unpacked_size=100), "unpacks to more"),
    ],
)
def test_limits(saved, pack, limits, message):
    with pytest.raises(InputError, match=message):
        list(read_lines(saved(pack(b"x" * 1_000_000)), limits=limits))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("ordinary", [0, 600_000])
def test_no_line_of_a_bomb_reaches_the_reader(saved, pack, ordinary):
    text = random.Random(0).randbytes(ordinary).hex("\n", 30).encode()
    path = saved(pack(text) + pack(b"\n" * 4_000_000) * 50)
    with pytest.raises(InputError, match="unpacks to more than"):
        for line in read_lines(path, limits=Limits(free_unpacking=10_000_000)):
            assert line


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda data: zipped({"a": data})])
def test_ordinary_text_and_a_short_tight_stretch_are_not_refused(saved, pack):
    text = random.Random(0).randbytes(900_000).hex("\n", 30)
    for data, limits in ((text, Limits(free_unpacking=1)), ("x" * 5_000_000 + text, LIMITS)):
        assert list(read_lines(saved(pack(data.encode())), limits=limits)) == data.splitlines()


@pytest.mark.parametrize("path", [None, io.StringIO("a"), b"file", 0, "", "a\0b", "a\ud800", "~$a"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(InputError, match=r"path|no such file") as error:
        read_text(path)
    str(error.value).encode()


def test_wrong_paths_and_encodings(tmp_path, saved):
    with pytest.raises(InputError, match="no such file"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="folder"):
        read_text(tmp_path)
    with pytest.raises(InputError, match="not a text encoding"):
        read_text(saved(DATA), encoding="utf-9")
