"""Ways of typing one sentence have one canonical form. The sentences are model-written."""

import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.index.language import ANALYSERS, Analyser

JAPANESE = (
    "駅前の古い喫茶店は朝早くから開いていて、近所の人たちが新聞を読みながら長いあいだ座っている。"
    "店の主人は無口だが、客の好みはすべて覚えているらしく、黙っていてもいつもの一杯が出てくる。"
    "私はそこで手紙の返事を書き、雨がやむのを待ってから、川沿いの道をゆっくり歩いて家へ帰った。"
)
ENGLISH = (
    'The ferry was late again, and nobody on the pier seemed to mind. "It comes when it comes," '
    "said the woman with the crates; she had been saying so for years, and it's still true."
)


def form(code, text):
    return Analyser(code).analyse(text).form.text


def wrapped(text, width):
    return "\n".join(text[at : at + width] for at in range(0, len(text), width))


SAME = {
    "width": ("ja", "カメラをabc店で0台", ["ｶﾒﾗをＡＢＣ店で１２台", "カメラをABC店で12台"]),
    "times": ("ja", "傘を忘れたよ", ["傘を忘れたよ9:05", "傘を23:59:01忘れたよ"]),
    "small kana": ("ja", "おはよう、きょうはいいなぁ", ["ぉはょぅ、きょぅはぃぃなぁ"]),
    "katakana": (
        "ja",
        JAPANESE,
        [JAPANESE.translate({n: n + 0x60 for n in range(0x3041, 0x3097)})],
    ),
    "html": ("other", "rain.then sun", ['Rain.<br /><span class="a">Then</span> sun']),
    "mojibake": ("other", "it's a cafe", ["itâ€™s a cafÃ©"]),
    "split words": ("other", "don't wander", ["do n't wan- der"]),
    "voiced": ("ja", "ガラスのペンだ", ["ｶﾞﾗｽのﾍﾟﾝだ"]),
    "stops": ("ja", "雨だが、行く。", ["雨だが，行く．", "雨だが,行く.", "雨だが､ 行く｡"]),
    "exclamations": ("ja", "本当か！？", ["本当か!?", "本当か！！！？？"]),
    "brackets": (
        "ja",
        "母は「帰る」と言う",
        ["母は『帰る』と言う", "母は“帰る”と言う", "母は｢帰る｣と言う", "母は「帰る。」と言う"],
    ),
    "long dashes": ("ja", "それは—嘘だ", ["それは――嘘だ", "それは──嘘だ", "それは--嘘だ"]),
    "dots": ("ja", "でも…いい", ["でも……いい", "でも・・・いい", "でも...いい", "でも。。。いい"]),
    "sentence ends": (
        "ja",
        "雨が降ってきたようだ。傘を忘れてしまった",
        [f"雨が降ってきたようだ{end}傘を忘れてしまった" for end in ("\n", "　", "。\n\n　", "😀")],
    ),
    "fixed width": ("ja", JAPANESE, [wrapped(JAPANESE, width) for width in (20, 27, 35)]),
    "old kana": (
        "ja",
        "そう思うようになった。待っているのでしょう",
        ["さう思ふやうになつた。待つてゐるのでせう"],
    ),
    "old kanji": ("ja", "学校の図書室で国の歴史を読む", ["學校の圖書室で國の歷史を讀む"]),
    "mentions": (
        "ja",
        "明日は晴れるらしい",
        [
            "@hana_01 明日は晴れるらしい",
            "<@123456> 明日は晴れるらしい",
            "#天気 明日は晴れるらしい",
            "明日は[写真]晴れるらしい:sunny:",
        ],
    ),
    "invisible": ("ja", "葛の花が咲く", ["葛\U000e0100の花\u200bが咲く"]),
    "case": ("other", "we left london", ["We left London", "WE LEFT LONDON", "Ｗｅ left London"]),
    "accents": ("other", "un cafe a noel", ["Un café à Noël", "un cafe\u0301 a\u0300 noe\u0308l"]),
    "stretched": ("other", "so good no", ["sooo good NOoooo", "sóóó good nnnooo"]),
    "look-alikes": ("other", "a good name for дом", ["\u0430 g\u043eod n\u0410me for дом"]),
    "in russian": ("other", "он сказал о доме good", ["\x6fн \x63казал \x6f доме good"]),
    "ligatures": ("other", "fine strasse oeuvre", ["ﬁne Straße œuvre"]),
    "dotted i": ("other", "istanbul kapisi", ["İstanbul kapısı"]),
    "greek": ("other", "οδοσ", ["ΟΔΌΣ", "οδός"]),
    "points": ("other", "שלום עולם", ["שָׁלוֹם עוֹלָם"]),
    "quotes": (
        "other",
        'he said"no"twice',
        [f"he said {no} twice" for no in ('"no"', "“no”", "‘no’", "'no'", "« no »", "„no“")],
    ),
    "apostrophes": ("other", "it's", ["it’s", "it´s", "it`s", "itʼs", "it&#39;s"]),
    "dashes": ("other", "yes—or no", ["yes -- or no", "yes – or no", "yes--or no", "yes - or no"]),
    "hyphens": ("other", "come today", ["come to-day", "come to-\nday", "come to\xadday"]),
    "spaces": ("other", "stop.go on", ["Stop.  Go on", "stop .\n\ngo\ton", "stop. go\xa0on"]),
    "wrapping": (
        "other",
        form("other", ENGLISH),
        [textwrap.fill(ENGLISH, width) for width in (25, 40, 72)],
    ),
    "handles": ("other", "see you soon", ["@sam_k see you soon", "see you #later soon"]),
    "chinese": ("other", "下雨了,回家吧.", ["下雨了，回家吧。", "下雨了, 回家吧."]),
    "danda": ("other", "यह घर है.", ["यह घर है।"]),
}


