"""Asking, in Chromium."""

import hashlib
import html
import re

import pytest
from playwright.sync_api import expect

import kakite
from kakite.reports.language import Labels

ENGLISH = "It was a wet morning, and nobody in the house had thought of lighting a fire. " * 12


def test_a_text_is_asked_about_and_seen_in_every_view_by_keyboard(visit, client, synthetic):
    page = visit(client)
    expect(page.locator("#text")).to_be_focused()
    page.keyboard.insert_text(synthetic.text(3, 2500))
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".verdict.match h2")).to_have_text("author03")
    expect(page.locator("#result tbody tr")).to_have_count(11)
    for words in ("Next: Open Why", "A lead is how far", "ScoreLikeness of style"):
        page.shows(words)
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#result :focus")).to_have_count(1)  # the table, before the menus
    page.get_by_role("tab", selected=True).focus()
    for view in ("Why", "Part by part", "Map"):
        page.keyboard.press("ArrowRight")
        expect(page.get_by_role("tab", selected=True)).to_have_text(view)
        page.shows("author03")
    report = page.saved()
    assert "SHA-256" in report and "<svg" in report and "<script" not in report


def test_any_two_candidates_are_compared_and_a_habit_is_marked(visit, client, synthetic):
    page = visit(client)
    page.ask(synthetic.text(3))
    third = page.locator("#result tbody tr").nth(2)
    name = third.get_by_role("link").inner_text()
    third.get_by_role("button", name="Compare").click()
    expect(page.locator("#explain-versus")).to_have_value(name)
    page.shows(name)
    habit = page.locator("[name=habit][value^=h]").first
    occurrence = page.locator(f".shaded .{habit.get_attribute('value')}").first
    look = "e => ['background', 'outline', 'box-shadow'].map(p => getComputedStyle(e)[p])"
    before = occurrence.evaluate(look)
    habit.check()
    expect(occurrence).to_be_in_viewport()
    assert occurrence.evaluate(look) != before
    page.locator("#explain-versus").fill("author1")
    expect(page.locator("#names option")).to_have_count(2)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean")


def test_a_result_belongs_to_the_text_that_is_shown_or_is_marked(visit, client, synthetic):
    page = visit(client)
    page.ask(first := synthetic.text(3))
    page.shows("author03")
    page.locator("#text").fill(synthetic.text(7))
    page.shows("Out of date. The text has changed")
    expect(page.locator("#result button:enabled")).to_have_text(["Update"])
    page.locator("#text").fill(first)
    expect(page.get_by_role("button", name="Save report")).to_be_enabled()
    page.locator("#text").fill(synthetic.text(7))
    page.get_by_label("Candidates shown").select_option("25")
    expect(page.locator(".verdict h2")).to_have_text("author07")
    page.get_by_role("button", name="Why?").click()
    expect(page.locator(".versus")).to_contain_text("A author07")
    page.locator("#text").fill(synthetic.text(5))
    page.locator("[data-view=explain]").get_by_role("button", name="Compare").click()
    expect(page.locator(".versus")).to_contain_text("A author05")
    page.locator("#explain-versus").fill("author01")
    page.shows("The settings have changed")


def test_a_change_to_the_index_puts_a_result_out_of_date(visit, serve, own_index, synthetic):
    page = visit(client := serve(own_index))
    page.ask(text := synthetic.text(3))
    page.shows("author03")
    asked = {"texts": [{"text": text}]}
    state = {"Kakite-State": client.post("/view/answer", json=asked).headers["Kakite-State"]}
    with kakite.open(own_index) as index:
        index.rename("author03", "renamed")
    assert client.post("/view/answer?whole=true", json=asked, headers=state).status_code == 412
    page.shows("The index has changed")
    expect(page.get_by_role("button", name="Save report")).to_be_disabled()
    page.get_by_role("button", name="Update").click()
    expect(page.locator(".verdict h2")).to_have_text("renamed")
    assert "renamed" in page.saved()


def test_settings_and_their_result_outlast_back_and_a_reload(visit, client, synthetic):
    page = visit(client)
    page.ask(synthetic.text(3, 2500))
    page.get_by_label("Candidates shown").select_option("25")
    page.get_by_label("Method").select_option("delta")
    page.shows("Only the default method")
    page.get_by_role("link", name="author03").click()
    page.go_back()
    page.shows("Only the default method")
    expect(page.locator("#result tbody tr")).to_have_count(12)
    expect(page.get_by_label("Method")).to_have_value("delta")
    page.get_by_role("tab", name="Part by part").click()
    page.get_by_label("Window").fill("1234")
    page.get_by_role("tab", name="Why").click()
    page.locator("#explain-versus").fill("author09")
    page.reload()
    expect(page.locator(".versus")).to_contain_text("B author09")
    expect(page.locator("#window")).to_have_value("1234")


def test_a_report_has_a_file_s_own_hash_or_not_its_name(visit, client, synthetic, tmp_path):
    (file := tmp_path / "手紙.txt").write_text(text := synthetic.text(5), encoding="cp932")
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    page = visit(client)
    page.drop(file)
    page.shows("author05")
    for view in ("Ranking", "Why"):
        page.get_by_role("tab", name=view).click()
        report = page.saved()
        assert "手紙.txt" in report and digest in report
    page.ask(text + "また。")
    report = page.saved()
    assert "手紙.txt" not in report and digest not in report


