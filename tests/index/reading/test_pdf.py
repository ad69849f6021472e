import pytest

from kakite.index.errors import Error
from kakite.index.reading import clean, decode_text

LINES = [
    "　朝から雨だった。私は傘を持たずに駅ま",
    "で歩いたので、ずいぶん濡れてしまったが",
    "平気だった。",
    "「寒いね」",
]
PROSE = "".join(LINES[:3]) + "\n" + LINES[3]


def shown(text, x, y, font="H", size=10):
    return f"BT /{font} {size} Tf {x} {y} Td <{text.encode('utf-16-be').hex()}> Tj ET "


def pdf(pages):
    """A page is a list of lines or a content stream; None is a picture and no text."""
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/{encoding}"
        "/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/HeiseiMin-W3/CIDSystemInfo"
        f"<</Registry(Adobe)/Ordering({ordering})/Supplement 2>>>>]>>"
        for name, encoding, ordering in [
            ("H", "UniJIS-UCS2-H", "Japan1"),
            ("V", "UniJIS-UCS2-V", "Japan1"),
            ("Unmapped", "Identity-H", "Identity"),
        ]
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<<{fonts}>>",
    ]
    for content in pages:
        if isinstance(content, list):
            content = "".join(shown(line, 50, 700 - 16 * n) for n, line in enumerate(content))
        content = content or "BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font 3 0 R>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def letters(pages):
    return "".join(decode_text(pdf(pages), "a.pdf").split())


def test_pdf_lines_are_joined_across_pages():
    data = pdf([[LINES[0], "1"], [*LINES[1:], "- 2 -"]])
    assert clean(decode_text(data, "-")).lstrip() == PROSE.lstrip()


@pytest.mark.parametrize(
    "heads",
    [["雨の日　山田太郎"] * 2, ["雨の日 1", "雨の日 2", "雨の日 3"], ["雨の日", "山田太郎"] * 3],
    ids=["two pages", "numbered", "left and right"],
)
def test_running_heads_are_dropped(heads):
    bodies = [[f"{word}だった。", f"そして{word}", word] for word in "雨風雪霧雲虹"[: len(heads)]]
    pages = [[head, *body, "某社", "- 7 -"] for head, body in zip(heads, bodies, strict=True)]
    assert letters(pages) == "".join(line for body in bodies for line in body)


def test_a_sentence_that_opens_two_pages_stays():
    assert (
        letters([["「はい」", "雨だ。"], ["「はい」", "風だ。"]]) == "「はい」雨だ。「はい」風だ。"
    )


def columns(lines, top):
    return "".join(shown(line, 500 - 18 * n, top, "V") for n, line in enumerate(lines))


def letter_by_letter(lines, top):
    return "".join(
        shown(letter, 500 - 18 * n, top - 10 * k)
        for n, line in enumerate(lines)
        for k, letter in enumerate(line)
    )


@pytest.mark.parametrize("draw", [columns, letter_by_letter])
def test_vertical_columns_run_from_the_right(draw):
    assert clean(decode_text(pdf([draw(LINES, 700)]), "a.pdf")).lstrip() == PROSE.lstrip()


def test_vertical_tiers_ruby_and_horizontal_heads():
    head, ruby = shown("雨の日", 400, 780), shown("あめ", 508, 660, "V", 5)
    first = head + columns(LINES[:2], 700) + ruby + columns(LINES[2:], 400) + shown("1", 450, 40)
    second = head + columns(["翌日はよく晴れて、風も止んだ。"], 700)
    assert letters([first, second]) == "".join(PROSE.split()) + "翌日はよく晴れて、風も止んだ。"


def test_ruby_leaves_horizontal_text():
    first = (
        shown(LINES[0][:4], 50, 700) + shown("あめ", 80, 710, size=5) + shown(LINES[0][4:], 90, 700)
    )
    rest = "".join(shown(line, 50, 680 - 20 * n) for n, line in enumerate(LINES[1:]))
    assert clean(decode_text(pdf([first + rest]), "a.pdf")).lstrip() == PROSE.lstrip()


def test_glyph_numbers_are_not_taken_for_text():
    numbers = "".join(chr(ord(c) - 29) for c in "Nobodysleptinthehouseonthatnight")
    with pytest.raises(Error, match="fonts that do not say which characters"):
        letters([shown(numbers, 50, 700, "Unmapped")])


def test_glyph_numbers_that_are_the_letters_themselves_are_read():
    text = "Theriverroseintothestreetatnine"
    assert letters([shown(text, 50, 700, "Unmapped")]) == text


@pytest.mark.parametrize("pages", [[None], [LINES, None, None]])
def test_scanned_pdf(pages):
    with pytest.raises(Error, match=r"a\.pdf: has no text.*OCR"):
        decode_text(pdf(pages), "a.pdf")


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.epub", "a.xml"])
def test_damaged_documents(name):
    with pytest.raises(Error, match=f"{name}: cannot be read as"):
        decode_text(b"nothing of the kind", name)
