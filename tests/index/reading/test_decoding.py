import random
import subprocess
import sys

import pytest

from kakite.index.errors import Error
from kakite.index.reading import Reading, clean, decode_text, decoding, read_text
from kakite.index.reading.decoding import decode, lines
from kakite.index.reading.options import Remembered

JAPANESE = "　朝から雨だった。私は傘を持たずに駅まで歩いた。\n「ずいぶん濡れたね」と友人が笑う。"
ENCODINGS = "utf-8 utf-8-sig utf-16 utf-32 cp932 euc-jp iso-2022-jp"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ENCODINGS.split())
def test_japanese(encoding, end):
    assert decode_text(JAPANESE.replace("\n", end).encode(encoding), "a.txt") == JAPANESE


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("I didn’t go to the café — it cost £2.", "cp1252"),
        ("Não é óbvio: a ação começou. Größe, déjà été.", "cp1252"),
        ("髙橋さんは①番の㈱に行きました。ﾃｽﾄです。", "cp932"),
        ("Rano padał deszcz, więc wziąłem żółty parasol i poszedłem na dworzec.", "cp1250"),
        ("Сегодня с утра шёл дождь, и я пошёл на вокзал без зонта.", "cp1251"),
        ("Сегодня с утра шёл дождь, и я пошёл на вокзал без зонта.", "koi8-r"),
        ("今天早上下雨了，我没有带伞就走到了车站。朋友笑着说我全身都湿透了。", "gbk"),
        ("아침부터 비가 왔다. 나는 우산 없이 역까지 걸어갔다.", "cp949"),
        (JAPANESE, "gb18030"),
        ("Świat jest śliczny, więc zostałem w domu i czytałem książkę o życiu.", "iso8859-2"),
        ("Vakar lijo, todėl likau namuose ir skaičiau knygą apie jūreivių gyvenimą.", "cp1257"),
        ("Вчора йшов дощ, і я її чекав удома, бо в мене є книжка про моряків.", "koi8-u"),
        ("Hier il pleuvait, je suis resté à la maison et j’ai lu un très beau récit.", "mac-roman"),
        ("plain words in two bytes each", "utf-16-le"),
        ("plain words. " * 30_000 + JAPANESE, "cp932"),
    ],
    ids=range(15),
)
def test_legacy_encodings(text, encoding):
    assert decode_text(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JAPANESE, "utf-16-le"),
        (JAPANESE, "utf-16-be"),
        ("今日は朝から雨だったので、私は一人で家にいて、本を三つも出してきた。", "gb2312"),
        ("ตอนเช้าฝนตก ฉันเดินไปสถานีโดยไม่มีร่ม", "cp874"),
    ],
)
def test_other_encodings_must_be_named(text, encoding):
    with pytest.raises(Error, match="--encoding"):
        decode_text(text.encode(encoding), "a.txt")
    assert decode_text(text.encode(encoding), "a.txt", Reading(encoding=encoding)) == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (JAPANESE.encode()[:-1], "a.txt, line 2: has bytes"),
        (JAPANESE.encode() + JAPANESE.encode("cp932"), "--encoding"),
        (random.Random(0).randbytes(2000), "binary"),
        (bytes(1000), "binary"),
        (b"{\\rtf1\\ansi hello}", r"\.rtf files are not read"),
        (b" \r\n", "has no text"),
    ],
    ids=range(6),
)
def test_refused(data, message):
    with pytest.raises(Error, match=message):
        decode_text(data, "a.txt")


@pytest.mark.parametrize(
    ("text", "named", "real"),
    [("didn’t — “no”…", "latin-1", "cp1252"), ("髙橋さんの①番", "Shift_JIS", "cp932")],
)
def test_a_name_stands_for_its_windows_superset(text, named, real):
    assert decode(text.encode(real), "a", named) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "iso2022_jp"])
