import pytest

from kakite.index.reading import Corpus, clean, decode_text

COLOPHON = "底本：「雨」某社<br>\n入力：某<br>\n校正：某<br>\n青空文庫作成ファイル：<br>"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "<title>題</title><nav>目次</nav><script>x()</script>\n"
            "<p>　<ruby>雨<rp>(<rt>あめ<rp>)</ruby>\nが\n"
            "  降る<!-- 注 --></p>\n<div><p>Rain <b>and</b>\n wind&amp;<br>\n<br>snow</p></div>",
            "　雨が降る\nRain and wind&\n\nsnow",
        ),
        (
            '<p style="font-size:0"><b>一</b></p><i style="font-size:0px">隠</i><meter>代</meter>'
            '<p style="visibility:collapse">隠</p>',
            "一",
        ),
        ("<p>一</p><pre>a\n  b</pre>", "一\na\n  b"),
        (
            '<p>前置き</p><div class="main_text">一</div><div class="main_text">二</div>',
            "前置き\n一\n二",
        ),
        ('<script src="a.js"/><p>一<span hidden=""/>二<br/>三</p>', "一二\n三"),
        (
            '<h1>題</h1><div class="main_text">葉を<img class="gaiji" '
            'alt="※(「てへん＋劣」、第3水準1-84-77)">'
            'ぐ<span class="notes">［＃改頁］</span></div><div>底本：某</div>',
            "葉を挘ぐ",
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_html(page, expected, encoding):
    data = f'<!DOCTYPE html><meta charset="Shift_JIS">{page}'.encode(encoding)
    assert clean(decode_text(data, "-")) == expected


@pytest.mark.parametrize(
    "unseen",
    [
        *(f"<{tag}>no</{tag}>" for tag in ("iframe", "object", "video", "canvas", "noframes")),
        *(f"<{tag}>no</{tag}>" for tag in ("textarea", "dialog", "noembed", "button")),
        '<i style="color:red; DISPLAY: none">no</i>',
        '<i style="visibility:hidden">no</i>',
        '<i class="a sr-only">no</i>',
        '<a role="doc-noteref">1</a>',
        '<style>/* {a} */ a:odd(, b{display:none} #x, .y i {display: none}</style><i id="x">no</i>',
        "<style>@media print {b {display:none}} body {display:none}</style>",
        "<style>b {display:none} div > b {display:inline}</style>",
    ],
)
def test_what_is_not_shown_is_not_read(unseen):
    assert decode_text(f"<div>It {unseen}<b>rained</b>.</div>".encode(), "a.html") == "It rained."


@pytest.mark.parametrize(
    ("label", "real", "text"),
    [
        ("ISO-8859-1", "cp1252", "It’s “fine” — really…"),
        ("us-ascii", "cp1252", "It’s “fine” — really…"),
        ("iso-8859-2", "iso8859-2", "Już są święta, a śnieg wciąż nie pada."),
        ("x-sjis", "cp932", "髙橋さんは①番の電車に乗りました。"),
        ("utf-8", "cp932", "高橋さんは一番の電車に乗りました。"),
        ("Shift_JIS", "euc-jp", "高橋さんは一番の電車に乗りました。"),
        ("Shift_JIS", "cp932", "雨"),
        ("gb2312", "gbk", "今天早上下雨了，朋友說我全身都湿透了。"),
    ],
)
def test_declared_encodings(label, real, text):
    assert decode_text(f'<meta charset="{label}"><p>{text}'.encode(real), "a.html") == text


def aozora(author, body):
    return (
        f'<div class="metadata"><h1 class="title">雨</h1><h2 class="author">{author}</div>'
        f'<div class="main_text">{body}</div><div class="bibliographical_information">{COLOPHON}'
    )


def test_aozora_pages_name_their_authors(write):
    accent = '<img src="../gaiji/1-09/1-09-64.png" alt="※(アクセント付きE小文字)" class="gaiji" />'
    pages = {
        "11_301.html": aozora("山田 太郎</h2>", f"f{accent}teへ<br /></div>行く"),
        "12_302.html": aozora("佐藤花子</h2>", "本《こころ》だ"),
        "13_303.html": aozora('スミス</h2><h2 class="translator">山田太郎訳</h2>', "訳文"),
    }
    found = [(d.author, d.group, clean(d.text).split()) for d in Corpus(write(pages))]
    assert found == [
        ("山田太郎", "雨", ["fêteへ", "行く"]),
        ("佐藤花子", "雨", ["本", "《こころ》だ"]),
    ]


@pytest.mark.parametrize("legend", ["", "<HR>［表記について］<BR>\n●［＃］は注。<BR><HR>"])
def test_an_old_aozora_page(legend, write):
    page = (
        f"<HTML><H1><!R>俄雨（にわかあめ）</H1>\n――副題――<BR>\n<H2>山田太郎</H2>{legend}<BR>\n"
        "　<!R>傘（かさ）がない［＃「ない」に傍点］（と思う）。<BR>\n<BR>\n<HR>\n<BR>\n"
        f"{COLOPHON}<HR>●表記について<BR><BR>本文中の※は外字。"
    )
    (document,) = Corpus(write({"431.html": page.encode("cp932")}))
    assert (document.author, document.text) == ("山田太郎", "　傘がない（と思う）。")


def test_markdown_front_matter():
    assert decode_text(b"--- \ntitle: Rain\nauthor: Ash\n--- \nIt rained.", "a.md") == "It rained."
