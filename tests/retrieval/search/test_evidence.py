"""A match rests on authorship: not on typography, shared text or other people's languages."""

import re
import shutil
import textwrap
from dataclasses import replace

import numpy as np
import pytest

import kakite
from kakite import Document
from kakite.index.storage.staging import LARGE
from kakite.retrieval.search.answers import search
from kakite.retrieval.search.evidence import COPY
from kakite.retrieval.search.options import Options
from kakite.retrieval.search.question import Question

# In deviations of strangers' scores. A new fit holds other text out, and in so small an index that
# alone moves a score by about one.
NEAR_TIE, NEAR_TIE_AFTER_A_FIT = 0.3, 1.2


def wrap(text, width):
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


RETYPINGS = {
    "ja": {
        "wrapping": lambda text: wrap(text, 32),
        "quotes": lambda text: text.translate(str.maketrans("「」", "“”")),
        "dashes and stops": lambda text: text.translate(str.maketrans("―、。", "─，．")),
        "line ends": lambda text: text.replace("。", "。\r\n"),
    },
    "other": {
        "wrapping": lambda text: wrap(text, 60),
        "quotes": lambda text: re.sub(r'"([^"]*)"', r"‘\1’", text),
        "dashes and stops": lambda text: text.replace(" -- ", "—").replace(". ", ".  "),
        "line ends": lambda text: text.replace(". ", ".\r\n"),
    },
}


def with_speech(text):
    """The synthetic Japanese has neither quotes nor dashes of its own."""
    return re.sub(r"([^。\n]+[よね])。", r"「\1」", text).replace("けど、", "けど――")


def first(index, text):
    best, second = index.query(text, 2).matches
    return best.author, best.score - second.score


@pytest.fixture(scope="module", params=list(RETYPINGS))
def corpus(request, tmp_path_factory, synthetic, latin):
    """Its language, its documents, and texts by four of its authors and by eight strangers, each
    with who is first for it and by how much.
    """
    authors, typed = (synthetic, with_speech) if request.param == "ja" else (latin, str)
    documents = [replace(each, text=typed(each.text)) for each in authors.documents(9, 3)]
    texts = [typed(authors.text(n)) for n in (*range(4), *range(100, 108))]
    with kakite.build(tmp_path_factory.mktemp("typed") / "index", documents, jobs=1) as index:
        yield index, documents, {text: first(index, text) for text in texts}


@pytest.mark.parametrize("kind", RETYPINGS["ja"])
def test_retyping_a_query_or_a_candidate_does_not_change_who_is_first(corpus, tmp_path, kind):
    index, documents, firsts = corpus
    retype = RETYPINGS[index.info().language][kind]
    assert all(retype(text) != text for text in firsts)
    assert sum(margin > NEAR_TIE_AFTER_A_FIT for _, margin in firsts.values()) >= 4
    changed = [replace(d, text=retype(d.text)) if d.author == "author02" else d for d in documents]
    with kakite.build(tmp_path / "index", changed, jobs=1) as other:
        for text, (author, margin) in firsts.items():
            if margin > NEAR_TIE:
                assert first(index, retype(text))[0] == author
            if margin > NEAR_TIE_AFTER_A_FIT:
                assert first(other, text)[0] == first(other, retype(text))[0] == author


def shared(answer):
    return [each for each in answer.set_aside if each.kind == "shared"]


def score(answer, author):
    return next(match.score for match in answer.matches if match.author == author)


def test_a_quotation_is_set_aside_and_lends_its_author_nothing(latin_index, latin):
    quoted = next(latin_index.documents("author05")).text[300:750]
    for stranger in range(100, 105):
        own = latin.text(stranger)
        plain, answer = (latin_index.query(t, 16) for t in (own, f"{own} {quoted.upper()}"))
        (passage,) = shared(answer)
        assert (passage.author, answer.copy) == ("author05", None)
        assert (passage.start, passage.end) == pytest.approx((len(own), len(own) + 450), abs=8)
        assert score(answer, "author05") == pytest.approx(score(plain, "author05"), abs=0.3)
        assert "set aside" in answer.reason and "set aside" not in plain.reason


def test_a_patchwork_of_everybodys_text_is_set_aside_whole(latin_index, latin):
    authors = [latin.name(n) for n in range(16)]
    quoted = " ".join(next(latin_index.documents(name)).text[300:500] for name in authors)
    with latin_index.reader.view() as view:
        question = Question.of_text(view, f"{latin.text(100)} {quoted}")
        assert len(search(view, question, Options()).ranking.evidence.reading.sources) == 16


