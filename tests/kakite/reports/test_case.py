import hashlib
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

import kakite
from kakite.reports import ratio
from kakite.reports.case import query_report, same_report, verify_report
from kakite.reports.language import Labels


@pytest.fixture(scope="module")
def index(synthetic_index):
    with kakite.open(synthetic_index, jobs=1) as opened:
        yield opened


def words(html):
    page = LexborHTMLParser(str(html))
    page.strip_tags(["style", "svg"])
    return " ".join(page.body.text(separator=" ").split())


@pytest.mark.parametrize(
    ("value", "figure", "said"),
    [
        (1.04, "1", "no support"),
        (0.98, "1", "no support"),
        (1.96, "2", "weak support"),
        (1 / 34.4, "1/34", "moderate support"),
        (99.7, "100", "moderately strong support"),
        (1e9, "1,000", "moderately strong support"),
    ],
)
def test_the_words_go_by_the_figure_that_is_shown(value, figure, said):
    assert (ratio.figure(value), ratio.in_words(value, Labels())) == (figure, said)


@pytest.mark.parametrize("author", ["author03", "author08"])
def test_a_verification_states_its_ratio_scale_and_validation(index, synthetic, author):
    text = synthetic.text(3)
    found, trials = index.verify(author, text), index.validation(len(text))
    said = words(verify_report(index, author, text, prior_absent=0.25).html())
    side = "first" if author == "author03" else "second"
    assert f"{ratio.strength(found.likelihood_ratio):,g} times as likely under the {side}" in said
    assert f"Cllr {trials.cllr:.2f} Equal error rate {trials.equal_error_rate:.1%}" in said
    for part in (
        "1,000 is a cap",
        "10–100 moderate",
        "Tippett",
        "What was set aside",
        "absent 0.25",
    ):
        assert part in said
    assert f"Habits that speak for {author}" in said


@pytest.mark.parametrize("command", ["query", "verify", "same"])
def test_each_command_hashes_the_files_own_bytes(
    cli, synthetic_index, synthetic, tmp_path, command
):
    files = [tmp_path / "手紙.txt", tmp_path / "日記.txt"]
    for seed, file in enumerate(files):
        file.write_bytes(synthetic.text(3, seed=f"x{seed}").replace("\n", "\r\n").encode("cp932"))
    given = {"query": files[:1], "verify": ["author03", files[0]], "same": files}[command]
    report = "--report", tmp_path / "r.html", "--language", "ja"
    (found,) = cli(command, synthetic_index, *given, *report, "--format", "json").json()
    assert found["verdict"] in ("match", "no_match")
    said = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    for file in set(files) & set(given):
        assert hashlib.sha256(file.read_bytes()).hexdigest() in said
    assert "等誤り率" in said
    assert tmp_path.name not in said
    assert not re.search(r"\b(the|of|is)\b", said)
    assert cli(command, synthetic_index, *given, "--report", files[0]).code == 2


def test_two_texts_by_strangers(cli, index, synthetic, tmp_path):
    one, own, other = synthetic.text(40, 4000), synthetic.text(40, seed=1), synthetic.text(41)
    assert index.same(one, own).likelihood_ratio > 1 > index.same(one, other).likelihood_ratio
    assert index.same(own, one).likelihood_ratio == index.same(one, own).likelihood_ratio
    assert "Habits that speak for first" in words(same_report(index, one, own).body())
    twice = words(same_report(index, one, one[:1500]).body())
    assert "A copy is no evidence" in twice
    assert "times as likely" not in twice
    for arguments, more in (((one, 1), {}), ((one, own), {"names": "ab"})):
        with pytest.raises(kakite.Error):
            index.same(*arguments, **more)


def test_three_candidates_get_the_closed_question(cli, tmp_path, synthetic):
    text = synthetic.text(1)
    with kakite.build(tmp_path / "i", synthetic.documents(3), jobs=1) as index:
        said = words(query_report(index, text).body())
    printed = cli("query", tmp_path / "i", "--text", text).out
    for each in (said, printed):
        assert "If one of these wrote it: author01" in each
        assert "score" not in each.partition("What it rests on")[0]
    assert "&gt;" not in said
    assert "No likelihood ratio" in said
    assert "--background" in printed


def test_a_strangers_text_names_no_favourite(cli, index, synthetic):
    texts = map(synthetic.text, range(100, 120))
    text = next(each for each in texts if index.query(each).verdict == "no_match")
    assert "If one of these wrote it:" not in words(query_report(index, text).body())
    assert "If one of these wrote it:" not in cli("query", index.path, "--text", text).out


def test_a_copy_names_no_leader_and_a_delta_has_no_verdict(cli, index, synthetic, tmp_path):
    copy = words(query_report(index, synthetic.text(3, seed=0)).body())
    assert "A copy is no evidence" in copy
    assert "If one of these" not in copy
    (tmp_path / "words.txt").write_text("は\nが\n私\n僕\n", encoding="utf-8")
    options = (
        "--method",
        "burrows",
        "--words",
        tmp_path / "words.txt",
        "--report",
        tmp_path / "r.html",
    )
    (found,) = cli(
        "query", index.path, "--text", synthetic.text(3), *options, "--format", "json"
    ).json()
    direct = index.query(synthetic.text(3), method="burrows", words=list("はが私僕"))
    assert found["matches"][0]["score"] == direct.matches[0].score
    said = words((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "no verdict" in said
    assert "は, が, 私, 僕" in said


def test_a_pair_s_report_says_that_its_trials_are_not_of_pairs(index, synthetic):
    first, second = (synthetic.text(30, 2500, n) for n in range(2))
    assert "not against one other text" in words(same_report(index, first, second).html())
    said = words(verify_report(index, "author03", synthetic.text(3)).html())
    assert "not against one other text" not in said and "A lead is how far" in said


def test_a_japanese_report_words_its_settings(index, synthetic):
    said = words(verify_report(index, "author03", synthetic.text(3), language="ja").html())
    assert "会話文 含める" in said
