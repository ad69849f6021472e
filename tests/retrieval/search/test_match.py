"""`Match.scores` is worked out late, and nobody can tell."""

import copy
import dataclasses
import json
import pickle

import pytest

import kakite
from kakite.retrieval.search.methods import PAPER

WAYS = {
    "attribute": lambda answer: answer.matches[0].scores,
    "pickle": lambda answer: pickle.loads(pickle.dumps(answer)).matches[0].scores,
    "deepcopy": lambda answer: copy.deepcopy(answer).matches[0].scores,
    "replace": lambda answer: dataclasses.replace(answer.matches[0], rank=2).scores,
    "asdict": lambda answer: dataclasses.asdict(answer)["matches"][0]["scores"],
    "json": lambda answer: json.loads(json.dumps(answer.to_dict()))["matches"][0]["scores"],
    "repr": lambda answer: eval(repr(answer.matches[0]), {"Match": kakite.Match}).scores,
}


@pytest.mark.parametrize("change", ["nothing", "add", "remove"])
def test_scores_are_a_plain_dict_of_the_index_as_it_was_asked(
    synthetic_index, own_index, synthetic, change
):
    text = synthetic.text(4, 600)
    with kakite.open(synthetic_index, jobs=1) as index:
        expected = dict(index.query(text, 1).matches[0].scores)
        paper = index.query(text, method="paper", among=["author04"]).matches[0].scores
    assert {name: expected[name] for name in PAPER} == paper
    with kakite.open(own_index, jobs=1) as index:
        answers = {way: index.query(text, 1) for way in WAYS}
        if change == "add":
            index.add([kakite.Document("author04", synthetic.text(9))], refit=False)
        elif change == "remove":
            index.remove("author04")
    for way, answer in answers.items():
        scores = WAYS[way](answer)
        assert type(scores) is dict and scores == expected, way
        assert {type(value) for value in scores.values()} == {float}


def test_scores_are_kept_and_a_match_stays_frozen(latin_index, latin):
    match = latin_index.query(latin.text(4), 1).matches[0]
    assert match.scores is match.scores
    with pytest.raises(dataclasses.FrozenInstanceError):
        match.scores = {}


def test_without_the_paper_s_scores_the_rest_of_an_answer_is_the_same(latin_index, latin):
    whole = latin_index.query(latin.text(4)).to_dict()
    for match in whole["matches"]:
        assert all(match["scores"].pop(name) for name in PAPER)
    assert latin_index.query(latin.text(4), paper_scores=False).to_dict() == whole
