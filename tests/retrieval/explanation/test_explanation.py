import dataclasses
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kakite


def assert_adds_up(index, text, *pair):
    found = index.explain(text, *pair)
    matches = {match.author: match for match in index.query(text, k=100).matches}
    a, b = matches[found.author], matches[found.versus]
    margin = pytest.approx(a.score - b.score, rel=1e-3, abs=2e-3)
    parts = found.parts
    assert found.margin == margin
    assert sum(found.scorers.values()) == margin
    assert sum(parts.values()) == margin
    assert (
        sum(s.contribution for s in found.stretches) + parts["baseline"] + parts["paper"] == margin
    )
    assert sum(habit.contribution for habit in found.habits) == pytest.approx(parts["habits"])
    assert found.author_score == pytest.approx(a.score, rel=1e-3, abs=2e-3)
    json.dumps(dataclasses.asdict(found), allow_nan=False)
    return found


@pytest.mark.parametrize("pair", [(), ("author07",), (None, "author03"), ("author11", "author00")])
@pytest.mark.parametrize("characters", [300, 30_000])
def test_contributions_add_up_to_the_margin_of_the_query(index, synthetic, pair, characters):
    found = assert_adds_up(index, synthetic.text(3, characters), *pair)
    assert found.author != found.versus
    assert "author03" in (found.author, found.versus) or all(pair)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.text("私は、。\n 　a😀<のだ", max_size=30))
def test_they_add_up_for_any_text(index, text):
    found = assert_adds_up(index, f"本{text}本")
    assert "".join(each.text for each in found.stretches) == f"本{text}本"


def test_a_planted_habit_is_listed_once_with_true_counts(tmp_path, synthetic):
    def planted(text):
        return text.replace("。", "。いやはや、", 6)

    known = [
        dataclasses.replace(each, text=planted(each.text)) if each.author == "author00" else each
        for each in synthetic.documents(3)
    ]
    text = planted(synthetic.text(0, 600))
    with kakite.build(tmp_path / "i", known, jobs=1) as index:
        found = index.explain(text, "author00", "author01")
        own = sum(len(each.text) for each in index.documents("author00"))
    (habit,) = [each for each in found.habits if "はや" in each.habit or "いや" in each.habit]
    assert (habit.favours, habit.count, habit.in_versus) == ("author00", 6, 0)
    assert habit.in_author == pytest.approx(24 / own * 10_000)
    assert {text[start:end] for start, end in habit.spans} == {habit.habit}
    assert len(habit.examples) == 2
    for example in habit.examples:
        (work,) = [each for each in known if each.group == example.source]
        assert work.author == "author00"
        assert f"{example.before}{habit.habit}{example.after}" in work.text


def test_the_strongest_habits_matter_more_than_as_many_characters_at_random(index, synthetic):
    text = synthetic.text(5)
    found = index.explain(text)
    gone = {at for habit in found.habits[:10] for span in habit.spans for at in range(*span)}

    def margin(places):
        rest = "".join(letter for at, letter in enumerate(text) if at not in places)
        return index.explain(rest, found.author, found.versus).margin

    assert margin(gone) < margin(set(random.Random(0).sample(range(len(text)), len(gone))))


def test_evidence_in_nouns_is_told_apart(index):
    nouns, others = "手紙\n時計\n写真\n地図\n荷物\n" * 9, "しかしとても探したのだ" * 9
    assert index.explain(nouns).noun_share > 0.3
    assert index.explain(others).noun_share == 0


def test_english(tmp_path):
    def text(author, seed):
        words = "the of and upon to a it Was river house while 1787 , .".split()  # noqa: SIM905
        words += ["whilst"] * 3 * (author == "a")
        return " ".join(random.Random(f"{author}{seed}").choices(words, k=500))

    known = [kakite.Document(author, text(author, n)) for author in "abc" for n in range(3)]
    with kakite.build(tmp_path / "i", known, jobs=1) as index:
        found = assert_adds_up(index, text("a", 9))
    assert (found.author, found.habits[0].habit) == ("a", "whilst")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"author": "author01", "versus": " author01"}, "both sides"),
        ({"versus": "author1"}, "Did you mean"),
        ({"k": 0}, "at least 1"),
        ({"text": " "}, "empty"),
        ({"text": "あ" * 1_000_001}, "kakite rolling"),
    ],
)
def test_bad_requests(index, arguments, message):
    with pytest.raises(kakite.Error, match=message):
        index.explain(**{"text": "猫", **arguments})


def test_background_authors_are_never_named_or_quoted(tmp_path, synthetic):
    background = [
        dataclasses.replace(each, author=f"hidden{each.author}", source="hidden/work.txt")
        for each in synthetic.documents(range(2, 10))
    ]
    with kakite.build(tmp_path / "i", synthetic.documents(2), background=background) as index:
        for text in (synthetic.text(5), background[0].text):
            results = index.explain(text), index.rolling(text), index.map({"t": text}, "document")
            assert "hidden" not in json.dumps([each.to_dict() for each in results])
            sources = {each.source for habit in results[0].habits for each in habit.examples}
            assert {source[:5] for source in sources} <= {"work0", "work1"}
        with pytest.raises(kakite.Error, match="background"):
            index.explain("猫", versus="hiddenauthor05")
        index.remove("author01")
        with pytest.raises(kakite.Error, match="two candidates"):
            index.explain("猫")