def test_a_signature_and_a_pasted_paragraph_name_nobody(latin_index, latin, tmp_path):
    signature = "Sent from the lighthouse keeper's old telephone"
    notice = (
        "Members are reminded that the reading room closes at dusk, that umbrellas belong in the "
        "stand by the door, and that nobody may feed the library cat, whatever it may claim."
    )

    def posts(author, seed, count):
        return [f"{latin.text(author, 150, (seed, n))}\n{signature}" for n in range(count)]

    signed = [Document("signer", text) for text in (*posts(40, "known", 50), notice)]
    with kakite.open(shutil.copytree(latin_index.path, tmp_path / "index"), jobs=1) as index:
        index.add(signed, refit=False)
        for stranger in range(100, 106):
            own = "\n".join(posts(stranger, "query", 10))
            plain, answer = (index.query(t, 17) for t in (own.replace(signature, ""), own))
            pasted = index.query(f"{own.replace(signature, '')}\n{notice}", 17)
            assert any("lighthouse" in each.text for each in answer.set_aside)
            for each in (answer, pasted):
                assert score(each, "signer") < score(plain, "signer") + 1
        answer = index.query("\n".join([*posts(40, "query", 10), notice, latin.text(40)]))
        assert "Members" in "".join(each.text for each in shared(answer))
        assert answer.matches[0].author == "signer" and answer.matches[0].score > 3


PROCESSINGS = {
    "no punctuation": lambda text: re.sub(r"[^\w\s]", "", text),
    "one letter for another": lambda text: text.replace("e", "c"),
    "foreign letters": lambda text: re.sub("o(?=[b-m])", "о", text),
    "cues": lambda text: text.replace(", ", ",\n12\n00:01,000 --> 00:02,500\n"),
}


@pytest.mark.parametrize("kind", PROCESSINGS)
def test_strangers_whose_text_was_processed_like_a_candidates_are_not_named(latin, tmp_path, kind):
    change = PROCESSINGS[kind]
    known = [replace(d, text=change(d.text)) for d in latin.documents([40])]
    with kakite.build(tmp_path / "index", latin.documents(16) + known, jobs=1) as index:
        answers = index.query_many([change(latin.text(n)) for n in range(100, 112)], 1)
        assert sum(a.verdict == "match" and a.matches[0].author == "author40" for a in answers) <= 1
        assert score(index.query(change(latin.text(40))), "author40") > 1.5  # not ruled out


def test_overused_words_and_characters_are_set_aside_and_shown(latin_index, latin):
    text = latin.text(3)
    assert not [each for each in latin_index.query(text).set_aside if each.kind == "overused"]
    answer = latin_index.query(text.replace("e", "x"))
    listed = [each.text for each in answer.set_aside if each.kind == "overused"]
    assert listed and all("x" in each for each in listed)
    assert answer.matches[0].author == "author03"
    dictated = latin_index.query(text.replace(",", " comma")).set_aside
    assert {each.text for each in dictated if each.kind == "overused"} == {"comma"}


def test_much_known_text_draws_no_strangers_among_few_candidates(latin, tmp_path):
    scores = []
    for first in (0, 10, 20):
        known = latin.documents([first], 8) + latin.documents(range(first + 1, first + 5), 1, 1500)
        with kakite.build(tmp_path / str(first), known, jobs=1) as index:
            for answer in index.query_many([latin.text(n) for n in range(100, 110)]):
                own = {each.author: each.scores["likelihood"] for each in answer.matches}
                scores.append(own.pop(latin.name(first)) - np.mean(list(own.values())))
    assert np.mean(scores) < 1


def test_a_text_of_repeats_has_too_little_left(latin_index, latin):
    answer = latin_index.query(f"{latin.text(3, 60)} " * 30)
    assert (answer.verdict, answer.reason_code) == ("inconclusive", "little_left")