def test_a_dropped_file_and_its_verdict_follow_the_language(visit, client, synthetic, tmp_path):
    (file := tmp_path / "手紙.txt").write_text(text := synthetic.text(5, 100), encoding="cp932")
    page = visit(client, locale="ja-JP")
    page.drop(file)
    page.shows("文章が短すぎます")
    page.get_by_role("button", name="English").click()
    page.shows("The text is too short")
    expect(page.locator("#text")).to_have_value(text)


def test_no_dropped_file_is_ignored(visit, client, synthetic, tmp_path):
    for n in range(3):
        (tmp_path / f"{n}.txt").write_text(synthetic.text(30, 2500, n), encoding="utf-8")
    page = visit(client)
    page.drop(*tmp_path.glob("*.txt"))
    page.shows("3 files were dropped, and none was read")
    page.drop(tmp_path / "0.txt", tmp_path / "1.txt")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Same writer?")
    report = page.saved()
    for n in (0, 1):
        assert hashlib.sha256((tmp_path / f"{n}.txt").read_bytes()).hexdigest() in report


def test_one_author_is_verified_and_two_are_contrasted(visit, client, synthetic):
    page = visit(client)
    page.get_by_role("tab", name="Contrast").click()
    page.locator("#contrast-a").fill("author01")
    page.locator("#contrast-b").fill("author02")
    page.keyboard.press("Enter")
    page.shows("author02")
    assert "author01" in page.saved()
    page.get_by_role("tab", name="One author").click()
    page.locator("#text").fill(synthetic.text(3))
    page.get_by_label("The claimed author").fill("author03")
    page.keyboard.press("Enter")
    page.shows("author03")
    assert "Cllr" in page.saved()


@pytest.mark.parametrize("view", ["answer", "explain", "rolling"])
def test_a_text_in_another_language_gets_no_name(client, view):
    part = client.post(f"/view/{view}", json={"texts": [{"text": ENGLISH}]}).text
    assert "not in the language" in part
    assert "is closer to" not in part and "verdict match" not in part
    assert view != "answer" or not ("author0" in part or "%" in part)


def test_a_copy_names_only_its_source(client, synthetic):
    part = client.post("/view/answer", json={"texts": [{"text": synthetic.text(3, 1500, 0)}]}).text
    assert "A copy is no evidence" in part
    assert "<table" not in part and "verdict match" not in part


@pytest.mark.parametrize("each", [4000, 10_000])
def test_a_text_by_two_hands_leads_to_the_rolling_view(client, synthetic, each):
    text = f"{synthetic.text(3, each)}\n{synthetic.text(7, each)}"
    part = client.post("/view/answer", json={"texts": [{"text": text}]}).text
    assert "different candidates: author03, author07" in part


def test_among_three_candidates_the_closed_question_is_answered(visit, serve, synthetic, tmp_path):
    kakite.build(tmp_path / "few.kakite", synthetic.documents(3), jobs=1).close()
    page = visit(serve(tmp_path / "few.kakite"))
    page.ask(synthetic.text(1))
    page.shows("If one of these wrote it: author01")
    page.get_by_role("link", name="Add background authors").click()
    page.choose("甲_門.txt", synthetic.text(20))
    expect(page.get_by_label("Add as")).to_have_value("background")


def test_the_enter_that_ends_a_conversion_submits_nothing(visit, client, synthetic):
    page = visit(client, locale="ja-JP")
    page.get_by_role("tab", name="根拠と比較").click()
    page.evaluate("addEventListener('submit', () => window.submitted = true)")
    ime = page.context.new_cdp_session(page.context.pages[0])
    for field, control in (("#text", 2), ("#explain-author", 0)):
        page.locator(field).focus()
        ime.send(
            "Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2}
        )
        enter = {"type": "keyDown", "key": "Enter", "modifiers": control}
        ime.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 13})
        ime.send("Input.insertText", {"text": "猫"})
        # Safari's order: the key comes after the composition has ended.
        ime.send("Input.dispatchKeyEvent", enter | {"windowsVirtualKeyCode": 229, "text": "\r"})
        assert page.locator(field).input_value().strip() == "猫"
    assert page.evaluate("window.submitted") is None
    page.keyboard.press("Enter")
    assert page.evaluate("window.submitted") is True


def test_at_360_pixels_nothing_overflows_and_charts_can_be_read(visit, client, synthetic):
    page = visit(client, locale="ja-JP")
    page.set_viewport_size({"width": 360, "height": 740})
    page.ask(synthetic.text(3, 2500))
    for view in ("answer", "rolling", "map"):
        page.locator(f"#{view}").click()
        page.shows("author03")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        scales = page.locator("figure svg:visible").evaluate_all(
            "all => all.map(svg => svg.clientWidth / svg.viewBox.baseVal.width)"
        )
        assert all(scale >= 1 for scale in scales)  # a point of type is a pixel or more
        assert scales or view == "answer"


def test_a_joint_is_given_no_more_exactly_than_it_is_known(client, synthetic):
    text = f"{synthetic.text(3, 4321)}\n{synthetic.text(7, 4321)}"
    part = client.post("/view/rolling", json={"texts": [{"text": text}]}).text
    assert re.search(r"to author07, somewhere between characters \d,\d00 and \d,\d00\.", part)


def test_the_deciding_part_of_a_margin_is_named_and_explained(client, synthetic):
    text, t = synthetic.text(3), Labels()
    name = client.post("/api/explain", json={"text": text}).json()["decided_by"]
    part = html.unescape(client.post("/view/explain", json={"texts": [{"text": text}]}).text)
    assert f"): {t(f'explain.{name}')}. {t(f'explain.why_{name}')}" in part