def test_a_long_ascii_start_settles_nothing(encoding):
    start = [b"a stray \x01 in plain words " + b"and more of them " * 20 + b"\n"] * 4
    assert list(lines([*start, JAPANESE.encode(encoding)], "a", None))[4:] == JAPANESE.split("\n")


@pytest.mark.parametrize("named", ["cp932", "cp1252", "utf-16"])
def test_a_named_encoding_does_not_garble_utf8(named):
    assert decode_text(JAPANESE.encode(), "a.txt", Reading(encoding=named)) == JAPANESE


def test_unknown_encoding():
    with pytest.raises(Error, match="not an encoding"):
        Reading(encoding="base64")


def test_nul_emoji_and_a_huge_line(write):
    text = "雨が降る😀。" * 300_000
    assert clean(read_text(write({"a.txt": "\0" + text}) / "a.txt")) == text


@pytest.mark.parametrize("size", [2, 3, 4, 7, 64])
def test_lines_do_not_depend_on_where_blocks_end(size):
    data = "a\r\nあ\r\r\n\nい\rう\r\rえ".encode()
    blocks = [data[at : at + size] for at in range(0, len(data), size)]
    assert list(decoding.lines(blocks, "a", "utf-8")) == ["a", "あ", "", "い", "う", "", "え"]


def test_reading_utf8_imports_no_heavy_library(write):
    script = (
        "import sys, kakite.index.reading as r; r.read_text(sys.argv[1]);"
        "print({'selectolax', 'openpyxl', 'numpy', 'tarfile'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, write({"a.txt": JAPANESE}) / "a.txt"]
    assert subprocess.check_output(command, text=True).strip() == "set()"


FRENCH = "L’été dernier, nous étions déjà à la campagne, près d’une forêt où l’on chassait."
RUSSIAN = "Утром шёл дождь, и я дошёл до станции без зонта, совсем промокнув."


@pytest.mark.parametrize(
    "remembered", ["cp932", "euc-jp", "utf-8", "utf-16-le", "cp1252", "cp1251"]
)
@pytest.mark.parametrize("real", ["cp932", "euc-jp", "utf-8", "utf-16", "iso2022_jp"])
def test_a_remembered_encoding_garbles_no_other(remembered, real):
    data = JAPANESE.encode(real)
    assert decode(data, "a", Remembered(remembered)) == JAPANESE
    assert list(lines([data], "a", Remembered(remembered))) == JAPANESE.split("\n")


@pytest.mark.parametrize(
    ("text", "real", "remembered"),
    [
        (FRENCH, "cp1252", "cp932"),
        (RUSSIAN, "cp1251", "cp1251"),
        ("Rano padał deszcz, więc wziąłem żółty parasol.", "cp1250", "cp1250"),
        ("아침부터 비가 와서 우산 없이 역까지 걸었다.", "cp949", "cp949"),
    ],
)
def test_a_remembered_encoding_settles_what_is_open(text, real, remembered):
    assert decode(text.encode(real), "a", Remembered(remembered)) == text


@pytest.mark.parametrize("remembered", [None, Remembered("cp1252")])
@pytest.mark.parametrize(
    "text", ["I didn’t go.", FRENCH, RUSSIAN, "plain words. " * 900 + FRENCH], ids=range(4)
)
def test_utf8_with_a_stray_byte_passes_for_no_code_page(text, remembered):
    data = b"We met.\nIt was at the caf\xe9 by the station.\n" + text.encode()
    with pytest.raises(Error, match="a, line 2: has bytes"):
        decode(data, "a", remembered)
    assert list(lines([data], "a", remembered))[2] == text
    assert "at the café" in decode(data.replace(b"\x8f", b"").replace(b"\x81", b""), "a", "cp1252")


@pytest.mark.parametrize("name", ["skip_errors", "no_header"])
def test_a_switch_is_no_string(name):
    with pytest.raises(Error, match="True or False"):
        Reading(**{name: "no"})
