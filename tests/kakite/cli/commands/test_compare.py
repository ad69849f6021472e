import csv

import pytest


def test_kakite_runs_beside_the_others(cli, sample):
    how = "--classifier", "knn", "--classifier", "kakite", "--train-sizes", "２,3-3", "--repeats", 1
    rows = cli("compare", sample / "known", *how, "--format", "json", "--jobs", 1).json()
    assert [(row["classifier"], row["train_size"]) for row in rows] == [
        (name, size) for name in ("knn", "kakite") for size in (2, 3)
    ]
    assert rows[-1]["f"] > 0.8


def test_table_features_and_report(cli, sample, sample_documents, tmp_path):
    how = "--classifier", "forest", "--train-sizes", 2, "--repeats", 1, "--jobs", 1
    files = "--export-features", tmp_path / "f.csv", "--report", tmp_path / "r.html"
    shown = cli("compare", sample / "known", *how, "--features", "commas", "--threshold", 3, *files)
    assert "most telling" in shown.out
    header, *rows = csv.reader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines())
    assert (len(rows), header[-1], "は、" in header) == (len(sample_documents), "(other)", True)
    assert sum(map(float, rows[0][2:])) == pytest.approx(1)
    assert "Learning curves" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--train-sizes", "9-3", "as in 3-9"),
        ("--train-sizes", "5", "at most 4"),
        ("--classifier", "tree", "lvq, kakite"),
        ("--features", "verbs", "Choose from words"),
    ],
)
def test_refusals(cli, sample, option, value, message):
    result = cli("compare", sample / "known", option, value)
    assert result.code == 2
    assert message in result.err
