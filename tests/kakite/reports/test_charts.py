import string
from xml.etree import ElementTree

import matplotlib
import pytest

from kakite.index.errors import Error
from kakite.reports.charts import Series, lines, shorten_all
from kakite.reports.language import LANGUAGES, Labels, catalogue
from kakite.reports.provenance import Input


def chart(name):
    return lines(name, [Series(name, [1, 2], [0, 1])], x_label="x", y_label="y")


@pytest.mark.filterwarnings("error")  # matplotlib warns of a letter that its fonts lack
def test_japanese_is_drawn_as_outlines_whatever_the_users_settings(tmp_path):
    with matplotlib.rc_context({"text.usetex": True, "svg.fonttype": "none"}):
        drawn = chart("森鷗外と髙村")
        svg, png = (drawn.save(tmp_path / name).read_bytes() for name in ("図.svg", "図.PNG"))
        assert matplotlib.rcParams["text.usetex"]
    assert b"<text" not in svg
    assert png.startswith(b"\x89PNG")
    assert chart("森鷗外と髙村").image("svg") == svg


@pytest.mark.parametrize("name", [r"$\no{$", "$x$", "_name", '"><script>-->'])
def test_every_character_of_a_name_is_drawn(name):
    def letters(name):

        return [e.tag.rpartition("}")[2] for e in ElementTree.fromstring(chart(name).svg()).iter()]

    assert letters(name).count("use") - letters("a").count("use") == len(name) - 1


def test_a_long_name_loses_its_brackets_unless_they_tell_it_apart():
    names = [
        "森鴎外（観潮楼主人）",
        "漱石 (甲)",
        "（匿名）",
        "昭和の草稿（甲）",
        "昭和の草稿（乙）",
    ]
    short = ["森鴎外", "漱石 (甲)", "（匿名）", "昭和の…甲）", "昭和の…乙）"]
    assert shorten_all(names, 12) == short


def test_paths_that_cannot_be_used(tmp_path):
    with pytest.raises(Error, match="svg, png or pdf"):
        chart("a").save(tmp_path / "chart.doc")
    (tmp_path / "taken.svg").mkdir()
    with pytest.raises(Error, match="cannot write"):
        chart("a").save(tmp_path / "taken.svg")
    with pytest.raises(Error, match="cannot read"):
        Input.of_file(tmp_path / "absent")


def test_every_label_has_both_languages_with_the_same_fields():
    for key, wordings in catalogue().items():
        parsed = (string.Formatter().parse(wordings[language]) for language in LANGUAGES)
        english, japanese = ({part[1] for part in parts} - {None} for parts in parsed)
        assert english == japanese, key
    with pytest.raises(Error, match="en or ja"):
        Labels("fr")


def test_hashes(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"abc")
    assert Input.of_file(tmp_path / "a.txt") == Input.of_bytes("a.txt", b"abc")
    assert Input.of_bytes("", b"abc").sha256 == Input.of_text("", "abc").sha256
    assert Input.of_text("", "abc").sha256.startswith("ba7816bf8f01cfea")
    pairs = [("a", "bc"), ("d", "e")]
    assert Input.of_texts("", pairs) == Input.of_texts("", pairs[::-1])
    assert Input.of_texts("", pairs) != Input.of_texts("", [("ab", "c"), ("d", "e")])


def test_a_pdf_embeds_a_font_that_journals_accept():
    pdf = chart("森鷗外").image("pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/CIDFontType2" in pdf
    assert pdf == chart("森鷗外").image("pdf")
