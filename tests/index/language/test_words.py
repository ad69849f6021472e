from concurrent.futures import ThreadPoolExecutor

import fugashi
import numpy as np
import pytest
import unidic_lite
from hypothesis import given, settings
from hypothesis import strategies as st

from kakite.index import language
from kakite.index.errors import Error
from kakite.index.language import Analyser, libmecab, mecab
from kakite.index.language.analysis import CONTENT, FUNCTION, SYMBOL
from kakite.index.language.line_cache import Lexicon
from kakite.index.language.streams import variables

TAGGER = fugashi.GenericTagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')


def surfaces(text, code):
    analysis = Analyser(code).analyse(text)
    found = analysis.found
    return [analysis.form.text[a:b] for a, b in zip(found.start, found.end, strict=True)]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("猫が走る。ヴァギュポ魑魖𠮷😀§¶∮#<_|~ xЖα1〇ゑ\n\u3000ｱ", max_size=30))
def test_tokens_agree_with_mecabs_own_nodes(text):
    tokens = map(mecab.Token.parse, mecab.lines(text))
    assert [(each.surface, each.tag[0]) for each in tokens] == [
        (node.surface, node.feature[0]) for node in TAGGER(text)
    ]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("猫が走る。ヴァ魑𠮷😀§#<_|~ xЖα1〇ゑ\n\t\0\u3000ｱﾞ゛ﷺ㍿½\u0301", max_size=30))
def test_japanese_words_lie_where_mecab_found_them(text):
    form = Analyser("ja").analyse(text).form.text
    assert surfaces(text, "ja") == [node.surface for node in TAGGER(form)]
    assert "".join(surfaces(text, "ja")) == form


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*"猫が走る。ヴ𠮷😀§#* x1\n\u3000ｱ", "籬", "定吉", "くびれ", "タブ"]))
)
def test_lemmas_are_the_same_whether_printed_or_looked_up(words):
    brief = "".join(mecab.tag("".join(words), str)).split("\n")[:-1]
    printed = mecab.lines("".join(words))
    assert list(map(mecab.Token.parse, brief)) == list(map(mecab.Token.parse, printed))


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text("猫犬がは走る。籬𠮷😀 x1", max_size=30), min_size=3, max_size=3))
def test_a_lexicon_changes_no_word(texts):
    plain = [Analyser("ja").analyse(text).found for text in texts]
    lexicon = Lexicon.fit(each.entries() for each in plain[:2])
    for text, expected in zip(texts, plain, strict=True):
        found = Analyser("ja", lexicon=lexicon).analyse(text).found
        assert all(map(np.array_equal, found, expected))


def test_threads_that_tag_side_by_side_get_their_own_words():
    texts = [f"{animal}が走る。" * (500 + n) for n, animal in enumerate("猫犬鳥馬牛羊" * 3)]
    with ThreadPoolExecutor(6) as threads:
        found = list(threads.map(lambda text: surfaces(text, "ja"), texts))
    assert found == [[text[0], "が", "走る", "。"] * (len(text) // 5) for text in texts]


def test_a_lost_dictionary_is_a_clear_error(tmp_path):
    with pytest.raises(Error, match="unidic-lite again"):
        libmecab.Model(["-r", str(tmp_path / "mecabrc"), "-d", str(tmp_path)])


def test_a_long_line_and_a_nul_lose_nothing():
    text = "猫が走る" * 3000 + "\0犬"
    assert "".join(surfaces(text, "ja")) == text.replace("\0", "。")


def test_particles_are_function_words_and_nouns_are_masked():
    cat, dog, topic = map(Analyser("ja").analyse, ("猫が走る。", "犬が歩く。", "猫は走る。"))
    assert cat.found.kind.tolist() == [CONTENT, FUNCTION, CONTENT, SYMBOL]
    assert cat.masked.value.tolist() == dog.masked.value.tolist() != topic.masked.value.tolist()


@pytest.mark.parametrize(
    ("code", "one", "other"),
    [
        ("ja", "言う", "云う"),
        ("ja", "分かる", "わかる"),
        ("other", "colour", "color"),
        ("other", "realise", "realize"),
        ("other", "don't", "dont"),
        ("other", "travelled", "traveled"),
    ],
)
def test_two_spellings_are_variants_of_one_variable(code, one, other):
    a, b, unrelated = (Analyser(code).analyse(t).spellings.grams(1, 7) for t in (one, other, "x"))
    assert a.item() != b.item()
    assert variables(a).item() == variables(b).item() != variables(unrelated).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It's 5 o’clock!!", ["it's", "0", "o'clock", "!"]),
        ("हिन्दी 한국어 中文", ["हिन्दी", "한국어", "中", "文"]),
        ("", []),
    ],
)
def test_words_of_other_languages(text, expected):
    assert surfaces(text, "other") == expected


@pytest.mark.parametrize(
    ("text", "code"),
    [("猫が走る。", "ja"), ("ｿｳﾃﾞｽﾈ", "ja"), ("The cat runs.", "other"), ("猫在跑。", "other")],
)
def test_detect(text, code):
    assert language.detect([text]) == code