def test_a_large_authors_latest_documents_are_seen_by_the_copy_check(latin_index, latin, tmp_path):
    post = Document("large", latin.text(41, LARGE // 120, "latest"), id="latest")
    with kakite.open(shutil.copytree(latin_index.path, tmp_path / "index"), jobs=1) as index:
        index.add([Document("large", latin.text(41, LARGE + 9, "known"))], refit=False)
        assert index.query(post.text).copy is None
        index.add([post], refit=False)
        with index.reader.view() as view:
            assert view.catalogue.recent(view.catalogue.named("large").number)
        for _ in range(2):  # a refit profiles the post, which must then not be found twice
            copy = index.query(post.text).copy
            assert (copy.author, copy.document) == ("large", "latest")
            rest = latin.text(41, round(len(post.text) * 1.4 / COPY))
            answer = index.query(f"{post.text} {rest}")
            assert answer.copy is None and shared(answer)[0].author == "large"
            index.refit()


@pytest.mark.parametrize("script", ["thai", "hebrew", "chinese", "korean", "hindi"])
def test_a_text_is_in_the_language_of_its_own_index(tmp_path, invented, latin, script):
    authors = invented(script)
    with kakite.build(tmp_path / "index", authors.documents(4, 3), jobs=1) as index:
        assert (index.info().language, index.summary.other_language) == ("other", [])
        answers = [index.query(authors.text(n, size)) for size in (2000, 300) for n in range(6)]
        assert {each.reason_code for each in answers} == {"few_authors"}
        assert [a.matches[0].author for a in answers[:4]] == list(map(authors.name, range(4)))
        assert index.query(latin.text(0)).reason_code == "language"


@pytest.fixture(scope="module", params=["ja", "other"])
def mixed(request, tmp_path_factory, synthetic, synthetic_index, latin, latin_index, invented):
    """An index's authors, the index, and one that also has four who write another language."""
    authors, count, path, foreign = {
        "ja": (synthetic, 12, synthetic_index, latin),
        "other": (latin, 16, latin_index.path, invented("cyrillic")),
    }[request.param]
    documents = [*authors.documents(count), *foreign.documents(range(50, 54))]
    with (
        kakite.open(path, jobs=1) as pure,
        kakite.build(tmp_path_factory.mktemp("mixed") / "index", documents, jobs=1) as index,
    ):
        yield authors, foreign, pure, index


def test_the_build_says_whose_text_it_cannot_judge(mixed):
    _, foreign, _, index = mixed
    assert sorted(index.summary.other_language) == [f"author{n}" for n in range(50, 54)]
    assert index.query(foreign.text(51)).reason_code == "language"
    assert index.like("author51").reason_code == "language"


def test_a_preview_says_whose_text_could_not_be_judged(mixed):
    authors, foreign, pure, _ = mixed
    documents = [*authors.documents([30, 31]), *foreign.documents([50]), Document("terse", "OK")]
    assert pure.add(documents, dry_run=True).other_language == ["author50"]


@pytest.mark.parametrize("japanese", [1, 3])
def test_a_survey_and_shards_say_so_too(synthetic, latin, tmp_path, japanese):
    documents = [*synthetic.documents(japanese, 1), *latin.documents([50, 51], 1)]
    others = ["author00"] if japanese == 1 else ["author50", "author51"]
    assert kakite.survey(documents).other_language == others
    with kakite.build(tmp_path / "index", documents, shards=2, jobs=1) as index:
        assert index.summary.other_language == others
        new = [*synthetic.documents([70], 1), *latin.documents([71], 1)]
        foreseen = index.add(new, dry_run=True).other_language
        assert foreseen == index.add(new).other_language != []


def test_another_language_does_not_bend_the_others_verdicts(mixed):
    authors, _, pure, index = mixed
    own, strangers = ([authors.text(n) for n in ns] for ns in (range(12), range(100, 130)))
    answers = index.query_many(own, 20)
    assert [a.matches[0].author for a in answers] == list(map(authors.name, range(12)))
    assert all(m.author >= "author50" for a in answers for m in a.matches[-4:])
    matched = [sum(a.verdict == "match" for a in each) for each in (answers, pure.query_many(own))]
    assert matched[0] >= matched[1] - 2
    before, after = ([a.chance for a in each.query_many(strangers)] for each in (pure, index))
    assert np.mean(after) == pytest.approx(np.mean(before), abs=0.12)
    assert sum(chance <= 0.05 for chance in after) <= 4


def test_an_author_in_another_language_is_neither_confirmed_nor_cleared(mixed):
    authors, _, _, index = mixed
    found = index.verify("author51", authors.text(51))
    assert (found.verdict, found.likelihood_ratio) == ("inconclusive", None)


def test_a_word_or_two_are_too_few_to_be_another_language(synthetic_index):
    with kakite.open(synthetic_index, jobs=1) as index:
        assert index.query("了解").reason_code == "short"
