import csv
import json
import re

import pytest


@pytest.fixture
def queries(tmp_path, synthetic):
    rows = [{"author": synthetic.name(n), "text": synthetic.text(n)} for n in (0, 1, 2, 50)]
    rows.append({"author": "author03", "text": synthetic.text(4, 500)})
    (tmp_path / "q.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return tmp_path / "q.jsonl"


def test_json_has_a_line_for_each_method(cli, synthetic_index, queries, tmp_path):
    how = "--method", "default", "--method", "paper", "--per-query", tmp_path / "each.csv"
    default, paper = cli("evaluate", synthetic_index, queries, *how, "--format", "json").json()
    assert (default["method"], default["queries"], default["precision_at_1"]) == (
        "default",
        4,
        0.75,
    )
    assert (default["recall_at"]["1"], default["trust"]["outsiders"]) == (0.75, 1)
    assert paper["best_combination"]["mrr"] >= paper["mrr"] > 0.75
    rows = list(csv.DictReader((tmp_path / "each.csv").read_text("utf-8-sig").splitlines()))
    assert [row["rank"] for row in rows if row["method"] == "paper"][:4] == ["1", "1", "1", ""]


def test_table_csv_and_report(cli, synthetic_index, queries, tmp_path):
    command = "evaluate", synthetic_index, queries, "--method", "paper", "--method", "default"
    shown = cli(*command, "--cross-topic", queries, "--report", tmp_path / "r.html")
    for words in ("best-combination", "robustness", "By length", "false matches", "author04"):
        assert words in shown.out
    assert "such as author50" in shown.err
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    saved = re.findall(r'download="(\w+)\.png"', html)
    assert saved == ["recall", "cross_recall", "reliability"]
    rows = list(csv.DictReader(cli(*command, "--format", "csv").out.splitlines()))
    assert [bool(row["calibration_error"]) for row in rows] == [False, True, False]


def test_cross_validation_without_queries(cli, sample_index, tmp_path):
    how = "--folds", 2, "--no-mask", "--report", tmp_path / "r.html", "--language", "ja"
    assert "candidates, by 2-fold" in cli("evaluate", sample_index, *how).out
    assert "2分割で交差検証" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_mistake_leaves_earlier_results_alone(cli, synthetic_index, queries, tmp_path):
    (each := tmp_path / "each.csv").write_text("earlier")
    result = cli("evaluate", synthetic_index, queries, "--method", "x", "--per-query", each)
    assert (result.code, each.read_text()) == (2, "earlier")


@pytest.mark.parametrize("option", ["--per-query", "--output", "--report"])
def test_the_queries_are_never_written_over(cli, synthetic_index, queries, option):
    before = queries.read_bytes()
    assert cli("evaluate", synthetic_index, queries, option, queries).code == 2
    assert queries.read_bytes() == before
