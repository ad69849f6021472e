"""The published methods, against plain versions of their formulas."""

import re
import statistics
import zlib
from collections import Counter

import deflate
import fugashi
import numpy as np
import pytest
import unidic_lite
from hypothesis import example, given, settings
from hypothesis import strategies as st

import kakite
from kakite.index.language import Analyser
from kakite.index.style.raw import LEVEL, MOST_BYTES, Raw, Tallies
from kakite.retrieval.scorers.compression import compression
from kakite.retrieval.scorers.pearson import mixed_pearson, pos_pearson
from kakite.retrieval.scorers.tankard import tankard

TAGGER = fugashi.GenericTagger(f'-r "{unidic_lite.DICDIR}/mecabrc" -d "{unidic_lite.DICDIR}"')
SPELLED = {"動詞", "接続詞", "記号", "補助記号", "空白", "副詞", "形容詞", "感動詞"}
WORDS = [
    "猫",
    "が",
    "走る",
    "。",
    "、",
    "𠮷野",
    "😀",
    "しかし",
    "とても",
    "美しい",
    "ああ",
    "です",
    "ｱｲ",
    "abc",
    "\u3000",
    "\n",
    "の",
    "た",
]

documents = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map("".join), min_size=1, max_size=3
)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def raw(texts):
    text = "\0".join(texts)
    return Raw.of(text, "utf-16-le", [Tallies.of(Analyser("ja").analyse(text))])


def grams(streams, n):
    return Counter(tuple(s[i : i + n]) for s in streams for i in range(len(s) - n + 1))


def tokens(texts):
    """For each document, its (surface, part of speech) pairs. Words come from one tagging of the
    canonical text, and every symbol that was typed is a token.
    """
    typed = "\0".join(texts)
    form = Analyser("ja").analyse(typed).form
    found = {at: (c, "補助記号") for at, c in enumerate(typed) if not c.isalnum() and c > " "}
    at = 0
    for part in re.findall(r"(?s).{1,1100}\Z|.{0,1099}。", form.text):
        for word in TAGGER(part):
            start, at = form.origin[at], at + len(word.surface)
            if any(map(str.isalnum, word.surface)):
                found[start] = typed[start : form.origin[at - 1] + 1], word.feature[0]
    ends = np.cumsum([len(text) + 1 for text in texts])
    documents = [[] for _ in texts]
    for start in sorted(found):
        documents[ends.searchsorted(start, "right")].append(found[start])
    return documents


def as_typed(texts):
    """The papers' own way: each document is tagged as it stands."""
    return [[(word.surface, word.feature[0]) for word in TAGGER(text)] for text in texts]


def tags(pairs):
    return [tag for _, tag in pairs]


def mixed(pairs):
    return [each for surface, tag in pairs for each in (surface if tag in SPELLED else [tag])]


def plain_tankard(q, p):
    q, p = grams(q, 3), grams(p, 3)
    if not q or not p:
        return 2.0
    return sum(abs(q[x] / q.total() - p[x] / p.total()) for x in q.keys() | p.keys())


def plain_pearson(q, p, stream, n, tagged=tokens):
    counts = [grams(map(stream, tagged(texts)), n) for texts in (q, p)]
    union = sorted(counts[0].keys() | counts[1].keys())
    x, y = (
        [min(0.4, count[gram] / (len("".join(texts)) / 500)) for gram in union]
        for count, texts in zip(counts, (q, p), strict=True)
    )
    return 1.0 if len(set(x)) < 2 or len(set(y)) < 2 else 1 - statistics.correlation(x, y)


def plain_compression(q, p):
    def z(text):
        data = text.encode("utf-16-le")
        packed = deflate.deflate_compress(data, LEVEL)
        assert zlib.decompress(packed, -15) == data
        return len(packed)

    q, p = "".join(q), "".join(p)
    return (2 * (z(p) + z(q)) - z(p + q) - z(q + p)) / len(p + q)


def test_the_papers_example_of_the_mixed_stream():
    assert mixed(*as_typed(["猫が走る。"])) == ["名詞", "助詞", "走", "る", "。"]
    assert (
        raw(["猫が走る。"]).tallies.mixed.keys.tolist()
        == raw(["犬は走る。"]).tallies.mixed.keys.tolist()
    )
    assert len(raw(["猫が走る。"]).tallies.mixed.keys) == 4


@quick
@given(documents, documents)
@example(["𠮷😀𠮷😀"], ["𠮷😀", "𠮷😀𠮷"])
def test_scorers_equal_their_formulas(q, p):
    assert tankard(raw(q), raw(p)) == pytest.approx(plain_tankard(q, p))
    assert compression(raw(q), raw(p)) == pytest.approx(plain_compression(q, p))
    assert mixed_pearson(raw(q), raw(p)) == pytest.approx(plain_pearson(q, p, mixed, 2))
    assert pos_pearson(raw(q), raw(p)) == pytest.approx(plain_pearson(q, p, tags, 4))


def test_an_index_gives_the_formulas_and_their_fusion(sample_index, synthetic):
    query = synthetic.text(0, 1900)
    with kakite.open(sample_index) as index:
        matches = index.query(query, method="paper", exhaustive=True).matches
        known = [[each.text for each in index.documents(match.author)] for match in matches]
        by_tags = {m.author: -m.score for m in index.query(query, method="pos-pearson").matches}
    plain = {
        "compression": (1.0, [plain_compression([query], p) for p in known]),
        "tankard": (-2.0, [plain_tankard([query], p) for p in known]),
        "mixed-pearson": (-3.5, [plain_pearson([query], p, mixed, 2) for p in known]),
    }
    for name, (_, values) in plain.items():
        assert [match.scores[name] for match in matches] == pytest.approx(values)
    fused = sum(weight * (v - np.mean(v)) / np.std(v) for weight, v in plain.values())
    assert [match.score for match in matches] == pytest.approx(sorted(fused, reverse=True))
    assert [by_tags[match.author] for match in matches] == pytest.approx(
        [plain_pearson([query], p, tags, 4) for p in known]
    )
    as_in_print = [plain_pearson([query], p, mixed, 2, as_typed) for p in known]
    assert plain["mixed-pearson"][1] == pytest.approx(as_in_print, abs=0.005)


def test_a_long_profile_is_counted_whole_and_compressed_in_part(tmp_path, synthetic):
    long = [synthetic.text(0, 1900, n) for n in range(20)]
    query = synthetic.text(0, 1000)
    documents = [*(kakite.Document("long", text) for text in long), kakite.Document("b", "犬だ。")]
    with kakite.build(tmp_path / "index", documents, jobs=1) as index:
        scores = next(m for m in index.query(query).matches if m.author == "long").scores
        with index.reader.view() as view:
            kept = view.raw(view.catalogue.named("long").number)
    assert scores["tankard"] == pytest.approx(plain_tankard([query], long))
    assert scores["mixed-pearson"] == pytest.approx(plain_pearson([query], long, mixed, 2))
    assert 0.9 * MOST_BYTES < len(kept.data) <= 32_000