@pytest.mark.parametrize(("code", "canonical", "typed"), SAME.values(), ids=SAME)
def test_ways_of_typing_have_one_form(code, canonical, typed):
    assert [form(code, each) for each in (canonical, *typed)] == [canonical] * (len(typed) + 1)


@pytest.mark.parametrize(
    ("code", "one", "other"),
    [
        ("ja", "雨だが、行く", "雨だが行く"),
        ("ja", "行くのか。", "行くのか？"),
        ("ja", "かき", "がき"),
        ("ja", "ねこ", "ネコ"),
        ("other", "well, no", "well no"),
        ("other", "so; then", "so, then"),
        ("other", "कम", "काम"),
        ("other", "ปา", "ป่า"),
        ("other", "가", "각"),
    ],
)
def test_what_the_writer_chose_stays(code, one, other):
    assert form(code, one) != form(code, other)


def test_straight_quotes_open_and_close_in_turn():
    assert (
        form("ja", '母は"帰る"と言い、父は＂待て＂と言う')
        == "母は「帰る」と言い、父は「待て」と言う"
    )


def test_spaces_between_japanese_words_end_no_sentences():
    assert form("ja", "私 は 朝 に 本 を 少し 読む").endswith("は朝に本を少し読む")


@pytest.mark.parametrize("text", ["二つとも持つ", "一つたりとも", "ふたつの皿", "今日はいい天気"])
def test_modern_spelling_is_left_alone(text):
    assert form("ja", text) == text


@pytest.mark.parametrize(
    ("code", "one", "other", "stream"),
    [
        ("ja", "雨だが、行く", "雨だが，行く", "gaps"),
        ("ja", "母は「帰る」と", "母は『帰る』と", "gaps"),
        ("ja", "雨が12日", "雨が１２日", "cases"),
        ("other", "it's so", "it’s so", "gaps"),
        ("other", "stop. go", "stop.  go", "gaps"),
        ("other", "then I went", "then i went", "cases"),
    ],
)
def test_what_is_folded_away_comes_back_as_a_convention_only(code, one, other, stream):
    grams = (Analyser(code).analyse(text).grams() for text in (one, other))
    differing = {
        a.family.stream for a, b in zip(*grams, strict=True) if not np.array_equal(a.keys, b.keys)
    }
    assert differing == {stream}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.text("猫がゐ學ｶﾞ。．「\"'-… \n\0@&;#[]aZİßﬁ㍿ﷺ𠮷😀\u0301\u200b1", max_size=40),
    st.sampled_from(list(ANALYSERS)),
)
def test_every_gram_has_a_place_in_the_typed_text(text, code):
    analysis = Analyser(code).analyse(text)
    origin = analysis.form.origin
    assert len(origin) == len(analysis.form.text) + 1
    assert origin[-1] == len(text) and (np.diff(origin) >= 0).all()
    for at, character in enumerate(analysis.form.text):
        if character in "猫𠮷":
            assert text[origin[at]] == character
    for grams in analysis.grams(analysis.repeats):
        start, end = analysis.typed(grams.start, grams.end)
        assert len(start) == len(end) == len(grams.keys)
        assert ((start >= 0) & (start < end) & (end <= len(text))).all()
