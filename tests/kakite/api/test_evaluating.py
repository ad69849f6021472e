from collections import Counter

import pytest

import kakite
from kakite.index.language import mecab
from kakite.index.progress import watching
from kakite.retrieval.calibration.trials import FEWEST_AUTHORS
from kakite.retrieval.search.methods import PAIRWISE, PAPER

Document = kakite.Document


@pytest.fixture(scope="module")
def index(synthetic_index):
    with kakite.open(synthetic_index, jobs=1) as opened:
        yield opened


@pytest.fixture(scope="module")
def ask(synthetic):
    def ask(authors, characters):
        return [Document(synthetic.name(n), synthetic.text(n, characters)) for n in authors]

    return ask


def test_ranks_are_those_of_query(index, ask):
    queries = ask(range(12), 40)
    found = index.evaluate(queries, ["default", "paper", "delta", "lvq"], weights={"tankard": 1})
    for method, result in found.results.items():
        how = {"weights": {"tankard": 1}} if method == "weighted" else {"method": method}
        lists = [[m.author for m in index.query(q.text, 12, **how).matches] for q in queries]
        ranks = [names.index(q.author) + 1 for names, q in zip(lists, queries, strict=True)]
        own = [each for each in found.outcomes if each.method == method]
        assert [each.rank for each in own] == ranks
        assert [each.answer for each in own] == [names[0] for names in lists]
        assert result.mrr == pytest.approx(sum(1 / rank for rank in ranks) / 12)
        assert sum(pair.queries for pair in result.confused) == min(10, 12 - ranks.count(1))
    assert found["delta"].precision_at_1 < 1
    assert (found.recall_curve("best-combination") >= found.recall_curve("paper")).all()


def test_more_methods_tag_no_more_and_score_each_pair_once(index, ask, monkeypatch):
    calls = []

    def counted(name, function):
        return lambda *given: calls.append(name) or function(*given)

    monkeypatch.setattr(mecab, "tag", counted("tagged", mecab.tag))
    for name in PAPER:
        monkeypatch.setitem(PAIRWISE, name, counted(name, PAIRWISE[name]))
    index.query(ask([0], 500)[0].text, method="paper")
    once, calls[:] = Counter(calls), []
    index.evaluate(ask([0], 500), ["default", "paper", *PAPER])
    assert Counter(calls) == once == {"tagged": once["tagged"], **dict.fromkeys(PAPER, 12)}


def test_a_classifier_is_trained_once_for_all_queries(own_index, ask):
    stages = []
    with kakite.open(own_index, jobs=1) as index, watching(stages.append):
        assert index.evaluate(ask(range(12), 1500) * 2, "svm")["svm"].precision_at_1 > 0.9
    assert [each.stage for each in stages if not each.done].count("counting") == 1


def test_beyond_a_shortlist(index, ask):
    mislabelled = [Document("author00", each.text) for each in ask([0, 1, 2, 3], 1500)]
    whole, short = (index.evaluate(mislabelled, "paper", shortlist=n)["paper"] for n in (None, 1))
    assert (whole.beyond_shortlist, whole.recall_at[20]) == (0, 1)
    assert (short.beyond_shortlist, short.mrr, short.k_for_80) == (3, 0.25, None)


def test_a_tie_goes_against_the_true_author(tmp_path, synthetic):
    twins = [Document(name, synthetic.text(0, seed=1)) for name in "ab"]
    with kakite.build(tmp_path / "i", twins, jobs=1) as index:
        found = index.evaluate([Document(name, synthetic.text(0)) for name in "ab"], "paper")
    assert [(each.rank, each.answer) for each in found.queries] == [(2, "b"), (2, "a")]
    assert found.best_combination.precision_at_1 == 0


def test_outsiders_copies_faults_and_topics(index, ask):
    queries = [*ask([0, 1, 50], 1500), next(index.documents("author02")), Document("author03", " ")]
    other = [*ask([4], 400), Document("author05", ask([6], 1500)[0].text)]
    found = index.evaluate([*queries, kakite.Query("q", "text")], cross_topic=other)
    result = found["default"]
    assert (result.queries, result.trust.outsiders, result.trust.masked) == (3, 1, 3)
    assert result.trust.right_matches == pytest.approx(2 / 3)
    assert [each.copied for each in found.queries] == [False] * 3 + [True] + [False] * 2
    assert [each.where for each in found.skipped] == ["5", "q"]
    assert result.robustness["precision_at_1"] == 0.5
    assert [(b.queries, b.precision_at_1) for b in result.cross_topic.by_length] == [(1, 1), (1, 0)]
    assert found.rows()[0]["cross_topic_precision_at_1"] == 0.5


def test_a_background_author_is_an_outsider_who_meets_no_profile_of_theirs(
    tmp_path, synthetic, ask
):
    known, others = synthetic.documents(3), synthetic.documents(range(3, 10))
    with kakite.build(tmp_path / "i", known, background=others, jobs=1) as index:
        queries = ask([0, 5], 1500)
        present, absent = index.evaluate(queries).outcomes
        assert (present.rank, absent.outsider, absent.rank) == (1, True, None)
        assert absent.probability > index.query(queries[1].text).matches[0].probability


def test_masking_does_not_count_an_index_that_it_makes_too_small(tmp_path, synthetic, ask):
    with kakite.build(tmp_path / "i", synthetic.documents(FEWEST_AUTHORS), jobs=1) as index:
        trust = index.evaluate(ask([0, 1], 1500))["default"].trust
    assert (trust.inconclusive, trust.masked, trust.false_matches) == (0, 0, None)


def test_processes_change_nothing(index, ask):
    queries = ask(range(12), 300) * 6
    with kakite.open(index.path, jobs=2) as parallel:
        assert parallel.evaluate(queries, "tankard") == index.evaluate(queries, "tankard")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"queries": []}, "there are no queries"),
        ({"queries": "queries.csv"}, "no such file"),
        ({"queries": ["text"]}, "query 1 must be"),
        ({"queries": [Document("nobody", "猫")]}, "the first is by 'nobody'"),
        ({"queries": [], "length": 5}, "for cross-validation"),
        ({"methods": ["best"]}, "no method 'best'"),
        ({"shortlist": 5, "exhaustive": True}, "one or the other"),
        ({"folds": 1}, "at least 2"),
        ({"length": 9000}, "shorter length"),
        ({"seed": -1}, "seed must be"),
        ({"folds": "2"}, "whole number"),
        ({"length": 2.5}, "whole number"),
        ({"methods": 3}, "names of methods"),
        ({"queries": 3}, "[Dd]ocument"),
    ],
)
def test_refusals(index, options, message):
    with pytest.raises(kakite.Error, match=message):
        index.evaluate(**options)
