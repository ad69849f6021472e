import enum
import pickle
import tempfile

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import kakite

Side = enum.Enum("Side", "left right")


@pytest.fixture(scope="module")
def texts(synthetic):
    return [synthetic.text(author, 800, work) for work in range(2) for author in range(3)]


@pytest.fixture(autouse=True)
def no_litter(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield
    assert not list(tmp_path.iterdir())


def test_probabilities_follow_the_classes_and_survive_pickling(texts, synthetic):
    model = kakite.Attributor().fit(texts, [10, 2, 7] * 2, groups=[1, 1, 1, 2, 2, float("nan")])
    asked = [synthetic.text(1), *texts[:3], "猫"]
    probabilities = model.predict_proba(asked)
    assert model.classes_.tolist() == [2, 7, 10]
    assert model.predict(asked[:4]).tolist() == [2, 10, 2, 7]
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(asked)).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (pickle.loads(pickle.dumps(model)).predict_proba(asked) == probabilities).all()
    assert model.predict_proba([]).shape == (0, 3)
    with pytest.raises(kakite.Error, match=r"position 1.*empty"):
        model.predict(["猫", " "])
    with pytest.raises(NotFittedError):
        clone(model).predict(asked)


def test_cross_validation_of_a_pipeline(texts):
    pipeline = make_pipeline(FunctionTransformer(list), kakite.Attributor())
    groups = {"attributor__groups": np.arange(6)}
    scores = cross_val_score(pipeline, np.array(texts), list("abc" * 2), cv=2, params=groups)
    assert scores.tolist() == [1, 1]


@pytest.mark.parametrize("labels", [list(Side), [("a", 1), ("a", 2)], [1, "1"], ["a ", "a"]])
def test_any_label_comes_back_as_it_was(texts, labels):
    model = kakite.Attributor("tankard").fit(texts[:2], labels)
    assert model.predict(texts[3:5]).tolist() == labels
    second = [label == model.classes_[1] for label in labels]
    assert (model.decision_function(texts[3:5]) > 0).tolist() == second
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize(
    ("given", "labels", "message"),
    [
        ("猫", ["a"], "in a list"),
        (["猫", None], "ab", "position 1"),
        (["猫", "犬"], ["a"], "2 texts and 1 labels"),
        (["猫", "犬"], ["a", float("nan")], "no label"),
        (["猫", " "], "ab", "texts of b are all empty"),
    ],
)
def test_refusals(given, labels, message):
    with pytest.raises(kakite.Error, match=message):
        kakite.Attributor().fit(given, labels)
